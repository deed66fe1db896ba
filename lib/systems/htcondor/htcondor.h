/* HTCondor's requests, listings and states. */
#ifndef JM_SYSTEMS_HTCONDOR_HTCONDOR_H
#define JM_SYSTEMS_HTCONDOR_HTCONDOR_H

#include <jansson.h>

#include "base/arena.h"
#include "base/map.h"
#include "job/request.h"
#include "job/status.h"
#include "listing/listing.h"

/* Each flag is a line, "request_memory = 768". HTCondor has one memory figure, and gets the job's
 * larger. A wall time becomes periodic_remove. */
jm_request_fn jm_htcondor_request;

extern const struct jm_listing_dialect jm_htcondor_listing;

/* For -json -attributes. A submit file of jm's sets JmWallTime to the seconds that it allows. */
#define JM_HTCONDOR_STATE_ATTRIBUTES                                                     \
    "JobStatus,ExitCode,ExitSignal,ExitBySignal,HoldReason,HoldReasonCode,RemoveReason," \
    "LastRejMatchReason,RequestMemory,ResidentSetSize_RAW,JmWallTime"

/* A job of which only the NUMBER in its JobStatus is known. */
struct jm_job_status jm_htcondor_state(int64_t number);

/* The job that AD, with those attributes, describes. Text is copied to ARENA. */
struct jm_job_status jm_htcondor_job_status(const json_t *ad, struct jm_arena *arena);

/* What a hold with this CODE shows that the job ran out of, if anything. */
enum jm_cause jm_htcondor_hold_cause(int64_t code);

/* In the reason of a job that its own periodic_remove ended, as jm's wall time does. */
#define JM_HTCONDOR_OWN_REMOVAL "attribute PeriodicRemove"

/* Map the id of each job in the event LOG to its struct jm_job_status, which is JM_UNKNOWN unless
 * the job has ended. All is in ARENA. */
struct jm_map jm_htcondor_read_events(const char *log, struct jm_arena *arena);

/* The event log as a listing: whether LINE starts an event, and its reader. */
bool jm_htcondor_is_event(struct jm_str line);
void jm_htcondor_read_log(struct jm_listing *listing);

#endif
