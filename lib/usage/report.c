#include "usage/report.h"

#include "base/out.h"

static void add_to(int64_t *sum, int64_t amount)
{
    if (*sum == JM_UNSET || amount == JM_UNSET || __builtin_add_overflow(*sum, amount, sum))
        *sum = JM_UNSET;
}

/* BYTES held for SECONDS, in MiB s; JM_UNSET on overflow. */
static int64_t mib_seconds(int64_t bytes, int64_t seconds)
{
    int64_t whole = jm_times(bytes / JM_MIB, seconds), part = jm_times(bytes % JM_MIB, seconds);

    add_to(&whole, part == JM_UNSET ? JM_UNSET : part / JM_MIB);
    return whole;
}

static void add_run(struct jm_memory_sum *sum, const struct jm_job_status *job)
{
    int64_t used = jm_most_used(job);

    sum->timed_jobs++;
    if (job->memory_bytes == JM_UNSET) {
        add_to(&sum->held_mib_s, job->elapsed_s ? JM_UNSET : 0);
        return;
    }
    int64_t held = mib_seconds(job->memory_bytes, job->elapsed_s);
    add_to(&sum->held_mib_s, held);
    /* While a job runs, only the steps that have ended show a peak. */
    if (used == JM_UNSET || job->state == JM_RUNNING)
        return;
    sum->measured_jobs++;
    add_to(&sum->measured_mib_s, held);
    if (job->cause != JM_CAUSE_MEMORY) /* that one used all, whatever the last sample shows */
        add_to(&sum->unused_mib_s,
               mib_seconds(JM_MAX(job->memory_bytes - used, 0), job->elapsed_s));
}

bool jm_memory_sum_add(struct jm_memory_sum *sum, const struct jm_job_status *job)
{
    int64_t fewest = JM_MAX(job->tasks, 1), tasks = job->tasks ? fewest : JM_UNSET;
    int64_t low = jm_times(JM_MAX(job->memory_bytes, job->low_bytes), fewest);
    int64_t high = jm_times(JM_MAX(job->memory_bytes, job->high_bytes), tasks);

    if (job->elapsed_s != JM_UNSET)
        add_run(sum, job);
    add_to(&sum->jobs, fewest);
    add_to(&sum->cpus, jm_times(job->cpus, tasks));
    add_to(&sum->low_bytes, JM_MAX(low, 0));
    add_to(&sum->high_bytes, high);
    bool is_known = job->memory_bytes != JM_UNSET && high != JM_UNSET && sum->low_bytes != JM_UNSET;
    sum->unknown_rows += !is_known;
    return is_known;
}

struct jm_job_status jm_memory_sum_figures(const struct jm_memory_sum *sum)
{
    struct jm_job_status figures = jm_job_unknown;

    figures.cpus = sum->cpus;
    jm_memory_between(&figures, sum->low_bytes ? sum->low_bytes : JM_UNSET, sum->high_bytes,
                      JM_BASIS_UNKNOWN);
    return figures;
}

void jm_missing_totals_add(struct jm_missing_totals *missing, const char *advice)
{
    size_t i = 0;

    while (i + 1 < JM_LENGTH(missing->kinds) && missing->kinds[i].advice &&
           missing->kinds[i].advice != advice)
        i++;
    missing->kinds[i].advice = advice;
    missing->kinds[i].rows++;
}

enum jm_status jm_missing_totals_say(const struct jm_missing_totals *missing)
{
    for (size_t i = 0; i < JM_LENGTH(missing->kinds) && missing->kinds[i].advice; i++)
        jm_say("no exact total for %zu of %zu row%s: %s", missing->kinds[i].rows, missing->rows,
               jm_plural(missing->rows), missing->kinds[i].advice);
    return missing->kinds[0].advice ? JM_NO : JM_OK;
}

static void add_size(struct jm_buf *buf, int64_t bytes, int64_t unit)
{
    if (unit > 0)
        jm_buf_int(buf, jm_ceil_div(bytes, unit));
    else
        jm_buf_puts(buf, jm_size_label(bytes).text);
}

struct jm_cell jm_bounds_cell(const struct jm_job_status *job, int64_t unit, struct jm_buf *buf)
{
    buf->n = 0;
    if (job->low_bytes == JM_UNSET) {
        jm_buf_puts(buf, "unknown");
    } else if (job->high_bytes == JM_UNSET) {
        jm_buf_puts(buf, "at least ");
        add_size(buf, job->low_bytes, unit);
    } else if (unit <= 0 && strcmp(jm_size_label(job->low_bytes).text,
                                   jm_size_label(job->high_bytes).text) == 0) {
        jm_buf_puts(buf, "about ");
        add_size(buf, job->low_bytes, unit);
    } else {
        add_size(buf, job->low_bytes, unit);
        jm_buf_puts(buf, " to ");
        add_size(buf, job->high_bytes, unit);
    }
    return (struct jm_cell){jm_buf_str(buf), JM_UNSET, JM_YELLOW};
}

struct jm_label jm_held_label(double mib_s)
{
    double gib_h = mib_s / 1024 / 3600;
    int decimals = gib_h > 0 && gib_h < 100 ? 1 : 0;
    struct jm_label label = {"<0.1 GiB h"};

    if (gib_h >= 0.1 || gib_h == 0)
        snprintf(label.text, sizeof label.text, "%.*f GiB h", decimals, gib_h);
    return label;
}
