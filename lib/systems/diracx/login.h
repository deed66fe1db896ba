/* The user's DiracX login: the tokens that `dirac login` left, else those in a grid proxy.
 * A token goes only to the server that it names as its issuer, and into no message. */
#ifndef JM_SYSTEMS_DIRACX_LOGIN_H
#define JM_SYSTEMS_DIRACX_LOGIN_H

#include "target/http.h"

/* Start with {0}. Text lasts as long as the login. */
struct jm_login {
    const char *issuer; /* where calls go; no final slash */
    const char *access_token, *user, *vo;
    const char *owner; /* user@group */
    int64_t expires;   /* in Unix seconds */
    struct jm_arena arena;
};

/* Make LOGIN good for the next call to the server at URL, refreshing it as the official client
 * does if it is about to end, or if the server has REJECTED it. Fails with JM_IO. */
int jm_login_ensure(struct jm_login *login, struct jm_http *http, const char *url, bool rejected,
                    struct jm_error *err);

/* Whether REPLY is DiracX's own "not yet", which it gives before it has done anything. */
bool jm_diracx_is_busy(const struct jm_http_reply *reply);

/* If so, wait for another try and return true, unless the *WAITED_MS (start with 0) are enough. */
bool jm_diracx_wait_if_busy(const struct jm_http_reply *reply, int64_t *waited_ms);

#endif
