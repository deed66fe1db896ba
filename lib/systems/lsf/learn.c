#include "systems/lsf/report.h"

#include "base/units.h"

/* The job grows slowly, to past every figure that could be its limit: 200, 300, 400 or 600 MB. Its
 * flags are in the script, since the report repeats only that. */
const char jm_lsf_probe[] = "bsub <<'END'\n"
                            "#BSUB -n 2 -R \"span[hosts=1] rusage[mem=200MB]\" -hl -M 300MB\n"
                            "#BSUB -W 20 -oo probe.out\n"
                            "perl -e 'for (1 .. 400) { $x .= \"x\" x 2e6; sleep 1 }'\n"
                            "END\n";

/* What LSF_UNIT_FOR_LIMITS may be. */
static const struct unit {
    const char *name;
    int64_t reserve, limit;
} units[] = {
    {"MB", JM_MIB, JM_MIB},
    {"unset", JM_MIB, JM_KIB},
    {"KB", JM_KIB, JM_KIB},
    {"GB", JM_GIB, JM_GIB},
};

/* What a report says if the site has a given unit. */
struct reading {
    bool per_host, per_task; /* the total is explained in that way */
    bool flat, multiplied;   /* the kill is explained in that way */
    int64_t reserved, limit; /* the flags' figures */
};

/* The report prints its total to a hundredth of a MB. */
static bool is_total(const struct jm_job_status *job, int64_t bytes)
{
    return bytes != JM_UNSET && job->memory_bytes != JM_UNSET &&
           llabs(job->memory_bytes - bytes) <= JM_MIB / 100;
}

static struct reading read_with(const struct jm_lsf_report *report, const struct unit *unit)
{
    const struct jm_job_status *job = &report->job;
    struct reading reading = {.reserved = jm_lsf_size(report->flags.rusage.size, unit->reserve),
                              .limit = jm_lsf_size(report->flags.limit, unit->limit)};

    reading.per_host = is_total(job, jm_times(reading.reserved, JM_MAX(job->nodes, 1)));
    reading.per_task = is_total(job, jm_times(reading.reserved, job->cpus));
    reading.flat = jm_lsf_killed_at(report, reading.limit);
    reading.multiplied = jm_lsf_killed_at(report, jm_times(reading.limit, job->cpus));
    return reading;
}

/* The reading that explains most of REPORT. *UNIT is its unit if no other does as well. */
static struct reading best_reading(const struct jm_lsf_report *report, const char **unit)
{
    struct reading best = read_with(report, &units[0]);
    int best_score = 0;

    *unit = NULL;
    for (size_t i = 0; i < JM_LENGTH(units); i++) {
        struct reading reading = read_with(report, &units[i]);
        int score =
            2 * (reading.per_host || reading.per_task) + (reading.flat || reading.multiplied);
        if (score > best_score) {
            best = reading;
            best_score = score;
            *unit = units[i].name;
        } else if (score == best_score) {
            *unit = NULL;
        }
    }
    return best;
}

static const char *learn_reserve(struct jm_lsf_site_settings *learnt,
                                 const struct jm_lsf_report *report, struct reading reading,
                                 struct jm_arena *arena)
{
    const struct jm_job_status *job = &report->job;

    if (!report->flags.rusage.size.n || job->cpus == JM_UNSET)
        return "the report lacks the job's -n or rusage[mem=]; give its bsub flags after --";
    if (job->memory_bytes == JM_UNSET)
        return "the report has no Total Requested Memory";
    if (report->flags.rusage.method.n)
        return "the job's rusage names its own method, which hides the site's";
    if (reading.per_host && reading.per_task)
        return "with one task on each host, reserving per task and per host look alike";
    if (!reading.per_host && !reading.per_task)
        return "the total does not follow from the job's flags: were others on the command line?";
    learnt->reserve = reading.per_task ? "per_task" : "per_host";
    return jm_arena_printf(arena, "%" PRId64 " tasks with rusage of %s reserved %s: it is per %s",
                           job->cpus, jm_size_option(reading.reserved).text,
                           jm_size_option(job->memory_bytes).text,
                           reading.per_task ? "task" : "host");
}

static const char *learn_from_survival(struct jm_lsf_site_settings *learnt,
                                       const struct jm_job_status *job, struct reading reading)
{
    int64_t most = jm_times(reading.limit, job->cpus);

    if (most == JM_UNSET || job->peak_bytes <= most)
        return "the job was not killed for memory, so it does not show where the limit is";
    learnt->enforce = "job";
    return "the job passed its -M, even times its tasks, and lived: no limit was enforced";
}

static const char *learn_enforce(struct jm_lsf_site_settings *learnt,
                                 const struct jm_lsf_report *report, struct reading reading,
                                 struct jm_arena *arena)
{
    const struct jm_job_status *job = &report->job;

    if (report->job.cause != JM_CAUSE_MEMORY)
        return learn_from_survival(learnt, job, reading);
    if (job->cpus <= 1)
        return "only a job with several tasks shows whether its limit is multiplied by them";
    if (!report->flags.limit.n && jm_lsf_killed_at(report, reading.reserved)) {
        learnt->enforce = "job";
        return "with no -M, it was killed at its rusage: that limit is not multiplied by the tasks";
    }
    if (reading.flat == reading.multiplied)
        return "no -M of the job's explains where it was killed; see MEMLIMIT in bjobs -l";
    learnt->enforce = reading.flat ? "job" : "multiplied";
    return jm_arena_printf(arena, "with -M of %s, it was killed at %s: the limit is %s",
                           jm_size_option(reading.limit).text, jm_size_option(job->peak_bytes).text,
                           reading.flat ? "for the whole job" : "multiplied by the tasks");
}

void jm_lsf_learn(struct jm_lsf_site_settings *learnt, const struct jm_lsf_report *report,
                  struct jm_arena *arena)
{
    const char *unit;
    struct reading reading = best_reading(report, &unit);

    jm_list_add_once(&learnt->findings, arena, learn_reserve(learnt, report, reading, arena));
    jm_list_add_once(&learnt->findings, arena, learn_enforce(learnt, report, reading, arena));
    if (unit)
        learnt->unit = unit;
}
