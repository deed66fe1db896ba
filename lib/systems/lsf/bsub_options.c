/* The options of bsub, and their values. */
#include "systems/lsf/bsub.h"

#include "base/units.h"
#include "script/array.h"
#include "systems/lsf/value.h"

static bool read_number(struct jm_str text, int64_t least, int64_t *number)
{
    return jm_str_int(jm_str_trim(text), number) && *number >= least && *number <= INT32_MAX;
}

static void read_tasks(struct jm_script *script, struct jm_directive *directive)
{
    struct jm_str most = jm_str_of(directive->value), least = most;

    jm_str_cut(&most, ',', &least);
    if (!read_number(least, 1, &directive->amount) ||
        !read_number(most.p ? most : least, directive->amount, &directive->most))
        jm_directive_refuse(script, directive, "it takes a number of tasks, or MIN,MAX", NULL);
}

static void refuse_time(struct jm_script *script, struct jm_directive *directive)
{
    struct jm_str text = jm_str_of(directive->value);
    const char *mended = NULL;
    int64_t seconds;

    if (!jm_duration_parse(text, &seconds) && seconds > 0) {
        int64_t minutes = jm_ceil_div(seconds, 60);
        mended = jm_arena_printf(script->source.arena, "%" PRId64 ":%02" PRId64, minutes / 60,
                                 minutes % 60);
    }
    jm_directive_refuse(script, directive, "a time is MINUTES or HOURS:MINUTES", mended);
}

/* After a slash may follow the host whose speed the time is meant for. */
static void read_time(struct jm_script *script, struct jm_directive *directive)
{
    struct jm_str minutes = jm_str_before(jm_str_of(directive->value), '/'), hours = {"0", 1};
    int64_t hour_count, minute_count;

    directive->says_more = strchr(directive->value, '/');
    if (jm_str_chr(minutes, ':'))
        jm_str_cut(&minutes, ':', &hours);
    if (!read_number(hours, 0, &hour_count) || !read_number(minutes, 0, &minute_count))
        refuse_time(script, directive);
    else if (hour_count || minute_count)
        directive->amount = (hour_count * 60 + minute_count) * 60;
}

/* A final ! makes the limit a hard one. */
static void read_limit(struct jm_script *script, struct jm_directive *directive)
{
    struct jm_str size = jm_str_of(directive->value);

    directive->says_more = jm_str_ends(size, "!");
    size.n -= directive->says_more;
    if (jm_lsf_is_size(size))
        directive->amount = jm_lsf_size(size, 0);
    else if (!jm_leading_number(size).n)
        jm_directive_refuse(script, directive, "a size is a number with KB, MB, GB or TB", NULL);
}

static void read_requirement(struct jm_script *script, struct jm_directive *directive)
{
    int depth = 0;

    for (const char *at = directive->value; *at && depth >= 0; at++)
        depth += (*at == '[') - (*at == ']');
    if (depth)
        jm_directive_refuse(script, directive, "its square brackets are not balanced", NULL)->help =
            "close each, and put quotes around a requirement with spaces";
}

struct jm_bsub_name jm_bsub_name(const char *value)
{
    struct jm_str rest = jm_str_of(value);
    struct jm_bsub_name parts = {rest};

    jm_str_cut(&rest, '[', &parts.name);
    if (!jm_str_cut(&rest, ']', &parts.indices))
        return parts;
    if (!rest.p || (jm_str_starts(rest, "%") && !read_number(jm_str_after(rest, 1), 0, &parts.cap)))
        parts.cap = -1;
    return parts;
}

static void read_name(struct jm_script *script, struct jm_directive *directive)
{
    struct jm_bsub_name parts = jm_bsub_name(directive->value);

    if (parts.cap < 0)
        jm_directive_refuse(script, directive, "an array is written NAME[1-20] or NAME[1-20]%5",
                            NULL);
    else if (parts.indices.p)
        jm_array_check(script, directive, parts.indices, 1);
}

static const struct jm_script_option options[] = {
    {"-J", .flags = JM_OPTION_LABEL, .field = "name", .read = read_name},
    {"-n", .field = "cpus", .read = read_tasks},
    {"-nnodes", .field = "nodes", .read = jm_directive_read_count},
    {"-W", .field = "wall_time_s", .read = read_time},
    {"-We", .read = read_time},
    {"-c", .read = read_time},
    {"-M", .field = "memory_limit_bytes", .read = read_limit},
    {"-R", .flags = JM_OPTION_ADDS_UP, .read = read_requirement},
    {"-gpu", .field = "gpus"},
    {"-q", .field = "queue"},
    {"-P", .field = "account"},
    {"-x", .flags = JM_OPTION_ALONE, .field = "whole_node"},
    {"-o", .flags = JM_OPTION_PATH, .field = "stdout"},
    {"-oo", .flags = JM_OPTION_PATH, .field = "stdout"},
    {"-e", .flags = JM_OPTION_PATH, .field = "stderr"},
    {"-eo", .flags = JM_OPTION_PATH, .field = "stderr"},
    {"-i", .flags = JM_OPTION_PATH},
    {"-is", .flags = JM_OPTION_PATH},
    {"-outdir", .flags = JM_OPTION_PATH},
    {"-hostfile", .flags = JM_OPTION_PATH},
    {"-u", .flags = JM_OPTION_LABEL},
    {"-Jd", .flags = JM_OPTION_LABEL},
    {"-E", .flags = JM_OPTION_SHELL},
    {"-Ep", .flags = JM_OPTION_SHELL},
    {"-env", .flags = JM_OPTION_SHELL},
    {"-cwd", .flags = JM_OPTION_SHELL},
    {"-f", .flags = JM_OPTION_ADDS_UP},
    {"-a", .flags = JM_OPTION_ADDS_UP},
    {"-data", .flags = JM_OPTION_ADDS_UP},
    {"-ar", .flags = JM_OPTION_ALONE},
    {"-B", .flags = JM_OPTION_ALONE},
    {"-H", .flags = JM_OPTION_ALONE},
    {"-hl", .flags = JM_OPTION_ALONE},
    {"-I", .flags = JM_OPTION_ALONE},
    {"-Ip", .flags = JM_OPTION_ALONE},
    {"-Is", .flags = JM_OPTION_ALONE},
    {"-IS", .flags = JM_OPTION_ALONE},
    {"-ISp", .flags = JM_OPTION_ALONE},
    {"-ISs", .flags = JM_OPTION_ALONE},
    {"-IX", .flags = JM_OPTION_ALONE},
    {"-K", .flags = JM_OPTION_ALONE},
    {"-N", .flags = JM_OPTION_ALONE},
    {"-Ne", .flags = JM_OPTION_ALONE},
    {"-r", .flags = JM_OPTION_ALONE},
    {"-rn", .flags = JM_OPTION_ALONE},
    {"-ti", .flags = JM_OPTION_ALONE},
    {"-tty", .flags = JM_OPTION_ALONE},
    {"-ul", .flags = JM_OPTION_ALONE},
    {"-XF", .flags = JM_OPTION_ALONE},
    {"-Zs", .flags = JM_OPTION_ALONE},
    {"-alloc_flags"},
    {"-app"},
    {"-b"},
    {"-C"},
    {"-clusters"},
    {"-cn_cu"},
    {"-cn_mem"},
    {"-core_isolation"},
    {"-csm"},
    {"-D"},
    {"-datagrp"},
    {"-eptl"},
    {"-ext"},
    {"-extsched"},
    {"-F"},
    {"-freq"},
    {"-G"},
    {"-g"},
    {"-jobaff"},
    {"-jsdl"},
    {"-jsm"},
    {"-json"},
    {"-k"},
    {"-L"},
    {"-ln_mem"},
    {"-ln_slots"},
    {"-Lp"},
    {"-m"},
    {"-mig"},
    {"-network"},
    {"-notify"},
    {"-p"},
    {"-ptl"},
    {"-Q"},
    {"-rnc"},
    {"-S"},
    {"-s"},
    {"-sla"},
    {"-sp"},
    {"-stage"},
    {"-step_cgroup"},
    {"-T"},
    {"-t"},
    {"-U"},
    {"-v"},
    {"-w"},
    {"-wa"},
    {"-wt"},
    {"-yaml"},
    {0},
};

/* What those who come from Slurm write. */
static const char *const counterparts[][2] = {
    {"--time", "-W"},      {"--job-name", "-J"},  {"--ntasks", "-n"},
    {"--partition", "-q"}, {"--output", "-o"},    {"--error", "-e"},
    {"--account", "-P"},   {"--exclusive", "-x"}, {"--mem", "-R \"rusage[mem=SIZE]\""},
};

static const struct jm_script_option *find_option(struct jm_str name)
{
    const struct jm_script_option *option = options;

    while (option->name && !jm_str_is(name, option->name))
        option++;
    return option->name ? option : NULL;
}

/* For a NAME with two dashes, which no option of bsub has: what is meant, or "". */
static const char *meant_by_long(const char *name)
{
    for (size_t i = 0; i < JM_LENGTH(counterparts); i++)
        if (strcmp(counterparts[i][0], name) == 0)
            return counterparts[i][1];
    return find_option(jm_str_of(name + 1)) ? name + 1 : "";
}

static void parse_option(struct jm_script *script, size_t *index)
{
    const struct jm_script_word *word = &script->words[*index];
    struct jm_str name = jm_str_of(word->text);
    bool is_long = word->text[1] == '-';

    if (is_long)
        name = jm_str_before(name, '=');
    else if (jm_is_digit(word->text[2])) /* -n4 */
        name.n = 2;
    const struct jm_script_option *option = find_option(name);
    struct jm_directive *directive = jm_directive_add(script, &script->first, option, word, name.n);
    if (word->text[name.n])
        jm_directive_set(directive, word, name.n + is_long);
    if (!option)
        jm_directive_flag_unknown(script, directive,
                                  is_long ? meant_by_long(directive->name) : NULL, index);
    else if (!word->text[name.n] && !(option->flags & JM_OPTION_ALONE))
        jm_directive_take_value(script, directive, index);
}

static void skip_line(struct jm_script *script, size_t *index)
{
    jm_flag(&script->source, JM_RULE_DOUBTFUL_DIRECTIVE, script->words[*index].span,
            "bsub probably skips this line, since it does not begin with an option")
        ->help = "an option begins with a dash; ##BSUB makes the line a comment";
    while (jm_script_neighbour(script, *index))
        ++*index;
}

void jm_bsub_parse(struct jm_script *script)
{
    for (size_t i = 0; i < script->word_count; i++) {
        const struct jm_script_word *word = &script->words[i];

        if (word->text[0] == '-' && word->text[1])
            parse_option(script, &i);
        else if (word->begins_line)
            skip_line(script, &i);
        else
            jm_script_flag_stray(script, &i);
    }
    jm_script_settle(script, &script->first, "-n,-W,-M");
}
