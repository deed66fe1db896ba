/* The #PBS and #BSUB lines that sbatch reads beside its own. */
#include "systems/slurm/sbatch.h"

/* sbatch looks for them until it has passed this many commands. */
enum { COMMANDS_PASSED = 100 };

static const struct {
    const char *mark;
    const char *before_value; /* in such a line */
    const char *overridden;
} settings[] = {
    {"#PBS", "walltime=", "--time"},  {"#PBS", " mem=", "--mem"},
    {"#PBS", ",mem=", "--mem"},       {"#PBS", "nodes=", "--nodes"},
    {"#PBS", " -N ", "--job-name"},   {"#PBS", " -q ", "--partition"},
    {"#PBS", " -A ", "--account"},    {"#PBS", " -o ", "--output"},
    {"#PBS", " -e ", "--error"},      {"#BSUB", " -W ", "--time"},
    {"#BSUB", " -n ", "--ntasks"},    {"#BSUB", " -J ", "--job-name"},
    {"#BSUB", " -q ", "--partition"}, {"#BSUB", " -o ", "--output"},
    {"#BSUB", " -e ", "--error"},     {"#BSUB", " -M ", "--mem-per-cpu"},
};

/* Whether the value that TEXT begins with is that of DIRECTIVE. */
static bool agrees(struct jm_str text, const struct jm_directive *directive)
{
    size_t length = strlen(directive->value);

    text = jm_str_trim(text);
    return text.n >= length && strncasecmp(text.p, directive->value, length) == 0 &&
           (text.n == length || strchr(" \t,:bB", text.p[length]));
}

/* Mark as faulty the script's directives that LINE contradicts. Return the last, or NULL. */
static const struct jm_directive *mark_overridden(struct jm_script *script, struct jm_str line)
{
    const struct jm_directive *last = NULL;

    for (size_t i = 0; i < JM_LENGTH(settings); i++) {
        struct jm_directive *own = jm_script_find(&script->first, settings[i].overridden);
        const char *at = jm_str_find(line, settings[i].before_value);

        if (own && at && jm_str_starts(line, settings[i].mark) &&
            !agrees(jm_str_range(at + strlen(settings[i].before_value), jm_str_end(line)), own)) {
            own->is_faulty = true;
            last = own;
        }
    }
    return last;
}

/* Flag the lines that begin with MARK. Return whether there is one. */
static bool check_lines(struct jm_script *script, const char *mark)
{
    static const char help[] = "remove such lines, or add #SBATCH --ignore-pbs";
    struct jm_str rest = script->body, line, first = {0};
    bool overrides = false;

    if (!jm_str_find(rest, mark))
        return false;
    for (int commands = 0; commands < COMMANDS_PASSED && jm_jobfile_line(&rest, &line);) {
        commands += !jm_str_starts(line, "#");
        if (!jm_str_starts(line, mark))
            continue;
        const struct jm_directive *own = mark_overridden(script, line);
        if (own)
            jm_flag(&script->source, JM_RULE_FOREIGN_DIRECTIVE, line,
                    "sbatch reads %s lines too, and this one overrides %s", mark, own->name)
                ->help = help;
        overrides |= own != NULL;
        if (!first.p)
            first = line;
    }
    if (first.p && !overrides) {
        struct jm_finding *finding =
            jm_flag(&script->source, JM_RULE_FOREIGN_DIRECTIVE, first,
                    "sbatch reads %s lines too, and acts on them or refuses them", mark);
        finding->help = help;
        finding->severity = JM_WARNING;
        finding->effect = JM_HARMLESS;
    }
    return first.p;
}

void jm_sbatch_check_foreign(struct jm_script *script)
{
    /* With both kinds, only #BSUB counts. */
    if (!jm_script_find(&script->first, "--ignore-pbs") && !check_lines(script, "#BSUB"))
        check_lines(script, "#PBS");
}
