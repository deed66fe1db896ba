#include "lint/lint.h"

#include <unistd.h>

#include "base/file.h"
#include "base/out.h"
#include "finding/report.h"
#include "systems/system.h"

/* One fix can uncover or block another, so they go in rounds; this is far more than any needs. */
enum { MOST_ROUNDS = 100 };

struct run {
    const struct jm_lint_options *options;
    struct jm_buf *report; /* standard error's, if standard output gets a file */
    size_t files, jobs, fixed, fixable, guessable, hidden;
    size_t findings[JM_SEVERITY_COUNT];
    bool has_jdl;
    enum jm_status status; /* the worst from reading files and writing them */
};

/* How far into a file the linter is. With --fix, lines are those of the fixed text. */
struct progress {
    const char *name;
    const struct jm_language *language;
    size_t line, parsed;             /* the lines and pieces so far */
    size_t shown[JM_SEVERITY_COUNT]; /* apart, so that notes cannot crowd out an error */
};

/* One pass over an input. */
struct pass {
    const struct jm_lint_options *options;
    const struct jm_language *language;
    struct jm_reader reader;
    struct jm_arena scratch;
    size_t jobs; /* of the last piece */
};

/* An input that no language can lint is read as JDL, whose parser says what it is. */
static struct progress start_file(struct jm_input *in)
{
    const struct jm_language *language = jm_language_of_input(jm_system_languages(), in);

    if (!language->lint)
        language = jm_language_of(jm_system_languages(), jm_str_of(""));
    return (struct progress){in->name, language};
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
    pass->jobs = pass->language->lint(&pass->reader, pass->options->site, &pass->scratch);
    if (pass->options->partitions)
        jm_lint_fit(pass->options->partitions, pass->language, &pass->reader, source,
                    &pass->scratch);
    jm_source_filter(source, jm_system_rules(), &pass->options->ignored);
    return source;
}

/* Count and show the findings of SOURCE, which PASS has just given. */
static void report(struct run *run, struct progress *progress, const struct pass *pass,
                   const struct jm_source *source)
{
    for (size_t i = 0; i < source->finding_count; i++) {
        const struct jm_finding *finding = &source->findings[i];

        run->findings[finding->severity]++;
        run->fixable += finding->edit_count && !finding->unsafe;
        run->guessable += finding->edit_count && finding->unsafe;
        if (progress->shown[finding->severity]++ < JM_MAX_MESSAGES)
            jm_report_finding(run->report, &run->options->output, progress->name, source, finding);
        else
            run->hidden++;
    }
    run->jobs += pass->jobs;
    run->has_jdl |= !progress->language->begins;
    progress->parsed++;
}

static void report_input(struct run *run, struct jm_input *in)
{
    struct progress progress = start_file(in);
    struct pass pass = start_pass(run->options, in, &progress);

    for (struct jm_source *source; (source = next_linted(&pass)); jm_out_step())
        report(run, &progress, &pass, source);
}

/* Make one round of fixes in TEXT, and return how many there were. The round that has none, or
 * that IS_LAST and so may make none, reports on TEXT. */
static size_t fix_round(struct run *run, struct progress *progress, struct jm_buf *text,
                        bool is_last)
{
    struct jm_buf draft = {0};
    struct run run_after = *run;
    struct progress progress_after = *progress;
    struct jm_input in;
    size_t fixed = 0;

    run_after.report = &draft;
    jm_input_open_text(&in, progress->name, jm_buf_str(text));
    struct pass pass = start_pass(run->options, &in, progress);
    text->n = 0;
    for (struct jm_source *source; (source = next_linted(&pass));) {
        if (is_last)
            jm_buf_add(text, source->text);
        else
            fixed += jm_source_fix(source, run->options->unsafe_fixes, text);
        if (!fixed)
            report(&run_after, &progress_after, &pass, source);
    }
    if (!fixed) {
        jm_buf_add(run->report, jm_buf_str(&draft));
        run_after.report = run->report;
        *run = run_after;
        *progress = progress_after;
    }
    run->status = jm_worse(run->status, jm_input_close(&in));
    jm_buf_release(&draft);
    return fixed;
}

/* Add the fixed text of IN to NEW, and report on it; add what was read to OLD, unless that is NULL.
 * Only a piece that was changed is read again. Return how many findings were fixed. */
static size_t fix_input(struct run *run, struct jm_input *in, struct jm_buf *old,
                        struct jm_buf *new)
{
    struct progress progress = start_file(in);
    struct pass pass = start_pass(run->options, in, &progress);
    struct jm_buf piece = {0};
    size_t total = 0;

    for (struct jm_source *source; (source = next_linted(&pass)); jm_out_step()) {
        if (old)
            jm_buf_add(old, source->text);
        piece.n = 0;
        size_t fixed = jm_source_fix(source, run->options->unsafe_fixes, &piece);
        if (!fixed) {
            source->line = progress.line + 1;
            report(run, &progress, &pass, source);
        }
        for (int round = 1; fixed; round++) {
            total += fixed;
            fixed = fix_round(run, &progress, &piece, round == MOST_ROUNDS);
        }
        jm_buf_add(new, jm_buf_str(&piece));
        progress.line += jm_str_lines(jm_buf_str(&piece));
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
static void rewrite(struct run *run, const char *path, struct jm_input *in)
{
    const struct jm_lint_options *options = run->options;
    bool compares = options->mode == JM_LINT_DIFF, streams = !compares && strcmp(path, "-") == 0;
    struct jm_buf old = {0}, new = {0};
    struct jm_error err = {0};
    struct stat seen = {0};

    fstat(in->fd, &seen);
    size_t count = fix_input(run, in, compares ? &old : NULL, streams ? &jm_out : &new);
    if (in->broken)
        count = 0;
    if (count && compares)
        jm_print_diff(in->name, jm_buf_str(&old), jm_buf_str(&new), options->output.terminal,
                      options->output.color, &err);
    else if (count && !streams)
        jm_file_rewrite(path, &seen, jm_buf_str(&new), &err);
    if (err.status)
        run->status = jm_worse(run->status, jm_say_error(&err));
    else
        run->fixed += count;
    jm_buf_release(&old);
    jm_buf_release(&new);
}

static void lint_file(struct run *run, const char *path)
{
    struct jm_input in;

    jm_input_open(&in, path, NULL);
    if (strcmp(path, "-") == 0 && run->options->stdin_name)
        in.name = run->options->stdin_name;
    if (run->options->mode == JM_LINT_REPORT)
        report_input(run, &in);
    else
        rewrite(run, path, &in);
    run->files += !in.broken;
    run->status = jm_worse(run->status, jm_input_close(&in));
}

static void add_count(struct jm_list *parts, struct jm_arena *arena, size_t count, const char *what)
{
    if (count)
        jm_list_add(parts, arena, jm_arena_printf(arena, "%zu %s", count, what));
}

static void summarise(const struct run *run)
{
    const struct jm_lint_options *options = run->options;
    struct jm_arena arena = {0};
    struct jm_list found = {0}, parts = {0};

    for (int severity = JM_ERROR; severity >= JM_NOTE; severity--) {
        size_t count = run->findings[severity];

        add_count(&found, &arena, count,
                  jm_arena_printf(&arena, "%s%s", jm_severity_names[severity], jm_plural(count)));
    }
    jm_list_add(&parts, &arena, found.count ? jm_list_join(&found, &arena, ", ") : "no findings");
    add_count(&parts, &arena, run->hidden, "not shown");
    add_count(&parts, &arena, run->fixed, options->mode == JM_LINT_FIX ? "fixed" : "to fix");
    add_count(&parts, &arena, run->fixable, "for --fix");
    add_count(&parts, &arena, run->guessable, "for --fix --unsafe-fixes");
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

    if (!files->count)
        lint_file(&run, "-");
    for (size_t i = 0; i < files->count; i++)
        lint_file(&run, files->items[i]);
    if (is_text && run.files)
        summarise(&run);
    else if (run.hidden)
        jm_say("%zu more findings are not shown", run.hidden);
    jm_out_flush();
    jm_write_all(STDERR_FILENO, jm_buf_str(&aside));
    jm_buf_release(&aside);
    bool failed = run.findings[JM_ERROR] || (options->strict && run.findings[JM_WARNING]) ||
                  (options->mode == JM_LINT_DIFF && run.fixed);
    return jm_worse(run.status, failed ? JM_NO : JM_OK);
}
