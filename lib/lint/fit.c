/* What a cluster's partitions have against a script. */
#include "lint/lint.h"
#include "match/result.h"
#include "script/file.h"

static const char *const keys[JM_CHECKS] = {
    [JM_CHECK_MEMORY] = "memory_bytes",
    [JM_CHECK_CORES] = "cpus",
    [JM_CHECK_GPUS] = "gpus",
    [JM_CHECK_TIME] = "wall_time_s",
    [JM_CHECK_DEFAULT_MEMORY] = "cpus",
    [JM_CHECK_QUEUE] = "queue",
    [JM_CHECK_FEATURES] = "constraint",
    [JM_CHECK_NODES] = "nodes",
    [JM_CHECK_QOS] = "qos",
    [JM_CHECK_STATE] = "queue",
};

void jm_lint_fit(struct jm_pool *partitions, const struct jm_language *language,
                 struct jm_reader *reader, struct jm_source *source, struct jm_arena *scratch)
{
    struct jm_match_result result;
    struct jm_error err = {0};
    struct jm_job job;

    if (!language->place || !language->next_job(reader, &job, scratch) ||
        !jm_str_is(jm_str_of(job.scheduler), "slurm"))
        return;
    if (jm_result_of(&result, partitions, &job, scratch, &err) < 0 || result.need.refusal) {
        jm_flag(source, JM_RULE_FITS_NOWHERE, language->place(reader, "queue"), "%s",
                err.message ? err.message : result.need.refusal);
    } else if (result.verdict == JM_NOWHERE) {
        jm_result_explain(&result, &job);
        const char *changes =
            result.advice->to_job ? jm_advice_lines(result.advice, " and ") : NULL;
        for (const struct jm_blocker *each = result.blockers;
             each < result.blockers + result.blocker_count; each++) {
            if (!each->decisive)
                continue;
            struct jm_finding *finding =
                jm_flag(source, JM_RULE_FITS_NOWHERE, language->place(reader, keys[each->check]),
                        "%s: %s", jm_criteria[each->check].name, each->text);
            if (changes)
                jm_finding_help(source, finding, "it fits %s with %s", result.advice->resource,
                                changes);
        }
    }
    jm_error_clear(&err);
}
