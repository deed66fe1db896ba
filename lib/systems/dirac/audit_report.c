/* The findings of --audit. */
#include "systems/dirac/pool.h"

#include "base/out.h"
#include "finding/report.h"
#include "match/result.h"

static int by_line(const void *a, const void *b)
{
    const struct jm_finding *first = a, *second = b;

    if (first->line != second->line)
        return first->line < second->line ? -1 : 1;
    return strcmp(first->rule->id, second->rule->id);
}

enum jm_status jm_match_audit(const struct jm_match *match)
{
    const struct jm_pool *pool = match->pool;
    struct jm_grid *grid = jm_pool_grid(pool);
    struct jm_audit audit = {grid, {&grid->arena}};
    struct jm_output output = match->output;
    bool records = jm_output_is_records(&match->output), whole = true;
    size_t counts[JM_SEVERITY_COUNT] = {0};

    for (size_t i = 0; i < pool->count; i++) {
        whole &= pool->resources[i].chosen;
        if (pool->resources[i].chosen)
            jm_audit_queue(&audit, pool->resources[i].native);
    }
    if (whole)
        jm_audit_sites(&audit);
    if (audit.found.finding_count && audit.found.findings->line)
        qsort(audit.found.findings, audit.found.finding_count, sizeof *audit.found.findings,
              by_line);
    if (records)
        output.format = JM_FORMAT_JSON;
    else
        jm_pool_write_heading(&jm_out, pool, output.color);
    for (size_t i = 0; i < audit.found.finding_count; i++, jm_out_step()) {
        counts[audit.found.findings[i].severity]++;
        jm_report_finding(&jm_out, &output, grid->name, &audit.found, &audit.found.findings[i]);
    }
    if (!records)
        jm_buf_printf(&jm_out, "%zu error%s, %zu warning%s\n", counts[JM_ERROR],
                      jm_plural(counts[JM_ERROR]), counts[JM_WARNING],
                      jm_plural(counts[JM_WARNING]));
    return counts[JM_ERROR] ? JM_NO : JM_OK;
}
