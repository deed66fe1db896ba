#include "systems/slurm/pool.h"

#include "base/units.h"
#include "match/result.h"
#include "systems/slurm/partition.h"
#include "systems/slurm/slurm.h"

#define JOB_CHECKS (JM_AMOUNT_CHECKS | JM_CHECK_BIT(PLATFORM))
#define SLURM_CHECKS (JOB_CHECKS | JM_CHECK_BIT(STATE))
#define LIMIT_CHECKS \
    (JM_CHECK_BIT(MEMORY) | JM_CHECK_BIT(CORES) | JM_CHECK_BIT(TIME) | JM_CHECK_BIT(STATE))

struct cluster {
    const json_t *settings; /* borrowed */
    struct jm_map features; /* of all its nodes */
};

static const struct jm_node_shape *shape_at(const struct jm_partition *partition, size_t place)
{
    static const struct jm_node_shape no_node;

    return partition->shape_count ? partition->shapes[place] : &no_node;
}

static struct jm_offer offer_of(const struct jm_partition *partition, size_t place,
                                struct jm_arena *arena)
{
    const struct jm_node_shape *shape = shape_at(partition, place);

    return (struct jm_offer){
        .takes_any = ~SLURM_CHECKS,
        .fault = jm_partition_fault(partition, arena),
        .of = {
            [JM_CHECK_MEMORY].amount = JM_MAX(jm_partition_memory(partition, shape), 0),
            [JM_CHECK_CORES].amount = jm_partition_cpus(partition, shape),
            [JM_CHECK_GPUS].amount = shape->gpus,
            [JM_CHECK_TIME].amount = partition->max_time_s,
            [JM_CHECK_DEFAULT_MEMORY].amount = jm_partition_default_cpus(partition, shape),
            [JM_CHECK_PLATFORM].names = shape->features,
        }};
}

static json_t *setting(const struct jm_pool *pool, const char *key)
{
    return json_object_get(((const struct cluster *)pool->native)->settings, key);
}

static void need_platforms(struct jm_pool *pool, const struct jm_job *job, struct jm_arena *arena,
                           struct jm_need *need)
{
    struct jm_list *features = &need->of[JM_CHECK_PLATFORM].names;

    const struct cluster *cluster = pool->native;
    bool is_mapped = false;

    *features = jm_platform_features(cluster->settings, job, arena);
    for (size_t i = 0; i < job->platforms.count; i++)
        is_mapped |= json_object_get(setting(pool, "platforms"), job->platforms.items[i]) != NULL;
    /* Slurm refuses a choice of features if one is unknown. A lone one is left to the check. */
    for (size_t i = 0; features->count > 1 && i < features->count; i++)
        if (!jm_map_get(&cluster->features, jm_str_of(features->items[i])))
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

static int need_of(struct jm_pool *pool, const struct jm_job *job, struct jm_arena *arena,
                   struct jm_need *need, struct jm_error *err)
{
    double power = json_number_value(setting(pool, "power"));
    struct jm_job timed = *job;

    (void)err;
    *need = (struct jm_need){0};
    jm_job_apply_power(&timed, power > 0 ? power : 1);
    if (job->wall_time_s == JM_UNSET && job->cpu_work != JM_UNSET && power <= 0)
        jm_list_add(&need->notes, arena, "its CPUTime counts as seconds; --power converts it");
    int64_t mib = jm_slurm_request_mib(job), minutes = jm_slurm_request_minutes(&timed);
    need->of[JM_CHECK_MEMORY].amount = jm_request_bytes(JM_MAX(mib, 0), JM_MIB);
    need->of[JM_CHECK_CORES].amount = jm_job_cpus(job);
    need->of[JM_CHECK_GPUS].amount = JM_MAX(job->gpus, 0);
    need->of[JM_CHECK_TIME].amount = jm_request_bytes(JM_MAX(minutes, 0), 60);
    need->of[JM_CHECK_DEFAULT_MEMORY].amount = mib == JM_UNSET ? jm_job_cpus(job) : 0;
    need_platforms(pool, job, arena, need);
    return 0;
}

static void key_of(struct jm_pool *pool, const struct jm_job *job, struct jm_arena *arena,
                   struct jm_buf *key)
{
    const int64_t amounts[] = {job->cpus, jm_job_largest_memory(job), job->gpus, job->cpu_work,
                               job->wall_time_s};

    (void)pool;
    jm_buf_add(key, (struct jm_str){(const char *)amounts, sizeof amounts});
    jm_buf_puts(key, jm_list_join(&job->platforms, arena, "\n"));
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

static void adjust_job(struct jm_pool *pool, struct jm_job *job, const struct jm_need *need,
                       const struct jm_offer *offer, unsigned failures, struct jm_advice *advice)
{
    const struct jm_terms *has = offer->of;
    const char *platform;
    json_t *feature;

    (void)need;
    advice->how = ", give";
    if (failures & (JM_CHECK_BIT(MEMORY) | JM_CHECK_BIT(DEFAULT_MEMORY)) &&
        has[JM_CHECK_MEMORY].amount) {
        job->memory_limit_bytes = job->memory_bytes = has[JM_CHECK_MEMORY].amount;
        add_option(advice, "--mem", jm_size_option(job->memory_bytes).text);
    }
    if (failures & JM_CHECK_BIT(CORES) && has[JM_CHECK_CORES].amount)
        add_option(advice, "--cpus", decimal(advice, job->cpus = has[JM_CHECK_CORES].amount));
    if (failures & JM_CHECK_BIT(GPUS))
        add_option(advice, "--gpus", decimal(advice, job->gpus = has[JM_CHECK_GPUS].amount));
    if (failures & JM_CHECK_BIT(TIME) && has[JM_CHECK_TIME].amount)
        add_option(advice, "--time",
                   jm_duration_option(job->wall_time_s = has[JM_CHECK_TIME].amount).text);
    json_object_foreach (setting(pool, "platforms"), platform, feature)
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

/* Limits can be raised; what the nodes lack stays lacking, and such advice is then not confirmed.
 */
static struct jm_offer adjust_partition(struct jm_pool *pool, const struct jm_need *need,
                                        const struct jm_offer *offer, unsigned failures,
                                        struct jm_advice *advice)
{
    const struct jm_resource *resource = jm_pool_owner(pool, offer);
    struct jm_partition partition = *(const struct jm_partition *)resource->native;
    size_t place = (size_t)(offer - resource->offers);
    struct jm_memory_rule *rule = &partition.max_memory;

    if (failures & JM_CHECK_BIT(CORES))
        add_setting(advice, "MaxCPUsPerNode",
                    decimal(advice, partition.max_cpus = need->of[JM_CHECK_CORES].amount));
    if (failures & JM_CHECK_BIT(MEMORY)) {
        int64_t shares = rule->per_cpu ? JM_MAX(shape_at(&partition, place)->cpus, 1) : 1;
        rule->bytes = jm_ceil_div(need->of[JM_CHECK_MEMORY].amount / JM_MIB, shares) * JM_MIB;
        add_setting(advice, rule->per_cpu ? "MaxMemPerCPU" : "MaxMemPerNode",
                    decimal(advice, rule->bytes / JM_MIB));
    }
    if (failures & JM_CHECK_BIT(TIME))
        add_setting(advice, "MaxTime",
                    decimal(advice, (partition.max_time_s = need->of[JM_CHECK_TIME].amount) / 60));
    if (failures & JM_CHECK_BIT(STATE))
        add_setting(advice, "State", partition.state = "UP");
    return offer_of(&partition, place, advice->arena);
}

static void warn(struct jm_match_result *result)
{
    for (size_t i = 0; i < result->pool->count; i++) {
        const struct jm_partition *partition = result->pool->resources[i].native;

        if (partition->caveat && jm_list_has(&result->resources, partition->name))
            jm_list_add(
                &result->warnings, result->arena,
                jm_arena_printf(result->arena, "%s %s", partition->name, partition->caveat));
    }
}

static const struct jm_pool_type partition_type = {
    .noun = "partition",
    .checks = SLURM_CHECKS,
    .key = key_of,
    .need_of = need_of,
    .job_checks = JOB_CHECKS,
    .adjust_job = adjust_job,
    .resource_checks = LIMIT_CHECKS,
    .adjust_resource = adjust_partition,
    .warn = warn,
};

struct jm_pool *jm_pool_of_partitions(struct jm_input *in, const json_t *settings,
                                      const struct jm_resource_filter *selection,
                                      struct jm_error *err)
{
    struct jm_pool *pool = jm_pool_new(&partition_type, in->name);
    struct jm_partitions all = jm_partitions_read(in, &pool->arena);

    if (in->faults) {
        jm_pool_free(pool);
        return NULL;
    }
    struct cluster *cluster = pool->native = jm_arena_array(&pool->arena, 1, sizeof *cluster);
    cluster->settings = settings;
    pool->system = "Slurm";
    for (struct jm_partition *each = all.items; each < all.items + all.count; each++) {
        struct jm_resource resource = {.name = each->name, .native = each};
        resource.offer_count = JM_MAX(each->shape_count, 1);
        resource.offers =
            jm_arena_array(&pool->arena, resource.offer_count, sizeof *resource.offers);
        for (size_t i = 0; i < resource.offer_count; i++) {
            const struct jm_list *features = &shape_at(each, i)->features;
            resource.offers[i] = offer_of(each, i, &pool->arena);
            for (size_t f = 0; f < features->count; f++)
                *jm_map_slot(&cluster->features, &pool->arena, jm_str_of(features->items[f])) =
                    pool;
        }
        jm_pool_add(pool, resource);
    }
    return jm_pool_finish(pool, selection, err);
}

struct jm_pool *jm_pool_of_live_slurm(const json_t *settings,
                                      const struct jm_resource_filter *selection,
                                      struct jm_command scontrol, struct jm_error *err)
{
    static const char *const subjects[] = {"config", "partition", "node"};
    struct jm_arena arena = {0};
    struct jm_list texts = {0};
    struct jm_pool *pool = NULL;
    struct jm_input in;

    for (size_t i = 0; i < JM_LENGTH(subjects) && !err->status; i++) {
        struct jm_command command = scontrol;
        struct jm_list argv = {0};

        jm_list_add_all(&argv, &arena, scontrol.argv);
        jm_list_add_all(&argv, &arena,
                        (const char *[]){"--all", "--oneliner", "show", subjects[i], NULL});
        command.argv = argv.items;
        jm_list_add(&texts, &arena, jm_ask(command, NULL, &arena, err));
    }
    if (!err->status) {
        jm_input_open_text(&in, "scontrol", jm_str_of(jm_list_join(&texts, &arena, "")));
        pool = jm_pool_of_partitions(&in, settings, selection, err);
        if (jm_input_close(&in))
            jm_fail(err, JM_IO, "what scontrol shows of the partitions cannot be used");
    }
    jm_arena_release(&arena);
    return pool;
}

/* Fail for a job that has FAILURES at OFFER, its nearest. The partitions that take it are FITS. */
static int refuse(struct jm_pool *pool, const struct jm_need *need, const struct jm_offer *offer,
                  const jm_bits *fits, struct jm_arena *arena, struct jm_error *err)
{
    struct jm_list reasons = {0}, others = {0};

    JM_EACH_CHECK (check, jm_offer_failures(offer, need))
        jm_list_add(&reasons, arena, jm_words_of_failure(pool, offer, need, check, arena));
    JM_EACH_BIT (i, &pool->index, fits)
        jm_list_add_once(&others, arena, jm_pool_owner(pool, &pool->index.offers[i])->name);
    return jm_fail(err, JM_NO, "it would never start in the partition %s, because of %s; %s%s",
                   jm_pool_owner(pool, offer)->name, jm_list_join(&reasons, arena, " and "),
                   others.count ? "with -q it fits " : "see jm-match --partitions live",
                   jm_list_brief(&others, arena, JM_NAMES_SHOWN));
}

int jm_pool_check_start(struct jm_pool *pool, const char *partitions, const struct jm_job *job,
                        struct jm_arena *arena, struct jm_error *err)
{
    const struct jm_offer *nearest = NULL;
    int fewest = JM_CHECKS + 1;
    struct jm_list names = {0};
    struct jm_need need;

    need_of(pool, job, arena, &need, err);
    if (need.refusal)
        return jm_fail(err, JM_NO, "%s", need.refusal);
    for (const struct jm_resource *r = pool->resources; r < pool->resources + pool->count; r++) {
        jm_list_add(&names, arena, r->name);
        if (partitions ? !jm_commas_hold(partitions, r->name)
                       : !((const struct jm_partition *)r->native)->is_default)
            continue;
        for (const struct jm_offer *offer = r->offers; offer < r->offers + r->offer_count;
             offer++) {
            int count = __builtin_popcount(jm_offer_failures(offer, &need));
            if (!count)
                return 0;
            nearest = count < fewest ? offer : nearest;
            fewest = JM_MIN(fewest, count);
        }
    }
    if (nearest)
        return refuse(pool, &need, nearest, jm_index_fits(&pool->index, &need, arena), arena, err);
    if (!partitions)
        return 0; /* with no default, a site's submit filter may choose one */
    return jm_fail(err, JM_NO, "Slurm has no partition '%s'; %s", partitions,
                   jm_list_hint(&names, arena, partitions));
}
