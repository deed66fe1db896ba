/* jm-status, jm-output and jm-kill. Each prints a line for each job, in the order asked, says its
 * failures, and returns the worst status. */
#ifndef JM_SUBMIT_STATUS_H
#define JM_SUBMIT_STATUS_H

#include "record/table.h"
#include "submit/select.h"

#define JM_NO_RECORD "the target has no record of it"

extern const struct jm_column jm_status_columns[], jm_output_columns[], jm_kill_columns[];

struct jm_status_options {
    const struct jm_output *output; /* NULL: print nothing */
    bool wait;                      /* until each job has ended, is held or is not known */
    bool listing;                   /* show every job, and let none's state set the status */
    double power;                   /* of the CPUs that ran them, or 0 */
};

enum jm_status jm_status(struct jm_roster *roster, const struct jm_status_options *options);

/* Put each ended job's output in FOLDER/ID/, unless that is there. FOLDER NULL is the current. */
enum jm_status jm_fetch(struct jm_roster *roster, const char *folder,
                        const struct jm_output *output);

enum jm_status jm_kill(struct jm_roster *roster, const struct jm_output *output);

/* Set the standing of the jobs, from their target and from the traces in their directories. */
jm_ask_fn jm_ask_status;

/* The cell that shows STATE. */
struct jm_cell jm_state_cell(enum jm_state state);

#endif
