#include "lint/fix.h"

#include <sys/mman.h>
#include <unistd.h>

#include "base/file.h"
#include "base/out.h"
#include "base/process.h"
#include "base/term.h"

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

size_t jm_fix_jdl(const struct jm_jdl *jdl, bool unsafe, struct jm_buf *text)
{
    struct planned *plan = jm_arena_array(jdl->arena, 2 * jdl->finding_count, sizeof *plan);
    bool *waits = jm_arena_array(jdl->arena, jdl->finding_count, sizeof *waits);
    const char *done = jdl->source.p, *reach = done;
    size_t count = 0, fixed = 0;

    for (size_t i = 0; i < jdl->finding_count; i++)
        for (size_t e = 0; e < jdl->findings[i].edit_count; e++)
            if (unsafe || !jdl->findings[i].unsafe)
                plan[count++] = (struct planned){&jdl->findings[i].edits[e], i};
    qsort(plan, count, sizeof *plan, by_place);
    for (size_t i = 0; i < count; i++) {
        waits[plan[i].finding] |= plan[i].edit->span.p < reach;
        reach = waits[plan[i].finding] ? reach : jm_str_end(plan[i].edit->span);
    }
    for (size_t i = 0; i < count; i++) {
        if (waits[plan[i].finding])
            continue;
        jm_buf_add(text, jm_str_range(done, plan[i].edit->span.p));
        jm_buf_puts(text, plan[i].edit->text);
        done = jm_str_end(plan[i].edit->span);
        fixed += plan[i].edit == jdl->findings[plan[i].finding].edits;
    }
    jm_buf_add(text, jm_str_range(done, jm_str_end(jdl->source)));
    return fixed;
}

static void print_for_terminal(struct jm_str diff, bool color)
{
    for (struct jm_str line; jm_str_cut(&diff, '\n', &line) && diff.p;) {
        enum jm_color shade = jm_str_starts(line, "+")   ? JM_GREEN
                              : jm_str_starts(line, "-") ? JM_RED
                              : jm_str_starts(line, "@") ? JM_CYAN
                                                         : JM_PLAIN;
        line.n -= jm_str_ends(line, "\r");
        jm_buf_puts(&jm_out, jm_color_code(shade, color));
        jm_buf_visible(&jm_out, line);
        jm_buf_printf(&jm_out, "%s\n", jm_color_code(JM_PLAIN, color));
    }
}

int jm_print_diff(const char *name, struct jm_str old, struct jm_str new, bool terminal, bool color,
                  struct jm_error *err)
{
    int fd = memfd_create("old", 0);
    char path[32];
    const char *argv[] = {"diff", "-au", "--label", name, "--label", name, path, "-", NULL};
    struct jm_outcome outcome = {0};

    snprintf(path, sizeof path, "/dev/fd/%d", fd);
    int result = fd < 0 || jm_write_all(fd, old) < 0
                     ? jm_fail_errno(err, "cannot compare %s", name)
                     : jm_run(&(struct jm_command){.argv = argv, .input = new}, &outcome, err);
    if (result == 0 && outcome.code > 1)
        result = jm_fail(err, JM_IO, "diff failed: %s", jm_buf_cstr(&outcome.err));
    else if (terminal || color)
        print_for_terminal(jm_buf_str(&outcome.out), color);
    else
        jm_buf_add(&jm_out, jm_buf_str(&outcome.out));
    jm_outcome_release(&outcome);
    if (fd >= 0)
        close(fd);
    return result;
}
