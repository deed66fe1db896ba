#include "job/request.h"

#include "record/read.h"

struct jm_list jm_platform_features(const json_t *settings, const struct jm_job *job,
                                    struct jm_arena *arena)
{
    json_t *platforms = json_object_get(settings, "platforms");
    struct jm_list features = {0};

    for (size_t i = 0; i < job->platforms.count; i++) {
        const char *feature = jm_json_get_text(platforms, job->platforms.items[i]);
        if (feature && !*feature) /* any node will do for it */
            return (struct jm_list){0};
        if (feature)
            jm_list_add_once(&features, arena, feature);
    }
    return features;
}
