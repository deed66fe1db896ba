#include "systems/slurm/cluster.h"

#include "base/map.h"
#include "systems/slurm/scontrol.h"
#include "systems/slurm/slurm.h"

/* Each key for a node's memory rule is followed by the one for a CPU's. The keys from DEF_MEM to
 * VERSION are also in the cluster's configuration. */
enum key {
    GROUPS, /* up to DENIED_QOS, as in enum jm_access */
    HOSTS,
    ACCOUNTS,
    DENIED_ACCOUNTS,
    ALLOWED_QOS,
    DENIED_QOS,
    PARTITION,
    NODES,
    STATE,
    DEFAULT,
    ALTERNATE,
    QOS,
    RESERVATION,
    ROOT_ONLY,
    NO_ROOT,
    SHARING,
    EXCLUSIVE,
    DEFAULT_TIME,
    MAX_TIME,
    MAX_CPUS,
    MAX_SOCKET_CPUS,
    MIN_NODES,
    MAX_NODES,
    DEF_MEM,
    DEF_MEM_PER_CPU,
    MAX_MEM,
    MAX_MEM_PER_CPU,
    JOB_DEFAULTS,
    SELECT_TYPE,
    SELECT_PARAMETERS,
    ENFORCED,
    VERSION,
    NODE,
    CPUS,
    USABLE_CPUS,
    RESERVED_CORES,
    RESERVED_CPUS,
    THREADS,
    SOCKETS,
    MEMORY,
    RESERVED_MEMORY,
    FEATURES,
    GRES,
    NODE_VERSION,
    KEYS,
};

static const char *const keys[KEYS + 1] = {
    [GROUPS] = "AllowGroups",
    [HOSTS] = "AllocNodes",
    [ACCOUNTS] = "AllowAccounts",
    [DENIED_ACCOUNTS] = "DenyAccounts",
    [ALLOWED_QOS] = "AllowQos",
    [DENIED_QOS] = "DenyQos",
    [PARTITION] = "PartitionName",
    [NODES] = "Nodes",
    [STATE] = "State",
    [DEFAULT] = "Default",
    [ALTERNATE] = "Alternate",
    [QOS] = "QoS",
    [RESERVATION] = "ReqResv",
    [ROOT_ONLY] = "RootOnly",
    [NO_ROOT] = "DisableRootJobs",
    [SHARING] = "OverSubscribe",
    [EXCLUSIVE] = "Exclusive",
    [DEFAULT_TIME] = "DefaultTime",
    [MAX_TIME] = "MaxTime",
    [MAX_CPUS] = "MaxCPUsPerNode",
    [MAX_SOCKET_CPUS] = "MaxCPUsPerSocket",
    [MIN_NODES] = "MinNodes",
    [MAX_NODES] = "MaxNodes",
    [DEF_MEM] = "DefMemPerNode",
    [DEF_MEM_PER_CPU] = "DefMemPerCPU",
    [MAX_MEM] = "MaxMemPerNode",
    [MAX_MEM_PER_CPU] = "MaxMemPerCPU",
    [JOB_DEFAULTS] = "JobDefaults",
    [SELECT_TYPE] = "SelectType",
    [SELECT_PARAMETERS] = "SelectTypeParameters",
    [ENFORCED] = "AccountingStorageEnforce",
    [VERSION] = "SLURM_VERSION",
    [NODE] = "NodeName",
    [CPUS] = "CPUTot",
    [USABLE_CPUS] = "CPUEfctv",
    [RESERVED_CORES] = "CoreSpecCount",
    [RESERVED_CPUS] = "CPUSpecList",
    [THREADS] = "ThreadsPerCore",
    [SOCKETS] = "Sockets",
    [MEMORY] = "RealMemory",
    [RESERVED_MEMORY] = "MemSpecLimit",
    [FEATURES] = "AvailableFeatures",
    [GRES] = "Gres",
    [NODE_VERSION] = "Version",
};

/* A partition's nodes, until all nodes have been read. */
struct members {
    const char *hosts;
    size_t line;
};

struct reader {
    struct jm_scontrol records;
    struct jm_arena *arena, scratch;
    struct jm_cluster cluster;
    struct members *members;
    struct jm_map places; /* of the nodes, by name */
    struct jm_map partitions, feature_lists, features;
    struct jm_str config[KEYS];
};

static int64_t count_in(struct jm_str text)
{
    int64_t count;

    if (jm_str_is(text, "UNLIMITED"))
        return JM_SLURM_UNLIMITED;
    return jm_str_int(text, &count) && count >= 0 ? count : JM_UNSET;
}

static const char *form_of(int64_t (*parse)(struct jm_str))
{
    if (parse == jm_slurm_time)
        return "minutes, HH:MM:SS, DAYS-HH:MM:SS or UNLIMITED, as Slurm does";
    return parse == jm_slurm_size ? "a whole number of MiB" : "a whole number";
}

/* The value of KEY by PARSE. If it is absent, OTHERWISE; a fault if that is JM_UNSET. */
static int64_t figure(struct reader *reader, enum key key, int64_t (*parse)(struct jm_str),
                      int64_t otherwise)
{
    struct jm_str text = reader->records.values[key];
    int64_t value = text.p ? parse(text) : otherwise;

    if (value == JM_UNSET && text.n)
        jm_input_fault(reader->records.in, reader->records.line, 0, "cannot read %s=%.*s; write %s",
                       keys[key], JM_STR_ARG(text), form_of(parse));
    else if (value == JM_UNSET)
        jm_input_fault(reader->records.in, reader->records.line, 0,
                       "this record has no %s=VALUE, so it is cut short or that key is misspelt",
                       keys[key]);
    return JM_MAX(value, 0);
}

static struct jm_memory_rule memory_rule(struct reader *reader, enum key key)
{
    const struct jm_str *const sources[] = {reader->records.values, reader->config};

    for (size_t i = 0; i < JM_LENGTH(sources); i++)
        for (unsigned per_cpu = 0; per_cpu <= 1; per_cpu++) {
            int64_t bytes = jm_slurm_size(sources[i][key + per_cpu]);
            if (bytes > 0 && bytes != JM_SLURM_UNLIMITED)
                return (struct jm_memory_rule){bytes, per_cpu};
        }
    return (struct jm_memory_rule){0};
}

/* The partition's value of KEY, or else the cluster's. */
static struct jm_str inherited(const struct reader *reader, enum key key)
{
    struct jm_str own = reader->records.values[key];

    return jm_slurm_is_missing(own) ? reader->config[key] : own;
}

static int64_t default_gpu_bytes(const struct reader *reader)
{
    struct jm_str text = jm_slurm_tres(reader->records.values[JOB_DEFAULTS], "DefMemPerGPU");

    if (!text.n)
        text = jm_slurm_tres(reader->config[JOB_DEFAULTS], "DefMemPerGPU");
    int64_t bytes = jm_slurm_size(text);
    return bytes > 0 && bytes != JM_SLURM_UNLIMITED ? bytes : 0;
}

static const char *name_or_null(const struct reader *reader, enum key key)
{
    struct jm_str text = reader->records.values[key];

    return jm_slurm_is_missing(text) || jm_str_is(text, "ALL") ? NULL
                                                               : jm_arena_copy(reader->arena, text);
}

static const char *state_of(const struct reader *reader)
{
    static const char *const states[] = {"UP", "DOWN", "DRAIN", "INACTIVE"};
    struct jm_str text = reader->records.values[STATE];

    for (size_t i = 0; i < JM_LENGTH(states); i++)
        if (jm_str_is_nocase(text, states[i]))
            return states[i];
    if (text.p) /* else the record is cut short, which is said later */
        jm_input_fault(reader->records.in, reader->records.line, 0,
                       "cannot read State=%.*s; write UP, DOWN, DRAIN or INACTIVE",
                       JM_STR_ARG(text));
    return "";
}

/* People edit these files to try a change, and a second value must not be passed over. */
static void refuse_repeats(struct reader *reader, const char *name)
{
    void **seen = jm_map_slot(&reader->partitions, &reader->scratch, jm_str_of(name));

    if (*seen)
        jm_input_fault(reader->records.in, reader->records.line, 0,
                       "the partition %s is described twice; give one cluster, once", name);
    else if (reader->records.repeated)
        jm_input_fault(reader->records.in, reader->records.line, 0,
                       "the partition %s has %s twice; change the first one", name,
                       reader->records.repeated);
    *seen = reader;
}

static void read_partition(struct reader *reader)
{
    const struct jm_str *values = reader->records.values;
    struct jm_cluster *cluster = &reader->cluster;
    struct jm_str counted = inherited(reader, SELECT_PARAMETERS);
    struct jm_partition partition = {
        .name = jm_arena_copy(reader->arena, values[PARTITION]),
        .state = state_of(reader),
        .alternate = name_or_null(reader, ALTERNATE),
        .qos = name_or_null(reader, QOS),
        .is_default = jm_str_is(values[DEFAULT], "YES"),
        .needs_reservation = jm_str_is(values[RESERVATION], "YES"),
        .is_roots = jm_str_is(values[ROOT_ONLY], "YES"),
        .bars_root = jm_str_is(values[NO_ROOT], "YES"),
        .gives_whole_nodes = jm_str_is(values[SHARING], "EXCLUSIVE") ||
                             jm_str_is(values[EXCLUSIVE], "NODE") ||
                             jm_str_is(reader->config[SELECT_TYPE], "select/linear"),
        .counts_memory = jm_slurm_is_missing(counted) || jm_str_find(counted, "MEMORY"),
        .has_default_time = !jm_slurm_is_missing(values[DEFAULT_TIME]),
        .max_time_s = figure(reader, MAX_TIME, jm_slurm_time, JM_UNSET),
        .max_cpus = figure(reader, MAX_CPUS, count_in, JM_SLURM_UNLIMITED),
        .max_socket_cpus = figure(reader, MAX_SOCKET_CPUS, count_in, JM_SLURM_UNLIMITED),
        .min_nodes = figure(reader, MIN_NODES, count_in, 0),
        .max_nodes = figure(reader, MAX_NODES, count_in, JM_SLURM_UNLIMITED),
        .default_memory = memory_rule(reader, DEF_MEM),
        .max_memory = memory_rule(reader, MAX_MEM),
        .default_gpu_bytes = default_gpu_bytes(reader),
    };
    size_t count = cluster->partition_count++;

    refuse_repeats(reader, partition.name);

    /* This is the last that scontrol always shows, so it tells that the record is whole. */
    figure(reader, values[MAX_MEM_PER_CPU].p ? MAX_MEM_PER_CPU : MAX_MEM, jm_slurm_size, JM_UNSET);
    for (enum key key = GROUPS; key <= DENIED_QOS; key++)
        partition.access[key] = name_or_null(reader, key);
    cluster->partitions =
        jm_arena_grow(reader->arena, cluster->partitions, count, sizeof partition);
    cluster->partitions[count] = partition;
    reader->members =
        jm_arena_grow(&reader->scratch, reader->members, count, sizeof *reader->members);
    reader->members[count] =
        (struct members){jm_arena_copy(&reader->scratch, values[NODES]), reader->records.line};
}

/* Before 22.05, the cores that are kept for the system must be taken off. */
static int64_t usable_cpus(struct reader *reader, int64_t threads)
{
    const struct jm_str *values = reader->records.values;

    if (values[USABLE_CPUS].p)
        return figure(reader, USABLE_CPUS, count_in, JM_UNSET);
    int64_t kept = values[RESERVED_CPUS].n ? jm_ranges_count(values[RESERVED_CPUS]) : -1;
    if (kept < 0)
        kept = JM_MIN(figure(reader, RESERVED_CORES, count_in, 0), INT32_MAX) * threads;
    int64_t all = figure(reader, CPUS, count_in, JM_UNSET);
    return JM_MAX(all - kept, 0);
}

/* STATE is like "IDLE+DRAIN" or "DOWN*". */
static bool is_out_of_service(struct jm_str state)
{
    static const char *const starts[] = {"DOWN",   "DRAIN", "FAIL",
                                         "FUTURE", "INVAL", "NOT_RESPONDING"};

    for (struct jm_str flag; jm_str_cut(&state, '+', &flag);)
        for (size_t i = 0; i < JM_LENGTH(starts); i++)
            if (jm_str_starts(flag, starts[i]) || jm_str_ends(flag, "*"))
                return true;
    return false;
}

static const struct jm_list *features_of(struct reader *reader, struct jm_str text)
{
    void **known = jm_map_slot(&reader->feature_lists, &reader->scratch, text);

    if (*known)
        return *known;
    struct jm_list *list = *known = jm_arena_array(reader->arena, 1, sizeof *list);
    if (!jm_slurm_is_missing(text))
        jm_list_split(list, reader->arena, text);
    for (size_t i = 0; i < list->count; i++) {
        void **seen = jm_map_slot(&reader->features, &reader->scratch, jm_str_of(list->items[i]));
        if (!*seen)
            jm_list_add(*seen = &reader->cluster.features, reader->arena, list->items[i]);
    }
    return list;
}

/* VERSION is like "24.11.5". */
static void note_release(struct jm_cluster *cluster, struct jm_str version)
{
    struct jm_str year, month;
    int64_t major, minor;

    if (!cluster->release && jm_str_cut(&version, '.', &year) &&
        jm_str_cut(&version, '.', &month) && year.n == 2 && month.n == 2 &&
        jm_str_int(year, &major) && jm_str_int(month, &minor))
        cluster->release = (int)(major * 100 + minor);
}

static void read_node(struct reader *reader)
{
    const struct jm_str *values = reader->records.values;
    struct jm_cluster *cluster = &reader->cluster;
    int64_t threads = figure(reader, THREADS, count_in, JM_UNSET);
    struct jm_node node = {
        .shape = {.threads = JM_MAX(JM_MIN(threads, INT16_MAX), 1),
                  .gpus = jm_gres_gpus(values[GRES], NULL)},
        .features = features_of(reader, values[FEATURES]),
        .name = jm_arena_copy(reader->arena, values[NODE]),
        .gres = jm_arena_str(reader->arena, values[GRES]),
        .is_out = is_out_of_service(values[STATE]),
    };

    node.shape.cpus = usable_cpus(reader, node.shape.threads);
    node.shape.sockets = figure(reader, SOCKETS, count_in, 1);
    node.shape.memory_bytes = figure(reader, MEMORY, jm_slurm_size, JM_UNSET);
    node.shape.memory_bytes -= figure(reader, RESERVED_MEMORY, jm_slurm_size, 0);
    note_release(cluster, values[NODE_VERSION]);
    cluster->nodes = jm_arena_grow(reader->arena, cluster->nodes, cluster->node_count, sizeof node);
    cluster->nodes[cluster->node_count++] = node;
    size_t *place = jm_arena_alloc(&reader->scratch, sizeof *place);
    *place = cluster->node_count - 1;
    *jm_map_slot(&reader->places, &reader->scratch, values[NODE]) = place;
}

static void join_nodes(struct reader *reader, struct jm_partition *partition,
                       struct members members)
{
    uint8_t *bits = jm_arena_array(reader->arena, reader->cluster.node_count / 8 + 1, 1);
    struct jm_arena scratch = {0};
    struct jm_list hosts = {0};

    if (!jm_hostlist_expand(jm_str_of(members.hosts), &hosts, &scratch))
        jm_input_fault(reader->records.in, members.line, 0, "this list of Nodes is malformed");
    else if (hosts.count && !reader->cluster.node_count)
        jm_input_fault(reader->records.in, members.line, 0,
                       "the node %s is not described; add all that 'scontrol show node' prints",
                       hosts.items[0]);
    for (size_t i = 0; i < hosts.count; i++) {
        const size_t *place = jm_map_get(&reader->places, jm_str_of(hosts.items[i]));
        partition->hidden += !place;
        if (!place)
            continue;
        bits[*place / 8] |= (uint8_t)(1 << *place % 8);
        if (!partition->first)
            partition->first = &reader->cluster.nodes[*place];
    }
    partition->members = bits;
    jm_arena_release(&scratch);
}

/* The lines of scontrol show config are "Key   = value". */
static void read_config(struct reader *reader, struct jm_str text)
{
    for (struct jm_str line, name; jm_str_cut(&text, '\n', &line);) {
        if (!jm_str_cut(&line, '=', &name) || !line.p || !jm_str_ends(name, " "))
            continue;
        for (enum key key = DEF_MEM; key <= VERSION; key++)
            if (jm_str_is(jm_str_trim(name), keys[key]))
                reader->config[key] = jm_str_trim(line);
    }
    note_release(&reader->cluster, reader->config[VERSION]);
    reader->cluster.enforces_limits = jm_str_find(reader->config[ENFORCED], "limits");
}

/* It has the same keys, but none of the counts that Slurm works out. */
static bool is_slurm_conf(struct jm_str text)
{
    static const char *const named[] = {
        "NodeName=", "SlurmctldHost=", "ControlMachine=", "Include ", NULL};
    static const char *const counted[] = {"CPUTot=", "TotalNodes=", "CPUAlloc=", NULL};

    return jm_str_has_any(text, named) && !jm_str_has_any(text, counted);
}

struct jm_cluster jm_cluster_read(struct jm_input *in, struct jm_arena *arena)
{
    struct reader reader = {.records = {.in = in, .keys = keys}, .arena = arena};
    struct jm_str text = jm_input_all(in) ? jm_input_pending(in) : (struct jm_str){0};

    if (is_slurm_conf(text)) {
        jm_input_fault(
            in, 0, 0,
            "this looks like slurm.conf, which jm does not read; give --partitions live, "
            "or save what 'scontrol show' prints for config, partition and node");
        return reader.cluster;
    }
    read_config(&reader, text);
    while (jm_scontrol_next(&reader.records))
        if (reader.records.values[NODE].p)
            read_node(&reader);
        else if (reader.records.values[PARTITION].p)
            read_partition(&reader);
    if (!reader.cluster.partition_count && !in->faults)
        jm_input_fault(in, 0, 0,
                       "no partition is described here; save what 'scontrol show partition' and "
                       "'scontrol show node' print");
    for (size_t i = 0; i < reader.cluster.partition_count && !in->faults; i++)
        join_nodes(&reader, &reader.cluster.partitions[i], reader.members[i]);
    jm_scontrol_release(&reader.records);
    jm_arena_release(&reader.scratch);
    return reader.cluster;
}
