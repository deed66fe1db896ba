/* Findings about a piece of a file in any language, and the rules that they name. */
#ifndef JM_FINDING_FINDING_H
#define JM_FINDING_FINDING_H

#include "base/list.h"

enum jm_severity { JM_NOTE, JM_WARNING, JM_ERROR, JM_SEVERITY_COUNT };

/* What an error means for the job, from the mildest to the gravest. */
enum jm_effect {
    JM_HARMLESS,
    JM_REPAIRED,   /* jm reads the file as its safe fix would leave it */
    JM_AVOIDED,    /* jm sends the job in another form, or splits it */
    JM_UNMATCHED,  /* it is queued, and no resource takes it */
    JM_GARBLED,    /* it cannot be handed over intact; jm-submit stops from here on */
    JM_DOOMED,     /* it would fail for its files or its command */
    JM_REFUSED,    /* it never reaches the queue; jm-match says refused from here on */
    JM_SUSPECT,    /* it is surely not what was meant; no tool takes the job from here on */
    JM_INVALID,    /* its scheduler refuses the file */
    JM_UNREADABLE, /* there is no job, so this alone cannot be lifted */
    JM_EFFECT_COUNT,
};

struct jm_rule {
    const char *id;
    enum jm_severity severity;
    enum jm_effect effect;
    const char *summary, *explanation;
    const char *options, *bad, *good; /* examples, and the options that they need */
};

/* A catalogue is a file of RULE(NAME, members of the rule). With RULE defined as each of these, it
 * gives the declarations, the definitions and a list. JM_RULE_NAME then points to the rule. */
#define JM_DECLARE_RULE(name, ...) extern const struct jm_rule JM_RULE_##name[1];
#define JM_DEFINE_RULE(name, id, severity, effect, ...) \
    const struct jm_rule JM_RULE_##name[1] = {{id, JM_##severity, JM_##effect, __VA_ARGS__}};
#define JM_LIST_RULE(name, ...) JM_RULE_##name,

extern const struct jm_rule JM_RULE_SUPPRESSION[1];
extern const char *const jm_severity_names[JM_SEVERITY_COUNT];

/* The rule with that ID among RULES, which end with a NULL; else NULL. */
const struct jm_rule *jm_rule_find(const struct jm_rule *const *rules, struct jm_str id);

struct jm_edit {
    struct jm_str span;
    const char *text;
};

struct jm_finding {
    const struct jm_rule *rule;
    enum jm_severity severity;
    enum jm_effect effect;
    const char *message; /* stands alone */
    const char *help;    /* what to do; may be NULL */

    struct jm_str span; /* in the source */
    struct jm_edit edits[2];
    size_t edit_count;
    bool unsafe; /* the edits guess at what was meant */

    /* One that is not about text has these in place of a span. Each may be NULL, or 0. */
    const char *field, *item;
    const char *guess; /* what the item probably should be */
    size_t line;
};

/* One rule that a comment "# jm-lint disable=RULE,RULE" switches off. */
struct jm_suppression {
    struct jm_str rule; /* as it is written there */
    const char *end;    /* of the statement that it covers */
    const char *field;  /* the job's field that this statement sets; may be NULL */
};

/* A piece of a file, such as one JDL, and what is wrong with it. Start with {.arena = ARENA}. */
struct jm_source {
    struct jm_arena *arena; /* holds all that follows */
    struct jm_str text;     /* a NUL comes somewhere after it */
    size_t line;            /* of its first byte */
    const char *opening;    /* where its job begins; NULL if it has none */
    bool as_written;        /* nothing is repaired, so each error that has an effect stops it */
    bool repeating;         /* a later job of a set is being looked at: say nothing twice */
    struct jm_finding *findings;
    size_t finding_count;
    struct jm_suppression *suppressions; /* in the order of the text */
    size_t suppression_count;
};

/* Record that SPAN breaks RULE. The finding, which the caller may adjust, is valid until the next
 * call. */
struct jm_finding *jm_flag(struct jm_source *source, const struct jm_rule *rule, struct jm_str span,
                           const char *format, ...) JM_PRINTF(4, 5);
struct jm_finding *jm_vflag(struct jm_source *source, const struct jm_rule *rule,
                            struct jm_str span, const char *format, va_list args) JM_PRINTF(4, 0);

/* Give FINDING an edit that replaces SPAN by TEXT: a safe one, or one that guesses. */
struct jm_finding *jm_finding_fix(struct jm_finding *finding, struct jm_str span, const char *text);
struct jm_finding *jm_finding_guess(struct jm_finding *finding, struct jm_str span,
                                    const char *text);

/* Give FINDING, which is SOURCE's, its help. */
struct jm_finding *jm_finding_help(struct jm_source *source, struct jm_finding *finding,
                                   const char *format, ...) JM_PRINTF(3, 4);

/* FINDING as one sentence, in ARENA: its message, its help and its rule. */
const char *jm_finding_sentence(const struct jm_finding *finding, struct jm_arena *arena);

/* TEXT for a message, in ARENA, cut short if it is long. */
const char *jm_brief(struct jm_str text, struct jm_arena *arena);

struct jm_position {
    size_t line, column; /* from 1; a column is a character */
    struct jm_str text;  /* of that line */
};

/* The position of AT, which points into SOURCE. */
struct jm_position jm_source_position(const struct jm_source *source, const char *at);

/* The line end that SOURCE uses. */
const char *jm_source_newline(const struct jm_source *source);

/* If COMMENT switches rules off, add them to SOURCE. It covers the text up to END, which sets
 * FIELD. */
void jm_source_read_comment(struct jm_source *source, struct jm_str comment, const char *end,
                            const char *field);

/* Whether FINDING leaves SOURCE without a job. It may be lifted by a comment, or by being among
 * the IGNORED. */
bool jm_finding_stops_reading(const struct jm_source *source, const struct jm_finding *finding,
                              const struct jm_list *ignored);

/* Put the findings in the order of their places, without those that a comment switches off or
 * whose ids are among the IGNORED. Flag each comment that switches off none of the RULES. */
void jm_source_filter(struct jm_source *source, const struct jm_rule *const *rules,
                      const struct jm_list *ignored);

/* Add SOURCE to TEXT with the safe edits made, and with UNSAFE the others too. A finding whose
 * edits touch another's waits for the next round. Return how many findings were fixed. */
size_t jm_source_fix(const struct jm_source *source, bool unsafe, struct jm_buf *text);

#endif
