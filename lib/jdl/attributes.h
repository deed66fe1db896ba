/* The one table of JDL attributes; attributes.def lists them. */
#ifndef JM_JDL_ATTRIBUTES_H
#define JM_JDL_ATTRIBUTES_H

#include "base/list.h"

enum jm_attribute_id {
#define KEYED(name, ...) JM_ATTR_##name,
#define CARRIED KEYED
#define RENAMED KEYED
#define IGNORED KEYED
#include "jdl/attributes.def"
#undef KEYED
#undef CARRIED
#undef RENAMED
#undef IGNORED
    JM_ATTR_UNKNOWN,
};

enum jm_attribute_type {
    JM_TYPE_ANY,
    JM_TYPE_TEXT,
    JM_TYPE_INTEGER,
    JM_TYPE_YES,
    JM_TYPE_LIST,
    JM_TYPE_ENVIRONMENT,
    JM_TYPE_CORES, /* these two kinds are read together with the others of their kind */
    JM_TYPE_RAM,
};

enum {
    JM_KEYED = 1 << 0,
    JM_RENAMED = 1 << 1,
    JM_IGNORED = 1 << 2,
    JM_FALLBACK = 1 << 3, /* read only in place of the attribute before it in the table */
    JM_MERGED = 1 << 4,   /* added to the attribute before it */
    JM_SEQUENCE = 1 << 5,
    JM_SET_BY_SERVER = 1 << 6,
    JM_ONLY_8 = 1 << 7,
    JM_ONLY_9 = 1 << 8,
    JM_NEVER_LIST = 1 << 9, /* version 9 refuses braces round it */
    JM_KEEPS_COMMAS = 1 << 10,
    JM_NO_BRACES = 1 << 11, /* braces in its text do harm */
    JM_FILES = 1 << 12,     /* its items are split at blanks */
    JM_LABEL = 1 << 13,     /* it names the job or its output, and does not change its work */
};

struct jm_attribute {
    const char *name;
    enum jm_attribute_type type;
    unsigned flags;
    size_t offset;              /* JM_KEYED: in struct jm_job */
    enum jm_attribute_id right; /* JM_RENAMED */
    const char *advice;         /* JM_IGNORED */
};

/* The row of JM_ATTR_UNKNOWN has no name and no flags. */
extern const struct jm_attribute jm_attributes[JM_ATTR_UNKNOWN + 1];

static inline bool jm_is_name_character(char c)
{
    return jm_is_letter(c) || jm_is_digit(c) || c == '_' || c == '.' || c == '-';
}

/* The attribute that NAME stands for, whatever its case; "Parameters.X" stands for Parameters. */
enum jm_attribute_id jm_attribute_find(struct jm_str name);

/* The attribute that DIRAC takes NAME for: the same, but only in the right case. */
enum jm_attribute_id jm_attribute_exact(struct jm_str name);

/* The attribute that ID stands in for or is added to; else ID. */
static inline enum jm_attribute_id jm_attribute_main(enum jm_attribute_id id)
{
    return jm_attributes[id].flags & (JM_FALLBACK | JM_MERGED) ? id - 1 : id;
}

/* A shorter name, such as Size, is as likely a word of its own as a typo. */
enum { JM_SHORTEST_MISSPELT = 5 };

/* Add the names that users may write, and DIRAC acts on, to NAMES. */
void jm_attribute_names(struct jm_list *names, struct jm_arena *arena);

#endif
