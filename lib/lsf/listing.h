/* What bjobs and the job report say about memory. */
#ifndef JM_LSF_LISTING_H
#define JM_LSF_LISTING_H

#include "job/listing.h"

enum jm_lsf_field {
    JM_LSF_ID = 1,
    JM_LSF_INDEX,
    JM_LSF_SLOTS,
    JM_LSF_SLOTS_ASKED,
    JM_LSF_HOST_COUNT,
    JM_LSF_MAX_MEM,
    JM_LSF_MEMLIMIT,
    JM_LSF_NAME,
    JM_LSF_USER,
    JM_LSF_PROJECT,
    JM_LSF_QUEUE,
    JM_LSF_STATE,
    JM_LSF_HOSTS,
    JM_LSF_EFFECTIVE,
    JM_LSF_COMBINED,
};

extern const struct jm_listing_dialect jm_lsf_listing;

/* bjobs -l and -UF: whether LINE starts a job there, and their reader. */
bool jm_lsf_is_long_form(struct jm_str line);
void jm_lsf_read_long_form(struct jm_listing *listing);

#endif
