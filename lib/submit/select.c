#include "submit/select.h"

#include "base/input.h"
#include "base/out.h"
#include "record/config.h"
#include "record/read.h"
#include "record/settings.h"
#include "record/write.h"
#include "submit/journal.h"
#include "submit/picker.h"
#include "submit/targets.h"

enum { RECENT_DAYS = 7 };

void jm_picker_fault(struct jm_picker *picker)
{
    picker->status = jm_worse(picker->status, jm_say_error(&picker->err));
}

struct jm_target *jm_picker_target(struct jm_picker *picker, const char *name, json_t *settings)
{
    struct jm_roster *roster = picker->roster;
    const struct jm_list *assignments = &picker->choice->assignments;
    struct jm_buf key = {0};

    jm_buf_printf(&key, "%s\n", name);
    if (settings)
        jm_json_value(&key, settings);
    void **slot = jm_map_slot(&picker->targets, picker->arena, jm_buf_str(&key));
    jm_buf_release(&key);
    if (*slot)
        return *slot;
    struct jm_opened *opened = *slot = jm_arena_array(picker->arena, 1, sizeof *opened);
    struct jm_target *target = &opened->target;
    opened->next = roster->opened;
    roster->opened = opened;
    target->name = jm_arena_strdup(picker->arena, name);
    target->purpose = JM_TO_ASK;
    target->settings =
        settings ? json_deep_copy(settings)
                 : jm_config_target(picker->choice->config, name, assignments, &picker->err);
    opened->failed = !target->settings || jm_settings_check(target->settings, &picker->err) < 0;
    for (size_t i = 0; settings && !opened->failed && i < assignments->count; i++)
        opened->failed =
            jm_settings_assign(target->settings, assignments->items[i], &picker->err) < 0;
    if ((opened->failed = opened->failed || jm_target_open(target, &picker->err) < 0))
        jm_picker_fault(picker);
    return target;
}

static bool has_failed(const struct jm_target *target)
{
    return ((const struct jm_opened *)target)->failed;
}

/* Have the last job looked for in the journal; TARGET may be NULL. */
static void want(struct jm_picker *picker, const char *target)
{
    picker->wanted =
        jm_arena_grow(picker->arena, picker->wanted, picker->wanted_count, sizeof *picker->wanted);
    picker->wanted[picker->wanted_count++] = (struct jm_wanted){
        picker->roster->count - 1,
        target ? jm_arena_strdup(picker->arena, target) : picker->choice->target};
}

static void add_receipt(struct jm_picker *picker, json_t *record, struct jm_records *records)
{
    struct jm_str kind = jm_str_of(jm_json_get_text(record, "kind"));
    const char *id = jm_json_get_text(record, "id"), *name = jm_json_get_text(record, "target");
    json_t *settings = json_object_get(record, "settings"), *item;
    bool is_receipt = jm_str_is(kind, "receipt");
    size_t i;

    if (jm_str_is(kind, "error") || !id || !(is_receipt || jm_str_is(kind, "status"))) {
        const char *message = jm_json_get_text(record, "message");
        jm_input_fault(records->in, records->line, 0, "%s",
                       message ? message : "this is no receipt; jm-submit prints those");
        return;
    }
    /* jm-submit --wait prints a receipt and then a status for each job. */
    void **listed = jm_map_slot(&picker->listed, picker->arena, jm_str_of(id));
    if (!is_receipt && *listed)
        return;
    *listed = is_receipt ? picker : NULL;
    struct jm_tracked *job = jm_roster_add(picker->roster, (struct jm_tracked){0});
    job->id = jm_arena_strdup(picker->arena, id);
    job->name = jm_arena_strdup(picker->arena, jm_json_get_text(record, "job"));
    job->dir = jm_arena_strdup(picker->arena, jm_json_get_text(record, "dir"));
    json_array_foreach (json_object_get(record, "output_sandbox"), i, item)
        if (json_is_string(item))
            jm_list_add(&job->output_sandbox, picker->arena,
                        jm_arena_strdup(picker->arena, json_string_value(item)));
    if (name && settings)
        job->target = jm_picker_target(picker, name, settings);
    else
        want(picker, name);
}

/* Ids between blanks or commas, as in DIRAC's id files and its "JobID = [4, 5]" lines. */
static void add_ids(struct jm_picker *picker, struct jm_str text)
{
    bool is_list = jm_str_starts(text, "JobID = [");
    struct jm_str piece, word;

    if (jm_str_starts(text, "JobID = "))
        text = jm_str_after(text, strlen("JobID = ") + is_list);
    text.n -= is_list && jm_str_ends(text, "]");
    while (jm_str_cut(&text, ',', &piece)) {
        while (jm_str_word(&piece, &word)) {
            jm_roster_add(picker->roster, (struct jm_tracked){jm_arena_copy(picker->arena, word)});
            want(picker, NULL);
        }
    }
}

static void add_file(struct jm_picker *picker, const char *path)
{
    struct jm_input in;
    struct jm_records records = {&in};
    struct jm_str line;

    jm_input_open(&in, path, NULL);
    if (jm_records_begin(jm_input_peek(&in, 2)))
        for (json_t *record; (record = jm_records_next(&records)); json_decref(record))
            add_receipt(picker, record, &records);
    else
        while (jm_input_line(&in, &line))
            if (line = jm_str_trim(line), line.n && *line.p != '#')
                add_ids(picker, line);
    picker->status = jm_worse(picker->status, jm_input_close(&in));
}

static void add_groups(struct jm_picker *picker)
{
    const struct jm_list *groups = &picker->choice->groups;
    const char *name = picker->choice->target ? picker->choice->target : picker->usual;
    struct jm_target *target = name ? jm_picker_target(picker, name, NULL) : NULL;
    struct jm_list ids = {0};

    if (target && has_failed(target))
        return;
    if (!target || !target->type->list_group) {
        jm_recall_jobs(picker, JM_JOURNAL_DAYS, groups);
        return;
    }
    for (size_t i = 0; i < groups->count; i++)
        if (target->type->list_group(target, groups->items[i], &ids, picker->arena, &picker->err) <
            0)
            jm_picker_fault(picker);
    for (size_t i = 0; i < ids.count; i++)
        jm_roster_add(picker->roster, (struct jm_tracked){ids.items[i], .target = target});
}

/* Take out the jobs that cannot be asked about. */
static void weed(struct jm_picker *picker)
{
    struct jm_roster *roster = picker->roster;
    size_t kept = 0, said = 0;

    for (struct jm_tracked *job = roster->jobs; job < roster->jobs + roster->count; job++) {
        if (!job->target)
            continue;
        if (has_failed(job->target))
            job->fault = JM_SAID;
        /* To LSF, 0 is every job. */
        bool is_zero = job->id[0] == '0';
        if (job->fault || (!is_zero && job->target->type->is_id(job->id))) {
            roster->jobs[kept++] = *job;
            continue;
        }
        if (said++ < JM_MAX_MESSAGES)
            jm_say("'%s' is not the id of a job on %s; give ids as jm-submit printed them", job->id,
                   job->target->name);
        picker->status = jm_worse(picker->status, JM_NO);
    }
    roster->count = kept;
}

enum jm_status jm_select(struct jm_roster *roster, const struct jm_choice *choice)
{
    struct jm_picker picker = {roster, choice, &roster->arena,
                               jm_json_get_text(choice->config, "target")};

    for (size_t i = 0; i < choice->ids.count; i++)
        if (strcmp(choice->ids.items[i], "-") == 0)
            add_file(&picker, "-");
        else
            add_ids(&picker, jm_str_of(choice->ids.items[i]));
    for (size_t i = 0; i < choice->id_files.count; i++)
        add_file(&picker, choice->id_files.items[i]);
    if (choice->groups.count)
        add_groups(&picker);
    else if (choice->recent)
        jm_recall_jobs(&picker, RECENT_DAYS, NULL);
    else if (!choice->ids.count && !choice->id_files.count)
        add_file(&picker, "-");
    if (!roster->count && picker.status == JM_OK) {
        jm_say(choice->groups.count ? "no job is in that group"
               : choice->recent     ? "the journal has no job from the last week"
                                    : "the input names no job");
        return choice->recent ? JM_OK : JM_NO;
    }
    if (roster->count) {
        jm_recall_wanted(&picker);
        weed(&picker);
    }
    return picker.status;
}
