/* Shell completion. The scripts in completions/ ask the tool itself, so that no list can drift:
 *
 *     TOOL --complete PREVIOUS-WORD CURRENT-WORD
 *
 * The first line of the answer says what else to offer: nothing, files, jdl (job files) or dirs.
 * Each further line is a word, and perhaps a tab and its description. */
#ifndef JM_CLI_COMPLETE_H
#define JM_CLI_COMPLETE_H

#include <argp.h>

#include "base/list.h"

/* The values that an option takes. A list of these ends with {0}. */
struct jm_completion {
    const char *option; /* its long name; "" stands for the operands */
    const char *words;  /* comma-separated; for the operands, what else to offer */
    void (*list)(struct jm_list *values, struct jm_arena *arena);
};

/* Make COMPLETION known. Shared parsers do so when argp starts them. */
void jm_cli_offer(struct jm_completion completion);

/* Answer for the tool whose options are ARGP. */
void jm_cli_complete(const struct argp *argp, const char *previous, const char *current);

#endif
