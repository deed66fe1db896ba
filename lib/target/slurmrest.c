/* The target slurmrest, through slurmrestd. */
#include <pwd.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/units.h"
#include "record/read.h"
#include "record/write.h"
#include "slurm/request.h"
#include "slurm/state.h"
#include "slurm/value.h"
#include "target/http.h"
#include "target/slurm.h"

#define NEW_TOKEN "get a new one with 'export $(scontrol token)'"

enum {
    OLDEST_API = 38,
    NEWEST_KNOWN_API = 46,
    LAST_TRIED_API = 60,
    MOST_SINGLE_QUERIES = 10, /* for more numbers, the list of all jobs is asked for */
    UNKNOWN_JOB = 2017,
    DRY_RUN_TIMEOUT_S = 3,
};

struct rest {
    struct jm_http http;
    const char *url, *user;
    const char *headers[3];
    int api;       /* the N of v0.0.N; 0 until the server was asked */
    bool old_gres; /* before Slurm 23.11, "gres/" was "gres:" */
};

static const struct jm_clash clashes[] = {
    {"cpus_per_task tasks nodes minimum_nodes maximum_nodes tasks_per_node", JM_ALWAYS, "--cpus"},
    {"memory_per_node memory_per_cpu memory_per_gpu memory_per_tres", JM_IF_MEMORY, "--mem"},
    {"time_limit time_minimum", JM_IF_TIME, "--time"},
    {"gres gpus tres_per_node tres_per_job tres_per_task", JM_IF_GPUS, "--gpus"},
    {"constraints", JM_IF_PLATFORM, "the setting 'platforms'"},
    {"partition", JM_ALWAYS, "-q"},
    {"array name comment script argv environment current_working_directory standard_output "
     "standard_error standard_input clusters test_only"},
    {0},
};

static int open_rest(struct jm_target *target, struct jm_error *err)
{
    struct rest *rest = target->state = jm_arena_array(&target->arena, 1, sizeof *rest);
    struct jm_str url = jm_str_of(jm_target_setting(target, "url"));

    if (!url.p)
        return jm_fail(err, JM_USAGE,
                       "%s needs slurmrestd's address: --option url=https://HOST:PORT",
                       target->name);
    while (jm_str_ends(url, "/"))
        url.n--;
    rest->url = jm_arena_copy(&target->arena, url);
    if (!jm_http_is_private(rest->url) &&
        !(jm_str_starts(url, "http://") &&
          jm_str_is(jm_str_of(jm_target_setting(target, "plain_http")), "yes")))
        return jm_fail(err, JM_USAGE,
                       "the token would go to %s in the clear; use an https:// address, or on a "
                       "network that you trust, http:// with --option plain_http=yes",
                       rest->url);
    const struct passwd *account = jm_target_setting(target, "user") ? NULL : getpwuid(getuid());
    rest->user = account ? jm_arena_strdup(&target->arena, account->pw_name)
                         : jm_target_setting(target, "user");
    if (!rest->user || strpbrk(rest->user, "\r\n"))
        return jm_fail(err, JM_USAGE, "name your account on the cluster: --option user=NAME");
    rest->http.ca_path = jm_target_setting(target, "ca_path");
    rest->http.timeout_s = target->purpose == JM_TO_SHOW ? DRY_RUN_TIMEOUT_S : 0;
    return 0;
}

static void close_rest(struct jm_target *target)
{
    jm_http_close(&((struct rest *)target->state)->http);
}

static int64_t error_code(const json_t *error)
{
    return JM_MAX(jm_json_get_int(error, "error_number"), jm_json_get_int(error, "error_code"));
}

static int64_t first_error(const struct jm_http_reply *reply)
{
    return error_code(json_array_get(json_object_get(reply->json, "errors"), 0));
}

/* The errors and warnings of REPLY in the server's words; "" if there are none. */
static const char *complaints(const struct jm_http_reply *reply, struct jm_arena *arena)
{
    static const char *const lists[] = {"errors", "warnings"}, *const keys[] = {"description",
                                                                                "error"};
    struct jm_list words = {0};
    json_t *item;
    size_t i;

    for (size_t list = 0; list < JM_LENGTH(lists); list++)
        json_array_foreach (json_object_get(reply->json, lists[list]), i, item)
            for (size_t key = 0; key < JM_LENGTH(keys); key++)
                if (json_string_length(json_object_get(item, keys[key])))
                    jm_list_add_once(&words, arena, jm_json_get_text(item, keys[key]));
    return jm_list_join(&words, arena, ": ");
}

static bool is_sound(const struct jm_http_reply *reply)
{
    return reply->code == 200 && reply->json &&
           !json_array_size(json_object_get(reply->json, "errors"));
}

static int fail_with(struct jm_target *target, const struct jm_http_reply *reply,
                     enum jm_status status, struct jm_error *err)
{
    const struct rest *rest = target->state;
    const char *words = complaints(reply, &target->arena);

    if (reply->code == 401 || reply->code == 511)
        return jm_fail(err, JM_IO, "%s does not accept SLURM_JWT for the user %s; " NEW_TOKEN,
                       rest->url, rest->user);
    /* Older versions answer an expired token as a broken connection to the controller. */
    return jm_fail(
        err, status, "%s answered %ld%s%s%s", rest->url, reply->code, *words ? ": " : "", words,
        status == JM_IO && reply->code == 500 ? "; if SLURM_JWT has expired, " NEW_TOKEN : "");
}

/* Make REQUEST, whose URL is "slurm/" or "slurmdb/" and what follows the version. */
static int call(struct jm_target *target, int api, struct jm_http_request request,
                struct jm_http_reply *reply, struct jm_error *err)
{
    struct rest *rest = target->state;
    const char *slash = strchr(request.url, '/');
    struct jm_buf url = {0};

    jm_buf_printf(&url, "%s/%.*s/v0.0.%d%s", rest->url, (int)(slash - request.url), request.url,
                  api, slash);
    request.url = jm_buf_cstr(&url);
    request.headers = rest->headers;
    int result = jm_http_do(&rest->http, &request, reply, err);
    jm_buf_release(&url);
    return result;
}

/* Return 1 if the server has version API, and 0 if not. */
static int ping(struct jm_target *target, int api, struct jm_error *err)
{
    struct rest *rest = target->state;
    struct jm_http_reply reply;
    int result = call(target, api, (struct jm_http_request){.url = "slurm/ping"}, &reply, err);

    if (result == 0 && reply.code != 404)
        result = is_sound(&reply) ? 1 : fail_with(target, &reply, JM_IO, err);
    json_t *meta = json_object_get(reply.json, "meta");
    const char *release = jm_json_get_text(json_object_get(meta, "Slurm"), "release");
    rest->old_gres = release && strcmp(release, "23.11") < 0;
    jm_http_reply_release(&reply);
    return result;
}

/* Find the newest version that both sides know. */
static int connect_rest(struct jm_target *target, struct jm_error *err)
{
    struct rest *rest = target->state;
    const char *token = getenv("SLURM_JWT");

    if (rest->api)
        return 0;
    if (!token || !*token || strpbrk(token, "\r\n"))
        return jm_fail(err, JM_IO, "SLURM_JWT holds no token; " NEW_TOKEN);
    rest->headers[0] = jm_arena_printf(&target->arena, "X-SLURM-USER-NAME: %s", rest->user);
    rest->headers[1] = jm_arena_printf(&target->arena, "X-SLURM-USER-TOKEN: %s", token);
    for (int turn = OLDEST_API; turn <= LAST_TRIED_API; turn++) {
        int api = turn <= NEWEST_KNOWN_API ? NEWEST_KNOWN_API + OLDEST_API - turn : turn;
        int served = ping(target, api, err);
        rest->api = served > 0 ? api : 0;
        if (served)
            return served < 0 ? -1 : 0;
    }
    return jm_fail(err, JM_IO, "%s serves no Slurm API from v0.0.%d on; check the setting 'url'",
                   rest->url, OLDEST_API);
}

static void set_text(json_t *object, const char *key, const char *text)
{
    if (text)
        json_object_set_new(object, key, jm_json_text(text));
}

static void set_amount(json_t *object, const char *key, int64_t amount, int api)
{
    if (amount != JM_UNSET)
        json_object_set_new(
            object, key,
            api == OLDEST_API ? json_integer(amount)
                              : json_pack("{s:b,s:I}", "set", true, "number", (json_int_t)amount));
}

/* A native setting is KEY=VALUE, for the job's description; the value is JSON, or else text. */
static int set_native(const struct jm_target *target, const struct jm_job *job, json_t *fields,
                      struct jm_error *err)
{
    json_t *item;
    size_t i;

    json_array_foreach (json_object_get(target->settings, "native"), i, item) {
        const char *native = json_string_value(item);
        struct jm_str key = {native, strspn(native, "abcdefghijklmnopqrstuvwxyz_")};
        if (!key.n || native[key.n] != '=')
            return jm_fail(err, JM_USAGE,
                           "--native '%s': slurmrestd takes a job's fields, as in hold=true",
                           native);
        if (jm_scheduler_check_native(target, job, native, key, clashes, err) < 0)
            return -1;
        json_t *value = json_loads(native + key.n + 1, JSON_DECODE_ANY, NULL);
        json_object_setn_new(fields, key.p, key.n,
                             value ? value : jm_json_text(native + key.n + 1));
    }
    return 0;
}

/* A new reference to the fields that all jobs of a send must share. */
static json_t *request_of(const struct jm_target *target, const struct jm_job *job, int api,
                          struct jm_arena *arena, struct jm_error *err)
{
    const struct rest *rest = target->state;
    json_t *fields =
        jm_must(json_pack("{s:i,s:I}", "tasks", 1, "cpus_per_task", (json_int_t)jm_job_cpus(job)));

    json_object_update_new(
        fields, api == OLDEST_API ? json_pack("{s:i}", "nodes", 1)
                                  : json_pack("{s:i,s:i}", "minimum_nodes", 1, "maximum_nodes", 1));
    set_amount(fields, "memory_per_node", jm_slurm_request_mib(job), api);
    set_amount(fields, "time_limit", jm_slurm_request_minutes(job), api);
    if (job->gpus > 0)
        set_text(fields, api == OLDEST_API ? "gres" : "tres_per_node",
                 jm_arena_printf(arena, "%sgpu:%" PRId64,
                                 api == OLDEST_API ? ""
                                 : rest->old_gres  ? "gres:"
                                                   : "gres/",
                                 job->gpus));
    if (job->whole_node)
        json_object_update_new(fields, api == OLDEST_API ? json_pack("{s:b}", "exclusive", true)
                                                         : json_pack("{s:[s]}", "shared", "none"));
    set_text(fields, "constraints", jm_slurm_constraint(target, job, arena));
    set_text(fields, "partition", jm_target_setting(target, "queue"));
    set_text(fields, "account", jm_target_setting(target, "account"));
    set_text(fields, "qos", jm_target_setting(target, "qos"));
    if (set_native(target, job, fields, err) == 0)
        return fields;
    json_decref(fields);
    return NULL;
}

static int admit(struct jm_target *target, struct jm_job *job, struct jm_arena *arena,
                 struct jm_buf *group, struct jm_error *err)
{
    json_t *fields = request_of(target, job, OLDEST_API, arena, err);

    if (!fields)
        return -1;
    jm_json_value(group, fields);
    json_decref(fields);
    return 0;
}

static size_t most_jobs(struct jm_target *target)
{
    return jm_scheduler_most_jobs(target, -1, JM_SLURM_USUAL_ARRAY);
}

/* Others may read a job's environment here, so it gets only these. A dry run shows no values. */
static json_t *environment_of(const struct jm_target *target, int api)
{
    static const char *const names[] = {"PATH", "HOME", "LANG"};
    json_t *variables = jm_must(api == OLDEST_API ? json_object() : json_array());
    struct jm_arena arena = {0};

    for (size_t i = 0; i < JM_LENGTH(names); i++) {
        const char *value = getenv(names[i]);
        if (!value && i > 0)
            continue;
        value = target->purpose == JM_TO_SHOW ? "(inherited)" : value ? value : "/usr/bin:/bin";
        if (api == OLDEST_API)
            set_text(variables, names[i], value);
        else
            json_array_append_new(variables,
                                  jm_json_text(jm_arena_printf(&arena, "%s=%s", names[i], value)));
    }
    jm_arena_release(&arena);
    return variables;
}

static json_t *body_of(const struct jm_target *target, const struct jm_send *send, int api,
                       struct jm_error *err)
{
    json_t *fields = request_of(target, &send->tasks->job, api, send->arena, err);

    if (!fields)
        return NULL;
    set_text(fields, "name", jm_scheduler_job_name(send, NULL));
    if (send->count > 1)
        set_text(fields, "array", jm_arena_printf(send->arena, "0-%zu", send->count - 1));
    set_text(fields, "comment", send->mark);
    set_text(fields, "current_working_directory", send->dir);
    set_text(fields, "standard_output", jm_slurm_log_pattern(send));
    json_object_set_new(fields, "environment", environment_of(target, api));
    return jm_must(json_pack("{s:s,s:o}", "script", jm_slurm_script(send), "job", fields));
}

static int show(struct jm_target *target, struct jm_send *send, struct jm_buf *text,
                struct jm_error *err)
{
    struct rest *rest = target->state;

    if (connect_rest(target, err) < 0) {
        jm_target_note(target, "the newest API is shown, since %s", err->message);
        jm_error_clear(err);
        rest->api = NEWEST_KNOWN_API;
    }
    json_t *body = body_of(target, send, rest->api, err);
    if (!body)
        return -1;
    char *json = jm_must(json_dumps(body, JSON_INDENT(2)));
    jm_buf_printf(text, "POST %s/slurm/v0.0.%d/job/submit\n%s\n", rest->url, rest->api, json);
    free(json);
    json_decref(body);
    return 0;
}

static int prepare(struct jm_target *target, struct jm_send *send, struct jm_error *err)
{
    (void)send;
    return connect_rest(target, err);
}

/* Whether REPLY, which names no job, proves that none was made: the controller's own errors are
 * from 2000 on, those about the request from 9000 on, and others are about the way between. */
static bool is_refusal(const struct jm_http_reply *reply)
{
    int64_t thousands = first_error(reply) / 1000;

    return thousands == 2 || thousands == 9 || reply->code == 511 ||
           (reply->code / 100 == 4 && reply->code != 408 && thousands != 1 && thousands != 5);
}

static int send_jobs(struct jm_target *target, struct jm_send *send, struct jm_error *err)
{
    const struct rest *rest = target->state;
    struct jm_http_request request = {.url = "slurm/job/submit", .once = true};
    struct jm_http_reply reply = {0};

    request.json = body_of(target, send, rest->api, err);
    int result = request.json ? call(target, rest->api, request, &reply, err) : -1;
    int64_t number = jm_json_get_int(reply.json, "job_id");
    if (number > 0) { /* even with errors, such as "held" */
        jm_scheduler_sent(send, jm_str_of(jm_arena_printf(send->arena, "%" PRId64, number)),
                          &jm_slurm_ids);
        jm_scheduler_relay(target, jm_str_of(complaints(&reply, send->arena)));
        jm_scheduler_relay(target, jm_str_of(jm_json_get_text(reply.json, "job_submit_user_msg")));
    } else if (result < 0 ? !reply.may_have_arrived : is_refusal(&reply)) {
        jm_send_unsent(send);
    }
    if (number <= 0 && result == 0)
        result = fail_with(target, &reply, is_refusal(&reply) ? JM_NO : JM_IO, err);
    json_decref(request.json);
    jm_http_reply_release(&reply);
    return result;
}

/* A new reference to the jobs that PATH lists; none if Slurm does not know the one it names. */
static json_t *get_jobs(struct jm_target *target, const char *path, struct jm_error *err)
{
    const struct rest *rest = target->state;
    struct jm_http_reply reply = {0};
    json_t *jobs = NULL;

    if (connect_rest(target, err) == 0 &&
        call(target, rest->api, (struct jm_http_request){.url = path}, &reply, err) == 0) {
        if (first_error(&reply) == UNKNOWN_JOB)
            jobs = jm_must(json_array());
        else if (is_sound(&reply) && json_is_array(json_object_get(reply.json, "jobs")))
            jobs = json_incref(json_object_get(reply.json, "jobs"));
        else
            fail_with(target, &reply, JM_IO, err);
    }
    jm_http_reply_release(&reply);
    return jobs;
}

/* JOB's value under KEY, as the controller has it, or under OUTER and INNER, as accounting has. */
static json_t *member(const json_t *job, const char *key, const char *outer, const char *inner)
{
    json_t *value = json_object_get(job, key);

    return value ? value : json_object_get(json_object_get(job, outer), inner);
}

static struct jm_str number_of(const json_t *job, struct jm_arena *arena)
{
    int64_t array = jm_slurm_json_number(member(job, "array_job_id", "array", "job_id"));

    return jm_str_of(
        jm_arena_printf(arena, "%" PRId64, array > 0 ? array : jm_json_get_int(job, "job_id")));
}

static int look(struct jm_target *target, struct jm_send *send, struct jm_lookup *lookup,
                struct jm_str *number, struct jm_error *err)
{
    json_t *jobs = get_jobs(target, "slurm/jobs", err), *job;
    size_t i;

    (void)lookup;
    if (!jobs)
        return -1;
    json_array_foreach (jobs, i, job)
        if (jm_slurm_is_marked(send, jm_str_of(jm_json_get_text(job, "comment"))) ||
            jm_slurm_is_marked(send, jm_str_of(jm_json_get_text(job, "current_working_directory"))))
            *number = number_of(job, send->arena);
    json_decref(jobs);
    return 0;
}

static int find(struct jm_target *target, struct jm_send *send, struct jm_error *err)
{
    return jm_scheduler_find(target, send,
                             (struct jm_lookup){look, &jm_slurm_ids, NULL, JM_SLURM_USUAL_TIMEOUT_S,
                                                JM_SLURM_USUAL_MEMORY_S},
                             err);
}

static struct jm_standing standing_of(const json_t *job, struct jm_arena *arena)
{
    json_t *end = json_object_get(job, "exit_code");
    int64_t code = jm_slurm_json_number(json_object_get(end, "return_code"));
    int64_t signal =
        jm_slurm_json_number(member(json_object_get(end, "signal"), "signal_id", "", ""));
    int64_t status = jm_slurm_json_number(end); /* up to v0.0.39, as wait() gives it */
    int64_t minutes = jm_slurm_json_number(member(job, "time_limit", "time", "limit"));

    if (signal == JM_UNSET)
        signal = jm_slurm_json_number(member(end, "", "signal", "id"));
    struct jm_standing standing = jm_slurm_standing(
        jm_str_of(jm_slurm_json_state(member(job, "job_state", "state", "current"))),
        jm_str_of(json_string_value(member(job, "state_reason", "state", "reason"))),
        status >= 0 ? WEXITSTATUS((int)status) : code, status >= 0 ? WTERMSIG((int)status) : signal,
        arena);
    standing.wall_time_s = minutes > 0 && minutes < INT32_MAX ? minutes * 60 : JM_UNSET;
    standing.memory_bytes =
        jm_slurm_size(jm_slurm_tres(jm_str_of(jm_json_get_text(job, "tres_req_str")), "mem"));
    return standing;
}

/* Slurm cuts a long list of waiting tasks, and ends it with "...". */
static void add_uncounted(struct jm_answers *answers, const struct jm_query *query,
                          struct jm_str number, const struct jm_standing *standing)
{
    for (size_t i = 0; i < query->count; i++) {
        struct jm_str id = jm_str_of(query->jobs[i]->id);
        if (jm_str_same(jm_leading_number(id), number) && !jm_map_get(&answers->by_id, id))
            jm_answers_add(answers, id, standing);
    }
}

static int add_jobs(struct jm_target *target, const char *path, struct jm_answers *answers,
                    const struct jm_query *query, struct jm_error *err)
{
    json_t *jobs = get_jobs(target, path, err), *job;
    size_t i;

    if (!jobs)
        return -1;
    /* Waiting tasks come second, so that a cut list does not take in those that have a record. */
    for (int waiting = 0; waiting < 2; waiting++) {
        json_array_foreach (jobs, i, job) {
            struct jm_str tasks =
                jm_str_of(json_string_value(member(job, "array_task_string", "array", "task")));
            if (waiting != (tasks.n > 0))
                continue;
            struct jm_str number = number_of(job, &answers->arena);
            int64_t task = jm_slurm_json_number(member(job, "array_task_id", "array", "task_id"));
            struct jm_standing standing = standing_of(job, query->arena);
            if (!tasks.n && task >= 0)
                tasks = jm_str_of(jm_arena_printf(&answers->arena, "%" PRId64, task));
            if (jm_str_ends(tasks, "..."))
                add_uncounted(answers, query, number, &standing);
            else if (tasks.n)
                jm_slurm_add_tasks(answers, number, tasks, &standing);
            else
                jm_answers_add(answers, number, &standing);
        }
    }
    json_decref(jobs);
    return 0;
}

/* Ask SERVICE, "slurm" or "slurmdb", about the jobs that are still unknown. */
static int ask(struct jm_target *target, const char *service, bool can_list, struct jm_query *query,
               struct jm_error *err)
{
    struct jm_answers answers = {0};
    struct jm_list numbers = jm_scheduler_numbers(query, &answers.arena);
    bool lists = can_list && numbers.count > MOST_SINGLE_QUERIES;
    int result = lists ? add_jobs(target, "slurm/jobs", &answers, query, err) : 0;

    for (size_t i = 0; !lists && result == 0 && i < numbers.count; i++)
        result = add_jobs(target,
                          jm_arena_printf(&answers.arena, "%s/job/%s", service, numbers.items[i]),
                          &answers, query, err);
    jm_answers_give(&answers, query);
    return result;
}

static int status(struct jm_target *target, struct jm_query *query, struct jm_error *err)
{
    struct jm_error ignored = {0};

    if (ask(target, "slurm", true, query, err) < 0)
        return -1;
    ask(target, "slurmdb", false, query, &ignored); /* a site need not have it */
    jm_error_clear(&ignored);
    return 0;
}

static int kill_jobs(struct jm_target *target, struct jm_query *query, struct jm_error *err)
{
    const struct rest *rest = target->state;
    int result = 0;

    for (size_t i = 0; result == 0 && i < query->count; i++) {
        struct jm_tracked *job = query->jobs[i];
        struct jm_http_request request = {"DELETE",
                                          jm_arena_printf(query->arena, "slurm/job/%s", job->id)};
        struct jm_http_reply reply;
        result = call(target, rest->api, request, &reply, err);
        if (result == 0 && !is_sound(&reply) && first_error(&reply) / 1000 == 2)
            job->fault = complaints(&reply, query->arena);
        else if (result == 0 && !is_sound(&reply))
            result = fail_with(target, &reply, JM_IO, err);
        jm_http_reply_release(&reply);
    }
    return result;
}

const struct jm_target_type jm_slurmrest_target = {
    .name = "slurmrest",
    .has_directories = true,
    .directive = "#SBATCH",
    .open = open_rest,
    .close = close_rest,
    .admit = admit,
    .most_jobs = most_jobs,
    .show = show,
    .prepare = prepare,
    .send = send_jobs,
    .find = find,
    .is_id = jm_slurm_is_id,
    .status = status,
    .kill = kill_jobs,
};
