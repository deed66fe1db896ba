/* The totals that a script's options settle. One that depends on the partition stays unset. */
#include "systems/slurm/sbatch.h"

#include "systems/slurm/slurm.h"

/* What the options give or settle; else JM_UNSET. */
struct shape {
    int64_t nodes; /* if their number is fixed */
    int64_t tasks, gpus;
};

/* Whether the option is given, even with a value that jm cannot read. */
static bool is_given(const struct jm_script_part *part, const char *name)
{
    return jm_map_get(&part->in_force, jm_str_of(name));
}

static int64_t listed_nodes(const struct jm_script_part *part)
{
    const struct jm_directive *list = jm_script_find(part, "--nodelist");

    if (!list || strpbrk(list->value, "/$")) /* a file of names */
        return JM_UNSET;
    int64_t count = jm_hostlist_count(jm_str_of(list->value));
    return count > 0 ? count : JM_UNSET;
}

/* The tasks that the number of GPUs implies. */
static int64_t tasks_for_gpus(const struct jm_script_part *part, int64_t gpus)
{
    int64_t per_task = jm_script_amount(part, "--gpus-per-task");

    if (gpus <= 0)
        return JM_UNSET;
    if (per_task > 0)
        return gpus % per_task ? JM_UNSET : gpus / per_task;
    return jm_product(gpus, jm_script_amount(part, "--ntasks-per-gpu"));
}

/* Set JOB's range of nodes, and return their number if that is fixed. */
static int64_t settle_nodes(const struct jm_script_part *part, struct jm_job *job, int64_t gpus)
{
    const struct jm_directive *range = jm_script_find(part, "--nodes");
    /* Beside --nodelist it travels along, since only then is the number of nodes a bound. */
    int64_t least = is_given(part, "--nodelist") ? jm_script_amount(part, "--nodes")
                                                 : jm_script_hold_amount(part, "--nodes");
    int64_t most = range ? range->most : JM_UNSET;

    if (least == JM_UNSET && (is_given(part, "--nodes") || is_given(part, "--nodefile")))
        return JM_UNSET;
    if (least == JM_UNSET && is_given(part, "--nodelist"))
        least = most = listed_nodes(part);
    else if (least == JM_UNSET && gpus > 0 && job->gpus_per_node > 0)
        least = most = gpus % job->gpus_per_node ? JM_UNSET : gpus / job->gpus_per_node;
    else if (least == JM_UNSET)
        return job->tasks == 1 || (!is_given(part, "--ntasks") && gpus <= 1) ? 1 : JM_UNSET;
    if (least == JM_UNSET)
        return JM_UNSET;
    if (job->tasks != JM_UNSET) { /* no node goes without a task */
        least = JM_MIN(least, job->tasks);
        most = JM_MIN(most, job->tasks);
    }
    if (job->tasks != JM_UNSET && job->tasks_per_node != JM_UNSET)
        least = JM_MIN(most, JM_MAX(least, jm_ceil_div(job->tasks, job->tasks_per_node)));
    job->nodes = least;
    job->max_nodes = most > least ? most : JM_UNSET;
    return most > least ? JM_UNSET : least;
}

static void settle_gpus_per_node(const struct jm_script_part *part, struct jm_job *job)
{
    int64_t by_gres = jm_script_amount(part, "--gres");

    /* With both, the releases differ, so both travel along. */
    if (by_gres == JM_UNSET)
        job->gpus_per_node = jm_script_amount(part, "--gpus-per-node");
    else if (!is_given(part, "--gpus-per-node"))
        job->gpus_per_node = jm_script_hold_amount(part, "--gres");
}

static struct shape settle_shape(const struct jm_script_part *part, struct jm_job *job)
{
    struct shape shape = {.gpus = jm_script_amount(part, "--gpus")};

    shape.tasks = job->tasks = jm_script_hold_amount(part, "--ntasks");
    job->tasks_per_node = jm_script_hold_amount(part, "--ntasks-per-node");
    settle_gpus_per_node(part, job);
    shape.nodes = settle_nodes(part, job, shape.gpus);
    if (shape.gpus == JM_UNSET)
        shape.gpus = jm_product(job->gpus_per_node, shape.nodes);
    if (!is_given(part, "--ntasks")) {
        shape.tasks = tasks_for_gpus(part, shape.gpus);
        if (is_given(part, "--ntasks-per-node"))
            shape.tasks = jm_product(shape.nodes, job->tasks_per_node);
        else if (shape.tasks == JM_UNSET && !is_given(part, "--ntasks-per-gpu"))
            shape.tasks = shape.nodes;
    }
    if (shape.gpus == JM_UNSET)
        shape.gpus = jm_product(jm_script_amount(part, "--gpus-per-task"), shape.tasks);
    int64_t tasks_per_gpu = jm_script_amount(part, "--ntasks-per-gpu");
    if (shape.gpus == JM_UNSET && job->tasks > 0 && tasks_per_gpu > 0 &&
        job->gpus_per_node == JM_UNSET)
        shape.gpus = jm_ceil_div(job->tasks, tasks_per_gpu);
    return shape;
}

static int64_t total_cpus(const struct jm_script_part *part, const struct jm_job *job,
                          struct shape shape)
{
    int64_t per_task = is_given(part, "--cpus-per-task") ? job->cpus_per_task : 1;
    int64_t cpus = jm_product(shape.tasks, per_task);
    int64_t room = jm_product(shape.nodes, job->tasks_per_node);

    if (job->whole_node || is_given(part, "--overcommit") || is_given(part, "--tres-per-task"))
        return JM_UNSET;
    if (is_given(part, "--cpus-per-gpu")) {
        int64_t for_gpus = jm_product(shape.gpus, jm_script_amount(part, "--cpus-per-gpu"));
        return for_gpus > 0 ? JM_MAX(for_gpus, cpus) : JM_UNSET;
    }
    /* Where a node has room for more tasks than it gets, 22.05 allots CPUs for all that room and
     * 24.11 does not. */
    if (room > shape.tasks || (job->tasks_per_node > 0 && shape.tasks % job->tasks_per_node) ||
        jm_product(jm_script_amount(part, "--mincpus"), JM_MAX(shape.nodes, 1)) > cpus)
        return JM_UNSET;
    return cpus;
}

static void settle_memory(const struct jm_script_part *part, struct jm_job *job, struct shape shape,
                          int64_t cpus)
{
    int64_t total = JM_UNSET;

    job->memory_per_node_bytes = jm_script_hold_amount(part, "--mem");
    job->memory_per_cpu_bytes = jm_script_hold_amount(part, "--mem-per-cpu");
    job->memory_per_gpu_bytes = jm_script_hold_amount(part, "--mem-per-gpu");
    if (job->memory_per_node_bytes != JM_UNSET)
        total = jm_product(job->memory_per_node_bytes, shape.nodes);
    else if (job->memory_per_cpu_bytes != JM_UNSET)
        total = jm_product(job->memory_per_cpu_bytes, cpus);
    else
        total = jm_product(job->memory_per_gpu_bytes, shape.gpus);
    job->memory_bytes = total > 0 ? total : JM_UNSET; /* 0 is all that a node has */
}

void jm_sbatch_total(const struct jm_script_part *part, struct jm_job *job)
{
    struct jm_directive *exclusive = jm_script_find(part, "--exclusive");
    struct shape shape = settle_shape(part, job);

    if (exclusive && !*exclusive->value)
        job->whole_node = exclusive->is_held = true;
    job->cpus_per_task = jm_script_hold_amount(part, "--cpus-per-task");
    int64_t cpus = total_cpus(part, job, shape);
    settle_memory(part, job, shape, cpus);
    job->gpus = shape.gpus;

    /* A default of one is not something that the script asked for. */
    if (shape.tasks > 1 || job->tasks_per_node != JM_UNSET)
        job->tasks = shape.tasks;
    if (shape.nodes == 1 && job->tasks > 1)
        job->nodes = 1;
    if (cpus > 1 || job->tasks != JM_UNSET || job->cpus_per_task != JM_UNSET)
        job->cpus = cpus;
}
