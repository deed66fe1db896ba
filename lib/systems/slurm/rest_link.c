/* Reaching slurmrestd: the address, the token, the version, and what a reply complains of. */
#include <pwd.h>
#include <unistd.h>

#include "match/pool.h"
#include "record/read.h"
#include "systems/slurm/rest.h"

#define NEW_TOKEN "get a new one with 'export $(scontrol token)'"

enum { LAST_TRIED_API = 60, DRY_RUN_TIMEOUT_S = 3 };

enum {
    UNKNOWN_JOB = 2017,   /* to the controller */
    NOTHING_FOUND = 9003, /* in the accounting */
};

int jm_rest_open(struct jm_target *target, struct jm_error *err)
{
    struct jm_rest *rest = target->state = jm_arena_array(&target->arena, 1, sizeof *rest);
    struct jm_str url = jm_str_of(jm_target_setting(target, "url"));

    if (!url.p)
        return jm_fail(err, JM_USAGE,
                       "%s needs slurmrestd's address: --option url=https://HOST:PORT",
                       target->name);
    url = jm_str_without_slash(url);
    rest->url = jm_arena_copy(&target->arena, url);
    if (strpbrk(rest->url, "@?")) /* receipts, messages and the journal show the address */
        return jm_fail(err, JM_USAGE,
                       "the setting 'url' may hold no login or query; the token goes in SLURM_JWT");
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

void jm_rest_close(struct jm_target *target)
{
    jm_pool_free(((struct jm_rest *)target->state)->pool);
    jm_http_close(&((struct jm_rest *)target->state)->http);
}

static int64_t error_code(const json_t *error)
{
    return JM_MAX(jm_json_get_int(error, "error_number"), jm_json_get_int(error, "error_code"));
}

int64_t jm_rest_error(const struct jm_http_reply *reply)
{
    return error_code(json_array_get(json_object_get(reply->json, "errors"), 0));
}

const char *jm_rest_complaints(const struct jm_http_reply *reply, struct jm_arena *arena)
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

bool jm_rest_is_sound(const struct jm_http_reply *reply)
{
    return reply->code == 200 && reply->json &&
           !json_array_size(json_object_get(reply->json, "errors"));
}

int jm_rest_fail(struct jm_target *target, const struct jm_http_reply *reply, enum jm_status status,
                 struct jm_error *err)
{
    const struct jm_rest *rest = target->state;
    const char *words = jm_rest_complaints(reply, &target->arena);

    if (reply->code == 401 || reply->code == 511)
        return jm_fail(err, JM_IO, "%s does not accept SLURM_JWT for the user %s; " NEW_TOKEN,
                       rest->url, rest->user);
    /* Older versions answer an expired token as a broken connection to the controller. */
    return jm_fail(
        err, status, "%s answered %ld%s%s%s", rest->url, reply->code, *words ? ": " : "", words,
        status == JM_IO && reply->code == 500 ? "; if SLURM_JWT has expired, " NEW_TOKEN : "");
}

int jm_rest_call(struct jm_target *target, int api, struct jm_http_request request,
                 struct jm_http_reply *reply, struct jm_error *err)
{
    struct jm_rest *rest = target->state;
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

static void add_name(struct jm_target *target, const char *name)
{
    struct jm_rest *rest = target->state;

    if (name && *name)
        jm_list_add(&rest->names, &target->arena, jm_arena_strdup(&target->arena, name));
}

static void read_names(struct jm_target *target, const json_t *ping)
{
    const json_t *meta = json_object_get(ping, "meta"), *pings = json_object_get(ping, "pings");

    add_name(target, jm_json_get_text(json_object_get(meta, "slurm"), "cluster"));
    for (size_t i = 0; i < json_array_size(pings); i++)
        add_name(target, jm_json_get_text(json_array_get(pings, i), "hostname"));
}

/* Return 1 if the server has version API, and 0 if not. */
static int ping(struct jm_target *target, int api, struct jm_error *err)
{
    struct jm_rest *rest = target->state;
    struct jm_http_reply reply;
    int result =
        jm_rest_call(target, api, (struct jm_http_request){.url = "slurm/ping"}, &reply, err);

    if (result == 0 && reply.code != 404)
        result = jm_rest_is_sound(&reply) ? 1 : jm_rest_fail(target, &reply, JM_IO, err);
    json_t *meta = json_object_get(reply.json, "meta");
    const char *release = jm_json_get_text(json_object_get(meta, "Slurm"), "release");
    if (result > 0)
        read_names(target, reply.json);
    rest->old_gres = release && strcmp(release, "23.11") < 0;
    jm_http_reply_release(&reply);
    return result;
}

int jm_rest_connect(struct jm_target *target, struct jm_error *err)
{
    struct jm_rest *rest = target->state;
    const char *token = getenv("SLURM_JWT");

    if (rest->api)
        return 0;
    if (!token || !*token || strpbrk(token, "\r\n"))
        return jm_fail(err, JM_IO, "SLURM_JWT holds no token; " NEW_TOKEN);
    rest->headers[0] = jm_arena_printf(&target->arena, "X-SLURM-USER-NAME: %s", rest->user);
    rest->headers[1] = jm_arena_printf(&target->arena, "X-SLURM-USER-TOKEN: %s", token);
    /* First the versions that jm knows, from the newest down; then later ones, from the oldest up.
     */
    for (int turn = JM_OLDEST_API; turn <= LAST_TRIED_API; turn++) {
        int api = turn <= JM_NEWEST_API ? JM_NEWEST_API + JM_OLDEST_API - turn : turn;
        int served = ping(target, api, err);
        rest->api = served > 0 ? api : 0;
        if (served)
            return served < 0 ? -1 : 0;
    }
    return jm_fail(err, JM_IO, "%s serves no Slurm API from v0.0.%d on; check the setting 'url'",
                   rest->url, JM_OLDEST_API);
}

/* Older servers do not tell the cluster's name, so its controller's stands for it. Jobs that were
 * sent under any of its names are here. */
const char *jm_rest_here(struct jm_target *target, struct jm_error *err)
{
    const struct jm_rest *rest = target->state;
    const char *place = jm_target_place(target);

    if (jm_rest_connect(target, err) < 0)
        return NULL;
    if (place && jm_list_has(&rest->names, place))
        return place;
    return rest->names.count ? rest->names.items[0] : rest->url;
}

json_t *jm_rest_get(struct jm_target *target, const char *path, const char *key,
                    struct jm_error *err)
{
    const struct jm_rest *rest = target->state;
    struct jm_http_reply reply = {0};
    json_t *items = NULL;

    if (jm_rest_connect(target, err) == 0 &&
        jm_rest_call(target, rest->api, (struct jm_http_request){.url = path}, &reply, err) == 0) {
        if (jm_rest_error(&reply) == UNKNOWN_JOB || jm_rest_error(&reply) == NOTHING_FOUND)
            items = jm_must(json_array());
        else if (jm_rest_is_sound(&reply) && json_is_array(json_object_get(reply.json, key)))
            items = json_incref(json_object_get(reply.json, key));
        else
            jm_rest_fail(target, &reply, JM_IO, err);
    }
    jm_http_reply_release(&reply);
    return items;
}
