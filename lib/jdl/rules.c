#include "jdl/rules.h"

const struct jm_rule jm_rules[JM_RULE_COUNT] = {
#define RULE(name, id, severity, effect, ...) {id, JM_##severity, JM_##effect, __VA_ARGS__},
#include "jdl/rules.def"
#undef RULE
};

const char *const jm_severity_names[JM_SEVERITY_COUNT] = {"note", "warning", "error"};

enum jm_rule_id jm_rule_find(const char *id)
{
    enum jm_rule_id rule = 0;

    while (rule < JM_RULE_COUNT && strcasecmp(jm_rules[rule].id, id) != 0)
        rule++;
    return rule;
}

void jm_rule_ids(struct jm_list *ids, struct jm_arena *arena)
{
    for (size_t i = 0; i < JM_RULE_COUNT; i++)
        jm_list_add(ids, arena, jm_rules[i].id);
}
