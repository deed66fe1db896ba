#include "jdl/job.h"

#include "jdl/document.h"
#include "jdl/value.h"

struct writer {
    struct jm_buf *buf;
    const struct jm_job *job;
    bool with_comments;
    struct jm_error *err;
    bool failed;
    bool written[JM_ATTR_UNKNOWN + 1];
};

int jm_jdl_check_request(const struct jm_job *job, struct jm_error *err)
{
    if (job->gpus > 0)
        return jm_fail(err, JM_NO,
                       "DIRAC cannot ask for a number of GPUs: ask for a queue that has them by "
                       "its tag, as in --tag GPU");
    if (job->wall_time_s != JM_UNSET && job->cpu_work == JM_UNSET)
        return jm_fail(err, JM_NO,
                       "DIRAC asks for work, not time: give --power, the CPU's DB12 score (10 to "
                       "30 is usual), to convert the wall time");
    return 0;
}

static bool is_name(const char *name)
{
    const char *end = name;

    while (jm_is_name_character(*end))
        end++;
    return *name && !*end;
}

static void begin(struct writer *writer, enum jm_attribute_id id, const char *name)
{
    const struct jm_pair *lifted =
        writer->with_comments ? jm_pairs_find(&writer->job->ignore, name) : NULL;

    for (size_t i = 0; lifted && i < lifted->values.count; i++)
        if (is_name(lifted->values.items[i]))
            jm_buf_printf(writer->buf, "  # jm-lint disable=%s\n", lifted->values.items[i]);
    writer->written[id] = true;
    jm_buf_puts(writer->buf, "  ");
    jm_buf_puts(writer->buf, name);
    jm_buf_puts(writer->buf, " = ");
}

static void add_string(struct writer *writer, enum jm_attribute_id id, const char *name,
                       const char *text, enum jm_text_place place)
{
    struct jm_garbling harm = jm_jdl_garbling(id, jm_str_of(text), place, writer->job, name);

    if (harm.rule && !writer->failed)
        writer->failed = jm_fail(writer->err, JM_NO, "%s %s; %s [%s]", name, harm.what, harm.help,
                                 harm.rule->id);
    jm_buf_putc(writer->buf, '"');
    jm_buf_puts(writer->buf, text);
    jm_buf_putc(writer->buf, '"');
}

static void write_text(struct writer *writer, enum jm_attribute_id id, const char *name,
                       const char *text)
{
    begin(writer, id, name);
    add_string(writer, id, name, text, JM_IN_TEXT);
    jm_buf_puts(writer->buf, ";\n");
}

static void write_list(struct writer *writer, enum jm_attribute_id id, const char *name,
                       const struct jm_list *list)
{
    begin(writer, id, name);
    jm_buf_putc(writer->buf, '{');
    for (size_t i = 0; i < list->count; i++) {
        jm_buf_puts(writer->buf, i ? ", " : "");
        add_string(writer, id, name, list->items[i], jm_item_place(list->count));
    }
    jm_buf_puts(writer->buf, "};\n");
}

static void write_integer(struct writer *writer, enum jm_attribute_id id, int64_t value)
{
    if (value == JM_UNSET)
        return;
    begin(writer, id, jm_attributes[id].name);
    jm_buf_int(writer->buf, value);
    jm_buf_puts(writer->buf, ";\n");
}

static void write_environment(struct writer *writer, const struct jm_pairs *variables)
{
    const enum jm_attribute_id id = JM_ATTR_ExecutionEnvironment;
    struct jm_arena arena = {0};
    struct jm_list items = {0};
    struct jm_buf item = {0};

    for (size_t i = 0; i < variables->count; i++) {
        const char *name = variables->items[i].name;
        if (!is_name(name))
            writer->failed =
                jm_fail(writer->err, JM_NO, "DIRAC cannot set a variable named '%s'", name);
        item.n = 0;
        jm_buf_printf(&item, "%s=", name);
        jm_jdl_percent_encode(&item, variables->items[i].values.items[0]);
        jm_list_add(&items, &arena, jm_arena_copy(&arena, jm_buf_str(&item)));
    }
    if (items.count)
        write_list(writer, id, jm_attributes[id].name, &items);
    jm_buf_release(&item);
    jm_arena_release(&arena);
}

/* The value of a processor or memory attribute, each of which depends on several keys. */
static int64_t derived_value(const struct jm_job *job, struct jm_ram ram, enum jm_attribute_id id)
{
    bool exact = job->max_cpus == JM_UNSET || job->max_cpus == job->cpus;
    bool unbounded = job->max_cpus == JM_NO_CPU_BOUND;

    switch (id) {
    case JM_ATTR_NumberOfProcessors:
        return exact ? job->cpus : JM_UNSET;
    case JM_ATTR_MinNumberOfProcessors:
        if (exact)
            return JM_UNSET;
        return unbounded ? jm_job_cpus(job) : job->cpus;
    case JM_ATTR_MaxNumberOfProcessors:
        return exact || unbounded ? JM_UNSET : job->max_cpus;
    default:
        return id == JM_ATTR_MinRAM ? ram.min : ram.max;
    }
}

static void write_keyed(struct writer *writer, const struct jm_job *job, struct jm_ram ram,
                        enum jm_attribute_id id)
{
    const struct jm_attribute *attribute = &jm_attributes[id];
    const void *at = jm_job_at(job, attribute->offset);

    if (attribute->type == JM_TYPE_TEXT && *(const char *const *)at)
        write_text(writer, id, attribute->name, *(const char *const *)at);
    else if (attribute->type == JM_TYPE_LIST && ((const struct jm_list *)at)->count)
        write_list(writer, id, attribute->name, at);
    else if (attribute->type == JM_TYPE_YES && *(const bool *)at)
        write_text(writer, id, attribute->name, "yes");
    else if (attribute->type == JM_TYPE_INTEGER)
        write_integer(writer, id, *(const int64_t *)at);
    else if (attribute->type == JM_TYPE_CORES || attribute->type == JM_TYPE_RAM)
        write_integer(writer, id, derived_value(job, ram, id));
    else if (attribute->type == JM_TYPE_ENVIRONMENT)
        write_environment(writer, at);
}

/* Whether TEXT can stand without quotes: it is an integer, or a sound record as jm reads them. */
static bool stands_bare(const char *text)
{
    struct jm_arena arena = {0};
    struct jm_jdl jdl = JM_JDL(&arena);
    int64_t number;

    if (*text != '[')
        return jm_str_int(jm_str_of(text), &number);
    jm_jdl_parse(&jdl, jm_str_of(jm_arena_printf(&arena, "A = %s;", text)), JM_PARSE_LAST);
    bool sound = jdl.count == 1 && !jdl.source.finding_count &&
                 jdl.statements->value.kind == JM_RECORD &&
                 jm_str_is(jdl.statements->value.text, text);
    jm_arena_release(&arena);
    return sound;
}

static void write_extra(struct writer *writer, const struct jm_pair *pair)
{
    enum jm_attribute_id id = jm_attribute_exact(jm_str_of(pair->name));

    if (writer->written[id] && jm_attributes[id].flags & JM_KEYED)
        writer->failed =
            jm_fail(writer->err, JM_NO, "%s is given both by its key and in extra", pair->name);
    if (!is_name(pair->name))
        writer->failed =
            jm_fail(writer->err, JM_NO, "'%s' is not a valid attribute name", pair->name);
    if (pair->is_list) {
        write_list(writer, id, pair->name, &pair->values);
    } else if (stands_bare(pair->values.items[0])) {
        begin(writer, id, pair->name);
        jm_buf_printf(writer->buf, "%s;\n", pair->values.items[0]);
    } else {
        write_text(writer, id, pair->name, pair->values.items[0]);
    }
}

int jm_jdl_write(struct jm_buf *buf, const struct jm_job *job, struct jm_version version,
                 bool with_comments, struct jm_error *err)
{
    struct writer writer = {buf, job, with_comments, err};
    size_t start = buf->n;
    struct jm_ram ram;

    if (jm_jdl_check_request(job, err) < 0 || jm_ram_of_job(job, version, &ram, err) < 0)
        return -1;
    if (version.memory == 8 && ram.max > JM_LARGEST_GB_TAG && !job->literal)
        return jm_fail(err, JM_NO, "DIRAC 8 cannot ask for more than %d GB", JM_LARGEST_GB_TAG);
    jm_buf_puts(buf, "[\n");
    for (enum jm_attribute_id id = 0; jm_attributes[id].flags & JM_KEYED; id++)
        if (!(jm_attributes[id].flags & (JM_FALLBACK | JM_MERGED)))
            write_keyed(&writer, job, ram, id);
    for (size_t i = 0; i < job->extra.count; i++)
        write_extra(&writer, &job->extra.items[i]);
    jm_buf_puts(buf, "]\n");
    if (writer.failed)
        buf->n = start;
    return writer.failed ? -1 : 0;
}
