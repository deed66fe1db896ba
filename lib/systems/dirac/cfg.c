#include "systems/dirac/cfg.h"

#include "jdl/value.h"
#include "record/read.h"

enum { MOST_UNINDEXED = 16 };

static struct jm_cfg *find(const struct jm_cfg *section, struct jm_str name)
{
    if (section && section->index)
        return jm_map_get(section->index, name);
    struct jm_cfg *node = jm_cfg_first(section);
    while (node && !jm_str_same((struct jm_str){node->name, node->name_length}, name))
        node = node->next;
    return node;
}

static struct jm_cfg *add(struct jm_cfg *section, struct jm_arena *arena, struct jm_str name)
{
    struct jm_cfg *node = jm_arena_alloc(arena, sizeof *node), *unindexed = node;

    *node = (struct jm_cfg){
        .name = jm_arena_copy(arena, name), .name_length = name.n, .parent = section};
    *(section->last ? &section->last->next : &section->first) = node;
    section->last = node;
    if (++section->count <= MOST_UNINDEXED)
        return node;
    if (!section->index) {
        section->index = jm_arena_array(arena, 1, sizeof *section->index);
        unindexed = section->first;
    }
    for (; unindexed; unindexed = unindexed->next)
        *jm_map_slot(section->index, arena, jm_str_of(unindexed->name)) = unindexed;
    return node;
}

struct jm_cfg *jm_cfg_new(struct jm_arena *arena)
{
    struct jm_cfg *root = jm_arena_alloc(arena, sizeof *root);

    *root = (struct jm_cfg){.name = "", .is_section = true};
    return root;
}

struct jm_cfg *jm_cfg_section(const struct jm_cfg *section, const char *name)
{
    struct jm_cfg *node = name ? find(section, jm_str_of(name)) : NULL;

    return node && node->is_section ? node : NULL;
}

struct jm_cfg *jm_cfg_option(const struct jm_cfg *section, const char *name)
{
    struct jm_cfg *node = find(section, jm_str_of(name));

    return node && node->value ? node : NULL;
}

struct jm_cfg *jm_cfg_at(const struct jm_cfg *section, const char *path)
{
    struct jm_cfg *node = NULL;

    for (struct jm_str rest = jm_str_of(path), name; jm_str_cut(&rest, '/', &name); section = node)
        node = find(section, name);
    return node && node->is_section ? node : NULL;
}

const char *jm_cfg_get(const struct jm_cfg *section, const char *name)
{
    const struct jm_cfg *node = find(section, jm_str_of(name));

    return node ? node->value : NULL;
}

int64_t jm_cfg_integer(const char *value, int64_t otherwise)
{
    int64_t number;

    return value && jm_jdl_integer(jm_str_of(value), &number) ? number : otherwise;
}

const char *jm_cfg_set(struct jm_cfg *section, struct jm_arena *arena, const char *name,
                       const char *value)
{
    struct jm_cfg *node = find(section, jm_str_of(name));

    if (!node)
        node = add(section, arena, jm_str_of(name));
    const char *old = node->value;
    node->value = node->is_section ? NULL : value;
    return old;
}

const char *jm_cfg_path(const struct jm_cfg *node, struct jm_arena *arena)
{
    size_t length = 0;

    for (const struct jm_cfg *at = node; at->parent; at = at->parent)
        length += 1 + at->name_length;
    char *start = (char *)jm_arena_array(arena, length + 1, 1) + length;
    for (; node->parent; node = node->parent) {
        memcpy(start -= node->name_length, node->name, node->name_length);
        *--start = '/';
    }
    return start;
}

struct reader {
    struct jm_input *in;
    struct jm_arena *arena;
    struct jm_cfg *section;
    int depth;
    struct jm_str name; /* text that waits for its { */
    size_t name_line;
    size_t stray_line; /* of text before that, which DIRAC would join to the name */
};

static void stray_fault(struct reader *reader, size_t line)
{
    jm_input_fault(reader->in, line, 0,
                   "this line is neither an option nor the name of a section; "
                   "remove it, or start it with #");
}

static void gather_name(struct reader *reader, struct jm_str text)
{
    text = jm_str_trim(text);
    if (!text.n)
        return;
    if (reader->name.n && !reader->stray_line)
        reader->stray_line = reader->name_line;
    reader->name = text;
    reader->name_line = reader->in->line;
}

static void open_section(struct reader *reader)
{
    struct jm_input *in = reader->in;
    const struct jm_cfg *earlier = reader->name.n ? find(reader->section, reader->name) : NULL;

    if (reader->stray_line) {
        stray_fault(reader, reader->stray_line);
    } else if (!reader->name.n) {
        jm_input_fault(in, in->line, 0, "this { has no section name before it");
    } else if (earlier) {
        jm_input_fault(in, reader->name_line, 0, "'%s' is already defined on line %zu; merge them",
                       earlier->name, earlier->line);
    } else if (++reader->depth > JM_MAX_DEPTH) {
        jm_input_fault(in, in->line, 0, "nested deeper than the limit of %d", JM_MAX_DEPTH);
    } else {
        reader->section = add(reader->section, reader->arena, reader->name);
        reader->section->is_section = true;
        reader->section->line = reader->name_line;
        reader->name.n = 0;
    }
}

static void close_section(struct reader *reader)
{
    struct jm_cfg *parent = reader->section->parent;

    if (!parent) {
        jm_input_fault(reader->in, reader->in->line, 0, "this } closes no section");
        return;
    }
    reader->section = parent;
    reader->depth--;
}

/* Room doubles, since a list may be thousands of += lines. */
static void extend(struct jm_cfg *option, struct jm_arena *arena, struct jm_str item)
{
    size_t length = option->count + 2 + item.n;

    if (length >= option->room) {
        option->room = 2 * length;
        option->value = memcpy(jm_arena_alloc(arena, option->room), option->value, option->count);
    }
    char *end = stpcpy((char *)option->value + option->count, ", ");
    *(char *)mempcpy(end, item.p, item.n) = '\0';
    option->count = length;
}

static void read_option(struct reader *reader, struct jm_str line, const char *equals)
{
    bool extends = equals > line.p && equals[-1] == '+';
    struct jm_str name = jm_str_trim(jm_str_range(line.p, equals - extends));
    struct jm_str value = jm_str_trim(jm_str_range(equals + 1, jm_str_end(line)));
    struct jm_cfg *option = find(reader->section, name);

    reader->name.n = reader->stray_line = 0;
    if (jm_str_chr(name, '{') || jm_str_chr(name, '}')) {
        jm_input_fault(reader->in, reader->in->line, 0,
                       "an option cannot share a line with a brace; give each a line of its own");
    } else if (option && option->is_section) {
        jm_input_fault(reader->in, reader->in->line, 0, "'%s' is already a section, on line %zu",
                       option->name, option->line);
    } else if (extends && !option) {
        jm_input_fault(reader->in, reader->in->line, 0,
                       "+= adds to '%.*s', which is not set yet; write =", JM_STR_ARG(name));
    } else if (extends) {
        extend(option, reader->arena, value);
    } else {
        option = option ? option : add(reader->section, reader->arena, name);
        option->value = jm_arena_copy(reader->arena, value);
        option->line = reader->in->line;
        option->count = option->room = value.n;
    }
}

static void read_line(struct reader *reader, struct jm_str line)
{
    const char *equals = jm_str_chr(line, '='), *start = line.p;

    if (equals) {
        read_option(reader, line, equals);
        return;
    }
    for (const char *at = start; at < jm_str_end(line) && !reader->in->faults; at++) {
        if (*at != '{' && *at != '}')
            continue;
        gather_name(reader, jm_str_range(start, at));
        start = at + 1;
        if (*at == '{')
            open_section(reader);
        else
            close_section(reader);
    }
    gather_name(reader, jm_str_range(start, jm_str_end(line)));
}

/* All of IN is pending, so that its lines stay in place. */
static void read_text(struct jm_input *in, struct jm_arena *arena, struct jm_cfg *root)
{
    struct reader reader = {.in = in, .arena = arena, .section = root};

    for (struct jm_str line; !in->faults && jm_input_line(in, &line);) {
        line = jm_str_trim(line);
        if (line.n && line.p[0] != '#')
            read_line(&reader, line);
    }
    if (in->faults)
        return;
    if (reader.depth)
        jm_input_fault(in, in->line, 0,
                       "the file is cut: section '%s' of line %zu has no closing }",
                       reader.section->name, reader.section->line);
    else if (reader.name.n)
        stray_fault(&reader, reader.stray_line ? reader.stray_line : reader.name_line);
}

static void add_json_value(struct jm_buf *text, json_t *value)
{
    size_t index;
    json_t *item;

    if (json_is_string(value))
        jm_buf_puts(text, json_string_value(value));
    else if (json_is_integer(value))
        jm_buf_int(text, json_integer_value(value));
    else if (json_is_real(value))
        jm_buf_printf(text, "%#.15g", json_real_value(value));
    else if (json_is_boolean(value))
        jm_buf_puts(text, json_is_true(value) ? "True" : "False");
    json_array_foreach (value, index, item) {
        jm_buf_puts(text, index ? ", " : "");
        add_json_value(text, item);
    }
}

static void read_json(json_t *object, struct jm_arena *arena, struct jm_cfg *section)
{
    struct jm_buf text = {0};
    const char *name;
    json_t *value;

    json_object_foreach (object, name, value) {
        struct jm_cfg *node = add(section, arena, jm_str_of(name));
        if ((node->is_section = json_is_object(value))) {
            read_json(value, arena, node);
        } else if (!json_is_null(value)) {
            text.n = 0;
            add_json_value(&text, value);
            node->value = jm_arena_copy(arena, jm_buf_str(&text));
        }
    }
    jm_buf_release(&text);
}

struct jm_cfg *jm_cfg_read(struct jm_input *in, struct jm_arena *arena)
{
    struct jm_cfg *root = jm_cfg_new(arena);

    if (!jm_input_all(in))
        return NULL;
    if (jm_str_starts(jm_input_peek(in, 1), "{")) {
        json_t *document = jm_json_document(in);
        read_json(document, arena, root);
        json_decref(document);
    } else {
        read_text(in, arena, root);
    }
    return in->faults ? NULL : root;
}
