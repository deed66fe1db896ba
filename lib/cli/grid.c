#include "cli/cli.h"

#include "record/read.h"

enum { GRID = JM_OPTION_FIRST, VO, GROUP };

static error_t parse_grid(int key, char *arg, struct argp_state *state)
{
    struct jm_grid_options *options = state->input;

    if (key == GRID)
        options->path = arg;
    else if (key == VO)
        options->vo = arg;
    else
        return ARGP_ERR_UNKNOWN;
    return 0;
}

const struct argp jm_grid_argp = {
    .options =
        (const struct argp_option[]){
            {"grid", GRID, "FILE", 0, "The grid's dirac.cfg, or 'live' to ask DIRAC"},
            {"vo", VO, "VO", 0, "The VO of jobs that name none"},
            {0},
        },
    .parser = parse_grid,
};

static error_t parse_group(int key, char *arg, struct argp_state *state)
{
    struct jm_grid_options *options = state->input;

    if (key == ARGP_KEY_INIT)
        state->child_inputs[0] = options;
    else if (key == GROUP)
        options->group = arg;
    else
        return ARGP_ERR_UNKNOWN;
    return 0;
}

const struct argp jm_grid_group_argp = {
    .options =
        (const struct argp_option[]){
            {"group", GROUP, "GROUP", 0, "The DIRAC group of jobs that name none"}, {0}},
    .parser = parse_group,
    .children = (const struct argp_child[]){{.argp = &jm_grid_argp}, {0}},
};

static struct jm_grid *grid;

static void free_grid(void)
{
    jm_grid_free(grid);
}

struct jm_grid *jm_cli_grid(const struct jm_grid_options *options, struct jm_version *version)
{
    const char *path = options->path ? options->path : jm_json_get_text(jm_cli_config(), "grid");
    enum jm_status status = JM_OK;
    struct jm_error err = {0};

    grid = path ? jm_grid_load(path, *version, &status) : jm_grid_read(NULL, *version);
    if (!grid)
        exit(jm_cli_exit(status));
    atexit(free_grid);
    if (jm_grid_choose(grid, options->vo, options->group, &err) < 0)
        exit(jm_cli_fail(&err));
    *version = grid->version;
    return grid;
}
