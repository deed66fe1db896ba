/* A job that waits in Slurm, as a job that can be matched. */
#include "systems/slurm/listing.h"
#include "systems/slurm/slurm.h"

static const char *text_of(struct jm_str field, struct jm_arena *arena)
{
    return jm_slurm_is_missing(field) ? NULL : jm_arena_copy(arena, field);
}

static void add_directive(struct jm_job *job, const char *name, struct jm_str value,
                          struct jm_arena *arena)
{
    if (!jm_slurm_is_missing(value))
        jm_pairs_set(&job->directives, arena, name, jm_arena_copy(arena, value));
}

/* TEXT is like "gres/gpu:102400", or from 24.11 on also "100G". */
static int64_t bytes_per_gpu(struct jm_str text)
{
    const char *colon = text.n ? memrchr(text.p, ':', text.n) : NULL;

    return jm_slurm_size(colon ? jm_str_range(colon + 1, jm_str_end(text)) : text);
}

static void read_memory(struct jm_job *job, const struct jm_str *fields, struct jm_str tres)
{
    int64_t total = jm_slurm_tres_bytes(tres), either = jm_slurm_size(fields[JM_SLURM_MIN_MEMORY]);
    int64_t per_gpu = bytes_per_gpu(fields[JM_SLURM_PER_GPU]);

    /* squeue does not say whether its figure is for a node or for a CPU, but the total does. */
    bool is_per_cpu =
        either > 0 && jm_times(either, job->cpus) == total && job->cpus > JM_MAX(job->nodes, 1);

    job->memory_bytes = total;
    if (per_gpu > 0)
        job->memory_per_gpu_bytes = per_gpu;
    else if (fields[JM_SLURM_PER_CPU].n)
        job->memory_per_cpu_bytes = jm_slurm_size(fields[JM_SLURM_PER_CPU]);
    else if (fields[JM_SLURM_PER_NODE].n)
        job->memory_per_node_bytes = jm_slurm_size(fields[JM_SLURM_PER_NODE]);
    else if (is_per_cpu)
        job->memory_per_cpu_bytes = either;
    else
        job->memory_per_node_bytes = either;
}

static void read_gpus(struct jm_job *job, const struct jm_str *fields, struct jm_str tres,
                      struct jm_arena *arena)
{
    static const int lists[] = {JM_SLURM_GRES, JM_SLURM_JOB_GRES, JM_SLURM_TASK_GRES,
                                JM_SLURM_SOCKET_GRES};
    struct jm_list with_gpus = {0};
    int64_t most = 0;

    for (size_t i = 0; i < JM_LENGTH(lists); i++) {
        int64_t count = jm_gres_gpus(fields[lists[i]], NULL);
        if (!count)
            continue;
        jm_list_add(&with_gpus, arena, jm_arena_copy(arena, fields[lists[i]]));
        if (lists[i] == JM_SLURM_GRES)
            job->gpus_per_node = count;
        else
            most =
                JM_MAX(most, lists[i] == JM_SLURM_TASK_GRES ? jm_times(count, job->tasks) : count);
    }
    if (with_gpus.count) /* for their type */
        jm_pairs_set(&job->directives, arena, "--gres", jm_list_join(&with_gpus, arena, ","));
    job->gpus = jm_field_count(jm_slurm_tres(tres, "gres/gpu"));
    if (job->gpus == JM_UNSET && most) /* TRES has them only where the accounting counts them */
        job->gpus = most;
}

struct jm_job jm_slurm_waiting_job(const struct jm_str *fields, struct jm_arena *arena)
{
    struct jm_str tres = fields[fields[JM_SLURM_REQ_TRES].n ? JM_SLURM_REQ_TRES : JM_SLURM_TRES];
    int64_t copies =
        jm_slurm_count_tasks(fields[JM_SLURM_ID], fields[JM_SLURM_ARRAY_TASKS], JM_PENDING);
    int64_t seconds = jm_slurm_time(fields[JM_SLURM_TIME_LIMIT]);
    struct jm_job job;

    jm_job_init(&job);
    job.scheduler = "slurm";
    job.id = text_of(fields[JM_SLURM_ID], arena);
    job.name = text_of(fields[JM_SLURM_NAME], arena);
    job.owner = text_of(fields[JM_SLURM_USER], arena);
    job.queue = text_of(fields[JM_SLURM_PARTITION], arena);
    job.account = text_of(fields[JM_SLURM_ACCOUNT], arena);
    job.qos = text_of(fields[JM_SLURM_QOS], arena);
    job.constraint = text_of(fields[JM_SLURM_FEATURES], arena);
    add_directive(&job, "--reservation", fields[JM_SLURM_RESERVATION], arena);
    add_directive(&job, "--dependency", fields[JM_SLURM_DEPENDENCY], arena);
    if (jm_str_is(fields[JM_SLURM_THREADS], "1"))
        add_directive(&job, "--threads-per-core", fields[JM_SLURM_THREADS], arena);
    if (jm_slurm_time(fields[JM_SLURM_TIME_MIN]) > 0) /* Slurm may lower its limit to this */
        seconds = jm_slurm_time(fields[JM_SLURM_TIME_MIN]);
    job.whole_node = jm_slurm_is_exclusive(fields);
    job.copies = copies > 0 ? copies : JM_UNSET;
    job.wall_time_s = seconds > 0 && seconds != JM_SLURM_UNLIMITED ? seconds : JM_UNSET;
    job.cpus = jm_field_count(fields[JM_SLURM_CPUS]);
    job.cpus_per_task = jm_field_count(fields[JM_SLURM_CPUS_PER_TASK]);
    job.tasks_per_node = jm_field_count(jm_str_before(fields[JM_SLURM_TASKS_PER_NODE], ':'));
    /* NumNodes is Slurm's estimate, which may be above the least that the job asked for. */
    int64_t estimate = JM_MAX(jm_field_count(fields[JM_SLURM_NODES]), 1),
            least = jm_field_count(jm_slurm_tres(tres, "node"));
    job.nodes = least > 0 ? JM_MIN(least, estimate) : estimate;
    job.tasks = JM_MAX(jm_field_count(fields[JM_SLURM_TASKS]), job.nodes);
    job.max_nodes = jm_field_count(fields[JM_SLURM_MAX_NODES]);
    read_gpus(&job, fields, tres, arena);
    bool is_blocked = jm_slurm_is_blocking(fields[JM_SLURM_REASON]);
    if (is_blocked) {
        struct jm_job_status status =
            jm_slurm_job_status(jm_str_of("PENDING"), fields[JM_SLURM_REASON], JM_UNSET, arena);
        jm_pairs_set(&job.directives, arena, JM_SLURM_BLOCKED, status.reason);
    }
    /* For a job that sets no limit, Slurm may show its estimate as both bounds: 24.11 does while
     * the job is held. */
    bool is_held = jm_str_starts(fields[JM_SLURM_REASON], "JobHeld");
    if (job.max_nodes > 0 && (job.max_nodes != estimate || !is_held))
        add_directive(&job, "--nodes", fields[JM_SLURM_MAX_NODES], arena);
    if (job.max_nodes == JM_UNSET || (job.max_nodes == estimate && !is_blocked))
        job.max_nodes = JM_MAX(job.tasks, job.gpus_per_node == JM_UNSET ? job.gpus : 1);
    read_memory(&job, fields, tres);
    if (job.memory_per_node_bytes == 0 && job.memory_bytes > 0) /* all that a node has */
        job.memory_per_node_bytes = job.memory_bytes / estimate;
    return job;
}

struct reader {
    struct jm_arena *arena;
    jm_waiting_fn *take;
    void *context;
};

static void take_fields(struct jm_listing *listing, const struct jm_str *fields, size_t line)
{
    const struct reader *reader = listing->context;
    struct jm_job_status status = jm_job_unknown;

    jm_slurm_read_state(fields[JM_SLURM_STATE], &status);
    if (status.state == JM_UNKNOWN || (jm_is_waiting(status.state) && !fields[JM_SLURM_CPUS].n)) {
        jm_input_fault(listing->in, line, 0,
                       "this job is cut short; give all that scontrol show job prints");
    } else if (jm_is_waiting(status.state)) {
        struct jm_job job = jm_slurm_waiting_job(fields, reader->arena);
        if (job.copies == JM_UNSET && jm_str_chr(fields[JM_SLURM_ID], '['))
            jm_input_fault(listing->in, line, 0,
                           "its list of tasks is cut, so it counts as one job; set "
                           "SLURM_BITSTR_LEN=0 for scontrol");
        reader->take(reader->context, &job, line);
    }
}

static bool begins(struct jm_input *in)
{
    struct jm_str start = jm_input_peek(in, sizeof "JobId=1");

    return (jm_str_starts(start, "JobId=") && start.n > 6 && jm_is_digit(start.p[6]) &&
            !jm_str_chr(jm_str_before(jm_str_before(start, '\n'), ' '), ';')) ||
           jm_str_starts(start, "No jobs");
}

static void read_backlog(struct jm_input *in, struct jm_arena *arena, jm_waiting_fn *take,
                         void *context)
{
    struct jm_listing listing = {in, .context = &(struct reader){arena, take, context}};

    jm_slurm_read_job_fields(&listing, take_fields);
    jm_listing_finish(&listing);
}

const struct jm_backlog_reader jm_slurm_backlog = {begins, read_backlog};
