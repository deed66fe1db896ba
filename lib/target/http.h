/* HTTP, with libcurl. Certificates are always verified, the user's proxy variables are honoured,
 * redirections are not followed, and no message shows a header or a URL's query. */
#ifndef JM_TARGET_HTTP_H
#define JM_TARGET_HTTP_H

#include <jansson.h>

#include "target/target.h"

/* A client that keeps its connections. Start with {0}. */
struct jm_http {
    const char *ca_path; /* a bundle or a directory, in place of the system's; may be NULL */
    int timeout_s;       /* in place of jm_timeout_s(), or 0 */
    void *curl;
};

struct jm_http_request {
    const char *method; /* NULL: POST if there is a body, else GET */
    const char *url;
    const char *const *headers; /* "Name: value" up to a NULL; may be NULL */

    /* The body, borrowed: JSON, or a form, which is an object of strings. With a file, the form
     * goes as multipart/form-data, and the file last, in a part named "file". */
    json_t *json, *form;
    struct jm_str file;

    FILE *download; /* takes the body of a 2xx reply, in place of the reply's own */
    bool once;      /* it must never be repeated, as libcurl would on a stale connection */
};

struct jm_http_reply {
    long code;
    struct jm_buf head, body;
    json_t *json;          /* the body, if it is JSON */
    bool may_have_arrived; /* false only if the server cannot have seen the request */
};

/* Make REQUEST. Any reply, whatever its code, is a success; having none fails with JM_IO. Either
 * way, release REPLY afterwards. It gives up after 15 s with no connection, and after
 * jm_timeout_s() in which nothing moves. */
int jm_http_do(struct jm_http *http, const struct jm_http_request *request,
               struct jm_http_reply *reply, struct jm_error *err);

/* The value of REPLY's header NAME; {0} if there is none. */
struct jm_str jm_http_header(const struct jm_http_reply *reply, const char *name);

void jm_http_reply_release(struct jm_http_reply *reply);
void jm_http_close(struct jm_http *http);

/* Whether a secret may go to URL: it is https, or http to this machine (and then no proxy is
 * used). */
bool jm_http_is_private(const char *url);

/* TEXT encoded as a value in a query, in ARENA. */
const char *jm_http_escape(const char *text, struct jm_arena *arena);

#endif
