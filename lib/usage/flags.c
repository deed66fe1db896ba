/* jm-mem --flags-for: a request as the options of one scheduler. */
#include "usage/usage.h"

#include "base/out.h"
#include "record/read.h"
#include "record/write.h"
#include "systems/system.h"

static void print_request(const struct jm_request *request, bool as_record)
{
    if (as_record) {
        jm_record_begin(&jm_out, "request");
        jm_record_list(&jm_out, "flags", &request->flags);
        jm_record_int(&jm_out, "reserved_bytes", request->reserved_bytes);
        jm_record_int(&jm_out, "limit_bytes", request->limit_bytes);
        jm_record_end(&jm_out);
    }
    for (size_t i = 0; !as_record && i < request->flags.count; i++) {
        jm_buf_shell_word(&jm_out, request->flags.items[i]);
        jm_buf_putc(&jm_out, i + 1 < request->flags.count ? ' ' : '\n');
    }
    if (request->advice)
        jm_say("%s", request->advice);
}

int jm_flags_print(const struct jm_job *job, const json_t *settings, bool as_record,
                   struct jm_error *err)
{
    const char *type = jm_json_get_text(settings, "type");
    struct jm_arena arena = {0};
    jm_request_fn *request_for = jm_system_named(type)->request;
    struct jm_list others = {0};

    for (size_t i = 0; jm_systems[i]; i++)
        if (jm_systems[i]->request)
            jm_list_add(&others, &arena, jm_systems[i]->name);
    if (request_for) {
        struct jm_request request = request_for(job, settings, &arena);
        print_request(&request, as_record);
    } else {
        jm_fail(
            err, JM_USAGE,
            "a %s target takes no flags; choose from %s, or write JDL with jm-normalize --to jdl",
            type, jm_list_join(&others, &arena, ", "));
    }
    jm_arena_release(&arena);
    return request_for ? 0 : -1;
}
