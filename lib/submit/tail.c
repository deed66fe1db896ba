/* jm-output --tail. */

#include "base/out.h"
#include "record/write.h"
#include "submit/status.h"
#include "target/jobdir.h"

enum { BYTES_TO_A_LINE = 4096, MOST_BYTES = 16 << 20 };

struct tail {
    struct jm_selection *selection;
    struct jm_streams *streams; /* of each job; relative to its directory or fetched output */
    size_t lines;
    const struct jm_output *output;
    const char *fetched; /* the folder with the output of grid jobs that have ended */
    size_t printed;
};

static struct jm_str last_lines(struct jm_str text, size_t lines)
{
    size_t start = text.n - jm_str_ends(text, "\n");

    while (start && (text.p[start - 1] != '\n' || --lines))
        start--;
    return jm_str_after(text, start);
}

static void print(struct tail *tail, const struct jm_tracked *job, const char *stream,
                  struct jm_str text, struct jm_arena *arena)
{
    struct jm_str rest = last_lines(text, tail->lines), line;

    tail->printed++;
    if (tail->output->format == JM_FORMAT_JSON) {
        jm_record_begin(&jm_out, "tail");
        jm_record_text(&jm_out, "id", job->id);
        jm_record_text(&jm_out, "job", job->name);
        jm_record_text(&jm_out, "stream", stream);
        jm_record_key(&jm_out, "text");
        jm_json_string(&jm_out, rest);
        jm_record_end(&jm_out);
        return;
    }
    jm_buf_puts(&jm_out, tail->printed > 1 ? "\n" : "");
    jm_buf_colored(
        &jm_out,
        jm_arena_printf(arena, "==> %s %s: %s <==", job->id, job->name ? job->name : "", stream),
        JM_BOLD, tail->output->color);
    jm_buf_putc(&jm_out, '\n');
    while (rest.n && jm_str_cut(&rest, '\n', &line)) {
        if (tail->output->terminal)
            jm_buf_visible(&jm_out, line);
        else
            jm_buf_add(&jm_out, line);
        jm_buf_putc(&jm_out, '\n');
    }
}

/* Return whether the file NAME, in DIR unless it is absolute, is there. */
static bool print_file(struct tail *tail, const struct jm_tracked *job, const char *stream,
                       const char *dir, const char *name, struct jm_arena *arena)
{
    if (!name || (*name != '/' && !dir))
        return false;
    struct jm_str text =
        jm_file_end(*name == '/' ? name : jm_arena_printf(arena, "%s/%s", dir, name),
                    JM_MIN(tail->lines, MOST_BYTES / BYTES_TO_A_LINE) * BYTES_TO_A_LINE, arena);

    if (text.n)
        print(tail, job, stream, text, arena);
    return text.p;
}

static const char *with_id(const char *name, const struct jm_tracked *job, struct jm_arena *arena)
{
    struct jm_buf text = {0};

    jm_buf_replaced(&text, jm_str_of(name), "%j", jm_str_of(job->id));
    name = jm_arena_copy(arena, jm_buf_str(&text));
    jm_buf_release(&text);
    return name;
}

static void recall_streams(struct jm_batch *batch, struct jm_query *query, const size_t *places,
                           void *context)
{
    struct tail *tail = context;
    struct jm_error ignored = {0};
    struct jm_job job;

    for (size_t i = 0; i < query->count; i++) {
        const struct jm_tracked *tracked = query->jobs[i];
        struct jm_streams *streams = &tail->streams[tracked - tail->selection->jobs];
        if (!batch || jm_batch_job(batch, places[i], JM_AS_SENT, &job, query->arena, &ignored) < 0)
            jm_job_init(&job);
        if (tracked->dir || !tracked->target->type->has_directories)
            *streams = jm_job_streams(&job, query->arena);
        streams->out = streams->out ? with_id(streams->out, tracked, query->arena) : NULL;
        streams->err = streams->err ? with_id(streams->err, tracked, query->arena) : NULL;
    }
    jm_error_clear(&ignored);
}

/* For jobs that jm did not send, and those whose scheduler names their files. */
static int ask_streams(struct jm_target *target, struct jm_query *query, void *context,
                       struct jm_error *err)
{
    struct tail *tail = context;
    struct jm_streams *found = jm_arena_array(query->arena, query->count, sizeof *found);

    (void)err;
    if (target->type->find_streams)
        target->type->find_streams(target, query, found);
    for (size_t i = 0; i < query->count; i++)
        if (found[i].out || found[i].err)
            tail->streams[query->jobs[i] - tail->selection->jobs] = found[i];
    return 0;
}

static bool names_its_files(const struct jm_tracked *job)
{
    return job->is_listed && job->is_wanted;
}

static bool is_on_grid_and_ended(const struct jm_tracked *job)
{
    return !job->target->type->has_directories && jm_has_ended(job->status.state);
}

static int fetch(struct jm_target *target, struct jm_query *query, void *context,
                 struct jm_error *err)
{
    struct tail *tail = context;

    if (!tail->fetched) {
        char *path = jm_arena_printf(query->arena, "%s/jm-XXXXXX", jm_getenv("TMPDIR", "/tmp"));
        if (!(tail->fetched = mkdtemp(path)))
            return jm_fail_errno(err, "cannot create '%s' (TMPDIR chooses the place)", path);
    }
    return target->type->fetch(target, query, tail->fetched, err);
}

/* Return why nothing of JOB can be shown, or NULL. */
static const char *print_job(struct tail *tail, const struct jm_tracked *job,
                             struct jm_arena *arena)
{
    const struct jm_streams *streams = &tail->streams[job - tail->selection->jobs];
    const struct jm_target_type *type = job->target->type;
    const char *dir = is_on_grid_and_ended(job)
                          ? jm_arena_printf(arena, "%s/%s", tail->fetched, job->id)
                          : job->dir;
    struct jm_error err = {0};

    if (job->status.state == JM_RUNNING && type->peek) {
        const char *text = type->peek(job, arena, &err),
                   *fault = jm_arena_strdup(arena, err.message);
        if (text)
            print(tail, job, "output", jm_str_of(text), arena);
        jm_error_clear(&err);
        return fault;
    }
    bool is_one = jm_str_same(jm_str_of(streams->out), jm_str_of(streams->err));
    bool found = print_file(tail, job, "output", dir, streams->out, arena);
    found |= !is_one && print_file(tail, job, "error", dir, streams->err, arena);
    if (job->dir)
        found |= print_file(tail, job, "log", NULL,
                            type->log_of ? type->log_of(job, arena)
                                         : jm_arena_printf(arena, "%s/" JM_LOG, job->dir),
                            arena);
    if (found)
        return NULL;
    if (job->status.state == JM_UNKNOWN)
        return jm_why_unknown(job, arena);
    if (job->status.state == JM_RUNNING && !type->has_directories)
        return "this target gives its output only when it has ended";
    return jm_is_waiting(job->status.state) ? "it has not started"
                                            : "its output cannot be found from here";
}

enum jm_status jm_tail(struct jm_selection *selection, size_t lines, const struct jm_output *output)
{
    struct tail tail = {selection, jm_alloc(selection->count + 1, sizeof *tail.streams), lines,
                        output};
    enum jm_status status = jm_ask_status(selection, NULL);
    struct jm_arena arena = {0};

    for (size_t i = 0; i < selection->count; i++)
        selection->jobs[i].is_wanted = !selection->jobs[i].fault;
    jm_selection_entries(selection, recall_streams, &tail);
    for (size_t i = 0; i < selection->count; i++)
        selection->jobs[i].is_wanted = !tail.streams[i].out || selection->jobs[i].directory;
    jm_selection_ask(selection, names_its_files, ask_streams, &tail);
    status = jm_worse(status, jm_selection_ask(selection, is_on_grid_and_ended, fetch, &tail));
    for (const struct jm_tracked *job = selection->jobs;
         job < selection->jobs + selection->count && !jm_out_step();
         job++, jm_arena_reset(&arena)) {
        size_t before = tail.printed;
        const char *fault = job->fault ? job->fault : print_job(&tail, job, &arena);
        if (!fault && tail.printed == before)
            jm_say("job %s has printed nothing", job->id);
        if (fault && fault != JM_SAID)
            jm_say("job %s: %s", job->id, fault);
        if (fault && !jm_is_waiting(job->status.state))
            status = jm_worse(status, JM_NO);
    }
    if (tail.fetched)
        jm_tree_remove(tail.fetched);
    jm_arena_release(&arena);
    free(tail.streams);
    return status;
}
