/* Sizes and the schedulers' output, and --learn. A first line that starts with @ is --columns. */
#include "base/out.h"
#include "listing/layout.h"
#include "systems/lsf/report.h"
#include "usage/usage.h"

#include "fuzz.h"
#include "systems/lsf/lsf.h"
#include "systems/system.h"

static void check_job(void *report, const struct jm_job_status *job)
{
    assert(job->memory_bytes > 0 || (job->memory_bytes == JM_UNSET && job->advice));
    assert(job->memory_bytes == JM_UNSET || job->low_bytes == JM_UNSET);
    assert(job->high_bytes == JM_UNSET || job->low_bytes < job->high_bytes);
    ((struct jm_usage_report *)report)->add(report, job);
}

static void learn(struct jm_str text)
{
    struct jm_lsf_report report = {0};
    struct jm_lsf_site_settings learnt = {0};
    struct jm_arena arena = {0};
    struct jm_input in;

    jm_input_open_text(&in, "report", text);
    while (jm_lsf_report_next(&report, &in))
        jm_lsf_learn(&learnt, &report, &arena);
    jm_input_close(&in);
    jm_lsf_report_release(&report);
    jm_arena_release(&arena);
}

static struct jm_usage_report *open_report(const struct jm_output *output, size_t kind)
{
    struct jm_list keys = {(const char *[]){"job", "user", "basis"}, 3};
    struct jm_error err = {0};

    if (kind > 1)
        return jm_report_jobs(output, &err);
    return kind ? jm_report_sums(output, &keys, &err) : jm_report_suggestions(output, &err);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct jm_str text = {(const char *)data, size}, format;
    struct jm_output output = {.columns = size % 5 > 1 ? "+use" : NULL};
    struct jm_lsf_site site = {size % 3, false, 1 << 20, 1 << 10};
    struct jm_listing reader = {
        .emit = check_job, .dialects = jm_system_listings(), .per = size % 3, .site = &site};
    struct jm_error err = {0};
    struct jm_layout layout;
    struct jm_input in;
    char *columns = NULL;

    if (jm_str_starts(text, "@") && jm_str_cut(&text, '\n', &format)) {
        columns = jm_must(strndup(format.p + 1, format.n - 1));
        reader.layout =
            jm_layout_from_format(&layout, reader.dialects, columns, &err) < 0 ? NULL : &layout;

        jm_error_clear(&err);
    }
    struct jm_usage_report *report = reader.context = open_report(&output, size % 5);
    jm_input_open_text(&in, "listing", text);
    reader.in = &in;
    if (!jm_listing_read(&reader))
        jm_sizes_read(&(struct jm_sizes){.output = &output}, &in);
    jm_input_close(&in);
    report->close(report);
    free(columns);
    learn(text);
    jm_out.n = 0;
    return 0;
}
