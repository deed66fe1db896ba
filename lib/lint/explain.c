/* The catalogue of rules, printed. */
#include "base/out.h"
#include "lint/report.h"
#include "record/write.h"

static void add_record(const struct jm_rule *rule)
{
    jm_record_begin(&jm_out, "rule");
    jm_record_text(&jm_out, "rule", rule->id);
    jm_record_text(&jm_out, "severity", jm_severity_names[rule->severity]);
    jm_record_text(&jm_out, "summary", rule->summary);
    jm_record_text(&jm_out, "explanation", rule->explanation);
    jm_record_end(&jm_out);
}

static void add_example(const char *title, const char *text, enum jm_color shade, bool color)
{
    struct jm_str rest = jm_str_of(text), line;

    jm_buf_putc(&jm_out, '\n');
    jm_buf_colored(&jm_out, title, shade, color);
    jm_buf_putc(&jm_out, '\n');
    while (jm_str_cut(&rest, '\n', &line)) {
        jm_buf_puts(&jm_out, line.n ? "    " : "");
        if (jm_str_starts(line, JM_BOM)) {
            jm_buf_puts(&jm_out, "\\xef\\xbb\\xbf");
            line = jm_str_after(line, strlen(JM_BOM));
        }
        jm_buf_visible(&jm_out, line);
        jm_buf_putc(&jm_out, '\n');
    }
}

static void explain(const struct jm_rule *rule, bool color)
{
    struct jm_buf title = {0};

    jm_buf_printf(&title, "%s[%s]", jm_severity_names[rule->severity], rule->id);
    jm_buf_colored(&jm_out, jm_buf_cstr(&title), jm_severity_color(rule->severity), color);
    jm_buf_printf(&jm_out, ": %s\n\n", rule->summary);
    jm_buf_wrapped(&jm_out, rule->explanation, 0);
    if (rule->effect == JM_REPAIRED)
        jm_buf_puts(&jm_out,
                    "\n--fix mends this, and jm's other tools read the file as if it had.\n");
    title.n = 0;
    jm_buf_printf(&title, "Wrong%s%s:", *rule->options ? " with " : "", rule->options);
    add_example(jm_buf_cstr(&title), rule->bad, JM_RED, color);
    add_example("Right:", rule->good, JM_GREEN, color);
    jm_buf_release(&title);
}

void jm_explain_rule(enum jm_rule_id rule, const struct jm_output *output)
{
    for (enum jm_rule_id id = 0; id < JM_RULE_COUNT; id++) {
        const struct jm_rule *each = &jm_rules[id];
        if (rule != JM_NO_RULE && rule != id)
            continue;
        if (output->format == JM_FORMAT_JSON)
            add_record(each);
        else if (rule == id)
            explain(each, output->color);
        else
            jm_buf_printf(&jm_out, "%-22s %c  %s\n", each->id,
                          jm_severity_names[each->severity][0] & ~0x20, each->summary);
    }
}
