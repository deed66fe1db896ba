#include "systems/dirac/setup.h"

#include <pthread.h>

#include "jdl/value.h"
#include "systems/dirac/bans.h"
#include "systems/dirac/cache.h"
#include "systems/dirac/client.h"
#include "systems/dirac/gridjob.h"
#include "systems/dirac/replies.h"

/* One command and its answer. Each spends its time on starting Python, so they run side by side. */
struct question {
    const char *name;          /* in the cache */
    enum jm_dirac_reuse reuse; /* from which step on the cache may answer */
    struct jm_command command;
    struct jm_str answer;
    bool is_cached;
    struct jm_error err;
    struct jm_arena arena;
    pthread_t thread;
    bool has_thread;
};

enum { SETTINGS, PROXY, VERSION, BANS, QUESTIONS };

struct setup {
    struct jm_target *target;
    struct jm_dirac_server *server;
    enum jm_dirac_reuse reuse;
    struct jm_dirac_cache cache;
    struct question questions[QUESTIONS];
};

static const char *const dump_argv[] = {JM_DIRAC_DUMP, NULL};

static void *ask(void *context)
{
    struct question *question = context;
    struct jm_outcome reply;

    if (jm_dirac_run(question->command, NULL, &reply, &question->arena, &question->err) < 0)
        return NULL;
    if (reply.code)
        jm_dirac_failure(&reply, &question->err);
    else
        question->answer = reply.out;
    return NULL;
}

/* Take the answer from the cache, or start the command. */
static void start(struct setup *setup, struct question *question)
{
    if (setup->reuse >= question->reuse)
        question->answer = jm_dirac_cache_read(&setup->cache, question->name);
    question->is_cached = question->answer.p != NULL;
    if (question->is_cached) {
        setup->server->reused = JM_MAX(setup->server->reused, question->reuse);
        return;
    }
    question->has_thread = pthread_create(&question->thread, NULL, ask, question) == 0;
    if (!question->has_thread)
        ask(question);
}

static void await(struct question *question)
{
    if (question->has_thread)
        pthread_join(question->thread, NULL);
    question->has_thread = false;
}

static void release(struct question *question)
{
    await(question);
    jm_error_clear(&question->err);
    jm_arena_release(&question->arena);
}

static int await_answer(struct question *question, struct jm_error *err)
{
    await(question);
    return question->err.message ? jm_fail(err, JM_IO, "%s", question->err.message) : 0;
}

static int read_version(struct question *question, struct jm_version *version, struct jm_error *err)
{
    struct jm_str line;

    if (await_answer(question, err) < 0)
        return -1;
    for (struct jm_str rest = question->answer; jm_str_cut(&rest, '\n', &line);)
        if (jm_jdl_version_parse(jm_arena_copy(&question->arena, jm_str_trim(line)), version))
            return 0;
    return jm_fail(err, JM_IO,
                   "cannot tell DIRAC's version from dirac-version; give --dirac 8 or 9");
}

static struct jm_grid *read_grid(struct question *dump, struct jm_version version,
                                 struct jm_error *err)
{
    struct jm_outcome reply;
    struct jm_input in;

    if (await_answer(dump, err) < 0)
        return NULL;
    jm_input_open_text(&in, JM_DIRAC_DUMP, dump->answer);
    struct jm_grid *grid = jm_grid_read(&in, version);
    jm_input_close(&in);
    if (grid && grid->groups.count)
        return grid;
    jm_grid_free(grid);
    /* If it cannot reach the server, it prints only the local settings. A status call tells why. */
    if (jm_dirac_ask((const char *[]){JM_DIRAC_STATUS, "1", NULL}, &reply, &dump->arena, err) == 0)
        jm_fail(err, JM_IO, JM_DIRAC_DUMP " did not give the server's settings; try again");
    return NULL;
}

static int read_owner(struct question *proxy, struct jm_target *target, struct jm_grid *grid,
                      struct jm_error *err)
{
    if (await_answer(proxy, err) < 0)
        return -1;
    const char *user = jm_dirac_labelled(proxy->answer, "identity", &grid->arena);
    const char *group = jm_dirac_labelled(proxy->answer, "DIRAC group", &grid->arena);
    if (!user || (!group && grid->vos.count > 1))
        return jm_fail(err, JM_IO, "the proxy has no DIRAC group; run dirac-proxy-init -g GROUP");
    if (grid->vos.count > 1 && jm_grid_choose(grid, NULL, group, err) < 0)
        return -1;
    const char *owner = group ? jm_arena_printf(&grid->arena, "%s@%s", user, group) : user;
    return jm_gridjob_keep_owner(
        target, owner, "use the same DIRAC installation, with a proxy of that user and group", err);
}

/* Bans serve only a warning, so a failure means that none is known. The cache has them as a line of
 * names between commas. */
static void read_bans(struct setup *setup)
{
    struct question *bans = &setup->questions[BANS];
    struct jm_list *banned = &setup->server->banned;
    struct jm_grid *grid = setup->server->grid;

    await(bans);
    if (bans->is_cached) {
        jm_list_split(banned, &grid->arena, bans->answer);
    } else if (jm_dirac_read_bans(bans->answer, grid, banned)) {
        const char *names = jm_list_join(banned, &bans->arena, ",");
        const char *line = jm_arena_printf(&bans->arena, "%s\n", names);
        jm_dirac_cache_write(&setup->cache, bans->name, jm_str_of(line));
    }
}

static void keep_answers(const struct setup *setup)
{
    const struct question *settings = &setup->questions[SETTINGS];

    if (!settings->is_cached)
        jm_dirac_cache_write_settings(&setup->cache, settings->name, setup->server->grid->root);
    for (size_t i = PROXY; i <= VERSION; i++) {
        const struct question *question = &setup->questions[i];
        if (question->answer.p && !question->is_cached)
            jm_dirac_cache_write(&setup->cache, question->name, question->answer);
    }
}

static int settle_version(struct setup *setup, struct jm_error *err)
{
    struct jm_target *target = setup->target;

    if (target->version.major)
        return 0;
    start(setup, &setup->questions[VERSION]);
    if (read_version(&setup->questions[VERSION], &target->version, err) < 0 &&
        target->purpose != JM_TO_SHOW)
        return -1;
    jm_error_clear(err); /* a dry run asks for --dirac if a job needs the version */
    return 0;
}

static int learn(struct setup *setup, struct jm_error *err)
{
    struct question *questions = setup->questions;
    struct jm_dirac_server *server = setup->server;
    struct jm_target *target = setup->target;

    start(setup, &questions[SETTINGS]);
    start(setup, &questions[PROXY]);
    if (settle_version(setup, err) < 0)
        return -1;
    if (target->purpose == JM_TO_SEND) {
        questions[BANS].command = jm_dirac_bans_command(target->version);
        start(setup, &questions[BANS]);
    }
    server->grid = read_grid(&questions[SETTINGS], target->version, err);
    if (!server->grid || read_owner(&questions[PROXY], target, server->grid, err) < 0)
        return -1;
    keep_answers(setup);
    read_bans(setup);
    return 0;
}

int jm_dirac_set_up(struct jm_target *target, enum jm_dirac_reuse reuse,
                    struct jm_dirac_server *server, struct jm_error *err)
{
    struct setup setup = {
        .target = target,
        .server = server,
        .reuse = reuse,
        .questions =
            {
                [SETTINGS] = {"settings", JM_REUSE_SETTINGS, {dump_argv}},
                [PROXY] = {"owner",
                           JM_REUSE_IDENTITY,
                           {(const char *[]){JM_DIRAC_PROXY_INFO, NULL}}},
                [VERSION] = {"version",
                             JM_REUSE_IDENTITY,
                             {(const char *[]){JM_DIRAC_VERSION, NULL}}},
                [BANS] = {"bans", JM_REUSE_BANS},
            },
    };
    struct jm_arena arena = {0};

    *server = (struct jm_dirac_server){0};
    if (target->purpose == JM_TO_SEND)
        setup.cache = jm_dirac_cache_open(&arena);
    jm_timeout_s(); /* its first call reads the environment, and must not be made by two threads */
    int result = learn(&setup, err);
    for (size_t i = 0; i < QUESTIONS; i++)
        release(&setup.questions[i]);
    jm_arena_release(&arena);
    if (result == 0)
        return 0;
    jm_grid_free(server->grid);
    if (server->reused == JM_REUSE_SETTINGS) { /* old settings must not stop a send */
        jm_error_clear(err);
        return jm_dirac_set_up(target, JM_REUSE_NOTHING, server, err);
    }
    server->grid = jm_gridjob_shipped_limits(target, err);
    return server->grid ? 0 : -1;
}

struct jm_grid *jm_dirac_ask_grid(struct jm_error *err)
{
    struct question dump = {.command = {dump_argv}};

    ask(&dump);
    struct jm_grid *grid = read_grid(&dump, (struct jm_version){0}, err);
    release(&dump);
    return grid;
}
