/* Text for people: colour, width, and keeping what came from input from steering the terminal. */
#ifndef JM_BASE_TERM_H
#define JM_BASE_TERM_H

#include "base/buf.h"
#include "base/common.h"

enum jm_color { JM_PLAIN, JM_BOLD, JM_DIM, JM_RED, JM_GREEN, JM_YELLOW, JM_BLUE, JM_CYAN };

/* The escape sequence that starts COLOR; JM_PLAIN's ends any. Empty unless ENABLED. */
const char *jm_color_code(enum jm_color color, bool enabled);

/* Add TEXT with control characters and malformed UTF-8 written as \n, \t or \x1b. */
void jm_buf_visible(struct jm_buf *buf, struct jm_str text);

/* The same, in COLOR if ENABLED. */
void jm_buf_colored(struct jm_buf *buf, const char *text, enum jm_color color, bool enabled);

/* Add TEXT, made visible and folded at blanks to the terminal's width, and a line feed. Its first
 * line follows the columns that the caller has FILLED; the others follow INDENT blanks. */
void jm_buf_folded(struct jm_buf *buf, const char *text, size_t filled, size_t indent);

/* The same for a column of WIDTH, with no line feed at the end. */
void jm_buf_filled(struct jm_buf *buf, const char *text, size_t filled, size_t indent,
                   size_t width);

/* The same as jm_buf_folded(), with all lines starting in one column. */
static inline void jm_buf_wrapped(struct jm_buf *buf, const char *text, size_t indent)
{
    jm_buf_folded(buf, text, indent, indent);
}

/* A bar of WIDTH cells, of which SHARE (0 to 1) are filled: "###.....". */
void jm_buf_bar(struct jm_buf *buf, double share, size_t width);

/* How many characters the UTF-8 TEXT has. */
size_t jm_text_width(struct jm_str text);

/* The columns of the terminal on standard output, else $COLUMNS, else 80. */
size_t jm_term_width(void);

/* The ending that COUNT things take: "" or "s". */
static inline const char *jm_plural(size_t count)
{
    return count == 1 ? "" : "s";
}

/* Show "[###...] 3/10 WHAT" on standard error, if that is a terminal. Clear it before printing
 * anything else. */
void jm_progress(size_t done, size_t total, const char *what);
void jm_progress_clear(void);

#endif
