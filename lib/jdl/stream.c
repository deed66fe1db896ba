#include "jdl/stream.h"

#include "base/out.h"
#include "job/record.h"
#include "record/read.h"
#include "record/write.h"

enum jm_status jm_jobs_read(const struct jm_job_source *source, jm_job_fn *each, void *context)
{
    enum jm_status status = JM_OK;
    struct jm_arena arena = {0};
    struct jm_error err = {0};

    for (size_t i = 0; i < JM_MAX(source->files.count, 1); i++) {
        struct jm_input in;
        jm_input_open(&in, source->files.count ? source->files.items[i] : "-",
                      source->relay_faults ? jm_record_error : NULL);
        struct jm_records records = {.in = &in};
        for (json_t *record; (record = jm_records_next_of(&records, "job")); json_decref(record)) {
            struct jm_job job;
            if (jm_job_from_record(&job, record, &arena, &err) < 0 ||
                each(&job, &arena, context, &err) < 0)
                jm_input_fault(&in, records.line, 0, "%s", err.message);
            jm_arena_reset(&arena);
        }
        status = jm_worse(status, jm_input_close(&in));
    }
    jm_error_clear(&err);
    jm_arena_release(&arena);
    return status;
}
