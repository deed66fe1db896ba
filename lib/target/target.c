#include "target/target.h"

#include <unistd.h>

#include "base/out.h"
#include "base/units.h"
#include "record/read.h"

#define USUAL_TIMEOUT "60s"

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
        result = jm_run(&command, outcome, err);
        close(inherited);
    }
    if (result < 0)
        jm_send_unsent(send);
    return result;
}

void jm_send_unsent(struct jm_send *send)
{
    for (size_t i = 0; i < send->count; i++)
        if (send->tasks[i].fate == JM_DOUBTFUL)
            send->tasks[i].fate = JM_UNSENT;
}

int jm_tracked_fault(struct jm_tracked *job, struct jm_arena *arena, struct jm_error *err)
{
    if (err->status != JM_NO)
        return -1;
    job->fault = jm_arena_strdup(arena, err->message);
    jm_error_clear(err);
    return 0;
}

int jm_timeout_s(void)
{
    static int64_t seconds;
    struct jm_str text = jm_str_of(jm_getenv("JM_TIMEOUT", USUAL_TIMEOUT));

    if (!seconds &&
        ((!jm_str_int(text, &seconds) && jm_duration_parse(text, &seconds)) || seconds < 1)) {
        jm_say("JM_TIMEOUT is not a duration such as 90s or 5m; waiting " USUAL_TIMEOUT);
        jm_duration_parse(jm_str_of(USUAL_TIMEOUT), &seconds);
    }
    return (int)JM_MIN(seconds, JM_DAY_S);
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
