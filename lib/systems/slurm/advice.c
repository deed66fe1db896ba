/* What to change in a partition so that a job fits, and what else the job's owner should know. */
#include "base/term.h"
#include "base/units.h"
#include "systems/slurm/offer.h"

enum { FEATURES_SHOWN = 12 };

static void add_setting(struct jm_advice *advice, const char *name, const char *value)
{
    value = jm_arena_strdup(advice->arena, value);
    jm_advice_add(
        advice,
        (struct jm_change){name, value, jm_arena_printf(advice->arena, "%s=%s", name, value),
                           jm_arena_printf(advice->arena, "PartitionName=%s", advice->resource)});
}

/* Limits can be raised. What the nodes lack stays lacking, and such advice is not confirmed. */
struct jm_offer jm_slurm_adjust_partition(struct jm_pool *pool, const struct jm_need *need,
                                          const struct jm_offer *offer, unsigned failures,
                                          struct jm_advice *advice)
{
    struct jm_partition partition =
        *(const struct jm_partition *)jm_pool_owner(pool, offer)->native;
    const struct jm_node_class *class = offer->native;
    int64_t cpus =
        partition.gives_whole_nodes ? class->shape.cpus : need->of[JM_CHECK_CORES].amount;
    struct jm_memory_rule *rule = &partition.max_memory;

    if (failures & JM_CHECK_BIT(CORES) && partition.max_cpus < cpus)
        add_setting(advice, "MaxCPUsPerNode", jm_int_label(partition.max_cpus = cpus).text);
    if (failures & JM_CHECK_BIT(MEMORY)) {
        int64_t shares =
            rule->per_cpu ? JM_MAX(JM_MIN(class->shape.cpus, partition.max_cpus), 1) : 1;
        rule->bytes = jm_ceil_div(need->of[JM_CHECK_MEMORY].amount / JM_MIB, shares) * JM_MIB;
        add_setting(advice, rule->per_cpu ? "MaxMemPerCPU" : "MaxMemPerNode",
                    jm_int_label(rule->bytes / JM_MIB).text);
    }
    if (failures & JM_CHECK_BIT(TIME))
        add_setting(
            advice, "MaxTime",
            jm_int_label((partition.max_time_s = need->of[JM_CHECK_TIME].amount) / 60).text);
    int64_t nodes = ((const struct jm_slurm_need *)need->native)->least_nodes;
    if (failures & JM_CHECK_BIT(NODES) && partition.max_nodes < nodes)
        add_setting(advice, "MaxNodes", jm_int_label(partition.max_nodes = nodes).text);
    if (failures & JM_CHECK_BIT(STATE))
        add_setting(advice, "State", partition.state = "UP");
    return jm_slurm_offer(
        pool->native,
        memcpy(jm_arena_alloc(advice->arena, sizeof partition), &partition, sizeof partition),
        class, advice->arena);
}

static struct jm_label amount_label(enum jm_qos_limit limit, int64_t amount)
{
    static const char *const nouns[] = {
        [JM_QOS_CPUS] = "core", [JM_QOS_GPUS] = "GPU", [JM_QOS_NODES] = "node"};
    struct jm_label label;

    if (limit == JM_QOS_TIME || limit == JM_QOS_MEMORY)
        return limit == JM_QOS_TIME ? jm_duration_option(amount) : jm_size_label(amount);
    snprintf(label.text, sizeof label.text, "%" PRId64 " %s%s", amount, nouns[limit],
             jm_plural((size_t)amount));
    return label;
}

static void explain_nodes(const struct jm_node_class *class, const struct jm_need *need,
                          struct jm_buf *text)
{
    const struct jm_slurm_need *job = need->native;
    struct jm_placement placement = jm_slurm_place(class, need);
    int64_t whole_bytes = jm_slurm_whole_node_bytes(class->partition, &class->shape, job);

    jm_buf_printf(text, "; %s ", class->partition->name);
    if (placement.most_nodes < job->least_nodes)
        jm_buf_printf(text, "gives a job at most %s",
                      amount_label(JM_QOS_NODES, placement.most_nodes).text);
    else if (class->partition->min_nodes > job->most_nodes)
        jm_buf_printf(text, "takes only jobs of at least %s",
                      amount_label(JM_QOS_NODES, class->partition->min_nodes).text);
    else if (!placement.suitable && whole_bytes)
        jm_buf_printf(text, "has no node with %s for each of its cores, and the job gets them all",
                      jm_size_label(job->cpu_bytes).text);
    else if (!placement.suitable && (job->gpu_type || job->listed.count || job->excluded.count))
        jm_buf_puts(text, "has no such node that suits the job");
    else if (placement.suitable < job->least_nodes)
        jm_buf_printf(text, "has %s with all that the job needs on one",
                      amount_label(JM_QOS_NODES, placement.suitable).text);
    else if (placement.gpus < job->totals[JM_QOS_GPUS])
        jm_buf_printf(text, "has %s in all, and the job needs %" PRId64,
                      amount_label(JM_QOS_GPUS, placement.gpus).text, job->totals[JM_QOS_GPUS]);
    else if (placement.tasks >= job->tasks)
        jm_buf_printf(text, "has only %" PRId64 " of those with all that the job needs",
                      placement.listed);
    else
        jm_buf_printf(text, "has room for %" PRId64 " of them", placement.tasks);
}

void jm_slurm_explain_limit(const struct jm_offer *offer, const struct jm_need *need,
                            enum jm_criterion check, struct jm_buf *text)
{
    const struct jm_node_class *class = offer->native;
    const struct jm_slurm_need *job = need->native;
    enum jm_qos_limit limit;
    const struct jm_qos *qos =
        check == JM_CHECK_QOS ? jm_slurm_qos_excess(class, need, &limit) : NULL;

    if (qos)
        jm_buf_printf(text, "; it needs %s, and the QOS %s allows one job %s",
                      amount_label(limit, job->totals[limit]).text, qos->name,
                      amount_label(limit, qos->most[limit]).text);
    else if (check == JM_CHECK_MEMORY &&
             jm_slurm_whole_node_bytes(class->partition, &class->shape, job))
        jm_buf_printf(text, "; the job gets all cores of a node, and %s for each",
                      jm_size_label(job->cpu_bytes).text);
    else if (check == JM_CHECK_NODES)
        explain_nodes(class, need, text);
    else if (check == JM_CHECK_FEATURES)
        jm_buf_printf(text, ", which no node of %s has", class->partition->name);
}

void jm_slurm_explain_blocker(const struct jm_match_result *result,
                              const struct jm_blocker *blocker, struct jm_buf *text)
{
    const struct jm_cluster *cluster = &jm_slurm_pool_of(result->pool)->cluster;
    const struct jm_partition *partition = jm_pool_owner(result->pool, blocker->best)->native;
    const struct jm_node_class *class = blocker->best->native;
    bool wants_whole_node = result->need.of[JM_CHECK_TAGS].names.count;

    jm_slurm_explain_limit(blocker->best, &result->need, blocker->check, text);
    if (blocker->check == JM_CHECK_MEMORY && jm_has_no_real_memory(blocker->best))
        jm_buf_puts(text, ", which means that its nodes have no RealMemory set");
    else if (blocker->check == JM_CHECK_GPUS &&
             blocker->best->of[JM_CHECK_GPUS].amount < class->shape.gpus)
        jm_buf_printf(text, ", since each counts %s against the node (DefMemPerGPU)",
                      jm_size_label(partition->default_gpu_bytes).text);
    else if (blocker->check == JM_CHECK_DEFAULT_MEMORY &&
             (partition->gives_whole_nodes || wants_whole_node))
        jm_buf_puts(text, ", since it gets all cores of a node");
    else if (blocker->check == JM_CHECK_TAGS ||
             (blocker->check == JM_CHECK_CORES && !blocker->best->of[JM_CHECK_CORES].amount &&
              class->shape.cpus))
        jm_buf_puts(text, ", since MaxCPUsPerNode is below a whole node");
    else if (blocker->check == JM_CHECK_QUEUE)
        jm_buf_puts(text, ", which is not among these partitions");
    else if ((blocker->check == JM_CHECK_PLATFORM || blocker->check == JM_CHECK_FEATURES) &&
             cluster->features.count)
        jm_buf_printf(text, ". The cluster's features are %s",
                      jm_list_brief(&cluster->features, result->arena, FEATURES_SHOWN));
}

static void warn(struct jm_match_result *result, const struct jm_partition *partition,
                 const char *what)
{
    jm_list_add(&result->warnings, result->arena,
                jm_arena_printf(result->arena, "%s %s", partition->name, what));
}

/* Return whether the job, which fits RESOURCE, can start there without an administrator's help. */
static bool warn_of_partition(struct jm_match_result *result, const struct jm_resource *resource)
{
    const struct jm_partition *partition = resource->native;
    const struct jm_slurm_need *job = result->need.native;
    bool is_down = strcmp(partition->state, "DOWN") == 0, any_is_out = false;
    const struct jm_node_class *in_service = NULL;
    struct jm_list caveats = {0};

    for (const struct jm_offer *offer = resource->offers;
         offer < resource->offers + resource->offer_count; offer++) {
        const struct jm_node_class *class = offer->native;
        any_is_out |= class->is_out;
        if (!class->is_out &&
            jm_bits_has(result->fits, (size_t)(offer - result->pool->index.offers)))
            in_service = class;
    }
    bool has_node =
        in_service && (!any_is_out || jm_slurm_fits_in_service(in_service, &result->need));
    if (is_down)
        warn(result, partition, "is DOWN: it takes jobs, which wait until it is up again");
    if (job->may_follow_limit)
        warn(result, partition,
             "now gives less time than the job shows. If the job asked for no time, it gets the "
             "new limit; if it asked for the old limit, it never starts");
    if (!has_node)
        warn(result, partition,
             in_service ? "takes the job, but nodes that it needs are drained or down"
                        : "takes the job, but all nodes that suit it are drained or down");
    if (!job->applicant.is_queued) /* else Slurm has let it in */
        jm_partition_caveats(partition, &job->applicant, &caveats, result->arena);
    for (size_t i = 0; i < caveats.count; i++)
        warn(result, partition, caveats.items[i]);
    return has_node && !is_down && !job->may_follow_limit;
}

void jm_slurm_warn(struct jm_match_result *result)
{
    bool can_start = false;

    for (const struct jm_resource *r = result->pool->resources;
         r < result->pool->resources + result->pool->count; r++) {
        const struct jm_partition *partition = r->native;

        if (jm_list_has(&result->resources, r->name))
            can_start |= warn_of_partition(result, r);
        else if (result->verdict == JM_NOWHERE && partition->hidden &&
                 jm_offer_passes(r->offers, &result->need, JM_CHECK_QUEUE))
            warn(result, partition,
                 jm_arena_printf(result->arena, "has %zu more node%s that scontrol does not show",
                                 partition->hidden, jm_plural(partition->hidden)));
    }
    const char *blocked = ((const struct jm_slurm_need *)result->need.native)->blocked;
    /* A target has shown that reason in the job's status. */
    if (result->verdict == JM_FITS && blocked && !jm_slurm_pool_of(result->pool)->sends)
        jm_list_add(&result->warnings, result->arena,
                    jm_arena_printf(result->arena, "Slurm holds it back: %s", blocked));
    result->is_stranded = result->verdict == JM_FITS && (!can_start || blocked);
}
