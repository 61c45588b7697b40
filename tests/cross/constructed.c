#include "cross/constructed.h"

#include "base/cstring.h"
#include "hotspot/arch/cpu.h"
#include "hotspot/heap/object.h"
#include "target/backend.h"

enum {
    PROLOGUE_BYTES = 12,
    CONTINUATION = 0x6000000
};

static uint8_t memory[MEMORY_END - STACK_LOW];
static uint64_t chunk_sp, chunk_bottom;
static struct klass_record holder = {.klass.name = "Constructed", .layout_helper = CHUNK_WORDS - CHUNK};
static struct method_record methods[PIECES];
static struct blob blobs[PIECES];

void put_bytes(uint64_t address, const void *bytes, size_t size) {
    memcpy(memory + (address - STACK_LOW), bytes, size);
}

void put_word(uint64_t address, uint64_t value) {
    put_bytes(address, &value, sizeof value);
}

void set_chunk(uint64_t sp, uint64_t bottom) {
    chunk_sp = (sp - CHUNK_WORDS) / 8;
    chunk_bottom = (bottom - CHUNK_WORDS) / 8;
}

static bool load_page(struct target *target, uint64_t number) {
    if (number < STACK_LOW / PAGE_BYTES || number >= MEMORY_END / PAGE_BYTES)
        return false;
    target->pages[number % CACHED_PAGES] = (struct cached_page){number + 1, memory + (number * PAGE_BYTES - STACK_LOW)};
    return true;
}

static void add_blob(struct vm *vm, enum piece piece, enum code_kind kind, const char *name, uint64_t frame_size) {
    bool is_method = kind == CODE_COMPILED || kind == CODE_CONTINUATION_ENTRY;
    methods[piece] =
        (struct method_record){{.holder = &holder.klass, .name = name, .code_size = 100}, .code = BYTECODES};
    blobs[piece] = (struct blob){.kind = kind == CODE_ENTRY ? CODE_STUB : kind,
                                 .address = code_of(piece),
                                 .code = code_of(piece),
                                 .end = code_of(piece) + BLOB_BYTES,
                                 .stubs = code_of(piece) + BLOB_BYTES,
                                 .name = name,
                                 .frame_size = frame_size,
                                 .frame_complete = code_of(piece) + PROLOGUE_BYTES,
                                 .method = is_method ? &methods[piece].method : NULL};
    for (uint64_t pc = code_of(piece); pc < blobs[piece].end; pc++) {
        struct code_site site = {.kind = kind, .blob = &blobs[piece], .is_exact = pc == return_into(piece)};
        map_put(&vm->snapshot.code->site_by_pc, pc, arena_copy(snapshot_arena(vm), &site, sizeof site));
    }
}

struct vm *constructed_vm(const struct arch *arch, int release) {
    static const struct target_backend backend = {.load_page = load_page};
    memset(memory, 0, sizeof memory);
    struct vm *vm = vm_new();
    vm->runtime.release = release;
    vm->warnings = ARENA_NEW(snapshot_arena(vm), struct warnings);
    vm->target = ARENA_NEW(snapshot_arena(vm), struct target);
    vm->target->arch = arch;
    vm->target->backend = &backend;
    vm->runtime.has.mirror_in_frames = release > 8;
    vm->runtime.layout.entries[VM_ANCHOR_LAST_JAVA_SP] = (struct layout_entry){ANCHOR_SP, .width = 8};
    vm->runtime.layout.entries[VM_ANCHOR_LAST_JAVA_PC] = (struct layout_entry){ANCHOR_PC, .width = 8};
    vm->runtime.layout.entries[VM_ANCHOR_LAST_JAVA_FP] = (struct layout_entry){ANCHOR_FP, .width = 8};
    vm->runtime.layout.entries[VM_CALL_WRAPPER_ANCHOR] = (struct layout_entry){WRAPPER_ANCHOR, .width = 8};
    vm->runtime.layout.entries[VM_THREAD_CONT_ENTRY] = (struct layout_entry){.width = 8};
    cpu_choose(vm);
    vm->snapshot.code = memory_allocate(1, sizeof *vm->snapshot.code);
    *vm->snapshot.code = (struct code_cache){.interpreter = code_of(INTERPRETER),
                                             .interpreter_end = code_of(INTERPRETER) + BLOB_BYTES,
                                             .entry_return = return_into(CALL_STUB),
                                             .interpreter_site = {.kind = CODE_INTERPRETER, .is_exact = true},
                                             .continuation_entry = &blobs[ENTER_SPECIAL]};
    add_blob(vm, OUTER, CODE_COMPILED, "outer", COMPILED_FRAME_BYTES);
    add_blob(vm, INNER, CODE_COMPILED, "inner", COMPILED_FRAME_BYTES);
    add_blob(vm, CALL_STUB, CODE_ENTRY, "entry", 0);
    add_blob(vm, UPCALL_STUB, CODE_UPCALL, "upcall", 0);
    add_blob(vm, RETURN_BARRIER, CODE_STUB, "StubRoutines", 0);
    add_blob(vm, ENTER_SPECIAL, CODE_CONTINUATION_ENTRY, "enterSpecial", LARGE_FRAME_BYTES);
    return vm;
}

void constructed_vm_close(struct vm *vm) {
    warnings_free(vm->warnings);
    vm_close(vm);
}

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker's --wrap asks for these names
__typeof__(code_cache_holds) __wrap_code_cache_holds;
__typeof__(blob_at) __wrap_blob_at;
__typeof__(method_at) __wrap_method_at;
__typeof__(location_in_method) __wrap_location_in_method;
__typeof__(unexported_upcall_anchor_offset) __wrap_unexported_upcall_anchor_offset;
__typeof__(object_klass) __wrap_object_klass;
__typeof__(klass_field) __wrap_klass_field;
__typeof__(object_get) __wrap_object_get;
__typeof__(object_get_as) __wrap_object_get_as;

bool __wrap_code_cache_holds(UNUSED const struct vm *vm, uint64_t pc) {
    return pc >= CODE_LOW && pc < code_of(PIECES);
}

const struct blob *__wrap_blob_at(struct vm *vm, uint64_t pc) {
    return __wrap_code_cache_holds(vm, pc) ? &blobs[(pc - CODE_LOW) / BLOB_BYTES] : NULL;
}

const struct method *__wrap_method_at(UNUSED struct vm *vm, uint64_t address) {
    return address == method_of(OUTER)   ? &methods[OUTER].method
           : address == method_of(INNER) ? &methods[INNER].method
                                         : NULL;
}

const struct location *__wrap_location_in_method(struct vm *vm, const struct method *method, int64_t bci) {
    struct location location = {.method = method, .bci = (int)bci};
    return bci >= 0 && bci < method->code_size ? arena_copy(snapshot_arena(vm), &location, sizeof location) : NULL;
}

uint64_t __wrap_unexported_upcall_anchor_offset(UNUSED struct vm *vm, UNUSED uint64_t stub) {
    return UPCALL_ANCHOR;
}

struct klass *__wrap_object_klass(UNUSED struct vm *vm, uint64_t object) {
    return object ? &holder.klass : NULL;
}

const struct java_field *__wrap_klass_field(UNUSED struct vm *vm, UNUSED struct klass *klass, UNUSED const char *name) {
    static const struct java_field field;
    return &field;
}

uint64_t __wrap_object_get(UNUSED struct vm *vm, UNUSED uint64_t object, const char *field) {
    return strstr(field, "Thread.cont") ? CONTINUATION : strstr(field, "Continuation.tail") ? CHUNK : 0;
}

uint64_t __wrap_object_get_as(UNUSED struct vm *vm, UNUSED uint64_t object, UNUSED struct klass *klass,
                              const char *field) {
    return string_equals(field, "sp") ? chunk_sp : string_equals(field, "flags") ? 0 : chunk_bottom;
}
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
