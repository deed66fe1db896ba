/* Who may read a file, so that a copy of it is open to nobody else. */
#ifndef JM_BASE_ACCESS_H
#define JM_BASE_ACCESS_H

#include <sys/stat.h>

/* The permission bits that COPY, which exists, may have if it holds what SOURCE does. Those of the
 * group and of others are left out unless all of these people can get at SOURCE too. The umask is
 * applied. */
mode_t jm_copy_permissions(const char *source, const char *copy);

mode_t jm_umask(void);

#endif
