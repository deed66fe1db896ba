/* The schedulers' JSON, a job at a time. */
#include "base/list.h"
#include "listing/layout.h"
#include "record/read.h"
#include "record/skim.h"

bool jm_listing_is_json(struct jm_str line)
{
    struct jm_str rest = jm_str_trim(jm_str_after(line, 1));

    if (line.p[0] == '{')
        return !rest.n || rest.p[0] == '"' || rest.p[0] == '}';
    return line.p[0] == '[' && (!rest.n || rest.p[0] == '{' || rest.p[0] == ']');
}

static void name_keys(struct jm_skim *skim, const struct jm_listing *listing)
{
    static const char *const error_keys[] = {"errors", "error", "description", "ERROR"};
    static const char *const record_keys[] = {"kind",  "message", "job",   "user",
                                              "queue", "state",   "cause", "id"};

    for (size_t i = 0; listing->dialects[i]; i++) {
        const struct jm_listing_dialect *dialect = listing->dialects[i];
        for (const char *const *key = dialect->json_keys; key && *key; key++)
            jm_skim_keep(skim, *key);
        for (const struct jm_heading *h = dialect->headings; !dialect->json_keys && h->name; h++)
            if (h->field)
                jm_skim_keep(skim, h->name);
        if (dialect->json_list)
            jm_skim_unwrap(skim, dialect->json_list);
    }
    for (size_t i = 0; i < JM_LENGTH(error_keys); i++)
        jm_skim_keep(skim, error_keys[i]);
    for (size_t i = 0; i < JM_LENGTH(record_keys); i++)
        jm_skim_keep(skim, record_keys[i]);
    for (const struct jm_job_status_field *field = jm_job_status_amounts; field->key; field++)
        jm_skim_keep(skim, field->key);
}

/* Read OBJECT if its keys are DIALECT's headings. */
static bool read_flat(struct jm_listing *listing, const struct jm_listing_dialect *dialect,
                      const json_t *object, size_t line)
{
    struct jm_str fields[JM_MAX_FIELDS] = {0};
    struct jm_arena arena = {0};
    bool any = false;

    for (const struct jm_heading *heading = dialect->headings; heading->name; heading++) {
        const json_t *value = json_object_get(object, heading->name);
        const char *text = json_is_number(value)
                               ? jm_arena_printf(&arena, "%.15g", json_number_value(value))
                               : json_string_value(value);
        if (text && !fields[heading->field].n)
            fields[heading->field] = jm_str_trim(jm_str_of(text));
        any |= text != NULL;
    }
    if (any)
        jm_listing_row(listing, dialect, fields, line);
    jm_arena_release(&arena);
    return any;
}

/* Read RECORD, one of jm's own KIND. */
static void read_record(struct jm_listing *listing, const char *kind, const json_t *record,
                        size_t line)
{
    if (strcmp(kind, "status") == 0) {
        struct jm_job_status job = jm_job_status_from_record(record);
        job.native_state = jm_str_of(jm_state_name(job.state));
        job.basis = JM_REQUESTED;
        job.advice = "the job did not request memory, or its scheduler does not report the request";
        listing->emit(listing->context, &job);
    } else if (strcmp(kind, "error") == 0 && jm_json_get_text(record, "message")) {
        jm_input_fault(listing->in, line, 0, "%s", jm_json_get_text(record, "message"));
    } else if (!jm_commas_hold("receipt,match,summary", kind)) { /* they come with statuses */
        jm_input_fault(listing->in, line, 0,
                       "cannot use a '%s' record; give the output of jm-status", kind);
    }
}

static bool read_job(struct jm_listing *listing, const json_t *object, size_t line)
{
    for (size_t i = 0; listing->dialects[i]; i++) {
        const struct jm_listing_dialect *dialect = listing->dialects[i];
        if (dialect->read_json ? dialect->read_json(listing, object, line)
                               : read_flat(listing, dialect, object, line))
            return true;
    }
    return false;
}

/* The first error that the scheduler reports in OBJECT, or NULL. */
static const char *error_in(const json_t *object)
{
    const json_t *first = json_array_get(json_object_get(object, "errors"), 0);
    const char *description = jm_json_get_text(first, "description");

    if (!first)
        return jm_json_get_text(object, "ERROR");
    return description && *description ? description : jm_json_get_text(first, "error");
}

void jm_listing_read_json(struct jm_listing *listing)
{
    struct jm_skim skim = {.in = listing->in};

    name_keys(&skim, listing);
    for (json_t *object; (object = jm_skim_next(&skim)); json_decref(object)) {
        const char *error = error_in(object), *kind = jm_json_get_text(object, "kind");
        if (kind)
            read_record(listing, kind, object, skim.line);
        else if (error)
            jm_input_fault(listing->in, skim.line, 0, "the scheduler reports: %s", error);
        else if (!skim.is_wrapper && !read_job(listing, object, skim.line))
            jm_input_fault(listing->in, skim.line, 0,
                           "this JSON is no job of a scheduler that jm knows");
    }
    jm_skim_release(&skim);
}
