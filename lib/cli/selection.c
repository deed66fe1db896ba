#include "cli/cli.h"

enum { RECENT = JM_OPTION_FIRST, MINE, SINCE, STATE, NAME };

/* In the order of enum jm_state, which JM_STALLED follows. */
#define STATES "unknown,pending,held,running,done,failed,cancelled,stalled"

static void add_states(struct jm_selection_request *request, const char *arg)
{
    struct jm_list words = {0};

    jm_list_split(&words, &jm_cli_arena, jm_str_of(arg));
    for (size_t i = 0; i < JM_MAX(words.count, 1); i++)
        request->states |=
            1U << jm_cli_choice("--state", words.count ? words.items[i] : arg, STATES);
}

static error_t parse_choice(int key, char *arg, struct argp_state *state)
{
    struct jm_selection_request *request = state->input;

    switch (key) {
    case ARGP_KEY_INIT:
        jm_cli_offer((struct jm_completion){"state", STATES});
        return 0;
    case RECENT:
        request->recent = true;
        return 0;
    case MINE:
        request->mine = true;
        return 0;
    case SINCE:
        request->since_s = jm_cli_duration("--since", arg);
        return 0;
    case STATE:
        add_states(request, arg);
        return 0;
    case ARGP_KEY_END:
        if (request->recent && request->mine)
            jm_cli_usage("give only one of --recent and --mine");
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

const struct argp jm_choice_argp = {
    .options =
        (const struct argp_option[]){
            {"recent", RECENT, NULL, 0, "Take the jobs that jm sent in the last week"},
            {"mine", MINE, NULL, 0, "Take your jobs on the target, whoever sent them"},
            {"since", SINCE, "DURATION", 0, "Only jobs submitted in the last DURATION, as 12h"},
            {"state", STATE, "A,B", 0, "Only jobs in these states, as pending,held"},
            {0},
        },
    .parser = parse_choice,
};

void jm_cli_need_selection(struct jm_selection_request *request)
{
    request->config = jm_cli_config();
    if (!request->id_files.count && !request->groups.count && !request->recent && !request->mine)
        jm_cli_need_input(&request->ids, "give job ids, --recent or --mine, or pipe receipts in");
}

static error_t parse_selection(int key, char *arg, struct argp_state *state)
{
    struct jm_selection_options *options = state->input;
    struct jm_selection_request *request = &options->request;

    switch (key) {
    case ARGP_KEY_INIT:
        options->output.formats = "text,json,dirac";
        state->child_inputs[0] = &options->target;
        state->child_inputs[1] = request;
        state->child_inputs[2] = &options->output;
        return 0;
    case ARGP_KEY_ARG:
        jm_list_add(&request->ids, &jm_cli_arena, arg);
        return 0;
    case 'f':
        jm_list_add(&request->id_files, &jm_cli_arena, arg);
        return 0;
    case 'g':
        jm_list_add(&request->groups, &jm_cli_arena, arg);
        return 0;
    case NAME:
        jm_list_add(&request->names, &jm_cli_arena, arg);
        return 0;
    case ARGP_KEY_END:
        request->target = options->target.name;
        request->assignments = options->target.assignments;
        request->config = jm_cli_config();
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

const struct argp jm_selection_argp = {
    .options =
        (const struct argp_option[]){
            {"id-file", 'f', "FILE", 0, "Take the ids or receipts in FILE"},
            {"job-group", 'g', "GROUP", 0, "Take the jobs of this group (JobGroup)"},
            {"name", NAME, "GLOB", 0, "Only jobs whose name matches, as 'fit-*'"},
            {0},
        },
    .parser = parse_selection,
    .args_doc = "[ID...]",
    .children = (const struct argp_child[]){{.argp = &jm_target_argp},
                                            {.argp = &jm_choice_argp},
                                            {&jm_table_argp, 0, "Output:", 1},
                                            {0}},
};
