/* How many jobs fit each resource. */
#include "base/out.h"
#include "match/classes.h"
#include "match/match.h"
#include "match/oversized.h"
#include "match/result.h"
#include "record/write.h"

enum { RESOURCE, JOBS, OVERSIZED, LOAD, COLUMNS };
enum { BAR_WIDTH = 12 };

/* Sorting jobs into classes saves time only if many are alike. So each round sorts TRIAL jobs, and
 * the UNSORTED that follow only if more than FEW of those found their class there already. */
enum { TRIAL = 1024, FEW = TRIAL / 16, UNSORTED = 15 * TRIAL };

const struct jm_column jm_load_columns[] = {
    [RESOURCE] = {"resource", "RESOURCE", JM_TEXT, JM_COLUMN_USUAL,
                  "The queue, pilot or partition"},
    [JOBS] = {"jobs", "JOBS", JM_COUNT, JM_COLUMN_USUAL, "How many jobs fit it"},
    [OVERSIZED] = {"oversized", "OVERSIZED", JM_COUNT, JM_COLUMN_USUAL,
                   "How many of those also fit a smaller queue of its CE"},
    [LOAD] = {"load", "LOAD", JM_TEXT, JM_COLUMN_USUAL | JM_COLUMN_DISPLAY,
              "Its share of all jobs, as a bar"},
    [COLUMNS] = {0},
};

struct run {
    struct jm_pool *pool;
    struct jm_load *loads;
    struct jm_classes classes; /* each with the set that it fits, and its tags */
    size_t step, alike;        /* in this round of a trial and unsorted jobs */
    jm_bits *chosen;
    int64_t verdicts[JM_VERDICTS];
};

/* FITS is NULL for jobs that are refused. */
static void count(struct run *run, const jm_bits *fits, const struct jm_list *tags, int64_t jobs)
{
    jm_bits any = 0;

    for (size_t w = 0; fits && w < run->pool->index.words; w++)
        any |= fits[w] & run->chosen[w];
    if (!fits)
        run->verdicts[JM_NOT_QUEUED] += jobs;
    else
        run->verdicts[any ? JM_FITS : JM_NOWHERE] += jobs;
    if (any)
        jm_loads_add(run->loads, run->pool, fits, tags, jobs);
}

static void count_classes(struct run *run)
{
    for (const struct jm_class *class = run->classes.first; class; class = class->next)
        count(run, class->data.n ? (const jm_bits *)class->data.p : NULL, class->more, class->jobs);
    jm_classes_empty(&run->classes);
}

static void add_class(struct run *run, const jm_bits *fits, const struct jm_list *tags,
                      int64_t jobs)
{
    struct jm_str set = {(const char *)fits, fits ? run->pool->index.words * sizeof *fits : 0};

    if (jm_classes_are_full(&run->classes))
        count_classes(run);
    struct jm_class *class = jm_classes_add(&run->classes, set);
    struct jm_list *kept = class->more = jm_arena_alloc(&run->classes.arena, sizeof *kept);
    *kept = jm_list_copy(tags, &run->classes.arena);
    class->jobs = jobs;
}

/* Whether the next job is worth looking for among the classes. */
static bool sorting_pays(struct run *run)
{
    if (++run->step == TRIAL + UNSORTED)
        run->step = run->alike = 0;
    return run->step < TRIAL || run->alike > FEW;
}

static int count_job(struct jm_job *job, struct jm_arena *arena, void *context,
                     struct jm_error *err)
{
    struct run *run = context;
    struct jm_pool *pool = run->pool;
    bool sorts = sorting_pays(run);
    struct jm_need need;

    if (sorts) {
        run->classes.key.n = 0;
        pool->type->key(pool, job, arena, &run->classes.key);
        struct jm_class *class = jm_classes_find(&run->classes);
        if (class) {
            class->jobs += jm_job_copies(job);
            run->alike++;
            return 0;
        }
    }
    if (pool->type->need_of(pool, job, arena, &need, err) < 0)
        return -1;
    const jm_bits *fits = need.refusal ? NULL : jm_index_fits(&pool->index, &need, arena);
    if (sorts)
        add_class(run, fits, &need.of[JM_CHECK_REQUIRED_TAGS].names, jm_job_copies(job));
    else
        count(run, fits, &need.of[JM_CHECK_REQUIRED_TAGS].names, jm_job_copies(job));
    return 0;
}

static int64_t all_jobs(const struct run *run)
{
    return run->verdicts[JM_FITS] + run->verdicts[JM_NOWHERE] + run->verdicts[JM_NOT_QUEUED];
}

static void print_rows(const struct run *run, struct jm_table *table)
{
    struct jm_buf bar = {0};

    for (size_t i = 0; i < run->pool->count; i++) {
        const struct jm_load *load = &run->loads[i];
        if (!run->pool->resources[i].chosen)
            continue;
        bar.n = 0;
        jm_buf_bar(&bar, (double)load->jobs / (double)JM_MAX(all_jobs(run), 1), BAR_WIDTH);
        struct jm_cell cells[] = {
            [RESOURCE] = jm_cell_text(run->pool->resources[i].name),
            [JOBS] = jm_cell_number(load->jobs),
            [OVERSIZED] = jm_cell_number(load->oversized),
            [LOAD] = jm_cell_text(jm_buf_cstr(&bar)),
        };
        cells[OVERSIZED].color = load->oversized ? JM_YELLOW : JM_PLAIN;
        jm_table_row(table, cells);
    }
    jm_buf_release(&bar);
}

static void print_advice(const struct run *run, const struct jm_output *output)
{
    struct jm_arena arena = {0};

    for (size_t i = 0; i < run->pool->count; i++, jm_arena_reset(&arena)) {
        if (!run->pool->resources[i].chosen)
            continue;
        const struct jm_advice *advice = jm_load_advice(run->loads, run->pool, i, &arena);
        if (advice && jm_output_is_records(output)) {
            jm_record_begin(&jm_out, "remedy");
            jm_record_text(&jm_out, "resource", advice->resource);
            jm_advice_write_key(&jm_out, advice);
            jm_record_end(&jm_out);
        } else if (advice) {
            jm_buf_putc(&jm_out, '\n');
            jm_advice_write(&jm_out, advice,
                            jm_arena_printf(&arena,
                                            "To keep small jobs from drawing pilots to %s, set:",
                                            run->pool->resources[i].short_name),
                            output->color);
        }
        jm_out_step();
    }
    jm_arena_release(&arena);
}

enum jm_status jm_match_load(const struct jm_match *match)
{
    struct jm_pool *pool = match->pool;
    struct jm_error err = {0};
    struct jm_table *table = jm_table_open("load", jm_load_columns, &match->output, &err);
    struct run run = {pool, jm_loads_of(pool)};

    if (!table)
        return jm_say_error(&err);
    bool plain = !match->output.columns && !match->output.no_header;
    bool reports = plain && jm_table_is_lined_up(table);
    run.chosen = jm_arena_array(&pool->arena, pool->index.words, sizeof *run.chosen);
    for (size_t i = 0; i < pool->index.count; i++)
        if (jm_pool_owner(pool, &pool->index.offers[i])->chosen)
            jm_bits_add(run.chosen, i);
    enum jm_status status = jm_jobs_read(&match->source, count_job, &run);
    count_classes(&run);
    jm_classes_release(&run.classes);
    if (status && !all_jobs(&run)) { /* no load is known, which is not a load of 0 */
        jm_table_close(table);
        return status;
    }
    if (reports)
        jm_pool_write_heading(&jm_out, pool, match->output.color);
    print_rows(&run, table);
    jm_table_close(table);
    if (reports)
        jm_verdicts_write(&jm_out, run.verdicts);
    if (plain)
        print_advice(&run, &match->output);
    return status;
}
