#include "submit/batch.h"

#include <unistd.h>

#include "job/record.h"
#include "record/read.h"
#include "record/settings.h"
#include "record/write.h"

#define MARK_PREFIX "jm"
#define MARK_LETTERS "abcdefghijklmnopqrstuvwxyz0123456789"

void jm_batch_add(struct jm_batch *batch, size_t length)
{
    const struct jm_entry *last = batch->count ? &batch->entries[batch->count - 1] : NULL;
    struct jm_entry entry = {last ? last->offset + last->length : 0, (uint32_t)length};

    batch->entries = jm_grow(batch->entries, batch->count, &batch->room, sizeof entry);
    batch->entries[batch->count++] = entry;
}

int jm_batch_job(const struct jm_batch *batch, size_t index, struct jm_job *job,
                 struct jm_arena *arena, struct jm_error *err)
{
    const struct jm_entry *entry = &batch->entries[index];
    char *text = jm_must(malloc(entry->length));
    ssize_t got = pread(batch->fd, text, entry->length, batch->jobs_start + entry->offset);
    json_t *record = got > 0 ? json_loadb(text, (size_t)got, 0, NULL) : NULL;
    bool read = record && jm_job_from_record(job, record, arena, err) == 0 && job->executable;

    json_decref(record);
    free(text);
    if (!read)
        return jm_fail(err, JM_IO, "cannot read job %zu back from %s", index + 1,
                       batch->path ? batch->path : "a temporary file");
    job->literal = json_is_true(json_object_get(batch->head, "literal"));
    return 0;
}

size_t jm_batch_count(const struct jm_batch *batch, enum jm_fate fate)
{
    size_t count = 0;

    for (size_t i = 0; i < batch->count; i++)
        count += batch->entries[i].fate == fate;
    return count;
}

const char *jm_batch_send_dir(const struct jm_batch *batch, const char *mark,
                              struct jm_arena *arena)
{
    const char *workdir = jm_json_get_text(batch->head, "workdir");

    return workdir ? jm_arena_printf(arena, "%s/%s", workdir, mark + strlen(MARK_PREFIX)) : NULL;
}

const char *jm_batch_task_dir(const struct jm_batch *batch, const char *mark, size_t task,
                              size_t count, struct jm_arena *arena)
{
    const char *dir = jm_batch_send_dir(batch, mark, arena);

    return dir && count > 1 ? jm_arena_printf(arena, "%s/%zu", dir, task) : dir;
}

int jm_batch_track(const struct jm_batch *batch, size_t index, struct jm_tracked *tracked,
                   struct jm_job *job, struct jm_arena *arena, struct jm_error *err)
{
    const struct jm_entry *entry = &batch->entries[index];
    const struct jm_intent *intent = entry->intent;

    if (jm_batch_job(batch, index, job, arena, err) < 0)
        return -1;
    *tracked = (struct jm_tracked){
        .id = jm_arena_strdup(arena, entry->id),
        .name = jm_job_label(job),
        .dir = jm_batch_task_dir(batch, intent->mark, entry->task, intent->count, arena),
        .output_sandbox = job->output_sandbox,
    };
    return 0;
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
        json_array_append_new(ids, task->fate == JM_SENT     ? jm_json_text(task->id)
                                   : task->fate == JM_UNSENT ? json_false()
                                                             : json_null());
    return jm_must(json_pack("{s:s,s:s,s:o}", "kind", "outcome", "mark", send->mark, "ids", ids));
}

json_t *jm_printed_record(const size_t *jobs, size_t count)
{
    return jm_must(json_pack("{s:s,s:o}", "kind", "printed", "jobs", ranges_of(jobs, count)));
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
    if (!intent->jobs || intent->time < 0 || !jm_str_starts(jm_str_of(mark), MARK_PREFIX) ||
        !mark[strlen(MARK_PREFIX)] || mark[strspn(mark, MARK_LETTERS)])
        return false;
    intent->earlier = batch->last_intent;
    batch->last_intent = intent;
    for (size_t i = 0; i < intent->count; i++) {
        struct jm_entry *entry = &batch->entries[intent->jobs[i]];
        entry->fate = JM_DOUBTFUL;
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
        if (entry->intent != intent || entry->fate != JM_DOUBTFUL)
            continue;
        entry->id = jm_arena_strdup(&batch->arena, json_string_value(id));
        entry->fate = entry->id ? JM_SENT : json_is_false(id) ? JM_UNSENT : JM_DOUBTFUL;
    }
    return true;
}

static bool apply_printed(struct jm_batch *batch, json_t *record)
{
    struct jm_arena arena = {0};
    size_t count;
    const size_t *jobs = jobs_of(batch, record, &count, &arena);

    for (size_t i = 0; jobs && i < count; i++)
        batch->entries[jobs[i]].printed = true;
    jm_arena_release(&arena);
    return jobs;
}

bool jm_batch_apply(struct jm_batch *batch, json_t *record)
{
    struct jm_str kind = jm_str_of(jm_json_get_text(record, "kind"));
    const char *mark = jm_json_get_text(record, "mark");

    if (mark && jm_str_is(kind, "intent"))
        return apply_intent(batch, record, mark);
    if (mark && jm_str_is(kind, "outcome"))
        return apply_outcome(batch, json_object_get(record, "ids"), mark);
    return jm_str_is(kind, "printed") && apply_printed(batch, record);
}

static bool is_head(json_t *head)
{
    struct jm_error err = {0};
    bool sound = jm_json_get_text(head, "target") && jm_json_get_text(head, "cwd") &&
                 jm_json_get_int(head, "jobs") > 0 &&
                 jm_settings_check(json_object_get(head, "settings"), &err) == 0;

    jm_error_clear(&err);
    return sound;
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
        return jm_json_get_int(record, "version") == JM_JOURNAL_VERSION && is_head(record);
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
    free(batch->entries);
    jm_arena_release(&batch->arena);
    *batch = (struct jm_batch){.fd = -1};
}
