/* Lists of generic resources, of which GPUs are one kind, as jobs and nodes have them. */
#include "systems/slurm/slurm.h"

#include "base/units.h"

struct gres {
    struct jm_str whole, type;
    bool is_gpu;
    int64_t count;
};

/* TEXT is [TYPE:]COUNT or TYPE. From 23.11 on, an = may stand before the count. */
static void read_type_and_count(struct jm_str text, struct gres *gres)
{
    size_t start = text.n;

    while (start && jm_is_digit(text.p[start - 1]))
        start--;
    gres->type = text;
    gres->count = 1;
    if ((!start || strchr(":=", text.p[start - 1])) &&
        jm_str_int(jm_str_after(text, start), &gres->count))
        gres->type.n = start ? start - 1 : 0;
    gres->type = jm_str_before(gres->type, ':'); /* a flag may follow it */
    gres->count = JM_MIN(gres->count, INT32_MAX);
}

/* Take an item such as "gpu:a100:4(S:0)", "gres/gpu=2" or "mps:400" off *REST. */
static bool take_gres(struct jm_str *rest, struct gres *gres)
{
    struct jm_str item;

    if (!jm_str_cut(rest, ',', &item))
        return false;
    *gres = (struct gres){item};
    item = jm_str_before(item, '(');
    if (jm_str_starts(item, "gres:") || jm_str_starts(item, "gres/"))
        item = jm_str_after(item, strlen("gres:"));
    gres->is_gpu = jm_str_is(jm_str_before(jm_str_before(item, ':'), '='), "gpu");
    if (gres->is_gpu)
        read_type_and_count(jm_str_after(item, JM_MIN(item.n, strlen("gpu:"))), gres);
    return true;
}

int64_t jm_gres_gpus(struct jm_str list, const char *type)
{
    int64_t total = 0;

    for (struct gres gres; take_gres(&list, &gres);)
        if (gres.is_gpu && (!type || jm_str_is_nocase(gres.type, type)))
            total += gres.count;
    return total;
}

struct jm_list jm_gres_others(struct jm_str list, struct jm_arena *arena)
{
    struct jm_list others = {0};

    for (struct gres gres; take_gres(&list, &gres);)
        if (!gres.is_gpu && gres.whole.n && !jm_str_is(gres.whole, "none"))
            jm_list_add(&others, arena, jm_arena_copy(arena, gres.whole));
    return others;
}

static void add_type(struct jm_list *types, struct jm_str type, struct jm_arena *arena)
{
    if (type.n)
        jm_list_add_once(types, arena, jm_arena_copy(arena, type));
}

struct jm_list jm_slurm_gpu_types(const struct jm_job *job, struct jm_arena *arena)
{
    static const char *const options[] = {"--gpus", "--gpus-per-node", "--gpus-per-task",
                                          "--gpus-per-socket"};
    struct jm_str list = jm_str_of(jm_job_directive(job, "--gres")), item;
    struct jm_list types = {0};
    struct gres gres;

    while (take_gres(&list, &gres))
        add_type(&types, gres.type, arena);
    for (size_t i = 0; i < JM_LENGTH(options); i++) {
        for (list = jm_str_of(jm_job_directive(job, options[i])); jm_str_cut(&list, ',', &item);) {
            read_type_and_count(item, &gres);
            add_type(&types, gres.type, arena);
        }
    }
    return types;
}

const char *jm_slurm_gpu_count(const struct jm_job *job, int64_t count, struct jm_arena *arena)
{
    struct jm_list types = jm_slurm_gpu_types(job, arena);

    if (types.count == 1 && count > 0)
        return JM_JOIN(arena, types.items[0], ":", jm_int_label(count).text);
    return jm_arena_strdup(arena, jm_int_label(count).text);
}
