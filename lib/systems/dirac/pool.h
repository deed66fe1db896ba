/* Pools of DIRAC's queues and pilots. */
#ifndef JM_SYSTEMS_DIRAC_POOL_H
#define JM_SYSTEMS_DIRAC_POOL_H

#include <jansson.h>

#include "finding/finding.h"
#include "match/match.h"
#include "systems/dirac/queue.h"

/* The native part of such a pool. That of a need is its struct jm_requirements, of an offer its
 * struct jm_description, and of a queue its struct jm_queue. */
struct jm_dirac_pool {
    struct jm_grid *grid; /* borrowed */
    struct jm_circumstances circumstances;
    /* In version 8: a queue with too much memory to be tagged, and one with too many cores. */
    const struct jm_queue *untagged[2];
};

static inline struct jm_grid *jm_pool_grid(const struct jm_pool *pool)
{
    return ((const struct jm_dirac_pool *)pool->native)->grid;
}

/* The queues of GRID. A grid that has none fails with JM_NO; unknown names with JM_USAGE. */
struct jm_pool *jm_pool_of_queues(struct jm_grid *grid,
                                  const struct jm_circumstances *circumstances,
                                  const struct jm_resource_filter *selection, struct jm_error *err);

/* The PILOTS (borrowed) that jm_pilots_read() found in ORIGIN. */
struct jm_pool *jm_pool_of_pilots(struct jm_grid *grid, json_t *pilots, const char *origin,
                                  const struct jm_circumstances *circumstances,
                                  const struct jm_resource_filter *selection, struct jm_error *err);

/* Add to BANNED, in GRID's arena, the sites that the installed client says are banned. If it does
 * not answer, return a sentence that says so; else NULL. */
const char *jm_dirac_ask_bans(struct jm_grid *grid, struct jm_list *banned);

/* What dirac-admin-show-task-queues -v prints. */
extern const struct jm_backlog_reader jm_dirac_backlog;

/* DESCRIPTION is borrowed. */
struct jm_offer jm_dirac_offer(const struct jm_description *description, struct jm_arena *arena);

/* As in struct jm_pool_type. */
void jm_dirac_adjust_job(struct jm_pool *pool, struct jm_job *job, const struct jm_need *need,
                         const struct jm_offer *offer, unsigned failures, struct jm_advice *advice);
struct jm_offer jm_dirac_adjust_queue(struct jm_pool *pool, const struct jm_need *need,
                                      const struct jm_offer *offer, unsigned failures,
                                      struct jm_advice *advice);

void jm_dirac_explain_blocker(const struct jm_match_result *result,
                              const struct jm_blocker *blocker, struct jm_buf *text);
void jm_dirac_warn(struct jm_match_result *result);
void jm_dirac_list_size_tags(const struct jm_resource *resource, struct jm_list *tags,
                             struct jm_arena *arena);
bool jm_dirac_require_tag(struct jm_pool *pool, const struct jm_resource *resource, const char *tag,
                          struct jm_advice *advice);

/* The question --audit: what is wrong with the configuration of the queues? JM_NO on an error. */
enum jm_status jm_match_audit(const struct jm_match *match);

/* The memory that those of TAGS which no queue of GRID lists seem to ask for; else 0. */
int64_t jm_tags_memory(const struct jm_grid *grid, const struct jm_list *tags);

/* What is wrong with the configuration of a grid's queues. */

/* Start with {GRID, {&GRID->arena}}. An error is where DIRAC does not do what is written, and a
 * warning what is probably not meant. */
struct jm_audit {
    struct jm_grid *grid;
    struct jm_source found; /* at most one for a rule and a node; its field is the node's path */
    struct jm_map seen;
};

/* Look at QUEUE, and at the options of the sections that hold it. */
void jm_audit_queue(struct jm_audit *audit, const struct jm_queue *queue);

/* Look at the options of every site and CE, even those in which DIRAC finds no queue. */
void jm_audit_sites(struct jm_audit *audit);

#endif
