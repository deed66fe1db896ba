#include "base/process.h"

#include <time.h>

static const int signals[] = {SIGINT, SIGTERM, SIGHUP};
static volatile sig_atomic_t noted;

sigset_t jm_interrupt_signals(void)
{
    struct sigaction action;
    sigset_t set;

    sigemptyset(&set);
    for (size_t i = 0; i < JM_LENGTH(signals); i++)
        if (sigaction(signals[i], NULL, &action) == 0 && action.sa_handler != SIG_IGN)
            sigaddset(&set, signals[i]);
    return set;
}

static void note(int number)
{
    noted = number;
}

void jm_interrupt_defer(void)
{
    /* With no SA_RESTART, so that a wait notices. */
    const struct sigaction action = {.sa_handler = note, .sa_flags = (int)SA_RESETHAND};
    sigset_t set = jm_interrupt_signals();

    for (size_t i = 0; i < JM_LENGTH(signals); i++)
        if (sigismember(&set, signals[i]))
            sigaction(signals[i], &action, NULL);
}

bool jm_interrupted(void)
{
    return noted;
}

bool jm_pause(int64_t milliseconds)
{
    if (!noted && milliseconds > 0)
        nanosleep(&(struct timespec){milliseconds / 1000, milliseconds % 1000 * 1000000}, NULL);
    return !noted;
}

void jm_interrupt_deliver(void)
{
    if (noted) {
        signal(noted, SIG_DFL);
        raise(noted);
    }
}
