#include "submit/why.h"

#include <time.h>

#include "base/out.h"
#include "base/units.h"
#include "match/result.h"
#include "record/write.h"
#include "submit/status.h"

enum { MOST_IDS_SHOWN = 3, MOST_IDS_IN_A_COMMAND = 10 };

/* What is said of all jobs that ask the same and wait for the same. */
struct answer {
    struct jm_str text; /* the keys of a record, or what follows the jobs' ids in the report */
    const char *cause;  /* the first blocker, in words; or NULL */
    const char *id_separator;
    bool never;
    struct jm_list ids;
    struct answer *next; /* in the report */
};

struct jm_why {
    struct jm_selection *selection;
    const struct jm_output *output;
    bool all, records;
    struct jm_job *requests; /* one for each job of the query at hand */
    size_t *places;          /* in that query, of each job of the selection */
    struct answer **answers; /* one for each job of the selection */
    struct answer *first, **last;
    enum jm_status status;
};

/* What is known about one waiting job. */
struct inquiry {
    const struct jm_tracked *job;
    struct jm_match_result *result; /* NULL if it could not be matched */
    const char *reason, *unchecked;
    struct jm_arena *arena;
};

static bool is_stopped_by_match(const struct inquiry *inquiry)
{
    return inquiry->result && inquiry->result->verdict == JM_NOWHERE;
}

/* The scheduler's word that a job cannot start counts, also where jm sees nothing that stops it. */
static bool can_never_start(const struct inquiry *inquiry)
{
    return is_stopped_by_match(inquiry) || inquiry->job->status.is_blocked;
}

static void write_keys(struct jm_buf *buf, const struct inquiry *inquiry)
{
    const struct jm_job_status *status = &inquiry->job->status;

    if (is_stopped_by_match(inquiry) || (!status->is_blocked && !inquiry->unchecked)) {
        jm_result_write_keys(buf, inquiry->result, false);
    } else if (status->is_blocked) {
        jm_record_text(buf, "verdict", jm_verdict_names[JM_NOWHERE]);
        jm_record_nested(buf, "resources", json_array());
        jm_record_nested(buf, "blockers",
                         json_pack("[{s:s,s:o}]", "check", "scheduler", "message",
                                   jm_json_text(inquiry->reason)));
        jm_record_nested(buf, "advice",
                         status->remedy ? json_pack("[{s:s,s:[],s:s}]", "to", "job", "changes",
                                                    "command", status->remedy)
                                        : json_array());
    } else {
        jm_record_text(buf, "verdict", "unknown");
    }
    if (!can_never_start(inquiry)) {
        jm_record_text(buf, "waits_for", inquiry->reason);
        jm_record_int(buf, "start_time", status->start_time);
        jm_record_text(buf, "command", status->remedy);
    }
    jm_record_text(buf, "unchecked", inquiry->unchecked);
}

static void write_paragraph(struct jm_buf *buf, const char *text)
{
    jm_buf_puts(buf, "  ");
    jm_buf_wrapped(buf, text, 2);
}

static void write_start(struct jm_buf *buf, int64_t start, struct jm_arena *arena)
{
    char text[sizeof "2027-01-02 10:04"];
    struct tm parts;

    if (start > time(NULL) && localtime_r(&(time_t){start}, &parts) &&
        strftime(text, sizeof text, "%Y-%m-%d %H:%M", &parts))
        write_paragraph(buf,
                        jm_arena_printf(arena, "The scheduler expects it to start at %s, in %s.",
                                        text, jm_duration_label(start - time(NULL)).text));
}

static void write_text(struct jm_buf *buf, const struct inquiry *inquiry, bool color)
{
    const struct jm_job_status *status = &inquiry->job->status;
    const char *verdict = status->state == JM_HELD ? "is held, and can start once it is released"
                                                   : "can start, and only waits";

    if (inquiry->result && inquiry->result->is_stranded)
        verdict = "fits, but may go on waiting";
    if (inquiry->unchecked)
        verdict = "waits; whether it can ever start is not known";
    if (can_never_start(inquiry))
        verdict = "can never start as it is";
    bool is_shut_out = is_stopped_by_match(inquiry) && inquiry->result->blockers[0].is_only;
    if (is_shut_out)
        verdict = "cannot start until a queue that suits it takes jobs again";
    jm_buf_colored(buf, verdict, can_never_start(inquiry) ? JM_RED : JM_PLAIN, color);
    jm_buf_putc(buf, '\n');
    if (is_stopped_by_match(inquiry)) {
        jm_result_write_causes(buf, inquiry->result, color);
        if (!inquiry->job->target->type->has_directories)
            write_paragraph(buf, "A job on the grid cannot be changed. Kill it, and give the "
                                 "change to jm-submit --again --state cancelled, with --set.");
        return;
    }
    if (inquiry->reason)
        write_paragraph(buf, inquiry->reason);
    if (inquiry->result && !inquiry->job->target->type->has_directories) /* the grid chooses */
        write_paragraph(buf, jm_arena_printf(inquiry->arena,
                                             "It waits for a pilot of a queue that it fits: %s.",
                                             jm_list_brief(&inquiry->result->resources,
                                                           inquiry->arena, JM_NAMES_SHOWN)));
    if (status->remedy) {
        jm_buf_puts(buf, "  To let it go on, run:\n      ");
        jm_buf_colored(buf, status->remedy, JM_CYAN, color);
        jm_buf_putc(buf, '\n');
    }
    if (!status->is_blocked && status->state != JM_HELD)
        write_start(buf, status->start_time, inquiry->arena);
    if (inquiry->result)
        jm_warnings_write(buf, &inquiry->result->warnings, color);
    else
        write_paragraph(buf, inquiry->unchecked);
}

/* REQUEST is NULL if there is none to match, and UNCHECKED then says why. */
static struct answer *answer_for(struct jm_why *why, const struct jm_tracked *job,
                                 struct jm_pool *pool, const struct jm_job *request,
                                 const char *unchecked)
{
    struct jm_arena *lasting = &why->selection->arena, arena = {0};
    struct inquiry inquiry = {job, NULL, jm_reason_of(job, &arena), unchecked, &arena};
    struct answer *answer = jm_arena_array(lasting, 1, sizeof *answer);
    struct jm_match_result result;
    struct jm_error err = {0};
    struct jm_buf text = {0};

    if (request && jm_result_of(&result, pool, request, &arena, &err) == 0 &&
        !result.need.refusal) {
        jm_result_explain(inquiry.result = &result, request);
        inquiry.unchecked = pool->unchecked;
        answer->id_separator = pool->type->id_separator;
    } else if (request) {
        inquiry.unchecked = jm_arena_printf(&arena, "its request is not checked: %s",
                                            err.message ? err.message : result.need.refusal);
    }
    if (why->records)
        write_keys(&text, &inquiry);
    else
        write_text(&text, &inquiry, why->output->color);
    answer->text = jm_arena_str(lasting, jm_buf_str(&text));
    answer->never = can_never_start(&inquiry);
    answer->cause =
        is_stopped_by_match(&inquiry) ? jm_arena_strdup(lasting, result.blockers[0].text) : NULL;
    jm_error_clear(&err);
    jm_buf_release(&text);
    jm_arena_release(&arena);
    return answer;
}

static void recall_requests(struct jm_batch *batch, struct jm_query *query, const size_t *places,
                            void *context)
{
    struct jm_why *why = context;
    struct jm_error ignored = {0};

    for (size_t i = 0; batch && i < query->count; i++) {
        struct jm_job *request = &why->requests[why->places[query->jobs[i] - why->selection->jobs]];
        if (jm_batch_job(batch, places[i], JM_AS_SENT, request, query->arena, &ignored) == 0)
            request->id = query->jobs[i]->id;
    }
    jm_error_clear(&ignored);
}

/* Ask the server for the requests that the journal has not told. */
static int ask_for_rest(struct jm_why *why, struct jm_target *target, const struct jm_query *query,
                        struct jm_error *err)
{
    struct jm_query rest = {jm_arena_array(query->arena, query->count, sizeof(void *)), 0,
                            query->arena};

    for (size_t i = 0; i < query->count; i++)
        if (!why->requests[i].id)
            rest.jobs[rest.count++] = query->jobs[i];
    struct jm_job *told = jm_arena_array(query->arena, rest.count, sizeof *told);
    int result = rest.count ? target->type->read_waiting(target, &rest, told, err) : 0;

    for (size_t i = 0; i < rest.count; i++)
        why->requests[why->places[rest.jobs[i] - why->selection->jobs]] = told[i];
    return result;
}

/* A job on the grid cannot change, and its server is slow, so the journal is asked first. It is
 * also asked where the server shows no request. */
static int read_requests(struct jm_why *why, struct jm_target *target, struct jm_query *query,
                         struct jm_error *err)
{
    if (target->type->read_waiting && target->type->has_directories)
        return target->type->read_waiting(target, query, why->requests, err);
    why->places = jm_arena_array(query->arena, why->selection->count, sizeof *why->places);
    for (size_t i = 0; i < why->selection->count; i++)
        why->selection->jobs[i].is_wanted = false;
    for (size_t i = 0; i < query->count; i++) {
        query->jobs[i]->is_wanted = true;
        why->places[query->jobs[i] - why->selection->jobs] = i;
    }
    jm_selection_entries(why->selection, recall_requests, why);
    return target->type->read_waiting ? ask_for_rest(why, target, query, err) : 0;
}

static int explain(struct jm_target *target, struct jm_query *query, void *context,
                   struct jm_error *err)
{
    struct jm_why *why = context;
    struct jm_pool *pool = target->type->pool ? target->type->pool(target, err) : NULL;
    const char *unchecked =
        "its request is not checked, since neither the server nor the journal shows it";
    struct jm_arena scratch = {0};
    struct jm_map known = {0};
    struct jm_buf key = {0};

    why->requests = jm_alloc(query->count, sizeof *why->requests);
    if (!target->type->pool)
        unchecked = jm_arena_printf(
            query->arena, "jm cannot read the queues of %s, so its request is not checked",
            target->name);
    else if (!pool || read_requests(why, target, query, err) < 0)
        unchecked = jm_arena_printf(query->arena, "its request is not checked: %s", err->message);
    jm_error_clear(err);
    for (size_t i = 0; i < query->count; i++, key.n = 0, jm_arena_reset(&scratch)) {
        const struct jm_tracked *job = query->jobs[i];
        const struct jm_job *request = pool && why->requests[i].id ? &why->requests[i] : NULL;
        const char *reason = jm_reason_of(job, &scratch);
        jm_buf_printf(&key, "%d %" PRId64 " %s\n", job->status.state, job->status.start_time,
                      reason ? reason : "");
        if (request)
            pool->type->key(pool, request, &scratch, &key);
        void **slot = jm_map_slot(&known, query->arena, jm_buf_str(&key));
        if (!*slot)
            *slot = answer_for(why, job, pool, request, request ? NULL : unchecked);
        why->answers[job - why->selection->jobs] = *slot;
    }
    jm_buf_release(&key);
    jm_arena_release(&scratch);
    free(why->requests);
    return 0;
}

static bool waits(const struct jm_tracked *job)
{
    return jm_is_waiting(job->status.state);
}

/* A remedy says all that there is to say. */
static bool needs_figures(const struct jm_tracked *job)
{
    return waits(job) && job->status.is_blocked && !job->status.remedy;
}

struct jm_why *jm_why_open(struct jm_selection *selection, bool all, const struct jm_output *output)
{
    struct jm_why *why = jm_alloc(1, sizeof *why);

    *why = (struct jm_why){selection,
                           output,
                           all,
                           output && jm_output_is_records(output),
                           .answers = jm_alloc(selection->count + 1, sizeof(struct answer *)),
                           .last = &why->first};
    if (output)
        jm_selection_ask(selection, all ? waits : needs_figures, explain, why);
    for (size_t i = 0; !all && i < selection->count; i++) {
        struct jm_job_status *status = &selection->jobs[i].status;
        if (why->answers[i] && why->answers[i]->cause)
            status->reason = jm_arena_printf(
                &selection->arena, "%.*s: %s; see --why",
                JM_STR_ARG(jm_str_before(jm_str_of(status->reason), ':')), why->answers[i]->cause);
    }
    return why;
}

void jm_why_add(struct jm_why *why, const struct jm_tracked *job)
{
    struct answer *answer = why->all ? why->answers[job - why->selection->jobs] : NULL;

    if (!answer)
        return;
    if (answer->never)
        why->status = JM_NO;
    if (why->records) {
        jm_record_begin(&jm_out, "match");
        jm_record_text(&jm_out, "job", job->name);
        jm_record_text(&jm_out, "id", job->id);
        jm_buf_replaced(&jm_out, answer->text, JM_ID_HERE, jm_str_of(job->id));
        jm_record_end(&jm_out);
        return;
    }
    if (!answer->ids.count) {
        *why->last = answer;
        why->last = &answer->next;
    }
    jm_list_add(&answer->ids, &why->selection->arena, job->id);
}

static void print_answer(const struct answer *answer, bool color, struct jm_arena *arena)
{
    const struct jm_list *ids = &answer->ids;
    bool takes_all = ids->count > 1 && answer->id_separator && ids->count <= MOST_IDS_IN_A_COMMAND;
    const char *in_command =
        takes_all ? jm_list_join(ids, arena, answer->id_separator) : ids->items[0];

    jm_buf_putc(&jm_out, '\n');
    jm_buf_colored(&jm_out,
                   jm_arena_printf(arena, "%s %s", ids->count > 1 ? "Each of" : "Job",
                                   jm_list_brief(ids, arena, MOST_IDS_SHOWN)),
                   JM_BOLD, color);
    jm_buf_putc(&jm_out, ' ');
    jm_buf_replaced(&jm_out, answer->text, JM_ID_HERE, jm_str_of(in_command));
    if (ids->count > 1 && !takes_all && jm_str_find(answer->text, JM_ID_HERE))
        write_paragraph(&jm_out, JM_ONE_COMMAND_SHOWN);
    jm_out_step();
}

enum jm_status jm_why_close(struct jm_why *why)
{
    enum jm_status status = why->status;

    for (const struct answer *answer = why->first; answer; answer = answer->next)
        print_answer(answer, why->output->color, &why->selection->arena);
    if (why->all && !why->records && !why->first && why->selection->count &&
        !why->selection->jobs->fault)
        jm_buf_puts(&jm_out, "\nNo job here is pending or held, so there is nothing to explain.\n");
    free(why->answers);
    free(why);
    return status;
}
