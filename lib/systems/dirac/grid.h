/* A DIRAC installation: what it knows by name, and the limits that it sets for a VO's jobs.
 * With no grid file it knows no names and has the limits that DIRAC ships with. */
#ifndef JM_SYSTEMS_DIRAC_GRID_H
#define JM_SYSTEMS_DIRAC_GRID_H

#include "job/job.h"
#include "systems/dirac/cfg.h"

/* The command that prints an installation's whole configuration. */
#define JM_DIRAC_DUMP "dirac-configuration-dump-local-cache"

struct jm_grid {
    const char *name; /* of the file; NULL if there is none */
    struct jm_cfg *root;
    struct jm_version version; /* not known only with no file; it is then judged as 9 */
    const char *setup;         /* version 8's */
    const char *sole_vo;       /* /DIRAC/VirtualOrganization, or NULL */
    const char *vo, *group;    /* for jobs that name none; either may be NULL */
    bool drafts;               /* jobs are only described, and need no executable */

    struct jm_list vos, groups, sites, ces;
    struct jm_list user_groups; /* those of ordinary users, in any VO */
    struct jm_list platforms;   /* all that a job may name */
    struct jm_list tags;        /* all that the queues list, and WholeNode and MultiProcessor */

    struct jm_arena arena;
    struct jm_map site_names, hosts_of_platform, group_sections, limits;
    const struct jm_cfg *aliases; /* GridPP's table of platforms, or NULL */
};

struct jm_bounds {
    int64_t least, most;
};

struct jm_limits {
    /* Version 8 clamps a CPUTime or Priority outside these, and 9 refuses it. Only 9 has bounds
     * for a number of processors. */
    struct jm_bounds cpu_time, priority, processors;
    int64_t default_cpu_time;
    const int64_t *segments; /* to which CPUTime is rounded up; rising */
    size_t segment_count;
    int64_t max_input_data;      /* the most files that a job may have */
    int64_t max_user_input_data; /* and one of the type User, or of no type */
    int64_t max_parametric_jobs;
    struct jm_list job_types;
    struct jm_list user_groups; /* the VO's groups of ordinary users */
    const char *fault;          /* why every job is refused, or NULL */
};

/* The installation that IN describes; NULL after a fault of IN. With IN NULL, the shipped one.
 * Unless VERSION is known, the file tells it. */
struct jm_grid *jm_grid_read(struct jm_input *in, struct jm_version version);

/* The same for the file PATH. "live" asks the DIRAC client. Faults are said, and set *STATUS. */
struct jm_grid *jm_grid_load(const char *path, struct jm_version version, enum jm_status *status);
void jm_grid_free(struct jm_grid *grid); /* accepts NULL */

/* Set the VO and group of jobs that name none; either may be NULL. The VO falls back on the
 * group's, then on the only one. An unknown name fails with JM_USAGE. */
int jm_grid_choose(struct jm_grid *grid, const char *vo, const char *group, struct jm_error *err);

/* The limits for VO, which may be NULL. They last as long as GRID. */
const struct jm_limits *jm_grid_limits(struct jm_grid *grid, const char *vo);

/* The sections of /Operations that hold for VO (or NULL), the one that wins first. A sole VO
 * stands in for any other, and for none. */
enum { JM_MOST_LAYERS = 4 };
void jm_grid_layers(const struct jm_grid *grid, const char *vo,
                    struct jm_cfg *layers[JM_MOST_LAYERS]);

/* The value of the option NAME in SECTION ("JobDescription") of those layers, or NULL. */
const char *jm_grid_operation(const struct jm_grid *grid, const char *vo, const char *section,
                              const char *name);

/* The most input files that a job of JOB_TYPE, which may be NULL, can have. */
int64_t jm_limits_input_data(const struct jm_limits *limits, const char *job_type);

/* The task queue's CPUTime for a job's WORK. Above the last segment it is lower than WORK. */
int64_t jm_limits_segment(const struct jm_limits *limits, int64_t work);

/* Whether SITE is configured, in exactly that case. Any is, if GRID lists no sites. */
bool jm_grid_has_site(const struct jm_grid *grid, const char *site);

/* The platforms that can run what was built for PLATFORM; NULL if the grid does not know it. */
const struct jm_list *jm_grid_hosts(const struct jm_grid *grid, const char *platform);

/* Whether PLATFORM lifts the constraint, as AnyPlatform does on GridPP. */
bool jm_grid_is_any_platform(const struct jm_grid *grid, const char *platform);

/* What GridPP calls the PLATFORM that a pilot detects; elsewhere, PLATFORM. */
const char *jm_grid_alias(const struct jm_grid *grid, const char *platform);

/* The section of GROUP in the Registry and its VO; NULL if not known. */
struct jm_cfg *jm_grid_group(const struct jm_grid *grid, const char *group);
const char *jm_grid_group_vo(const struct jm_grid *grid, const char *group);

/* Those of GROUPS that belong to VO, which may be NULL. */
struct jm_list jm_grid_groups_of(const struct jm_grid *grid, const char *vo,
                                 const struct jm_list *groups, struct jm_arena *arena);

/* Whether GROUP has PROPERTY ("NormalUser"). */
static inline bool jm_grid_group_is(const struct jm_grid *grid, const char *group,
                                    const char *property)
{
    return jm_commas_hold(jm_cfg_get(jm_grid_group(grid, group), "Properties"), property);
}

static inline bool jm_grid_is_8(const struct jm_grid *grid)
{
    return grid->version.major == 8;
}

/* What a task queue and a resource call the owner. */
static inline const char *jm_grid_owner_key(const struct jm_grid *grid)
{
    return jm_grid_is_8(grid) ? "OwnerDN" : "Owner";
}

#endif
