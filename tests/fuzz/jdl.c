/* JDL: reading, reporting and fixing. Safe fixes settle in one run, and keep the jobs. */
#include "../unit/jobs.h"
#include "finding/report.h"
#include "fuzz.h"
#include "jdl/reader.h"
#include "lint/lint.h"
#include "systems/dirac/lint.h"

static void report_all(const struct jm_lint_options *options, struct jm_str text)
{
    struct jm_input in;
    struct jm_reader reader = {&in, options->version};
    struct jm_arena scratch = {0};
    struct jm_buf report = {0};

    jm_input_open_text(&in, "fuzz", text);
    for (struct jm_source *source; (source = jm_jdl_next(&reader)); report.n = 0) {
        jm_lint_jdl(&reader, options->site, &scratch);
        for (size_t i = 0; i < JM_MIN(source->finding_count, JM_MAX_MESSAGES); i++)
            jm_report_finding(&report, &(struct jm_output){i % 2 ? JM_FORMAT_JSON : JM_FORMAT_TEXT},
                              in.name, source, &source->findings[i]);
    }
    jm_input_close(&in);
    jm_buf_release(&report);
    jm_arena_release(&scratch);
    jm_arena_release(&reader.arena);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct jm_str text = {(const char *)data, size};
    struct jm_version version = size % 2 ? (struct jm_version){8, 8} : (struct jm_version){9, 9};
    struct jm_lint_options options = {jm_grid_read(NULL, version), version};
    struct jobs before = {version}, after = {version}, literal = {version, true};
    struct jm_buf fixed = {0};

    report_all(&options, text);
    read_jobs(&literal, text);
    jm_buf_add(&fixed, text);
    if (!jm_str_chr(text, '\0') && jm_lint_fix(&options, "fuzz", &fixed)) {
        assert(jm_lint_fix(&options, "fuzz", &fixed) == 0);
        /* A JDL from the server is read as it stands, so a fix may change its job. */
        if (!jm_str_find(text, "JobID") && read_jobs(&before, text))
            assert(read_jobs(&after, jm_buf_str(&fixed)) && same_jobs(&before, &after));
    }
    options.unsafe_fixes = true;
    jm_lint_fix(&options, "fuzz", &fixed);

    release_jobs(&before);
    release_jobs(&after);
    release_jobs(&literal);
    jm_buf_release(&fixed);
    jm_grid_free(options.site);
    return 0;
}
