/*
 * Linked into a copy of jloupe, this writes to $READ_LOG a sample of the reads that each place in the code makes, as
 * lines of "address size start-of-struct place". The place is the name of a field, or a number. It empties the caches,
 * so that no read gets past it.
 */
#include "hotspot/heap/heap.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker chooses these names
__typeof__(target_read) __real_target_read, __wrap_target_read;
__typeof__(target_string) __real_target_string, __wrap_target_string;
__typeof__(vm_get) __real_vm_get, __wrap_vm_get;
__typeof__(object_get) __wrap_object_get;
__typeof__(object_get_as) __real_object_get_as, __wrap_object_get_as;
__typeof__(heap_cursor_move) __real_heap_cursor_move, __wrap_heap_cursor_move;

enum {
    PLACES = 1 << 16
};

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static uint32_t counts[PLACES];
static FILE *log_file;
static __thread struct field {
    const char *name;
    uint64_t base;
} current;

/* The first few reads of a place are listed, and then ever fewer. */
static void record(const void *caller, uint64_t address, size_t size) {
    uint64_t place = (uintptr_t)(current.name ? current.name : caller) - (uintptr_t)record;
    pthread_mutex_lock(&mutex);
    uint32_t count = ++counts[hash_word(place) % PLACES];
    if (!log_file)
        log_file = fopen(getenv("READ_LOG"), "w");
    if (size && count % (1u << MAX_OF(29 - __builtin_clz(count), 0)) == 0) {
        fprintf(log_file, "%" PRIu64 " %zu %" PRIu64 " ", address, size, current.name ? current.base : address);
        if (current.name)
            fprintf(log_file, "%s\n", current.name);
        else
            fprintf(log_file, "%" PRIu64 "\n", place);
    }
    pthread_mutex_unlock(&mutex);
}

static void forget_pages(struct target *target, uint64_t address, size_t size) {
    for (uint64_t page = address >> PAGE_SHIFT; page <= (address + size) >> PAGE_SHIFT; page++)
        target->pages[page % CACHED_PAGES].number_plus_one = 0;
}

bool __wrap_target_read(struct target *target, uint64_t address, void *out, size_t size) {
    bool is_read = __real_target_read(target, address, out, size);
    if (is_read) {
        record(__builtin_return_address(0), address, size);
        forget_pages(target, address, size);
    }
    return is_read;
}

const char *__wrap_target_string(struct target *target, uint64_t address, size_t limit, struct arena *arena) {
    const char *text = __real_target_string(target, address, limit, arena);
    if (text) {
        record(__builtin_return_address(0), address, strlen(text) + 1);
        forget_pages(target, address, strlen(text));
    }
    return text;
}

uint64_t __wrap_vm_get(struct vm *vm, uint64_t base, enum vm_entry entry) {
    struct field outer = current;
    current = (struct field){entry_rows[entry].names, base};
    uint64_t value = __real_vm_get(vm, base, entry);
    current = outer;
    return value;
}

uint64_t __wrap_object_get_as(struct vm *vm, uint64_t object, struct klass *klass, const char *field) {
    if (klass)
        klass_field(vm, klass, field); /* What that reads the first time is not the field. */
    struct field outer = current;
    current = (struct field){field, object};
    uint64_t value = __real_object_get_as(vm, object, klass, field);
    current = outer;
    return value;
}

uint64_t __wrap_object_get(struct vm *vm, uint64_t object, const char *field) {
    return __wrap_object_get_as(vm, object, object_klass(vm, object), field);
}

const uint8_t *__wrap_heap_cursor_move(struct heap_cursor *cursor, uint64_t address, size_t size) {
    const uint8_t *bytes = __real_heap_cursor_move(cursor, address, size);
    if (bytes)
        record(__builtin_return_address(0), address, size);
    cursor->end = cursor->start;
    return bytes;
}
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
