/* Finding the storages of global handles again. From JDK 17 on they are made in one go, so they lie close together. */
#include "base/cstring.h"
#include "hotspot/heap/vm_handles.h"
#include "hotspot/salvage/private.h"

enum {
    /* A block has 64 handles, a bit for each that is in use, and then its storage. */
    OOP_BLOCK_OWNER = OOP_BLOCK_USED + 8,
    NEIGHBOURHOOD = 4 << 20
};

static bool is_storage(struct vm *vm, uint64_t address, const char *name) {
    uint64_t blocks = vm_word(vm, address + OOP_STORAGE_BLOCKS);
    if (vm_word(vm, blocks + OOP_BLOCKS_COUNT))
        return vm_word(vm, vm_word(vm, blocks + OOP_BLOCKS_FIRST) + OOP_BLOCK_OWNER) == address;
    return strstr(name, "Global") || strstr(name, "Weak") || strstr(name, "OopStorage");
}

/* The block of a handle starts less than its size before the handle, and points to its storage. */
static uint64_t storage_of(struct vm *vm, uint64_t handle) {
    for (uint64_t block = handle; handle - block < OOP_BLOCK_USED; block -= 8) {
        uint64_t storage = vm_word(vm, block + OOP_BLOCK_OWNER);
        const char *name = vm_handles_storage_name(vm, storage);
        if (name && is_storage(vm, storage, name))
            return storage;
    }
    return 0;
}

const char *salvage_handles(struct vm *vm) {
    uint64_t known = storage_of(vm, vm_get(vm, vm->salvage->threads.items[0], VM_THREAD_OBJECT));
    if (!vm->runtime.has.storages_made_together || !known)
        return NULL; /* Whatever needs the roots says which it had to skip. */
    word_list storages = {0};
    uint64_t of_jni = 0;
    VECTOR_PUSH(&storages, 0);
    for (uint64_t address = LESS_BY(known, NEIGHBOURHOOD); address < known + NEIGHBOURHOOD; address += 8) {
        const char *name = vm_handles_storage_name(vm, address);
        if (!name || !is_storage(vm, address, name))
            continue;
        VECTOR_PUSH(&storages, address);
        of_jni = string_equals(name, "JNI Global") ? address : of_jni;
    }
    VECTOR_PUSH(&storages, 0);
    salvage_make_array(vm, &storages); /* Found as the real one is: beside the next variable. */
    if (of_jni)
        salvage_set_static(vm, VM_JNI_GLOBAL_HANDLES, of_jni);
    VECTOR_FREE(&storages);
    return NULL;
}
