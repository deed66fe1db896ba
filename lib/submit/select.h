/* From a command line to the jobs that it means. */
#ifndef JM_SUBMIT_SELECT_H
#define JM_SUBMIT_SELECT_H

#include "submit/selection.h"

/* What the command line asks for. With no ids, files, groups or recent: standard input. */
struct jm_selection_request {
    struct jm_list ids, id_files, groups;
    bool recent;
    bool kills;   /* choose none if any input is faulty, and withdraw the unsent jobs of groups */
    bool dry_run; /* withdraw none */

    /* What to do while jm-submit is still sending jobs of the groups. */
    enum { JM_FAIL_IF_SENDING, JM_NOTE_IF_SENDING, JM_WAIT_IF_SENDING } if_sending;

    const char *target;         /* may be NULL */
    struct jm_list assignments; /* to its settings */
    json_t *config;             /* borrowed */
};

/* Add the jobs of REQUEST. Faults are said, the rest go on, and the worst status is returned.
 * A job whose target could not be opened has a fault. */
enum jm_status jm_select(struct jm_selection *selection,
                         const struct jm_selection_request *request);

#endif
