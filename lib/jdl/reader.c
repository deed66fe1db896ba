#include "jdl/reader.h"

#include "jdl/set.h"

struct piece {
    struct jm_jdl jdl;
    struct jm_set set; /* its jdl is NULL until the first job is asked for */
};

struct jm_jdl *jm_jdl_start(struct jm_reader *reader)
{
    jm_arena_reset(&reader->arena);
    struct piece *piece = reader->piece = jm_arena_alloc(&reader->arena, sizeof *piece);

    *piece = (struct piece){JM_JDL(&reader->arena, reader->version, reader->literal,
                                   .source.line = reader->in->line + 1)};
    return &piece->jdl;
}

/* A comment covers the statement that follows it. */
static void read_comments(struct jm_jdl *jdl)
{
    size_t next = 0;

    for (const struct jm_str *comment = jdl->comments; comment < jdl->comments + jdl->comment_count;
         comment++) {
        while (next < jdl->count && jdl->statements[next].end <= comment->p)
            next++;
        if (next == jdl->count)
            jm_source_read_comment(&jdl->source, *comment, comment->p, NULL);
        else
            jm_source_read_comment(&jdl->source, *comment, jdl->statements[next].end,
                                   jm_statement_field(jdl, &jdl->statements[next]));
    }
}

struct jm_source *jm_jdl_take(struct jm_reader *reader)
{
    struct jm_jdl *jdl = reader->piece;

    if (jdl->comment_count)
        read_comments(jdl);
    jdl->source.as_written = jdl->literal && !jdl->known[JM_ATTR_JobID];
    jm_input_take_until(reader->in, jm_str_end(jdl->source.text));
    reader->count++;
    return &jdl->source;
}

struct jm_source *jm_jdl_next(struct jm_reader *reader)
{
    struct jm_input *in = reader->in;

    while (!in->broken && (jm_input_pending(in).n || !in->ended || !reader->count)) {
        unsigned flags = (reader->count ? 0 : JM_PARSE_FIRST) | (in->ended ? JM_PARSE_LAST : 0);

        if (jm_jdl_parse(jm_jdl_start(reader), jm_input_pending(in), flags))
            return jm_jdl_take(reader);
        jm_input_more(in, JM_MAX_ITEM_BYTES, "JDL");
    }
    return NULL;
}

bool jm_jdl_next_job(struct jm_reader *reader, struct jm_job *job, struct jm_arena *arena)
{
    struct piece *piece = reader->piece;
    struct jm_jdl *jdl = &piece->jdl;

    if (!piece->set.jdl) {
        for (size_t i = 0; jdl->source.as_written && i < jdl->count; i++)
            if (jdl->statements[i].value.span.n) /* a dictionary's values have no source */
                jm_jdl_flag_garbled(jdl, &jdl->statements[i]);
        jm_jdl_drop_replaced(jdl, reader->patch);
        jm_set_plan(&piece->set, jdl);
    }
    if (!jdl->count || !jm_set_next(&piece->set, arena))
        return false;
    jm_jdl_to_job(jdl, piece->set.parametric, job, arena);
    job->set_number = piece->set.parametric ? piece->set.done : 0;
    return true;
}
