/* A script as a language of job files. */
#include "script/script.h"

/* Let the directives that no member holds travel with the job: those of options that are LISTED, or
 * else the others. Lists go first, so that the search for one stays short. */
static void carry_directives(struct jm_script *script, bool listed)
{
    struct jm_arena *arena = script->source.arena;
    struct jm_pairs *pairs = &script->job.directives;

    for (size_t i = 0; i < script->first.count; i++) {
        const struct jm_directive *directive = &script->first.directives[i];
        const struct jm_script_option *option = directive->option;
        bool adds_up = option && option->flags & JM_OPTION_ADDS_UP;

        if (adds_up != listed || directive->is_held ||
            (directive->is_faulty && option &&
             jm_jobfile_is_replaced(script->reader, option->field)) ||
            (!adds_up &&
             jm_map_get(&script->first.in_force, jm_str_of(directive->name)) != directive))
            continue;
        struct jm_pair *pair = adds_up ? jm_pairs_find(pairs, directive->name) : NULL;
        if (!pair)
            pair = jm_pairs_add(pairs, arena, directive->name);
        pair->is_list = adds_up;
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
