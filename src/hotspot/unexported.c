#include "hotspot/unexported.h"

#include "hotspot/vm.h"

void unexported_resolve(struct vm *vm, struct unexported *out) {
    /* JDK 20 made compressed streams free of zero bytes, and changed no table with it. */
    out->stream_bias = vm->release >= 20;
    /* JDK 22 began to scalar-replace merged allocations, and gave each object record a flag for it. */
    out->objects_have_root_flag = vm->release >= 22;
    /* JDK 9 keeps the class of a running method alive through a new frame slot. */
    out->frames_hold_mirror = vm->release >= 9;
    /* In 8 the state is the int before the exported _interrupted. */
    out->os_thread_state = vm_has(vm, "OSThread::_state") ? vm_offset(vm, "OSThread::_state")
                                                          : vm_offset(vm, "OSThread::_interrupted") - 4;
}

uint64_t unexported_upcall_anchor_offset(struct vm *vm, uint64_t stub) {
    if (vm_has(vm, "UpcallStub::_frame_data_offset"))
        return target_number(vm->target, stub + vm_offset(vm, "UpcallStub::_frame_data_offset"), 4) +
               vm_offset(vm, "UpcallStub::FrameData::jfa");
    /* Before 24 that int is the last field of the stub's header, and the anchor comes first in the frame data. */
    return target_number(vm->target, stub + vm_get(vm, stub, "CodeBlob::_header_size") - 8, 4);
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
