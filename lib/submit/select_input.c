/* Reading what names jobs: ids, DIRAC's lines of ids, receipts and status records. */
#include "base/digest.h"
#include "base/out.h"
#include "record/read.h"
#include "submit/selector.h"

static const char *copy_of(const json_t *record, const char *key, struct jm_arena *arena)
{
    return jm_arena_strdup(arena, jm_json_get_text(record, key));
}

static struct jm_asked asked_in(const json_t *record)
{
    return (struct jm_asked){JM_MAX(jm_json_get_int(record, "cpus"), 0),
                             JM_MAX(jm_json_get_int(record, "memory_bytes"), 0),
                             JM_MAX(jm_json_get_int(record, "wall_time_s"), 0),
                             JM_MAX(jm_json_get_int(record, "cpu_work"), 0)};
}

/* Why RECORD names no job, or NULL. */
static const char *fault_of(const json_t *record)
{
    struct jm_str kind = jm_str_of(jm_json_get_text(record, "kind"));
    const json_t *mark = json_object_get(record, "mark"), *batch = json_object_get(record, "batch");
    const char *message = jm_json_get_text(record, "message");

    if (!jm_json_get_text(record, "id") ||
        !(jm_str_is(kind, "receipt") || jm_str_is(kind, "status")))
        return message ? message : "this is no receipt; jm-submit prints those";
    if (mark && !json_is_null(mark) && !jm_is_mark(json_string_value(mark)))
        return "this record's mark is not one that jm-submit gives";
    if (batch && !json_is_null(batch) && !jm_is_word(jm_str_of(json_string_value(batch))))
        return "this record's batch is not one that jm-submit gives";
    return NULL;
}

/* jm-submit --wait prints a receipt and then a status for each job; only the first counts. */
static bool repeats_receipt(struct jm_selector *selector, const json_t *record, bool is_receipt)
{
    struct jm_buf key = {0};

    jm_buf_printf(&key, "%s ", jm_json_get_text(record, "id"));
    jm_buf_add(&key, jm_str_of(jm_json_get_text(record, "mark")));
    void **listed = jm_map_slot(&selector->listed, selector->arena, jm_buf_str(&key));
    jm_buf_release(&key);
    if (is_receipt)
        *listed = selector;
    return !is_receipt && *listed;
}

static void read_record(struct jm_selector *selector, json_t *record, struct jm_records *records)
{
    bool is_receipt = jm_str_is(jm_str_of(jm_json_get_text(record, "kind")), "receipt");
    json_t *settings = json_object_get(record, "settings"), *item;
    struct jm_arena *arena = selector->arena;
    size_t i;

    if (jm_str_is(jm_str_of(jm_json_get_text(record, "kind")), "match")) /* from jm-status --why */
        return;
    if (fault_of(record)) {
        jm_input_fault(records->in, records->line, 0, "%s", fault_of(record));
        return;
    }
    if (repeats_receipt(selector, record, is_receipt))
        return;
    struct jm_named *named = jm_selector_name(selector, copy_of(record, "id", arena));
    struct jm_tracked *job = &named->job;
    named->place = copy_of(record, "place", arena);
    job->name = copy_of(record, "job", arena);
    job->dir = copy_of(record, "dir", arena);
    job->directory = copy_of(record, "directory", arena);
    job->asked = asked_in(record);
    job->attempt.number = JM_MAX(jm_json_get_int(record, "attempt"), 0);
    job->batch = copy_of(record, "batch", arena);
    job->mark = copy_of(record, "mark", arena);
    job->submit_time = JM_MAX(jm_json_get_int(record, "submit_time"), 0);
    if (!job->mark) /* a first receipt has none */
        job->mark = jm_mark_in((struct jm_str){0}, jm_str_of(job->dir), arena);
    if (jm_json_get_text(record, "target"))
        job->target_name = copy_of(record, "target", arena);
    json_array_foreach (json_object_get(record, "output_sandbox"), i, item)
        if (json_is_string(item))
            jm_list_add(&job->output_sandbox, arena,
                        jm_arena_strdup(arena, json_string_value(item)));
    if (job->target_name && settings)
        job->target = jm_selector_target(selector, job->target_name, settings, named->place);
    named->is_bare = !job->target && !job->mark && !named->place;
    named->is_settled = job->target && job->batch;
}

/* Ids between blanks or commas. */
static void name_ids(struct jm_selector *selector, struct jm_str text)
{
    struct jm_str piece, word;

    while (jm_str_cut(&text, ',', &piece))
        while (jm_str_word(&piece, &word))
            jm_selector_name(selector, jm_arena_copy(selector->arena, word))->is_bare = true;
}

/* Name the jobs on LINE. Return why that cannot be done, or NULL. */
static const char *read_line(struct jm_selector *selector, struct jm_str line)
{
    /* The heading of dirac-wms-select-jobs holds a count, which must not pass for an id. */
    if (jm_str_starts(line, "==> Selected ") || jm_str_starts(line, "No jobs were selected"))
        return NULL;
    if (jm_str_starts(line, "JobID = [")) {
        if (!jm_str_ends(line, "]"))
            return "this list of ids was cut short";
        line = jm_str_range(line.p + strlen("JobID = ["), jm_str_end(line) - 1);
    } else if (jm_str_starts(line, "JobID = ")) {
        line = jm_str_after(line, strlen("JobID = "));
    }
    /* In the columns of a table, an exit code or a size would pass for an id. */
    if (selector->request->kills && jm_str_chr(line, '\t'))
        return "this line has several columns; give only the ids";
    struct jm_str rest = line, piece, word;
    while (jm_str_cut(&rest, ',', &piece))
        while (jm_str_word(&piece, &word))
            if (!jm_is_digit(*word.p))
                return jm_arena_printf(selector->arena, "'%.*s' is no job id", JM_STR_ARG(word));
    name_ids(selector, line);
    return NULL;
}

void jm_read_ids(struct jm_selector *selector, const char *operand)
{
    struct jm_str rest = jm_str_of(operand), line;

    while (jm_str_cut(&rest, '\n', &line)) {
        const char *fault = read_line(selector, jm_str_trim(line));
        if (!fault)
            continue;
        if (selector->refusals++ < JM_MAX_MESSAGES)
            jm_say("%s; jm-status --recent lists ids, and -f reads a file of them", fault);
        selector->status = jm_worse(selector->status, JM_NO);
    }
}

void jm_read_id_file(struct jm_selector *selector, const char *path)
{
    struct jm_input in;
    struct jm_records records = {&in};
    struct jm_str line;

    jm_input_open(&in, path, NULL);
    if (jm_records_begin(jm_input_peek(&in, 2))) {
        for (json_t *record; (record = jm_records_next(&records)); json_decref(record))
            read_record(selector, record, &records);
    } else {
        while (jm_input_line(&in, &line)) {
            line = jm_str_trim(line);
            const char *fault = jm_str_starts(line, "#") ? NULL : read_line(selector, line);
            if (fault)
                jm_input_fault(&in, in.line, 0, "%s", fault);
        }
    }
    selector->status = jm_worse(selector->status, jm_input_close(&in));
}
