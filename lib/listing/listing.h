/* A job's memory as a scheduler's listing tells it, and what each scheduler supplies for its
 * listings to be read. Every form (table, Key=Value, JSON) is brought to an array of text fields,
 * which one function of that scheduler turns into figures. */
#ifndef JM_LISTING_LISTING_H
#define JM_LISTING_LISTING_H

#include <jansson.h>

#include "base/arena.h"
#include "base/input.h"
#include "job/steps.h"

struct jm_layout;
struct jm_listing_dialect;

/* A times B (neither negative); JM_UNSET if either is, or on overflow. */
static inline int64_t jm_times(int64_t a, int64_t b)
{
    return a == JM_UNSET || b == JM_UNSET || __builtin_mul_overflow(a, b, &a) ? JM_UNSET : a;
}

/* What a figure that a scheduler prints is to be multiplied by. */
enum jm_per { JM_PER_UNKNOWN, JM_PER_NODE, JM_PER_CPU };

/* Set JOB's total to LOW if that equals HIGH, else its bounds. */
void jm_memory_between(struct jm_job_status *job, int64_t low, int64_t high, enum jm_basis basis);

/* The same, from the bytes of EACH node or CPU, as far as PER and JOB's counts tell. */
void jm_memory_multiply(struct jm_job_status *job, int64_t each, enum jm_per per,
                        enum jm_basis basis);

/* The state of reading one listing. Set the first block of members, and clear the rest. */
struct jm_listing {
    struct jm_input *in;
    void (*emit)(void *context, const struct jm_job_status *job); /* JOB lasts for the call */
    void *context;
    /* NULL ends them. Of two that explain a heading equally well, the first is taken. */
    const struct jm_listing_dialect *const *dialects;
    const struct jm_layout *layout; /* of a table that has no heading; else NULL */
    enum jm_per per;                /* of a figure that may be for each node or for each CPU */
    const void *site;               /* the settings that a dialect needs to read its figures */

    struct jm_str mark;        /* the line that told the form, until more is read */
    struct jm_job_status held; /* a job whose steps may follow */
    bool holding;
    struct jm_arena held_text;
    struct jm_steps steps; /* of the held job */
    struct {
        bool rounds;      /* a size was rounded, so the others may be too */
        bool bills;       /* a row had billing= in its TRES, which no step has */
        bool peak_is_cut; /* in a step of the held job */
        int64_t request;  /* for each CPU or node, in the row before */
    } so_far;
    struct jm_buf id; /* for one that is put together from several fields */
};

/* Emit the held job, if any, and hold a copy of JOB. */
void jm_listing_hold(struct jm_listing *listing, const struct jm_job_status *job);

/* Emit the held job, if any. */
void jm_listing_flush(struct jm_listing *listing);

/* Flush, and free what LISTING owns. */
void jm_listing_finish(struct jm_listing *listing);

/* Tell the form of LISTING's input by its first lines, emit its jobs, and finish it. What cannot be
 * read is a fault of the input. False, with nothing taken, if that holds bare sizes instead. */
bool jm_listing_read(struct jm_listing *listing);

/* The one of DIALECTS whose table or JSON begins with START; else NULL. A NUL follows START. This
 * is for tools that take job files, to explain a listing that they were given by mistake. */
const struct jm_listing_dialect *
jm_listing_dialect_of(const struct jm_listing_dialect *const *dialects, struct jm_str start);

/* What a column's values look like. It tells where they end when separators do not. */
enum jm_shape {
    JM_SHAPE_UNKNOWN,
    JM_SHAPE_FREE, /* what a user wrote */
    JM_SHAPE_TIME, /* 1-02:03:04 */
    JM_SHAPE_WORD,
    JM_SHAPE_STATE,
    JM_SHAPE_ID,
    JM_SHAPE_COUNT,
    JM_SHAPE_SIZE,
    JM_SHAPE_HOSTS,    /* a[1-3],b7, (a reason), or nothing */
    JM_SHAPE_PAIRS,    /* a=1,b=2 */
    JM_SHAPE_BRACKETS, /* a[...] b[...] */
};

/* Fields are numbered by each scheduler from 1; columns that tell nothing go to field 0. A field
 * is {NULL, 0} if the listing has no such column, or if its value cannot be trusted. */
enum { JM_MAX_FIELDS = 52 };

struct jm_heading {
    const char *name; /* in any letter case; NULL ends a list */
    int field;
    enum jm_shape shape;
    bool shows_memory;
    size_t cut_to;      /* the fewest letters at which a cut heading is still known; 0: never cut */
    const char *option; /* its name in the command's options, where that differs */
    char letter;        /* in a format with % signs */
    size_t width;       /* if its command pads it to a usual one */
};

/* A form of listing that is neither a table nor JSON. */
struct jm_listing_format {
    bool (*recognises)(struct jm_str line); /* LINE is trimmed, and not empty */
    void (*read)(struct jm_listing *listing);
    bool outranks; /* the lines before the one it recognises may look like another form */
};

/* Output that is no listing of jobs, but could be taken for one. */
struct jm_foreign_form {
    const char *name;         /* "sinfo's list of nodes"; NULL ends a list */
    const char *word, *other; /* that one of its first lines has; OTHER may be NULL */
};

/* How one scheduler's listings are read. */
struct jm_listing_dialect {
    const struct jm_heading *headings;
    const char *odd_heading;                 /* one that has separators in it, or NULL */
    bool headings_touch;                     /* a full column has no blank after it */
    const char *memory_columns;              /* examples, for a message */
    const struct jm_listing_format *formats; /* {0} ends them */
    const struct jm_foreign_form *foreign_forms;

    /* Optional. LAYOUT has the names that FORMAT seems to list. If FORMAT has a syntax of this
     * scheduler's own, make LAYOUT anew and return true. */
    bool (*read_format)(struct jm_layout *layout, const char *format);

    const char *const *remarks; /* how the lines start that its commands print among rows */
    const char *advice;         /* for a listing that shows no memory */
    const char *listings;       /* the commands that list its jobs, for a message */
    const char *match_refusal;  /* what jm-match says when it is given such a listing */

    /* Emit or hold the job in FIELDS and return 0; or do nothing and return the faulty field. */
    int (*read_row)(struct jm_listing *listing, const struct jm_str *fields);

    /* Optional. Learn what it can from a row that is yet to be read. */
    void (*look_ahead)(struct jm_listing *listing, const struct jm_str *fields);

    const char *json_list;      /* the key of the list of jobs in its JSON, or NULL */
    const char *json_first_key; /* another key that such JSON may start with, or NULL */

    /* For JSON that is not flat, with the headings as its keys: the keys to keep at any depth, and
     * a function that reads OBJECT (borrowed), or returns false if it is none of its jobs. */
    const char *const *json_keys;
    bool (*read_json)(struct jm_listing *listing, const json_t *object, size_t line);
};

/* Say that the field BAD of FIELDS, on LINE, cannot be read. A BAD of 0 says nothing. */
void jm_listing_fault(struct jm_listing *listing, const struct jm_listing_dialect *dialect,
                      const struct jm_str *fields, int bad, size_t line);

/* Read FIELDS as a row of DIALECT's, and say its fault if it has one. */
static inline void jm_listing_row(struct jm_listing *listing,
                                  const struct jm_listing_dialect *dialect,
                                  const struct jm_str *fields, size_t line)
{
    jm_listing_fault(listing, dialect, fields, dialect->read_row(listing, fields), line);
}

bool jm_field_is_placeholder(struct jm_str field);

/* Whether FIELD is empty or stands for nothing: -, N/A, (null), undefined. */
static inline bool jm_field_is_missing(struct jm_str field)
{
    return !field.n || (!jm_is_digit(field.p[0]) && jm_field_is_placeholder(field));
}

/* FIELD, or nothing if it is missing. */
static inline struct jm_str jm_field_text(struct jm_str field)
{
    return jm_field_is_missing(field) ? (struct jm_str){0} : field;
}

/* The number above 0 in FIELD, else JM_UNSET. */
static inline int64_t jm_field_count(struct jm_str field)
{
    int64_t count = 0;

    if (jm_str_ends(field, ".0")) /* as a data frame writes a column that has gaps */
        field.n -= 2;
    for (size_t i = 0; i < field.n; i++) {
        if (!jm_is_digit(field.p[i]) || count > INT32_MAX)
            return JM_UNSET;
        count = count * 10 + (field.p[i] - '0');
    }
    return count ? count : JM_UNSET;
}

/* Whether FIELD could be a number or an id: if not, its row is no job's. */
static inline bool jm_field_is_numeric(struct jm_str field)
{
    return jm_field_is_missing(field) || jm_is_digit(field.p[0]);
}

#endif
