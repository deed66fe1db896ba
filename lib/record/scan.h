/* jm's one scanner of JSON, for speed. It finds where things end, and takes plain strings and
 * integers. Every other value, and every error, is left to jansson.
 *
 * A NUL follows the text. A function that takes something moves *AT past it; after false, *AT is
 * of no use. */
#ifndef JM_RECORD_SCAN_H
#define JM_RECORD_SCAN_H

#include "base/list.h"

static inline const char *jm_scan_blanks(const char *at)
{
    while (*at <= ' ' && (*at == ' ' || *at == '\n' || *at == '\t' || *at == '\r'))
        at++;
    return at;
}

/* Take MARK if it comes next; else only the blanks before it. */
static inline bool jm_scan_mark(const char **at, char mark)
{
    *at = jm_scan_blanks(*at);
    if (**at != mark)
        return false;
    ++*at;
    return true;
}

static inline bool jm_scan_word(const char **at, const char *word)
{
    *at = jm_scan_blanks(*at);
    if (strncmp(*at, word, strlen(word)) != 0)
        return false;
    *at += strlen(word);
    return true;
}

/* The quote that closes the string at QUOTE; else the line's end, or the NUL. */
const char *jm_scan_string_end(const char *quote);

/* Take a key of plain ASCII and its colon. *KEY points into the text. */
bool jm_scan_key(const char **at, struct jm_str *key);

/* These take a string, a list of strings, and an integer of up to 18 digits. */
bool jm_scan_text(const char **at, const char **text, struct jm_arena *arena);
bool jm_scan_texts(const char **at, struct jm_list *list, struct jm_arena *arena);
bool jm_scan_integer(const char **at, int64_t *number);

enum jm_extent { JM_JSON_WHOLE, JM_JSON_UNFINISHED, JM_JSON_CUT, JM_JSON_TOO_DEEP };

/* Find where the object or array at TEXT ends, or where the next object cuts it short. */
enum jm_extent jm_scan_extent(const char *text, const char **end);

/* Move *AT over a value, unparsed, to the comma or closing bracket after it. DEPTH objects and
 * arrays are open round the value. */
enum jm_extent jm_scan_skip_value(const char **at, int depth);

#endif
