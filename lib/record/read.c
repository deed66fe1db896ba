#include "record/read.h"

#include "record/scan.h"

/* The next character that is not blank, from the offset AT on; NUL at the end. */
static char next_mark(struct jm_str text, size_t *at)
{
    while (*at < text.n && jm_is_space(text.p[*at]))
        ++*at;
    return *at < text.n ? text.p[(*at)++] : '\0';
}

bool jm_records_begin(struct jm_str start)
{
    size_t at = 0;
    char first = next_mark(start, &at);

    return first == '{' || (first == '[' && next_mark(start, &at) == '{');
}

/* After a fault: go on at the next line that starts an object. */
static void recover(struct jm_input *in)
{
    struct jm_str line;

    while (jm_input_line(in, &line)) {
        if (!jm_input_pending(in).n)
            jm_input_more(in, JM_MAX_ITEM_BYTES, "line");
        if (jm_str_starts(jm_input_pending(in), "{"))
            return;
    }
}

bool jm_records_find(struct jm_records *records)
{
    struct jm_input *in = records->in;

    for (;;) {
        struct jm_str start = jm_input_peek(in, 1);
        if (!start.n)
            break;
        jm_input_take_until(in, start.p);
        char c = start.p[0];
        if (c == '{')
            return true;
        if (strchr(records->in_array ? ",]" : "[", c)) {
            records->in_array = c != ']';
            jm_input_take(in, 1, 0);
        } else {
            jm_input_fault(in, in->line + 1, 0,
                           "this is not a record: a JSON object starts with {");
            recover(in);
        }
    }
    if (records->in_array && !in->broken)
        jm_input_fault(in, in->line + 1, 0, "the input is incomplete: its array has no closing ]");
    records->in_array = false;
    return false;
}

static json_t *load(struct jm_input *in, struct jm_str text)
{
    json_error_t error;
    json_t *value = json_loadb(text.p, text.n, JSON_REJECT_DUPLICATES, &error);

    if (!value)
        jm_input_fault(in, in->line + (size_t)JM_MAX(error.line, 1),
                       (size_t)JM_MAX(error.column, 0), "bad JSON: %s", error.text);
    return value;
}

json_t *jm_records_next(struct jm_records *records)
{
    struct jm_input *in = records->in;
    json_t *object = NULL;

    while (!object && jm_records_find(records)) {
        enum jm_extent extent;
        const char *end;
        do
            extent = jm_scan_extent(jm_input_pending(in).p, &end);
        while (extent == JM_JSON_UNFINISHED && jm_input_more(in, JM_MAX_ITEM_BYTES, "record"));
        if (in->broken)
            break;
        records->line = in->line + 1;
        if (extent == JM_JSON_WHOLE) {
            object = load(in, jm_str_range(jm_input_pending(in).p, end));
            jm_input_take_until(in, end);
            continue;
        }
        if (extent == JM_JSON_TOO_DEEP)
            jm_input_fault(in, records->line, 0, "nested deeper than the limit of %d",
                           JM_MAX_DEPTH);
        else
            jm_input_fault(in, records->line, 0, "this record is cut: it has no closing }");
        recover(in);
    }
    return object;
}

json_t *jm_records_next_of(struct jm_records *records, const char *kind)
{
    for (json_t *record; (record = jm_records_next(records)); json_decref(record)) {
        const char *found = jm_json_get_text(record, "kind");
        const char *message = jm_json_get_text(record, "message");
        if (found && strcmp(found, kind) == 0)
            return record;
        if (!found)
            jm_input_fault(records->in, records->line, 0, "this record lacks \"kind\":\"%s\"",
                           kind);
        else if (strcmp(found, "error") == 0)
            jm_input_fault(records->in, records->line, 0, "a fault earlier in the pipe: %s",
                           message ? message : "(no message)");
        else
            jm_input_fault(records->in, records->line, 0,
                           "this is a %s record, but this command reads %s records", found, kind);
    }
    return NULL;
}

json_t *jm_json_document(struct jm_input *in)
{
    if (!jm_input_all(in))
        return NULL;
    jm_input_take_until(in, jm_input_peek(in, 1).p);
    struct jm_str text = jm_input_pending(in);
    const char *end;
    if (jm_scan_extent(text.p, &end) != JM_JSON_TOO_DEEP)
        return load(in, text);
    jm_input_fault(in, in->line + 1 + jm_str_lines(jm_str_range(text.p, end)), 0,
                   "nested deeper than the limit of %d", JM_MAX_DEPTH);
    return NULL;
}

json_t *jm_json_of_reply(struct jm_str text)
{
    json_error_t error;
    json_t *value = json_loadb(text.p, text.n, JSON_DISABLE_EOF_CHECK, &error);

    if (value || json_error_code(&error) != json_error_invalid_utf8)
        return value;
    char *copy = memcpy(jm_alloc(text.n, 1), text.p, text.n);
    for (size_t at = 0; at < text.n;) {
        size_t length = jm_utf8_length(jm_str_after(text, at));
        if (!length)
            copy[at] = '?';
        at += JM_MAX(length, 1);
    }
    value = json_loadb(copy, text.n, JSON_DISABLE_EOF_CHECK, NULL);
    free(copy);
    return value;
}
