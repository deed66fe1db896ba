/* jm-status, jm-output and jm-kill. Each prints a line for each job, in the order asked, says its
 * failures, and returns the worst status. */
#ifndef JM_SUBMIT_STATUS_H
#define JM_SUBMIT_STATUS_H

#include "record/table.h"
#include "submit/select.h"

extern const struct jm_column jm_status_columns[], jm_output_columns[], jm_kill_columns[];

struct jm_status_options {
    const struct jm_output *output; /* NULL: print nothing */
    bool wait;                      /* until each job has ended, is held or is not known */
    bool listing;                   /* show every job, and let none's state set the status */
    double power;                   /* of the CPUs that ran them, or 0 */
    bool summary;                   /* only the counts */
    bool why;                       /* explain each job that waits */
    const struct jm_selection_request *narrowing; /* may be NULL */
};

enum jm_status jm_status(struct jm_selection *selection, const struct jm_status_options *options);

/* The same for jobs that have been asked about. */
enum jm_status jm_status_print(struct jm_selection *selection,
                               const struct jm_status_options *options);

/* Print the last LINES of what each job, and its scheduler, have written. */
enum jm_status jm_tail(struct jm_selection *selection, size_t lines,
                       const struct jm_output *output);

/* Put each ended job's output in FOLDER/ID/, unless that is there. FOLDER NULL is the current. */
enum jm_status jm_fetch(struct jm_selection *selection, const char *folder,
                        const struct jm_output *output);

enum jm_status jm_kill(struct jm_selection *selection, bool dry_run,
                       const struct jm_output *output);

/* Only tell the scheduler to kill the jobs. */
jm_ask_fn jm_ask_kill;

/* Kill the jobs and print nothing. Each then has its status, or a fault. */
enum jm_status jm_kill_quietly(struct jm_selection *selection);

/* The reason for a JOB that is JM_UNKNOWN, in ARENA. */
const char *jm_why_unknown(const struct jm_tracked *job, struct jm_arena *arena);

/* Why JOB waits or how it ended, in ARENA; NULL if there is nothing to say. */
const char *jm_reason_of(const struct jm_tracked *job, struct jm_arena *arena);

/* The cell that shows STATE. */
struct jm_cell jm_state_cell(enum jm_state state);

#endif
