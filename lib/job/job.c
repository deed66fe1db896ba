#include "job/job.h"

#include "base/units.h"

#define FIELD(type, member) JM_FIELD_##type, offsetof(struct jm_job, member)

const struct jm_field jm_job_fields[] = {
    {"id", FIELD(TEXT, id)},
    {"name", FIELD(TEXT, name)},
    {"executable", FIELD(TEXT, executable)},
    {"arguments", FIELD(TEXT, arguments)},
    {"cpus", FIELD(AMOUNT, cpus), 1},
    {"max_cpus", FIELD(AMOUNT, max_cpus), JM_NO_CPU_BOUND},
    {"whole_node", FIELD(FLAG, whole_node)},
    {"gpus", FIELD(AMOUNT, gpus), 0},
    {"memory_bytes", FIELD(AMOUNT, memory_bytes), 0},
    {"memory_limit_bytes", FIELD(AMOUNT, memory_limit_bytes), 0},
    {"cpu_work", FIELD(AMOUNT, cpu_work), 0},
    {"wall_time_s", FIELD(AMOUNT, wall_time_s), 1},
    {"platforms", FIELD(LIST, platforms)},
    {"sites", FIELD(LIST, sites)},
    {"banned_sites", FIELD(LIST, banned_sites)},
    {"ces", FIELD(LIST, ces)},
    {"tags", FIELD(LIST, tags)},
    {"tasks", FIELD(AMOUNT, tasks), 1},
    {"nodes", FIELD(AMOUNT, nodes), 1},
    {"max_nodes", FIELD(AMOUNT, max_nodes), 1},
    {"tasks_per_node", FIELD(AMOUNT, tasks_per_node), 1},
    {"cpus_per_task", FIELD(AMOUNT, cpus_per_task), 1},
    {"gpus_per_node", FIELD(AMOUNT, gpus_per_node), 0},
    {"memory_per_node_bytes", FIELD(AMOUNT, memory_per_node_bytes), 0},
    {"memory_per_cpu_bytes", FIELD(AMOUNT, memory_per_cpu_bytes), 0},
    {"memory_per_gpu_bytes", FIELD(AMOUNT, memory_per_gpu_bytes), 0},
    {"array", FIELD(TEXT, array)},
    {"copies", FIELD(AMOUNT, copies), 1},
    {"queue", FIELD(TEXT, queue)},
    {"account", FIELD(TEXT, account)},
    {"qos", FIELD(TEXT, qos)},
    {"constraint", FIELD(TEXT, constraint)},
    {"scheduler", FIELD(TEXT, scheduler)},
    {"script", FIELD(TEXT, script)},
    {"header", FIELD(TEXT, header)},
    {"overridden", FIELD(LIST, overridden)},
    {"directives", FIELD(PAIRS, directives)},
    {"job_type", FIELD(TEXT, job_type)},
    {"job_group", FIELD(TEXT, job_group)},
    {"priority", FIELD(AMOUNT, priority), 0},
    {"owner", FIELD(TEXT, owner)},
    {"group", FIELD(TEXT, group)},
    {"vo", FIELD(TEXT, vo)},
    {"directory", FIELD(TEXT, directory)},
    {"environment", FIELD(PAIRS, environment)},
    {"input_sandbox", FIELD(LIST, input_sandbox)},
    {"output_sandbox", FIELD(LIST, output_sandbox)},
    {"input_data", FIELD(LIST, input_data)},
    {"stdout", FIELD(TEXT, std_out)},
    {"stderr", FIELD(TEXT, std_err)},
    {"appends", FIELD(FLAG, appends)},
    {"extra", FIELD(PAIRS, extra)},
    {"ignore", FIELD(PAIRS, ignore)},
    {"source", FIELD(TEXT, source)},
    {0},
};

void jm_job_init(struct jm_job *job)
{
    *job = (struct jm_job){
        .cpus = JM_UNSET,
        .max_cpus = JM_UNSET,
        .memory_bytes = JM_UNSET,
        .memory_limit_bytes = JM_UNSET,
        .cpu_work = JM_UNSET,
        .wall_time_s = JM_UNSET,
        .gpus = JM_UNSET,
        .priority = JM_UNSET,
        .copies = JM_UNSET,
        .tasks = JM_UNSET,
        .nodes = JM_UNSET,
        .max_nodes = JM_UNSET,
        .tasks_per_node = JM_UNSET,
        .cpus_per_task = JM_UNSET,
        .gpus_per_node = JM_UNSET,
        .memory_per_node_bytes = JM_UNSET,
        .memory_per_cpu_bytes = JM_UNSET,
        .memory_per_gpu_bytes = JM_UNSET,
    };
}

static struct jm_pairs copy_pairs(const struct jm_pairs *from, struct jm_arena *arena)
{
    struct jm_pairs to = {0};

    for (size_t i = 0; i < from->count; i++) {
        struct jm_pair *pair =
            jm_pairs_add(&to, arena, jm_arena_strdup(arena, from->items[i].name));
        pair->values = jm_list_copy(&from->items[i].values, arena);
        pair->is_list = from->items[i].is_list;
    }
    return to;
}

void jm_job_copy_field(struct jm_job *to, const struct jm_job *from, const struct jm_field *field,
                       struct jm_arena *arena)
{
    void *at = jm_job_at(to, field->offset);
    const void *value = jm_job_at(from, field->offset);

    if (field->type == JM_FIELD_TEXT)
        *(const char **)at = jm_arena_strdup(arena, *(const char *const *)value);
    else if (field->type == JM_FIELD_LIST)
        *(struct jm_list *)at = jm_list_copy(value, arena);
    else if (field->type == JM_FIELD_PAIRS)
        *(struct jm_pairs *)at = copy_pairs(value, arena);
    else
        memcpy(at, value, field->type == JM_FIELD_FLAG ? sizeof(bool) : sizeof(int64_t));
}

void jm_job_copy(struct jm_job *to, const struct jm_job *from, struct jm_arena *arena)
{
    *to = *from;
    to->spellings = copy_pairs(&from->spellings, arena);
    for (const struct jm_field *field = jm_job_fields; field->key; field++)
        jm_job_copy_field(to, from, field, arena);
}

const char *jm_job_directive(const struct jm_job *job, const char *name)
{
    const struct jm_pair *pair = jm_pairs_find(&job->directives, name);

    return pair && pair->values.count ? pair->values.items[pair->values.count - 1] : NULL;
}

const char *jm_job_label(const struct jm_job *job)
{
    if (job->name && *job->name)
        return job->name;
    return job->source ? job->source : "job";
}

/* AMOUNT rounded up, but not for the error of binary fractions: 3600 x 12.7 is 45720. */
static int64_t round_up(double amount)
{
    if (amount >= (double)INT64_MAX)
        return INT64_MAX;
    int64_t whole = (int64_t)amount;
    return whole + (amount - (double)whole > amount * 1e-14);
}

int64_t jm_work_of(int64_t seconds, double power)
{
    return round_up((double)seconds * power);
}

int64_t jm_seconds_of(int64_t work, double power)
{
    return round_up((double)work / power);
}

void jm_job_apply_power(struct jm_job *job, double power)
{
    if (power > 0 && job->cpu_work == JM_UNSET && job->wall_time_s != JM_UNSET)
        job->cpu_work = jm_work_of(job->wall_time_s, power);
    else if (power > 0 && job->wall_time_s == JM_UNSET && job->cpu_work > 0)
        job->wall_time_s = jm_seconds_of(job->cpu_work, power);
}

static bool is_utf8(const char *text)
{
    enum { LONGEST_CHARACTER = 4 };

    for (size_t length; text && *text; text += length) {
        length = 1;
        if ((unsigned char)*text >= 0x80 &&
            !(length = jm_utf8_length((struct jm_str){text, strnlen(text, LONGEST_CHARACTER)})))
            return false;
    }
    return true;
}

static bool are_utf8(const struct jm_list *list)
{
    for (size_t i = 0; i < list->count; i++)
        if (!is_utf8(list->items[i]))
            return false;
    return true;
}

bool jm_job_is_utf8(const struct jm_job *job)
{
    bool sound = true;

    for (const struct jm_field *field = jm_job_fields; field->key; field++) {
        const void *at = jm_job_at(job, field->offset);
        const struct jm_pairs *pairs = at;
        if (field->type == JM_FIELD_TEXT && at != &job->source)
            sound &= is_utf8(*(const char *const *)at);
        else if (field->type == JM_FIELD_LIST)
            sound &= are_utf8(at);
        for (size_t i = 0; field->type == JM_FIELD_PAIRS && i < pairs->count; i++)
            sound &= is_utf8(pairs->items[i].name) && are_utf8(&pairs->items[i].values);
    }
    return sound;
}

int jm_job_check(const struct jm_job *job, struct jm_error *err)
{
    if (job->max_cpus >= 0 && job->max_cpus < jm_job_cpus(job))
        return jm_fail(err, JM_NO, "it asks for at least %" PRId64 " and at most %" PRId64 " cores",
                       jm_job_cpus(job), job->max_cpus);
    if (job->memory_limit_bytes > 0 && job->memory_bytes > job->memory_limit_bytes)
        return jm_fail(err, JM_NO, "it needs %s of memory, but its memory limit is %s",
                       jm_size_label(job->memory_bytes).text,
                       jm_size_label(job->memory_limit_bytes).text);
    return 0;
}

struct jm_pair *jm_pairs_find(const struct jm_pairs *pairs, const char *name)
{
    for (size_t i = 0; i < pairs->count; i++)
        if (strcmp(pairs->items[i].name, name) == 0)
            return &pairs->items[i];
    return NULL;
}

struct jm_pair *jm_pairs_add(struct jm_pairs *pairs, struct jm_arena *arena, const char *name)
{
    pairs->items = jm_arena_grow(arena, pairs->items, pairs->count, sizeof *pairs->items);
    pairs->items[pairs->count] = (struct jm_pair){.name = name};
    return &pairs->items[pairs->count++];
}

void jm_pairs_set(struct jm_pairs *pairs, struct jm_arena *arena, const char *name,
                  const char *value)
{
    jm_pairs_remove(pairs, name);
    jm_list_add(&jm_pairs_add(pairs, arena, name)->values, arena, value);
}

void jm_pairs_remove(struct jm_pairs *pairs, const char *name)
{
    struct jm_pair *pair = jm_pairs_find(pairs, name);

    if (pair)
        memmove(pair, pair + 1, (size_t)(pairs->items + --pairs->count - pair) * sizeof *pair);
}

bool jm_job_is_copied(const struct jm_job *job)
{
    return jm_pairs_find(&job->extra, "JobID");
}

bool jm_is_remote_file(struct jm_str item)
{
    return jm_str_starts(item, "LFN:") || jm_str_starts(item, "lfn:") || jm_str_starts(item, "SB:");
}

void jm_job_lift(struct jm_job *job, struct jm_arena *arena, const char *field, const char *id)
{
    struct jm_pair *pair = jm_pairs_find(&job->ignore, field);

    if (!pair)
        pair = jm_pairs_add(&job->ignore, arena, field);
    pair->is_list = true;
    jm_list_add_once(&pair->values, arena, id);
}

bool jm_job_lifts(const struct jm_job *job, const char *field, const char *id)
{
    const struct jm_pair *own = field ? jm_pairs_find(&job->ignore, field) : NULL;
    const struct jm_pair *any = jm_pairs_find(&job->ignore, JM_ANY_FIELD);

    return (own && jm_list_has_nocase(&own->values, id)) ||
           (any && jm_list_has_nocase(&any->values, id));
}
