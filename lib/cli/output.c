#include "cli/cli.h"

#include <unistd.h>

#include "base/out.h"

enum { JSON = JM_OPTION_FIRST, FORMAT, COLOR, NO_HEADER, LIST_COLUMNS };
#define COLOR_CHOICES "auto,always,never"
enum { COLOR_AUTO, COLOR_ALWAYS, COLOR_NEVER };

/* In the order of enum jm_format. */
#define ALL_FORMATS "auto,text,json,gcc,dirac"

static bool terminal_wants_color(void)
{
    const char *term = getenv("TERM"), *no_color = getenv("NO_COLOR");

    return term && strcmp(term, "dumb") != 0 && !(no_color && *no_color);
}

static error_t parse_format(int key, char *arg, struct argp_state *state)
{
    struct jm_output_options *options = state->input;
    struct jm_output *output = &options->output;

    switch (key) {
    case ARGP_KEY_INIT:
        jm_cli_offer((struct jm_completion){"format", options->formats});
        jm_cli_offer((struct jm_completion){"color", COLOR_CHOICES});
        return 0;
    case JSON:
        output->format = JM_FORMAT_JSON;
        return 0;
    case FORMAT:
        jm_cli_choice("--format", arg, options->formats);
        output->format = (enum jm_format)jm_cli_choice("--format", arg, ALL_FORMATS);
        return 0;
    case COLOR:
        options->color_choice = jm_cli_choice("--color", arg, COLOR_CHOICES);
        return 0;
    case ARGP_KEY_END:
        output->terminal = isatty(STDOUT_FILENO);
        output->color = options->color_choice == COLOR_AUTO
                            ? output->terminal && terminal_wants_color()
                            : options->color_choice == COLOR_ALWAYS;
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static char *name_formats(int key, const char *text, void *input)
{
    const struct jm_output_options *options = input;
    struct jm_buf help = {0};

    if (key != FORMAT || !options)
        return (char *)text;
    jm_buf_printf(&help, "%s: ", text);
    jm_buf_replaced(&help, jm_str_of(options->formats), ",", jm_str_of(", "));
    return jm_buf_detach(&help);
}

const struct argp jm_format_argp = {
    .options =
        (const struct argp_option[]){
            {"json", JSON, NULL, 0, "Print records, even on a terminal"},
            {"format", FORMAT, "FORMAT", 0, "Print as"},
            {"color", COLOR, "WHEN", 0, "Use colour: auto, always, never"},
            {0},
        },
    .parser = parse_format,
    .help_filter = name_formats,
};

static const struct jm_output_options *table_options;

static void list_columns(struct jm_list *names, struct jm_arena *arena)
{
    for (const struct jm_column *column = table_options->columns; column->name; column++)
        jm_list_add(names, arena, column->name);
}

static error_t parse_table(int key, char *arg, struct argp_state *state)
{
    struct jm_output_options *options = state->input;

    switch (key) {
    case ARGP_KEY_INIT:
        table_options = state->child_inputs[0] = options;
        jm_cli_offer((struct jm_completion){"output", .list = list_columns});
        return 0;
    case 'o':
        options->output.columns = arg;
        return 0;
    case NO_HEADER:
        options->output.no_header = true;
        return 0;
    case LIST_COLUMNS:
        options->lists_columns = true;
        return 0;
    case ARGP_KEY_END: /* other options may choose the table */
        if (!options->lists_columns)
            return 0;
        for (const struct jm_column *column = options->columns; column->name; column++)
            jm_buf_printf(&jm_out, "%-18s %s\n", column->name, column->help);
        exit(jm_cli_exit(JM_OK));
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

const struct argp jm_table_argp = {
    .options =
        (const struct argp_option[]){
            {"output", 'o', "COLUMNS", 0, "Print these columns; +A adds to the usual ones"},
            {"no-header", NO_HEADER, NULL, 0, "Print columns with no heading"},
            {"noheader", 0, NULL, OPTION_ALIAS | OPTION_HIDDEN},
            {"noheadings", 0, NULL, OPTION_ALIAS | OPTION_HIDDEN},
            {"list-columns", LIST_COLUMNS, NULL, 0, "Describe the columns"},
            {0},
        },
    .parser = parse_table,
    .children = (const struct argp_child[]){{.argp = &jm_format_argp}, {0}},
};

void jm_cli_check_columns(const struct jm_column *columns, const struct jm_output *output)
{
    struct jm_error err = {0};
    struct jm_table *table = jm_table_open("", columns, output, &err);

    if (!table)
        exit(jm_cli_fail(&err));
    jm_table_close(table);
}
