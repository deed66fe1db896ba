/* Finding a set's sequences, and checking them before any job is made. */
#include <math.h>

#include "jdl/document.h"
#include "jdl/set.h"
#include "jdl/value.h"

/* Each is stepped through to its end before the first job is made. */
enum { MOST_PROGRESSIONS = 1000 };

JM_PRINTF(3, 4)
static struct jm_finding *refuse(struct jm_set *set, struct jm_str span, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    const char *message = jm_arena_vprintf(set->jdl->arena, format, args);
    va_end(args);
    set->count = 0;
    return jm_jdl_flag(set->jdl, JM_RULE_PARAMETER_SET, span, "%s", message);
}

static struct jm_sequence *sequence_of(struct jm_set *set, const struct jm_statement *statement)
{
    struct jm_str name = statement->name, prefix;

    jm_str_cut(&name, '.', &prefix);
    void **slot = jm_map_slot(&set->by_name, set->jdl->arena, name);
    if (!*slot) {
        struct jm_sequence *sequence = jm_arena_alloc(set->jdl->arena, sizeof *sequence);
        *sequence =
            (struct jm_sequence){.whole = {1, 0, 1}, .real = {1, 0, 1}, .next = set->sequences};
        *slot = set->sequences = sequence;
    }
    return *slot;
}

/* Here DIRAC takes only braces for a list, and not "a", "b". */
static bool is_list(const struct jm_value *value)
{
    return value->kind == JM_BRACED && jm_str_starts(value->span, "{");
}

static void read_count(struct jm_set *set, const struct jm_statement *statement)
{
    const struct jm_value *value = &statement->value;
    int64_t count =
        is_list(value) ? (int64_t)value->count : jm_statement_integer(set->jdl, statement);

    set->count = (size_t)count;
    if (count == JM_UNSET)
        refuse(set, value->span, "Parameters must be a number of jobs, or a list in braces");
    else if (count < 1)
        refuse(set, value->span, "a parametric set needs at least one job");
    else if (count > JM_MAX_SET_JOBS)
        refuse(set, value->span, "%" PRId64 " jobs are more than the limit of %d for one set",
               count, JM_MAX_SET_JOBS);
}

static void read_list(struct jm_set *set, const struct jm_statement *statement)
{
    const char *name = jm_jdl_brief(set->jdl, statement->name);
    struct jm_sequence *sequence = sequence_of(set, statement);

    if (!is_list(&statement->value)) {
        if (statement != set->jdl->known[JM_ATTR_Parameters])
            refuse(set, statement->value.span, "%s must be a list in braces", name);
    } else if (statement->value.count != set->count) {
        refuse(set, statement->value.span, "%s has %zu values, but the set has %zu jobs", name,
               statement->value.count, set->count);
    } else {
        sequence->list = statement;
    }
}

static void read_term(struct jm_set *set, const struct jm_statement *statement)
{
    struct jm_sequence *sequence = sequence_of(set, statement);
    enum jm_term term = (enum jm_term)(statement->id - JM_ATTR_ParameterStart);
    struct jm_str text = jm_str_trim(statement->value.text);

    sequence->terms[term] = statement;
    if (jm_jdl_integer(text, &sequence->whole[term]))
        sequence->real[term] = (double)sequence->whole[term];
    else if (jm_str_double(text, &sequence->real[term]))
        sequence->is_real = true;
    else
        refuse(set, statement->value.span, "%s must be a number",
               jm_jdl_brief(set->jdl, statement->name));
}

static bool overflows(const struct jm_sequence *sequence, size_t count)
{
    int64_t whole = sequence->whole[JM_START];
    double real = sequence->real[JM_START];

    for (size_t i = 1; i < count; i++) {
        if (sequence->is_real) {
            real = real * sequence->real[JM_FACTOR] + sequence->real[JM_STEP];
            if (!isfinite(real))
                return true;
        } else if (__builtin_mul_overflow(whole, sequence->whole[JM_FACTOR], &whole) ||
                   __builtin_add_overflow(whole, sequence->whole[JM_STEP], &whole)) {
            return true;
        }
    }
    return false;
}

static void check_progressions(struct jm_set *set, struct jm_str span)
{
    int count = 0;

    for (const struct jm_sequence *each = set->sequences; each && set->count; each = each->next) {
        if (each->list)
            continue;
        if (++count > MOST_PROGRESSIONS)
            refuse(set, span, "more numeric sequences than the limit of %d", MOST_PROGRESSIONS);
        else if (overflows(each, set->count))
            refuse(set, span, "the values grow too large before the last job");
    }
}

static bool describes_set(const struct jm_statement *statement)
{
    return statement->id >= JM_ATTR_Parameters && statement->id <= JM_ATTR_ParameterFactor &&
           !statement->superseded;
}

static void flag_missing_count(struct jm_set *set, const struct jm_statement *list)
{
    struct jm_jdl *jdl = set->jdl;
    const char *count = jm_arena_printf(jdl->arena, "Parameters = %zu; ", list->value.count);
    struct jm_finding *finding = refuse(set, list->name, "%s needs a plain Parameters beside it",
                                        jm_jdl_brief(jdl, list->name));

    if (list->value.count)
        jm_finding_guess(finding, (struct jm_str){list->name.p, 0}, count)->help =
            jm_arena_printf(jdl->arena, "add Parameters = %zu;", list->value.count);
}

void jm_set_plan(struct jm_set *set, struct jm_jdl *jdl)
{
    const struct jm_statement *count = jdl->known[JM_ATTR_Parameters];

    *set = (struct jm_set){.jdl = jdl, .parametric = count != NULL, .count = 1};
    if (count && count->faulty)
        set->count = 0;
    else if (count)
        read_count(set, count);
    for (size_t i = 0; i < jdl->count && set->count; i++) {
        const struct jm_statement *statement = &jdl->statements[i];
        if (!describes_set(statement) || (!count && statement->id != JM_ATTR_Parameters))
            continue;
        if (statement->faulty)
            set->count = 0;
        else if (!count)
            flag_missing_count(set, statement);
        else if (statement->id == JM_ATTR_Parameters)
            read_list(set, statement);
        else
            read_term(set, statement);
    }
    if (count && set->count)
        check_progressions(set, count->value.span);
}
