#include "usage/usage.h"

#include "base/out.h"
#include "base/units.h"
#include "record/write.h"
#include "systems/slurm/listing.h"

static void print_record(int64_t bytes)
{
    jm_record_begin(&jm_out, "size");
    jm_record_key(&jm_out, "size_bytes");
    if (bytes == JM_UNSET)
        jm_buf_puts(&jm_out, "null");
    else
        jm_buf_int(&jm_out, bytes);
    jm_record_end(&jm_out);
}

const char *jm_sizes_print(const struct jm_sizes *sizes, struct jm_str text)
{
    int64_t bytes, unit = sizes->output->size_unit;
    const char *fault = jm_size_parse(text, sizes->bare_unit, &bytes);

    if (fault && (bytes = jm_slurm_tres_bytes(jm_str_trim(text))) != JM_UNSET)
        fault = NULL;
    if (sizes->output->format == JM_FORMAT_JSON) {
        print_record(bytes);
        return fault;
    }
    if (!fault && unit == JM_READABLE_SIZES)
        jm_buf_puts(&jm_out, jm_size_label(bytes).text);
    else if (!fault)
        jm_buf_int(&jm_out, unit ? jm_ceil_div(bytes, unit) : bytes);
    jm_buf_putc(&jm_out, '\n');
    return fault;
}

void jm_sizes_read(const struct jm_sizes *sizes, struct jm_input *in)
{
    for (struct jm_str line; jm_input_line(in, &line); jm_out_step()) {
        const char *fault = jm_sizes_print(sizes, line);
        if (fault && (line = jm_str_trim(line)).n)
            jm_input_fault(in, in->line, 0, "'%.*s' %s", (int)JM_MIN(line.n, 60), line.p, fault);
    }
}
