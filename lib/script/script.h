/* A script with directives for a batch system. Its lines give words; the system's dialect makes
 * directives of those, and a job of the directives. */
#ifndef JM_SCRIPT_SCRIPT_H
#define JM_SCRIPT_SCRIPT_H

#include "base/map.h"
#include "script/lines.h"

/* The limit on the words of all directives together, and also on the findings. */
enum { JM_MAX_SCRIPT_WORDS = 100000 };

struct jm_script;
struct jm_directive;

struct jm_script_word {
    const char *text; /* without its quotes */
    struct jm_str span;
    bool begins_line;
    struct jm_str cut; /* the rest of the line, if a # inside this word ended it */
};

enum jm_option_flag {
    JM_OPTION_ALONE = 1 << 0,    /* it takes no value */
    JM_OPTION_OPTIONAL = 1 << 1, /* it may go without one */
    JM_OPTION_ADDS_UP = 1 << 2,
    JM_OPTION_PATH = 1 << 3,
    JM_OPTION_LABEL = 1 << 4,     /* any text will do, and the job runs */
    JM_OPTION_SHELL = 1 << 5,     /* a shell gets its value */
    JM_OPTION_LAST_ONLY = 1 << 6, /* a value that a repeat replaces is not even checked */
};

/* A list of them ends with {0}. */
struct jm_script_option {
    const char *name; /* with its dashes */
    char letter;      /* of a short form */
    unsigned flags;
    const char *field; /* the key of the job record that it bears on */

    /* Check the value of DIRECTIVE, and set its amounts. NULL takes any. */
    void (*read)(struct jm_script *script, struct jm_directive *directive);
    const char *choices;       /* the allowed values, comma-separated */
    const char *since, *until; /* the releases that have it, if not all */
};

struct jm_directive {
    const struct jm_script_option *option; /* NULL if jm does not know it */
    const char *name;                      /* in full */
    const char *value;                     /* "" if it has none */
    struct jm_str span, name_span;
    struct jm_str value_span; /* {0} if quotes keep the value from being replaced alone */
    struct jm_str cut;        /* as for a word */
    int64_t amount, most;     /* what the value says; else JM_UNSET */
    bool is_faulty;
    bool says_more; /* the value holds more than those amounts */
    bool is_held;   /* members of the job say the same, so its directives omit this one */
};

/* The directives of a job, or of one part of a heterogeneous job. */
struct jm_script_part {
    struct jm_directive *directives;
    size_t count;
    struct jm_map in_force; /* by name */
};

struct jm_dialect {
    const char *scheduler, *program;
    const char *keyword, *old_keyword; /* after the # */
    const char *long_dashes;           /* before an option of several letters */
    bool is_strict;   /* it needs #!, and reads only what starts a line before the first command */
    bool has_escapes; /* \ protects a character, and # or an empty word ends a line anywhere */
    const char *const *launchers; /* its own programs that start tasks, up to a NULL */

    /* Make directives of the script's words, check them, and fill in its job. */
    void (*read)(struct jm_script *script);
};

struct jm_script {
    struct jm_source source;
    const struct jm_dialect *dialect;
    const struct jm_reader *reader;
    struct jm_str body;     /* the text, less a byte-order mark */
    struct jm_str commands; /* the text from the first command on */
    struct jm_script_word *words;
    size_t word_count;
    struct jm_job job;
    struct jm_script_part first;
    bool is_delivered;
};

static inline bool jm_script_is_too_large(const struct jm_script *script)
{
    return script->word_count > JM_MAX_SCRIPT_WORDS ||
           script->source.finding_count > JM_MAX_SCRIPT_WORDS;
}

/* For a struct jm_language. The first needs a function that supplies the dialect. */
struct jm_source *jm_script_next(struct jm_reader *reader, const struct jm_dialect *dialect);
bool jm_script_next_job(struct jm_reader *reader, struct jm_job *job, struct jm_arena *arena);
size_t jm_script_lint(struct jm_reader *reader, void *site, struct jm_arena *scratch);
struct jm_str jm_script_place(struct jm_reader *reader, const char *key);

/* TEXT, a script in LANGUAGE, without the directives that the overrides of JOB replace; in ARENA.
 * NULL stays NULL. The scheduler checks even a value that its command line replaces, and would
 * refuse a faulty one. */
const char *jm_script_without_overridden(const struct jm_language *language, const char *text,
                                         const struct jm_job *job, struct jm_arena *arena);

/* Add the words of the lines that the scheduler reads, and flag those that only seem to count. */
void jm_script_read_lines(struct jm_script *script);

/* Add the words of TEXT, the rest of a directive's line. True if a backslash continues it. */
bool jm_script_split(struct jm_script *script, struct jm_str text);

/* The word after the one at INDEX, if it is on the same line; else NULL. */
const struct jm_script_word *jm_script_neighbour(const struct jm_script *script, size_t index);

/* Add to PART the directive that WORD begins, whose name takes LENGTH bytes of it. It is valid
 * until the next is added. */
struct jm_directive *jm_directive_add(struct jm_script *script, struct jm_script_part *part,
                                      const struct jm_script_option *option,
                                      const struct jm_script_word *word, size_t length);

/* Give DIRECTIVE the value that begins at OFFSET in WORD. */
void jm_directive_set(struct jm_directive *directive, const struct jm_script_word *word,
                      size_t offset);

/* Give it the word after the one at *INDEX as its value and go on to that, or flag its lack. */
void jm_directive_take_value(struct jm_script *script, struct jm_directive *directive,
                             size_t *index);

/* Flag DIRECTIVE, whose option is unknown: as an error if it is a typo for MEANT, which may be
 * NULL. If it has no value, a plain word after the one at *INDEX becomes that. */
void jm_directive_flag_unknown(struct jm_script *script, struct jm_directive *directive,
                               const char *meant, size_t *index);

/* Flag the word at *INDEX, which is no option, and go on to the last such word of its line. */
struct jm_finding *jm_script_flag_stray(struct jm_script *script, size_t *index);

/* As jm_flag(), for the field and at the place of DIRECTIVE. */
struct jm_finding *jm_directive_flag(struct jm_script *script, const struct jm_directive *directive,
                                     const struct jm_rule *rule, const char *format, ...)
    JM_PRINTF(4, 5);

/* Flag DIRECTIVE's value as one that is refused, WHY, and mark it faulty. MENDED, unless NULL, is
 * the only value that it can mean. */
struct jm_finding *jm_directive_refuse(struct jm_script *script, struct jm_directive *directive,
                                       const char *why, const char *mended);

/* Let FINDING's edit guess that DIRECTIVE's value should be VALUE. */
void jm_directive_guess(struct jm_finding *finding, const struct jm_directive *directive,
                        const char *value);

/* For the table of options: a whole number above 0. */
void jm_directive_read_count(struct jm_script *script, struct jm_directive *directive);

/* Read the values of PART's directives, and settle which are in force. Of a repeated option that
 * is the last, unless it is among the comma-separated FIRST_WINS. */
void jm_script_settle(struct jm_script *script, struct jm_script_part *part,
                      const char *first_wins);

/* The directive called NAME that is in force and sound; else NULL. */
struct jm_directive *jm_script_find(const struct jm_script_part *part, const char *name);

/* Its amount; else JM_UNSET. */
int64_t jm_script_amount(const struct jm_script_part *part, const char *name);

/* Its amount or value, which a member of the job is to hold; else JM_UNSET or NULL. */
int64_t jm_script_hold_amount(const struct jm_script_part *part, const char *name);
const char *jm_script_hold_text(const struct jm_script_part *part, const char *name);

/* Warn, at DIRECTIVE, if nothing in the script could start work on another node. */
void jm_script_check_launcher(struct jm_script *script, const struct jm_directive *directive,
                              const char *request, const char *help);

/* Whether the file name PATTERN has a % with one of the LETTERS. */
bool jm_pattern_has(const char *pattern, const char *letters);

/* Warn if the tasks of the job's array share the file of DIRECTIVE, which may be NULL, because its
 * name has none of the LETTERS. */
void jm_script_check_log(struct jm_script *script, const struct jm_directive *directive,
                         const char *letters, const char *help);

#endif
