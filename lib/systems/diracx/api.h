/* Calls to DiracX's REST interface, as the logged-in user. */
#ifndef JM_SYSTEMS_DIRACX_API_H
#define JM_SYSTEMS_DIRACX_API_H

#include "systems/dirac/grid.h"
#include "systems/diracx/login.h"
#include "target/target.h"

enum { JM_MICROSECONDS = 1000000 };

/* The target's state. */
struct jm_diracx {
    struct jm_target *target;
    const char *url; /* NULL only in a dry run */
    struct jm_http http;
    struct jm_http store; /* trusts the system's authorities */
    struct jm_login login;
    int64_t clock_ahead_s; /* the server's, of this machine's */
    struct jm_grid *grid;  /* from the first job that is admitted on */
    struct jm_map uploads; /* see jm_gridjob_upload() */
    struct jm_pool *pool;  /* of the grid's queues, once it was asked for */
    json_t *jdls;          /* of the send that was prepared */
};

struct jm_diracx_call {
    const char *method, *path; /* a method of NULL is POST with a body, else GET */
    json_t *body;              /* stolen; may be NULL */
    bool once;                 /* it must not be carried out twice */

    long code;      /* of the reply; 0 if there was none */
    bool uncertain; /* it failed, but may have been carried out */
};

/* As jm_login_ensure(); it also fails if jobs are being sent, and the login is not their owner's.
 */
int jm_diracx_log_in(struct jm_diracx *diracx, bool rejected, struct jm_error *err);

/* A new reference to the JSON of a successful reply to CALL; else NULL, with JM_IO. */
json_t *jm_diracx_call(struct jm_diracx *diracx, struct jm_diracx_call *call, struct jm_error *err);

/* A new reference to a condition of a search; VALUE is stolen, and is an array for "in". */
json_t *jm_diracx_condition(const char *column, const char *test, json_t *value);

/* A new reference to the condition that a job is the user's. NULL if there is no login. */
json_t *jm_diracx_own_jobs(struct jm_diracx *diracx, struct jm_error *err);

/* A new reference to the rows, with JobID and the comma-separated COLUMNS, of all jobs that meet
 * the array CONDITIONS (stolen), in the order of their ids; NULL on failure. */
json_t *jm_diracx_search(struct jm_diracx *diracx, const char *columns, json_t *conditions,
                         struct jm_error *err);

/* The id in ROW, as text in ARENA. */
const char *jm_diracx_id(const json_t *row, struct jm_arena *arena);

/* Times are microseconds since 1970. The server's clock; a time in its form (0 if TEXT is none);
 * and TIME in that form, in ARENA. */
int64_t jm_diracx_now(const struct jm_diracx *diracx);
int64_t jm_diracx_time(const char *text);
const char *jm_diracx_time_text(int64_t time, struct jm_arena *arena);

/* Put ARCHIVE in the sandbox store unless it is there. Return its name, in ARENA, or NULL. */
const char *jm_diracx_upload(struct jm_diracx *diracx, struct jm_str archive,
                             struct jm_arena *arena, struct jm_error *err);

/* Unpack the sandbox NAME into FOLDER. A fault of this one sandbox is JM_NO. */
int jm_diracx_download(struct jm_diracx *diracx, const char *name, const char *folder,
                       struct jm_arena *arena, struct jm_error *err);

/* The server's configuration, for jm_grid_free(); NULL on failure. */
struct jm_grid *jm_diracx_ask_grid(struct jm_target *target, struct jm_error *err);

/* How the target diracx sends: jobs of one job group, in one request that makes all or none. */

/* Its hooks. */
int jm_diracx_admit(struct jm_target *target, struct jm_job *job, struct jm_arena *arena,
                    struct jm_buf *group, struct jm_error *err);
int jm_diracx_show(struct jm_target *target, struct jm_send *send, struct jm_buf *text,
                   struct jm_error *err);
int jm_diracx_prepare(struct jm_target *target, struct jm_send *send, struct jm_error *err);
int jm_diracx_send(struct jm_target *target, struct jm_send *send, struct jm_error *err);
int jm_diracx_find(struct jm_target *target, struct jm_send *send, struct jm_error *err);

#endif
