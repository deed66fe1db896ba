#include "systems/dirac/client.h"

#include <pthread.h>

#include "jdl/value.h"
#include "systems/dirac/gridjob.h"
#include "systems/dirac/replies.h"

#define DUMP_COMMAND "dirac-configuration-dump-local-cache"

/* Each command spends its time on starting Python, so they all run at once. */
struct question {
    const char *argv[2];
    struct jm_outcome reply;
    struct jm_error err;
    struct jm_arena arena;
    pthread_t thread;
    bool has_thread;
};

static void *put(void *context)
{
    struct question *question = context;

    jm_dirac_ask(question->argv, &question->reply, &question->arena, &question->err);
    return NULL;
}

static void put_all(struct question *questions, size_t count)
{
    for (struct question *each = questions; each < questions + count; each++)
        if (!(each->has_thread = pthread_create(&each->thread, NULL, put, each) == 0))
            put(each);
    for (struct question *each = questions; each < questions + count; each++)
        if (each->has_thread)
            pthread_join(each->thread, NULL);
}

static int check_answered(const struct question *question, struct jm_error *err)
{
    return question->err.message ? jm_fail(err, JM_IO, "%s", question->err.message) : 0;
}

static int read_version(struct question *question, struct jm_version *version, struct jm_error *err)
{
    struct jm_str line;

    if (check_answered(question, err) < 0)
        return -1;
    for (struct jm_str rest = question->reply.out; jm_str_cut(&rest, '\n', &line);)
        if (jm_jdl_version_parse(jm_arena_copy(&question->arena, jm_str_trim(line)), version))
            return 0;
    return jm_fail(err, JM_IO, "dirac-version names neither DIRAC 8 nor 9; give --dirac 8 or 9");
}

static struct jm_grid *read_grid(struct question *dump, struct jm_version version,
                                 struct jm_error *err)
{
    struct jm_outcome reply;
    struct jm_input in;

    if (check_answered(dump, err) < 0)
        return NULL;
    jm_input_open_text(&in, *dump->argv, dump->reply.out);
    struct jm_grid *grid = jm_grid_read(&in, version);
    jm_input_close(&in);
    if (grid && grid->groups.count)
        return grid;
    jm_grid_free(grid);
    /* Without the server it gives the local settings in silence; this command says why. */
    if (jm_dirac_ask((const char *[]){JM_DIRAC_STATUS, "1", NULL}, &reply, &dump->arena, err) == 0)
        jm_fail(err, JM_IO, "%s did not give the server's settings; try again", *dump->argv);
    return NULL;
}

static int read_owner(const struct question *proxy, struct jm_target *target, struct jm_grid *grid,
                      struct jm_error *err)
{
    const char *user = jm_dirac_labelled(proxy->reply.out, "identity", &grid->arena);
    const char *group = jm_dirac_labelled(proxy->reply.out, "DIRAC group", &grid->arena);

    if (check_answered(proxy, err) < 0)
        return -1;
    if (!user || (!group && grid->vos.count > 1))
        return jm_fail(err, JM_IO, "the proxy has no DIRAC group; run dirac-proxy-init -g GROUP");
    if (grid->vos.count > 1 && jm_grid_choose(grid, NULL, group, err) < 0)
        return -1;
    const char *owner = group ? jm_arena_printf(&grid->arena, "%s@%s", user, group) : user;
    return jm_gridjob_keep_owner(target, owner, "make a proxy as that user, in that group", err);
}

struct jm_grid *jm_dirac_set_up(struct jm_target *target, struct jm_error *err)
{
    enum { DUMP, PROXY, VERSION };
    struct question questions[] = {
        [DUMP] = {{DUMP_COMMAND}},
        [PROXY] = {{"dirac-proxy-info"}},
        [VERSION] = {{"dirac-version"}},
    };
    struct jm_grid *grid = NULL;

    put_all(questions, target->version.major ? VERSION : JM_LENGTH(questions));
    if (!target->version.major && read_version(&questions[VERSION], &target->version, err) < 0 &&
        target->purpose == JM_TO_SHOW)
        jm_error_clear(err); /* a dry run asks for --dirac if a job needs the version */
    if (!err->message && (grid = read_grid(&questions[DUMP], target->version, err)) &&
        read_owner(&questions[PROXY], target, grid, err) < 0) {
        jm_grid_free(grid);
        grid = NULL;
    }
    for (size_t i = 0; i < JM_LENGTH(questions); i++) {
        jm_error_clear(&questions[i].err);
        jm_arena_release(&questions[i].arena);
    }
    return grid ? grid : jm_gridjob_shipped_limits(target, err);
}

struct jm_grid *jm_dirac_ask_grid(struct jm_error *err)
{
    struct question dump = {{DUMP_COMMAND}};

    put(&dump);
    struct jm_grid *grid = read_grid(&dump, (struct jm_version){0}, err);
    jm_error_clear(&dump.err);
    jm_arena_release(&dump.arena);
    return grid;
}
