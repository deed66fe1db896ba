#include "jdl/job.h"

#include <unistd.h>

#include "base/file.h"
#include "base/out.h"
#include "base/units.h"
#include "jdl/attributes.h"
#include "jdl/value.h"

static bool is_generated(const struct jm_job *job, const char *tag, unsigned kinds)
{
    bool several = job->cpus > 1 || job->max_cpus > 1 || job->max_cpus == JM_NO_CPU_BOUND;

    if (kinds & JM_MEMORY_TAGS && job->memory_bytes > 0 &&
        jm_tag_count(tag, "GB") == jm_ceil_div(job->memory_bytes, JM_GIB))
        return true;
    return kinds & JM_CORE_TAGS &&
           ((job->cpus > 1 && jm_tag_count(tag, "Processors") == job->cpus) ||
            (strcmp(tag, "WholeNode") == 0 && job->whole_node) ||
            (strcmp(tag, "MultiProcessor") == 0 && (several || job->whole_node)));
}

void jm_job_drop_generated_tags(struct jm_job *job, unsigned kinds)
{
    if (!jm_job_is_copied(job))
        return;
    for (size_t i = job->tags.count; i--;)
        if (is_generated(job, job->tags.items[i], kinds))
            jm_list_remove(&job->tags, i);
}

/* The server's upload stays, since it may hold more than the files that are listed: a job from
 * DIRAC's Python API has its steps only there. A listed file that is not here is in it too. An
 * archive must stay listed, or the worker would not unpack it. */
static void drop_uploaded_files(struct jm_list *sandbox)
{
    bool has_upload = false;

    for (size_t i = 0; i < sandbox->count; i++)
        has_upload |= jm_str_starts(jm_str_of(sandbox->items[i]), "SB:");
    for (size_t i = sandbox->count; has_upload && i--;) {
        const char *item = sandbox->items[i], *name = jm_base_name(item);
        bool is_archive = strstr(name, ".tar") || strstr(name, ".tgz") || strstr(name, ".tbz");
        if (!jm_is_remote_file(jm_str_of(item)) && !is_archive && access(item, F_OK) < 0) {
            jm_say("note: '%s' is not here, so the job gets only what its earlier upload holds",
                   item);
            jm_list_remove(sandbox, i);
        }
    }
}

/* Whether the attribute ID, which is in extra, is hidden by a request that has its key. */
static bool is_hidden(const struct jm_job *job, enum jm_attribute_id id)
{
    const struct jm_attribute *attribute = &jm_attributes[id];

    return attribute->flags & JM_FALLBACK || id == JM_ATTR_WholeNode ||
           (attribute->type == JM_TYPE_CORES && job->cpus != JM_UNSET);
}

int jm_job_make_sendable(struct jm_job *job, struct jm_error *err)
{
    bool copied = jm_job_is_copied(job);
    size_t kept = 0;

    jm_job_drop_generated_tags(job, JM_CORE_TAGS | JM_MEMORY_TAGS);
    if (copied) {
        drop_uploaded_files(&job->input_sandbox);
        job->owner = job->group = job->vo = NULL;
        job->literal = false;
    }
    for (size_t i = 0; i < job->extra.count; i++) {
        const struct jm_pair *pair = &job->extra.items[i];
        enum jm_attribute_id id = jm_attribute_exact(jm_str_of(pair->name));
        unsigned flags = jm_attributes[id].flags;
        if ((flags & JM_KEYED && !is_hidden(job, id)) || id == JM_ATTR_Parameters)
            return jm_fail(
                err, JM_NO,
                "its %s has a value that no target can use; jm-jdl-lint shows how to write it",
                pair->name);
        if (!(flags & JM_KEYED) && !(copied && flags & JM_SET_BY_SERVER))
            job->extra.items[kept++] = *pair;
    }
    job->extra.count = kept;
    return jm_job_check(job, err);
}
