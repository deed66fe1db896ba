#include "systems/dirac/fold.h"

#include "base/map.h"

#define GAP '\1' /* where a shape has a word */

/* The server's work for a set grows with the square of its lists. */
enum { MOST_LISTS = 32 };

/* A JDL, cut into the words that a list could supply and the shape that is left. */
struct pieces {
    const char *shape;
    struct jm_list words;
};

/* DIRAC deletes blanks from a list's items and trims Unicode's, and the rest is JDL's syntax. */
static bool is_carried(char c)
{
    return jm_is_letter(c) || jm_is_digit(c) || (c > ' ' && c < 0x7F && !strchr("\"{},;[]%", c));
}

/* In a set, the server would fill in these placeholders and take these names for lists. */
static bool can_join(const char *jdl)
{
    static const char *const hazards[] = {
        "%s", "%n", "%(", "\n  Parameters", "\n  ParameterSt", "\n  ParameterFactor", "\1"};

    for (size_t i = 0; i < JM_LENGTH(hazards); i++)
        if (strstr(jdl, hazards[i]))
            return false;
    return !strchr(jdl + 1, '[');
}

static void cut_value(struct jm_str value, bool is_sandbox, struct jm_buf *shape,
                      struct jm_list *words, struct jm_arena *arena)
{
    while (value.n) {
        struct jm_str word = {value.p, 0};
        while (word.n < value.n && is_carried(word.p[word.n]))
            word.n++;
        /* The client uploads local files before any placeholder is filled in. */
        if (word.n && (!is_sandbox || (word.p[-1] == '"' && jm_str_starts(word, "LFN:")))) {
            jm_list_add(words, arena, jm_arena_copy(arena, word));
            jm_buf_putc(shape, GAP);
        } else {
            word.n += !word.n;
            jm_buf_add(shape, word);
        }
        value = jm_str_after(value, word.n);
    }
}

static struct pieces cut(const char *jdl, struct jm_buf *shape, struct jm_arena *arena)
{
    struct jm_str rest = jm_str_of(jdl), value, name;
    struct pieces pieces = {0};

    shape->n = 0;
    while (jm_str_cut(&rest, '\n', &value)) {
        if (!jm_str_cut(&value, '=', &name) || !value.p)
            continue;
        struct jm_str bare = jm_str_trim(name);
        if (jm_str_is(bare, "Parameter") || jm_str_is(bare, "ParameterNumber"))
            continue; /* left from the user's own set; the server sets them anew */
        jm_buf_add(shape, name);
        jm_buf_putc(shape, '=');
        cut_value(value, jm_str_is(bare, "InputSandbox"), shape, &pieces.words, arena);
        jm_buf_putc(shape, '\n');
    }
    pieces.shape = jm_arena_copy(arena, jm_buf_str(shape));
    return pieces;
}

static bool differs(const struct jm_fold *set, const struct pieces *all, size_t word)
{
    for (size_t i = 1; i < set->count; i++)
        if (strcmp(all[set->members[i]].words.items[word], all[*set->members].words.items[word]) !=
            0)
            return true;
    return false;
}

/* The JDL of SET; NULL if it would need too many lists. */
static const char *write_set(const struct jm_fold *set, const struct pieces *all,
                             struct jm_arena *arena)
{
    const struct pieces *first = &all[*set->members];
    struct jm_buf text = {0}, lists = {0};
    size_t word = 0, count = 0;

    for (const char *c = first->shape; *c && count <= MOST_LISTS; word += *c++ == GAP) {
        if (*c != GAP) {
            jm_buf_putc(&text, *c);
        } else if (!differs(set, all, word)) {
            jm_buf_puts(&text, first->words.items[word]);
        } else {
            jm_buf_printf(&text, "%%(Jm%zu)s", ++count);
            jm_buf_printf(&lists, "  Parameters.Jm%zu = {\"", count);
            for (size_t i = 0; i < set->count; i++) {
                jm_buf_puts(&lists, i ? "\", \"" : "");
                jm_buf_puts(&lists, all[set->members[i]].words.items[word]);
            }
            jm_buf_puts(&lists, "\"};\n");
        }
    }
    const char *jdl = count > MOST_LISTS
                          ? NULL
                          : jm_arena_printf(arena, "[\n%s  Parameters = %zu;\n%s]\n",
                                            jm_buf_cstr(&text), set->count, jm_buf_cstr(&lists));
    jm_buf_release(&text);
    jm_buf_release(&lists);
    return jdl;
}

/* Leave SET its first member, and put each of the others after it by itself. */
static void dissolve(struct jm_fold *set, struct jm_arena *arena)
{
    while (set->count > 1) {
        struct jm_fold *single = jm_arena_alloc(arena, sizeof *single);
        *single = (struct jm_fold){NULL, &set->members[--set->count], 1, set->next};
        set->next = single;
    }
}

struct jm_fold *jm_fold(const struct jm_list *jdls, const bool *alone, size_t most,
                        struct jm_arena *arena)
{
    struct pieces *all = jm_arena_array(arena, jdls->count, sizeof *all);
    struct jm_fold *first = NULL, **end = &first;
    struct jm_map open_sets = {0};
    struct jm_buf shape = {0};

    for (size_t i = 0; i < jdls->count; i++) {
        void *none = NULL, **slot = &none;
        if (!alone[i] && can_join(jdls->items[i])) {
            all[i] = cut(jdls->items[i], &shape, arena);
            slot = jm_map_slot(&open_sets, arena, jm_buf_str(&shape));
        }
        struct jm_fold *set = *slot;
        if (!set || set->count >= most) {
            *slot = *end = set = jm_arena_array(arena, 1, sizeof *set);
            end = &set->next;
        }
        set->members = jm_arena_grow(arena, set->members, set->count, sizeof *set->members);
        set->members[set->count++] = i;
    }
    jm_buf_release(&shape);
    for (struct jm_fold *set = first; set; set = set->next) {
        if (set->count > 1 && (set->jdl = write_set(set, all, arena)))
            continue;
        dissolve(set, arena);
        set->jdl = jdls->items[*set->members];
    }
    return first;
}
