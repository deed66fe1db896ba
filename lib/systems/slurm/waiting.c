#include "systems/slurm/waiting.h"

#include "match/result.h"
#include "systems/slurm/listing.h"
#include "systems/slurm/slurm.h"
#include "systems/slurm/target.h"

/* Jobs come in the order of their ids, so the start of a long chain is mostly judged already. */
enum { DEEPEST_CHAIN = 1000 };

struct entry {
    struct jm_job job;
    struct jm_list needs; /* the ids on which it depends */
    bool needs_only_one;
    bool is_judged;
    const char *stuck_on; /* the job that can never start: this one, or one that it needs */
};

/* Slurm shows only what is still open: "afterok:7(unfulfilled),afterany:8_*(unfulfilled)", or with
 * "?" between them if one is enough. A term that names no job, such as singleton, gets "". */
static void read_dependency(struct entry *entry, struct jm_arena *arena)
{
    struct jm_str rest = jm_str_of(jm_job_directive(&entry->job, "--dependency")), term, kind;

    entry->needs_only_one = jm_str_chr(rest, '?');
    while (rest.n && jm_str_cut(&rest, entry->needs_only_one ? '?' : ',', &term)) {
        jm_str_cut(&term, ':', &kind);
        struct jm_str id = jm_str_before(jm_str_before(term, '('), '+'); /* "+10" is a delay */
        if (jm_str_ends(id, "_*"))
            id = jm_leading_number(id);
        jm_list_add(&entry->needs, arena, id.n ? jm_arena_copy(arena, id) : "");
    }
}

static void put(struct jm_slurm_waiting *waiting, struct jm_str id, struct entry *entry)
{
    void **slot = jm_map_slot(&waiting->by_id, waiting->arena, id);

    if (!*slot)
        *slot = entry;
}

/* ID is like 7_[3-9]. */
static void put_tasks(struct jm_slurm_waiting *waiting, struct jm_str id, struct entry *entry)
{
    struct jm_str number = jm_leading_number(id);
    const struct jm_row row = {.status.state = JM_PENDING};
    struct jm_answers tasks = {0};

    jm_slurm_add_tasks(&tasks, number,
                       jm_str_range(jm_str_end(number) + strlen("_["), jm_str_end(id) - 1), &row);
    for (size_t i = 0; i < tasks.ids.count; i++)
        put(waiting, jm_str_of(tasks.ids.items[i]), entry);
    jm_arena_release(&tasks.arena);
}

void jm_slurm_waiting_add(struct jm_slurm_waiting *waiting, const struct jm_str *fields)
{
    struct jm_arena *arena = waiting->arena;
    struct entry *entry = jm_arena_alloc(arena, sizeof *entry);
    struct jm_str id = fields[JM_SLURM_ID], number = jm_leading_number(id);

    *entry = (struct entry){jm_slurm_waiting_job(fields, arena)};
    /* Slurm has found time enough for such a job, perhaps by its --time-min, which squeue does not
     * show. */
    if (jm_str_is(fields[JM_SLURM_REASON], "Resources") ||
        jm_str_is(fields[JM_SLURM_REASON], "Priority"))
        entry->job.wall_time_s = JM_UNSET;
    read_dependency(entry, arena);
    for (size_t i = 0; i < entry->needs.count; i++)
        if (jm_is_digit(*entry->needs.items[i]))
            jm_list_add(&waiting->needed, arena,
                        jm_arena_copy(arena, jm_leading_number(jm_str_of(entry->needs.items[i]))));
    put(waiting, id, entry);
    if (number.n == id.n)
        return;
    /* An array's number stands for a task that is blocked, if there is one, as in its status. */
    if (jm_job_directive(&entry->job, JM_SLURM_BLOCKED))
        *jm_map_slot(&waiting->by_id, arena, number) = entry;
    else
        put(waiting, number, entry);
    if (jm_str_starts(jm_str_after(id, number.n), "_[") && jm_str_ends(id, "]"))
        put_tasks(waiting, id, entry);
}

bool jm_slurm_waiting_has(const struct jm_slurm_waiting *waiting, const char *id)
{
    return jm_map_get(&waiting->by_id, jm_str_of(id));
}

static bool is_stuck_by_itself(const struct jm_job *job, struct jm_pool *pool)
{
    struct jm_match_result result;
    struct jm_error ignored = {0};
    struct jm_arena arena = {0};
    bool is_stuck = jm_job_directive(job, JM_SLURM_BLOCKED) ||
                    (pool && jm_result_of(&result, pool, job, &arena, &ignored) == 0 &&
                     result.verdict == JM_NOWHERE);

    jm_error_clear(&ignored);
    jm_arena_release(&arena);
    return is_stuck;
}

/* The id of a job that can never start and that ENTRY needs, perhaps through others; or NULL. */
static const char *stuck_dependency(const struct jm_slurm_waiting *waiting,
                                    const struct entry *entry, struct jm_pool *pool, int depth)
{
    const char *found = NULL;

    for (size_t i = 0; i < entry->needs.count && depth < DEEPEST_CHAIN; i++) {
        const char *id = entry->needs.items[i];
        struct entry *other = jm_map_get(&waiting->by_id, jm_str_of(id));
        if (other && !other->is_judged) {
            other->is_judged = true;
            other->stuck_on = is_stuck_by_itself(&other->job, pool)
                                  ? id
                                  : stuck_dependency(waiting, other, pool, depth + 1);
        }
        if (other && other->stuck_on)
            found = other->stuck_on;
        else if (entry->needs_only_one)
            return NULL;
    }
    return found;
}

void jm_slurm_waiting_give(const struct jm_slurm_waiting *waiting, struct jm_target *target,
                           struct jm_query *query, struct jm_job *jobs)
{
    struct jm_error ignored = {0};
    struct jm_pool *pool = target->type->pool(target, &ignored);

    jm_error_clear(&ignored);
    for (size_t i = 0; i < query->count; i++) {
        const struct entry *entry = jm_map_get(&waiting->by_id, jm_str_of(query->jobs[i]->id));
        struct jm_job_status *status = &query->jobs[i]->status;
        if (!entry)
            continue;
        jobs[i] = entry->job;
        const char *stuck = status->is_blocked ? NULL : stuck_dependency(waiting, entry, pool, 0);
        if (stuck) {
            status->is_blocked = true;
            status->remedy = NULL;
            status->reason = jm_arena_printf(
                query->arena,
                "Dependency: it needs job %s, which can never start; see jm-status --why %s", stuck,
                stuck);
        } else if (entry->needs.count && jm_str_starts(jm_str_of(status->reason), "Dependency")) {
            status->reason = jm_arena_printf(query->arena, "%s, %s", status->reason,
                                             jm_job_directive(&entry->job, "--dependency"));
        }
    }
}
