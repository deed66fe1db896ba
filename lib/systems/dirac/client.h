/* Running the installed DIRAC client. Every failure is JM_IO, and says its real cause. */
#ifndef JM_SYSTEMS_DIRAC_CLIENT_H
#define JM_SYSTEMS_DIRAC_CLIENT_H

#include "systems/dirac/grid.h"
#include "target/target.h"

#define JM_DIRAC_PROXY_INFO "dirac-proxy-info"
#define JM_DIRAC_STATUS "dirac-wms-job-status"
#define JM_DIRAC_VERSION "dirac-version"

/* As jm_run(), or with a SEND as jm_send_run(). */
int jm_dirac_run(struct jm_command command, struct jm_send *send, struct jm_outcome *reply,
                 struct jm_arena *arena, struct jm_error *err);

/* Set ERR to why the command of REPLY failed, and return -1. */
int jm_dirac_failure(const struct jm_outcome *reply, struct jm_error *err);

/* Run a command that must succeed. */
int jm_dirac_ask(const char *const *argv, struct jm_outcome *reply, struct jm_arena *arena,
                 struct jm_error *err);

/* Map each of IDS that the server knows to its struct jm_job_status. */
int jm_dirac_ask_statuses(const struct jm_list *ids, struct jm_map *statuses,
                          struct jm_arena *arena, struct jm_error *err);

/* Add the ids in GROUP, whoever owns them, to IDS: at least those that changed after the Unix time
 * SINCE, and in the last 30 days. */
int jm_dirac_ask_group(const char *group, int64_t since, struct jm_list *ids,
                       struct jm_arena *arena, struct jm_error *err);

/* Add the ids in GROUP of the jobs that the proxy's user owns on GRID. */
int jm_dirac_ask_own_group(const struct jm_grid *grid, const char *group, struct jm_list *ids,
                           struct jm_arena *arena, struct jm_error *err);

/* The same for all that user's jobs that have changed after the Unix time SINCE. */
int jm_dirac_ask_own(const struct jm_grid *grid, int64_t since, struct jm_list *ids,
                     struct jm_arena *arena, struct jm_error *err);

/* Map each of IDS to a struct jm_job_status with its name, user, times and run; and add to those
 * what each has used. */
int jm_dirac_ask_details(const struct jm_list *ids, struct jm_map *details, struct jm_arena *arena,
                         struct jm_error *err);
int jm_dirac_ask_use(const struct jm_list *ids, struct jm_map *details, struct jm_arena *arena,
                     struct jm_error *err);

/* Map the value of the ATTRIBUTE, in each of the jobs IDS that has it, to a list of their ids. */
int jm_dirac_ask_attribute(const char *attribute, const struct jm_list *ids, struct jm_map *owners,
                           struct jm_arena *arena, struct jm_error *err);

/* The words of a call of COMMAND with the next IDS from *DONE on, at most MOST; NULL at the end. */
const char *const *jm_dirac_next_call(const char *command, const struct jm_list *ids, size_t *done,
                                      size_t most, struct jm_arena *arena);

#endif
