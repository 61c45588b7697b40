/* The notes of a core: its threads, its process id and its mapped files. */
#include "target/core/core.h"

#include <elf.h>

/* Offsets in the kernel's elf_prstatus and elf_prpsinfo, the same on every 64-bit CPU. */
enum {
    STATUS_SIGNAL = 12,
    STATUS_THREAD_ID = 32,
    STATUS_USER_TIME = 48,
    STATUS_SYSTEM_TIME = 64,
    STATUS_REGISTERS = 112,
    INFO_PROCESS_ID = 24
};

static uint64_t number_at(const uint8_t *bytes, size_t offset, size_t size) {
    uint64_t value = 0;
    memcpy(&value, bytes + offset, size);
    return value;
}

static double timeval_at(const uint8_t *bytes, size_t offset) {
    return (double)number_at(bytes, offset, 8) + (double)number_at(bytes, offset + 8, 8) / 1e6;
}

static bool read_thread(struct target *target, const uint8_t *note, size_t size) {
    if (size < STATUS_REGISTERS + target->arch->general_registers_size)
        return false;
    struct os_thread thread = {.id = (pid_t)number_at(note, STATUS_THREAD_ID, 4), .has_registers = true};
    target->arch->decode_registers(note + STATUS_REGISTERS, &thread.registers);
    thread.cpu_seconds = timeval_at(note, STATUS_USER_TIME) + timeval_at(note, STATUS_SYSTEM_TIME);
    if (!target->threads.count)
        target->signal = (struct fatal_signal){.number = (int)number_at(note, STATUS_SIGNAL, 2), .lacks_cause = true};
    VECTOR_PUSH(&target->threads, thread);
    return true;
}

struct fatal_signal fatal_signal_decode(const uint8_t info[SIGNAL_INFO_BYTES]) {
    enum {
        CODE = 8,
        ADDRESS_OR_SENDER = 16
    };
    return (struct fatal_signal){.number = (int)number_at(info, 0, 4),
                                 .code = (int)number_at(info, CODE, 4),
                                 .sender = (pid_t)number_at(info, ADDRESS_OR_SENDER, 4),
                                 .address = number_at(info, ADDRESS_OR_SENDER, 8)};
}

/* The thread that got the signal comes first. */
static bool read_signal(struct target *target, const uint8_t *note, size_t size) {
    if (size < SIGNAL_INFO_BYTES || target->threads.count != 1)
        return size >= SIGNAL_INFO_BYTES;
    target->signal = fatal_signal_decode(note);
    target->signal.thread = target->threads.items[0].id;
    return true;
}

/* A count and a page size, a start, end and page offset for each mapping, and then the paths. */
static bool read_files(struct target *target, const uint8_t *note, size_t size) {
    enum {
        HEADER = 16,
        ENTRY = 24
    };
    if (size < HEADER || number_at(note, 0, 8) > (size - HEADER) / ENTRY)
        return false;
    uint64_t count = number_at(note, 0, 8), page_size = number_at(note, 8, 8);
    size_t path = HEADER + count * ENTRY;
    for (size_t entry = HEADER; entry < HEADER + count * ENTRY; entry += ENTRY) {
        if (path >= size)
            return false;
        size_t length = strnlen((const char *)note + path, size - path);
        VECTOR_PUSH(&target->mappings, {
                                           .start = number_at(note, entry, 8),
                                           .end = number_at(note, entry + 8, 8),
                                           .file_offset = number_at(note, entry + 16, 8) * page_size,
                                           .path = arena_copy_text(&target->arena, (const char *)note + path, length),
                                       });
        path += length + 1;
    }
    return true;
}

static void read_auxiliary_vector(struct target *target, const uint8_t *note, size_t size) {
    enum {
        VDSO_BYTES = 2 * PAGE_BYTES
    };
    for (size_t entry = 0; entry + 16 <= size; entry += 16) {
        uint64_t value = number_at(note, entry + 8, 8);
        if (number_at(note, entry, 8) == AT_SYSINFO_EHDR)
            VECTOR_PUSH(&target->mappings, {.start = value, .end = value + VDSO_BYTES, .path = "[vdso]"});
    }
}

/* A copy of a capture may have lost its modification time. */
static bool read_capture_note(struct target *target, uint32_t type, const uint8_t *note, size_t size) {
    if (type == CAPTURE_NOTE_GAPS)
        return core_read_gaps(target, note, size);
    if (type == CAPTURE_NOTE_VERSION && size >= sizeof(struct capture_version))
        target->time = (time_t)number_at(note, offsetof(struct capture_version, time), 8);
    if (type == CAPTURE_NOTE_FACT) {
        size_t name_size = strnlen((const char *)note, size) + 1;
        if (name_size <= size)
            VECTOR_PUSH(&target->facts, {(const char *)note, (const char *)note + name_size, size - name_size});
        return name_size <= size;
    }
    struct capture_library library;
    for (size_t next = 0; type == CAPTURE_NOTE_LIBRARIES && size - next >= sizeof library; next += sizeof library) {
        memcpy(&library, note + next, sizeof library);
        if (library.offset % PAGE_BYTES == 0 && library.offset < target->core_size &&
            library.size <= target->core_size - library.offset)
            VECTOR_PUSH(&target->libraries, library);
    }
    return true;
}

bool core_read_notes(struct target *target, const uint8_t *notes, size_t size) {
    bool is_sound = true;
    for (size_t next = 0; next < size;) {
        Elf64_Nhdr header;
        if (size - next < sizeof header)
            return false;
        memcpy(&header, notes + next, sizeof header);
        is_sound &= header.n_namesz != 0;
        size_t name = next + sizeof header;
        size_t body = name + ALIGN_UP((size_t)header.n_namesz, 4);
        if (body + header.n_descsz > size)
            return false;
        next = body + ALIGN_UP((size_t)header.n_descsz, 4);
        if (header.n_namesz == sizeof CAPTURE_NOTE_OWNER &&
            memcmp(notes + name, CAPTURE_NOTE_OWNER, header.n_namesz) == 0)
            is_sound &= read_capture_note(target, header.n_type, notes + body, header.n_descsz);
        /* A thread's further register sets follow its status. */
        if (header.n_type && header.n_type == target->arch->thread_pointer_note && header.n_descsz >= 8 &&
            target->threads.count)
            VECTOR_LAST(&target->threads)->registers.thread_pointer = number_at(notes + body, 0, 8);
        if (header.n_namesz != sizeof "CORE" || memcmp(notes + name, "CORE", sizeof "CORE") != 0)
            continue;
        if (header.n_type == NT_PRSTATUS)
            is_sound &= read_thread(target, notes + body, header.n_descsz);
        else if (header.n_type == NT_SIGINFO)
            is_sound &= read_signal(target, notes + body, header.n_descsz);
        else if (header.n_type == NT_FILE)
            is_sound &= read_files(target, notes + body, header.n_descsz);
        else if (header.n_type == NT_AUXV)
            read_auxiliary_vector(target, notes + body, header.n_descsz);
        else if (header.n_type == NT_PRPSINFO && header.n_descsz >= INFO_PROCESS_ID + 4)
            target->pid = target->process_id = target->inner_id = (pid_t)number_at(notes + body, INFO_PROCESS_ID, 4);
    }
    return is_sound;
}
