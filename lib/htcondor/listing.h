/* What condor_q and condor_history say about memory. */
#ifndef JM_HTCONDOR_LISTING_H
#define JM_HTCONDOR_LISTING_H

#include "job/listing.h"

extern const struct jm_listing_dialect jm_htcondor_listing;

/* The job ads of -long: whether LINE is part of one, and their reader. */
bool jm_htcondor_is_ad(struct jm_str line);
void jm_htcondor_read_ads(struct jm_listing *listing);

#endif
