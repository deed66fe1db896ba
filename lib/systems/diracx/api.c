#include "systems/diracx/api.h"

#include <curl/curl.h>
#include <time.h>

#include "base/digest.h"
#include "record/read.h"
#include "record/write.h"
#include "systems/dirac/gridjob.h"

#define CHECKSUM_PREFIX "/sha256:"

enum { TRUSTED_SKEW_S = 3 }; /* a Date header has whole seconds, and may be one old */

static void read_clock(struct jm_diracx *diracx, const struct jm_http_reply *reply,
                       struct jm_arena *arena)
{
    time_t theirs = curl_getdate(jm_arena_copy(arena, jm_http_header(reply, "Date")), NULL);
    int64_t ahead = theirs - time(NULL);

    if (theirs > 0)
        diracx->clock_ahead_s = llabs(ahead) > TRUSTED_SKEW_S ? ahead : 0;
}

/* Only DiracX's own words are shown: other bodies may echo the request. */
static int explain(const char *url, const struct jm_http_reply *reply, struct jm_error *err)
{
    json_t *detail = json_object_get(reply->json, "detail");
    const char *text = json_is_array(detail) ? jm_json_get_text(json_array_get(detail, 0), "msg")
                                             : json_string_value(detail);
    const char *advice = "";

    if (reply->code >= 500)
        advice = "; try again later";
    else if (reply->code == 401)
        advice = "; log in again";
    else if (reply->code < 400)
        advice = "; check that this is the address of DiracX";
    return jm_fail(err, JM_IO, "%.*s answered %ld%s%s%s", (int)strcspn(url, "?"), url, reply->code,
                   text ? ": " : "", text ? text : "", advice);
}

static int request(struct jm_http *http, const struct jm_http_request *what,
                   struct jm_http_reply *reply, struct jm_error *err)
{
    if (jm_http_do(http, what, reply, err) == 0)
        return 0;
    return jm_fail(err, JM_IO, "%s; %s", err->message,
                   strstr(err->message, "certificate") ? "name its authority in DIRACX_CA_PATH"
                                                       : "try again later");
}

int jm_diracx_log_in(struct jm_diracx *diracx, bool rejected, struct jm_error *err)
{
    struct jm_login *login = &diracx->login;

    if (jm_login_ensure(login, &diracx->http, diracx->url, rejected, err) < 0)
        return -1;
    return jm_gridjob_keep_owner(diracx->target, login->owner, "log in as that user, in that group",
                                 err);
}

json_t *jm_diracx_call(struct jm_diracx *diracx, struct jm_diracx_call *call, struct jm_error *err)
{
    struct jm_login *login = &diracx->login;
    struct jm_http_reply reply = {0};
    struct jm_arena arena = {0};
    int64_t waited = 0;
    json_t *answer = NULL;

    for (int rejections = 0; !answer; jm_http_reply_release(&reply)) {
        if (jm_diracx_log_in(diracx, reply.code == 401, err) < 0)
            break;
        const char *url = jm_arena_printf(&arena, "%s%s", login->issuer, call->path);
        const char *headers[] = {
            jm_arena_printf(&arena, "Authorization: Bearer %s", login->access_token), NULL};
        struct jm_http_request what = {call->method, url, headers, call->body, .once = call->once};
        if (request(&diracx->http, &what, &reply, err) < 0) {
            call->uncertain = reply.may_have_arrived;
            break;
        }
        read_clock(diracx, &reply, &arena);
        if (reply.code == 401 && rejections++ == 0) /* renew the login, once */
            continue;
        if (jm_diracx_wait_if_busy(&reply, &waited))
            continue;
        call->code = reply.code;
        if (reply.code / 100 != 2 || !(answer = json_incref(reply.json))) {
            call->uncertain =
                reply.code / 100 == 2 || (reply.code >= 500 && !jm_diracx_is_busy(&reply));
            explain(url, &reply, err);
            break;
        }
    }
    jm_http_reply_release(&reply);
    json_decref(call->body);
    jm_arena_release(&arena);
    return answer;
}

json_t *jm_diracx_condition(const char *column, const char *test, json_t *value)
{
    return json_pack("{s:s,s:s,s:o}", "parameter", column, "operator", test,
                     json_is_array(value) ? "values" : "value", value);
}

json_t *jm_diracx_own_jobs(struct jm_diracx *diracx, struct jm_error *err)
{
    if (jm_diracx_log_in(diracx, false, err) < 0)
        return NULL;
    return jm_diracx_condition("Owner", "eq", json_string(diracx->login.user));
}

/* Each page is the first above the last id: numbered pages shift as jobs come and go. */
json_t *jm_diracx_search(struct jm_diracx *diracx, const char *columns, json_t *conditions,
                         struct jm_error *err)
{
    json_t *rows = json_array(), *above = json_integer(0);
    struct jm_arena arena = {0};
    struct jm_list names = {0};

    jm_list_split(&names, &arena, jm_str_of(jm_arena_printf(&arena, "JobID,%s", columns)));
    json_array_append_new(conditions, jm_diracx_condition("JobID", "gt", above));
    for (bool more = true; more;) {
        struct jm_diracx_call call = {
            .path = "/api/jobs/search?page=1&per_page=10000",
            .body =
                json_pack("{s:o,s:O,s:[{s:s,s:s}]}", "parameters", jm_json_array(&names), "search",
                          conditions, "sort", "parameter", "JobID", "direction", "asc"),
        };
        json_t *page = jm_diracx_call(diracx, &call, err);
        int64_t last = jm_json_get_int(json_array_get(page, json_array_size(page) - 1), "JobID");
        more = call.code == 206;
        if (json_array_extend(rows, page) < 0 || (more && last <= json_integer_value(above))) {
            if (page)
                jm_fail(err, JM_IO, "DiracX answered a search with no list of jobs");
            json_decref(rows);
            rows = NULL;
            more = false;
        }
        json_integer_set(above, last);
        json_decref(page);
    }
    json_decref(conditions);
    jm_arena_release(&arena);
    return rows;
}

const char *jm_diracx_id(const json_t *row, struct jm_arena *arena)
{
    return jm_arena_printf(arena, "%" PRId64, jm_json_get_int(row, "JobID"));
}

int64_t jm_diracx_now(const struct jm_diracx *diracx)
{
    struct timespec now;

    clock_gettime(CLOCK_REALTIME, &now);
    return (now.tv_sec + diracx->clock_ahead_s) * JM_MICROSECONDS + now.tv_nsec / 1000;
}

int64_t jm_diracx_time(const char *text)
{
    struct tm parts = {0};
    const char *rest = text ? strptime(text, "%FT%T", &parts) : NULL;

    if (!rest)
        return 0;
    int64_t time = timegm(&parts) * JM_MICROSECONDS;
    for (int64_t unit = *rest == '.' ? JM_MICROSECONDS / 10 : 0; unit && jm_is_digit(*++rest);
         unit /= 10)
        time += (*rest - '0') * unit;
    return time;
}

const char *jm_diracx_time_text(int64_t time, struct jm_arena *arena)
{
    char text[sizeof "YYYYYY-MM-DDTHH:MM:SS"];

    strftime(text, sizeof text, "%FT%T",
             gmtime_r(&(time_t){time / JM_MICROSECONDS}, &(struct tm){0}));
    return jm_arena_printf(arena, "%s.%06" PRId64 "Z", text, time % JM_MICROSECONDS);
}

/* The store's addresses are signed, and it must never see the token. Release REPLY afterwards. */
static int ask_store(struct jm_diracx *diracx, const struct jm_http_request *what,
                     struct jm_http_reply *reply, struct jm_error *err)
{
    if (!what->url)
        return jm_fail(err, JM_IO, "DiracX gave no address for the sandbox");
    /* The store is often a public service, so the system's certificate authorities are tried first,
     * and then those of DIRACX_CA_PATH. */
    int result = request(&diracx->store, what, reply, err);
    if (result < 0 && diracx->http.ca_path && !reply->may_have_arrived) {
        jm_error_clear(err);
        jm_http_reply_release(reply);
        result = request(&diracx->http, what, reply, err);
    }
    if (result < 0)
        return -1;
    return reply->code / 100 == 2 ? 0 : explain(what->url, reply, err);
}

const char *jm_diracx_upload(struct jm_diracx *diracx, struct jm_str archive,
                             struct jm_arena *arena, struct jm_error *err)
{
    struct jm_diracx_call call = {
        .path = "/api/jobs/sandbox",
        .body =
            json_pack("{s:s,s:s,s:I,s:s}", "checksum_algorithm", "sha256", "checksum",
                      jm_checksum(archive).hex, "size", (json_int_t)archive.n, "format", "tar.bz2"),
    };
    json_t *place = jm_diracx_call(diracx, &call, err);
    const char *name = jm_arena_strdup(arena, jm_json_get_text(place, "pfn"));
    struct jm_http_request post = {.url = jm_json_get_text(place, "url"),
                                   .form = json_object_get(place, "fields"),
                                   .file = archive};
    struct jm_http_reply reply = {0};

    if (place && !name)
        jm_fail(err, JM_IO, "DiracX's reply has no name for it");
    else if (post.url && ask_store(diracx, &post, &reply, err) < 0)
        name = NULL;
    if (!name)
        jm_fail_within(err, "cannot upload the input sandbox");
    jm_http_reply_release(&reply);
    json_decref(place);
    return name;
}

int jm_diracx_download(struct jm_diracx *diracx, const char *name, const char *folder,
                       struct jm_arena *arena, struct jm_error *err)
{
    struct jm_diracx_call call = {
        .path = jm_arena_printf(arena, "/api/jobs/sandbox?pfn=%s", jm_http_escape(name, arena))};
    json_t *place = jm_diracx_call(diracx, &call, err);
    struct jm_http_request get = {.url = jm_json_get_text(place, "url")};
    struct jm_http_reply reply = {0};
    int result = place ? ask_store(diracx, &get, &reply, err) : -1;
    struct jm_str archive = jm_buf_str(&reply.body);

    if (call.code == 403 || reply.code == 404)
        result = jm_fail(err, JM_NO, "its sandbox is another user's, or is gone");
    else if (call.code == 400 || call.code == 404 || call.code == 422)
        result = jm_fail(err, JM_NO, "DiracX does not hold its sandbox; try the target dirac");
    else if (result == 0 &&
             !strstr(name, jm_arena_printf(arena, CHECKSUM_PREFIX "%s.", jm_checksum(archive).hex)))
        result = jm_fail(err, JM_NO, "its sandbox does not match its checksum; try again");
    else if (result == 0)
        result = jm_sandbox_unpack(archive, folder, err);
    jm_http_reply_release(&reply);
    json_decref(place);
    return result;
}
