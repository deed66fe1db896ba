/* Reading MinRAM and MaxRAM. jm-jdl(5) has the table that this follows. */
#include "base/units.h"
#include "jdl/document.h"
#include "jdl/job.h"

/* Below this, MaxRAM is surely meant in GB; above JM_LARGEST_GB_TAG, surely in MB. */
enum { LEAST_PLAUSIBLE_MB = 256 };

struct figure {
    const struct jm_statement *statement; /* NULL if it is absent */
    int64_t number;                       /* a bare integer, else JM_UNSET */
    int64_t bytes;                        /* a size with its unit, else JM_UNSET */
    struct jm_str span;                   /* of its value */
};

static struct figure read_figure(struct jm_jdl *jdl, enum jm_attribute_id id)
{
    const struct jm_statement *statement = jm_jdl_get(jdl, id);
    struct figure figure = {statement, jm_statement_integer(jdl, statement), JM_UNSET};
    int64_t bytes;

    if (!statement)
        return figure;
    figure.span = statement->value.span;
    if (figure.number >= 0 && figure.number <= UINT32_MAX)
        return figure;
    bool is_integer = figure.number != JM_UNSET;
    figure.number = JM_UNSET;
    if (jdl->literal)
        return figure;
    if (!jm_size_parse(jm_value_as_text(&statement->value, jdl->arena), 0, &bytes) &&
        bytes / JM_MIB < UINT32_MAX)
        figure.bytes = bytes;
    else if (is_integer && jm_statement_integer(jdl, statement) > 0)
        jm_jdl_flag(jdl, JM_RULE_NOT_INTEGER, statement->value.span, "%s is too large",
                    jm_attributes[id].name);
    else
        jm_flag_not_integer(jdl, statement)->help =
            "write MinRAM in MB, or for DIRAC 8 MaxRAM in GB; a unit, as in \"2.5 GB\", says which";
    return figure;
}

static bool is_sound(const struct figure *figure)
{
    return figure->number != JM_UNSET || figure->bytes != JM_UNSET;
}

/* The figure in bytes, rounded up to whole UNITs; a 0 asks for nothing. */
static int64_t bytes_of(const struct figure *figure, int64_t unit)
{
    int64_t count = figure->bytes != JM_UNSET ? jm_ceil_div(figure->bytes, unit) : figure->number;

    return count > 0 ? count * unit : JM_UNSET;
}

/* Advise, and offer as the fix, that the figure's statement become "NAME = NUMBER". */
static struct jm_finding *rewrite(struct jm_jdl *jdl, struct jm_finding *finding,
                                  const struct figure *figure, const char *name, int64_t bytes,
                                  int64_t unit)
{
    const struct jm_statement *statement = figure->statement;
    int64_t number = jm_ceil_div(JM_MAX(bytes, 0), unit);

    if (unit == JM_GIB && number)
        number = JM_MAX(number, JM_LEAST_GB_TAG);
    finding->help = jm_arena_printf(jdl->arena, "for %s, write %s = %" PRId64 ";",
                                    jm_size_label(number * unit).text, name, number);
    if (jm_str_chr(statement->value.span, '%')) /* it is a parameter's value */
        return finding;
    if (strcmp(name, jm_attributes[statement->id].name) != 0)
        jm_finding_fix(finding, statement->name, name);
    return jm_finding_fix(finding, statement->value.span,
                          jm_arena_printf(jdl->arena, "%" PRId64, number));
}

static struct jm_finding *repair_suffix(struct jm_jdl *jdl, const struct figure *figure,
                                        const char *name, int64_t unit)
{
    struct jm_finding *finding =
        jm_jdl_flag(jdl, JM_RULE_RAM_SUFFIX, figure->span, "%s has a unit, so DIRAC %s",
                    jm_attributes[figure->statement->id].name,
                    unit == JM_GIB ? "8 drops the request" : "9 leaves the job waiting for ever");

    return rewrite(jdl, finding, figure, name, figure->bytes, unit);
}

static void flag_min_ram_on_8(struct jm_jdl *jdl, const struct figure *min,
                              const struct figure *max)
{
    struct jm_finding *finding =
        jm_jdl_flag(jdl, JM_RULE_RAM_UNIT, min->statement->name,
                    "DIRAC 8 ignores MinRAM: its MaxRAM is the need, in GB");
    int64_t need = JM_MAX(bytes_of(min, JM_MIB), bytes_of(max, JM_MIB));

    if (!max->statement) {
        rewrite(jdl, finding, min, "MaxRAM", need, JM_GIB)->unsafe = true;
    } else if (max->number > JM_LARGEST_GB_TAG || max->bytes != JM_UNSET) {
        rewrite(jdl, finding, max, "MaxRAM", need, JM_GIB);
        jm_finding_guess(finding, jm_statement_extent(jdl, min->statement), "");
    } else {
        finding->help = "remove it, and check that MaxRAM is in GB";
    }
}

static void read_as_8(struct jm_jdl *jdl, const struct figure *min, const struct figure *max,
                      struct jm_job *job)
{
    job->memory_bytes = bytes_of(max, JM_GIB);
    if (jdl->literal)
        return;
    if (min->statement) {
        flag_min_ram_on_8(jdl, min, max);
    } else if (job->memory_bytes > JM_LARGEST_GB_TAG * JM_GIB) {
        struct jm_finding *finding = jm_jdl_flag(jdl, JM_RULE_RAM_UNIT, max->span,
                                                 "DIRAC 8 reads this as a need of %" PRId64
                                                 " GB, and no resource offers more than 1024",
                                                 job->memory_bytes / JM_GIB);
        if (max->number != JM_UNSET)
            rewrite(jdl, finding, max, "MaxRAM", max->number * JM_MIB, JM_GIB)->unsafe = true;
    } else if (max->bytes != JM_UNSET) {
        repair_suffix(jdl, max, "MaxRAM", JM_GIB);
        if (job->memory_bytes > 0)
            job->memory_bytes = JM_MAX(job->memory_bytes, JM_LEAST_GB_TAG * JM_GIB);
    }
}

static void read_lone_max_as_9(struct jm_jdl *jdl, const struct figure *max, struct jm_job *job)
{
    struct jm_str span = max->span;
    struct jm_finding *finding;

    if (max->bytes != JM_UNSET) {
        job->memory_bytes = job->memory_limit_bytes;
        job->memory_limit_bytes = JM_UNSET;
        /* Version 8 would ignore the MinRAM that the fix writes. */
        repair_suffix(jdl, max, "MinRAM", JM_MIB)->unsafe = !jdl->version.memory;
    } else if (max->number >= LEAST_PLAUSIBLE_MB) {
        finding = jm_jdl_flag(jdl, JM_RULE_RAM_CEILING, span,
                              "DIRAC 9 neither matches nor enforces MaxRAM, so this job asks for "
                              "no memory");
        rewrite(jdl, finding, max, "MinRAM", max->number * JM_MIB, JM_MIB)->unsafe = true;
    } else if (max->number > 0) {
        finding = jm_jdl_flag(jdl, JM_RULE_RAM_UNIT, span,
                              "DIRAC 9 reads MaxRAM as a ceiling of %" PRId64 " MB, not as a need",
                              max->number);
        rewrite(jdl, finding, max, "MinRAM", max->number * JM_GIB, JM_MIB)->unsafe = true;
    }
}

static void read_as_9(struct jm_jdl *jdl, const struct figure *min, const struct figure *max,
                      struct jm_job *job)
{
    job->memory_bytes = bytes_of(min, JM_MIB);
    job->memory_limit_bytes = bytes_of(max, JM_MIB);
    if (jdl->literal)
        return;
    if (!min->statement) {
        read_lone_max_as_9(jdl, max, job);
        return;
    }
    if (min->bytes != JM_UNSET)
        repair_suffix(jdl, min, "MinRAM", JM_MIB);
    if (max->bytes != JM_UNSET)
        repair_suffix(jdl, max, "MaxRAM", JM_MIB);
    if (job->memory_limit_bytes > 0 && job->memory_bytes > job->memory_limit_bytes)
        jm_jdl_flag(jdl, JM_RULE_RAM_ORDER, max->span,
                    "the ceiling of %" PRId64 " MB is below the need (MinRAM) of %" PRId64 " MB",
                    job->memory_limit_bytes / JM_MIB, job->memory_bytes / JM_MIB);
}

/* Whose rules hold for these figures; 0 if that cannot be told. */
static int choose_version(const struct jm_jdl *jdl, const struct figure *min,
                          const struct figure *max)
{
    if (jdl->version.memory)
        return jdl->version.memory;
    if (jm_jdl_is_from_8(jdl))
        return 8;
    if (min->statement || max->number == JM_UNSET || max->number > JM_LARGEST_GB_TAG)
        return 9;
    return max->number < LEAST_PLAUSIBLE_MB ? 8 : 0;
}

void jm_read_memory(struct jm_jdl *jdl, struct jm_job *job, bool *min_read, bool *max_read)
{
    struct figure min = read_figure(jdl, JM_ATTR_MinRAM), max = read_figure(jdl, JM_ATTR_MaxRAM);
    bool faulty = (min.statement && !is_sound(&min)) || (max.statement && !is_sound(&max));

    if ((!min.statement && !max.statement) || (faulty && !jdl->literal))
        return;
    int version = choose_version(jdl, &min, &max);
    if (version == 8)
        read_as_8(jdl, &min, &max, job);
    else if (version == 9)
        read_as_9(jdl, &min, &max, job);
    else
        jm_jdl_flag(jdl, JM_RULE_RAM_VERSION, max.span,
                    "MaxRAM is a need of %" PRId64 " GB to DIRAC 8, but a ceiling of %" PRId64
                    " MB to DIRAC 9",
                    max.number, max.number)
            ->help = "say which with --dirac 8 or --dirac 9";
    *min_read = version == 9 && is_sound(&min);
    *max_read = is_sound(&max);
}
