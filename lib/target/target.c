#include "target/target.h"

#include <unistd.h>

#include "base/digest.h"
#include "base/out.h"
#include "record/read.h"
#include "record/write.h"

void jm_target_close(struct jm_target *target)
{
    if (target->type && target->type->close)
        target->type->close(target);
    json_decref(target->settings);
    jm_arena_release(&target->arena);
    *target = (struct jm_target){0};
}

const char *jm_target_setting(const struct jm_target *target, const char *key)
{
    return jm_json_get_text(target->settings, key);
}

const char *jm_target_place(const struct jm_target *target)
{
    return jm_target_setting(target, target->type->place_key);
}

int jm_target_locate(struct jm_target *target, struct jm_error *err)
{
    const struct jm_target_type *type = target->type;
    const char *place = jm_target_place(target);
    struct jm_error unreachable = {0};

    if (target->located || !type->here)
        return 0;
    const char *here = type->here(target, err);
    if (!place && here)
        json_object_set_new(target->settings, type->place_key, jm_json_text(here));
    target->is_remote = place && !(here && strcmp(place, here) == 0);
    target->located = !target->is_remote || (type->reach && type->reach(target, &unreachable) == 0);
    jm_error_clear(&unreachable);
    if (target->located) {
        jm_error_clear(err);
        return 0;
    }
    target->is_remote = false;
    if (!here)
        return -1;
    return jm_fail(err, JM_NO, "the jobs' %s is %s, which cannot be reached from %s; try there",
                   type->place_key, place, here);
}

struct jm_list jm_target_environment(const struct jm_target *target, const char *const *dropped,
                                     struct jm_arena *arena)
{
    struct jm_list kept = jm_environment_without(target->environment, target->secrets.items, arena);

    return jm_environment_without(kept.items, dropped, arena);
}

const char *jm_target_getenv(const struct jm_target *target, const char *name)
{
    size_t length = strlen(name);

    for (const char *const *variable = target->environment ? target->environment
                                                           : (const char *const *)environ;
         *variable; variable++)
        if (strncmp(*variable, name, length) == 0 && (*variable)[length] == '=')
            return (*variable)[length + 1] ? *variable + length + 1 : NULL;
    return NULL;
}

void jm_target_note(struct jm_target *target, const char *format, ...)
{
    void **said = jm_map_slot(&target->notes, &target->arena, jm_str_of(format));
    va_list args;

    if (*said)
        return;
    *said = target;
    va_start(args, format);
    jm_say("note: %s", jm_arena_vprintf(&target->arena, format, args));
    va_end(args);
}

bool jm_is_mark(const char *text)
{
    return jm_str_starts(jm_str_of(text), JM_MARK_PREFIX) &&
           jm_is_word(jm_str_of(jm_mark_directory(text)));
}

bool jm_id_has_form(const char *id, const char *form)
{
    enum { MOST_DIGITS = 18 };

    for (; *form; form++) {
        size_t length = *form == '#' ? strspn(id, "0123456789") : *id == *form;
        if (!length || length > MOST_DIGITS || (length > 1 && *id == '0'))
            return false;
        id += length;
    }
    return !*id;
}

int jm_send_run(struct jm_send *send, struct jm_command command, struct jm_outcome *outcome,
                struct jm_error *err)
{
    int inherited = dup(send->lock), result = -1;

    command.own_group = true;
    *outcome = (struct jm_outcome){0};
    if (inherited < 0) {
        jm_fail_errno(err, "cannot run %s", command.argv[0]);
    } else {
        result = jm_run(command, outcome, send->arena, err);
        close(inherited);
    }
    if (result < 0)
        jm_send_unsent(send);
    return result;
}

void jm_send_unsent(struct jm_send *send)
{
    for (size_t i = 0; i < send->count; i++)
        if (send->tasks[i].state == JM_DOUBTFUL)
            send->tasks[i].state = JM_UNSENT;
}

int jm_tracked_fault(struct jm_tracked *job, struct jm_arena *arena, struct jm_error *err)
{
    if (err->status != JM_NO)
        return -1;
    job->fault = jm_arena_strdup(arena, err->message);
    jm_error_clear(err);
    return 0;
}

const char *jm_state_directory(struct jm_arena *arena, struct jm_error *err)
{
    const char *state = getenv("XDG_STATE_HOME"), *home = getenv("HOME");

    if (state && *state == '/')
        return jm_arena_printf(arena, "%s/jm", state);
    if (home && *home == '/')
        return jm_arena_printf(arena, "%s/.local/state/jm", home);
    jm_fail(err, JM_USAGE, "there is no place for the journal: set HOME or XDG_STATE_HOME");
    return NULL;
}

const char *jm_mark_in(struct jm_str comment, struct jm_str dir, struct jm_arena *arena)
{
    struct jm_str name = {0}, above = {0}, next;

    /* It follows a script's own comment. */
    while (comment.n && jm_str_word(&comment, &next))
        name = next;
    if (jm_str_starts(name, JM_MARK_PREFIX) &&
        jm_is_word(jm_str_after(name, strlen(JM_MARK_PREFIX))))
        return jm_arena_copy(arena, name);
    /* A send's directory is named after its mark, and a task's lies one lower. */
    for (name.n = 0; jm_str_cut(&dir, '/', &next); name = next)
        above = name;
    if (!jm_is_word(name))
        name = above;
    return jm_is_word(name) ? jm_arena_printf(arena, JM_MARK_PREFIX "%.*s", JM_STR_ARG(name))
                            : NULL;
}
