#include "support/unit.h"
#include "target/capture/plan.h"

#include <signal.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

static struct warnings warnings;

static struct target *open_target(const char *format, int number) {
    struct buffer name = {0};
    buffer_printf(&name, format, number);
    struct target *target;
    struct error *error = target_open(buffer_string(&name), NULL, &warnings, &target);
    ck_assert_msg(!error, "%s", error->message);
    buffer_free(&name);
    return target;
}

static pid_t start_subject(int *commands, int *answers) {
    int input[2], output[2];
    ck_assert(pipe(input) == 0 && pipe(output) == 0);
    pid_t pid = fork();
    if (!pid) {
        dup2(input[0], STDIN_FILENO);
        dup2(output[1], STDOUT_FILENO);
        close(input[1]);
        _exit(execl(SUBJECT, SUBJECT, NULL));
    }
    *commands = input[1];
    *answers = output[0];
    return pid;
}

START_TEST(holds_the_memory_as_it_was_in_the_pause) {
    bool copies_early = _i;
    int commands, answers, file = memfd_create("capture", 0);
    pid_t pid = start_subject(&commands, &answers);
    uint64_t areas[4];
    ck_assert_int_eq(read(answers, areas, sizeof areas), sizeof areas);
    struct target *process = open_target("%d", pid);
    struct capture *capture = NULL;
    if (copies_early)
        ck_assert_ptr_null(capture_begin(process, file, &capture));
    ck_assert(write(commands, "\n", 1) == 1 && read(answers, areas, sizeof areas) == sizeof areas);
    ck_assert_ptr_null(target_pause(process));
    ck_assert_ptr_null(copies_early ? capture_finish(capture) : capture_write(process, file));
    capture_close(capture);
    ck_assert(process->paused_seconds > 0);

    struct target *core = open_target("/proc/self/fd/%d", file);
    static uint8_t expected[8 * PAGE_BYTES], found[sizeof expected];
    memset(expected, 'a', 2 * PAGE_BYTES);
    expected[2 * PAGE_BYTES - 1] = 'b';
    expected[6 * PAGE_BYTES - 1] = 'c';
    for (size_t i = 0; i < COUNT_OF(areas); i++) {
        ck_assert(target_read(core, areas[i], found, sizeof found));
        ck_assert_mem_eq(found, expected, sizeof found);
    }
    ck_assert(core->pid == pid && core->threads.count == 1 && !warnings.texts.count);
    const struct registers *ours = &core->threads.items[0].registers, *theirs = &process->threads.items[0].registers;
    ck_assert(ours->pc == theirs->pc && ours->thread_pointer == theirs->thread_pointer);
    ck_assert_mem_eq(ours->value, theirs->value, sizeof ours->value);
    target_close(core);
    target_close(process);
    kill(pid, SIGKILL);
    waitpid(pid, NULL, 0);
}
END_TEST

/* The kernel's default limit keeps a real process just short of this many mappings. */
START_TEST(holds_more_segments_than_an_elf_header_can_count) {
    enum {
        SEGMENTS = 70000,
        STRIDE = 2 * PAGE_BYTES
    };
    static struct target process = {.arch = &arch_x86_64};
    struct capture *capture = memory_allocate(1, sizeof *capture);
    *capture = (struct capture){.target = &process, .descriptor = memfd_create("capture", 0), .pagemap = -1};
    /* Headers that outgrow their room go to the end. */
    capture->header_room = _i ? PAGE_BYTES : 8 << 20;
    capture->size = capture->header_room + (uint64_t)SEGMENTS * PAGE_BYTES;
    ck_assert(capture_store(capture, "last", 4, capture->size - 4));
    for (uint64_t i = 1; i <= SEGMENTS; i++)
        VECTOR_PUSH(&capture->segments, {{i * STRIDE, i * STRIDE + PAGE_BYTES, .path = "/file"},
                                         .offset = capture->header_room + (i - 1) * PAGE_BYTES});
    struct buffer notes = {0};
    ck_assert_ptr_null(capture_write_headers(capture, &notes));
    struct target *core = open_target("/proc/self/fd/%d", capture->descriptor);
    ck_assert_uint_eq(core->mappings.count, SEGMENTS);
    char text[4];
    ck_assert(target_read(core, (uint64_t)SEGMENTS * STRIDE + PAGE_BYTES - 4, text, 4));
    ck_assert_mem_eq(text, "last", 4);
    target_close(core);
    buffer_free(&notes);
    capture_close(capture);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, holds_the_memory_as_it_was_in_the_pause, 0, 2);
    tcase_add_loop_test(tests, holds_more_segments_than_an_elf_header_can_count, 0, 2);
}
