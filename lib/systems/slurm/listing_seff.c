/* The report of seff: lines of "Label: value", whose sizes are rounded to two decimals. */
#include "base/units.h"
#include "systems/slurm/listing.h"
#include "systems/slurm/slurm.h"

enum {
    ID,
    ARRAY_ID,
    USER,
    STATE,
    NODES,
    CORES,
    CORES_EACH,
    CPU_TIME,
    CPU_SHARE,
    ELAPSED,
    PEAK,
    MEMORY,
    LINES
};

static const char *const labels[LINES] = {
    "Job ID:",          "Array Job ID:",
    "User/Group:",      "State:",
    "Nodes:",           "Cores:",
    "Cores per node:",  "CPU Utilized:",
    "CPU Efficiency:",  "Job Wall-clock time:",
    "Memory Utilized:", "Memory Efficiency:",
};

static int label_of(struct jm_str line)
{
    int label = 0;

    while (label < LINES && !jm_str_starts(line, labels[label]))
        label++;
    return label;
}

bool jm_slurm_is_seff(struct jm_str line)
{
    int label = label_of(line);

    return label == ID || label == CPU_TIME || label == PEAK || label == MEMORY;
}

/* What follows "of" in "20.31% of 16.00 GB". */
static struct jm_str whole_of(struct jm_str share)
{
    const char *at = jm_str_find(share, " of ");

    return at ? jm_str_range(at + strlen(" of "), jm_str_end(share)) : (struct jm_str){0};
}

/* "16.00 GB (4.00 GB/core)" as sacct would write it: 16.00G. */
static struct jm_str size_of(struct jm_str text, struct jm_arena *arena)
{
    struct jm_str number, unit;

    if (!text.p || !jm_str_word(&text, &number) || !jm_str_word(&text, &unit))
        return (struct jm_str){0};
    return jm_str_of(jm_arena_printf(arena, "%.*s%c", JM_STR_ARG(number), unit.p[0]));
}

static void count_cores(struct jm_job_status *job, const struct jm_str *values)
{
    int64_t core_s = jm_slurm_seconds(jm_str_before(whole_of(values[CPU_SHARE]), ' '));

    job->nodes = values[CORES].n ? 1 : jm_field_count(values[NODES]);
    if (job->nodes == 1)
        job->cpus = jm_field_count(values[CORES].n ? values[CORES] : values[CORES_EACH]);
    else if (core_s > 0 && job->elapsed_s > 0) /* the cores of each node are rounded down */
        job->cpus = core_s / job->elapsed_s;
}

static void read_job(struct jm_listing *listing, const struct jm_str *values,
                     struct jm_arena *arena)
{
    struct jm_job_status job = jm_job_unknown;
    struct jm_slurm_amount total =
        jm_slurm_amount(size_of(whole_of(values[MEMORY]), arena), &(bool){true});
    int64_t peak;

    job.id = values[ARRAY_ID].n ? values[ARRAY_ID] : values[ID];
    job.user = jm_str_before(values[USER], '/');
    job.native_state = jm_str_before(values[STATE], ' ');
    jm_slurm_read_state(job.native_state, &job);
    job.elapsed_s = jm_slurm_seconds(values[ELAPSED]);
    count_cores(&job, values);
    if (job.state != JM_RUNNING) /* seff shows 0 until a step has ended */
        job.cpu_s = jm_slurm_seconds(values[CPU_TIME]);
    if (jm_size_parse(size_of(values[PEAK], arena), 0, &peak) || !peak)
        peak = JM_UNSET;
    if (jm_str_find(values[PEAK], "estimated"))
        job.peak_high_bytes = peak;
    else
        job.peak_bytes = peak;
    jm_memory_between(&job, total.low, total.high, JM_ALLOCATED);
    job.advice = "seff rounds its sizes; run jm-mem --sacct -- -j ID";
    listing->emit(listing->context, &job);
}

void jm_slurm_read_seff(struct jm_listing *listing)
{
    struct jm_str values[LINES] = {0};
    struct jm_arena arena = {0};

    for (struct jm_str line; jm_input_line(listing->in, &line);) {
        int label = label_of(line = jm_str_trim(line));
        if (label == LINES)
            continue;
        if (values[label].p) { /* the next report begins */
            read_job(listing, values, &arena);
            memset(values, 0, sizeof values);
            jm_arena_reset(&arena);
        }
        values[label] =
            jm_arena_str(&arena, jm_str_trim(jm_str_after(line, strlen(labels[label]))));
    }
    read_job(listing, values, &arena);
    jm_arena_release(&arena);
}
