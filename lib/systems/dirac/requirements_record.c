/* The requirements record, in DIRAC's own names. */
#include "record/write.h"
#include "systems/dirac/check.h"

static void write_list(struct jm_buf *buf, const char *key, const struct jm_list *list)
{
    if (list->count)
        jm_record_list(buf, key, list);
}

void jm_requirements_write(struct jm_buf *buf, const struct jm_grid *grid, const char *name,
                           const struct jm_requirements *requirements)
{
    jm_record_begin(buf, "requirements");
    jm_record_text(buf, "job", name);
    jm_record_bool(buf, "queued", !requirements->refusal);
    jm_record_text(buf, "reason", requirements->refusal);
    if (!requirements->refusal) {
        jm_record_key(buf, "requirements");
        jm_buf_puts(buf, "{\"CPUTime\":");
        jm_buf_int(buf, requirements->cpu_time);
        jm_record_text(buf, jm_grid_owner_key(grid), requirements->owner);
        jm_record_text(buf, "OwnerGroup", requirements->group);
        jm_record_text(buf, "Setup", grid->setup);
        write_list(buf, "Sites", &requirements->sites);
        write_list(buf, "BannedSites", &requirements->banned_sites);
        write_list(buf, "GridCEs", &requirements->ces);
        write_list(buf, "Platforms", &requirements->platforms);
        write_list(buf, "JobTypes", &requirements->job_types);
        write_list(buf, "Tags", &requirements->tags);
        if (requirements->min_ram || requirements->max_ram) {
            jm_record_int(buf, "MinRAM", requirements->min_ram);
            jm_record_int(buf, "MaxRAM", requirements->max_ram);
        }
        jm_buf_putc(buf, '}');
    }
    jm_record_end(buf);
}
