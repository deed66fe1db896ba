#include "systems/dirac/gridjob.h"

#include <time.h>
#include <unistd.h>

#include "base/file.h"
#include "base/process.h"
#include "base/units.h"
#include "record/write.h"
#include "systems/dirac/check.h"
#include "systems/dirac/pool.h"
#include "target/jobdir.h"

enum { PURGE_DAYS = 7, LOOK_AGAIN_MS = 2000 };

/* Sandbox items arrive under their base names, and nothing else is shipped. */
static void place_files(struct jm_job *job, struct jm_arena *arena)
{
    const char *path = jm_without_dot(job->executable), *base = jm_base_name(path);

    for (size_t i = 0; i < job->input_sandbox.count; i++) {
        const char **item = &job->input_sandbox.items[i];
        struct jm_str name = jm_sandbox_name(*item);
        if (*jm_str_end(name)) /* DIRAC would scatter the files of "dir/" */
            *item = jm_arena_copy(arena, jm_str_range(*item, jm_str_end(name)));
        if (strcmp(jm_without_dot(*item), path) == 0 && path != base)
            job->executable = base;
        if (**item == '%') /* the client would take "%s..." for a placeholder, and not ship it */
            *item = jm_arena_printf(arena, "./%s", *item);
    }
}

/* Whether FINDING rests on a limit that each installation sets for itself. */
static bool is_about_limits(const struct jm_finding *finding)
{
    return finding->rule == JM_RULE_OUT_OF_RANGE || finding->rule == JM_RULE_INPUT_DATA_COUNT ||
           finding->rule == JM_RULE_JOB_TYPE;
}

static int check_job(struct jm_target *target, struct jm_grid *grid, const struct jm_job *job,
                     struct jm_arena *arena, struct jm_error *err)
{
    /* The files of a resumed job were checked the first time, and may have changed since. */
    enum jm_effect least = target->snapshot ? JM_REFUSED : JM_GARBLED;
    struct jm_dirac_check check;

    if (jm_dirac_check(&check, grid, job, least, arena, err) < 0)
        return -1;
    for (size_t i = 0; i < check.base.found.finding_count; i++) {
        const struct jm_finding *finding = &check.base.found.findings[i];
        bool stops = jm_check_stops(&check.base, finding);

        if (stops && (grid->name || !is_about_limits(finding)))
            return jm_fail(err, JM_NO, "%s", jm_finding_sentence(finding, arena));
        if (stops)
            jm_target_note(target, "with DIRAC's usual limits, %s",
                           jm_finding_sentence(finding, arena));
        else if (finding->rule == JM_RULE_EXECUTABLE_NOT_SHIPPED &&
                 !jm_job_lifts(job, finding->field, finding->rule->id))
            jm_target_note(target, "%s", jm_finding_sentence(finding, arena));
    }
    return 0;
}

int jm_gridjob_admit(struct jm_target *target, struct jm_grid *grid, struct jm_job *job,
                     struct jm_arena *arena, struct jm_error *err)
{
    if (!jm_str_trim(jm_str_of(job->job_group)).n)
        job->job_group = NULL;
    if (jm_target_check_sandbox(target, job, arena, err) < 0)
        return -1;
    place_files(job, arena);
    if (check_job(target, grid, job, arena, err) < 0)
        return -1;
    if (!job->output_sandbox.count) {
        jm_list_add(&job->output_sandbox, arena, jm_job_stdout(job));
        jm_list_add_once(&job->output_sandbox, arena, jm_job_stderr(job));
    }
    if (target->version.memory == 9 && job->memory_limit_bytes > 0 && job->memory_bytes <= 0)
        jm_target_note(target,
                       "%s has a memory limit (MaxRAM) but asks for no memory, and DIRAC 9 ignores "
                       "that limit; "
                       "ask with --mem %s, or MinRAM",
                       jm_job_label(job), jm_size_option(job->memory_limit_bytes).text);
    return 0;
}

const char **jm_gridjob_upload(struct jm_target *target, struct jm_map *uploads,
                               const struct jm_job *job, struct jm_list *files,
                               struct jm_arena *arena)
{
    *files = jm_local_inputs(job, arena);
    jm_list_sort(files);
    return (const char **)jm_map_slot(uploads, &target->arena,
                                      jm_str_of(jm_list_join(files, arena, "/\n/")));
}

int jm_gridjob_check_upload(struct jm_target *target, struct jm_map *uploads, struct jm_store store,
                            const struct jm_job *job, struct jm_arena *arena, struct jm_error *err)
{
    struct jm_list files;
    const char **upload = jm_gridjob_upload(target, uploads, job, &files, arena);

    if (!*upload && !target->snapshot && jm_sandbox_check(&files, store, err) < 0)
        return -1;
    *upload = "";
    return 0;
}

int jm_gridjob_keep_owner(struct jm_target *target, const char *owner, const char *advice,
                          struct jm_error *err)
{
    const char *kept = jm_target_setting(target, "owner");

    if (target->purpose != JM_TO_SEND)
        return 0;
    if (!kept)
        json_object_set_new(target->settings, "owner", jm_json_text(owner));
    else if (strcmp(kept, owner) != 0)
        return jm_fail(err, JM_IO, "the jobs' owner is %s, not %s; %s", kept, owner, advice);
    return 0;
}

struct jm_grid *jm_gridjob_shipped_limits(struct jm_target *target, struct jm_error *err)
{
    if (target->purpose != JM_TO_SHOW)
        return NULL;
    jm_target_note(target, "the server's own limits were not checked: %s", err->message);
    jm_error_clear(err);
    return jm_grid_read(NULL, target->version);
}

bool jm_gridjob_is_altered(const char *text)
{
    struct jm_str whole = jm_str_of(text);

    return !whole.n || jm_str_trim(whole).n != whole.n || strstr(text, "%j") ||
           strpbrk(text, ",;\"[\t\r\n");
}

bool jm_gridjob_await_server(struct jm_target *target, int64_t until)
{
    int64_t left = until - time(NULL);

    if (left <= 0)
        return false;
    jm_target_note(target, "the server may still be working on a send; waiting up to %s",
                   jm_duration_label(left).text);
    return jm_pause(JM_MIN(LOOK_AGAIN_MS, left * 1000));
}

int jm_gridjob_absent(struct jm_send *send, struct jm_error *err)
{
    bool any = false;

    for (size_t i = 0; i < send->count; i++)
        any |= send->tasks[i].state == JM_DOUBTFUL;
    if (any && jm_interrupted())
        return jm_fail(err, JM_IO, "interrupted");
    if (any && time(NULL) - send->time >= PURGE_DAYS * JM_DAY_S)
        return jm_fail(err, JM_IO, "the jobs are not there, but DIRAC forgets jobs after %d days",
                       PURGE_DAYS);
    jm_send_unsent(send);
    return 0;
}

void jm_gridjob_note_stalled(struct jm_target *target, const char *id,
                             const struct jm_job_status *status)
{
    if (status->is_stalled)
        jm_target_note(
            target,
            "job %s has stalled: its worker node no longer reports to DIRAC. It may "
            "recover; if not, DIRAC marks it as failed within hours. To start such jobs anew now, "
            "use jm-kill --state stalled, then jm-submit --again --state cancelled",
            id);
}

bool jm_gridjob_is_id(const char *id)
{
    return jm_id_has_form(id, "#");
}

struct jm_pool *jm_gridjob_pool(struct jm_grid *grid, struct jm_list banned, struct jm_error *err)
{
    if (!grid || !grid->name) {
        jm_fail(err, JM_IO, "the server's list of queues is not available");
        return NULL;
    }
    return jm_pool_of_queues(grid, &(struct jm_circumstances){banned},
                             &(struct jm_resource_filter){0}, err);
}
