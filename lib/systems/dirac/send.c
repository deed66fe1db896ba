#include "systems/dirac/send.h"

#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "base/file.h"
#include "jdl/job.h"
#include "record/read.h"
#include "systems/dirac/client.h"
#include "systems/dirac/gridjob.h"
#include "systems/dirac/replies.h"

#define SUBMIT "dirac-wms-job-submit"
#define MARK "JmMark"

/* A call gets JM_TIMEOUT, and as much again for every 20 files and for every 100 jobs. */
enum { FILES_PER_TIMEOUT = 20, JOBS_PER_TIMEOUT = 100, CLOCK_SLACK_S = 86400 };

static const char *mark_of(const struct jm_send *send, size_t task)
{
    return jm_arena_printf(send->arena, "%s-%zu", send->mark, task);
}

/* Whether PATH stays below the current directory, and lies in none of the other ITEMS. */
static bool stands_alone(const char *path, const struct jm_map *items)
{
    if (*path == '/' || jm_str_starts(jm_str_of(path), "../") || strstr(path, "/../") ||
        strstr(path, "/./") || strstr(path, "//"))
        return false;
    for (const char *slash = path; (slash = strchr(slash, '/')); slash++)
        if (jm_map_get(items, jm_str_range(path, slash)))
            return false;
    return true;
}

/* The client reads the sandbox by the paths in the JDL, which the server keeps. So it runs in a
 * folder where the user's own paths are links into the snapshot. A path that cannot be such a link
 * is changed to one that can. */
static struct jm_list plan_links(const char *snapshot, struct jm_send *send)
{
    struct jm_map items = {0}, linked = {0};
    struct jm_arena *arena = send->arena;
    struct jm_list links = {0};

    for (const struct jm_task *task = send->tasks; task < send->tasks + send->count; task++)
        for (size_t i = 0; i < task->job.input_sandbox.count; i++)
            *jm_map_slot(&items, arena,
                         jm_str_of(jm_without_dot(task->job.input_sandbox.items[i]))) = send;
    for (struct jm_task *task = send->tasks; task < send->tasks + send->count; task++) {
        for (size_t i = 0; i < task->job.input_sandbox.count; i++) {
            const char **item = &task->job.input_sandbox.items[i];
            if (jm_is_remote_file(jm_str_of(*item)))
                continue;
            const char *copy = jm_snapshot_path(snapshot, *item, arena);
            if (!stands_alone(jm_without_dot(*item), &items))
                *item = jm_snapshot_path("jm-input", *item, arena);
            void **known = jm_map_slot(&linked, arena, jm_str_of(jm_without_dot(*item)));
            if (*known)
                continue;
            *known = send;
            jm_list_add(&links, arena, *item);
            jm_list_add(&links, arena, copy);
        }
    }
    return links;
}

static int make_links(const struct jm_list *links, const char *folder, struct jm_arena *arena,
                      struct jm_error *err)
{
    for (size_t i = 0; i < links->count; i += 2) {
        const char *link = jm_arena_printf(arena, "%s/%s", folder, links->items[i]);
        if (jm_make_directories(jm_directory_of(link, arena), S_IRWXU, err) < 0)
            return -1;
        if (symlink(links->items[i + 1], link) < 0)
            return jm_fail_errno(err, "cannot make the link '%s'", link);
    }
    return 0;
}

int jm_dirac_prepare(struct jm_target *target, struct jm_send *send, struct jm_error *err)
{
    struct jm_dirac_sender *dirac = target->state;
    int64_t most = jm_grid_limits(dirac->server.grid, dirac->server.grid->vo)->max_parametric_jobs;
    bool *garbled = jm_arena_array(send->arena, send->count, sizeof *garbled);
    struct jm_list jdls = {0};
    struct jm_buf text = {0};
    size_t files = 0;
    int result = 0;

    dirac->links = plan_links(target->snapshot, send);
    for (size_t i = 0; result == 0 && i < send->count; i++, text.n = 0) {
        struct jm_job *job = &send->tasks[i].job;
        job->job_group = jm_gridjob_group(send, job);
        jm_pairs_set(&job->extra, send->arena, MARK, mark_of(send, i));
        struct jm_job strict = *job;

        /* A job that can be written only because of --ignore goes alone: a set might change it. */
        strict.ignore.count = 0;
        if ((garbled[i] = jm_jdl_write(&text, &strict, target->version, false, err) < 0)) {
            jm_error_clear(err);
            result = jm_jdl_write(&text, job, target->version, false, err);
        }
        jm_list_add(&jdls, send->arena, jm_arena_copy(send->arena, jm_buf_str(&text)));
    }
    jm_buf_release(&text);
    if (result < 0)
        return -1;
    dirac->files = jm_fold(&jdls, garbled, (size_t)JM_MAX(most, 1), send->arena);
    for (const struct jm_fold *file = dirac->files; file; file = file->next)
        files++;
    size_t turns = 1 + files / FILES_PER_TIMEOUT + send->count / JOBS_PER_TIMEOUT;
    send->note = json_pack("{s:I,s:I}", "timeout_s", jm_timeout_s() * (json_int_t)turns, "after",
                           (json_int_t)dirac->last_id);
    return 0;
}

int jm_dirac_show(struct jm_target *target, struct jm_send *send, struct jm_buf *text,
                  struct jm_error *err)
{
    const struct jm_dirac_sender *dirac = target->state;

    if (jm_dirac_prepare(target, send, err) < 0)
        return -1;
    jm_buf_puts(text, "# " SUBMIT ", with a file for each of these:\n");
    for (const struct jm_fold *file = dirac->files; file; file = file->next)
        jm_buf_puts(text, file->jdl);
    return 0;
}

/* The files must outlast this program, as the command may. */
static const char *folder_of(const struct jm_send *send, struct jm_error *err)
{
    const char *state = jm_state_directory(send->arena, err);

    return state ? jm_arena_printf(send->arena, "%s/sending/%s", state, send->mark) : NULL;
}

static int write_files(const struct jm_fold *files, const char *folder, struct jm_list *argv,
                       struct jm_arena *arena, struct jm_error *err)
{
    if (jm_make_directories(folder, S_IRWXU, err) < 0)
        return -1;
    for (const struct jm_fold *file = files; file; file = file->next) {
        const char *path = jm_arena_printf(arena, "%s/%zu.jdl", folder, argv->count);
        if (jm_file_create(path, jm_str_of(file->jdl), S_IRUSR | S_IWUSR, err) < 0)
            return -1;
        jm_list_add(argv, arena, path);
    }
    return 0;
}

/* What the command said of one file: an error, or an id for each of its jobs. */
struct answer {
    const char *error;
    struct jm_list ids;
};

/* An answer for each of FILES, or NULL if the reply is not complete. Ids come in the files' order
 * without a name, and only the errors at the end tell which files got none. */
static struct answer *read_answers(const struct jm_fold *files, const char *const *paths,
                                   const struct jm_outcome *reply, struct jm_arena *arena)
{
    struct answer *answers = NULL;
    struct jm_str rest = reply->out, line;
    size_t count = 0;

    for (const struct jm_fold *file = files; file; file = file->next, count++) {
        struct answer answer = {reply->code ? jm_dirac_error_about(reply->out, paths[count], arena)
                                            : NULL};
        if (!answer.error && jm_dirac_next_line(&rest, "JobID = ", &line) && rest.p)
            jm_dirac_add_ids(line, &answer.ids, arena);
        if (!answer.error && answer.ids.count != file->count)
            return NULL;
        answers = jm_arena_grow(arena, answers, count, sizeof answer);
        answers[count] = answer;
    }
    return answers;
}

static int settle(struct jm_send *send, const struct jm_fold *files, const struct answer *answer,
                  const struct jm_outcome *reply, struct jm_error *err)
{
    for (const struct jm_fold *file = files; file; file = file->next, answer++) {
        enum jm_status proof = answer->error ? jm_dirac_weigh_error(answer->error) : JM_OK;
        const char *label = jm_job_label(&send->tasks[*file->members].job);
        for (size_t i = 0; i < file->count; i++) {
            if (!answer->error)
                jm_task_sent(&send->tasks[file->members[i]], answer->ids.items[i]);
            else if (proof != JM_OK)
                send->tasks[file->members[i]].state = JM_UNSENT;
        }
        if (!answer->error || err->message)
            continue;
        if (proof == JM_IO)
            jm_dirac_failure(reply, err);
        else if (proof == JM_NO)
            jm_fail(err, JM_NO, "DIRAC refused %s%s: %s", label,
                    file->count > 1 ? " or a job like it" : "", answer->error);
        else
            jm_fail(err, JM_IO, "DIRAC failed to take %s: %s", label, answer->error);
    }
    return err->message ? -1 : 0;
}

int jm_dirac_send(struct jm_target *target, struct jm_send *send, struct jm_error *err)
{
    struct jm_dirac_sender *dirac = target->state;
    const struct jm_fold *files = dirac->files;
    const char *folder = folder_of(send, err);
    struct jm_outcome reply = {0};
    struct jm_list argv = {0};

    jm_list_add(&argv, send->arena, SUBMIT);
    int result = folder ? write_files(files, folder, &argv, send->arena, err) : -1;
    struct jm_command command = {argv.items,
                                 .timeout_s = (int)jm_json_get_int(send->note, "timeout_s")};
    if (result == 0 && dirac->links.count) {
        command.directory = jm_arena_printf(send->arena, "%s/files", folder);
        result = make_links(&dirac->links, command.directory, send->arena, err);
    }
    if (result < 0)
        jm_send_unsent(send);
    else
        result = jm_dirac_run(command, send, &reply, send->arena, err);
    if (folder)
        jm_tree_remove(folder);
    if (result < 0)
        return -1;
    const struct answer *answers = read_answers(files, argv.items + 1, &reply, send->arena);
    if (jm_str_find(reply.out, "Need to upload the proxy"))
        jm_target_note(target,
                       "DIRAC holds no proxy to run your jobs with; dirac-proxy-init uploads one");
    if (!answers)
        return jm_dirac_failure(&reply, err);
    if (settle(send, files, answers, &reply, err) < 0)
        return -1;
    dirac->last_id = strtoll(send->tasks[send->count - 1].id, NULL, 10);
    return 0;
}

/* Add the ids of all jobs that may be SEND's doubtful ones to IDS. */
static int list_candidates(const struct jm_send *send, struct jm_list *ids, struct jm_error *err)
{
    struct jm_list groups = {0}, all = {0};

    for (size_t i = 0; i < send->count; i++) {
        const char *group = jm_gridjob_group(send, &send->tasks[i].job);
        if (send->tasks[i].state != JM_DOUBTFUL || jm_list_has_nocase(&groups, group))
            continue;
        if (jm_gridjob_is_altered(group))
            return jm_fail(err, JM_IO, "DIRAC cannot be searched for the group '%s'", group);
        jm_list_add(&groups, send->arena, group);
        if (jm_dirac_ask_group(group, send->time - CLOCK_SLACK_S, &all, send->arena, err) < 0)
            return -1;
    }
    for (size_t i = 0; i < all.count; i++)
        if (strtoll(all.items[i], NULL, 10) > jm_json_get_int(send->note, "after"))
            jm_list_add(ids, send->arena, all.items[i]);
    return 0;
}

int jm_dirac_find(struct jm_target *target, struct jm_send *send, struct jm_error *err)
{
    const char *folder = folder_of(send, err);
    int64_t cut_off = send->time + JM_MAX(jm_json_get_int(send->note, "timeout_s"), 0);
    struct jm_map owners = {0}, statuses = {0};
    struct jm_list ids = {0};

    if (!folder)
        return -1;
    jm_tree_remove(folder);
    /* If the command may have been killed at its time limit, the server may still be at work. */
    while (time(NULL) >= cut_off && jm_gridjob_await_server(target, cut_off + jm_timeout_s()))
        continue;
    if (list_candidates(send, &ids, err) < 0 ||
        jm_dirac_ask_attribute(MARK, &ids, &owners, send->arena, err) < 0 ||
        jm_dirac_ask_statuses(&ids, &statuses, send->arena, err) < 0)
        return -1;
    for (size_t i = 0; i < send->count; i++) {
        const struct jm_list *found = jm_map_get(&owners, jm_str_of(mark_of(send, i)));
        for (size_t k = 0; found && k < found->count && send->tasks[i].state == JM_DOUBTFUL; k++) {
            const struct jm_job_status *status = jm_map_get(&statuses, jm_str_of(found->items[k]));
            if (!status || !jm_dirac_is_unconfirmed(status))
                jm_task_sent(&send->tasks[i], found->items[k]);
        }
    }
    return jm_gridjob_absent(send, err);
}
