/* However a random request is spelt in each of the three languages, its job has the same figures.
 */
#include "base/units.h"
#include "check.h"
#include "systems/system.h"

enum { ROUNDS = 3000, INDICES = 60 };

static struct jm_arena arena;

/* Read the jobs of TEXT, which must be sound, into JOBS. Return how many there are. */
static size_t read_text(struct jm_buf *text, struct jm_job *jobs, size_t room)
{
    struct jm_input in;
    struct jm_reader reader = {&in};
    size_t count = 0;

    jm_input_open_text(&in, "job", jm_buf_str(text));
    const struct jm_language *language = jm_language_of_input(jm_system_languages(), &in);
    const struct jm_source *source = language->next(&reader);
    while (count < room && language->next_job(&reader, &jobs[count], &arena))
        count++;
    for (size_t i = 0; i < source->finding_count; i++)
        CHECK(source->findings[i].severity != JM_ERROR, "%s\n%s", source->findings[i].message,
              jm_buf_cstr(text));
    jm_input_close(&in);
    jm_arena_release(&reader.arena);
    return count;
}

static int64_t from_one_to(uint64_t most)
{
    return 1 + (int64_t)below(most);
}

/* Ranges that may overlap, in any order. Their indices are marked in IS_TASK. */
static const char *random_ranges(bool *is_task)
{
    struct jm_list ranges = {0};

    for (int64_t left = from_one_to(4); left; left--) {
        int first = (int)from_one_to(INDICES / 2), last = first + (int)below(INDICES / 2);
        int step = (int)from_one_to(4);

        jm_list_add(&ranges, &arena, jm_arena_printf(&arena, "%d-%d:%d", first, last, step));
        for (int index = first; index <= last; index += step)
            is_task[index] = true;
    }
    return jm_list_join(&ranges, &arena, ",");
}

/* JOB's array rises, and names each index that is marked in IS_TASK once. */
static void check_array(const struct jm_job *job, bool *is_task)
{
    int64_t count = 0, highest = 0;

    for (char *at = jm_arena_strdup(&arena, job->array); *at; at += *at == ',') {
        int64_t first = strtol(at, &at, 10), last = *at == '-' ? strtol(at + 1, &at, 10) : first;
        int64_t step = *at == ':' ? strtol(at + 1, &at, 10) : 1;

        for (int64_t index = first; index <= last; index += step, count++) {
            CHECK(index > highest && index < INDICES && is_task[index], "%s", job->array);
            is_task[highest = index] = false;
        }
    }
    CHECK(count == job->copies && !memchr(is_task, true, INDICES), "%s", job->array);
}

/* Add an option of sbatch, under its long NAME or its LETTER. */
static void add_option(struct jm_buf *text, const char *name, char letter, const char *value)
{
    static const char *const starts[] = {"\n#SBATCH ", "\n#SBATCH\t", " ", " # -c 99\n\n#SBATCH",
                                         "\n##SBATCH -N 99\n#SBATCH "};
    static const char *const quotes[] = {"", "'", "\""};
    const char *quote = PICK(quotes);

    jm_buf_puts(text, PICK(starts));
    if (letter && below(2))
        jm_buf_printf(text, "-%c%s", letter, below(2) ? " " : "");
    else
        jm_buf_printf(text, "--%s%c", name, below(2) ? ' ' : '=');
    jm_buf_printf(text, "%s%s%s", quote, value, quote);
}

static const char *number(int64_t value, const char *unit)
{
    return jm_arena_printf(&arena, "%" PRId64 "%s", value, unit);
}

static void check_sbatch(struct jm_buf *text)
{
    int64_t nodes = from_one_to(9), per_node = from_one_to(8), per_task = from_one_to(8);
    int64_t gpus = from_one_to(4), gib = from_one_to(64), hours = from_one_to(99);
    const int64_t shares[] = {nodes, nodes * per_node * per_task, nodes * gpus};
    static const char *const memory_options[] = {"mem", "mem-per-cpu", "mem-per-gpu"};
    uint64_t share = below(JM_LENGTH(shares));
    bool is_task[INDICES] = {0};
    struct jm_job job;

    jm_buf_puts(text, "#!/bin/sh\n#SBATCH");
    add_option(text, "nodes", 'N', number(nodes, ""));
    if (below(2))
        add_option(text, "ntasks", 'n', number(nodes * per_node, ""));
    else
        add_option(text, "ntasks-per-node", 0, number(per_node, ""));
    add_option(text, "cpus-per-task", 'c', number(per_task, ""));
    if (below(2))
        add_option(text, "gpus", 'G', number(nodes * gpus, ""));
    else
        add_option(text, "gres", 0, jm_arena_printf(&arena, "gpu:%" PRId64, gpus));
    add_option(text, memory_options[share], 0,
               below(2) ? number(gib, "G") : number(gib * 1024, ""));
    add_option(text, "time", 't', below(2) ? number(hours, ":00:00") : number(hours * 60, ""));
    add_option(text, "array", 'a', random_ranges(is_task));
    CHECK(read_text(text, &job, 1) && job.nodes == nodes && job.cpus == shares[1] &&
              job.gpus == shares[2] && job.memory_bytes == shares[share] * gib * JM_GIB &&
              job.wall_time_s == hours * 3600 &&
              job.directives.count ==
                  (jm_job_directive(&job, "--gpus") || jm_job_directive(&job, "--gpus-per-node")),
          "%s", jm_buf_cstr(text));
    check_array(&job, is_task);
}

static void check_bsub(struct jm_buf *text)
{
    static const char *const starts[] = {"\n#BSUB ", " ", "\ncd work\n#BSUB ", " \\\n# "};
    static const char *const methods[] = {"", "/task", "/host", "/job"};
    int64_t hosts = from_one_to(3), per_host = from_one_to(3), tasks = hosts * per_host;
    int64_t gib = from_one_to(64), minutes = from_one_to(999);
    const int64_t shares[] = {tasks == 1 ? 1 : 0, tasks, hosts, 1};
    uint64_t method = below(JM_LENGTH(methods));
    bool is_task[INDICES] = {0};
    struct jm_job job;

    jm_buf_printf(text, "#BSUB -n %" PRId64, tasks);
    jm_buf_printf(text, "%s-R span[ptile=%" PRId64 "]", PICK(starts), per_host);
    jm_buf_printf(text, "%s-R 'select[x] rusage[mem=%s%s]'", PICK(starts),
                  below(2) ? number(gib, "GB") : number(gib * 1024, "M"), methods[method]);
    jm_buf_printf(text, "%s-W %s%s", PICK(starts), number(minutes / 60, ":"),
                  number(minutes % 60, ""));
    jm_buf_printf(text, "%s-J \"fit[%s]\"", PICK(starts), random_ranges(is_task));
    CHECK(read_text(text, &job, 1) && job.cpus == tasks && job.nodes == hosts &&
              job.memory_bytes == (shares[method] ? shares[method] * gib * JM_GIB : JM_UNSET) &&
              job.wall_time_s == minutes * 60 && strcmp(job.name, "fit") == 0,
          "%s", jm_buf_cstr(text));
    check_array(&job, is_task);
}

/* Add a random word in the quoting of arguments, and return it. */
static const char *add_argument(struct jm_buf *text)
{
    static const char *const pieces[][2] = {{"a", "a"},
                                            {" ", " "},
                                            {"'", "''"},
                                            {"\"", "\"\""},
                                            {"#", "#"},
                                            {"\\", "\\"},
                                            {"$(x)", "$(DOLLAR)(x)"}};
    struct jm_list word = {0};

    jm_buf_puts(text, " '");
    for (uint64_t left = below(5); left; left--) {
        const char *const *piece = PICK(pieces);

        jm_list_add(&word, &arena, piece[0]);
        jm_buf_puts(text, piece[1]);
    }
    jm_buf_putc(text, '\'');
    return jm_list_join(&word, &arena, "");
}

static void check_submit_file(struct jm_buf *text)
{
    int64_t count = from_one_to(3), rows = from_one_to(4), gib = from_one_to(64);
    struct jm_job jobs[13];
    const char *words[2];

    jm_buf_puts(text, "executable = /bin/true\narguments = \"");
    for (size_t i = 0; i < JM_LENGTH(words); i++)
        words[i] = add_argument(text);
    jm_buf_printf(text, "\"\n%s = $(cores) + $(Step)\nrequest_memory = %s\noutput = $(Process)\n",
                  below(2) ? "RequestCpus" : "REQUEST_CPUS",
                  below(2) ? "$(gib) GB" : "$(GIB) * 1024");
    jm_buf_printf(text, "gib = %" PRId64 "\nqueue %" PRId64 " cores %s (\n", gib, count,
                  below(2) ? "in" : "from");
    for (int64_t row = 1; row <= rows; row++)
        jm_buf_printf(text, "  %" PRId64 "\n", row);
    jm_buf_puts(text, ")\n");
    CHECK((int64_t)read_text(text, jobs, JM_LENGTH(jobs)) == count * rows, "%s", jm_buf_cstr(text));
    for (int64_t i = 0; i < count * rows; i++)
        CHECK(jobs[i].cpus == 1 + i / count + i % count && jobs[i].memory_bytes == gib * JM_GIB &&
                  strcmp(jobs[i].std_out, number(i, "")) == 0 &&
                  strcmp(jobs[i].arguments, jm_job_arguments(words, JM_LENGTH(words), &arena)) == 0,
              "%s", jm_buf_cstr(text));
}

int main(void)
{
    void (*const checks[])(struct jm_buf *) = {check_sbatch, check_bsub, check_submit_file};
    struct jm_buf text = {0};

    for (size_t round = 0; round < ROUNDS * JM_LENGTH(checks); round++) {
        text.n = 0;
        checks[round % JM_LENGTH(checks)](&text);
        jm_arena_reset(&arena);
    }
    jm_buf_release(&text);
    jm_arena_release(&arena);
    return 0;
}
