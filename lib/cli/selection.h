/* The operands and options of jm-status, jm-output and jm-kill. */
#ifndef JM_CLI_SELECTION_H
#define JM_CLI_SELECTION_H

#include "cli/cli.h"
#include "cli/output.h"
#include "cli/target.h"
#include "submit/select.h"

struct jm_selection_options {
    struct jm_selection_request request;
    struct jm_target_options target;
    struct jm_output_options output; /* the tool sets its columns */
};

/* Which jobs, on which target, and the form of the results. Its input is a jm_selection_options. */
extern const struct argp jm_selection_argp;

#endif
