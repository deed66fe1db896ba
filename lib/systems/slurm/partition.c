#include "systems/slurm/partition.h"

#include "base/map.h"
#include "systems/slurm/scontrol.h"
#include "systems/slurm/slurm.h"

/* Each key for a node's memory rule is followed by the one for a CPU's. */
enum key {
    PARTITION,
    NODES,
    STATE,
    DEFAULT,
    MAX_TIME,
    MAX_CPUS,
    MIN_NODES,
    MAX_NODES,
    DEF_MEM,
    DEF_MEM_PER_CPU,
    MAX_MEM,
    MAX_MEM_PER_CPU,
    GROUPS,
    ACCOUNTS,
    QOS,
    NODE,
    CPUS,
    USABLE_CPUS,
    THREADS,
    MEMORY,
    RESERVED_MEMORY,
    FEATURES,
    GRES,
    KEYS,
};

static const char *const keys[KEYS + 1] = {
    "PartitionName",     "Nodes",         "State",
    "Default",           "MaxTime",       "MaxCPUsPerNode",
    "MinNodes",          "MaxNodes",      "DefMemPerNode",
    "DefMemPerCPU",      "MaxMemPerNode", "MaxMemPerCPU",
    "AllowGroups",       "AllowAccounts", "AllowQos",
    "NodeName",          "CPUTot",        "CPUEfctv",
    "ThreadsPerCore",    "RealMemory",    "MemSpecLimit",
    "AvailableFeatures", "Gres",
};

/* A partition's nodes, until all nodes have been read. */
struct members {
    const char *hosts;
    size_t line;
};

struct reader {
    struct jm_scontrol records;
    struct jm_arena *arena;
    struct jm_partitions partitions;
    struct members *members;
    struct jm_map shape_of_node, shapes;
    struct jm_str cluster[KEYS]; /* the memory rules of scontrol show config */
};

static int64_t count_in(struct jm_str text)
{
    int64_t count;

    if (jm_str_is(text, "UNLIMITED"))
        return JM_SLURM_UNLIMITED;
    return jm_str_int(text, &count) && count >= 0 ? count : JM_UNSET;
}

/* The value of KEY by PARSE. If it is absent, OTHERWISE; a fault if that is JM_UNSET. */
static int64_t figure(struct reader *reader, enum key key, int64_t (*parse)(struct jm_str),
                      int64_t otherwise)
{
    struct jm_str text = reader->records.values[key];
    int64_t value = text.p ? parse(text) : otherwise;

    if (value == JM_UNSET)
        jm_input_fault(reader->records.in, reader->records.line, 0,
                       "this record is cut or malformed: it has no sound %s; save it again",
                       keys[key]);
    return JM_MAX(value, 0);
}

static struct jm_memory_rule memory_rule(struct reader *reader, enum key key)
{
    const struct jm_str *const sources[] = {reader->records.values, reader->cluster};

    for (size_t i = 0; i < JM_LENGTH(sources); i++)
        for (unsigned per_cpu = 0; per_cpu <= 1; per_cpu++) {
            int64_t bytes = jm_slurm_size(sources[i][key + per_cpu]);
            if (bytes > 0 && bytes != JM_SLURM_UNLIMITED)
                return (struct jm_memory_rule){bytes, per_cpu};
        }
    return (struct jm_memory_rule){0};
}

static void read_partition(struct reader *reader)
{
    const struct jm_str *values = reader->records.values;
    struct jm_partitions *all = &reader->partitions;
    struct jm_partition partition = {
        .name = jm_arena_copy(reader->arena, values[PARTITION]),
        .state = jm_arena_copy(reader->arena, values[STATE]),
        .is_default = jm_str_is(values[DEFAULT], "YES"),
        .max_time_s = figure(reader, MAX_TIME, jm_slurm_time, JM_UNSET),
        .max_cpus = figure(reader, MAX_CPUS, count_in, JM_SLURM_UNLIMITED),
        .min_nodes = figure(reader, MIN_NODES, count_in, 0),
        .max_nodes = figure(reader, MAX_NODES, count_in, JM_SLURM_UNLIMITED),
        .default_memory = memory_rule(reader, DEF_MEM),
        .max_memory = memory_rule(reader, MAX_MEM),
    };

    figure(reader, values[MAX_MEM_PER_CPU].p ? MAX_MEM_PER_CPU : MAX_MEM, jm_slurm_size, JM_UNSET);
    for (enum key key = GROUPS; key <= QOS; key++)
        if (values[key].p && !jm_str_is(values[key], "ALL"))
            partition.caveat = jm_arena_printf(reader->arena, "has %s=%s, which jm does not check",
                                               keys[key], values[key].p);
    if (jm_str_is(values[STATE], "DOWN"))
        partition.caveat = "is DOWN: it takes jobs, which wait until it is up again";
    all->items = jm_arena_grow(reader->arena, all->items, all->count, sizeof partition);
    reader->members =
        jm_arena_grow(reader->arena, reader->members, all->count, sizeof *reader->members);
    reader->members[all->count] =
        (struct members){jm_arena_copy(reader->arena, values[NODES]), reader->records.line};
    all->items[all->count++] = partition;
}

/* GRES is like "gpu:a100:4(S:0,1),mps:400". */
static int64_t gpus_in(struct jm_str gres)
{
    int64_t total = 0, count;

    for (struct jm_str item, bare; jm_str_cut(&gres, ',', &item);) {
        jm_str_cut(&item, '(', &bare);
        if (!jm_str_starts(bare, "gpu:") && !jm_str_is(bare, "gpu"))
            continue;
        const char *colon = memrchr(bare.p, ':', bare.n);
        bool counted = colon && jm_str_int(jm_str_range(colon + 1, jm_str_end(bare)), &count);
        total += counted ? JM_MAX(0, JM_MIN(count, INT32_MAX)) : 1;
    }
    return total;
}

static void read_node(struct reader *reader)
{
    const struct jm_str *values = reader->records.values;
    struct jm_node_shape shape = {
        .cpus = figure(reader, values[USABLE_CPUS].p ? USABLE_CPUS : CPUS, count_in, JM_UNSET),
        .threads = figure(reader, THREADS, count_in, JM_UNSET),
        .memory_bytes = figure(reader, MEMORY, jm_slurm_size, JM_UNSET) -
                        figure(reader, RESERVED_MEMORY, jm_slurm_size, 0),
        .gpus = gpus_in(values[GRES]),
    };
    struct jm_buf key = {0};

    jm_buf_add(&key, (struct jm_str){(char *)&shape, offsetof(struct jm_node_shape, features)});
    jm_buf_add(&key, values[FEATURES]);
    void **known = jm_map_slot(&reader->shapes, reader->arena, jm_buf_str(&key));
    if (!*known) {
        if (!jm_slurm_is_missing(values[FEATURES]))
            jm_list_split(&shape.features, reader->arena, values[FEATURES]);
        *known = memcpy(jm_arena_alloc(reader->arena, sizeof shape), &shape, sizeof shape);
    }
    *jm_map_slot(&reader->shape_of_node, reader->arena, values[NODE]) = *known;
    jm_buf_release(&key);
}

static void join_nodes(struct reader *reader, struct jm_partition *partition,
                       struct members members)
{
    struct jm_arena scratch = {0};
    struct jm_list hosts = {0};
    struct jm_map seen = {0};

    if (!jm_hostlist_expand(jm_str_of(members.hosts), &hosts, &scratch))
        jm_input_fault(reader->records.in, members.line, 0, "this list of Nodes is malformed");
    for (size_t i = 0; i < hosts.count; i++) {
        void *shape = jm_map_get(&reader->shape_of_node, jm_str_of(hosts.items[i]));
        if (!shape) {
            jm_input_fault(reader->records.in, members.line, 0,
                           "the node %s is not described; add all that 'scontrol show node' prints",
                           hosts.items[i]);
            break;
        }
        void **slot = jm_map_slot(&seen, &scratch, (struct jm_str){(char *)&shape, sizeof shape});
        if (*slot)
            continue;
        partition->shapes =
            jm_arena_grow(reader->arena, partition->shapes, partition->shape_count, sizeof shape);
        partition->shapes[partition->shape_count++] = *slot = shape;
    }
    jm_arena_release(&scratch);
}

/* The lines of scontrol show config are "Key   = value". */
static void read_cluster(struct reader *reader, struct jm_str text)
{
    for (struct jm_str line, name; jm_str_cut(&text, '\n', &line);) {
        if (!jm_str_cut(&line, '=', &name) || !line.p || !jm_str_ends(name, " "))
            continue;
        for (enum key key = DEF_MEM; key <= MAX_MEM_PER_CPU; key++)
            if (jm_str_is(jm_str_trim(name), keys[key]))
                reader->cluster[key] = jm_str_trim(line);
    }
}

struct jm_partitions jm_partitions_read(struct jm_input *in, struct jm_arena *arena)
{
    struct reader reader = {.records = {.in = in, .keys = keys}, .arena = arena};

    if (jm_input_all(in))
        read_cluster(&reader, jm_input_pending(in));
    while (jm_scontrol_next(&reader.records))
        if (reader.records.values[NODE].p)
            read_node(&reader);
        else if (reader.records.values[PARTITION].p)
            read_partition(&reader);
    if (!reader.partitions.count && !in->faults)
        jm_input_fault(in, 0, 0,
                       "no partition is described here; save what 'scontrol show partition' and "
                       "'scontrol show node' print");
    for (size_t i = 0; i < reader.partitions.count && !in->faults; i++)
        join_nodes(&reader, &reader.partitions.items[i], reader.members[i]);
    jm_scontrol_release(&reader.records);
    return reader.partitions;
}

const char *jm_partition_fault(const struct jm_partition *partition, struct jm_arena *arena)
{
    if (strcmp(partition->state, "UP") != 0 && strcmp(partition->state, "DOWN") != 0)
        return jm_arena_printf(arena, "its State is %s", partition->state);
    if (!partition->shape_count || !partition->max_nodes)
        return "it gives a job no nodes";
    return partition->min_nodes > 1 ? "its MinNodes is above the one node that a job has" : NULL;
}

int64_t jm_partition_cpus(const struct jm_partition *partition, const struct jm_node_shape *shape)
{
    return JM_MIN(shape->cpus, partition->max_cpus);
}

int64_t jm_partition_memory(const struct jm_partition *partition, const struct jm_node_shape *shape)
{
    /* A limit for each CPU does not refuse a job: Slurm adds CPUs, as far as the node has them. */
    struct jm_memory_rule rule = partition->max_memory;
    int64_t limit, times = rule.per_cpu ? shape->cpus : 1;

    if (!rule.bytes || __builtin_mul_overflow(rule.bytes, times, &limit))
        return shape->memory_bytes;
    return JM_MIN(shape->memory_bytes, limit);
}

int64_t jm_partition_default_cpus(const struct jm_partition *partition,
                                  const struct jm_node_shape *shape)
{
    struct jm_memory_rule rule = partition->default_memory;
    int64_t memory = jm_partition_memory(partition, shape), threads = JM_MAX(shape->threads, 1);

    if (!rule.bytes) { /* it asks for all of a node, and the first must be within the limit too */
        const struct jm_node_shape *first = partition->shape_count ? partition->shapes[0] : shape;
        bool allowed = memory == shape->memory_bytes &&
                       jm_partition_memory(partition, first) == first->memory_bytes;
        return allowed ? JM_SLURM_UNLIMITED : 0;
    }
    if (!rule.per_cpu)
        return rule.bytes <= memory ? JM_SLURM_UNLIMITED : 0;
    int64_t cpus = memory / rule.bytes / threads * threads; /* a job gets whole cores */
    return cpus < jm_partition_cpus(partition, shape) ? cpus : JM_SLURM_UNLIMITED;
}
