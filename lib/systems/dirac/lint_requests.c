/* Processors, memory and tags: valid requests that do not ask for what they seem to. */
#include "base/units.h"
#include "jdl/job.h"
#include "jdl/value.h"
#include "systems/dirac/lint.h"

enum { LEAST_PLAUSIBLE_NEED_MB = 100 };

static void check_processors(struct jm_jdl_lint *lint)
{
    const struct jm_statement *min = jm_lint_get(lint, JM_ATTR_MinNumberOfProcessors);
    const struct jm_statement *max = jm_lint_get(lint, JM_ATTR_MaxNumberOfProcessors);
    struct jm_jdl *jdl = lint->jdl;

    if (jdl->known[JM_ATTR_NumberOfProcessors]) {
        /* DIRAC's own API repeats the number as a bound. */
        const struct jm_statement *other =
            min && jm_statement_integer(jdl, min) != lint->job.cpus ? min : max;
        if (other && jm_statement_integer(jdl, other) != lint->job.cpus)
            jm_jdl_flag(jdl, JM_RULE_PROCESSORS, other->name,
                        "DIRAC ignores this, since NumberOfProcessors is given");
        return;
    }
    if (max && !jdl->known[JM_ATTR_MinNumberOfProcessors] && lint->job.max_cpus > 1)
        jm_jdl_flag(jdl, JM_RULE_PROCESSORS, max->name,
                    "a maximum alone asks for nothing, so the job may get one core")
            ->help = "write NumberOfProcessors, or add MinNumberOfProcessors";
    else if (min && lint->job.cpus == 1 && lint->job.max_cpus == JM_NO_CPU_BOUND)
        jm_jdl_flag(jdl, JM_RULE_PROCESSORS, min->name,
                    "with no maximum, even a minimum of 1 keeps the job out of single-core slots")
            ->help = "for one core, remove the statement";
}

/* The reader has flagged impossible figures. These are possible, but probably not meant. */
static void check_memory(struct jm_jdl_lint *lint)
{
    const struct jm_statement *max = jm_lint_get(lint, JM_ATTR_MaxRAM);
    const struct jm_statement *memory = jm_lint_get(lint, JM_ATTR_Memory);
    struct jm_jdl *jdl = lint->jdl;
    const struct jm_statement *min = jm_lint_get(lint, JM_ATTR_MinRAM);
    int64_t gb = jm_statement_integer(jdl, max), need = jm_statement_integer(jdl, min);

    if (memory && jm_job_largest_memory(&lint->job) == JM_UNSET)
        jm_jdl_flag(jdl, JM_RULE_IGNORED_NAME, memory->name,
                    "Memory plays no part in matching, so the job asks for none")
            ->help = jm_attributes[JM_ATTR_RAM].advice;
    if (min && need > 0 && need < LEAST_PLAUSIBLE_NEED_MB &&
        lint->job.memory_bytes == need * JM_MIB) {
        struct jm_finding *finding =
            jm_jdl_flag(jdl, JM_RULE_RAM_UNIT, min->value.span,
                        "MinRAM is in MB, so this asks for only %" PRId64 " MB", need);
        finding->severity = JM_WARNING;
        finding->help =
            jm_arena_printf(jdl->arena, "for %" PRId64 " GB, write %" PRId64, need, need * 1024);
    }
    if (!max || gb <= 0 || gb > JM_LARGEST_GB_TAG || jdl->known[JM_ATTR_MinRAM] ||
        lint->job.memory_bytes != gb * JM_GIB)
        return;
    if (gb < JM_LEAST_GB_TAG) {
        struct jm_finding *finding =
            jm_jdl_flag(jdl, JM_RULE_RAM_UNIT, max->value.span,
                        "DIRAC 8 makes this the tag 1GB, which no resource has");
        finding->effect = JM_AVOIDED;
        jm_finding_guess(finding, max->value.span, "2")->help = "write 2, the least that can match";
    } else if (!jdl->version.memory && !lint->copied) {
        struct jm_finding *finding = jm_jdl_flag(
            jdl, JM_RULE_RAM_VERSION, max->value.span,
            "read as DIRAC 8 does, a need of %" PRId64 " GB; to DIRAC 9 it is a ceiling in MB", gb);
        finding->severity = JM_NOTE;
        finding->help = jm_arena_printf(
            jdl->arena, "for DIRAC 9 write MinRAM = %" PRId64 "; say which with --dirac",
            gb * 1024);
    }
}

static void flag_processor_tag(struct jm_jdl_lint *lint, const struct jm_value *tag, int64_t count)
{
    int64_t cpus = lint->job.cpus;
    bool conflicts = count && cpus != JM_UNSET && cpus != count;
    const char *name = jm_jdl_brief(lint->jdl, tag->text);
    struct jm_finding *finding =
        conflicts ? jm_jdl_flag(lint->jdl, JM_RULE_PROCESSOR_TAG, tag->span,
                                "the tag %s contradicts the job's number of processors, %" PRId64,
                                name, cpus)
                  : jm_jdl_flag(lint->jdl, JM_RULE_PROCESSOR_TAG, tag->span,
                                "DIRAC makes the tag %s itself, from an attribute", name);

    /* These are the tags that setTag() of DIRAC's API is meant for. */
    if (!conflicts)
        finding->severity = JM_NOTE;
    finding->help = count
                        ? jm_arena_printf(lint->jdl->arena,
                                          "write NumberOfProcessors = %" PRId64 "; instead", count)
                        : "write NumberOfProcessors or WholeNode instead";
}

static void flag_memory_tag(struct jm_jdl_lint *lint, const struct jm_value *tag, bool generated)
{
    struct jm_finding *finding = jm_jdl_flag(
        lint->jdl, JM_RULE_MEMORY_TAG, tag->span,
        generated ? "DIRAC 8 makes the tag %s itself, from MaxRAM, and DIRAC 9 has no such tags"
                  : "%s is only a label: the job waits until a queue lists that very tag",
        jm_jdl_brief(lint->jdl, tag->text));

    if (generated)
        finding->severity = JM_NOTE;
    else if (lint->check.grid->ces.count)
        finding->severity = JM_ERROR;
    finding->help = lint->check.is_8 ? "ask for memory with MaxRAM, in GB"
                                     : "ask for memory with MinRAM, in MB (DIRAC 8: MaxRAM, in GB)";
}

static void check_tag(struct jm_jdl_lint *lint, const struct jm_value *tag)
{
    const struct jm_list *offered = &lint->check.grid->tags;
    const char *name = jm_arena_copy(lint->check.arena, tag->text);
    int64_t count = JM_MAX(jm_tag_count(name, "Processors"), 0), gb = jm_tag_count(name, "GB");
    bool of_cores =
        count || strcasecmp(name, "MultiProcessor") == 0 || strcasecmp(name, "WholeNode") == 0;
    bool of_memory = (lint->jdl->version.memory == 8 || lint->check.is_8) &&
                     gb >= JM_LEAST_GB_TAG && gb <= JM_LARGEST_GB_TAG;

    if (lint->copied && (of_cores || of_memory))
        return;
    if (of_cores)
        flag_processor_tag(lint, tag, count);
    else if (jm_list_has_nocase(offered, name))
        return;
    else if (jm_tag_memory(name))
        flag_memory_tag(lint, tag, of_memory);
    else if (lint->check.grid->ces.count && !jm_list_has_nocase(offered, "ANY"))
        jm_check_suggest(
            &lint->check.base,
            jm_dirac_flag(&lint->check, JM_RULE_UNKNOWN_TAG, JM_ATTR_Tags, name,
                          "no queue of the grid offers the tag %s, so the job would wait",
                          jm_jdl_brief(lint->jdl, tag->text)),
            offered);
}

void jm_lint_requests(struct jm_jdl_lint *lint)
{
    check_processors(lint);
    check_memory(lint);
    for (enum jm_attribute_id id = JM_ATTR_Tags; id <= JM_ATTR_Tag; id++) {
        struct jm_value tags = jm_lint_items(lint, id);
        for (size_t i = 0; i < tags.count; i++)
            check_tag(lint, &tags.items[i]);
    }
}
