/* scontrol show job, brought to the fields of a listing. */
#include "systems/slurm/listing.h"
#include "systems/slurm/scontrol.h"

/* Keys that are no field of a row follow those that are. */
enum { ARRAY = JM_MAX_FIELDS, LEADER, OFFSET, NO_JOB, SLOTS };

static const struct {
    const char *key;
    int slot;
} meanings[] = {
    {"JobId", JM_SLURM_ID},
    {"JobName", JM_SLURM_NAME},
    {"UserId", JM_SLURM_USER},
    {"Account", JM_SLURM_ACCOUNT},
    {"JobState", JM_SLURM_STATE},
    {"Partition", JM_SLURM_PARTITION},
    {"NodeList", JM_SLURM_HOSTS},
    {"NumNodes", JM_SLURM_NODES},
    {"NumCPUs", JM_SLURM_CPUS},
    {"TRES", JM_SLURM_TRES},
    {"ReqTRES", JM_SLURM_REQ_TRES},
    {"AllocTRES", JM_SLURM_ALLOC_TRES},
    {"MinMemoryNode", JM_SLURM_PER_NODE},
    {"MinMemoryCPU", JM_SLURM_PER_CPU},
    {"MemPerTres", JM_SLURM_PER_GPU},
    {"ArrayTaskId", JM_SLURM_ARRAY_TASKS},
    {"MinMemoryTRES", JM_SLURM_PER_GPU},
    {"OverSubscribe", JM_SLURM_SHARING},
    {"Exclusive", JM_SLURM_EXCLUSIVE},
    {"RunTime", JM_SLURM_ELAPSED},
    {"TimeLimit", JM_SLURM_TIME_LIMIT},
    {"QOS", JM_SLURM_QOS},
    {"TimeMin", JM_SLURM_TIME_MIN},
    {"Reason", JM_SLURM_REASON},
    {"Features", JM_SLURM_FEATURES},
    {"NumTasks", JM_SLURM_TASKS},
    {"CPUs/Task", JM_SLURM_CPUS_PER_TASK},
    {"NtasksPerN:B:S:C", JM_SLURM_TASKS_PER_NODE},
    {"ReqB:S:C:T", JM_SLURM_THREADS},
    {"TresPerNode", JM_SLURM_GRES},
    {"TresPerJob", JM_SLURM_JOB_GRES},
    {"TresPerTask", JM_SLURM_TASK_GRES},
    {"TresPerSocket", JM_SLURM_SOCKET_GRES},
    {"Reservation", JM_SLURM_RESERVATION},
    {"ArrayJobId", ARRAY},
    {"HetJobId", LEADER},
    {"HetJobOffset", OFFSET},
    {"NodeName", NO_JOB},
    {"PartitionName", NO_JOB},
    {"ReservationName", NO_JOB},
    {"StepId", NO_JOB},
};

bool jm_slurm_is_job_text(struct jm_str line)
{
    for (size_t i = 0; i < JM_LENGTH(meanings); i++)
        if (jm_str_starts(line, meanings[i].key) &&
            jm_str_starts(jm_str_after(line, strlen(meanings[i].key)), "="))
            return true;
    return false;
}

static void tidy(struct jm_listing *listing, struct jm_str *slots)
{
    slots[JM_SLURM_ID] = jm_slurm_id(listing, (struct jm_slurm_id){slots[JM_SLURM_ID], slots[ARRAY],
                                                                   slots[JM_SLURM_ARRAY_TASKS],
                                                                   slots[LEADER], slots[OFFSET]});
    slots[JM_SLURM_USER] = jm_str_before(slots[JM_SLURM_USER], '('); /* alice(1001) */
    slots[JM_SLURM_MAX_NODES] = slots[JM_SLURM_NODES];               /* 1-3, while it waits */
    jm_str_cut(&slots[JM_SLURM_MAX_NODES], '-', &slots[JM_SLURM_NODES]);
    slots[JM_SLURM_CPUS] = jm_str_before(slots[JM_SLURM_CPUS], '-');
    for (struct jm_str other; jm_str_chr(slots[JM_SLURM_THREADS], ':');) /* 0:0:*:1 */
        jm_str_cut(&slots[JM_SLURM_THREADS], ':', &other);
}

static void read_row(struct jm_listing *listing, const struct jm_str *fields, size_t line)
{
    jm_listing_row(listing, &jm_slurm_listing, fields, line);
    jm_listing_flush(listing);
}

void jm_slurm_read_job_text(struct jm_listing *listing)
{
    jm_slurm_read_job_fields(listing, read_row);
}

void jm_slurm_read_job_fields(struct jm_listing *listing, jm_slurm_fields_fn *each)
{
    const char *keys[JM_LENGTH(meanings) + 1] = {0};
    struct jm_scontrol reader = {.in = listing->in, .keys = keys};

    for (size_t i = 0; i < JM_LENGTH(meanings); i++)
        keys[i] = meanings[i].key;
    while (jm_scontrol_next(&reader)) {
        struct jm_str slots[SLOTS] = {0};
        for (size_t i = 0; i < JM_LENGTH(meanings); i++)
            if (reader.values[i].p)
                slots[meanings[i].slot] = reader.values[i];
        if (slots[NO_JOB].p) {
            jm_input_fault(listing->in, reader.line, 0,
                           "this scontrol output is not about jobs; use scontrol show job");
            break;
        }
        tidy(listing, slots);
        if (reader.repeated && !slots[JM_SLURM_ID].p)
            jm_input_fault(listing->in, reader.line, 0,
                           "cannot tell where each job starts; keep the JobId= lines");
        else
            each(listing, slots, reader.line);
    }
    jm_scontrol_release(&reader);
}
