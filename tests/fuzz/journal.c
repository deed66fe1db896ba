/* The journal. In one that is read, each job that has left is in the send that its entry names. */
#include "submit/batch.h"

#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    FILE *text = size ? fmemopen((void *)data, size, "r") : NULL;
    struct jm_batch batch = {.fd = -1};
    struct jm_error err = {0};

    if (!text)
        return 0;
    if (jm_batch_parse(&batch, text, &err) == 0) {
        assert(batch.count && batch.size <= (off_t)size);
        for (size_t i = 0; i < batch.count; i++) {
            const struct jm_entry *entry = &batch.entries[i];
            assert(batch.jobs_start + entry->offset + entry->length <= batch.size);
            assert(entry->state == JM_UNSENT || entry->intent->jobs[entry->task] == i);
            assert(entry->state != JM_SENT || entry->id);
        }
    }
    fclose(text);
    jm_batch_release(&batch);
    jm_error_clear(&err);
    return 0;
}
