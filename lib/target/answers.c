#include "target/answers.h"

#include <time.h>

/* How much later than its intent a job can have been taken, and how far two clocks may differ. */
enum { LONGEST_SEND_S = 600, CLOCK_SKEW_S = 60 };

struct link {
    const struct jm_row *row;
    struct link *next;
};

bool jm_shows_mark(const char *mark, struct jm_str comment, struct jm_str dir)
{
    return jm_str_find(comment, mark) || jm_str_find(dir, jm_mark_directory(mark));
}

static bool belongs_to(const struct jm_row *row, const struct jm_tracked *job)
{
    if (!job->mark) /* a bare id is taken as given */
        return true;
    /* The directory of a job that runs where it was submitted cannot show the mark. */
    if (row->comment.n || (row->dir.n && !jm_str_is(row->dir, job->directory)))
        return jm_shows_mark(job->mark, row->comment, row->dir);
    return row->is_users && job->submit_time > 0 &&
           row->submit_time >= job->submit_time - CLOCK_SKEW_S &&
           row->submit_time - LONGEST_SEND_S <= job->submit_time;
}

const struct jm_row *jm_answers_keep(struct jm_answers *answers, const struct jm_row *row)
{
    struct jm_row *kept = jm_arena_alloc(&answers->arena, sizeof *kept);

    *kept = *row;
    kept->comment.p = jm_arena_copy(&answers->arena, row->comment);
    kept->dir.p = jm_arena_copy(&answers->arena, row->dir);
    return kept;
}

static struct link *new_link(struct jm_answers *answers, const struct jm_row *row, void *next)
{
    struct link *link = jm_arena_alloc(&answers->arena, sizeof *link);

    *link = (struct link){row, next};
    return link;
}

void jm_answers_add(struct jm_answers *answers, struct jm_str id, const struct jm_row *row)
{
    struct jm_str number = jm_leading_number(id);

    if (row->status.state == JM_UNKNOWN)
        return;
    void **first = jm_map_slot(&answers->rows, &answers->arena, id);
    struct link *last = *first;
    if (last) {
        while (last->next)
            last = last->next;
        last->next = new_link(answers, row, NULL);
        return;
    }
    *first = new_link(answers, row, NULL);
    jm_list_add(&answers->ids, &answers->arena, jm_arena_copy(&answers->arena, id));
    if (number.n < id.n) {
        void **tasks = jm_map_slot(&answers->arrays, &answers->arena, number);
        *tasks = new_link(answers, row, *tasks);
    }
}

const struct jm_row *jm_answers_row(const struct jm_answers *answers, const char *id)
{
    return ((const struct link *)jm_map_get(&answers->rows, jm_str_of(id)))->row;
}

void jm_answers_give(const struct jm_answers *answers, struct jm_query *query)
{
    for (size_t i = 0; i < query->count; i++) {
        struct jm_tracked *job = query->jobs[i];
        const struct link *link = jm_map_get(&answers->rows, jm_str_of(job->id));
        if (job->status.state != JM_UNKNOWN || jm_map_get(&answers->arrays, jm_str_of(job->id)))
            continue;
        for (; link && !belongs_to(link->row, job); link = link->next)
            job->id_is_reused = true;
        if (link)
            job->status = link->row->status;
    }
}

static bool may_lack_tasks(const struct jm_row *row, int64_t tasks, int64_t memory_s)
{
    if (row->array_size > 0)
        return tasks < row->array_size;
    return memory_s && time(NULL) - memory_s >= row->submit_time;
}

void jm_answers_give_arrays(const struct jm_answers *answers, struct jm_query *query,
                            int64_t memory_s)
{
    for (size_t i = 0; i < query->count; i++) {
        struct jm_tracked *job = query->jobs[i];
        const struct link *link = jm_map_get(&answers->arrays, jm_str_of(job->id));
        const struct jm_row *telling = NULL;
        int64_t tasks = 0;
        bool is_mixed = false;
        for (const struct link *each = link; each; each = each->next)
            is_mixed |= each->row->status.state != link->row->status.state;
        for (; link; link = link->next, tasks++)
            if (belongs_to(link->row, job) &&
                (!telling || jm_tells_more(link->row->status.state, telling->status.state) ||
                 (link->row->status.is_blocked &&
                  link->row->status.state == telling->status.state)))
                telling = link->row;
        if (!telling)
            continue;
        if (telling->status.state == JM_DONE && may_lack_tasks(telling, tasks, memory_s))
            job->status.reason = "some of its tasks are done; the others may have been forgotten";
        else
            job->status = telling->status;
        job->status.is_mixed = is_mixed;
    }
}

struct jm_list jm_query_numbers(const struct jm_query *query, jm_wants_fn *wants,
                                const void *context, struct jm_arena *arena)
{
    struct jm_list numbers = {0};
    struct jm_map seen = {0};

    for (size_t i = 0; i < query->count; i++) {
        struct jm_str number = jm_leading_number(jm_str_of(query->jobs[i]->id));
        if ((wants && !wants(query->jobs[i], context)) || jm_map_get(&seen, number))
            continue;
        *jm_map_slot(&seen, arena, number) = query->jobs[i];
        jm_list_add(&numbers, arena, jm_arena_copy(arena, number));
    }
    return numbers;
}

static bool is_unknown(const struct jm_tracked *job, const void *context)
{
    (void)context;
    return job->status.state == JM_UNKNOWN;
}

struct jm_list jm_unanswered_numbers(const struct jm_query *query, struct jm_arena *arena)
{
    return jm_query_numbers(query, is_unknown, NULL, arena);
}
