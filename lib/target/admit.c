/* What a job must be like to run in a directory of its own, off the grid. */
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/out.h"
#include "base/units.h"
#include "target/jobdir.h"
#include "target/script.h"

enum {
    LONGEST_WORD = 120 << 10, /* Linux takes 128 KiB in one argument or variable */
    SCRIPT_HEAD = 8 << 10,
    MOST_READ_SCRIPTS = 1000,
};

static int check_grid_needs(const struct jm_target *target, const struct jm_job *job,
                            struct jm_error *err)
{
    const struct jm_pair *outputs = jm_pairs_find(&job->extra, "OutputData");
    const char *data = job->input_data.count ? "InputData" : NULL;

    if (!data && outputs && outputs->values.count &&
        jm_str_trim(jm_str_of(*outputs->values.items)).n)
        data = "OutputData";

    for (size_t i = 0; !data && i < job->input_sandbox.count; i++)
        if (jm_is_remote_file(jm_str_of(job->input_sandbox.items[i])))
            data = job->input_sandbox.items[i];
    for (size_t i = 0; !data && i < job->output_sandbox.count; i++)
        if (jm_is_remote_file(jm_str_of(job->output_sandbox.items[i])))
            data = job->output_sandbox.items[i];
    if (data)
        return jm_fail(err, JM_NO,
                       "%s needs grid storage, which %s cannot reach; use the sandboxes instead",
                       data, target->name);
    if (job->gpus <= 0 && jm_list_has_nocase(&job->tags, "GPU"))
        return jm_fail(err, JM_NO, "the tag GPU gets no GPU on %s; say how many with --gpus",
                       target->name);
    return 0;
}

static int check_text(const struct jm_job *job, struct jm_error *err)
{
    if (jm_str_of(job->arguments).n > LONGEST_WORD)
        return jm_fail(err, JM_NO, "its arguments pass the limit of %s; put them in a file",
                       jm_size_label(LONGEST_WORD).text);
    for (size_t i = 0; i < job->environment.count; i++) {
        const char *name = job->environment.items[i].name, *c = name;
        while (jm_is_letter(*c) || *c == '_' || (c > name && jm_is_digit(*c)))
            c++;
        if (*c || !*name)
            return jm_fail(err, JM_NO, "'%s' cannot name a variable: use letters, digits and _",
                           name);
        if (strlen(job->environment.items[i].values.items[0]) > LONGEST_WORD)
            return jm_fail(err, JM_NO, "the variable %s passes the limit of %s; use a file", name,
                           jm_size_label(LONGEST_WORD).text);
    }
    return 0;
}

static int check_own_names(const struct jm_job *job, struct jm_error *err)
{
    for (size_t i = 0; i < job->input_sandbox.count; i++) {
        struct jm_str name = jm_sandbox_name(job->input_sandbox.items[i]);
        if (jm_str_starts(name, JM_OWN_PREFIX) || jm_str_is(name, jm_job_stdout(job)) ||
            jm_str_is(name, jm_job_stderr(job)))
            return jm_fail(err, JM_NO, "the sandbox file '%s' would be overwritten; rename it",
                           job->input_sandbox.items[i]);
    }
    return 0;
}

/* Where the executable is here, if it comes with the sandbox; *THERE is its path in the job. */
static const char *find_in_sandbox(const struct jm_job *job, const char **there,
                                   struct jm_arena *arena)
{
    const char *wanted = jm_without_dot(job->executable);
    struct jm_str first = {wanted, strcspn(wanted, "/")};

    for (size_t i = 0; i < job->input_sandbox.count; i++) {
        const char *item = job->input_sandbox.items[i];
        struct jm_str name = jm_sandbox_name(item);
        const char *below = NULL; /* the rest of the path, within the item */

        if (strcmp(jm_without_dot(item), wanted) == 0)
            below = "";
        else if (first.n && jm_str_same(name, first))
            below = jm_str_end(first);
        if (below) {
            *there = jm_arena_printf(arena, "./%.*s%s", JM_STR_ARG(name), below);
            return *below ? jm_arena_printf(arena, "%s%s", item, below) : item;
        }
    }
    return NULL;
}

/* Look at the start of the executable PATH, once, for what would surprise its author. */
static int read_script(struct jm_target *target, const struct jm_job *job, const char *path,
                       struct jm_arena *arena, struct jm_error *err)
{
    struct jm_str key = jm_str_of(jm_arena_printf(arena, "#!%s", path));
    const char *directive = target->type->directive;
    char bytes[SCRIPT_HEAD];

    if (jm_map_get(&target->notes, key))
        return 0;
    struct jm_str head = jm_file_head(path, bytes, sizeof bytes);
    if (jm_is_crlf_script(head))
        return jm_fail(err, JM_NO,
                       "'%s' has Windows line ends and cannot start; run dos2unix on it", path);
    if (directive && !job->script && jm_str_find(head, jm_arena_printf(arena, "\n%s", directive)))
        jm_target_note(
            target, "the %s lines in '%s' are not read; to have them count, name it without --exec",
            directive, path);
    if (target->notes.count < MOST_READ_SCRIPTS)
        *jm_map_slot(&target->notes, &target->arena, key) = target;
    return 0;
}

static int place_executable(struct jm_target *target, struct jm_job *job, bool ship,
                            struct jm_arena *arena, struct jm_error *err)
{
    const char *there = job->executable, *here = find_in_sandbox(job, &there, arena);
    struct stat info;

    if (!here && *there != '/') {
        bool is_here = stat(there, &info) == 0 && S_ISREG(info.st_mode);
        if (is_here && !ship && !strchr(there, '/')) {
            jm_target_note(target, "'%s' is looked up on PATH; for the file here, write ./%s",
                           there, there);
        } else if (is_here && job->directory) {
            there = strchr(there, '/') ? there : jm_arena_printf(arena, "./%s", there);
            here = there;
        } else if (is_here) {
            jm_list_add(&job->input_sandbox, arena, there);
            here = find_in_sandbox(job, &there, arena);
        } else if (strchr(there, '/')) {
            return jm_fail(err, JM_NO, "the executable '%s' is neither here nor in the sandbox",
                           there);
        } else if (strchr(there, ' ')) {
            return jm_fail(err, JM_NO,
                           "'%s' is no program's name; give its arguments apart from it", there);
        }
    }
    job->executable = there;
    return here || jm_str_starts(jm_str_of(there), "/")
               ? read_script(target, job, here ? here : there, arena, err)
               : 0;
}

static void note_losses(struct jm_target *target, const struct jm_job *job, struct jm_arena *arena)
{
    json_t *platforms = json_object_get(target->settings, "platforms");
    struct jm_list lost = {0};
    bool unmapped = false;

    for (size_t i = 0; i < job->platforms.count; i++)
        unmapped |= !json_object_get(platforms, job->platforms.items[i]);
    const struct {
        bool asked;
        const char *name;
    } requests[] = {
        {job->sites.count > 0, "Site"},
        {job->banned_sites.count > 0, "BannedSites"},
        {job->ces.count > 0, "GridCE"},
        {job->tags.count > jm_list_has_nocase(&job->tags, "GPU"), "Tags"},
        {job->priority != JM_UNSET, "Priority"},
        {unmapped, target->type->await ? "Platform" : "Platform (see the setting 'platforms')"},
    };
    for (size_t i = 0; i < JM_LENGTH(requests); i++) {
        void **noted = requests[i].asked ? jm_map_slot(&target->notes, &target->arena,
                                                       jm_str_of(requests[i].name))
                                         : NULL;
        if (noted && !*noted) {
            *noted = target;
            jm_list_add(&lost, arena, requests[i].name);
        }
    }
    if (lost.count)
        jm_say("note: no effect on %s: %s", target->name, jm_list_join(&lost, arena, ", "));
}

int jm_jobdir_admit(struct jm_target *target, struct jm_job *job, bool ship, struct jm_arena *arena,
                    struct jm_error *err)
{
    if (!jm_has_wrapper(target, job))
        return 0;
    if (check_grid_needs(target, job, err) < 0 || check_text(job, err) < 0 ||
        place_executable(target, job, ship, arena, err) < 0 ||
        jm_target_check_sandbox(target, job, arena, err) < 0 || check_own_names(job, err) < 0)
        return -1;
    if (job->wall_time_s == JM_UNSET && job->cpu_work > 0) {
        job->wall_time_s = job->cpu_work;
        jm_target_note(target, "with no --power, CPUTime counts as seconds: %" PRId64 " is %s",
                       job->cpu_work, jm_duration_label(job->cpu_work).text);
    }
    /* What a job writes outside its own directory stays there. */
    if (!job->output_sandbox.count && !job->script && !(job->directory && job->std_out)) {
        jm_list_add(&job->output_sandbox, arena, jm_job_stdout(job));
        jm_list_add_once(&job->output_sandbox, arena, jm_job_stderr(job));
    }
    note_losses(target, job, arena);
    return 0;
}
