/* The dictionary that dirac-wms-job-get-jdl prints, read as a JDL. */
#include "jdl/document.h"
#include "jdl/reader.h"
#include "record/read.h"

static bool begins(struct jm_str start)
{
    return jm_str_starts(start, "{'");
}

static struct jm_value text_value(const struct jm_jdl *jdl, const json_t *string)
{
    const char *text = json_is_string(string) ? json_string_value(string) : "";

    return (struct jm_value){
        JM_QUOTED, {jdl->source.opening, 0}, jm_str_of(jm_arena_strdup(jdl->arena, text))};
}

/* The command cuts any text with braces into words, so a list may stand for one text. */
static void add_statement(struct jm_jdl *jdl, const char *name, const json_t *value)
{
    struct jm_statement *statement = &jdl->statements[jdl->count++];
    enum jm_attribute_id id = jm_attribute_exact(jm_str_of(name));
    struct jm_list words = {0};

    name = jm_arena_strdup(jdl->arena, name);
    *statement =
        (struct jm_statement){id, jm_str_of(name), text_value(jdl, value), jdl->source.opening};
    if (!json_is_array(value))
        return;
    struct jm_value list = {JM_BRACED, statement->value.span};
    for (size_t i = 0; i < json_array_size(value); i++) {
        jm_value_add(&list, text_value(jdl, json_array_get(value, i)), jdl->arena);
        jm_list_add(&words, jdl->arena, list.items[i].text.p);
    }
    if (id == JM_ATTR_Arguments || id == JM_ATTR_JobName || id == JM_ATTR_JobRequirements)
        statement->value.text = jm_str_of(jm_list_join(&words, jdl->arena, " "));
    else
        statement->value = list;
}

static struct jm_source *next_dictionary(struct jm_reader *reader)
{
    struct jm_input *in = reader->in;
    struct jm_str rest = jm_input_peek(in, 1);
    json_t *dictionary, *value;
    const char *name;

    jm_input_take_until(in, rest.p);
    if (!rest.n)
        return NULL;
    do {
        rest = jm_input_pending(in);
        dictionary = jm_python_dictionary(&rest);
    } while (!dictionary && !rest.n && jm_input_more(in, JM_MAX_ITEM_BYTES, "dictionary"));
    if (!dictionary) {
        if (!in->broken)
            jm_input_fault(in, in->line + 1, 0,
                           "this is not a whole dictionary, as dirac-wms-job-get-jdl prints one");
        return NULL;
    }
    struct jm_jdl *jdl = jm_jdl_start(reader);
    jdl->source.text = jm_str_range(jm_input_pending(in).p, rest.p);
    jdl->source.opening = jdl->source.text.p;
    jdl->literal = true;
    jdl->statements =
        jm_arena_array(jdl->arena, json_object_size(dictionary), sizeof *jdl->statements);
    json_object_foreach (dictionary, name, value)
        add_statement(jdl, name, value);
    json_decref(dictionary);
    jm_jdl_resolve_names(jdl);
    return jm_jdl_take(reader);
}

const struct jm_language jm_jdl_dictionaries = {begins, next_dictionary, jm_jdl_next_job};
