/* The target htcondor, on a shared file system. condor_submit runs in the send's directory, so a
 * submit file holds no text of the user's that its macros could change. */
#include <sys/utsname.h>
#include <unistd.h>

#include "base/file.h"
#include "record/read.h"
#include "systems/htcondor/htcondor.h"
#include "target/answers.h"
#include "target/jobdir.h"
#include "target/scheduler.h"

enum { USUAL_CLUSTER = 20000, PATIENCE_S = 1, CLUSTERS_IN_A_QUERY = 500 };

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

/* The lines in which jobs may differ, each "KEY = VALUE". */
static struct jm_list request_of(const struct jm_target *target, const struct jm_job *job,
                                 struct jm_arena *arena)
{
    struct jm_list lines = jm_htcondor_request(job, target->settings, arena).flags;
    struct jm_list features = jm_platform_features(target->settings, job, arena);

    if (job->wall_time_s != JM_UNSET)
        jm_list_add(&lines, arena,
                    jm_arena_printf(arena, "MY.JmWallTime = %" PRId64, job->wall_time_s));
    if (features.count)
        jm_list_add(&lines, arena,
                    jm_arena_printf(arena, "requirements = (%s)",
                                    jm_list_join(&features, arena, ") || (")));
    return lines;
}

static struct jm_str key_of(const char *line)
{
    return (struct jm_str){line, strcspn(line, " ")};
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
    /* A job takes over from its cluster's first each line that it lacks, so the keys must agree. */
    for (i = 0; i < lines.count; i++) {
        if (strpbrk(lines.items[i], "\n\r"))
            return jm_fail(err, JM_USAGE, "a value of the setting 'platforms' has several lines");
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
        for (size_t n = 0; !*set && n < lines.count; n++)
            jm_buf_printf(&macros, "r%zu_%s\n", sets.count, lines.items[n]);
        *set = *set ? *set : jm_arena_printf(arena, "r%zu\n", sets.count);
        jm_buf_puts(&rows, *set);
    }
    if (sets.count == 1) {
        jm_buf_printf(file, "%s\nqueue %zu\n", jm_list_join(&lines, arena, "\n"), send->count);
    } else {
        jm_buf_add(file, jm_buf_str(&macros));
        for (size_t i = 0; i < lines.count; i++) {
            struct jm_str key = key_of(lines.items[i]);
            jm_buf_printf(file, "%.*s = $($(jm_request)_%.*s)\n", JM_STR_ARG(key), JM_STR_ARG(key));
        }
        jm_buf_printf(file, "queue jm_request from (\n%s)\n", jm_buf_cstr(&rows));
    }
    jm_buf_release(&macros);
    jm_buf_release(&rows);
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
                  is_array ? "initialdir = $(Process)\n" : "", is_array ? "../" : "", send->mark);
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
        return jm_fail(err, JM_IO, "the directory '%s', which would tell, is gone", send->dir);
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

/* What is asked about one cluster: its processes, and its mark if all who ask have that one. */
struct span {
    int64_t first, last;
    const char *mark;
};

static struct jm_map spans_of(const struct jm_query *query, struct jm_arena *arena)
{
    struct jm_map spans = {0};

    for (size_t i = 0; i < query->count; i++) {
        const char *id = query->jobs[i]->id, *dot = strchr(id, '.');
        struct span asked = {0, INT32_MAX, query->jobs[i]->mark};
        if (query->jobs[i]->status.state != JM_UNKNOWN)
            continue;
        if (dot && jm_str_int(jm_str_of(dot + 1), &asked.first))
            asked.last = asked.first = JM_MIN(asked.first, INT32_MAX);
        void **slot = jm_map_slot(&spans, arena, jm_leading_number(jm_str_of(id)));
        struct span *span = *slot;
        if (!span)
            *(span = *slot = jm_arena_alloc(arena, sizeof *span)) = asked;
        span->first = JM_MIN(span->first, asked.first);
        span->last = JM_MAX(span->last, asked.last);
        if (!jm_str_same(jm_str_of(span->mark), jm_str_of(asked.mark)))
            span->mark = NULL;
    }
    return spans;
}

static int add_ads(const char *text, const char *command, struct jm_answers *answers,
                   struct jm_arena *arena, struct jm_error *err)
{
    const char *start = strchr(text, '['); /* with no job, there is not even that */
    json_t *ads = start ? jm_json_of_reply(jm_str_of(start)) : NULL, *ad;
    size_t i;

    if (start && !ads)
        return jm_fail(err, JM_IO, "cannot read what %s -json prints", command);
    json_array_foreach (ads, i, ad) {
        struct jm_row row = {jm_htcondor_job_status(ad, arena),
                             jm_str_of(jm_json_get_text(ad, "JmMark")),
                             .array_size = jm_json_get_int(ad, "TotalSubmitProcs")};
        const char *id =
            jm_arena_printf(&answers->arena, "%" PRId64 ".%" PRId64,
                            jm_json_get_int(ad, "ClusterId"), jm_json_get_int(ad, "ProcId"));
        jm_answers_add(answers, jm_str_of(id), jm_answers_keep(answers, &row));
    }
    json_decref(ads);
    return 0;
}

static const char *condition_of(const char *cluster, const struct span *span,
                                struct jm_arena *arena)
{
    const char *mark = span->mark ? jm_arena_printf(arena, " && JmMark == \"%s\"", span->mark) : "";

    return jm_arena_printf(arena,
                           "ClusterId == %s && ProcId >= %" PRId64 " && ProcId <= %" PRId64 "%s",
                           cluster, span->first, span->last, mark);
}

/* Ask COMMAND about the jobs that are still unknown. The limit ends a search of the history. */
static int ask(struct jm_target *target, const char *command, struct jm_answers *answers,
               struct jm_query *query, struct jm_error *err)
{
    static const char attributes[] =
        "ClusterId,ProcId,JmMark,TotalSubmitProcs," JM_HTCONDOR_STATE_ATTRIBUTES;
    struct jm_arena *arena = &answers->arena;
    struct jm_list numbers = jm_unanswered_numbers(query, arena);
    struct jm_map spans = spans_of(query, arena);

    for (size_t at = 0; at < numbers.count;) {
        struct jm_list terms = {0};
        int64_t limit = 0;
        for (; at < numbers.count && terms.count < CLUSTERS_IN_A_QUERY; at++) {
            const struct span *span = jm_map_get(&spans, jm_str_of(numbers.items[at]));
            jm_list_add(&terms, arena, condition_of(numbers.items[at], span, arena));
            limit = JM_MIN(limit + span->last - span->first + 1, INT32_MAX);
        }
        const char *constraint = jm_list_join(&terms, arena, " || ");
        const char *most = jm_arena_printf(arena, "%" PRId64, limit);
        const char *argv[] = {command, "-constraint", constraint, "-limit", most,
                              "-json", "-attributes", attributes, NULL};
        const char *text = jm_scheduler_ask(target, argv, NULL, arena, err);
        if (!text || add_ads(text, command, answers, query->arena, err) < 0)
            return -1;
    }
    jm_answers_give(answers, query);
    return 0;
}

static int status(struct jm_target *target, struct jm_query *query, struct jm_error *err)
{
    struct jm_answers answers = {0};
    struct jm_error second = {0};
    int result = ask(target, "condor_q", &answers, query, err);

    if (result == 0 && ask(target, "condor_history", &answers, query, &second) < 0)
        jm_target_note(target, "the history does not answer: %s", second.message);
    jm_answers_give_arrays(&answers, query, 0);
    jm_error_clear(&second);
    jm_arena_release(&answers.arena);
    return result;
}

/* The jobs of a cluster share one log, in the directory above theirs. */
static const char *log_of(const struct jm_tracked *job, struct jm_arena *arena)
{
    const char *name = jm_base_name(job->dir);
    bool is_task = job->mark && strcmp(name, jm_mark_directory(job->mark)) != 0;

    if (is_task)
        return jm_arena_printf(arena, "%.*s" JM_LOG, (int)(name - job->dir), job->dir);
    return jm_arena_printf(arena, "%s/" JM_LOG, job->dir);
}

static void read_logs(struct jm_query *query)
{
    struct jm_arena arena = {0};
    struct jm_map logs = {0};
    struct jm_buf text = {0};

    for (size_t i = 0; i < query->count; i++, text.n = 0) {
        struct jm_tracked *job = query->jobs[i];
        const char *path = log_of(job, &arena);
        void **events = jm_map_slot(&logs, &arena, jm_str_of(path));
        if (!*events) {
            jm_file_read(path, &text);
            *events = jm_arena_alloc(&arena, sizeof(struct jm_map));
            *(struct jm_map *)*events = jm_htcondor_read_events(jm_buf_cstr(&text), &arena);
        }
        const struct jm_job_status *logged = jm_map_get(*events, jm_str_of(job->id));
        if (logged && jm_has_ended(logged->state))
            job->status = *logged;
    }
    jm_buf_release(&text);
    jm_arena_release(&arena);
}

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
    .read_logs = read_logs,
    .is_id = is_id,
    .status = status,
};
