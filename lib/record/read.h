/* Reading JSON: records (lines, indented objects or one array of them) and whole documents. */
#ifndef JM_RECORD_READ_H
#define JM_RECORD_READ_H

#include <jansson.h>

#include "base/input.h"
#include "base/str.h"

/* Start with {.in = INPUT}. */
struct jm_records {
    struct jm_input *in;
    size_t line; /* where the last object began */
    bool in_array;
};

/* Whether START, the first bytes of an input (jm_input_peek), look like records. */
bool jm_records_begin(struct jm_str start);

/* Take what stands before the next object; false at the end of the input. */
bool jm_records_find(struct jm_records *records);

/* A new reference to the next object; NULL at the end. Those that cannot be read are faults of
 * the input, and are passed over. */
json_t *jm_records_next(struct jm_records *records);

/* The same, but only records of KIND. An error record is said and relayed as a fault, and so is a
 * record of any other kind. */
json_t *jm_records_next_of(struct jm_records *records, const char *kind);

/* A new reference to the one document that is the rest of IN; NULL after a fault. */
json_t *jm_json_document(struct jm_input *in);

/* A new reference to the JSON that TEXT starts with, or NULL. Schedulers copy their users' text
 * into it as it is, so bytes that are not UTF-8 become '?'. */
json_t *jm_json_of_reply(struct jm_str text);

/* OBJECT's string under KEY (borrowed); NULL if there is none. */
static inline const char *jm_json_get_text(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

/* OBJECT's integer under KEY; JM_UNSET if there is none. */
static inline int64_t jm_json_get_int(const json_t *object, const char *key)
{
    const json_t *value = json_object_get(object, key);

    return json_is_integer(value) ? json_integer_value(value) : JM_UNSET;
}

/* Python's printed dictionaries, which DIRAC's commands and logs show in place of JSON. */

/* A new reference to the dictionary that *TEXT starts with, which is taken off it. NULL if it is
 * malformed, too deep or cut; *TEXT is then empty if it was cut. */
json_t *jm_python_dictionary(struct jm_str *text);

#endif
