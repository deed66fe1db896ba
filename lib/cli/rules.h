/* The option that switches lint rules off. */
#ifndef JM_CLI_RULES_H
#define JM_CLI_RULES_H

#include <argp.h>

#include "jdl/rules.h"

/* --ignore. Its input is a struct jm_list, which gains the rules' ids. */
extern const struct argp jm_ignore_argp;

/* The rule named ARG, the value of OPTION. An unknown one is bad usage. */
enum jm_rule_id jm_cli_rule(const char *option, const char *arg);

#endif
