/* A script as a language of job files. */
#include "script/script.h"

static bool adds_up(const struct jm_directive *directive)
{
    return directive->option && directive->option->flags & JM_OPTION_ADDS_UP;
}

/* Whether DIRECTIVE is in force, and says something that the members of the job do not. */
static bool is_carried(const struct jm_script *script, const struct jm_directive *directive)
{
    if (directive->is_held)
        return false;
    if (directive->is_faulty && directive->option &&
        jm_jobfile_is_replaced(script->reader, directive->option->field))
        return false;
    return adds_up(directive) ||
           jm_map_get(&script->first.in_force, jm_str_of(directive->name)) == directive;
}

/* Copy such directives to the job: with LISTS those whose values add up, else the others. Lists go
 * first, so that the search for one stays short. */
static void carry_directives(struct jm_script *script, bool lists)
{
    struct jm_arena *arena = script->source.arena;
    struct jm_pairs *pairs = &script->job.directives;

    for (size_t i = 0; i < script->first.count; i++) {
        const struct jm_directive *directive = &script->first.directives[i];

        if (adds_up(directive) != lists || !is_carried(script, directive))
            continue;
        struct jm_pair *pair = lists ? jm_pairs_find(pairs, directive->name) : NULL;
        if (!pair)
            pair = jm_pairs_add(pairs, arena, directive->name);
        pair->is_list = lists;
        jm_list_add(&pair->values, arena, directive->value);
    }
}

struct jm_source *jm_script_next(struct jm_reader *reader, const struct jm_dialect *dialect)
{
    struct jm_script *script = jm_arena_array(&reader->arena, 1, sizeof *script);

    if (!jm_jobfile_take(reader, &script->source, &script->body))
        return NULL;
    reader->piece = script;
    script->reader = reader;
    script->dialect = dialect;
    jm_job_init(&script->job);
    script->job.scheduler = dialect->scheduler;
    script->job.script = script->job.executable = jm_jobfile_path(reader);
    jm_script_read_lines(script);
    dialect->read(script);
    carry_directives(script, true);
    carry_directives(script, false);
    jm_jobfile_weigh_findings(reader, &script->source, &(size_t){0});
    return &script->source;
}

bool jm_script_next_job(struct jm_reader *reader, struct jm_job *job, struct jm_arena *arena)
{
    struct jm_script *script = reader->piece;

    if (script->is_delivered)
        return false;
    jm_job_copy(job, &script->job, arena);
    script->is_delivered = true;
    return true;
}

size_t jm_script_lint(struct jm_reader *reader, void *site, struct jm_arena *scratch)
{
    const struct jm_script *script = reader->piece;

    (void)site, (void)scratch;
    return (size_t)JM_MAX(script->job.copies, 1);
}

struct jm_str jm_script_place(struct jm_reader *reader, const char *key)
{
    const struct jm_script *script = reader->piece;

    for (size_t i = script->first.count; key && i--;) {
        const struct jm_directive *directive = &script->first.directives[i];

        if (directive->option && jm_str_is(jm_str_of(directive->option->field), key))
            return directive->span;
    }
    return script->word_count ? script->words[0].span : (struct jm_str){script->body.p, 0};
}

static bool is_overridden(const struct jm_job *job, const struct jm_directive *directive)
{
    /* A sound directive for CPUs or GPUs may say more than their number, so it stays. */
    static const struct {
        const char *field, *override;
        bool only_if_faulty;
    } replaced[] = {
        {"memory_bytes", "memory"}, {"memory_limit_bytes", "memory"}, {"wall_time_s", "time"},
        {"cpus", "cpus", true},     {"gpus", "gpus", true},
    };

    for (size_t i = 0; directive->option && i < JM_LENGTH(replaced); i++)
        if (jm_str_is(jm_str_of(directive->option->field), replaced[i].field))
            return jm_list_has(&job->overridden, replaced[i].override) &&
                   (directive->is_faulty || !replaced[i].only_if_faulty);
    return false;
}

const char *jm_script_without_overridden(const struct jm_language *language, const char *text,
                                         const struct jm_job *job, struct jm_arena *arena)
{
    struct jm_input in;
    struct jm_reader reader = {&in};
    struct jm_buf kept = {0};

    if (!text || !job->overridden.count)
        return text;
    jm_input_open_text(&in, job->script, jm_str_of(text));
    if (language->next(&reader)) {
        const struct jm_script *script = reader.piece;
        const char *done = script->source.text.p;

        for (size_t i = 0; i < script->first.count; i++) {
            const struct jm_directive *directive = &script->first.directives[i];

            if (!is_overridden(job, directive))
                continue;
            jm_buf_add(&kept, jm_str_range(done, directive->span.p));
            done = jm_str_end(directive->span);
            /* In -Ht5 the options before it in the same word stay. */
            if (i && directive[-1].span.p == directive->span.p && directive->name_span.n)
                jm_buf_add(&kept, directive[-1].name_span);
        }
        jm_buf_add(&kept, jm_str_range(done, jm_str_end(script->source.text)));
        text = jm_arena_copy(arena, jm_buf_str(&kept));
    }
    jm_buf_release(&kept);
    jm_arena_release(&reader.arena);
    jm_input_close(&in);
    return text;
}
