/* Asking sacct and sstat what jobs have used, and their logs what ended them. */
#include "systems/slurm/listing.h"
#include "systems/slurm/slurm.h"
#include "systems/slurm/target.h"
#include "target/jobdir.h"

enum { LOG_BYTES = 16 << 10, USUAL_PERIOD_S = 30 };

void jm_slurm_read_cause(struct jm_tracked *job, const char *log, struct jm_arena *arena)
{
    struct jm_job_status logged = jm_job_unknown;

    if (job->status.state != JM_FAILED || job->status.cause)
        return;
    jm_slurm_read_log(jm_slurm_last_run(jm_file_end(log, LOG_BYTES, arena)), &logged);
    if (logged.cause == JM_CAUSE_MEMORY)
        job->status.cause = logged.cause;
}

void jm_slurm_take_use(struct jm_tracked *job, const struct jm_job_status *used, int64_t period_s)
{
    struct jm_job_status *status = &job->status;

    if (!jm_has_ended(used->state))
        return;
    job->awaits_figures = false;
    status->cpu_s = used->cpu_s;
    status->peak_bytes = used->peak_bytes;
    status->peak_high_bytes = used->peak_high_bytes;
    if (status->elapsed_s == JM_UNSET)
        status->elapsed_s = used->elapsed_s;
    jm_slurm_infer_cause(status);
    /* A job that ended before the second sample shows only what it had at its start. */
    if (status->elapsed_s < period_s && status->cause != JM_CAUSE_MEMORY)
        status->peak_bytes = status->peak_high_bytes = JM_UNSET;
}

/* JobAcctGatherFrequency is "30", or "task=30,energy=0". */
static int64_t sampling_period_s(struct jm_target *target)
{
    struct jm_str text =
        jm_scheduler_parameter(jm_slurm_site_config(target), "JobAcctGatherFrequency");
    int64_t seconds;

    return jm_str_int(jm_str_chr(text, '=') ? jm_slurm_tres(text, "task") : text, &seconds)
               ? seconds
               : USUAL_PERIOD_S;
}

struct measurement {
    struct jm_map jobs;
    int64_t period_s;
};

static void take_row(void *context, const struct jm_job_status *used)
{
    const struct measurement *measurement = context;
    struct jm_tracked *job = jm_map_get(&measurement->jobs, used->id);

    if (job)
        jm_slurm_take_use(job, used, measurement->period_s);
}

/* A job that was cancelled before it started has used nothing. */
static bool has_figures(const struct jm_tracked *job, const void *context)
{
    (void)context;
    return jm_has_ended(job->status.state) &&
           (job->status.state != JM_CANCELLED || job->status.elapsed_s > 0);
}

static void ask_accounting(struct jm_target *target, const struct jm_query *query,
                           struct jm_arena *arena)
{
    struct measurement measurement = {.period_s = sampling_period_s(target)};
    struct jm_listing listing = {.emit = take_row, .context = &measurement};
    struct jm_str fields[JM_MAX_FIELDS] = {0};
    struct jm_list numbers = jm_query_numbers(query, has_figures, NULL, arena), part;
    struct jm_error err = {0};

    for (size_t i = 0; i < query->count; i++) {
        struct jm_tracked *job = query->jobs[i];
        if (!has_figures(job, NULL))
            continue;
        job->awaits_figures = true;
        *jm_map_slot(&measurement.jobs, arena, jm_str_of(job->id)) = job;
    }
    for (size_t at = 0; !err.status && (part = jm_scheduler_part(&numbers, at)).count;
         at += part.count) {
        struct jm_slurm_query sacct = jm_sacct_query(arena);
        jm_list_add_all(&sacct.argv, arena,
                        (const char *[]){"-j", jm_list_join(&part, arena, ","), NULL});
        struct jm_str rest =
            jm_str_of(jm_scheduler_ask(target, sacct.argv.items, NULL, arena, &err));
        while (jm_slurm_query_row(&sacct, &rest, fields))
            jm_slurm_listing.read_row(&listing, fields);
    }
    jm_listing_finish(&listing);
    for (size_t i = 0; err.status && i < query->count; i++)
        query->jobs[i]->awaits_figures = false;
    jm_error_clear(&err);
}

/* A row of sstat has a step that runs now. */
static void add_running_step(const struct jm_map *jobs, struct jm_str row)
{
    struct jm_str fields[JM_MAX_FIELDS] = {0}, name, id;

    jm_str_cut(&row, '|', &name);
    jm_str_cut(&row, '|', &fields[JM_SLURM_MAX_RSS]);
    jm_str_cut(&row, '|', &fields[JM_SLURM_TASKS]);
    jm_str_cut(&name, '.', &id);
    fields[JM_SLURM_USED_TOTAL] = row;
    struct jm_tracked *job = jm_map_get(jobs, id);
    if (!job || !row.p)
        return;
    struct jm_job_status *status = &job->status;
    struct jm_step step = jm_slurm_step(name, fields, status);
    int64_t cpu_s = jm_slurm_seconds(jm_slurm_tres(row, "cpu"));
    int64_t together =
        JM_MAX(jm_most_used(status), 0) + JM_MIN(JM_MAX(step.total_bytes, 0), INT64_MAX >> 20);

    if (step.task_bytes > 0)
        status->peak_bytes = JM_MAX(status->peak_bytes, step.task_bytes);
    status->peak_high_bytes = together > JM_MAX(status->peak_bytes, 0) ? together : JM_UNSET;
    if (cpu_s != JM_UNSET)
        status->cpu_s = JM_MAX(status->cpu_s, 0) + cpu_s;
}

/* sstat calls on each job's nodes, so it is asked only about a few. It cannot reach another
 * cluster. */
static void ask_nodes(struct jm_target *target, const struct jm_query *query,
                      struct jm_arena *arena)
{
    struct jm_error ignored = {0};
    struct jm_list ids = {0};
    struct jm_map jobs = {0};

    for (size_t i = 0; i < query->count; i++) {
        struct jm_tracked *job = query->jobs[i];
        if (job->status.state != JM_RUNNING || job->status.raw_id == JM_UNSET)
            continue;
        jm_list_add(&ids, arena, jm_arena_printf(arena, "%" PRId64, job->status.raw_id));
        *jm_map_slot(&jobs, arena, jm_str_of(ids.items[ids.count - 1])) = job;
        *jm_map_slot(&jobs, arena, jm_str_of(job->id)) = job;
    }
    if (!ids.count || ids.count > JM_SLURM_MOST_PICKED || target->is_remote)
        return;
    const char *argv[] = {"sstat",
                          "-a",
                          "-n",
                          "-P",
                          "--noconvert",
                          "-o",
                          "JobID,MaxRSS,NTasks,TRESUsageInTot",
                          "-j",
                          jm_list_join(&ids, arena, ","),
                          NULL};
    struct jm_command command = jm_scheduler_query(target, argv, arena);
    struct jm_outcome outcome;

    command.timeout_s = JM_MIN(jm_timeout_s(), 5);
    if (jm_run(command, &outcome, arena, &ignored) == 0)
        for (struct jm_str row; jm_str_cut(&outcome.out, '\n', &row);)
            add_running_step(&jobs, row);
    jm_error_clear(&ignored);
}

/* Slurm writes why it killed a job to the job's error stream: jm's log, or for a script its own
 * file. */
static void read_causes(struct jm_target *target, const struct jm_query *query,
                        struct jm_arena *arena)
{
    struct jm_query scripts = {jm_arena_array(arena, query->count, sizeof(struct jm_tracked *)), 0,
                               arena};
    struct jm_streams *streams = jm_arena_array(arena, query->count, sizeof *streams);
    struct jm_arena scratch = {0};

    for (size_t i = 0; i < query->count; i++, jm_arena_reset(&scratch)) {
        struct jm_tracked *job = query->jobs[i];
        if (job->dir)
            jm_slurm_read_cause(job, jm_arena_printf(&scratch, "%s/" JM_LOG, job->dir), &scratch);
        if (job->status.state == JM_FAILED && !job->status.cause && job->status.exit_code > 128 &&
            (job->directory || !job->dir))
            scripts.jobs[scripts.count++] = job;
    }
    if (scripts.count)
        jm_slurm_find_streams(target, &scripts, streams);
    for (size_t i = 0; i < scripts.count; i++, jm_arena_reset(&scratch))
        if (streams[i].err)
            jm_slurm_read_cause(scripts.jobs[i], streams[i].err, &scratch);
    jm_arena_release(&scratch);
}

void jm_slurm_measure(struct jm_target *target, struct jm_query *query)
{
    struct jm_arena arena = {0};

    read_causes(target, query, &arena);
    if (jm_slurm_has_accounting(target))
        ask_accounting(target, query, &arena);
    ask_nodes(target, query, &arena);
    jm_arena_release(&arena);
}
