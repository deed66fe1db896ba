/* For the targets that read resources: jobs are judged against whatever was read. The bit sets
 * agree with the plain predicate, and a job that fits nowhere has blockers and advice. */
#ifndef JM_TESTS_JUDGE_H
#define JM_TESTS_JUDGE_H

#include "base/units.h"
#include "fuzz.h"
#include "match/result.h"

static inline void judge(struct jm_pool *pool, const struct jm_job *job, struct jm_arena *arena)
{
    struct jm_error err = {0};
    struct jm_buf text = {0};
    struct jm_match_result result;

    if (jm_result_of(&result, pool, job, arena, &err) == 0) {
        jm_result_explain(&result, job);
        jm_result_write_keys(&text, &result, true);
        jm_result_write_text(&text, &result, true, false);
        for (size_t i = 0; result.failures && i < pool->index.count; i++)
            assert(result.failures[i] == jm_offer_failures(&pool->index.offers[i], &result.need));
        assert(result.verdict != JM_NOWHERE || (result.blocker_count && result.advice));
    }
    jm_error_clear(&err);
    jm_buf_release(&text);
}

/* POOL may be NULL, and is freed. */
static inline void judge_jobs(struct jm_pool *pool)
{
    struct jm_arena arena = {0};
    struct jm_job job;

    jm_job_init(&job);
    job.executable = "x";
    for (int round = 0; pool && round < 3; round++) {
        judge(pool, &job, &arena);
        job.cpus = 4 << round;
        job.memory_bytes = 16 * JM_GIB;
        job.cpu_work = 200000;
        job.job_type = "User";
        jm_list_add(round ? &job.tags : &job.platforms, &arena, round ? "GPU" : "EL9");
        jm_list_add(&job.banned_sites, &arena, "A");
    }
    jm_pool_free(pool);
    jm_arena_release(&arena);
}

#endif
