/* The keys of a match record. */
#include "match/report.h"
#include "match/words.h"
#include "record/write.h"

/* An amount's keys end in its unit. */
static void add_amounts(json_t *object, const struct jm_fate *fate, const struct jm_offer *offer,
                        enum jm_check check)
{
    const char *unit = check == JM_CHECK_MEMORY ? "bytes"
                       : check != JM_CHECK_TIME ? "count"
                       : fate->pool->grid       ? "work"
                                                : "s";
    const char *const sides[] = {"need", "offer"};
    const int64_t amounts[] = {fate->need.of[check].amount, offer->of[check].amount};

    for (size_t i = 0; jm_checks[check].kind == JM_ENOUGH && i < JM_LENGTH(sides); i++)
        if (amounts[i] && amounts[i] != JM_UNBOUNDED)
            json_object_set_new(object, jm_arena_printf(fate->arena, "%s_%s", sides[i], unit),
                                json_integer(amounts[i]));
}

static json_t *check_json(const struct jm_fate *fate, const struct jm_offer *offer,
                          enum jm_check check, const char *offered)
{
    json_t *object =
        json_pack("{sssoso}", "check", jm_checks[check].name, "need",
                  jm_json_text(jm_words_of_need(fate->pool, &fate->need, check, fate->arena)),
                  "offer", jm_json_text(offered));

    add_amounts(object, fate, offer, check);
    return object;
}

static json_t *blockers_json(const struct jm_fate *fate)
{
    json_t *all = json_array();

    for (size_t i = 0; i < fate->blocker_count; i++) {
        const struct jm_blocker *blocker = &fate->blockers[i];
        json_t *object = check_json(fate, blocker->best, blocker->check, blocker->offered);
        json_object_set_new(object, "stops", json_integer((json_int_t)blocker->stops));
        json_object_set_new(object, "message", jm_json_text(blocker->text));
        json_array_append_new(all, object);
    }
    return all;
}

/* One resource at a time, since a large grid makes megabytes of this. */
static void write_explanation(struct jm_buf *buf, struct jm_fate *fate)
{
    const struct jm_pool *pool = fate->pool;

    jm_fate_weigh(fate);
    jm_record_key(buf, "explanation");
    for (size_t r = 0; r < pool->count; r++) {
        const struct jm_offer *offer = &pool->index.offers[fate->nearest[r]];
        unsigned failures = fate->failures[fate->nearest[r]];
        json_t *checks = json_array();
        JM_EACH_CHECK (check, pool->type->checks) {
            json_t *object =
                check_json(fate, offer, check,
                           jm_words_of_offer(pool, offer, &fate->need, check, fate->arena));
            json_object_set_new(object, "ok", json_boolean(!(failures >> check & 1)));
            json_array_append_new(checks, object);
        }
        json_t *entry = json_pack("{sosbso}", "resource", jm_json_text(pool->resources[r].name),
                                  "fits", !failures, "checks", checks);
        jm_buf_putc(buf, r ? ',' : '[');
        jm_json_value(buf, entry);
        json_decref(entry);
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
        jm_record_nested(buf, "blockers", blockers_json(fate));
        jm_record_nested(buf, "advice", jm_advice_json(fate->advice));
    }
    if (fate->warnings.count)
        jm_record_list(buf, "warnings", &fate->warnings);
    if (explain && fate->verdict != JM_REFUSED)
        write_explanation(buf, fate);
}
