/* The keys of a match record. */
#include "match/result.h"
#include "record/write.h"

/* An amount's keys end in its unit. */
static void write_amounts(struct jm_buf *buf, const struct jm_match_result *result,
                          const struct jm_offer *offer, enum jm_criterion check)
{
    const char *unit = check == JM_CHECK_MEMORY ? "bytes" : "count";
    const char *const sides[] = {"need", "offer"};
    const int64_t amounts[] = {result->need.of[check].amount, offer->of[check].amount};

    if (check == JM_CHECK_TIME)
        unit = result->pool->type->work_name ? "work" : "s";
    for (size_t side = 0; side < JM_LENGTH(amounts); side++) {
        char key[sizeof "offer_bytes"];

        stpcpy(stpcpy(stpcpy(key, sides[side]), "_"), unit);
        if (amounts[side] && amounts[side] != JM_UNBOUNDED)
            jm_record_int(buf, key, amounts[side]);
    }
}

static void begin_check(struct jm_buf *buf, const struct jm_match_result *result,
                        const struct jm_offer *offer, enum jm_criterion check, const char *offered)
{
    jm_item_begin(buf, "check", jm_criteria[check].name);
    jm_record_text(buf, "need",
                   jm_words_of_need(result->pool, offer, &result->need, check, result->arena));
    /* Of nodes, features and a QOS, only the message can tell what is on offer. */
    if (check != JM_CHECK_NODES && check != JM_CHECK_FEATURES && check != JM_CHECK_QOS)
        jm_record_text(buf, "offer", offered);
    write_amounts(buf, result, offer, check);
}

static void write_blockers(struct jm_buf *buf, const struct jm_match_result *result)
{
    jm_items_begin(buf, "blockers");
    for (size_t i = 0; i < result->blocker_count; i++) {
        const struct jm_blocker *blocker = &result->blockers[i];
        begin_check(buf, result, blocker->best, blocker->check, blocker->offered);
        jm_record_int(buf, "stops", (int64_t)blocker->stops);
        jm_record_text(buf, "message", blocker->text);
        jm_buf_putc(buf, '}');
    }
    jm_buf_putc(buf, ']');
}

static void write_explanation(struct jm_buf *buf, struct jm_match_result *result)
{
    const struct jm_pool *pool = result->pool;

    jm_result_weigh(result);
    jm_items_begin(buf, "explanation");
    for (size_t r = 0; r < pool->count; r++) {
        const struct jm_offer *offer = &pool->index.offers[result->nearest[r]];
        unsigned failures = result->failures[result->nearest[r]];
        jm_item_begin(buf, "resource", pool->resources[r].name);
        jm_record_bool(buf, "fits", !failures);
        jm_items_begin(buf, "checks");
        JM_EACH_CHECK (check, pool->type->checks) {
            begin_check(buf, result, offer, check,
                        jm_words_of_offer(pool, offer, &result->need, check, result->arena));
            jm_record_bool(buf, "ok", !(failures >> check & 1));
            jm_buf_putc(buf, '}');
        }
        jm_buf_puts(buf, "]}");
    }
    jm_buf_putc(buf, ']');
}

void jm_result_write_keys(struct jm_buf *buf, struct jm_match_result *result, bool explain)
{
    jm_record_text(buf, "verdict", jm_verdict_names[result->verdict]);
    jm_record_list(buf, "resources", &result->resources);
    jm_record_int(buf, result->pool->version_key, result->pool->version);
    jm_record_text(buf, "reason", result->need.refusal);
    if (result->verdict == JM_NOWHERE) {
        write_blockers(buf, result);
        jm_advice_write_key(buf, result->advice);
    }
    if (result->warnings.count)
        jm_record_list(buf, "warnings", &result->warnings);
    if (result->is_stranded)
        jm_record_bool(buf, "stranded", true);
    if (explain && result->verdict != JM_NOT_QUEUED)
        write_explanation(buf, result);
}
