/* The lines of a script: which are commands, and which only the text of another script. */
#ifndef JM_SCRIPT_LINES_H
#define JM_SCRIPT_LINES_H

#include "script/file.h"

#define JM_NO_BREAK_SPACE "\xC2\xA0"

enum jm_line_kind {
    JM_LINE_BLANK,
    JM_LINE_COMMENT,
    JM_LINE_COMMAND,
    JM_LINE_QUOTED, /* it begins inside a command's string */
    JM_LINE_HERE,   /* part of a here-document */
};

/* Start with {TEXT}. */
struct jm_lines {
    struct jm_str rest;
    struct jm_str line;
    enum jm_line_kind kind;
    struct jm_str delimiter; /* of the open here-document */
    char quote;              /* that is open */
};

bool jm_lines_next(struct jm_lines *lines);

/* How near a line comes to being a directive. */
enum jm_likeness {
    JM_NO_DIRECTIVE,
    JM_SPACED, /* "# WORD" or "#!WORD", which may be meant to switch it off */
    JM_INDENTED,
    JM_MISSPELT,
    JM_UNMARKED, /* it lacks its # */
    JM_DIRECTIVE,
};

/* Compare LINE with a directive that begins with #KEYWORD. Unless it is nothing like one, *MARK
 * becomes the part of it that stands in that place. */
enum jm_likeness jm_line_likeness(struct jm_str line, const char *keyword, struct jm_str *mark);

/* The closest that a line of TEXT comes to it, outside strings and here-documents. */
enum jm_likeness jm_text_likeness(struct jm_str text, const char *keyword);

enum jm_search {
    JM_ANYWHERE,  /* even inside a word */
    JM_AS_PROGRAM /* as a whole word or the end of a path, but not as text for echo */
};

/* Where NEEDLE first stands in a line of the script TEXT that is no comment; else NULL. */
const char *jm_find_in_commands(struct jm_str text, const char *needle, enum jm_search search);

/* TEXT without the blanks that it starts with, no-break spaces too. */
struct jm_str jm_skip_blanks(struct jm_str text);

/* The length of the typographic dash or minus sign that TEXT starts with; else 0. */
size_t jm_typographic_dash(struct jm_str text);

#endif
