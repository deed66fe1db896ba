#include "job/overrides.h"

uint64_t jm_field_bit(size_t offset)
{
    size_t i = 0;

    while (jm_job_fields[i].offset != offset)
        i++;
    return UINT64_C(1) << i;
}

/* Give the patch's field *AMOUNT the VALUE of OPTION, unless that is 0. The fields in STALE say the
 * same in another way, so a job loses its own; what an assignment gave them stays. */
static int set_amount(struct jm_patch *patch, int64_t *amount, int64_t value, const char *option,
                      uint64_t stale, struct jm_error *err)
{
    if (!value)
        return 0;
    if (*amount != JM_UNSET && *amount != value)
        return jm_fail(err, JM_USAGE, "%s and --set ask for different amounts; give one of them",
                       option);
    *amount = value;
    patch->replaced |= stale | jm_field_bit((size_t)((char *)amount - (char *)&patch->job));
    return 0;
}

static void set_text(struct jm_patch *patch, const char **text, const char *value)
{
    if (!value)
        return;
    *text = value;
    patch->replaced |= jm_field_bit((size_t)((char *)text - (char *)&patch->job));
}

void jm_job_note_override(struct jm_job *job, const char *what, struct jm_arena *arena)
{
    if (!job->scheduler)
        return;
    job->overridden = jm_list_copy(&job->overridden, arena); /* JOB may be a shallow copy */
    jm_list_add_once(&job->overridden, arena, what);
}

/* A script that asks per CPU, GPU or node keeps doing so, since sbatch refuses a mix of these. */
void jm_job_set_memory(struct jm_job *job, int64_t bytes, struct jm_arena *arena)
{
    bool is_spread = job->nodes == JM_UNSET ? job->tasks > 1 : job->max_nodes > job->nodes;
    /* Only a figure for each CPU keeps the total on any nodes. */
    bool per_cpu = job->memory_per_cpu_bytes != JM_UNSET ||
                   (is_spread && job->memory_per_node_bytes == JM_UNSET);
    int64_t gpus = job->memory_per_gpu_bytes != JM_UNSET ? job->gpus : 0;

    jm_job_note_override(job, "memory", arena);
    job->memory_bytes = bytes;
    job->memory_per_node_bytes = job->memory_per_cpu_bytes = job->memory_per_gpu_bytes = JM_UNSET;
    if (gpus > 0)
        job->memory_per_gpu_bytes = jm_ceil_div(bytes, gpus);
    else if (per_cpu && (job->cpus > 0 || job->scheduler))
        job->memory_per_cpu_bytes = jm_ceil_div(bytes, JM_MAX(job->cpus, 1));
    else if (job->scheduler)
        job->memory_per_node_bytes = jm_ceil_div(bytes, JM_MAX(job->nodes, 1));
}

/* A script that asks for EACH bytes for each CPU or GPU needs a new total when their COUNT changes.
 */
static void scale_memory(struct jm_job *job, int64_t each, int64_t count)
{
    if (each > 0 && count > 0 && each < INT64_MAX / count)
        job->memory_bytes = each * count;
}

/* The overrides are totals. Bring a script's figures for each task and node into line with them. */
static void share_out(const struct jm_patch *patch, struct jm_job *job, struct jm_arena *arena)
{
    const struct jm_overrides *overrides = patch->overrides;

    if (overrides->wall_time_s)
        jm_job_note_override(job, "time", arena);
    if (overrides->cpus) {
        jm_job_note_override(job, "cpus", arena);
        if (job->tasks > job->cpus)
            jm_job_note_override(job, "tasks", arena);
        job->tasks = JM_MIN(job->tasks, job->cpus);
        job->cpus_per_task = jm_ceil_div(job->cpus, JM_MAX(job->tasks, 1));
        job->cpus = job->cpus_per_task * JM_MAX(job->tasks, 1);
        scale_memory(job, job->memory_per_cpu_bytes, job->cpus);
    }
    if (overrides->has_gpus) {
        jm_job_note_override(job, "gpus", arena);
        job->gpus_per_node = jm_ceil_div(overrides->gpus, JM_MAX(job->nodes, 1));
        bool is_per_node =
            !jm_job_directive(job, "--gpus") && !jm_job_directive(job, "--gpus-per-task");
        if (overrides->gpus && is_per_node)
            job->gpus = job->gpus_per_node * JM_MAX(job->nodes, 1);
        scale_memory(job, job->memory_per_gpu_bytes, job->gpus);
    }
    if (patch->job.memory_bytes != JM_UNSET)
        jm_job_set_memory(job, patch->job.memory_bytes, arena);
}

int jm_patch_prepare(struct jm_patch *patch, const struct jm_overrides *overrides,
                     struct jm_version version, struct jm_arena *arena, struct jm_error *err)
{
    struct jm_job *job = &patch->job;

    *patch = (struct jm_patch){overrides};
    jm_job_init(job);
    if ((overrides->assignments.count &&
         overrides->attributes->read(patch, version, arena, err) < 0) ||
        set_amount(patch, &job->memory_bytes, overrides->memory_bytes, "--mem",
                   JM_FIELD_BIT(memory_limit_bytes), err) < 0 ||
        set_amount(patch, &job->cpus, overrides->cpus, "--cpus", JM_FIELD_BIT(max_cpus), err) < 0 ||
        set_amount(patch, &job->wall_time_s, overrides->wall_time_s, "--time",
                   JM_FIELD_BIT(cpu_work), err) < 0)
        return -1;
    if (overrides->has_gpus) {
        job->gpus = overrides->gpus ? overrides->gpus : JM_UNSET;
        patch->replaced |= JM_FIELD_BIT(gpus);
    }
    set_text(patch, &job->name, overrides->name);
    set_text(patch, &job->job_group, overrides->job_group);
    set_text(patch, &job->directory, overrides->directory);
    if (!overrides->platforms.count)
        return 0;
    if (job->platforms.count)
        return jm_fail(err, JM_USAGE, "--platform and --set both name platforms; give one of them");
    job->platforms = overrides->platforms;
    patch->replaced |= JM_FIELD_BIT(platforms);
    return 0;
}

void jm_patch_apply(const struct jm_patch *patch, struct jm_job *job, struct jm_arena *arena)
{
    const struct jm_overrides *overrides = patch->overrides;

    if (patch->replaced && job->extra.count)
        overrides->attributes->make_way(patch, job);
    for (uint64_t left = patch->replaced; left; left &= left - 1)
        jm_job_copy_field(job, &patch->job, &jm_job_fields[__builtin_ctzll(left)], arena);
    if (job->scheduler)
        share_out(patch, job, arena);
    /* A new minimum alone keeps the job's maximum, and otherwise has none. */
    if (patch->job.max_cpus == JM_NO_CPU_BOUND && job->max_cpus == JM_UNSET)
        job->max_cpus = JM_NO_CPU_BOUND;
    for (size_t i = 0; i < patch->job.extra.count; i++) {
        struct jm_pair pair = patch->job.extra.items[i];

        pair.values = jm_list_copy(&pair.values, arena);
        jm_pairs_remove(&job->extra, pair.name);
        *jm_pairs_add(&job->extra, arena, pair.name) = pair;
    }
    for (size_t i = 0; i < overrides->tags.count; i++)
        if (!jm_list_has_nocase(&job->tags, overrides->tags.items[i]))
            jm_list_add(&job->tags, arena, overrides->tags.items[i]);
    for (size_t i = 0; i < overrides->ignored.count; i++)
        jm_job_lift(job, arena, JM_ANY_FIELD, overrides->ignored.items[i]);
    jm_job_apply_power(job, overrides->power);
}
