/* For the targets that read a script or a submit file: any text can be linted and reported, each
 * job is a sound record, and safe fixes settle in one run. */
#ifndef JM_TESTS_FUZZ_SCRIPT_H
#define JM_TESTS_FUZZ_SCRIPT_H

#include "finding/report.h"
#include "fuzz.h"
#include "lint/lint.h"
#include "systems/system.h"

static inline void check_record(const struct jm_job *job, struct jm_arena *arena)
{
    struct jm_error err = {0};
    struct jm_buf line = {0};
    struct jm_job again;

    jm_job_write_record(&line, job);
    json_t *record = json_loadb(line.p, line.n, JSON_REJECT_DUPLICATES, NULL);
    /* Two names that are not UTF-8 may be written alike. */
    assert(!jm_job_is_utf8(job) ||
           (record && jm_job_from_record(&again, record, arena, &err) == 0));
    json_decref(record);
    jm_buf_release(&line);
}

static inline void read_as(const struct jm_language *language, struct jm_str text, bool literal)
{
    struct jm_input in;
    struct jm_reader reader = {&in, .literal = literal};
    struct jm_arena arena = {0};
    struct jm_buf report = {0};
    struct jm_job job;

    jm_input_open_text(&in, "fuzz", text);
    for (struct jm_source *source; (source = language->next(&reader));) {
        for (int i = 0; i < 3 && language->next_job(&reader, &job, &arena); i++)
            check_record(&job, &arena);
        jm_source_position(source, language->place(&reader, "cpus").p);
        language->lint(&reader, NULL, &arena);
        for (size_t i = 0; i < JM_MIN(source->finding_count, JM_MAX_MESSAGES); i++)
            jm_report_finding(&report, &(struct jm_output){i % 2 ? JM_FORMAT_JSON : JM_FORMAT_TEXT},
                              in.name, source, &source->findings[i]);
    }
    jm_input_close(&in);
    jm_buf_release(&report);
    jm_arena_release(&arena);
    jm_arena_release(&reader.arena);
}

static inline bool is_in(const struct jm_language *language, const struct jm_buf *text)
{
    struct jm_input in;

    jm_input_open_text(&in, "fuzz", jm_buf_str(text));
    bool is_same = jm_language_of_input(jm_system_languages(), &in) == language;
    jm_input_close(&in);
    return is_same;
}

static inline void fuzz_language(const struct jm_language *language, struct jm_str text)
{
    struct jm_lint_options options = {0};
    struct jm_buf fixed = {0};

    read_as(language, text, false);
    read_as(language, text, true);
    jm_buf_add(&fixed, text);
    if (is_in(language, &fixed) && jm_lint_fix(&options, "fuzz", &fixed) && is_in(language, &fixed))
        assert(jm_lint_fix(&options, "fuzz", &fixed) == 0);
    options.unsafe_fixes = true;
    if (is_in(language, &fixed))
        jm_lint_fix(&options, "fuzz", &fixed);
    jm_buf_release(&fixed);
}

#endif
