/* What jm_json_string() writes, jansson reads back as the same text. Plain text is copied eight
 * bytes at once, so each byte is tried at each place of such a word, beside random neighbours. */
#include "check.h"
#include "record/write.h"

enum { LONGEST = 19, ROUNDS = 20000 };

/* Add TEXT with U+FFFD for each byte that jansson does not take as part of a character. */
static void add_well_formed(struct jm_buf *buf, struct jm_str text)
{
    while (text.n) {
        size_t length = 0;
        json_t *character = NULL;
        while (!character && length < JM_MIN(text.n, 4))
            character = json_stringn(text.p, ++length);
        jm_buf_add(buf, character ? (struct jm_str){text.p, length} : jm_str_of("\xEF\xBF\xBD"));
        text = jm_str_after(text, character ? length : 1);
        json_decref(character);
    }
}

static void check_text(struct jm_str text)
{
    struct jm_buf written = {0}, expected = {0};

    jm_json_string(&written, text);
    add_well_formed(&expected, text);
    json_t *read = json_loadb(written.p, written.n, JSON_DECODE_ANY | JSON_ALLOW_NUL, NULL);
    struct jm_str got = {json_string_value(read), json_string_length(read)};
    CHECK(read && jm_str_same(got, jm_buf_str(&expected)), "%s", jm_buf_cstr(&written));
    CHECK(!jm_str_chr(jm_buf_str(&written), '\x7F'), "DEL in %s", jm_buf_cstr(&written));
    json_decref(read);
    jm_buf_release(&written);
    jm_buf_release(&expected);
}

/* These lie next to the bytes that need an escape, where a carry between bytes would show. */
static void fill_plain(char *text)
{
    static const char edges[] = {' ', '!', '#', '[', ']', '~', 'a'};

    for (size_t i = 0; i < LONGEST; i++)
        text[i] = PICK(edges);
}

int main(void)
{
    char text[LONGEST], copy[LONGEST];

    for (size_t place = 0; place < LONGEST; place++) {
        for (int byte = 0; byte < 256; byte++) {
            bool is_plain = byte >= ' ' && byte <= '~' && byte != '"' && byte != '\\';
            fill_plain(text);
            text[place] = (char)byte;
            size_t copied = jm_json_copy_plain(copy, (struct jm_str){text, LONGEST});
            CHECK(copied == (is_plain ? LONGEST : place), "byte %d at %zu", byte, place);
            check_text((struct jm_str){text, LONGEST});
        }
    }
    for (int round = 0; round < ROUNDS; round++) {
        fill_plain(text);
        for (uint64_t left = below(12); left; left--)
            text[below(LONGEST)] = (char)below(256);
        check_text((struct jm_str){text, below(LONGEST + 1)});
    }
    return 0;
}
