#include "systems/slurm/scontrol.h"

/* Slurm escapes nothing, so what users write can look like keys. These values run to the end of
 * their line. With -o, all that jm reads comes before them, but for the name. */
static const char *const free_text[] = {"JobName",      "Command",    "WorkDir",       "Comment",
                                        "AdminComment", "StdErr",     "StdIn",         "StdOut",
                                        "Extra",        "SubmitLine", "SystemComment", NULL};

static uint64_t length_bit(struct jm_str key)
{
    return UINT64_C(1) << (key.n & 63);
}

/* Note that KEYS matter, and return their number. */
static size_t note_keys(struct jm_scontrol *reader, const char *const *keys)
{
    size_t count = 0;

    for (; keys[count]; count++)
        reader->lengths[keys[count][0] & 31] |= length_bit(jm_str_of(keys[count]));
    return count;
}

/* KEY's place among KEYS, or that of their final NULL. */
static size_t place_of(const char *const *keys, struct jm_str key)
{
    size_t i = 0;

    while (keys[i] && (keys[i][0] != key.p[0] || !jm_str_is(key, keys[i])))
        i++;
    return i;
}

/* The value of KEY, which REST of the line starts with. */
static struct jm_str value_of(struct jm_str key, struct jm_str rest)
{
    bool is_free = free_text[place_of(free_text, key)];
    const char *end = NULL;

    if (!is_free)
        end = jm_str_chr(rest, ' ');
    else if (jm_str_is(key, "JobName"))
        end = jm_str_find(rest, " UserId=");
    return jm_str_trim(end ? jm_str_range(rest.p, end) : rest);
}

/* Keep LINE's wanted values; false if it has none. */
static bool read_pairs(struct jm_scontrol *reader, struct jm_str line)
{
    bool any = false;

    for (const char *sign; (sign = jm_str_chr(line, '='));) {
        const char *blank = memrchr(line.p, ' ', (size_t)(sign - line.p));
        struct jm_str key = jm_str_trim(jm_str_range(blank ? blank + 1 : line.p, sign));
        line = jm_str_range(sign + 1, jm_str_end(line));
        if (!(reader->lengths[key.p[0] & 31] & length_bit(key)))
            continue;
        struct jm_str value = value_of(key, line);
        size_t place = place_of(reader->keys, key);
        if (place < reader->key_count && reader->values[place].p) {
            reader->repeated = reader->keys[place];
        } else if (place < reader->key_count) {
            reader->values[place] = jm_arena_str(&reader->arena, value);
            any = true;
        }
        line = jm_str_range(jm_str_end(value), jm_str_end(line));
    }
    return any;
}

static bool starts_record(struct jm_str text)
{
    return jm_str_starts(text, "JobId=") || jm_str_starts(text, "NodeName=") ||
           jm_str_starts(text, "PartitionName=");
}

bool jm_scontrol_next(struct jm_scontrol *reader)
{
    bool any = false;

    if (!reader->key_count) {
        note_keys(reader, free_text);
        reader->key_count = note_keys(reader, reader->keys);
    }
    jm_arena_reset(&reader->arena);
    reader->repeated = NULL;
    reader->values = jm_arena_array(&reader->arena, reader->key_count, sizeof *reader->values);
    for (struct jm_str line; jm_input_line(reader->in, &line);) {
        if (!any)
            reader->line = reader->in->line;
        any |= read_pairs(reader, line);
        if (any && starts_record(jm_input_peek(reader->in, sizeof "PartitionName=")))
            break;
    }
    return any;
}

void jm_scontrol_release(struct jm_scontrol *reader)
{
    jm_arena_release(&reader->arena);
}
