/* The target slurm, through sbatch, squeue, sacct and scancel. */
#include "target/slurm.h"

#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "record/write.h"
#include "slurm/request.h"
#include "slurm/state.h"
#include "slurm/value.h"
#include "target/jobdir.h"

enum { LARGEST_INDEX = 4000001, DAY_S = 86400 };

struct slurm {
    const char *config; /* what scontrol shows, once it was asked; "" if it failed */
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

void jm_slurm_add_tasks(struct jm_answers *answers, struct jm_str number, struct jm_str ranges,
                        const struct jm_standing *standing)
{
    struct jm_buf id = {0};
    struct jm_str range, span, from;

    jm_str_cut(&ranges, '%', &range);
    for (ranges = range; jm_str_cut(&ranges, ',', &range);) {
        int64_t first, last, step = 1;
        jm_str_cut(&range, ':', &span);
        jm_str_cut(&span, '-', &from);
        if (!jm_str_int(from, &first) || !jm_str_int(span.p ? span : from, &last) ||
            (range.p && !jm_str_int(range, &step)) || first < 0 || last > LARGEST_INDEX ||
            step < 1 || step > LARGEST_INDEX)
            continue;
        for (; first <= last; first += step, id.n = 0) {
            jm_buf_printf(&id, "%.*s_%" PRId64, JM_STR_ARG(number), first);
            jm_answers_add(answers, jm_buf_str(&id), standing);
        }
    }
    jm_buf_release(&id);
}

static int open_slurm(struct jm_target *target, struct jm_error *err)
{
    (void)err;
    target->state = jm_arena_array(&target->arena, 1, sizeof(struct slurm));
    return 0;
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

/* Add the flags that all jobs of a send must share. */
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

static int admit(struct jm_target *target, struct jm_job *job, struct jm_arena *arena,
                 struct jm_buf *group, struct jm_error *err)
{
    struct jm_list flags = {0};

    if (add_request(target, job, &flags, arena, err) < 0)
        return -1;
    jm_buf_puts(group, jm_list_join(&flags, arena, "\n"));
    return 0;
}

static size_t most_jobs(struct jm_target *target)
{
    const char *config = site_config(target), *tasks = strstr(config, "max_array_tasks=");
    int64_t most = jm_scheduler_number(config, "MaxArraySize", -1), fewer;

    if (tasks && jm_str_int(jm_leading_number(jm_str_of(strchr(tasks, '=') + 1)), &fewer))
        most = JM_MIN(most, fewer);
    return jm_scheduler_most_jobs(target, most, JM_SLURM_USUAL_ARRAY);
}

static const char *const *command_for(const struct jm_target *target, const struct jm_send *send,
                                      struct jm_error *err)
{
    struct jm_arena *arena = send->arena;
    struct jm_list argv = {0};

    jm_list_add(&argv, arena, "sbatch");
    jm_list_add(&argv, arena, "--parsable");
    add_flag(&argv, arena, "job-name", jm_scheduler_job_name(send, NULL));
    if (send->count > 1)
        add_flag(&argv, arena, "array", jm_arena_printf(arena, "0-%zu", send->count - 1));
    if (add_request(target, &send->tasks->job, &argv, arena, err) < 0)
        return NULL;
    add_flag(&argv, arena, "export", "ALL");
    add_flag(&argv, arena, "comment", send->mark);
    add_flag(&argv, arena, "chdir", send->dir);
    add_flag(&argv, arena, "output", jm_slurm_log_pattern(send));
    return argv.items;
}

static int show(struct jm_target *target, struct jm_send *send, struct jm_buf *text,
                struct jm_error *err)
{
    const char *const *argv = command_for(target, send, err);

    if (argv)
        jm_scheduler_show(text, NULL, argv, jm_slurm_script(send));
    return argv ? 0 : -1;
}

static int prepare(struct jm_target *target, struct jm_send *send, struct jm_error *err)
{
    (void)err;
    send->note = jm_json_text(cluster_name(target));
    return 0;
}

/* "7" or "7;cluster", on a line of its own: a site's wrapper may print more. */
static struct jm_str number_in(struct jm_str reply)
{
    struct jm_str line;

    while (jm_str_cut(&reply, '\n', &line)) {
        if (jm_str_starts(line, "Submitted batch job "))
            line = jm_str_after(line, strlen("Submitted batch job "));
        struct jm_str number = jm_leading_number(line);
        if (number.n && (number.n == line.n || line.p[number.n] == ';'))
            return number;
    }
    return (struct jm_str){0};
}

static int send_jobs(struct jm_target *target, struct jm_send *send, struct jm_error *err)
{
    const char *const *argv = command_for(target, send, err);
    struct jm_outcome outcome = {0};
    int result = argv ? jm_scheduler_submit(send, argv, jm_slurm_script(send), &outcome, err) : -1;
    struct jm_str number = number_in(jm_buf_str(&outcome.out)), words = jm_buf_str(&outcome.err);

    if (number.n) {
        jm_scheduler_sent(send, number, &jm_slurm_ids);
        jm_scheduler_relay(target, words);
    } else if (result == 0) {
        result = jm_scheduler_failed(send, "sbatch", &outcome,
                                     words.n && !jm_slurm_may_have_taken(words), err);
        if (jm_str_find(words, "Unable to contact") || jm_str_find(words, "fatal:"))
            err->status = JM_IO;
    }
    jm_outcome_release(&outcome);
    return result;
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
    if (!localtime_r(&(time_t){send->time - DAY_S}, &parts) ||
        !strftime(since, sizeof since, "--starttime=%Y-%m-%dT%H:%M:%S", &parts))
        return 0;
    rows = jm_scheduler_ask(
        target,
        (const char *[]){"sacct", "-n", "-P", "-X", user, since, "-o", "JobID,WorkDir", NULL}, NULL,
        send->arena, err);
    *number = marked_number(send, rows);
    lookup->archived = rows;
    jm_error_clear(err);
    return 0;
}

static int find(struct jm_target *target, struct jm_send *send, struct jm_error *err)
{
    const char *config = site_config(target);
    struct jm_lookup lookup = {
        look, &jm_slurm_ids, cluster_name(target),
        jm_scheduler_number(config, "MessageTimeout", JM_SLURM_USUAL_TIMEOUT_S),
        jm_scheduler_number(config, "MinJobAge", JM_SLURM_USUAL_MEMORY_S)};

    return jm_scheduler_find(target, send, lookup, err);
}

/* The columns of both listings. */
enum { ID, STATE, EXIT, LIMIT, ELAPSED, TRES, REASON, COLUMNS };
#define SQUEUE_COLUMNS \
    "JobArrayID:|,State:|,exit_code:|,TimeLimit:|,TimeUsed:|,tres-alloc:|,Reason:"
#define SACCT_COLUMNS "JobID,State,ExitCode,Timelimit,Elapsed,ReqTRES,Reason"

static void add_row(struct jm_answers *answers, struct jm_str *cells, struct jm_arena *arena)
{
    struct jm_str number = jm_leading_number(cells[ID]), first;
    struct jm_str task = jm_str_after(cells[ID], number.n);
    int64_t code = JM_UNSET, signal = 0, status;

    /* sacct has "CODE:SIGNAL", and squeue a status as wait() gives it. */
    jm_str_cut(&cells[EXIT], ':', &first);
    if (cells[EXIT].p && jm_str_int(first, &code)) {
        jm_str_int(cells[EXIT], &signal);
    } else if (jm_str_int(first, &status)) {
        code = WEXITSTATUS((int)status);
        signal = WTERMSIG((int)status);
    }
    struct jm_standing standing =
        jm_slurm_standing(cells[STATE], cells[REASON], code, signal, arena);
    int64_t limit = jm_slurm_time(cells[LIMIT]);
    standing.wall_time_s = limit == JM_SLURM_UNLIMITED ? JM_UNSET : limit;
    standing.memory_bytes = jm_slurm_size(jm_slurm_tres(cells[TRES], "mem"));
    if (standing.state != JM_PENDING && standing.state != JM_HELD)
        standing.elapsed_s = jm_slurm_time(cells[ELAPSED]);
    if (jm_str_starts(task, "_[") && jm_str_ends(task, "]"))
        jm_slurm_add_tasks(answers, number, (struct jm_str){task.p + 2, task.n - 3}, &standing);
    else
        jm_answers_add(answers, cells[ID], &standing);
}

/* Ask ARGV, whose last word becomes a list of numbers, about the jobs that are still unknown. */
static int ask(struct jm_target *target, const char **argv, size_t last, struct jm_query *query,
               struct jm_error *err)
{
    static const char *const harmless[] = {"Invalid job id", "accounting storage is disabled",
                                           NULL};
    struct jm_answers answers = {0};
    struct jm_list numbers = jm_scheduler_numbers(query, &answers.arena), part;
    const char *rows = "";

    for (size_t at = 0; rows && (part = jm_scheduler_part(&numbers, at)).count; at += part.count) {
        argv[last] = jm_list_join(&part, &answers.arena, ",");
        rows = jm_scheduler_ask(target, argv, harmless, &answers.arena, err);
        struct jm_str rest = jm_str_of(rows), row, cells[COLUMNS];
        while (jm_str_cut(&rest, '\n', &row)) {
            size_t count = 0;
            while (count < COLUMNS && jm_str_cut(&row, '|', &cells[count]))
                count++;
            if (count == COLUMNS)
                add_row(&answers, cells, query->arena);
        }
    }
    jm_answers_give(&answers, query);
    return rows ? 0 : -1;
}

static int status(struct jm_target *target, struct jm_query *query, struct jm_error *err)
{
    const char *queue[] = {"squeue", "-h",           "-a", "-t", "all",
                           "-O",     SQUEUE_COLUMNS, "-j", NULL, NULL};
    const char *history[] = {"sacct", "-n", "-P", "-X", "-o", SACCT_COLUMNS, "-j", NULL, NULL};
    struct jm_error second = {0};

    if (ask(target, queue, JM_LENGTH(queue) - 2, query, err) < 0)
        return -1;
    /* Many sites keep accounting from users; the jobs' own traces then tell. */
    if (ask(target, history, JM_LENGTH(history) - 2, query, &second) < 0)
        jm_target_note(target, "the accounting does not answer: %s", second.message);
    jm_error_clear(&second);
    return 0;
}

static int kill_jobs(struct jm_target *target, struct jm_query *query, struct jm_error *err)
{
    return jm_scheduler_kill(target, "scancel", query, err);
}

const struct jm_target_type jm_slurm_target = {
    .name = "slurm",
    .has_directories = true,
    .directive = "#SBATCH",
    .open = open_slurm,
    .admit = admit,
    .most_jobs = most_jobs,
    .show = show,
    .prepare = prepare,
    .send = send_jobs,
    .find = find,
    .is_id = jm_slurm_is_id,
    .status = status,
    .kill = kill_jobs,
};
