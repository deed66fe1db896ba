/* For tests: the jobs that a text holds, read as the tools read a file. */
#ifndef JM_TESTS_JOBS_H
#define JM_TESTS_JOBS_H

#include <sys/mman.h>
#include <unistd.h>

#include "base/file.h"
#include "jdl/job.h"
#include "job/job.h"
#include "job/stream.h"
#include "systems/system.h"

enum { JOBS_KEPT = 30 };

struct jobs {
    struct jm_version version;
    bool literal;
    struct jm_buf records; /* without their sources */
    struct jm_buf jdl;
    size_t count, unwritable;
};

static inline int keep_job(struct jm_job *job, struct jm_arena *arena, void *context,
                           struct jm_error *err)
{
    struct jobs *jobs = context;

    (void)arena;
    job->source = NULL;
    jm_job_write_record(&jobs->records, job);
    jobs->unwritable += jm_jdl_write(&jobs->jdl, job, jobs->version, false, err) < 0;
    return ++jobs->count < JOBS_KEPT ? 0 : jm_fail(err, JM_USAGE, "enough");
}

/* Return whether all of TEXT could be read. */
static inline bool read_jobs(struct jobs *jobs, struct jm_str text)
{
    int fd = memfd_create("jobs", 0);
    char path[32];
    struct jm_job_source source = {.languages = jm_system_languages(),
                                   .files = {(const char *[]){path, NULL}, 1},
                                   .version = jobs->version,
                                   .literal = jobs->literal};

    snprintf(path, sizeof path, "/dev/fd/%d", fd);
    jm_write_all(fd, text);
    bool sound = jm_jobs_read(&source, keep_job, jobs) == JM_OK;
    close(fd);
    return sound;
}

static inline bool same_jobs(const struct jobs *a, const struct jobs *b)
{
    return jm_str_same(jm_buf_str(&a->records), jm_buf_str(&b->records));
}

static inline void release_jobs(struct jobs *jobs)
{
    jm_buf_release(&jobs->records);
    jm_buf_release(&jobs->jdl);
}

#endif
