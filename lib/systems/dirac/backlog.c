/* DIRAC's task queues, each as one job that stands for all of its jobs. */
#include "base/units.h"
#include "systems/dirac/pool.h"

#define HEADING "==> TQ "

static const struct {
    const char *key;
    enum jm_field_type type;
    size_t offset;
    int64_t unit;
} keys[] = {
    {"Jobs", JM_FIELD_AMOUNT, offsetof(struct jm_job, copies), 1},
    {"CPUTime", JM_FIELD_AMOUNT, offsetof(struct jm_job, cpu_work), 1},
    {"MinRAM", JM_FIELD_AMOUNT, offsetof(struct jm_job, memory_bytes), JM_MIB},
    {"MaxRAM", JM_FIELD_AMOUNT, offsetof(struct jm_job, memory_limit_bytes), JM_MIB},
    {"Owner", JM_FIELD_TEXT, offsetof(struct jm_job, owner)},
    {"OwnerGroup", JM_FIELD_TEXT, offsetof(struct jm_job, group)},
    {"JobTypes", JM_FIELD_TEXT, offsetof(struct jm_job, job_type)},
    {"Tags", JM_FIELD_LIST, offsetof(struct jm_job, tags)},
    {"Sites", JM_FIELD_LIST, offsetof(struct jm_job, sites)},
    {"BannedSites", JM_FIELD_LIST, offsetof(struct jm_job, banned_sites)},
    {"GridCEs", JM_FIELD_LIST, offsetof(struct jm_job, ces)},
    {"Platforms", JM_FIELD_LIST, offsetof(struct jm_job, platforms)},
};

static void read_row(struct jm_input *in, struct jm_str row, struct jm_job *job,
                     struct jm_arena *arena)
{
    struct jm_str key = {0};
    int64_t amount;

    jm_str_word(&row, &key);
    row = jm_str_trim(row);
    if (jm_str_is(key, "OwnerDN"))
        jm_pairs_set(&job->extra, arena, "OwnerDN", jm_arena_copy(arena, row));
    for (size_t i = 0; i < JM_LENGTH(keys); i++) {
        void *at = jm_job_at(job, keys[i].offset);
        if (!jm_str_is(key, keys[i].key))
            continue;
        if (keys[i].type == JM_FIELD_TEXT)
            *(const char **)at = jm_arena_copy(arena, row);
        else if (keys[i].type == JM_FIELD_LIST)
            jm_list_split(at, arena, row);
        else if (jm_str_int(row, &amount) && amount >= 0 && amount <= INT32_MAX)
            *(int64_t *)at = amount ? amount * keys[i].unit : JM_UNSET;
        else
            jm_input_fault(in, in->line, 0, "its %s is not a number", keys[i].key);
    }
}

static void start_queue(struct jm_job *job, struct jm_str number, struct jm_arena *arena)
{
    jm_job_init(job);
    job->id = job->name = jm_arena_printf(arena, "TQ%.*s", JM_STR_ARG(number));
    job->executable = "unknown";
    jm_pairs_set(&job->extra, arena, "JobID",
                 jm_arena_copy(arena, number)); /* the server has taken it as it is */
}

static bool begins(struct jm_input *in)
{
    struct jm_str start = jm_input_peek(in, sizeof HEADING);

    return jm_str_starts(start, HEADING) || jm_str_starts(start, "TaskQueue ");
}

static const char *refusal(struct jm_input *in, struct jm_version version)
{
    struct jm_str start = jm_input_peek(in, sizeof HEADING);

    if (!jm_str_starts(start, HEADING))
        return "this table cuts long values short; give what dirac-admin-show-task-queues -v "
               "prints";
    if (version.major != 8 && jm_str_find(start, "\nOwnerDN "))
        return "these task queues are DIRAC 8's; give --dirac 8";
    return NULL;
}

static void read_backlog(struct jm_input *in, struct jm_arena *arena, jm_waiting_fn *take,
                         void *context)
{
    struct jm_job job;
    size_t first = 0;

    for (bool more = true; more;) {
        struct jm_str line = {0};
        more = jm_input_line(in, &line);
        line = jm_str_trim(line);
        bool is_heading = jm_str_starts(line, HEADING);
        if (first && (is_heading || !more) && job.copies != JM_UNSET) /* else the queue is empty */
            take(context, &job, first);
        if (is_heading) {
            start_queue(&job, jm_leading_number(jm_str_after(line, strlen(HEADING))), arena);
            first = in->line;
        } else if (first && more) {
            read_row(in, line, &job, arena);
        }
    }
}

const struct jm_backlog_reader jm_dirac_backlog = {begins, read_backlog, refusal};
