#include "job/job.h"

#include <math.h>

#include "record/write.h"

static void write_pairs(struct jm_buf *buf, const char *key, const struct jm_pairs *pairs)
{
    jm_record_key(buf, key);
    for (size_t i = 0; i < pairs->count; i++) {
        const struct jm_pair *pair = &pairs->items[i];
        jm_buf_putc(buf, i ? ',' : '{');
        jm_json_string(buf, jm_str_of(pair->name));
        jm_buf_putc(buf, ':');
        if (pair->is_list)
            jm_json_strings(buf, &pair->values);
        else
            jm_json_string(buf, jm_str_of(pair->values.items[0]));
    }
    jm_buf_putc(buf, '}');
}

/* A field that was not given is left out. */
static inline void write_field(struct jm_buf *buf, const struct jm_job *job,
                               const struct jm_field *field)
{
    const void *at = jm_job_at(job, field->offset);

    if (field->type == JM_FIELD_TEXT)
        jm_record_text(buf, field->key, *(const char *const *)at);
    else if (field->type == JM_FIELD_AMOUNT)
        jm_record_int(buf, field->key, *(const int64_t *)at);
    else if (field->type == JM_FIELD_FLAG && *(const bool *)at)
        jm_record_bool(buf, field->key, true);
    else if (field->type == JM_FIELD_LIST && ((const struct jm_list *)at)->count)
        jm_record_list(buf, field->key, at);
    else if (field->type == JM_FIELD_PAIRS && ((const struct jm_pairs *)at)->count)
        write_pairs(buf, field->key, at);
}

void jm_job_write_keys(struct jm_buf *buf, const struct jm_job *job)
{
    for (const struct jm_field *field = jm_job_fields; field->key; field++)
        write_field(buf, job, field);
}

void jm_job_write_record(struct jm_buf *buf, const struct jm_job *job)
{
    jm_record_begin(buf, "job");
    jm_job_write_keys(buf, job);
    jm_record_end(buf);
}

void jm_job_write_differences(struct jm_buf *buf, const char *key, const struct jm_job *job,
                              const struct jm_job *other)
{
    struct jm_buf differences = {0};

    /* Each field is written for both jobs; the first text stays only if the two differ. */
    for (const struct jm_field *field = jm_job_fields; field->key; field++) {
        size_t start = differences.n;
        write_field(&differences, job, field);
        size_t length = differences.n - start;
        write_field(&differences, other, field);
        bool same =
            differences.n - start == 2 * length &&
            (!length || memcmp(differences.p + start, differences.p + start + length, length) == 0);
        differences.n = same ? start : start + length;
        if (!same && !length) {
            jm_record_key(&differences, field->key);
            jm_buf_puts(&differences, "null");
        }
    }
    if (differences.n) {
        differences.p[0] = '{'; /* in place of the first comma */
        jm_record_key(buf, key);
        jm_buf_add(buf, jm_buf_str(&differences));
        jm_buf_putc(buf, '}');
    }
    jm_buf_release(&differences);
}

/* A copy of the string VALUE; NULL if it is none. */
static const char *copy_text(const json_t *value, struct jm_arena *arena)
{
    struct jm_str text = {json_string_value(value), json_string_length(value)};

    return text.p ? jm_arena_copy(arena, text) : NULL;
}

static bool read_list(struct jm_list *list, const json_t *value, struct jm_arena *arena)
{
    for (size_t i = 0; i < json_array_size(value); i++) {
        const char *item = copy_text(json_array_get(value, i), arena);
        if (!item)
            return false;
        jm_list_add(list, arena, item);
    }
    return json_is_array(value);
}

static bool read_pairs(struct jm_pairs *pairs, json_t *object, bool lists, struct jm_arena *arena)
{
    const char *name;
    json_t *value;

    json_object_foreach (object, name, value) {
        struct jm_pair *pair = jm_pairs_add(pairs, arena, jm_arena_strdup(arena, name));
        pair->is_list = !json_is_string(value);
        if (!pair->is_list)
            jm_list_add(&pair->values, arena, copy_text(value, arena));
        else if (!lists || !read_list(&pair->values, value, arena))
            return false;
    }
    return json_is_object(object);
}

/* Many programs write 4 as 4.0. JM_UNSET if VALUE is no whole number. */
static int64_t whole_number(const json_t *value)
{
    double real = json_real_value(value);

    if (json_is_real(value) && fabs(real) <= 0x1p53 && real == (double)(int64_t)real)
        return (int64_t)real;
    return json_is_integer(value) ? json_integer_value(value) : JM_UNSET;
}

/* Return NULL, or what the value should have been. */
static const char *read_field(struct jm_job *job, const struct jm_field *field, json_t *value,
                              struct jm_arena *arena)
{
    void *at = jm_job_at(job, field->offset);

    switch (field->type) {
    case JM_FIELD_TEXT:
        *(const char **)at = copy_text(value, arena);
        return json_is_string(value) ? NULL : "a string";
    case JM_FIELD_AMOUNT:
        *(int64_t *)at = whole_number(value);
        return *(int64_t *)at >= field->least
                   ? NULL
                   : jm_arena_printf(arena, "an integer of at least %" PRId64, field->least);
    case JM_FIELD_FLAG:
        *(bool *)at = json_is_true(value);
        return json_is_boolean(value) ? NULL : "true or false";
    case JM_FIELD_LIST:
        return read_list(at, value, arena) ? NULL : "a list of strings";
    default:
        if (at != &job->environment)
            return read_pairs(at, value, true, arena) ? NULL : "an object of strings and lists";
        return read_pairs(at, value, false, arena) ? NULL : "an object of strings";
    }
}

static int unknown_key(const char *key, struct jm_arena *arena, struct jm_error *err)
{
    struct jm_list keys = {0};

    for (const struct jm_field *field = jm_job_fields; field->key; field++)
        jm_list_add(&keys, arena, field->key);
    if (jm_list_nearest(&keys, key))
        return jm_fail(err, JM_NO, "a job has no key '%s'; %s", key,
                       jm_list_hint(&keys, arena, key));
    return jm_fail(err, JM_NO, "a job has no key '%s'; other JDL attributes go in \"extra\"", key);
}

int jm_job_from_record(struct jm_job *job, json_t *record, struct jm_arena *arena,
                       struct jm_error *err)
{
    jm_job_init(job);
    for (void *at = json_object_iter(record); at; at = json_object_iter_next(record, at)) {
        const char *key = json_object_iter_key(at);
        json_t *value = json_object_iter_value(at);
        const struct jm_field *field = jm_job_fields;
        while (field->key && (field->key[0] != key[0] || strcmp(field->key, key) != 0))
            field++;
        if (!field->key && strcmp(key, "kind") != 0)
            return unknown_key(key, arena, err);
        if (!field->key || json_is_null(value))
            continue;
        const char *wanted = read_field(job, field, value, arena);
        if (wanted)
            return jm_fail(err, JM_NO, "'%s' must be %s", key, wanted);
    }
    return 0;
}
