/* HTCondor's submit files. */
#include "systems/htcondor/submit_file.h"
#include "script.h"

/* A million jobs are in order, but would slow the search. */
static bool is_small(struct jm_str text)
{
    struct jm_input in;
    struct jm_reader reader = {&in};

    jm_input_open_text(&in, "fuzz", text);
    bool is_read = jm_submit_file_language.next(&reader);
    bool has_few = is_read && ((const struct jm_sub_file *)reader.piece)->jobs < 100;
    jm_input_close(&in);
    jm_arena_release(&reader.arena);
    return has_few;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct jm_buf text = {0};

    /* With no slash, includes and patterns stay in the current directory. */
    jm_buf_replaced(&text, (struct jm_str){(const char *)data, size}, "/", jm_str_of("_"));
    if (is_small(jm_buf_str(&text)))
        fuzz_language(&jm_submit_file_language, jm_buf_str(&text));
    jm_buf_release(&text);
    return 0;
}
