/* The checks that are about a whole job: its nodes together, its features and its QOS. */
#include "systems/slurm/offer.h"
#include "systems/slurm/slurm.h"

int64_t jm_slurm_whole_node_bytes(const struct jm_partition *partition,
                                  const struct jm_node_shape *shape,
                                  const struct jm_slurm_need *job)
{
    struct jm_memory_rule limit = partition->max_memory;
    int64_t mib = job->cpu_bytes / JM_MIB;

    if (!job->is_per_cpu || !partition->counts_memory ||
        !(job->is_exclusive || partition->gives_whole_nodes))
        return 0;
    /* Slurm divides a figure that is above MaxMemPerCPU among several CPUs. */
    if (limit.per_cpu)
        mib = jm_ceil_div(mib, jm_ceil_div(job->cpu_bytes, limit.bytes));
    int64_t cpus = job->uses_one_thread ? shape->cpus / shape->threads : shape->cpus;
    return jm_request_bytes(cpus, mib * JM_MIB);
}

/* Slurm compares MaxMemPerNode only with the CPUs that a job is sure to have on one node. If its
 * tasks spread freely, those are the CPUs of one task, and the check of memory covers that. */
static bool escapes_memory_limit(const struct jm_partition *partition,
                                 const struct jm_slurm_need *job)
{
    bool counts_cpus =
        job->is_per_cpu || (job->asks_no_memory && partition->default_memory.per_cpu);

    if (job->is_per_gpu)
        return true;
    return counts_cpus && job->spreads_freely && !partition->max_memory.per_cpu &&
           !partition->gives_whole_nodes;
}

/* The GPUs of NODE that JOB can use. Only a type needs the node's list to be read again. */
static int64_t gpus_on(const struct jm_node *node, const struct jm_slurm_need *job)
{
    return job->gpu_type ? jm_gres_gpus(node->gres, job->gpu_type) : node->shape.gpus;
}

/* How many of the job's tasks NODE has room for. */
static int64_t room_on(const struct jm_node_class *class, const struct jm_node *node,
                       const struct jm_slurm_need *job)
{
    struct jm_partition partition = *class->partition;

    if (escapes_memory_limit(&partition, job))
        partition.max_memory = (struct jm_memory_rule){0};
    struct jm_allowance most =
        jm_partition_allowance(&class->pool->cluster, &partition, &node->shape);
    int64_t bytes =
        JM_MAX(job->node_bytes, jm_slurm_whole_node_bytes(&partition, &node->shape, job));
    int64_t cpus = most.cpus;

    if (bytes > most.memory_bytes || job->node_gpus > JM_MIN(most.gpus, gpus_on(node, job)))
        return 0;
    if (job->cpu_bytes)
        cpus = JM_MIN(cpus, most.memory_bytes / job->cpu_bytes);
    else if (!job->node_bytes && job->asks_no_memory)
        cpus = JM_MIN(cpus, most.default_cpus);
    return JM_MIN(cpus / job->cpus_per_task, job->tasks_per_node);
}

static bool has_features(const struct jm_node *node, const struct jm_need *need)
{
    const struct jm_list *platforms = &need->of[JM_CHECK_PLATFORM].names;
    const struct jm_slurm_need *job = need->native;
    bool has_platform = !platforms->count;

    for (size_t i = 0; i < platforms->count; i++)
        has_platform |= jm_constraint_holds(jm_str_of(platforms->items[i]), node->features);
    /* With counts, as in [a*2&b*4], each node needs only some of the features. */
    return has_platform && (!job->constraint || strchr(job->constraint, '*') ||
                            jm_constraint_holds(jm_str_of(job->constraint), node->features));
}

/* A job may get other nodes beside those that it lists, if it needs more. */
static bool is_wanted(const struct jm_node *node, const struct jm_slurm_need *job)
{
    struct jm_str name = jm_str_of(node->name);

    return !jm_map_get(&job->excluded, name) &&
           ((int64_t)job->listed.count < job->most_nodes || jm_map_get(&job->listed, name));
}

static int largest_first(const void *one, const void *other)
{
    int64_t a = *(const int64_t *)one, b = *(const int64_t *)other;

    return (a < b) - (a > b);
}

/* With IN_SERVICE, nodes that are drained or down do not count. */
static struct jm_placement place(const struct jm_node_class *class, const struct jm_need *need,
                                 bool in_service)
{
    const struct jm_slurm_need *job = need->native;
    const struct jm_cluster *cluster = &class->pool->cluster;
    const struct jm_partition *partition = class->partition;
    const struct jm_qos *qos =
        job->applicant.qos ? jm_map_get(&cluster->qos, jm_str_of(job->applicant.qos)) : NULL;
    struct jm_placement placement = {.most_nodes = qos && qos->lifts_nodes ? JM_SLURM_UNLIMITED
                                                                           : partition->max_nodes};

    int64_t *rooms = jm_alloc(cluster->node_count + 1, sizeof *rooms),
            nodes = JM_MIN(job->most_nodes, placement.most_nodes);
    for (size_t i = 0; i < cluster->node_count; i++) {
        if (!jm_partition_has(partition, i) || (in_service && cluster->nodes[i].is_out) ||
            !has_features(&cluster->nodes[i], need))
            continue;
        placement.with_features++;
        int64_t room =
            is_wanted(&cluster->nodes[i], job) ? room_on(class, &cluster->nodes[i], job) : 0;
        if (room <= 0)
            continue;
        rooms[placement.suitable++] = room;
        placement.gpus += gpus_on(&cluster->nodes[i], job);
        placement.listed += jm_map_get(&job->listed, jm_str_of(cluster->nodes[i].name)) != NULL;
    }
    if (nodes < placement.suitable)
        qsort(rooms, (size_t)placement.suitable, sizeof *rooms, largest_first);
    for (int64_t i = 0; i < JM_MIN(nodes, placement.suitable); i++)
        placement.tasks += rooms[i];
    free(rooms);
    placement.fits = nodes >= JM_MAX(job->least_nodes, partition->min_nodes) &&
                     placement.suitable >= job->least_nodes && placement.tasks >= job->tasks &&
                     placement.gpus >= job->totals[JM_QOS_GPUS] &&
                     placement.listed >= JM_MIN((int64_t)job->listed.count, job->most_nodes);
    return placement;
}

struct jm_placement jm_slurm_place(const struct jm_node_class *class, const struct jm_need *need)
{
    struct jm_slurm_need *job = (struct jm_slurm_need *)need->native;

    if (job->placed_in != class->partition)
        job->placement = place(class, need, false);
    job->placed_in = class->partition;
    return job->placement;
}

/* Whether the checks of one node's amounts tell all about JOB. */
static bool is_plain(const struct jm_node_class *class, const struct jm_slurm_need *job)
{
    bool has_plain_memory =
        !job->is_per_gpu && !jm_slurm_whole_node_bytes(class->partition, &class->shape, job);
    bool takes_any_node =
        !job->constraint && !job->gpu_type && !job->listed.count && !job->excluded.count;

    return job->most_nodes == 1 && takes_any_node && has_plain_memory;
}

bool jm_slurm_fits_in_service(const struct jm_node_class *class, const struct jm_need *need)
{
    return is_plain(class, need->native) || place(class, need, true).fits;
}

const struct jm_qos *jm_slurm_qos_excess(const struct jm_node_class *class,
                                         const struct jm_need *need, enum jm_qos_limit *limit)
{
    const struct jm_slurm_need *job = need->native;

    for (*limit = 0; class->pool->cluster.qos.count && *limit < JM_QOS_LIMITS; ++*limit) {
        const struct jm_qos *qos =
            jm_qos_in_force(&class->pool->cluster, class->partition, job->applicant.qos, *limit);
        if (qos && job->totals[*limit] > qos->most[*limit])
            return qos;
    }
    return NULL;
}

static bool lacks_amount(const struct jm_offer *offer, const struct jm_need *need)
{
    bool lacks = false;

    JM_EACH_CHECK (check, JM_AMOUNT_CHECKS & ~JM_CHECK_BIT(TIME))
        lacks |= !jm_offer_passes(offer, need, check);
    return lacks;
}

static bool passes(const struct jm_offer *offer, const struct jm_need *need,
                   enum jm_criterion check)
{
    const struct jm_node_class *class = offer->native;
    const struct jm_slurm_need *job = need->native;

    if (check == JM_CHECK_QOS)
        return !jm_slurm_qos_excess(class, need, &(enum jm_qos_limit){0});
    if (check == JM_CHECK_FEATURES)
        return !job->constraint || jm_slurm_place(class, need).with_features;
    if (is_plain(class, job))
        return class->partition->min_nodes <= 1;
    struct jm_placement placement = jm_slurm_place(class, need);

    /* What one node alone lacks is the finding of another check, and is not said twice. */
    return placement.fits || (job->constraint && !placement.with_features) ||
           (!placement.suitable && lacks_amount(offer, need));
}

static const char *fault(const struct jm_offer *offer, const struct jm_need *need)
{
    const struct jm_slurm_need *job = need->native;

    if (!job->is_own_applicant)
        return offer->fault;
    return jm_partition_fault(((const struct jm_node_class *)offer->native)->partition,
                              &job->applicant, job->arena);
}

const struct jm_own_rules jm_slurm_rules = {.passes = passes, .fault = fault};
