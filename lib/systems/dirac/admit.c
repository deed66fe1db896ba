/* Checking jobs against the server's limits and queues, before any is sent. */
#include "jdl/job.h"
#include "jdl/value.h"
#include "match/result.h"
#include "systems/dirac/gridjob.h"
#include "systems/dirac/pool.h"
#include "systems/dirac/send.h"

enum { USUAL_SANDBOX_MIB = 10, UNLIMITED_MIB = 1 << 30 };

/* The largest sandbox, in MiB, that a store in or below SECTION takes; 0 if none has a limit set.
 * Version 8 has a store for each of its instances. */
static int64_t largest_mib(const struct jm_cfg *section)
{
    const char *text = jm_cfg_get(jm_cfg_at(section, "Services/SandboxStore"), "MaxSandboxSizeMiB");
    int64_t mib = 0;

    if (text && jm_jdl_integer(jm_str_of(text), &mib))
        return mib > 0 && mib < UNLIMITED_MIB ? mib : UNLIMITED_MIB;
    JM_EACH_SECTION (instance, section) {
        int64_t own = largest_mib(instance);
        mib = JM_MAX(mib, own);
    }
    return mib;
}

static struct jm_store store_of(const struct jm_grid *grid)
{
    int64_t mib = UNLIMITED_MIB;

    if (grid->name)
        mib = largest_mib(jm_cfg_at(grid->root, "Systems/WorkloadManagement"));
    return (struct jm_store){(mib ? mib : USUAL_SANDBOX_MIB) << 20, .keeps_links = true};
}

int jm_dirac_open(struct jm_target *target, struct jm_error *err)
{
    struct jm_dirac_sender *dirac = target->state =
        jm_arena_array(&target->arena, 1, sizeof *dirac);

    if (target->purpose == JM_TO_ASK)
        return 0;
    /* A batch that is resumed or sent again is held against its first owner and installation. */
    bool is_bound = jm_target_setting(target, "owner") || jm_target_place(target);
    return jm_dirac_set_up(target, is_bound ? JM_REUSE_NOTHING : JM_REUSE_SETTINGS, &dirac->server,
                           err);
}

void jm_dirac_close(struct jm_target *target)
{
    const struct jm_dirac_sender *dirac = target->state;

    jm_pool_free(dirac->pool);
    jm_grid_free(dirac->server.grid);
}

struct jm_pool *jm_dirac_queues(struct jm_target *target, struct jm_error *err)
{
    struct jm_dirac_sender *dirac = target->state;
    struct jm_dirac_server *server = &dirac->server;
    const char *unchecked = NULL;

    if (dirac->pool)
        return dirac->pool;
    if (target->purpose == JM_TO_ASK && server->grid)
        unchecked = jm_dirac_ask_bans(server->grid, &server->banned);
    dirac->pool = jm_gridjob_pool(server->grid, server->banned, err);
    if (dirac->pool)
        dirac->pool->unchecked = unchecked;
    return dirac->pool;
}

/* Ask the server again if more came from the cache than REUSE allows. */
static int refresh(struct jm_target *target, enum jm_dirac_reuse reuse, struct jm_error *err)
{
    struct jm_dirac_sender *dirac = target->state;
    struct jm_dirac_server fresh;

    if (dirac->server.reused <= reuse)
        return 0;
    if (jm_dirac_set_up(target, reuse, &fresh, err) < 0) {
        dirac->server.reused = JM_REUSE_NOTHING; /* this stops the batch, so once is enough */
        return -1;
    }
    jm_dirac_close(target);
    dirac->server = fresh;
    dirac->pool = NULL;
    /* The place came from the cached settings too. */
    json_object_del(target->settings, target->type->place_key);
    target->located = false;
    return jm_target_locate(target, err);
}

static int check_job(struct jm_target *target, struct jm_job *job, struct jm_arena *arena,
                     struct jm_error *err)
{
    struct jm_dirac_sender *dirac = target->state;
    struct jm_grid *grid = dirac->server.grid;

    if (jm_gridjob_admit(target, grid, job, arena, err) < 0)
        return -1;
    return jm_gridjob_check_upload(target, &dirac->uploads, store_of(grid), job, arena, err);
}

static bool fits_nowhere(struct jm_target *target, const struct jm_job *job, struct jm_arena *arena)
{
    struct jm_error ignored = {0};
    struct jm_pool *queues = jm_dirac_queues(target, &ignored);
    struct jm_match_result result;
    bool is_matched = queues && jm_result_of(&result, queues, job, arena, &ignored) == 0;

    jm_error_clear(&ignored);
    return is_matched && result.verdict == JM_NOWHERE;
}

/* Cached answers of the server can only let one job through; if a limit has changed since, DIRAC
 * itself says so. A refusal, a warning and a second job all need fresh answers. */
static int check_with_cache(struct jm_target *target, struct jm_job *job, struct jm_arena *arena,
                            struct jm_error *err)
{
    struct jm_dirac_sender *dirac = target->state;
    enum jm_dirac_reuse reuse = JM_REUSE_SETTINGS;
    bool is_in_doubt;

    if (dirac->has_jobs)
        reuse = JM_REUSE_IDENTITY;
    else if (target->version.major == 8 && job->cpu_work > 0)
        reuse = JM_REUSE_BANS; /* fresh limits, since it lowers CPUTime without a word */
    dirac->has_jobs = true;
    if (refresh(target, reuse, err) < 0)
        return -1;
    int result = check_job(target, job, arena, err);
    if (result < 0)
        is_in_doubt = dirac->server.reused >= JM_REUSE_SETTINGS;
    else
        is_in_doubt = dirac->server.reused >= JM_REUSE_BANS && fits_nowhere(target, job, arena);
    if (!is_in_doubt)
        return result;
    jm_error_clear(err);
    return refresh(target, JM_REUSE_IDENTITY, err) < 0 ? -1 : check_job(target, job, arena, err);
}

int jm_dirac_admit(struct jm_target *target, struct jm_job *job, struct jm_arena *arena,
                   struct jm_buf *group, struct jm_error *err)
{
    if (check_with_cache(target, job, arena, err) < 0)
        return -1;
    int result = jm_jdl_write(group, job, target->version, false, err);
    group->n = 0; /* that was only a trial: any jobs can share a call */
    return result;
}
