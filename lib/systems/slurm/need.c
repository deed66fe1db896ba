/* What a job needs of a Slurm cluster. */
#include "base/term.h"
#include "base/units.h"
#include "systems/slurm/offer.h"
#include "systems/slurm/slurm.h"

static json_t *setting(const struct jm_pool *pool, const char *key)
{
    return json_object_get(jm_slurm_pool_of(pool)->settings, key);
}

static void need_platforms(struct jm_pool *pool, const struct jm_job *job, struct jm_arena *arena,
                           struct jm_need *need)
{
    struct jm_list *features = &need->of[JM_CHECK_PLATFORM].names;
    const struct jm_slurm_pool *slurm = pool->native;
    bool is_mapped = false;

    *features = jm_platform_features(slurm->settings, job, arena);
    for (size_t i = 0; i < job->platforms.count; i++)
        is_mapped |= json_object_get(setting(pool, "platforms"), job->platforms.items[i]) != NULL;
    /* Slurm refuses a choice of features if one is unknown. A lone one is left to the check. */
    for (size_t i = 0; features->count > 1 && i < features->count; i++)
        if (!jm_constraint_holds(jm_str_of(features->items[i]), &slurm->cluster.features))
            need->refusal = jm_arena_printf(
                arena, "no node has the feature '%s'; take its platform out of the job",
                features->items[i]);
    if (job->platforms.count && !is_mapped)
        jm_list_add(&need->notes, arena,
                    jm_arena_printf(arena,
                                    "its platform is not checked; name the nodes' feature with "
                                    "--option platforms=%s=FEATURE",
                                    job->platforms.items[0]));
}

/* The partition, account and features of another scheduler's script mean nothing here. */
static bool is_for_slurm(const struct jm_job *job)
{
    return !job->scheduler || strcmp(job->scheduler, "slurm") == 0;
}

/* A script of Slurm's, or a job that waits there. All others are sent with one plain --mem. */
static bool is_in_slurm_terms(const struct jm_job *job)
{
    return job->scheduler && is_for_slurm(job);
}

static const char *default_partition(const struct jm_cluster *cluster)
{
    for (size_t i = 0; i < cluster->partition_count; i++)
        if (cluster->partitions[i].is_default)
            return cluster->partitions[i].name;
    return NULL;
}

/* A job that is only being tried out may go to any partition; a script goes where sbatch would send
 * it. */
static const char *partitions_of(const struct jm_slurm_pool *pool, const struct jm_job *job)
{
    if (pool->queue)
        return pool->queue;
    if (job->queue && is_for_slurm(job))
        return job->queue;
    if (pool->sends || (is_in_slurm_terms(job) && !pool->is_narrowed))
        return default_partition(&pool->cluster);
    return NULL;
}

static int64_t whole_mib(int64_t bytes)
{
    return bytes > 0 ? jm_request_bytes(jm_request_units(bytes, JM_MIB), JM_MIB) : 0;
}

static void count_tasks(struct jm_slurm_need *shape, const struct jm_job *job)
{
    shape->least_nodes = JM_MAX(job->nodes, 1);
    shape->tasks_per_node = job->tasks_per_node > 0 ? job->tasks_per_node : JM_SLURM_UNLIMITED;
    shape->tasks = job->tasks > 0
                       ? job->tasks
                       : jm_request_bytes(shape->least_nodes, JM_MAX(job->tasks_per_node, 1));
    shape->cpus_per_task =
        job->cpus_per_task > 0 ? job->cpus_per_task : jm_ceil_div(jm_job_cpus(job), shape->tasks);
    shape->most_nodes = JM_MAX(job->max_nodes, shape->least_nodes);
    /* Slurm adds nodes to those of --nodelist, if they have no room for the tasks. */
    if (jm_job_directive(job, "--nodelist") && !jm_job_directive(job, "--nodes"))
        shape->most_nodes = JM_MAX(shape->most_nodes, shape->tasks);
    /* With no --nodes, each task, or each of the job's --gpus, may get a node of its own. */
    if (job->nodes == JM_UNSET && job->scheduler)
        shape->most_nodes = JM_MAX(
            shape->tasks, job->gpus_per_node == JM_UNSET && is_for_slurm(job) ? job->gpus : 1);
}

static void share_memory(struct jm_slurm_need *shape, const struct jm_job *job)
{
    int64_t total = jm_job_largest_memory(job);

    if (job->memory_per_cpu_bytes > 0) {
        shape->cpu_bytes = whole_mib(job->memory_per_cpu_bytes);
        shape->is_per_cpu = is_in_slurm_terms(job);
    } else if (job->memory_per_node_bytes != JM_UNSET) {
        shape->node_bytes = whole_mib(job->memory_per_node_bytes);
    } else if (job->memory_per_gpu_bytes > 0) {
        shape->node_bytes =
            jm_request_bytes(JM_MAX(shape->node_gpus, 1), whole_mib(job->memory_per_gpu_bytes));
        shape->is_per_gpu = is_in_slurm_terms(job);
    } else if (total != JM_UNSET) {
        shape->node_bytes = whole_mib(JM_MAX(jm_ceil_div(total, shape->most_nodes), 1));
    } else {
        shape->asks_no_memory = true;
    }
}

/* What decides how many CPUs of one node count towards the job's memory. */
static void note_layout(struct jm_slurm_need *shape, const struct jm_job *job)
{
    /* A job that waits always has a number of nodes, which may be only Slurm's estimate. */
    bool sets_nodes = job->id ? jm_job_directive(job, "--nodes") != NULL : job->nodes != JM_UNSET;

    shape->is_exclusive = job->whole_node;
    shape->uses_one_thread =
        jm_job_directive(job, "--threads-per-core") || jm_job_directive(job, "--hint");
    shape->spreads_freely = is_in_slurm_terms(job) && !sets_nodes && job->tasks_per_node <= 0 &&
                            !job->whole_node && !shape->blocked;
}

static void name_applicant(struct jm_slurm_need *shape, const struct jm_slurm_pool *pool,
                           const struct jm_job *job)
{
    struct jm_applicant *applicant = &shape->applicant;

    *applicant = pool->applicant;
    if (!is_in_slurm_terms(job))
        return;
    shape->is_own_applicant = true;
    shape->constraint = job->constraint;
    /* The settings of a target win over a script's own, but say nothing of a job that waits. */
    if (job->id)
        *applicant = (struct jm_applicant){.is_root = jm_str_is(jm_str_of(job->owner), "root"),
                                           .is_queued = true};
    applicant->account = applicant->account ? applicant->account : job->account;
    applicant->qos = applicant->qos ? applicant->qos : job->qos;
    applicant->has_reservation |= jm_job_directive(job, "--reservation") != NULL;
}

/* Put the hosts of JOB's OPTION into HOSTS, and return its value; NULL if it names none. */
static const char *read_hosts(struct jm_map *hosts, const struct jm_job *job, const char *option,
                              struct jm_arena *arena)
{
    const char *value = jm_job_directive(job, option);
    struct jm_list names = {0};

    if (value && !strchr(value, '/')) /* else it is a file of names */
        jm_hostlist_expand(jm_str_of(value), &names, arena);
    for (size_t i = 0; i < names.count; i++)
        *jm_map_slot(hosts, arena, jm_str_of(names.items[i])) = hosts;
    return names.count ? value : NULL;
}

/* Note which nodes JOB will take, and return the words for that, to follow its shape. */
static const char *choose_nodes(struct jm_slurm_need *shape, const struct jm_job *job,
                                struct jm_arena *arena)
{
    if (!is_in_slurm_terms(job))
        return "";
    struct jm_list types = jm_slurm_gpu_types(job, arena);
    const char *listed = read_hosts(&shape->listed, job, "--nodelist", arena);
    const char *excluded = read_hosts(&shape->excluded, job, "--exclude", arena);
    const char *words = "";

    if (types.count == 1 && shape->node_gpus > 0) {
        shape->gpu_type = types.items[0];
        words = JM_JOIN(arena, " with GPUs of the type ", shape->gpu_type);
    }
    if (listed)
        words = JM_JOIN(arena, words, ", including ", listed);
    return excluded ? JM_JOIN(arena, words, ", but not ", excluded) : words;
}

static const char *shape_in_words(const struct jm_slurm_need *shape, struct jm_arena *arena)
{
    const char *nodes = jm_arena_printf(arena, "%" PRId64 " node%s", shape->least_nodes,
                                        jm_plural((size_t)shape->least_nodes));

    if (shape->tasks == shape->least_nodes)
        return nodes;
    return jm_arena_printf(arena, "%" PRId64 " tasks of %" PRId64 " core%s%s%s", shape->tasks,
                           shape->cpus_per_task, jm_plural((size_t)shape->cpus_per_task),
                           shape->least_nodes == shape->most_nodes ? " on " : "",
                           shape->least_nodes == shape->most_nodes ? nodes : "");
}

/* The amounts are those of the node that has the most to do, where the job is spread as widely as
 * it may be. */
static void set_amounts(struct jm_need *need, struct jm_slurm_need *shape, const struct jm_job *job,
                        int64_t seconds)
{
    int64_t cpus =
        jm_request_bytes(jm_ceil_div(shape->tasks, shape->most_nodes), shape->cpus_per_task);
    int64_t all_cpus = jm_request_bytes(shape->tasks, shape->cpus_per_task);

    need->of[JM_CHECK_CORES].amount = cpus;
    need->of[JM_CHECK_MEMORY].amount =
        shape->cpu_bytes ? jm_request_bytes(cpus, shape->cpu_bytes) : shape->node_bytes;
    need->of[JM_CHECK_GPUS].amount = shape->node_gpus;
    need->of[JM_CHECK_TIME].amount = shape->totals[JM_QOS_TIME] = seconds;
    need->of[JM_CHECK_DEFAULT_MEMORY].amount = shape->asks_no_memory ? cpus : 0;
    need->of[JM_CHECK_DEFAULT_MEMORY].names =
        jm_whole_node_if(job->whole_node && shape->asks_no_memory);
    need->of[JM_CHECK_TAGS].names = jm_whole_node_if(job->whole_node);
    shape->totals[JM_QOS_CPUS] = all_cpus;
    shape->totals[JM_QOS_NODES] = shape->least_nodes;
    shape->totals[JM_QOS_GPUS] =
        JM_MAX(job->gpus, jm_request_bytes(shape->node_gpus, shape->least_nodes));
    shape->totals[JM_QOS_MEMORY] = shape->cpu_bytes
                                       ? jm_request_bytes(all_cpus, shape->cpu_bytes)
                                       : jm_request_bytes(shape->node_bytes, shape->least_nodes);
}

static bool is_named(const struct jm_offer *offer, const struct jm_need *need)
{
    return !jm_need_asks(need, JM_CHECK_QUEUE) || jm_offer_passes(offer, need, JM_CHECK_QUEUE);
}

/* A job that gets whole nodes needs at least what the smallest of them would give it. */
static void raise_to_whole_node(const struct jm_pool *pool, struct jm_need *need)
{
    int64_t least = JM_UNBOUNDED;

    for (size_t i = 0; i < pool->index.count; i++) {
        const struct jm_offer *offer = &pool->index.offers[i];
        const struct jm_node_class *class = offer->native;
        if (is_named(offer, need))
            least = JM_MIN(
                least, jm_slurm_whole_node_bytes(class->partition, &class->shape, need->native));
    }
    if (least != JM_UNBOUNDED)
        need->of[JM_CHECK_MEMORY].amount = JM_MAX(need->of[JM_CHECK_MEMORY].amount, least);
}

/* An offer of memory includes the partition's limit, which does not hold for memory for each GPU.
 * Where that limit alone would stop the job, leave its memory to the check of nodes. */
static void lift_memory_limit(const struct jm_pool *pool, struct jm_need *need)
{
    for (size_t i = 0; i < pool->index.count; i++) {
        const struct jm_offer *offer = &pool->index.offers[i];
        const struct jm_node_class *class = offer->native;
        if (is_named(offer, need) && !jm_offer_passes(offer, need, JM_CHECK_MEMORY) &&
            need->of[JM_CHECK_MEMORY].amount <= class->shape.memory_bytes)
            need->of[JM_CHECK_MEMORY].amount = 0;
    }
}

/* For a job that asked for no time, Slurm shows its partition's MaxTime, and lowers the job's limit
 * with that. Nothing that scontrol prints tells it from a job that asked for just so much. */
static bool may_follow_limit(const struct jm_slurm_pool *pool, const struct jm_job *job)
{
    if (!pool->before || !job->id || !job->queue)
        return false;
    const struct jm_partition *was = jm_partition_named(pool->before, job->queue);
    const struct jm_partition *now = jm_partition_named(&pool->cluster, job->queue);

    return was && now && !was->has_default_time && was->max_time_s == job->wall_time_s &&
           now->max_time_s < was->max_time_s;
}

/* The time that Slurm compares with the limits, in whole minutes; 0 if there is none. */
static int64_t seconds_needed(const struct jm_job *job, double power)
{
    int64_t least = jm_slurm_time(jm_str_of(jm_job_directive(job, "--time-min")));
    struct jm_job timed = *job;

    if (is_for_slurm(job) && least > 0)
        timed.wall_time_s = least;
    jm_job_apply_power(&timed, power > 0 ? power : 1);
    return jm_request_bytes(JM_MAX(jm_slurm_request_minutes(&timed), 0), 60);
}

int jm_slurm_need_of(struct jm_pool *pool, const struct jm_job *job, struct jm_arena *arena,
                     struct jm_need *need, struct jm_error *err)
{
    const struct jm_slurm_pool *slurm = pool->native;
    struct jm_slurm_need *shape = jm_arena_array(arena, 1, sizeof *shape);
    double power = json_number_value(setting(pool, "power"));

    (void)err;
    *need = (struct jm_need){.native = shape};
    shape->arena = arena;
    shape->blocked = job->id ? jm_job_directive(job, JM_SLURM_BLOCKED) : NULL;
    shape->may_follow_limit = may_follow_limit(slurm, job);
    if (job->wall_time_s == JM_UNSET && job->cpu_work != JM_UNSET && power <= 0)
        jm_list_add(&need->notes, arena, "its CPUTime counts as seconds; --power converts it");
    if (jm_job_directive(job, "hetjob"))
        jm_list_add(&need->notes, arena,
                    "only the first part of this heterogeneous job is checked");
    count_tasks(shape, job);
    shape->node_gpus = job->gpus_per_node != JM_UNSET
                           ? job->gpus_per_node
                           : jm_ceil_div(JM_MAX(job->gpus, 0), shape->most_nodes);
    share_memory(shape, job);
    note_layout(shape, job);
    name_applicant(shape, slurm, job);
    set_amounts(need, shape, job, shape->may_follow_limit ? 0 : seconds_needed(job, power));
    const struct jm_qos *qos =
        shape->applicant.qos ? jm_map_get(&slurm->cluster.qos, jm_str_of(shape->applicant.qos))
                             : NULL;
    if (qos && qos->lifts_time)
        need->of[JM_CHECK_TIME].amount = 0;
    if (partitions_of(slurm, job))
        jm_list_split(&need->of[JM_CHECK_QUEUE].names, arena, jm_str_of(partitions_of(slurm, job)));
    if (shape->is_per_cpu)
        raise_to_whole_node(pool, need);
    if (shape->is_per_gpu)
        lift_memory_limit(pool, need);
    if (shape->constraint)
        jm_list_add(&need->of[JM_CHECK_FEATURES].names, arena, shape->constraint);
    jm_list_add(&need->of[JM_CHECK_NODES].names, arena,
                JM_JOIN(arena, shape->tasks > 1 ? shape_in_words(shape, arena) : "1 node",
                        choose_nodes(shape, job, arena)));
    jm_list_add(&need->of[JM_CHECK_QOS].names, arena,
                shape->applicant.qos ? shape->applicant.qos : "the default");
    need_platforms(pool, job, arena, need);
    return 0;
}

void jm_slurm_need_key(struct jm_pool *pool, const struct jm_job *job, struct jm_arena *arena,
                       struct jm_buf *key)
{
    const int64_t amounts[] = {job->cpus,     jm_job_largest_memory(job), job->gpus,
                               job->cpu_work, job->wall_time_s,           job->whole_node};

    (void)pool;
    jm_buf_add(key, (struct jm_str){(const char *)amounts, sizeof amounts});
    jm_buf_puts(key, jm_list_join(&job->platforms, arena, "\n"));
    if (!job->scheduler && !job->queue && job->tasks == JM_UNSET && job->nodes == JM_UNSET &&
        !job->id)
        return;
    const int64_t shape[] = {job->tasks,
                             job->nodes,
                             job->max_nodes,
                             job->tasks_per_node,
                             job->cpus_per_task,
                             job->gpus_per_node,
                             job->memory_per_node_bytes,
                             job->memory_per_cpu_bytes,
                             job->memory_per_gpu_bytes,
                             !job->id,
                             jm_str_is(jm_str_of(job->owner), "root")};
    const char *const names[] = {job->scheduler,
                                 job->queue,
                                 job->account,
                                 job->qos,
                                 job->constraint,
                                 jm_job_directive(job, "--reservation"),
                                 jm_job_directive(job, "hetjob"),
                                 jm_job_directive(job, "--nodes"),
                                 jm_job_directive(job, "--threads-per-core"),
                                 jm_job_directive(job, "--hint"),
                                 jm_job_directive(job, "--time-min"),
                                 jm_job_directive(job, "--nodelist"),
                                 jm_job_directive(job, "--exclude"),
                                 jm_slurm_gpu_count(job, 1, arena),
                                 jm_job_directive(job, JM_SLURM_BLOCKED)};

    jm_buf_add(key, (struct jm_str){(const char *)shape, sizeof shape});
    for (size_t i = 0; i < JM_LENGTH(names); i++) {
        jm_buf_add(key, jm_str_of(names[i]));
        jm_buf_putc(key, names[i] ? '\n' : '\0');
    }
}
