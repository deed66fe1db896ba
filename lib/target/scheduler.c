/* Describing a send to a scheduler, and making it. */
#include "target/scheduler.h"

#include <time.h>

#include "base/process.h"
#include "base/units.h"
#include "record/read.h"
#include "target/jobdir.h"
#include "target/script.h"

enum { LONGEST_NAME = 200, SECOND_LOOK_MS = 1000 };

bool jm_scheduler_is_id(const char *id, const struct jm_id_form *form)
{
    char task[16];

    snprintf(task, sizeof task, "#%s#%s", form->open, form->close);
    return jm_id_has_form(id, "#") || jm_id_has_form(id, task);
}

void jm_scheduler_sent(struct jm_send *send, struct jm_str number, const struct jm_id_form *form)
{
    for (size_t i = 0; i < send->count; i++) {
        int64_t index = jm_task_index(&send->tasks[i].job);
        if (index == JM_UNSET && (send->count > 1 || form->always))
            index = (int64_t)(form->first + i);
        jm_task_sent(&send->tasks[i],
                     index == JM_UNSET
                         ? jm_arena_copy(send->arena, number)
                         : jm_arena_printf(send->arena, "%.*s%s%" PRId64 "%s", JM_STR_ARG(number),
                                           form->open, index, form->close));
    }
}

size_t jm_scheduler_most_jobs(const struct jm_target *target, int64_t site_limit, size_t usual)
{
    enum { MOST_IN_MEMORY = 20000 };
    int64_t setting = jm_json_get_int(target->settings, "max_array");
    int64_t most = site_limit >= 0 ? site_limit : (int64_t)usual;

    if (setting > 0)
        most = setting;

    return (size_t)JM_MIN(JM_MAX(most, 1), MOST_IN_MEMORY);
}

const char *jm_scheduler_job_name(const struct jm_send *send, const char *allowed)
{
    struct jm_str name = jm_str_of(send->tasks->job.name);
    size_t whole = name.n;

    for (size_t i = 1; i < send->count; i++) {
        const char *other = send->tasks[i].job.name;
        size_t same = 0;
        while (other && same < name.n && other[same] == name.p[same])
            same++;
        name.n = same;
    }
    while (name.n && name.n < whole && !jm_is_letter(name.p[name.n - 1]))
        name.n--;
    bool fits = name.n && name.n <= LONGEST_NAME && (!allowed || jm_is_letter(*name.p));
    for (size_t i = 0; fits && i < name.n; i++)
        fits = allowed
                   ? jm_is_letter(name.p[i]) || jm_is_digit(name.p[i]) || strchr(allowed, name.p[i])
                   : (unsigned char)name.p[i] >= ' ' && name.p[i] != '\x7f';
    return fits ? jm_arena_copy(send->arena, name) : "jm";
}

static bool names_flag(struct jm_str name, struct jm_str flag)
{
    if (jm_str_starts(name, "--") && name.n < flag.n)
        flag.n = name.n;
    return name.n == flag.n &&
           (*flag.p == '-' ? strncmp : strncasecmp)(name.p, flag.p, name.n) == 0;
}

int jm_scheduler_check_native(const struct jm_target *target, const struct jm_job *job,
                              const char *native, struct jm_str name,
                              const struct jm_clash *clashes, struct jm_error *err)
{
    const bool asked[] = {
        [JM_ALWAYS] = true,
        [JM_IF_MEMORY] = jm_job_largest_memory(job) != JM_UNSET,
        [JM_IF_TIME] = job->wall_time_s != JM_UNSET,
        [JM_IF_GPUS] = job->gpus > 0,
        [JM_IF_PLATFORM] = job->platforms.count && json_object_get(target->settings, "platforms"),
    };

    if (strpbrk(native, "\n\r"))
        return jm_fail(err, JM_USAGE, "--native takes one line: '%s'", native);
    for (const struct jm_clash *clash = clashes; clash->names; clash++) {
        struct jm_str rest = jm_str_of(clash->names), flag;
        while (asked[clash->when] && jm_str_word(&rest, &flag))
            if (names_flag(name, flag))
                return clash->instead ? jm_fail(err, JM_NO,
                                                "--native '%s' would override the job's request; "
                                                "use %s",
                                                native, clash->instead)
                                      : jm_fail(err, JM_NO,
                                                "--native '%s' would override how jm runs and "
                                                "follows the job; leave it out",
                                                native);
    }
    return 0;
}

int jm_scheduler_native_words(const char *native, struct jm_list *words, struct jm_arena *arena,
                              struct jm_error *err)
{
    struct jm_str flag = {native, strcspn(native, "= \t")};
    struct jm_str value = jm_str_trim(jm_str_after(jm_str_of(native), flag.n));

    if (*native != '-' || strspn(native, "-") == flag.n)
        return jm_fail(err, JM_USAGE,
                       "--native '%s' is no flag; give a flag and its value together, in quotes",
                       native);
    if (native[flag.n] == '=') {
        jm_list_add(words, arena, native);
        return 0;
    }
    if (value.n > 1 && strchr("'\"", *value.p) && value.p[value.n - 1] == *value.p)
        value = (struct jm_str){value.p + 1, value.n - 2};
    /* Where a value is optional, as in "--nice 5", a word of its own would name the script. */
    if (value.n && native[1] == '-') {
        jm_list_add(words, arena,
                    jm_arena_printf(arena, "%.*s=%.*s", JM_STR_ARG(flag), JM_STR_ARG(value)));
        return 0;
    }
    jm_list_add(words, arena, jm_arena_copy(arena, flag));
    if (value.n)
        jm_list_add(words, arena, jm_arena_copy(arena, value));
    return 0;
}

int jm_scheduler_show(struct jm_target *target, struct jm_send *send, struct jm_buf *text,
                      struct jm_error *err)
{
    struct jm_command command = {0};

    if (target->type->scheduler->describe(target, send, &command, err) < 0)
        return -1;
    if (!send->tasks->job.scheduler) {
        jm_buf_puts(text, "cd ");
        jm_buf_shell_word(text, send->dir);
        jm_buf_putc(text, '\n');
    }
    for (const char *const *word = jm_scheduler_route(target, command.argv, send->arena); *word;
         word++) {
        jm_buf_shell_word(text, *word);
        jm_buf_putc(text, ' ');
    }
    jm_buf_printf(text, "<<'END'\n%.*sEND\n", JM_STR_ARG(command.input));
    return 0;
}

/* A job that has started wrote its id. */
static struct jm_str traced_number(const struct jm_send *send)
{
    for (size_t i = 0; i < send->count; i++) {
        const char *id = jm_jobdir_trace(send->tasks[i].dir, JM_TRACE_ID, send->arena);
        if (id && jm_is_digit(*id))
            return jm_leading_number(jm_str_of(id));
    }
    return (struct jm_str){0};
}

int jm_scheduler_find(struct jm_target *target, struct jm_send *send, struct jm_lookup lookup,
                      struct jm_error *err)
{
    struct jm_str number = traced_number(send);

    if (!number.n && lookup.look(target, send, &lookup, &number, err) < 0)
        return -1;
    if (!number.n) {
        /* The request may still be waiting for its turn. */
        int64_t left_s = JM_MIN(send->time - time(NULL), 0) + lookup.patience_s;
        if (left_s > 2)
            jm_target_note(target, "waiting %s, in case a request is still on its way",
                           jm_duration_label(left_s).text);
        if (!jm_pause(JM_MAX(left_s, 0) * 1000 + SECOND_LOOK_MS))
            return jm_fail(err, JM_IO, "interrupted");
        if (lookup.look(target, send, &lookup, &number, err) < 0)
            return -1;
    }
    if (!number.n)
        number = traced_number(send);
    if (number.n)
        jm_scheduler_sent(send, number, lookup.form);
    else if (lookup.memory_s && !lookup.archived && time(NULL) - send->time >= lookup.memory_s)
        return jm_fail(err, JM_IO,
                       "%s has no job marked %s, but it forgets jobs %s after their end",
                       target->name, send->mark, jm_duration_label(lookup.memory_s).text);
    jm_send_unsent(send);
    return 0;
}
