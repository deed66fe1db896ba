#include "systems/slurm/offer.h"

#include <unistd.h>

#include "base/units.h"
#include "record/read.h"
#include "systems/slurm/slurm.h"

#define JOB_CHECKS (JM_AMOUNT_CHECKS | JM_CHECK_BIT(PLATFORM) | JM_CLUSTER_CHECKS)
#define SLURM_CHECKS (JOB_CHECKS | JM_CHECK_BIT(TAGS) | JM_CHECK_BIT(STATE))
#define LIMIT_CHECKS                                                                         \
    (JM_CHECK_BIT(MEMORY) | JM_CHECK_BIT(CORES) | JM_CHECK_BIT(TIME) | JM_CHECK_BIT(NODES) | \
     JM_CHECK_BIT(STATE))

struct jm_offer jm_slurm_offer(const struct jm_slurm_pool *pool,
                               const struct jm_partition *partition,
                               const struct jm_node_class *class, struct jm_arena *arena)
{
    struct jm_allowance most = jm_partition_allowance(&pool->cluster, partition, &class->shape);
    struct jm_node_class *own = memcpy(jm_arena_alloc(arena, sizeof *own), class, sizeof *own);
    struct jm_list name = {0};

    own->partition = partition;
    own->pool = pool;
    jm_list_add(&name, arena, partition->name);

    return (struct jm_offer){
        .takes_any = ~SLURM_CHECKS,
        .fault = jm_partition_fault(partition, &pool->applicant, arena),
        .rules = &jm_slurm_rules,
        .native = own,
        .of = {
            [JM_CHECK_MEMORY].amount = most.memory_bytes,
            [JM_CHECK_CORES].amount = most.cpus,
            [JM_CHECK_GPUS].amount = most.gpus,
            [JM_CHECK_TIME].amount = partition->max_time_s,
            [JM_CHECK_DEFAULT_MEMORY] = {jm_whole_node_if(most.default_cpus == JM_SLURM_UNLIMITED),
                                         most.default_cpus},
            [JM_CHECK_PLATFORM].names = class->constraints,
            [JM_CHECK_QUEUE].names = name,
            [JM_CHECK_TAGS].names = jm_whole_node_if(most.has_whole_node),
        }};
}

static const struct jm_pool_type partition_type = {
    .noun = "partition",
    .checks = SLURM_CHECKS,
    .id_separator = ",",
    .key = jm_slurm_need_key,
    .need_of = jm_slurm_need_of,
    .job_checks = JOB_CHECKS,
    .adjust_job = jm_slurm_adjust_job,
    .resource_checks = LIMIT_CHECKS,
    .adjust_resource = jm_slurm_adjust_partition,
    .explain_blocker = jm_slurm_explain_blocker,
    .warn = jm_slurm_warn,
};

/* Nodes that differ only in memory, or in features that no job can name. Real nodes often do, so
 * this keeps the number of offers small. */
struct kind {
    struct jm_node_class class;
    const struct jm_partition *seen_in; /* the last; the memory is that of its nodes */
    int64_t least_bytes, most_bytes;
    struct kind *next; /* in that partition */
};

/* The kind of each node, in SCRATCH. */
static struct kind **sort_nodes(struct jm_pool *pool, struct jm_arena *scratch)
{
    const struct jm_cluster *cluster = &jm_slurm_pool_of(pool)->cluster;
    struct kind **kinds = jm_arena_array(scratch, cluster->node_count + 1, sizeof(struct kind *));
    struct jm_map known = {0};
    struct jm_buf key = {0};
    const char *platform;
    json_t *constraint;

    for (size_t i = 0; i < cluster->node_count; i++, key.n = 0) {
        const struct jm_node *node = &cluster->nodes[i];
        struct jm_node_class class = {node->shape, .is_out = node->is_out};
        json_object_foreach (json_object_get(jm_slurm_pool_of(pool)->settings, "platforms"),
                             platform, constraint)
            if (json_string_length(constraint) &&
                jm_constraint_holds(jm_str_of(json_string_value(constraint)), node->features))
                jm_list_add_once(&class.constraints, scratch, json_string_value(constraint));
        jm_buf_add(&key, (struct jm_str){(char *)&class.shape,
                                         offsetof(struct jm_node_shape, memory_bytes)});
        jm_buf_printf(&key, "%d%s", class.is_out, jm_list_join(&class.constraints, scratch, " "));
        void **slot = jm_map_slot(&known, scratch, jm_buf_str(&key));
        if (!*slot) {
            class.constraints = jm_list_copy(&class.constraints, &pool->arena);
            *slot = memcpy(jm_arena_alloc(scratch, sizeof(struct kind)), &(struct kind){class},
                           sizeof(struct kind));
        }
        kinds[i] = *slot;
    }
    jm_buf_release(&key);
    return kinds;
}

static void add_offer(struct jm_pool *pool, struct jm_resource *resource,
                      struct jm_node_class class)
{
    struct jm_arena *arena = &pool->arena;

    resource->offers =
        jm_arena_grow(arena, resource->offers, resource->offer_count, sizeof *resource->offers);
    resource->offers[resource->offer_count++] =
        jm_slurm_offer(pool->native, resource->native, &class, arena);
}

/* Of each kind, the largest node has the most to offer, and the smallest is the one most likely to
 * be within the limit for a job that takes all its memory. */
static void add_partition(struct jm_pool *pool, struct jm_partition *partition, struct kind **kinds)
{
    const struct jm_cluster *cluster = &jm_slurm_pool_of(pool)->cluster;
    struct jm_resource resource = {.name = partition->name, .native = partition};
    struct kind *first = NULL, **last = &first;

    for (size_t i = 0; i < cluster->node_count; i++) {
        struct kind *kind = kinds[i];
        int64_t bytes = cluster->nodes[i].shape.memory_bytes;
        if (!jm_partition_has(partition, i))
            continue;
        if (kind->seen_in != partition) {
            *kind = (struct kind){kind->class, partition, bytes, bytes};
            *last = kind;
            last = &kind->next;
        }
        kind->least_bytes = JM_MIN(kind->least_bytes, bytes);
        kind->most_bytes = JM_MAX(kind->most_bytes, bytes);
    }
    for (struct kind *kind = first; kind; kind = kind->next) {
        kind->class.shape.memory_bytes = kind->most_bytes;
        add_offer(pool, &resource, kind->class);
        kind->class.shape.memory_bytes = kind->least_bytes;
        if (kind->least_bytes < kind->most_bytes)
            add_offer(pool, &resource, kind->class);
    }
    if (!first)
        add_offer(pool, &resource, (struct jm_node_class){.shape.threads = 1});
    jm_pool_add(pool, resource);
}

static struct jm_applicant applicant_of(const json_t *settings)
{
    struct jm_applicant applicant = {jm_json_get_text(settings, "account"),
                                     jm_json_get_text(settings, "qos"),
                                     getenv("SBATCH_RESERVATION") != NULL, getuid() == 0};
    json_t *flag;
    size_t i;

    json_array_foreach (json_object_get(settings, "native"), i, flag)
        applicant.has_reservation |= strstr(json_string_value(flag), "reserv") != NULL;
    return applicant;
}

struct jm_pool *jm_pool_of_partitions(struct jm_input *in, const json_t *settings,
                                      const struct jm_resource_filter *selection,
                                      struct jm_error *err)
{
    struct jm_pool *pool = jm_pool_new(&partition_type, in->name);
    struct jm_slurm_pool *native = pool->native = jm_arena_alloc(&pool->arena, sizeof *native);
    struct jm_arena scratch = {0};

    *native =
        (struct jm_slurm_pool){jm_cluster_read(in, &pool->arena), applicant_of(settings), settings};
    native->is_narrowed = selection->patterns.count;
    if (in->faults) {
        jm_pool_free(pool);
        return NULL;
    }
    pool->system = "Slurm";
    struct kind **kinds = sort_nodes(pool, &scratch);
    for (size_t i = 0; i < native->cluster.partition_count; i++)
        add_partition(pool, &native->cluster.partitions[i], kinds);
    jm_arena_release(&scratch);
    return jm_pool_finish(pool, selection, err);
}

static void ask_qos(struct jm_pool *pool, struct jm_command command, struct jm_arena *arena)
{
    enum { PATIENCE_S = 10 }; /* the accounting is often down while jobs still run */
    struct jm_slurm_pool *native = pool->native;
    struct jm_error err = {0};

    command.argv = (const char *[]){"sacctmgr", "-n", "-P", "show", "qos", JM_QOS_FORMAT, NULL};
    command.timeout_s = JM_MIN(command.timeout_s ? command.timeout_s : jm_timeout_s(), PATIENCE_S);
    const char *text = jm_ask(command, NULL, arena, &err);
    if (text)
        jm_cluster_read_qos(&native->cluster, jm_str_of(text), &pool->arena);
    else
        pool->unchecked = jm_arena_printf(
            &pool->arena, "the limits of each QOS are not checked: %s", err.message);
    jm_error_clear(&err);
}

void jm_pool_changed_from(struct jm_pool *pool, const struct jm_pool *before)
{
    struct jm_slurm_pool *native = pool->native;

    native->before = &jm_slurm_pool_of(before)->cluster;
}

void jm_pool_send_to(struct jm_pool *pool, const char *partitions)
{
    struct jm_slurm_pool *native = pool->native;

    native->sends = true;
    native->queue = partitions;
}

static const char *show(struct jm_command scontrol, const char *subject, struct jm_arena *arena,
                        struct jm_error *err)
{
    struct jm_list argv = {0};

    jm_list_add_all(&argv, arena, scontrol.argv);
    jm_list_add_all(&argv, arena, (const char *[]){"--all", "--oneliner", "show", subject, NULL});
    scontrol.argv = argv.items;
    return jm_ask(scontrol, NULL, arena, err);
}

struct jm_pool *jm_pool_of_configured_slurm(const char *config, const json_t *settings,
                                            const struct jm_resource_filter *selection,
                                            struct jm_command scontrol, struct jm_error *err)
{
    struct jm_arena arena = {0};
    const char *partitions = show(scontrol, "partition", &arena, err);
    const char *nodes = partitions ? show(scontrol, "node", &arena, err) : NULL;
    struct jm_pool *pool = NULL;
    struct jm_input in;

    if (nodes) {
        jm_input_open_text(&in, "scontrol",
                           jm_str_of(jm_arena_printf(&arena, "%s%s%s", config, partitions, nodes)));
        pool = jm_pool_of_partitions(&in, settings, selection, err);
        if (jm_input_close(&in))
            jm_fail(err, JM_IO, "what scontrol shows of the partitions cannot be used");
    }
    if (pool && jm_slurm_pool_of(pool)->cluster.enforces_limits)
        ask_qos(pool, scontrol, &arena);
    jm_arena_release(&arena);
    return pool;
}

struct jm_pool *jm_pool_of_live_slurm(const json_t *settings,
                                      const struct jm_resource_filter *selection,
                                      struct jm_command scontrol, struct jm_error *err)
{
    struct jm_arena arena = {0};
    const char *config = show(scontrol, "config", &arena, err);
    struct jm_pool *pool =
        config ? jm_pool_of_configured_slurm(config, settings, selection, scontrol, err) : NULL;

    jm_arena_release(&arena);
    return pool;
}
