#include "target/http.h"

#include <arpa/inet.h>
#include <curl/curl.h>
#include <sys/stat.h>

#include "record/read.h"
#include "record/write.h"

enum { CONNECT_TIMEOUT_S = 15 };

/* What must last while one request is made. */
struct transfer {
    CURL *curl;
    const struct jm_http_request *request;
    struct jm_http_reply *reply;
    struct curl_slist *headers;
    curl_mime *parts;
    struct jm_buf body;
    char message[CURL_ERROR_SIZE];
};

static bool is_loopback(const char *host)
{
    struct in_addr address;

    if (inet_pton(AF_INET, host, &address) == 1)
        return ntohl(address.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET;
    return strcasecmp(host, "localhost") == 0 || strcmp(host, "[::1]") == 0;
}

static bool is_plain_loopback(const char *url)
{
    CURLU *parts = jm_must(curl_url());
    char *host = NULL;
    bool found = strncasecmp(url, "http://", strlen("http://")) == 0 &&
                 curl_url_set(parts, CURLUPART_URL, url, 0) == CURLUE_OK &&
                 curl_url_get(parts, CURLUPART_HOST, &host, 0) == CURLUE_OK && is_loopback(host);

    curl_free(host);
    curl_url_cleanup(parts);
    return found;
}

bool jm_http_is_private(const char *url)
{
    return strncasecmp(url, "https://", strlen("https://")) == 0 || is_plain_loopback(url);
}

const char *jm_http_escape(const char *text, struct jm_arena *arena)
{
    char *escaped = jm_must(curl_easy_escape(NULL, text, 0));
    const char *copy = jm_arena_strdup(arena, escaped);

    curl_free(escaped);
    return copy;
}

static size_t take_head(char *bytes, size_t size, size_t count, void *head)
{
    jm_buf_add(head, (struct jm_str){bytes, size * count});
    return size * count;
}

static size_t take_body(char *bytes, size_t size, size_t count, void *context)
{
    struct transfer *transfer = context;
    long code = 0;

    curl_easy_getinfo(transfer->curl, CURLINFO_RESPONSE_CODE, &code);
    if (transfer->request->download && code / 100 == 2)
        return fwrite(bytes, size, count, transfer->request->download);
    if (transfer->reply->body.n > JM_MAX_DOCUMENT_BYTES)
        return 0;
    return take_head(bytes, size, count, &transfer->reply->body);
}

static void add_header(struct transfer *transfer, const char *header)
{
    transfer->headers = jm_must(curl_slist_append(transfer->headers, header));
}

static curl_mimepart *add_part(struct transfer *transfer, const char *name, struct jm_str data)
{
    curl_mimepart *part = jm_must(curl_mime_addpart(transfer->parts));

    curl_mime_name(part, name);
    curl_mime_data(part, data.p ? data.p : "", data.n);
    return part;
}

static void set_body(struct transfer *transfer)
{
    const struct jm_http_request *request = transfer->request;
    struct jm_arena arena = {0};
    const char *name;
    json_t *value;

    if (request->file.p) {
        transfer->parts = jm_must(curl_mime_init(transfer->curl));
        json_object_foreach (request->form, name, value)
            add_part(transfer, name, jm_str_of(json_string_value(value)));
        curl_mime_filename(add_part(transfer, "file", request->file), "file");
        curl_easy_setopt(transfer->curl, CURLOPT_MIMEPOST, transfer->parts);
        return;
    }
    if (request->json) {
        add_header(transfer, "Content-Type: application/json");
        jm_json_value(&transfer->body, request->json);
    }
    json_object_foreach (request->form, name, value)
        jm_buf_printf(&transfer->body, "%s%s=%s", transfer->body.n ? "&" : "",
                      jm_http_escape(name, &arena),
                      jm_http_escape(json_string_value(value), &arena));
    if (transfer->body.n)
        curl_easy_setopt(transfer->curl, CURLOPT_POSTFIELDS, jm_buf_cstr(&transfer->body));
    jm_arena_release(&arena);
}

static void set_connection(const struct jm_http *http, const struct jm_http_request *request)
{
    long timeout_s = http->timeout_s ? http->timeout_s : jm_timeout_s();
    CURL *curl = http->curl;
    struct stat info;

    curl_easy_setopt(curl, CURLOPT_URL, request->url);
#if LIBCURL_VERSION_NUM >= 0x075500
    curl_easy_setopt(curl, CURLOPT_PROTOCOLS_STR, "http,https");
#else
    curl_easy_setopt(curl, CURLOPT_PROTOCOLS, (long)(CURLPROTO_HTTP | CURLPROTO_HTTPS));
#endif
    curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, JM_MIN(CONNECT_TIMEOUT_S, timeout_s));
    curl_easy_setopt(curl, CURLOPT_LOW_SPEED_LIMIT, 1L);
    curl_easy_setopt(curl, CURLOPT_LOW_SPEED_TIME, timeout_s);
    curl_easy_setopt(curl, CURLOPT_FRESH_CONNECT, (long)request->once);
    curl_easy_setopt(curl, CURLOPT_SUPPRESS_CONNECT_HEADERS,
                     1L); /* a proxy's are not the reply's */
    if (is_plain_loopback(request->url))
        curl_easy_setopt(curl, CURLOPT_PROXY, "");
    if (http->ca_path) {
        bool is_directory = stat(http->ca_path, &info) == 0 && S_ISDIR(info.st_mode);
        curl_easy_setopt(curl, CURLOPT_CAPATH, is_directory ? http->ca_path : NULL);
        curl_easy_setopt(curl, CURLOPT_CAINFO, is_directory ? NULL : http->ca_path);
    }
}

/* libcurl's own count of what it sent holds only after a success: 8.7 gives 0 for a lost reply. */
static int watch(CURL *curl, curl_infotype type, char *bytes, size_t size, void *context)
{
    struct jm_http_reply *reply = context;

    (void)curl;
    if (type == CURLINFO_HEADER_OUT && !jm_str_starts((struct jm_str){bytes, size}, "CONNECT "))
        reply->may_have_arrived = true;
    return 0;
}

int jm_http_do(struct jm_http *http, const struct jm_http_request *request,
               struct jm_http_reply *reply, struct jm_error *err)
{
    CURL *curl = http->curl = http->curl ? http->curl : jm_must(curl_easy_init());
    struct transfer transfer = {curl, request, reply};

    *reply = (struct jm_http_reply){0};
    set_connection(http, request);
    set_body(&transfer);
    add_header(&transfer, "Expect:"); /* not every server answers it, which costs a second */
    for (const char *const *header = request->headers; header && *header; header++)
        add_header(&transfer, *header);
    curl_easy_setopt(curl, CURLOPT_CUSTOMREQUEST, request->method);
    curl_easy_setopt(curl, CURLOPT_HTTPHEADER, transfer.headers);
    curl_easy_setopt(curl, CURLOPT_USERAGENT, "jm/" JM_VERSION);
    curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, transfer.message);
    curl_easy_setopt(curl, CURLOPT_HEADERFUNCTION, take_head);
    curl_easy_setopt(curl, CURLOPT_HEADERDATA, &reply->head);
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, take_body);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, &transfer);
    curl_easy_setopt(curl, CURLOPT_DEBUGFUNCTION, watch);
    curl_easy_setopt(curl, CURLOPT_DEBUGDATA, reply);
    curl_easy_setopt(curl, CURLOPT_VERBOSE, 1L); /* only to watch() */

    CURLcode result = curl_easy_perform(curl);
    reply->may_have_arrived |= result == CURLE_OK;
    curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &reply->code);
    curl_easy_reset(curl);
    curl_slist_free_all(transfer.headers);
    curl_mime_free(transfer.parts);
    jm_buf_release(&transfer.body);
    if (result != CURLE_OK)
        return jm_fail(err, JM_IO, "no answer from %.*s: %s", (int)strcspn(request->url, "?"),
                       request->url,
                       *transfer.message ? transfer.message : curl_easy_strerror(result));
    reply->json = jm_json_of_reply(jm_buf_str(&reply->body));
    return 0;
}

struct jm_str jm_http_header(const struct jm_http_reply *reply, const char *name)
{
    struct jm_str rest = jm_buf_str(&reply->head), line, key;

    while (jm_str_cut(&rest, '\n', &line))
        if (jm_str_cut(&line, ':', &key) && line.p && jm_str_is_nocase(key, name))
            return jm_str_trim(line);
    return (struct jm_str){0};
}

void jm_http_reply_release(struct jm_http_reply *reply)
{
    jm_buf_release(&reply->head);
    jm_buf_release(&reply->body);
    json_decref(reply->json);
    reply->json = NULL;
}

void jm_http_close(struct jm_http *http)
{
    if (http->curl)
        curl_easy_cleanup(http->curl);
    http->curl = NULL;
}
