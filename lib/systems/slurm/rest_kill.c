/* Killing jobs through slurmrestd. */
#include "record/read.h"
#include "systems/slurm/rest.h"

enum { ALREADY_ENDED = 2021 };

/* From Slurm 24.11 a refusal comes inside a reply that is otherwise sound. NULL if there is none.
 */
static const char *refusal_in(const struct jm_http_reply *reply, struct jm_arena *arena)
{
    json_t *item;
    size_t i;

    json_array_foreach (json_object_get(reply->json, "status"), i, item) {
        const json_t *error = json_object_get(item, "error");
        int64_t code = jm_json_get_int(error, "code");
        const char *words = jm_json_get_text(error, "message");
        if (code > 0 && code != ALREADY_ENDED)
            return words && *words ? jm_arena_strdup(arena, words)
                                   : jm_arena_printf(arena, "Slurm's error %" PRId64, code);
    }
    return NULL;
}

int jm_rest_kill(struct jm_target *target, struct jm_query *query, struct jm_error *err)
{
    const struct jm_rest *rest = target->state;
    int result = 0;

    for (size_t i = 0; result == 0 && i < query->count; i++) {
        struct jm_tracked *job = query->jobs[i];
        struct jm_http_request request = {"DELETE",
                                          jm_arena_printf(query->arena, "slurm/job/%s", job->id)};
        struct jm_http_reply reply;
        result = jm_rest_call(target, rest->api, request, &reply, err);
        if (result == 0 && !jm_rest_is_sound(&reply) && jm_rest_error(&reply) / 1000 == 2)
            job->fault = jm_rest_complaints(&reply, query->arena);
        else if (result == 0 && !jm_rest_is_sound(&reply))
            result = jm_rest_fail(target, &reply, JM_IO, err);
        else if (result == 0)
            job->fault = refusal_in(&reply, query->arena);
        jm_http_reply_release(&reply);
    }
    return result;
}
