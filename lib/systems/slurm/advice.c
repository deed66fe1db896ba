/* What to change so that a job fits a partition, and what else its owner should know. */
#include "base/term.h"
#include "base/units.h"
#include "systems/slurm/offer.h"

/* No program runs in less. */
#define LEAST_USEFUL_MEMORY (16 * JM_MIB)

enum { FEATURES_SHOWN = 12 };

/* RealMemory is 1 unless it is set. */
static bool has_no_real_memory(const struct jm_offer *offer)
{
    return ((const struct jm_node_class *)offer->native)->shape.memory_bytes == JM_MIB;
}

static void add_option(struct jm_advice *advice, const char *name, const char *value)
{
    value = jm_arena_strdup(advice->arena, value);
    jm_advice_add(advice, (struct jm_change){name, value,
                                             jm_arena_printf(advice->arena, "%s %s", name, value)});
}

static const char *decimal(struct jm_advice *advice, int64_t number)
{
    return jm_arena_printf(advice->arena, "%" PRId64, number);
}

static void drop_memory(struct jm_job *job, struct jm_advice *advice)
{
    job->memory_limit_bytes = job->memory_bytes = JM_UNSET;
    advice->how = "";
    advice->remark = "That partition does not count memory, so none is set aside.";
    jm_advice_add(advice, (struct jm_change){"--mem", NULL, "ask for no memory"});
}

/* A job is not told to do without GPUs or memory; such advice is then not confirmed. */
void jm_slurm_adjust_job(struct jm_pool *pool, struct jm_job *job, const struct jm_need *need,
                         const struct jm_offer *offer, unsigned failures, struct jm_advice *advice)
{
    const struct jm_terms *has = offer->of;
    const char *platform;
    json_t *feature;

    (void)need;
    advice->how = ", give";
    if (failures & JM_CHECK_BIT(MEMORY) && has_no_real_memory(offer)) {
        drop_memory(job, advice);
    } else if (failures & (JM_CHECK_BIT(MEMORY) | JM_CHECK_BIT(DEFAULT_MEMORY)) &&
               has[JM_CHECK_MEMORY].amount >= LEAST_USEFUL_MEMORY) {
        job->memory_limit_bytes = job->memory_bytes = has[JM_CHECK_MEMORY].amount;
        add_option(advice, "--mem", jm_size_option(job->memory_bytes).text);
    }
    if (failures & JM_CHECK_BIT(CORES) && has[JM_CHECK_CORES].amount)
        add_option(advice, "--cpus", decimal(advice, job->cpus = has[JM_CHECK_CORES].amount));
    if (failures & JM_CHECK_BIT(GPUS) && has[JM_CHECK_GPUS].amount)
        add_option(advice, "--gpus", decimal(advice, job->gpus = has[JM_CHECK_GPUS].amount));
    if (failures & JM_CHECK_BIT(TIME) && has[JM_CHECK_TIME].amount)
        add_option(advice, "--time",
                   jm_duration_option(job->wall_time_s = has[JM_CHECK_TIME].amount).text);
    json_object_foreach (json_object_get(jm_slurm_pool_of(pool)->settings, "platforms"), platform,
                         feature)
        if (failures & JM_CHECK_BIT(PLATFORM) &&
            jm_list_has(&has[JM_CHECK_PLATFORM].names, json_string_value(feature))) {
            job->platforms = (struct jm_list){0};
            jm_list_add(&job->platforms, advice->arena, platform);
            add_option(advice, "--platform", platform);
        }
}

static void add_setting(struct jm_advice *advice, const char *name, const char *value)
{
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
        add_setting(advice, "MaxCPUsPerNode", decimal(advice, partition.max_cpus = cpus));
    if (failures & JM_CHECK_BIT(MEMORY)) {
        int64_t shares =
            rule->per_cpu ? JM_MAX(JM_MIN(class->shape.cpus, partition.max_cpus), 1) : 1;
        rule->bytes = jm_ceil_div(need->of[JM_CHECK_MEMORY].amount / JM_MIB, shares) * JM_MIB;
        add_setting(advice, rule->per_cpu ? "MaxMemPerCPU" : "MaxMemPerNode",
                    decimal(advice, rule->bytes / JM_MIB));
    }
    if (failures & JM_CHECK_BIT(TIME))
        add_setting(advice, "MaxTime",
                    decimal(advice, (partition.max_time_s = need->of[JM_CHECK_TIME].amount) / 60));
    if (failures & JM_CHECK_BIT(STATE))
        add_setting(advice, "State", partition.state = "UP");
    return jm_slurm_offer(pool->native, &partition, class, advice->arena);
}

void jm_slurm_explain_blocker(const struct jm_match_result *result,
                              const struct jm_blocker *blocker, struct jm_buf *text)
{
    const struct jm_cluster *cluster = &jm_slurm_pool_of(result->pool)->cluster;
    const struct jm_partition *partition = jm_pool_owner(result->pool, blocker->best)->native;
    const struct jm_node_class *class = blocker->best->native;
    bool wants_whole_node = result->need.of[JM_CHECK_TAGS].names.count;

    if (blocker->check == JM_CHECK_MEMORY && has_no_real_memory(blocker->best))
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
    else if (blocker->check == JM_CHECK_PLATFORM && cluster->features.count)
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
    bool is_down = strcmp(partition->state, "DOWN") == 0, has_node = false;
    struct jm_list caveats = {0};

    for (const struct jm_offer *offer = resource->offers;
         offer < resource->offers + resource->offer_count; offer++)
        has_node |= jm_bits_has(result->fits, (size_t)(offer - result->pool->index.offers)) &&
                    !((const struct jm_node_class *)offer->native)->is_out;
    if (is_down)
        warn(result, partition, "is DOWN: it takes jobs, which wait until it is up again");
    if (!has_node)
        warn(result, partition, "takes the job, but all nodes that suit it are drained or down");
    jm_partition_caveats(partition, &jm_slurm_pool_of(result->pool)->applicant, &caveats,
                         result->arena);
    for (size_t i = 0; i < caveats.count; i++)
        warn(result, partition, caveats.items[i]);
    return has_node && !is_down;
}

void jm_slurm_warn(struct jm_match_result *result)
{
    bool can_start = false;

    for (const struct jm_resource *r = result->pool->resources;
         r < result->pool->resources + result->pool->count; r++) {
        const struct jm_partition *partition = r->native;

        if (jm_list_has(&result->resources, r->name))
            can_start |= warn_of_partition(result, r);
        else if (result->verdict == JM_NOWHERE && partition->hidden)
            warn(result, partition,
                 jm_arena_printf(result->arena, "has %zu more node%s that scontrol does not show",
                                 partition->hidden, jm_plural(partition->hidden)));
    }
    result->is_stranded = result->verdict == JM_FITS && !can_start;
}
