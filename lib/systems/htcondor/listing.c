#include "systems/htcondor/htcondor.h"

#include "base/units.h"

#define QUERY "use condor_q -af:jh RequestMemory MemoryProvisioned ResidentSetSize_RAW"

enum {
    ID = 1,
    CLUSTER,
    PROC,
    STATUS,
    CPUS,
    PROVISIONED,
    PEAK,
    ROUNDED_PEAK,
    USAGE,
    ELAPSED,
    USER_TIME,
    SYSTEM_TIME,
    EXIT_CODE,
    EXIT_SIGNAL,
    REQUEST,
    OWNER,
    GROUP,
    NAME,
};

static const struct jm_heading headings[] = {
    {"ID", ID, JM_SHAPE_ID},
    {"JOB_IDS", ID, JM_SHAPE_ID},
    {"ClusterId", CLUSTER, JM_SHAPE_COUNT},
    {"ProcId", PROC, JM_SHAPE_COUNT},
    {"JobStatus", STATUS, JM_SHAPE_COUNT},
    {"RequestCpus", CPUS, JM_SHAPE_FREE},
    {"RequestMemory", REQUEST, JM_SHAPE_FREE, true}, /* either may be an expression */
    {"MemoryProvisioned", PROVISIONED, JM_SHAPE_COUNT, true},
    {"ResidentSetSize_RAW", PEAK, JM_SHAPE_COUNT, true},
    {"ResidentSetSize", ROUNDED_PEAK, JM_SHAPE_COUNT, true}, /* both are rounded up, coarsely */
    {"MemoryUsage", USAGE, JM_SHAPE_FREE, true},
    {"RemoteWallClockTime", ELAPSED, JM_SHAPE_COUNT},
    {"RemoteUserCpu", USER_TIME, JM_SHAPE_COUNT},
    {"RemoteSysCpu", SYSTEM_TIME, JM_SHAPE_COUNT},
    {"ExitCode", EXIT_CODE, JM_SHAPE_COUNT},
    {"ExitSignal", EXIT_SIGNAL, JM_SHAPE_COUNT},
    {"Owner", OWNER, JM_SHAPE_WORD},
    {"AcctGroup", GROUP, JM_SHAPE_WORD},
    {"JobBatchName", NAME, JM_SHAPE_FREE},
    {0},
};

/* NUMBER times UNIT, rounded up; JM_UNSET for 0 or an expression. */
static int64_t amount_of(struct jm_str number, int64_t unit)
{
    int64_t bytes = jm_times(jm_field_count(number), unit); /* most are whole */

    if (bytes != JM_UNSET)
        return bytes;
    if (!number.n || !jm_is_digit(number.p[number.n - 1]) || jm_size_parse(number, unit, &bytes))
        return JM_UNSET;
    return bytes ? bytes : JM_UNSET;
}

static struct jm_str id_of(struct jm_listing *listing, const struct jm_str *fields)
{
    if (fields[ID].n || !fields[CLUSTER].n)
        return fields[ID];
    listing->id.n = 0;
    jm_buf_add(&listing->id, fields[CLUSTER]);
    if (fields[PROC].n) {
        jm_buf_putc(&listing->id, '.');
        jm_buf_add(&listing->id, fields[PROC]);
    }
    return jm_buf_str(&listing->id);
}

static void read_use(struct jm_job_status *job, const struct jm_str *fields)
{
    int64_t user_s = amount_of(fields[USER_TIME], 1), system_s = amount_of(fields[SYSTEM_TIME], 1);

    job->peak_bytes = amount_of(fields[PEAK], JM_KIB);
    if (job->peak_bytes == JM_UNSET)
        job->peak_high_bytes =
            JM_MAX(amount_of(fields[ROUNDED_PEAK], JM_KIB), amount_of(fields[USAGE], JM_MIB));
    job->elapsed_s = amount_of(fields[ELAPSED], 1); /* it stays 0 until a run ends */
    if (user_s != JM_UNSET && user_s < INT32_MAX && system_s < INT32_MAX)
        job->cpu_s = user_s + JM_MAX(system_s, 0);
    /* A job that a signal ended has no ExitCode. */
    int outcome = jm_field_is_missing(fields[EXIT_CODE]) ? EXIT_SIGNAL : EXIT_CODE;
    if (job->state == JM_DONE && jm_field_count(fields[outcome]) != JM_UNSET)
        job->state = JM_FAILED;
}

static int read_row(struct jm_listing *listing, const struct jm_str *fields)
{
    struct jm_job_status job = jm_htcondor_state(jm_field_count(fields[STATUS]));

    for (int field = ID; field <= PEAK; field++)
        if (field != CPUS && !jm_field_is_numeric(fields[field]))
            return field;
    job.id = id_of(listing, fields);
    job.name = jm_field_text(fields[NAME]);
    job.user = jm_field_text(fields[OWNER]);
    job.account = jm_field_text(fields[GROUP]);

    job.cpus = jm_field_count(fields[CPUS]);
    read_use(&job, fields);
    /* A job that waits again still shows the slot of its last run. */
    job.memory_bytes = job.state == JM_PENDING ? JM_UNSET : amount_of(fields[PROVISIONED], JM_MIB);
    job.basis = job.memory_bytes == JM_UNSET ? JM_REQUESTED : JM_ALLOCATED;
    if (job.basis == JM_REQUESTED)
        job.memory_bytes = amount_of(fields[REQUEST], JM_MIB);
    job.advice = "RequestMemory is an expression or is not shown; " QUERY;
    listing->emit(listing->context, &job);
    return 0;
}

/* The field that LINE, "Name = value", sets, or 0. Most lines of an ad set none. */
static int split_attribute(struct jm_str line, struct jm_str *value)
{
    const char *blank = jm_str_chr(line, ' ');

    if (!blank || !jm_str_starts(jm_str_range(blank, jm_str_end(line)), " = "))
        return 0;
    struct jm_str name = jm_str_range(line.p, blank);
    for (const struct jm_heading *heading = headings; heading->name; heading++) {
        if (heading->name[0] != name.p[0] || heading->field == ID ||
            !jm_str_is(name, heading->name))
            continue;
        *value = jm_str_trim(jm_str_after(line, name.n + strlen(" = ")));
        if (value->n >= 2 && value->p[0] == '"')
            *value = (struct jm_str){value->p + 1, value->n - 2};
        return heading->field;
    }
    return 0;
}

static bool is_ad(struct jm_str line)
{
    return split_attribute(line, &(struct jm_str){0}) != 0;
}

/* Read one ad, up to a blank line. False at the end of the input. */
static bool read_ad(struct jm_listing *listing, struct jm_arena *arena)
{
    struct jm_str fields[JM_MAX_FIELDS] = {0}, line, value;
    size_t first_line = 0;

    while (jm_input_line(listing->in, &line) && ((line = jm_str_trim(line)).n || !first_line)) {
        int field = split_attribute(line, &value);
        if (field && fields[field].p) {
            jm_input_fault(listing->in, listing->in->line, 0,
                           "this attribute is repeated; keep the blank line between two ads");
            return false;
        }
        if (field)
            fields[field] = jm_arena_str(arena, value);
        if (field && !first_line)
            first_line = listing->in->line;
    }
    if (first_line)
        jm_listing_row(listing, &jm_htcondor_listing, fields, first_line);
    return first_line > 0;
}

static void read_ads(struct jm_listing *listing)
{
    struct jm_arena arena = {0};

    while (read_ad(listing, &arena))
        jm_arena_reset(&arena);
    jm_arena_release(&arena);
}

static const struct jm_foreign_form foreign_forms[] = {
    {"condor_status's list of slots", "OpSys", "Activity"},
    {"condor_status's list of slots", "Activity = "},
    {"the analysis of condor_q -better-analyze", "The Requirements expression for"},
    {"the analysis of condor_q -analyze", "Run analysis summary"},
    {"a submit file", "request_memory", "="},
    {0},
};

const struct jm_listing_dialect jm_htcondor_listing = {
    .headings = headings,
    .memory_columns = "RequestMemory",
    .formats = (const struct jm_listing_format[]){{jm_htcondor_is_event, jm_htcondor_read_log},
                                                  {is_ad, read_ads},
                                                  {0}},
    .foreign_forms = foreign_forms,
    .listings = "what condor_q or condor_history prints, or a job's event log",
    .match_refusal = "jm-match cannot read HTCondor's tables; use the output of 'condor_q -long'",
    .remarks = (const char *const[]){"-- Schedd:", "-- Submitter:", "Total for ", NULL},
    .advice = QUERY,
    .read_row = read_row,
};
