/* Telling the user which jobs have gone: receipts, in the order of the input, and the id file. */
#ifndef JM_SUBMIT_RECEIPTS_H
#define JM_SUBMIT_RECEIPTS_H

#include "record/table.h"
#include "submit/batch.h"

extern const struct jm_column jm_receipt_columns[];

struct jm_receipts {
    struct jm_batch *batch;
    enum { JM_NO_RECEIPTS, JM_RECEIPT_RECORDS, JM_RECEIPT_TABLE, JM_RECEIPT_LINES } form;
    struct jm_table *table;
    int id_file;
    size_t next;                /* the first job that is still to be looked at */
    size_t *fresh, count, room; /* printed, but not yet journalled as that */
    bool in_set;                /* in DIRAC's form: the line of a parametric set is open */
    struct jm_arena arena;
};

/* OUTPUT is NULL if only the id file is wanted. Release RECEIPTS even if this fails. */
int jm_receipts_open(struct jm_receipts *receipts, struct jm_batch *batch,
                     const struct jm_output *output, struct jm_error *err);

/* Print the missing receipts up to the first job that has not gone; or, as the LAST call, all. */
int jm_receipts_print(struct jm_receipts *receipts, bool last, struct jm_error *err);

void jm_receipts_release(struct jm_receipts *receipts);

/* PATH from the current directory if it lies below that, for people to read. */
const char *jm_short_path(const char *path);

#endif
