/* The first pass: lines, conditions and includes. */
#include "systems/htcondor/submit_file.h"

#include <errno.h>
#include <sys/stat.h>

#include "base/file.h"

/* Of all the files that one submit file names. */
enum { MOST_NAMED_BYTES = 64 << 20 };

/* The oldest release that jm takes a pool to run. */
enum { OLDEST_MAJOR = 23 };

struct branch {
    bool is_taken, was_taken;
};

/* One text: the file, or one that it includes. */
struct parser {
    struct jm_sub_file *file;
    struct jm_str rest;
    const struct jm_sub_statement *include; /* the outermost; NULL in the file itself */
    int nesting;
    struct branch branches[JM_MAX_DEPTH];
    size_t depth;
};

static void parse_text(struct parser *parser);

void jm_sub_assign(struct jm_sub_file *file, struct jm_sub_statement *statement,
                   struct jm_sub_macro *macro)
{
    statement->macro = macro;
    statement->previous = macro->now;
    macro->now = statement;
    if (macro->is_assigned)
        return;
    macro->is_assigned = true;
    macro->command = jm_sub_command(jm_str_of(macro->name));
    file->assigned =
        jm_arena_grow(file->source.arena, file->assigned, file->assigned_count, sizeof(void *));
    file->assigned[file->assigned_count++] = macro;
}

struct jm_str jm_sub_read_named(struct jm_sub_file *file, struct jm_sub_statement *statement,
                                const char *path)
{
    struct jm_str text = {0};
    struct jm_buf read = {0};
    struct stat about;
    const char *why = NULL;

    if (stat(path, &about) < 0)
        why = strerror(errno);
    else if (!S_ISREG(about.st_mode))
        why = "it is not a plain file";
    else if ((file->named_bytes += (size_t)about.st_size) > MOST_NAMED_BYTES)
        why = "the files that this one names are larger than the limit of 64 MiB";
    else if (jm_file_read(path, &read) < 0)
        why = "it cannot be opened";
    else if (jm_str_chr(jm_buf_str(&read), '\0'))
        why = "it is not a text file";
    if (why) {
        struct jm_finding *finding =
            jm_sub_flag(file, statement, JM_RULE_MISSING_FILE, "cannot read '%s' from here: %s",
                        jm_brief(jm_str_of(path), file->source.arena), why);
        finding->severity = JM_ERROR;
        finding->effect = JM_UNREADABLE;
    } else {
        text = jm_arena_str(file->source.arena, jm_buf_str(&read));
    }
    jm_buf_release(&read);
    return text;
}

/* Take the next line that is no comment. */
static bool next_line(struct parser *parser, struct jm_str *line)
{
    while (jm_jobfile_line(&parser->rest, line)) {
        *line = jm_str_trim(*line);
        if (!jm_str_starts(*line, "#"))
            return true;
        if (!parser->include)
            jm_jobfile_read_comment(&parser->file->source, *line, parser->rest);
    }
    return false;
}

/* What the next line adds to one that ends in a backslash. Of a comment, condor_submit 23 takes the
 * last character, so only one that ends in a backslash too is harmless. */
static struct jm_str continuation(struct parser *parser)
{
    struct jm_str line = {parser->rest.p, 0};

    jm_jobfile_line(&parser->rest, &line);
    line = jm_str_trim(line);
    if (!jm_str_starts(line, "#"))
        return line;
    if (!jm_str_ends(line, "\\"))
        jm_flag(&parser->file->source, JM_RULE_TRAILING_COMMENT,
                parser->include ? parser->include->span : line,
                "a backslash continues the line above into this comment, whose last character "
                "joins the value")
            ->help = "move the comment, or end it with a backslash too";
    return jm_str_after(line, line.n - 1);
}

/* LINE, and those that a backslash joins to it. */
static struct jm_str join_lines(struct parser *parser, struct jm_str line)
{
    struct jm_buf joined = {0};

    if (!jm_str_ends(line, "\\"))
        return line;
    while (jm_str_ends(line, "\\")) {
        jm_buf_add(&joined, (struct jm_str){line.p, line.n - 1});
        line = continuation(parser);
    }
    jm_buf_add(&joined, line);
    line = jm_arena_str(parser->file->source.arena, jm_str_trim(jm_buf_str(&joined)));
    jm_buf_release(&joined);
    return line;
}

/* The lines of "name @=TAG", up to "@TAG". */
static struct jm_str take_block(struct parser *parser, struct jm_sub_statement *statement,
                                struct jm_str tag)
{
    struct jm_str block = {parser->rest.p, 0}, line;

    while (jm_jobfile_line(&parser->rest, &line)) {
        struct jm_str text = jm_str_trim(line);

        if (jm_str_starts(text, "@") && jm_str_same(jm_str_after(text, 1), tag))
            return jm_str_trim(block);
        block = jm_str_range(block.p, jm_str_end(line));
    }
    jm_sub_flag(parser->file, statement, JM_RULE_SUBMIT_SYNTAX,
                "this value begins with @=TAG, but no line @TAG ends it");
    return block;
}

static struct jm_str leading_name(struct jm_str line)
{
    size_t n = jm_str_starts(line, "+");

    while (n < line.n && (jm_is_word_character(line.p[n]) || line.p[n] == '.'))
        n++;
    return (struct jm_str){line.p, n};
}

static void flag_unknown(struct parser *parser, struct jm_sub_statement *statement,
                         const char *what)
{
    jm_sub_flag(parser->file, statement, JM_RULE_NOT_EVALUATED,
                "jm cannot work out this file's jobs, since %s", what);
    parser->file->uses_any = parser->file->is_partial = true;
}

/* 1 or 0 for "version OPERATOR NUMBER" if every release in use agrees; else -1. */
static int compare_version(struct jm_str test)
{
    size_t n = 0;
    int64_t major;

    while (n < test.n && strchr("<>=! ", test.p[n]))
        n++;
    if (!jm_str_int(jm_leading_number(jm_str_after(test, n)), &major) || major >= OLDEST_MAJOR)
        return -1;
    return test.p[0] == '>' || test.p[0] == '!';
}

static bool holds(struct parser *parser, struct jm_sub_statement *statement)
{
    struct jm_sub_file *file = parser->file;
    struct jm_str test = jm_str_trim(jm_str_of(jm_sub_expand(file, statement, file->source.arena)));
    bool negated = jm_str_starts(test, "!");
    double number;
    int truth = -1;

    test = jm_str_trim(jm_str_after(test, negated));
    struct jm_str word = jm_leading_word(test), rest = jm_str_trim(jm_str_after(test, word.n));
    if (jm_str_is_nocase(word, "defined") && !jm_str_chr(rest, '$')) {
        struct jm_sub_macro *macro = jm_sub_macro(file, rest);
        macro->is_used = true;
        truth = (macro->now && macro->now->text.n) || (rest.n && jm_str_chr(statement->text, '$'));
    } else if (jm_str_is_nocase(word, "version")) {
        truth = compare_version(rest);
    } else if (jm_str_is_nocase(test, "true") || jm_str_is_nocase(test, "yes")) {
        truth = 1;
    } else if (jm_str_is_nocase(test, "false") || jm_str_is_nocase(test, "no") || !test.n) {
        truth = 0;
    } else if (jm_str_double(test, &number)) {
        truth = number != 0;
    }
    if (truth < 0)
        flag_unknown(parser, statement,
                     "it evaluates no condition but true, false, numbers and "
                     "'defined NAME'");
    return truth >= 0 && truth != negated;
}

static bool is_active(const struct parser *parser, size_t depth)
{
    return !depth || parser->branches[depth - 1].is_taken;
}

/* False if WORD is no part of an if. */
static bool parse_branch(struct parser *parser, struct jm_sub_statement *statement,
                         struct jm_str word)
{
    bool opens = jm_str_is_nocase(word, "if"), closes = jm_str_is_nocase(word, "endif");
    bool is_else = jm_str_is_nocase(word, "else");

    if (!opens && !closes && !is_else && !jm_str_is_nocase(word, "elif"))
        return false;
    if (parser->depth == (opens ? JM_MAX_DEPTH : 0)) {
        jm_sub_flag(parser->file, statement, JM_RULE_SUBMIT_SYNTAX, "%s",
                    opens ? "conditions are nested more than 32 deep" : "no if is open here");
        parser->file->is_broken = true;
        return true;
    }
    if (closes) {
        parser->depth--;
        return true;
    }
    if (opens)
        parser->branches[parser->depth++] = (struct branch){0};
    struct branch *branch = &parser->branches[parser->depth - 1];
    branch->is_taken = is_active(parser, parser->depth - 1) && !branch->was_taken &&
                       (is_else || holds(parser, statement));
    branch->was_taken |= branch->is_taken;
    return true;
}

/* "include [ifexist] [command] : PATH" */
static void parse_include(struct parser *parser, struct jm_sub_statement *statement)
{
    struct jm_sub_file *file = parser->file;
    struct jm_str path = jm_str_of(jm_sub_expand(file, statement, file->source.arena)),
                  manner = path;

    jm_str_cut(&path, ':', &manner);
    path = jm_arena_str(file->source.arena, jm_str_trim(path));
    if (!path.n) {
        jm_sub_flag(file, statement, JM_RULE_SUBMIT_SYNTAX,
                    "include needs a file name; write include : FILE");
    } else if (jm_str_find(manner, "command") || jm_str_ends(path, "|")) {
        flag_unknown(parser, statement, "the file runs a command, which jm never does");
    } else if (jm_str_chr(path, '$')) {
        flag_unknown(parser, statement, "only condor_submit knows the name of this file");
    } else if (parser->nesting == JM_MAX_DEPTH) {
        jm_sub_flag(file, statement, JM_RULE_FILE_LIMIT, "includes are nested more than 32 deep");
        file->is_broken = true;
    } else if (!jm_str_find(manner, "ifexist") || stat(path.p, &(struct stat){0}) == 0) {
        struct parser inner = {file, jm_sub_read_named(file, statement, path.p),
                               parser->include ? parser->include : statement, parser->nesting + 1};
        if (!inner.rest.p)
            file->uses_any = file->is_partial = true;
        parse_text(&inner);
    }
}

static void keep(struct jm_sub_file *file, struct jm_sub_statement *statement)
{
    file->statements =
        jm_arena_grow(file->source.arena, file->statements, file->count, sizeof(void *));
    file->statements[file->count++] = statement;
}

static void parse_keyword(struct parser *parser, struct jm_sub_statement *statement,
                          struct jm_str word)
{
    struct jm_sub_file *file = parser->file;
    bool has_colon = jm_str_chr(statement->text, ':');

    if (jm_str_is_nocase(word, "queue")) {
        jm_sub_parse_queue(file, statement, &parser->rest);
        keep(file, statement);
    } else if (jm_str_is_nocase(word, "include")) {
        parse_include(parser, statement);
    } else if (has_colon && jm_str_is_nocase(word, "use")) {
        flag_unknown(parser, statement, "the pool's configuration defines this template");
    } else if (has_colon && jm_str_is_nocase(word, "error")) {
        jm_sub_flag(file, statement, JM_RULE_SUBMIT_SYNTAX,
                    "this error statement makes condor_submit refuse the file");
    } else if (!has_colon || !jm_str_is_nocase(word, "warning")) {
        jm_sub_flag(file, statement, JM_RULE_SUBMIT_SYNTAX, "condor_submit cannot read this line")
            ->help = "write NAME = VALUE, or begin a comment with #";
        file->is_partial = true;
    }
}

static void parse_line(struct parser *parser, struct jm_str first_line)
{
    struct jm_sub_file *file = parser->file;
    struct jm_sub_statement *statement = jm_arena_array(file->source.arena, 1, sizeof *statement);
    struct jm_str line = join_lines(parser, first_line), name = leading_name(line);
    struct jm_str rest = jm_str_trim(jm_str_after(line, name.n));
    bool is_block = jm_str_starts(rest, "@=");
    bool assigns = name.n && !jm_str_is(name, "+") && !jm_str_is_nocase(name, "queue") &&
                   (is_block || jm_str_starts(rest, "="));

    statement->span = parser->include ? parser->include->span : first_line;
    statement->name_span = parser->include ? (struct jm_str){0} : leading_name(first_line);
    statement->is_conditional = parser->include || parser->depth;
    statement->text = jm_str_trim(jm_str_after(rest, assigns ? 1 + (size_t)is_block : 0));
    if (assigns && is_block)
        statement->text = take_block(parser, statement, statement->text);
    jm_sub_mark_used(file, statement->text);
    if (++file->line_count > JM_MAX_STATEMENTS) {
        jm_sub_flag(file, statement, JM_RULE_FILE_LIMIT,
                    "the file has more than the limit of %d statements", JM_MAX_STATEMENTS);
        file->is_broken = true;
    }
    if ((!assigns && parse_branch(parser, statement, name)) || !is_active(parser, parser->depth))
        return;
    if (assigns) {
        jm_sub_assign(file, statement, jm_sub_macro(file, name));
        keep(file, statement);
    } else {
        parse_keyword(parser, statement, name);
    }
}

static void parse_text(struct parser *parser)
{
    for (struct jm_str line; !parser->file->is_broken && next_line(parser, &line);)
        if (line.n)
            parse_line(parser, line);
}

void jm_sub_parse(struct jm_sub_file *file, struct jm_str body)
{
    parse_text(&(struct parser){file, body});
}
