/* From a command line to the jobs that it means. */
#ifndef JM_SUBMIT_SELECT_H
#define JM_SUBMIT_SELECT_H

#include "submit/selection.h"

/* Among the states of a request: the running jobs that have stalled. */
enum { JM_STALLED = JM_CANCELLED + 1 };

/* What the command line asks for. With no ids, files, groups, recent or mine: standard input. */
struct jm_selection_request {
    struct jm_list ids, id_files, groups;
    bool recent, mine;

    /* These narrow the choice, unless they are 0 or empty. */
    int64_t since_s;      /* only jobs that were submitted in this last stretch of time */
    unsigned states;      /* a bit for each */
    struct jm_list names; /* patterns */
    bool sends_again;     /* so a job that the journal does not hold is of no use */
    const char *goes_to;  /* the target that -T names for that, or NULL */
    bool narrows_later;   /* the caller calls jm_narrow(), once it has the statuses */

    bool kills;   /* choose none if any input is faulty, and withdraw the unsent jobs of groups */
    bool dry_run; /* withdraw none */

    /* What to do while jm-submit is still sending jobs of the groups. */
    enum { JM_FAIL_IF_SENDING, JM_NOTE_IF_SENDING, JM_WAIT_IF_SENDING } if_sending;

    bool explains;      /* jm-status --why follows, which needs the requests of waiting jobs */
    bool only_reads;    /* so with no target, it may ask the one scheduler that is installed */
    const char *target; /* may be NULL */
    struct jm_list assignments; /* to its settings */
    json_t *config;             /* borrowed */
};

/* Add the jobs of REQUEST. Faults are said, the rest go on, and the worst status is returned.
 * A job whose target could not be opened has a fault. */
enum jm_status jm_select(struct jm_selection *selection,
                         const struct jm_selection_request *request);

/* Keep only the jobs that REQUEST narrows the choice to. They have their statuses. */
void jm_narrow(struct jm_selection *selection, const struct jm_selection_request *request);

/* Whether a job with this NAME, which may be NULL, is among those of REQUEST. */
bool jm_request_names(const struct jm_selection_request *request, const char *name);

/* The target that --mine would ask, or NULL. */
const char *jm_request_target(const struct jm_selection_request *request);

#endif
