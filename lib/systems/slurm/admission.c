/* Refusing a job that Slurm would take, and then never start. */
#include "systems/slurm/offer.h"

/* Fail for a job that has FAILURES at OFFER, its nearest. The partitions that take it are FITS. */
static int refuse(struct jm_pool *pool, const struct jm_need *need, const struct jm_offer *offer,
                  const jm_bits *fits, struct jm_arena *arena, struct jm_error *err)
{
    struct jm_list reasons = {0}, others = {0};

    JM_EACH_CHECK (check, jm_offer_failures(offer, need)) {
        struct jm_buf text = {0};
        jm_buf_puts(&text, jm_words_of_failure(pool, offer, need, check, arena));
        text.n--; /* the details go inside the brackets */
        jm_slurm_explain_limit(offer, need, check, &text);
        jm_list_add(&reasons, arena, jm_arena_printf(arena, "%s)", jm_buf_cstr(&text)));
        jm_buf_release(&text);
    }
    JM_EACH_BIT (i, &pool->index, fits)
        jm_list_add_once(&others, arena, jm_pool_owner(pool, &pool->index.offers[i])->name);
    return jm_fail(err, JM_NO, "it would never start in the partition %s, because of %s; %s%s",
                   jm_pool_owner(pool, offer)->name, jm_list_join(&reasons, arena, " and "),
                   others.count ? "with -q it fits " : "see jm-match --partitions live",
                   jm_list_brief(&others, arena, JM_NAMES_SHOWN));
}

/* The partition that gets the jobs which are sent to RESOURCE. */
static const struct jm_resource *serving(const struct jm_pool *pool,
                                         const struct jm_resource *resource)
{
    const struct jm_partition *partition = resource->native;
    bool is_closed =
        strcmp(partition->state, "DRAIN") == 0 || strcmp(partition->state, "INACTIVE") == 0;

    for (size_t i = 0; is_closed && partition->alternate && i < pool->count; i++)
        if (strcmp(pool->resources[i].name, partition->alternate) == 0)
            return &pool->resources[i];
    return resource;
}

/* A node that scontrol does not show may suit the job. If none does, sbatch refuses it itself. */
static unsigned sure_failures(const struct jm_resource *resource, const struct jm_offer *offer,
                              const struct jm_need *need)
{
    const struct jm_partition *partition = resource->native;
    struct jm_memory_rule limit = partition->max_memory;
    unsigned failures = jm_offer_failures(offer, need);

    if (!partition->hidden ||
        (limit.bytes && !limit.per_cpu && need->of[JM_CHECK_MEMORY].amount > limit.bytes))
        return failures;
    return failures &
           (JM_CHECK_BIT(TIME) | JM_CHECK_BIT(QOS) | (partition->first ? JM_CHECK_BIT(STATE) : 0));
}

int jm_pool_check_start(struct jm_pool *pool, const char *partitions, const struct jm_job *job,
                        struct jm_arena *arena, struct jm_error *err)
{
    const struct jm_offer *nearest = NULL;
    int fewest = JM_CHECKS + 1;
    struct jm_list names = {0};
    struct jm_need need;

    pool->type->need_of(pool, job, arena, &need, err);
    if (need.refusal)
        return jm_fail(err, JM_NO, "%s", need.refusal);
    /* The loop chooses the partitions, and a refusal names the others that would fit. */
    need.of[JM_CHECK_QUEUE] = (struct jm_terms){0};
    for (const struct jm_resource *r = pool->resources; r < pool->resources + pool->count; r++) {
        jm_list_add(&names, arena, r->name);
        if (partitions ? !jm_commas_hold(partitions, r->name)
                       : !((const struct jm_partition *)r->native)->is_default)
            continue;
        const struct jm_resource *taker = serving(pool, r);
        for (const struct jm_offer *offer = taker->offers;
             offer < taker->offers + taker->offer_count; offer++) {
            int count = jm_count_bits(sure_failures(taker, offer, &need));
            if (!count)
                return 0;
            nearest = count < fewest ? offer : nearest;
            fewest = JM_MIN(fewest, count);
        }
    }
    if (nearest)
        return refuse(pool, &need, nearest, jm_index_fits(&pool->index, &need, arena), arena, err);
    if (!partitions)
        return 0; /* with no default, a site's submit filter may choose one */
    return jm_fail(err, JM_NO, "Slurm has no partition '%s'; %s", partitions,
                   jm_list_hint(&names, arena, partitions));
}
