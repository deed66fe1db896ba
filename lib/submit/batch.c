#include "submit/batch.h"

#include <unistd.h>

#include "base/digest.h"
#include "base/units.h"
#include "job/job.h"
#include "record/read.h"
#include "record/write.h"
#include "systems/system.h"

const char *jm_batch_name(const struct jm_batch *batch)
{
    return jm_json_get_text(batch->head, "name");
}

const char *jm_batch_next_mark(const struct jm_batch *batch, struct jm_arena *arena)
{
    /* In version 1 a name alone is not unique. */
    const char *seed = jm_arena_printf(arena, "%s %" PRId64 " %zu", jm_batch_name(batch),
                                       jm_json_get_int(batch->head, "time"), batch->intent_count);

    return jm_arena_printf(arena, JM_MARK_PREFIX "%s", jm_word_for(seed).text);
}

const char *jm_batch_root(const json_t *head)
{
    return jm_json_get_text(head, jm_json_get_text(head, "root") ? "root" : "name");
}

static void write_attempt(struct jm_buf *text, const struct jm_attempt *attempt)
{
    json_t *steps = json_array();

    for (size_t i = 0; i < JM_LENGTH(attempt->steps) && attempt->steps[i]; i++)
        json_array_append_new(steps, json_integer(attempt->steps[i]));
    jm_record_nested(text, "attempt",
                     json_pack("{s:I,s:s*,s:s*,s:I,s:o,s:b}", "number", (json_int_t)attempt->number,
                               "of_id", attempt->of_id, "of_mark", attempt->of_mark, "retries",
                               (json_int_t)attempt->retries, "steps_bytes", steps, "throttled",
                               attempt->is_throttled));
}

static struct jm_attempt read_attempt(const json_t *object, struct jm_arena *arena)
{
    struct jm_attempt attempt = {
        JM_MAX(jm_json_get_int(object, "number"), 0),
        jm_arena_strdup(arena, jm_json_get_text(object, "of_id")),
        jm_arena_strdup(arena, jm_json_get_text(object, "of_mark")),
        JM_MAX(jm_json_get_int(object, "retries"), 0),
        json_is_true(json_object_get(object, "throttled")),
    };

    for (size_t i = 0; i < JM_LENGTH(attempt.steps); i++)
        attempt.steps[i] =
            json_integer_value(json_array_get(json_object_get(object, "steps_bytes"), i));
    return attempt;
}

void jm_batch_write_job(struct jm_buf *text, const struct jm_job *sent, const struct jm_job *asked,
                        const struct jm_attempt *attempt)
{
    jm_record_begin(text, "job");
    jm_job_write_keys(text, sent);
    if (asked)
        jm_job_write_differences(text, "asked", asked, sent);
    if (attempt->number)
        write_attempt(text, attempt);
    jm_record_end(text);
}

void jm_batch_add(struct jm_batch *batch, size_t length)
{
    const struct jm_entry *last = batch->count ? &batch->entries[batch->count - 1] : NULL;
    struct jm_entry entry = {last ? last->offset + last->length : 0, (uint32_t)length};

    batch->entries = jm_grow(batch->entries, batch->count, &batch->room, sizeof entry);
    batch->entries[batch->count++] = entry;
}

/* From a job's line TEXT. ATTEMPT may be NULL. */
static bool parse_job(const char *text, enum jm_job_form form, struct jm_job *job,
                      struct jm_attempt *attempt, struct jm_arena *arena, struct jm_error *err)
{
    const char *rest = jm_job_scan(job, text, arena);

    /* What follows the job as it was sent is seldom wanted. */
    if (rest && (*rest == '}' ||
                 (form == JM_AS_SENT && !attempt && jm_str_starts(jm_str_of(rest), ",\"asked\":"))))
        return true;
    json_t *record = json_loads(text, 0, NULL);

    if (form == JM_AS_ASKED)
        json_object_update(record, json_object_get(record, "asked"));
    json_object_del(record, "asked");
    if (attempt)
        *attempt = read_attempt(json_object_get(record, "attempt"), arena);
    json_object_del(record, "attempt");
    bool read = record && jm_job_from_record(job, record, arena, err) == 0;
    json_decref(record);
    return read;
}

static int read_job(const struct jm_batch *batch, size_t index, enum jm_job_form form,
                    struct jm_job *job, struct jm_attempt *attempt, struct jm_arena *arena,
                    struct jm_error *err)
{
    const struct jm_entry *entry = &batch->entries[index];
    char *text = jm_alloc(entry->length + 1, 1);
    bool read =
        pread(batch->fd, text, entry->length, batch->jobs_start + entry->offset) == entry->length &&
        parse_job(text, form, job, attempt, arena, err) && job->executable;

    free(text);
    if (!read)
        return jm_fail(err, JM_IO, "cannot read job %zu back from %s", index + 1,
                       batch->path ? batch->path : "a temporary file");
    job->literal = json_is_true(json_object_get(batch->head, "literal"));
    /* Version 1 has what --ignore lifted in its head, not in each job. */
    const json_t *ignored = json_object_get(batch->head, "ignored");
    for (size_t i = 0; i < json_array_size(ignored); i++)
        if (json_is_string(json_array_get(ignored, i)))
            jm_job_lift(job, arena, JM_ANY_FIELD, json_string_value(json_array_get(ignored, i)));
    return 0;
}

int jm_batch_job(const struct jm_batch *batch, size_t index, enum jm_job_form form,
                 struct jm_job *job, struct jm_arena *arena, struct jm_error *err)
{
    return read_job(batch, index, form, job, NULL, arena, err);
}

int jm_batch_attempt(const struct jm_batch *batch, size_t index, struct jm_attempt *attempt,
                     struct jm_arena *arena, struct jm_error *err)
{
    *attempt = (struct jm_attempt){0};
    return read_job(batch, index, JM_AS_SENT, &(struct jm_job){0}, attempt, arena, err);
}

size_t jm_batch_count(const struct jm_batch *batch, enum jm_send_state state)
{
    size_t count = 0;

    for (size_t i = 0; i < batch->count; i++)
        count += jm_entry_state(&batch->entries[i]) == state;
    return count;
}

const char *jm_batch_send_dir(const struct jm_batch *batch, const char *mark,
                              struct jm_arena *arena)
{
    const char *workdir = jm_json_get_text(batch->head, "workdir");

    return workdir ? JM_JOIN(arena, workdir, "/", jm_mark_directory(mark)) : NULL;
}

const char *jm_batch_task_dir(const struct jm_batch *batch, const char *mark, size_t task,
                              size_t count, struct jm_arena *arena)
{
    const char *workdir = jm_json_get_text(batch->head, "workdir");

    if (workdir && count > 1)
        return JM_JOIN(arena, workdir, "/", jm_mark_directory(mark), "/",
                       jm_int_label((int64_t)task).text);
    return jm_batch_send_dir(batch, mark, arena);
}

int jm_batch_track(const struct jm_batch *batch, size_t index, struct jm_tracked *tracked,
                   struct jm_arena *arena, struct jm_error *err)
{
    const struct jm_entry *entry = &batch->entries[index];
    const struct jm_intent *intent = entry->intent;
    struct jm_arena scratch = {0};
    struct jm_job job = {0};
    struct jm_attempt attempt = {0};
    int result = read_job(batch, index, JM_AS_SENT, &job, &attempt, &scratch, err);

    attempt.of_id = jm_arena_strdup(arena, attempt.of_id);
    attempt.of_mark = jm_arena_strdup(arena, attempt.of_mark);
    if (result == 0)
        *tracked = (struct jm_tracked){
            .id = jm_arena_strdup(arena, entry->id),
            .name = jm_arena_strdup(arena, jm_job_label(&job)),
            .dir = jm_batch_task_dir(batch, intent->mark, entry->task, intent->count, arena),
            .mark = jm_arena_strdup(arena, intent->mark),
            .batch = jm_arena_strdup(arena, jm_batch_name(batch)),
            .directory = jm_arena_strdup(arena, job.directory),
            .submit_time = intent->time,
            .asked = {jm_job_cpus(&job), JM_MAX(jm_job_largest_memory(&job), 0),
                      JM_MAX(job.wall_time_s, 0), JM_MAX(job.cpu_work, 0)},
            .attempt = attempt,
            .output_sandbox = jm_list_copy(&job.output_sandbox, arena),
            .target_name = jm_arena_strdup(arena, jm_json_get_text(batch->head, "target")),
        };
    jm_arena_release(&scratch);
    return result;
}

/* JOBS as [[first, last], ...]. */
static json_t *ranges_of(const size_t *jobs, size_t count)
{
    json_t *ranges = jm_must(json_array());

    for (size_t first = 0, last = 0; first < count; first = ++last) {
        while (last + 1 < count && jobs[last + 1] == jobs[last] + 1)
            last++;
        json_array_append_new(ranges,
                              json_pack("[I,I]", (json_int_t)jobs[first], (json_int_t)jobs[last]));
    }
    return ranges;
}

json_t *jm_intent_record(const struct jm_send *send, const size_t *jobs)
{
    return jm_must(json_pack("{s:s,s:s,s:I,s:o,s:O*}", "kind", "intent", "mark", send->mark, "time",
                             (json_int_t)send->time, "jobs", ranges_of(jobs, send->count), "note",
                             send->note));
}

json_t *jm_outcome_record(const struct jm_send *send)
{
    json_t *ids = jm_must(json_array());

    for (const struct jm_task *task = send->tasks; task < send->tasks + send->count; task++)
        if (task->state == JM_SENT)
            json_array_append_new(ids, jm_json_text(task->id));
        else
            json_array_append_new(ids, task->state == JM_UNSENT ? json_false() : json_null());
    return jm_must(json_pack("{s:s,s:s,s:o}", "kind", "outcome", "mark", send->mark, "ids", ids));
}

json_t *jm_settings_record(const struct jm_target *target)
{
    return jm_must(json_pack("{s:s,s:s*,s:o}", "kind", "settings", "place", jm_target_place(target),
                             "settings", json_deep_copy(target->settings)));
}

json_t *jm_jobs_record(const char *kind, const size_t *jobs, size_t count)
{
    return jm_must(json_pack("{s:s,s:o}", "kind", kind, "jobs", ranges_of(jobs, count)));
}

/* The jobs that RECORD names, in ARENA; NULL unless there are some, rising, and all in BATCH. */
static size_t *jobs_of(const struct jm_batch *batch, json_t *record, size_t *count,
                       struct jm_arena *arena)
{
    json_int_t first, last, least = 0;
    size_t *jobs = NULL, i;
    json_t *range;

    *count = 0;
    json_array_foreach (json_object_get(record, "jobs"), i, range) {
        if (json_unpack(range, "[II!]", &first, &last) < 0 || first < least || last < first ||
            (size_t)last >= batch->count)
            return NULL;
        for (least = first; least <= last; least++) {
            jobs = jm_arena_grow(arena, jobs, *count, sizeof *jobs);
            jobs[(*count)++] = (size_t)least;
        }
    }
    return jobs;
}

static bool apply_intent(struct jm_batch *batch, json_t *record, const char *mark)
{
    struct jm_intent *intent = jm_arena_array(&batch->arena, 1, sizeof *intent);
    char *note = json_dumps(json_object_get(record, "note"), JSON_ENCODE_ANY);

    intent->mark = jm_arena_strdup(&batch->arena, mark);
    intent->time = jm_json_get_int(record, "time");
    intent->note = jm_arena_strdup(&batch->arena, note);
    intent->jobs = jobs_of(batch, record, &intent->count, &batch->arena);
    free(note);
    /* The mark names a directory, which may be removed. */
    if (!intent->jobs || intent->time < 0 || !jm_is_mark(mark))
        return false;
    intent->settings = batch->settings;
    intent->earlier = batch->last_intent;
    batch->intent_count++;
    batch->last_intent = intent;
    for (size_t i = 0; i < intent->count; i++) {
        struct jm_entry *entry = &batch->entries[intent->jobs[i]];
        entry->state = JM_DOUBTFUL;
        entry->intent = intent;
        entry->task = (uint32_t)i;
    }
    return true;
}

static bool apply_outcome(struct jm_batch *batch, json_t *ids, const char *mark)
{
    const struct jm_intent *intent = batch->last_intent;

    while (intent && strcmp(intent->mark, mark) != 0)
        intent = intent->earlier;
    if (!intent || json_array_size(ids) != intent->count)
        return false;
    for (size_t i = 0; i < intent->count; i++) {
        struct jm_entry *entry = &batch->entries[intent->jobs[i]];
        const json_t *id = json_array_get(ids, i);
        if (entry->intent != intent || entry->state != JM_DOUBTFUL)
            continue;
        entry->id = jm_arena_strdup(&batch->arena, json_string_value(id));
        if (entry->id)
            entry->state = JM_SENT;
        else if (json_is_false(id))
            entry->state = JM_UNSENT;
    }
    return true;
}

/* Set the flag at OFFSET in the entry of each job that RECORD names. */
static bool apply_flag(struct jm_batch *batch, json_t *record, size_t offset)
{
    struct jm_arena arena = {0};
    size_t count;
    const size_t *jobs = jobs_of(batch, record, &count, &arena);

    for (size_t i = 0; jobs && i < count; i++)
        *(bool *)((char *)&batch->entries[jobs[i]] + offset) = true;
    jm_arena_release(&arena);
    return jobs;
}

static bool are_settings(json_t *settings)
{
    struct jm_error err = {0};
    bool sound = jm_settings_check(settings, &err) == 0;

    jm_error_clear(&err);
    return sound;
}

static bool apply_settings(struct jm_batch *batch, json_t *settings)
{
    if (!are_settings(settings) ||
        !json_equal(json_object_get(settings, "type"), json_object_get(batch->settings, "type")))
        return false;
    if (!batch->changed_settings)
        batch->changed_settings = jm_must(json_array());
    json_array_append(batch->changed_settings, settings);
    batch->settings = settings;
    return true;
}

bool jm_batch_apply(struct jm_batch *batch, json_t *record)
{
    struct jm_str kind = jm_str_of(jm_json_get_text(record, "kind"));
    const char *mark = jm_json_get_text(record, "mark");

    if (mark && jm_str_is(kind, "intent"))
        return apply_intent(batch, record, mark);
    if (mark && jm_str_is(kind, "outcome"))
        return apply_outcome(batch, json_object_get(record, "ids"), mark);
    if (jm_str_is(kind, "settings"))
        return apply_settings(batch, json_object_get(record, "settings"));
    if (jm_str_is(kind, "withdrawn"))
        return apply_flag(batch, record, offsetof(struct jm_entry, withdrawn));
    return jm_str_is(kind, "printed") &&
           apply_flag(batch, record, offsetof(struct jm_entry, printed));
}

/* Version 1 lacks some keys and records, and is otherwise read as it is. The name is in paths. */
static bool is_head(json_t *head)
{
    int64_t version = jm_json_get_int(head, "version");

    return version >= 1 && version <= JM_JOURNAL_VERSION && jm_json_get_text(head, "target") &&
           jm_is_word(jm_str_of(jm_json_get_text(head, "name"))) &&
           jm_is_word(jm_str_of(jm_batch_root(head))) && jm_json_get_text(head, "cwd") &&
           jm_json_get_int(head, "jobs") > 0 && are_settings(json_object_get(head, "settings"));
}

static bool parse_line(struct jm_batch *batch, struct jm_str line)
{
    if (batch->head && (int64_t)batch->count < jm_json_get_int(batch->head, "jobs")) {
        jm_batch_add(batch, line.n);
        return jm_str_starts(line, "{\"kind\":\"job\"");
    }
    json_t *record = json_loadb(line.p, line.n, 0, NULL);
    if (!batch->head) {
        batch->head = record;
        batch->jobs_start = (off_t)line.n;
        batch->settings = json_object_get(record, "settings");
        return is_head(record);
    }
    bool applied = jm_batch_apply(batch, record);
    json_decref(record);
    return applied;
}

int jm_batch_parse(struct jm_batch *batch, FILE *journal, struct jm_error *err)
{
    size_t room = 0, number = 0;
    char *line = NULL;
    ssize_t length;
    bool sound = true;

    while (sound && (length = getline(&line, &room, journal)) > 0 && line[length - 1] == '\n') {
        number++;
        sound = parse_line(batch, (struct jm_str){line, (size_t)length});
        batch->size += length;
    }
    free(line);
    if (ferror(journal))
        return jm_fail_errno(err, "cannot read it");
    if (jm_json_get_int(batch->head, "version") > JM_JOURNAL_VERSION)
        return jm_fail(err, JM_IO, "a newer jm wrote it; use that one");
    if (!sound || (int64_t)batch->count != jm_json_get_int(batch->head, "jobs"))
        return jm_fail(err, JM_IO, "line %zu is damaged", number + sound);
    return 0;
}

void jm_batch_release(struct jm_batch *batch)
{
    if (batch->fd >= 0)
        close(batch->fd);
    json_decref(batch->head);
    json_decref(batch->changed_settings);
    free(batch->entries);
    jm_arena_release(&batch->arena);
    *batch = (struct jm_batch){.fd = -1};
}
