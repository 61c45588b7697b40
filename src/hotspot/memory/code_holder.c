#include "hotspot/memory/code_holder.h"

#include "hotspot/code/code_cache.h"
#include "hotspot/runtime/guess.h"

#include <stdio.h>

enum {
    SAMPLES = 400
};

/* Its package; without one, its name up to the number that a generated class has. */
static size_t family_length(const char *name) {
    const char *dot = strrchr(name, '.');
    return dot ? (size_t)(dot + 1 - name) : strcspn(name, "0123456789$/");
}

void code_holder_read(struct vm *vm, struct memory_use *use) {
    if (!vm->snapshot.code || !code_cache_has_filled(&use->code_cache))
        return;
    struct guess guess;
    struct map counts = {0};
    word_list heaps = {0};
    size_t all = 0, most = 0;
    guess_begin(vm, &guess);
    code_cache_list_heaps(vm, &heaps);
    VECTOR_EACH (heap, &heaps) {
        uint64_t memory = *heap + vm_offset(vm, VM_CODE_HEAP_MEMORY), end = vm_get(vm, memory, VM_VIRTUAL_SPACE_HIGH);
        for (uint64_t pc = vm_get(vm, memory, VM_VIRTUAL_SPACE_LOW), tries = 0; pc < end && tries++ < SAMPLES;
             pc += use->code_cache.committed / SAMPLES) {
            const struct blob *blob = blob_at(vm, pc);
            all += blob != NULL;
            if (!blob || !blob->method)
                continue;
            const char *name = blob->method->holder->name;
            uint64_t key = hash_bytes(name, family_length(name));
            size_t count = (size_t)map_get(&counts, key) + 1;
            map_put(&counts, key, (void *)count);
            if (count > most)
                snprintf(use->code_holder, sizeof use->code_holder, "%.*s*", (int)family_length(name), name);
            most = MAX_OF(most, count);
        }
    }
    guess_end(vm, &guess);
    use->code_holder_percent = 100 * most / MAX_OF(all, 1);
    VECTOR_FREE(&heaps);
    map_free(&counts);
}
