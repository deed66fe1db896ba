#include "submit/select.h"

#include "base/input.h"
#include "base/out.h"
#include "record/config.h"
#include "record/read.h"
#include "record/settings.h"
#include "record/write.h"
#include "submit/journal.h"
#include "submit/progress.h"

enum { RECENT_DAYS = 7 };

const char JM_SAID[] = "its target did not answer";

struct jm_opened {
    struct jm_target target;
    bool failed;
    struct jm_opened *next;
};

/* One call of jm_select(). Until its end, a job that was named by a bare id has no target. */
struct picker {
    struct jm_selection *selection;
    const struct jm_choice *choice;
    struct jm_arena *arena;
    struct jm_map listed; /* ids that receipts gave */
    enum jm_status status;
    struct jm_error err;
};

static void say_error(struct picker *picker)
{
    picker->status = jm_worse(picker->status, jm_say_error(&picker->err));
}

static struct jm_tracked *add(struct jm_selection *selection, struct jm_tracked job)
{
    job.standing = jm_standing_of(JM_UNKNOWN);
    selection->jobs = jm_grow(selection->jobs, selection->count, &selection->room, sizeof job);
    selection->jobs[selection->count] = job;
    return &selection->jobs[selection->count++];
}

/* The open target NAME with SETTINGS (borrowed; NULL for the configuration's) and --option's. */
static struct jm_target *target_for(struct picker *picker, const char *name, json_t *settings)
{
    struct jm_selection *selection = picker->selection;
    const struct jm_list *assignments = &picker->choice->assignments;
    struct jm_buf key = {0};

    jm_buf_printf(&key, "%s\n", name);
    if (settings)
        jm_json_value(&key, settings);
    void **slot = jm_map_slot(&selection->targets, picker->arena, jm_buf_str(&key));
    jm_buf_release(&key);
    if (*slot)
        return *slot;
    struct jm_opened *opened = *slot = jm_arena_array(picker->arena, 1, sizeof *opened);
    struct jm_target *target = &opened->target;
    opened->next = selection->opened;
    selection->opened = opened;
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
        say_error(picker);
    return target;
}

static bool has_failed(const struct jm_target *target)
{
    return ((const struct jm_opened *)target)->failed;
}

static struct jm_target *target_of_batch(struct picker *picker, const struct jm_batch *batch)
{
    return target_for(picker, jm_json_get_text(batch->head, "target"),
                      json_object_get(batch->head, "settings"));
}

int jm_select_batch(struct jm_selection *selection, const struct jm_batch *batch,
                    struct jm_target *target, const struct jm_list *groups, struct jm_error *err)
{
    struct jm_arena scratch = {0}, *arena = &selection->arena;
    struct jm_tracked sent;
    struct jm_job job;
    int result = 0;

    for (size_t i = 0; result == 0 && i < batch->count; i++, jm_arena_reset(&scratch)) {
        if (batch->entries[i].fate != JM_SENT ||
            (result = jm_batch_track(batch, i, &sent, &job, &scratch, err)) < 0 ||
            (groups && !(job.job_group && jm_list_has_nocase(groups, job.job_group))))
            continue;
        add(selection,
            (struct jm_tracked){jm_arena_strdup(arena, sent.id), jm_arena_strdup(arena, sent.name),
                                jm_arena_strdup(arena, sent.dir),
                                jm_list_copy(&sent.output_sandbox, arena), target});
    }
    jm_arena_release(&scratch);
    return result;
}

static void add_receipt(struct picker *picker, json_t *record, struct jm_records *records)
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
    struct jm_tracked *job = add(picker->selection, (struct jm_tracked){0});
    job->id = jm_arena_strdup(picker->arena, id);
    job->name = jm_arena_strdup(picker->arena, jm_json_get_text(record, "job"));
    job->dir = jm_arena_strdup(picker->arena, jm_json_get_text(record, "dir"));
    json_array_foreach (json_object_get(record, "output_sandbox"), i, item)
        if (json_is_string(item))
            jm_list_add(&job->output_sandbox, picker->arena,
                        jm_arena_strdup(picker->arena, json_string_value(item)));
    if (name && settings)
        job->target = target_for(picker, name, settings);
    else
        job->fault = jm_arena_strdup(picker->arena, name); /* see wanted_target() */
}

/* Ids between blanks or commas, as in DIRAC's id files and its "JobID = [4, 5]" lines. */
static void add_ids(struct picker *picker, struct jm_str text)
{
    bool is_list = jm_str_starts(text, "JobID = [");
    struct jm_str piece, word;

    if (jm_str_starts(text, "JobID = "))
        text = jm_str_after(text, strlen("JobID = ") + is_list);
    text.n -= is_list && jm_str_ends(text, "]");
    while (jm_str_cut(&text, ',', &piece))
        while (jm_str_word(&piece, &word))
            add(picker->selection, (struct jm_tracked){jm_arena_copy(picker->arena, word)});
}

static void add_file(struct picker *picker, const char *path)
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

static bool went_to(const struct jm_batch *batch, const char *target)
{
    return !target || strcmp(jm_json_get_text(batch->head, "target"), target) == 0 ||
           strcmp(jm_json_get_text(json_object_get(batch->head, "settings"), "type"), target) == 0;
}

typedef bool batch_fn(struct picker *picker, const struct jm_batch *batch, void *context);

/* Call EACH for the journal's batches until it returns false. A damaged one is passed over. */
static void each_batch(struct picker *picker, int days, bool newest_first, batch_fn *each,
                       void *context)
{
    struct jm_list paths = {0};
    struct jm_batch batch;
    bool more = true;

    if (jm_journal_recent(days, &paths, picker->arena, &picker->err) < 0)
        say_error(picker);
    for (size_t i = 0; more && i < paths.count; i++) {
        const char *path = paths.items[newest_first ? paths.count - 1 - i : i];
        int opened = jm_journal_open(&batch, path, false, &picker->err);
        if (opened < 0)
            jm_say_error(&picker->err);
        else if (opened)
            more = each(picker, &batch, context);
        jm_batch_release(&batch);
    }
}

static bool add_batch(struct picker *picker, const struct jm_batch *batch, void *groups)
{
    struct jm_selection *selection = picker->selection;
    size_t before = selection->count;

    if (!went_to(batch, picker->choice->target))
        return true;
    if (jm_select_batch(selection, batch, NULL, groups, &picker->err) < 0)
        say_error(picker);
    for (size_t i = before; i < selection->count; i++)
        selection->jobs[i].target = target_of_batch(picker, batch);
    return true;
}

static const char *default_target(const struct jm_choice *choice)
{
    return choice->target ? choice->target : jm_json_get_text(choice->config, "target");
}

static void add_groups(struct picker *picker)
{
    const struct jm_list *groups = &picker->choice->groups;
    const char *name = default_target(picker->choice);
    struct jm_target *target = name ? target_for(picker, name, NULL) : NULL;
    struct jm_list ids = {0};

    if (target && has_failed(target))
        return;
    if (!target || !target->type->list_group) {
        each_batch(picker, JM_JOURNAL_DAYS, false, add_batch, (void *)groups);
        return;
    }
    for (size_t i = 0; i < groups->count; i++)
        if (target->type->list_group(target, groups->items[i], &ids, picker->arena, &picker->err) <
            0)
            say_error(picker);
    for (size_t i = 0; i < ids.count; i++)
        add(picker->selection, (struct jm_tracked){ids.items[i], .target = target});
}

/* A job that was named without its target's settings, and what the journal knows of it. */
struct wanted {
    struct jm_tracked *job;
    const char *target; /* its name, if that was given */
    const char *rival;  /* with none given, another target that has the same id */
    struct wanted *same_id;
};

struct search {
    struct jm_map wanted;
    size_t left;
};

static void recall(struct picker *picker, struct wanted *wanted, const struct jm_batch *batch,
                   size_t index, struct search *search)
{
    const char *name = jm_json_get_text(batch->head, "target");
    struct jm_tracked *job = wanted->job;
    struct jm_job sent;

    if (job->target && !wanted->target && strcmp(job->target->name, name) != 0)
        wanted->rival = jm_arena_strdup(picker->arena, name);
    if (job->target || !went_to(batch, wanted->target))
        return;
    if (jm_batch_track(batch, index, job, &sent, picker->arena, &picker->err) < 0)
        say_error(picker);
    job->standing = jm_standing_of(JM_UNKNOWN);
    job->target = target_of_batch(picker, batch);
    search->left -= wanted->target != NULL;
}

static bool search_batch(struct picker *picker, const struct jm_batch *batch, void *context)
{
    struct search *search = context;

    for (size_t i = 0; i < batch->count; i++)
        if (batch->entries[i].fate == JM_SENT)
            for (struct wanted *wanted =
                     jm_map_get(&search->wanted, jm_str_of(batch->entries[i].id));
                 wanted; wanted = wanted->same_id)
                recall(picker, wanted, batch, i, search);
    return search->left > 0;
}

/* Give each job that has no target the journal's, else the one that was named. */
static void find_targets(struct picker *picker)
{
    struct jm_selection *selection = picker->selection;
    struct wanted *all = jm_arena_array(picker->arena, selection->count, sizeof *all);
    struct search search = {0};
    size_t count = 0, said = 0;

    for (struct jm_tracked *job = selection->jobs; job < selection->jobs + selection->count;
         job++) {
        if (job->target)
            continue;
        void **slot = jm_map_slot(&search.wanted, picker->arena, jm_str_of(job->id));
        all[count] = (struct wanted){job, job->fault ? job->fault : default_target(picker->choice),
                                     .same_id = *slot};
        job->fault = NULL;
        *slot = &all[count++];
    }
    if ((search.left = count))
        each_batch(picker, JM_JOURNAL_DAYS, true, search_batch, &search);
    for (const struct wanted *wanted = all; wanted < all + count; wanted++) {
        struct jm_tracked *job = wanted->job;
        if (!job->target && wanted->target)
            job->target = target_for(picker, wanted->target, NULL);
        if (job->target && !wanted->rival)
            continue;
        if (said++ < JM_MAX_MESSAGES && job->target)
            jm_say("both %s and %s have a job %s; choose with -T", job->target->name, wanted->rival,
                   job->id);
        else if (said <= JM_MAX_MESSAGES)
            jm_say("the journal has no job %s; name its target with -T", job->id);
        job->target = NULL;
        picker->status = jm_worse(picker->status, JM_USAGE);
    }
}

/* Take out the jobs that cannot be asked about. */
static void weed(struct picker *picker)
{
    struct jm_selection *selection = picker->selection;
    size_t kept = 0, said = 0;

    for (struct jm_tracked *job = selection->jobs; job < selection->jobs + selection->count;
         job++) {
        if (!job->target)
            continue;
        if (has_failed(job->target))
            job->fault = JM_SAID;
        /* To LSF, 0 is every job. */
        bool is_zero = job->id[0] == '0';
        if (job->fault || (!is_zero && job->target->type->is_id(job->id))) {
            selection->jobs[kept++] = *job;
            continue;
        }
        if (said++ < JM_MAX_MESSAGES)
            jm_say("'%s' is not the id of a job on %s; give ids as jm-submit printed them", job->id,
                   job->target->name);
        picker->status = jm_worse(picker->status, JM_NO);
    }
    selection->count = kept;
}

enum jm_status jm_select(struct jm_selection *selection, const struct jm_choice *choice)
{
    struct picker picker = {selection, choice, &selection->arena};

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
        each_batch(&picker, RECENT_DAYS, false, add_batch, NULL);
    else if (!choice->ids.count && !choice->id_files.count)
        add_file(&picker, "-");
    if (!selection->count && picker.status == JM_OK) {
        jm_say(choice->groups.count ? "no job is in that group"
               : choice->recent     ? "the journal has no job from the last week"
                                    : "the input names no job");
        return choice->recent ? JM_OK : JM_NO;
    }
    if (selection->count) {
        find_targets(&picker);
        weed(&picker);
    }
    return picker.status;
}

enum jm_status jm_selection_ask(struct jm_selection *selection, jm_pick_fn *pick, jm_ask_fn *ask,
                                void *context)
{
    struct jm_query query = {jm_alloc(selection->count + 1, sizeof(struct jm_tracked *)), 0,
                             &selection->arena};
    bool *asked = jm_alloc(selection->count + 1, sizeof *asked);
    enum jm_status status = JM_OK;
    struct jm_error err = {0};

    for (size_t first = 0; first < selection->count; first++, query.count = 0) {
        struct jm_target *target = selection->jobs[first].target;
        for (size_t i = asked[first] ? selection->count : first; i < selection->count; i++) {
            struct jm_tracked *job = &selection->jobs[i];
            asked[i] |= job->target == target;
            if (job->target == target && !job->fault && (!pick || pick(job)))
                query.jobs[query.count++] = job;
        }
        if (!query.count || ask(target, &query, context, &err) == 0)
            continue;
        jm_progress_clear();
        status = jm_worse(status, jm_say_error(&err));
        for (size_t i = 0; i < query.count; i++)
            query.jobs[i]->fault = JM_SAID;
    }
    free(query.jobs);
    free(asked);
    return status;
}

void jm_selection_release(struct jm_selection *selection)
{
    for (struct jm_opened *opened = selection->opened; opened; opened = opened->next)
        jm_target_close(&opened->target);
    free(selection->jobs);
    jm_arena_release(&selection->arena);
}
