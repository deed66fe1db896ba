/* Asking slurmrestd how jobs stand, and whether a send arrived. */
#include <sys/wait.h>
#include <time.h>

#include "record/read.h"
#include "systems/slurm/rest.h"
#include "systems/slurm/slurm.h"

enum { LISTS_STATES = 40 }; /* the first version with jobs/state */

static json_t *get_jobs(struct jm_target *target, const char *path, struct jm_error *err)
{
    return jm_rest_get(target, path, "jobs", err);
}

static int64_t number_in(const json_t *job, enum jm_slurm_member member)
{
    return jm_slurm_json_number(jm_slurm_json_member(job, member));
}

static struct jm_str number_of(const json_t *job, struct jm_arena *arena)
{
    int64_t array = number_in(job, JM_SLURM_JSON_ARRAY);

    return jm_str_of(
        jm_arena_printf(arena, "%" PRId64, array > 0 ? array : jm_json_get_int(job, "job_id")));
}

const char *jm_rest_job_id(const json_t *job, struct jm_arena *arena)
{
    struct jm_str tasks = jm_slurm_json_tasks(job, arena);
    const char *number = number_of(job, arena).p;
    int64_t task = number_in(job, JM_SLURM_JSON_TASK);

    if (tasks.n)
        return jm_arena_printf(arena, "%s_[%.*s]", number, JM_STR_ARG(tasks));
    return task >= 0 ? jm_arena_printf(arena, "%s_%" PRId64, number, task) : number;
}

/* The job's comment and directory, with no status yet. */
static struct jm_row identity_of(const struct jm_target *target, const json_t *job)
{
    const struct jm_rest *rest = target->state;
    int64_t submit_time = number_in(job, JM_SLURM_JSON_SUBMITTED);

    return (struct jm_row){
        .comment = jm_slurm_json_text(job, JM_SLURM_JSON_COMMENT),
        .dir = jm_slurm_json_text(job, JM_SLURM_JSON_DIRECTORY),
        .is_users = jm_str_is(jm_slurm_json_text(job, JM_SLURM_JSON_USER), rest->user),
        .submit_time = JM_MAX(submit_time, 0),
    };
}

/* No version can select by user or comment, so this takes everyone's jobs. */
static int look(struct jm_target *target, struct jm_send *send, struct jm_lookup *lookup,
                struct jm_str *number, struct jm_error *err)
{
    json_t *jobs = get_jobs(target, "slurm/jobs", err), *job;
    size_t i;

    (void)lookup;
    if (!jobs)
        return -1;
    json_array_foreach (jobs, i, job) {
        struct jm_row row = identity_of(target, job);
        if (!number->n && jm_shows_mark(send->mark, row.comment, row.dir))
            *number = number_of(job, send->arena);
    }
    json_decref(jobs);
    return 0;
}

int jm_rest_find(struct jm_target *target, struct jm_send *send, struct jm_error *err)
{
    return jm_scheduler_find(
        target, send,
        (struct jm_lookup){look, &jm_slurm_ids, JM_SLURM_USUAL_TIMEOUT_S, JM_SLURM_USUAL_MEMORY_S},
        err);
}

static void read_times(const json_t *job, struct jm_job_status *status)
{
    int64_t start = jm_slurm_json_number(json_object_get(job, "start_time"));
    int64_t end = jm_has_ended(status->state)
                      ? jm_slurm_json_number(json_object_get(job, "end_time"))
                      : time(NULL);

    if (start > 0 && jm_is_waiting(status->state))
        status->start_time = start;
    else if (start > 0 && end >= start)
        status->elapsed_s = end - start;
}

struct jm_job_status jm_rest_job_status(const json_t *job, struct jm_arena *arena)
{
    json_t *end = json_object_get(job, "exit_code"), *by = json_object_get(end, "signal");
    int64_t code = jm_slurm_json_number(json_object_get(end, "return_code"));
    int64_t signal =
        jm_slurm_json_number(json_object_get(by, json_object_get(by, "id") ? "id" : "signal_id"));
    int64_t wait_status = jm_slurm_json_number(end); /* up to v0.0.39, as wait() gives it */
    int64_t minutes = number_in(job, JM_SLURM_JSON_MINUTES);

    if (wait_status >= 0) {
        code = WEXITSTATUS((int)wait_status);
        signal = WTERMSIG((int)wait_status);
    }
    struct jm_job_status status = jm_slurm_job_status(jm_slurm_json_text(job, JM_SLURM_JSON_STATE),
                                                      jm_slurm_json_text(job, JM_SLURM_JSON_REASON),
                                                      jm_exit_code(code, signal), arena);
    status.wall_time_s = minutes > 0 && minutes < INT32_MAX ? minutes * 60 : JM_UNSET;
    status.memory_bytes =
        jm_slurm_size(jm_slurm_tres(jm_str_of(jm_json_get_text(job, "tres_req_str")), "mem"));
    status.cpus = jm_slurm_json_number(json_object_get(job, "cpus"));
    status.submit_time = number_in(job, JM_SLURM_JSON_SUBMITTED);
    status.name = jm_arena_str(arena, jm_str_of(jm_json_get_text(job, "name")));
    status.user = jm_arena_str(arena, jm_slurm_json_text(job, JM_SLURM_JSON_USER));
    status.queue = jm_arena_str(arena, jm_str_of(jm_json_get_text(job, "partition")));
    read_times(job, &status);
    jm_slurm_note_hosts(&status, jm_str_of(jm_json_get_text(job, "nodes")));
    return status;
}

/* Before jobs/state, nothing tells which tasks a cut list has left out. Each task that lies beyond
 * the part that is LISTED, and has no record of its own, is taken to wait. */
static void add_asked_tasks(struct jm_answers *answers, const struct jm_query *query,
                            struct jm_str number, struct jm_str listed, const struct jm_row *row)
{
    const char *comma = memrchr(listed.p, ',', listed.n);
    struct jm_range last = {.last = -1};
    int64_t task;

    listed = jm_str_range(listed.p, comma ? comma : listed.p); /* the last range may be cut */
    jm_slurm_add_tasks(answers, number, listed, row);
    for (struct jm_str item; jm_str_cut(&listed, ',', &item);)
        jm_range_read(item, &last);
    for (size_t i = 0; i < query->count; i++) {
        struct jm_str id = jm_str_of(query->jobs[i]->id);
        if (id.n > number.n && jm_str_same(jm_leading_number(id), number) &&
            !jm_map_get(&answers->rows, id) && jm_str_int(jm_str_after(id, number.n + 1), &task) &&
            task > last.last)
            jm_answers_add(answers, id, row);
    }
}

/* Slurm cuts a long list of waiting tasks, and ends it with "...". Give ROW to all of them. */
static int add_cut_tasks(struct jm_target *target, struct jm_answers *answers,
                         const struct jm_query *query, struct jm_str number, struct jm_str listed,
                         const struct jm_row *row, struct jm_error *err)
{
    json_t *tasks, *task;
    size_t i;

    if (((const struct jm_rest *)target->state)->api < LISTS_STATES) {
        add_asked_tasks(answers, query, number, listed, row);
        return 0;
    }
    tasks = get_jobs(
        target,
        jm_arena_printf(&answers->arena, "slurm/jobs/state/?job_id=%.*s", JM_STR_ARG(number)), err);
    if (!tasks)
        return -1;
    json_array_foreach (tasks, i, task) {
        struct jm_str id = jm_str_of(jm_json_get_text(task, "job_id"));
        const char *open = jm_str_chr(id, '[');
        if (open)
            jm_slurm_add_tasks(answers, number,
                               jm_str_before(jm_str_range(open + 1, jm_str_end(id)), ']'), row);
        else if (id.n > number.n && !jm_map_get(&answers->rows, id))
            jm_answers_add(answers, id, row);
    }
    json_decref(tasks);
    return 0;
}

static int add_jobs(struct jm_target *target, const char *path, struct jm_answers *answers,
                    const struct jm_query *query, bool only_own, struct jm_error *err)
{
    json_t *jobs = get_jobs(target, path, err), *job;
    int result = 0;
    size_t i;

    if (!jobs)
        return -1;
    /* Waiting tasks come second, so that a cut list does not take in those that have a record. */
    for (int waiting = 0; waiting < 2; waiting++) {
        json_array_foreach (jobs, i, job) {
            struct jm_str tasks = jm_slurm_json_tasks(job, &answers->arena);
            if (waiting != (tasks.n > 0))
                continue;
            struct jm_str number = number_of(job, &answers->arena);
            int64_t task = number_in(job, JM_SLURM_JSON_TASK);
            struct jm_row read = identity_of(target, job);
            if (only_own && !read.is_users)
                continue;
            read.status = jm_rest_job_status(job, query->arena);
            /* The accounting lags: a job that the controller lacks is not alive. */
            if (jm_str_starts(jm_str_of(path), "slurmdb") && !jm_has_ended(read.status.state))
                continue;
            const struct jm_row *row = jm_answers_keep(answers, &read);
            if (!tasks.n && task >= 0)
                tasks = jm_str_of(jm_arena_printf(&answers->arena, "%" PRId64, task));
            if (jm_str_ends(tasks, "..."))
                result |= add_cut_tasks(target, answers, query, number, tasks, row, err);
            else if (tasks.n)
                jm_slurm_add_tasks(answers, number, tasks, row);
            else
                jm_answers_add(answers, number, row);
        }
    }
    json_decref(jobs);
    return result;
}

/* Ask SERVICE, "slurm" or "slurmdb", about the jobs that are still unknown. */
static int ask(struct jm_target *target, const char *service, struct jm_answers *answers,
               struct jm_query *query, struct jm_error *err)
{
    struct jm_list numbers = jm_unanswered_numbers(query, &answers->arena);
    int result = 0;

    for (size_t i = 0; result == 0 && i < numbers.count; i++)
        result = add_jobs(target,
                          jm_arena_printf(&answers->arena, "%s/job/%s", service, numbers.items[i]),
                          answers, query, false, err);
    jm_answers_give(answers, query);
    return result;
}

int jm_rest_status(struct jm_target *target, struct jm_query *query, struct jm_error *err)
{
    struct jm_answers answers = {0};
    struct jm_error ignored = {0};
    int result = ask(target, "slurm", &answers, query, err);

    if (result == 0) {
        bool has_accounting = ask(target, "slurmdb", &answers, query, &ignored) == 0;
        jm_answers_give_arrays(&answers, query, has_accounting ? 0 : JM_SLURM_USUAL_MEMORY_S);
    }
    jm_error_clear(&ignored);
    jm_arena_release(&answers.arena);
    return result;
}

/* The controller cannot select by user, and only it knows the jobs that have just come. */
int jm_rest_list_own(struct jm_target *target, int64_t since, struct jm_answers *answers,
                     struct jm_arena *arena, struct jm_error *err)
{
    const struct jm_query none = {.arena = arena};
    struct jm_error ignored = {0};

    if (add_jobs(target, "slurm/jobs", answers, &none, true, err) < 0)
        return -1;
    if (since != JM_UNSET)
        add_jobs(target,
                 jm_arena_printf(arena, "slurmdb/jobs?users=%s&start_time=%" PRId64,
                                 ((const struct jm_rest *)target->state)->user, since),
                 answers, &none, true, &ignored);
    jm_error_clear(&ignored);
    return 0;
}
