/*
 * Linked into a copy of jloupe, this writes to $READ_LOG a sample of the reads that each place in the code makes, as
 * lines of "place address size start-of-struct". It empties the caches, so that no read gets past it.
 */
#include "hotspot/heap/heap.h"

#include <inttypes.h>
#include <stdio.h>

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker chooses these names
__typeof__(target_read) __real_target_read, __wrap_target_read;
__typeof__(target_string) __real_target_string, __wrap_target_string;
__typeof__(vm_get) __real_vm_get, __wrap_vm_get;
__typeof__(heap_cursor_move) __real_heap_cursor_move, __wrap_heap_cursor_move;

enum {
    PLACES = 1 << 16
};

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static uint32_t counts[PLACES];
static FILE *log_file;
static __thread uint64_t field_place, field_base;

/* The first few reads of a place are listed, and then ever fewer. */
static void record(uint64_t place, uint64_t address, size_t size, uint64_t base) {
    place -= (uintptr_t)record;
    pthread_mutex_lock(&mutex);
    uint32_t count = ++counts[hash_word(place) % PLACES];
    if (!log_file)
        log_file = fopen(getenv("READ_LOG"), "w");
    if (size && count % (1u << MAX_OF(29 - __builtin_clz(count), 0)) == 0)
        fprintf(log_file, "%" PRIu64 " %" PRIu64 " %zu %" PRIu64 "\n", place, address, size, base);
    pthread_mutex_unlock(&mutex);
}

static void forget_pages(struct target *target, uint64_t address, size_t size) {
    for (uint64_t page = address >> PAGE_SHIFT; page <= (address + size) >> PAGE_SHIFT; page++)
        target->pages[page % CACHED_PAGES].number_plus_one = 0;
}

bool __wrap_target_read(struct target *target, uint64_t address, void *out, size_t size) {
    bool is_read = __real_target_read(target, address, out, size);
    if (is_read) {
        record(field_place ? field_place : (uintptr_t)__builtin_return_address(0), address, size,
               field_place ? field_base : address);
        forget_pages(target, address, size);
    }
    return is_read;
}

const char *__wrap_target_string(struct target *target, uint64_t address, size_t limit, struct arena *arena) {
    const char *text = __real_target_string(target, address, limit, arena);
    if (text) {
        record((uintptr_t)__builtin_return_address(0), address, strlen(text) + 1, address);
        forget_pages(target, address, strlen(text));
    }
    return text;
}

uint64_t __wrap_vm_get(struct vm *vm, uint64_t base, const char *names) {
    field_place = (uintptr_t)names;
    field_base = base;
    uint64_t value = __real_vm_get(vm, base, names);
    field_place = 0;
    return value;
}

const uint8_t *__wrap_heap_cursor_move(struct heap_cursor *cursor, uint64_t address, size_t size) {
    const uint8_t *bytes = __real_heap_cursor_move(cursor, address, size);
    if (bytes)
        record((uintptr_t)__builtin_return_address(0), address, size, address);
    cursor->end = cursor->start;
    return bytes;
}
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
