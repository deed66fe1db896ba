/* The target diracx: DiracX, through its REST interface. */
#include <sys/stat.h>
#include <time.h>

#include "base/file.h"
#include "jdl/value.h"
#include "match/pool.h"
#include "record/read.h"
#include "record/write.h"
#include "systems/dirac/gridjob.h"
#include "systems/dirac/replies.h"
#include "systems/diracx/api.h"
#include "target/answers.h"

enum { JOBS_IN_A_REQUEST = 20, IDS_IN_A_SEARCH = 5000, KILLS_AT_ONCE = 500, KILL_TRIES = 3 };

static int open_diracx(struct jm_target *target, struct jm_error *err)
{
    struct jm_diracx *diracx = target->state = jm_arena_array(&target->arena, 1, sizeof *diracx);
    const char *url = jm_target_setting(target, "url"), *authority = getenv("DIRACX_CA_PATH");
    struct jm_str address = jm_str_trim(jm_str_of(url ? url : getenv("DIRACX_URL")));

    diracx->target = target;
    diracx->jdls = json_array();
    diracx->http.ca_path = authority && *authority ? authority : NULL;
    if (target->version.major != 9) /* DiracX reads JDL as 9 does, whatever is configured */
        jm_jdl_version_parse("9", &target->version);
    address = jm_str_without_slash(address);
    if (!address.n)
        return target->purpose == JM_TO_SHOW
                   ? 0
                   : jm_fail(err, JM_USAGE,
                             "name the server in DIRACX_URL, or with --option url=URL");
    diracx->url = jm_arena_copy(&target->arena, address);
    if (strchr(diracx->url, '@'))
        return jm_fail(err, JM_USAGE, "the address of DiracX must hold no user or password");
    if (!jm_http_is_private(diracx->url))
        return jm_fail(err, JM_USAGE, "'%s' must start with https://, since a token goes there",
                       diracx->url);
    json_object_set_new(target->settings, "url", jm_json_text(diracx->url));
    return 0;
}

static void close_diracx(struct jm_target *target)
{
    struct jm_diracx *diracx = target->state;

    json_decref(diracx->jdls);
    jm_pool_free(diracx->pool);
    jm_grid_free(diracx->grid);
    jm_arena_release(&diracx->login.arena);
    jm_http_close(&diracx->http);
    jm_http_close(&diracx->store);
}

static size_t most_jobs(struct jm_target *target)
{
    (void)target;
    return JOBS_IN_A_REQUEST;
}

/* The jobs of QUERY from START on, at most MOST. */
static struct jm_query part_of(const struct jm_query *query, size_t start, size_t most)
{
    return (struct jm_query){query->jobs + start, JM_MIN(most, query->count - start), query->arena};
}

#define COLUMNS                                                               \
    "JobName,Owner,Status,MinorStatus,ApplicationStatus,Site,SubmissionTime," \
    "StartExecTime,EndExecTime,RescheduleCounter"

static json_t *search_ids(struct jm_diracx *diracx, const char *columns,
                          const struct jm_query *query, struct jm_error *err)
{
    json_t *ids = json_array();

    for (size_t i = 0; i < query->count; i++)
        json_array_append_new(ids, json_integer(strtoll(query->jobs[i]->id, NULL, 10)));
    return jm_diracx_search(diracx, columns,
                            json_pack("[o]", jm_diracx_condition("JobID", "in", ids)), err);
}

static int64_t time_in(const json_t *row, const char *column)
{
    const char *text = jm_json_get_text(row, column);
    int64_t seconds = text ? jm_diracx_time(text) / JM_MICROSECONDS : 0;

    return seconds ? seconds : JM_UNSET;
}

static struct jm_job_status job_status_in(const json_t *row, struct jm_arena *arena)
{
    struct jm_job_status status = jm_dirac_job_status(jm_json_get_text(row, "Status"));

    status.queue = jm_str_of(jm_json_get_text(row, "Site"));
    status.reason = jm_json_get_text(row, "MinorStatus");
    status.application_status = jm_json_get_text(row, "ApplicationStatus");
    status.name = jm_str_of(jm_json_get_text(row, "JobName"));
    status.user = jm_str_of(jm_json_get_text(row, "Owner"));
    status.submit_time = time_in(row, "SubmissionTime");
    int64_t start = time_in(row, "StartExecTime"),
            end = status.state == JM_RUNNING ? time(NULL) : time_in(row, "EndExecTime");
    status.elapsed_s = start > 0 && end >= start ? end - start : JM_UNSET;
    jm_dirac_read_cause(&status);
    jm_job_status_keep(&status, arena);
    if (jm_json_get_text(row, "SubmissionTime"))
        status.run = jm_arena_printf(arena, "%s, %" PRId64, jm_json_get_text(row, "SubmissionTime"),
                                     jm_json_get_int(row, "RescheduleCounter"));
    return status;
}

static void take_rows(struct jm_query *query, const json_t *rows)
{
    struct jm_arena scratch = {0};
    struct jm_map by_id = {0};
    json_t *row;
    size_t i;

    json_array_foreach (rows, i, row)
        *jm_map_slot(&by_id, &scratch, jm_str_of(jm_diracx_id(row, &scratch))) = row;
    for (i = 0; i < query->count; i++) {
        struct jm_tracked *job = query->jobs[i];
        row = jm_map_get(&by_id, jm_str_of(job->id));
        if (row)
            job->status = job_status_in(row, query->arena);
    }
    jm_arena_release(&scratch);
}

static int status(struct jm_target *target, struct jm_query *query, struct jm_error *err)
{
    for (size_t start = 0; start < query->count; start += IDS_IN_A_SEARCH) {
        struct jm_query some = part_of(query, start, IDS_IN_A_SEARCH);
        json_t *rows = search_ids(target->state, COLUMNS, &some, err);
        if (!rows)
            return -1;
        take_rows(&some, rows);
        json_decref(rows);
    }
    for (size_t i = 0; i < query->count; i++)
        jm_gridjob_note_stalled(target, query->jobs[i]->id, &query->jobs[i]->status);
    return 0;
}

/* Users see each other's jobs, and choose the same names for groups. */
static int list_group(struct jm_target *target, const char *group, struct jm_list *ids,
                      struct jm_arena *arena, struct jm_error *err)
{
    json_t *own = jm_diracx_own_jobs(target->state, err), *rows = NULL;

    if (own)
        rows = jm_diracx_search(
            target->state, "",
            json_pack("[o,o]", own, jm_diracx_condition("JobGroup", "eq", jm_json_text(group))),
            err);
    if (!rows)
        return -1;
    for (size_t i = 0; i < json_array_size(rows); i++)
        jm_list_add(ids, arena, jm_diracx_id(json_array_get(rows, i), arena));
    json_decref(rows);
    return 0;
}

/* Add the user's jobs that meet CONDITION, which is stolen. */
static int add_own(struct jm_diracx *diracx, json_t *condition, struct jm_answers *answers,
                   struct jm_arena *arena, struct jm_error *err)
{
    json_t *own = jm_diracx_own_jobs(diracx, err), *row;
    json_t *rows =
        own ? jm_diracx_search(diracx, COLUMNS, json_pack("[o,O]", own, condition), err) : NULL;
    size_t i;

    json_array_foreach (rows, i, row) {
        const char *id = jm_diracx_id(row, arena);
        struct jm_row listed = {job_status_in(row, arena)};

        jm_gridjob_note_stalled(diracx->target, id, &listed.status);
        jm_answers_add(answers, jm_str_of(id), jm_answers_keep(answers, &listed));
    }
    json_decref(condition);
    json_decref(rows);
    return err->status ? -1 : 0;
}

static int list_own(struct jm_target *target, int64_t since, struct jm_answers *answers,
                    struct jm_arena *arena, struct jm_error *err)
{
    struct jm_list states = jm_dirac_live_states(arena);

    if (add_own(target->state, jm_diracx_condition("Status", "in", jm_json_array(&states)), answers,
                arena, err) < 0)
        return -1;
    if (since == JM_UNSET)
        return 0;
    return add_own(
        target->state,
        jm_diracx_condition("LastUpdateTime", "gt",
                            json_string(jm_diracx_time_text(since * JM_MICROSECONDS, arena))),
        answers, arena, err);
}

static struct jm_pool *pool(struct jm_target *target, struct jm_error *err)
{
    struct jm_diracx *diracx = target->state;

    if (!diracx->grid && !(diracx->grid = jm_diracx_ask_grid(target, err)))
        return NULL;
    if (!diracx->pool)
        diracx->pool = jm_gridjob_pool(diracx->grid, (struct jm_list){0}, err);
    if (diracx->pool && target->purpose == JM_TO_ASK)
        diracx->pool->unchecked = "bans of sites are not checked on DiracX";
    return diracx->pool;
}

static int fetch_job(struct jm_diracx *diracx, const char *id, const char *folder,
                     struct jm_arena *arena, struct jm_error *err)
{
    struct jm_diracx_call call = {.path =
                                      jm_arena_printf(arena, "/api/jobs/%s/sandbox/output", id)};
    const char *place = jm_arena_printf(arena, "%s/%s", folder, id);
    json_t *names = jm_diracx_call(diracx, &call, err);
    size_t fetched = 0;

    if (!names)
        return call.code == 403 ? jm_fail(err, JM_NO, "it is another user's") : -1;
    int result = jm_make_directories(place, ACCESSPERMS, err);
    for (size_t i = 0; result == 0 && i < json_array_size(names); i++) {
        const char *name = json_string_value(json_array_get(names, i));
        result = name ? jm_diracx_download(diracx, name, place, arena, err) : 0;
        fetched += name != NULL;
    }
    json_decref(names);
    return result == 0 && !fetched ? jm_fail(err, JM_NO, "DiracX has no output of it") : result;
}

static int fetch(struct jm_target *target, struct jm_query *query, const char *folder,
                 struct jm_error *err)
{
    for (size_t i = 0; i < query->count; i++)
        if (fetch_job(target->state, query->jobs[i]->id, folder, query->arena, err) < 0 &&
            jm_tracked_fault(query->jobs[i], query->arena, err) < 0)
            return -1;
    return 0;
}

/* Ask for each job to be Killed as of its time in TIMES, a table by id, or else as of now. */
static int set_killed(struct jm_diracx *diracx, const struct jm_query *query, const json_t *times,
                      struct jm_error *err)
{
    struct jm_diracx_call call = {"PATCH", "/api/jobs/status", json_object()};

    for (size_t i = 0; i < query->count; i++) {
        int64_t time = JM_MAX(jm_json_get_int(times, query->jobs[i]->id), jm_diracx_now(diracx));
        json_object_set_new(call.body, query->jobs[i]->id,
                            json_pack("{s:{s:s,s:s,s:s}}", jm_diracx_time_text(time, query->arena),
                                      "Status", "Killed", "MinorStatus", "Marked for termination",
                                      "Source", "jm"));
    }
    json_t *reply = jm_diracx_call(diracx, &call, err);
    if (call.code == 403) { /* one job that is not the user's fails the whole request */
        struct jm_query first = part_of(query, 0, query->count / 2);
        struct jm_query second = part_of(query, first.count, query->count);
        jm_error_clear(err);
        if (!first.count) {
            query->jobs[0]->fault = "it is another user's";
            return 0;
        }
        if (set_killed(diracx, &first, times, err) < 0)
            return -1;
        return set_killed(diracx, &second, times, err);
    }
    if (!reply)
        return -1;
    /* "success" lists every job; only its Status tells. */
    for (size_t i = 0; i < query->count; i++) {
        json_t *row = json_object_get(json_object_get(reply, "success"), query->jobs[i]->id);
        if (jm_has_ended(jm_dirac_job_status(jm_json_get_text(row, "Status")).state))
            query->jobs[i]->status = job_status_in(row, query->arena);
    }
    json_decref(reply);
    return 0;
}

/* A new reference to a table by id of a time just after each job's last change; NULL on failure. */
static json_t *times_after_changes(struct jm_diracx *diracx, const struct jm_query *query,
                                   struct jm_error *err)
{
    json_t *rows = search_ids(diracx, "LoggingInfo", query, err), *row, *change;
    json_t *times = rows ? json_object() : NULL;
    size_t i, k;

    json_array_foreach (rows, i, row) {
        int64_t last = 0;
        json_array_foreach (json_object_get(row, "LoggingInfo"), k, change)
            last = JM_MAX(last, jm_diracx_time(jm_json_get_text(change, "StatusTime")));
        json_object_set_new(times, jm_diracx_id(row, query->arena),
                            json_integer(last + JM_MICROSECONDS / 1000));
    }
    json_decref(rows);
    return times;
}

/* DiracX cannot kill a Completed job, but would overwrite its MinorStatus. */
static void keep_killable(struct jm_query *query)
{
    size_t kept = 0;

    for (size_t i = 0; i < query->count; i++) {
        struct jm_tracked *job = query->jobs[i];
        if (jm_str_is(job->status.native_state, "Completed"))
            job->fault = "it has run, and only awaits its uploads";
        if (!job->fault && !jm_has_ended(job->status.state))
            query->jobs[kept++] = job;
    }
    query->count = kept;
}

/* DiracX drops a change that is dated before the job's last one, as happens if a clock is slow. So
 * a later try dates the kill just after that last change. */
static int kill_some(struct jm_target *target, struct jm_query *alive, struct jm_error *err)
{
    keep_killable(alive);
    for (int turn = 0; turn < KILL_TRIES && alive->count; turn++) {
        json_t *times = turn ? times_after_changes(target->state, alive, err) : json_object();
        int result = times ? set_killed(target->state, alive, times, err) : -1;
        json_decref(times);
        keep_killable(alive);
        if (result < 0 || status(target, alive, err) < 0)
            return -1;
        keep_killable(alive);
    }
    for (size_t i = 0; i < alive->count; i++)
        alive->jobs[i]->fault = "DiracX did not kill it; it may be about to end";
    return 0;
}

static int kill_jobs(struct jm_target *target, struct jm_query *query, struct jm_error *err)
{
    struct jm_tracked *jobs[KILLS_AT_ONCE];

    for (size_t start = 0; start < query->count; start += KILLS_AT_ONCE) {
        struct jm_query some = part_of(query, start, KILLS_AT_ONCE);
        some.jobs = memcpy(jobs, some.jobs, some.count * sizeof(struct jm_tracked *));
        if (kill_some(target, &some, err) < 0)
            return -1;
    }
    return 0;
}

const struct jm_target_type jm_diracx_target = {
    .name = "diracx",
    .finds_by_name = true,
    .place_key = "url",
    .open = open_diracx,
    .close = close_diracx,
    .admit = jm_diracx_admit,
    .most_jobs = most_jobs,
    .show = jm_diracx_show,
    .prepare = jm_diracx_prepare,
    .send = jm_diracx_send,
    .find = jm_diracx_find,
    .is_id = jm_gridjob_is_id,
    .status = status,
    .list_group = list_group,
    .takes_any_job = true,
    .list_own = list_own,
    .pool = pool,
    .fetch = fetch,
    .kill = kill_jobs,
};
