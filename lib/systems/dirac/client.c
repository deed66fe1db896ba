#include "systems/dirac/client.h"

#include <math.h>
#include <time.h>

#include "record/read.h"
#include "systems/dirac/replies.h"

enum { STATUSES_AT_ONCE = 2000, DETAILS_AT_ONCE = 50 };

int jm_dirac_run(struct jm_command command, struct jm_send *send, struct jm_outcome *reply,
                 struct jm_arena *arena, struct jm_error *err)
{
    int result = send ? jm_send_run(send, command, reply, err) : jm_run(command, reply, arena, err);

    if (result < 0)
        jm_fail(err, JM_IO, "%s; set up DIRAC's client first (source diracosrc)", err->message);
    return result;
}

int jm_dirac_failure(const struct jm_outcome *reply, struct jm_error *err)
{
    const char *cause = jm_dirac_unreachable(reply->out);
    struct jm_str rest = jm_str_trim(reply->code == 1 && reply->err.n ? reply->err : reply->out);
    struct jm_outcome brief = {reply->command, reply->code, reply->timed_out};

    if (cause)
        return jm_fail(err, JM_IO, "%s", cause);
    /* Log lines and Python's traceback come before the line that tells. */
    while (rest.p)
        jm_str_cut(&rest, '\n', &brief.out);
    return jm_outcome_fail(&brief, JM_IO, err);
}

int jm_dirac_ask(const char *const *argv, struct jm_outcome *reply, struct jm_arena *arena,
                 struct jm_error *err)
{
    if (jm_dirac_run((struct jm_command){argv}, NULL, reply, arena, err) < 0)
        return -1;
    return reply->code ? jm_dirac_failure(reply, err) : 0;
}

const char *const *jm_dirac_next_call(const char *command, const struct jm_list *ids, size_t *done,
                                      size_t most, struct jm_arena *arena)
{
    struct jm_list argv = {0};

    jm_list_add(&argv, arena, command);
    while (*done < ids->count && argv.count <= most)
        jm_list_add(&argv, arena, ids->items[(*done)++]);
    return argv.count > 1 ? argv.items : NULL;
}

int jm_dirac_ask_statuses(const struct jm_list *ids, struct jm_map *statuses,
                          struct jm_arena *arena, struct jm_error *err)
{
    struct jm_outcome reply;
    struct jm_job_status status;
    size_t done = 0;

    for (const char *const *argv;
         (argv = jm_dirac_next_call(JM_DIRAC_STATUS, ids, &done, STATUSES_AT_ONCE, arena));) {
        if (jm_dirac_ask(argv, &reply, arena, err) < 0)
            return -1;
        for (const char *id; (id = jm_dirac_next_status(&reply.out, &status, arena));) {
            struct jm_job_status *kept = jm_arena_alloc(arena, sizeof *kept);
            *kept = status;
            *jm_map_slot(statuses, arena, jm_str_of(id)) = kept;
        }
    }
    return 0;
}

/* Add the jobs that changed after SINCE and meet CONDITION and SECOND, which may be NULL. */
static int select_jobs(time_t since, const char *condition, const char *second, struct jm_list *ids,
                       struct jm_arena *arena, struct jm_error *err)
{
    char date[sizeof "--Date=YYYYYY-MM-DD HH:MM:SS"];
    const char *const argv[] = {
        "dirac-wms-select-jobs", date, "--Maximum=0", condition, second, NULL};
    struct jm_outcome reply;
    struct jm_str line;

    strftime(date, sizeof date, "--Date=%F %T", gmtime_r(&since, &(struct tm){0}));
    if (jm_dirac_ask(argv, &reply, arena, err) < 0)
        return -1;
    struct jm_str rest = reply.out;
    if (jm_dirac_next_line(&rest, "==> Selected", &line) && jm_str_cut(&rest, '\n', &line)) {
        jm_dirac_add_ids(line, ids, arena);
        return 0;
    }
    /* After a failed search, the command also says that no jobs were selected. */
    bool says_none = jm_str_find(reply.out, "No jobs were selected");
    if (says_none && !jm_str_find(reply.out, "Can't select jobs"))
        return 0;
    if (says_none && !jm_dirac_unreachable(reply.out))
        return jm_fail(err, JM_IO, "%s failed; try again later", *argv);
    return jm_dirac_failure(&reply, err);
}

/* dirac-wms-select-jobs pads a group that looks like a number, and so misses it. */
static bool can_be_selected(const char *group)
{
    return group[strspn(group, "0123456789+-_")];
}

int jm_dirac_ask_group(const char *group, int64_t since, struct jm_list *ids,
                       struct jm_arena *arena, struct jm_error *err)
{
    const char *const argv[] = {JM_DIRAC_STATUS, jm_arena_printf(arena, "--JobGroup=%s", group),
                                NULL};
    struct jm_outcome reply;
    struct jm_job_status status;

    if (can_be_selected(group))
        return select_jobs(since, argv[1], NULL, ids, arena, err);
    if (jm_dirac_run((struct jm_command){argv}, NULL, &reply, arena, err) < 0)
        return -1;
    if (reply.code && !jm_str_find(reply.out, "Error: No jobs selected"))
        return jm_dirac_failure(&reply, err);
    for (const char *id; (id = jm_dirac_next_status(&reply.out, &status, arena));)
        jm_list_add(ids, arena, id);
    return 0;
}

/* The user in PROXY, the text of dirac-proxy-info. It names none if the proxy has no group. */
static const char *user_of(const struct jm_grid *grid, struct jm_str proxy, struct jm_arena *arena)
{
    const char *user = jm_dirac_labelled(proxy, "username", arena);
    const char *identity = jm_dirac_labelled(proxy, "identity", arena);

    if (user && *user)
        return user;
    JM_EACH_SECTION (entry, jm_cfg_at(grid->root, "Registry/Users")) {
        struct jm_list names = {0};

        jm_list_split(&names, arena, jm_str_of(jm_cfg_get(entry, "DN")));
        if (identity && jm_list_has(&names, identity))
            return entry->name;
    }
    return NULL;
}

/* The option that selects the jobs of the proxy's user; NULL on failure. */
static const char *owner_option(const struct jm_grid *grid, struct jm_arena *arena,
                                struct jm_error *err)
{
    struct jm_outcome proxy;

    if (jm_dirac_ask((const char *[]){JM_DIRAC_PROXY_INFO, NULL}, &proxy, arena, err) < 0)
        return NULL;
    const char *user = user_of(grid, proxy.out, arena);
    if (!user)
        jm_fail(err, JM_IO, "dirac-proxy-info names no user; run dirac-proxy-init");
    return user ? jm_arena_printf(arena, "--Owner=%s", user) : NULL;
}

int jm_dirac_ask_own(const struct jm_grid *grid, int64_t since, struct jm_list *ids,
                     struct jm_arena *arena, struct jm_error *err)
{
    const char *owner = owner_option(grid, arena, err);

    return owner ? select_jobs(since, owner, NULL, ids, arena, err) : -1;
}

int jm_dirac_ask_own_group(const struct jm_grid *grid, const char *group, struct jm_list *ids,
                           struct jm_arena *arena, struct jm_error *err)
{
    const char *owner = owner_option(grid, arena, err);
    struct jm_list own = {0}, everyones = {0};
    struct jm_map is_own = {0};

    if (!owner)
        return -1;
    if (can_be_selected(group))
        return select_jobs(0, owner, jm_arena_printf(arena, "--JobGroup=%s", group), ids, arena,
                           err);
    if (select_jobs(0, owner, NULL, &own, arena, err) < 0 ||
        jm_dirac_ask_group(group, 0, &everyones, arena, err) < 0)
        return -1;
    for (size_t i = 0; i < own.count; i++)
        *jm_map_slot(&is_own, arena, jm_str_of(own.items[i])) = &own;
    for (size_t i = 0; i < everyones.count; i++)
        if (jm_map_get(&is_own, jm_str_of(everyones.items[i])))
            jm_list_add(ids, arena, everyones.items[i]);
    return 0;
}

/* The value on LINE, "'alice'," or "'7'}". */
static struct jm_str bare_value(struct jm_str line)
{
    line.n -= line.n > 0;
    return line.n >= 2 ? (struct jm_str){line.p + 1, line.n - 2} : line;
}

/* TEXT is "datetime.datetime(2027, 1, 2, 15, 38, 49)", in UTC; a last field of 0 is left out. */
static int64_t time_in(struct jm_str text, struct jm_arena *arena)
{
    struct jm_list numbers = {0};
    int fields[6] = {0};

    jm_dirac_add_ids(text, &numbers, arena);
    for (size_t i = 0; i < JM_MIN(numbers.count, JM_LENGTH(fields)); i++)
        fields[i] = (int)(strtol(numbers.items[i], NULL, 10) % 10000);
    if (numbers.count < 5)
        return JM_UNSET;
    return timegm(&(struct tm){.tm_year = fields[0] - 1900,
                               .tm_mon = fields[1] - 1,
                               .tm_mday = fields[2],
                               .tm_hour = fields[3],
                               .tm_min = fields[4],
                               .tm_sec = fields[5]});
}

/* The command prints a dictionary for each job, with a line for each key, in the keys' order. */
int jm_dirac_ask_details(const struct jm_list *ids, struct jm_map *details, struct jm_arena *arena,
                         struct jm_error *err)
{
    struct jm_str end, id, name, owner, count, start, time;
    struct jm_outcome reply;
    size_t done = 0;

    for (const char *const *argv; (argv = jm_dirac_next_call("dirac-wms-job-attributes", ids, &done,
                                                             DETAILS_AT_ONCE, arena));) {
        if (jm_dirac_ask(argv, &reply, arena, err) < 0)
            return -1;
        for (struct jm_str *rest = &reply.out;
             jm_dirac_next_line(rest, " 'EndExecTime': ", &end) &&
             jm_dirac_next_line(rest, " 'JobID': ", &id) &&
             jm_dirac_next_line(rest, " 'JobName': ", &name) &&
             jm_dirac_next_line(rest, " 'Owner': ", &owner) &&
             jm_dirac_next_line(rest, " 'RescheduleCounter': ", &count) &&
             jm_dirac_next_line(rest, " 'StartExecTime': ", &start) &&
             jm_dirac_next_line(rest, " 'SubmissionTime': ", &time);) {
            struct jm_job_status *status = *jm_map_slot(details, arena, jm_leading_number(id)) =
                jm_arena_alloc(arena, sizeof *status);
            int64_t started = time_in(start, arena), ended = time_in(end, arena);
            *status = jm_job_unknown;
            status->name = jm_arena_str(arena, bare_value(name));
            status->user = jm_arena_str(arena, bare_value(owner));
            status->submit_time = time_in(time, arena);
            status->elapsed_s = started > 0 && ended >= started ? ended - started : JM_UNSET;
            status->run = jm_arena_printf(arena, "%.*s %.*s", JM_STR_ARG(time), JM_STR_ARG(count));
        }
    }
    return 0;
}

static int64_t rounded_up(struct jm_str parameters, const char *key)
{
    const char *at = jm_str_find(parameters, key);
    double number = at ? strtod(at + strlen(key), NULL) : -1;

    return number >= 0 && number < 1e15 ? (int64_t)ceil(number) : JM_UNSET;
}

/* Each job's parameters start a line with its id, as in "{29: {'CPUNormalizationFactor': '10',". */
int jm_dirac_ask_use(const struct jm_list *ids, struct jm_map *details, struct jm_arena *arena,
                     struct jm_error *err)
{
    struct jm_outcome reply;
    struct jm_str line;
    size_t done = 0;

    for (const char *const *argv; (argv = jm_dirac_next_call("dirac-wms-job-parameters", ids, &done,
                                                             DETAILS_AT_ONCE, arena));) {
        if (jm_dirac_ask(argv, &reply, arena, err) < 0)
            return -1;
        for (const char *end = jm_str_end(reply.out); jm_dirac_next_line(&reply.out, "{", &line);) {
            struct jm_job_status *status = jm_map_get(details, jm_leading_number(line));
            const char *next = jm_str_find(jm_str_range(line.p, end), "\n{");
            struct jm_str parameters = jm_str_range(line.p, next ? next : end);
            if (!status)
                continue;
            status->cpu_s = rounded_up(parameters, "'TotalCPUTime(s)': '");
            status->work = JM_MAX(rounded_up(parameters, "'NormCPUTime(s)': '"),
                                  rounded_up(parameters, "'ScaledCPUTime(s)': '"));
        }
    }
    return 0;
}

/* The next dictionary that starts a line of *REST; NULL if there is none, or it is unreadable. */
static json_t *next_dictionary(struct jm_str *rest)
{
    const char *end = jm_str_end(*rest);
    struct jm_str line;

    if (!jm_dirac_next_line(rest, "{", &line))
        return NULL;
    *rest = jm_str_range(line.p - 1, end);
    return jm_python_dictionary(rest);
}

int jm_dirac_ask_attribute(const char *attribute, const struct jm_list *ids, struct jm_map *owners,
                           struct jm_arena *arena, struct jm_error *err)
{
    struct jm_outcome reply;
    size_t done = 0;

    for (const char *const *argv; (argv = jm_dirac_next_call("dirac-wms-job-get-jdl", ids, &done,
                                                             DETAILS_AT_ONCE, arena));) {
        if (jm_dirac_ask(argv, &reply, arena, err) < 0)
            return -1;
        for (const char *const *id = argv + 1; *id; id++) {
            json_t *jdl = next_dictionary(&reply.out);
            const char *value = jm_json_get_text(jdl, attribute);
            if (!jdl)
                return jm_fail(err, JM_IO, "%s did not show the job %s; try again", *argv, *id);
            void **slot = value ? jm_map_slot(owners, arena, jm_str_of(value)) : NULL;
            if (slot && !*slot)
                *slot = jm_arena_array(arena, 1, sizeof(struct jm_list));
            if (slot)
                jm_list_add(*slot, arena, *id);
            json_decref(jdl);
        }
    }
    return 0;
}
