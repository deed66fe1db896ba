#include "submit/ends.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <time.h>
#include <unistd.h>

#include "base/digest.h"
#include "base/file.h"
#include "record/read.h"
#include "record/write.h"
#include "submit/journal.h"

static const char *key_of(const char *mark, const char *id, struct jm_buf *key)
{
    jm_buf_printf(key, "%s %s", mark, id);
    return jm_buf_cstr(key);
}

static void read_end(struct jm_ends *ends, const json_t *record)
{
    const char *mark = jm_json_get_text(record, "mark"), *id = jm_json_get_text(record, "id");
    struct jm_job_status end = jm_job_status_from_record(record);
    struct jm_buf key = {0};

    if (!mark || !id)
        return;
    jm_job_status_keep(&end, &ends->arena);
    *jm_map_slot(&ends->by_job, &ends->arena, jm_str_of(key_of(mark, id, &key))) =
        memcpy(jm_arena_alloc(&ends->arena, sizeof end), &end, sizeof end);
    jm_buf_release(&key);
}

void jm_ends_read(struct jm_ends *ends, struct jm_batch *batch)
{
    struct jm_arena scratch = {0};
    struct jm_error ignored = {0};
    const char *path = jm_journal_ends_path(ends->batch, &scratch, &ignored);
    FILE *file = path ? fopen(path, "re") : NULL;
    char *line = NULL;
    size_t room = 0;

    if (file && fseeko(file, ends->read, SEEK_SET) == 0) {
        for (ssize_t length; (length = getline(&line, &room, file)) > 0 && line[length - 1] == '\n';
             ends->read += length) {
            json_t *record = json_loadb(line, (size_t)length, 0, NULL);
            struct jm_str kind = jm_str_of(jm_json_get_text(record, "kind"));
            if (jm_str_is(kind, "end"))
                read_end(ends, record);
            else if (jm_str_is(kind, "again") &&
                     jm_is_word(jm_str_of(jm_json_get_text(record, "batch"))))
                jm_list_add(&ends->later, &ends->arena,
                            jm_arena_strdup(&ends->arena, jm_json_get_text(record, "batch")));
            else if (batch && jm_str_is(kind, "withdrawn"))
                jm_batch_apply(batch, record);
            json_decref(record);
        }
    }
    if (file)
        fclose(file);
    free(line);
    jm_error_clear(&ignored);
    jm_arena_release(&scratch);
}

void jm_mark_withdrawn(struct jm_batch *batch)
{
    struct jm_ends ends = {jm_batch_name(batch)};

    jm_ends_read(&ends, batch);
    jm_ends_release(&ends);
}

const struct jm_job_status *jm_ends_find(struct jm_ends *ends, const char *mark, const char *id)
{
    struct jm_buf key = {0};
    const struct jm_job_status *end = jm_map_get(&ends->by_job, jm_str_of(key_of(mark, id, &key)));

    jm_buf_release(&key);
    return end;
}

void jm_ends_add(struct jm_ends *ends, const char *mark, const char *id,
                 const struct jm_job_status *status)
{
    struct jm_buf *line = &ends->unsaved;

    jm_record_begin(line, "end");
    jm_record_text(line, "mark", mark);
    jm_record_text(line, "id", id);
    jm_record_int(line, "time", time(NULL));
    jm_record_text(line, "state", jm_state_name(status->state));
    jm_record_text(line, "cause", jm_cause_name(status->cause));
    jm_record_text(line, "native_state", status->native_state.p);
    jm_record_text(line, "queue", status->queue.p);
    jm_record_text(line, "user", status->user.p);
    jm_record_text(line, "reason", status->reason);
    jm_record_text(line, "application_status", status->application_status);
    jm_record_text(line, "run", status->run);
    for (const struct jm_job_status_field *field = jm_job_status_amounts; field->key; field++)
        jm_record_int(line, field->key, *jm_job_status_amount(status, field));
    jm_record_end(line);
}

void jm_ends_withdraw(struct jm_ends *ends, const size_t *jobs, size_t count)
{
    json_t *record = jm_jobs_record("withdrawn", jobs, count);

    jm_json_value(&ends->unsaved, record);
    jm_buf_putc(&ends->unsaved, '\n');
    json_decref(record);
}

void jm_ends_point_to(struct jm_ends *ends, const char *later)
{
    jm_record_begin(&ends->unsaved, "again");
    jm_record_text(&ends->unsaved, "batch", later);
    jm_record_end(&ends->unsaved);
    ends->must_sync = true;
}

/* A line that was cut short must not swallow the next. */
static int end_last_line(int fd)
{
    off_t size = lseek(fd, 0, SEEK_END);
    char last = '\n';

    if (size < 0 || (size && pread(fd, &last, 1, size - 1) < 0))
        return -1;
    return last == '\n' ? 0 : jm_write_all(fd, jm_str_of("\n"));
}

int jm_ends_save(struct jm_ends *ends, struct jm_error *err)
{
    struct jm_str records = jm_buf_str(&ends->unsaved);

    if (!records.n)
        return 0;
    ends->unsaved.n = 0;
    const char *path = jm_journal_ends_path(ends->batch, &ends->arena, err);
    if (!path || jm_make_directories(jm_directory_of(path, &ends->arena), S_IRWXU, err) < 0)
        return -1;
    int fd = open(path, O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC, S_IRUSR | S_IWUSR);
    bool saved = fd >= 0 && TEMP_FAILURE_RETRY(flock(fd, LOCK_EX)) == 0 && end_last_line(fd) == 0 &&
                 jm_write_all(fd, records) == 0 && (!ends->must_sync || fdatasync(fd) == 0);
    ends->must_sync = false;
    if (fd >= 0 && close(fd) < 0)
        saved = false;
    return saved ? 0 : jm_fail_errno(err, "cannot write the journal '%s'", path);
}

void jm_ends_release(struct jm_ends *ends)
{
    jm_buf_release(&ends->unsaved);
    jm_arena_release(&ends->arena);
}
