#include "systems/dirac/cache.h"

#include <dirent.h>
#include <fcntl.h>
#include <time.h>
#include <unistd.h>

#include "base/file.h"
#include "base/process.h"
#include "systems/dirac/client.h"

/* By default, DIRAC's own services read the configuration again as often. */
enum { LIFETIME_S = 300 };

/* Add to KEY what changes when the file PATH is written or replaced. Return whether it exists. */
static bool add_file(struct jm_buf *key, const char *path)
{
    struct stat file;

    if (stat(path, &file) < 0)
        return false;
    jm_buf_printf(key, "%s %ju %ju %jd %jd.%ld\n", path, (uintmax_t)file.st_dev,
                  (uintmax_t)file.st_ino, (intmax_t)file.st_size, (intmax_t)file.st_ctim.tv_sec,
                  file.st_ctim.tv_nsec);
    return true;
}

/* Return whether there is a proxy in any of the places where DIRAC looks for one. */
static bool add_proxies(struct jm_buf *key, struct jm_arena *arena)
{
    bool found = add_file(key, jm_getenv("GRID_PROXY_FILE", ""));

    found |= add_file(key, jm_getenv("X509_USER_PROXY", ""));
    found |= add_file(key, jm_arena_printf(arena, "/tmp/x509up_u%u", getuid()));
    return found;
}

/* Add COMMAND as PATH finds it, and the dirac.cfg of the installation that it lies in. */
static void add_command(struct jm_buf *key, const char *command, struct jm_arena *arena)
{
    const char *path = jm_find_program(command, arena);

    if (!path)
        return;
    const char *folder = jm_directory_of(path, arena);
    add_file(key, path);
    add_file(key, jm_arena_printf(arena, "%s/../etc/dirac.cfg", folder));
    /* A server's installation has its commands in ROOT/versions/RELEASE/PLATFORM/bin. */
    add_file(key, jm_arena_printf(arena, "%s/../../../../etc/dirac.cfg", folder));
}

static void add_configuration(struct jm_buf *key, struct jm_arena *arena)
{
    struct jm_list named = {0};

    jm_list_split(&named, arena, jm_str_of(getenv("DIRACSYSCONFIG")));
    for (size_t i = 0; i < named.count; i++)
        add_file(key, named.items[i]);
    add_file(key, jm_arena_printf(arena, "%s/.dirac.cfg", jm_getenv("HOME", "")));
    add_file(key, jm_arena_printf(arena, "%s/etc/dirac.cfg", jm_getenv("DIRAC_ROOT_PATH", "")));
    add_file(key, jm_arena_printf(arena, "%s/etc/dirac.cfg", jm_getenv("DIRACOS", "")));
}

/* An extension or a site's wrapper may read any variable, so only the shell's own are left out. */
static void add_environment(struct jm_buf *key, struct jm_arena *arena)
{
    static const char *const of_the_shell[] = {"PWD=", "OLDPWD=", "SHLVL=", "_=", NULL};
    struct jm_list variables = jm_environment_without(NULL, of_the_shell, arena);

    jm_list_sort(&variables);
    for (size_t i = 0; i < variables.count; i++)
        jm_buf_add(key, (struct jm_str){variables.items[i], strlen(variables.items[i]) + 1});
}

/* Set *KEY to the checksum of all that the answers depend on. Return whether there is a proxy. */
static bool make_key(struct jm_checksum *key, struct jm_arena *arena)
{
    static const char *const commands[] = {JM_DIRAC_DUMP, JM_DIRAC_PROXY_INFO, JM_DIRAC_VERSION};
    struct jm_buf text = {0};
    bool has_proxy = add_proxies(&text, arena);

    for (size_t i = 0; i < JM_LENGTH(commands); i++)
        add_command(&text, commands[i], arena);
    add_configuration(&text, arena);
    add_environment(&text, arena);
    *key = jm_checksum(jm_buf_str(&text));
    jm_buf_release(&text);
    return has_proxy;
}

struct jm_dirac_cache jm_dirac_cache_open(struct jm_arena *arena)
{
    const char *caches = jm_getenv("XDG_CACHE_HOME", ""), *home = jm_getenv("HOME", "");
    struct jm_dirac_cache cache = {.arena = arena};

    if (*caches != '/')
        caches = *home == '/' ? jm_arena_printf(arena, "%s/.cache", home) : NULL;
    if (!caches || !make_key(&cache.key, arena))
        return (struct jm_dirac_cache){0};
    cache.folder = jm_arena_printf(arena, "%s/jm/dirac-answers", caches);
    return cache;
}

static const char *path_of(const struct jm_dirac_cache *cache, const char *name)
{
    return jm_arena_printf(cache->arena, "%s/%s.%s", cache->folder, cache->key.hex, name);
}

/* A file server's clock may be ahead of this machine's, or behind it. */
static bool is_recent(const struct stat *file)
{
    return llabs(time(NULL) - file->st_mtime) < LIFETIME_S;
}

static bool is_private_folder(const char *path)
{
    struct stat folder;

    return lstat(path, &folder) == 0 && S_ISDIR(folder.st_mode) && folder.st_uid == geteuid() &&
           !(folder.st_mode & (S_IRWXG | S_IRWXO));
}

struct jm_str jm_dirac_cache_read(const struct jm_dirac_cache *cache, const char *name)
{
    struct jm_str answer = {0};
    struct jm_buf text = {0};
    struct stat file;

    if (!cache->folder || !is_private_folder(cache->folder))
        return answer;
    const char *path = path_of(cache, name);
    /* A crash of the machine can leave a file empty. */
    if (stat(path, &file) == 0 && is_recent(&file) && jm_file_read(path, &text) == 0 && text.n)
        answer = jm_arena_str(cache->arena, jm_buf_str(&text));
    jm_buf_release(&text);
    return answer;
}

static void remove_old_files(const char *path)
{
    DIR *folder = opendir(path);
    struct stat file;

    if (!folder)
        return;
    for (const struct dirent *entry; (entry = readdir(folder));)
        if (fstatat(dirfd(folder), entry->d_name, &file, AT_SYMLINK_NOFOLLOW) == 0 &&
            S_ISREG(file.st_mode) && !is_recent(&file))
            unlinkat(dirfd(folder), entry->d_name, 0);
    closedir(folder);
}

/* Whether the proxy and the configuration are still as they were before the commands ran. */
static bool has_same_key(const struct jm_dirac_cache *cache)
{
    struct jm_checksum key;

    return make_key(&key, cache->arena) && strcmp(key.hex, cache->key.hex) == 0;
}

/* The file gets its name only when it is whole, since another jm may be reading. */
void jm_dirac_cache_write(const struct jm_dirac_cache *cache, const char *name,
                          struct jm_str answer)
{
    struct jm_error ignored = {0};

    if (!cache->folder || !has_same_key(cache))
        return;
    const char *path = path_of(cache, name);
    const char *draft = jm_arena_printf(cache->arena, "%s.%s", path, jm_random_word().text);
    if (jm_make_directories(cache->folder, S_IRWXU, &ignored) == 0 &&
        is_private_folder(cache->folder)) {
        remove_old_files(cache->folder);
        if (jm_file_create(draft, answer, S_IRUSR | S_IWUSR, &ignored) == 0 &&
            rename(draft, path) < 0)
            unlink(draft);
    }
    jm_error_clear(&ignored);
}

/* Whether the section at PATH lies in a part that a send reads, or holds such a part. */
static bool is_needed(const char *path)
{
    static const char *const parts[] = {
        "/DIRAC/",           "/Operations/",          "/Registry/",
        "/Resources/Sites/", "/Resources/Computing/", "/Systems/WorkloadManagement/",
    };

    for (size_t i = 0; i < JM_LENGTH(parts); i++)
        if (jm_str_starts(jm_str_of(path), parts[i]) || jm_str_starts(jm_str_of(parts[i]), path))
            return true;
    return false;
}

static bool may_be_secret(const char *name)
{
    static const char *const words[] = {"pass", "secret", "token", "key", "credential"};

    for (size_t i = 0; i < JM_LENGTH(words); i++)
        if (strcasestr(name, words[i]))
            return true;
    return false;
}

/* Add what lies in SECTION, whose PATH ends with a slash, to TEXT. */
static void write_section(struct jm_buf *text, const struct jm_cfg *section, const char *path,
                          struct jm_arena *arena)
{
    JM_EACH_OPTION (option, section)
        if (!may_be_secret(option->name))
            jm_buf_printf(text, "%s = %s\n", option->name, option->value);
    JM_EACH_SECTION (child, section) {
        const char *child_path = jm_arena_printf(arena, "%s%s/", path, child->name);

        if (!is_needed(child_path))
            continue;
        jm_buf_printf(text, "%s\n{\n", child->name);
        write_section(text, child, child_path, arena);
        jm_buf_puts(text, "}\n");
    }
}

void jm_dirac_cache_write_settings(const struct jm_dirac_cache *cache, const char *name,
                                   const struct jm_cfg *root)
{
    struct jm_buf text = {0};

    if (!cache->folder)
        return;
    write_section(&text, root, "/", cache->arena);
    jm_dirac_cache_write(cache, name, jm_buf_str(&text));
    jm_buf_release(&text);
}
