/* The keys of a match record. */
#include "match/report.h"
#include "match/words.h"
#include "record/items.h"

/* An amount's keys end in its unit. */
static void write_amounts(struct jm_buf *buf, const struct jm_fate *fate,
                          const struct jm_offer *offer, enum jm_check check)
{
    static const char *const keys[][2] = {{"need_bytes", "offer_bytes"},
                                          {"need_count", "offer_count"},
                                          {"need_work", "offer_work"},
                                          {"need_s", "offer_s"}};
    int unit = check == JM_CHECK_MEMORY ? 0 : check != JM_CHECK_TIME ? 1 : fate->pool->grid ? 2 : 3;
    const int64_t amounts[] = {fate->need.of[check].amount, offer->of[check].amount};

    for (size_t side = 0; side < JM_LENGTH(amounts); side++)
        if (amounts[side] && amounts[side] != JM_UNBOUNDED)
            jm_record_int(buf, keys[unit][side], amounts[side]);
}

static void begin_check(struct jm_buf *buf, const struct jm_fate *fate,
                        const struct jm_offer *offer, enum jm_check check, const char *offered)
{
    jm_item_begin(buf, "check", jm_checks[check].name);
    jm_record_text(buf, "need", jm_words_of_need(fate->pool, &fate->need, check, fate->arena));
    jm_record_text(buf, "offer", offered);
    write_amounts(buf, fate, offer, check);
}

static void write_blockers(struct jm_buf *buf, const struct jm_fate *fate)
{
    jm_items_begin(buf, "blockers");
    for (size_t i = 0; i < fate->blocker_count; i++) {
        const struct jm_blocker *blocker = &fate->blockers[i];
        begin_check(buf, fate, blocker->best, blocker->check, blocker->offered);
        jm_record_int(buf, "stops", (int64_t)blocker->stops);
        jm_record_text(buf, "message", blocker->text);
        jm_buf_putc(buf, '}');
    }
    jm_buf_putc(buf, ']');
}

static void write_explanation(struct jm_buf *buf, struct jm_fate *fate)
{
    const struct jm_pool *pool = fate->pool;

    jm_fate_weigh(fate);
    jm_items_begin(buf, "explanation");
    for (size_t r = 0; r < pool->count; r++) {
        const struct jm_offer *offer = &pool->index.offers[fate->nearest[r]];
        unsigned failures = fate->failures[fate->nearest[r]];
        jm_item_begin(buf, "resource", pool->resources[r].name);
        jm_record_bool(buf, "fits", !failures);
        jm_items_begin(buf, "checks");
        JM_EACH_CHECK (check, pool->type->checks) {
            begin_check(buf, fate, offer, check,
                        jm_words_of_offer(pool, offer, &fate->need, check, fate->arena));
            jm_record_bool(buf, "ok", !(failures >> check & 1));
            jm_buf_putc(buf, '}');
        }
        jm_buf_puts(buf, "]}");
    }
    jm_buf_putc(buf, ']');
}

void jm_fate_write_keys(struct jm_buf *buf, struct jm_fate *fate, bool explain)
{
    const struct jm_grid *grid = fate->pool->grid;

    jm_record_text(buf, "verdict", jm_verdict_names[fate->verdict]);
    jm_record_list(buf, "resources", &fate->resources);
    jm_record_int(buf, "dirac", grid && grid->version.major ? grid->version.major : JM_UNSET);
    jm_record_text(buf, "reason", fate->need.refusal);
    if (fate->verdict == JM_NOWHERE) {
        write_blockers(buf, fate);
        jm_advice_write_key(buf, fate->advice);
    }
    if (fate->warnings.count)
        jm_record_list(buf, "warnings", &fate->warnings);
    if (explain && fate->verdict != JM_REFUSED)
        write_explanation(buf, fate);
}
