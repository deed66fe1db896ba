/* Single sizes in, plain numbers out. */
#ifndef JM_MEMORY_SIZES_H
#define JM_MEMORY_SIZES_H

#include "base/input.h"
#include "record/table.h"

struct jm_sizes {
    int64_t bare_unit;              /* of a number that has none; 0 makes that a fault */
    const struct jm_output *output; /* its size_unit, and whether records were asked for */
};

/* Print TEXT, a size or Slurm's TRES, on a line. If it is neither, the line is empty and the
 * result is why, as from jm_size_parse(). */
const char *jm_sizes_print(const struct jm_sizes *sizes, struct jm_str text);

/* The same for each line of IN. A blank line stays blank. */
void jm_sizes_read(const struct jm_sizes *sizes, struct jm_input *in);

/* Whether LINE, which is trimmed and not empty, was probably meant as a size. */
bool jm_sizes_resemble(struct jm_str line);

#endif
