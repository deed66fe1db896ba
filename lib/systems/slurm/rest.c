/* The target slurmrest: a send as a request to slurmrestd. */
#include "systems/slurm/rest.h"

#include "record/read.h"
#include "record/write.h"
#include "systems/slurm/slurm.h"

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

static void set_text(json_t *object, const char *key, const char *text)
{
    if (text)
        json_object_set_new(object, key, jm_json_text(text));
}

static void set_amount(json_t *object, const char *key, int64_t amount, int api)
{
    if (amount != JM_UNSET)
        json_object_set_new(object, key,
                            api == JM_OLDEST_API ? json_integer(amount)
                                                 : json_pack("{s:b,s:I}", "set", true, "number",
                                                             (json_int_t)amount));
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
    const struct jm_rest *rest = target->state;
    json_t *fields =
        jm_must(json_pack("{s:i,s:I}", "tasks", 1, "cpus_per_task", (json_int_t)jm_job_cpus(job)));

    json_object_update_new(fields, api == JM_OLDEST_API ? json_pack("{s:i}", "nodes", 1)
                                                        : json_pack("{s:i,s:i}", "minimum_nodes", 1,
                                                                    "maximum_nodes", 1));
    set_amount(fields, "memory_per_node", jm_slurm_request_mib(job), api);
    set_amount(fields, "time_limit", jm_slurm_request_minutes(job), api);
    if (job->gpus > 0 && api == JM_OLDEST_API)
        set_text(fields, "gres", jm_arena_printf(arena, "gpu:%" PRId64, job->gpus));
    else if (job->gpus > 0)
        set_text(
            fields, "tres_per_node",
            jm_arena_printf(arena, "gres%cgpu:%" PRId64, rest->old_gres ? ':' : '/', job->gpus));
    if (job->whole_node)
        json_object_update_new(fields, api == JM_OLDEST_API
                                           ? json_pack("{s:s}", "exclusive", "exclusive")
                                           : json_pack("{s:[s]}", "shared", "none"));
    const char *platforms = jm_slurm_constraint(target, job, arena);
    set_text(fields, "constraints", platforms ? platforms : job->constraint);
    set_text(fields, "partition", jm_target_choice(target, "queue", job->queue));
    set_text(fields, "account", jm_target_choice(target, "account", job->account));
    set_text(fields, "qos", jm_target_choice(target, "qos", job->qos));
    if (set_native(target, job, fields, err) == 0)
        return fields;
    json_decref(fields);
    return NULL;
}

static int admit(struct jm_target *target, struct jm_job *job, struct jm_arena *arena,
                 struct jm_buf *group, struct jm_error *err)
{
    json_t *fields = request_of(target, job, JM_OLDEST_API, arena, err);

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
    json_t *variables = jm_must(api == JM_OLDEST_API ? json_object() : json_array());
    struct jm_arena arena = {0};

    for (size_t i = 0; i < JM_LENGTH(names); i++) {
        const char *value = jm_target_getenv(target, names[i]);
        if (!value && i > 0)
            continue;
        if (target->purpose == JM_TO_SHOW)
            value = "(inherited)";
        else if (!value)
            value = "/usr/bin:/bin";
        if (api == JM_OLDEST_API)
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
    struct jm_rest *rest = target->state;

    if (jm_rest_connect(target, err) < 0) {
        jm_target_note(target, "the newest API is shown, since %s", err->message);
        jm_error_clear(err);
        rest->api = JM_NEWEST_API;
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
    return jm_rest_connect(target, err);
}

/* A site's submit filter refuses with the error -1, and slurmrestd drops its words. */
static bool is_filtered(const struct jm_http_reply *reply)
{
    json_t *error = json_array_get(json_object_get(reply->json, "errors"), 0);

    return jm_rest_error(reply) < 0 &&
           jm_str_is(jm_str_of(jm_json_get_text(error, "error")), "Unspecified error");
}

/* Whether REPLY, which names no job, proves that none was made: the controller's own errors are
 * from 2000 on, those about the request from 9000 on, and others are about the way between. */
static bool is_refusal(const struct jm_http_reply *reply)
{
    int64_t thousands = jm_rest_error(reply) / 1000;

    return thousands == 2 || thousands == 9 || reply->code == 511 || is_filtered(reply) ||
           (reply->code / 100 == 4 && reply->code != 408 && thousands != 1 && thousands != 5);
}

static int send_jobs(struct jm_target *target, struct jm_send *send, struct jm_error *err)
{
    const struct jm_rest *rest = target->state;
    struct jm_http_request request = {.url = "slurm/job/submit", .once = true};
    struct jm_http_reply reply = {0};

    request.json = body_of(target, send, rest->api, err);
    int result = request.json ? jm_rest_call(target, rest->api, request, &reply, err) : -1;
    int64_t number = jm_json_get_int(reply.json, "job_id");
    if (number > 0) { /* even with errors, such as "held" */
        jm_scheduler_sent(send, jm_str_of(jm_arena_printf(send->arena, "%" PRId64, number)),
                          &jm_slurm_ids);
        jm_scheduler_relay(target, jm_str_of(jm_rest_complaints(&reply, send->arena)));
        jm_scheduler_relay(target, jm_str_of(jm_json_get_text(reply.json, "job_submit_user_msg")));
    } else if (result < 0 ? !reply.may_have_arrived : is_refusal(&reply)) {
        jm_send_unsent(send);
        send->too_large = jm_str_has_any(jm_str_of(jm_rest_complaints(&reply, send->arena)),
                                         jm_slurm_too_many_jobs);
    }
    if (number <= 0 && result == 0 && is_filtered(&reply))
        result = jm_fail(err, JM_NO,
                         "Slurm refused the job and gave no reason, as a site's submit filter "
                         "does; sbatch would show the site's words");
    else if (number <= 0 && result == 0)
        result = jm_rest_fail(target, &reply, is_refusal(&reply) ? JM_NO : JM_IO, err);
    json_decref(request.json);
    jm_http_reply_release(&reply);
    return result;
}

const struct jm_target_type jm_slurmrest_target = {
    .name = "slurmrest",
    .has_directories = true,
    .directive = "#SBATCH",
    .open = jm_rest_open,
    .close = jm_rest_close,
    .place_key = "cluster",
    .here = jm_rest_here,
    .admit = admit,
    .most_jobs = most_jobs,
    .show = show,
    .prepare = prepare,
    .send = send_jobs,
    .find = jm_rest_find,
    .is_id = jm_slurm_is_id,
    .status = jm_rest_status,
    .list_own = jm_rest_list_own,
    .measure = jm_rest_measure,
    .pool = jm_rest_pool,
    .read_waiting = jm_rest_read_waiting,
    .read_logs = jm_slurm_read_logs,
    .kill = jm_rest_kill,
};
