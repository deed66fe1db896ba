/* A resource as DIRAC's matcher sees it: a queue, for which pilots are sent, or a running pilot. */
#ifndef JM_SYSTEMS_DIRAC_DESCRIPTION_H
#define JM_SYSTEMS_DIRAC_DESCRIPTION_H

#include "systems/dirac/check.h"

/* DIRAC makes no tags at all for more cores or GB than this. Version 8's GB is 1000 of its MB. */
enum { JM_MOST_TAGGED = 1024, JM_MB_IN_GB_TAG = 1000 };

/* A pilot's figure that is that of whatever machine it lands on. */
#define JM_OF_THE_MACHINE INT64_MAX

/* A queue's mistake that stops the pilots of all queues, for the VOs that it serves. */
struct jm_director_fault {
    struct jm_list vos; /* empty: all */
    const char *reason;
    const struct jm_director_fault *next;
};

/* What a running limit can be about. A task queue holds all but the last. */
enum jm_limited {
    JM_LIMITED_TYPE,
    JM_LIMITED_SITE,
    JM_LIMITED_GROUP,
    JM_LIMITED_OWNER,
    JM_LIMITED_OTHER,
};

/* Which jobs a resource at a banned site still takes. */
enum jm_ban {
    JM_NOT_BANNED,
    JM_ONLY_TESTS,       /* a pilot: those of the type Test, or of none */
    JM_ONLY_NAMED_TESTS, /* a queue of version 8: those of the type Test that name the site */
};
#define JM_BANNED "its site is banned"

struct jm_description {
    struct jm_version version;
    const char *fault; /* why it gets no job at all, or NULL */
    const struct jm_director_fault *director_faults;
    enum jm_ban ban;

    /* What it takes; an empty list takes all. */
    struct jm_list vos, groups, owners, setups, job_ids, sites, ces, platforms, job_types;
    struct jm_list tags, required_tags; /* as listed, not those made of the figures below */
    bool any_tag;
    int64_t cpu_time, max_ram, processors; /* JM_UNSET if not stated; max_ram is in MB */
    int64_t margin;                        /* of a queue: the work that its pilots keep back */
    double power;                          /* 0 if not known */

    /* The values whose running limit is 0; the last list has the names of the other attributes. */
    struct jm_list closed[JM_LIMITED_OTHER + 1];
    bool is_limited; /* one of those that a task queue holds is closed */
};

/* One that states nothing. */
void jm_description_init(struct jm_description *description, const struct jm_grid *grid);

/* Call once all is stated: empty the lists that hold a wildcard, check the required tags, and read
 * the running limits that hold for VO (NULL: those common to all). */
void jm_description_finish(struct jm_description *description, struct jm_grid *grid, const char *vo,
                           struct jm_arena *arena);

/* Add VALUE (which may be NULL) to one of its lists, as the one name that it is. */
void jm_description_add(const struct jm_description *description, struct jm_list *list,
                        const char *value, struct jm_arena *arena);

/* Put it at a banned site, which overrides the job types that it states. */
void jm_description_ban(struct jm_description *description, enum jm_ban ban);

/* The largest N for which it has the tags "<N>GB" and "<N>Processors"; 0 if it has none. */
int64_t jm_description_gb(const struct jm_description *description);
int64_t jm_description_cores(const struct jm_description *description);

/* Whether it has TAG: listed, made of its figures, or by a wildcard. */
bool jm_description_has_tag(const struct jm_description *description, const char *tag);

/* Whether jm_description_fault() gives a reason for at least some job. */
bool jm_description_may_be_faulty(const struct jm_description *description);

/* Why it takes no job like JOB whatever that asks for, or NULL. */
const char *jm_description_fault(const struct jm_description *description,
                                 const struct jm_requirements *job);

/* Whether its running limits shut JOB out. */
bool jm_description_is_closed(const struct jm_description *description,
                              const struct jm_requirements *job);

#endif
