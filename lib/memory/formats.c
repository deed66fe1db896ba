#include "memory/formats.h"

#include "htcondor/listing.h"
#include "lsf/listing.h"
#include "lsf/report.h"
#include "memory/rows.h"
#include "slurm/listing.h"

const struct jm_listing_dialect *const jm_dialects[] = {
    &jm_slurm_listing,
    &jm_lsf_listing,
    &jm_htcondor_listing,
    NULL,
};

const struct jm_listing_format jm_listing_formats[] = {
    {jm_lsf_is_report, jm_lsf_read_reports, .outranks = true},
    {jm_htcondor_is_ad, jm_htcondor_read_ads},
    {jm_slurm_is_job_text, jm_slurm_read_job_text},
    {jm_lsf_is_long_form, jm_lsf_read_long_form},
    {jm_listing_is_json, jm_listing_read_json, .starts_at_mark = true},
    {jm_rows_is_heading, jm_rows_read, .needs_all = true},
    {0},
};

bool jm_listing_is_remark(struct jm_str line)
{
    for (size_t i = 0; jm_dialects[i]; i++)
        for (const char *const *remark = jm_dialects[i]->remarks; *remark; remark++)
            if (jm_str_starts(line, *remark))
                return true;
    return jm_str_starts(line, "#");
}
