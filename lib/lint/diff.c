#include "lint/diff.h"

#include <sys/mman.h>
#include <unistd.h>

#include "base/file.h"
#include "base/out.h"
#include "base/process.h"
#include "base/term.h"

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
