/* The parts of the target slurmrest: the connection, and the hooks that ask about jobs. */
#ifndef JM_SYSTEMS_SLURM_REST_H
#define JM_SYSTEMS_SLURM_REST_H

#include "systems/slurm/target.h"
#include "target/http.h"

enum { JM_OLDEST_API = 38, JM_NEWEST_API = 46 };

/* The target's state. */
struct jm_rest {
    struct jm_http http;
    const char *url, *user;
    const char *headers[3];
    int api;              /* the N of v0.0.N; 0 until the server was asked */
    struct jm_list names; /* the cluster's if the server tells it, then its controllers' */
    struct jm_pool *pool; /* once it was asked for */
    bool old_gres;        /* before Slurm 23.11, "gres/" was "gres:" */
};

int jm_rest_open(struct jm_target *target, struct jm_error *err);
void jm_rest_close(struct jm_target *target);

/* Take the token and find the newest version that both sides know, unless that is done. */
int jm_rest_connect(struct jm_target *target, struct jm_error *err);

/* The hook here. */
const char *jm_rest_here(struct jm_target *target, struct jm_error *err);

/* Make REQUEST in version API. Its URL is "slurm/" or "slurmdb/" and what follows the version. */
int jm_rest_call(struct jm_target *target, int api, struct jm_http_request request,
                 struct jm_http_reply *reply, struct jm_error *err);

/* Whether REPLY is a success with no error; the number of its first error, or JM_UNSET; and its
 * errors and warnings in the server's words, or "". */
bool jm_rest_is_sound(const struct jm_http_reply *reply);
int64_t jm_rest_error(const struct jm_http_reply *reply);
const char *jm_rest_complaints(const struct jm_http_reply *reply, struct jm_arena *arena);

/* Fail with STATUS and what REPLY says; with JM_IO if that is about the token. */
int jm_rest_fail(struct jm_target *target, const struct jm_http_reply *reply, enum jm_status status,
                 struct jm_error *err);

/* A new reference to the list under KEY that PATH gives; an empty one if Slurm does not know what
 * PATH names. */
json_t *jm_rest_get(struct jm_target *target, const char *path, const char *key,
                    struct jm_error *err);

/* What the record JOB (borrowed) tells, in ARENA. Its id may stand for all tasks that still wait.
 */
const char *jm_rest_job_id(const json_t *job, struct jm_arena *arena);
struct jm_job_status jm_rest_job_status(const json_t *job, struct jm_arena *arena);

/* The hooks that have these names. */
int jm_rest_find(struct jm_target *target, struct jm_send *send, struct jm_error *err);
int jm_rest_status(struct jm_target *target, struct jm_query *query, struct jm_error *err);
int jm_rest_list_own(struct jm_target *target, int64_t since, struct jm_answers *answers,
                     struct jm_arena *arena, struct jm_error *err);
void jm_rest_measure(struct jm_target *target, struct jm_query *query);
int jm_rest_read_waiting(struct jm_target *target, struct jm_query *query, struct jm_job *jobs,
                         struct jm_error *err);
struct jm_pool *jm_rest_pool(struct jm_target *target, struct jm_error *err);
int jm_rest_kill(struct jm_target *target, struct jm_query *query, struct jm_error *err);

#endif
