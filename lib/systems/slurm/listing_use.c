/* What a job used, from sacct's rows for its steps. */
#include <signal.h>
#include <time.h>

#include "base/units.h"
#include "systems/slurm/listing.h"
#include "systems/slurm/slurm.h"

int64_t jm_slurm_seconds(struct jm_str text)
{
    int64_t seconds;

    if (!text.n)
        return JM_UNSET;
    if (!jm_str_chr(text, ':')) /* ElapsedRaw */
        return jm_str_int(text, &seconds) && seconds >= 0 ? seconds : JM_UNSET;
    text = jm_str_before(text, '.');
    return text.n > 3 && text.p[text.n - 3] == ':' ? jm_slurm_time(text) : JM_UNSET;
}

/* A step's Start or End. Only their order counts, so the time zone does not matter. */
static int64_t moment(struct jm_str text)
{
    char copy[sizeof "2027-01-02T10:04:50"] = "";
    struct tm parts = {0};
    int64_t seconds;

    if (text.n + 1 != sizeof copy)
        return text.n && jm_str_int(text, &seconds) ? seconds : JM_UNSET;
    memcpy(copy, text.p, text.n);
    return strptime(copy, "%Y-%m-%dT%H:%M:%S", &parts) ? timegm(&parts) : JM_UNSET;
}

static int64_t bytes_in(struct jm_str size)
{
    bool is_kib = jm_str_ends(size, "K"); /* as most are */
    int64_t bytes =
        jm_times(jm_field_count((struct jm_str){size.p, size.n - is_kib}), is_kib ? JM_KIB : 1);

    if (bytes == JM_UNSET && size.n && jm_size_parse(size, 1, &bytes))
        return JM_UNSET;
    return bytes;
}

/* The mem= in the TRES that a step used. */
static int64_t bytes_used(struct jm_str tres)
{
    return tres.n ? bytes_in(jm_slurm_tres(tres, "mem")) : JM_UNSET;
}

/* The most tasks that the step can have had. */
static int64_t most_tasks(struct jm_str name, const struct jm_str *fields,
                          const struct jm_job_status *job)
{
    int64_t tasks = jm_field_count(fields[JM_SLURM_TASKS]);

    if (tasks == JM_UNSET && name.n && jm_is_letter(name.p[0]))
        tasks = 1; /* batch, extern or interactive */
    if (tasks == JM_UNSET)
        tasks = jm_field_count(fields[JM_SLURM_CPUS]);
    if (tasks == JM_UNSET)
        tasks = jm_field_count(jm_slurm_tres(fields[JM_SLURM_ALLOC_TRES], "cpu"));
    return tasks == JM_UNSET ? job->cpus : tasks;
}

struct jm_step jm_slurm_step(struct jm_str name, const struct jm_str *fields,
                             const struct jm_job_status *job)
{
    struct jm_step step = {bytes_in(fields[JM_SLURM_MAX_RSS]),
                           bytes_used(fields[JM_SLURM_USED_TOTAL]), moment(fields[JM_SLURM_START]),
                           moment(fields[JM_SLURM_END])};
    int64_t tasks = most_tasks(name, fields, job);

    if (step.task_bytes == JM_UNSET)
        step.task_bytes = tasks == 1 && step.total_bytes > 0
                              ? step.total_bytes
                              : bytes_used(fields[JM_SLURM_USED_MAX]);
    if (step.total_bytes == JM_UNSET || tasks == 1)
        step.total_bytes = jm_times(step.task_bytes, tasks);
    return step;
}

void jm_slurm_infer_cause(struct jm_job_status *job)
{
    bool may_be_killed = job->exit_code == JM_UNSET || job->exit_code == 128 + SIGKILL;

    if (job->state == JM_FAILED && job->cause != JM_CAUSE_TIME && may_be_killed &&
        job->memory_bytes > 0 && jm_most_used(job) > job->memory_bytes)
        job->cause = JM_CAUSE_MEMORY;
}
