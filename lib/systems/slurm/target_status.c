/* Asking squeue, and then sacct, how jobs stand and whether a send arrived. */

#include <time.h>
#include <unistd.h>

#include "base/file.h"
#include "listing/listing.h"
#include "systems/slurm/slurm.h"
#include "systems/slurm/target.h"
#include "systems/slurm/target_rows.h"
#include "target/jobdir.h"

enum {
    LARGEST_INDEX = 4000001,
    ACCOUNTING_LAG_S = 120, /* a job's directory is recorded some seconds after its end */
};

void jm_slurm_add_tasks(struct jm_answers *answers, struct jm_str number, struct jm_str ranges,
                        const struct jm_row *row)
{
    struct jm_buf id = {0};
    struct jm_range range;

    ranges = jm_str_before(ranges, '%');
    for (struct jm_str item; jm_str_cut(&ranges, ',', &item);) {
        if (!jm_range_read(item, &range) || range.last > LARGEST_INDEX)
            continue;
        for (int64_t task = range.first; task <= range.last; task += range.stride, id.n = 0) {
            jm_buf_printf(&id, "%.*s_%" PRId64, JM_STR_ARG(number), task);
            jm_answers_add(answers, jm_buf_str(&id), row);
        }
    }
    jm_buf_release(&id);
}

struct jm_str jm_slurm_last_run(struct jm_str log)
{
    for (const char *start; (start = jm_str_find(log, JM_NEW_RUN));)
        log = jm_str_range(start + 1, jm_str_end(log));
    return log;
}

void jm_slurm_read_logs(struct jm_query *query)
{
    struct jm_buf text = {0};

    for (size_t i = 0; i < query->count; i++, text.n = 0) {
        struct jm_tracked *job = query->jobs[i];
        jm_file_read(jm_arena_printf(query->arena, "%s/" JM_LOG, job->dir), &text);
        jm_slurm_read_log(jm_slurm_last_run(jm_buf_str(&text)), &job->status);
    }
    jm_buf_release(&text);
}

static struct jm_row row_of(struct jm_str *cells, struct jm_arena *arena)
{
    struct jm_row row = {.comment = cells[JM_CELL_COMMENT], .dir = cells[JM_CELL_DIRECTORY]};
    int64_t uid;

    row.status = jm_slurm_job_status(cells[JM_CELL_STATE], cells[JM_CELL_REASON],
                                     jm_slurm_exit_code(cells[JM_CELL_EXIT]), arena);
    int64_t limit = jm_slurm_time(cells[JM_CELL_LIMIT]);
    row.status.wall_time_s = limit == JM_SLURM_UNLIMITED ? JM_UNSET : limit;
    row.status.memory_bytes = jm_slurm_size(jm_slurm_tres(cells[JM_CELL_TRES], "mem"));
    if (!jm_is_waiting(row.status.state))
        row.status.elapsed_s = jm_slurm_time(cells[JM_CELL_ELAPSED]);
    row.is_users = jm_str_int(cells[JM_CELL_UID], &uid) && uid == getuid();
    if (jm_str_int(cells[JM_CELL_SUBMITTED], &row.submit_time))
        row.status.submit_time = row.submit_time;
    if (!jm_is_waiting(row.status.state) ||
        !jm_str_int(cells[JM_CELL_START], &row.status.start_time))
        row.status.start_time = JM_UNSET;
    row.status.raw_id = jm_field_count(cells[JM_CELL_RAW_ID]);
    row.status.cpus = jm_field_count(jm_slurm_tres(cells[JM_CELL_TRES], "cpu"));
    row.status.name = jm_arena_str(arena, cells[JM_CELL_NAME]);
    row.status.user = jm_arena_str(arena, cells[JM_CELL_USER]);
    row.status.queue = jm_arena_str(arena, cells[JM_CELL_PARTITION]);
    return row;
}

static void add_row(struct jm_answers *answers, struct jm_str id, const struct jm_row *row)
{
    struct jm_str number = jm_leading_number(id), task = jm_str_after(id, number.n);

    row = jm_answers_keep(answers, row);
    if (jm_str_starts(task, "_[") && jm_str_ends(task, "]"))
        jm_slurm_add_tasks(answers, number, (struct jm_str){task.p + 2, task.n - 3}, row);
    else
        jm_answers_add(answers, id, row);
}

/* Add the rows of the jobs that OPTION and perhaps a SECOND one choose. Their text goes in ARENA.
 */
static int add_rows(struct jm_target *target, enum jm_slurm_source source, const char *option,
                    const char *second, struct jm_answers *answers, struct jm_arena *arena,
                    struct jm_error *err)
{
    struct jm_slurm_rows rows;

    if (jm_slurm_ask_rows(target, source, option, second, &rows, &answers->arena, err) < 0)
        return -1;
    while (jm_slurm_take_row(&rows)) {
        struct jm_row row = row_of(rows.cells, arena);
        if (source == JM_FROM_ACCOUNTING)
            jm_slurm_note_hosts(&row.status, rows.cells[JM_CELL_HOSTS]);
        /* The accounting lags: a job that the controller lacks is not alive. */
        if (source != JM_FROM_ACCOUNTING || jm_has_ended(row.status.state))
            add_row(answers, rows.cells[JM_CELL_ID], &row);
    }
    return 0;
}

const char *jm_slurm_user_option(struct jm_arena *arena)
{
    return jm_arena_printf(arena, "--user=%u", (unsigned)getuid());
}

static enum jm_slurm_source queue_of(const struct jm_target *target)
{
    return target->lists_requests ? JM_FROM_QUEUE_IN_FULL : JM_FROM_QUEUE;
}

/* Ask about the jobs that are still unknown. */
static int ask(struct jm_target *target, enum jm_slurm_source source, struct jm_answers *answers,
               struct jm_query *query, struct jm_error *err)
{
    struct jm_arena *arena = &answers->arena;
    struct jm_list numbers = jm_unanswered_numbers(query, arena), part;

    /* squeue is slow to pick many jobs by their ids, and most will be the user's. */
    if (source != JM_FROM_ACCOUNTING && numbers.count > JM_SLURM_MOST_PICKED) {
        if (add_rows(target, source, jm_slurm_user_option(arena), NULL, answers, query->arena,
                     err) < 0)
            return -1;
        jm_answers_give(answers, query);
        numbers = jm_unanswered_numbers(query, arena);
    }
    for (size_t at = 0; (part = jm_scheduler_part(&numbers, at)).count; at += part.count)
        if (add_rows(target, source, "-j", jm_list_join(&part, arena, ","), answers, query->arena,
                     err) < 0)
            return -1;
    jm_answers_give(answers, query);
    return 0;
}

/* Many sites keep accounting from users; the jobs' own traces then tell. */
static void note_silence(struct jm_target *target, const struct jm_error *err)
{
    if (!strstr(err->message, "accounting storage is disabled"))
        jm_target_note(target, "the accounting does not answer: %s", err->message);
}

static const char *since_option(int64_t since, struct jm_arena *arena)
{
    char text[sizeof "--starttime=2027-01-02T10:04:50"] = "--starttime=1970-01-02";
    struct tm parts;

    if (localtime_r(&(time_t){JM_MAX(since, JM_DAY_S)}, &parts))
        strftime(text, sizeof text, "--starttime=%Y-%m-%dT%H:%M:%S", &parts);
    return jm_arena_strdup(arena, text);
}

int jm_slurm_list_own(struct jm_target *target, int64_t since, struct jm_answers *answers,
                      struct jm_arena *arena, struct jm_error *err)
{
    const char *user = jm_slurm_user_option(arena);
    struct jm_error second = {0};

    if (add_rows(target, queue_of(target), user, NULL, answers, arena, err) < 0)
        return -1;
    if (since != JM_UNSET && add_rows(target, JM_FROM_ACCOUNTING, user, since_option(since, arena),
                                      answers, arena, &second) < 0)
        note_silence(target, &second);
    jm_error_clear(&second);
    return 0;
}

static int64_t memory_s(struct jm_target *target)
{
    return jm_scheduler_number(jm_slurm_site_config(target), "MinJobAge", JM_SLURM_USUAL_MEMORY_S);
}

int jm_slurm_status(struct jm_target *target, struct jm_query *query, struct jm_error *err)
{
    struct jm_answers answers = {0};
    struct jm_error second = {0};
    int result = ask(target, queue_of(target), &answers, query, err);

    if (result == 0 && ask(target, JM_FROM_ACCOUNTING, &answers, query, &second) < 0)
        note_silence(target, &second);
    if (result == 0)
        jm_answers_give_arrays(&answers, query, second.message ? memory_s(target) : 0);
    jm_error_clear(&second);
    jm_arena_release(&answers.arena);
    return result;
}

bool jm_slurm_has_accounting(struct jm_target *target)
{
    struct jm_str type =
        jm_scheduler_parameter(jm_slurm_site_config(target), "AccountingStorageType");

    return !jm_str_ends(type, "/none") && !jm_str_is(type, "(null)");
}

/* The number in the row among ROWS that belongs to SEND. */
static struct jm_str marked_number(const struct jm_send *send, struct jm_slurm_rows *rows)
{
    while (jm_slurm_take_row(rows))
        if (jm_shows_mark(send->mark, rows->cells[JM_CELL_COMMENT], rows->cells[JM_CELL_DIRECTORY]))
            return jm_leading_number(rows->cells[JM_CELL_ID]);
    return (struct jm_str){0};
}

static int look(struct jm_target *target, struct jm_send *send, struct jm_lookup *lookup,
                struct jm_str *number, struct jm_error *err)
{
    const char *user = jm_slurm_user_option(send->arena);
    struct jm_slurm_rows rows;

    if (jm_slurm_ask_rows(target, JM_FROM_QUEUE, user, NULL, &rows, send->arena, err) < 0)
        return -1;
    *number = marked_number(send, &rows);
    if (number->n || !lookup->memory_s || !jm_slurm_has_accounting(target) ||
        time(NULL) - send->time < lookup->memory_s / 2)
        return 0;
    /* Accounting seldom keeps comments, but always the directory. */
    const char *since = since_option(send->time - JM_DAY_S, send->arena);
    bool answered =
        jm_slurm_ask_rows(target, JM_FROM_ACCOUNTING, user, since, &rows, send->arena, err) == 0;
    *number = marked_number(send, &rows);
    /* A script runs where it was submitted, so its directory shows no mark. */
    lookup->archived =
        answered && !send->tasks->job.scheduler && time(NULL) - send->time > ACCOUNTING_LAG_S;
    jm_error_clear(err);
    return 0;
}

int jm_slurm_find(struct jm_target *target, struct jm_send *send, struct jm_error *err)
{
    int64_t patience_s = jm_scheduler_number(jm_slurm_site_config(target), "MessageTimeout",
                                             JM_SLURM_USUAL_TIMEOUT_S);

    return jm_scheduler_find(
        target, send, (struct jm_lookup){look, &jm_slurm_ids, patience_s, memory_s(target)}, err);
}
