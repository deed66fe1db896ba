/* Rows of squeue and sacct whose columns jm chooses. A job's name, comment or directory may hold
 * any bytes, line ends too, and Slurm prints them as they are. So the cells are separated by a
 * random word, which no job can hold. The first and the last column must be ones that users do not
 * write, such as the id and the state. */
#ifndef JM_SLURM_ROWS_H
#define JM_SLURM_ROWS_H

#include "base/arena.h"

const char *jm_slurm_new_separator(struct jm_arena *arena);

/* The option of squeue that gives the comma-separated COLUMNS, uncut and with SEPARATOR. */
const char *jm_squeue_format(const char *columns, const char *separator, struct jm_arena *arena);

/* Take the next whole row, of COUNT CELLS, off *REST. False, with *REST as it was, if there is
 * none. */
bool jm_slurm_next_row(struct jm_str *rest, const char *separator, struct jm_str *cells,
                       size_t count);

#endif
