#include "base/text.h"
#include "support/unit.h"

static const struct {
    const char *text, *escaped, *json;
} cases[] = {
    {"plain \"x\" \\", "plain \"x\" \\", "\"plain \\\"x\\\" \\\\\""},
    {"a\n\t\x1b[2J", "a\\n\\t\\u001b[2J", "\"a\\n\\t\\u001b[2J\""},
    {"nul\xc0\x80", "nul\\u0000", "\"nul\\u0000\""},
    {"\xc2\x9b", "\\u009b", "\"\\u009b\""},
    {"pair \xed\xa0\xbd\xed\xb8\x80", "pair 😀", "\"pair 😀\""},
    {"lone \xed\xa0\xbd", "lone \\ud83d", "\"lone \xef\xbf\xbd\""},
    {"cut \xe2\x82", "cut \xef\xbf\xbd\xef\xbf\xbd", "\"cut \xef\xbf\xbd\xef\xbf\xbd\""},
};

START_TEST(escapes_for_terminals_and_json) {
    struct buffer out = {0};
    text_add_escaped(&out, cases[_i].text);
    ck_assert_str_eq(buffer_string(&out), cases[_i].escaped);
    out.length = 0;
    text_add_json(&out, cases[_i].text);
    ck_assert_str_eq(buffer_string(&out), cases[_i].json);
    buffer_free(&out);
}
END_TEST

START_TEST(converts_java_strings) {
    struct buffer out = {0};
    text_add_latin1(&out, (const uint8_t[]){'a', 0xe9, 0}, 3);
    text_add_utf16(&out, (const uint8_t[]){0xac, 0x20, 0x3d, 0xd8, 0x00, 0xde}, 3);
    ck_assert_str_eq(buffer_string(&out), "aé\xc0\x80€😀");
    buffer_free(&out);
}
END_TEST

START_TEST(formats_numbers_at_their_limits) {
    struct buffer out = {0};
    buffer_add_decimal(&out, INT64_MIN);
    buffer_add_hex(&out, 0, 0);
    buffer_add_hex(&out, 0x1f, 4);
    buffer_add_hex(&out, UINT64_MAX, 1);
    ck_assert_str_eq(buffer_string(&out), "-92233720368547758080x00x001f0xffffffffffffffff");
    buffer_free(&out);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, escapes_for_terminals_and_json, 0, COUNT_OF(cases));
    tcase_add_test(tests, converts_java_strings);
    tcase_add_test(tests, formats_numbers_at_their_limits);
}
