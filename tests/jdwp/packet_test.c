#include "jdwp/request.h"
#include "support/unit.h"

static struct jdwp_reader reader_of(const struct buffer *bytes) {
    return (struct jdwp_reader){.next = (const uint8_t *)bytes->data, .left = bytes->length};
}

START_TEST(a_header_is_as_specified) {
    struct buffer bytes = {0};
    struct jdwp_packet packet;
    jdwp_begin_command(&bytes, 0x01020304, JDWP_THREAD_FRAMES);
    jdwp_write_value(&bytes, (struct jdwp_value){JDWP_TAG_SHORT, 0xfffe});
    jdwp_finish(&bytes);
    ck_assert_mem_eq(bytes.data, "\0\0\0\16\1\2\3\4\0\13\6S\xff\xfe", 14);
    ck_assert(jdwp_packet_decode(bytes.data, bytes.length, &packet));
    ck_assert_str_eq(jdwp_command_name(packet.command), "ThreadReference.Frames");
    ck_assert_uint_eq(jdwp_read_value(&packet.body).bits, 0xfffe);
    ck_assert(!packet.body.failed && !jdwp_read_byte(&packet.body) && packet.body.failed);
    ck_assert(!jdwp_packet_decode(bytes.data, bytes.length - 1, &packet));
    buffer_free(&bytes);
}
END_TEST

START_TEST(strings_are_standard_on_the_wire_and_modified_inside) {
    const char *modified = "a\xc0\x80\xc3\xa9\xed\xa0\xbd\xed\xb8\x80\xed\xa0\xbd";
    struct buffer bytes = {0};
    struct arena arena = {0};
    jdwp_write_string(&bytes, modified);
    ck_assert_mem_eq(bytes.data, "\0\0\0\13a\0\xc3\xa9\xf0\x9f\x98\x80\xed\xa0\xbd", 15);
    buffer_append(&bytes, "\0\0\0\2\xff\xe2", 6);
    struct jdwp_reader reader = reader_of(&bytes);
    ck_assert_str_eq(jdwp_read_string(&reader, &arena), modified);
    ck_assert_str_eq(jdwp_read_string(&reader, &arena), "\xef\xbf\xbd\xef\xbf\xbd");
    arena_free(&arena);
    buffer_free(&bytes);
}
END_TEST

START_TEST(a_count_cannot_exceed_the_packet) {
    struct jdwp_reader reader = {.next = (const uint8_t *)"\0\0\0\2abcdefg", .left = 11};
    ck_assert(!jdwp_read_count(&reader, 4) && reader.failed);
}
END_TEST

START_TEST(a_request_survives_the_wire_but_no_cut) {
    struct jdwp_modifier modifiers[] = {
        {.kind = JDWP_MODIFIER_STEP, .id = 9, .size = JDWP_STEP_LINE, .depth = JDWP_STEP_OUT},
        {.kind = JDWP_MODIFIER_CLASS_EXCLUDE, .pattern = "java.*"},
        {.kind = JDWP_MODIFIER_COUNT, .count = 3}};
    struct buffer bytes = {0};
    struct arena arena = {0};
    struct jdwp_request request = {JDWP_EVENT_SINGLE_STEP, JDWP_SUSPEND_ALL, COUNT_OF(modifiers), modifiers};
    jdwp_write_request(&bytes, &request);
    for (size_t size = 0; size <= bytes.length; size++) {
        struct jdwp_reader reader = {.next = (const uint8_t *)bytes.data, .left = size};
        ck_assert_int_eq(jdwp_read_request(&reader, &arena, &request),
                         size < bytes.length ? JDWP_ERROR_ILLEGAL_ARGUMENT : JDWP_ERROR_NONE);
    }
    ck_assert(request.modifiers[0].depth == JDWP_STEP_OUT && request.modifiers[2].count == 3);
    ck_assert_str_eq(request.modifiers[1].pattern, "java.*");
    arena_free(&arena);
    buffer_free(&bytes);
}
END_TEST

START_TEST(patterns_have_a_star_at_one_end) {
    ck_assert(jdwp_pattern_matches("a.*", "a.B") && jdwp_pattern_matches("*.B", "a.B") &&
              jdwp_pattern_matches("*", ""));
    ck_assert(!jdwp_pattern_matches("a.B", "a.BC") && !jdwp_pattern_matches("*aa.B", "a.B") &&
              !jdwp_pattern_matches("a*B", "a.B"));
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, a_header_is_as_specified);
    tcase_add_test(tests, strings_are_standard_on_the_wire_and_modified_inside);
    tcase_add_test(tests, a_count_cannot_exceed_the_packet);
    tcase_add_test(tests, a_request_survives_the_wire_but_no_cut);
    tcase_add_test(tests, patterns_have_a_star_at_one_end);
}
