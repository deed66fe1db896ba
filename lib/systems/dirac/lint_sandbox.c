/* The input sandbox, against the files in the current directory. */
#include <errno.h>
#include <fts.h>
#include <glob.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/units.h"
#include "systems/dirac/lint.h"

#define SANDBOX_LIMIT (10 * JM_MIB)

enum { FILES_WEIGHED = 10000 };

struct weight {
    int64_t all, packed; /* bytes; the latter in files that bzip2 cannot make smaller */
};

static bool is_packed(const char *name)
{
    static const char *const endings[] = {".gz",  ".tgz", ".bz2", ".xz", ".zst",
                                          ".zip", ".jpg", ".png", ".sif"};

    for (size_t i = 0; i < JM_LENGTH(endings); i++)
        if (jm_str_ends(jm_str_of(name), endings[i]))
            return true;
    return false;
}

static void weigh(char *path, struct weight *weight)
{
    FTS *tree = fts_open((char *[]){path, NULL}, FTS_LOGICAL | FTS_NOCHDIR, NULL);
    FTSENT *entry;

    for (int count = 0; tree && count < FILES_WEIGHED && (entry = fts_read(tree)); count++) {
        if (entry->fts_info == FTS_F) {
            weight->all += entry->fts_statp->st_size;
            weight->packed += is_packed(entry->fts_name) ? entry->fts_statp->st_size : 0;
        }
    }
    if (tree)
        fts_close(tree);
}

/* The guess that the files which PATTERN matches were meant. */
static void list_matches(struct jm_jdl_lint *lint, struct jm_finding *finding,
                         const struct jm_value *item, const char *pattern)
{
    struct jm_arena *arena = lint->jdl->arena;
    glob_t found;

    finding->help = "list the files one by one";
    if (glob(pattern, GLOB_TILDE_CHECK, NULL, &found) != 0)
        return;
    struct jm_list names = {(const char **)found.gl_pathv, found.gl_pathc};
    finding->help = jm_arena_printf(arena, "list the files: %s", jm_list_brief(&names, arena, 5));
    if (*item->span.p == '"' && !strpbrk(jm_list_join(&names, arena, ""), "\";[{, \n"))
        jm_finding_guess(finding, item->span,
                         jm_arena_printf(arena, "\"%s\"", jm_list_join(&names, arena, "\", \"")));
    globfree(&found);
}

static void flag_missing(struct jm_jdl_lint *lint, const struct jm_value *item, const char *path)
{
    struct jm_jdl *jdl = lint->jdl;
    const char *cause = errno == ENOENT ? "does not exist here" : "cannot be read";
    const char *name = jm_jdl_brief(jdl, item->text);
    int folder = (int)(jm_base_name(lint->path) - lint->path);

    if (strpbrk(path, "*?$") || *path == '~') {
        list_matches(lint,
                     jm_jdl_flag(jdl, JM_RULE_SANDBOX_MISSING, item->span,
                                 "DIRAC does not expand %s, so it finds no such file", name),
                     item, path);
        return;
    }
    struct jm_finding *finding = jm_jdl_flag(jdl, JM_RULE_SANDBOX_MISSING, item->span,
                                             "%s %s, so DIRAC refuses the sandbox", name, cause);
    if (folder &&
        access(jm_arena_printf(lint->check.arena, "%.*s%s", folder, lint->path, path), R_OK) == 0)
        finding->help = jm_arena_printf(
            jdl->arena, "paths start at the current directory: run from %.*s", folder, lint->path);
}

/* The client deletes the commas and quotes between two names, unless they are exactly "," with no
 * blank. GAP is what stands there. */
static bool joins_names(struct jm_str gap)
{
    char kept[sizeof "\",\"!"] = "";
    size_t length = 0;

    for (size_t i = 0; i < gap.n; i++) {
        if (!strchr("\",\r\n", gap.p[i]))
            return false;
        if (!jm_is_line_end(gap.p[i]) && length + 1 < sizeof kept)
            kept[length++] = gap.p[i];
    }
    return strcmp(kept, "\",\"") != 0;
}

static bool flag_bare_comma(struct jm_jdl_lint *lint, const struct jm_value *list)
{
    for (size_t i = 1; i < list->count; i++) {
        const struct jm_value *first = &list->items[i - 1], *second = &list->items[i];
        if (jm_value_span(list, first->text).p != first->text.p ||
            jm_value_span(list, second->text).p != second->text.p)
            continue;
        struct jm_str gap = jm_str_range(jm_str_end(first->text), second->text.p);
        if (!joins_names(gap))
            continue;
        jm_finding_fix(jm_jdl_flag(lint->jdl, JM_RULE_SANDBOX_COMMA,
                                   (struct jm_str){jm_str_chr(gap, ','), 1},
                                   "DIRAC deletes this comma, and looks for one file"),
                       (struct jm_str){second->span.p, 0}, " ")
            ->help = "put a blank before the next name";
        return true;
    }
    return false;
}

/* Whether ITEM comes from a parameter. Its text then differs from what the file has there. */
static bool is_filled_in(const struct jm_jdl_lint *lint, const struct jm_value *list,
                         const struct jm_value *item)
{
    return lint->set.parametric &&
           (jm_value_span(list, item->span).p != item->span.p ||
            !jm_str_find(item->span, jm_arena_copy(lint->check.arena, item->text)));
}

/* If there is a file to upload, the client puts each item in quotes. */
static void check_sublists(struct jm_jdl_lint *lint, const struct jm_statement *statement)
{
    for (size_t i = 0; i < statement->value.count; i++)
        if (statement->value.items[i].kind == JM_BRACED &&
            is_filled_in(lint, &statement->value, &statement->value.items[i])) {
            jm_jdl_flag(lint->jdl, JM_RULE_PARAMETER_SANDBOX, statement->name,
                        "DIRAC refuses a parameter that is a list beside a local file")
                ->help = "give each file a sequence of its own, or let jm-submit send the set";
            return;
        }
}

static void check_size(struct jm_jdl_lint *lint, struct jm_str span, struct weight weight)
{
    if (weight.all <= SANDBOX_LIMIT)
        return;
    struct jm_finding *finding = jm_jdl_flag(
        lint->jdl, JM_RULE_SANDBOX_SIZE, span, "the files have %s%s, and DIRAC takes 10 MiB packed",
        jm_size_label(weight.all).text,
        weight.packed > SANDBOX_LIMIT ? " that will not shrink" : "");
    finding->severity = weight.packed > SANDBOX_LIMIT ? JM_WARNING : JM_NOTE;
    finding->help = "put large files on grid storage, and name them with LFN:";
}

void jm_lint_sandbox(struct jm_jdl_lint *lint)
{
    const struct jm_statement *statement = jm_lint_get(lint, JM_ATTR_InputSandbox);
    struct jm_value list = jm_lint_items(lint, JM_ATTR_InputSandbox);
    struct weight weight = {0};
    struct jm_map arrivals = {0};
    bool has_upload = false;

    if (!statement || flag_bare_comma(lint, &list))
        return;
    for (size_t i = 0; i < list.count; i++) {
        struct jm_value *item = &list.items[i];
        char *path = jm_arena_copy(lint->check.arena, item->text);
        void **earlier = list.count > 1 ? jm_map_slot(&arrivals, lint->check.arena,
                                                      jm_str_of(jm_base_name(path)))
                                        : &(void *){NULL};
        if (*earlier && strcmp(*earlier, path) != 0 && *jm_base_name(path))
            jm_jdl_flag(lint->jdl, JM_RULE_SANDBOX_CLASH, item->span,
                        "this file and %s get the same name on the worker node",
                        jm_jdl_brief(lint->jdl, jm_str_of(*earlier)));
        *earlier = path;
        if (jm_is_remote_file(item->text))
            continue;
        bool is_filled = is_filled_in(lint, &statement->value, item);
        has_upload |= !is_filled;
        if (is_filled) {
            jm_jdl_flag(lint->jdl, JM_RULE_PARAMETER_SANDBOX, statement->name,
                        "DIRAC does not upload local files that a parameter names")
                ->help = "name them with LFN:, or let jm-submit send the set";
        } else if (lint->set.done > 1 || lint->copied) {
            continue;
        } else if (access(path, R_OK) == 0) {
            weigh(path, &weight);
        } else {
            flag_missing(lint, item, path);
        }
    }
    if (has_upload)
        check_sublists(lint, statement);
    check_size(lint, statement->name, weight);
}
