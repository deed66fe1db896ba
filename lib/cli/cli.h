/* What every command's main() shares: starting, parsing, and ending. */
#ifndef JM_CLI_CLI_H
#define JM_CLI_CLI_H

#include <argp.h>
#include <jansson.h>

#include "base/error.h"
#include "cli/complete.h"

/* Keys of long-only options. argp tells parsers apart, so each may number its own from here. */
enum { JM_OPTION_FIRST = 256 };

/* Memory that lasts as long as the command: for what options collect. */
extern struct jm_arena jm_cli_arena;

/* Set the process up (SIGPIPE, locale) and parse the command line into OPTIONS. Bad usage ends
 * the program with status 2. COMPLETIONS, for the tool's own options, may be NULL. */
void jm_cli_parse(const struct argp *argp, int argc, char **argv, void *options,
                  const struct jm_completion *completions);

/* Write the last results, and return the exit status: STATUS, or JM_IO if any write failed. */
int jm_cli_exit(enum jm_status status);

/* Say ERR, and return as jm_cli_exit() does for its status. */
int jm_cli_fail(struct jm_error *err);

/* The configuration (borrowed), read at the first call. A faulty one ends the program. */
json_t *jm_cli_config(void);

/* Say what is wrong with the command line and end the program with status 2. */
_Noreturn void jm_cli_usage(const char *format, ...) JM_PRINTF(1, 2);

/* The value ARG of OPTION ("--mem"). A bad one is bad usage. */
int64_t jm_cli_size(const char *option, const char *arg);
int64_t jm_cli_duration(const char *option, const char *arg);
int64_t jm_cli_count(const char *option, const char *arg, int64_t least);

/* ARG's place, whatever its case, among the comma-separated CHOICES. */
int jm_cli_choice(const char *option, const char *arg, const char *choices);

/* With no FILES and a terminal for standard input, waiting would look like a hang: that is bad
 * usage, and ADVICE says what to give instead. */
void jm_cli_need_input(const struct jm_list *files, const char *advice);

#endif
