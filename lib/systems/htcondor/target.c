/* The target htcondor, on a shared file system. condor_submit runs in the send's directory, so a
 * submit file holds no text of the user's that its macros could change. */
#include <sys/utsname.h>
#include <unistd.h>

#include "base/file.h"
#include "record/read.h"
#include "systems/htcondor/htcondor.h"
#include "systems/htcondor/target.h"
#include "target/jobdir.h"
#include "target/script.h"

enum { USUAL_CLUSTER = 20000, PATIENCE_S = 1 };

static const struct jm_id_form ids = {".", "", .always = true};

static const struct jm_clash clashes[] = {
    {"request_cpus requestcpus", JM_ALWAYS, "--cpus"},
    {"request_memory requestmemory", JM_IF_MEMORY, "--mem"},
    {"periodic_remove periodicremove jmwalltime", JM_IF_TIME, "--time"},
    {"request_gpus requestgpus", JM_IF_GPUS, "--gpus"},
    {"requirements", JM_IF_PLATFORM, "the setting 'platforms'"},
    {"executable cmd arguments args initialdir initial_dir iwd log userlog output error input "
     "getenv queue include should_transfer_files transfer_executable jmmark jm_request"},
    /* Jobs that are not made yet are in no listing, so they could not be awaited or killed. */
    {"max_idle max_materialize materialize_max_idle"},
    {0},
};

/* What an override replaces in a user's submit file. An attribute would win over the command. */
static const struct {
    const char *what;
    const char *command;        /* in jm's request; NULL if it has another form there */
    const char *other_names[5]; /* up to a NULL */
} overrides[] = {
    {"cpus", "request_cpus", {"MY.RequestCpus"}},
    {"memory", "request_memory", {"MY.RequestMemory"}},
    {"gpus", "request_gpus", {"MY.RequestGPUs"}},
    {"time",
     NULL,
     {"allowed_execute_duration", "allowed_job_duration", "MY.AllowedExecuteDuration",
      "MY.AllowedJobDuration"}},
};

static bool is_overridden(const struct jm_job *job, struct jm_str name)
{
    for (size_t i = 0; i < JM_LENGTH(overrides); i++) {
        if (!jm_list_has(&job->overridden, overrides[i].what))
            continue;
        if (jm_str_is(name, overrides[i].command))
            return true;
        for (const char *const *other = overrides[i].other_names; *other; other++)
            if (jm_str_is_nocase(name, *other))
                return true;
    }
    return false;
}

static struct jm_str key_of(const char *line)
{
    return (struct jm_str){line, strcspn(line, " ")};
}

/* The commands of JOB's own submit file, and after them the lines of REQUEST for what was
 * overridden. */
static struct jm_list lines_of_file(const struct jm_job *job, const struct jm_list *request,
                                    struct jm_arena *arena)
{
    struct jm_list lines = {0};

    for (size_t i = 0; i < job->directives.count; i++) {
        const char *name = job->directives.items[i].name;

        if (strcmp(name, "batch_name") != 0 && !is_overridden(job, jm_str_of(name)))
            jm_list_add(&lines, arena,
                        jm_arena_printf(arena, "%s = %s", name, jm_job_directive(job, name)));
    }
    for (size_t i = 0; i < request->count; i++)
        if (is_overridden(job, key_of(request->items[i])))
            jm_list_add(&lines, arena, request->items[i]);
    if (jm_list_has(&job->overridden, "time")) /* the file may have a periodic_remove of its own */
        jm_list_add(
            &lines, arena,
            jm_arena_printf(arena, "allowed_execute_duration = %" PRId64, job->wall_time_s));
    return lines;
}

/* The lines in which jobs may differ, each "KEY = VALUE". */
static struct jm_list request_of(const struct jm_target *target, const struct jm_job *job,
                                 struct jm_arena *arena)
{
    struct jm_list lines = jm_htcondor_request(job, target->settings, arena).flags;
    struct jm_list features = jm_platform_features(target->settings, job, arena);

    if (job->scheduler)
        return lines_of_file(job, &lines, arena);
    if (job->wall_time_s != JM_UNSET)
        jm_list_add(&lines, arena,
                    jm_arena_printf(arena, "MY.JmWallTime = %" PRId64, job->wall_time_s));
    if (features.count)
        jm_list_add(&lines, arena,
                    jm_arena_printf(arena, "requirements = (%s)",
                                    jm_list_join(&features, arena, ") || (")));
    return lines;
}

static int check_native(const struct jm_target *target, const struct jm_job *job,
                        const char *native, struct jm_error *err)
{
    const char *key = native + strspn(native, " \t");

    if (strncasecmp(key, "MY.", strlen("MY.")) == 0)
        key += strlen("MY.");
    else if (*key == '+')
        key++;
    struct jm_str name = {key, strcspn(key, " \t=:")};
    if (jm_scheduler_check_native(target, job, native, name, clashes, err) < 0)
        return -1;
    if (key[name.n + strspn(key + name.n, " \t")] != '=' ||
        jm_str_ends(jm_str_trim(jm_str_of(native)), "\\"))
        return jm_fail(err, JM_USAGE, "--native '%s' is not a submit line, KEY = VALUE", native);
    return 0;
}

static int admit(struct jm_target *target, struct jm_job *job, struct jm_arena *arena,
                 struct jm_buf *group, struct jm_error *err)
{
    struct jm_list lines = request_of(target, job, arena);
    json_t *native;
    size_t i;

    if (job->whole_node)
        return jm_fail(err, JM_NO, "HTCondor has no way to ask for a whole node; use --cpus");
    if (job->scheduler) /* another program would begin another cluster */
        jm_buf_puts(group, job->executable);
    /* A job takes over from its cluster's first each line that it lacks, so the keys must agree. */
    for (i = 0; i < lines.count; i++) {
        if (strpbrk(lines.items[i], "\n\r"))
            return jm_fail(err, JM_USAGE, "the value of '%.*s' has several lines",
                           JM_STR_ARG(key_of(lines.items[i])));
        jm_buf_add(group, key_of(lines.items[i]));
    }
    json_array_foreach (json_object_get(target->settings, "native"), i, native)
        if (check_native(target, job, json_string_value(native), err) < 0)
            return -1;
    return 0;
}

static size_t most_jobs(struct jm_target *target)
{
    const char *argv[] = {"condor_config_val", "MAX_JOBS_PER_SUBMISSION", NULL};
    struct jm_error ignored = {0};
    /* It would ask a remote schedd with other options; a refusal tells that one's limit. */
    const char *text =
        target->is_remote ? NULL : jm_scheduler_ask(target, argv, NULL, &target->arena, &ignored);
    int64_t limit;

    jm_error_clear(&ignored);
    return jm_scheduler_most_jobs(
        target, text && jm_str_int(jm_str_trim(jm_str_of(text)), &limit) ? limit : -1,
        USUAL_CLUSTER);
}

/* LINE with a key that a macro's name can hold: it may have no dot. */
static const char *macro_of(const char *line, struct jm_arena *arena)
{
    return jm_str_starts(jm_str_of(line), "MY.")
               ? jm_arena_printf(arena, "MY_%s", line + strlen("MY."))
               : line;
}

/* Jobs with different amounts stay one cluster: each distinct request becomes a set of macros,
 * such as r2_request_cpus, and each job's row names its set. */
static void add_requests(const struct jm_target *target, const struct jm_send *send,
                         struct jm_buf *file)
{
    struct jm_arena *arena = send->arena;
    struct jm_buf macros = {0}, rows = {0};
    struct jm_list lines = {0};
    struct jm_map sets = {0};

    for (size_t i = 0; i < send->count; i++) {
        lines = request_of(target, &send->tasks[i].job, arena);
        void **set = jm_map_slot(&sets, arena, jm_str_of(jm_list_join(&lines, arena, "\n")));
        if (!*set) {
            for (size_t n = 0; n < lines.count; n++)
                jm_buf_printf(&macros, "r%zu_%s\n", sets.count, macro_of(lines.items[n], arena));
            *set = jm_arena_printf(arena, "r%zu\n", sets.count);
        }
        jm_buf_puts(&rows, *set);
    }
    if (sets.count == 1) {
        jm_buf_printf(file, "%s\nqueue %zu\n", jm_list_join(&lines, arena, "\n"), send->count);
    } else {
        jm_buf_add(file, jm_buf_str(&macros));
        for (size_t i = 0; i < lines.count; i++) {
            struct jm_str key = key_of(lines.items[i]);
            jm_buf_printf(file, "%.*s = $($(jm_request)_%.*s)\n", JM_STR_ARG(key),
                          JM_STR_ARG(key_of(macro_of(lines.items[i], arena))));
        }
        jm_buf_printf(file, "queue jm_request from (\n%s)\n", jm_buf_cstr(&rows));
    }
    jm_buf_release(&macros);
    jm_buf_release(&rows);
}

/* A user's own submit file may have a log, so jm's is a second one. */
static void add_own_head(const struct jm_send *send, struct jm_buf *file)
{
    jm_buf_printf(file, "batch_name = %s\nMY.JmMark = \"%s\"\ndagman_log = ",
                  jm_scheduler_job_name(send, "._-+:/@ "), send->mark);
    jm_buf_replaced(file, jm_str_of(send->dir), "$", jm_str_of("$(DOLLAR)"));
    jm_buf_puts(file, "/" JM_LOG "\n");
}

static int describe(struct jm_target *target, const struct jm_send *send,
                    struct jm_command *command, struct jm_error *err)
{
    static const char *const argv[] = {"condor_submit", "-terse", "-", NULL};
    bool is_array = send->count > 1;
    struct jm_buf file = {0};
    json_t *native;
    size_t i;

    (void)err;
    if (send->tasks->job.scheduler)
        add_own_head(send, &file);
    else
        jm_buf_printf(&file,
                      "batch_name = %s\n"
                      "executable = /bin/sh\n"
                      "arguments = \"" JM_SCRIPT " $(Cluster).$(Process)\"\n"
                      "%s"
                      "transfer_executable = false\n"
                      "should_transfer_files = NO\n"
                      "getenv = PATH, HOME, LANG\n"
                      "log = %s" JM_LOG "\n"
                      "MY.JmMark = \"%s\"\n",
                      jm_scheduler_job_name(send, "._-+:/@ "),
                      is_array ? "initialdir = $(Process)\n" : "", is_array ? "../" : "",
                      send->mark);
    json_array_foreach (json_object_get(target->settings, "native"), i, native)
        jm_buf_printf(&file, "%s\n", json_string_value(native));
    add_requests(target, send, &file);
    command->argv = argv;
    command->input = jm_str_of(jm_arena_copy(send->arena, jm_buf_str(&file)));
    jm_buf_release(&file);
    return 0;
}

/* The name in condor_q's heading: "-- Schedd: NAME : <ADDRESS> ...". */
static const char *ask_schedd(struct jm_target *target, struct jm_error *err)
{
    const char *argv[] = {"condor_q", "-totals", NULL};
    const char *text = jm_scheduler_ask(target, argv, NULL, &target->arena, err);
    struct jm_str rest = jm_str_of(text ? strstr(text, "-- Schedd: ") : NULL), name = {0};

    for (int word = 0; word < 3 && rest.p; word++)
        jm_str_word(&rest, &name);
    if (text && !name.n)
        jm_fail(err, JM_IO, "condor_q does not show the name of the schedd");
    return name.n ? jm_arena_copy(&target->arena, name) : NULL;
}

static int reach(struct jm_target *target, struct jm_error *err)
{
    return ask_schedd(target, err) ? 0 : -1;
}

static const char *version_1_note(struct jm_target *target)
{
    struct utsname system;

    uname(&system);
    return jm_arena_printf(&target->arena, "the queue on %s", system.nodename);
}

/* "10.0 - 10.2" */
static struct jm_str number_in(struct jm_str line)
{
    return jm_str_find(line, ".0 - ") ? jm_leading_number(line) : (struct jm_str){0};
}

/* A failure before the commit leaves nothing in the queue, and so does a commit that is refused
 * with a reason. One with none may only have lost the reply. */
static bool is_refusal(const struct jm_outcome *outcome)
{
    const char *words = outcome->err.p, *commit = strstr(words, "Failed to commit");

    return strstr(commit ? commit : words, "ERROR");
}

static int look(struct jm_target *target, struct jm_send *send, struct jm_lookup *lookup,
                struct jm_str *number, struct jm_error *err)
{
    const char *constraint = jm_arena_printf(send->arena, "JmMark == \"%s\"", send->mark);
    const char *argv[] = {"condor_q", "-constraint", constraint, "-af", "ClusterId", NULL};
    const char *queued = jm_scheduler_ask(target, argv, NULL, send->arena, err);
    /* The log begins "000 (017.000.000) ... Job submitted", and outlasts the queue's history. */
    const char *event = jm_jobdir_trace(send->dir, JM_LOG, send->arena);

    (void)lookup;
    if (!queued)
        return -1;
    *number = jm_leading_number(jm_str_of(queued));
    if (!number->n && event && (event = strchr(event, '(')))
        *number = jm_leading_number(jm_str_of(event + 1 + strspn(event + 1, "0")));
    if (!number->n && access(send->dir, X_OK) < 0)
        return jm_fail(err, JM_IO,
                       "the directory '%s' is gone, so jm cannot see whether the jobs were sent",
                       send->dir);
    return 0;
}

static int find(struct jm_target *target, struct jm_send *send, struct jm_error *err)
{
    return jm_scheduler_find(target, send, (struct jm_lookup){look, &ids, PATIENCE_S}, err);
}

static bool is_id(const char *id)
{
    return jm_scheduler_is_id(id, &ids);
}

static struct jm_pool *pool(struct jm_target *target, struct jm_error *err)
{
    enum { PATIENCE_FOR_A_WARNING_S = 10 };
    struct jm_command command = {.environment =
                                     jm_target_environment(target, NULL, &target->arena).items};

    if (target->purpose != JM_TO_ASK)
        command.timeout_s = JM_MIN(jm_timeout_s(), PATIENCE_FOR_A_WARNING_S);
    if (!target->state)
        target->state = jm_pool_of_live_slots(command, &(struct jm_resource_filter){0}, err);
    return target->state;
}

static void close_pool(struct jm_target *target)
{
    jm_pool_free(target->state);
}

static const struct jm_script_terms scripts = {
    .system = "htcondor",
    .variables = (const struct jm_script_name[]){{0}},
    .patterns = (const struct jm_script_name[]){{0}},
    .directory = "initialdir",
    .binding = "input,hold,docker_image,container_image,machine_count,transfer_output_remaps,"
               "deferral_time",
    .refused = "max_idle,max_materialize,materialize_max_idle,dagman_log",
    .expressed = "executable,arguments,output,error,environment,batch_name,universe,"
                 "request_cpus,request_memory,request_gpus,"
                 "allowed_execute_duration,allowed_job_duration",
};

static const struct jm_batch_commands scheduler = {
    .kill_command = "condor_rm",
    .unreachable = {"Failed to connect", "Can't find address"},
    .ids = &ids,
    .place_option = "-name",
    .too_many_jobs = (const char *const[]){"MAX_JOBS_", NULL},
    .describe = describe,
    .number_in = number_in,
    .is_refusal = is_refusal,
};

const struct jm_target_type jm_htcondor_target = {
    .name = "htcondor",
    .scheduler = &scheduler,
    JM_SCHEDULER_HOOKS,
    .admit = admit,
    .most_jobs = most_jobs,
    .find = find,
    .place_key = "schedd",
    .here = ask_schedd,
    .reach = reach,
    .version_1_note = version_1_note,
    .read_logs = jm_htcondor_read_logs,
    .is_id = is_id,
    .status = jm_htcondor_status,
    .command = "condor_q",
    .takes_any_job = true,
    .scripts = &scripts,
    .close = close_pool,
    .pool = pool,
    .list_own = jm_htcondor_list_own,
    .read_waiting = jm_htcondor_read_waiting,
    .find_streams = jm_htcondor_find_streams,
    .log_of = jm_htcondor_log_of,
};
