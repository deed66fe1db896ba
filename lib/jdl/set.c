#include "jdl/set.h"

/* A statement that has placeholders, and its value as written. */
struct jm_template {
    struct jm_statement *statement;
    struct jm_value written;
};

struct filling {
    struct jm_set *set;
    struct jm_arena *arena;
    struct jm_buf text;
    size_t size;                         /* of all that was filled in for this job */
    const struct jm_value *list_in_text; /* the last that went into the statement at hand */
};

size_t jm_placeholder_length(struct jm_str text)
{
    size_t end = 2;

    if (jm_str_starts(text, "%n") || jm_str_starts(text, "%s"))
        return 2;
    if (!jm_str_starts(text, "%("))
        return 0;
    while (end < text.n && !strchr("()% ", text.p[end]))
        end++;
    return end > 2 && jm_str_starts(jm_str_after(text, end), ")s") ? end + 2 : 0;
}

struct jm_sequence *jm_set_sequence(const struct jm_set *set, struct jm_str placeholder)
{
    struct jm_str name = {placeholder.p + 2, placeholder.n > 2 ? placeholder.n - 4 : 0};

    return placeholder.p[1] == 'n' ? NULL : jm_map_get(&set->by_name, name);
}

/* As Python prints it: the fewest digits that read back exactly. */
static void add_real(struct jm_buf *buf, double value)
{
    char text[32];
    int decimals = 0;

    while (snprintf(text, sizeof text, "%.*e", decimals, value), strtod(text, NULL) != value)
        decimals++;
    int exponent = (int)strtol(strchr(text, 'e') + 1, NULL, 10);
    if (exponent < -4 || exponent >= 16)
        jm_buf_puts(buf, text);
    else
        jm_buf_printf(buf, "%.*f", JM_MAX(1, decimals - exponent), value);
}

/* Inside a string, a value that is a list keeps its braces. */
static void add_value(struct jm_buf *buf, const struct jm_value *value)
{
    jm_buf_add(buf, value->kind == JM_BRACED ? jm_str_of("{") : value->text);
    for (size_t i = 0; i < value->count; i++) {
        jm_buf_puts(buf, i ? "," : "");
        add_value(buf, &value->items[i]);
    }
    jm_buf_puts(buf, value->kind == JM_BRACED ? "}" : "");
}

static struct jm_str take_text(struct filling *filling)
{
    struct jm_str text = {jm_arena_copy(filling->arena, jm_buf_str(&filling->text)),
                          filling->text.n};

    filling->size += text.n;
    filling->text.n = 0;
    return text;
}

static void advance(struct filling *filling, struct jm_sequence *sequence)
{
    size_t index = filling->set->done;

    if (sequence->list) {
        sequence->value = sequence->list->value.items[index];
        return;
    }
    if (sequence->is_real) {
        double *real = sequence->real;
        if (index)
            real[JM_START] = real[JM_START] * real[JM_FACTOR] + real[JM_STEP];
        add_real(&filling->text, real[JM_START]);
    } else {
        int64_t *whole = sequence->whole;
        if (index)
            whole[JM_START] = whole[JM_START] * whole[JM_FACTOR] + whole[JM_STEP];
        jm_buf_int(&filling->text, whole[JM_START]);
    }
    sequence->value = (struct jm_value){.text = take_text(filling)};
}

/* The index is as wide as the last one. */
static void add_index(struct jm_buf *buf, const struct jm_set *set)
{
    for (size_t power = 10; power < set->count; power *= 10)
        if (set->done < power)
            jm_buf_putc(buf, '0');
    jm_buf_int(buf, (int64_t)set->done);
}

static struct jm_str fill_text(struct filling *filling, struct jm_str rest)
{
    struct jm_buf *text = &filling->text;

    for (const char *at;
         (at = jm_str_chr(rest, '%')) && filling->size + text->n <= JM_MAX_ITEM_BYTES;) {
        jm_buf_add(text, jm_str_range(rest.p, at));
        rest = jm_str_range(at, jm_str_end(rest));
        struct jm_str placeholder = {at, jm_placeholder_length(rest)};
        const struct jm_sequence *sequence =
            placeholder.n ? jm_set_sequence(filling->set, placeholder) : NULL;
        if (sequence && sequence->value.kind == JM_BRACED)
            filling->list_in_text = &sequence->value;
        if (sequence) {
            add_value(text, &sequence->value);
        } else if (placeholder.n && at[1] == 'n') {
            add_index(text, filling->set);
        } else {
            jm_buf_putc(text, '%');
            placeholder.n = 1;
        }
        rest = jm_str_after(rest, placeholder.n);
    }
    jm_buf_add(text, rest);
    return take_text(filling);
}

static struct jm_value fill(struct filling *filling, const struct jm_value *written, bool in_list)
{
    struct jm_value value = {.kind = written->kind, .span = written->span};
    bool alone = written->text.n && jm_placeholder_length(written->text) == written->text.n;
    const struct jm_sequence *sequence =
        alone ? jm_set_sequence(filling->set, written->text) : NULL;

    if (sequence && sequence->value.kind == JM_BRACED) {
        filling->size += sequence->value.span.n;
        if (written->kind == JM_UNQUOTED)
            return sequence->value;
        if (in_list)
            jm_jdl_flag(filling->set->jdl, JM_RULE_PARAMETER_SET, written->span,
                        "this parameter is a list, so inside a list it must stand without quotes");
    }
    for (size_t i = 0; i < written->count; i++)
        jm_value_add(&value, fill(filling, &written->items[i], true), filling->arena);
    if (written->kind != JM_BRACED)
        value.text = fill_text(filling, written->text);
    return value;
}

static void find_templates(struct jm_set *set)
{
    struct jm_jdl *jdl = set->jdl;

    for (size_t i = 0; i < jdl->count; i++) {
        struct jm_statement *statement = &jdl->statements[i];
        if (jm_attributes[statement->id].flags & JM_SEQUENCE ||
            !jm_str_chr(statement->value.span, '%'))
            continue;
        set->templates =
            jm_arena_grow(jdl->arena, set->templates, set->template_count, sizeof *set->templates);
        set->templates[set->template_count++] = (struct jm_template){statement, statement->value};
    }
}

static void fill_statement(struct filling *filling, const struct jm_template *template)
{
    struct jm_statement *statement = template->statement;
    const struct jm_value *written = &template->written;

    filling->list_in_text = NULL;
    statement->value = fill(filling, written, false);
    const struct jm_value *list = filling->list_in_text;
    if (statement->id != JM_ATTR_Arguments)
        return;
    statement->holds_list =
        list && !jm_jdl_garbling(statement->id, written->text, JM_IN_TEXT, NULL, NULL).rule;
    if (list && jm_str_chr(list->span, '"')) {
        struct jm_finding *finding = jm_jdl_flag(
            filling->set->jdl, JM_RULE_PARAMETER_SET, written->span,
            "this parameter is a list of quoted items, and DIRAC refuses those in text");
        finding->effect = JM_AVOIDED;
        finding->help = "leave out the quotes inside the list";
    }
}

bool jm_set_next(struct jm_set *set, struct jm_arena *arena)
{
    struct filling filling = {set, arena};
    bool more = set->done < set->count;

    if (more && set->parametric && !set->done)
        find_templates(set);
    for (struct jm_sequence *sequence = set->sequences; more && sequence; sequence = sequence->next)
        advance(&filling, sequence);
    for (size_t i = 0; more && i < set->template_count; i++) {
        struct jm_template *template = &set->templates[i];
        fill_statement(&filling, template);
        more = filling.size <= JM_MAX_ITEM_BYTES;
        if (!more)
            jm_jdl_flag(set->jdl, JM_RULE_PARAMETER_SET, template->written.span,
                        "filled in, this job is larger than the limit of 16 MiB");
    }
    for (size_t i = 0; !more && i < set->template_count; i++)
        set->templates[i].statement->value = set->templates[i].written;
    jm_buf_release(&filling.text);
    set->done += more;
    return more;
}
