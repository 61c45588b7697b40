#include "hotspot/gc/z_forwarding.h"

#include "hotspot/gc/collector.h"
#include "hotspot/runtime/vm_lock.h"

enum {
    MOST_ENTRIES = 1 << 24
};

struct z_forwarding z_forwarding_read(struct vm *vm, uint64_t table, uint64_t offset) {
    bool is_old = vm->runtime.collector == &z_collector;
    uint64_t map = vm_get(vm, table + vm_offset(vm, is_old ? VM_X_FORWARDING_TABLE_MAP : VM_Z_FORWARDING_TABLE_MAP),
                          is_old ? VM_X_FORWARDINGS : VM_Z_FORWARDINGS);
    /* A map that was never written to is left out of a core. */
    uint64_t faults = vm->target->fault_count;
    uint64_t record = vm_word(vm, map + (offset >> Z_GRANULE_SHIFT) * 8);
    vm->target->fault_count = faults;
    if (!record)
        return (struct z_forwarding){0};
    return (struct z_forwarding){
        .page_start = vm_get(vm, record + vm_offset(vm, is_old ? VM_X_FORWARDING_VIRTUAL : VM_Z_FORWARDING_VIRTUAL),
                             is_old ? VM_X_VIRTUAL_MEMORY_START : VM_Z_VIRTUAL_MEMORY_START),
        .alignment_shift =
            vm_get(vm, record,
                   is_old ? VM_X_FORWARDING_OBJECT_ALIGNMENT_SHIFT : VM_Z_FORWARDING_OBJECT_ALIGNMENT_SHIFT) %
            64,
        .entries = record + vm_size_of(vm, is_old ? VM_X_FORWARDING : VM_Z_FORWARDING),
        .entry_count = vm_word(vm, record + vm_offset(vm, is_old ? VM_X_FORWARDING_ENTRIES : VM_Z_FORWARDING_ENTRIES)),
    };
}

struct z_known_forwarding {
    uint64_t granule;
    const struct z_known_forwarding *next;
    struct z_forwarding forwarding;
};

const struct z_forwarding *z_forwarding_at(struct vm *vm, struct z_forwardings *all, uint64_t offset) {
    uint64_t granule = offset >> Z_GRANULE_SHIFT;
    const struct z_known_forwarding *_Atomic *list = &all->known[granule % COUNT_OF(all->known)];
    for (const struct z_known_forwarding *known = *list; known; known = known->next) {
        if (known->granule == granule)
            return &known->forwarding;
    }
    vm_lock();
    struct z_known_forwarding *added = ARENA_NEW(snapshot_arena(vm), struct z_known_forwarding);
    *added = (struct z_known_forwarding){granule, *list, all->read(vm, all->table, offset)};
    struct z_forwarding *forwarding = &added->forwarding;
    if (!vm->target->is_live && forwarding->entry_count && forwarding->entry_count <= MOST_ENTRIES) {
        size_t size = forwarding->entry_count * 8;
        const uint8_t *bytes = target_span(vm->target, forwarding->entries, &size, NULL);
        forwarding->entries_in_file = size == forwarding->entry_count * 8 ? bytes : NULL;
    }
    *list = added;
    vm_unlock();
    return forwarding;
}

static bool read_entry(struct vm *vm, const struct z_forwarding *forwarding, uint64_t index, uint64_t *out) {
    if (forwarding->entries_in_file)
        return memcpy(out, forwarding->entries_in_file + index * 8, sizeof *out);
    vm_lock();
    bool is_read = target_read(vm->target, forwarding->entries + index * 8, out, sizeof *out);
    vm_unlock();
    return is_read;
}

/* Thomas Wang's 32-bit integer hash, which ZGC uses for these tables. */
static uint32_t wang_hash(uint32_t key) {
    key = key * 32767 - 1;
    key ^= key >> 12;
    key *= 5;
    key ^= key >> 4;
    key *= 2057;
    return key ^ key >> 16;
}

uint64_t z_forwarding_apply(struct vm *vm, const struct z_forwarding *forwarding, uint64_t offset) {
    uint64_t index = (offset - forwarding->page_start) >> forwarding->alignment_shift;
    uint64_t slot = wang_hash((uint32_t)index);
    for (uint64_t probes = 0; probes < MIN_OF(forwarding->entry_count, MOST_ENTRIES); probes++, slot++) {
        uint64_t entry;
        if (!read_entry(vm, forwarding, slot & (forwarding->entry_count - 1), &entry))
            break;
        /* The old index above the new offset; since JDK 13 a bit below both marks an entry as used. */
        int index_shift = forwarding->has_jdk11_entries ? 42 : 46;
        if (forwarding->has_jdk11_entries ? entry == UINT64_MAX : !(entry & 1))
            break;
        if (entry >> index_shift == index)
            return (entry & ((UINT64_C(1) << index_shift) - 1)) >> !forwarding->has_jdk11_entries;
    }
    return offset;
}
