/* HTCondor's requests, listings and states. */
#ifndef JM_SYSTEMS_HTCONDOR_HTCONDOR_H
#define JM_SYSTEMS_HTCONDOR_HTCONDOR_H

#include <jansson.h>

#include "base/arena.h"
#include "base/map.h"
#include "job/request.h"
#include "job/status.h"
#include "job/stream.h"
#include "listing/listing.h"
#include "match/pool.h"
#include "record/skim.h"

/* Each flag is a line, "request_memory = 768". HTCondor has one memory figure, and gets the job's
 * larger. A wall time becomes periodic_remove. */
jm_request_fn jm_htcondor_request;

extern const struct jm_listing_dialect jm_htcondor_listing;

/* For -json -attributes. A submit file of jm's sets JmWallTime to the seconds that it allows. */
#define JM_HTCONDOR_STATE_ATTRIBUTES                                                           \
    "JobStatus,ExitCode,ExitSignal,ExitBySignal,HoldReason,HoldReasonCode,RemoveReason,"       \
    "LastRejMatchReason,RequestMemory,ResidentSetSize_RAW,JmWallTime,RequestCpus,Owner,QDate," \
    "JobBatchName,Cmd,JobCurrentStartDate,RemoteWallClockTime,LastRemoteWallClockTime,"        \
    "RemoteUserCpu,RemoteSysCpu"

/* A job of which only the NUMBER in its JobStatus is known. */
struct jm_job_status jm_htcondor_state(int64_t number);

/* The job that AD, with those attributes, describes. Text is copied to ARENA. */
struct jm_job_status jm_htcondor_job_status(const json_t *ad, struct jm_arena *arena);

/* What a hold with this CODE shows that the job ran out of, if anything. */
enum jm_cause jm_htcondor_hold_cause(int64_t code);

/* In the reason of a job that its own periodic_remove ended, as jm's wall time does. */
#define JM_HTCONDOR_OWN_REMOVAL "attribute PeriodicRemove"

/* Map the id of each job in the event TEXT to its struct jm_job_status, which is JM_UNKNOWN unless
 * the job has ended. All is in ARENA. */
struct jm_map jm_htcondor_read_events(const char *text, struct jm_arena *arena);

/* Ads, as -long or -json prints them. Start with {IN, NAMES}; finish with jm_ads_release(). */
struct jm_ads {
    struct jm_input *in;
    const char *const *names; /* the wanted attributes; NULL ends them */
    size_t line;              /* where the last ad began */
    enum { JM_ADS_UNSEEN, JM_ADS_LONG, JM_ADS_JSON } form;
    struct jm_skim skim;
};

/* A new reference to the next ad, with its numbers and texts; an expression is a text. NULL at the
 * end. */
json_t *jm_ads_next(struct jm_ads *ads);
void jm_ads_release(struct jm_ads *ads);

/* The ads of jobs that wait, as jobs; and one of them, in ARENA. AD has
 * JM_HTCONDOR_REQUEST_ATTRIBUTES. */
extern const struct jm_backlog_reader jm_htcondor_backlog;
struct jm_job jm_htcondor_waiting_job(const json_t *ad, struct jm_arena *arena);
#define JM_HTCONDOR_REQUEST_ATTRIBUTES                                                     \
    "ClusterId,ProcId,JobStatus,JobBatchName,Owner,RequestCpus,RequestMemory,RequestGPUs," \
    "LastRejMatchReason"

/* The slots that IN, from condor_status, describes; NULL after a fault of IN, which leaves ERR
 * alone. */
struct jm_pool *jm_pool_of_slots(struct jm_input *in, const struct jm_resource_filter *selection,
                                 struct jm_error *err);

/* Those of the running pool. COMMAND gives the environment and the time limit. */
struct jm_pool *jm_pool_of_live_slots(struct jm_command command,
                                      const struct jm_resource_filter *selection,
                                      struct jm_error *err);

/* The event log as a listing: whether LINE starts an event, and its reader. */
bool jm_htcondor_is_event(struct jm_str line);
void jm_htcondor_read_log(struct jm_listing *listing);

#endif
