#include "submit/receipts.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/out.h"
#include "base/term.h"
#include "record/read.h"
#include "record/write.h"
#include "submit/journal.h"
#include "systems/targets.h"

const struct jm_column jm_receipt_columns[] = {
    {"id", "ID", JM_TEXT, JM_COLUMN_USUAL, "The target's id for the job"},
    {"job", "JOB", JM_TEXT, JM_COLUMN_USUAL | JM_COLUMN_SHRINKS, "Its name"},
    {"target", "TARGET", JM_TEXT, JM_COLUMN_USUAL, "Where it went"},
    {"dir", "DIRECTORY", JM_TEXT, JM_COLUMN_IF_ANY, "Where it runs"},
    {"place", "PLACE", JM_TEXT, 0, "Its cluster, schedd, installation or host"},
    {"mark", "MARK", JM_TEXT, 0, "What tells it from other jobs with its id"},
    {"retry_of", "RETRY OF", JM_TEXT, JM_COLUMN_IF_ANY | JM_COLUMN_ON_SCREEN,
     "The id of the attempt before"},
    {0},
};

const char *jm_short_path(const char *path)
{
    char here[PATH_MAX];
    size_t length = path && getcwd(here, sizeof here) ? strlen(here) : 0;

    return length > 1 && strncmp(path, here, length) == 0 && path[length] == '/' ? path + length + 1
                                                                                 : path;
}

int jm_receipts_open(struct jm_receipts *receipts, struct jm_batch *batch,
                     const struct jm_output *output, struct jm_error *err)
{
    const char *id_file = jm_json_get_text(batch->head, "id_file");

    *receipts = (struct jm_receipts){.batch = batch, .id_file = -1};
    if (!output)
        receipts->form = JM_NO_RECEIPTS;
    else if (output->format == JM_FORMAT_DIRAC)
        receipts->form = JM_RECEIPT_LINES;
    else if (jm_output_is_records(output) && !output->columns)
        receipts->form = JM_RECEIPT_RECORDS;
    else if ((receipts->table = jm_table_open("receipt", jm_receipt_columns, output, err)))
        receipts->form = JM_RECEIPT_TABLE;
    else
        return -1;
    if (id_file && (receipts->id_file =
                        open(id_file, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, DEFFILEMODE)) < 0)
        return jm_fail_errno(err, "cannot open the id file '%s'", id_file);
    return 0;
}

static void add_amount(const char *key, int64_t amount)
{
    if (amount)
        jm_record_int(&jm_out, key, amount);
}

static void add_record(const struct jm_tracked *job, json_t *settings)
{
    jm_record_begin(&jm_out, "receipt");
    jm_record_text(&jm_out, "job", job->name);
    jm_record_text(&jm_out, "target", job->target_name);
    jm_record_text(&jm_out, "id", job->id);
    jm_record_text(&jm_out, "place", jm_settings_place(settings));
    jm_record_text(&jm_out, "mark", job->mark);
    jm_record_text(&jm_out, "batch", job->batch);
    jm_record_int(&jm_out, "submit_time", job->submit_time);
    jm_record_text(&jm_out, "dir", job->dir);
    jm_record_text(&jm_out, "directory", job->directory);
    add_amount("attempt", job->attempt.number);
    jm_record_text(&jm_out, "retry_of", job->attempt.of_id);
    add_amount("cpus", job->asked.cpus);
    add_amount("memory_bytes", job->asked.memory_bytes);
    add_amount("wall_time_s", job->asked.wall_time_s);
    add_amount("cpu_work", job->asked.cpu_work);
    if (job->output_sandbox.count)
        jm_record_list(&jm_out, "output_sandbox", &job->output_sandbox);
    jm_record_nested(&jm_out, "settings", json_incref(settings));
    jm_record_end(&jm_out);
}

static void end_set(struct jm_receipts *receipts)
{
    if (receipts->in_set)
        jm_buf_puts(&jm_out, "]\n");
    receipts->in_set = false;
}

/* As dirac-wms-job-submit does: "JobID = 3", and for a parametric set "JobID = [4, 5, 6]". */
static void add_dirac_line(struct jm_receipts *receipts, const struct jm_entry *entry)
{
    if (receipts->in_set && entry->set_place > 1) {
        jm_buf_printf(&jm_out, ", %s", entry->id);
        return;
    }
    end_set(receipts);
    receipts->in_set = entry->set_place;
    jm_buf_printf(&jm_out, receipts->in_set ? "JobID = [%s" : "JobID = %s\n", entry->id);
}

static int add_receipt(struct jm_receipts *receipts, size_t index, struct jm_error *err)
{
    const struct jm_batch *batch = receipts->batch;
    json_t *settings = batch->entries[index].intent->settings;
    struct jm_tracked sent;

    jm_arena_reset(&receipts->arena);
    if (receipts->form == JM_NO_RECEIPTS)
        return 0;
    if (jm_batch_track(batch, index, &sent, &receipts->arena, err) < 0)
        return -1;
    if (receipts->form == JM_RECEIPT_RECORDS) {
        add_record(&sent, settings);
    } else if (receipts->form == JM_RECEIPT_LINES) {
        add_dirac_line(receipts, &batch->entries[index]);
    } else {
        bool lined_up = jm_table_is_lined_up(receipts->table);
        const char *dir =
            lined_up && sent.directory ? NULL : sent.dir; /* it runs where the user is */
        jm_table_row(receipts->table,
                     (struct jm_cell[]){jm_cell_text(sent.id), jm_cell_text(sent.name),
                                        jm_cell_text(sent.target_name),
                                        jm_cell_text(lined_up ? jm_short_path(dir) : dir),
                                        jm_cell_text(jm_settings_place(settings)),
                                        jm_cell_text(sent.mark), jm_cell_text(sent.attempt.of_id)});
    }
    jm_out_step();
    return 0;
}

/* Write what is ready, and journal that it has reached the user. */
static int deliver(struct jm_receipts *receipts, bool last, struct jm_error *err)
{
    if (last) {
        end_set(receipts);
        jm_table_close(receipts->table);
        receipts->table = NULL;
    }
    int failure = jm_out_flush();
    /* A reader that has left, as head does, wants no more receipts; the jobs still go. */
    if (failure && failure != EPIPE)
        return jm_fail(err, JM_IO, "the receipts could not be written");
    if (!receipts->count || (receipts->table && jm_table_is_lined_up(receipts->table)))
        return 0;
    json_t *record = jm_jobs_record("printed", receipts->fresh, receipts->count);
    receipts->count = 0;
    return jm_journal_add(receipts->batch, record, false, err);
}

int jm_receipts_print(struct jm_receipts *receipts, bool last, struct jm_error *err)
{
    const struct jm_batch *batch = receipts->batch;
    struct jm_buf ids = {0};
    int result = 0;

    jm_progress_clear();
    for (; result == 0 && receipts->next < batch->count; receipts->next++) {
        const struct jm_entry *entry = &batch->entries[receipts->next];
        if (entry->state != JM_SENT && jm_entry_state(entry) != JM_WITHDRAWN && !last)
            break;
        if (entry->state != JM_SENT || entry->printed ||
            (result = add_receipt(receipts, receipts->next, err)) < 0)
            continue;
        jm_buf_printf(&ids, "%s\n", entry->id);
        receipts->fresh =
            jm_grow(receipts->fresh, receipts->count, &receipts->room, sizeof *receipts->fresh);
        receipts->fresh[receipts->count++] = receipts->next;
    }
    if (result == 0 && receipts->id_file >= 0 &&
        jm_write_all(receipts->id_file, jm_buf_str(&ids)) < 0) {
        result = jm_fail_errno(err, "cannot write the id file '%s'",
                               jm_json_get_text(batch->head, "id_file"));
        receipts->count = 0;
    }
    jm_buf_release(&ids);
    return result < 0 ? -1 : deliver(receipts, last, err);
}

void jm_receipts_release(struct jm_receipts *receipts)
{
    jm_table_close(receipts->table);
    if (receipts->id_file >= 0)
        close(receipts->id_file);
    free(receipts->fresh);
    jm_arena_release(&receipts->arena);
}
