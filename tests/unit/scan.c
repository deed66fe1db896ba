/* Whatever jm_job_scan() takes, jansson and jm_job_from_record() read as the same job. */
#include "check.h"
#include "job/job.h"
#include "record/read.h"

static const char *const values[] = {"\"a\"",
                                     "\"\"",
                                     "\"b c\"",
                                     "\"\\\"\\n\\u00e9\"",
                                     "\"\xc3\xa9\"",
                                     "\"\xe9\"",
                                     "\"\\u0000\"",
                                     "\"\\x\"",
                                     "\"\t\"",
                                     "0",
                                     "1",
                                     "16",
                                     "007",
                                     "-1",
                                     "2.0",
                                     "2.5",
                                     "1e3",
                                     "999999999999999999",
                                     "99999999999999999999",
                                     "true",
                                     "false",
                                     "null",
                                     "[]",
                                     "[\"a\"]",
                                     "[ \"a\" , \"\\\\\" ]",
                                     "[\"a\",]",
                                     "[1]",
                                     "{}",
                                     "{\"A\":\"b\"}",
                                     "{\"A\":[\"b\"],\"B\":[]}",
                                     "{\"A\":\"b\",\"A\":\"c\"}",
                                     "{\"\\u0041\":\"b\",\"A\":\"c\"}",
                                     "{\"A\":1}"};
static const char *const usual[] = {[JM_FIELD_TEXT] = "\"text\"",
                                    [JM_FIELD_AMOUNT] = "4",
                                    [JM_FIELD_FLAG] = "true",
                                    [JM_FIELD_LIST] = "[\"a\",\"b\"]",
                                    [JM_FIELD_PAIRS] = "{\"A\":\"b\"}"};
static const char *const blanks[] = {"", "", "", " ", "\n  ", "\r\n\t"};

static void make_record(struct jm_buf *text, size_t fields)
{
    static const char marks[] = "\"\\,:{}[]0e \f\x7f";

    jm_buf_printf(text, "{%s\"kind\":%s\"job\"", PICK(blanks), PICK(blanks));
    for (uint64_t left = below(6); left; left--) {
        const struct jm_field *field = &jm_job_fields[below(fields)];
        jm_buf_printf(text, ",%s\"%s\"%s:%s%s", PICK(blanks), field->key, PICK(blanks),
                      below(4) ? usual[field->type] : PICK(values), PICK(blanks));
    }
    jm_buf_putc(text, '}');
    if (!below(4))
        text->p[below(text->n)] = PICK(marks);
    if (!below(20))
        text->n = below(text->n);
}

int main(void)
{
    enum { ROUNDS = 50000 };
    struct jm_buf text = {0}, ours = {0}, theirs = {0};
    struct jm_arena arena = {0};
    struct jm_error err = {0};
    size_t fields = 0, taken = 0;
    struct jm_job job;

    while (jm_job_fields[fields].key)
        fields++;
    CHECK(fields && fields <= 64, "each field needs a bit");
    for (int round = 0; round < ROUNDS;
         round++, text.n = ours.n = theirs.n = 0, jm_arena_reset(&arena)) {
        make_record(&text, fields);
        const char *end = jm_job_scan(&job, jm_buf_cstr(&text), &arena);
        if (!end || *end != '}')
            continue;
        taken++;
        jm_job_write_record(&ours, &job);
        json_t *record =
            json_loadb(text.p, (size_t)(end + 1 - text.p), JSON_REJECT_DUPLICATES, NULL);
        CHECK(record && jm_job_from_record(&job, record, &arena, &err) == 0, "%s", text.p);
        jm_job_write_record(&theirs, &job);
        CHECK(jm_str_same(jm_buf_str(&ours), jm_buf_str(&theirs)), "%s", text.p);
        json_decref(record);
    }
    CHECK(taken > ROUNDS / 4, "only %zu were taken", taken);
    jm_buf_release(&text);
    jm_buf_release(&ours);
    jm_buf_release(&theirs);
    jm_arena_release(&arena);
    return 0;
}
