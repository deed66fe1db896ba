/* The macros that the reader leaves to condor_submit, in a job that will never meet it. */
#include "systems/htcondor/submit_file.h"

/* The length of the $(Cluster) or $(ClusterId) that TEXT begins with; else 0. */
static size_t cluster_length(const char *text)
{
    static const char *const forms[] = {"$(Cluster)", "$(ClusterId)"};

    for (size_t i = 0; i < JM_LENGTH(forms); i++)
        if (strncasecmp(text, forms[i], strlen(forms[i])) == 0)
            return strlen(forms[i]);
    return 0;
}

/* The first $(NAME), $$(NAME) or $FUNCTION(...) in VALUE that jm cannot fill in; else {0}. VALUE
 * may be NULL. */
static struct jm_str unknown_macro(const char *value)
{
    static const char dollar[] = "$(DOLLAR)";

    for (const char *at = value; at && (at = strchr(at, '$')); at++) {
        const char *open = at + 1 + (at[1] == '$');

        if (cluster_length(at) || strncasecmp(at, dollar, strlen(dollar)) == 0)
            continue;
        if (*open >= 'A' && *open <= 'Z')
            while (jm_is_word_character(*open))
                open++;
        if (*open == '(') {
            const char *close = strchr(open, ')');
            return close ? jm_str_range(at, close + 1) : (struct jm_str){0};
        }
    }
    return (struct jm_str){0};
}

/* TEXT may be NULL. */
static const char *with_cluster(const char *text, int64_t cluster, struct jm_arena *arena)
{
    struct jm_buf filled = {0};

    if (!text || !strchr(text, '$'))
        return text;
    while (*text) {
        size_t length = cluster_length(text);

        if (length)
            jm_buf_int(&filled, cluster);
        else
            jm_buf_putc(&filled, *text);
        text += JM_MAX(length, 1);
    }
    text = jm_arena_copy(arena, jm_buf_str(&filled));
    jm_buf_release(&filled);
    return text;
}

int jm_submit_file_finish(struct jm_job *job, int64_t cluster, struct jm_arena *arena,
                          struct jm_error *err)
{
    static const char *const commands[] = {"executable", "arguments", "environment",
                                           "output",     "error",     "initialdir"};
    const char **texts[] = {&job->name, &job->executable, &job->arguments, &job->std_out,
                            &job->std_err};
    const char *directory = jm_job_directive(job, "initialdir");

    for (size_t i = 0; i < JM_LENGTH(commands); i++) {
        struct jm_str macro = unknown_macro(jm_job_directive(job, commands[i]));

        if (macro.n)
            return jm_fail(err, JM_NO,
                           "only HTCondor can fill in %s in its %s; write the value there",
                           jm_brief(macro, arena), commands[i]);
    }
    for (size_t i = 0; i < JM_LENGTH(texts); i++)
        *texts[i] = with_cluster(*texts[i], cluster, arena);
    for (size_t i = 0; i < job->environment.count; i++) {
        const char **value = job->environment.items[i].values.items;

        *value = with_cluster(*value, cluster, arena);
    }
    if (directory)
        jm_pairs_set(&job->directives, arena, "initialdir",
                     with_cluster(directory, cluster, arena));
    return 0;
}
