/* The schedulers and forms that jm-mem reads. A new one is a row in formats.c. */
#ifndef JM_MEMORY_FORMATS_H
#define JM_MEMORY_FORMATS_H

#include "job/listing.h"

/* NULL ends them. Of two that explain a heading equally well, the first is taken. */
extern const struct jm_listing_dialect *const jm_dialects[];

struct jm_listing_format {
    bool (*recognises)(struct jm_str line); /* LINE is trimmed, and not empty */
    void (*read)(struct jm_listing *listing);
    bool starts_at_mark; /* the lines before the one it recognised are taken away for it */
    bool outranks;       /* those lines may look like another form, and are not */
    bool needs_all;      /* they may be its own, so none may have been given up */
};

/* {0} ends them. */
extern const struct jm_listing_format jm_listing_formats[];

/* Whether LINE is one that a scheduler prints beside its rows, or in place of them. */
bool jm_listing_is_remark(struct jm_str line);

/* JSON: whether LINE starts it, and its reader. */
bool jm_listing_is_json(struct jm_str line);
void jm_listing_read_json(struct jm_listing *listing);

#endif
