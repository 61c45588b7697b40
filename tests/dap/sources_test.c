#include "base/buffer.h"
#include "base/cstring.h"
#include "debugger/sources/sources.h"
#include "support/unit.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zip.h>

static char folder[] = "/tmp/jloupe-sources-XXXXXX";
static struct sources *sources;

static void set_up(void) {
    memset(folder + sizeof folder - 7, 'X', 6);
    ck_assert(mkdtemp(folder) && !chdir(folder));
    sources = sources_new();
}

static int remove_one(const char *path, const struct stat *status UNUSED, int kind UNUSED, struct FTW *place UNUSED) {
    return remove(path);
}

static void tear_down(void) {
    sources_free(sources);
    nftw(folder, remove_one, 16, FTW_DEPTH | FTW_PHYS);
}

static void make_parents(const char *path) {
    for (const char *slash = path; (slash = strchr(slash + 1, '/'));) {
        char *parent = strndup(path, slash - path);
        mkdir(parent, 0700);
        free(parent);
    }
}

static void write_bytes(const char *path, const char *bytes, size_t size) {
    make_parents(path);
    FILE *file = fopen(path, "w");
    ck_assert(file && fwrite(bytes, 1, size, file) == size && !fclose(file));
}

static void write_text(const char *path, const char *text) {
    write_bytes(path, text, strlen(text));
}

static void write_zip(const char *path, const char *entry, const char *text) {
    make_parents(path);
    zipFile zip = zipOpen(path, APPEND_STATUS_CREATE);
    ck_assert(!zipOpenNewFileInZip(zip, entry, NULL, NULL, 0, NULL, 0, NULL, Z_DEFLATED, 0));
    ck_assert(!zipWriteInFileInZip(zip, text, strlen(text)) && !zipCloseFileInZip(zip) && !zipClose(zip, NULL));
}

/* Each line has a bar after it. */
static void check_lines(const char *name, const char *expected) {
    struct source *source = sources_find(sources, name);
    ck_assert_msg(source, "%s is not found", name);
    ck_assert_ptr_null(source_read(sources, source));
    struct buffer text = {0};
    for (size_t i = 0; i < source->line_count; i++)
        buffer_printf(&text, "%s|", source->lines[i]);
    ck_assert_str_eq(buffer_string(&text), expected);
    buffer_free(&text);
}

static void check_error(struct error *error, const char *part) {
    ck_assert_msg(error && strstr(error->message, part), "%s", error ? error->message : "no error");
    error_free(error);
}

#define TEXT(bytes, lines)                                                                                             \
    { bytes, sizeof(bytes) - 1, lines }
static const struct {
    const char *bytes;
    size_t size;
    const char *lines;
} texts[] = {
    TEXT("", ""),
    TEXT("a\n\nb", "a||b|"),
    TEXT("a\r\nb\rc\n\r\n", "a|b|c||"),
    TEXT("\xef\xbb\xbfx\xc3\xa9\r\n", "x\xc3\xa9|"),
    TEXT("caf\xe9\nx", "caf\uFFFD|x|"),
    TEXT("\xff\xfe\x3d\xd8\x00\xde\n\0y", "\U0001F600|"),
    TEXT("\xff\xfex\0\r\0\n\0\xe9\0", "x|\xc3\xa9|"),
    TEXT("\xfe\xff\0x\0\n\0y", "x|y|"),
    TEXT("x\0y\nz", "x\xc0\x80y|z|"),
};

START_TEST(lines_are_as_javac_counts_them) {
    write_bytes("A.java", texts[_i].bytes, texts[_i].size);
    ck_assert_ptr_null(sources_add_path(sources, "."));
    check_lines("A.java", texts[_i].lines);
}
END_TEST

static const char *const packages[][2] = {
    {"", "A.java"},
    {"package a.b;", "a/b/A.java"},
    {"\xef\xbb\xbf/* package x;\n*/ // package y;\n@Note({1}) package\n a /**/ .\r\nb ; class A {}", "a/b/A.java"},
    {"package a.b\nimport c.d", "a/b/A.java"},
    {"class A { String s = \" package a; \"; }", "A.java"},
    {"package", "A.java"},
};

START_TEST(a_named_file_is_known_by_its_package) {
    write_text("elsewhere/A.java", packages[_i][0]);
    const char *name;
    ck_assert_ptr_null(sources_add_file(sources, "elsewhere/A.java", &name));
    ck_assert_str_eq(name, packages[_i][1]);
    ck_assert(string_ends_with(sources_find(sources, name)->path, "/elsewhere/A.java"));
}
END_TEST

START_TEST(a_named_file_brings_its_root) {
    write_text("root/a/b/A.java", "package a.b;");
    write_text("root/c/C.java", "sibling");
    ck_assert_ptr_null(sources_find(sources, "c/C.java"));
    const char *name;
    ck_assert_ptr_null(sources_add_file(sources, "root/a/b/A.java", &name));
    check_lines("c/C.java", "sibling|");
    check_error(sources_add_file(sources, "root/Gone.java", &name), "there is no file");
}
END_TEST

START_TEST(a_file_outside_its_folders_must_declare_the_package) {
    write_text("List.java", "package mine;");
    ck_assert_ptr_null(sources_add_path(sources, "."));
    check_lines("mine/List.java", "package mine;|");
    ck_assert_ptr_null(sources_find(sources, "java/util/List.java"));
}
END_TEST

START_TEST(the_class_path_leads_to_sources) {
    write_zip("lib/x-1.jar", "x/X.class", "");
    write_zip("lib/x-1-sources.jar", "x/X.java", "beside");
    write_zip("cache/files-2.1/g/y/1/aa/y-1.jar", "y/Y.class", "");
    write_zip("cache/files-2.1/g/y/1/bb/y-1-sources.jar", "y/Y.java", "cached");
    write_text("maven/target/classes/m/M.class", "");
    write_text("maven/src/main/java/m/M.java", "maven");
    write_text("gradle/build/classes/java/test/g/G.class", "");
    write_text("gradle/src/test/java/g/G.java", "gradle");
    write_text("broken-sources.jar", "no zip");
    const char *entries[] = {"broken.jar",           "missing.jar",
                             "lib/x-1.jar",          "cache/files-2.1/g/y/1/aa/y-1.jar",
                             "maven/target/classes", "gradle/build/classes/java/test"};
    for (size_t i = 0; i < COUNT_OF(entries); i++)
        sources_add_class_path(sources, folder, entries[i]);
    check_lines("x/X.java", "beside|");
    check_lines("y/Y.java", "cached|");
    check_lines("m/M.java", "maven|");
    check_lines("g/G.java", "gradle|");
}
END_TEST

START_TEST(a_jdk_has_its_sources_in_one_of_two_places) {
    write_zip("new/lib/src.zip", "java.base/java/util/Map.java", "in a module");
    write_zip("old/src.zip", "java/util/Set.java", "beside the jre");
    make_parents("old/jre/");
    sources_add_jdk(sources, "new");
    sources_add_jdk(sources, "old/jre");
    check_lines("java/util/Map.java", "in a module|");
    check_lines("java/util/Set.java", "beside the jre|");
    ck_assert_ptr_null(sources_find(sources, "util/Set.java"));
}
END_TEST

START_TEST(the_source_path_comes_before_guesses) {
    write_text("guessed/A.java", "guessed");
    write_text("given/src/main/java/A.java", "given");
    sources_add_class_path(sources, NULL, "guessed");
    check_error(sources_add_path(sources, "missing::given"), "no folder or jar missing");
    check_lines("A.java", "given|");
}
END_TEST

START_TEST(a_class_cannot_name_a_file_outside) {
    write_text("secret", "secret");
    write_text("root/a/A.java", "");
    ck_assert_ptr_null(sources_add_path(sources, "root"));
    ck_assert_ptr_null(sources_find(sources, "../secret"));
    ck_assert_ptr_null(sources_find(sources, "a/../../secret"));
}
END_TEST

START_TEST(an_edited_file_is_read_again) {
    write_text("A.java", "old");
    ck_assert_ptr_null(sources_add_path(sources, "."));
    check_lines("A.java", "old|");
    write_text("A.java", "newer");
    check_lines("A.java", "newer|");
}
END_TEST

START_TEST(a_damaged_archive_is_named) {
    write_zip("a.jar", "A.java", "stored text");
    struct buffer bytes = {0};
    ck_assert(buffer_add_file(&bytes, "a.jar"));
    *(char *)memmem(bytes.data, bytes.length, "stored", 6) = 'S';
    write_bytes("a.jar", bytes.data, bytes.length);
    buffer_free(&bytes);
    ck_assert_ptr_null(sources_add_path(sources, "a.jar"));
    check_error(source_read(sources, sources_find(sources, "A.java")), "a.jar is damaged");
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_loop_test(tests, lines_are_as_javac_counts_them, 0, COUNT_OF(texts));
    tcase_add_loop_test(tests, a_named_file_is_known_by_its_package, 0, COUNT_OF(packages));
    tcase_add_test(tests, a_named_file_brings_its_root);
    tcase_add_test(tests, a_file_outside_its_folders_must_declare_the_package);
    tcase_add_test(tests, the_class_path_leads_to_sources);
    tcase_add_test(tests, a_jdk_has_its_sources_in_one_of_two_places);
    tcase_add_test(tests, the_source_path_comes_before_guesses);
    tcase_add_test(tests, a_class_cannot_name_a_file_outside);
    tcase_add_test(tests, an_edited_file_is_read_again);
    tcase_add_test(tests, a_damaged_archive_is_named);
}
