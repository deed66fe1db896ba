/* --against: what a change to the resources does to each job. */
#include "base/out.h"
#include "match/run.h"
#include "record/write.h"

/* The names in LIST that OTHER lacks. */
static struct jm_list only_in(const struct jm_list *list, const struct jm_list *other,
                              struct jm_arena *arena)
{
    struct jm_list only = {0};
    struct jm_map known = {0};

    for (size_t i = 0; i < other->count; i++)
        *jm_map_slot(&known, arena, jm_str_of(other->items[i])) = &known;
    for (size_t i = 0; i < list->count; i++)
        if (!jm_map_get(&known, jm_str_of(list->items[i])))
            jm_list_add(&only, arena, list->items[i]);
    return only;
}

static void write_changed(struct jm_buf *text, const char *word, enum jm_color shade, bool color,
                          const struct jm_list *names)
{
    for (size_t i = 0; i < names->count; i++) {
        jm_buf_puts(text, "  ");
        jm_buf_colored(text, word, shade, color);
        jm_buf_putc(text, ' ');
        jm_buf_visible(text, jm_str_of(names->items[i]));
        jm_buf_putc(text, '\n');
    }
}

/* What differs for one job between the old resources and the new. */
struct change {
    struct jm_match_result now, before;
    struct jm_list gained, lost, warnings;
    const char *reason; /* why it does not fit now */
};

static void write_change_keys(struct jm_buf *text, const struct change *change)
{
    jm_record_text(text, "verdict", jm_verdict_names[change->now.verdict]);
    jm_record_text(text, "was", jm_verdict_names[change->before.verdict]);
    jm_record_list(text, "gained", &change->gained);
    jm_record_list(text, "lost", &change->lost);
    jm_record_text(text, "reason", change->reason);
    if (change->warnings.count)
        jm_record_list(text, "warnings", &change->warnings);
}

static void write_change_text(struct jm_buf *text, const struct change *change, bool color)
{
    const struct jm_match_result *now = &change->now;
    size_t before = change->before.resources.count;

    jm_buf_printf(text, "from %zu %s%s to %zu\n", before, now->pool->type->noun, jm_plural(before),
                  now->resources.count);
    write_changed(text, "gains", JM_GREEN, color, &change->gained);
    write_changed(text, "loses", JM_RED, color, &change->lost);
    if (change->reason) {
        jm_buf_puts(text, "  ");
        jm_buf_wrapped(text,
                       jm_arena_printf(now->arena, "now %s: %s",
                                       now->verdict == JM_NOWHERE ? "fits nowhere" : "refused",
                                       change->reason),
                       2);
    }
    jm_warnings_write(text, &change->warnings, color);
}

static bool can_start(const struct jm_match_result *result)
{
    return result->verdict == JM_FITS && !result->is_stranded;
}

/* The verdict on a change: JM_NOWHERE if the job loses its last resource, MAY_WAIT if it still fits
 * but may now wait for ever, and else JM_FITS. */
enum { MAY_WAIT = JM_NOT_QUEUED };

static int answer_change(struct jm_match_run *run, const struct jm_job *job, struct jm_arena *arena,
                         struct jm_buf *text, struct jm_error *err)
{
    struct change change = {0};
    struct jm_match_result *now = &change.now, *before = &change.before;

    if (jm_result_of(now, run->match->pool, job, arena, err) < 0 ||
        jm_result_of(before, run->match->old, job, arena, err) < 0)
        return -1;
    change.gained = only_in(&now->resources, &before->resources, arena);
    change.lost = only_in(&before->resources, &now->resources, arena);
    jm_result_explain(now, job);
    jm_result_warn(before);
    if (now->verdict == JM_FITS)
        change.warnings = only_in(&now->warnings, &before->warnings, arena);
    if (!change.gained.count && !change.lost.count && !change.warnings.count &&
        now->verdict == before->verdict)
        return JM_FITS;
    change.reason = jm_result_reason(now);
    if (run->records)
        write_change_keys(text, &change);
    else
        write_change_text(text, &change, run->match->output.color);
    if (before->verdict == JM_FITS && now->verdict != JM_FITS)
        return JM_NOWHERE;
    return can_start(before) && !can_start(now) ? MAY_WAIT : JM_FITS;
}

enum jm_status jm_match_against(const struct jm_match *match)
{
    struct jm_match_run run = {match,
                               {"change", answer_change, jm_match_print_answer},
                               jm_output_is_records(&match->output)};
    enum jm_status status = jm_match_ask(&run);

    if (run.records || !run.jobs)
        return status;
    jm_buf_printf(&jm_out,
                  "%s%" PRId64 " job%s: %" PRId64 " changed, %" PRId64 " newly left with no %s",
                  run.headed ? "\n" : "", run.jobs, jm_plural((size_t)run.jobs), run.answered,
                  run.verdicts[JM_NOWHERE], match->pool->type->noun);
    if (run.verdicts[MAY_WAIT])
        jm_buf_printf(&jm_out, ", %" PRId64 " may have to wait (see the warnings)",
                      run.verdicts[MAY_WAIT]);
    jm_buf_putc(&jm_out, '\n');
    return status;
}
