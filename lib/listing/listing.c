#include "listing/listing.h"

void jm_memory_between(struct jm_job_status *job, int64_t low, int64_t high, enum jm_basis basis)
{
    job->basis = basis;
    if (low == high) {
        job->memory_bytes = low;
    } else {
        job->low_bytes = low;
        job->high_bytes = high;
    }
}

void jm_memory_multiply(struct jm_job_status *job, int64_t each, enum jm_per per,
                        enum jm_basis basis)
{
    /* There is at least one node, and no more nodes than CPUs. */
    int64_t fewest = JM_MAX(job->nodes, 1), most = job->cpus < fewest ? JM_UNSET : job->cpus;

    if (per == JM_PER_NODE && job->nodes != JM_UNSET)
        most = fewest;
    else if (per == JM_PER_CPU && most != JM_UNSET)
        fewest = most;
    jm_memory_between(job, jm_times(each, fewest), jm_times(each, most), basis);
}

void jm_listing_flush(struct jm_listing *listing)
{
    if (listing->holding)
        listing->emit(listing->context, &listing->held);
    listing->holding = false;
}

void jm_listing_hold(struct jm_listing *listing, const struct jm_job_status *job)
{
    jm_listing_flush(listing);
    jm_arena_reset(&listing->held_text);
    listing->held = *job;
    jm_job_status_keep(&listing->held, &listing->held_text);
    listing->holding = true;
    jm_steps_start(&listing->steps);
    listing->so_far.peak_is_cut = false;
}

void jm_listing_finish(struct jm_listing *listing)
{
    jm_listing_flush(listing);
    jm_arena_release(&listing->held_text);
    jm_buf_release(&listing->id);
}

void jm_listing_fault(struct jm_listing *listing, const struct jm_listing_dialect *dialect,
                      const struct jm_str *fields, int bad, size_t line)
{
    const struct jm_heading *heading = dialect->headings;

    if (!bad)
        return;
    while (heading->name && heading->field != bad)
        heading++;
    jm_input_fault(listing->in, line, 0, "cannot read '%.*s' as %s; this row is left out",
                   (int)JM_MIN(fields[bad].n, 60), fields[bad].p,
                   heading->name ? heading->name : "a size");
}

bool jm_field_is_placeholder(struct jm_str field)
{
    return jm_str_is(field, "-") || jm_str_is(field, "N/A") || jm_str_is(field, "n/a") ||
           jm_str_is(field, "(null)") || jm_str_is(field, "undefined");
}
