#include "script/file.h"

#define RULE JM_DEFINE_RULE
#include "script/rules.def"
#undef RULE

const struct jm_rule *const jm_script_rules[] = {
#define RULE JM_LIST_RULE
#include "script/rules.def"
    NULL,
};

enum { MOST_SEARCHES = 1000, LONG_NAME = 9, MOST_LINES_PASSED = 20 };

bool jm_jobfile_take(struct jm_reader *reader, struct jm_source *source, struct jm_str *body)
{
    struct jm_input *in = reader->in;

    if (reader->count)
        return false;
    while (jm_input_more(in, JM_MAX_ITEM_BYTES, "file"))
        continue;
    if (in->broken)
        return false;
    *body = jm_input_pending(in);
    *source = (struct jm_source){&reader->arena, *body, in->line + 1, body->p, reader->literal};
    jm_input_take_until(in, jm_str_end(*body));
    reader->count++;
    if (jm_str_starts(*body, JM_BOM)) {
        struct jm_str mark = {body->p, strlen(JM_BOM)};

        jm_finding_fix(
            jm_flag(
                source, JM_RULE_LEADING_BOM, mark,
                "the file begins with an invisible byte-order mark, which breaks its first line"),
            mark, "")
            ->help = "save the file as UTF-8 without BOM";
        *body = jm_str_after(*body, mark.n);
    }
    return true;
}

const char *jm_jobfile_path(const struct jm_reader *reader)
{
    return strcmp(reader->in->name, "<stdin>") == 0 ? NULL : reader->in->name;
}

bool jm_jobfile_line(struct jm_str *rest, struct jm_str *line)
{
    size_t n = 0;

    if (!rest->n)
        return false;
    while (n < rest->n && rest->p[n] != '\n' && rest->p[n] != '\r')
        n++;
    *line = (struct jm_str){rest->p, n};
    *rest = jm_str_after(*rest, n);
    *rest = jm_str_after(*rest, jm_str_starts(*rest, "\r\n") ? 2 : JM_MIN(rest->n, 1));
    return true;
}

static bool is_lint_comment(struct jm_str line)
{
    return jm_str_starts(line, "#") && jm_str_starts(jm_str_trim(jm_str_after(line, 1)), "jm-lint");
}

void jm_jobfile_read_comment(struct jm_source *source, struct jm_str line, struct jm_str rest)
{
    struct jm_str comment = jm_str_trim(line);

    if (!is_lint_comment(comment))
        return;
    for (int passed = 0; passed < MOST_LINES_PASSED && jm_jobfile_line(&rest, &line); passed++) {
        struct jm_str text = jm_str_trim(line);

        if (text.n && !is_lint_comment(text))
            break;
    }
    jm_source_read_comment(source, comment, jm_str_end(line), NULL);
}

bool jm_jobfile_is_replaced(const struct jm_reader *reader, const char *key)
{
    for (const struct jm_field *field = jm_job_fields; key && reader->patch && field->key; field++)
        if (strcmp(field->key, key) == 0)
            return reader->patch->replaced & jm_field_bit(field->offset);
    return false;
}

void jm_jobfile_weigh_findings(const struct jm_reader *reader, struct jm_source *source,
                               size_t *seen)
{
    for (; *seen < source->finding_count; ++*seen) {
        struct jm_finding *finding = &source->findings[*seen];
        bool is_accepted = finding->effect == JM_SUSPECT && reader->literal;

        if (finding->effect != JM_UNREADABLE &&
            (is_accepted || jm_jobfile_is_replaced(reader, finding->field)))
            finding->effect = JM_HARMLESS;
    }
}

const char *jm_jobfile_nearest(const struct jm_source *source, const struct jm_list *names,
                               struct jm_str typed)
{
    if (typed.n < 3 || source->finding_count > MOST_SEARCHES)
        return NULL;
    return jm_list_within(names, typed, typed.n < LONG_NAME ? 1 : 2);
}

/* The character that closes the expansion which TEXT begins with; else 0. */
static char closer_of(struct jm_str text, bool parentheses)
{
    if (text.p[0] == '`')
        return '`';
    if (jm_str_starts(text, "${"))
        return '}';
    return parentheses && jm_str_starts(text, "$(") ? ')' : '\0';
}

struct jm_str jm_shell_expansion(struct jm_str text, bool parentheses)
{
    for (; text.n > 1; text = jm_str_after(text, 1)) {
        struct jm_str rest = jm_str_after(text, 1);
        char closer = closer_of(text, parentheses);

        if (closer) {
            const char *end = jm_str_chr(rest, closer);
            return end ? jm_str_range(text.p, end + 1) : (struct jm_str){0};
        }
        size_t length = text.p[0] == '$' ? jm_leading_word(rest).n : 0;
        if (length && (parentheses || !jm_str_starts(jm_str_after(rest, length), "(")))
            return (struct jm_str){text.p, length + 1};
    }
    return (struct jm_str){0};
}
