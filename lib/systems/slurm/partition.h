/* Slurm's partitions, with the shapes of their nodes, from what scontrol shows. */
#ifndef JM_SYSTEMS_SLURM_PARTITION_H
#define JM_SYSTEMS_SLURM_PARTITION_H

#include "base/input.h"
#include "base/list.h"

/* Nodes that are alike to a job. */
struct jm_node_shape {
    int64_t cpus, threads, memory_bytes, gpus; /* threads in one core */
    struct jm_list features;
};

/* A memory limit or default: for a node or for each CPU, in bytes; 0 if there is none. */
struct jm_memory_rule {
    int64_t bytes;
    bool per_cpu;
};

struct jm_partition {
    const char *name, *state;
    bool is_default;
    const char *caveat; /* what may still keep a job waiting, to follow its name; or NULL */
    int64_t max_time_s, max_cpus; /* may be JM_SLURM_UNLIMITED */
    int64_t min_nodes, max_nodes;
    struct jm_memory_rule default_memory, max_memory;
    const struct jm_node_shape **shapes;
    size_t shape_count;
};

struct jm_partitions {
    struct jm_partition *items;
    size_t count;
};

/* Read the text of scontrol show partition, show node and, for the limits that partitions inherit,
 * show config, in any order. What is missing or malformed is a fault of IN. */
struct jm_partitions jm_partitions_read(struct jm_input *in, struct jm_arena *arena);

/* Why PARTITION starts no job of one node, or NULL. */
const char *jm_partition_fault(const struct jm_partition *partition, struct jm_arena *arena);

/* The most that one job can have on a node of SHAPE in PARTITION. */
int64_t jm_partition_cpus(const struct jm_partition *partition, const struct jm_node_shape *shape);
int64_t jm_partition_memory(const struct jm_partition *partition,
                            const struct jm_node_shape *shape);

/* The most CPUs of a job that asks for no memory, and so gets the default. */
int64_t jm_partition_default_cpus(const struct jm_partition *partition,
                                  const struct jm_node_shape *shape);

#endif
