/* Opening the targets of selected jobs: one for each place, whatever settings sent the jobs. */
#include "record/write.h"
#include "submit/selector.h"
#include "systems/system.h"
#include "systems/targets.h"

/* A new reference to what asking needs of the settings; NULL on failure. */
static json_t *connection_of(struct jm_selector *selector, const char *name, json_t *given,
                             const char *place, struct jm_error *err)
{
    const struct jm_list *assignments = &selector->request->assignments;
    json_t *settings =
        given ? json_deep_copy(given)
              : jm_config_target(selector->request->config, name, &(struct jm_list){0}, err);
    bool sound = settings && jm_settings_check(settings, err) == 0;

    if (sound && place)
        json_object_set_new(settings, jm_target_type_of(settings)->place_key, jm_json_text(place));
    for (size_t i = 0; sound && i < assignments->count; i++)
        sound = jm_settings_assign(settings, assignments->items[i], err) == 0;
    json_t *connection = sound ? jm_settings_connection(settings) : NULL;
    json_object_del(connection, "owner"); /* anybody may ask */
    json_decref(settings);
    return connection;
}

/* Where the selector keeps the target for these words and SETTINGS, any of which may be NULL. */
static void **slot_for(struct jm_selector *selector, const char *name, const char *place,
                       const json_t *settings)
{
    struct jm_buf key = {0};

    jm_buf_printf(&key, "%s\n%s\n", name ? name : "", place ? place : "");
    if (settings)
        jm_json_value(&key, settings);
    void **slot = jm_map_slot(&selector->targets, selector->arena, jm_buf_str(&key));
    jm_buf_release(&key);
    return slot;
}

/* CONNECTION is stolen. If it is NULL, ERR tells why. */
static struct jm_opened *open_new(struct jm_selector *selector, const char *name,
                                  json_t *connection, struct jm_error err)
{
    struct jm_opened *opened = jm_arena_array(selector->arena, 1, sizeof *opened);

    *opened = (struct jm_opened){
        .target = {jm_arena_strdup(selector->arena, name), connection, JM_TO_ASK,
                   .lists_requests = selector->request->explains},
        .err = err,
        .place_is_set =
            connection && json_object_get(connection, jm_target_type_of(connection)->place_key),
        .next = selector->selection->opened,
    };
    selector->selection->opened = opened;
    opened->failed = !connection || jm_target_open(&opened->target, &opened->err) < 0;
    return opened;
}

struct jm_target *jm_selector_target(struct jm_selector *selector, const char *name,
                                     json_t *settings, const char *place)
{
    struct jm_opened *opened = *slot_for(selector, name, place, settings);
    struct jm_error err = {0};

    if (opened)
        return &opened->target;
    json_t *connection = connection_of(selector, name, settings, place, &err);
    if (!connection) {
        opened = open_new(selector, name, NULL, err);
    } else {
        void **shared = slot_for(selector, NULL, NULL, connection);
        if (*shared)
            json_decref(connection);
        else
            *shared = open_new(selector, name, connection, err);
        opened = *shared;
    }
    *slot_for(selector, name, place, settings) = opened;
    return &opened->target;
}

const char *jm_selector_place(struct jm_selector *selector, const char *name)
{
    struct jm_target *target = jm_selector_target(selector, name, NULL, NULL);
    const struct jm_opened *opened = (struct jm_opened *)target;
    struct jm_error ignored = {0};

    if (opened->failed)
        return NULL;
    if (!jm_target_place(target) && !target->located && jm_target_locate(target, &ignored) == 0) {
        /* Jobs that name this place now share the target, which need not be located again. */
        json_t *connection = jm_settings_connection(target->settings);
        void **shared = slot_for(selector, NULL, NULL, connection);
        if (!*shared)
            *shared = target;
        json_decref(connection);
    }
    jm_error_clear(&ignored);
    return jm_target_place(target);
}
