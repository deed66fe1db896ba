/* Mistakes in the value of one submit command. */
#include "systems/htcondor/submit_file.h"

#include "base/units.h"

/* A disk of fewer KiB than this holds no job. */
enum { FEW_KIB = 1000 };

struct check {
    struct jm_sub_file *file;
    struct jm_sub_statement *statement;
    const struct jm_sub_command *command;
    const char *name;
    struct jm_str value;
    struct jm_arena *scratch;
};

struct jm_finding *jm_sub_flag(struct jm_sub_file *file, struct jm_sub_statement *statement,
                               const struct jm_rule *rule, const char *format, ...)
{
    const struct jm_sub_macro *macro = statement->macro;
    va_list args;

    va_start(args, format);
    struct jm_finding *finding = jm_vflag(&file->source, rule, statement->span, format, args);
    va_end(args);
    finding->field = macro && macro->command ? macro->command->field : NULL;
    statement->is_faulty |= rule->severity == JM_ERROR;
    statement->is_warned |= rule->severity != JM_ERROR;
    return finding;
}

bool jm_sub_is_written(const struct jm_sub_file *file, struct jm_str text)
{
    return (uintptr_t)text.p - (uintptr_t)file->source.text.p < file->source.text.n;
}

/* Give FINDING an edit that makes the value TEXT, if the file has it as it is. */
static void replace_value(const struct check *check, struct jm_finding *finding, const char *text,
                          bool guesses)
{
    struct jm_str written = check->statement->text;

    jm_finding_help(&check->file->source, finding, guesses ? "did you mean %s?" : "write %s", text);
    if (jm_sub_is_written(check->file, written) && jm_str_same(written, check->value))
        jm_finding_fix(finding, written, jm_arena_strdup(check->file->source.arena, text))->unsafe =
            guesses;
}

static struct jm_finding *refuse(const struct check *check, const struct jm_rule *rule,
                                 const char *why)
{
    struct jm_finding *finding =
        jm_sub_flag(check->file, check->statement, rule, "condor_submit refuses '%s' for %s: %s",
                    jm_brief(check->value, check->scratch), check->name, why);

    finding->effect = JM_INVALID;
    return finding;
}

/* The first # after a blank and outside quotes, with all that follows; else {0}. */
static struct jm_str find_comment(struct jm_str text)
{
    bool is_quoted = false;

    for (size_t i = 0; i < text.n; i++) {
        is_quoted ^= text.p[i] == '"';
        if (!is_quoted && i && text.p[i] == '#' && jm_is_space(text.p[i - 1]))
            return jm_str_after(text, i);
    }
    return (struct jm_str){0};
}

/* Flag a comment after the value, and return whether there is one. The fix puts it on the line
 * above. */
static bool check_comment(const struct check *check)
{
    struct jm_sub_statement *statement = check->statement;
    struct jm_source *source = &check->file->source;
    struct jm_str comment = find_comment(statement->text);
    enum jm_sub_kind kind = check->command->kind;
    bool is_text = kind == JM_SUB_TEXT || (kind >= JM_SUB_ARGUMENTS && check->value.p[0] != '"');
    bool is_kept = is_text || kind == JM_SUB_PATH || kind == JM_SUB_FILES;

    if (!comment.n || statement->is_item)
        return false;
    if (statement->is_checked) /* it was flagged for an earlier job */
        return true;
    struct jm_finding *finding =
        jm_sub_flag(check->file, statement, JM_RULE_TRAILING_COMMENT,
                    "a # does not start a comment here, so %s %s",
                    is_kept ? "it becomes part of" : "condor_submit refuses", check->name);
    finding->help = "put the comment on a line of its own";
    finding->effect = is_kept ? JM_SUSPECT : JM_INVALID;
    if (is_text) {
        finding->severity = JM_WARNING;
        finding->effect = JM_HARMLESS;
        statement->is_faulty = false;
    }
    if (jm_sub_is_written(check->file, comment) && !jm_str_chr(statement->text, '\n')) {
        struct jm_str before = jm_str_trim(jm_str_range(statement->span.p, comment.p));
        const char *moved = jm_arena_printf(source->arena, "%.*s%s%.*s", JM_STR_ARG(comment),
                                            jm_source_newline(source), JM_STR_ARG(before));
        jm_finding_fix(finding, jm_str_range(before.p, jm_str_end(comment)), moved)->unsafe =
            is_text;
    }
    return true;
}

/* What stands between the quotes, if VALUE is one string; else {0}. */
static struct jm_str unquoted(struct jm_str value)
{
    if (value.n < 3 || value.p[0] != '"' ||
        jm_str_chr(jm_str_after(value, 1), '"') != jm_str_end(value) - 1)
        return (struct jm_str){0};
    return (struct jm_str){value.p + 1, value.n - 2};
}

static void check_path(const struct check *check)
{
    struct jm_str inner = unquoted(check->value),
                  unexpanded = jm_shell_expansion(check->value, false);

    if (!unexpanded.n && jm_str_starts(check->value, "~"))
        unexpanded = (struct jm_str){check->value.p, 1};
    if (inner.n)
        replace_value(check,
                      jm_sub_flag(check->file, check->statement, JM_RULE_SUBMIT_QUOTES,
                                  "the quotes become part of the file's name"),
                      jm_arena_copy(check->scratch, inner), false);
    else if (unexpanded.n)
        jm_sub_flag(check->file, check->statement, JM_RULE_UNEXPANDED,
                    "no shell reads a submit file, so '%s' stays in the name",
                    jm_brief(unexpanded, check->scratch))
            ->help = "a macro is $(NAME), and a variable of the environment $ENV(NAME)";
}

static void check_choice(const struct check *check)
{
    struct jm_list choices = {0};

    jm_list_split(&choices, check->scratch, jm_str_of(check->command->choices));
    if (!jm_list_has_nocase(&choices, check->value.p) && !jm_is_digit(check->value.p[0]))
        jm_finding_help(&check->file->source,
                        refuse(check, JM_RULE_OPTION_VALUE, "it is not one of the allowed values"),
                        "%s", jm_list_hint(&choices, check->scratch, check->value.p));
}

/* The job's own attributes are written as RequestCpus or Owner are. */
static bool is_bare_word(struct jm_str value)
{
    static const char *known[] = {"true", "false",  "undefined", "error", "Owner", "User",
                                  "Cpus", "Memory", "Disk",      "Cmd",   "Iwd",   "QDate"};

    if (jm_leading_word(value).n < value.n || !jm_is_letter(value.p[0]))
        return false;
    for (size_t i = 1; i < value.n; i++)
        if (value.p[i - 1] >= 'a' && value.p[i] >= 'A' && value.p[i] <= 'Z')
            return false;
    return !jm_list_has_nocase(&(struct jm_list){known, JM_LENGTH(known)}, value.p);
}

static void check_expression(const struct check *check)
{
    const char *why = jm_sub_expression_fault(check->value);
    bool is_attribute = check->command->kind == JM_SUB_ATTRIBUTE;

    if (why) {
        refuse(check, JM_RULE_OPTION_VALUE, why)->help =
            is_attribute ? "text needs double quotes" : NULL;
        return;
    }
    if (check->command->kind == JM_SUB_EXPRESSION || check->statement->is_warned ||
        !is_bare_word(check->value) ||
        jm_map_get(&check->file->macros,
                   jm_str_of(jm_arena_printf(check->scratch, "MY.%s", check->value.p))))
        return;
    struct jm_finding *finding =
        jm_sub_flag(check->file, check->statement, JM_RULE_BARE_WORD,
                    "without quotes, %s is the name of an attribute, and not %s",
                    jm_brief(check->value, check->scratch), is_attribute ? "text" : "a number");
    if (is_attribute)
        replace_value(check, finding, jm_arena_printf(check->scratch, "\"%s\"", check->value.p),
                      true);
}

static void check_bare_size(const struct check *check, bool is_disk)
{
    int64_t number;

    if (check->statement->is_warned || !jm_str_int(check->value, &number) || number <= 0 ||
        number >= (is_disk ? FEW_KIB : JM_FEW_MEGABYTES))
        return;
    replace_value(check,
                  jm_sub_flag(check->file, check->statement, JM_RULE_BARE_SIZE,
                              "with no unit, %s asks for only %" PRId64 " %s", check->name, number,
                              is_disk ? "KiB" : "MiB"),
                  jm_arena_printf(check->scratch, "%" PRId64 "%s", number,
                                  number < JM_FEW_MEGABYTES ? "GB" : "MB"),
                  true);
}

static void refuse_unit(const struct check *check, int64_t bytes)
{
    struct jm_finding *finding = refuse(check, JM_RULE_OPTION_VALUE, "the units are K, M, G and T");
    struct jm_label mended = jm_size_option(bytes);

    if (jm_sub_size(jm_str_of(mended.text), JM_KIB) == bytes)
        replace_value(check, finding, mended.text, false);
}

static void check_amount(const struct check *check)
{
    enum jm_sub_kind kind = check->command->kind;
    bool is_size = kind == JM_SUB_MIB || kind == JM_SUB_KIB;
    struct jm_str inner = unquoted(check->value);
    int64_t amount;

    if (is_size && jm_sub_size(check->value, JM_KIB) != JM_UNSET)
        check_bare_size(check, kind == JM_SUB_KIB);
    else if (inner.n && jm_is_digit(inner.p[0]))
        replace_value(check,
                      jm_sub_flag(check->file, check->statement, JM_RULE_SUBMIT_QUOTES,
                                  "in quotes, %s is text, not a number", check->name),
                      jm_arena_copy(check->scratch, inner), false);
    else if (is_size && !jm_size_parse(check->value, 0, &amount))
        refuse_unit(check, amount);
    else if (kind == JM_SUB_SECONDS && jm_sub_integer(check->value) == JM_UNSET &&
             !jm_duration_parse(check->value, &amount))
        replace_value(check, refuse(check, JM_RULE_OPTION_VALUE, "it takes seconds, with no unit"),
                      jm_arena_printf(check->scratch, "%" PRId64, amount), false);
    else
        check_expression(check);
}

/* Whether a blank in TEXT is followed by NAME=. */
static bool has_second_variable(struct jm_str text)
{
    struct jm_str word;

    jm_str_word(&text, &word);
    while (jm_str_word(&text, &word)) {
        size_t length = jm_leading_word(word).n;

        if (length && length < word.n && word.p[length] == '=')
            return true;
    }
    return false;
}

static void check_words(const struct check *check)
{
    struct jm_list words = {0};
    const char *why = jm_sub_words(check->value, check->command->kind, &words, check->scratch);
    bool is_quoted = check->value.p[0] == '"';

    if (why) {
        refuse(check, JM_RULE_SUBMIT_QUOTES, why)->help =
            "put double quotes around the whole value, and single quotes around a word with spaces";
        return;
    }
    if (check->command->kind == JM_SUB_ARGUMENTS)
        return;
    for (size_t i = 0; i < words.count && !check->statement->is_faulty; i++) {
        if (is_quoted && !strpbrk(words.items[i], "=$"))
            refuse(check, JM_RULE_OPTION_VALUE, "each word must be NAME=VALUE");
        else if (!is_quoted && has_second_variable(jm_str_of(words.items[i])))
            jm_sub_flag(check->file, check->statement, JM_RULE_SUBMIT_QUOTES,
                        "without double quotes, a space does not separate variables")
                ->help = "write environment = \"A=1 B=2\"";
    }
}

void jm_sub_check_value(struct jm_sub_file *file, const struct jm_sub_macro *macro,
                        struct jm_arena *scratch)
{
    struct check check = {file,   macro->now, macro->command, macro->name, jm_str_of(macro->value),
                          scratch};
    enum jm_sub_kind kind = macro->command->kind;
    bool is_known = !jm_str_chr(check.value, '$');

    if (check_comment(&check))
        return;
    if (kind == JM_SUB_PATH || kind == JM_SUB_FILES)
        check_path(&check);
    else if (kind == JM_SUB_ARGUMENTS || kind == JM_SUB_ENVIRONMENT)
        check_words(&check);
    else if (is_known && kind == JM_SUB_CHOICE)
        check_choice(&check);
    else if (is_known && (kind == JM_SUB_EXPRESSION || kind == JM_SUB_ATTRIBUTE))
        check_expression(&check);
    else if (is_known && kind != JM_SUB_TEXT)
        check_amount(&check);
}
