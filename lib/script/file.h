/* A job file that is read whole, line by line: a batch script or a submit file. */
#ifndef JM_SCRIPT_FILE_H
#define JM_SCRIPT_FILE_H

#include "job/stream.h"

#define RULE JM_DECLARE_RULE
#include "script/rules.def"
#undef RULE

/* Those rules, up to a NULL. */
extern const struct jm_rule *const jm_script_rules[];

/* A request below this, in a unit that was not written, was probably meant in gigabytes. */
enum { JM_FEW_MEGABYTES = 100 };

/* Make all of READER's input the text of SOURCE, and set *BODY to it without a byte-order mark,
 * which is flagged. False if it has been taken already, or is faulty. */
bool jm_jobfile_take(struct jm_reader *reader, struct jm_source *source, struct jm_str *body);

/* The path of READER's input; NULL for standard input. */
const char *jm_jobfile_path(const struct jm_reader *reader);

/* Take the next LINE, without its end, off *REST. */
bool jm_jobfile_line(struct jm_str *rest, struct jm_str *line);

/* If LINE is a jm-lint comment, let it cover the next line in REST that is neither such a comment
 * nor blank. */
void jm_jobfile_read_comment(struct jm_source *source, struct jm_str line, struct jm_str rest);

/* Let SOURCE's findings from *SEEN on stop the job only where they should: not for a field that
 * the overrides replace, and with --literal only where the scheduler refuses the file. */
void jm_jobfile_weigh_findings(const struct jm_reader *reader, struct jm_source *source,
                               size_t *seen);

/* Whether the overrides replace the KEY of the job record, which may be NULL. */
bool jm_jobfile_is_replaced(const struct jm_reader *reader, const char *key);

/* The one of NAMES for which TYPED is clearly a typo; else NULL. The search is slow, so it is left
 * out once SOURCE has more findings than anybody would read. */
const char *jm_jobfile_nearest(const struct jm_source *source, const struct jm_list *names,
                               struct jm_str typed);

/* The first $NAME, ${NAME} or `command` in TEXT, which only a shell would expand; else {0}. With
 * PARENTHESES, also $(command). */
struct jm_str jm_shell_expansion(struct jm_str text, bool parentheses);

static inline bool jm_is_word_character(char c)
{
    return jm_is_letter(c) || jm_is_digit(c) || c == '_';
}

/* The letters, digits and underscores that TEXT starts with. */
static inline struct jm_str jm_leading_word(struct jm_str text)
{
    size_t n = 0;

    while (n < text.n && jm_is_word_character(text.p[n]))
        n++;
    return (struct jm_str){text.p, n};
}

/* A times B; JM_UNSET if either is, or the product is too large. */
static inline int64_t jm_product(int64_t a, int64_t b)
{
    int64_t product;

    if (a == JM_UNSET || b == JM_UNSET || __builtin_mul_overflow(a, b, &product))
        return JM_UNSET;
    return product;
}

#endif
