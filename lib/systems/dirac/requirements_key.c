/* A key that is equal for jobs with equal requirements, so that these are matched only once. */
#include "systems/dirac/check.h"

static void key_text(struct jm_buf *key, const char *text)
{
    jm_buf_putc(key, text ? '=' : '-');
    if (text)
        jm_buf_add(key, (struct jm_str){text, strlen(text) + 1});
}

static void key_list(struct jm_buf *key, const struct jm_list *list)
{
    for (size_t i = 0; i < list->count; i++)
        key_text(key, list->items[i]);
    key_text(key, NULL);
}

static void key_pair(struct jm_buf *key, const struct jm_pair *pair)
{
    key_text(key, pair->name);
    jm_buf_putc(key, pair->is_list ? '{' : '"');
    key_list(key, &pair->values);
}

void jm_requirements_key(struct jm_grid *grid, const struct jm_job *job, struct jm_arena *arena,
                         struct jm_buf *key)
{
    const int64_t amounts[] = {
        job->cpus,     job->max_cpus,    job->memory_bytes, job->memory_limit_bytes,
        job->cpu_work, job->wall_time_s, job->gpus,         job->priority,
    };
    const struct jm_list *const lists[] = {&job->sites, &job->banned_sites, &job->ces,
                                           &job->platforms, &job->tags};
    struct jm_dirac_check check;

    /* Each job has a name and files of its own, so only what is wrong with them goes in. */
    jm_dirac_check_start(&check, grid, job, JM_REFUSED, arena);
    jm_dirac_check_payload(&check);
    const char *const texts[] = {job->job_type, job->owner, job->group, job->vo,
                                 jm_check_refusal(&check.base)};

    jm_buf_add(key, (struct jm_str){(const char *)amounts, sizeof amounts});
    jm_buf_putc(key, (char)(job->whole_node | job->literal << 1));
    for (size_t i = 0; i < JM_LENGTH(texts); i++)
        key_text(key, texts[i]);
    for (size_t i = 0; i < JM_LENGTH(lists); i++)
        key_list(key, lists[i]);
    for (size_t i = 0; i < job->extra.count; i++) {
        enum jm_attribute_id id = jm_attribute_exact(jm_str_of(job->extra.items[i].name));

        if (jm_attributes[id].flags & JM_KEYED || id == JM_ATTR_OwnerDN)
            key_pair(key, &job->extra.items[i]);
    }
    key_text(key, NULL);
    for (size_t i = 0; i < job->ignore.count; i++)
        key_pair(key, &job->ignore.items[i]);
    key_text(key, NULL);
    for (size_t i = 0; i < job->spellings.count; i++)
        key_pair(key, &job->spellings.items[i]);
    key_text(key, NULL);
}
