#include "systems/system.h"

const struct jm_system jm_diracx_system = {
    .name = "diracx",
    .settings =
        (const struct jm_setting[]){{"url", .connects = true}, {"owner", .connects = true}, {0}},
};
