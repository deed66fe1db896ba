#include "finding/report.h"

#include <sys/mman.h>
#include <unistd.h>

#include "base/file.h"
#include "base/out.h"
#include "base/process.h"
#include "base/term.h"

static enum jm_color color_of(struct jm_str line)
{
    if (jm_str_starts(line, "+"))
        return JM_GREEN;
    if (jm_str_starts(line, "-"))
        return JM_RED;
    return jm_str_starts(line, "@") ? JM_CYAN : JM_PLAIN;
}

static void print_for_terminal(struct jm_str diff, bool color)
{
    for (struct jm_str line; jm_str_cut(&diff, '\n', &line) && diff.p;) {
        enum jm_color shade = color_of(line);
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
    struct jm_arena arena = {0};
    int result;

    snprintf(path, sizeof path, "/dev/fd/%d", fd);
    if (fd < 0 || jm_write_all(fd, old) < 0)
        result = jm_fail_errno(err, "cannot compare %s", name);
    else
        result = jm_run((struct jm_command){argv, .input = new}, &outcome, &arena, err);
    if (result == 0 && outcome.code > 1)
        result = jm_outcome_fail(&outcome, JM_IO, err);
    else if (terminal || color)
        print_for_terminal(outcome.out, color);
    else
        jm_buf_add(&jm_out, outcome.out);
    jm_arena_release(&arena);
    if (fd >= 0)
        close(fd);
    return result;
}
