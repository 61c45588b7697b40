#include "support/unit.h"
#include "target/capture/plan.h"

#include <elf.h>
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
        ck_assert_ptr_null(capture_begin(process, file, (struct heap_finder){0}, &capture));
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

static void add_note(struct buffer *file, const char owner[static 8], uint32_t type, const void *body, uint32_t size) {
    Elf64_Nhdr header = {strlen(owner) + 1, size, type};
    buffer_append(file, &header, sizeof header);
    buffer_append(file, owner, 8);
    buffer_append(file, body, size);
}

/* Put together from the manual, with no constant of the writer's, so that no change to the writer can change it. */
START_TEST(opens_version_1_whole) {
    struct buffer notes = {0};
    add_note(&notes, "JLOUPE\0", 0x4a4c0001, (uint64_t[]){1, 1700000000}, 16);
    struct {
        uint64_t count, page_size, start, end, offset;
        char path[16];
    } files = {1, 4096, 0x10000, 0x11000, 0, "/gone/libx.so"};
    add_note(&notes, "CORE\0\0\0", NT_FILE, &files, sizeof files);
    add_note(&notes, "JLOUPE\0", 0x4a4c0002, (uint64_t[]){0x10000, 0x4000, 0x1800}, 24);
    struct {
        Elf64_Ehdr file;
        Elf64_Phdr segments[5];
    } start = {{.e_ident = "\177ELF\2\1\1",
                .e_type = ET_CORE,
                .e_machine = EM_X86_64,
                .e_version = 1,
                .e_phoff = 64,
                .e_ehsize = 64,
                .e_phentsize = 56,
                .e_phnum = 5},
               {{PT_NOTE, 0, sizeof start, 0, 0, notes.length, 0, 4},
                {PT_LOAD, PF_R, 0x4000, 0x10000, 0, 0x1000, 0x1000, 0x1000},        /* The library. */
                {PT_LOAD, PF_R | PF_W, 0x1000, 0x20000, 0, 0x2000, 0x2000, 0x1000}, /* A page, and a hole. */
                {PT_LOAD, PF_R | PF_W, 0x1000, 0x30000, 0, 0x2000, 0x2000, 0x1000}, /* Another view of them. */
                {PT_LOAD, 0, 0, 0x40000, 0, 0, 0x1000, 0x1000}}};                   /* Not stored. */
    int file = memfd_create("capture", 0);
    ck_assert(ftruncate(file, 0x6000) == 0 && write(file, &start, sizeof start) > 0 &&
              write(file, notes.data, notes.length) > 0 && pwrite(file, "\7", 1, 0x1000) == 1 &&
              pwrite(file, ELFMAG, SELFMAG, 0x4000) == SELFMAG);

    struct target *core = open_target("/proc/self/fd/%d", file);
    ck_assert(core->time == 1700000000 && core->libraries.count == 1 && core->libraries.items[0].size == 0x1800);
    ck_assert_str_eq(target_mapping_at(core, 0x10000)->path, "/gone/libx.so");
    ck_assert(target_word(core, 0x20000) == 7 && target_word(core, 0x30000) == 7 && target_word(core, 0x21000) == 0);
    ck_assert_uint_eq(core->fault_count, 0);
    ck_assert(!target_read(core, 0x40000, &(char){0}, 1) && !target_has_lost_any(core) && !warnings.texts.count);
    target_close(core);
    buffer_free(&notes);
}
END_TEST

START_TEST(a_gap_is_missing_in_each_view_and_makes_partial_what_reads_it) {
    static struct target process = {.arch = &arch_x86_64};
    enum gap_reason reason = _i;
    struct capture *capture = memory_allocate(1, sizeof *capture);
    *capture = (struct capture){
        .target = &process, .descriptor = memfd_create("capture", 0), .pagemap = -1, .header_room = 0x1000};
    ck_assert(capture_store(capture, "\7", 1, 0x3000) && ftruncate(capture->descriptor, 0x4000) == 0);
    VECTOR_PUSH(&capture->segments, {{0x10000, 0x13000, .path = "/file"}, .offset = 0x1000});
    VECTOR_PUSH(&capture->segments, {{0x20000, 0x22000, .path = "/file"}, .offset = 0x2000});
    capture_add_gap(&capture->gaps, 0x2000, 0x3000, reason);
    ck_assert_ptr_null(capture_write_headers(capture, &(struct buffer){0}));

    struct target *core = open_target("/proc/self/fd/%d", capture->descriptor);
    ck_assert(target_word(core, 0x10000) == 0 && target_word(core, 0x12000) == 7 && target_word(core, 0x21000) == 7);
    ck_assert(!core->fault_count && warnings.is_partial == (reason == GAP_UNREADABLE));
    ck_assert(!target_read(core, 0x11000, &(char){0}, 1) && !target_read(core, 0x20fff, &(char){0}, 1));
    ck_assert(warnings.is_partial == (reason != GAP_UNUSED) && target_has_lost(core, 0x20000) == warnings.is_partial);
    target_close(core);
    capture_close(capture);
    warnings_free(&warnings);
}
END_TEST

START_TEST(takes_no_zeros_from_a_file_that_is_cut_short) {
    int commands, answers, file = memfd_create("capture", 0);
    pid_t pid = start_subject(&commands, &answers);
    uint64_t areas[4];
    ck_assert_int_eq(read(answers, areas, sizeof areas), sizeof areas);
    struct target *process = open_target("%d", pid);
    struct capture *capture;
    ck_assert_ptr_null(capture_begin(process, file, (struct heap_finder){0}, &capture));
    VECTOR_EACH (backing, &capture->backings) {
        const char *path = arena_printf(&capture->arena, "/proc/self/fd/%d", (*backing)->descriptor);
        if ((*backing)->first_address == MIN_OF(areas[1], areas[3]))
            ck_assert_int_eq(truncate(path, 1), 0);
    }
    ck_assert_ptr_null(target_pause(process));
    ck_assert_ptr_null(capture_finish(capture));
    capture_close(capture);

    struct target *core = open_target("/proc/self/fd/%d", file);
    ck_assert(target_word(core, areas[1]) == 'a' && !target_read(core, areas[1] + getpagesize(), &(char){0}, 1));
    ck_assert_uint_eq(warnings.texts.count, 0);
    target_close(core);
    target_close(process);
    kill(pid, SIGKILL);
    waitpid(pid, NULL, 0);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, holds_the_memory_as_it_was_in_the_pause, 0, 2);
    tcase_add_loop_test(tests, holds_more_segments_than_an_elf_header_can_count, 0, 2);
    tcase_add_test(tests, opens_version_1_whole);
    tcase_add_loop_test(tests, a_gap_is_missing_in_each_view_and_makes_partial_what_reads_it, GAP_UNREADABLE,
                        GAP_UNUSED + 1);
    tcase_add_test(tests, takes_no_zeros_from_a_file_that_is_cut_short);
}
