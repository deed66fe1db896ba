/* Which lines of a script its scheduler reads, and those that only look as if it did. */
#include "script/script.h"

/* Directives that came too late, with no command between them. */
struct late_run {
    struct jm_str first, lines;
    size_t count;
};

struct walk {
    struct jm_script *script;
    struct jm_lines lines;
    struct jm_str stop; /* the first command */
    bool hides_late; /* late directives need no message: that command has one, or exit has come */
    bool continues;  /* the last directive ended in a backslash */
    struct late_run late;
    struct jm_str *spaced; /* the lines that are JM_SPACED */
    size_t spaced_count;
};

/* TEXT with each line end made a line feed. */
static const char *with_line_feeds(struct jm_str text, bool lone_returns, struct jm_arena *arena)
{
    char *copy = jm_arena_alloc(arena, text.n + 1), *to = copy;

    for (size_t i = 0; i < text.n; i++) {
        while (text.p[i] == '\n' && to > copy && to[-1] == '\r')
            to--;
        *to++ = lone_returns && text.p[i] == '\r' ? '\n' : text.p[i];
    }
    *to = '\0';
    return copy;
}

static void check_line_ends(struct jm_script *script)
{
    bool lone_returns = !jm_str_chr(script->body, '\n');
    const char *first = jm_str_find(script->body, lone_returns ? "\r" : "\r\n");

    if (!first)
        return;
    bool is_refused = script->dialect->is_strict && !lone_returns;
    struct jm_finding *finding =
        jm_flag(&script->source, JM_RULE_DOS_LINE_ENDS, (struct jm_str){first, 0},
                "the script has %s line ends, which %s", lone_returns ? "old Mac" : "DOS",
                is_refused ? "the scheduler refuses" : "break its commands");
    finding->help = "save it with Unix line ends (LF)";
    jm_finding_fix(finding, script->body,
                   with_line_feeds(script->body, lone_returns, script->source.arena));
}

static void check_interpreter(struct jm_script *script)
{
    struct jm_str text = jm_skip_blanks(script->body), rest = script->body, line = rest;

    if (jm_str_starts(script->body, "#!"))
        return;
    jm_jobfile_line(&rest, &line);
    struct jm_finding *finding =
        jm_flag(&script->source, JM_RULE_SHEBANG, line,
                "%s refuses a script that does not begin with #!", script->dialect->program);
    if (jm_str_starts(text, "#!")) {
        finding->help = "nothing may stand before it, not even a space or an empty line";
        jm_finding_fix(finding, jm_str_range(script->body.p, text.p), "");
    } else {
        finding->help = "make #!/bin/bash the first line";
        if (!jm_str_find(text, "\n#!/"))
            jm_finding_guess(finding, (struct jm_str){script->body.p, 0}, "#!/bin/bash\n");
    }
}

static const char *right_mark(const struct jm_script *script)
{
    return jm_arena_printf(script->source.arena, "#%s", script->dialect->keyword);
}

static void flag_ignored(struct jm_script *script, enum jm_likeness likeness, struct jm_str mark)
{
    static const char *const reasons[] = {
        [JM_SPACED] = "something stands between the # and the word",
        [JM_INDENTED] = "it is indented",
        [JM_MISSPELT] = "its first word is misspelt, or not in capitals",
        [JM_UNMARKED] = "without a # it is a command",
    };
    const struct jm_dialect *dialect = script->dialect;
    bool is_certain = dialect->is_strict || likeness >= JM_MISSPELT;
    bool is_mistake = is_certain && likeness != JM_SPACED;
    struct jm_finding *finding = jm_flag(
        &script->source, is_mistake ? JM_RULE_IGNORED_DIRECTIVE : JM_RULE_DOUBTFUL_DIRECTIVE, mark,
        "%s %s this line: %s", dialect->program, is_certain ? "ignores" : "may ignore",
        reasons[likeness]);

    jm_finding_help(&script->source, finding,
                    "begin the line with #%s, or with ##%s to switch it off", dialect->keyword,
                    dialect->keyword);
    jm_finding_fix(finding, mark, right_mark(script))->unsafe = likeness == JM_SPACED;
}

/* A line whose option is also given properly was surely switched off on purpose. */
static void flag_spaced(struct walk *walk)
{
    struct jm_script *script = walk->script;
    struct jm_map given = {0};
    struct jm_str mark, option;

    for (size_t i = 0; walk->spaced_count && i < script->word_count; i++)
        *jm_map_slot(&given, script->source.arena,
                     jm_str_before(jm_str_of(script->words[i].text), '=')) = script;
    for (size_t i = 0; i < walk->spaced_count; i++) {
        jm_line_likeness(walk->spaced[i], script->dialect->keyword, &mark);
        struct jm_str rest = jm_str_after(walk->spaced[i], mark.n);
        if (jm_str_word(&rest, &option) && !jm_map_get(&given, jm_str_before(option, '=')))
            flag_ignored(script, JM_SPACED, mark);
    }
}

static void flag_late(struct walk *walk)
{
    struct jm_source *source = &walk->script->source;
    struct late_run late = walk->late;

    walk->late.count = 0;
    if (!late.count)
        return;
    const char *which = late.count == 1
                            ? "this directive"
                            : jm_arena_printf(source->arena, "these %zu directives", late.count);
    struct jm_finding *finding = jm_flag(source, JM_RULE_LATE_DIRECTIVE, late.first,
                                         "%s ignores %s: it stops reading at the first command",
                                         walk->script->dialect->program, which);
    jm_finding_help(source, finding, "directives go above '%s'",
                    jm_brief(jm_str_trim(walk->stop), source->arena));
    if (jm_str_ends(late.lines, "\n")) {
        jm_finding_guess(finding, (struct jm_str){walk->stop.p, 0},
                         jm_arena_copy(source->arena, late.lines));
        jm_finding_guess(finding, late.lines, "");
    }
}

static void add_late(struct walk *walk)
{
    if (!walk->late.count++)
        walk->late.first = walk->late.lines = walk->lines.line;
    walk->late.lines = jm_str_range(walk->late.lines.p, jm_str_end(walk->script->body));
    walk->late.lines.n -= walk->lines.rest.n;
}

/* A line that looks empty, or like a comment, may be a command to the scheduler. */
static bool flag_invisible_command(struct walk *walk)
{
    struct jm_str line = walk->lines.line, text = jm_skip_blanks(line);
    struct jm_str blanks = jm_str_range(line.p, text.p);

    if (!walk->script->dialect->is_strict || (text.n && text.p[0] != '#') ||
        jm_text_likeness(walk->lines.rest, walk->script->dialect->keyword) != JM_DIRECTIVE)
        return false;
    jm_finding_fix(jm_flag(&walk->script->source, JM_RULE_TYPOGRAPHIC, blanks,
                           "a no-break space makes this line a command, so the directives below "
                           "it are ignored"),
                   blanks, "")
        ->effect = JM_SUSPECT;
    return true;
}

static void pass_command(struct walk *walk, enum jm_likeness likeness)
{
    struct jm_str line = walk->lines.line;

    flag_late(walk);
    if (!walk->stop.p) {
        walk->stop = line;
        walk->script->commands = jm_str_range(line.p, jm_str_end(walk->script->body));
        walk->hides_late = likeness > JM_SPACED || flag_invisible_command(walk);
    }
    walk->hides_late |= jm_str_is(jm_leading_word(line), "exit");
}

static enum jm_likeness likeness_of(struct walk *walk, struct jm_str *mark)
{
    const struct jm_dialect *dialect = walk->script->dialect;
    struct jm_str line = walk->lines.line;

    if (!walk->stop.p && dialect->old_keyword &&
        jm_line_likeness(line, dialect->old_keyword, mark) == JM_DIRECTIVE) {
        struct jm_finding *finding =
            jm_flag(&walk->script->source, JM_RULE_OLD_DIRECTIVE, *mark,
                    "%s reads this line as a directive, and complains", dialect->program);

        jm_finding_help(&walk->script->source, finding,
                        "write #%s, or for a comment put a space after the #", dialect->keyword);
        if (jm_str_starts(jm_skip_blanks(jm_str_after(line, mark->n)), "-"))
            jm_finding_fix(finding, *mark, right_mark(walk->script));
        return JM_DIRECTIVE;
    }
    return jm_line_likeness(line, dialect->keyword, mark);
}

static void read_line(struct walk *walk)
{
    struct jm_script *script = walk->script;
    struct jm_str line = walk->lines.line, mark = {0};
    enum jm_likeness likeness = likeness_of(walk, &mark);
    struct jm_str more = jm_skip_blanks(jm_str_after(line, jm_str_starts(line, "#")));
    bool continues = walk->continues && jm_str_starts(more, "-");

    walk->continues = false;
    if (continues) {
        walk->continues = jm_script_split(script, more);
    } else if (likeness == JM_DIRECTIVE && !(walk->stop.p && script->dialect->is_strict)) {
        walk->continues = jm_script_split(script, jm_str_after(line, mark.n));
    } else if (likeness == JM_DIRECTIVE) {
        if (!walk->hides_late && walk->lines.kind == JM_LINE_COMMENT &&
            jm_str_starts(jm_skip_blanks(jm_str_after(line, mark.n)), "-"))
            add_late(walk);
    } else if (likeness == JM_SPACED && !walk->stop.p) {
        walk->spaced = jm_arena_grow(script->source.arena, walk->spaced, walk->spaced_count,
                                     sizeof *walk->spaced);
        walk->spaced[walk->spaced_count++] = line;
    } else if (likeness != JM_NO_DIRECTIVE && !walk->stop.p) {
        flag_ignored(script, likeness, mark);
    }
    if (walk->lines.kind == JM_LINE_COMMAND && !continues)
        pass_command(walk, likeness);
    else if (walk->lines.kind == JM_LINE_COMMENT)
        jm_jobfile_read_comment(&script->source, line, walk->lines.rest);
}

void jm_script_read_lines(struct jm_script *script)
{
    struct walk walk = {script, {script->body}};

    check_line_ends(script);
    if (script->dialect->is_strict)
        check_interpreter(script);
    while (!jm_script_is_too_large(script) && jm_lines_next(&walk.lines))
        if (walk.lines.kind != JM_LINE_HERE)
            read_line(&walk);
    if (jm_script_is_too_large(script)) {
        jm_flag(&script->source, JM_RULE_FILE_LIMIT, walk.lines.line,
                "the directives have more than the limit of %d words or faults",
                JM_MAX_SCRIPT_WORDS);
        script->word_count = 0;
    }
    flag_late(&walk);
    flag_spaced(&walk);
}
