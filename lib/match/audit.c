/* The findings of --audit. */
#include "dirac/audit.h"

#include "base/out.h"
#include "match/match.h"
#include "match/report.h"
#include "record/write.h"

static int by_line(const void *a, const void *b)
{
    const struct jm_flaw *first = a, *second = b;

    if (first->node->line != second->node->line)
        return first->node->line < second->node->line ? -1 : 1;
    return strcmp(first->rule, second->rule);
}

static void print_flaw(const struct jm_flaw *flaw, struct jm_grid *grid,
                       const struct jm_output *output)
{
    const char *severity = flaw->is_error ? "error" : "warning";
    const char *path = jm_cfg_path(flaw->node, &grid->arena);
    size_t line = strcmp(grid->name, "live") == 0 ? 0 : flaw->node->line;

    if (jm_output_is_records(output)) {
        jm_record_begin(&jm_out, "finding");
        jm_record_text(&jm_out, "rule", flaw->rule);
        jm_record_text(&jm_out, "severity", severity);
        jm_record_text(&jm_out, "file", grid->name);
        jm_record_int(&jm_out, "line", line ? (int64_t)line : JM_UNSET);
        jm_record_text(&jm_out, "path", path);
        jm_record_text(&jm_out, "message", flaw->message);
        jm_record_end(&jm_out);
        return;
    }
    jm_buf_colored(&jm_out, line ? jm_arena_printf(&grid->arena, "%s:%zu", grid->name, line) : path,
                   JM_BOLD, output->color);
    jm_buf_puts(&jm_out, ": ");
    jm_buf_colored(&jm_out, severity, flaw->is_error ? JM_RED : JM_YELLOW, output->color);
    jm_buf_printf(&jm_out, " [%s]\n  ", flaw->rule);
    jm_buf_wrapped(&jm_out, flaw->message, 2);
}

enum jm_status jm_match_audit(const struct jm_match *match)
{
    const struct jm_pool *pool = match->pool;
    struct jm_audit audit = {pool->grid};
    bool records = jm_output_is_records(&match->output), whole = true;
    size_t errors = 0;

    for (size_t i = 0; i < pool->count; i++) {
        whole &= pool->resources[i].chosen;
        if (pool->resources[i].chosen)
            jm_audit_queue(&audit, pool->resources[i].native);
    }
    if (whole)
        jm_audit_sites(&audit);
    if (audit.count && audit.flaws[0].node->line)
        qsort(audit.flaws, audit.count, sizeof *audit.flaws, by_line);
    if (!records)
        jm_pool_write_heading(&jm_out, pool, match->output.color);
    for (size_t i = 0; i < audit.count; i++) {
        errors += audit.flaws[i].is_error;
        print_flaw(&audit.flaws[i], pool->grid, &match->output);
        jm_out_step();
    }
    if (!records)
        jm_buf_printf(&jm_out, "%zu error%s, %zu warning%s\n", errors, jm_plural(errors),
                      audit.count - errors, jm_plural(audit.count - errors));
    return errors ? JM_NO : JM_OK;
}
