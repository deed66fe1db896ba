/* Finding the descriptions of pilots in a file. */
#include "record/read.h"
#include "record/write.h"
#include "systems/dirac/queue.h"

#define PILOT_MARK "CE dict {"
#define MATCHER_MARK "Resource description for matching"

struct reader {
    struct jm_input *in;
    json_t *by_name;
    struct jm_arena arena;
};

static void keep(struct reader *reader, json_t *pilot, size_t line)
{
    const char *name = jm_json_get_text(pilot, "PilotReference");

    if (!name || !*name || strcmp(name, "Unknown") == 0)
        json_object_set_new(
            pilot, "PilotReference",
            jm_json_text(jm_arena_printf(&reader->arena, "%s:%zu", reader->in->name, line)));
    json_object_set_new(reader->by_name, jm_json_get_text(pilot, "PilotReference"), pilot);
}

/* The Matcher's log shows lists and numbers as bare text. */
static json_t *logged_value(struct jm_arena *arena, const char *key, struct jm_str text)
{
    struct jm_list items = {0};
    int64_t number;

    if (jm_commas_hold("OwnerGroup,JobType,Tag,RequiredTag,GridCE,Platform", key)) {
        jm_list_split(&items, arena, text);
        return jm_json_array(&items);
    }
    if (jm_str_int(text, &number) && strcmp(key, "Site") != 0)
        return json_integer(number);
    return jm_json_text(jm_arena_copy(arena, text));
}

/* Read the "Key: value" lines that follow the Matcher's {. Other text has such braces too, but is
 * not MARKED, and starts with no such line. */
static void read_logged(struct reader *reader, bool marked)
{
    size_t start = reader->in->line;
    json_t *pilot = json_pack("{s[]}", "Tag"); /* the log drops it when only made tags are left */
    struct jm_str line = {0}, key;
    bool has_keys = false;

    while (jm_input_line(reader->in, &line) && !jm_str_is(line = jm_str_trim(line), "}")) {
        if (!line.n)
            continue;
        jm_str_cut(&line, ':', &key);
        if (!line.p || jm_str_chr(key = jm_str_trim(key), ' '))
            break;
        const char *name = jm_arena_copy(&reader->arena, key);
        json_object_set_new(pilot, name, logged_value(&reader->arena, name, jm_str_trim(line)));
        line.n = 0;
        has_keys = true;
    }
    bool foreign = !marked && !has_keys && reader->in->line > start;
    if (!foreign && jm_str_is(line, "}"))
        keep(reader, json_incref(pilot), start);
    else if (!foreign)
        jm_input_fault(reader->in, start, 0, "this description is cut: it has no closing }");
    json_decref(pilot);
}

static void read_log(struct reader *reader)
{
    for (struct jm_str line; jm_input_line(reader->in, &line); jm_arena_reset(&reader->arena)) {
        const char *mark = jm_str_find(line, PILOT_MARK);
        line = jm_str_trim(line);
        if (mark || jm_str_starts(line, "{'")) {
            if (mark)
                line = jm_str_range(mark + strlen(PILOT_MARK) - 1, jm_str_end(line));
            json_t *pilot = jm_python_dictionary(&line);
            if (pilot)
                keep(reader, pilot, reader->in->line);
            else
                jm_input_fault(reader->in, reader->in->line, 0,
                               "this description is cut or malformed; copy its whole line");
        } else if (jm_str_is(line, "{") ||
                   (jm_str_ends(line, "{") && jm_str_find(line, MATCHER_MARK))) {
            read_logged(reader, line.n > 1);
        }
    }
}

/* Whether the first key of the input is in double quotes; Python prints single ones. */
static bool is_json(struct jm_input *in)
{
    const char *at;

    do {
        at = jm_input_peek(in, 1).p;
        at += strspn(at, "[{ \t\r\n");
    } while (!*at && jm_input_more(in, JM_MAX_ITEM_BYTES, "record"));
    return *at == '"' && jm_records_begin(jm_input_peek(in, 1));
}

json_t *jm_pilots_read(struct jm_input *in)
{
    struct reader reader = {.in = in, .by_name = json_object()};
    struct jm_records records = {.in = in};
    json_t *pilots = json_array(), *pilot;
    const char *name;

    if (is_json(in))
        while ((pilot = jm_records_next(&records)))
            keep(&reader, pilot, records.line);
    else
        read_log(&reader);
    json_object_foreach (reader.by_name, name, pilot)
        json_array_append(pilots, pilot);
    if (!json_array_size(pilots) && !in->faults)
        jm_input_fault(in, 0, 0,
                       "no pilot is described here; give JSON, the Matcher's log, or a pilot's log "
                       "at level VERBOSE, which has a line with 'CE dict'");
    json_decref(reader.by_name);
    jm_arena_release(&reader.arena);
    return pilots;
}
