/* What to change in a job so that it fits a partition, in the terms in which it was written. */
#include "systems/slurm/offer.h"
#include "systems/slurm/slurm.h"

/* No program runs in less. */
#define LEAST_USEFUL_MEMORY (16 * JM_MIB)

enum dialect { OPTION, DIRECTIVE, UPDATE, DIALECTS };
enum change { MEMORY, CPU_MEMORY, CPUS, GPUS, TIME, PARTITION, CONSTRAINT, NODES };

/* Each name is followed by its value. */
static const char *const names[][DIALECTS] = {
    [MEMORY] = {"--mem ", "#SBATCH --mem=", "MinMemoryNode="},
    [CPU_MEMORY] = {"--mem ", "#SBATCH --mem-per-cpu=", "MinMemoryCPU="},
    [CPUS] = {"--cpus ", "#SBATCH --cpus-per-task=", "CPUsPerTask="},
    [GPUS] = {"--gpus ", "#SBATCH --gres=gpu:", "Gres=gpu:"},
    [TIME] = {"--time ", "#SBATCH --time=", "TimeLimit="},
    [PARTITION] = {"-q ", "#SBATCH --partition=", "Partition="},
    [CONSTRAINT] = {NULL, "take out #SBATCH --constraint", "Features="},
    [NODES] = {NULL, "#SBATCH --nodes=", "NumNodes="},
};

struct adjustment {
    struct jm_job *job;
    const struct jm_slurm_need *shape;
    struct jm_advice *advice;
    enum dialect dialect;
};

static void add_change(struct jm_advice *advice, const char *start, const char *value)
{
    const char *option = jm_str_find(jm_str_of(start), "--"), *from = option ? option : start;
    struct jm_str name = {from, jm_str_before(jm_str_before(jm_str_of(from), ' '), '=').n};

    value = jm_arena_strdup(advice->arena, value);
    jm_advice_add(advice,
                  (struct jm_change){jm_arena_copy(advice->arena, name), *value ? value : NULL,
                                     jm_arena_printf(advice->arena, "%s%s", start, value)});
}

static void add(const struct adjustment *at, enum change change, const char *value)
{
    add_change(at->advice, names[change][at->dialect], value);
}

/* Lower the job to BYTES on a node where it has CPUS. */
static void set_memory(const struct adjustment *at, int64_t bytes, int64_t cpus)
{
    struct jm_job *job = at->job;
    bool per_cpu = at->shape->cpu_bytes && at->dialect != OPTION;

    bytes = bytes / (per_cpu ? cpus : 1) / JM_MIB * JM_MIB;
    if (bytes < LEAST_USEFUL_MEMORY)
        return;
    job->memory_limit_bytes = job->memory_per_gpu_bytes = JM_UNSET;
    job->memory_bytes = at->dialect == OPTION ? bytes : JM_UNSET;
    job->memory_per_cpu_bytes = per_cpu ? bytes : JM_UNSET;
    job->memory_per_node_bytes = per_cpu || at->dialect == OPTION ? JM_UNSET : bytes;
    add(at, per_cpu ? CPU_MEMORY : MEMORY,
        at->dialect == UPDATE ? jm_int_label(bytes / JM_MIB).text : jm_size_option(bytes).text);
}

/* Lower the job so that TASKS have at most CPUS. */
static void set_cpus(const struct adjustment *at, int64_t cpus, int64_t tasks)
{
    if (cpus < tasks)
        return;
    at->job->cpus_per_task = cpus / tasks;
    at->job->cpus = at->job->cpus_per_task * at->shape->tasks;
    if (at->dialect == UPDATE) { /* Slurm keeps all three, and each alone would hold the job back */
        add_change(at->advice, "NumCPUs=", jm_int_label(at->job->cpus).text);
        add_change(at->advice, "MinCPUsNode=", jm_int_label(at->job->cpus_per_task).text);
    }
    add(at, CPUS,
        jm_int_label(at->dialect == OPTION ? at->job->cpus : at->job->cpus_per_task).text);
}

static void set_gpus(const struct adjustment *at, int64_t on_a_node)
{
    if (!on_a_node)
        return;
    at->job->gpus_per_node = on_a_node;
    at->job->gpus = on_a_node * at->shape->least_nodes;
    add(at, GPUS, jm_slurm_gpu_count(at->job, on_a_node, at->advice->arena));
}

static void set_time(const struct adjustment *at, int64_t seconds)
{
    if (seconds < 60)
        return;
    at->job->wall_time_s = seconds;
    const char *clock =
        jm_arena_printf(at->advice->arena, "%" PRId64 "-%02d:%02d:00", seconds / JM_DAY_S,
                        (int)(seconds / 3600 % 24), (int)(seconds / 60 % 60));
    if (seconds < JM_DAY_S)
        clock += strlen("0-");
    add(at, TIME, at->dialect == OPTION ? jm_duration_option(seconds).text : clock);
}

/* Only a job that has the same work on each node can do with fewer. */
static void set_nodes(const struct adjustment *at, int64_t nodes)
{
    const struct jm_slurm_need *shape = at->shape;

    if (at->dialect == OPTION || shape->listed.count || nodes < 1 || nodes >= shape->least_nodes ||
        (at->dialect == UPDATE && shape->tasks != shape->least_nodes))
        return;
    if (shape->tasks == shape->least_nodes || shape->tasks_per_node != JM_SLURM_UNLIMITED)
        at->job->tasks = shape->tasks / shape->least_nodes * nodes;
    at->job->cpus_per_task = shape->cpus_per_task;
    at->job->nodes = at->job->max_nodes = nodes;
    add(at, NODES,
        at->dialect == UPDATE
            ? jm_arena_printf(at->advice->arena, "%" PRId64 "-%" PRId64, nodes, nodes)
            : jm_int_label(nodes).text);
}

static void meet_qos(const struct adjustment *at, const struct jm_node_class *class)
{
    const struct jm_slurm_need *shape = at->shape;

    for (enum jm_qos_limit limit = 0; limit < JM_QOS_LIMITS; limit++) {
        const struct jm_qos *qos =
            jm_qos_in_force(&class->pool->cluster, class->partition, shape->applicant.qos, limit);
        if (!qos || shape->totals[limit] <= qos->most[limit])
            continue;
        int64_t most = qos->most[limit];
        if (limit == JM_QOS_TIME)
            set_time(at, JM_MIN(most, class->partition->max_time_s));
        else if (limit == JM_QOS_MEMORY)
            set_memory(at, shape->cpu_bytes ? most : most / shape->least_nodes,
                       shape->totals[JM_QOS_CPUS]);
        else if (limit == JM_QOS_CPUS)
            set_cpus(at, most, shape->tasks);
        else if (limit == JM_QOS_GPUS)
            set_gpus(at, most / shape->least_nodes);
        else
            set_nodes(at, most);
    }
}

static void drop_memory(struct jm_job *job, struct jm_advice *advice)
{
    job->memory_limit_bytes = job->memory_bytes = job->memory_per_node_bytes =
        job->memory_per_cpu_bytes = JM_UNSET;
    advice->how = "";
    advice->remark = "That partition does not count memory, so none is set aside.";
    jm_advice_add(advice, (struct jm_change){"--mem", NULL, "ask for no memory"});
}

static void set_platform(const struct adjustment *at, const struct jm_offer *offer,
                         const json_t *settings)
{
    const char *platform;
    json_t *feature;

    json_object_foreach (json_object_get(settings, "platforms"), platform, feature) {
        if (jm_list_has(&offer->of[JM_CHECK_PLATFORM].names, json_string_value(feature))) {
            at->job->platforms = (struct jm_list){0};
            jm_list_add(&at->job->platforms, at->advice->arena, platform);
            add_change(at->advice, "--platform ", platform);
        }
    }
}

/* A job is not told to do without GPUs or memory; such advice is then not confirmed. */
void jm_slurm_adjust_job(struct jm_pool *pool, struct jm_job *job, const struct jm_need *need,
                         const struct jm_offer *offer, unsigned failures, struct jm_advice *advice)
{
    static const char *const hows[] = {
        [OPTION] = ", give", [DIRECTIVE] = ", write", [UPDATE] = ", run"};
    const struct jm_slurm_need *shape = need->native;
    const struct jm_node_class *class = offer->native;
    const struct jm_terms *has = offer->of;
    struct adjustment at = {job, shape, advice, OPTION};
    int64_t whole_bytes = jm_slurm_whole_node_bytes(class->partition, &class->shape, shape);

    if (jm_str_is(jm_str_of(job->scheduler), "slurm"))
        at.dialect = job->id ? UPDATE : DIRECTIVE;
    advice->how = hows[at.dialect];
    advice->command = at.dialect == UPDATE ? "scontrol update JobId=" JM_ID_HERE : NULL;
    if (failures & JM_CHECK_BIT(QUEUE))
        add(&at, PARTITION, job->queue = class->partition->name);
    if (failures & JM_CHECK_BIT(MEMORY) && jm_has_no_real_memory(offer) && at.dialect != UPDATE)
        drop_memory(job, advice);
    else if (whole_bytes > has[JM_CHECK_MEMORY].amount)
        set_memory(&at, has[JM_CHECK_MEMORY].amount, JM_MAX(whole_bytes / shape->cpu_bytes, 1));
    else if (failures & (JM_CHECK_BIT(MEMORY) | JM_CHECK_BIT(DEFAULT_MEMORY)))
        set_memory(&at, has[JM_CHECK_MEMORY].amount,
                   JM_MAX(JM_MIN(need->of[JM_CHECK_CORES].amount, has[JM_CHECK_CORES].amount), 1));
    if (failures & JM_CHECK_BIT(CORES))
        set_cpus(&at, has[JM_CHECK_CORES].amount, jm_ceil_div(shape->tasks, shape->most_nodes));
    if (failures & JM_CHECK_BIT(GPUS))
        set_gpus(&at, has[JM_CHECK_GPUS].amount);
    if (failures & JM_CHECK_BIT(TIME))
        set_time(&at, has[JM_CHECK_TIME].amount);
    if (failures & JM_CHECK_BIT(PLATFORM))
        set_platform(&at, offer, jm_slurm_pool_of(pool)->settings);
    if (failures & JM_CHECK_BIT(FEATURES)) {
        job->constraint = NULL;
        add(&at, CONSTRAINT, "");
    }
    if (failures & JM_CHECK_BIT(NODES))
        set_nodes(&at, JM_MIN(jm_slurm_place(class, need).suitable, class->partition->max_nodes));
    if (failures & JM_CHECK_BIT(QOS))
        meet_qos(&at, class);
}
