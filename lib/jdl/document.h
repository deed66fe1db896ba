/* One JDL as it was parsed: statements that point into its source, and what is wrong with it. */
#ifndef JM_JDL_DOCUMENT_H
#define JM_JDL_DOCUMENT_H

#include "finding/finding.h"
#include "jdl/attributes.h"
#include "job/job.h"

#define RULE JM_DECLARE_RULE
#include "jdl/rules.def"
#undef RULE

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
    bool is_respelt;  /* its name was repaired */
    bool holds_list;  /* it is Arguments, and has braces or commas only from a list parameter */
    bool superseded;  /* by a later one of the same name */
};

struct jm_jdl {
    struct jm_source source; /* its opening is the bracket, else the first name */
    struct jm_arena *arena;  /* the source's, which holds all of this */
    struct jm_version version;
    bool literal; /* no repair, and none of jm's objections; a JobID sets it */

    struct jm_statement *statements;
    size_t count;
    struct jm_statement *known[JM_ATTR_UNKNOWN]; /* the one that counts, or NULL */
    struct jm_str *comments;
    size_t comment_count;
};

/* What a JDL starts as. */
#define JM_JDL(in_arena, ...)                                        \
    {                                                                \
        .source.arena = (in_arena), .arena = (in_arena), __VA_ARGS__ \
    }

#define jm_jdl_flag(jdl, ...) jm_flag(&(jdl)->source, __VA_ARGS__)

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

/* Whether that leaves out an empty item. A lone empty text is no item. */
bool jm_value_has_empty_item(const struct jm_value *value);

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

static inline const char *jm_jdl_brief(const struct jm_jdl *jdl, struct jm_str text)
{
    return jm_brief(text, jdl->arena);
}

/* The name by which findings know what STATEMENT sets. */
const char *jm_statement_field(const struct jm_jdl *jdl, const struct jm_statement *statement);

/* What an edit deletes to remove STATEMENT: its whole line if nothing else is there. */
struct jm_str jm_statement_extent(const struct jm_jdl *jdl, const struct jm_statement *statement);

static inline bool jm_is_line_end(char c)
{
    return c == '\n' || c == '\r';
}

/* The one JDL parser. It reads what the writer meant, records each repair as a finding with its
 * edit, and goes on after a fault. */

enum jm_parse_flags {
    JM_PARSE_FIRST = 1, /* TEXT is the start of a file */
    JM_PARSE_LAST = 2,  /* nothing more will follow TEXT */
};

/* Parse the first JDL of TEXT, which a NUL must follow; jdl->source.text is then the part taken.
 * Return false if more text could change the result. What follows the last JDL of a file has no
 * opening.
 */
bool jm_jdl_parse(struct jm_jdl *jdl, struct jm_str text, unsigned flags);

/* Settle which attribute each statement is, and which statements count. The parser does this
 * itself; it is for statements that were made in another way. */
void jm_jdl_resolve_names(struct jm_jdl *jdl);

/* From the statements of a JDL to the job that they ask for. */

/* Fill JOB, in ARENA, from the statements that count. A value that no key can hold is flagged or,
 * if the JDL is literal, put in extra. IN_SET leaves out the statements that describe the set. */
void jm_jdl_to_job(struct jm_jdl *jdl, bool in_set, struct jm_job *job, struct jm_arena *arena);

/* STATEMENT's value as an integer; JM_UNSET if it is none, or there is no STATEMENT. */
int64_t jm_statement_integer(const struct jm_jdl *jdl, const struct jm_statement *statement);

/* Flag that STATEMENT's value should be a whole number. */
struct jm_finding *jm_flag_not_integer(struct jm_jdl *jdl, const struct jm_statement *statement);

/* meaning_memory.c: read MinRAM and MaxRAM into JOB, and tell whether each has found a place. */
void jm_read_memory(struct jm_jdl *jdl, struct jm_job *job, bool *min_read, bool *max_read);

/* The values that DIRAC's reading of a JDL does not leave intact. */

/* Where a piece of text stands. DIRAC makes a list of one item a plain value. */
enum jm_text_place { JM_IN_TEXT = 1, JM_IN_LONE_ITEM = 2, JM_IN_ITEM = 4 };

static inline enum jm_text_place jm_item_place(size_t count)
{
    return count == 1 ? JM_IN_LONE_ITEM : JM_IN_ITEM;
}

struct jm_garbling {
    const struct jm_rule *rule; /* NULL if the text is safe */
    struct jm_str where;
    const char *what; /* to follow an attribute's name: "holds a ..., which DIRAC ..." */
    const char *help;
};

/* What DIRAC would do to TEXT at that PLACE in the attribute ID.
 * Rules that JOB, which may be NULL, lifts for the field NAME are passed over. */
struct jm_garbling jm_jdl_garbling(enum jm_attribute_id id, struct jm_str text,
                                   enum jm_text_place place, const struct jm_job *job,
                                   const char *name);

/* Flag what DIRAC would garble in STATEMENT's value. */
void jm_jdl_flag_garbled(struct jm_jdl *jdl, const struct jm_statement *statement);

#endif
