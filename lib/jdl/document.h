/* One JDL as it was parsed: statements that point into its source, and what is wrong with it. */
#ifndef JM_JDL_DOCUMENT_H
#define JM_JDL_DOCUMENT_H

#include "jdl/attributes.h"
#include "jdl/rules.h"
#include "jdl/version.h"

enum jm_value_kind { JM_UNQUOTED, JM_QUOTED, JM_BRACED, JM_RECORD };

struct jm_value {
    enum jm_value_kind kind;
    struct jm_str span; /* in the source, with its quotes or braces */
    struct jm_str text; /* what it says, unless it is braced; a record's is tidy JDL */
    struct jm_value *items;
    size_t count;
};

struct jm_statement {
    enum jm_attribute_id id; /* after any repair of the name */
    struct jm_str name;      /* as written */
    struct jm_value value;
    const char *end;  /* after its semicolon */
    bool faulty;      /* its value could not be read, and a finding says so */
    bool named_twice; /* it is a wrong name for an attribute that is there too */
    bool superseded;  /* by a later one of the same name */
};

struct jm_edit {
    struct jm_str span;
    const char *text;
};

struct jm_finding {
    enum jm_rule_id rule;
    enum jm_severity severity;
    enum jm_effect effect;
    struct jm_str span;
    const char *message; /* stands alone */
    const char *help;    /* what to do; may be NULL */
    struct jm_edit edits[2];
    size_t edit_count;
    bool unsafe; /* the edits guess at what was meant */
};

/* Set the first three members and clear the rest. All else lives in the arena. */
struct jm_jdl {
    struct jm_arena *arena;
    struct jm_version version;
    bool literal; /* no repair, and none of jm's objections; a JobID sets it */

    struct jm_str source;
    size_t line;         /* of the source's first byte */
    const char *opening; /* the bracket, else the first name */
    struct jm_statement *statements;
    size_t count;
    struct jm_statement *known[JM_ATTR_UNKNOWN]; /* the one that counts, or NULL */
    struct jm_str *comments;
    size_t comment_count;
    struct jm_finding *findings;
    size_t finding_count;
    bool repeating; /* a later job of a set is being looked at: say nothing twice */
};

/* Record that SPAN breaks RULE. The finding, which the caller may adjust, is valid until the next
 * call. */
struct jm_finding *jm_jdl_flag(struct jm_jdl *jdl, enum jm_rule_id rule, struct jm_str span,
                               const char *format, ...) JM_PRINTF(4, 5);

/* Give FINDING an edit that replaces SPAN by TEXT: a safe one, or one that guesses. */
struct jm_finding *jm_finding_fix(struct jm_finding *finding, struct jm_str span, const char *text);
struct jm_finding *jm_finding_guess(struct jm_finding *finding, struct jm_str span,
                                    const char *text);

/* Whether FINDING leaves JDL without a job. */
bool jm_finding_blocks(const struct jm_jdl *jdl, const struct jm_finding *finding);

/* The statement that counts for the attribute ID, unless its value is faulty; else NULL. */
static inline struct jm_statement *jm_jdl_get(const struct jm_jdl *jdl, enum jm_attribute_id id)
{
    return jdl->known[id] && !jdl->known[id]->faulty ? jdl->known[id] : NULL;
}

/* Whether DIRAC reads the attribute ID, which it does not if that only stands in for another. */
bool jm_jdl_is_in_force(const struct jm_jdl *jdl, enum jm_attribute_id id);

/* Whether JDL was copied from a server of version 8, the only one that adds an OwnerDN. */
static inline bool jm_jdl_is_from_8(const struct jm_jdl *jdl)
{
    return jdl->known[JM_ATTR_JobID] && jdl->known[JM_ATTR_OwnerDN];
}

/* VALUE as a flat list in braces: text is split at commas, items are trimmed, and empty ones are
 * left out. */
struct jm_value jm_value_as_list(const struct jm_value *value, struct jm_arena *arena);

/* VALUE as one text; a list's items are joined with ", ". */
struct jm_str jm_value_as_text(const struct jm_value *value, struct jm_arena *arena);

/* Add ITEM to LIST. */
static inline void jm_value_add(struct jm_value *list, struct jm_value item, struct jm_arena *arena)
{
    list->items = jm_arena_grow(arena, list->items, list->count, sizeof item);
    list->items[list->count++] = item;
}

/* Where PART, a piece of VALUE's text, stands in the source; else where VALUE does. */
struct jm_str jm_value_span(const struct jm_value *value, struct jm_str part);

/* TEXT for a message, cut short if it is long. */
const char *jm_jdl_brief(const struct jm_jdl *jdl, struct jm_str text);

/* What an edit deletes to remove STATEMENT: its whole line if nothing else is there. */
struct jm_str jm_statement_extent(const struct jm_jdl *jdl, const struct jm_statement *statement);

struct jm_position {
    size_t line, column; /* from 1; a column is a character */
    struct jm_str text;  /* of that line */
};

/* The place of AT, which points into the source. */
struct jm_position jm_jdl_position(const struct jm_jdl *jdl, const char *at);

/* The line end that the source uses. */
const char *jm_jdl_newline(const struct jm_jdl *jdl);

static inline bool jm_is_line_end(char c)
{
    return c == '\n' || c == '\r';
}

#endif
