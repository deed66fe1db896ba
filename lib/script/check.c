/* Which directives are in force, and the mistakes that are the same for every scheduler. */
#include "script/script.h"

static void check_expansion(struct jm_script *script, struct jm_directive *directive)
{
    const struct jm_script_option *option = directive->option;
    struct jm_str value = jm_str_of(directive->value), unexpanded = jm_shell_expansion(value, true);

    if (!unexpanded.n && option->flags & JM_OPTION_PATH && jm_str_starts(value, "~"))
        unexpanded = (struct jm_str){value.p, 1};
    if (!unexpanded.n || option->flags & JM_OPTION_SHELL)
        return;
    bool is_refused = option->read && !(option->flags & (JM_OPTION_LABEL | JM_OPTION_PATH));
    struct jm_finding *finding = jm_directive_flag(
        script, directive, JM_RULE_UNEXPANDED, "no shell reads a directive, so %s %s '%s' as it is",
        script->dialect->program, is_refused ? "refuses" : "keeps",
        jm_brief(unexpanded, script->source.arena));

    jm_finding_help(&script->source, finding, "write the value out, or give %s on the command line",
                    directive->name);
    if (option->flags & JM_OPTION_PATH && jm_str_find(unexpanded, "JOB"))
        finding->help = "use a % pattern for the job's id, index or name";
    if (is_refused) {
        finding->effect = JM_INVALID;
        directive->is_faulty = true;
    } else if (option->flags & JM_OPTION_LABEL) {
        finding->severity = JM_WARNING;
        finding->effect = JM_HARMLESS;
    }
}

/* After a number, a # can only begin a comment. */
static void check_cut(struct jm_script *script, const struct jm_directive *directive)
{
    struct jm_str cut = directive->cut;

    if (cut.n < 2 || jm_is_space(cut.p[1]) ||
        !(directive->option->flags & (JM_OPTION_LABEL | JM_OPTION_PATH)))
        return;
    struct jm_finding *finding =
        jm_directive_flag(script, directive, JM_RULE_CUT_LINE,
                          "a # ends the line even inside a word, so %s ignores '%s'",
                          script->dialect->program, jm_brief(cut, script->source.arena));
    finding->help = "put quotes around the value, or a space before a comment";
    finding->field = NULL; /* other options may be lost too */
    if (!jm_is_digit(cut.p[1]) && !jm_str_find(cut, " -")) {
        finding->severity = JM_WARNING;
        finding->effect = JM_HARMLESS;
    }
}

static void check_repeat(struct jm_script *script, const struct jm_directive *earlier,
                         const struct jm_directive *later, bool first_wins)
{
    struct jm_arena *arena = script->source.arena;
    const struct jm_directive *winner = first_wins ? earlier : later;
    bool same_amount = later->amount != JM_UNSET && later->amount == earlier->amount &&
                       later->most == earlier->most && !later->says_more && !earlier->says_more;

    if (same_amount || strcmp(earlier->value, later->value) == 0)
        return;
    struct jm_finding *finding = jm_directive_flag(
        script, later, JM_RULE_REPEATED_OPTION, "%s was given before, as '%s', and only one counts",
        later->name, jm_brief(jm_str_of(earlier->value), arena));
    jm_finding_help(&script->source, finding, "%s %s '%s'; remove the other",
                    script->dialect->program, script->dialect->is_strict ? "uses" : "probably uses",
                    jm_brief(jm_str_of(winner->value), arena));
}

void jm_script_settle(struct jm_script *script, struct jm_script_part *part, const char *first_wins)
{
    for (size_t i = 0; i < part->count; i++) {
        struct jm_directive *directive = &part->directives[i];
        const struct jm_script_option *option = directive->option;
        void **slot =
            jm_map_slot(&part->in_force, script->source.arena, jm_str_of(directive->name));
        bool yields = *slot && jm_commas_hold(first_wins, directive->name);

        if (option && !directive->is_faulty) {
            check_expansion(script, directive);
            check_cut(script, directive);
        }
        if (option && !directive->is_faulty && option->read &&
            !(option->flags & JM_OPTION_LAST_ONLY))
            option->read(script, directive);
        if (option && *slot && !(option->flags & JM_OPTION_ADDS_UP))
            check_repeat(script, *slot, directive, yields);
        if (!yields)
            *slot = directive;
    }
    for (size_t i = 0; i < part->count; i++) {
        struct jm_directive *directive = &part->directives[i];

        if (directive->option && directive->option->flags & JM_OPTION_LAST_ONLY &&
            jm_script_find(part, directive->name) == directive)
            directive->option->read(script, directive);
    }
}

struct jm_directive *jm_script_find(const struct jm_script_part *part, const char *name)
{
    struct jm_directive *directive = jm_map_get(&part->in_force, jm_str_of(name));

    return directive && !directive->is_faulty ? directive : NULL;
}

int64_t jm_script_amount(const struct jm_script_part *part, const char *name)
{
    const struct jm_directive *directive = jm_script_find(part, name);

    return directive ? directive->amount : JM_UNSET;
}

int64_t jm_script_hold_amount(const struct jm_script_part *part, const char *name)
{
    struct jm_directive *directive = jm_script_find(part, name);

    if (!directive)
        return JM_UNSET;
    directive->is_held = directive->amount != JM_UNSET && !directive->says_more;
    return directive->amount;
}

const char *jm_script_hold_text(const struct jm_script_part *part, const char *name)
{
    struct jm_directive *directive = jm_script_find(part, name);

    if (!directive || !*directive->value)
        return NULL;
    directive->is_held = true;
    return directive->value;
}

static bool mentions_any(const struct jm_script *script, const char *const *needles)
{
    while (*needles && !jm_find_in_commands(script->commands, *needles, JM_ANYWHERE))
        needles++;
    return *needles;
}

void jm_script_check_launcher(struct jm_script *script, const struct jm_directive *directive,
                              const char *request, const char *help)
{
    /* Another script, or a program that is told of MPI or of hosts, may launch them too. */
    static const char *const signs[] = {
        "mpi",  "MPI",   "aprun",    "ibrun",    "charmrun", "orterun",  "torchrun", "deepspeed",
        "ssh ", "pdsh",  "launch",   "hostfile", "nodefile", "NODELIST", "horovod",  "ray start",
        "dask", "spark", "parallel", ".sh",      "$@",       NULL,
    };

    if (!mentions_any(script, signs) && !mentions_any(script, script->dialect->launchers))
        jm_directive_flag(script, directive, JM_RULE_NO_LAUNCHER,
                          "%s, but the script runs on one node and names no launcher, such as %s",
                          request, script->dialect->launchers[0])
            ->help = help;
}

bool jm_pattern_has(const char *pattern, const char *letters)
{
    for (const char *at = pattern; (at = strchr(at, '%')); at++) {
        at += 1 + strspn(at + 1, "0123456789");
        if (!*at)
            break;
        if (strchr(letters, *at))
            return true;
    }
    return false;
}

void jm_script_check_log(struct jm_script *script, const struct jm_directive *directive,
                         const char *letters, const char *help)
{
    if (directive && script->job.copies > 1 && !jm_pattern_has(directive->value, letters) &&
        !jm_str_starts(jm_str_of(directive->value), "/dev/") && !strchr(directive->value, '$'))
        jm_directive_flag(script, directive, JM_RULE_SHARED_LOG,
                          "all %" PRId64 " tasks of the array write to this one file",
                          script->job.copies)
            ->help = help;
}
