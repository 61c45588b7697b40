/* Searching what is left of a core, and making up what is not. */
#include "base/output/progress.h"
#include "hotspot/runtime/flags.h"
#include "hotspot/salvage/private.h"

enum {
    MADE_UP_BYTES = 48 << 20, /* Most is for the maps of a code cache of 2 GB, and is never touched. */
    PIECE_BYTES = 1 << 20
};

/* No CPU gives a process this address. */
static const uint64_t MADE_UP_START = UINT64_C(1) << 62;

void salvage_begin_making_up(struct vm *vm) {
    vm->salvage->made_up = arena_allocate(runtime_arena(vm), MADE_UP_BYTES, 1);
    target_set_substitute_pages(vm->target, MADE_UP_START, vm->salvage->made_up, MADE_UP_BYTES);
}

uint64_t salvage_allocate(struct vm *vm, size_t size) {
    size_t used = vm->salvage->made_up_size;
    if (size > MADE_UP_BYTES - used)
        return 0;
    vm->salvage->made_up_size += ALIGN_UP(size, 8);
    return MADE_UP_START + used;
}

void salvage_write(struct vm *vm, uint64_t address, const void *bytes, size_t size) {
    uint64_t offset = address - MADE_UP_START;
    if (size && offset < MADE_UP_BYTES && size <= MADE_UP_BYTES - offset)
        memcpy(vm->salvage->made_up + offset, bytes, size);
}

void salvage_set(struct vm *vm, uint64_t base, enum vm_entry entry, uint64_t value) {
    const struct layout_entry *field = &vm->runtime.layout.entries[entry];
    salvage_write(vm, base + field->value, &value, field->width);
}

uint64_t salvage_make_array(struct vm *vm, const word_list *words) {
    uint64_t array = salvage_allocate(vm, words->count * 8);
    salvage_write(vm, array, words->items, words->count * 8);
    return array;
}

void salvage_move_static(struct vm *vm, enum vm_entry entry, uint64_t address) {
    struct layout_entry *variable = &vm->runtime.layout.entries[entry];
    if (variable->width) {
        variable->value = address;
        variable->is_static = true;
    }
}

void salvage_set_static(struct vm *vm, enum vm_entry entry, uint64_t value) {
    salvage_move_static(vm, entry, salvage_make_array(vm, &(word_list){&value, 1, 1}));
}

void salvage_set_flag(struct vm *vm, enum xx_flag flag, uint64_t value) {
    vm_flags_add(vm, (struct vm_flag){.name = flag_rows[flag].name,
                                      .type = "uint64_t",
                                      .address = salvage_make_array(vm, &(word_list){&value, 1, 1})});
}

/* `to_self` gets the places that hold their own address at `self_offset`. */
static void search(struct vm *vm, uint64_t low, uint64_t high, word_list *out, uint64_t self_offset,
                   word_list *to_self) {
    const struct salvage *salvage = vm->salvage;
    progress_begin("Searching for what the cut has lost", vm->target->core_size);
    for (uint64_t address = 0; (address = target_next_present(vm->target, address)) != UINT64_MAX;) {
        if (address >= salvage->heap && address < salvage->heap_end) {
            address = salvage->heap_end;
            continue;
        }
        size_t size = PIECE_BYTES;
        const uint8_t *bytes = target_span(vm->target, address, &size, NULL);
        for (uint64_t at = 0, word; at + 8 <= size; at += 8) {
            memcpy(&word, bytes + at, 8);
            if (UNLIKELY(word - low < high - low))
                VECTOR_PUSH(out, address + at);
            else if (UNLIKELY(word == address + at - self_offset) && to_self)
                VECTOR_PUSH(to_self, word);
        }
        address += size;
        progress_advance(size);
    }
    progress_end();
}

void salvage_search(struct vm *vm, uint64_t low, uint64_t high, word_list *out) {
    search(vm, low, high, out, 0, NULL);
}

void salvage_survey(struct vm *vm, word_list *root_classes) {
    struct salvage *salvage = vm->salvage;
    search(vm, salvage->data, salvage->data_end, &salvage->objects, vm_offset(vm, VM_KLASS_PRIMARY_SUPERS),
           root_classes);
}
