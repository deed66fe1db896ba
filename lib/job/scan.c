/* A plain job record, read straight into an arena. The result must equal that of
 * jm_job_from_record(), which also reads every record that is unusual or wrong. */
#include "record/scan.h"
#include "job/job.h"

/* Each name is compared with all before it. */
enum { MOST_PAIRS = 64 };

static bool scan_pair(const char **at, struct jm_pairs *pairs, bool lists, struct jm_arena *arena)
{
    const char *name, *value;

    if (pairs->count == MOST_PAIRS || !jm_scan_text(at, &name, arena) || !jm_scan_mark(at, ':') ||
        jm_pairs_find(pairs, name))
        return false;
    struct jm_pair *pair = jm_pairs_add(pairs, arena, name);

    pair->is_list = *jm_scan_blanks(*at) == '[';
    if (pair->is_list)
        return lists && jm_scan_texts(at, &pair->values, arena);
    if (!jm_scan_text(at, &value, arena))
        return false;
    jm_list_add(&pair->values, arena, value);
    return true;
}

static bool scan_field(const char **at, struct jm_job *job, const struct jm_field *field,
                       struct jm_arena *arena)
{
    void *member = jm_job_at(job, field->offset);

    if (field->type == JM_FIELD_TEXT)
        return jm_scan_text(at, member, arena);
    if (field->type == JM_FIELD_AMOUNT)
        return jm_scan_integer(at, member) && *(int64_t *)member >= field->least;
    if (field->type == JM_FIELD_LIST)
        return jm_scan_texts(at, member, arena);
    if (field->type == JM_FIELD_FLAG)
        return *(bool *)member = jm_scan_word(at, "true");
    if (!jm_scan_mark(at, '{'))
        return false;
    do {
        if (!scan_pair(at, member, member != &job->environment, arena))
            return false;
    } while (jm_scan_mark(at, ','));
    return jm_scan_mark(at, '}');
}

/* Keys mostly come in the table's order, so the search goes round from the LAST. */
static const struct jm_field *field_after(const struct jm_field *last, struct jm_str key)
{
    const struct jm_field *field = last;

    do {
        field = field[1].key ? field + 1 : jm_job_fields;
        if (field->key[0] == key.p[0] && strncmp(field->key, key.p, key.n) == 0 &&
            !field->key[key.n])
            return field;
    } while (field != last);
    return NULL;
}

const char *jm_job_scan(struct jm_job *job, const char *text, struct jm_arena *arena)
{
    const struct jm_field *field = jm_job_fields;
    uint64_t seen = 0;
    struct jm_str key;

    jm_job_init(job);
    if (!jm_scan_mark(&text, '{') || !jm_scan_word(&text, "\"kind\"") ||
        !jm_scan_mark(&text, ':') || !jm_scan_word(&text, "\"job\""))
        return NULL;
    for (const char *at = text;
         jm_scan_mark(&at, ',') && jm_scan_key(&at, &key) && (field = field_after(field, key));
         text = at) {
        uint64_t bit = UINT64_C(1) << (field - jm_job_fields);
        if (seen & bit || !scan_field(&at, job, field, arena))
            return NULL;
        seen |= bit;
    }
    return jm_scan_blanks(text);
}
