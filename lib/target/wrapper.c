/* The two shell scripts of a job: the one in its directory, which becomes its program, and the
 * wrapper, which a batch system runs and which outlives the program to record its end. */
#include "target/jobdir.h"
#include "target/script.h"
#include "target/target.h"

#define COPIED JM_OWN_PREFIX "copied"
#define PROGRAM JM_OWN_PREFIX "program"

/* Add WORD for the shell, in quotes, with the script's argument in place of each %j. */
static void add_word(struct jm_buf *text, struct jm_str word)
{
    jm_buf_putc(text, '\'');
    for (const char *c = word.p; c < jm_str_end(word); c++) {
        if (*c == '\'') {
            jm_buf_puts(text, "'\\''");
        } else if (*c == '%' && c + 1 < jm_str_end(word) && c[1] == 'j') {
            jm_buf_puts(text, "'\"$1\"'");
            c++;
        } else {
            jm_buf_putc(text, *c);
        }
    }
    jm_buf_putc(text, '\'');
}

/* Add the file NAME, which is in FOLDER unless that is NULL. */
static void add_path(struct jm_buf *text, const char *folder, struct jm_str name)
{
    if (folder) {
        jm_buf_shell_word(text, folder);
        jm_buf_putc(text, '/');
    }
    add_word(text, name);
}

/* Where JOB's file NAME, which it may not have named, lies if that is not its own directory. */
static const char *folder_of(const struct jm_job *job, const char *name)
{
    return name && *name && *name != '/' ? job->directory : NULL;
}

/* The first run empties the file NAME unless it APPENDS, and a requeued one adds to it. */
static void add_redirection(struct jm_buf *text, const char *opening, const char *folder,
                            const char *name, bool appends)
{
    const char *slash = strrchr(name, '/');

    if (slash && slash > name) {
        jm_buf_puts(text, "mkdir -p -- ");
        add_path(text, folder, jm_str_range(name, slash));
        jm_buf_putc(text, '\n');
    }
    if (!appends && (slash || folder)) { /* it may lie outside the job's new directory */
        jm_buf_puts(text, "[ -e " JM_TRACE_ID " ] || : >");
        add_path(text, folder, jm_str_of(name));
        jm_buf_putc(text, '\n');
    }
    jm_buf_puts(text, opening);
    add_path(text, folder, jm_str_of(name));
    jm_buf_putc(text, '\n');
}

static void add_redirections(struct jm_buf *text, const struct jm_job *job)
{
    add_redirection(text, "exec </dev/null >>", folder_of(job, job->std_out), jm_job_stdout(job),
                    job->appends);
    if (strcmp(jm_job_stdout(job), jm_job_stderr(job)) == 0)
        jm_buf_puts(text, "exec 2>&1\n");
    else
        add_redirection(text, "exec 2>>", folder_of(job, job->std_err), jm_job_stderr(job),
                        job->appends);
}

struct jm_streams jm_job_streams(const struct jm_job *job, struct jm_arena *arena)
{
    const char *out = jm_job_stdout(job), *err = jm_job_stderr(job);

    if (job->scheduler)
        return (struct jm_streams){0};
    return (struct jm_streams){
        folder_of(job, job->std_out) ? jm_arena_printf(arena, "%s/%s", job->directory, out) : out,
        folder_of(job, job->std_err) ? jm_arena_printf(arena, "%s/%s", job->directory, err) : err};
}

/* A requeued job keeps its copy, which may hold a checkpoint by now. */
static void add_copying(struct jm_buf *text, const char *snapshot, const struct jm_list *files)
{
    struct jm_arena arena = {0};

    jm_buf_puts(text, "[ -e " COPIED " ] || { command -p cp -Rf --");
    for (size_t i = 0; i < files->count; i++) {
        jm_buf_putc(text, ' ');
        jm_buf_shell_word(text, jm_snapshot_path(snapshot, files->items[i], &arena));
    }
    jm_buf_puts(text, " . && : >" COPIED "; } || exit\n");
    jm_arena_release(&arena);
}

/* Whether the shell would only split TEXT into words. */
static bool is_plain(const char *text)
{
    while (jm_is_letter(*text) || jm_is_digit(*text) || (*text && strchr(" _-+./:=@,", *text)))
        text++;
    return !*text;
}

/* Whether the shell text ARGUMENTS is sure to start no second command. */
static bool is_one_command(const char *arguments)
{
    static const char operators[] = ";&|\n";
    char quote = 0;

    for (const char *c = arguments; *c; c++) {
        bool nests = *c == '`' || (*c == '$' && c[1] && strchr("({", c[1]));
        bool redirects = *c == '&' && c > arguments && strchr("<>", c[-1]);
        if (quote && *c == quote)
            quote = 0;
        else if (quote == '\'')
            continue;
        else if (*c == '\\' && c[1])
            c++;
        else if (nests || (!quote && *c == '#'))
            return !strpbrk(c, operators); /* from here on, quotes follow other rules */
        else if (!quote && strchr("'\"", *c))
            quote = *c;
        else if (!quote && strchr(operators, *c) && !redirects)
            return false;
    }
    return true;
}

/* Add the words that start JOB, for exec. Arguments that are more than words get a shell of their
 * own, which keeps them away from the script's. It too gives way to the program if it can, or it
 * would take the program's signals. */
static void add_command(struct jm_buf *text, const struct jm_job *job, const char *dir)
{
    const char *program = job->executable, *arguments = job->arguments ? job->arguments : "";
    struct jm_buf start = {0};

    if (job->script && job->directory) { /* the job's own copy of it */
        jm_buf_shell_word(text, dir);
        jm_buf_putc(text, '/');
        jm_buf_shell_word(text, jm_base_name(program));
        return;
    }
    if (*program != '-' && is_plain(arguments)) {
        jm_buf_shell_word(text, program);
        jm_buf_puts(text, *arguments ? " " : "");
        jm_buf_puts(text, arguments);
        return;
    }
    /* A bare name is a program on PATH, never the shell's own echo or time. */
    if (*program != '-' && is_one_command(arguments))
        jm_buf_puts(&start, "exec ");
    else if (!strchr(program, '/'))
        jm_buf_puts(&start, strchr(program, '=') ? "command " : "/usr/bin/env -- ");
    jm_buf_shell_word(&start, program);
    jm_buf_putc(&start, ' ');
    jm_buf_puts(text, "/bin/sh -c -- ");
    jm_buf_shell_word(text, jm_buf_cstr(&start));
    add_word(text, jm_str_of(arguments));
    jm_buf_release(&start);
}

void jm_jobdir_script(const struct jm_target *target, const struct jm_task *task,
                      struct jm_buf *text)
{
    const struct jm_job *job = &task->job;

    jm_buf_puts(text, "cd ");
    jm_buf_shell_word(text, task->dir);
    jm_buf_puts(text, " || exit\n");
    if (!job->scheduler) /* else that has opened the files which the script names */
        add_redirections(text, job);
    jm_buf_puts(text, "echo \"$1\" >>" JM_TRACE_ID "\n");
    if (job->input_sandbox.count)
        add_copying(text, target->snapshot, &job->input_sandbox);
    jm_buf_puts(text, "export JOBID=\"$1\" " JM_CORES_VARIABLE "=");
    jm_buf_int(text, jm_job_cpus(job));
    jm_buf_puts(text, " JM_CPUS=");
    jm_buf_int(text, jm_job_cpus(job));
    for (size_t i = 0; i < job->environment.count; i++) {
        jm_buf_putc(text, ' ');
        jm_buf_puts(text, job->environment.items[i].name);
        jm_buf_putc(text, '=');
        add_word(text, jm_str_of(job->environment.items[i].values.items[0]));
    }
    if (job->directory) {
        jm_buf_puts(text, "\ncd ");
        jm_buf_shell_word(text, job->directory);
        jm_buf_puts(text, " || exit");
    }
    jm_buf_puts(text, "\nexec ");
    add_command(text, job, task->dir);
    jm_buf_putc(text, '\n');
}

/* A scheduler signals either the wrapper alone, which must then pass the signal on, or all of the
 * job's processes, and then passing it on would double it. An idle witness tells which it was: it
 * dies only in the second case.
 *
 * To pass a signal on, the wrapper must wait in a way that signals interrupt, and bash then often
 * loses the status of a child that ends at that moment. So the program has a parent of its own,
 * which waits undisturbed, and writes the program's process id and exit status to a file.
 *
 * A shell starts a background command with SIGINT and SIGQUIT ignored, which env undoes. The
 * variables have a prefix, since the program would see any that its environment also has. */
static const char wrapper[] =
    "[ ! -e " JM_TRACE_ID " ] || { command -p rm -f " JM_TRACE_END " " PROGRAM "; echo '" JM_NEW_RUN
    "' >&2; }\n"
    "jm_env='/usr/bin/env --default-signal=INT,QUIT' jm_end=ended jm_again=yes\n"
    "jm_signals='HUP INT QUIT ALRM TERM USR1 USR2 URG XCPU WINCH'\n"
    "$jm_env true 2>/dev/null || jm_env=\n"
    "jm_watch() {\n"
    "    (ulimit -c 0; exec $jm_env /bin/sleep 2000000000) >/dev/null 2>&1 &\n"
    "    jm_witness=$!\n"
    "}\n"
    "jm_relay() {\n"
    "    jm_again=yes\n"
    "    case \" $jm_fatal \" in *\" $1 \"*) jm_end=signalled; echo $jm_end >" JM_TRACE_END
    "; esac\n"
    "    /bin/sleep 0.2\n"
    "    while [ ! -s " PROGRAM " ] && kill -0 $jm_parent; do /bin/sleep 0.2; done\n"
    "    if ! kill -0 $jm_parent; then jm_again=\n"
    "    elif kill -0 $jm_witness; then read jm_program <" PROGRAM " && kill -s $1 $jm_program\n"
    "    else jm_watch; fi\n"
    "} 2>/dev/null\n"
    "jm_watch\n"
    "{ (\n"
    "    trap : $jm_signals\n"
    "    $jm_env /bin/sh -c 'echo $$ >" PROGRAM "; . \"./$0\"' " JM_SCRIPT " \"$jm_id\"\n"
    "    jm_code=$?; echo $jm_code >>" PROGRAM "; exit $jm_code\n"
    ") <&3 3<&- & } 3<&0\n" /* or its standard input would be /dev/null */
    "jm_parent=$!\n"
    "for jm_signal in $jm_signals; do trap \"jm_relay $jm_signal\" $jm_signal; done\n"
    "while [ $jm_again ]; do jm_again=; wait $jm_parent; jm_code=$?; done\n"
    "{ read jm_program; read jm_told && jm_code=$jm_told; } 2>/dev/null <" PROGRAM "\n"
    /* Nothing that the program has left in the wrapper's own process group outlives it. A witness
     * that is only just starting could miss a SIGTERM. */
    "trap '' TERM\n"
    "{ kill -s KILL $jm_witness; kill -s TERM -- -$$; } 2>/dev/null\n"
    "echo $jm_end $jm_code >" JM_TRACE_END "\n"
    /* The scheduler is to see the signal that ended the program. */
    "case $jm_code in 129 | 13? | 14[0-3] | 15[23])\n"
    "    ulimit -c 0; jm_signal=$((jm_code - 128)); trap - $jm_signal; kill -$jm_signal $$\n"
    "esac\n"
    "exit $jm_code\n";

const char *jm_jobdir_wrapper(const struct jm_send *send, const struct jm_wrapper_terms *terms)
{
    struct jm_buf text = {0};

    const struct jm_job *job = &send->tasks->job;

    jm_buf_puts(&text, "#!/bin/sh\n");
    if (job->array && send->count > 1) { /* the directories are numbered by the tasks' places */
        jm_buf_printf(&text, "case %s in\n", terms->array_index);
        for (size_t i = 0; i < send->count; i++)
            jm_buf_printf(&text, "%" PRId64 ") jm_place=%zu;;\n",
                          jm_task_index(&send->tasks[i].job), i);
        jm_buf_puts(&text, "esac\n");
    }
    jm_buf_puts(&text, "cd ");
    jm_buf_shell_word(&text, send->dir);
    if (send->count > 1)
        jm_buf_printf(&text, "/%s", job->array ? "$jm_place" : terms->task_index);
    jm_buf_printf(&text, " || exit\njm_id=%s jm_fatal='%s'\n%s",
                  send->count > 1 || job->array ? terms->task_id : terms->id, terms->fatal_signals,
                  wrapper);
    const char *script = jm_arena_copy(send->arena, jm_buf_str(&text));
    jm_buf_release(&text);
    return script;
}
