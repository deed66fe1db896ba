/* What the commands share: starting, their common options, and ending. */
#ifndef JM_CLI_CLI_H
#define JM_CLI_CLI_H

#include <argp.h>
#include <jansson.h>

#include "base/error.h"
#include "base/list.h"
#include "cli/complete.h"
#include "finding/finding.h"
#include "job/stream.h"
#include "record/table.h"
#include "submit/select.h"
#include "systems/dirac/grid.h"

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

/* The configuration (borrowed), as jm-config(5) describes it, read at the first call. Its "dirac",
 * "grid" and "target" are strings. A faulty one ends the program. */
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

/* The options that choose the form of the results. */

struct jm_output_options {
    const char *formats;             /* set by the tool: what --format takes, as "text,json,gcc" */
    const struct jm_column *columns; /* set by the tool, for --list-columns */
    struct jm_output output;
    int color_choice;
    bool lists_columns;
};

/* --json, --format and --color. Its input is a struct jm_output_options. */
extern const struct argp jm_format_argp;

/* Those, and -o, --no-header and --list-columns. Its input is the same. */
extern const struct argp jm_table_argp;

/* Exit with a usage error unless OUTPUT asks only for these COLUMNS. */
void jm_cli_check_columns(const struct jm_column *columns, const struct jm_output *output);

/* The options that name a DIRAC installation, and who submits to it. */

struct jm_grid_options {
    const char *path, *vo, *group; /* NULL if not given */
};

/* --grid and --vo, and those with --group. The input of both is a struct jm_grid_options. */
extern const struct argp jm_grid_argp, jm_grid_group_argp;

/* The installation of --grid, else of the configuration's "grid", else the shipped one, whose name
 * is NULL. *VERSION, unless known, becomes the file's. Call it once, after parsing; the result
 * lasts as long as the command. A faulty file, VO or group ends the program. */
struct jm_grid *jm_cli_grid(const struct jm_grid_options *options, struct jm_version *version);

/* The partitions in the file PATH, or "live", for a target with the settings SLURM; if that is
 * NULL, HTCondor's slots. A fault ends the program. */
struct jm_resource_filter;
struct jm_pool *jm_cli_cluster(const char *path, const json_t *slurm,
                               const struct jm_resource_filter *selection);

/* The operands and options of the tools that take jobs. */

/* --dirac. Its input is a struct jm_version, which falls back on the configuration's. */
extern const struct argp jm_dirac_argp;

/* The FILE operands, --dirac, --literal, --new, --ignore and the overrides. Its input is a zeroed
 * struct jm_job_source. A tool that is about to read jobs calls jm_cli_need_jobs(). */
extern const struct argp jm_jobs_argp;

/* End with bad usage if SOURCE would wait for jobs to be typed at the terminal. */
void jm_cli_need_jobs(const struct jm_job_source *source);

/* Exit if the command of --exec does not go with --each, or with a size of "auto". */
void jm_cli_check_command(const struct jm_job_source *source);

/* --ignore. Its input is a struct jm_list, which gains the rules' ids. */
extern const struct argp jm_ignore_argp;

/* Add every rule's id to IDS. */
void jm_cli_rule_ids(struct jm_list *ids, struct jm_arena *arena);

/* The rule named ARG, the value of OPTION. An unknown one is bad usage. */
const struct jm_rule *jm_cli_rule(const char *option, const char *arg);

/* The options that name a target and change its settings. */

struct jm_target_options {
    const char *name;           /* NULL if none was given */
    struct jm_list assignments; /* for jm_config_target() */
};

/* -T and --option. Its input is a struct jm_target_options. */
extern const struct argp jm_target_argp;

/* Add the names that --target takes to NAMES, for completion. */
void jm_cli_target_names(struct jm_list *names, struct jm_arena *arena);

/* The operands and options of jm-status, jm-output and jm-kill. */

struct jm_selection_options {
    struct jm_selection_request request;
    struct jm_target_options target;
    struct jm_output_options output; /* the tool sets its columns */
};

/* Which jobs, on which target, and the form of the results. Its input is a jm_selection_options. */
extern const struct argp jm_selection_argp;

/* Of those, --recent, --mine, --since and --state. Its input is a struct jm_selection_request. */
extern const struct argp jm_choice_argp;

/* Complete REQUEST; end with bad usage if it would wait for ids to be typed at the terminal. */
void jm_cli_need_selection(struct jm_selection_request *request);

#endif
