/* HTCondor's event log. Each event begins "005 (017.003.000) DATE TIME Job terminated." and ends
 * with a line of three dots. */
#include "base/units.h"
#include "systems/htcondor/htcondor.h"

enum { SUBMITTED = 0, EXECUTING = 1, TERMINATED = 5, IMAGE_SIZE = 6, ABORTED = 9, RELEASED = 13 };

/* The number that follows LABEL in EVENT, or JM_UNSET. */
static int64_t number_after(struct jm_str event, const char *label)
{
    const char *at = jm_str_find(event, label);

    return at ? strtoll(at + strlen(label), NULL, 10) : JM_UNSET;
}

static void read_end(struct jm_str event, struct jm_job_status *status)
{
    int64_t signal = number_after(event, "Abnormal termination (signal ");

    status->exit_code = number_after(event, "Normal termination (return value ");
    if (signal > 0)
        status->exit_code = 128 + signal % 128;
    status->state = status->exit_code == 0 ? JM_DONE : JM_FAILED;
}

static void read_size(struct jm_str event, struct jm_job_status *status)
{
    struct jm_str line, word;
    int64_t kib;

    while (jm_str_cut(&event, '\n', &line))
        if (jm_str_ends(line, "ResidentSetSize of job (KB)") && jm_str_word(&line, &word) &&
            jm_str_int(word, &kib) && kib > 0 && kib < INT64_MAX / JM_KIB)
            status->peak_bytes = JM_MAX(status->peak_bytes, kib * JM_KIB);
}

static void read_event(long type, struct jm_str event, struct jm_job_status *status)
{
    if (type == SUBMITTED || type == EXECUTING || type == RELEASED) {
        *status = jm_job_status_of(JM_UNKNOWN);
    } else if (type == IMAGE_SIZE) {
        read_size(event, status);
    } else if (type == TERMINATED) {
        read_end(event, status);
    } else if (type == ABORTED && jm_str_find(event, JM_HTCONDOR_OWN_REMOVAL)) {
        status->state = JM_FAILED;
        status->cause = JM_CAUSE_TIME;
    } else if (type == ABORTED) {
        status->state = JM_CANCELLED;
    }
}

struct jm_map jm_htcondor_read_events(const char *log, struct jm_arena *arena)
{
    struct jm_map jobs = {0};

    for (const char *end; (end = strstr(log, "\n...\n")); log = end + strlen("\n...\n")) {
        char *at;
        long type = strtol(log, &at, 10);
        if (at == log || strncmp(at, " (", 2) != 0)
            continue;
        long cluster = strtol(at + 2, &at, 10), process = *at == '.' ? strtol(at + 1, &at, 10) : 0;
        void **job = jm_map_slot(&jobs, arena,
                                 jm_str_of(jm_arena_printf(arena, "%ld.%ld", cluster, process)));
        if (!*job) {
            *job = jm_arena_alloc(arena, sizeof(struct jm_job_status));
            *(struct jm_job_status *)*job = jm_job_status_of(JM_UNKNOWN);
        }
        read_event(type, jm_str_range(log, end), *job);
    }
    return jobs;
}
