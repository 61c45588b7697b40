#include "hotspot/runtime/unexported.h"

#include "classfile/opcodes.h"
#include "hotspot/metadata/class_files/unexported.h"
#include "hotspot/runtime/flags.h"

void unexported_resolve(struct vm *vm, struct unexported *out) {
    out->stream_bias = vm->runtime.has.zero_free_streams;
    /* In 8 the state is the int before the exported _interrupted. */
    out->os_thread_state = vm_has(vm, VM_OS_THREAD_STATE) ? vm_offset(vm, VM_OS_THREAD_STATE)
                                                          : vm_offset(vm, VM_OS_THREAD_INTERRUPTED) - 4;
}

uint64_t unexported_upcall_anchor_offset(struct vm *vm, uint64_t stub) {
    if (vm_has(vm, VM_UPCALL_FRAME_DATA))
        return target_number(vm->target, stub + vm_offset(vm, VM_UPCALL_FRAME_DATA), 4) +
               vm_offset(vm, VM_UPCALL_ANCHOR);
    /* Before 24 that int is the last field of the stub's header, and the anchor comes first in the frame data. */
    return target_number(vm->target, stub + vm_get(vm, stub, VM_BLOB_HEADER_SIZE) - 8, 4);
}

uint64_t unexported_tlab_end(struct vm *vm, uint64_t tlab) {

    return vm_word(vm, tlab + vm_offset(vm, VM_TLAB_END) + (vm->runtime.has.sampled_tlab_end ? 8 : 0));
}

uint64_t unexported_tlab_reserve(struct vm *vm) {
    uint64_t prefetch = vm_has(vm, VM_TLAB_PREFETCH_RESERVE) ? 8 * vm_static(vm, VM_TLAB_PREFETCH_RESERVE) : 0;
    /* There must also be room for the object that fills the rest. */
    uint64_t filler = ALIGN_UP(vm->runtime.array_length_offset + 4, 8);
    if (vm_has(vm, VM_HEAP_LAB_ALIGNMENT_RESERVE))
        filler = 8 * vm_static(vm, VM_HEAP_LAB_ALIGNMENT_RESERVE);
    else if (vm->runtime.has.smallest_tlab_filler)
        filler = vm_flag_number(vm, XX_OBJECT_ALIGNMENT_IN_BYTES) < 16 ? 16 : 0;
    return MAX_OF(prefetch, filler);
}

uint64_t unexported_loader_handles_offset(struct vm *vm) {
    /* The nearest exported field: it is just before _klasses, or in 8 three words before _next. */
    return vm_has(vm, VM_LOADER_DATA_KLASSES) ? vm_offset(vm, VM_LOADER_DATA_KLASSES) - 8
                                              : vm_offset(vm, VM_LOADER_DATA_NEXT) - 24;
}

uint64_t unexported_pushed_handles_offset(struct vm *vm) {
    return vm_offset(vm, VM_JNI_BLOCK_NEXT) + 16; /* After _next comes _last, and then this. */
}

bool unexported_knows_opcodes(const struct vm *vm) {
    /* HotSpot 25.472 is JDK 8u472. */
    const char *dot = strchr(vm->runtime.version, '.');
    return vm->runtime.has.jdk_numbering || !dot || atoi(dot + 1) >= OLDEST_KNOWN_UPDATE_OF_8;
}

uint8_t unexported_renumber_opcode(const struct vm *vm, uint8_t opcode) {
    return vm->runtime.has.value_classes ? opcode - (opcode >= QUICK_GETFIELD_FLAT) - (opcode >= QUICK_PUTFIELD_FLAT)
                                         : opcode;
}

uint8_t unexported_standard_opcode(uint8_t opcode) {
    switch (opcode) {
    case QUICK_GETFIELD ... QUICK_PUTFIELD - 1:
    case SHARED_GETFIELD:
        return OPCODE_GETFIELD;
    case QUICK_PUTFIELD ... QUICK_ALOAD_0 - 1:
    case SHARED_PUTFIELD:
        return OPCODE_PUTFIELD;
    case QUICK_ALOAD_0 ... QUICK_ILOAD - 1:
    case SHARED_ALOAD_0:
        return OPCODE_ALOAD_0;
    case QUICK_ILOAD ... QUICK_INVOKE_FINAL - 1:
    case SHARED_ILOAD:
        return OPCODE_ILOAD;
    case QUICK_INVOKE_FINAL:
    case QUICK_INVOKE_HANDLE:
        return OPCODE_INVOKEVIRTUAL;
    case QUICK_LINEAR_SWITCH:
    case QUICK_BINARY_SWITCH:
        return OPCODE_LOOKUPSWITCH;
    case QUICK_LDC:
        return OPCODE_LDC;
    case QUICK_LDC_W:
        return OPCODE_LDC_W;
    case QUICK_RETURN:
        return OPCODE_RETURN;
    default:
        return opcode;
    }
}

const char *unexported_flag_type(uint64_t number) {
    static const char *const types[] = {"bool",     "int",    "uint",   "intx",  "uintx",
                                        "uint64_t", "size_t", "double", "ccstr", "ccstrlist"};
    return number < COUNT_OF(types) ? types[number] : NULL;
}

const char *unexported_flag_origin(uint64_t number) {
    static const char *const origins[] = {"default",   "command line", "environment", "config file", "management",
                                          "ergonomic", "attach",       "internal",    "jimage"};
    return number < COUNT_OF(origins) ? origins[number] : "unknown";
}
