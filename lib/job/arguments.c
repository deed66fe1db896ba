#include "job/job.h"

const char *jm_job_arguments(const char *const *words, size_t count, struct jm_arena *arena)
{
    struct jm_buf quoted = {0}, text = {0};

    for (size_t i = 0; i < count; i++) {
        jm_buf_puts(&quoted, i ? " " : "");
        jm_buf_shell_word(&quoted, words[i]);
    }
    /* A % is always in single quotes; reopening them keeps %j from becoming the job's id. */
    jm_buf_replaced(&text, jm_buf_str(&quoted), "%j", jm_str_of("%''j"));
    const char *arguments = text.n ? jm_arena_copy(arena, jm_buf_str(&text)) : NULL;
    jm_buf_release(&quoted);
    jm_buf_release(&text);
    return arguments;
}
