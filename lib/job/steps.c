#include "job/steps.h"

static int64_t plus(int64_t a, int64_t b)
{
    return __builtin_add_overflow(a, b, &a) ? INT64_MAX : a;
}

/* Forget the steps that ended by START, and return what the others hold. */
static int64_t held_at(struct jm_steps *steps, int64_t start)
{
    int64_t bytes = 0;
    size_t kept = 0;

    for (size_t i = 0; i < steps->count; i++) {
        if (steps->running[i].end > start) {
            bytes = plus(bytes, steps->running[i].bytes);
            steps->running[kept++] = steps->running[i];
        }
    }
    steps->count = kept;
    return bytes;
}

/* When there is no more room, two steps become one that lasts as long as either: still a bound. */
static void keep_running(struct jm_steps *steps, int64_t bytes, int64_t end)
{
    if (steps->count == JM_LENGTH(steps->running)) {
        steps->count--;
        bytes = plus(bytes, steps->running[steps->count].bytes);
        end = JM_MAX(end, steps->running[steps->count].end);
    }
    steps->running[steps->count].bytes = bytes;
    steps->running[steps->count++].end = end;
}

void jm_steps_add(struct jm_steps *steps, struct jm_step step, struct jm_job_status *job)
{
    int64_t bytes = JM_MAX(step.task_bytes, step.total_bytes);

    if (bytes <= 0)
        return;
    /* Steps come in the order of their starts. One that does not may overlap any before it. */
    int64_t beside = step.start < steps->last_start ? steps->all_bytes : held_at(steps, step.start);
    int64_t high = JM_MAX(plus(beside, bytes), job->peak_high_bytes);

    keep_running(steps, bytes, step.end == JM_UNSET ? INT64_MAX : step.end);
    steps->all_bytes = plus(steps->all_bytes, bytes);
    steps->last_start = JM_MAX(steps->last_start, step.start);
    if (step.task_bytes > 0)
        job->peak_bytes = JM_MAX(job->peak_bytes, step.task_bytes);
    job->peak_high_bytes = high > job->peak_bytes ? high : JM_UNSET;
}
