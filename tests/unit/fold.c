/* Jobs that are folded into parametric sets expand to the same jobs again. */
#include "systems/dirac/fold.h"
#include "check.h"
#include "jobs.h"

enum { ROUNDS = 400, JOBS = 12, MOST_IN_A_SET = 5 };

static struct jm_arena arena;

static const char *text(bool awkward)
{
    static const char *const plain[] = {"a", "007", "--n=1", "'x'", "$HOME", "a/b.c", "(q)", "\\"};
    static const char *const odd[] = {"a b", "a  b",  "%j", "100%", "%s",
                                      "%n",  "%(A)s", "é",  "a, b"};

    return jm_arena_printf(&arena, "%s%s", PICK(plain), awkward && !below(3) ? PICK(odd) : "");
}

static const char *random_jdl(size_t place, bool awkward)
{
    struct jm_error err = {0};
    struct jm_buf jdl = {0};
    struct jm_job job;

    jm_job_init(&job);
    job.name = jm_arena_printf(&arena, "job-%zu", place);
    job.executable = "run.sh";
    job.arguments = jm_arena_printf(&arena, "%s -x %s", text(awkward), text(awkward));
    job.cpu_work = 100 + (int64_t)below(3);
    jm_pairs_set(&job.environment, &arena, "V", awkward ? text(true) : job.name);
    jm_list_add(&job.input_sandbox, &arena, awkward && below(2) ? "a.dat" : "b.dat");
    jm_list_add(&job.input_sandbox, &arena, jm_arena_printf(&arena, "LFN:/vo/%zu", place));
    CHECK(jm_jdl_write(&jdl, &job, (struct jm_version){9, 9}, false, &err) == 0, "%s", err.message);
    const char *kept = jm_arena_copy(&arena, jm_buf_str(&jdl));
    jm_buf_release(&jdl);
    return kept;
}

/* The records of the jobs in JDL, without what expansion adds. */
static struct jm_list expand(const char *jdl)
{
    struct jobs jobs = {{9, 9}};
    struct jm_list records = {0};
    struct jm_str line;

    CHECK(read_jobs(&jobs, jm_str_of(jdl)), "%s", jdl);
    for (struct jm_str rest = jm_buf_str(&jobs.records);
         jm_str_cut(&rest, '\n', &line) && line.n;) {
        const char *extra = jm_str_find(line, ",\"extra\"");
        jm_list_add(
            &records, &arena,
            jm_arena_copy(&arena, jm_str_range(line.p, extra ? extra : jm_str_end(line) - 1)));
    }
    release_jobs(&jobs);
    return records;
}

static void check_round(bool awkward)
{
    bool alone[JOBS] = {[3] = awkward}, seen[JOBS] = {0};
    struct jm_list jdls = {0};
    size_t files = 0, jobs = 0;

    for (size_t i = 0; i < JOBS; i++)
        jm_list_add(&jdls, &arena, random_jdl(i, awkward));
    for (struct jm_fold *set = jm_fold(&jdls, alone, MOST_IN_A_SET, &arena); set; set = set->next) {
        struct jm_list records = expand(set->jdl);
        CHECK(records.count == set->count && set->count <= MOST_IN_A_SET, "%s", set->jdl);
        CHECK(!strstr(set->jdl, "InputSandbox = {\"%"), "%s", set->jdl);
        for (size_t i = 0; i < set->count; i++, jobs++) {
            size_t place = set->members[i];
            CHECK(!seen[place] && (!alone[place] || set->count == 1), "%s", set->jdl);
            CHECK(strcmp(records.items[i], *expand(jdls.items[place]).items) == 0, "%s\n%s",
                  set->jdl, jdls.items[place]);
            seen[place] = true;
        }
        files++;
    }
    CHECK(jobs == JOBS && (awkward || files == 3), "%zu jobs in %zu files", jobs, files);
}

int main(void)
{
    for (int round = 0; round < ROUNDS; round++, jm_arena_reset(&arena))
        check_round(round % 2);
    jm_arena_release(&arena);
    return 0;
}
