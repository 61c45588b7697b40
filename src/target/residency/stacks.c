#include "target/residency/stacks.h"

enum {
    SMALLEST_STACK = 16 << 10,
    LARGEST_STACK = 1 << 30,
    RECORD_BYTES = 4096,
    USUAL_STACK = 8 << 20
};

/* glibc keeps its record of a thread at the end of the stack's block, and in it the start and size of that block. */
static bool add_recorded_block(struct target *target, uint64_t from, uint64_t to, range_list *out) {
    for (uint64_t slot = ALIGN_UP(from, 8); slot < to && to - slot >= 16; slot += 8) {
        uint64_t start = target_word(target, slot), size = target_word(target, slot + 8);
        if (start % PAGE_BYTES == 0 && size % PAGE_BYTES == 0 && size >= SMALLEST_STACK && size <= LARGEST_STACK &&
            start + size > slot && start + size - slot < 2 * RECORD_BYTES) {
            ranges_add(out, start, start + size);
            return true;
        }
    }
    return false;
}

static void add_stack(struct target *target, const struct registers *registers, range_list *out) {
    uint64_t record = registers->thread_pointer, sp = register_value(registers, target->arch->sp_register);
    if (record > sp && add_recorded_block(target, record - RECORD_BYTES, record + RECORD_BYTES, out))
        return;
    /* The first thread, or one of another libc. A guard or a gap lies below each stack. */
    size_t size = USUAL_STACK;
    struct buffer unused = {0};
    target_span(target, sp, &size, &unused);
    buffer_free(&unused);
    if (size)
        ranges_add(out, MAX_OF(target_span_start(target, sp), LESS_BY(sp, USUAL_STACK)),
                   record - sp < size ? ALIGN_UP(record + 1, PAGE_BYTES) : sp + size);
}

void stacks_find(struct target *target, const range_list *pages, range_list *out) {
    VECTOR_EACH (thread, &target->threads) {
        if (thread->has_registers)
            add_stack(target, &thread->registers, out);
    }
    VECTOR_EACH (range, pages)
        add_recorded_block(target, MAX_OF(range->start, LESS_BY(range->end, RECORD_BYTES)), range->end, out);
}
