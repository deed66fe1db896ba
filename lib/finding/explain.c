/* The catalogue of rules, printed. */
#include "base/out.h"
#include "finding/report.h"
#include "record/write.h"

static const struct {
    const char *name, *meaning;
} effects[JM_EFFECT_COUNT] = {
    [JM_REPAIRED] =
        {"repaired",
         "--fix corrects this. jm's other tools read the file as if it were corrected."},
    [JM_AVOIDED] = {"avoided", "This does no harm to a job that jm-submit sends."},
    [JM_UNMATCHED] = {"unmatched", "jm-match says that such a job fits nowhere."},
    [JM_GARBLED] = {"garbled", "jm-submit does not send such a job to the grid."},
    [JM_DOOMED] = {"doomed", "If it is an error, jm-submit does not send the job to the grid."},
    [JM_REFUSED] = {"refused", "If it is an error, jm-match says refused, and jm-submit does not "
                               "send the job to the grid."},
    [JM_SUSPECT] = {"suspect", "jm's tools refuse such a job, unless the rule is switched off."},
    [JM_INVALID] = {"invalid", "The scheduler refuses such a file. So do jm's tools, unless the "
                               "rule is switched off."},
    [JM_UNREADABLE] = {"unreadable",
                       "jm's tools refuse such a job, even if the rule is switched off."},
};

const char *jm_effect_name(enum jm_effect effect)
{
    return effects[effect].name;
}

static void add_record(const struct jm_rule *rule)
{
    jm_record_begin(&jm_out, "rule");
    jm_record_text(&jm_out, "rule", rule->id);
    jm_record_text(&jm_out, "severity", jm_severity_names[rule->severity]);
    jm_record_text(&jm_out, "effect", jm_effect_name(rule->effect));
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
    if (rule->effect) {
        jm_buf_putc(&jm_out, '\n');
        jm_buf_wrapped(&jm_out, effects[rule->effect].meaning, 0);
    }
    title.n = 0;
    jm_buf_printf(&title, "Wrong%s%s:", *rule->options ? " with " : "", rule->options);
    add_example(jm_buf_cstr(&title), rule->bad, JM_RED, color);
    add_example("Right:", rule->good, JM_GREEN, color);
    jm_buf_release(&title);
}

void jm_explain_rule(const struct jm_rule *rule, const struct jm_output *output)
{
    if (output->format == JM_FORMAT_JSON)
        add_record(rule);
    else
        explain(rule, output->color);
}

void jm_list_rules(const struct jm_rule *const *rules, const struct jm_output *output)
{
    for (; *rules; rules++) {
        const struct jm_rule *rule = *rules;
        char letter = "NWE"[rule->severity];

        if (output->format == JM_FORMAT_JSON)
            add_record(rule);
        else
            jm_buf_printf(&jm_out, "%-22s %c  %s\n", rule->id, letter, rule->summary);
    }
}
