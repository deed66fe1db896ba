/* slurmrestd's partitions and nodes, put as scontrol would show them, so that one reader serves
 * both. */
#include <ctype.h>

#include "record/read.h"
#include "systems/slurm/pool.h"
#include "systems/slurm/rest.h"
#include "systems/slurm/slurm.h"

struct key {
    const char *name;     /* scontrol's; NULL ends a list */
    const char *paths[2]; /* to its value, in the newer versions and in v0.0.38 */
    const char *otherwise;
};

static const struct key partition_keys[] = {
    {"PartitionName", {"name"}},
    {"Nodes", {"nodes.configured", "nodes"}},
    {"State", {"partition.state", "state"}, "UP"},
    {"MaxTime", {"maximums.time", "max_time_limit"}, "UNLIMITED"},
    {"MaxNodes", {"maximums.nodes", "maximum_nodes_per_job"}},
    {"MinNodes", {"minimums.nodes", "min nodes per job"}},
    {"MaxCPUsPerNode", {"maximums.cpus_per_node", "maximum_cpus_per_node"}},
    {"MaxCPUsPerSocket", {"maximums.cpus_per_socket"}},
    {"DefMemPerCPU", {"defaults.partition_memory_per_cpu", "default_memory_per_cpu"}},
    {"DefMemPerNode", {"defaults.partition_memory_per_node", "default_memory_per_node"}},
    {"MaxMemPerCPU", {"maximums.partition_memory_per_cpu", "maximum_memory_per_cpu"}},
    {"MaxMemPerNode",
     {"maximums.partition_memory_per_node", "maximum_memory_per_node"},
     "UNLIMITED"},
    {"AllowAccounts", {"accounts.allowed", "allowed_accounts"}},
    {"DenyAccounts", {"accounts.deny", "denied_accounts"}},
    {"AllowQos", {"qos.allowed", "allowed_qos"}},
    {"DenyQos", {"qos.deny", "denied_qos"}},
    {0},
};

static const struct key node_keys[] = {
    {"NodeName", {"name"}},
    {"CPUTot", {"cpus"}, "0"},
    {"CPUEfctv", {"effective_cpus"}},
    {"Sockets", {"sockets"}},
    {"ThreadsPerCore", {"threads"}, "1"},
    {"RealMemory", {"real_memory"}, "0"},
    {"MemSpecLimit", {"specialized_memory"}},
    {"AvailableFeatures", {"features"}},
    {"Gres", {"gres"}},
    {"Version", {"version", "slurmd_version"}},
    {"State", {"state"}, "IDLE"},
    {0},
};

static const json_t *value_at(const json_t *object, const char *path)
{
    struct jm_str rest = jm_str_of(path), name;

    while (jm_str_cut(&rest, '.', &name))
        object = json_object_getn(object, name.p, name.n);
    return path ? object : NULL;
}

/* Add VALUE, a number, a word or a list of words with JOINT between them, if it is set. */
static void add_value(struct jm_buf *text, const json_t *value, char joint)
{
    int64_t number = jm_slurm_json_number(value);

    if (number >= 0 && number != JM_SLURM_UNLIMITED)
        jm_buf_int(text, number);
    for (const char *c = json_string_value(value); c && *c > ' '; c++)
        jm_buf_putc(text, joint == '+' ? (char)toupper(*c) : *c);
    for (size_t i = 0; i < json_array_size(value); i++) {
        if (i)
            jm_buf_putc(text, joint);
        add_value(text, json_array_get(value, i), joint);
    }
}

static void add_record(struct jm_buf *text, const json_t *record, const struct key *keys)
{
    const json_t *flags = json_object_get(record, "state_flags"); /* of a node, in v0.0.38 */

    for (const struct key *key = keys; key->name; key++) {
        size_t before = text->n;
        jm_buf_printf(text, "%s=", key->name);
        size_t start = text->n;
        for (size_t i = 0; i < JM_LENGTH(key->paths) && text->n == start; i++)
            add_value(text, value_at(record, key->paths[i]),
                      strcmp(key->name, "State") == 0 ? '+' : ',');
        if (text->n == start && key->otherwise)
            jm_buf_puts(text, key->otherwise);
        if (text->n == start)
            text->n = before;
        else if (key[1].name)
            jm_buf_putc(text, ' ');
    }
    if (json_array_size(flags)) {
        jm_buf_putc(text, '+');
        add_value(text, flags, '+');
    }
    jm_buf_putc(text, '\n');
}

static int add_records(struct jm_target *target, const char *path, const struct key *keys,
                       struct jm_buf *text, struct jm_error *err)
{
    json_t *records = jm_rest_get(target, path, strchr(path, '/') + 1, err);

    for (size_t i = 0; i < json_array_size(records); i++)
        add_record(text, json_array_get(records, i), keys);
    json_decref(records);
    return err->status ? -1 : 0;
}

struct jm_pool *jm_rest_pool(struct jm_target *target, struct jm_error *err)
{
    struct jm_rest *rest = target->state;
    struct jm_buf text = {0};
    struct jm_input in;

    if (!rest->pool && add_records(target, "slurm/partitions", partition_keys, &text, err) == 0 &&
        add_records(target, "slurm/nodes", node_keys, &text, err) == 0) {
        jm_input_open_text(&in, "slurmrestd", jm_buf_str(&text));
        rest->pool =
            jm_pool_of_partitions(&in, target->settings, &(struct jm_resource_filter){0}, err);
        if (jm_input_close(&in))
            jm_fail(err, JM_IO, "what slurmrestd shows of the partitions cannot be used");
        if (rest->pool)
            jm_pool_send_to(rest->pool, target->purpose == JM_TO_ASK
                                            ? NULL
                                            : jm_target_setting(target, "queue"));
    }
    jm_buf_release(&text);
    return rest->pool;
}
