/* The Java methods that are active at a compiled pc, from the debug data that the compiler left. */
#include "hotspot/arch/cpu.h"
#include "hotspot/code/code_cache.h"
#include "hotspot/runtime/stream.h"

enum {
    DEEPEST_INLINING = 1000,
    MOST_SEARCHED_RECORDS = 4000
};

static int64_t pc_offset_of(struct vm *vm, uint64_t pc_desc) {
    return (int32_t)vm_get(vm, pc_desc, VM_PC_DESC_PC_OFFSET);
}

static bool has_scope(struct vm *vm, uint64_t pc_desc) {
    return vm_get(vm, pc_desc, VM_PC_DESC_SCOPE_DECODE_OFFSET);
}

/* The first record at or after the pc, or else the last one. The sorted list has an empty record at each end. */
static uint64_t find_pc_desc(struct vm *vm, const struct blob *blob, int64_t pc_offset) {
    uint64_t size = MAX_OF(vm_size_of(vm, VM_PC_DESC), 1);
    uint64_t count = blob->pc_descs_end > blob->pc_descs ? (blob->pc_descs_end - blob->pc_descs) / size : 0;
    uint64_t low = 0;
    for (uint64_t high = count; low < high;) {
        uint64_t middle = low + (high - low) / 2;
        if (pc_offset_of(vm, blob->pc_descs + middle * size) < pc_offset)
            low = middle + 1;
        else
            high = middle;
    }
    if (low < count && has_scope(vm, blob->pc_descs + low * size))
        return blob->pc_descs + low * size;
    for (uint64_t back = 1; back <= MIN_OF(low, 3); back++) {
        if (has_scope(vm, blob->pc_descs + (low - back) * size))
            return blob->pc_descs + (low - back) * size;
    }
    return 0;
}

static bool read_scopes(struct vm *vm, struct code_site *site, uint32_t offset, struct arena *arena) {
    const struct blob *blob = site->blob;
    VECTOR(struct scope) scopes = {0};
    bool is_sound = true;
    while (offset && is_sound) {
        struct stream stream = {vm, blob->scopes + offset, blob->scopes_end, false};
        offset = stream_unsigned(&stream);
        const struct method *method =
            method_at(vm, vm_word(vm, blob->metadata + ((uint64_t)stream_unsigned(&stream) - 1) * 8));
        /* Stored plus one. Below 0 are the method's entry and exit, which count as its first bytecode. */
        int64_t bci = (int64_t)(int32_t)stream_unsigned(&stream) - 1;
        struct scope scope = {.location = method ? location_in_method(vm, method, MAX_OF(bci, 0)) : NULL};
        scope.locals = stream_unsigned(&stream);
        stream_unsigned(&stream);
        scope.monitors = stream_unsigned(&stream);
        is_sound = scope.location && !stream.is_broken && scopes.count < DEEPEST_INLINING &&
                   (offset || method == blob->method);
        VECTOR_PUSH(&scopes, scope);
    }
    if (is_sound) {
        site->scopes = arena_copy(arena, scopes.items, scopes.count * sizeof *scopes.items);
        site->scope_count = scopes.count;
    }
    VECTOR_FREE(&scopes);
    return is_sound;
}

static void read_compiled_site(struct vm *vm, struct code_site *site, uint64_t pc) {
    const struct blob *blob = site->blob;
    int64_t pc_offset = (int64_t)(pc - blob->code);
    site->is_deopt_handler = pc == blob->deopt_handlers[0] || pc == blob->deopt_handlers[1];
    uint64_t pc_desc = find_pc_desc(vm, blob, pc_offset);
    bool is_exact = pc_desc && pc_offset_of(vm, pc_desc) == pc_offset;
    /* A thread that runs can be at any pc, and is seldom found there again. */
    bool is_lasting = is_exact && blob->compile_id;
    uint64_t faults = vm->target->fault_count;
    if (pc_desc && (is_exact || pc >= blob->frame_complete) &&
        read_scopes(vm, site, vm_get(vm, pc_desc, VM_PC_DESC_SCOPE_DECODE_OFFSET),
                    is_lasting ? metadata_arena(vm) : snapshot_arena(vm))) {
        site->is_exact = is_exact;
        site->objects = vm_get(vm, pc_desc, VM_PC_DESC_OBJ_DECODE_OFFSET);
        site->is_cached = is_lasting && faults == vm->target->fault_count;
        return;
    }
    struct scope *entry = ARENA_NEW(snapshot_arena(vm), struct scope);
    entry->location = location_in_method(vm, blob->method, 0);
    site->scopes = entry;
    site->scope_count = 1;
    site->is_exact = blob->method->access & ACC_NATIVE;
}

/* The debug data of one compilation stays the same, but the methods that it names have their own checks. */
static bool is_current(struct vm *vm, const struct code_site *kept, const struct blob *blob) {
    bool is_same = kept->blob == blob;
    for (size_t i = 0; i < kept->scope_count && is_same; i++) {
        const struct location *location = kept->scopes[i].location;
        is_same = method_at(vm, location->method->address) == location->method &&
                  location_in_method(vm, location->method, location->bci) == location;
    }
    return is_same;
}

static struct code_site *decode(struct vm *vm, const struct blob *blob, uint64_t pc) {
    struct code_site site = {.kind = pc == vm->snapshot.code->entry_return ? CODE_ENTRY : blob->kind,
                             .blob = blob,
                             .is_exact = !blob->method};
    if (blob->method)
        read_compiled_site(vm, &site, pc);
    return site.is_cached ? metadata_cache_copy(&vm->metadata, &site, sizeof site)
                          : arena_copy(snapshot_arena(vm), &site, sizeof site);
}

const struct code_site *code_site_decode(struct vm *vm, uint64_t pc) {
    const struct blob *blob = blob_at(vm, pc);
    if (!blob || pc < blob->code)
        return NULL;
    struct code_site *site = metadata_cache_take(&vm->metadata, RECORD_SITE, pc);
    if (!site || !is_current(vm, site, blob))
        site = decode(vm, blob, pc);
    map_put(&vm->snapshot.code->site_by_pc, pc, site);
    return site;
}

static bool is_in_same_call(const struct code_site *poll, const struct code_site *site, size_t scope) {
    bool is_same = poll && poll->is_exact && poll->scope_count + scope == site->scope_count && poll->scopes->locals &&
                   poll->scopes->location->method == site->scopes[scope].location->method;
    for (size_t i = 1; is_same && i < poll->scope_count; i++)
        is_same = poll->scopes[i].location == site->scopes[scope + i].location;
    return is_same;
}

const struct code_site *code_site_find_poll(struct vm *vm, const struct code_site *site, uint64_t pc, size_t scope) {
    const struct blob *blob = site->blob;
    const struct code_site *found = NULL;
    uint64_t size = MAX_OF(vm_size_of(vm, VM_PC_DESC), 1), least = UINT64_MAX;
    uint64_t end = MIN_OF(blob->pc_descs_end, blob->pc_descs + MOST_SEARCHED_RECORDS * size);
    for (uint64_t record = blob->pc_descs; vm->runtime.cpu->is_poll && record + size <= end; record += size) {
        uint64_t at = blob->code + pc_offset_of(vm, record), distance = at > pc ? at - pc : pc - at;
        if (distance >= least || at >= blob->end || !has_scope(vm, record) || !vm->runtime.cpu->is_poll(vm, at))
            continue;
        const struct code_site *poll = code_site_at(vm, at);
        if (is_in_same_call(poll, site, scope)) {
            found = poll;
            least = distance;
        }
    }
    return found;
}
