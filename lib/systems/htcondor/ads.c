/* Reading ads, and the jobs that wait among them. */
#include "base/units.h"
#include "record/read.h"
#include "systems/htcondor/htcondor.h"

/* A new reference to VALUE, as -long prints it. */
static json_t *value_of(struct jm_str value)
{
    int64_t whole;
    double number;

    if (jm_str_int(value, &whole))
        return json_integer(whole);
    if (jm_str_double(value, &number))
        return json_real(number);
    if (jm_str_is_nocase(value, "true") || jm_str_is_nocase(value, "false"))
        return json_boolean(jm_lower(*value.p) == 't');
    if (value.n >= 2 && value.p[0] == '"')
        value = (struct jm_str){value.p + 1, value.n - 2};
    return json_stringn(value.p, value.n);
}

static json_t *next_long(struct jm_ads *ads)
{
    json_t *ad = NULL;

    for (struct jm_str line; jm_input_line(ads->in, &line);) {
        line = jm_str_trim(line);
        if (!line.n && ad) /* a blank line ends it */
            break;
        struct jm_str name = jm_str_before(line, ' ');
        if (!jm_str_starts(jm_str_after(line, name.n), " = "))
            continue;
        if (!ad) {
            ad = jm_must(json_object());
            ads->line = ads->in->line;
        }
        for (const char *const *wanted = ads->names; *wanted; wanted++)
            if (**wanted == *name.p && jm_str_is_nocase(name, *wanted))
                json_object_set_new(ad, *wanted,
                                    value_of(jm_str_after(line, name.n + strlen(" = "))));
    }
    return ad;
}

json_t *jm_ads_next(struct jm_ads *ads)
{
    if (ads->form == JM_ADS_UNSEEN) {
        struct jm_str start = jm_input_peek(ads->in, 1);
        ads->form =
            jm_str_starts(start, "[") || jm_str_starts(start, "{") ? JM_ADS_JSON : JM_ADS_LONG;
        ads->skim.in = ads->in;
        for (const char *const *name = ads->names; *name; name++)
            jm_skim_keep(&ads->skim, *name);
    }
    if (ads->form == JM_ADS_LONG)
        return next_long(ads);
    json_t *ad = jm_skim_next(&ads->skim);
    ads->line = ads->skim.line;
    return ad;
}

void jm_ads_release(struct jm_ads *ads)
{
    jm_skim_release(&ads->skim);
}

/* JM_UNSET for an expression, which jm does not evaluate. */
static int64_t requested(const json_t *ad, const char *name, int64_t unit)
{
    double number = json_number_value(json_object_get(ad, name));

    return number >= 1 && number < INT32_MAX ? (int64_t)number * unit : JM_UNSET;
}

struct jm_job jm_htcondor_waiting_job(const json_t *ad, struct jm_arena *arena)
{
    struct jm_job job;

    jm_job_init(&job);
    job.scheduler = "htcondor";
    job.id = jm_arena_printf(arena, "%" PRId64 ".%" PRId64, jm_json_get_int(ad, "ClusterId"),
                             jm_json_get_int(ad, "ProcId"));
    job.name = jm_arena_strdup(arena, jm_json_get_text(ad, "JobBatchName"));
    job.owner = jm_arena_strdup(arena, jm_json_get_text(ad, "Owner"));
    job.cpus = requested(ad, "RequestCpus", 1);
    job.memory_bytes = requested(ad, "RequestMemory", JM_MIB);
    job.gpus = requested(ad, "RequestGPUs", 1);
    if (jm_json_get_text(ad, "LastRejMatchReason"))
        jm_pairs_set(&job.directives, arena, "LastRejMatchReason",
                     jm_arena_strdup(arena, jm_json_get_text(ad, "LastRejMatchReason")));
    return job;
}

/* The attributes come in the order of the alphabet, so JobStatus is not among the first. More is
 * read only if the first line could be an ad's, since other input may be a stream that has to flow.
 */
static bool begins(struct jm_input *in)
{
    enum { LONGEST_START = 32 << 10 };
    struct jm_str start = jm_input_peek(in, 2), first = jm_str_trim(jm_str_before(start, '\n'));
    bool is_json = jm_str_is(first, "[");

    if (!is_json && (!jm_str_find(first, " = ") || jm_str_ends(first, ";") ||
                     jm_str_starts(first, "{") || jm_str_starts(first, "[")))
        return false;
    while (start.n < LONGEST_START && !jm_str_find(start, "JobStatus") &&
           !jm_str_find(start, "\"kind\"") && jm_input_more(in, JM_MAX_ITEM_BYTES, "ad"))
        start = jm_input_peek(in, 2);
    start = jm_input_peek(in, 2);
    start.n = JM_MIN(start.n, LONGEST_START);
    if (is_json)
        return jm_str_find(start, "\"JobStatus\":") && jm_str_find(start, "\"ClusterId\":") &&
               !jm_str_find(start, "\"kind\":");
    return jm_str_find(start, "\nJobStatus = ") && jm_str_find(start, "ClusterId = ");
}

static void read_backlog(struct jm_input *in, struct jm_arena *arena, jm_waiting_fn *take,
                         void *context)
{
    struct jm_arena lasting = {0};
    struct jm_list names = {0};

    jm_list_split(&names, &lasting, jm_str_of(JM_HTCONDOR_REQUEST_ATTRIBUTES));
    struct jm_ads ads = {in, names.items};
    for (json_t *ad; (ad = jm_ads_next(&ads)); json_decref(ad)) {
        enum jm_state state = jm_htcondor_state(jm_json_get_int(ad, "JobStatus")).state;
        if (state == JM_UNKNOWN || jm_json_get_int(ad, "ClusterId") < 0 ||
            jm_json_get_int(ad, "ProcId") < 0) {
            jm_input_fault(in, ads.line, 0,
                           "this ad lacks its JobStatus, ClusterId or ProcId; give all that "
                           "condor_q -long prints");
        } else if (jm_is_waiting(state)) {
            struct jm_job job = jm_htcondor_waiting_job(ad, arena);
            take(context, &job, ads.line);
        }
    }
    jm_ads_release(&ads);
    jm_arena_release(&lasting);
}

const struct jm_backlog_reader jm_htcondor_backlog = {begins, read_backlog};
