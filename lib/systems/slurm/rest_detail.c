/* What slurmrestd tells of a job beyond its state: what it used, and what it asks for. */
#include "record/read.h"
#include "systems/slurm/listing.h"
#include "systems/slurm/rest.h"
#include "systems/slurm/slurm.h"
#include "systems/slurm/waiting.h"
#include "target/jobdir.h"

enum {
    LONGEST_USUAL_PERIOD_S =
        30,                  /* between samples of memory; slurmrestd does not tell the site's */
    MOST_DEPENDENCIES = 100, /* outside the query; each takes a request */
};

/* A new reference to the records that SERVICE has under NUMBER; NULL on failure. */
static json_t *records_of(struct jm_target *target, const char *service, const char *number,
                          struct jm_arena *arena, struct jm_error *err)
{
    return jm_rest_get(target, jm_arena_printf(arena, "%s/job/%s", service, number), "jobs", err);
}

static bool has_ended(const struct jm_tracked *job, const void *context)
{
    (void)context;
    return jm_has_ended(job->status.state);
}

static void take_use(const json_t *record, const struct jm_map *by_id, struct jm_arena *arena)
{
    struct jm_tracked *job = jm_map_get(by_id, jm_str_of(jm_rest_job_id(record, arena)));
    struct jm_job_status used = jm_rest_job_status(record, arena);

    jm_slurm_json_use(record, &used);
    if (job)
        jm_slurm_take_use(job, &used, LONGEST_USUAL_PERIOD_S);
}

void jm_rest_measure(struct jm_target *target, struct jm_query *query)
{
    struct jm_arena arena = {0};
    struct jm_list numbers = jm_query_numbers(query, has_ended, NULL, &arena);
    struct jm_error err = {0};
    struct jm_map by_id = {0};

    for (size_t i = 0; i < query->count; i++) {
        struct jm_tracked *job = query->jobs[i];
        if (job->dir)
            jm_slurm_read_cause(job, jm_arena_printf(&arena, "%s/" JM_LOG, job->dir), &arena);
        job->awaits_figures = jm_has_ended(job->status.state) && job->status.elapsed_s > 0;
        *jm_map_slot(&by_id, &arena, jm_str_of(job->id)) = job;
    }
    for (size_t i = 0; i < numbers.count && !err.status; i++) {
        json_t *records = records_of(target, "slurmdb", numbers.items[i], &arena, &err);
        for (size_t k = 0; k < json_array_size(records); k++)
            take_use(json_array_get(records, k), &by_id, &arena);
        json_decref(records);
    }
    for (size_t i = 0; err.status && i < query->count; i++)
        query->jobs[i]->awaits_figures = false;
    jm_error_clear(&err);
    jm_arena_release(&arena);
}

static void add_if_waiting(struct jm_slurm_waiting *waiting, const json_t *record)
{
    struct jm_arena *arena = waiting->arena;
    struct jm_str fields[JM_MAX_FIELDS] = {[JM_SLURM_ID] =
                                               jm_str_of(jm_rest_job_id(record, arena))};

    if (!jm_is_waiting(jm_rest_job_status(record, arena).state))
        return;
    jm_slurm_json_fields(record, fields, arena);
    fields[JM_SLURM_REASON] = jm_slurm_json_text(record, JM_SLURM_JSON_REASON);
    if (jm_slurm_json_number(json_object_get(record, "threads_per_core")) == 1)
        fields[JM_SLURM_THREADS] = jm_str_of("1");
    jm_slurm_waiting_add(waiting, fields);
}

static int add_waiting(struct jm_target *target, const char *number,
                       struct jm_slurm_waiting *waiting, struct jm_error *err)
{
    json_t *records = records_of(target, "slurm", number, waiting->arena, err);

    if (!records)
        return -1;
    for (size_t i = 0; i < json_array_size(records); i++)
        add_if_waiting(waiting, json_array_get(records, i));
    json_decref(records);
    return 0;
}

int jm_rest_read_waiting(struct jm_target *target, struct jm_query *query, struct jm_job *jobs,
                         struct jm_error *err)
{
    struct jm_slurm_waiting waiting = {.arena = query->arena};
    struct jm_list numbers = jm_query_numbers(query, NULL, NULL, query->arena), others = {0};

    for (size_t i = 0; i < numbers.count; i++)
        if (add_waiting(target, numbers.items[i], &waiting, err) < 0)
            return -1;
    /* The list grows as jobs are added, so this follows a chain. */
    for (size_t i = 0; i < waiting.needed.count && others.count < MOST_DEPENDENCIES; i++) {
        const char *number = waiting.needed.items[i];
        if (jm_slurm_waiting_has(&waiting, number) || jm_list_has(&others, number))
            continue;
        jm_list_add(&others, query->arena, number);
        if (add_waiting(target, number, &waiting, err) < 0)
            return -1;
    }
    jm_slurm_waiting_give(&waiting, target, query, jobs);
    return 0;
}
