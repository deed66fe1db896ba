/* A job's memory in total, from the columns that its row has. */
#include "systems/slurm/listing.h"
#include "systems/slurm/slurm.h"

#define ADD_TRES JM_SLURM_ADD_TRES

/* tres-alloc shows the request of a job that has not started, or was cancelled before it did. */
static enum jm_basis basis_of_tres(const struct jm_str *fields, const struct jm_job_status *job)
{
    struct jm_str hosts = fields[JM_SLURM_HOSTS];

    if (jm_is_waiting(job->state) || job->tasks != JM_UNSET)
        return JM_REQUESTED;
    if (job->state != JM_UNKNOWN && job->state != JM_CANCELLED)
        return JM_ALLOCATED;
    if (!hosts.p)
        return JM_BASIS_UNKNOWN;
    return jm_field_is_missing(hosts) || hosts.p[0] == '(' ? JM_REQUESTED : JM_ALLOCATED;
}

/* Work the total out from the job's figure for each node or CPU. */
static void derive(struct jm_job_status *job, const struct jm_str *fields, enum jm_per per)
{
    /* Under --mem-per-gpu that figure is for each GPU, or before 24.11 an unrelated default. */
    if (!jm_field_is_missing(fields[JM_SLURM_PER_GPU]) ||
        (!fields[JM_SLURM_PER_GPU].p && jm_str_find(fields[JM_SLURM_GRES], "gpu"))) {
        job->advice = "%m does not tell the memory of a job with GPUs; " ADD_TRES;
        return;
    }
    if (fields[JM_SLURM_PER_NODE].n || fields[JM_SLURM_PER_CPU].n)
        per = fields[JM_SLURM_PER_CPU].n ? JM_PER_CPU : JM_PER_NODE;
    /* With one thread a core, the CPUs count the idle threads too, but the memory does not. */
    if (per == JM_PER_CPU && jm_str_is(fields[JM_SLURM_THREADS], "1"))
        per = JM_PER_UNKNOWN;
    jm_memory_multiply(job, job->min_memory_bytes, per, JM_DERIVED);
}

static bool settle(struct jm_job_status *job, struct jm_slurm_amount amount, enum jm_basis basis)
{
    if (amount.low != JM_UNSET)
        jm_memory_between(job, amount.low, amount.high, basis);
    return amount.low != JM_UNSET;
}

/* Releases that have an Exclusive column show OverSubscribe=NO for every job, so it comes first. */
bool jm_slurm_is_exclusive(const struct jm_str *fields)
{
    if (fields[JM_SLURM_EXCLUSIVE].n)
        return jm_str_is(fields[JM_SLURM_EXCLUSIVE], "NODE") ||
               jm_str_is(fields[JM_SLURM_EXCLUSIVE], "TOPO");
    return jm_str_is(fields[JM_SLURM_SHARING], "NO");
}

/* Whether a waiting JOB asked for memory per node or per CPU. Its TRES count NODES nodes. */
static enum jm_per per_of_request(const struct jm_job_status *job, const struct jm_str *fields,
                                  int64_t nodes)
{
    bool fits_nodes = jm_times(job->min_memory_bytes, nodes) == job->memory_bytes;
    bool fits_cpus = jm_times(job->min_memory_bytes, job->cpus) == job->memory_bytes;

    if (fields[JM_SLURM_PER_NODE].n || fields[JM_SLURM_PER_CPU].n)
        return fields[JM_SLURM_PER_CPU].n ? JM_PER_CPU : JM_PER_NODE;
    if (fits_nodes == fits_cpus)
        return JM_PER_UNKNOWN;
    return fits_nodes ? JM_PER_NODE : JM_PER_CPU;
}

/* The most nodes that a waiting JOB may get, as far as its row shows. Its TRES count NODES. */
static int64_t most_nodes(const struct jm_job_status *job, const struct jm_str *fields,
                          int64_t nodes)
{
    int64_t limit = jm_field_count(fields[JM_SLURM_MAX_NODES]);

    if (limit > job->nodes) /* for a job that sets none, squeue repeats its estimate */
        return limit;
    return job->nodes > nodes ? JM_MAX(job->cpus, job->nodes) : nodes;
}

/* The TRES of a job that waits are an estimate. Turn JOB's total into bounds where its row shows
 * that it may get more. */
static void doubt_estimate(struct jm_job_status *job, const struct jm_str *fields,
                           struct jm_str tres)
{
    int64_t total = job->memory_bytes, nodes = jm_field_count(jm_slurm_tres(tres, "node"));

    if (total == JM_UNSET || nodes == JM_UNSET || !jm_field_is_missing(fields[JM_SLURM_PER_GPU]))
        return;
    enum jm_per per = per_of_request(job, fields, nodes);
    int64_t high =
        per == JM_PER_CPU ? total : jm_times(total / nodes, most_nodes(job, fields, nodes));
    int64_t low = per == JM_PER_NODE ? jm_times(total / nodes, JM_MAX(job->nodes, nodes)) : total;

    if (per != JM_PER_NODE && jm_slurm_is_exclusive(fields))
        high = JM_UNSET;

    job->memory_bytes = JM_UNSET;
    jm_memory_between(job, low, high, JM_REQUESTED);
    job->advice =
        "a pending job may get more nodes, or whole nodes; its total is known once it starts";
}

static const char *advice_for(const struct jm_str *fields)
{
    bool has_request = fields[JM_SLURM_REQ_TRES].p || fields[JM_SLURM_REQ_MEM].p;
    struct jm_str request = fields[JM_SLURM_REQ_MEM];

    if (!jm_slurm_is_sacct(fields) && !fields[JM_SLURM_TRES].p)
        return "%m may be for each node or for each CPU, and 0 is whole nodes; " ADD_TRES;
    if (!jm_slurm_is_sacct(fields))
        return "the TRES column is truncated, or this cluster does not schedule memory; " ADD_TRES;
    if (!fields[JM_SLURM_ALLOC_TRES].p && (jm_str_ends(request, "c") || jm_str_ends(request, "n")))
        return "ReqMem is for each CPU or node; add AllocTRES to sacct's columns";
    if (!fields[JM_SLURM_ALLOC_TRES].p)
        return "the sizes are truncated, rounded or missing; run sacct with -P --noconvert and "
               "the column AllocTRES";
    if (!fields[JM_SLURM_ALLOC_TRES].n && !has_request)
        return "a job that has not started has no AllocTRES; add ReqTRES to sacct's columns";
    return "the sizes are truncated or rounded, or this cluster does not schedule memory; run "
           "sacct with -P --noconvert";
}

void jm_slurm_find_total(struct jm_job_status *job, const struct jm_str *fields,
                         struct jm_listing *listing)
{
    bool *rounds = &listing->so_far.rounds, waits = jm_is_waiting(job->state);
    struct jm_str tres = fields[JM_SLURM_TRES], allocation = fields[JM_SLURM_ALLOC_TRES];
    struct jm_str request = fields[JM_SLURM_REQ_TRES], size = fields[JM_SLURM_REQ_MEM];

    bool is_told =
        (tres.n && settle(job, jm_slurm_tres_amount(tres, rounds), basis_of_tres(fields, job))) ||
        (allocation.n && !waits &&
         settle(job, jm_slurm_tres_amount(allocation, rounds), JM_ALLOCATED)) ||
        (request.n && settle(job, jm_slurm_tres_amount(request, rounds), JM_REQUESTED)) ||
        (size.n && settle(job, jm_slurm_requested_amount(size, job, rounds), JM_REQUESTED));

    if (!is_told && job->min_memory_bytes != JM_UNSET)
        derive(job, fields, listing->per);
    if (job->memory_bytes == JM_UNSET && !job->advice)
        job->advice = advice_for(fields);
    if (is_told && waits)
        doubt_estimate(job, fields, tres.n ? tres : request);
}
