/* Running a scheduler's commands, and sorting out what they answer. */
#include <unistd.h>

#include "base/out.h"
#include "target/scheduler.h"

enum {
    DRY_RUN_TIMEOUT_S = 3,
    SUBMIT_PATIENCE = 5, /* times a query's: giving up leaves jobs in doubt */
    IDS_IN_A_COMMAND = 4000,
};

const char *const *jm_scheduler_route(const struct jm_target *target, const char *const *argv,
                                      struct jm_arena *arena)
{
    const char *option = target->type->scheduler->place_option;
    struct jm_list routed = {0};

    if (!option || !target->is_remote)
        return argv;
    jm_list_add(&routed, arena, *argv);
    jm_list_add(&routed, arena, option);
    jm_list_add(&routed, arena, jm_target_place(target));
    jm_list_add_all(&routed, arena, argv + 1);
    return routed.items;
}

/* Settle SEND after a submit command that gave no number, and fail in the command's own words. */
static int fail_send(const struct jm_batch_commands *scheduler, struct jm_send *send,
                     const struct jm_outcome *outcome, struct jm_error *err)
{
    enum { SIGNALLED = 128, GAVE_UP = 255 };
    bool refused = scheduler->is_refusal(outcome) && !outcome->timed_out && outcome->code &&
                   (outcome->code < SIGNALLED || outcome->code == GAVE_UP);

    if (refused)
        jm_send_unsent(send);
    send->too_large = refused && (jm_str_has_any(outcome->err, scheduler->too_many_jobs) ||
                                  jm_str_has_any(outcome->out, scheduler->too_many_jobs));
    bool is_about_jobs = refused && !jm_str_has_any(outcome->err, scheduler->unreachable);
    return jm_outcome_fail(outcome, is_about_jobs ? JM_NO : JM_IO, err);
}

int jm_scheduler_send(struct jm_target *target, struct jm_send *send, struct jm_error *err)
{
    const struct jm_batch_commands *scheduler = target->type->scheduler;
    struct jm_command command = {
        .environment = jm_target_environment(target, scheduler->not_for_jobs, send->arena).items,
        /* A script is sent from the user's directory. */
        .directory = send->tasks->job.scheduler ? NULL : send->dir,
        .timeout_s = SUBMIT_PATIENCE * jm_timeout_s()};
    struct jm_outcome outcome;

    if (scheduler->describe(target, send, &command, err) < 0) {
        jm_send_unsent(send);
        return -1;
    }
    command.argv = jm_scheduler_route(target, command.argv, send->arena);
    int result = jm_send_run(send, command, &outcome, err);
    struct jm_str rest = outcome.out, line, number = {0};
    /* A site's wrapper may print more. */
    while (!number.n && jm_str_cut(&rest, '\n', &line))
        number = scheduler->number_in(line);
    if (number.n) {
        jm_scheduler_sent(send, number, scheduler->ids);
        jm_scheduler_relay(target, outcome.err);
    } else if (result == 0) {
        result = fail_send(scheduler, send, &outcome, err);
    }

    return result;
}

void jm_scheduler_relay(struct jm_target *target, struct jm_str text)
{
    struct jm_map *said = &target->relayed;

    if (!jm_str_trim(text).n || said->count >= JM_MAX_MESSAGES || jm_map_get(said, text))
        return;
    *jm_map_slot(said, &target->arena, text) = target;
    jm_say("note: %s says: %s", target->name, jm_one_line(text, &target->arena));
}

static bool has_time_zone(const struct jm_list *environment)
{
    for (size_t i = 0; i < environment->count; i++)
        if (jm_str_starts(jm_str_of(environment->items[i]), "TZ="))
            return true;
    return false;
}

struct jm_command jm_scheduler_query(const struct jm_target *target, const char *const *argv,
                                     struct jm_arena *arena)
{
    const struct jm_batch_commands *scheduler = target->type->scheduler;
    struct jm_list environment = jm_target_environment(target, scheduler->not_in_queries, arena);

    jm_list_add_all(&environment, arena, scheduler->in_queries);
    if (scheduler->prints_many_times && !has_time_zone(&environment))
        jm_list_add(&environment, arena, "TZ=:/etc/localtime");
    return (struct jm_command){jm_scheduler_route(target, argv, arena), environment.items,
                               .own_group = true};
}

const char *jm_scheduler_ask(const struct jm_target *target, const char *const *argv,
                             const char *const *harmless, struct jm_arena *arena,
                             struct jm_error *err)
{
    struct jm_command command = jm_scheduler_query(target, argv, arena);

    if (target->purpose == JM_TO_SHOW)
        command.timeout_s = JM_MIN(DRY_RUN_TIMEOUT_S, jm_timeout_s());
    return jm_ask(command, harmless, arena, err);
}

struct jm_str jm_scheduler_parameter(const char *listing, const char *name)
{
    struct jm_str rest = jm_str_of(listing), line, key, value;

    while (jm_str_cut(&rest, '\n', &line))
        if (jm_str_cut(&line, '=', &key) && line.p && jm_str_is(jm_str_trim(key), name) &&
            jm_str_word(&line, &value))
            return value;
    return (struct jm_str){0};
}

int64_t jm_scheduler_number(const char *listing, const char *name, int64_t fallback)
{
    int64_t number;

    return jm_str_int(jm_scheduler_parameter(listing, name), &number) && number >= 0
               ? JM_MIN(number, INT32_MAX)
               : fallback;
}

struct jm_list jm_scheduler_part(const struct jm_list *list, size_t at)
{
    if (at >= list->count)
        return (struct jm_list){0};
    return (struct jm_list){list->items + at, JM_MIN(list->count - at, IDS_IN_A_COMMAND)};
}

/* Give each job that a line of TEXT names that line as its fault; false if there is none. */
static bool assign_faults(struct jm_str text, struct jm_query *query)
{
    struct jm_map lines = {0};
    struct jm_str line;
    bool any = false;

    while (jm_str_cut(&text, '\n', &line)) {
        char *copy = jm_arena_copy(query->arena, jm_str_trim(line));
        for (const char *c = copy; *(c += strcspn(c, "0123456789"));) {
            struct jm_str id = {c, strspn(c, "0123456789_.[]")};
            c += id.n;
            id.n -= jm_str_ends(id, ".");
            *jm_map_slot(&lines, query->arena, id) = copy;
        }
    }
    for (size_t i = 0; i < query->count; i++) {
        query->jobs[i]->fault = jm_map_get(&lines, jm_str_of(query->jobs[i]->id));
        any |= query->jobs[i]->fault != NULL;
    }
    return any;
}

/* A job that ended by itself just before the kill is no fault. */
static int clear_faults_of_ended(struct jm_target *target, struct jm_query *query,
                                 struct jm_error *err)
{
    for (size_t i = 0; i < query->count; i++)
        query->jobs[i]->status = jm_job_status_of(JM_UNKNOWN);
    if (target->type->status(target, query, err) < 0)
        return -1;
    for (size_t i = 0; i < query->count; i++)
        if (jm_has_ended(query->jobs[i]->status.state) && !query->jobs[i]->status.stays_queued)
            query->jobs[i]->fault = NULL;
    return 0;
}

int jm_scheduler_kill(struct jm_target *target, struct jm_query *query, struct jm_error *err)
{
    const char *command = target->type->scheduler->kill_command;
    int result = 0;

    for (size_t at = 0; result == 0 && at < query->count; at += IDS_IN_A_COMMAND) {
        struct jm_query part = {query->jobs + at, JM_MIN(query->count - at, IDS_IN_A_COMMAND),
                                query->arena};
        struct jm_list argv = {0};
        struct jm_outcome outcome;
        jm_list_add(&argv, query->arena, command);
        for (size_t i = 0; i < part.count; i++)
            jm_list_add(&argv, query->arena, part.jobs[i]->id);
        result = jm_run(jm_scheduler_query(target, argv.items, query->arena), &outcome,
                        query->arena, err);
        if (result == 0 && !outcome.timed_out && assign_faults(outcome.err, &part))
            result = clear_faults_of_ended(target, &part, err);
        else if (result == 0 && outcome.code != 0)
            result = jm_outcome_fail(&outcome, JM_IO, err);
    }
    return result;
}
