/* Queue statements: "queue [COUNT] [VARIABLES in|from|matching [SLICE] ITEMS]". */
#include "systems/htcondor/submit_file.h"

#include <glob.h>

enum manner { IN, FROM, MATCHING, ALONE };

struct parser {
    struct jm_sub_file *file;
    struct jm_sub_statement *statement;
    struct jm_sub_queue *queue;
    enum manner manner;
};

static bool is_separator(char c)
{
    return c == ',' || jm_is_space(c);
}

/* Take the next word, up to a comma or blank, off *REST. */
static bool take_item(struct jm_str *rest, struct jm_str *item)
{
    while (rest->n && is_separator(rest->p[0]))
        *rest = jm_str_after(*rest, 1);
    for (*item = (struct jm_str){rest->p, 0}; item->n < rest->n && !is_separator(item->p[item->n]);)
        item->n++;
    *rest = jm_str_after(*rest, item->n);
    return item->n > 0;
}

static bool refuse(const struct parser *parser, const char *why)
{
    jm_sub_flag(parser->file, parser->statement, JM_RULE_SUBMIT_SYNTAX,
                "condor_submit refuses this queue statement: %s", why);
    return false;
}

static bool give_up(const struct parser *parser, const char *why)
{
    jm_sub_flag(parser->file, parser->statement, JM_RULE_NOT_EVALUATED,
                "jm cannot work out this statement's jobs, since %s", why);
    return false;
}

/* Cut *HEAD at its keyword, and return what follows that. */
static struct jm_str split_at_keyword(struct parser *parser, struct jm_str *head)
{
    static const char *const keywords[] = {[IN] = "in", [FROM] = "from", [MATCHING] = "matching"};

    for (struct jm_str rest = *head, item; take_item(&rest, &item);) {
        struct jm_str word = jm_str_before(jm_str_before(item, '('), '[');

        for (parser->manner = IN; parser->manner < ALONE; parser->manner++) {
            if (jm_str_is_nocase(word, keywords[parser->manner])) {
                rest = jm_str_range(jm_str_end(word), jm_str_end(*head));
                *head = jm_str_range(head->p, word.p);
                return jm_str_trim(rest);
            }
        }
    }
    parser->manner = ALONE;
    return (struct jm_str){0};
}

static void add_variable(struct parser *parser, struct jm_str name)
{
    struct jm_sub_statement *variable = &parser->queue->variables[parser->queue->variable_count++];
    struct jm_sub_macro *macro = jm_sub_macro(parser->file, name);

    *variable = (struct jm_sub_statement){.span = parser->statement->span, .is_item = true};
    jm_sub_assign(parser->file, variable, macro);
    macro->now = variable->previous;
    macro->is_used = true;
}

static bool parse_head(struct parser *parser, struct jm_str head)
{
    struct jm_str count = {head.p, 0}, name;
    size_t most = 1;

    while (count.n < head.n &&
           (parser->manner == ALONE || !(jm_is_letter(head.p[count.n]) || head.p[count.n] == '_')))
        count.n++;
    struct jm_str names = jm_str_after(head, count.n);
    for (struct jm_str rest = names; take_item(&rest, &name);)
        most++;
    if (most > JM_MAX_STATEMENTS)
        return refuse(parser, "it has too many variables");
    parser->queue->variables =
        jm_arena_array(parser->file->source.arena, most, sizeof *parser->queue->variables);
    while (take_item(&names, &name))
        add_variable(parser, name);
    if (parser->manner != ALONE && !parser->queue->variable_count)
        add_variable(parser, jm_str_of("Item"));
    if (jm_str_chr(head, '$'))
        return give_up(parser, "only condor_submit knows their number");
    parser->queue->count = jm_str_trim(count).n ? jm_sub_integer(count) : 1;
    if (jm_str_chr(count, '#'))
        return refuse(parser, "a comment needs a line of its own");
    return parser->queue->count >= 0 ||
           refuse(parser, "its count must be a whole number, 0 or more");
}

static void add_item(struct parser *parser, struct jm_str item)
{
    struct jm_arena *arena = parser->file->source.arena;

    if (parser->queue->items.count <= JM_MAX_SET_JOBS)
        jm_list_add(&parser->queue->items, arena, jm_arena_copy(arena, item));
}

static void add_line(struct parser *parser, struct jm_str line)
{
    line = jm_str_trim(line);
    if (parser->manner == FROM && line.n)
        add_item(parser, line);
    for (struct jm_str item; parser->manner != FROM && take_item(&line, &item);)
        add_item(parser, item);
}

/* LIST follows a parenthesis, and may go on in the lines of *REST. */
static bool parse_list(struct parser *parser, struct jm_str list, struct jm_str *rest)
{
    bool is_closed = jm_str_ends(list, ")");

    add_line(parser, (struct jm_str){list.p, list.n - is_closed});
    for (struct jm_str line; !is_closed && jm_jobfile_line(rest, &line);) {
        line = jm_str_trim(line);
        is_closed = jm_str_starts(line, ")");
        if (is_closed || jm_str_starts(line, "#"))
            continue;
        jm_sub_mark_used(parser->file, line);
        add_line(parser, line);
    }
    return is_closed || refuse(parser, "no line that begins with ) ends its list");
}

static bool read_items(struct parser *parser, struct jm_str path)
{
    struct jm_sub_file *file = parser->file;
    size_t odd = 0;

    if (jm_str_ends(path, "|"))
        return give_up(parser, "the file runs a command, which jm never does");
    if (jm_str_chr(path, '$') || jm_str_is(path, "-"))
        return give_up(parser, "only condor_submit has its list");
    struct jm_str text =
        jm_sub_read_named(file, parser->statement, jm_arena_copy(file->source.arena, path));
    jm_sub_mark_used(file, text);
    for (struct jm_str rest = text, line; jm_jobfile_line(&rest, &line);) {
        line = jm_str_trim(line);
        add_item(parser, line);
        if (!odd && (!line.n || line.p[0] == '#'))
            odd = parser->queue->items.count;
    }
    if (odd)
        jm_sub_flag(file, parser->statement, JM_RULE_QUEUE_ITEMS,
                    "line %zu of '%s' is blank or a comment, and still makes a job", odd,
                    jm_brief(path, file->source.arena));
    return text.p;
}

/* Replace the items, which are patterns, by what they match. */
static void match_items(struct parser *parser, bool files, bool directories)
{
    struct jm_list patterns = parser->queue->items;
    struct jm_map seen = {0};

    parser->queue->items = (struct jm_list){0};
    for (size_t i = 0; i < patterns.count; i++) {
        glob_t found = {0};

        glob(patterns.items[i], GLOB_MARK, NULL, &found);
        for (size_t k = 0; k < found.gl_pathc; k++) {
            struct jm_str path = jm_str_of(found.gl_pathv[k]);
            void **slot = jm_map_slot(&seen, parser->file->source.arena, path);

            if (!*slot && (jm_str_ends(path, "/") ? directories : files))
                add_item(parser, path);
            *slot = parser;
        }
        globfree(&found);
    }
}

/* One bound of a slice of COUNT items, as in Python. */
static size_t bound(struct jm_str text, size_t count, size_t otherwise)
{
    int64_t index;

    if (!jm_str_int(jm_str_trim(text), &index))
        return otherwise;
    return (size_t)JM_MIN(JM_MAX(index < 0 ? index + (int64_t)count : index, 0), (int64_t)count);
}

static void apply_slice(struct jm_sub_queue *queue, struct jm_str slice)
{
    struct jm_str from = {0}, to = {0};
    size_t count = queue->items.count;

    jm_str_cut(&slice, ':', &from);
    jm_str_cut(&slice, ':', &to);
    size_t end = bound(to, count, count);
    queue->first_item = bound(from, count, 0);
    queue->item_step = bound(slice, count, 1);
    if (!queue->item_step)
        queue->item_step = 1;
    if (end > queue->first_item)
        queue->item_count = (end - queue->first_item - 1) / queue->item_step + 1;
}

/* Take WORD off *TAIL, if that begins with it. */
static bool take_word(struct jm_str *tail, const char *word)
{
    struct jm_str rest = *tail, first;

    if (!jm_str_word(&rest, &first) || !jm_str_is_nocase(first, word))
        return false;
    *tail = jm_str_trim(rest);
    return true;
}

static bool parse_items(struct parser *parser, struct jm_str tail, struct jm_str *rest)
{
    bool only_files = parser->manner == MATCHING && take_word(&tail, "files");
    bool only_directories = parser->manner == MATCHING && take_word(&tail, "dirs");
    struct jm_str slice = {0};
    bool is_read = true;

    if (jm_str_starts(tail, "[") && jm_str_chr(jm_str_before(tail, ']'), ':')) {
        jm_str_cut(&tail, ']', &slice);
        slice = jm_str_after(slice, 1);
        tail = jm_str_trim(tail);
    }
    if (!tail.n)
        return refuse(parser, "it names no items");
    if (tail.p[0] == '(')
        is_read = parse_list(parser, jm_str_after(tail, 1), rest);
    else if (parser->manner == FROM)
        is_read = read_items(parser, tail);
    else
        add_line(parser, tail);
    if (parser->manner == MATCHING && jm_str_chr(tail, '$'))
        return give_up(parser, "only condor_submit knows its pattern");
    if (parser->manner == MATCHING)
        match_items(parser, !only_directories, !only_files);
    apply_slice(parser->queue, slice);
    return is_read;
}

void jm_sub_parse_queue(struct jm_sub_file *file, struct jm_sub_statement *statement,
                        struct jm_str *rest)
{
    struct jm_sub_queue *queue = jm_arena_array(file->source.arena, 1, sizeof *queue);
    struct parser parser = {file, statement, queue};
    struct jm_str head = jm_str_of(jm_sub_expand(file, statement, file->source.arena));
    struct jm_str tail = split_at_keyword(&parser, &head);
    bool is_sound = parse_head(&parser, head);

    statement->queue = queue;
    if (parser.manner == ALONE)
        queue->item_count = 1;
    else
        is_sound &= parse_items(&parser, tail, rest);
    int64_t jobs = jm_product(queue->count, (int64_t)queue->item_count);
    if (!is_sound) {
        queue->count = 0;
    } else if (jobs == JM_UNSET || jobs > JM_MAX_SET_JOBS - file->jobs ||
               queue->items.count > JM_MAX_SET_JOBS) {
        jm_sub_flag(file, statement, JM_RULE_FILE_LIMIT,
                    "the file queues more than the limit of %d jobs", JM_MAX_SET_JOBS);
        file->is_broken = true;
    } else if (!queue->item_count) {
        jm_sub_flag(file, statement, JM_RULE_QUEUE_ITEMS, "%s, so this statement queues no job",
                    parser.manner == MATCHING ? "nothing here matches" : "there is no item");
    } else {
        file->jobs += jobs;
    }
}

void jm_sub_bind_item(const struct jm_sub_queue *queue, size_t row)
{
    struct jm_str rest = jm_str_of(queue->variable_count ? queue->items.items[row] : "");

    for (size_t i = 0; i < queue->variable_count; i++) {
        struct jm_str *text = &queue->variables[i].text;

        *text = rest; /* the last takes all that is left */
        for (size_t n = 0; i + 1 < queue->variable_count && n < text->n; n++)
            if (is_separator(text->p[n]))
                text->n = n;
        rest = jm_str_trim(jm_str_after(rest, text->n));
        rest = jm_str_trim(jm_str_after(rest, jm_str_starts(rest, ",")));
    }
}
