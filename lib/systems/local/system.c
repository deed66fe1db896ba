#include "systems/system.h"

const struct jm_system jm_local_system = {
    .name = "local",
    .settings = (const struct jm_setting[]){{"host", .connects = true}, {0}},
};
