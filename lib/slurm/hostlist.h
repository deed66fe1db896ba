/* Slurm's host lists: "a[08-11],b7", "r[1-2]n[1,3]-ib". Duplicates count twice, as in Slurm. */
#ifndef JM_SLURM_HOSTLIST_H
#define JM_SLURM_HOSTLIST_H

#include "base/list.h"

enum { JM_MAX_HOSTS = 1 << 20 };

/* How many hosts TEXT names; -1 if it is malformed, cut inside brackets, or names more than
 * JM_MAX_HOSTS. Empty text, "(null)" and "n/a" name none. */
int64_t jm_hostlist_count(struct jm_str text);

/* Add their names to HOSTS, in order. False, with none added, where the count would be -1. */
bool jm_hostlist_expand(struct jm_str text, struct jm_list *hosts, struct jm_arena *arena);

/* One of the ranges between a pair of brackets: "4", "04-09", or for an array's tasks "0-40:5". */
struct jm_range {
    int64_t first, last, stride;
    int width; /* the lower bound sets the padding */
};
bool jm_range_read(struct jm_str text, struct jm_range *range);

/* How many numbers the RANGES stand for, as in "1,4-9"; -1 if they are malformed. */
int64_t jm_ranges_count(struct jm_str ranges);

#endif
