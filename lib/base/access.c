#include "base/file.h"

#include <sys/xattr.h>

/* The permission bits that a copy owned by GROUP may have, so that only people who have the NEED
 * (S_IROTH or S_IXOTH) on PATH can use it. */
static mode_t classes_let_in(const char *path, mode_t need, gid_t group)
{
    mode_t group_need = need << 3;
    struct stat info;

    if (stat(path, &info) < 0 || (info.st_mode & group_need) != group_need)
        return S_IRWXU;
    if ((info.st_mode & need) == need)
        return ACCESSPERMS;
    /* With an ACL, the group's bits are only a mask, and tell nothing of the group. */
    if (info.st_gid == group && getxattr(path, "system.posix_acl_access", NULL, 0) < 0)
        return S_IRWXU | S_IRWXG;
    return S_IRWXU;
}

mode_t jm_umask(void)
{
    mode_t mask = umask(0);

    umask(mask);
    return mask;
}

mode_t jm_copy_permissions(const char *source, const char *copy)
{
    char *from = realpath(source, NULL), *to = realpath(copy, NULL);
    mode_t allowed = S_IRWXU;
    struct stat info;

    if (from && to && stat(to, &info) == 0) {
        allowed = classes_let_in(from, S_IROTH, info.st_gid);
        /* A directory that is above both files guards both alike. */
        for (char *slash; (slash = strrchr(from, '/')) > from;) {
            if (strncmp(from, to, (size_t)(slash + 1 - from)) == 0)
                break;
            *slash = '\0';
            allowed &= classes_let_in(from, S_IXOTH, info.st_gid);
        }
    }
    free(from);
    free(to);
    return allowed & ~jm_umask();
}
