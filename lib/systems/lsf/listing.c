#include "systems/lsf/lsf.h"

#include "systems/lsf/report.h"
#include "systems/lsf/value.h"

#define QUERY "use bjobs -o \"jobid stat slots exec_host max_mem effective_resreq delimiter='|'\""

static const struct jm_heading headings[] = {
    {"JOBID", JM_LSF_ID, JM_SHAPE_ID, .option = "id"},
    {"JOBINDEX", JM_LSF_INDEX, JM_SHAPE_COUNT},
    {"JOB_NAME", JM_LSF_NAME, JM_SHAPE_FREE, .option = "name"},
    {"USER", JM_LSF_USER, JM_SHAPE_WORD},
    {"PROJ_NAME", JM_LSF_PROJECT, JM_SHAPE_WORD, .option = "project"},
    {"QUEUE", JM_LSF_QUEUE, JM_SHAPE_WORD},
    {"STAT", JM_LSF_STATE, JM_SHAPE_STATE},
    {"SLOTS", JM_LSF_SLOTS, JM_SHAPE_COUNT},
    {"NALLOC_SLOT", JM_LSF_SLOTS, JM_SHAPE_COUNT},
    {"NREQ_SLOT", JM_LSF_SLOTS_ASKED, JM_SHAPE_COUNT},
    {"NEXEC_HOST", JM_LSF_HOST_COUNT, JM_SHAPE_COUNT},
    {"EXEC_HOST", JM_LSF_HOSTS, JM_SHAPE_WORD},
    {"MAX_MEM", JM_LSF_MAX_MEM, JM_SHAPE_SIZE, true},
    {"MEMLIMIT", JM_LSF_MEMLIMIT, JM_SHAPE_SIZE, true},
    {"EFFECTIVE_RESREQ", JM_LSF_EFFECTIVE, JM_SHAPE_BRACKETS, true, 9, "eresreq"},
    {"COMBINED_RESREQ", JM_LSF_COMBINED, JM_SHAPE_BRACKETS, true, 8, "cresreq"},
    {"MEM", 0, JM_SHAPE_SIZE},
    {"AVG_MEM", 0, JM_SHAPE_SIZE},
    {"SWAP", 0, JM_SHAPE_SIZE},
    {"SUBMIT_TIME", 0, JM_SHAPE_FREE},
    {"START_TIME", 0, JM_SHAPE_FREE},
    {"FINISH_TIME", 0, JM_SHAPE_FREE},
    {"RUN_TIME", JM_LSF_RUN_TIME, JM_SHAPE_FREE},
    {"CPU_USED", JM_LSF_CPU_TIME, JM_SHAPE_FREE},
    {"EXIT_REASON", JM_LSF_EXIT_REASON, JM_SHAPE_FREE},
    {0},
};

/* An element of an array has its array's number; the index is apart, or ends its name. */
static struct jm_str id_of(struct jm_listing *listing, const struct jm_str *fields)
{
    struct jm_str id = fields[JM_LSF_ID], index = fields[JM_LSF_INDEX], name = fields[JM_LSF_NAME];
    const char *open = jm_str_ends(name, "]") ? memrchr(name.p, '[', name.n) : NULL;

    if (!index.p && open)
        index = jm_str_range(open + 1, jm_str_end(name) - 1);
    if (!id.n || jm_field_count(index) == JM_UNSET || jm_str_chr(id, '['))
        return id;
    listing->id.n = 0;
    jm_buf_printf(&listing->id, "%.*s[%.*s]", JM_STR_ARG(id), JM_STR_ARG(index));
    return jm_buf_str(&listing->id);
}

static void count_resources(struct jm_job_status *job, const struct jm_str *fields)
{
    struct jm_lsf_hosts counts = {0};

    jm_lsf_count_hosts(jm_field_text(fields[JM_LSF_HOSTS]), &counts);
    job->cpus = jm_field_count(fields[JM_LSF_SLOTS]);
    if (job->cpus == JM_UNSET)
        job->cpus = jm_field_count(fields[JM_LSF_SLOTS_ASKED]);
    if (job->cpus == JM_UNSET && counts.slots)
        job->cpus = counts.slots;
    job->nodes = jm_field_count(fields[JM_LSF_HOST_COUNT]);
    if (job->nodes == JM_UNSET && counts.hosts && counts.slots >= job->cpus)
        job->nodes = counts.hosts;
}

/* Work the total out from REQUIREMENT; return what would tell it, should that fail. */
static const char *find_total(struct jm_job_status *job, struct jm_str requirement,
                              const struct jm_lsf_site *site)
{
    static const enum jm_per pers[] = {
        [JM_LSF_PER_HOST] = JM_PER_NODE, [JM_LSF_PER_TASK] = JM_PER_CPU};
    struct jm_lsf_rusage rusage = jm_lsf_rusage(requirement);
    int64_t each = jm_lsf_size(rusage.size, site->reserve_unit);
    enum jm_per per = pers[site->reserve];

    if (!rusage.size.n)
        return "no single rusage[mem=] is shown; " QUERY;
    if (job->nodes == JM_UNSET && jm_str_is(jm_lsf_between(requirement, "span[", "]"), "hosts=1"))
        job->nodes = 1;
    if (rusage.method.n)
        per = jm_str_is(rusage.method, "host") ? JM_PER_NODE : JM_PER_CPU;
    if (jm_str_is(rusage.method, "job"))
        jm_memory_between(job, each, each, JM_REQUESTED);
    else
        jm_memory_multiply(job, each, per, JM_REQUESTED);
    if (each != JM_UNSET && per != JM_PER_UNKNOWN)
        return "the slots or hosts are not shown; " QUERY;
    return "the meaning of rusage[mem=] depends on the site; give --option unit=KB|MB|GB and "
           "--option reserve=per_host|per_task, or see jm-mem --learn";
}

static bool is_bad_size(struct jm_str field)
{
    return !jm_field_is_missing(field) && !jm_lsf_is_size(field);
}

static int read_row(struct jm_listing *listing, const struct jm_str *fields)
{
    struct jm_job_status job = jm_job_unknown;
    const struct jm_lsf_site *site = listing->site;
    struct jm_str requirement = jm_field_text(fields[JM_LSF_EFFECTIVE]);

    for (int field = JM_LSF_ID; field <= JM_LSF_HOST_COUNT; field++)
        if (!jm_field_is_numeric(fields[field]))
            return field;
    job.id = id_of(listing, fields);
    job.name = jm_field_text(fields[JM_LSF_NAME]);
    job.user = jm_field_text(fields[JM_LSF_USER]);
    job.account = jm_field_text(fields[JM_LSF_PROJECT]);
    job.queue = jm_field_text(fields[JM_LSF_QUEUE]);
    job.native_state = jm_field_text(fields[JM_LSF_STATE]);
    jm_lsf_read_state(job.native_state, fields[JM_LSF_EXIT_REASON], &job);
    if (!jm_is_waiting(job.state)) {
        job.elapsed_s = jm_lsf_seconds(fields[JM_LSF_RUN_TIME]);
        job.cpu_s = jm_lsf_seconds(fields[JM_LSF_CPU_TIME]);
    }
    job.peak_bytes = jm_lsf_size(fields[JM_LSF_MAX_MEM], 0);
    job.limit_bytes = jm_lsf_size(fields[JM_LSF_MEMLIMIT], site->limit_unit);
    if (job.peak_bytes == JM_UNSET && is_bad_size(fields[JM_LSF_MAX_MEM]))
        return JM_LSF_MAX_MEM;
    if (job.limit_bytes == JM_UNSET && is_bad_size(fields[JM_LSF_MEMLIMIT]))
        return JM_LSF_MEMLIMIT;
    count_resources(&job, fields);
    job.advice = find_total(&job, requirement.n ? requirement : fields[JM_LSF_COMBINED], site);
    listing->emit(listing->context, &job);
    return 0;
}

static const struct jm_foreign_form foreign_forms[] = {
    {"bqueues's list of queues", "QUEUE_NAME", "PRIO"},
    {"bqueues's list of queues", "QUEUE: "},
    {"a list of LSF's hosts", "HOST_NAME"},
    {"bhist's summary", "Summary of time in seconds"},
    {"bacct's summary", "Total number of done jobs"},
    {0},
};

const struct jm_listing_dialect jm_lsf_listing = {
    .headings = headings,
    .memory_columns = "max_mem",
    .formats = (const struct jm_listing_format[]){{jm_lsf_is_report, jm_lsf_read_reports,
                                                   .outranks = true},
                                                  {jm_lsf_is_long_form, jm_lsf_read_long_form},
                                                  {0}},
    .json_list = "RECORDS",
    .json_first_key = "COMMAND",
    .foreign_forms = foreign_forms,
    .listings = "what bjobs, bhist -l or bacct -l prints, or a job's report",
    .match_refusal = "jm-match cannot read the output of bjobs; give the job's #BSUB script",
    .remarks = (const char *const[]){"No unfinished job found", "No job found", NULL},
    .advice = QUERY,
    .read_row = read_row,
};
