#include "job/stream.h"

#include "base/file.h"
#include "base/out.h"
#include "base/term.h"
#include "job/job.h"
#include "record/read.h"
#include "record/write.h"

struct stream {
    const struct jm_job_source *source;
    jm_job_fn *each;
    void *context;
    struct jm_patch patch;
    struct jm_arena arena; /* of one job */
    struct jm_input in;
    struct jm_buf place;
    enum jm_status stopped; /* by the callee, or because the output cannot be written */
    size_t repairs;
    struct jm_list repaired; /* their rules */
    struct jm_arena lasting;
};

/* The program of --exec, if its path is relative and so it must go with the job. */
static const char *shipped_program(const struct jm_job_source *source)
{
    const char *program =
        source->command.count && !source->overrides.directory ? source->command.items[0] : "";

    return *program != '/' && strchr(program, '/') ? program : NULL;
}

/* A job that is named after its file needs no name beside its place. */
static void say_job_fault(struct stream *stream, const struct jm_job *job, size_t line,
                          const char *message)
{
    if (job->name && strcmp(job->name, jm_base_name(stream->in.name)) != 0)
        jm_input_fault(&stream->in, line, 0, "%s: %s", job->name, message);
    else
        jm_input_fault(&stream->in, line, 0, "%s", message);
}

/* Hand JOB, which began at LINE, to the callee. */
static void deliver(struct stream *stream, struct jm_job *job, size_t line)
{
    struct jm_error err = {0};

    if (!job->source && line) {
        stream->place.n = 0;
        jm_buf_puts(&stream->place, stream->in.name);
        jm_buf_putc(&stream->place, ':');
        jm_buf_int(&stream->place, (int64_t)line);
        job->source = jm_buf_cstr(&stream->place);
    }
    job->literal |= stream->source->literal || jm_job_is_copied(job);
    jm_patch_apply(&stream->patch, job, &stream->arena);
    const char *program = shipped_program(stream->source);
    if (program) /* only now, or --set InputSandbox would drop it */
        jm_list_add_once(&job->input_sandbox, &stream->arena, program);
    if ((job->literal || jm_job_check(job, &err) == 0) &&
        stream->each(job, &stream->arena, stream->context, &err) == 0)
        stream->stopped = jm_out_step() ? JM_IO : JM_OK;
    else if (err.status == JM_NO)
        say_job_fault(stream, job, line, err.message);
    else
        stream->stopped = jm_say_error(&err);
    jm_error_clear(&err);
    jm_arena_reset(&stream->arena);
}

/* Take the next record if it is a plain job; else nothing. */
static bool take_plain(struct stream *stream)
{
    size_t line = stream->in.line + 1;
    struct jm_job job;
    const char *end = jm_job_scan(&job, jm_input_pending(&stream->in).p, &stream->arena);

    if (!end || *end != '}')
        return false;
    jm_input_take_until(&stream->in, end + 1);
    deliver(stream, &job, line);
    return true;
}

static void read_records(struct stream *stream)
{
    struct jm_records records = {.in = &stream->in};
    struct jm_error err = {0};
    struct jm_job job;

    while (!stream->stopped && jm_records_find(&records)) {
        json_t *record = take_plain(stream) ? NULL : jm_records_next_of(&records, "job");
        if (record && jm_job_from_record(&job, record, &stream->arena, &err) == 0)
            deliver(stream, &job, records.line);
        else if (record)
            jm_input_fault(&stream->in, records.line, 0, "%s", err.message);
        json_decref(record);
        jm_arena_reset(&stream->arena);
    }
    jm_error_clear(&err);
}

/* Go through SOURCE's findings from *SEEN on. Return whether there is still a job. */
static bool take_findings(struct stream *stream, const struct jm_source *source, size_t *seen)
{
    bool sound = true;

    for (; *seen < source->finding_count; ++*seen) {
        const struct jm_finding *finding = &source->findings[*seen];

        if (jm_finding_stops_reading(source, finding, &stream->source->overrides.ignored)) {
            /* Finding a position is slow, so that is done only for a message that is shown. */
            bool shown = stream->in.faults < JM_MAX_MESSAGES;
            struct jm_position at =
                jm_source_position(source, shown ? finding->span.p : source->text.p);

            jm_input_fault(&stream->in, at.line, at.column, "%s",
                           jm_finding_sentence(finding, source->arena));
            sound = false;
        } else if (finding->effect == JM_REPAIRED && !stream->source->literal) {
            stream->repairs++;
            jm_list_add_once(&stream->repaired, &stream->lasting, finding->rule->id);
        }
    }
    return sound;
}

static void read_piece(struct stream *stream, const struct jm_language *language,
                       struct jm_reader *reader, struct jm_source *source)
{
    size_t seen = 0, line = source->line;
    struct jm_job job;

    if (source->opening)
        line += jm_str_lines(jm_str_range(source->text.p, source->opening));
    while (!stream->stopped && language->next_job(reader, &job, &stream->arena) &&
           take_findings(stream, source, &seen)) {
        for (size_t i = 0; i < source->suppression_count; i++) {
            const struct jm_suppression *comment = &source->suppressions[i];

            if (comment->field)
                jm_job_lift(&job, &stream->arena, comment->field,
                            jm_arena_copy(&stream->arena, comment->rule));
        }
        deliver(stream, &job, line);
        source->repeating = true;
    }
    take_findings(stream, source, &seen);
    jm_arena_reset(&stream->arena);
}

static void read_pieces(struct stream *stream, const struct jm_language *language)
{
    struct jm_reader reader = {&stream->in, stream->source->version, stream->source->literal,
                               &stream->patch};

    for (struct jm_source *source; !stream->stopped && (source = language->next(&reader));)
        read_piece(stream, language, &reader, source);
    jm_list_sort(&stream->repaired);
    if (stream->repairs)
        jm_say("%s: read with %zu repair%s (%s); jm-jdl-lint shows them", stream->in.name,
               stream->repairs, jm_plural(stream->repairs),
               jm_list_join(&stream->repaired, &stream->arena, ", "));
    stream->repairs = 0;
    stream->repaired = (struct jm_list){0};
    jm_arena_release(&reader.arena);
}

static void take_waiting(void *context, struct jm_job *job, size_t line)
{
    struct stream *stream = context;

    if (stream->stopped)
        jm_input_abandon(&stream->in);
    else
        deliver(stream, job, line);
}

/* False, with nothing taken, unless the input lists jobs that wait. */
static bool read_backlog(struct stream *stream)
{
    const struct jm_job_source *source = stream->source;
    const struct jm_backlog_reader *const *each = source->backlogs;

    while (each && *each && !(*each)->begins(&stream->in))
        each++;
    if (!each || !*each)
        return false;
    const char *refusal = (*each)->refusal ? (*each)->refusal(&stream->in, source->version) : NULL;
    if (refusal)
        jm_input_fault(&stream->in, 0, 0, "%s", refusal);
    else
        (*each)->read(&stream->in, &stream->arena, take_waiting, stream);
    if (source->found_backlog)
        *source->found_backlog = true;
    return true;
}

/* The first bytes of IN. A lone bracket does not tell records from JDL, so read on after one. */
static struct jm_str peek_past_bracket(struct jm_input *in)
{
    for (;;) {
        struct jm_str start = jm_str_trim(jm_input_peek(in, 2));
        bool is_bracket = jm_str_is(start, "[") || jm_str_is(start, "{");
        if (!is_bracket || !jm_input_more(in, JM_MAX_ITEM_BYTES, "blank space"))
            return jm_input_peek(in, 2);
    }
}

static void read_descriptions(struct stream *stream, bool is_stdin)
{
    const struct jm_job_source *source = stream->source;
    struct jm_str start = peek_past_bracket(&stream->in);
    const char *refusal = source->refusal ? source->refusal(start) : NULL;

    if (refusal) {
        jm_input_fault(&stream->in, 0, 0, "%s", refusal);
        return;
    }
    const struct jm_language *language = jm_language_of_input(source->languages, &stream->in);
    start = jm_input_peek(&stream->in, 2);
    if (!language->begins && jm_records_begin(start))
        read_records(stream);
    else if (start.n || !is_stdin) /* an empty pipe holds no job, and is no fault */
        read_pieces(stream, language);
}

static enum jm_status read_file(struct stream *stream, const char *path)
{
    if (stream->source->text.p)
        jm_input_open_text(&stream->in, "the server's reply", stream->source->text);
    else
        jm_input_open(&stream->in, path, stream->source->relay_faults ? jm_record_error : NULL);
    if (!read_backlog(stream))
        read_descriptions(stream, strcmp(path, "-") == 0);
    return jm_input_close(&stream->in);
}

/* Make JOB run WORDS as they are. A relative path is shipped; a bare name is left to PATH. */
static void describe_command(struct jm_job *job, const struct jm_list *words,
                             const struct jm_job_source *source, struct jm_arena *arena)
{
    const char *program = words->items[0];

    job->name = jm_base_name(program);
    job->executable = program;
    if (shipped_program(source))
        job->executable = job->name;
    job->arguments = jm_job_arguments(words->items + 1, words->count - 1, arena);
}

static const char *with_line(const char *text, struct jm_str line, struct jm_arena *arena)
{
    struct jm_buf filled = {0};

    for (const char *c = text; *c; c++) {
        bool is_escaped = strncmp(c, "%%s", 3) == 0;
        if (is_escaped || strncmp(c, "%s", 2) == 0) {
            jm_buf_add(&filled, is_escaped ? jm_str_of("%s") : line);
            c += 1 + is_escaped;
        } else {
            jm_buf_putc(&filled, *c);
        }
    }
    text = jm_arena_copy(arena, jm_buf_str(&filled));
    jm_buf_release(&filled);
    return text;
}

/* One job of the command for each line that is not blank. */
static enum jm_status read_each(struct stream *stream)
{
    const struct jm_list *command = &stream->source->command;
    const char *name = stream->source->overrides.name;
    struct jm_job job;

    jm_input_open(&stream->in, stream->source->each, NULL);
    for (struct jm_str line; !stream->stopped && jm_input_line(&stream->in, &line);) {
        struct jm_list words = {0};
        if (!(line = jm_str_trim(line)).n)
            continue;
        jm_list_add(&words, &stream->arena, command->items[0]);
        for (size_t i = 1; i < command->count; i++)
            jm_list_add(&words, &stream->arena, with_line(command->items[i], line, &stream->arena));
        jm_job_init(&job);
        describe_command(&job, &words, stream->source, &stream->arena);
        if (name)
            stream->patch.job.name = with_line(name, line, &stream->arena);
        deliver(stream, &job, stream->in.line);
    }
    return jm_input_close(&stream->in);
}

static enum jm_status read_options(struct stream *stream)
{
    struct jm_job job;

    jm_job_init(&job);
    if (stream->source->command.count)
        describe_command(&job, &stream->source->command, stream->source, &stream->arena);
    jm_input_open_text(&stream->in, "the command line", jm_str_of(""));
    stream->in.relay = stream->source->relay_faults ? jm_record_error : NULL;
    deliver(stream, &job, 0);
    return jm_input_close(&stream->in);
}

enum jm_status jm_jobs_read(const struct jm_job_source *source, jm_job_fn *each, void *context)
{
    struct stream stream = {source, each, context};
    struct jm_error err = {0};
    enum jm_status status = JM_OK;

    if (jm_patch_prepare(&stream.patch, &source->overrides, source->version, &stream.lasting,
                         &err) < 0)
        status = jm_say_error(&err);
    else if (source->each)
        status = read_each(&stream);
    else if (source->is_new || source->command.count)
        status = read_options(&stream);
    else if (!source->files.count)
        status = read_file(&stream, "-");
    for (size_t i = 0; i < source->files.count && status != JM_USAGE && !stream.stopped; i++)
        status = jm_worse(status, read_file(&stream, source->files.items[i]));
    jm_buf_release(&stream.place);
    jm_arena_release(&stream.arena);
    jm_arena_release(&stream.lasting);
    return jm_worse(status, stream.stopped);
}
