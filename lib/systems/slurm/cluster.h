/* A Slurm cluster's partitions and nodes, from what scontrol shows, and what they allow a job. */
#ifndef JM_SYSTEMS_SLURM_CLUSTER_H
#define JM_SYSTEMS_SLURM_CLUSTER_H

#include "base/input.h"
#include "base/list.h"
#include "base/map.h"

/* What a node has for jobs: that is, less what it keeps for the system. */
struct jm_node_shape {
    int64_t cpus, threads, sockets, gpus; /* threads in one core */
    int64_t memory_bytes;
};

struct jm_node {
    struct jm_node_shape shape;
    const struct jm_list *features; /* nodes with the same ones share the list */
    const char *name;
    struct jm_str gres;
    bool is_out; /* drained or down */
};

/* A memory limit or default: for a node or for each CPU, in bytes; 0 if there is none. */
struct jm_memory_rule {
    int64_t bytes;
    bool per_cpu;
};

/* Who may use a partition. Each is a list with commas, or NULL if there is no such rule. */
enum jm_access {
    JM_ALLOW_GROUPS,
    JM_ALLOW_HOSTS,
    JM_ALLOW_ACCOUNTS,
    JM_DENY_ACCOUNTS,
    JM_ALLOW_QOS,
    JM_DENY_QOS,
    JM_ACCESS_RULES,
};

struct jm_partition {
    const char *name, *state;
    const char *alternate; /* takes its jobs while it is closed; or NULL */
    const char *qos;       /* whose limits hold in it; or NULL */
    const char *access[JM_ACCESS_RULES];
    bool is_default, needs_reservation, is_roots, bars_root;
    bool gives_whole_nodes, counts_memory;
    bool has_default_time; /* without one, a job that asks for no time follows max_time_s */
    int64_t max_time_s, max_cpus, max_socket_cpus, max_nodes; /* may be JM_SLURM_UNLIMITED */
    int64_t min_nodes;
    struct jm_memory_rule default_memory, max_memory;
    int64_t default_gpu_bytes; /* for each GPU; 0 if there is none */

    const uint8_t *members;      /* a bit for each of the cluster's nodes */
    const struct jm_node *first; /* NULL if none of its nodes is shown */
    size_t hidden;               /* scontrol leaves out nodes that are FUTURE or powered down */
};

/* What a QOS allows one job. JM_SLURM_UNLIMITED where it sets no limit. */
enum jm_qos_limit {
    JM_QOS_TIME,
    JM_QOS_MEMORY,
    JM_QOS_CPUS,
    JM_QOS_GPUS,
    JM_QOS_NODES,
    JM_QOS_LIMITS
};
struct jm_qos {
    const char *name;
    int64_t most[JM_QOS_LIMITS];
    bool outranks_partition;      /* its limits come before those of the partition's QOS */
    bool lifts_time, lifts_nodes; /* the partition's own MaxTime and MaxNodes do not hold */
};

struct jm_cluster {
    struct jm_partition *partitions;
    struct jm_node *nodes;
    size_t partition_count, node_count;
    struct jm_list features; /* of all its nodes */
    struct jm_map qos;       /* by name; empty if no limits are enforced or known */
    bool any_outranks, enforces_limits;
    int release; /* 2411 for 24.11; 0 if it is not shown */
};

/* Read the text of scontrol show partition, show node and, for the limits that partitions inherit,
 * show config, in any order. What is missing or malformed is a fault of IN. */
struct jm_cluster jm_cluster_read(struct jm_input *in, struct jm_arena *arena);

/* For sacctmgr, and the reader of what it then prints. */
#define JM_QOS_FORMAT "format=Name,Flags,MaxWall,MaxTRES,MaxTRESPU,MaxTRESPA,GrpTRES"
void jm_cluster_read_qos(struct jm_cluster *cluster, struct jm_str text, struct jm_arena *arena);

/* The QOS whose LIMIT holds for a job of the QOS NAME (may be NULL) in PARTITION; NULL if none
 * does. */
const struct jm_qos *jm_qos_in_force(const struct jm_cluster *cluster,
                                     const struct jm_partition *partition, const char *name,
                                     enum jm_qos_limit limit);

static inline bool jm_partition_has(const struct jm_partition *partition, size_t node)
{
    return partition->members[node / 8] >> node % 8 & 1;
}

/* partition.c: the rules, each as it was seen on a running Slurm. */

/* The first of CLUSTER's partitions that is among the comma-separated NAMES; or NULL. */
const struct jm_partition *jm_partition_named(const struct jm_cluster *cluster, const char *names);

/* What a job brings along beside its request. The text may be NULL. */
struct jm_applicant {
    const char *account, *qos;
    bool has_reservation, is_root;
    bool is_queued; /* Slurm has taken it already */
};

/* Why PARTITION starts no job for APPLICANT, or NULL. */
const char *jm_partition_fault(const struct jm_partition *partition,
                               const struct jm_applicant *applicant, struct jm_arena *arena);

/* Add to CAVEATS what may still keep that job out, each to follow the partition's name. */
void jm_partition_caveats(const struct jm_partition *partition,
                          const struct jm_applicant *applicant, struct jm_list *caveats,
                          struct jm_arena *arena);

/* The most that one job can have on a node of some shape. */
struct jm_allowance {
    int64_t cpus, memory_bytes, gpus;
    int64_t default_cpus; /* of a job that asks for no memory; JM_SLURM_UNLIMITED for all */
    bool has_whole_node;
};

struct jm_allowance jm_partition_allowance(const struct jm_cluster *cluster,
                                           const struct jm_partition *partition,
                                           const struct jm_node_shape *shape);

/* Whether a node with these FEATURES meets CONSTRAINT: names joined by & , | and parentheses. */
bool jm_constraint_holds(struct jm_str constraint, const struct jm_list *features);

#endif
