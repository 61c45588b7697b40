/* Each test runs twice: where a file can be without a name, and where it cannot. */
#include "base/output/output_file.h"
#include "support/unit.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static bool lacks_unnamed_files;
static char folder[] = "output-file-XXXXXX";

int __real_openat(int parent, const char *path, int flags, mode_t mode);
int __wrap_openat(int parent, const char *path, int flags, mode_t mode);

int __wrap_openat(int parent, const char *path, int flags, mode_t mode) {
    errno = EOPNOTSUPP;
    return lacks_unnamed_files && (flags & O_TMPFILE) == O_TMPFILE ? -1 : __real_openat(parent, path, flags, mode);
}

static void enter_folder(void) {
    ck_assert(mkdtemp(folder) && chdir(folder) == 0);
}

static void leave_folder(void) {
    unlink("out");
    ck_assert_msg(chdir("..") == 0 && rmdir(folder) == 0, "a file was left behind");
}

static int count_files(void) {
    DIR *listing = opendir(".");
    int count = -2;
    while (readdir(listing))
        count++;
    closedir(listing);
    return count;
}

static void expect_error(struct error *error, const char *words) {
    ck_assert_msg(error && strstr(error->message, words), "%s", error ? error->message : "no error");
    error_free(error);
}

static void start(struct output_file *file, bool force, const char *text) {
    ck_assert_ptr_null(output_file_open(file, "out", force, "core"));
    ck_assert_ptr_null(output_file_write(file, text, strlen(text)));
}

static void expect_contents(const char *text) {
    char contents[16] = {0};
    int descriptor = open("out", O_RDONLY);
    ck_assert_int_ge(read(descriptor, contents, sizeof contents - 1), 0);
    ck_assert_str_eq(contents, text);
    close(descriptor);
}

START_TEST(appears_whole_and_private_and_is_replaced_only_by_force) {
    lacks_unnamed_files = _i;
    umask(0);
    struct output_file file;
    start(&file, false, "first");
    ck_assert_int_eq(count_files(), lacks_unnamed_files);
    ck_assert_int_ne(access("out", F_OK), 0);
    ck_assert_ptr_null(output_file_commit(&file));
    expect_error(output_file_open(&file, "out", false, "core"), "--force");
    start(&file, true, "dropped");
    output_file_discard(&file);
    expect_contents("first");
    chmod("out", 0666);
    start(&file, true, "second");
    ck_assert_ptr_null(output_file_commit(&file));
    expect_contents("second");
    struct stat status;
    ck_assert(stat("out", &status) == 0 && (status.st_mode & 0777) == 0600);
}
END_TEST

START_TEST(spares_a_file_that_appeared_meanwhile) {
    lacks_unnamed_files = _i;
    struct output_file file;
    start(&file, false, "ours");
    close(creat("out", 0600));
    expect_error(output_file_commit(&file), "--force");
    expect_contents("");
}
END_TEST

START_TEST(refuses_what_is_no_plain_file) {
    lacks_unnamed_files = _i;
    struct output_file file;
    expect_error(output_file_open(&file, "./", true, "core"), "is a folder");
    expect_error(output_file_open(&file, "missing/out", true, "core"), "does not exist");
    expect_error(output_file_open(&file, "-", true, "core"), "standard output");
    ck_assert_int_eq(mkfifo("out", 0600), 0);
    expect_error(output_file_open(&file, "out", true, "core"), "pipe or device");
    ck_assert(unlink("out") == 0 && symlink("elsewhere", "out") == 0);
    expect_error(output_file_open(&file, "out", true, "core"), "symbolic link");
    output_file_discard(&file);
}
END_TEST

START_TEST(a_signal_or_a_failed_write_leaves_nothing) {
    lacks_unnamed_files = _i;
    const int signals[] = {0, SIGINT, SIGTERM, SIGHUP, SIGKILL};
    for (size_t i = 0; i < COUNT_OF(signals) - lacks_unnamed_files; i++) {
        pid_t child = fork();
        if (!child) {
            struct output_file file;
            signal(signals[i], SIG_DFL);
            start(&file, false, "half");
            raise(signals[i]);
            setrlimit(RLIMIT_FSIZE, &(struct rlimit){6, 6});
            struct error *error = output_file_write(&file, "too much", 8);
            output_file_discard(&file);
            _exit(!error || !strstr(error->message, "ulimit -f"));
        }
        int status;
        ck_assert_int_eq(waitpid(child, &status, 0), child);
        ck_assert_int_eq(status, signals[i]);
        ck_assert_int_eq(count_files(), 0);
    }
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_checked_fixture(tests, enter_folder, leave_folder);
    tcase_add_loop_test(tests, appears_whole_and_private_and_is_replaced_only_by_force, 0, 2);
    tcase_add_loop_test(tests, spares_a_file_that_appeared_meanwhile, 0, 2);
    tcase_add_loop_test(tests, refuses_what_is_no_plain_file, 0, 2);
    tcase_add_loop_test(tests, a_signal_or_a_failed_write_leaves_nothing, 0, 2);
}
