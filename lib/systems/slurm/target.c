/* The target slurm, through sbatch, squeue, sacct and scancel. */
#include "systems/slurm/target.h"

#include <time.h>
#include <unistd.h>

#include "record/write.h"
#include "systems/slurm/pool.h"
#include "systems/slurm/sbatch.h"
#include "systems/slurm/slurm.h"
#include "target/jobdir.h"
#include "target/script.h"

#define UNREACHABLE "Unable to contact"

const struct jm_id_form jm_slurm_ids = {"_", ""};

static const struct jm_clash clashes[] = {
    {"-c -n -N --cpus-per-task --ntasks --nodes --ntasks-per-node --cpus-per-gpu", JM_ALWAYS,
     "--cpus"},
    {"--mem --mem-per-cpu --mem-per-gpu", JM_IF_MEMORY, "--mem"},
    {"-t --time --time-min", JM_IF_TIME, "--time"},
    {"-G --gres --gpus --gpus-per-node --gpus-per-task --gpus-per-socket", JM_IF_GPUS, "--gpus"},
    {"-C --constraint", JM_IF_PLATFORM, "the setting 'platforms'"},
    {"-p --partition", JM_ALWAYS, "-q"},
    {"-a -D -e -i -J -M -o -W -h -Q -V --array --chdir --error --input --job-name --clusters "
     "--output --wait --wrap --comment --export --test-only --help --usage --quiet --version"},
    {0},
};

bool jm_slurm_is_id(const char *id)
{
    return jm_scheduler_is_id(id, &jm_slurm_ids) || jm_id_has_form(id, "#+#"); /* heterogeneous */
}

const char *jm_slurm_script(const struct jm_send *send)
{
    static const struct jm_wrapper_terms terms = {
        .id = "$SLURM_JOB_ID",
        .task_id = "${SLURM_ARRAY_JOB_ID}_$SLURM_ARRAY_TASK_ID",
        .task_index = "\"$SLURM_ARRAY_TASK_ID\"",
        .array_index = "$SLURM_ARRAY_TASK_ID",
        .fatal_signals = "TERM",
    };

    return jm_jobdir_wrapper(send, &terms);
}

const char *jm_slurm_log_pattern(const struct jm_send *send)
{
    struct jm_buf text = {0};

    if (strchr(send->dir, '\\')) /* no pattern can hold one */
        return "/dev/null";
    jm_buf_replaced(&text, jm_str_of(send->dir), "%", jm_str_of("%%"));
    jm_buf_puts(&text, send->count > 1 ? "/%a/" JM_LOG : "/" JM_LOG);
    const char *pattern = jm_arena_copy(send->arena, jm_buf_str(&text));
    jm_buf_release(&text);
    return pattern;
}

const char *jm_slurm_constraint(const struct jm_target *target, const struct jm_job *job,
                                struct jm_arena *arena)
{
    struct jm_list features = jm_platform_features(target->settings, job, arena);

    for (size_t i = 0; features.count > 1 && i < features.count; i++)
        if (strpbrk(features.items[i], "&,"))
            features.items[i] = jm_arena_printf(arena, "(%s)", features.items[i]);
    return features.count ? jm_list_join(&features, arena, "|") : NULL;
}

static int open_slurm(struct jm_target *target, struct jm_error *err)
{
    const char *clusters = jm_target_getenv(target, "SLURM_CLUSTERS");

    target->state = jm_arena_array(&target->arena, 1, sizeof(struct jm_slurm_state));
    if (target->purpose != JM_TO_ASK && jm_target_getenv(target, "SBATCH_CLUSTERS"))
        return jm_fail(err, JM_USAGE,
                       "SBATCH_CLUSTERS would send the jobs where squeue does not look; "
                       "set SLURM_CLUSTERS instead");
    if (!clusters || jm_target_place(target))
        return 0;
    if (strchr(clusters, ',') || strcmp(clusters, "all") == 0)
        return jm_fail(
            err, JM_USAGE,
            "SLURM_CLUSTERS names several clusters; choose one with --option cluster=NAME");
    json_object_set_new(target->settings, "cluster", jm_json_text(clusters));
    return 0;
}

static void close_slurm(struct jm_target *target)
{
    struct jm_slurm_state *slurm = target->state;

    if (slurm->partitions)
        jm_pool_free(slurm->partitions);
}

static bool ping_says_down(struct jm_target *target, struct jm_arena *arena)
{
    struct jm_command ping =
        jm_scheduler_query(target, (const char *[]){"scontrol", "ping", NULL}, arena);
    struct jm_error ignored = {0};
    struct jm_outcome outcome;
    bool is_down = jm_run(ping, &outcome, arena, &ignored) == 0 &&
                   jm_str_find(outcome.out, " is DOWN") && !jm_str_find(outcome.out, " is UP");

    jm_error_clear(&ignored);
    return is_down;
}

/* A query tries for some ten seconds to reach a controller that is down, but a ping answers at
 * once. So after one such failure a ping comes first: for every target, as several may lead there.
 */
const char *jm_slurm_ask_controller(struct jm_target *target, const char *const *argv,
                                    struct jm_arena *arena, struct jm_error *err)
{
    static bool pings_first;

    if (pings_first && ping_says_down(target, arena)) {
        jm_fail(err, JM_IO,
                "Slurm's controller is down, as 'scontrol ping' shows; try again later");
        return NULL;
    }
    const char *text = jm_scheduler_ask(target, argv, jm_slurm_no_such_job, arena, err);
    pings_first = !text && strstr(err->message, UNREACHABLE);
    return text;
}

static const char *ask_config(struct jm_target *target, struct jm_error *err)
{
    struct jm_slurm_state *slurm = target->state;
    const char *config = jm_slurm_ask_controller(
        target, (const char *[]){"scontrol", "show", "config", NULL}, &target->arena, err);

    slurm->config = config ? config : "";
    return config;
}

/* The site's settings only refine what jm does, so it goes on without them. */
const char *jm_slurm_site_config(struct jm_target *target)
{
    struct jm_slurm_state *slurm = target->state;
    struct jm_error ignored = {0};

    if (!slurm->config)
        ask_config(target, &ignored);
    jm_error_clear(&ignored);
    return slurm->config;
}

static const char *here(struct jm_target *target, struct jm_error *err)
{
    const char *config = ask_config(target, err);
    struct jm_str name = jm_scheduler_parameter(config, "ClusterName");

    if (config && !name.n)
        jm_fail(err, JM_IO, "scontrol does not show the name of the cluster");
    return name.n ? jm_arena_copy(&target->arena, name) : NULL;
}

/* Clusters that share their accounting database reach one another with -M. */
static int reach(struct jm_target *target, struct jm_error *err)
{
    const char *name = here(target, err);

    if (name && strcmp(name, jm_target_place(target)) != 0)
        return jm_fail(err, JM_NO, "scontrol answers for %s", name);
    return name ? 0 : -1;
}

static const char *version_1_note(struct jm_target *target)
{
    const char *name = jm_target_place(target);

    return name ? jm_arena_printf(&target->arena, "the cluster %s", name) : NULL;
}

static void add_flag(struct jm_list *flags, struct jm_arena *arena, const char *name,
                     const char *value)
{
    if (value)
        jm_list_add(flags, arena, jm_arena_printf(arena, "--%s=%s", name, value));
}

static int add_native(const struct jm_target *target, const struct jm_job *job, const char *native,
                      struct jm_list *flags, struct jm_arena *arena, struct jm_error *err)
{
    struct jm_str name = {native, strcspn(native, "= \t")};

    if (jm_scheduler_native_words(native, flags, arena, err) < 0)
        return -1;
    if (native[1] == '-')
        return jm_scheduler_check_native(target, job, native, name, clashes, err);
    /* Short flags may be run together, up to one that takes a value. */
    for (const char *c = native + 1; *c; c++) {
        if (jm_scheduler_check_native(target, job, native, (struct jm_str){(char[]){'-', *c}, 2},
                                      clashes, err) < 0)
            return -1;
        if (!strchr("HOsv", *c))
            break;
    }
    return 0;
}

/* Add the flags that all jobs of a send must share. They end the command, or a native one that
 * lacks its value would take the next flag for that. */
static int add_request(const struct jm_target *target, const struct jm_job *job,
                       struct jm_list *flags, struct jm_arena *arena, struct jm_error *err)
{
    struct jm_list request = job->scheduler ? jm_slurm_script_request(job, arena)
                                            : jm_slurm_request(job, target->settings, arena).flags;
    json_t *native;
    size_t i;

    jm_list_add_all(flags, arena, request.items);
    if (job->whole_node && !job->scheduler)
        jm_list_add(flags, arena, "--exclusive");
    add_flag(flags, arena, "constraint", jm_slurm_constraint(target, job, arena));
    add_flag(flags, arena, "partition", jm_target_choice(target, "queue", job->queue));
    add_flag(flags, arena, "account", jm_target_choice(target, "account", job->account));
    add_flag(flags, arena, "qos", jm_target_choice(target, "qos", job->qos));
    json_array_foreach (json_object_get(target->settings, "native"), i, native)
        if (add_native(target, job, json_string_value(native), flags, arena, err) < 0)
            return -1;
    return 0;
}

static struct jm_pool *pool(struct jm_target *target, struct jm_error *err)
{
    struct jm_slurm_state *slurm = target->state;

    if (!slurm->asked_for_partitions && *jm_slurm_site_config(target))
        slurm->partitions = jm_pool_of_configured_slurm(
            slurm->config, target->settings, &(struct jm_resource_filter){0},
            jm_scheduler_query(target, (const char *[]){"scontrol", NULL}, &target->arena), err);
    slurm->asked_for_partitions = true;
    const char *queue =
        jm_target_choice(target, "queue", jm_target_getenv(target, "SBATCH_PARTITION"));
    if (slurm->partitions)
        jm_pool_send_to(slurm->partitions, target->purpose == JM_TO_ASK ? NULL : queue);
    else if (!err->status)
        jm_fail(err, JM_IO, "scontrol does not show the partitions");
    return slurm->partitions;
}

/* Slurm itself takes a job that is over its partition's limits, and leaves it waiting for ever. */
static int check_start(struct jm_target *target, const struct jm_job *job, struct jm_str request,
                       struct jm_arena *arena, struct jm_error *err)
{
    struct jm_slurm_state *slurm = target->state;
    const char *queue = jm_target_choice(target, "queue", job->queue);

    if (jm_str_is(jm_str_of(jm_target_setting(target, "check_partition")), "no"))
        return 0;
    if (!pool(target, err)) {
        jm_error_clear(err);
        jm_target_note(target,
                       "scontrol does not answer, so the partition's limits are not checked");
        return 0;
    }
    if (slurm->partitions->unchecked)
        jm_target_note(target, "%s", slurm->partitions->unchecked);
    if (jm_map_get(&slurm->startable, request))
        return 0;
    if (jm_pool_check_start(slurm->partitions,
                            queue ? queue : jm_target_getenv(target, "SBATCH_PARTITION"), job,
                            arena, err) < 0)
        return -1;
    *jm_map_slot(&slurm->startable, &target->arena, request) = slurm;
    return 0;
}

static int admit(struct jm_target *target, struct jm_job *job, struct jm_arena *arena,
                 struct jm_buf *group, struct jm_error *err)
{
    struct jm_list flags = {0};

    if (add_request(target, job, &flags, arena, err) < 0)
        return -1;
    jm_buf_puts(group, jm_list_join(&flags, arena, "\n"));
    if (job->scheduler)
        jm_buf_printf(group, "\n%s", job->script);
    return check_start(target, job, jm_buf_str(group), arena, err);
}

static size_t most_jobs(struct jm_target *target)
{
    const char *config = jm_slurm_site_config(target), *tasks = strstr(config, "max_array_tasks=");
    int64_t most = jm_scheduler_number(config, "MaxArraySize", -1), fewer;

    if (tasks && jm_str_int(jm_leading_number(jm_str_of(strchr(tasks, '=') + 1)), &fewer))
        most = JM_MIN(most, fewer);
    return jm_scheduler_most_jobs(target, most, JM_SLURM_USUAL_ARRAY);
}

static int describe(struct jm_target *target, const struct jm_send *send,
                    struct jm_command *command, struct jm_error *err)
{
    struct jm_arena *arena = send->arena;
    const struct jm_job *job = &send->tasks->job;
    struct jm_list argv = {0};

    jm_list_add(&argv, arena, "sbatch");
    jm_list_add(&argv, arena, "--parsable");
    add_flag(&argv, arena, "job-name", jm_scheduler_job_name(send, NULL));
    if (job->scheduler) { /* its own directives, which head the wrapper, say the rest */
        const char *comment = jm_job_directive(job, "--comment");
        add_flag(&argv, arena, "array", jm_script_array(send));
        add_flag(&argv, arena, "comment",
                 comment ? jm_arena_printf(arena, "%s %s", comment, send->mark) : send->mark);
    } else {
        add_flag(&argv, arena, "array",
                 send->count > 1 ? jm_arena_printf(arena, "0-%zu", send->count - 1) : NULL);
        add_flag(&argv, arena, "export", "ALL");
        add_flag(&argv, arena, "comment", send->mark);
        add_flag(&argv, arena, "chdir", send->dir);
        add_flag(&argv, arena, "output", jm_slurm_log_pattern(send));
    }
    if (add_request(target, job, &argv, arena, err) < 0)
        return -1;
    command->argv = argv.items;
    const char *text = jm_script_with_directives(target, send, jm_slurm_script(send), err);
    command->input = jm_str_of(jm_script_without_overridden(&jm_sbatch_language, text, job, arena));
    return command->input.p ? 0 : -1;
}

/* "7" or "7;cluster", on a line of its own. */
static struct jm_str number_in(struct jm_str line)
{
    if (jm_str_starts(line, "Submitted batch job "))
        line = jm_str_after(line, strlen("Submitted batch job "));
    struct jm_str number = jm_leading_number(line);
    return number.n == line.n || line.p[number.n] == ';' ? number : (struct jm_str){0};
}

/* A site's submit filter refuses with an "Unspecified error". Its own line before that one proves
 * that the controller answered. */
static bool is_refusal(const struct jm_outcome *outcome)
{
    const char *vague = jm_str_find(outcome->err, "failed: Unspecified error");
    const char *other = jm_str_find(outcome->err, "error: ");

    if (vague && !(other && other < vague && jm_str_chr(jm_str_range(other, vague), '\n')))
        return false;
    return outcome->err.n && !jm_str_has_any(outcome->err, jm_slurm_lost_replies);
}

static const struct jm_batch_commands scheduler = {
    .kill_command = "scancel",
    .unreachable = {UNREACHABLE, "fatal:"},
    .ids = &jm_slurm_ids,
    .place_option = "-M",
    .too_many_jobs = jm_slurm_too_many_jobs,
    .not_for_jobs =
        (const char *const[]){"SLURM_CLUSTERS=", "SBATCH_ARRAY_INX=", "SBATCH_WAIT=", NULL},
    .not_in_queries = (const char *const[]){"SQUEUE_", "SACCT_", "SCANCEL_", "SLURM_CLUSTERS=",
                                            "SLURM_BITSTR_LEN=", "SLURM_TIME_FORMAT=", NULL},
    /* Without the first, the ranges of an array are cut. */
    .in_queries = (const char *const[]){"SLURM_BITSTR_LEN=0", "SLURM_TIME_FORMAT=%s", NULL},
    .prints_many_times = true,
    .describe = describe,
    .number_in = number_in,
    .is_refusal = is_refusal,
};

const struct jm_target_type jm_slurm_target = {
    .name = "slurm",
    .scheduler = &scheduler,
    JM_SCHEDULER_HOOKS,
    .admit = admit,
    .most_jobs = most_jobs,
    .find = jm_slurm_find,
    .place_key = "cluster",
    .here = here,
    .reach = reach,
    .version_1_note = version_1_note,
    .read_logs = jm_slurm_read_logs,
    .directive = "#SBATCH",
    .open = open_slurm,
    .close = close_slurm,
    .is_id = jm_slurm_is_id,
    .status = jm_slurm_status,
    .command = "squeue",
    .scripts = &jm_slurm_scripts,
    .list_own = jm_slurm_list_own,
    .measure = jm_slurm_measure,
    .pool = pool,
    .read_waiting = jm_slurm_read_waiting,
    .find_streams = jm_slurm_find_streams,
};
