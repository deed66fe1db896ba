#include "systems/diracx/login.h"

#include <errno.h>
#include <fcntl.h>
#include <openssl/evp.h>
#include <sys/file.h>
#include <time.h>
#include <unistd.h>

#include "base/process.h"
#include "record/read.h"
#include "record/write.h"

#define BLOCK_START "-----BEGIN DIRACX-----"
#define BLOCK_END "-----END DIRACX-----"
#define LOG_IN "log in with 'dirac login VO' or dirac-proxy-init"

enum {
    REFRESH_MARGIN_S = 300, /* the official client's */
    LAST_USE_S = 15,        /* of an access token, before its end */
    LARGEST_FILE = 1 << 18,
    LOCK_POLL_MS = 10,
    FIRST_WAIT_MS = 100,
    LONGEST_WAIT_MS = 20000,
};

struct token {
    const char *text; /* NULL if it is not there, or no JWT */
    json_t *claims;
    int64_t left_s;
};

/* A place where tokens are kept, while it is open. */
struct store {
    const char *path;
    bool is_proxy; /* which is never rewritten */
    int fd;
    json_t *content;
    struct token access, refresh;
};

bool jm_diracx_is_busy(const struct jm_http_reply *reply)
{
    return reply->code == 503 && json_object_get(reply->json, "detail");
}

bool jm_diracx_wait_if_busy(const struct jm_http_reply *reply, int64_t *waited_ms)
{
    int64_t step = JM_MAX(*waited_ms, FIRST_WAIT_MS);

    *waited_ms += step;
    return jm_diracx_is_busy(reply) &&
           *waited_ms <= JM_MIN(LONGEST_WAIT_MS, jm_timeout_s() * 1000) && jm_pause(step);
}

static char in_usual_alphabet(char c)
{
    if (c == '-')
        return '+';
    return (char)(c == '_' ? '/' : c);
}

/* A new reference to the JSON that TEXT is in base64, of either alphabet, padded or not. */
static json_t *decode(struct jm_str text)
{
    struct jm_buf plain = {0};

    for (size_t i = 0; i < text.n; i++)
        if (!jm_is_space(text.p[i]))
            jm_buf_putc(&plain, in_usual_alphabet(text.p[i]));
    jm_buf_repeat(&plain, "=", -plain.n % 4);
    char *bytes = jm_alloc(plain.n + 1, 1);
    EVP_DecodeBlock((unsigned char *)bytes, (unsigned char *)jm_buf_cstr(&plain), (int)plain.n);
    json_t *json = json_loads(bytes, 0, NULL);
    free(bytes);
    jm_buf_release(&plain);
    return json;
}

static void take_token(struct token *token, const char *text, struct jm_arena *arena)
{
    static const char letters[] =
        "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_.=";
    struct jm_str rest = jm_str_of(text), head, claims;

    json_decref(token->claims);
    *token = (struct token){0};
    if (text && !text[strspn(text, letters)] && jm_str_cut(&rest, '.', &head) &&
        jm_str_cut(&rest, '.', &claims) && (token->claims = decode(claims))) {
        double end = json_number_value(json_object_get(token->claims, "exp"));
        token->text = jm_arena_strdup(arena, text);
        token->left_s = (int64_t)JM_MAX(0, JM_MIN(end, UINT32_MAX)) - time(NULL);
    }
}

/* CONTENT is stolen. */
static void take_tokens(struct store *store, json_t *content, struct jm_arena *arena)
{
    json_decref(store->content);
    store->content = content;
    take_token(&store->access, jm_json_get_text(content, "access_token"), arena);
    take_token(&store->refresh, jm_json_get_text(content, "refresh_token"), arena);
}

/* The official client excludes others by flock() on the file itself, so it is never replaced. */
static int lock(const struct store *store, struct jm_error *err)
{
    for (int64_t ms = 0; flock(store->fd, LOCK_EX | LOCK_NB) < 0; ms += LOCK_POLL_MS) {
        if (errno != EWOULDBLOCK)
            return jm_fail_errno(err, "cannot lock '%s'", store->path);
        if (ms > jm_timeout_s() * 1000 || !jm_pause(LOCK_POLL_MS))
            return jm_fail(err, JM_IO, "another program keeps '%s' locked; try again when it ends",
                           store->path);
    }
    return 0;
}

/* A file that is missing, or holds anything else, gives no tokens. */
static int open_store(struct store *store, struct jm_arena *arena, struct jm_error *err)
{
    store->fd = store->is_proxy ? -1 : open(store->path, O_RDWR | O_CLOEXEC);
    if (store->fd < 0 && (store->fd = open(store->path, O_RDONLY | O_CLOEXEC)) < 0)
        return errno == ENOENT ? 0 : jm_fail_errno(err, "cannot read '%s'", store->path);
    if (!store->is_proxy && lock(store, err) < 0)
        return -1;
    char *text = jm_alloc(LARGEST_FILE + 1, 1);
    const char *start = read(store->fd, text, LARGEST_FILE) > 0 ? strstr(text, BLOCK_START) : NULL;
    const char *end = start ? strstr(start += strlen(BLOCK_START), BLOCK_END) : NULL;
    take_tokens(store, end ? decode(jm_str_range(start, end)) : json_loads(text, 0, NULL), arena);
    explicit_bzero(text, strlen(text));
    free(text);
    return 0;
}

static void close_store(struct store *store)
{
    take_tokens(store, NULL, NULL);
    if (store->fd >= 0)
        close(store->fd);
}

/* Write STORE's access token and REFRESH_TOKEN, which may be NULL, as the official client does. */
static int save(const struct store *store, const char *refresh_token, struct jm_error *err)
{
    json_t *content = json_pack("{s:s,s:s?,s:I}", "access_token", store->access.text,
                                "refresh_token", refresh_token, "expires_on",
                                (json_int_t)(time(NULL) + store->access.left_s - LAST_USE_S));
    struct jm_buf text = {0};
    int result = 0;

    jm_json_value(&text, content);
    if (!store->is_proxy && (pwrite(store->fd, text.p, text.n, 0) != (ssize_t)text.n ||
                             ftruncate(store->fd, (off_t)text.n) < 0 || fsync(store->fd) < 0))
        result = jm_fail(err, JM_IO, "the login must be renewed, and '%s' cannot be written",
                         store->path);
    json_decref(content);
    jm_buf_release(&text);
    return result;
}

/* A refresh token works once, and a second use ends all of the user's logins. So it leaves the
 * file before it is sent, and comes back only if the server cannot have taken it. */
static int refresh(struct store *store, struct jm_login *login, struct jm_http *http,
                   struct jm_error *err)
{
    bool lasts = json_is_true(json_object_get(store->refresh.claims, "legacy_exchange"));
    struct jm_http_reply reply = {0};
    int64_t waited = 0;
    int result;

    if (!lasts && save(store, NULL, err) < 0)
        return -1;
    struct jm_http_request request = {
        .url = jm_arena_printf(&login->arena, "%s/api/auth/token", login->issuer),
        .form = json_pack("{s:s,s:s,s:s}", "grant_type", "refresh_token", "client_id",
                          "myDIRACClientID", "refresh_token", store->refresh.text),
        .once = true,
    };
    do {
        jm_http_reply_release(&reply);
        result = jm_http_do(http, &request, &reply, err);
    } while (result == 0 && jm_diracx_wait_if_busy(&reply, &waited));
    json_decref(request.form);
    if (result == 0 && reply.code == 200) {
        take_tokens(store, json_incref(reply.json), &login->arena);
        result = store->access.text ? save(store, store->refresh.text, err)
                                    : jm_fail(err, JM_IO, "DiracX sent no token; " LOG_IN);
    } else if (reply.code == 400 || reply.code == 401) {
        result = jm_fail(err, JM_IO, "the DiracX login has ended; " LOG_IN);
    } else {
        if (result == 0)
            result = jm_fail(err, JM_IO, "%s answered %ld", request.url, reply.code);
        bool intact = lasts || !reply.may_have_arrived || jm_diracx_is_busy(&reply);
        jm_fail(err, JM_IO, "cannot renew the login: %s; %s", err->message,
                intact ? "try again later" : LOG_IN);
        if (intact)
            save(store, store->refresh.text, err);
    }
    jm_http_reply_release(&reply);
    return result;
}

/* URL may be another name of ISSUER, if it says so. Even then, calls go to ISSUER itself. */
static int check_issuer(struct jm_login *login, struct jm_str issuer, struct jm_http *http,
                        const char *url, struct jm_error *err)
{
    const char *name = jm_arena_copy(&login->arena, issuer);
    struct jm_http_reply reply = {0};
    int result = 0;

    if (!jm_str_same(jm_str_without_slash(jm_str_of(url)), issuer)) {
        struct jm_http_request request = {
            .url = jm_arena_printf(&login->arena, "%.*s/.well-known/openid-configuration",
                                   JM_STR_ARG(jm_str_without_slash(jm_str_of(url))))};
        result = jm_http_do(http, &request, &reply, err);
        if (result < 0)
            jm_fail(err, JM_IO, "%s; check that address, or try again later", err->message);
        else if (!jm_str_same(
                     jm_str_without_slash(jm_str_of(jm_json_get_text(reply.json, "issuer"))),
                     issuer))
            result = jm_fail(err, JM_IO, "you are logged in to %s, not to %s; " LOG_IN, name, url);
        jm_http_reply_release(&reply);
    }
    if (result == 0 && !jm_http_is_private(name))
        result = jm_fail(err, JM_IO, "the login is for %s, and tokens go only over https", name);
    login->issuer = name;
    return result;
}

static bool is_alive(const struct token *token)
{
    return token->text && token->left_s > LAST_USE_S;
}

static const char *claim(const struct token *token, const char *name, struct jm_arena *arena)
{
    return jm_arena_strdup(arena, jm_json_get_text(token->claims, name));
}

static int use_store(struct store *store, struct jm_login *login, struct jm_http *http,
                     const char *url, const char *rejected, struct jm_error *err)
{
    const struct token *access = &store->access;
    bool was_rejected = rejected && strcmp(rejected, access->text) == 0;

    if (check_issuer(login,
                     jm_str_without_slash(jm_str_of(jm_json_get_text(access->claims, "iss"))), http,
                     url, err) < 0)
        return -1;
    if (is_alive(&store->refresh) && (was_rejected || access->left_s <= REFRESH_MARGIN_S)) {
        if (refresh(store, login, http, err) < 0)
            return -1;
    } else if (was_rejected) {
        return jm_fail(err, JM_IO, "DiracX does not accept the login; " LOG_IN);
    }
    login->access_token = access->text;
    login->expires = time(NULL) + access->left_s;
    login->user = claim(access, "preferred_username", &login->arena);
    const char *group = claim(access, "dirac_group", &login->arena);
    login->vo = claim(access, "vo", &login->arena);
    if (!login->user || !group || !login->vo)
        return jm_fail(err, JM_IO, "the login names no user, group or VO; " LOG_IN);
    login->owner = jm_arena_printf(&login->arena, "%s@%s", login->user, group);
    return 0;
}

int jm_login_ensure(struct jm_login *login, struct jm_http *http, const char *url, bool rejected,
                    struct jm_error *err)
{
    struct jm_arena *arena = &login->arena;
    const char *old = rejected ? login->access_token : NULL;
    bool expired = false;

    if (login->access_token && !rejected && login->expires - time(NULL) > LAST_USE_S)
        return 0;
    const char *file =
        jm_arena_printf(arena, "%s/.cache/diracx/credentials.json", jm_getenv("HOME", ""));
    const char *proxy = jm_arena_printf(arena, "/tmp/x509up_u%u", getuid());
    struct store stores[] = {
        {jm_getenv("DIRACX_CREDENTIALS_PATH", file)},
        {jm_getenv("GRID_PROXY_FILE", jm_getenv("X509_USER_PROXY", proxy)), true},
    };
    login->access_token = NULL;
    for (struct store *store = stores; store < stores + JM_LENGTH(stores); store++) {
        int result = open_store(store, arena, err);
        bool usable = store->access.text && (is_alive(&store->access) || is_alive(&store->refresh));
        expired |= store->access.text != NULL;
        if (usable && (result = use_store(store, login, http, url, old, err)) < 0)
            login->access_token = NULL;
        close_store(store);
        if (usable || result < 0)
            return result;
    }
    return jm_fail(err, JM_IO, "%s; " LOG_IN,
                   expired ? "the DiracX login has expired" : "you are not logged in to DiracX");
}
