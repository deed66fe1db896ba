/* The rows in which the target slurm asks squeue and sacct about jobs. */
#ifndef JM_SYSTEMS_SLURM_TARGET_ROWS_H
#define JM_SYSTEMS_SLURM_TARGET_ROWS_H

#include "target/target.h"

enum jm_slurm_source {
    JM_FROM_QUEUE,
    JM_FROM_QUEUE_IN_FULL, /* with each job's request; the target keeps these rows */
    JM_FROM_ACCOUNTING,
};

enum jm_slurm_cell {
    JM_CELL_ID,
    JM_CELL_RAW_ID,
    JM_CELL_EXIT,
    JM_CELL_LIMIT,
    JM_CELL_ELAPSED,
    JM_CELL_TRES,
    JM_CELL_REASON,
    JM_CELL_COMMENT,
    JM_CELL_DIRECTORY,
    JM_CELL_NAME,
    JM_CELL_USER,
    JM_CELL_PARTITION,
    JM_CELL_UID,
    JM_CELL_SUBMITTED,
    JM_CELL_START,
    JM_CELL_STATE,
    JM_COMMON_CELLS,
    JM_CELL_HOSTS = JM_COMMON_CELLS, /* only from the accounting */
    JM_MOST_CELLS = 40,
};

struct jm_slurm_rows {
    enum jm_slurm_source source;
    struct jm_str rest;
    const char *separator;
    struct jm_str cells[JM_MOST_CELLS]; /* of the row that was last taken */
    struct jm_slurm_rows *earlier;      /* among those that the target keeps */
};

/* Ask SOURCE for the jobs that OPTION and perhaps a SECOND one choose. The text goes in ARENA,
 * unless the target keeps it. */
int jm_slurm_ask_rows(struct jm_target *target, enum jm_slurm_source source, const char *option,
                      const char *second, struct jm_slurm_rows *rows, struct jm_arena *arena,
                      struct jm_error *err);

/* Take the next row; false if there is none. */
bool jm_slurm_take_row(struct jm_slurm_rows *rows);

/* Set the FIELDS of a listing (listing.h) by that row, which came in full. */
void jm_slurm_row_fields(const struct jm_slurm_rows *rows, struct jm_str *fields);

#endif
