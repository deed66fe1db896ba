#include "systems/slurm/slurm.h"

#include "base/buf.h"
#include "base/digest.h"

const char *jm_slurm_new_separator(struct jm_arena *arena)
{
    /* squeue would take a digit at the start for a width. */
    return jm_arena_printf(arena, "@%s@", jm_random_word().text);
}

const char *jm_squeue_format(const char *columns, const char *separator, struct jm_arena *arena)
{
    struct jm_buf text = {0};

    jm_buf_replaced(&text, jm_str_of(columns), ",",
                    jm_str_of(jm_arena_printf(arena, ":%s,", separator)));
    const char *option = jm_arena_printf(arena, "--Format=%s:", jm_buf_cstr(&text));
    jm_buf_release(&text);
    return option;
}

/* As jm_str_find(). Cells are short, and memmem() would fill a table for each. */
static const char *find_mark(struct jm_str text, const char *mark)
{
    for (const char *at; (at = jm_str_chr(text, *mark)); text = jm_str_after(text, 1)) {
        text = jm_str_range(at, jm_str_end(text));
        if (jm_str_starts(text, mark))
            return at;
    }
    return NULL;
}

bool jm_slurm_next_row(struct jm_str *rest, const char *separator, struct jm_str *cells,
                       size_t count)
{
    struct jm_str text = *rest;

    for (size_t i = 0; i < count; i++) {
        const char *mark = i + 1 < count ? separator : "\n", *end = find_mark(text, mark);
        if (!end)
            return false;
        cells[i] = jm_str_range(text.p, end);
        text = jm_str_after(text, cells[i].n + strlen(mark));
    }
    /* A notice, such as the name of the cluster, may stand above the row. */
    const char *line_end = memrchr(cells[0].p, '\n', cells[0].n);
    if (line_end)
        cells[0] = jm_str_range(line_end + 1, jm_str_end(cells[0]));
    *rest = text;
    return true;
}
