#include "systems/slurm/listing.h"

#include "base/units.h"
#include "systems/slurm/slurm.h"

static const struct jm_slurm_amount no_amount = {JM_UNSET, JM_UNSET};

/* By default the only fraction is an exact .50. Any other two decimals come from sacct --units,
 * and once a listing *ROUNDS, its .50 may be rounded too. */
static bool is_rounded(struct jm_str size, bool *rounds)
{
    if (size.n <= 4 || size.p[size.n - 4] != '.' || !jm_is_digit(size.p[size.n - 2]))
        return false;
    *rounds |= size.p[0] == '0' || size.p[size.n - 3] != '5' || size.p[size.n - 2] != '0';
    return *rounds;
}

/* The fast way for most sizes, which are whole MiB or GiB; JM_UNSET for any other. */
static int64_t whole_bytes(struct jm_str size)
{
    bool is_mib = jm_str_ends(size, "M");

    if (!is_mib && !jm_str_ends(size, "G"))
        return JM_UNSET;
    size.n--;
    return jm_times(jm_field_count(size), is_mib ? JM_MIB : JM_GIB);
}

struct jm_slurm_amount jm_slurm_amount(struct jm_str size, bool *rounds)
{
    int64_t bytes = whole_bytes(size);

    if (bytes > 0)
        return (struct jm_slurm_amount){bytes, bytes};
    if (jm_size_parse(size, 0, &bytes))
        return no_amount;
    int64_t unit = is_rounded(size, rounds) ? jm_size_unit(jm_str_after(size, size.n - 1)) : 0;
    if (unit <= JM_MIB) /* exact, since Slurm counts in whole MiB */
        return bytes ? (struct jm_slurm_amount){bytes, bytes} : no_amount;
    int64_t slack = unit / 200 + 1; /* half of the last decimal place */
    if (bytes > INT64_MAX - slack)
        return no_amount;
    return (struct jm_slurm_amount){jm_ceil_div(JM_MAX(bytes - slack, 1), JM_MIB) * JM_MIB,
                                    (bytes + slack) / JM_MIB * JM_MIB};
}

struct jm_slurm_amount jm_slurm_tres_amount(struct jm_str tres, bool *rounds)
{
    struct jm_str size = jm_slurm_tres(jm_slurm_before_cut(tres), "mem");

    return size.n ? jm_slurm_amount(size, rounds) : no_amount;
}

int64_t jm_slurm_tres_bytes(struct jm_str tres)
{
    struct jm_slurm_amount amount = jm_slurm_tres_amount(tres, &(bool){false});

    return amount.low == amount.high ? amount.low : JM_UNSET;
}

struct jm_slurm_amount jm_slurm_requested_amount(struct jm_str size,
                                                 const struct jm_job_status *job, bool *rounds)
{
    bool per_cpu = jm_str_ends(size, "c"), per_node = jm_str_ends(size, "n");
    struct jm_job_status least = *job, most = *job;

    if (!per_cpu && !per_node)
        return jm_slurm_amount(size, rounds);
    struct jm_slurm_amount each = jm_slurm_amount((struct jm_str){size.p, size.n - 1}, rounds);
    jm_memory_multiply(&least, each.low, per_cpu ? JM_PER_CPU : JM_PER_NODE, JM_REQUESTED);
    jm_memory_multiply(&most, each.high, per_cpu ? JM_PER_CPU : JM_PER_NODE, JM_REQUESTED);
    return (struct jm_slurm_amount){JM_MAX(least.memory_bytes, least.low_bytes),
                                    JM_MAX(most.memory_bytes, most.high_bytes)};
}
