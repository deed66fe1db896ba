/* Advice as text for people, and as keys of a record. */
#include "base/term.h"
#include "match/pool.h"
#include "record/write.h"

const char *jm_advice_lines(const struct jm_advice *advice, const char *joint)
{
    struct jm_list lines = {0};

    for (size_t i = 0; i < advice->count; i++)
        jm_list_add(&lines, advice->arena, advice->changes[i].line);
    return lines.count ? jm_list_join(&lines, advice->arena, joint) : NULL;
}

/* The whole command of ADVICE; NULL if it has none. */
static const char *command_of(const struct jm_advice *advice)
{
    if (!advice->command || !advice->count)
        return advice->command;
    return jm_arena_printf(advice->arena, "%s %s", advice->command, jm_advice_lines(advice, " "));
}

void jm_advice_write(struct jm_buf *buf, const struct jm_advice *advice, const char *lead,
                     bool color)
{
    const char *where = NULL;

    if (advice->count) {
        jm_buf_puts(buf, "  ");
        jm_buf_wrapped(buf, lead, 2);
    }
    if (advice->command) {
        jm_buf_puts(buf, "      ");
        jm_buf_colored(buf, command_of(advice), JM_CYAN, color);
        jm_buf_putc(buf, '\n');
    }
    for (size_t i = 0; !advice->command && i < advice->count; i++) {
        const struct jm_change *c = &advice->changes[i];
        if (c->where && !(where && strcmp(where, c->where) == 0)) {
            jm_buf_puts(buf, "    ");
            jm_buf_colored(buf, where = c->where, JM_DIM, color);
            jm_buf_putc(buf, '\n');
        }
        jm_buf_puts(buf, "      ");
        jm_buf_colored(buf, c->line, JM_CYAN, color);
        jm_buf_putc(buf, '\n');
    }
    if (advice->remark) {
        size_t indent = advice->count ? 4 : 2;
        jm_buf_repeat(buf, " ", indent);
        jm_buf_wrapped(buf, advice->remark, indent);
    }
}

static void write_changes(struct jm_buf *buf, const struct jm_advice *advice)
{
    jm_items_begin(buf, "changes");
    for (size_t i = 0; i < advice->count; i++) {
        const struct jm_change *c = &advice->changes[i];
        jm_item_begin(buf, "name", c->name);
        if (c->value)
            jm_record_text(buf, "value", c->value);
        else
            jm_record_nested(buf, "value", json_null());
        jm_record_text(buf, "line", c->line);
        jm_record_text(buf, "where", c->where);
        jm_buf_putc(buf, '}');
    }
    jm_buf_putc(buf, ']');
}

void jm_advice_write_key(struct jm_buf *buf, const struct jm_advice *advice)
{
    jm_items_begin(buf, "advice");
    for (; advice; advice = advice->next) {
        jm_item_begin(buf, "to", advice->to_job ? "job" : "resource");
        jm_record_text(buf, "resource", advice->resource);
        write_changes(buf, advice);
        jm_record_text(buf, "command", command_of(advice));
        jm_record_text(buf, "remark", advice->remark);
        jm_buf_putc(buf, '}');
    }
    jm_buf_putc(buf, ']');
}
