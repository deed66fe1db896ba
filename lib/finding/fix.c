/* Applying the edits of findings. */
#include "finding/finding.h"

struct planned {
    const struct jm_edit *edit;
    size_t finding;
};

/* By place; an insertion comes before a change that starts where it does. */
static int by_place(const void *a, const void *b)
{
    const struct planned *first = a, *second = b;

    if (first->edit->span.p != second->edit->span.p)
        return first->edit->span.p < second->edit->span.p ? -1 : 1;
    if (first->edit->span.n != second->edit->span.n)
        return first->edit->span.n < second->edit->span.n ? -1 : 1;
    return first->finding < second->finding ? -1 : 1;
}

size_t jm_source_fix(const struct jm_source *source, bool unsafe, struct jm_buf *text)
{
    struct planned *plan = jm_arena_array(source->arena, 2 * source->finding_count, sizeof *plan);
    bool *waits = jm_arena_array(source->arena, source->finding_count, sizeof *waits);
    const char *done = source->text.p, *reach = done;
    size_t count = 0, fixed = 0;

    for (size_t i = 0; i < source->finding_count; i++)
        for (size_t e = 0; e < source->findings[i].edit_count; e++)
            if (unsafe || !source->findings[i].unsafe)
                plan[count++] = (struct planned){&source->findings[i].edits[e], i};
    qsort(plan, count, sizeof *plan, by_place);
    for (size_t i = 0; i < count; i++) {
        waits[plan[i].finding] |= plan[i].edit->span.p < reach;
        if (!waits[plan[i].finding])
            reach = jm_str_end(plan[i].edit->span);
    }
    for (size_t i = 0; i < count; i++) {
        if (waits[plan[i].finding])
            continue;
        jm_buf_add(text, jm_str_range(done, plan[i].edit->span.p));
        jm_buf_puts(text, plan[i].edit->text);
        done = jm_str_end(plan[i].edit->span);
        if (plan[i].edit == &source->findings[plan[i].finding].edits[0]) /* count a finding once */
            fixed++;
    }
    jm_buf_add(text, jm_str_range(done, jm_str_end(source->text)));
    return fixed;
}
