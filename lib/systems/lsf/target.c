/* The target lsf, through bsub, bjobs and bkill. */
#include "record/read.h"
#include "systems/lsf/bsub.h"
#include "systems/lsf/lsf.h"
#include "systems/lsf/value.h"
#include "target/answers.h"
#include "target/jobdir.h"
#include "target/scheduler.h"
#include "target/script.h"

enum { USUAL_ARRAY = 1000, USUAL_CLEAN_PERIOD_S = 3600, PATIENCE_S = 5 };

static const struct jm_id_form ids = {"[", "]", 1};

/* "rusage" and "span" stand for those parts of a -R. */
static const struct jm_clash clashes[] = {
    {"-n -nnodes span", JM_ALWAYS, "--cpus"},
    {"-M -hl rusage", JM_IF_MEMORY, "--mem"},
    {"-W", JM_IF_TIME, "--time"},
    {"-gpu", JM_IF_GPUS, "--gpus"},
    {"-q", JM_ALWAYS, "-q"},
    {"-J -Jd -o -oo -e -eo -i -is -cwd -env -K -I -Ip -Is -IS -ISp -ISs -IX -pack -json -yaml -h "
     "-V"},
    {0},
};

/* What bparams shows, asked once; sending goes on without it. */
static const char *site_parameters(struct jm_target *target)
{
    struct jm_error ignored = {0};

    if (target->state)
        return target->state;
    const char *text = jm_scheduler_ask(target, (const char *[]){"bparams", "-a", NULL}, NULL,
                                        &target->arena, &ignored);
    target->state = jm_arena_strdup(&target->arena, text ? text : "");
    jm_error_clear(&ignored);
    return target->state;
}

static void add_flag(struct jm_list *words, struct jm_arena *arena, const char *flag,
                     const char *value)
{
    if (value) {
        jm_list_add(words, arena, flag);
        jm_list_add(words, arena, value);
    }
}

static int add_native(const struct jm_target *target, const struct jm_job *job, const char *native,
                      struct jm_list *words, struct jm_arena *arena, struct jm_error *err)
{
    struct jm_str name = {native, strcspn(native, " \t")};

    /* A value may follow its flag with no blank. */
    if (name.n > 2 && (jm_is_digit(native[2]) || native[1] == 'R' || native[1] == 'q'))
        name.n = 2;
    if (jm_str_is(name, "-R") && strstr(native, "span["))
        name = jm_str_of("span");
    else if (jm_str_is(name, "-R") && jm_lsf_rusage(jm_str_of(native)).size.p)
        name = jm_str_of("rusage");
    if (jm_scheduler_native_words(native, words, arena, err) < 0)
        return -1;
    return jm_scheduler_check_native(target, job, native, name, clashes, err);
}

/* Add the flags that all jobs of a send must share. They end the command, or a native one that
 * lacks its value would take the next flag for that, and the word after it for the job. */
static int add_request(struct jm_target *target, const struct jm_job *job, struct jm_list *words,
                       struct jm_arena *arena, struct jm_error *err)
{
    struct jm_request request;
    struct jm_list features = jm_platform_features(target->settings, job, arena);
    json_t *native;
    size_t i;

    if (!job->scheduler)
        request = jm_lsf_request(job, target->settings, arena);
    else if (jm_lsf_script_request(job, target->settings, &request, arena, err) < 0)
        return -1;
    if (request.advice)
        jm_target_note(target, "%s", request.advice);
    jm_list_add_all(words, arena, request.flags.items);
    if (job->whole_node && !job->scheduler)
        jm_list_add(words, arena, "-x");
    if (features.count)
        add_flag(words, arena, "-R",
                 jm_arena_printf(arena, "select[(%s)]", jm_list_join(&features, arena, ") || (")));
    add_flag(words, arena, "-q", jm_target_choice(target, "queue", job->queue));
    json_array_foreach (json_object_get(target->settings, "native"), i, native)
        if (add_native(target, job, json_string_value(native), words, arena, err) < 0)
            return -1;
    return 0;
}

static int admit(struct jm_target *target, struct jm_job *job, struct jm_arena *arena,
                 struct jm_buf *group, struct jm_error *err)
{
    struct jm_list words = {0};

    if (add_request(target, job, &words, arena, err) < 0)
        return -1;
    jm_buf_puts(group, jm_list_join(&words, arena, "\n"));
    return 0;
}

static size_t most_jobs(struct jm_target *target)
{
    return jm_scheduler_most_jobs(
        target, jm_scheduler_number(site_parameters(target), "MAX_JOB_ARRAY_SIZE", -1),
        USUAL_ARRAY);
}

/* bsub runs in the send's directory, so that no flag holds a path: LSF hands some to a shell. */
static int describe(struct jm_target *target, const struct jm_send *send,
                    struct jm_command *command, struct jm_error *err)
{
    static const struct jm_wrapper_terms terms = {
        .id = "$LSB_JOBID",
        .task_id = "\"${LSB_JOBID}[$LSB_JOBINDEX]\"",
        .task_index = "$((LSB_JOBINDEX - 1))",
        .array_index = "$LSB_JOBINDEX",
        .fatal_signals = "INT TERM USR2 XCPU",
    };
    const struct jm_job *job = &send->tasks->job;
    const char *name = jm_scheduler_job_name(send, "._-"), *array = jm_script_array(send);
    const char *description = jm_job_directive(job, "-Jd");
    struct jm_arena *arena = send->arena;
    struct jm_list argv = {0};

    jm_list_add(&argv, arena, "bsub");
    if (job->array) {
        struct jm_str indices = jm_str_before(jm_str_of(array), '%');
        name = jm_arena_printf(arena, "%s[%.*s]%s", name, JM_STR_ARG(indices), jm_str_end(indices));
    } else if (send->count > 1) {
        name = jm_arena_printf(arena, "%s[1-%zu]", name, send->count);
    }
    add_flag(&argv, arena, "-J", name);
    add_flag(&argv, arena, "-Jd",
             description ? jm_arena_printf(arena, "%s %s", description, send->mark) : send->mark);
    if (!job->scheduler)
        add_flag(&argv, arena, "-o", send->count > 1 ? JM_LOG ".%I" : JM_LOG);
    if (add_request(target, job, &argv, arena, err) < 0)
        return -1;
    command->argv = argv.items;
    const char *text =
        jm_script_with_directives(target, send, jm_jobdir_wrapper(send, &terms), err);
    command->input = jm_str_of(jm_script_without_overridden(&jm_bsub_language, text, job, arena));
    return command->input.p ? 0 : -1;
}

static const char *here(struct jm_target *target, struct jm_error *err)
{
    const char *text =
        jm_scheduler_ask(target, (const char *[]){"lsid", NULL}, NULL, &target->arena, err);
    struct jm_str name = jm_lsf_between(jm_str_of(text), "My cluster name is ", "\n");

    if (text && !name.n)
        jm_fail(err, JM_IO, "lsid does not show the name of the cluster");
    return name.n ? jm_arena_copy(&target->arena, name) : NULL;
}

static const char *version_1_note(struct jm_target *target)
{
    const char *folder = getenv("LSF_ENVDIR");

    return jm_arena_printf(&target->arena, "the LSF of %s", folder ? folder : "/etc");
}

static struct jm_str number_in(struct jm_str line)
{
    return jm_str_find(line, "> is submitted")
               ? jm_leading_number(jm_lsf_between(line, "Job <", ">"))
               : (struct jm_str){0};
}

/* bsub ends with "Job not submitted" also when it has only lost the reply. A site's esub may write
 * to either stream. */
static bool is_refusal(const struct jm_outcome *outcome)
{
    static const char *const refused[] = {"not submitted", "Usage", NULL};
    static const char *const lost[] = {"LSF library call", "timeout",   "Timeout",
                                       "TIMEOUT",          "timed out", NULL};

    return (jm_str_has_any(outcome->err, refused) || jm_str_has_any(outcome->out, refused)) &&
           !jm_str_has_any(outcome->err, lost) && !jm_str_has_any(outcome->out, lost);
}

/* A new reference to the records of bjobs with FIELDS, of the NUMBERS or else of all the user's. */
static json_t *ask(const struct jm_target *target, const char *fields,
                   const struct jm_list *numbers, struct jm_arena *arena, struct jm_error *err)
{
    static const char *const harmless[] = {"is not found", "No job found", NULL};
    struct jm_list argv = {0};

    jm_list_split(&argv, arena, jm_str_of("bjobs,-a,-json,-o"));
    jm_list_add(&argv, arena, fields);
    for (size_t i = 0; numbers && i < numbers->count; i++)
        jm_list_add(&argv, arena, numbers->items[i]);
    const char *text = jm_scheduler_ask(target, argv.items, harmless, arena, err);
    if (!text)
        return NULL;
    const char *start = strchr(text, '{'); /* notices may come first */
    json_t *reply = start ? jm_json_of_reply(jm_str_of(start)) : NULL;
    json_t *records = json_incref(json_object_get(reply, "RECORDS"));
    json_decref(reply);
    if (!start && (!*text || strstr(text, " found")))
        return jm_must(json_array());
    if (!records)
        jm_fail(err, JM_IO, "cannot read what bjobs -json prints; it needs LSF 10.1.0.2 or later");
    return records;
}

static int look(struct jm_target *target, struct jm_send *send, struct jm_lookup *lookup,
                struct jm_str *number, struct jm_error *err)
{
    json_t *records = ask(target, "jobid job_description", NULL, send->arena, err), *record;
    size_t i;

    (void)lookup;
    if (!records)
        return -1;
    json_array_foreach (records, i, record)
        if (jm_str_find(jm_str_of(jm_json_get_text(record, "JOB_DESCRIPTION")), send->mark))
            *number = jm_leading_number(
                jm_str_of(jm_arena_strdup(send->arena, jm_json_get_text(record, "JOBID"))));
    json_decref(records);
    return 0;
}

static int find(struct jm_target *target, struct jm_send *send, struct jm_error *err)
{
    int64_t memory_s =
        jm_scheduler_number(site_parameters(target), "CLEAN_PERIOD", USUAL_CLEAN_PERIOD_S);

    return jm_scheduler_find(target, send,
                             (struct jm_lookup){look, &ids, PATIENCE_S, JM_MAX(memory_s, 1)}, err);
}

static bool is_id(const char *id)
{
    return jm_scheduler_is_id(id, &ids) && !strstr(id, "[0]");
}

/* Add the jobs with the NUMBERS, or else all the user's. Their text goes in ARENA. */
static int add_jobs(struct jm_target *target, const struct jm_list *numbers,
                    struct jm_answers *answers, struct jm_arena *arena, struct jm_error *err)
{
    json_t *records = ask(target, "jobid jobindex job_description " JM_LSF_STATE_FIELDS, numbers,
                          &answers->arena, err),
           *record;
    size_t i;

    if (!records)
        return -1;
    json_array_foreach (records, i, record) {
        /* With LSB_BJOBS_DISPLAY_ENH, the id holds the index too. */
        struct jm_str id = jm_leading_number(jm_str_of(jm_json_get_text(record, "JOBID")));
        const char *index = jm_json_get_text(record, "JOBINDEX");
        struct jm_row row = {jm_lsf_job_status(record, arena),
                             jm_str_of(jm_json_get_text(record, "JOB_DESCRIPTION"))};
        if (id.n && index && *index > '0' && *index <= '9')
            id = jm_str_of(jm_arena_printf(&answers->arena, "%.*s[%s]", JM_STR_ARG(id), index));
        if (id.n)
            jm_answers_add(answers, id, jm_answers_keep(answers, &row));
    }
    json_decref(records);
    return 0;
}

static int status(struct jm_target *target, struct jm_query *query, struct jm_error *err)
{
    struct jm_answers answers = {0};
    struct jm_list numbers = jm_unanswered_numbers(query, &answers.arena), part;
    int result = 0;

    for (size_t at = 0; result == 0 && (part = jm_scheduler_part(&numbers, at)).count;
         at += part.count)
        result = add_jobs(target, &part, &answers, query->arena, err);
    jm_answers_give(&answers, query);
    jm_answers_give_arrays(&answers, query, 0); /* LSF forgets an array only as a whole */
    jm_arena_release(&answers.arena);
    return result;
}

static int list_own(struct jm_target *target, int64_t since, struct jm_answers *answers,
                    struct jm_arena *arena, struct jm_error *err)
{
    (void)since; /* bjobs has only the last hour or so */
    return add_jobs(target, NULL, answers, arena, err);
}

/* The tasks of an array have a log each, in the directory above theirs. */
static const char *log_of(const struct jm_tracked *job, struct jm_arena *arena)
{
    const char *open = strchr(job->id, '[');

    if (!open)
        return jm_arena_printf(arena, "%s/" JM_LOG, job->dir);
    return jm_arena_printf(arena, "%s/" JM_LOG ".%.*s", jm_directory_of(job->dir, arena),
                           JM_STR_ARG(jm_leading_number(jm_str_of(open + 1))));
}

static bool appends(const struct jm_job *job)
{
    return !jm_job_directive(job, "-oo");
}

static const struct jm_script_terms scripts = {
    .system = "lsf",
    .directive = "#BSUB",
    .variables = (const struct jm_script_name[]){{"LSB_JOBID", JM_VALUE_ID},
                                                 {"LSB_JOBNAME", JM_VALUE_NAME},
                                                 {"LSB_JOBINDEX", JM_VALUE_INDEX},
                                                 {"LS_SUBCWD", JM_VALUE_DIRECTORY},
                                                 {"LSB_DJOB_NUMPROC", JM_VALUE_CPUS},
                                                 {"LSB_MAX_NUM_PROCESSORS", JM_VALUE_CPUS},
                                                 {"LSB_JOBINDEX_END", JM_VALUE_LAST},
                                                 {"LSB_JOBINDEX_STEP", JM_VALUE_STEP},
                                                 {0}},
    .patterns =
        (const struct jm_script_name[]){{"J", JM_VALUE_ARRAY_ID}, {"I", JM_VALUE_INDEX}, {0}},
    .output = "lsf-%J.out", /* LSF itself would mail it */
    .array_output = "lsf-%J_%I.out",
    .no_index = "0",
    .directory = "-cwd",
    .launchers = "blaunch,jsrun",
    .binding = "-w,-b,-H,-i,-is,-m,-E,-Ep,-nnodes",
    .refused = "-K,-I,-Ip,-Is,-IS,-ISp,-ISs,-IX",
    .appends = appends,
    .expressed = "-oo,-eo",
};

static const struct jm_batch_commands scheduler = {
    .kill_command = "bkill",
    .ids = &ids,
    .too_many_jobs = (const char *const[]){"threshold", "array index too large", NULL},
    .not_for_jobs = (const char *const[]){"BSUB_QUIET", "BSUB_STDERR=", "BSUB_BLOCK=", NULL},
    .not_in_queries = (const char *const[]){"LSB_HMS_TIME_FORMAT=", NULL},
    .in_queries = (const char *const[]){"LSB_HMS_TIME_FORMAT=N", NULL},
    .describe = describe,
    .number_in = number_in,
    .is_refusal = is_refusal,
};

const struct jm_target_type jm_lsf_target = {
    .name = "lsf",
    .scheduler = &scheduler,
    JM_SCHEDULER_HOOKS,
    .admit = admit,
    .most_jobs = most_jobs,
    .find = find,
    .place_key = "cluster",
    .here = here,
    .version_1_note = version_1_note,
    .directive = "#BSUB",
    .is_id = is_id,
    .status = status,
    .command = "bjobs",
    .scripts = &scripts,
    .list_own = list_own,
    .log_of = log_of,
};
