/* The target dirac: classic DIRAC 8 and 9, through the commands of an installed client. */
#include <unistd.h>

#include "systems/dirac/client.h"
#include "systems/dirac/gridjob.h"
#include "systems/dirac/replies.h"
#include "systems/dirac/send.h"
#include "systems/system.h"
#include "target/answers.h"

enum { JOBS_IN_A_CALL = 200, KILLS_AT_ONCE = 200, FETCHES_PER_TIMEOUT = 5, MEASURED_AT_ONCE = 50 };

/* The first job manager in or below SECTION. Version 8 has one for each of its instances. */
static const char *job_manager(const struct jm_cfg *section)
{
    const char *url = jm_cfg_get(jm_cfg_section(section, "URLs"), "JobManager");

    JM_EACH_SECTION (instance, section)
        if (!url)
            url = job_manager(instance);
    return url;
}

/* NAME@HOST:PORT. The name alone will not do, since a test installation may share it. The host is
 * the master configuration server, whose address changes least often. */
static const char *here(struct jm_target *target, struct jm_error *err)
{
    struct jm_dirac_sender *dirac = target->state;
    struct jm_str scheme;

    if (!dirac->server.grid && !(dirac->server.grid = jm_dirac_ask_grid(err)))
        return NULL;
    const struct jm_cfg *configuration = jm_cfg_at(dirac->server.grid->root, "DIRAC/Configuration");
    const char *name = jm_cfg_get(configuration, "Name");
    const char *server = jm_cfg_get(configuration, "MasterServer");
    if (!name) {
        jm_fail(err, JM_IO, "DIRAC's configuration does not name the installation");
        return NULL;
    }
    if (!server)
        server = job_manager(jm_cfg_at(dirac->server.grid->root, "Systems/WorkloadManagement"));
    struct jm_str url = jm_str_of(server);
    if (!jm_str_cut(&url, ':', &scheme) || !jm_str_starts(url, "//"))
        return name;
    struct jm_str host = jm_str_before(jm_str_after(url, strlen("//")), '/');
    return jm_arena_printf(&target->arena, "%s@%.*s", name, JM_STR_ARG(host));
}

static size_t most_jobs(struct jm_target *target)
{
    (void)target;
    return JOBS_IN_A_CALL;
}

static struct jm_list ids_of(const struct jm_query *query)
{
    struct jm_list ids = {0};
    struct jm_map seen = {0};

    for (size_t i = 0; i < query->count; i++) {
        void **slot = jm_map_slot(&seen, query->arena, jm_str_of(query->jobs[i]->id));
        if (!*slot)
            jm_list_add(&ids, query->arena, query->jobs[i]->id);
        *slot = query->jobs[i];
    }
    return ids;
}

static int status(struct jm_target *target, struct jm_query *query, struct jm_error *err)
{
    struct jm_list ids = ids_of(query);
    struct jm_map statuses = {0};

    if (jm_dirac_ask_statuses(&ids, &statuses, query->arena, err) < 0)
        return -1;
    for (size_t i = 0; i < query->count; i++) {
        const struct jm_job_status *found = jm_map_get(&statuses, jm_str_of(query->jobs[i]->id));
        if (found)
            query->jobs[i]->status = *found;
        jm_gridjob_note_stalled(target, query->jobs[i]->id, &query->jobs[i]->status);
    }
    return 0;
}

static int list_group(struct jm_target *target, const char *group, struct jm_list *ids,
                      struct jm_arena *arena, struct jm_error *err)
{
    const struct jm_dirac_sender *dirac = target->state;

    if (strchr(group, ','))
        return jm_fail(err, JM_NO, "DIRAC would take '%s' for several groups; give each a -g",
                       group);
    if (!jm_str_trim(jm_str_of(group)).n) /* that would be every job */
        return 0;
    return jm_dirac_ask_own_group(dirac->server.grid, group, ids, arena, err);
}

/* DIRAC selects by one state only, and by the date of a last change, which may be long ago for a
 * job that waits. So all are listed, and the old ends left out. */
static int list_own(struct jm_target *target, int64_t since, struct jm_answers *answers,
                    struct jm_arena *arena, struct jm_error *err)
{
    const struct jm_dirac_sender *dirac = target->state;
    struct jm_map statuses = {0}, is_recent = {0};
    struct jm_list ids = {0}, recent = {0};

    if (jm_dirac_ask_own(dirac->server.grid, 0, &ids, arena, err) < 0 ||
        (since != JM_UNSET &&
         jm_dirac_ask_own(dirac->server.grid, since, &recent, arena, err) < 0) ||
        jm_dirac_ask_statuses(&ids, &statuses, arena, err) < 0)
        return -1;
    for (size_t i = 0; i < recent.count; i++)
        *jm_map_slot(&is_recent, arena, jm_str_of(recent.items[i])) = &recent;
    for (size_t i = 0; i < ids.count; i++) {
        const struct jm_job_status *status = jm_map_get(&statuses, jm_str_of(ids.items[i]));
        if (!status ||
            (jm_has_ended(status->state) && !jm_map_get(&is_recent, jm_str_of(ids.items[i]))))
            continue;
        jm_gridjob_note_stalled(target, ids.items[i], status);
        jm_answers_add(answers, jm_str_of(ids.items[i]),
                       jm_answers_keep(answers, &(struct jm_row){*status}));
    }
    return 0;
}

static void add_details(const struct jm_query *query, bool with_use)
{
    struct jm_list ids = ids_of(query);
    struct jm_error ignored = {0};
    struct jm_map details = {0};

    if (jm_dirac_ask_details(&ids, &details, query->arena, &ignored) == 0 && with_use)
        jm_dirac_ask_use(&ids, &details, query->arena, &ignored);
    jm_error_clear(&ignored);
    for (size_t i = 0; i < query->count; i++) {
        struct jm_job_status *status = &query->jobs[i]->status;
        const struct jm_job_status *told = jm_map_get(&details, jm_str_of(query->jobs[i]->id));
        status->run = told ? told->run : NULL;
        if (!told)
            continue;
        status->name = told->name;
        status->user = told->user;
        status->submit_time = told->submit_time;
        if (with_use) {
            status->elapsed_s = told->elapsed_s;
            status->cpu_s = told->cpu_s;
            status->work = told->work;
        }
    }
}

static void tell_details(struct jm_query *query)
{
    add_details(query, false);
}

/* The client calls the server twice for each job, so one look measures only some; the next does
 * more. */
static void measure(struct jm_target *target, struct jm_query *query)
{
    struct jm_tracked *jobs[MEASURED_AT_ONCE];
    struct jm_query some = {jobs, 0, query->arena};

    (void)target;
    for (size_t i = 0; i < query->count && some.count < MEASURED_AT_ONCE; i++)
        if (query->jobs[i]->status.state == JM_DONE || query->jobs[i]->status.state == JM_FAILED)
            jobs[some.count++] = query->jobs[i];
    add_details(&some, true);
}

struct reading {
    struct jm_map places;
    struct jm_arena *arena;
};

static int take_waiting(struct jm_job *job, struct jm_arena *arena, void *context,
                        struct jm_error *err)
{
    const struct reading *reading = context;
    const struct jm_pair *id = jm_pairs_find(&job->extra, "JobID");
    struct jm_job *place = id && id->values.count
                               ? jm_map_get(&reading->places, jm_str_of(id->values.items[0]))
                               : NULL;

    (void)arena, (void)err;
    if (place) {
        job->id = id->values.items[0];
        jm_job_copy(place, job, reading->arena);
    }
    return 0;
}

static int read_waiting(struct jm_target *target, struct jm_query *query, struct jm_job *jobs,
                        struct jm_error *err)
{
    const struct jm_dirac_sender *dirac = target->state;
    struct jm_job_source source = {jm_system_languages(), .version = dirac->server.grid->version,
                                   .literal = true};
    struct reading reading = {.arena = query->arena};
    struct jm_list ids = ids_of(query);
    struct jm_outcome reply;
    size_t done = 0;

    for (size_t i = 0; i < query->count; i++)
        *jm_map_slot(&reading.places, query->arena, jm_str_of(query->jobs[i]->id)) = &jobs[i];
    for (const char *const *argv; (argv = jm_dirac_next_call("dirac-wms-job-get-jdl", &ids, &done,
                                                             JOBS_IN_A_CALL, query->arena));) {
        if (jm_dirac_ask(argv, &reply, query->arena, err) < 0)
            return -1;
        source.text = reply.out;
        jm_jobs_read(&source, take_waiting, &reading);
    }
    return 0;
}

static const char *peek(const struct jm_tracked *job, struct jm_arena *arena, struct jm_error *err)
{
    const char *const argv[] = {"dirac-wms-job-peek", job->id, NULL};
    struct jm_outcome reply;

    if (jm_dirac_ask(argv, &reply, arena, err) < 0)
        return NULL;
    struct jm_str output = jm_dirac_peeked_output(reply.out);
    if (!output.p) {
        jm_fail(err, JM_NO,
                "DIRAC has none of its output yet; a running job usually reports every 30 minutes");
        return NULL;
    }
    return jm_str_trim(output).n ? jm_arena_copy(arena, output) : NULL;
}

/* The ids go as a file, since the command passes over an operand that names a directory here. */
static int fetch(struct jm_target *target, struct jm_query *query, const char *folder,
                 struct jm_error *err)
{
    static const char *const disk_is_full[] = {"No space left", "quota exceeded", NULL};
    struct jm_list ids = ids_of(query);
    struct jm_command command = {
        (const char *[]){"dirac-wms-job-get-output", "-D", folder, "-f", "/dev/stdin", NULL},
        .input = jm_str_of(jm_list_join(&ids, query->arena, "\n")),
        .timeout_s = jm_timeout_s() * (int)(1 + ids.count / FETCHES_PER_TIMEOUT),
    };
    struct jm_outcome reply;

    (void)target;
    if (jm_dirac_run(command, NULL, &reply, query->arena, err) < 0)
        return -1;
    if (reply.code && (reply.code != 2 || jm_dirac_unreachable(reply.out)))
        return jm_dirac_failure(&reply, err);
    for (size_t i = 0; i < query->count; i++) {
        struct jm_tracked *job = query->jobs[i];
        const char *none =
            jm_arena_printf(query->arena, "No Output sandbox found for job %s.", job->id);
        job->fault = jm_dirac_error_about(reply.out, job->id, query->arena);
        const char *place = jm_arena_printf(query->arena, "%s/%s", folder, job->id);
        bool has_none = job->fault ? jm_str_find(reply.out, none) != NULL : access(place, F_OK) < 0;
        if (has_none)
            job->fault = job->batch ? "DIRAC has no output of it"
                                    : "DIRAC has no output of it, or it is another user's job";
        else if (jm_str_has_any(jm_str_of(job->fault), disk_is_full))
            return jm_fail(err, JM_IO, "cannot fetch the job %s: %s", job->id, job->fault);
    }
    return 0;
}

/* The command fails as a whole if one job is refused, though it kills the others. */
static int kill_jobs(struct jm_target *target, struct jm_query *query, struct jm_error *err)
{
    struct jm_list ids = ids_of(query);
    struct jm_outcome reply;
    size_t done = 0;

    for (const char *const *argv; (argv = jm_dirac_next_call("dirac-wms-job-kill", &ids, &done,
                                                             KILLS_AT_ONCE, query->arena));) {
        if (jm_dirac_run((struct jm_command){argv}, NULL, &reply, query->arena, err) < 0)
            return -1;
        if (reply.code && !jm_str_find(reply.out, "Some jobs failed"))
            return jm_dirac_failure(&reply, err);
    }
    if (status(target, query, err) < 0)
        return -1;
    for (size_t i = 0; i < query->count; i++)
        if (!jm_has_ended(query->jobs[i]->status.state))
            query->jobs[i]->fault = "DIRAC did not kill it: it is not yours, or is about to end";
    return 0;
}

const struct jm_target_type jm_dirac_target = {
    .name = "dirac",
    .links = JM_KEEP_LINKS,
    .place_key = "installation",
    .here = here,
    .open = jm_dirac_open,
    .close = jm_dirac_close,
    .admit = jm_dirac_admit,
    .most_jobs = most_jobs,
    .show = jm_dirac_show,
    .prepare = jm_dirac_prepare,
    .send = jm_dirac_send,
    .find = jm_dirac_find,
    .is_id = jm_gridjob_is_id,
    .status = status,
    .command = JM_DIRAC_STATUS,
    .takes_any_job = true,
    .measure = measure,
    .tell_details = tell_details,
    .list_own = list_own,
    .pool = jm_dirac_queues,
    .read_waiting = read_waiting,
    .peek = peek,
    .list_group = list_group,
    .fetch = fetch,
    .kill = kill_jobs,
};
