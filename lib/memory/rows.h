/* The one reader of the schedulers' text tables. */
#ifndef JM_MEMORY_ROWS_H
#define JM_MEMORY_ROWS_H

#include "memory/layout.h"

bool jm_rows_is_heading(struct jm_str line);

/* Read the table whose heading is LISTING's mark. Rows may precede it, as after sort; other lines
 * there are titles. A later heading starts another table. */
void jm_rows_read(struct jm_listing *listing);

/* The same for a table that may have no heading, and has the LAYOUT. */
void jm_rows_read_as(struct jm_listing *listing, const struct jm_layout *layout);

#endif
