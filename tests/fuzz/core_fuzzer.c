/* Reads the input as ELF notes, and as a core file, compressed or not, with the symbols of its libraries. */
#include "fuzz/memory_target.h"
#include "target/backend.h"
#include "target/surroundings.h"
#include "target/symbols.h"

#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* ASan cannot see a read past the end of a mapped file, so the notes are also read straight from the input. */
static void read_notes(const uint8_t *data, size_t size, struct warnings *warnings) {
    struct target *target = memory_target_open(data, size, warnings);
    core_read_notes(target, data, size);
    struct surroundings surroundings;
    target_read_surroundings(target, &surroundings);
    surroundings_free(&surroundings);
    target_close(target);
}

static void read_memory(struct target *target) {
    for (uint64_t address = 0; (address = target_next_present(target, address)) != UINT64_MAX;) {
        size_t size = SIZE_MAX;
        const uint8_t *bytes = target_span(target, address, &size, NULL);
        if (!size || bytes < target->core_bytes || bytes + size > target->core_bytes + target->core_size)
            abort();
        target_word(target, address + size - 4);
        address += size;
    }
    VECTOR_EACH (each, &target->modules) {
        uint64_t start;
        (*each)->file_state = MODULE_FILE_MISSING; /* The input must not pick files of this machine. */
        symbols_function_at(*each, symbols_find_exported(*each, "gHotSpotVMStructs"), &start);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    struct warnings warnings = {0};
    read_notes(data, size, &warnings);
    char path[32];
    int file = memfd_create("core", MFD_CLOEXEC);
    if (write(file, data, size) != (ssize_t)size)
        abort();
    snprintf(path, sizeof path, "/proc/self/fd/%d", file);
    struct target *target;
    error_free(target_open(path, NULL, &warnings, &target));
    if (target) {
        VECTOR_EACH (mapping, &target->mappings)
            mapping->module = NULL;
        read_memory(target);
    }
    target_close(target);
    close(file);
    warnings_free(&warnings);
    return 0;
}
