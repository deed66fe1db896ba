#include "systems/slurm/listing.h"

#include "base/units.h"
#include "systems/slurm/slurm.h"

static const struct jm_heading headings[] = {
    /* squeue. %i and %A share a heading. */
    {"JOBID", JM_SLURM_ID, JM_SHAPE_ID, false, 3, "JobArrayID", 'i', 12},
    {"JOBID", JM_SLURM_OTHER_ID, JM_SHAPE_ID, false, 3, NULL, 'A'},
    {"ARRAY_TASK_ID", JM_SLURM_ARRAY_TASKS, JM_SHAPE_ID, false, 7, "ArrayTaskID", 'K'},
    {"NAME", JM_SLURM_NAME, JM_SHAPE_FREE, false, 3, NULL, 'j'},
    {"USER", JM_SLURM_USER, JM_SHAPE_WORD, false, 3, "UserName", 'u', 9},
    {"ACCOUNT", JM_SLURM_ACCOUNT, JM_SHAPE_WORD, false, 4, NULL, 'a', 10},
    {"PARTITION", JM_SLURM_PARTITION, JM_SHAPE_WORD, false, 3, NULL, 'P', 10},
    {"ST", JM_SLURM_STATE, JM_SHAPE_STATE, false, 2, "StateCompact", 't'},
    {"STATE", JM_SLURM_STATE, JM_SHAPE_STATE, false, 4, NULL, 'T', 10},
    {"CPUS", JM_SLURM_CPUS, JM_SHAPE_COUNT, false, 2, "NumCPUs", 'C'},
    {"NODES", JM_SLURM_NODES, JM_SHAPE_COUNT, false, 2, "NumNodes", 'D'},
    {"NODELIST", JM_SLURM_HOSTS, JM_SHAPE_HOSTS, false, 5, NULL, 'N', 15},
    {"NODELIST(REASON)", JM_SLURM_HOSTS, JM_SHAPE_HOSTS, false, 9, "ReasonList", 'R'},
    {"THREADS_PER_CORE", JM_SLURM_THREADS, JM_SHAPE_WORD, false, 7, "Threads", 'J'},
    {"TRES_PER_NODE", JM_SLURM_GRES, JM_SHAPE_WORD, false, 10, "tres-per-node", 'b'},
    {"MIN_MEMORY", JM_SLURM_MIN_MEMORY, JM_SHAPE_SIZE, true, 4, "MinMemory", 'm'},
    {"MEM_PER_TRES", JM_SLURM_PER_GPU, JM_SHAPE_WORD, false, 5, "mem-per-tres"},
    {"TRES_ALLOC", JM_SLURM_TRES, JM_SHAPE_PAIRS, true, 6, "tres-alloc"},
    {"MAX_NODES", JM_SLURM_MAX_NODES, JM_SHAPE_COUNT, false, 0, "MaxNodes"},

    {"OVER_SUBSCRIBE", JM_SLURM_SHARING, JM_SHAPE_WORD, false, 6, "OverSubscribe", 'h'},
    {"EXCLUSIVE", JM_SLURM_EXCLUSIVE, JM_SHAPE_WORD},
    {"TIME", JM_SLURM_ELAPSED, JM_SHAPE_TIME, false, 0, "TimeUsed", 'M'},
    {"TIME_LIMIT", JM_SLURM_TIME_LIMIT, JM_SHAPE_TIME, false, 7, NULL, 'l'},
    {"COMMENT", 0, JM_SHAPE_FREE, false, 5, NULL, 'k'},
    {"COMMAND", 0, JM_SHAPE_FREE, false, 5, NULL, 'o'},
    {"REASON", 0, JM_SHAPE_FREE, false, 4, NULL, 'r'},
    {"WORK_DIR", 0, JM_SHAPE_FREE, false, 4, "WorkDir", 'Z'},
    /* sacct */
    {"JobIDRaw", JM_SLURM_OTHER_ID, JM_SHAPE_ID, false, 6, .width = 12},
    {"JobName", JM_SLURM_NAME, JM_SHAPE_FREE, false, 4, .width = 10},
    {"AllocCPUS", JM_SLURM_CPUS, JM_SHAPE_COUNT, false, 6, .width = 10},
    {"NCPUS", JM_SLURM_CPUS, JM_SHAPE_COUNT, false, 3, .width = 10},
    {"NNodes", JM_SLURM_NODES, JM_SHAPE_COUNT, false, 3, .width = 8},
    {"AllocNodes", JM_SLURM_NODES, JM_SHAPE_COUNT, false, 6, .width = 10},
    {"NTasks", JM_SLURM_TASKS, JM_SHAPE_COUNT, false, 3, .width = 8},
    {"ReqMem", JM_SLURM_REQ_MEM, JM_SHAPE_SIZE, true, 4, .width = 10},
    {"MaxRSS", JM_SLURM_MAX_RSS, JM_SHAPE_SIZE, true, 4, .width = 10},
    {"AllocTRES", JM_SLURM_ALLOC_TRES, JM_SHAPE_PAIRS, true, 6, .width = 10},
    {"ReqTRES", JM_SLURM_REQ_TRES, JM_SHAPE_PAIRS, true, 4, .width = 10},
    {"ReqCPUS", JM_SLURM_REQ_CPUS, JM_SHAPE_COUNT, false, 5, .width = 8},
    {"ReqNodes", JM_SLURM_REQ_NODES, JM_SHAPE_COUNT, false, 5, .width = 8},
    {"TRESUsageInMax", JM_SLURM_USED_MAX, JM_SHAPE_PAIRS, true, .width = 14},
    {"TRESUsageInTot", JM_SLURM_USED_TOTAL, JM_SHAPE_PAIRS, true, .width = 14},
    {"Elapsed", JM_SLURM_ELAPSED, JM_SHAPE_TIME, .width = 10},
    {"ElapsedRaw", JM_SLURM_ELAPSED, JM_SHAPE_TIME, .width = 10},
    {"Timelimit", JM_SLURM_TIME_LIMIT, JM_SHAPE_TIME, .width = 10},
    {"TimelimitRaw", JM_SLURM_TIME_LIMIT, JM_SHAPE_TIME, .width = 12},
    {"TotalCPU", JM_SLURM_CPU_TIME, JM_SHAPE_TIME, .width = 10},
    {"ExitCode", JM_SLURM_EXIT, .width = 8},
    {"Submit", .width = 19},
    {"Start", JM_SLURM_START, .width = 19},
    {"End", JM_SLURM_END, .width = 19},
    {0},
};

/* NAME's count in the job's TRES, for a listing that has no column for it. */
static int64_t tres_count(const struct jm_str *fields, const char *name)
{
    int field = JM_SLURM_TRES;

    while (field < JM_SLURM_REQ_TRES && !fields[field].n)
        field++;
    return fields[field].n ? jm_field_count(jm_slurm_tres(fields[field], name)) : JM_UNSET;
}

static void count_resources(struct jm_job_status *job, const struct jm_str *fields)
{
    struct jm_str hosts = fields[JM_SLURM_HOSTS];

    job->cpus = jm_field_count(fields[JM_SLURM_CPUS]);
    if (job->cpus == JM_UNSET)
        job->cpus = tres_count(fields, "cpu");
    if (job->cpus == JM_UNSET)
        job->cpus = jm_field_count(fields[JM_SLURM_REQ_CPUS]);
    job->nodes = jm_field_count(fields[JM_SLURM_NODES]);
    if (job->nodes == JM_UNSET)
        job->nodes = tres_count(fields, "node");
    if (job->nodes == JM_UNSET && hosts.n && hosts.p[0] != '(' && !jm_str_ends(hosts, "+") &&
        !jm_str_starts(hosts, "None ")) {
        int64_t count = jm_hostlist_count(hosts);
        job->nodes = count > 0 ? count : JM_UNSET;
    }
    if (job->nodes == JM_UNSET)
        job->nodes = jm_field_count(fields[JM_SLURM_REQ_NODES]);
}

int64_t jm_slurm_count_tasks(struct jm_str id, struct jm_str tasks, enum jm_state state)
{
    const char *open = jm_str_chr(id, '[');

    if (jm_str_ends(jm_slurm_before_cut(id), "_") && !tasks.n &&
        (state == JM_UNKNOWN || jm_is_waiting(state)))
        return 0;
    if (open && !jm_str_ends(id, "]"))
        return 0;
    if (open)
        tasks = jm_str_range(open + 1, jm_str_end(id) - 1);
    else if (!jm_str_chr(tasks, '-') && !jm_str_chr(tasks, ','))
        return JM_UNSET;
    int64_t count = jm_ranges_count(jm_str_before(tasks, '%'));
    return JM_MAX(count, 0);
}

/* The dot before the step in ID, or NULL. Three dots end a list of tasks that is cut. */
static const char *step_dot(struct jm_str id)
{
    const char *dot = jm_str_chr(id, '.');

    return dot && !jm_str_chr(id, '[') ? dot : NULL;
}

/* Where the id is absent, or cut before its dot, a step is known by what only jobs or steps have.
 */
static bool is_step(struct jm_str id, const struct jm_str *fields)
{
    static const int of_jobs[] = {JM_SLURM_USER, JM_SLURM_PARTITION, JM_SLURM_REQ_TRES};

    if ((id.n && !jm_str_ends(id, "+")) || fields[JM_SLURM_CPUS_PER_TASK].p)
        return false;
    for (size_t i = 0; i < JM_LENGTH(of_jobs); i++)
        if (fields[of_jobs[i]].p)
            return !fields[of_jobs[i]].n;
    return fields[JM_SLURM_MAX_RSS].n || fields[JM_SLURM_USED_MAX].n ||
           fields[JM_SLURM_USED_TOTAL].n || fields[JM_SLURM_TASKS].n ||
           (fields[JM_SLURM_REQ_MEM].p && !fields[JM_SLURM_REQ_MEM].n) ||
           jm_str_is(fields[JM_SLURM_NAME], "batch") || jm_str_is(fields[JM_SLURM_NAME], "extern");
}

/* Whether a row that has no id, and that is_step() let pass, could still be a step. */
static bool may_be_step(struct jm_listing *listing, const struct jm_str *fields)
{
    struct jm_str request = fields[JM_SLURM_REQ_MEM];
    bool is_billed = jm_str_find(fields[JM_SLURM_ALLOC_TRES], "billing=");
    bool repeats_request = false;

    /* Before 21.08 ReqMem ends in c or n, and a step repeats its job's. */
    if (jm_str_ends(request, "c") || jm_str_ends(request, "n")) {
        int64_t each = jm_slurm_size((struct jm_str){request.p, request.n - 1});
        repeats_request = each == listing->so_far.request && !fields[JM_SLURM_MAX_RSS].p;
        listing->so_far.request = each;
    }
    /* A job that costs nothing has no billing= either, so its lack proves nothing. */
    listing->so_far.bills |= is_billed;
    bool lacks_bill = listing->so_far.bills && !is_billed && fields[JM_SLURM_ALLOC_TRES].n;
    return (lacks_bill || (repeats_request && !is_billed)) && !fields[JM_SLURM_USER].n &&
           !fields[JM_SLURM_PARTITION].n && !fields[JM_SLURM_REQ_TRES].n &&
           !fields[JM_SLURM_TASKS].p;
}

/* DOT is the step_dot() of ID. */
static void fold_step(struct jm_listing *listing, struct jm_str id, const char *dot,
                      const struct jm_str *fields)
{
    struct jm_str name = dot ? jm_str_range(dot + 1, jm_str_end(id)) : fields[JM_SLURM_NAME];
    struct jm_job_status *job = &listing->held;

    if (dot)
        id = jm_str_range(id.p, dot);
    else if (!jm_str_is(name, "batch") && !jm_str_is(name, "extern"))
        name.n = 0;
    if (!listing->holding || (dot && !jm_str_same(id, job->id))) {
        struct jm_job_status orphan = jm_job_unknown;
        orphan.id = id;
        orphan.advice = "job steps are listed without the row of their job; keep that row";
        jm_listing_hold(listing, &orphan);
    }
    listing->so_far.peak_is_cut |= jm_str_ends(fields[JM_SLURM_MAX_RSS], "+");
    if (listing->so_far.peak_is_cut) /* the longest number is likely the largest */
        job->peak_bytes = job->peak_high_bytes = JM_UNSET;
    else
        jm_steps_add(&listing->steps, jm_slurm_step(name, fields, job), job);
    jm_slurm_infer_cause(job);
}

/* Whether TEXT is a size, however cut, or one of Slurm's ways to print that it knows none. */
static inline bool is_size(struct jm_str text)
{
    size_t digits = 0;

    if (jm_field_is_missing(text))
        return true;
    while (digits < text.n && (jm_is_digit(text.p[digits]) || text.p[digits] == '.'))
        digits++;
    if (!digits || digits == text.n)
        return digits > 0;
    char unit = text.p[digits];
    return (text.n - digits <= 2 && (unit == 'M' || unit == 'G' || strchr("KTPcn?+", unit))) ||
           jm_size_unit(jm_str_trim(jm_str_after(text, digits)));
}

static inline bool is_tres(struct jm_str text)
{
    return jm_str_chr(text, '=') || jm_field_is_missing(text) || jm_str_ends(text, "+");
}

static int faulty_field(const struct jm_str *fields)
{
    static const int sizes[] = {JM_SLURM_MIN_MEMORY, JM_SLURM_REQ_MEM, JM_SLURM_MAX_RSS};
    struct jm_str id = fields[JM_SLURM_ID];

    if (id.p && !(id.n && jm_is_digit(id.p[0])))
        return JM_SLURM_ID;
    if (!jm_field_is_numeric(fields[JM_SLURM_CPUS]))
        return JM_SLURM_CPUS;
    for (size_t i = 0; i < JM_LENGTH(sizes); i++)
        if (!is_size(fields[sizes[i]]))
            return sizes[i];
    for (int field = JM_SLURM_TRES; field <= JM_SLURM_REQ_TRES; field++)
        if (!is_tres(fields[field]))
            return field;
    return 0;
}

/* Of two ids, the one that names the array or the heterogeneous job. */
static struct jm_str fuller_id(struct jm_str id, struct jm_str other)
{
    if (!id.p || jm_str_chr(other, '_') || jm_str_chr(jm_slurm_before_cut(other), '+'))
        return other;
    return id;
}

static void read_times(struct jm_job_status *job, const struct jm_str *fields)
{
    struct jm_str limit = fields[JM_SLURM_TIME_LIMIT];

    if (!jm_is_waiting(job->state))
        job->elapsed_s = jm_slurm_seconds(fields[JM_SLURM_ELAPSED]);
    /* The CPU time is added up when a step ends, and sacct -X shows 0 for it. */
    job->cpu_s = jm_slurm_seconds(fields[JM_SLURM_CPU_TIME]);
    if (job->state == JM_RUNNING || jm_str_is(fields[JM_SLURM_CPU_TIME], "00:00:00"))
        job->cpu_s = JM_UNSET;
    job->wall_time_s =
        jm_str_chr(limit, ':') ? jm_slurm_seconds(limit) : jm_times(jm_field_count(limit), 60);
    if (fields[JM_SLURM_EXIT].n)
        job->exit_code = jm_slurm_exit_code(fields[JM_SLURM_EXIT]);
}

/* One rounded size shows that the others are too, whichever comes first. */
static void look_ahead(struct jm_listing *listing, const struct jm_str *fields)
{
    jm_slurm_tres_amount(fields[JM_SLURM_ALLOC_TRES], &listing->so_far.rounds);
    jm_slurm_tres_amount(fields[JM_SLURM_REQ_TRES], &listing->so_far.rounds);
    if (fields[JM_SLURM_REQ_MEM].n)
        jm_slurm_requested_amount(fields[JM_SLURM_REQ_MEM], &jm_job_unknown,
                                  &listing->so_far.rounds);
}

static int read_row(struct jm_listing *listing, const struct jm_str *fields)
{
    struct jm_str id = fuller_id(fields[JM_SLURM_ID], fields[JM_SLURM_OTHER_ID]);
    bool is_sacct = jm_slurm_is_sacct(fields);
    int bad = faulty_field(fields);

    if (bad)
        return bad;
    const char *dot = is_sacct ? step_dot(id) : NULL;
    if (dot || (is_sacct && is_step(id, fields))) {
        fold_step(listing, id, dot, fields);
        return 0;
    }
    struct jm_job_status job = jm_job_unknown;
    job.id = id;
    job.name = fields[JM_SLURM_NAME];
    job.user = fields[JM_SLURM_USER];
    job.account = jm_field_text(fields[JM_SLURM_ACCOUNT]);
    job.queue = fields[JM_SLURM_PARTITION];
    job.native_state = fields[JM_SLURM_STATE];
    jm_slurm_read_state(job.native_state, &job);
    if (is_sacct && jm_str_starts(job.native_state, "REQUEUED")) /* a run that is over */
        job.state = JM_CANCELLED;
    read_times(&job, fields);
    job.tasks = jm_slurm_count_tasks(id, fields[JM_SLURM_ARRAY_TASKS], job.state);
    count_resources(&job, fields);
    for (int field = JM_SLURM_MIN_MEMORY; field <= JM_SLURM_PER_CPU; field++)
        if (fields[field].n)
            job.min_memory_bytes = jm_slurm_amount(fields[field], &(bool){false}).low;

    if (is_sacct && !id.n && may_be_step(listing, fields))
        job.advice = "cannot tell jobs from job steps; add JobID to sacct's columns";
    else
        jm_slurm_find_total(&job, fields, listing);
    if (is_sacct)
        jm_listing_hold(listing, &job);
    else
        listing->emit(listing->context, &job);
    return 0;
}

struct jm_str jm_slurm_id(struct jm_listing *listing, struct jm_slurm_id parts)
{
    struct jm_buf *id = &listing->id;
    int64_t task;

    id->n = 0;
    if (jm_field_count(parts.array) != JM_UNSET && parts.tasks.n) {
        bool single = jm_str_int(parts.tasks, &task);
        jm_buf_add(id, parts.array);
        jm_buf_puts(id, single ? "_" : "_[");
        jm_buf_add(id, parts.tasks);
        jm_buf_puts(id, single ? "" : "]");
    } else if (jm_field_count(parts.leader) != JM_UNSET && parts.offset.n) {
        jm_buf_add(id, parts.leader);
        jm_buf_putc(id, '+');
        jm_buf_add(id, parts.offset);
    }
    return id->n ? jm_buf_str(id) : parts.number;
}

static const struct jm_foreign_form foreign_forms[] = {
    {"sinfo's list of partitions", "PARTITION", "AVAIL"},
    {"sinfo's list of nodes", "NODELIST", "MEMORY"},
    {"sinfo's list of partitions", "PARTITION", "MEMORY"},
    {"sinfo's list of nodes", "HOSTNAMES"},
    {"sacctmgr's list of limits", "GrpTRES"},
    {"sacctmgr's list of limits", "MaxTRES"},
    {"sshare's list of shares", "RawShares"},
    {"sprio's list of priorities", "PRIORITY", "FAIRSHARE"},
    {"reportseff's table", "JobID", "MemEff"},
    {0},
};

const struct jm_listing_dialect jm_slurm_listing = {
    .headings = headings,
    .odd_heading = "S:C:T",
    .headings_touch = true,
    .memory_columns = "%m, tres-alloc, ReqMem",
    .formats = (const struct jm_listing_format[]){{jm_slurm_is_job_text, jm_slurm_read_job_text},
                                                  {jm_slurm_is_seff, jm_slurm_read_seff},
                                                  {0}},
    .foreign_forms = foreign_forms,
    .listings = "what squeue, sacct or scontrol show job prints",
    .match_refusal = "jm-match cannot read Slurm's tables or JSON; use the output of "
                     "'scontrol show job', without --json",
    .look_ahead = look_ahead,
    .read_format = jm_slurm_read_format,
    .json_list = "jobs",
    .json_first_key = "meta",
    .remarks = (const char *const[]){"CLUSTER:", "squeue: warning", "sacct: warning",
                                     "No jobs in the system", NULL},
    .advice = JM_SLURM_ADD_TRES "; for sacct, add AllocTRES",
    .read_row = read_row,
    .json_keys = jm_slurm_json_keys,
    .read_json = jm_slurm_read_json,
};
