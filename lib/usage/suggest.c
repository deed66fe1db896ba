#include "usage/suggest.h"

#include <math.h>

#include "base/list.h"
#include "base/units.h"

enum {
    MEMORY_UNIT = 64 << 20,
    LEAST_GAIN = 50,           /* a step that saves less than a fiftieth is not worth a retry */
    SIZES_TO_A_DOUBLING = 256, /* peaks are rounded up by less than 0.4% */
    RETRY_IN_JOBS = 10,        /* a failed attempt costs as much as this many average jobs use */
};

/* No real amount is larger, and arithmetic on this one cannot overflow. */
#define LARGEST (INT64_MAX / 8)

static int64_t round_up(int64_t amount, int64_t unit)
{
    return jm_ceil_div(amount, unit) * unit;
}

static void add_peak(struct jm_history *history, int64_t bytes, int64_t seconds,
                     struct jm_arena *arena)
{
    int64_t mib = jm_ceil_div(JM_MIN(bytes, LARGEST), JM_MIB), unit = 1;
    size_t at = 0, end = history->class_count;

    while (mib / unit >= 2 * (int64_t)SIZES_TO_A_DOUBLING)
        unit *= 2;
    mib = round_up(mib, unit);
    while (at < end) {
        size_t middle = (at + end) / 2;
        if (history->classes[middle].mib < mib)
            at = middle + 1;
        else
            end = middle;
    }
    if (at == history->class_count || history->classes[at].mib != mib) {
        struct jm_peak_class *classes = history->classes =
            jm_arena_grow(arena, history->classes, history->class_count, sizeof *classes);
        memmove(classes + at + 1, classes + at, (history->class_count++ - at) * sizeof *classes);
        classes[at] = (struct jm_peak_class){mib};
    }
    history->classes[at].jobs++;
    history->classes[at].seconds += (double)JM_MAX(seconds, 1);
}

/* A job that RAN_OUT of a resource needs more than its LIMIT, whatever was measured. */
static void add_need(struct jm_demand *need, int64_t used, int64_t limit, bool is_done,
                     bool ran_out)
{
    need->most_used = JM_MAX(need->most_used, JM_MIN(used, LARGEST));
    need->is_measured |= is_done && used != JM_UNSET;
    if (ran_out)
        need->too_small = JM_MAX(need->too_small, JM_MIN(limit > 0 ? limit : used, LARGEST));
}

void jm_history_add(struct jm_history *history, const struct jm_job_status *job,
                    struct jm_arena *arena)
{
    /* A listing with no state is taken to hold finished jobs. */
    bool is_done = job->state == JM_DONE || (job->state == JM_UNKNOWN && !job->native_state.n);
    bool lacked_memory = job->cause == JM_CAUSE_MEMORY, lacked_time = job->cause == JM_CAUSE_TIME;
    int64_t peak = jm_most_used(job) > 0 ? jm_most_used(job) : JM_UNSET;
    int64_t memory = JM_MAX(job->memory_bytes, job->high_bytes),
            limit = JM_MAX(memory, job->limit_bytes);

    if (!is_done && !jm_has_ended(job->state) && job->state != JM_RUNNING)
        return;
    history->jobs += job->state != JM_RUNNING;
    add_need(&history->memory, peak, limit, is_done, lacked_memory);
    /* A job that is ended for its time runs a little past the limit, which tells nothing more. */
    add_need(&history->time, lacked_time && job->wall_time_s > 0 ? JM_UNSET : job->elapsed_s,
             job->wall_time_s, is_done, lacked_time);
    add_need(&history->work, job->work, job->work_limit, is_done, lacked_time);
    if (is_done && peak > 0)
        add_peak(history, peak, job->elapsed_s, arena);
    else if (lacked_memory && limit > 0)
        add_peak(history, JM_MAX(peak, JM_MIN(limit, LARGEST) + 1), job->elapsed_s, arena);
    if (is_done && memory > 0 && job->elapsed_s > 0) {
        history->held_byte_s += (double)memory * (double)job->elapsed_s;
        history->held_s += (double)job->elapsed_s;
    }
}

/* The amount that covers NEED. ENOUGH is the most that was used, with its margin. */
static int64_t cover(const struct jm_demand *need, int64_t enough, int64_t unit)
{
    /* If a job finished with more than the limit that ended another, its use is the best guide. */
    if (need->is_measured && need->most_used >= need->too_small)
        return round_up(JM_MAX(enough, 1), unit);
    return need->too_small ? JM_MAX(2 * need->too_small, enough) : JM_UNSET;
}

struct jm_suggestion jm_suggest(const struct jm_history *history)
{
    int64_t peak = history->memory.most_used;
    struct jm_suggestion suggestion = {
        cover(&history->memory, peak + peak / 5, MEMORY_UNIT),
        cover(&history->time, history->time.most_used * 3 / 2 + 1, 60),
        cover(&history->work, history->work.most_used * 3 / 2 + 1, 100),
    };

    if (suggestion.memory_bytes != JM_UNSET)
        suggestion.memory_bytes = round_up(suggestion.memory_bytes, JM_MIB);
    return suggestion;
}

struct jm_suggestion jm_suggest_after(const struct jm_job_status *job)
{
    struct jm_history history = {0};
    struct jm_arena arena = {0};

    jm_history_add(&history, job, &arena);
    struct jm_suggestion suggestion = jm_suggest(&history);
    jm_arena_release(&arena);
    return suggestion;
}

/* For the jobs of one class and all above it. */
struct tail {
    double jobs, seconds;
    struct {
        double cost;
        size_t size;           /* the class whose size they try first */
    } best[JM_MOST_STEPS - 1]; /* with one step left, two, or three */
};

/* Each job that tries a size holds it for its run time, whether or not that is enough, and each
 * one that it is too small for costs the NUISANCE. So the best steps for a tail are some size, and
 * then the best steps for the tail above that size. */
static void plan(const struct jm_history *history, struct tail *tails, double nuisance)
{
    size_t last = history->class_count - 1;

    for (size_t steps = 0; steps < JM_LENGTH(tails->best); steps++) {
        for (struct tail *tail = tails; tail <= tails + last; tail++) {
            tail->best[steps].cost = (double)history->classes[last].mib * tail->seconds;
            tail->best[steps].size = last;
            for (size_t size = (size_t)(tail - tails); steps && size < last; size++) {
                const struct tail *above = &tails[size + 1];
                double cost = (double)history->classes[size].mib * tail->seconds +
                              nuisance * above->jobs + above->best[steps - 1].cost;
                if (cost < tail->best[steps].cost) {
                    tail->best[steps].cost = cost;
                    tail->best[steps].size = size;
                }
            }
        }
    }
}

size_t jm_suggest_steps(const struct jm_history *history, int64_t steps[JM_MOST_STEPS])
{
    int64_t top = jm_suggest(history).memory_bytes;
    size_t classes = history->memory.is_measured ? history->class_count : 0, count = 0;
    struct tail *tails = jm_alloc(classes + 1, sizeof *tails);
    double used = 0;

    for (size_t i = classes; i--;) {
        const struct jm_peak_class *class = &history->classes[i];
        tails[i].jobs = tails[i + 1].jobs + (double)class->jobs;
        tails[i].seconds = tails[i + 1].seconds + class->seconds;
        used += (double)class->mib * class->seconds;
    }
    if (classes)
        plan(history, tails, RETRY_IN_JOBS * used / tails->jobs);
    for (size_t at = 0, left = JM_LENGTH(tails->best); at < classes;) {
        size_t size = tails[at].best[--left].size;
        /* A few jobs show little of the spread, so they get a margin, which soon fades. */
        double margin = 1 / (tails->jobs * tails->jobs);
        int64_t bytes =
            (int64_t)ceil((double)history->classes[size].mib * (1 + JM_MIN(margin, 0.2))) * JM_MIB;
        bytes = JM_MAX(bytes, MEMORY_UNIT);
        if (bytes > top - top / LEAST_GAIN)
            break;
        if (count && steps[count - 1] > bytes - bytes / LEAST_GAIN)
            count--;
        steps[count++] = bytes;
        at = size + 1;
    }
    if (top != JM_UNSET)
        steps[count++] = top;
    free(tails);
    return count;
}

const char *jm_suggestion_options(struct jm_suggestion suggestion, struct jm_arena *arena)
{
    struct jm_list options = {0};

    if (suggestion.memory_bytes != JM_UNSET)
        jm_list_add(
            &options, arena,
            jm_arena_printf(arena, "--mem %s", jm_size_option(suggestion.memory_bytes).text));
    if (suggestion.wall_time_s != JM_UNSET)
        jm_list_add(
            &options, arena,
            jm_arena_printf(arena, "--time %s", jm_duration_option(suggestion.wall_time_s).text));
    if (suggestion.work != JM_UNSET)
        jm_list_add(&options, arena,
                    jm_arena_printf(arena, "--set CPUTime=%" PRId64, suggestion.work));
    return options.count ? jm_list_join(&options, arena, " ") : NULL;
}

struct jm_str jm_name_stem(struct jm_str name)
{
    struct jm_str stem = name;

    stem.n -= jm_str_ends(stem, "]") || jm_str_ends(stem, ")"); /* fit[7], fit (7) */
    size_t end = stem.n;
    while (stem.n && jm_is_digit(stem.p[stem.n - 1]))
        stem.n--;
    if (stem.n == end)
        return name;
    while (stem.n && strchr("-_.:#/ [(", stem.p[stem.n - 1]))
        stem.n--;
    return stem;
}
