/* Asking condor_q, and then condor_history, about jobs. */
#include <limits.h>
#include <pwd.h>
#include <unistd.h>

#include "record/read.h"
#include "systems/htcondor/htcondor.h"
#include "systems/htcondor/target.h"
#include "target/jobdir.h"

enum { CLUSTERS_IN_A_QUERY = 500 };

#define ROW_ATTRIBUTES "ClusterId,ProcId,JmMark,TotalSubmitProcs," JM_HTCONDOR_STATE_ATTRIBUTES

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
        if (!span) {
            span = *slot = jm_arena_alloc(arena, sizeof *span);
            *span = asked;
        }
        span->first = JM_MIN(span->first, asked.first);
        span->last = JM_MAX(span->last, asked.last);
        if (!jm_str_same(jm_str_of(span->mark), jm_str_of(asked.mark)))
            span->mark = NULL;
    }
    return spans;
}

static const char *id_of(const json_t *ad, struct jm_arena *arena)
{
    return jm_arena_printf(arena, "%" PRId64 ".%" PRId64, jm_json_get_int(ad, "ClusterId"),
                           jm_json_get_int(ad, "ProcId"));
}

/* A new reference to the ATTRIBUTES of the ads that COMMAND has with CONSTRAINT. OPTIONS may be
 * NULL. */
static json_t *ask_ads(struct jm_target *target, const char *command, const char *constraint,
                       const char *attributes, const char *const *options, struct jm_error *err)
{
    struct jm_arena arena = {0};
    struct jm_list argv = {0};

    jm_list_add_all(&argv, &arena,
                    (const char *[]){command, "-constraint", constraint, "-json", "-attributes",
                                     attributes, NULL});
    jm_list_add_all(&argv, &arena, options);
    const char *text = jm_scheduler_ask(target, argv.items, NULL, &arena, err);
    const char *start = text ? strchr(text, '[') : NULL; /* with no job, there is not even that */
    json_t *ads = start ? jm_json_of_reply(jm_str_of(start)) : NULL;
    if (start && !ads)
        jm_fail(err, JM_IO, "cannot read what %s -json prints", command);
    jm_arena_release(&arena);
    return text && !start ? json_array() : ads;
}

/* ADS are stolen, and NULL after a failure. Their text goes in ARENA. */
static int add_ads(json_t *ads, struct jm_answers *answers, struct jm_arena *arena)
{
    json_t *ad;
    size_t i;

    if (!ads)
        return -1;
    json_array_foreach (ads, i, ad) {
        struct jm_row row = {jm_htcondor_job_status(ad, arena),
                             jm_str_of(jm_json_get_text(ad, "JmMark")),
                             .array_size = jm_json_get_int(ad, "TotalSubmitProcs")};
        jm_answers_add(answers, jm_str_of(id_of(ad, &answers->arena)),
                       jm_answers_keep(answers, &row));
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
        const char *options[] = {"-limit", jm_arena_printf(arena, "%" PRId64, limit), NULL};
        if (add_ads(ask_ads(target, command, constraint, ROW_ATTRIBUTES, options, err), answers,
                    query->arena) < 0)
            return -1;
    }
    jm_answers_give(answers, query);
    return 0;
}

int jm_htcondor_status(struct jm_target *target, struct jm_query *query, struct jm_error *err)
{
    struct jm_answers answers = {0};
    struct jm_error second = {0};
    int result = ask(target, "condor_q", &answers, query, err);

    if (result == 0 && ask(target, "condor_history", &answers, query, &second) < 0)
        jm_target_note(target, "condor_history does not answer: %s", second.message);
    jm_answers_give_arrays(&answers, query, 0);
    jm_error_clear(&second);
    jm_arena_release(&answers.arena);
    return result;
}

int jm_htcondor_list_own(struct jm_target *target, int64_t since, struct jm_answers *answers,
                         struct jm_arena *arena, struct jm_error *err)
{
    const struct passwd *user = getpwuid(getuid());
    struct jm_error second = {0};

    if (!user || strpbrk(user->pw_name, "\"\\"))
        return jm_fail(err, JM_IO, "cannot find your user name");
    const char *own = jm_arena_printf(arena, "Owner == \"%s\"", user->pw_name);
    const char *options[] = {
        "-since", jm_arena_printf(arena, "EnteredCurrentStatus < %" PRId64, since), NULL};
    if (add_ads(ask_ads(target, "condor_q", own, ROW_ATTRIBUTES, NULL, err), answers, arena) < 0)
        return -1;
    if (since != JM_UNSET &&
        add_ads(ask_ads(target, "condor_history", own, ROW_ATTRIBUTES, options, &second), answers,
                arena) < 0)
        jm_target_note(target, "condor_history does not answer: %s", second.message);
    jm_error_clear(&second);
    return 0;
}

/* A new reference to the ATTRIBUTES that COMMAND has for QUERY's jobs and perhaps others, by id. A
 * cluster's number stands for its first job. */
static json_t *ads_by_id(struct jm_target *target, const char *command, const char *attributes,
                         const struct jm_query *query, struct jm_error *err)
{
    long least = LONG_MAX, most = 0;
    json_t *by_id = json_object(), *ad;
    size_t i;

    for (i = 0; i < query->count; i++) {
        least = JM_MIN(least, strtol(query->jobs[i]->id, NULL, 10));
        most = JM_MAX(most, strtol(query->jobs[i]->id, NULL, 10));
    }
    json_t *ads =
        ask_ads(target, command,
                jm_arena_printf(query->arena, "ClusterId >= %ld && ClusterId <= %ld", least, most),
                attributes, NULL, err);
    json_array_foreach (ads, i, ad) {
        const char *id = id_of(ad, query->arena);
        json_object_set(by_id, id, ad);
        if (!json_object_getn(by_id, id, strcspn(id, ".")))
            json_object_setn(by_id, id, strcspn(id, "."), ad);
    }
    json_decref(ads);
    return by_id;
}

int jm_htcondor_read_waiting(struct jm_target *target, struct jm_query *query, struct jm_job *jobs,
                             struct jm_error *err)
{
    json_t *ads = ads_by_id(target, "condor_q", JM_HTCONDOR_REQUEST_ATTRIBUTES, query, err);

    for (size_t i = 0; i < query->count; i++)
        if (json_object_get(ads, query->jobs[i]->id))
            jobs[i] =
                jm_htcondor_waiting_job(json_object_get(ads, query->jobs[i]->id), query->arena);
    json_decref(ads);
    return err->status ? -1 : 0;
}

static const char *path_in(const json_t *ad, const char *attribute, struct jm_arena *arena)
{
    const char *name = jm_json_get_text(ad, attribute), *folder = jm_json_get_text(ad, "Iwd");

    if (!name || !folder || strcmp(name, "/dev/null") == 0)
        return NULL;
    return *name == '/' ? jm_arena_strdup(arena, name)
                        : jm_arena_printf(arena, "%s/%s", folder, name);
}

void jm_htcondor_find_streams(struct jm_target *target, struct jm_query *query,
                              struct jm_streams *streams)
{
    static const char *const commands[] = {"condor_q", "condor_history"};
    struct jm_error ignored = {0};
    size_t found = 0;

    for (size_t c = 0; c < JM_LENGTH(commands) && found < query->count; c++) {
        json_t *ads =
            ads_by_id(target, commands[c], "ClusterId,ProcId,Iwd,Out,Err", query, &ignored);
        for (size_t i = 0; i < query->count; i++) {
            const json_t *ad = json_object_get(ads, query->jobs[i]->id);
            found += ad != NULL;
            if (ad)
                streams[i] = (struct jm_streams){path_in(ad, "Out", query->arena),
                                                 path_in(ad, "Err", query->arena)};
        }
        json_decref(ads);
    }
    jm_error_clear(&ignored);
}

/* The jobs of a cluster share one log, in the directory above theirs. */
const char *jm_htcondor_log_of(const struct jm_tracked *job, struct jm_arena *arena)
{
    const char *name = jm_base_name(job->dir);
    bool is_task = job->mark && strcmp(name, jm_mark_directory(job->mark)) != 0;

    if (is_task)
        return jm_arena_printf(arena, "%.*s" JM_LOG, (int)(name - job->dir), job->dir);
    return jm_arena_printf(arena, "%s/" JM_LOG, job->dir);
}

void jm_htcondor_read_logs(struct jm_query *query)
{
    struct jm_arena arena = {0};
    struct jm_map logs = {0};
    struct jm_buf text = {0};

    for (size_t i = 0; i < query->count; i++, text.n = 0) {
        struct jm_tracked *job = query->jobs[i];
        const char *path = jm_htcondor_log_of(job, &arena);
        void **events = jm_map_slot(&logs, &arena, jm_str_of(path));
        if (!*events) {
            jm_file_read(path, &text);
            *events = jm_arena_alloc(&arena, sizeof(struct jm_map));
            *(struct jm_map *)*events = jm_htcondor_read_events(jm_buf_cstr(&text), &arena);
        }
        const struct jm_job_status *logged = jm_map_get(*events, jm_str_of(job->id));
        if (logged && jm_has_ended(logged->state)) {
            job->status = *logged;
            job->status.id = (struct jm_str){0}; /* its text ends with the arena */
        }
    }
    jm_buf_release(&text);
    jm_arena_release(&arena);
}
