/* How Slurm's jobs stand, from squeue and then sacct. */
#include <sys/wait.h>

#include "cluster/slurm.h"
#include "slurm/state.h"
#include "slurm/value.h"

enum { LARGEST_INDEX = 4000001 };

void jm_slurm_add_tasks(struct jm_answers *answers, struct jm_str number, struct jm_str ranges,
                        const struct jm_standing *standing)
{
    struct jm_buf id = {0};
    struct jm_str range, span, from;

    jm_str_cut(&ranges, '%', &range);
    for (ranges = range; jm_str_cut(&ranges, ',', &range);) {
        int64_t first, last, step = 1;
        jm_str_cut(&range, ':', &span);
        jm_str_cut(&span, '-', &from);
        if (!jm_str_int(from, &first) || !jm_str_int(span.p ? span : from, &last) ||
            (range.p && !jm_str_int(range, &step)) || first < 0 || last > LARGEST_INDEX ||
            step < 1 || step > LARGEST_INDEX)
            continue;
        for (; first <= last; first += step, id.n = 0) {
            jm_buf_printf(&id, "%.*s_%" PRId64, JM_STR_ARG(number), first);
            jm_answers_add(answers, jm_buf_str(&id), standing);
        }
    }
    jm_buf_release(&id);
}

/* The columns of both listings. */
enum { ID, STATE, EXIT, LIMIT, ELAPSED, TRES, REASON, COLUMNS };
#define SQUEUE_COLUMNS \
    "JobArrayID:|,State:|,exit_code:|,TimeLimit:|,TimeUsed:|,tres-alloc:|,Reason:"
#define SACCT_COLUMNS "JobID,State,ExitCode,Timelimit,Elapsed,ReqTRES,Reason"

static void add_row(struct jm_answers *answers, struct jm_str *cells, struct jm_arena *arena)
{
    struct jm_str number = jm_leading_number(cells[ID]), first;
    struct jm_str task = jm_str_after(cells[ID], number.n);
    int64_t code = JM_UNSET, signal = 0, status;

    /* sacct has "CODE:SIGNAL", and squeue a status as wait() gives it. */
    jm_str_cut(&cells[EXIT], ':', &first);
    if (cells[EXIT].p && jm_str_int(first, &code)) {
        jm_str_int(cells[EXIT], &signal);
    } else if (jm_str_int(first, &status)) {
        code = WEXITSTATUS((int)status);
        signal = WTERMSIG((int)status);
    }
    struct jm_standing standing =
        jm_slurm_standing(cells[STATE], cells[REASON], code, signal, arena);
    int64_t limit = jm_slurm_time(cells[LIMIT]);
    standing.wall_time_s = limit == JM_SLURM_UNLIMITED ? JM_UNSET : limit;
    standing.memory_bytes = jm_slurm_size(jm_slurm_tres(cells[TRES], "mem"));
    if (standing.state != JM_PENDING && standing.state != JM_HELD)
        standing.elapsed_s = jm_slurm_time(cells[ELAPSED]);
    if (jm_str_starts(task, "_[") && jm_str_ends(task, "]"))
        jm_slurm_add_tasks(answers, number, (struct jm_str){task.p + 2, task.n - 3}, &standing);
    else
        jm_answers_add(answers, cells[ID], &standing);
}

/* Ask ARGV, whose last word becomes a list of numbers, about the jobs that are still unknown. */
static int ask(struct jm_target *target, const char **argv, size_t last, struct jm_query *query,
               struct jm_error *err)
{
    static const char *const harmless[] = {"Invalid job id", "accounting storage is disabled",
                                           NULL};
    struct jm_answers answers = {0};
    struct jm_list numbers = jm_scheduler_numbers(query, &answers.arena), part;
    const char *rows = "";

    for (size_t at = 0; rows && (part = jm_scheduler_part(&numbers, at)).count; at += part.count) {
        argv[last] = jm_list_join(&part, &answers.arena, ",");
        rows = jm_scheduler_ask(target, argv, harmless, &answers.arena, err);
        struct jm_str rest = jm_str_of(rows), row, cells[COLUMNS];
        while (jm_str_cut(&rest, '\n', &row)) {
            size_t count = 0;
            while (count < COLUMNS && jm_str_cut(&row, '|', &cells[count]))
                count++;
            if (count == COLUMNS)
                add_row(&answers, cells, query->arena);
        }
    }
    jm_answers_give(&answers, query);
    return rows ? 0 : -1;
}

int jm_slurm_status(struct jm_target *target, struct jm_query *query, struct jm_error *err)
{
    const char *queue[] = {"squeue", "-h",           "-a", "-t", "all",
                           "-O",     SQUEUE_COLUMNS, "-j", NULL, NULL};
    const char *history[] = {"sacct", "-n", "-P", "-X", "-o", SACCT_COLUMNS, "-j", NULL, NULL};
    struct jm_error second = {0};

    if (ask(target, queue, JM_LENGTH(queue) - 2, query, err) < 0)
        return -1;
    /* Many sites keep accounting from users; the jobs' own traces then tell. */
    if (ask(target, history, JM_LENGTH(history) - 2, query, &second) < 0)
        jm_target_note(target, "the accounting does not answer: %s", second.message);
    jm_error_clear(&second);
    return 0;
}
