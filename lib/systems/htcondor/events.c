/* HTCondor's event log. Each event begins "005 (017.003.000) DATE TIME Job terminated." and ends
 * with a line of three dots. */
#include <time.h>

#include "base/units.h"
#include "systems/htcondor/htcondor.h"

enum {
    SUBMITTED = 0,
    EXECUTING = 1,
    EVICTED = 4,
    TERMINATED = 5,
    ABORTED = 9,
    HELD = 12,
    RELEASED = 13
};

struct job {
    struct jm_job_status status; /* first, so that a job serves as its status */
    int64_t start;               /* of its last run */
    struct job *next;
};

struct log {
    struct jm_map by_id;
    struct job *first, **last;
    struct jm_arena *arena;
    struct job *job; /* of the event that is being read, if any */
    long type;
};

/* The number that follows LABEL in LINE, or JM_UNSET. */
static int64_t number_after(struct jm_str line, const char *label)
{
    const char *at = jm_str_find(line, label);
    int64_t number;

    if (!at ||
        !jm_str_int(jm_leading_number(jm_str_range(at + strlen(label), jm_str_end(line))), &number))
        return JM_UNSET;
    return number;
}

/* "Usr 0 00:20:00, Sys 0 00:00:09" */
static int64_t cpu_time(struct jm_str line)
{
    static const int64_t units[] = {JM_DAY_S, 3600, 60, 1};
    int64_t seconds = 0, number;

    for (size_t found = 0; line.n;) {
        struct jm_str digits = jm_leading_number(line);
        if (jm_str_int(digits, &number) && number < INT32_MAX && found < 2 * JM_LENGTH(units))
            seconds += number * units[found++ % JM_LENGTH(units)];
        line = jm_str_after(line, JM_MAX(digits.n, 1));
    }
    return seconds;
}

/* A row of the table "Usage Request Allocated". The first may be empty, and other columns follow.
 */
static void read_resource(struct jm_str line, int64_t unit, int64_t *used, int64_t *allocated)
{
    struct jm_str rest = line, word, numbers[3];
    size_t count = 0;

    jm_str_cut(&rest, ':', &word);
    while (count < JM_LENGTH(numbers) && jm_str_word(&rest, &word) && jm_is_digit(word.p[0]))
        numbers[count++] = word;
    if (count >= 2)
        *allocated = jm_times(jm_field_count(numbers[count - 1]), unit);
    /* The image size events are finer, but this may be later. */
    int64_t peak = count == 3 ? jm_times(jm_field_count(numbers[0]), unit) : JM_UNSET;
    if (peak != JM_UNSET && peak - unit >= *used)
        *used = peak;
}

static void read_detail(struct jm_job_status *job, long type, struct jm_str line)
{
    if (jm_str_ends(line, "ResidentSetSize of job (KB)")) {
        job->peak_bytes =
            JM_MAX(job->peak_bytes, jm_times(jm_field_count(jm_leading_number(line)), JM_KIB));
    } else if (jm_str_starts(line, "Memory (MB)")) {
        read_resource(line, JM_MIB, &job->peak_bytes, &job->memory_bytes);
    } else if (jm_str_starts(line, "Memory = ") && type == EXECUTING) {
        job->memory_bytes = jm_times(number_after(line, "= "), JM_MIB);
    } else if (jm_str_starts(line, "Cpus ") && jm_str_chr(line, ':')) {
        read_resource(line, 1, &(int64_t){0}, &job->cpus);
    } else if (jm_str_ends(line, "Run Remote Usage")) {
        job->cpu_s = cpu_time(line);
    } else if (type == TERMINATED && jm_str_find(line, "Normal termination")) {
        job->exit_code = number_after(line, "(return value ");
        job->state = job->exit_code == 0 ? JM_DONE : JM_FAILED;
    } else if (type == TERMINATED && number_after(line, "Abnormal termination (signal ") > 0) {
        job->exit_code = 128 + number_after(line, "(signal ") % 128;
    } else if (type == HELD && jm_str_starts(line, "Code ")) {
        job->cause = jm_htcondor_hold_cause(number_after(line, "Code "));
    } else if (type == ABORTED && jm_str_find(line, JM_HTCONDOR_OWN_REMOVAL)) {
        job->cause = JM_CAUSE_TIME;
    }
    if (job->cause) /* also if it is removed after it was held for that */
        job->state = JM_FAILED;
}

/* The time of an event, from any one origin. Old logs have no year. */
static int64_t time_of(const char *text)
{
    struct tm parts = {.tm_year = 100};

    if (!strptime(text, " %Y-%m-%d %T", &parts) && !strptime(text, " %Y-%m-%dT%T", &parts) &&
        !strptime(text, " %m/%d %T", &parts))
        return JM_UNSET;
    return timegm(&parts);
}

bool jm_htcondor_is_event(struct jm_str line)
{
    return jm_leading_number(line).n == 3 && jm_str_starts(jm_str_after(line, 3), " (") &&
           jm_str_find(line, ") ");
}

static struct job *job_named(struct log *log, const char *id)
{
    void **slot = jm_map_slot(&log->by_id, log->arena, jm_str_of(id));

    if (!*slot) {
        struct job *job = *log->last = *slot = jm_arena_alloc(log->arena, sizeof *job);
        *job = (struct job){jm_job_unknown, JM_UNSET};
        job->status.id = jm_arena_str(log->arena, jm_str_of(id));
        log->last = &job->next;
    }
    return *slot;
}

static void start_event(struct log *log, struct jm_str line)
{
    static const enum jm_state states[] = {
        [SUBMITTED] = JM_PENDING, [EXECUTING] = JM_RUNNING, [EVICTED] = JM_PENDING,
        [TERMINATED] = JM_FAILED, [ABORTED] = JM_CANCELLED, [HELD] = JM_HELD,
        [RELEASED] = JM_PENDING,
    };
    char text[80], id[48], *at;

    snprintf(text, sizeof text, "%.*s", JM_STR_ARG(line));
    log->type = strtol(text, &at, 10);
    long cluster = strtol(at + strlen(" ("), &at, 10),
         process = *at == '.' ? strtol(at + 1, &at, 10) : 0;
    snprintf(id, sizeof id, "%ld.%ld", cluster, process);
    struct job *job = log->job = job_named(log, id);
    int64_t time = time_of(at + strcspn(at, " "));

    if (log->type >= (long)JM_LENGTH(states) || !states[log->type])
        return;
    if (log->type == SUBMITTED || log->type == EXECUTING || log->type == RELEASED) {
        struct jm_str kept = job->status.id;
        job->status = jm_job_unknown; /* an earlier run says nothing of this one */
        job->status.id = kept;
        job->start = log->type == EXECUTING ? time : JM_UNSET;
    } else if (job->status.state == JM_RUNNING && job->start != JM_UNSET && time >= job->start) {
        job->status.elapsed_s = time - job->start;
    }
    job->status.state = states[log->type];
}

static void read_line(struct log *log, struct jm_str line)
{
    line = jm_str_trim(line);
    if (jm_str_is(line, "..."))
        log->job = NULL;
    else if (jm_htcondor_is_event(line))
        start_event(log, line);
    else if (log->job)
        read_detail(&log->job->status, log->type, line);
}

struct jm_map jm_htcondor_read_events(const char *text, struct jm_arena *arena)
{
    struct log log = {.last = &log.first, .arena = arena};
    struct jm_str rest = jm_str_of(text), line;

    /* An event that is still being written does not count. */
    while (rest.n && !jm_str_ends(rest, "\n...\n"))
        rest.n--;
    while (jm_str_cut(&rest, '\n', &line))
        read_line(&log, line);
    for (struct job *job = log.first; job; job = job->next)
        if (!jm_has_ended(job->status.state))
            job->status = jm_job_unknown;
    return log.by_id;
}

void jm_htcondor_read_log(struct jm_listing *listing)
{
    struct jm_arena arena = {0};
    struct log log = {.last = &log.first, .arena = &arena};

    for (struct jm_str line; jm_input_line(listing->in, &line);)
        read_line(&log, line);
    for (struct job *job = log.first; job; job = job->next) {
        job->status.native_state = jm_str_of(jm_state_name(job->status.state));
        job->status.basis = JM_ALLOCATED;
        job->status.advice =
            "the log tells a job's memory only once it has run; use condor_q -af:jh RequestMemory";
        listing->emit(listing->context, &job->status);
    }
    jm_arena_release(&arena);
}
