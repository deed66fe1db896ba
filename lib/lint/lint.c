#include "lint/lint.h"

#include <unistd.h>

#include "base/file.h"
#include "base/out.h"
#include "finding/report.h"
#include "systems/system.h"

/* One fix can uncover or block another, so they go in rounds; this is far more than any needs. */
enum { MOST_ROUNDS = 100, PIECE_BYTES = 1 << 16 };

struct run {
    const struct jm_lint_options *options;
    struct jm_buf *report; /* standard error's, if standard output gets a file */
    size_t files, jobs, fixed, fixable, guessable, hidden;
    size_t findings[JM_SEVERITY_COUNT];
    bool has_jdl;
};

/* How far into a file the linter is. A file that is being fixed comes in pieces. */
struct progress {
    const struct jm_language *language;
    size_t line, parsed;
    size_t shown[JM_SEVERITY_COUNT]; /* apart, so that notes cannot crowd out an error */
};

/* One pass over an input. */
struct pass {
    const struct jm_lint_options *options;
    const struct jm_language *language;
    struct jm_reader reader;
    struct jm_arena scratch;
    size_t jobs;
};

/* An input that no language can lint is left to the usual one, which says what it is. */
static struct progress start_file(struct jm_input *in)
{
    const struct jm_language *language = jm_language_of_input(jm_system_languages(), in);

    return (struct progress){language->lint ? language
                                            : jm_language_of(jm_system_languages(), jm_str_of(""))};
}

static struct pass start_pass(const struct jm_lint_options *options, struct jm_input *in,
                              const struct progress *before)
{
    in->line = before->line;
    return (struct pass){
        options, before->language, {in, options->version, .count = before->parsed}};
}

/* The next piece, with the findings that count; NULL, having released PASS, at the end. */
static struct jm_source *next_linted(struct pass *pass)
{
    struct jm_source *source = pass->language->next(&pass->reader);

    if (!source) {
        jm_arena_release(&pass->reader.arena);
        jm_arena_release(&pass->scratch);
        return NULL;
    }
    pass->jobs += pass->language->lint(&pass->reader, pass->options->site, &pass->scratch);
    if (pass->options->partitions)
        jm_lint_fit(pass->options->partitions, pass->language, &pass->reader, source,
                    &pass->scratch);
    jm_source_filter(source, jm_system_rules(), &pass->options->ignored);
    return source;
}

static size_t fix_piece(const struct jm_lint_options *options, const char *name,
                        const struct progress *before, struct jm_buf *text)
{
    size_t total = 0, fixed = 1;

    for (int round = 0; fixed && round < MOST_ROUNDS; round++, total += fixed) {
        struct jm_input in;
        jm_input_open_text(&in, name, jm_buf_str(text));
        struct pass pass = start_pass(options, &in, before);
        text->n = fixed = 0;
        for (struct jm_source *source; (source = next_linted(&pass));)
            fixed += jm_source_fix(source, options->unsafe_fixes, text);
        jm_input_close(&in);
    }
    return total;
}

static void report(struct run *run, struct jm_input *in, struct progress *progress)
{
    struct pass pass = start_pass(run->options, in, progress);

    for (struct jm_source *source; (source = next_linted(&pass)); jm_out_step()) {
        for (size_t i = 0; i < source->finding_count; i++) {
            const struct jm_finding *finding = &source->findings[i];
            run->findings[finding->severity]++;
            run->fixable += finding->edit_count && !finding->unsafe;
            run->guessable += finding->edit_count && finding->unsafe;
            if (progress->shown[finding->severity]++ < JM_MAX_MESSAGES)
                jm_report_finding(run->report, &run->options->output, in->name, source, finding);
            else
                run->hidden++;
        }
    }
    run->jobs += pass.jobs;
    run->has_jdl |= !progress->language->begins;
    progress->line = in->line;
    progress->parsed = pass.reader.count;
}

/* Add the fixed text of IN to NEW, and report on it; add what was read to OLD, unless that is NULL.
 * Return how many findings were fixed. */
static size_t fix_input(struct run *run, struct jm_input *in, struct jm_buf *old,
                        struct jm_buf *new)
{
    struct progress progress = start_file(in);
    struct pass pass = start_pass(run->options, in, &progress);
    struct jm_buf piece = {0};
    size_t total = 0, fixed = 0;

    for (bool more = true; more;) {
        struct jm_source *source = next_linted(&pass);
        struct jm_input result;
        if (source && old)
            jm_buf_add(old, source->text);
        if (source)
            fixed += jm_source_fix(source, run->options->unsafe_fixes, &piece);
        more = source != NULL;
        if (more ? piece.n < PIECE_BYTES : in->broken)
            continue;
        total += fixed ? fixed + fix_piece(run->options, in->name, &progress, &piece) : 0;
        jm_buf_add(new, jm_buf_str(&piece));
        jm_input_open_text(&result, in->name, jm_buf_str(&piece));
        report(run, &result, &progress);
        in->status = jm_worse(in->status, jm_input_close(&result));
        piece.n = fixed = 0;
    }
    jm_buf_release(&piece);
    return total;
}

size_t jm_lint_fix(const struct jm_lint_options *options, const char *name, struct jm_buf *text)
{
    struct jm_buf unread = {0};
    struct jm_input in;

    jm_input_open_text(&in, name, jm_buf_str(text));
    text->n = 0;
    size_t count = fix_input(&(struct run){options, &unread}, &in, NULL, text);
    jm_input_close(&in);
    jm_buf_release(&unread);
    return count;
}

/* Fix or compare the file PATH, which IN reads. */
static enum jm_status rewrite(struct run *run, const char *path, struct jm_input *in)
{
    const struct jm_lint_options *options = run->options;
    bool compares = options->mode == JM_LINT_DIFF, streams = !compares && strcmp(path, "-") == 0;
    struct jm_buf old = {0}, new = {0};
    struct jm_error err = {0};
    struct stat seen = {0};

    fstat(in->fd, &seen);
    size_t count = fix_input(run, in, compares ? &old : NULL, streams ? &jm_out : &new);
    count = in->broken ? 0 : count;
    if (count && compares)
        jm_print_diff(in->name, jm_buf_str(&old), jm_buf_str(&new), options->output.terminal,
                      options->output.color, &err);
    else if (count && !streams)
        jm_file_rewrite(path, &seen, jm_buf_str(&new), &err);
    run->fixed += err.status ? 0 : count;
    jm_buf_release(&old);
    jm_buf_release(&new);
    return err.status ? jm_say_error(&err) : JM_OK;
}

static enum jm_status lint_file(struct run *run, const char *path)
{
    enum jm_status status = JM_OK;
    struct jm_input in;

    jm_input_open(&in, path, NULL);
    if (strcmp(path, "-") == 0 && run->options->stdin_name)
        in.name = run->options->stdin_name;
    if (run->options->mode == JM_LINT_REPORT) {
        struct progress progress = start_file(&in);
        report(run, &in, &progress);
    } else {
        status = rewrite(run, path, &in);
    }
    run->files += !in.broken;
    return jm_worse(status, jm_input_close(&in));
}

static void add_count(struct jm_list *parts, struct jm_arena *arena, size_t count, const char *noun,
                      const char *rest)
{
    if (count)
        jm_list_add(parts, arena,
                    jm_arena_printf(arena, "%zu%s%s%s%s", count, *noun ? " " : "", noun,
                                    *noun ? jm_plural(count) : "", rest));
}

static void summarise(const struct run *run)
{
    const struct jm_lint_options *options = run->options;
    struct jm_arena arena = {0};
    struct jm_list found = {0}, parts = {0};
    size_t total = run->findings[JM_ERROR] + run->findings[JM_WARNING] + run->findings[JM_NOTE];

    for (int severity = JM_ERROR; severity >= JM_NOTE; severity--)
        add_count(&found, &arena, run->findings[severity], jm_severity_names[severity], "");
    jm_list_add(&parts, &arena, total ? jm_list_join(&found, &arena, ", ") : "no findings");
    add_count(&parts, &arena, run->hidden, "", " not shown");
    add_count(&parts, &arena, run->fixed, "", options->mode == JM_LINT_FIX ? " fixed" : " to fix");
    add_count(&parts, &arena, run->fixable, "", " for --fix");
    add_count(&parts, &arena, run->guessable, "", " for --fix --unsafe-fixes");
    jm_buf_printf(run->report, "%zu file%s, %zu job%s", run->files, jm_plural(run->files),
                  run->jobs, jm_plural(run->jobs));
    if (run->has_jdl)
        jm_buf_printf(
            run->report, ", as DIRAC %d%s", options->version.major ? options->version.major : 9,
            options->version.memory != options->version.major ? " with the memory of 8" : "");
    jm_buf_printf(run->report, ": %s\n", jm_list_join(&parts, &arena, "; "));
    jm_arena_release(&arena);
}

enum jm_status jm_lint_files(const struct jm_lint_options *options, const struct jm_list *files)
{
    bool prints_files =
        options->mode == JM_LINT_DIFF ||
        (options->mode == JM_LINT_FIX && (!files->count || jm_list_has(files, "-")));
    bool is_text =
        options->output.format == JM_FORMAT_AUTO || options->output.format == JM_FORMAT_TEXT;
    struct jm_buf aside = {0};
    struct run run = {options, prints_files ? &aside : &jm_out};
    enum jm_status status = JM_OK;

    for (size_t i = 0; i < JM_MAX(files->count, 1); i++)
        status = jm_worse(status, lint_file(&run, files->count ? files->items[i] : "-"));
    if (is_text && run.files)
        summarise(&run);
    else if (run.hidden)
        jm_say("%zu more findings are not shown", run.hidden);
    jm_out_flush();
    jm_write_all(STDERR_FILENO, jm_buf_str(&aside));
    jm_buf_release(&aside);
    bool failed = run.findings[JM_ERROR] || (options->strict && run.findings[JM_WARNING]) ||
                  (options->mode == JM_LINT_DIFF && run.fixed);
    return jm_worse(status, failed ? JM_NO : JM_OK);
}
