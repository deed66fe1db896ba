/* Skimming random JSON gives what jansson gives once the unwanted keys are deleted. */
#include "record/skim.h"
#include "check.h"

enum { ROUNDS = 3000, JOBS = 3 };

static json_t *random_value(int depth, json_t **wanted);

/* A new object; *WANTED is a new one with only the keys a and b, at any depth. */
static json_t *random_object(int depth, json_t **wanted)
{
    static const char *const keys[] = {"a", "x", "b", "y\"}", "jobs"};
    json_t *object = json_object(), *part;

    *wanted = json_object();
    for (size_t i = 0; i < JM_LENGTH(keys); i++) {
        if (below(2))
            continue;
        json_object_set_new(object, keys[i], random_value(depth + 1, &part));
        if (strchr("ab", keys[i][0]))
            json_object_set(*wanted, keys[i], part);
        json_decref(part);
    }
    return object;
}

static json_t *random_value(int depth, json_t **wanted)
{
    static const char *const texts[] = {"", "\\", "\"a\":", "},{", "]", "x"};
    json_t *array, *part;

    switch (below(depth > 4 ? 2 : 4)) {
    case 0:
        return json_incref(*wanted = json_integer((json_int_t)below(100)));
    case 1:
        return json_incref(*wanted = json_string(PICK(texts)));
    case 2:
        return random_object(depth, wanted);
    default:
        array = json_array();
        *wanted = json_array();
        for (uint64_t left = below(3); left > 0; left--) {
            json_array_append_new(array, random_value(depth + 1, &part));
            json_array_append_new(*wanted, part);
        }
        return array;
    }
}

static void check_document(const char *text, const json_t *wanted)
{
    struct jm_input in;
    struct jm_skim skim = {.in = &in};
    size_t count = 0;

    jm_input_open_text(&in, "json", jm_str_of(text));
    jm_skim_keep(&skim, "a");
    jm_skim_keep(&skim, "b");
    jm_skim_unwrap(&skim, "jobs");
    for (json_t *object; (object = jm_skim_next(&skim)); json_decref(object))
        CHECK(json_equal(object, json_array_get(wanted, count++)), "object %zu of %s", count, text);
    CHECK(jm_input_close(&in) == JM_OK && count == json_array_size(wanted), "%s", text);
    jm_skim_release(&skim);
}

int main(void)
{
    for (int round = 0; round < ROUNDS; round++) {
        json_t *jobs = json_array(), *wanted = json_pack("[{si}]", "a", 1), *part;
        for (int i = 0; i < JOBS; i++) {
            json_array_append_new(jobs, random_object(0, &part));
            json_array_append_new(wanted, part);
        }
        json_array_append_new(wanted, json_pack("{si}", "b", 2));
        json_t *document = json_pack("{sisnsosisn}", "a", 1, "x", "jobs", jobs, "b", 2, "y");
        char *text = json_dumps(document, below(2) ? JSON_COMPACT : JSON_INDENT(2));
        check_document(text, wanted);
        free(text);
        json_decref(document);
        json_decref(wanted);
    }
    return 0;
}
