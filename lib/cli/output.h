/* The options that choose the form of the results. */
#ifndef JM_CLI_OUTPUT_H
#define JM_CLI_OUTPUT_H

#include <argp.h>

#include "record/table.h"

struct jm_output_options {
    const char *formats;             /* set by the tool: what --format takes, as "text,json,gcc" */
    const struct jm_column *columns; /* set by the tool, for --list-columns */
    struct jm_output output;
    int color_choice;
    bool lists_columns;
};

/* --json, --format and --color. Its input is a struct jm_output_options. */
extern const struct argp jm_format_argp;

/* Those, and -o, --no-header and --list-columns. Its input is the same. */
extern const struct argp jm_table_argp;

/* Exit with a usage error unless OUTPUT asks only for these COLUMNS. */
void jm_cli_check_columns(const struct jm_column *columns, const struct jm_output *output);

#endif
