#include "systems/system.h"
#include "systems/slurm/listing.h"
#include "systems/slurm/sbatch.h"
#include "systems/slurm/slurm.h"

#define SLURM_SETTINGS                                  \
    {"queue"}, {"account"}, {"qos"}, JM_BATCH_SETTINGS, \
    {                                                   \
        "cluster", .connects = true                     \
    }

const struct jm_system jm_slurm_system = {
    .name = "slurm",
    .settings = (const struct jm_setting[]){SLURM_SETTINGS,
                                            {"check_partition", JM_SETTING_CHOICE, "yes,no"},
                                            {0}},
    .request = jm_slurm_request,
    .listing = &jm_slurm_listing,
    .backlog = &jm_slurm_backlog,
    .languages = (const struct jm_language *const[]){&jm_sbatch_language, NULL},
    .rules = jm_sbatch_rules,
};

const struct jm_system jm_slurmrest_system = {
    .name = "slurmrest",
    .settings =
        (const struct jm_setting[]){SLURM_SETTINGS,
                                    {"url", .connects = true},
                                    {"user", .connects = true},
                                    {"ca_path", .connects = true},
                                    {"plain_http", JM_SETTING_CHOICE, "yes,no", .connects = true},
                                    {0}},
    .token_variable = "SLURM_JWT=",
    .request = jm_slurm_request,
};
