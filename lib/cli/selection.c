#include "cli/cli.h"

static error_t parse_selection(int key, char *arg, struct argp_state *state)
{
    struct jm_selection_options *options = state->input;
    struct jm_selection_request *request = &options->request;

    switch (key) {
    case ARGP_KEY_INIT:
        options->output.formats = "text,json,dirac";
        state->child_inputs[0] = &options->target;
        state->child_inputs[1] = &options->output;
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
    case ARGP_KEY_END:
        request->target = options->target.name;
        request->assignments = options->target.assignments;
        request->config = jm_cli_config();
        if (!request->id_files.count && !request->groups.count && !request->recent)
            jm_cli_need_input(&request->ids, "give job ids, or pipe receipts in; "
                                             "jm-status --recent lists your jobs");
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

const struct argp jm_selection_argp = {
    .options =
        (const struct argp_option[]){
            {"id-file", 'f', "FILE", 0, "Take the ids or receipts in FILE"},
            {"job-group", 'g', "GROUP", 0, "Take the jobs of this JobGroup"},
            {0},
        },
    .parser = parse_selection,
    .args_doc = "[ID...]",
    .children = (const struct argp_child[]){{.argp = &jm_target_argp},
                                            {&jm_table_argp, 0, "Output:", 1},
                                            {0}},
};
