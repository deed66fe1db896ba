/* Expanding $(NAME), $(NAME:DEFAULT) and $FUNCTION(NAME). */
#include "systems/htcondor/submit_file.h"

/* A reference counts as this many bytes of work, so that empty macros cannot multiply for free. */
enum { MOST_NESTED = 1000, REFERENCE_COST = 16 };

/* What condor_submit or the pool's configuration defines, and so stays as written. */
static const char *deferred[] = {
    "Cluster",       "ClusterId",     "JobId",          "Node",
    "DOLLAR",        "SUBMIT_TIME",   "YEAR",           "MONTH",
    "DAY",           "ARCH",          "OPSYS",          "OPSYSANDVER",
    "OPSYSMAJORVER", "OPSYSVER",      "IsLinux",        "IsWindows",
    "SPOOL",         "HOSTNAME",      "FULL_HOSTNAME",  "USERNAME",
    "UID_DOMAIN",    "CondorVersion", "CondorPlatform", "CondorScratchDir",
};

static const char *const counters[] = {"Process", "ProcId", "Step", "Row", "ItemIndex"};

struct expander {
    struct jm_sub_file *file;
    struct jm_arena *arena;
    struct jm_buf out;
    int depth;
};

static void expand_text(struct expander *expander, struct jm_sub_statement *statement,
                        struct jm_str text);

static void give_up(struct expander *expander, struct jm_sub_statement *statement, const char *why)
{
    if (!expander->file->is_broken)
        jm_sub_flag(expander->file, statement, JM_RULE_ENDLESS_MACRO, "this line %s", why);
    expander->file->is_broken = true;
}

/* Take what was added to the output since it had START bytes. */
static struct jm_str take_back(struct expander *expander, size_t start)
{
    struct jm_str text =
        jm_arena_str(expander->arena, jm_str_after(jm_buf_str(&expander->out), start));

    expander->out.n = start;
    return text;
}

static struct jm_str expand_apart(struct expander *expander, struct jm_sub_statement *statement,
                                  struct jm_str text)
{
    size_t start = expander->out.n;

    if (!jm_str_chr(text, '$'))
        return text;
    expand_text(expander, statement, text);
    return take_back(expander, start);
}

static bool is_among(struct jm_str name, const char *const *names, size_t count)
{
    while (count && !jm_str_is_nocase(name, names[count - 1]))
        count--;
    return count > 0;
}

static bool add_counter(struct expander *expander, struct jm_str name)
{
    const struct jm_sub_file *file = expander->file;
    const int64_t values[] = {file->process, file->process, file->step, file->row, file->row};

    for (size_t i = 0; i < JM_LENGTH(counters); i++) {
        if (jm_str_is_nocase(name, counters[i])) {
            jm_buf_int(&expander->out, values[i]);
            return true;
        }
    }
    return false;
}

/* Add the value of NAME as STATEMENT sees it; false if it has none. */
static bool add_value(struct expander *expander, struct jm_sub_statement *statement,
                      struct jm_str name)
{
    const struct jm_sub_macro *macro = jm_map_get(&expander->file->macros, name);
    struct jm_sub_statement *value = macro ? macro->now : NULL;
    const char *path = jm_jobfile_path(expander->file->reader);

    if (macro && macro == statement->macro) /* "a = $(a) more" adds to what a was */
        value = statement->previous;
    if (!(value && value->is_item) && add_counter(expander, name))
        return true;
    if (value && value->is_expanding) {
        give_up(expander, statement, "refers to a macro that leads back to it");
    } else if (value) {
        value->is_expanding = true;
        expand_text(expander, value, value->text);
        value->is_expanding = false;
    } else if (jm_str_is_nocase(name, "SUBMIT_FILE")) {
        jm_buf_puts(&expander->out, path ? path : "");
    } else if (is_among(name, deferred, JM_LENGTH(deferred))) {
        jm_buf_printf(&expander->out, "$(%.*s)", JM_STR_ARG(name));
    } else {
        return macro && macro == statement->macro;
    }
    return true;
}

static const char *meant_macro(struct jm_sub_file *file, struct jm_str name)
{
    struct jm_list *names = &file->macro_names;

    if (!names->count) {
        for (size_t i = 0; i < JM_LENGTH(counters); i++)
            jm_list_add(names, file->source.arena, counters[i]);
        jm_list_add_all(names, file->source.arena, (const char *[]){"Cluster", "ClusterId", NULL});
        for (size_t i = 0; i < file->assigned_count; i++)
            if (!file->assigned[i]->command)
                jm_list_add(names, file->source.arena, file->assigned[i]->name);
    }
    /* arg2 beside arg1 is not a typo. */
    const char *meant =
        jm_is_digit(name.p[name.n - 1]) ? NULL : jm_jobfile_nearest(&file->source, names, name);
    return meant && !jm_str_is_nocase(name, meant) ? meant : NULL;
}

static void flag_undefined(struct jm_sub_file *file, struct jm_sub_statement *statement,
                           struct jm_str name)
{
    if (statement->lacks_macro || file->is_partial)
        return;
    statement->lacks_macro = true;
    const char *meant = meant_macro(file, name);
    bool is_written = jm_sub_is_written(file, name);
    struct jm_finding *finding = jm_flag(
        &file->source, JM_RULE_UNDEFINED_MACRO, is_written ? name : statement->span,
        "the file has not defined $(%s), so it is empty", jm_brief(name, file->source.arena));

    if (meant) {
        jm_finding_help(&file->source, finding, "did you mean $(%s)?", meant);
        if (is_written)
            jm_finding_guess(finding, name, meant);
        return;
    }
    finding->severity = JM_WARNING;
    finding->effect = JM_HARMLESS;
    finding->help = "unless the command line or the pool defines it, give it a default, as in "
                    "$(NAME:1); a variable of the environment is $ENV(NAME)";
}

/* The pool's configuration has its names in capitals. */
static bool may_be_configured(struct jm_str name)
{
    for (size_t i = 0; i < name.n; i++)
        if (name.p[i] >= 'a')
            return false;
    return jm_str_chr(name, '_');
}

static bool is_name(struct jm_str name)
{
    for (size_t i = 0; i < name.n; i++)
        if (!jm_is_word_character(name.p[i]) && name.p[i] != '.')
            return false;
    return name.n > 0;
}

/* INSIDE stood in $( ). */
static void add_reference(struct expander *expander, struct jm_sub_statement *statement,
                          struct jm_str inside)
{
    struct jm_str fallback = inside, name = inside;
    size_t start = expander->out.n;

    if (!jm_str_starts(inside, "$") || !jm_str_ends(inside, ")"))
        jm_str_cut(&fallback, ':', &name);
    else
        fallback.p = NULL;
    name = expand_apart(expander, statement, name);
    bool is_defined = is_name(name) && add_value(expander, statement, name);
    if (!is_name(name) || (!is_defined && may_be_configured(name))) {
        jm_buf_printf(&expander->out, "$(%.*s%s", JM_STR_ARG(name), fallback.p ? ":" : "");
        if (fallback.p)
            expand_text(expander, statement, fallback);
        jm_buf_putc(&expander->out, ')');
    }
    if (fallback.p && expander->out.n == start)
        expand_text(expander, statement, fallback);
    if (!fallback.p && is_name(name) && !is_defined)
        flag_undefined(expander->file, statement, name);
}

/* ARGUMENT's value if it names a macro, and else itself. A function that is left to condor_submit
 * needs that macro, which is therefore added to NEEDED. */
static struct jm_str argument_value(struct expander *expander, struct jm_sub_statement *statement,
                                    struct jm_str *argument, struct jm_pairs *needed)
{
    size_t start = expander->out.n;

    if (!is_name(*argument) || !add_value(expander, statement, *argument))
        return *argument;
    struct jm_str value = take_back(expander, start);
    if (is_among(*argument, counters, JM_LENGTH(counters)))
        *argument = value;
    else if (!is_among(*argument, deferred, JM_LENGTH(deferred)))
        jm_pairs_set(needed, expander->arena, jm_arena_copy(expander->arena, *argument), value.p);
    return value;
}

static void add_call(struct expander *expander, struct jm_sub_statement *statement,
                     struct jm_str function, struct jm_str inside)
{
    struct jm_str others = expand_apart(expander, statement, inside), first = others;
    struct jm_sub_file *file = expander->file;
    struct jm_pairs needed = {0};

    jm_str_cut(&others, ',', &first);
    first = jm_str_trim(first);
    struct jm_str value = argument_value(expander, statement, &first, &needed), list = others;
    if (jm_str_is(function, "CHOICE") && others.p) {
        others = jm_str_trim(others);
        list = argument_value(expander, statement, &others, &needed);
    }
    if (needed.count || !is_name(first) || jm_is_digit(first.p[0]) || jm_str_chr(value, '$')) {
        if (!jm_str_chr(value, '$') && jm_sub_call(&expander->out, function, value, list))
            return;
    } else {
        flag_undefined(file, statement, first);
    }
    jm_buf_printf(&expander->out, "$%.*s(%.*s", JM_STR_ARG(function), JM_STR_ARG(first));
    if (others.p)
        jm_buf_printf(&expander->out, ",%.*s", JM_STR_ARG(others));
    jm_buf_putc(&expander->out, ')');
    for (size_t i = 0; i < needed.count; i++) {
        file->work += file->needed.count;
        jm_pairs_set(&file->needed, expander->arena, needed.items[i].name,
                     needed.items[i].values.items[0]);
    }
}

/* What stands in the parentheses that TEXT begins with; {0} if they are not closed. */
static struct jm_str inside_of(struct jm_str text)
{
    size_t depth = 0;

    for (size_t i = 0; i < text.n; i++) {
        depth += text.p[i] == '(';
        if (text.p[i] == ')' && !--depth)
            return (struct jm_str){text.p + 1, i - 1};
    }
    return (struct jm_str){0};
}

/* Expand what TEXT, which follows a $, begins with. Return how many bytes that took. */
static size_t expand_dollar(struct expander *expander, struct jm_sub_statement *statement,
                            struct jm_str text)
{
    struct jm_str function = jm_leading_word(text), rest = jm_str_after(text, function.n);
    struct jm_str inside = {0};

    if (jm_str_starts(text, "$(")) { /* filled in when the job is matched */
        jm_buf_puts(&expander->out, "$$");
        return 1;
    }
    if (jm_str_starts(rest, "(") && (!function.n || jm_sub_is_function(function))) {
        inside = inside_of(rest);
        expander->file->work += REFERENCE_COST + (inside.p ? inside.n : rest.n);
    }
    if (!inside.p) {
        jm_buf_putc(&expander->out, '$');
        return 0;
    }
    if (function.n)
        add_call(expander, statement, function, inside);
    else
        add_reference(expander, statement, inside);
    return function.n + inside.n + 2;
}

static void expand_text(struct expander *expander, struct jm_sub_statement *statement,
                        struct jm_str text)
{
    struct jm_sub_file *file = expander->file;

    file->work += text.n;
    if (++expander->depth > MOST_NESTED)
        give_up(expander, statement, "has macros that are nested too deeply");
    for (struct jm_str plain; !file->is_broken && jm_str_cut(&text, '$', &plain);) {
        jm_buf_add(&expander->out, plain);
        if (text.p)
            text = jm_str_after(text, expand_dollar(expander, statement, text));
        if (file->work > JM_MAX_ITEM_BYTES)
            give_up(expander, statement, "has macros that expand beyond the limit of 16 MiB");
    }
    expander->depth--;
}

const char *jm_sub_expand(struct jm_sub_file *file, struct jm_sub_statement *statement,
                          struct jm_arena *arena)
{
    struct expander expander = {file, arena};

    if (!jm_str_chr(statement->text, '$'))
        return jm_arena_copy(arena, statement->text);
    statement->is_expanding = true;
    expand_text(&expander, statement, statement->text);
    statement->is_expanding = false;
    const char *text = jm_arena_copy(arena, jm_str_trim(jm_buf_str(&expander.out)));
    jm_buf_release(&expander.out);
    return text;
}

void jm_sub_mark_used(struct jm_sub_file *file, struct jm_str text)
{
    struct jm_str piece, argument;

    jm_str_cut(&text, '$', &piece);
    while (file->macros.count <= JM_MAX_STATEMENTS && jm_str_cut(&text, '$', &piece)) {
        struct jm_str rest = jm_str_after(piece, jm_leading_word(piece).n);

        if (!jm_str_starts(rest, "("))
            continue;
        file->uses_any |= rest.n == piece.n && text.p && is_name(jm_str_after(rest, 1));
        file->uses_any |= jm_str_is(piece, "(");
        rest = jm_str_before(jm_str_before(jm_str_after(rest, 1), ')'), ':');
        for (int i = 0; i < 2 && jm_str_cut(&rest, ',', &argument); i++)
            if (is_name(jm_str_trim(argument)))
                jm_sub_macro(file, jm_str_trim(argument))->is_used = true;
    }
    file->uses_any |= file->macros.count > JM_MAX_STATEMENTS;
}
