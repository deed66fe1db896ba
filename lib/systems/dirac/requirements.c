/* What DIRAC's task queue holds for a job, and the checks on its way there. A literal job has in
 * its extra the values that no key could hold, so each attribute is looked for there too. */
#include "systems/dirac/requirements.h"

#include "base/term.h"
#include "base/units.h"
#include "jdl/job.h"
#include "jdl/value.h"

static const struct jm_pair *extra(const struct jm_dirac_check *check, enum jm_attribute_id id)
{
    return check->job->extra.count ? jm_pairs_find(&check->job->extra, jm_attributes[id].name)
                                   : NULL;
}

struct number {
    enum jm_attribute_id id;
    bool given, sound, braced;
    int64_t value; /* 0 unless sound */
};

/* The value of a job's KEY, or else that of the attribute ID. */
static struct number number_of(const struct jm_dirac_check *check, enum jm_attribute_id id,
                               int64_t key)
{
    const struct jm_pair *pair = key == JM_UNSET ? extra(check, id) : NULL;
    int64_t value;

    if (key != JM_UNSET)
        return (struct number){id, true, true, false, key};
    bool sound =
        pair && pair->values.count == 1 && jm_jdl_integer(jm_str_of(pair->values.items[0]), &value);
    return (struct number){id, pair, sound, pair && pair->is_list, sound ? value : 0};
}

/* Flag that the job's CPUTime would be lowered to GRANTED without a word. */
static void flag_lowering(struct jm_dirac_check *check, int64_t work, int64_t granted,
                          const char *limit)
{
    struct jm_finding *finding =
        jm_dirac_flag(check, JM_RULE_OUT_OF_RANGE, JM_ATTR_CPUTime, NULL,
                      "DIRAC would silently lower CPUTime from %" PRId64 " to %" PRId64 ", its %s",
                      work, granted, limit);

    finding->help =
        check->grid->name
            ? "ask for no more, or split the job"
            : "ask for no more, or split the job (or give --grid, if yours allows more)";
    if (check->job->literal)
        finding->effect = JM_HARMLESS;
}

/* Check NUMBER, and return it within BOUNDS. Version 8 moves it there, and 9 refuses the job. */
static int64_t bounded(struct jm_dirac_check *check, struct number number, struct jm_bounds bounds)
{
    int64_t within = JM_MAX(bounds.least, JM_MIN(number.value, bounds.most));
    const char *name = jm_attributes[number.id].name;
    bool is_low = number.value < within;
    struct jm_finding *finding = NULL;

    if (!number.given)
        return 0;
    if (!number.sound || (number.braced && !check->is_8)) {
        jm_dirac_flag(check, JM_RULE_NOT_INTEGER, number.id, NULL, "%s must be one whole number",
                      name);
    } else if (number.value != within && !check->is_8) {
        finding = jm_dirac_flag(check, JM_RULE_OUT_OF_RANGE, number.id, NULL,
                                "DIRAC 9 refuses a %s %s %" PRId64, name,
                                is_low ? "below" : "above", within);
    } else if (number.value != within && (is_low || number.id != JM_ATTR_CPUTime)) {
        finding = jm_dirac_flag(check, JM_RULE_OUT_OF_RANGE, number.id, NULL,
                                "DIRAC 8 silently %s %s to %" PRId64, is_low ? "raises" : "lowers",
                                name, within);
        finding->effect = JM_HARMLESS;
    }
    if (finding && !check->grid->name)
        finding->help = "that is DIRAC's usual limit; --grid checks your grid's own";
    return within;
}

static void check_lowering(struct jm_dirac_check *check, int64_t work)
{
    const struct jm_limits *limits = check->queued.limits;
    int64_t clamped = JM_MIN(work, limits->cpu_time.most),
            segment = jm_limits_segment(limits, clamped);

    if (work > clamped && !check->is_8) /* version 9 says so */
        return;
    if (segment < clamped)
        flag_lowering(check, work, segment, "last CPU segment");
    else if (clamped < work)
        flag_lowering(check, work, clamped, "MaxCPUTime");
}

int jm_requirements_check_work(struct jm_job *job, struct jm_arena *arena, void *grid,
                               struct jm_error *err)
{
    struct jm_dirac_check check;

    jm_dirac_check_start(&check, grid, job, JM_REFUSED, arena);
    check.base.found.finding_count = 0; /* other faults do not count here */
    check_lowering(&check, job->cpu_work);
    const char *harm = jm_check_refusal(&check.base);
    return harm ? jm_fail(err, JM_NO, "%s", harm) : 0;
}

static void read_work(struct jm_dirac_check *check)
{
    struct jm_requirements *queued = &check->queued;
    struct number asked = number_of(check, JM_ATTR_CPUTime, check->job->cpu_work);
    int64_t clamped = bounded(check, asked, queued->limits->cpu_time);

    queued->work = asked.given ? clamped : queued->limits->default_cpu_time;
    queued->cpu_time = jm_limits_segment(queued->limits, queued->work);
    check_lowering(check, asked.value);
    bounded(check, number_of(check, JM_ATTR_Priority, check->job->priority),
            queued->limits->priority);
}

static void add_extra(struct jm_dirac_check *check, struct jm_list *list, enum jm_attribute_id id)
{
    const struct jm_pair *pair = extra(check, id);

    for (size_t i = 0; pair && i < pair->values.count; i++)
        jm_list_split(list, check->arena, jm_str_of(pair->values.items[i]));
}

struct jm_list jm_dirac_items_of(struct jm_dirac_check *check, const struct jm_list *key,
                                 enum jm_attribute_id id)
{
    struct jm_list list = {0};

    jm_list_add_all(&list, check->arena, key->items);
    if (!list.count)
        add_extra(check, &list, id);
    if (!list.count && jm_attributes[id + 1].flags & JM_FALLBACK)
        add_extra(check, &list, id + 1);
    return list;
}

int jm_dirac_compare_items(const void *a, const void *b)
{
    const char *first = *(const char *const *)a, *second = *(const char *const *)b;
    int order = strcasecmp(first, second);

    return order ? order : strcmp(first, second);
}

void jm_dirac_store_items(struct jm_dirac_check *check, struct jm_list *list,
                          enum jm_attribute_id id)
{
    size_t kept = 0;

    if (list->count > 1)
        qsort(list->items, list->count, sizeof *list->items, jm_dirac_compare_items);
    for (size_t i = 0; i < list->count; i++) {
        struct jm_str item = jm_str_of(list->items[i]);
        const char *last = kept ? list->items[kept - 1] : NULL;

        if (item.n > JM_LONGEST_QUEUE_VALUE && jm_text_width(item) > JM_LONGEST_QUEUE_VALUE)
            jm_dirac_flag(check, JM_RULE_TOO_LONG, id, item.p,
                          "a task queue holds only %d characters of an item of %s",
                          JM_LONGEST_QUEUE_VALUE, jm_attributes[id].name);
        if (!last || strcasecmp(last, item.p) != 0)
            list->items[kept++] = item.p;
        else if (strcmp(last, item.p) != 0)
            jm_dirac_flag(check, JM_RULE_CASE_CLASH, id, item.p,
                          "%s and %s collide in the task queue, so the job never gets there",
                          jm_dirac_brief(check, last), jm_dirac_brief(check, item.p))
                ->help = "keep one, or spell both alike";
    }
    if (list->count)
        list->items[list->count = kept] = NULL;
}

static void flag_job_type(struct jm_dirac_check *check, const char *type)
{
    const struct jm_list *allowed = &check->queued.limits->job_types;
    bool is_glite = strcasecmp(type, "Normal") == 0 || strcasecmp(type, "Parametric") == 0;
    bool is_sure =
        is_glite || check->grid->name || check->job->literal || jm_list_has_nocase(allowed, type);
    struct jm_finding *finding =
        jm_dirac_flag(check, JM_RULE_JOB_TYPE, JM_ATTR_JobType, type,
                      "DIRAC refuses %s JobType '%s'%s", is_glite ? "gLite's" : "the",
                      jm_dirac_brief(check, type), is_sure ? "" : ", unless your grid adds it");

    finding->severity = is_sure ? JM_ERROR : JM_WARNING;
    if (is_glite) {
        finding->help = "remove the statement, or write User";
        finding->guess = "";
    } else {
        jm_check_suggest(&check->base, finding, allowed);
    }
}

static void read_job_types(struct jm_dirac_check *check)
{
    const char *type = check->job->job_type;
    const struct jm_pair *pair = type ? NULL : extra(check, JM_ATTR_JobType);
    struct jm_list *types = &check->queued.job_types;

    if (pair)
        add_extra(check, types, JM_ATTR_JobType);
    jm_list_split(types, check->arena, jm_str_of(type));
    if (!check->is_8 && (pair || type) && (types->count != 1 || (pair && pair->is_list)))
        jm_dirac_flag(check, JM_RULE_JOB_TYPE, JM_ATTR_JobType, NULL,
                      "DIRAC 9 takes exactly one JobType, with no braces");
    else if (!check->is_8 && type && strcmp(type, types->items[0]) != 0)
        jm_dirac_flag(check, JM_RULE_JOB_TYPE, JM_ATTR_JobType, NULL,
                      "DIRAC 9 refuses a JobType with a blank or a comma at its start or end");
    for (size_t i = 0; i < types->count; i++)
        if (!jm_list_has(&check->queued.limits->job_types, types->items[i]))
            flag_job_type(check, types->items[i]);
    jm_dirac_store_items(check, types, JM_ATTR_JobType);
}

/* Add a tag such as 8Processors. This is much quicker than printf, and runs for most jobs. */
static void add_counted_tag(struct jm_dirac_check *check, int64_t count, const char *unit)
{
    char *tag = jm_arena_alloc(check->arena, JM_INT_ROOM + strlen(unit) + 1);

    stpcpy(jm_put_int(tag, count), unit);
    jm_list_add(&check->queued.tags, check->arena, tag);
}

/* NumberOfProcessors hides the minimum and the maximum. Cores are matched by tags. */
static void read_processors(struct jm_dirac_check *check)
{
    const struct jm_job *job = check->job;
    bool has_range = job->max_cpus != JM_UNSET;
    struct number least =
        number_of(check, JM_ATTR_NumberOfProcessors, has_range ? JM_UNSET : job->cpus);
    struct number most = {0};
    bool is_exact = least.given && !(has_range && job->cpus != JM_UNSET);

    if (!is_exact) {
        least = number_of(check, JM_ATTR_MinNumberOfProcessors, job->cpus);
        most = number_of(check, JM_ATTR_MaxNumberOfProcessors,
                         job->max_cpus == JM_NO_CPU_BOUND ? JM_UNSET : job->max_cpus);
    }
    if (!check->is_8) {
        bounded(check, least, check->queued.limits->processors);
        bounded(check, most, check->queued.limits->processors);
        if (most.given && most.value < least.value)
            jm_dirac_flag(check, JM_RULE_PROCESSOR_RANGE, most.id, NULL,
                          "MaxNumberOfProcessors is below MinNumberOfProcessors");
    }
    /* Even a minimum of 1 asks for several cores, unless the maximum is 1 too. */
    bool allows_several = !most.given || most.value > 1 || most.value == JM_NO_CPU_BOUND;
    if (least.value > 1)
        add_counted_tag(check, least.value, "Processors");
    if (least.value > 1 || (!is_exact && least.given && allows_several))
        jm_list_add(&check->queued.tags, check->arena, "MultiProcessor");
}

static void read_memory(struct jm_dirac_check *check, struct jm_ram ram)
{
    const struct jm_bounds column = {0, UINT32_MAX};

    if (check->job->memory_bytes == JM_UNSET && extra(check, JM_ATTR_MinRAM))
        ram.min = JM_UNSET;
    struct number min = number_of(check, JM_ATTR_MinRAM, ram.min),
                  max = number_of(check, JM_ATTR_MaxRAM, ram.max);

    if (check->grid->version.memory == 8) {
        if (max.value)
            add_counted_tag(check, max.value, "GB");
        return;
    }
    min.braced = max.braced = false;
    check->queued.min_ram = bounded(check, min, column);
    check->queued.max_ram = bounded(check, max, column);
    if (max.value > 0 && min.value > max.value)
        jm_dirac_flag(check, JM_RULE_RAM_ORDER, JM_ATTR_MaxRAM, NULL, "MinRAM is above MaxRAM")
            ->help = "raise MaxRAM or remove it";
}

static void read_tags(struct jm_dirac_check *check)
{
    const struct jm_pair *whole = extra(check, JM_ATTR_WholeNode);
    struct jm_list *tags = &check->queued.tags;

    if (check->job->whole_node ||
        (whole && whole->values.count == 1 && jm_jdl_is_yes(jm_str_of(whole->values.items[0]))))
        jm_list_add_all(tags, check->arena, (const char *[]){"WholeNode", "MultiProcessor", NULL});
    jm_list_add_all(tags, check->arena, check->job->tags.items);
    add_extra(check, tags, JM_ATTR_Tags);
    add_extra(check, tags, JM_ATTR_Tag);
    jm_dirac_store_items(check, tags, JM_ATTR_Tags);
}

int64_t jm_tag_memory(const char *tag)
{
    for (const char *at = tag + strcspn(tag, "0123456789"); *at; at += strcspn(at, "0123456789")) {
        struct jm_str size = jm_leading_number(jm_str_of(at));
        int64_t bytes;

        at += size.n++;
        if (*at && strchr("gGmM", *at) && strchr("bBiI", at[1]) && !jm_size_parse(size, 0, &bytes))
            return bytes;
    }
    return 0;
}

static const char *owner_of(const struct jm_dirac_check *check)
{
    if (!check->is_8)
        return check->job->owner;
    const struct jm_cfg *users = jm_cfg_at(check->grid->root, "Registry/Users");
    const char *dn = jm_cfg_get(jm_cfg_section(users, check->job->owner), "DN");
    const struct jm_pair *copied = extra(check, JM_ATTR_OwnerDN);

    return !dn && copied && copied->values.count ? copied->values.items[0] : dn;
}

void jm_dirac_check_requirements(struct jm_dirac_check *check, struct jm_ram ram)
{
    struct jm_requirements *queued = &check->queued;

    queued->owner = owner_of(check);
    /* Version 8 means to share jobs too, but never finds the group. */
    queued->shares_jobs =
        !check->is_8 && queued->owner && jm_grid_group_is(check->grid, queued->group, "JobSharing");
    read_work(check);
    read_job_types(check);
    jm_dirac_read_places(check);
    read_processors(check);
    read_memory(check, ram);
    read_tags(check);
}
