/* Submit files, read as condor_submit reads them.
 *
 * A first pass makes a flat list of statements: it takes the branches of each if, reads what is
 * included, and counts the jobs of each queue statement. A second pass goes through that list, and
 * expands the commands that are in force for one job at a time. */
#ifndef JM_SYSTEMS_HTCONDOR_SUBMIT_FILE_H
#define JM_SYSTEMS_HTCONDOR_SUBMIT_FILE_H

#include "base/map.h"
#include "script/file.h"

#define RULE JM_DECLARE_RULE
#include "systems/htcondor/rules.def"
#undef RULE

extern const struct jm_language jm_submit_file_language;
extern const struct jm_rule *const jm_submit_file_rules[];

/* Do for JOB, which is to run on another system, what the reader has left to condor_submit:
 * $(Cluster) becomes the number CLUSTER. Fail with JM_NO if the job needs any other such macro. */
int jm_submit_file_finish(struct jm_job *job, int64_t cluster, struct jm_arena *arena,
                          struct jm_error *err);

/* The rest is for the reader's own files. */

enum { JM_MAX_STATEMENTS = 100000, JM_MAX_COMMANDS = 1000 };

enum jm_sub_kind {
    JM_SUB_TEXT,
    JM_SUB_PATH,
    JM_SUB_FILES,
    JM_SUB_CHOICE,
    JM_SUB_EXPRESSION,
    JM_SUB_ATTRIBUTE, /* +Name */
    JM_SUB_NUMBER,
    JM_SUB_SECONDS,
    JM_SUB_MIB, /* a size, and the unit of a bare one */
    JM_SUB_KIB,
    JM_SUB_ARGUMENTS,
    JM_SUB_ENVIRONMENT,
};

struct jm_sub_command {
    const char *name; /* NULL for one of the many that have nothing to check */
    enum jm_sub_kind kind;
    const char *field;   /* the key of the job record that it sets */
    const char *aliases; /* comma-separated, as are the choices */
    const char *choices;
};

/* Any name that is assigned or used. */
struct jm_sub_macro {
    const char *name;                     /* in lower case, or "MY.Name" */
    const struct jm_sub_command *command; /* NULL for a macro of the user's */
    struct jm_sub_statement *now;         /* the assignment in force */
    const char *value;                    /* of a command, for the current job; NULL if empty */
    bool is_used, is_assigned;
};

struct jm_sub_queue {
    int64_t count; /* for each item */
    struct jm_list items;
    size_t first_item, item_step, item_count; /* the slice */
    struct jm_sub_statement *variables;       /* each job's item gives them their text */
    size_t variable_count;
};

struct jm_sub_statement {
    struct jm_sub_macro *macro;        /* that it assigns; else NULL */
    struct jm_sub_queue *queue;        /* or this */
    struct jm_sub_statement *previous; /* the assignment that it replaces */
    struct jm_str text;                /* the value, not expanded */
    struct jm_str span, name_span;     /* in the file; if it was included, those of the include */
    bool is_conditional;               /* inside an if, or included */
    bool is_item;                      /* it is a variable of a queue statement */
    bool is_expanding, is_checked, is_faulty, is_warned, lacks_macro;
};

struct jm_sub_file {
    struct jm_source source;
    const struct jm_reader *reader;
    struct jm_map macros;
    struct jm_sub_macro **assigned; /* in the order of their first assignments */
    size_t assigned_count;
    struct jm_sub_statement **statements;
    size_t count;
    struct jm_sub_macro **commands; /* those of the assigned that go with a job */
    size_t command_count;
    struct jm_list command_names, macro_names; /* for finding typos; made when needed */
    bool uses_any;                             /* the name of some macro is itself computed */
    bool is_partial; /* some statement is not known, so nothing can be said to be missing */
    bool is_broken;  /* beyond reading, or a limit */
    size_t line_count;
    size_t named_bytes; /* of the files that it names */
    int64_t jobs;
    size_t weighed; /* of the findings */

    /* Where the second pass is. */
    size_t at;
    int64_t done; /* of the jobs of the queue statement there */
    int64_t process, step, row;
    size_t work;            /* of expanding, in bytes */
    struct jm_map by_alias; /* the commands that this job has under another name */
    struct jm_pairs needed; /* the macros named by this job's functions that stay as written */
    const char *first_logs[2];
};

/* Names: submit_commands.c */

/* The command called NAME, in any case; else NULL. */
const struct jm_sub_command *jm_sub_command(struct jm_str name);

/* The command for which NAME is clearly a typo; else NULL. */
const char *jm_sub_meant_command(struct jm_sub_file *file, const char *name);

/* The macro NAME, or "MY." and the rest for "+NAME"; it is made if it is new. */
struct jm_sub_macro *jm_sub_macro(struct jm_sub_file *file, struct jm_str name);

/* The first pass: submit_parse.c, submit_queue.c */

void jm_sub_parse(struct jm_sub_file *file, struct jm_str body);

/* Put STATEMENT, which gives MACRO a value, in force. */
void jm_sub_assign(struct jm_sub_file *file, struct jm_sub_statement *statement,
                   struct jm_sub_macro *macro);

/* The text of the file at PATH, which STATEMENT names; {0}, with a finding, if it cannot be had. */
struct jm_str jm_sub_read_named(struct jm_sub_file *file, struct jm_sub_statement *statement,
                                const char *path);

/* Give STATEMENT, whose text follows "queue", its queue. A list may take more lines off *REST. */
void jm_sub_parse_queue(struct jm_sub_file *file, struct jm_sub_statement *statement,
                        struct jm_str *rest);

/* Give the variables of QUEUE their parts of the item at ROW. */
void jm_sub_bind_item(const struct jm_sub_queue *queue, size_t row);

/* Macros: submit_expand.c, submit_functions.c */

/* STATEMENT's text with its macros expanded, in ARENA. What only condor_submit can evaluate stays
 * as written, and so does $(DOLLAR). */
const char *jm_sub_expand(struct jm_sub_file *file, struct jm_sub_statement *statement,
                          struct jm_arena *arena);

/* Mark the macros that TEXT names as used. */
void jm_sub_mark_used(struct jm_sub_file *file, struct jm_str text);

/* Whether $NAME( is a function whose first argument names a macro. */
bool jm_sub_is_function(struct jm_str name);

/* Add to OUT what that function makes of the macro's VALUE and its other ARGUMENTS. False, with
 * nothing added, if it is left to condor_submit. */
bool jm_sub_call(struct jm_buf *out, struct jm_str name, struct jm_str value,
                 struct jm_str arguments);

/* Values: submit_values.c */

/* The value of TEXT, if it is arithmetic on whole numbers; else JM_UNSET. */
int64_t jm_sub_integer(struct jm_str text);

/* The bytes in TEXT, a size or a number of UNITs, rounded up to a unit; else JM_UNSET. */
int64_t jm_sub_size(struct jm_str text, int64_t unit);

/* Why TEXT is surely no ClassAd expression; else NULL. */
const char *jm_sub_expression_fault(struct jm_str text);

/* Add the words of TEXT, the value of arguments or environment, to WORDS. Return NULL, or why it is
 * refused. */
const char *jm_sub_words(struct jm_str text, enum jm_sub_kind kind, struct jm_list *words,
                         struct jm_arena *arena);

/* Findings: submit_check.c, submit_lint.c */

/* As jm_flag(), at STATEMENT. An error marks it faulty, and a warning warned. */
struct jm_finding *jm_sub_flag(struct jm_sub_file *file, struct jm_sub_statement *statement,
                               const struct jm_rule *rule, const char *format, ...) JM_PRINTF(4, 5);

/* Whether TEXT lies in the file itself, so that an edit can replace it. */
bool jm_sub_is_written(const struct jm_sub_file *file, struct jm_str text);

/* Flag what the statements show before any is expanded. */
void jm_sub_check_statements(struct jm_sub_file *file);

/* Flag what is wrong with the current value of MACRO, a command. */
void jm_sub_check_value(struct jm_sub_file *file, const struct jm_sub_macro *macro,
                        struct jm_arena *scratch);

/* Flag what is wrong with the current job of QUEUE as a whole. */
void jm_sub_check_job(struct jm_sub_file *file, struct jm_sub_statement *queue);

/* Jobs: submit_job.c */

/* The macro that gives the command NAME its value for the current job; else NULL. */
const struct jm_sub_macro *jm_sub_given(const struct jm_sub_file *file, const char *name);

/* Fill in JOB from the current values. */
void jm_sub_describe(const struct jm_sub_file *file, struct jm_job *job, struct jm_arena *arena);

#endif
