/* What the parser's files share; for them only. The text always ends in a NUL. */
#ifndef JM_JDL_PARSER_H
#define JM_JDL_PARSER_H

#include "jdl/document.h"

#define JM_NO_BREAK_SPACE "\xC2\xA0"

struct jm_parser {
    struct jm_jdl *jdl;
    const char *at, *end;
    int depth;     /* of brackets and braces */
    size_t faults; /* that cannot be read past */
    bool saw_end;  /* a look ahead reached the end of the text */
};

/* parse_blank.c */

void jm_skip_odd_blank(struct jm_parser *parser);

/* Pass over blanks, line ends and comments. */
static inline void jm_skip_blank(struct jm_parser *parser)
{
    const char *at = parser->at;

    while (jm_is_space(*at))
        at++;
    parser->at = at;
    if (*at == '#' || *at == '/' || *at & 0x80)
        jm_skip_odd_blank(parser);
}

static inline bool jm_starts_comment(const char *at)
{
    return at[0] == '#' || (at[0] == '/' && (at[1] == '/' || at[1] == '*'));
}

/* Flag each comment that DIRAC would not take for one, and blank space that it would trip over. */
void jm_check_comments(struct jm_jdl *jdl, const char *closing, bool first);

/* parse.c */

/* Whether AT begins "Name =". */
bool jm_starts_statement(const char *at);

/* Flag a fault that stops the reading of a value. */
struct jm_finding *jm_parser_fault(struct jm_parser *parser, const struct jm_rule *rule,
                                   struct jm_str span, const char *message);

/* Go one level deeper at the bracket or brace ahead; false, with a fault, past the limit. */
bool jm_parser_enter(struct jm_parser *parser);

bool jm_parse_record(struct jm_parser *parser, struct jm_value *value);

/* parse_value.c */

/* Read the value of STATEMENT, which has its name; false after a fault. */
bool jm_parse_value(struct jm_parser *parser, struct jm_statement *statement);

/* parse_string.c */

/* Whether a string in any kind of quotes begins at AT. */
bool jm_starts_string(const char *at);
bool jm_parse_string(struct jm_parser *parser, struct jm_value *value);

/* Delete the line breaks in VALUE's text, and the comment lines, as DIRAC does. */
void jm_join_lines(struct jm_parser *parser, struct jm_value *value);

/* language.c */

/* What TEXT is written in, if it is plainly not DIRAC's JDL ("an HTCondor submit file"). */
const char *jm_other_language(struct jm_str text);

#endif
