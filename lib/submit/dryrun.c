/* A dry run: the sends of a batch as text. */
#include "base/out.h"
#include "submit/campaign.h"
#include "submit/sender.h"
#include "target/jobdir.h"
#include "target/script.h"

/* Print TEXT exactly, but on a terminal with its control characters made visible. */
static int print_text(const struct jm_sender *sender, struct jm_buf *text)
{
    struct jm_str rest = jm_buf_str(text), line;

    if (!sender->campaign->output->terminal)
        jm_buf_add(&jm_out, rest);
    while (sender->campaign->output->terminal && jm_str_cut(&rest, '\n', &line) && rest.p) {
        jm_buf_visible(&jm_out, line);
        jm_buf_putc(&jm_out, '\n');
    }
    text->n = 0;
    return jm_out_step();
}

static void show_task(const struct jm_target *target, const struct jm_task *task,
                      struct jm_buf *text)
{
    jm_buf_puts(text, "\n# ");
    jm_buf_visible(text, jm_str_of(jm_job_label(&task->job)));
    for (size_t i = 0; i < task->job.input_sandbox.count; i++) {
        jm_buf_puts(text, i ? ", " : ", with a copy of ");
        jm_buf_visible(text, jm_str_of(task->job.input_sandbox.items[i]));
    }
    jm_buf_puts(text, "; its " JM_SCRIPT " is:\n");
    jm_jobdir_script(target, task, text);
}

static int show_one(struct jm_sender *sender, const size_t *jobs, size_t count, void *context,
                    struct jm_error *err)
{
    struct jm_target *target = &sender->target;
    struct jm_buf *text = context;
    struct jm_send send;

    if (jm_sender_load(sender, &send, JM_BLANK_MARK, jobs, count, err) < 0)
        return -1;
    jm_buf_printf(text, "%s# %zu job%s to ", jobs[0] ? "\n" : "", count, jm_plural(count));
    jm_buf_visible(text, jm_str_of(target->name));
    jm_buf_puts(text, ":\n");
    int result = target->type->show(target, &send, text, err);
    json_decref(send.note);
    for (size_t i = 0; result == 0 && target->type->has_directories &&
                       jm_has_wrapper(target, &send.tasks->job) && i < count;
         i++) {
        print_text(sender, text);
        show_task(target, &send.tasks[i], text);
    }
    if (result == 0 && print_text(sender, text))
        return jm_fail(err, JM_IO, "the dry run was cut short");
    return result;
}

int jm_sender_show(struct jm_sender *sender, struct jm_error *err)
{
    struct jm_buf text = {0};
    int result = jm_sender_each(sender, show_one, &text, err);

    jm_buf_release(&text);
    return result;
}
