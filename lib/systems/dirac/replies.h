/* Reading what DIRAC's commands print. Results, errors and log lines all come on standard output,
 * so lines are told apart by how they start. What is returned lives in the ARENA given. */
#ifndef JM_SYSTEMS_DIRAC_REPLIES_H
#define JM_SYSTEMS_DIRAC_REPLIES_H

#include "base/error.h"
#include "base/list.h"
#include "job/status.h"

/* Take lines off *REST up to the next that starts with START; *VALUE is the rest of that one. */
bool jm_dirac_next_line(struct jm_str *rest, const char *start, struct jm_str *value);

/* The value in TEXT's line "LABEL : value", or NULL. */
const char *jm_dirac_labelled(struct jm_str text, const char *label, struct jm_arena *arena);

/* Add each number in TEXT ("7", "[4, 5]", "4,5") to IDS. */
void jm_dirac_add_ids(struct jm_str text, struct jm_list *ids, struct jm_arena *arena);

/* Take the next line of dirac-wms-job-status off *REST. Return its id, or NULL at the end. */
const char *jm_dirac_next_status(struct jm_str *rest, struct jm_job_status *status,
                                 struct jm_arena *arena);

/* The job's own lines at the end of REPLY, which dirac-wms-job-peek printed; {NULL, 0} if DIRAC has
 * none yet. */
struct jm_str jm_dirac_peeked_output(struct jm_str reply);

/* The message of the line "ERROR SUBJECT: ..." in OUTPUT, on one line; NULL if there is none. */
const char *jm_dirac_error_about(struct jm_str output, const char *subject, struct jm_arena *arena);

/* If OUTPUT shows that the command did not reach the server: why, and what to do. Else NULL. */
const char *jm_dirac_unreachable(struct jm_str output);

/* What the error MESSAGE of a submission proves: JM_NO that the jobs were refused, JM_IO that they
 * never arrived, and JM_OK nothing. */
enum jm_status jm_dirac_weigh_error(const char *message);

/* DIRAC's words for the states of a job that has not ended. */
struct jm_list jm_dirac_live_states(struct jm_arena *arena);

/* A job whose Status is NAME. It is JM_UNKNOWN for NULL, and for an unknown word. */
struct jm_job_status jm_dirac_job_status(const char *name);

/* Set the cause and the exit code of a job that has failed, by its reason and what it says of
 * itself. */
void jm_dirac_read_cause(struct jm_job_status *status);

/* Whether the job is of a parametric set that its client never confirmed, and so never runs. */
bool jm_dirac_is_unconfirmed(const struct jm_job_status *status);

#endif
