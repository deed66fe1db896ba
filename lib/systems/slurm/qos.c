/* The limits that a QOS sets for one job. */
#include "systems/slurm/cluster.h"
#include "systems/slurm/slurm.h"

/* One job cannot have more than its user, its account or the whole QOS may. */
static void lower_to_tres(struct jm_qos *qos, struct jm_str tres)
{
    static const char *const names[JM_QOS_LIMITS] = {[JM_QOS_MEMORY] = "mem",
                                                     [JM_QOS_CPUS] = "cpu",
                                                     [JM_QOS_GPUS] = "gres/gpu",
                                                     [JM_QOS_NODES] = "node"};

    for (enum jm_qos_limit limit = JM_QOS_MEMORY; limit < JM_QOS_LIMITS; limit++) {
        struct jm_str text = jm_slurm_tres(tres, names[limit]);
        int64_t most = limit == JM_QOS_MEMORY ? jm_slurm_size(text) : JM_UNSET;
        if ((most != JM_UNSET || (text.n && jm_str_int(text, &most))) && most >= 0)
            qos->most[limit] = JM_MIN(qos->most[limit], most);
    }
}

void jm_cluster_read_qos(struct jm_cluster *cluster, struct jm_str text, struct jm_arena *arena)
{
    for (struct jm_str line, name, flags, time, tres; jm_str_cut(&text, '\n', &line);) {
        if (!jm_str_cut(&line, '|', &name) || !jm_str_cut(&line, '|', &flags) ||
            !jm_str_cut(&line, '|', &time))
            continue;
        struct jm_qos *qos = *jm_map_slot(&cluster->qos, arena, name) =
            jm_arena_alloc(arena, sizeof *qos);
        *qos = (struct jm_qos){jm_arena_copy(arena, name),
                               .outranks_partition = jm_str_find(flags, "OverPartQOS"),
                               .lifts_time = jm_str_find(flags, "PartitionTimeLimit"),
                               .lifts_nodes = jm_str_find(flags, "PartitionMaxNodes")};
        for (enum jm_qos_limit limit = 0; limit < JM_QOS_LIMITS; limit++)
            qos->most[limit] = JM_SLURM_UNLIMITED;
        if (jm_slurm_time(time) != JM_UNSET)
            qos->most[JM_QOS_TIME] = jm_slurm_time(time);
        while (jm_str_cut(&line, '|', &tres))
            lower_to_tres(qos, tres);
        cluster->any_outranks |= qos->outranks_partition;
    }
}

const struct jm_qos *jm_qos_in_force(const struct jm_cluster *cluster,
                                     const struct jm_partition *partition, const char *name,
                                     enum jm_qos_limit limit)
{
    const struct jm_qos *own = name ? jm_map_get(&cluster->qos, jm_str_of(name)) : NULL;
    const struct jm_qos *shared =
        partition->qos ? jm_map_get(&cluster->qos, jm_str_of(partition->qos)) : NULL;
    bool own_first = own && own->outranks_partition;
    const struct jm_qos *const order[] = {own_first ? own : shared, own_first ? shared : own};

    if (!name && cluster->any_outranks) /* the user's default may be such a one */
        return NULL;
    for (size_t i = 0; i < JM_LENGTH(order); i++)
        if (order[i] && order[i]->most[limit] != JM_SLURM_UNLIMITED)
            return order[i];
    return NULL;
}
