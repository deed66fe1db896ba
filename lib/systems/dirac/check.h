/* DIRAC's one check of a job, and what its task queue then holds. The fields that findings name are
 * JDL's attributes. */
#ifndef JM_SYSTEMS_DIRAC_CHECK_H
#define JM_SYSTEMS_DIRAC_CHECK_H

#include "jdl/document.h"
#include "jdl/job.h"
#include "job/check.h"
#include "job/stream.h"
#include "systems/dirac/grid.h"

#define RULE JM_DECLARE_RULE
#include "systems/dirac/rules.def"
#undef RULE

struct jm_requirements {
    /* Why DIRAC refuses or fails the job or, unless it is literal, would silently lower its
     * CPUTime. If this is set, the rest means nothing. */
    const char *refusal;

    const struct jm_limits *limits;
    const char *vo, *group, *owner; /* NULL if not known; in version 8 the owner is a DN */
    bool shares_jobs;               /* its group has the property JobSharing */
    int64_t work;                   /* the job's CPUTime, or the default */
    int64_t cpu_time;               /* that, rounded to a segment */
    int64_t min_ram, max_ram;       /* in MB; 0 in version 8, which has a tag for it */
    struct jm_list sites, banned_sites, ces, platforms, job_types, tags; /* each sorted */
};

struct jm_dirac_check {
    struct jm_check base;
    struct jm_grid *grid;
    struct jm_arena *arena;
    const struct jm_job *job;
    bool is_8;
    struct jm_requirements queued; /* its limits, VO and group are known from the start */
};

/* Start a check of JOB on GRID for findings from LEAST on, and check who submits it. */
void jm_dirac_check_start(struct jm_dirac_check *check, struct jm_grid *grid,
                          const struct jm_job *job, enum jm_effect least, struct jm_arena *arena);

/* Its two halves: what plays no part in matching, and what does. RAM is the job's. */
void jm_dirac_check_payload(struct jm_dirac_check *check);
void jm_dirac_check_requirements(struct jm_dirac_check *check, struct jm_ram ram);

#define jm_dirac_flag(check, rule, attribute, ...) \
    jm_check_flag(&(check)->base, rule, jm_attributes[attribute].name, __VA_ARGS__)

struct jm_finding *jm_dirac_flag_empty_site(struct jm_dirac_check *check);

/* All three steps. A refusal is an answer. Fail, with JM_NO, only if there is none: JOB cannot be
 * put in DIRAC's terms, or its VO or DIRAC's version is needed. */
int jm_dirac_check(struct jm_dirac_check *check, struct jm_grid *grid, const struct jm_job *job,
                   enum jm_effect least, struct jm_arena *arena, struct jm_error *err);

/* The same, for JOB's REQUIREMENTS alone. */
int jm_requirements_of(struct jm_grid *grid, const struct jm_job *job, struct jm_arena *arena,
                       struct jm_requirements *requirements, struct jm_error *err);

/* The bytes that TAG seems to ask for, as 16GBMemory does; else 0. */
int64_t jm_tag_memory(const char *tag);

/* Fail only if DIRAC would silently lower JOB's CPUTime. It serves as a jm_job_fn. */
int jm_requirements_check_work(struct jm_job *job, struct jm_arena *arena, void *grid,
                               struct jm_error *err);

/* Add to KEY all of JOB that its requirements depend on: equal keys have equal requirements. */
void jm_requirements_key(struct jm_grid *grid, const struct jm_job *job, struct jm_arena *arena,
                         struct jm_buf *key);

/* Add the requirements record of the job called NAME to BUF. */
void jm_requirements_write(struct jm_buf *buf, const struct jm_grid *grid, const char *name,
                           const struct jm_requirements *requirements);

/* Write as JDL the jobs of SOURCE that CHECK, given CONTEXT, passes: a file for each in DIRECTORY.
 * With no DIRECTORY, one job goes to standard output; a second is bad usage, and none is written.
 */
enum jm_status jm_jdl_write_files(const struct jm_job_source *source, const char *directory,
                                  jm_job_fn *check, void *context);

#endif
