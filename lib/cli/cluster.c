#include "cli/cli.h"

#include "systems/htcondor/htcondor.h"
#include "systems/slurm/pool.h"

struct jm_pool *jm_cli_cluster(const char *path, const json_t *slurm,
                               const struct jm_resource_filter *selection)
{
    struct jm_command scontrol = {(const char *[]){"scontrol", NULL}};
    enum jm_status status = JM_OK;
    struct jm_error err = {0};
    struct jm_pool *pool;
    struct jm_input in;

    if (strcmp(path, "live") == 0) {
        pool = slurm ? jm_pool_of_live_slurm(slurm, selection, scontrol, &err)
                     : jm_pool_of_live_slots((struct jm_command){0}, selection, &err);
    } else {
        jm_input_open(&in, path, NULL);
        pool = slurm ? jm_pool_of_partitions(&in, slurm, selection, &err)
                     : jm_pool_of_slots(&in, selection, &err);
        status = jm_input_close(&in);
    }
    if (err.status || status) {
        jm_pool_free(pool);
        exit(err.status ? jm_cli_fail(&err) : jm_cli_exit(status));
    }
    return pool;
}
