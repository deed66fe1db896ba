#include "systems/lsf/lsf.h"

#include "base/units.h"
#include "systems/lsf/value.h"

#define ONE_HOST "span[hosts=1]"

struct figure {
    const char *text;
    int64_t total_bytes;
};

/* What to write for BYTES where LSF multiplies it by TIMES and reads a bare number in UNIT. If
 * that is not known, the figure names its own. */
static struct figure figure_for(int64_t bytes, int64_t times, int64_t unit, struct jm_arena *arena)
{
    const char *suffix = unit ? "" : "MB";

    unit = unit ? unit : JM_MIB;
    int64_t each = jm_request_units(jm_ceil_div(bytes, times), unit);
    return (struct figure){jm_arena_printf(arena, "%" PRId64 "%s", each, suffix),
                           jm_request_bytes(jm_request_bytes(each, unit), times)};
}

static void add_flag(struct jm_request *request, struct jm_arena *arena, const char *flag,
                     const char *value)
{
    jm_list_add(&request->flags, arena, flag);
    jm_list_add(&request->flags, arena, value);
}

/* The size for rusage[mem=], which LSF multiplies by TIMES. */
static const char *reserve(struct jm_request *request, const struct jm_job *job, int64_t times,
                           struct jm_lsf_site site, struct jm_arena *arena)
{
    int64_t bytes = job->memory_bytes > 0 ? job->memory_bytes : jm_job_largest_memory(job);
    struct figure reserved = figure_for(bytes, times, site.reserve_unit, arena);

    request->reserved_bytes = reserved.total_bytes;
    return reserved.text;
}

static void advise_on_site(struct jm_request *request, int64_t tasks, struct jm_lsf_site site)
{
    if (site.reserve == JM_LSF_RESERVE_UNKNOWN && tasks > 1)
        request->advice = "a site that reserves for each task multiplies this reservation by the "
                          "CPUs; jm-mem --learn JOB-REPORT finds the setting 'reserve' for yours";
}

static void add_limit(struct jm_request *request, const struct jm_job *job, int64_t tasks,
                      struct jm_lsf_site site, struct jm_arena *arena)
{
    struct figure limit = figure_for(jm_job_largest_memory(job), site.multiplies_limit ? tasks : 1,
                                     site.limit_unit, arena);

    if (!site.multiplies_limit)
        jm_list_add(&request->flags, arena, "-hl"); /* or a cgroup's limit would be for each task */
    add_flag(request, arena, "-M", limit.text);
    request->limit_bytes = limit.total_bytes;
}

static void add_tasks(struct jm_request *request, int64_t tasks, struct jm_arena *arena)
{
    add_flag(request, arena, "-n", jm_arena_printf(arena, "%" PRId64, tasks));
}

static void add_time(struct jm_request *request, const struct jm_job *job, struct jm_arena *arena)
{
    if (job->wall_time_s != JM_UNSET)
        add_flag(request, arena, "-W",
                 jm_arena_printf(arena, "%" PRId64, jm_request_units(job->wall_time_s, 60)));
}

static void add_gpus(struct jm_request *request, int64_t for_each_host, int64_t tasks,
                     struct jm_lsf_site site, struct jm_arena *arena)
{
    /* A site that reserves for each task counts a bare number of GPUs for each task too. */
    const char *method = tasks > 1 && site.reserve != JM_LSF_PER_HOST ? "/host" : "";

    if (for_each_host > 0)
        add_flag(request, arena, "-gpu",
                 jm_arena_printf(arena, "num=%" PRId64 "%s", for_each_host, method));
}

struct jm_request jm_lsf_request(const struct jm_job *job, const json_t *settings,
                                 struct jm_arena *arena)
{
    struct jm_request request = {.reserved_bytes = JM_UNSET, .limit_bytes = JM_UNSET};
    struct jm_lsf_site site = jm_lsf_site(settings);
    int64_t tasks = jm_job_cpus(job);

    add_tasks(&request, tasks, arena);
    if (jm_job_largest_memory(job) == JM_UNSET) {
        add_flag(&request, arena, "-R", ONE_HOST);
    } else {
        const char *size =
            reserve(&request, job, site.reserve == JM_LSF_PER_TASK ? tasks : 1, site, arena);

        add_flag(&request, arena, "-R", jm_arena_printf(arena, ONE_HOST " rusage[mem=%s]", size));
        add_limit(&request, job, tasks, site, arena);
        advise_on_site(&request, tasks, site);
    }
    add_time(&request, job, arena);
    add_gpus(&request, job->gpus, tasks, site, arena);
    return request;
}

/* The hosts that the TASKS of a script's JOB lie on; JM_UNSET if LSF chooses how many. */
static int64_t hosts_of(const struct jm_job *job, int64_t tasks)
{
    if (job->tasks_per_node > 0)
        return jm_ceil_div(tasks, job->tasks_per_node);
    return job->nodes == JM_UNSET && job->tasks <= 1 ? 1 : job->nodes;
}

/* What LSF multiplies a reservation by that names the METHOD, or none; JM_UNSET if not known. */
static int64_t multiplier(struct jm_str method, int64_t tasks, int64_t hosts,
                          struct jm_lsf_site site)
{
    if (jm_str_is(method, "job"))
        return 1;
    if (jm_str_is(method, "task") || (!method.n && site.reserve == JM_LSF_PER_TASK))
        return tasks;
    return hosts;
}

/* Put the memory of JOB into the script's REQUIREMENTS, in place of what they reserve. */
static int replace_reservation(struct jm_request *request, struct jm_list *requirements,
                               const struct jm_job *job, int64_t tasks, struct jm_lsf_site site,
                               struct jm_arena *arena, struct jm_error *err)
{
    struct jm_lsf_rusage rusage = {0};
    size_t at = 0;

    while (at < requirements->count &&
           !(rusage = jm_lsf_rusage(jm_str_of(requirements->items[at]))).size.p)
        at++;
    if (rusage.size.p && !rusage.size.n)
        return jm_fail(err, JM_NO,
                       "its -R reserves memory in several parts, so jm cannot give it a new total; "
                       "change the script");
    int64_t times = multiplier(rusage.method, tasks, hosts_of(job, tasks), site);
    if (times == JM_UNSET)
        return jm_fail(err, JM_NO,
                       "its tasks may lie on any number of hosts, so jm cannot divide the memory "
                       "among them; add -R \"" ONE_HOST "\" or \"span[ptile=N]\" to the script");
    const char *size = reserve(request, job, times, site, arena);
    if (rusage.size.p) {
        struct jm_str before = jm_str_range(requirements->items[at], rusage.size.p);

        requirements->items[at] =
            jm_arena_printf(arena, "%.*s%s%s", JM_STR_ARG(before), size, jm_str_end(rusage.size));
    } else {
        jm_list_add(requirements, arena, jm_arena_printf(arena, "rusage[mem=%s]", size));
    }
    if (!rusage.method.n)
        advise_on_site(request, tasks, site);
    return 0;
}

int jm_lsf_script_request(const struct jm_job *job, const json_t *settings,
                          struct jm_request *request, struct jm_arena *arena, struct jm_error *err)
{
    const struct jm_pair *own = jm_pairs_find(&job->directives, "-R");
    struct jm_list requirements = own ? jm_list_copy(&own->values, arena) : (struct jm_list){0};
    struct jm_lsf_site site = jm_lsf_site(settings);
    int64_t tasks = JM_MAX(jm_job_cpus(job), job->tasks);
    bool new_memory = jm_list_has(&job->overridden, "memory") && jm_job_largest_memory(job) > 0;
    /* The CPUs of what was one task must stay together. */
    bool new_span = tasks > 1 && job->tasks <= 1 && job->nodes == JM_UNSET &&
                    !strstr(jm_list_join(&requirements, arena, " "), "span[");

    *request = (struct jm_request){.reserved_bytes = JM_UNSET, .limit_bytes = JM_UNSET};
    if (jm_list_has(&job->overridden, "cpus"))
        add_tasks(request, tasks, arena);
    if (new_span)
        jm_list_add(&requirements, arena, ONE_HOST);
    if (new_memory && replace_reservation(request, &requirements, job, tasks, site, arena, err) < 0)
        return -1;
    /* A -R on the command line takes the place of the script's, so those are repeated. */
    for (size_t i = 0; (new_span || new_memory) && i < requirements.count; i++)
        add_flag(request, arena, "-R", requirements.items[i]);
    if (new_memory)
        add_limit(request, job, tasks, site, arena);
    if (jm_list_has(&job->overridden, "time"))
        add_time(request, job, arena);
    if (jm_list_has(&job->overridden, "gpus"))
        add_gpus(request, job->gpus_per_node, tasks, site, arena);
    return 0;
}
