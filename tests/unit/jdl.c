/* However a JDL is typed, it is the same job; --fix makes DIRAC read it so; and any job that can be
 * written as JDL reads back unchanged. */
#include "check.h"
#include "jobs.h"
#include "lint/lint.h"
#include "record/write.h"
#include "systems/dirac/grid.h"

static const struct jm_version version = {9, 9};

/* A name, the other spellings that mean it, and a value in which " stands for any quote. */
static const struct {
    const char *names[3], *value;
} statements[] = {
    {{"Executable", "executable", "EXECUTABLE"}, "\"/bin/echo\""},
    {{"Arguments", "arguments", "Arguments"}, "\"https://x.example/a#b\""},
    {{"JobName", "Jobname", "jobName"}, "dir/*.py"},
    {{"CPUTime", "MaxCPUTime", "cputime"}, "5000"},
    {{"Site", "Sites", "site"}, "{\"LCG.A.org\", \"LCG.B.org\"}"},
    {{"NumberOfProcessors", "CPUNumber", "CpuNumber"}, "4"},
    {{"OutputSandbox", "outputsandbox", "OutputSandBox"}, "{std.out,\n   \"std.err\"}"},
    {{"Meta", "Meta", "Meta"}, "[ Run = 7; Beam = \"p\"; ]"},
};

static void add_sloppy(struct jm_buf *text, size_t index)
{
    static const char *const quotes[][2] = {{"\"", "\""}, {"\"", "\""}, {"'", "'"}, {"“", "”"}};
    static const char *const ends[] = {";\n",        "\n",         ";;\n",       "; # a = b\n",
                                       " // why\n",  "; /* x */ ", ";\n\n# c\n", " /* a\nb */ ;\n",
                                       "; // it's\n"};
    const char *const *quote = PICK(quotes);
    bool open = false;

    jm_buf_printf(text, "%s%s = ", below(2) ? "  " : "", PICK(statements[index].names));
    for (const char *c = statements[index].value; *c; c++) {
        if (*c == '"')
            jm_buf_puts(text, quote[(open = !open) ? 0 : 1]);
        else
            jm_buf_putc(text, *c);
    }
    jm_buf_puts(text, PICK(ends));
}

static void check_typing(struct jm_grid *grid)
{
    static const char *const openings[] = {"[\n", JM_BOM "[ ", "# job\n\n  [\n",
                                           "/* job */\n[ # x\n"};
    static const char *const closings[] = {"]\n", "]", "];\n", "] # end\n"};
    struct jobs tidy = {version, true}, typed = {version}, fixed = {version, true};
    struct jm_buf clean = {0}, sloppy = {0}, text = {0};
    bool bracketed = below(2);

    jm_buf_puts(&sloppy, bracketed ? PICK(openings) : below(2) ? JM_BOM : "");
    for (size_t i = 0; i < JM_LENGTH(statements); i++) {
        if (i && below(3) == 0)
            continue;
        jm_buf_printf(&clean, "%s = %s;\n", statements[i].names[0], statements[i].value);
        add_sloppy(&sloppy, i);
    }
    jm_buf_puts(&sloppy, bracketed ? PICK(closings) : "");
    jm_buf_replaced(&text, jm_buf_str(&sloppy), "\n", jm_str_of(below(2) ? "\n" : "\r\n"));

    CHECK(read_jobs(&tidy, jm_buf_str(&clean)) && read_jobs(&typed, jm_buf_str(&text)) &&
              same_jobs(&tidy, &typed),
          "misread:\n%s", jm_buf_cstr(&text));
    jm_lint_fix(&(struct jm_lint_options){grid, version}, "test", &text);
    CHECK(read_jobs(&fixed, jm_buf_str(&text)) && same_jobs(&tidy, &fixed),
          "badly fixed:\n%s\nto:\n%s", jm_buf_cstr(&sloppy), jm_buf_cstr(&text));
    release_jobs(&tidy);
    release_jobs(&typed);
    release_jobs(&fixed);
    jm_buf_release(&clean);
    jm_buf_release(&sloppy);
    jm_buf_release(&text);
}

static void add_random_text(struct jm_buf *record, const char *before, bool wild)
{
    static const char *const pieces[] = {"a",  "Z9", " b", "'",  "$(x)", "#", "//",
                                         "/*", "=",  "\\", "%j", "é",    "”", "%41",
                                         "]",  ";",  "\"", ",",  "[",    "{", "\n"};
    struct jm_buf text = {0};

    jm_buf_putc(&text, 'x');
    for (uint64_t n = below(5); n--;)
        jm_buf_puts(&text, pieces[below(JM_LENGTH(pieces) - (wild ? 0 : 6))]);
    jm_buf_puts(record, before);
    jm_json_string(record, jm_buf_str(&text));
    jm_buf_release(&text);
}

/* Return whether the job could be written. */
static bool check_round_trip(void)
{
    static const char *const cores[] = {"\"cpus\":1", "\"cpus\":2,\"max_cpus\":8",
                                        "\"cpus\":3,\"max_cpus\":-1", "\"max_cpus\":4"};
    struct jobs first = {version}, second = {version, true};
    struct jm_buf record = {0};

    jm_buf_printf(&record, "{\"kind\":\"job\",%s,\"memory_bytes\":%" PRIu64, PICK(cores),
                  (1 + below(99999)) << 20);
    add_random_text(&record, ",\"name\":", below(8) == 0);
    add_random_text(&record, ",\"arguments\":", below(8) == 0);
    add_random_text(&record, ",\"tags\":[", below(8) == 0);
    add_random_text(&record, "],\"environment\":{\"A\":", true);
    add_random_text(&record, "},\"extra\":{\"Note\":", below(8) == 0);
    jm_buf_puts(&record, "}}");
    CHECK(read_jobs(&first, jm_buf_str(&record)), "%s", jm_buf_cstr(&record));
    bool written = !first.unwritable;
    CHECK(!written || (read_jobs(&second, jm_buf_str(&first.jdl)) && same_jobs(&first, &second)),
          "%s\nchanged on its way through\n%s", jm_buf_cstr(&record), jm_buf_cstr(&first.jdl));
    release_jobs(&first);
    release_jobs(&second);
    jm_buf_release(&record);
    return written;
}

int main(void)
{
    enum { ROUNDS = 2000 };
    struct jm_grid *grid = jm_grid_read(NULL, version);
    int written = 0;

    for (int i = 0; i < ROUNDS; i++) {
        check_typing(grid);
        written += check_round_trip();
    }
    CHECK(written > ROUNDS / 2 && written < ROUNDS, "%d jobs could be written", written);
    jm_grid_free(grid);
    return 0;
}
