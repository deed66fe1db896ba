/* A pool of HTCondor's slots: their memory, cores and GPUs. */
#include "base/units.h"
#include "match/result.h"
#include "record/read.h"
#include "systems/htcondor/htcondor.h"

#define CHECKS (JM_CHECK_BIT(MEMORY) | JM_CHECK_BIT(CORES) | JM_CHECK_BIT(GPUS))

/* In a partitionable slot, TotalSlotMemory is its size and Memory what is free now; likewise for
 * the others. */
#define ATTRIBUTES \
    "Name,DynamicSlot,SlotType,TotalSlotMemory,Memory,TotalSlotCpus,Cpus,TotalSlotGPUs,GPUs,State"

static const struct {
    const char *whole, *free; /* in a slot */
    int64_t unit;
    const char *option, *command,
        *attribute; /* in a job: for jm, in a submit file, and in the queue */
    size_t offset;
} amounts[] = {
    [JM_CHECK_MEMORY] = {"TotalSlotMemory", "Memory", JM_MIB, "--mem", "request_memory",
                         "RequestMemory", offsetof(struct jm_job, memory_bytes)},
    [JM_CHECK_CORES] = {"TotalSlotCpus", "Cpus", 1, "--cpus", "request_cpus", "RequestCpus",
                        offsetof(struct jm_job, cpus)},
    [JM_CHECK_GPUS] = {"TotalSlotGPUs", "GPUs", 1, "--gpus", "request_gpus", "RequestGPUs",
                       offsetof(struct jm_job, gpus)},
};

/* The native part of a slot. */
struct slot {
    bool is_drained;
    int64_t free[JM_CHECKS];
};

static bool was_passed_over(const struct jm_job *job)
{
    const struct jm_pair *reason = jm_pairs_find(&job->directives, "LastRejMatchReason");

    return reason && jm_str_starts(jm_str_of(reason->values.items[0]), "no match found");
}

static bool is_native(const struct jm_job *job)
{
    return jm_str_is(jm_str_of(job->scheduler), "htcondor");
}

static int need_of(struct jm_pool *pool, const struct jm_job *job, struct jm_arena *arena,
                   struct jm_need *need, struct jm_error *err)
{
    int64_t bytes = JM_MAX(jm_job_largest_memory(job), job->memory_per_node_bytes);

    (void)arena, (void)err;
    /* For warn(), native is only a flag: HTCondor has found no match for this job. */
    *need = (struct jm_need){.native = was_passed_over(job) ? pool : NULL};
    if (job->nodes > 1)
        need->refusal = "it needs several nodes, and on HTCondor a job has one";
    need->of[JM_CHECK_MEMORY].amount =
        bytes > 0 ? jm_request_bytes(jm_request_units(bytes, JM_MIB), JM_MIB) : 0;
    need->of[JM_CHECK_CORES].amount = jm_job_cpus(job);
    need->of[JM_CHECK_GPUS].amount = JM_MAX(JM_MAX(job->gpus, job->gpus_per_node), 0);
    return 0;
}

static void key_of(struct jm_pool *pool, const struct jm_job *job, struct jm_arena *arena,
                   struct jm_buf *key)
{
    const int64_t figures[] = {
        job->cpus,      jm_job_largest_memory(job), job->memory_per_node_bytes,
        job->gpus,      job->gpus_per_node,         job->nodes,
        is_native(job), was_passed_over(job),       !job->id};

    (void)pool, (void)arena;
    jm_buf_add(key, (struct jm_str){(const char *)figures, sizeof figures});
}

static void adjust_job(struct jm_pool *pool, struct jm_job *job, const struct jm_need *need,
                       const struct jm_offer *offer, unsigned failures, struct jm_advice *advice)
{
    struct jm_arena *arena = advice->arena;

    (void)pool, (void)need;
    advice->how = is_native(job) ? ", write" : ", give";
    if (job->id) {
        advice->how = ", run";
        advice->command = "condor_qedit " JM_ID_HERE;
    }
    JM_EACH_CHECK (check, failures) {
        int64_t amount = offer->of[check].amount;
        const char *name = job->id ? amounts[check].attribute : amounts[check].command,
                   *joint = job->id ? "=" : " = ";
        const char *value = jm_arena_printf(arena, "%" PRId64, amount / amounts[check].unit);
        if (!amount) /* a job is not told to do without */
            continue;
        *(int64_t *)jm_job_at(job, amounts[check].offset) = amount;
        if (check == JM_CHECK_MEMORY)
            job->memory_limit_bytes = job->memory_per_node_bytes = JM_UNSET;
        if (!is_native(job)) {
            name = amounts[check].option;
            joint = " ";
            if (check == JM_CHECK_MEMORY)
                value = jm_arena_strdup(arena, jm_size_option(amount).text);
        }
        jm_advice_add(
            advice,
            (struct jm_change){name, value, jm_arena_printf(arena, "%s%s%s", name, joint, value)});
    }
}

static void warn(struct jm_match_result *result)
{
    bool any_open = false, any_room = false;

    if (result->verdict != JM_FITS)
        return;
    JM_EACH_BIT (i, &result->pool->index, result->fits) {
        const struct slot *slot =
            jm_pool_owner(result->pool, &result->pool->index.offers[i])->native;
        bool has_room = true;
        JM_EACH_CHECK (check, CHECKS)
            has_room &= slot->free[check] >= result->need.of[check].amount;
        any_open |= !slot->is_drained;
        any_room |= has_room;
    }
    const char *warning = "jm does not evaluate Requirements; condor_q -better-analyze does";
    bool is_passed_over = any_room && result->need.native;
    result->is_stranded = !any_open || is_passed_over;
    if (!any_open)
        warning = "all slots that suit the job are drained";
    else if (is_passed_over)
        warning =
            "a slot has room for it, yet HTCondor found no match: if that stays so, its "
            "Requirements or the slot's keep it out, and condor_q -better-analyze tells which";
    jm_list_add(&result->warnings, result->arena, warning);
}

static const struct jm_pool_type slot_type = {
    .noun = "slot",
    .checks = CHECKS,
    .id_separator = " ",
    .key = key_of,
    .need_of = need_of,
    .job_checks = CHECKS,
    .adjust_job = adjust_job,
    .warn = warn,
};

static void add_slot(struct jm_pool *pool, const json_t *ad, struct jm_ads *ads)
{
    struct jm_offer *offer = jm_arena_array(&pool->arena, 1, sizeof *offer);
    struct slot *slot = jm_arena_array(&pool->arena, 1, sizeof *slot);
    struct jm_str state = jm_str_of(jm_json_get_text(ad, "State"));

    offer->takes_any = ~CHECKS;
    slot->is_drained = jm_str_is(state, "Drained");
    JM_EACH_CHECK (check, CHECKS) {
        const json_t *value = json_object_get(ad, amounts[check].whole);
        double number = json_number_value(value ? value : json_object_get(ad, amounts[check].free));
        offer->of[check].amount =
            number > 0 && number < INT32_MAX ? (int64_t)number * amounts[check].unit : 0;
        int64_t left = jm_json_get_int(ad, amounts[check].free);
        if (jm_str_is(state, "Unclaimed") && left > 0 && left < INT32_MAX)
            slot->free[check] = left * amounts[check].unit;
    }
    if (!jm_json_get_text(ad, "Name") || !offer->of[JM_CHECK_CORES].amount)
        jm_input_fault(
            ads->in, ads->line, 0,
            "this ad does not describe a slot; give what condor_status -long or -json prints");
    else
        jm_pool_add(
            pool, (struct jm_resource){jm_arena_strdup(&pool->arena, jm_json_get_text(ad, "Name")),
                                       .native = slot, .offers = offer, .offer_count = 1});
}

/* A dynamic slot is a share of another. A listing of chosen attributes may say so in either way. */
static bool is_share(const json_t *ad)
{
    return json_is_true(json_object_get(ad, "DynamicSlot")) ||
           jm_str_is(jm_str_of(jm_json_get_text(ad, "SlotType")), "Dynamic");
}

struct jm_pool *jm_pool_of_slots(struct jm_input *in, const struct jm_resource_filter *selection,
                                 struct jm_error *err)
{
    struct jm_pool *pool = jm_pool_new(&slot_type, in->name);
    struct jm_list names = {0};

    pool->system = "HTCondor";
    jm_list_split(&names, &pool->arena, jm_str_of(ATTRIBUTES));
    struct jm_ads ads = {in, names.items};
    for (json_t *ad; (ad = jm_ads_next(&ads)); json_decref(ad))
        if (!is_share(ad))
            add_slot(pool, ad, &ads);
    jm_ads_release(&ads);
    if (!pool->count && !in->faults)
        jm_input_fault(in, 0, 0,
                       "no slot is described here; give what condor_status -long or -json prints");
    if (!in->faults)
        return jm_pool_finish(pool, selection, err);
    jm_pool_free(pool);
    return NULL;
}

struct jm_pool *jm_pool_of_live_slots(struct jm_command command,
                                      const struct jm_resource_filter *selection,
                                      struct jm_error *err)
{
    struct jm_arena arena = {0};
    struct jm_pool *pool = NULL;
    struct jm_input in;

    command.argv =
        (const char *[]){"condor_status",        "-json", "-attributes", ATTRIBUTES, "-constraint",
                         "DynamicSlot =!= true", NULL};
    const char *text = jm_ask(command, NULL, &arena, err);
    if (text && !strchr(text, '{')) {
        jm_fail(err, JM_IO, "the pool has no slot just now");
    } else if (text) {
        jm_input_open_text(&in, "live", jm_str_of(text));
        pool = jm_pool_of_slots(&in, selection, err);
        if (jm_input_close(&in))
            jm_fail(err, JM_IO, "what condor_status shows cannot be used");
    }
    jm_arena_release(&arena);
    return pool;
}
