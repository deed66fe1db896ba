/* The target slurm, through sbatch, squeue, sacct and scancel. */
#include "cluster/slurm.h"

#include <time.h>
#include <unistd.h>

#include "match/slurm.h"
#include "slurm/request.h"
#include "slurm/state.h"
#include "target/jobdir.h"

enum {
    ACCOUNTING_LAG_S = 120, /* a job's directory is recorded some seconds after its end */
};

struct slurm {
    const char *config;         /* what scontrol shows, once it was asked; "" if it failed */
    bool asked;                 /* for the partitions */
    struct jm_pool *partitions; /* NULL if they cannot be had */
    struct jm_map startable;    /* the requests that were found to fit */
};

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
    return jm_scheduler_is_id(id, &jm_slurm_ids);
}

const char *jm_slurm_script(const struct jm_send *send)
{
    return jm_scheduler_script(send, "\"$SLURM_JOB_ID\"", "\"$SLURM_ARRAY_TASK_ID\"",
                               "\"${SLURM_ARRAY_JOB_ID}_$SLURM_ARRAY_TASK_ID\"");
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
    struct jm_list features = jm_scheduler_features(target, job, arena);

    for (size_t i = 0; features.count > 1 && i < features.count; i++)
        if (strpbrk(features.items[i], "&,"))
            features.items[i] = jm_arena_printf(arena, "(%s)", features.items[i]);
    return features.count ? jm_list_join(&features, arena, "|") : NULL;
}

bool jm_slurm_is_marked(const struct jm_send *send, struct jm_str text)
{
    return jm_str_find(text, send->mark) || jm_str_ends(text, send->dir);
}

static int open_slurm(struct jm_target *target, struct jm_error *err)
{
    target->state = jm_arena_array(&target->arena, 1, sizeof(struct slurm));
    /* Its ids would be taken for those of this cluster's jobs, by jm-kill too. */
    if (target->purpose != JM_TO_ASK && jm_str_of(getenv("SBATCH_CLUSTERS")).n)
        return jm_fail(err, JM_USAGE,
                       "SBATCH_CLUSTERS would send the jobs where squeue does not look; "
                       "set SLURM_CLUSTERS instead");
    return 0;
}

static void close_slurm(struct jm_target *target)
{
    struct slurm *slurm = target->state;

    if (slurm->partitions)
        jm_pool_free(slurm->partitions);
}

/* The site's settings only refine what jm does, so sending goes on without them. */
static const char *site_config(struct jm_target *target)
{
    struct slurm *slurm = target->state;
    struct jm_error ignored = {0};

    if (!slurm->config)
        slurm->config =
            jm_scheduler_ask(target, (const char *[]){"scontrol", "show", "config", NULL}, NULL,
                             &target->arena, &ignored);
    jm_error_clear(&ignored);
    return slurm->config = slurm->config ? slurm->config : "";
}

static const char *cluster_name(struct jm_target *target)
{
    struct jm_str name = jm_scheduler_parameter(site_config(target), "ClusterName");

    return name.n ? jm_arena_printf(&target->arena, "the cluster %.*s", JM_STR_ARG(name)) : NULL;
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
    struct jm_list request = jm_slurm_request(job, target->settings, arena).flags;
    json_t *native;
    size_t i;

    for (i = 0; i < request.count; i++)
        jm_list_add(flags, arena, request.items[i]);
    if (job->whole_node)
        jm_list_add(flags, arena, "--exclusive");
    add_flag(flags, arena, "constraint", jm_slurm_constraint(target, job, arena));
    add_flag(flags, arena, "partition", jm_target_setting(target, "queue"));
    add_flag(flags, arena, "account", jm_target_setting(target, "account"));
    add_flag(flags, arena, "qos", jm_target_setting(target, "qos"));
    json_array_foreach (json_object_get(target->settings, "native"), i, native)
        if (add_native(target, job, json_string_value(native), flags, arena, err) < 0)
            return -1;
    return 0;
}

/* Slurm itself takes a job that is over its partition's limits, and leaves it waiting for ever. */
static int check_start(struct jm_target *target, const struct jm_job *job, struct jm_str request,
                       struct jm_arena *arena, struct jm_error *err)
{
    struct slurm *slurm = target->state;
    const char *queue = jm_target_setting(target, "queue");

    if (jm_str_is(jm_str_of(jm_target_setting(target, "check_partition")), "no"))
        return 0;
    if (!slurm->asked && *site_config(target))
        slurm->partitions = jm_pool_of_live_slurm(target->settings, &(struct jm_selection){0}, err);
    slurm->asked = true;
    jm_error_clear(err);
    if (!slurm->partitions) {
        jm_target_note(target,
                       "scontrol does not answer, so the partition's limits are not checked");
        return 0;
    }
    if (jm_map_get(&slurm->startable, request))
        return 0;
    if (jm_pool_check_start(slurm->partitions, queue ? queue : getenv("SBATCH_PARTITION"), job,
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
    return check_start(target, job, jm_buf_str(group), arena, err);
}

static size_t most_jobs(struct jm_target *target)
{
    const char *config = site_config(target), *tasks = strstr(config, "max_array_tasks=");
    int64_t most = jm_scheduler_number(config, "MaxArraySize", -1), fewer;

    if (tasks && jm_str_int(jm_leading_number(jm_str_of(strchr(tasks, '=') + 1)), &fewer))
        most = JM_MIN(most, fewer);
    return jm_scheduler_most_jobs(target, most, JM_SLURM_USUAL_ARRAY);
}

static int describe(struct jm_target *target, const struct jm_send *send,
                    struct jm_command *command, struct jm_error *err)
{
    struct jm_arena *arena = send->arena;
    struct jm_list argv = {0};

    jm_list_add(&argv, arena, "sbatch");
    jm_list_add(&argv, arena, "--parsable");
    add_flag(&argv, arena, "job-name", jm_scheduler_job_name(send, NULL));
    if (send->count > 1)
        add_flag(&argv, arena, "array", jm_arena_printf(arena, "0-%zu", send->count - 1));
    add_flag(&argv, arena, "export", "ALL");
    add_flag(&argv, arena, "comment", send->mark);
    add_flag(&argv, arena, "chdir", send->dir);
    add_flag(&argv, arena, "output", jm_slurm_log_pattern(send));
    int result = add_request(target, &send->tasks->job, &argv, arena, err);
    command->argv = argv.items;
    command->input = jm_str_of(jm_slurm_script(send));
    return result;
}

/* "7" or "7;cluster", on a line of its own. */
static struct jm_str number_in(struct jm_str line)
{
    if (jm_str_starts(line, "Submitted batch job "))
        line = jm_str_after(line, strlen("Submitted batch job "));
    struct jm_str number = jm_leading_number(line);
    return number.n == line.n || line.p[number.n] == ';' ? number : (struct jm_str){0};
}

static bool is_refusal(struct jm_outcome *outcome)
{
    return outcome->err.n && !jm_slurm_may_have_taken(jm_buf_str(&outcome->err));
}

static bool has_accounting(struct jm_target *target)
{
    struct jm_str type = jm_scheduler_parameter(site_config(target), "AccountingStorageType");

    return !jm_str_ends(type, "/none") && !jm_str_is(type, "(null)");
}

/* The number in the row of ROWS that belongs to SEND. */
static struct jm_str marked_number(const struct jm_send *send, const char *rows)
{
    struct jm_str rest = jm_str_of(rows), row;

    while (jm_str_cut(&rest, '\n', &row))
        if (jm_slurm_is_marked(send, row))
            return jm_leading_number(row);
    return (struct jm_str){0};
}

static int look(struct jm_target *target, struct jm_send *send, struct jm_lookup *lookup,
                struct jm_str *number, struct jm_error *err)
{
    const char *user = jm_arena_printf(send->arena, "--user=%u", (unsigned)getuid());
    const char *rows = jm_scheduler_ask(
        target, (const char *[]){"squeue", "-h", "-a", "-t", "all", user, "-o", "%F %k %Z", NULL},
        NULL, send->arena, err);
    char since[sizeof "--starttime=2027-01-02T10:04:50"];
    struct tm parts;

    *number = marked_number(send, rows);
    if (!rows || number->n || !lookup->memory_s || !has_accounting(target) ||
        time(NULL) - send->time < lookup->memory_s / 2)
        return rows ? 0 : -1;
    /* Accounting seldom keeps comments, but always the directory. */
    if (!localtime_r(&(time_t){send->time - JM_DAY_S}, &parts) ||
        !strftime(since, sizeof since, "--starttime=%Y-%m-%dT%H:%M:%S", &parts))
        return 0;
    rows = jm_scheduler_ask(
        target,
        (const char *[]){"sacct", "-n", "-P", "-X", user, since, "-o", "JobID,WorkDir", NULL}, NULL,
        send->arena, err);
    *number = marked_number(send, rows);
    lookup->archived = rows && time(NULL) - send->time > ACCOUNTING_LAG_S;
    jm_error_clear(err);
    return 0;
}

static int find(struct jm_target *target, struct jm_send *send, struct jm_error *err)
{
    const char *config = site_config(target);
    struct jm_lookup lookup = {
        look, &jm_slurm_ids,
        jm_scheduler_number(config, "MessageTimeout", JM_SLURM_USUAL_TIMEOUT_S),
        jm_scheduler_number(config, "MinJobAge", JM_SLURM_USUAL_MEMORY_S)};

    return jm_scheduler_find(target, send, lookup, err);
}

static const struct jm_scheduler scheduler = {
    .kill_command = "scancel",
    .unreachable = {"Unable to contact", "fatal:"},
    .ids = &jm_slurm_ids,
    .place = cluster_name,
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
    .find = find,
    .directive = "#SBATCH",
    .open = open_slurm,
    .close = close_slurm,
    .is_id = jm_slurm_is_id,
    .status = jm_slurm_status,
};
