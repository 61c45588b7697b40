#include "fuzz/memory_target.h"

#include "target/backend.h"

static const uint8_t *span(const struct target *target, uint64_t address, size_t *size, UNUSED struct buffer *scratch) {
    uint64_t offset = MIN_OF(address - MEMORY_START, target->core_size);
    *size = MIN_OF(*size, target->core_size - offset);
    return target->core_bytes + offset;
}

static bool load_page(struct target *target, uint64_t number) {
    size_t size = PAGE_BYTES;
    const uint8_t *bytes = span(target, number << PAGE_SHIFT, &size, NULL);
    if (size)
        target->pages[number % CACHED_PAGES] = (struct cached_page){number + 1, bytes};
    return size;
}

static void close_memory(struct target *target) {
    free((void *)target->core_bytes);
}

struct target *memory_target_open(const uint8_t *bytes, size_t size, struct warnings *warnings) {
    static const struct target_backend backend = {load_page, span, close_memory};
    struct target *target = memory_allocate(1, sizeof *target);
    target->name = "the input";
    target->backend = &backend;
    target->warnings = warnings;
    target->arch = &arch_x86_64;
    target->core_size = ALIGN_UP(size, PAGE_BYTES);
    target->core_bytes = memcpy(memory_allocate(target->core_size, 1), bytes, size);
    VECTOR_PUSH(&target->mappings,
                {.start = MEMORY_START, .end = MEMORY_START + target->core_size, .path = "/nonexistent/libjvm.so"});
    modules_assign(target);
    return target;
}
