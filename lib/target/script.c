#include "target/script.h"

#include "base/digest.h"

int64_t jm_task_index(const struct jm_job *job)
{
    int64_t index;

    return job->array && jm_str_int(jm_leading_number(jm_str_of(job->array)), &index) ? index
                                                                                      : JM_UNSET;
}

static const char *value_of(const struct jm_script_terms *terms, char letter,
                            const struct jm_script_values *values)
{
    for (const struct jm_script_name *pattern = terms->patterns; pattern->name; pattern++) {
        if (*pattern->name != letter)
            continue;
        if (pattern->fixed)
            return pattern->fixed;
        if (pattern->value == JM_VALUE_INDEX && !values->of[JM_VALUE_INDEX])
            return terms->no_index;
        return values->of[pattern->value] ? values->of[pattern->value] : values->of[JM_VALUE_ID];
    }
    return NULL;
}

const char *jm_script_file(const struct jm_script_terms *terms, const char *pattern,
                           const struct jm_script_values *values, struct jm_arena *arena)
{
    enum { WIDEST = 10 };
    struct jm_buf path = {0};

    if (!pattern)
        pattern = values->of[JM_VALUE_INDEX] ? terms->array_output : terms->output;
    if (!pattern)
        return NULL;
    bool is_literal = terms->has_backslash && strchr(pattern, '\\');
    for (const char *c = pattern; *c; c++) {
        if (is_literal) {
            c += *c == '\\' && c[1];
            jm_buf_putc(&path, *c);
            continue;
        }
        struct jm_str digits = jm_leading_number(jm_str_of(*c == '%' ? c + 1 : ""));
        const char *value = *c == '%' ? value_of(terms, *jm_str_end(digits), values) : NULL;
        int64_t width = 0;
        if (!value) {
            jm_buf_putc(&path, *c);
            c += *c == '%' && c[1] == '%';
            continue;
        }
        if (jm_is_digit(*value) && jm_str_int(digits, &width) &&
            (size_t)JM_MIN(width, WIDEST) > strlen(value))
            jm_buf_repeat(&path, "0", (size_t)JM_MIN(width, WIDEST) - strlen(value));
        jm_buf_puts(&path, value);
        c = jm_str_end(digits);
    }
    pattern = jm_arena_copy(arena, jm_buf_str(&path));
    jm_buf_release(&path);
    return pattern;
}

const char *jm_script_array(const struct jm_send *send)
{
    const char *array = send->tasks->job.array;
    struct jm_buf text = {0};

    if (!array)
        return NULL;
    for (size_t first = 0, last = 0; first < send->count; first = ++last) {
        int64_t start = jm_task_index(&send->tasks[first].job);
        while (last + 1 < send->count &&
               jm_task_index(&send->tasks[last + 1].job) == start + (int64_t)(last + 1 - first))
            last++;
        jm_buf_printf(&text, "%s%" PRId64, first ? "," : "", start);
        if (last > first)
            jm_buf_printf(&text, "-%" PRId64, start + (int64_t)(last - first));
    }
    jm_buf_puts(&text, array + strcspn(array, "%"));
    array = jm_arena_copy(send->arena, jm_buf_str(&text));
    jm_buf_release(&text);
    return array;
}

/* All comments at the top are kept, since a system may read more of them than its own directives.
 */
static void add_directives(struct jm_buf *text, const struct jm_script_terms *terms,
                           struct jm_str script)
{
    bool continues = false;

    for (struct jm_str line; jm_str_cut(&script, '\n', &line);) {
        struct jm_str words = jm_str_trim(line);
        bool is_comment = jm_str_starts(words, "#");
        if (terms->ends_at_command && words.n && !is_comment)
            return;
        bool is_wanted =
            terms->ends_at_command
                ? is_comment
                : continues || (is_comment && jm_str_find(words, terms->directive + 1));
        /* A line that goes on a directive must not reach the shell as a command. */
        if (is_wanted && continues)
            text->n -= strlen("\\\n");
        if (is_wanted)
            jm_buf_printf(text, "%.*s\n", JM_STR_ARG(line));
        continues = is_wanted && !terms->ends_at_command && jm_str_ends(line, "\\");
    }
}

const char *jm_script_header(const struct jm_script_terms *terms, const char *path,
                             struct jm_arena *arena)
{
    struct jm_buf script = {0}, comments = {0}, directives = {0};
    const char *word = NULL;

    if (jm_file_read(path, &script) == 0) {
        add_directives(&comments, terms, jm_buf_str(&script));
        for (struct jm_str rest = jm_buf_str(&comments), line; jm_str_cut(&rest, '\n', &line);)
            if (jm_str_find(line, terms->directive + 1))
                jm_buf_add(&directives, line);
        word = jm_arena_strdup(arena, jm_word_for(jm_buf_cstr(&directives)).text);
    }
    jm_buf_release(&script);
    jm_buf_release(&comments);
    jm_buf_release(&directives);
    return word;
}

const char *jm_script_with_directives(const struct jm_target *target, const struct jm_send *send,
                                      const char *wrapper, struct jm_error *err)
{
    const struct jm_job *job = &send->tasks->job;
    struct jm_buf script = {0}, text = {0};

    if (!job->scheduler)
        return wrapper;
    const char *path = target->purpose == JM_TO_SEND
                           ? jm_snapshot_path(target->snapshot, job->script, send->arena)
                           : job->script;
    const char *body = strchr(wrapper, '\n') + 1;
    if (jm_file_read(path, &script) < 0)
        jm_fail_errno(err, "cannot read '%s'", path);
    jm_buf_add(&text, jm_str_range(wrapper, body));
    add_directives(&text, target->type->scripts, jm_buf_str(&script));
    jm_buf_puts(&text, body);
    wrapper = err->status ? NULL : jm_arena_copy(send->arena, jm_buf_str(&text));
    jm_buf_release(&script);
    jm_buf_release(&text);
    return wrapper;
}
