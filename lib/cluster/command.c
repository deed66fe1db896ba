/* Running a scheduler's commands, and sorting out what they answer. */
#include <unistd.h>

#include "base/input.h"
#include "base/out.h"
#include "cluster/scheduler.h"

enum {
    DRY_RUN_TIMEOUT_S = 3,
    SUBMIT_PATIENCE = 5, /* times a query's: giving up leaves jobs in doubt */
    IDS_IN_A_COMMAND = 4000,
    LONGEST_MESSAGE = 1000,
};

/* TARGET's environment, less the variables that would hide jobs from a query, or change what a
 * submission means or what it answers. The place is chosen by an option. */
static const char *const *environment(const struct jm_target *target, bool for_jobs,
                                      struct jm_arena *arena)
{
    static const char *const not_for_jobs[] = {"SLURM_CLUSTERS=",
                                               "SBATCH_ARRAY_INX=",
                                               "SBATCH_WAIT=",
                                               "BSUB_QUIET",
                                               "BSUB_STDERR=",
                                               "BSUB_BLOCK=",
                                               NULL};
    static const char *const not_in_queries[] = {"SQUEUE_",
                                                 "SACCT_",
                                                 "SLURM_CLUSTERS=",
                                                 "SCANCEL_",
                                                 "SLURM_BITSTR_LEN=",
                                                 "SLURM_TIME_FORMAT=",
                                                 "LSB_HMS_TIME_FORMAT=",
                                                 NULL};
    struct jm_list kept =
        jm_target_environment(target, for_jobs ? not_for_jobs : not_in_queries, arena);

    if (!for_jobs) {
        jm_list_add(&kept, arena, "SLURM_BITSTR_LEN=0"); /* or an array's ranges are cut */
        jm_list_add(&kept, arena, "SLURM_TIME_FORMAT=%s");
        jm_list_add(&kept, arena, "LSB_HMS_TIME_FORMAT=N"); /* whatever lsf.conf says */
    }
    return kept.items;
}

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
    while (*++argv)
        jm_list_add(&routed, arena, *argv);
    return routed.items;
}

/* The lines of TEXT as one. */
static const char *one_line(struct jm_str text, struct jm_arena *arena)
{
    struct jm_list lines = {0};
    struct jm_str line;

    text.n = JM_MIN(text.n, LONGEST_MESSAGE);
    while (jm_str_cut(&text, '\n', &line))
        if (jm_str_trim(line).n)
            jm_list_add_once(&lines, arena, jm_arena_copy(arena, jm_str_trim(line)));
    return jm_list_join(&lines, arena, "; ");
}

static int fail_in_its_words(const char *command, const struct jm_outcome *outcome,
                             enum jm_status status, struct jm_error *err)
{
    struct jm_arena arena = {0};
    const char *words =
        one_line(jm_buf_str(outcome->err.n ? &outcome->err : &outcome->out), &arena);

    if (outcome->timed_out)
        jm_fail(err, status, "%s did not answer in time (see JM_TIMEOUT)%s%s", command,
                *words ? ": " : "", words);
    else if (!*words)
        jm_fail(err, status, "%s ended with status %d and no word", command, outcome->code);
    else if (jm_str_starts(jm_str_of(words), command))
        jm_fail(err, status, "%s", words);
    else
        jm_fail(err, status, "%s: %s", command, words);
    jm_arena_release(&arena);
    return -1;
}

/* Settle SEND after a submit command that gave no number, and fail in the command's own words. */
static int fail_send(const struct jm_batch_commands *scheduler, struct jm_send *send,
                     const char *command, struct jm_outcome *outcome, struct jm_error *err)
{
    enum { SIGNALLED = 128, GAVE_UP = 255 };
    bool refused = scheduler->is_refusal(outcome) && !outcome->timed_out && outcome->code &&
                   (outcome->code < SIGNALLED || outcome->code == GAVE_UP);
    enum jm_status status = refused ? JM_NO : JM_IO;

    if (refused)
        jm_send_unsent(send);
    send->too_large = refused && scheduler->limits_submissions(jm_buf_str(&outcome->err));
    for (const char *const *sign = scheduler->unreachable; *sign; sign++)
        if (jm_str_find(jm_buf_str(&outcome->err), *sign))
            status = JM_IO;
    return fail_in_its_words(command, outcome, status, err);
}

int jm_scheduler_send(struct jm_target *target, struct jm_send *send, struct jm_error *err)
{
    const struct jm_batch_commands *scheduler = target->type->scheduler;
    struct jm_command command = {.environment = environment(target, true, send->arena),
                                 .directory = send->dir,
                                 .timeout_s = SUBMIT_PATIENCE * jm_timeout_s()};
    struct jm_outcome outcome;

    if (scheduler->describe(target, send, &command, err) < 0) {
        jm_send_unsent(send);
        return -1;
    }
    command.argv = jm_scheduler_route(target, command.argv, send->arena);
    int result = jm_send_run(send, command, &outcome, err);
    struct jm_str rest = jm_buf_str(&outcome.out), line, number = {0};
    /* A site's wrapper may print more. */
    while (!number.n && jm_str_cut(&rest, '\n', &line))
        number = scheduler->number_in(line);
    if (number.n) {
        jm_scheduler_sent(send, number, scheduler->ids);
        jm_scheduler_relay(target, jm_buf_str(&outcome.err));
    } else if (result == 0) {
        result = fail_send(scheduler, send, command.argv[0], &outcome, err);
    }
    jm_outcome_release(&outcome);
    return result;
}

void jm_scheduler_relay(struct jm_target *target, struct jm_str text)
{
    struct jm_map *said = &target->relayed;

    if (!jm_str_trim(text).n || said->count >= JM_MAX_MESSAGES || jm_map_get(said, text))
        return;
    *jm_map_slot(said, &target->arena, text) = target;
    jm_say("note: %s says: %s", target->name, one_line(text, &target->arena));
}

static int run_query(const struct jm_target *target, const char *const *argv,
                     struct jm_outcome *outcome, struct jm_error *err)
{
    struct jm_arena arena = {0};
    struct jm_command command = {jm_scheduler_route(target, argv, &arena),
                                 environment(target, false, &arena), .own_group = true};

    command.timeout_s = target->purpose == JM_TO_SHOW ? DRY_RUN_TIMEOUT_S : jm_timeout_s();
    int result = jm_run(&command, outcome, err);
    jm_arena_release(&arena);
    return result;
}

const char *jm_scheduler_ask(const struct jm_target *target, const char *const *argv,
                             const char *const *harmless, struct jm_arena *arena,
                             struct jm_error *err)
{
    struct jm_outcome outcome;
    const char *text = NULL;

    if (run_query(target, argv, &outcome, err) == 0) {
        bool answered = outcome.code == 0;
        for (; harmless && *harmless && !outcome.timed_out; harmless++)
            answered |= jm_str_find(jm_buf_str(&outcome.err), *harmless) ||
                        jm_str_find(jm_buf_str(&outcome.out), *harmless);
        if (answered)
            text = jm_arena_copy(arena, jm_buf_str(&outcome.out));
        else
            fail_in_its_words(argv[0], &outcome, JM_IO, err);
    }
    jm_outcome_release(&outcome);
    return text;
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
        result = run_query(target, argv.items, &outcome, err);
        if (result == 0 && !outcome.timed_out && assign_faults(jm_buf_str(&outcome.err), &part))
            result = clear_faults_of_ended(target, &part, err);
        else if (result == 0 && outcome.code != 0)
            result = fail_in_its_words(command, &outcome, JM_IO, err);
        jm_outcome_release(&outcome);
    }
    return result;
}
