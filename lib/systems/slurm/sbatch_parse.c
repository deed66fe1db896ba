/* Making directives of the words, by the rules of getopt_long(). Unless the script is read as
 * written, a typo is flagged and then read as it was meant, so that it gives one message. */
#include "systems/slurm/sbatch.h"

#include <limits.h>

#include "base/units.h"

struct parser {
    struct jm_script *script;
    struct jm_script_part *part;
    size_t at; /* the index of the word */
};

struct renaming {
    const char *from, *to;
};

static const struct renaming second_names[] = {
    {"--tasks-per-node", "--ntasks-per-node"},
    {"--cluster", "--clusters"},
    {0},
};

/* What people write who know other schedulers, or guess. */
static const struct renaming guesses[] = {
    {"--memory", "--mem"},
    {"--ram", "--mem"},
    {"--mem-per-node", "--mem"},
    {"--mem-per-core", "--mem-per-cpu"},
    {"--mem-per-task", "--mem-per-cpu"},
    {"--walltime", "--time"},
    {"--time-limit", "--time"},
    {"--queue", "--partition"},
    {"--name", "--job-name"},
    {"--email", "--mail-user"},
    {"--ncpus", "--cpus-per-task"},
    {"--cores-per-task", "--cpus-per-task"},
    {"--cpus-per-node", "--cpus-per-task"},
    {"--stdout", "--output"},
    {"--stderr", "--error"},
    {"--workdir", "--chdir"},
    {0},
};

static const char *renamed(const struct renaming *table, const char *name)
{
    while (table->from && strcmp(table->from, name) != 0)
        table++;
    return table->to;
}

/* The options whose names, less their dashes, a word is or begins. */
struct matches {
    const struct jm_script_option *option; /* NULL if there are none, or several */
    const struct jm_script_option *rival;  /* one that later releases add */
    size_t count;
    bool is_exact;
};

static bool begins_with(const struct jm_script_option *option, struct jm_str name)
{
    return option->name[2] == name.p[0] && strncmp(option->name + 2, name.p, name.n) == 0;
}

static struct matches match(struct jm_str name)
{
    struct matches old = {0}, new = {0};

    for (const struct jm_script_option *option = jm_sbatch_options; option->name; option++) {
        if (!begins_with(option, name))
            continue;
        if (!option->name[2 + name.n])
            return (struct matches){option, NULL, 1, true};
        if (option->until) /* a removed option is known only by its full name */
            continue;
        struct matches *kind = option->since ? &new : &old;
        kind->option = option;
        kind->count++;
    }
    old.rival = new.option;
    struct matches found = old.count ? old : new;
    if (found.count > 1)
        found.option = NULL;
    return found;
}

static void flag_ambiguous(struct parser *parser, struct jm_directive *directive)
{
    struct jm_source *source = &parser->script->source;
    struct jm_list names = {0};

    for (const struct jm_script_option *option = jm_sbatch_options; option->name; option++)
        if (begins_with(option, jm_str_of(directive->name + 2)) && !option->until)
            jm_list_add(&names, source->arena, option->name);
    size_t before = source->finding_count;
    jm_directive_flag_unknown(parser->script, directive, "", &parser->at);
    jm_finding_help(source, &source->findings[before],
                    "it is the start of %s; write one of them in full",
                    jm_list_brief(&names, source->arena, 5));
}

static const char *meant_option(struct jm_script *script, const char *name)
{
    static const char *names[256];
    struct jm_list known = {names};

    if (renamed(guesses, name))
        return renamed(guesses, name);
    for (const struct jm_script_option *option = jm_sbatch_options; option->name; option++)
        if (!option->until && known.count < JM_LENGTH(names))
            names[known.count++] = option->name + 2;
    const char *meant = jm_jobfile_nearest(&script->source, &known, jm_str_of(name + 2));
    return meant ? meant - 2 : NULL;
}

static void flag_removed(struct parser *parser, const struct jm_directive *directive)
{
    const char *successor = renamed(guesses, directive->name);
    struct jm_finding *finding = jm_directive_flag(parser->script, directive, JM_RULE_WRONG_OPTION,
                                                   "%s was removed after Slurm %s", directive->name,
                                                   directive->option->until);

    if (successor)
        jm_finding_help(&parser->script->source, finding, "it is now called %s", successor);
    if (successor && directive->name_span.p)
        jm_finding_fix(finding, directive->name_span, successor);
}

/* Flag the blanks between BEFORE and AFTER, which TEXT should replace. */
static void flag_gap(struct parser *parser, const struct jm_directive *directive,
                     const char *before, const char *after, const char *text, const char *message)
{
    struct jm_finding *finding =
        jm_directive_flag(parser->script, directive, JM_RULE_STRAY_WORD, "%s", message);

    jm_finding_help(&parser->script->source, finding, "write %s=VALUE as one word",
                    directive->name);
    jm_finding_fix(finding, jm_str_range(before, after), text);
}

/* Take a value that blanks have parted from its option: "--mem = 4G", "--mem= 4G", "--nice 10". */
static bool take_parted_value(struct parser *parser, struct jm_directive *directive,
                              bool has_equals)
{
    const struct jm_script_word *next = jm_script_neighbour(parser->script, parser->at);
    const char *end = jm_str_end(directive->span);
    const char *message = "sbatch allows no space around the = of an option";

    if (!next || next->text[0] == '-' || parser->script->source.as_written)
        return false;
    bool next_has_equals = !has_equals && next->span.p[0] == '=' && next->text[1] != '=';
    if (!has_equals && !next_has_equals) {
        bool is_value =
            jm_is_digit(next->text[0]) || jm_commas_hold(directive->option->choices, next->text);
        if (!(directive->option->flags & JM_OPTION_OPTIONAL) || !is_value)
            return false;
        message = "this option's value is optional, so sbatch needs an = before it";
    }
    bool is_lone_equals = next_has_equals && next->span.n == 1;
    if (is_lone_equals && !(next = jm_script_neighbour(parser->script, parser->at + 1)))
        return false;
    size_t offset = next_has_equals && !is_lone_equals;
    parser->at += 1 + (size_t)is_lone_equals;
    jm_directive_set(directive, next, offset);
    flag_gap(parser, directive, end, next->span.p + offset, has_equals ? "" : "=", message);
    return true;
}

/* Take the G of "--mem=4 G". */
static void take_parted_unit(struct parser *parser, struct jm_directive *directive)
{
    const struct jm_script_word *next = jm_script_neighbour(parser->script, parser->at);
    const char *end = jm_str_end(directive->span);

    if (!next || directive->option->read != jm_sbatch_read_size || !jm_is_digit(end[-1]) ||
        jm_size_unit(next->span) < JM_KIB)
        return;
    flag_gap(parser, directive, end, next->span.p, "", "sbatch allows no space before a unit");
    directive->span = jm_str_range(directive->span.p, jm_str_end(next->span));
    directive->is_faulty = true;
    parser->at++;
}

/* The word's name follows so many DASHES. */
static void parse_long(struct parser *parser, size_t dashes)
{
    struct jm_script *script = parser->script;
    const struct jm_script_word *word = &script->words[parser->at];
    size_t length = strcspn(word->text, "=");
    bool has_equals = word->text[length];
    struct matches found = match((struct jm_str){word->text + dashes, length - dashes});
    const struct jm_script_option *option = found.option;

    if (option && renamed(second_names, option->name))
        option = match(jm_str_of(renamed(second_names, option->name) + 2)).option;
    struct jm_directive *directive = jm_directive_add(script, parser->part, option, word, length);
    if (has_equals)
        jm_directive_set(directive, word, length + 1);
    if (!option) {
        if (found.count)
            flag_ambiguous(parser, directive);
        else
            jm_directive_flag_unknown(script, directive, meant_option(script, directive->name),
                                      &parser->at);
        return;
    }
    if (option->until)
        flag_removed(parser, directive);
    if (found.rival)
        jm_finding_help(
            &script->source,
            jm_directive_flag(script, directive, JM_RULE_ABBREVIATION,
                              "from Slurm %s, this is also the start of %s, and is refused",
                              found.rival->since, found.rival->name),
            "write %s in full", option->name);
    if (option->flags & JM_OPTION_ALONE) {
        if (has_equals)
            jm_directive_refuse(script, directive, "it takes no value", NULL);
        return;
    }
    if (!*directive->value && !take_parted_value(parser, directive, has_equals) && !has_equals &&
        !(option->flags & JM_OPTION_OPTIONAL))
        jm_directive_take_value(script, directive, &parser->at);
    take_parted_unit(parser, directive);
}

static const struct jm_script_option *option_of_letter(char letter)
{
    const struct jm_script_option *option = jm_sbatch_options;

    while (option->name && option->letter != letter)
        option++;
    return option->name ? option : NULL;
}

/* "-J=a" is the name "=a". */
static size_t skip_equals(struct parser *parser, const struct jm_directive *directive, size_t at)
{
    const struct jm_script_word *word = &parser->script->words[parser->at];

    if (word->text[at] != '=' || !word->text[at + 1] || parser->script->source.as_written)
        return at;
    struct jm_finding *finding = jm_directive_flag(
        parser->script, directive, JM_RULE_ONE_DASH,
        "after a short option such as -%c, the = becomes part of the value", word->text[at - 1]);
    finding->help = "put a space in its place";
    if (directive->name_span.p && word->span.p[at] == '=')
        jm_finding_fix(finding, (struct jm_str){word->span.p + at, 1}, " ");
    return at + 1;
}

static void parse_short(struct parser *parser)
{
    struct jm_script *script = parser->script;
    const struct jm_script_word *word = &script->words[parser->at];
    char seen[UCHAR_MAX + 1] = "";

    for (size_t at = 1; word->text[at];) {
        const struct jm_script_option *option = option_of_letter(word->text[at++]);
        struct jm_directive *directive =
            jm_directive_add(script, parser->part, option, word, option ? at : strlen(word->text));

        if (!option) { /* a plugin can add only long options */
            jm_directive_flag_unknown(script, directive, "", &parser->at);
            return;
        }
        if (option->flags & JM_OPTION_ALONE) {
            seen[strlen(seen)] = option->letter;
            at += strspn(word->text + at, seen); /* -vvv */
            continue;
        }
        if (word->text[at])
            jm_directive_set(directive, word, skip_equals(parser, directive, at));
        else if (!(option->flags & JM_OPTION_OPTIONAL))
            jm_directive_take_value(script, directive, &parser->at);
        return;
    }
}

/* Flag the word if it is a long option that lacks a dash. */
static bool lacks_dash(struct parser *parser)
{
    struct jm_source *source = &parser->script->source;
    const struct jm_script_word *word = &parser->script->words[parser->at];
    struct jm_str name = jm_str_before(jm_str_of(word->text + 1), '=');

    if (name.n < 3 || source->as_written)
        return false;
    struct matches found = match(name);
    if (!found.option || !(found.is_exact || word->text[1 + name.n]))
        return false;
    struct jm_finding *finding = jm_flag(source, JM_RULE_ONE_DASH, word->span,
                                         "with one dash, sbatch reads this as -%c followed by '%s'",
                                         name.p[0], jm_brief(jm_str_of(name.p + 1), source->arena));
    jm_finding_help(source, finding, "write --%.*s", JM_STR_ARG(name));
    if (word->span.p[0] == '-')
        jm_finding_fix(finding, (struct jm_str){word->span.p, 1}, "--");
    return true;
}

bool jm_sbatch_parse(struct jm_script *script, struct jm_script_part *part, size_t *index)
{
    struct parser parser = {script, part, *index};

    for (; parser.at < script->word_count; parser.at++) {
        struct jm_str word = jm_str_of(script->words[parser.at].text);

        if (jm_str_is_nocase(word, "hetjob") || jm_str_is_nocase(word, "packjob")) {
            *index = parser.at + 1;
            return true;
        }
        if (jm_str_is(word, "--") && parser.at + 1 == script->word_count)
            break;
        if (word.n < 2 || word.p[0] != '-' || jm_str_is(jm_str_before(word, '='), "--"))
            jm_script_flag_stray(script, &parser.at);
        else if (word.p[1] == '-')
            parse_long(&parser, 2);
        else if (lacks_dash(&parser))
            parse_long(&parser, 1);
        else
            parse_short(&parser);
    }
    return false;
}
