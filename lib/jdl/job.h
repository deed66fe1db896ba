/* A job in JDL's terms: writing it, its memory, and what a server has added to it. */
#ifndef JM_JDL_JOB_H
#define JM_JDL_JOB_H

#include "job/job.h"

/* Fail with JM_NO if JOB asks for what DIRAC has no words for: a number of GPUs, or a wall time
 * that no power has turned into work. */
int jm_jdl_check_request(const struct jm_job *job, struct jm_error *err);

/* Add JOB to BUF as one bracketed JDL. Fail with JM_NO, adding nothing, as above, as
 * jm_ram_of_job() does, or for a value that JDL cannot carry. That message ends with a lint rule
 * in brackets; if JOB lifts that rule, the value goes through as it is. WITH_COMMENTS keeps
 * what JOB lifts for single attributes, as suppression comments.
 * Placeholders stay, and attributes in extra are written last, so a parametric set is a job with
 * "Parameters" and "Parameters.X" there. */
int jm_jdl_write(struct jm_buf *buf, const struct jm_job *job, struct jm_version version,
                 bool with_comments, struct jm_error *err);

/* MinRAM and MaxRAM, which changed both unit and meaning from DIRAC 8 to 9. */

/* Version 8 matches memory by tags, which resources have from 2GB to 1024GB. */
enum { JM_LEAST_GB_TAG = 2, JM_LARGEST_GB_TAG = 1024 };

/* The two attributes, in their version's units; JM_UNSET for one that is not written. */
struct jm_ram {
    int64_t min, max;
};

/* How VERSION is asked for JOB's memory. Version 8: the larger figure as MaxRAM, in whole GiB and
 * (unless the job is literal) at least 2. Version 9: both, in MiB. Fails with JM_NO if the job asks
 * for memory and the version is not known. */
int jm_ram_of_job(const struct jm_job *job, struct jm_version version, struct jm_ram *ram,
                  struct jm_error *err);

/* Jobs whose JDL was copied from a DIRAC server, which adds to what was submitted. */

enum jm_generated { JM_CORE_TAGS = 1, JM_MEMORY_TAGS = 2 };

/* Take out of a copied JOB the tags, of the KINDS given, that the server made of its request. */
void jm_job_drop_generated_tags(struct jm_job *job, unsigned kinds);

/* Make JOB fit to be sent: take out all that a server added to a copied one. Fail with JM_NO if
 * extra holds a request that should have a key of its own, since no target would honour it. */
int jm_job_make_sendable(struct jm_job *job, struct jm_error *err);

#endif
