#include "systems/lsf/report.h"

#include "base/units.h"
#include "systems/lsf/lsf.h"

/* The reader's place in one report. */
struct progress {
    struct jm_input *in;
    struct jm_lsf_report *report;
    struct jm_lsf_hosts hosts;
    bool in_hosts, in_script, has_peak, has_total;
};

/* LINE without its indentation, and the marks of a quotation in a mail or a ticket. */
static struct jm_str unquoted(struct jm_str line)
{
    for (line = jm_str_trim(line); jm_str_starts(line, ">");)
        line = jm_str_trim(jm_str_after(line, 1));
    return line;
}

/* The value in LINE if that is "LABEL : value"; else {NULL, 0}. */
static inline struct jm_str value_of(struct jm_str line, const char *label)
{
    if (!jm_str_starts(line, label))
        return (struct jm_str){0};
    line = jm_str_trim(jm_str_after(line, strlen(label)));
    return jm_str_starts(line, ":") ? jm_str_trim(jm_str_after(line, 1)) : (struct jm_str){0};
}

bool jm_lsf_is_report(struct jm_str line)
{
    line = unquoted(line);
    return jm_str_starts(line, "Sender: LSF System") || jm_str_starts(line, "Subject: Job ") ||
           value_of(line, "Resource usage summary").p || value_of(line, "Max Memory").p ||
           value_of(line, "Total Requested Memory").p;
}

static struct jm_str without_quotes(struct jm_str word)
{
    if (word.n >= 2 && (word.p[0] == '"' || word.p[0] == '\''))
        return (struct jm_str){word.p + 1, word.n - 2};
    return word;
}

void jm_lsf_flags_read(struct jm_lsf_flags *flags, struct jm_str text)
{
    struct jm_lsf_rusage rusage = jm_lsf_rusage(text);

    if (rusage.size.p)
        flags->rusage = rusage;
    for (struct jm_str flag; jm_str_word(&text, &flag) && flag.p[0] != '#';) {
        bool is_tasks = jm_str_starts(flag, "-n"), is_limit = jm_str_starts(flag, "-M");
        flags->host_limit |= jm_str_is(flag, "-hl");
        if (!is_tasks && !is_limit)
            continue;
        struct jm_str value = jm_str_after(flag, 2); /* -M2000 */
        if (!value.n)
            jm_str_word(&text, &value);
        value = without_quotes(value);
        if (!value.n || !jm_is_digit(value.p[0]))
            continue;
        if (is_tasks)
            flags->tasks = JM_MAX(jm_field_count(value), 0);
        else
            flags->limit = (struct jm_str){value.p, value.n - jm_str_ends(value, "!")};
    }
}

/* "Subject: Job 7[3]: <name> in cluster <c> Done" */
static void read_subject(struct progress *at, struct jm_str line)
{
    struct jm_lsf_report *report = at->report;

    *at = (struct progress){at->in, report}; /* what came before was the job's own output */
    report->flags = (struct jm_lsf_flags){0};
    report->job.cause = JM_NO_CAUSE;
    line = jm_arena_str(&report->arena, line);
    report->job.id = jm_lsf_between(line, "Job ", ":");
    report->job.name = jm_lsf_between(line, ": <", "> in cluster");
    report->job.native_state = (struct jm_str){0};
    if (jm_str_ends(line, "Done") || jm_str_ends(line, "Exited"))
        report->job.native_state = jm_str_of(jm_str_ends(line, "Done") ? "DONE" : "EXIT");
}

/* "Job was executed on host(s) <4*a>, in queue <q>, as user <u> ..." */
static void read_execution(struct progress *at, struct jm_str line)
{
    line = jm_arena_str(&at->report->arena, line);
    jm_lsf_count_hosts(jm_lsf_between(line, "<", ">"), &at->hosts);
    at->report->job.queue = jm_lsf_between(line, "queue <", ">");
    at->report->job.user = jm_lsf_between(line, "user <", ">");
    at->in_hosts = true;
}

/* The script follows "# LSBATCH", and may hold anything, up to a line of dashes. */
static void read_script_line(struct progress *at, struct jm_str line)
{
    if (jm_str_starts(line, "#BSUB"))
        jm_lsf_flags_read(&at->report->flags,
                          jm_arena_str(&at->report->arena, jm_str_after(line, strlen("#BSUB"))));
    else
        at->in_script = !jm_str_starts(line, "--------------------");
}

static bool has_usage(const struct progress *at)
{
    return at->has_peak || at->has_total;
}

static void read_usage(struct progress *at, int64_t *bytes, bool *seen, struct jm_str value)
{
    *bytes = jm_lsf_size(value, 0);
    *seen = true;
    if (!jm_field_is_missing(value) && !jm_lsf_is_size(value))
        jm_input_fault(at->in, at->in->line, 0, "cannot read '%.*s' as a size, such as 128 MB",
                       (int)JM_MIN(value.n, 60), value.p);
}

static void read_line(struct progress *at, struct jm_str line)
{
    struct jm_job_status *job = &at->report->job;
    struct jm_str value;

    at->in_hosts &= line.p[0] == '<' && jm_str_ends(line, ">");
    if (at->in_hosts)
        jm_lsf_count_hosts(line, &at->hosts);
    else if (jm_str_starts(line, "Subject: Job "))
        read_subject(at, line);
    else if ((value = value_of(line, "Max Memory")).p)
        read_usage(at, &job->peak_bytes, &at->has_peak, value);
    else if ((value = value_of(line, "Total Requested Memory")).p)
        read_usage(at, &job->memory_bytes, &at->has_total, value);
    else if ((value = value_of(line, "CPU time")).p)
        job->cpu_s = jm_lsf_seconds(value);
    else if ((value = value_of(line, "Run time")).p)
        job->elapsed_s = jm_lsf_seconds(value);
    else if (jm_str_starts(line, "TERM_"))
        jm_lsf_read_state(jm_str_of("EXIT"), line, job);
    else if (at->in_script || jm_str_starts(line, "#BSUB") || jm_str_starts(line, "# LSBATCH"))
        read_script_line(at, line);
    else if (jm_str_starts(line, "Job was executed on host(s)"))
        read_execution(at, line);
    else if (jm_str_starts(line, "Successfully completed"))
        job->native_state = jm_str_of("DONE");
    else if (jm_str_starts(line, "Exited with"))
        job->native_state = jm_str_of("EXIT");
}

/* Whether LINE belongs to another report than the one in hand. Excerpts have no closing line. */
static bool starts_another(const struct progress *at, struct jm_str line)
{
    if (jm_str_starts(line, "Subject: Job "))
        return has_usage(at) || at->report->job.id.p;
    return has_usage(at) &&
           (jm_str_starts(line, "TERM_") || jm_str_starts(line, "Exited with") ||
            jm_str_starts(line, "Successfully") || jm_str_starts(line, "Resource usage") ||
            (at->has_peak && value_of(line, "Max Memory").p) ||
            (at->has_total && value_of(line, "Total Requested Memory").p));
}

bool jm_lsf_report_next(struct jm_lsf_report *report, struct jm_input *in)
{
    struct progress at = {in, report};

    jm_arena_reset(&report->arena);
    *report = (struct jm_lsf_report){
        .job = jm_job_unknown, .arena = report->arena, .next_line = report->next_line};
    if (report->next_line.n)
        read_line(&at, jm_buf_str(&report->next_line));
    report->next_line.n = 0;
    for (struct jm_str line; jm_input_line(in, &line);) {
        if (!(line = unquoted(line)).n)
            continue;
        if (starts_another(&at, line)) {
            jm_buf_add(&report->next_line, line);
            break;
        }
        if (has_usage(&at) && jm_str_starts(line, "The output (if any)"))
            break;
        read_line(&at, line);
    }
    if (!report->job.cause)
        jm_lsf_read_state(report->job.native_state, (struct jm_str){0}, &report->job);
    report->job.cpus = at.hosts.slots ? at.hosts.slots : JM_UNSET;
    report->job.nodes = at.hosts.hosts ? at.hosts.hosts : JM_UNSET;
    if (!at.hosts.slots && report->flags.tasks)
        report->job.cpus = report->flags.tasks;
    return has_usage(&at) || report->job.id.p;
}

void jm_lsf_report_release(struct jm_lsf_report *report)
{
    jm_arena_release(&report->arena);
    jm_buf_release(&report->next_line);
}

bool jm_lsf_killed_at(const struct jm_lsf_report *report, int64_t limit)
{
    int64_t peak = report->job.peak_bytes;

    /* Use is polled, so the peak falls a little short of the limit or overshoots it. */
    return report->job.cause == JM_CAUSE_MEMORY && limit != JM_UNSET && peak != JM_UNSET &&
           peak >= limit - limit / 20 && peak - limit <= limit / 4;
}

/* A report does not state the limit. That of a job killed for memory is the figure in its flags
 * that its peak is near; a site may derive one from the reservation. */
static int64_t limit_of(const struct jm_lsf_report *report, const struct jm_lsf_site *site)
{
    const struct jm_lsf_flags *flags = &report->flags;
    struct jm_str figure = flags->limit.n ? flags->limit : flags->rusage.size;
    int64_t unit = flags->limit.n ? site->limit_unit : site->reserve_unit;
    int64_t each = jm_lsf_size(figure, unit ? unit : JM_MIB);
    int64_t candidates[] = {each, jm_times(each, report->job.cpus), report->job.memory_bytes};

    for (size_t i = 0; i < JM_LENGTH(candidates); i++)
        if (jm_lsf_killed_at(report, candidates[i]))
            return candidates[i];
    return JM_UNSET;
}

void jm_lsf_read_reports(struct jm_listing *listing)
{
    struct jm_lsf_report report = {0};
    bool any = false;

    for (; jm_lsf_report_next(&report, listing->in); any = true) {
        report.job.basis = JM_REQUESTED;
        report.job.limit_bytes = limit_of(&report, listing->site);
        report.job.advice = "the report has no Total Requested Memory; give bsub -R rusage[mem=]";
        listing->emit(listing->context, &report.job);
    }
    if (!any)
        jm_input_fault(listing->in, 0, 0, "this job report is cut before its Max Memory line");
    jm_lsf_report_release(&report);
}
