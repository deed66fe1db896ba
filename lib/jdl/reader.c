#include "jdl/reader.h"

#include "jdl/parse.h"

struct jm_jdl *jm_jdl_start(struct jm_jdl_reader *reader)
{
    jm_arena_reset(&reader->arena);
    reader->jdl = (struct jm_jdl){&reader->arena, reader->version, reader->literal,
                                  .line = reader->in->line + 1};
    return &reader->jdl;
}

struct jm_jdl *jm_jdl_take(struct jm_jdl_reader *reader)
{
    jm_input_take_until(reader->in, jm_str_end(reader->jdl.source));
    reader->count++;
    return &reader->jdl;
}

struct jm_jdl *jm_jdl_next(struct jm_jdl_reader *reader)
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
