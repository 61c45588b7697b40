#include "base/buffer.h"
#include "formats/hprof/reader/heap_dump.h"
#include "support/unit.h"

enum {
    OBJECTS = 200
};

/* One segment of empty byte arrays, with ids of 4 bytes. */
static void write_dump(struct buffer *file) {
    static const char header[] = "JAVA PROFILE 1.0.2\0\0\0\0\4\0\0\0\0\0\0\0";
    buffer_append(file, header, sizeof header);
    buffer_append(file, (uint8_t[]){0x1c, 0, 0, 0, 0, 0, 0, 14 * OBJECTS / 256, 14 * OBJECTS % 256}, 9);
    for (int i = 1; i <= OBJECTS; i++)
        buffer_append(file, (uint8_t[14]){0x23, [3] = i, [13] = 8}, 14);
    buffer_append(file, (uint8_t[9]){0x2c}, 9);
}

START_TEST(a_dump_beyond_the_limit_is_refused) {
    struct buffer file = {0};
    struct warnings warnings = {0};
    struct jvm_facts facts = {.name = "large.hprof", .warnings = &warnings};
    struct heap_dump *dump;
    write_dump(&file);
    ck_assert_ptr_null(heap_dump_open((uint8_t *)file.data, file.length, OBJECTS, &facts, &dump));
    ck_assert(!warnings.is_partial);
    heap_dump_close(dump);
    struct error *error = heap_dump_open((uint8_t *)file.data, file.length, OBJECTS - 1, &facts, &dump);
    ck_assert_ptr_nonnull(strstr(error->message, "has more than 199 objects"));
    ck_assert_ptr_null(dump);
    error_free(error);
    warnings_free(&warnings);
    buffer_free(&file);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, a_dump_beyond_the_limit_is_refused);
}
