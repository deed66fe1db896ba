/* The rules that a JDL can break; rules.def lists them. */
#ifndef JM_JDL_RULES_H
#define JM_JDL_RULES_H

#include "base/list.h"

enum jm_rule_id {
#define RULE(name, ...) JM_RULE_##name,
#include "jdl/rules.def"
#undef RULE
    JM_RULE_COUNT,
    JM_NO_RULE = JM_RULE_COUNT,
};

enum jm_severity { JM_NOTE, JM_WARNING, JM_ERROR, JM_SEVERITY_COUNT };

/* What breaking a rule does to jm's own reading of the file. */
enum jm_effect {
    JM_READABLE,   /* nothing */
    JM_REPAIRED,   /* it is read as its safe fix would leave it */
    JM_GARBLED,    /* jm reads it, but cannot hand it to DIRAC */
    JM_UNREADABLE, /* there is no job */
};

struct jm_rule {
    const char *id;
    enum jm_severity severity;
    enum jm_effect effect;
    const char *summary, *explanation;
    const char *options, *bad, *good;
};

extern const struct jm_rule jm_rules[JM_RULE_COUNT];
extern const char *const jm_severity_names[JM_SEVERITY_COUNT];

/* JM_NO_RULE if no rule has that ID. */
enum jm_rule_id jm_rule_find(const char *id);

/* Add every rule's id to IDS. */
void jm_rule_ids(struct jm_list *ids, struct jm_arena *arena);

#endif
