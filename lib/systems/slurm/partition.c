#include "systems/slurm/cluster.h"

#include "job/request.h"
#include "systems/slurm/slurm.h"

/* From this release on, MaxCPUsPerNode also bounds the CPUs that MaxMemPerCPU adds. */
enum { BOUNDS_ADDED_CPUS = 2411, DEEPEST_CONSTRAINT = 32 };

static const char *const access_keys[JM_ACCESS_RULES] = {
    [JM_ALLOW_GROUPS] = "AllowGroups",     [JM_ALLOW_HOSTS] = "AllocNodes",
    [JM_ALLOW_ACCOUNTS] = "AllowAccounts", [JM_DENY_ACCOUNTS] = "DenyAccounts",
    [JM_ALLOW_QOS] = "AllowQos",           [JM_DENY_QOS] = "DenyQos",
};

const struct jm_partition *jm_partition_named(const struct jm_cluster *cluster, const char *names)
{
    for (size_t i = 0; i < cluster->partition_count; i++)
        if (jm_commas_hold(names, cluster->partitions[i].name))
            return &cluster->partitions[i];
    return NULL;
}

enum admission { ADMITTED, DOUBTFUL, BARRED };

/* An account inherits the rules of those above it, and jm does not know which they are. */
static enum admission admission_by(const struct jm_partition *partition, enum jm_access rule,
                                   const struct jm_applicant *applicant)
{
    const char *name = rule >= JM_ALLOW_QOS ? applicant->qos : applicant->account;

    if (!partition->access[rule])
        return ADMITTED;
    if (rule < JM_ALLOW_ACCOUNTS || !name)
        return DOUBTFUL;
    bool is_listed = jm_commas_hold(partition->access[rule], name);
    if (rule == JM_DENY_ACCOUNTS || rule == JM_DENY_QOS)
        return is_listed ? BARRED : ADMITTED;
    if (is_listed)
        return ADMITTED;
    return rule == JM_ALLOW_QOS ? BARRED : DOUBTFUL;
}

const char *jm_partition_fault(const struct jm_partition *partition,
                               const struct jm_applicant *applicant, struct jm_arena *arena)
{
    /* A partition that is drained takes no new job, but starts those that it has. */
    bool is_open = strcmp(partition->state, "UP") == 0 || strcmp(partition->state, "DOWN") == 0 ||
                   (strcmp(partition->state, "DRAIN") == 0 && applicant->is_queued);

    if (!is_open)
        return jm_arena_printf(arena, "its State is %s", partition->state);
    if (!partition->first && partition->hidden)
        return "scontrol shows none of its nodes, which may be FUTURE or powered down";
    if (!partition->first || !partition->max_nodes)
        return "it gives a job no nodes";
    if (partition->needs_reservation && !applicant->has_reservation)
        return "it takes only jobs that name a reservation";
    if (applicant->is_root && partition->bars_root)
        return "it takes no job of root's";
    if (!applicant->is_root && partition->is_roots)
        return "it takes only root's jobs";
    for (enum jm_access rule = 0; rule < JM_ACCESS_RULES; rule++)
        if (admission_by(partition, rule, applicant) == BARRED)
            return jm_arena_printf(arena, "it has %s=%s", access_keys[rule],
                                   partition->access[rule]);
    return NULL;
}

void jm_partition_caveats(const struct jm_partition *partition,
                          const struct jm_applicant *applicant, struct jm_list *caveats,
                          struct jm_arena *arena)
{
    if (partition->is_roots)
        jm_list_add(caveats, arena, "takes only root's jobs");
    for (enum jm_access rule = 0; rule < JM_ACCESS_RULES; rule++)
        if (admission_by(partition, rule, applicant) == DOUBTFUL)
            jm_list_add(caveats, arena,
                        jm_arena_printf(arena, "has %s=%s, which jm does not check",
                                        access_keys[rule], partition->access[rule]));
}

static int64_t most_cpus(const struct jm_partition *partition, const struct jm_node_shape *shape)
{
    int64_t cpus = JM_MIN(shape->cpus, partition->max_cpus);

    if (partition->gives_whole_nodes)
        return cpus == shape->cpus ? cpus : 0;
    if (partition->max_socket_cpus >= cpus)
        return cpus;
    int64_t on_a_socket = partition->max_socket_cpus / shape->threads * shape->threads;
    return JM_MIN(cpus, jm_request_bytes(on_a_socket, JM_MAX(shape->sockets, 1)));
}

/* A limit for each CPU does not refuse a job: Slurm adds CPUs, as far as the node has them. */
static int64_t memory_limit(const struct jm_cluster *cluster, const struct jm_partition *partition,
                            const struct jm_node_shape *shape)
{
    struct jm_memory_rule rule = partition->max_memory;
    int64_t cpus =
        cluster->release >= BOUNDS_ADDED_CPUS ? most_cpus(partition, shape) : shape->cpus;

    if (!rule.bytes)
        return JM_SLURM_UNLIMITED;
    return jm_request_bytes(rule.per_cpu ? cpus : 1, rule.bytes);
}

static int64_t default_cpus(const struct jm_cluster *cluster, const struct jm_partition *partition,
                            const struct jm_node_shape *shape)
{
    struct jm_memory_rule rule = partition->default_memory;
    int64_t limit = memory_limit(cluster, partition, shape),
            most = JM_MIN(limit, shape->memory_bytes);

    if (!rule.bytes) { /* it asks for all of a node, and the first must be within the limit too */
        const struct jm_node_shape *first = partition->first ? &partition->first->shape : shape;
        bool is_allowed = shape->memory_bytes <= limit &&
                          first->memory_bytes <= memory_limit(cluster, partition, first);
        return is_allowed ? JM_SLURM_UNLIMITED : 0;
    }
    if (!rule.per_cpu)
        return rule.bytes <= most ? JM_SLURM_UNLIMITED : 0;
    int64_t cpus = (partition->counts_memory ? most : limit) / rule.bytes;
    cpus -= cpus % shape->threads; /* a job gets whole cores */
    if (cpus >= shape->cpus)
        return JM_SLURM_UNLIMITED;
    return partition->gives_whole_nodes ? 0 : JM_MAX(cpus, 0);
}

struct jm_allowance jm_partition_allowance(const struct jm_cluster *cluster,
                                           const struct jm_partition *partition,
                                           const struct jm_node_shape *shape)
{
    int64_t memory = JM_MAX(shape->memory_bytes, 0), gpus = shape->gpus;

    /* Slurm counts this default against the node even if the job has a --mem. */
    if (partition->default_gpu_bytes)
        gpus = JM_MIN(gpus, memory / partition->default_gpu_bytes);
    return (struct jm_allowance){
        .cpus = most_cpus(partition, shape),
        .memory_bytes = JM_MIN(memory, memory_limit(cluster, partition, shape)),
        .gpus = gpus,
        .default_cpus = default_cpus(cluster, partition, shape),
        .has_whole_node = partition->max_cpus >= shape->cpus,
    };
}

/* Take the terms up to a closing bracket off *REST. Slurm reads them from left to right. */
static bool holds(struct jm_str *rest, const struct jm_list *features, int depth)
{
    bool result = true;
    char joint = '&';

    while (rest->n && depth < DEEPEST_CONSTRAINT) {
        struct jm_str name = {rest->p, 0};
        bool term = false;
        while (name.n < rest->n && !strchr("&,|()[]", rest->p[name.n]))
            name.n++;
        *rest = jm_str_after(*rest, name.n);
        if (rest->n && !name.n && strchr("([", *rest->p)) {
            *rest = jm_str_after(*rest, 1);
            term = holds(rest, features, depth + 1);
        }
        name = jm_str_before(name, '*'); /* a count of nodes follows */
        for (size_t i = 0; i < features->count; i++)
            term |= jm_str_is(name, features->items[i]);
        result = joint == '|' ? result || term : result && term;
        if (!rest->n)
            break;
        joint = *rest->p;
        *rest = jm_str_after(*rest, 1);
        if (joint == ')' || joint == ']')
            break;
    }
    return result;
}

bool jm_constraint_holds(struct jm_str constraint, const struct jm_list *features)
{
    return holds(&constraint, features, 0);
}
