/*
 * Every fact about HotSpot's layout that its tables do not tell, each with its reason. CPUs add theirs in arch/. They
 * are part of the runtime, and need no pause.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct vm;

enum {
    /* ContinuationEntry is private to the VM. Since virtual threads arrived, these follow the CPU's header. */
    CONTINUATION_ENTRY_PARENT = 0,
    CONTINUATION_ENTRY_CONTINUATION = 8,
    CONTINUATION_ENTRY_FLAGS = 24,
    CONTINUATION_ENTRY_IS_VIRTUAL_THREAD = 1,

    /* Bits of the injected field StackChunk.flags. */
    CHUNK_IS_IN_GC_MODE = 0x08,
    CHUNK_HAS_BITMAP = 0x10,
    CHUNK_IS_PREEMPTED = 0x40,

    /* ObjectWaiter (24+) is not exported. The monitor found here is checked before use. */
    OBJECT_WAITER_MONITOR = 32,

    /* The JavaCallWrapper of an entry frame starts with its thread. Only used to reject a false entry frame. */
    CALL_WRAPPER_THREAD = 0,
    /* Then come the JNI handles of the call that it interrupts. An upcall keeps them after its anchor and its thread.
     */
    CALL_WRAPPER_HANDLES = 8,
    UPCALL_HANDLES_AFTER_ANCHOR = 8,

    /* In 8, the loaders that a ClassLoaderData depends on are in a list of arrays, which follows its own loader. */
    LOADER_DEPENDENCIES_IN_JDK8 = 8,

    /* No field of OopStorage (10+) is exported. Its blocks are in an array that starts with its capacity. */
    OOP_STORAGE_NAME = 0,
    OOP_STORAGE_BLOCKS = 8,
    OOP_BLOCKS_COUNT = 8,
    OOP_BLOCKS_FIRST = 24,

    /* With compressed oops, a free chunk of CMS has an unlocked mark word with one more bit, and its size above that.
     */
    CMS_FREE_CHUNK_MASK = 0x87,
    CMS_FREE_CHUNK_MARK = 0x81,
    CMS_FREE_SIZE_SHIFT = 8,

    /* MutableNUMASpace is not exported. It adds an array of nodes, each of which has its id and then its space. */
    NUMA_NODES_AFTER_SPACE = 0,
    NUMA_NODE_SPACE = 8,

    /* From 28, PSOldGen does not export the size that it can grow to. It follows the pointer to its space. */
    OLD_MAXIMUM_AFTER_SPACE = 8,

    /* The tables of 8 lack InvocationCounter::count_shift. */
    COUNTER_SHIFT_IN_JDK8 = 3,

    /* A FlatArrayKlass adds its kind of layout to an ObjArrayKlass. Of the flat kinds, the last two allow null. */
    FIRST_FLAT_LAYOUT = 2,
    FIRST_NULLABLE_LAYOUT = 4,
    LAST_FLAT_LAYOUT = 5,

    /*
     * A method that takes value objects apart can enlarge its caller's room for arguments. A bit in the byte after its
     * state says so, and the frame then records its true size, less the two words of the link, below that link.
     */
    NMETHOD_FLAGS_AFTER_STATE = 1,
    NMETHOD_MAY_ENLARGE_FRAME = 0x10,
    TRUE_FRAME_SIZE_BELOW_CALLER = 24,
    FRAME_LINK_BYTES = 16,

    /* A code heap's segment map marks free segments so. */
    FREE_SEGMENT = 0xff,

    /* Access flags of the six-slot field records (up to 20). The tables of 8 lack both. */
    FIELD_IS_INJECTED = 0x400,
    FIELD_HAS_GENERIC_SIGNATURE = 0x800,

    /* In 8, InstanceKlass::_misc_flags is the u2 before _minor_version. */
    MISC_FLAGS_BEFORE_MINOR_VERSION = 2,
    MISC_IS_ANONYMOUS = 1 << 3,

    /* Up to 11, the table of flags also lists those that exist only in debug builds, with one of these bits. */
    FLAG_IS_DEBUG_ONLY = 3 << 8,
    FLAG_ORIGIN_MASK = 15,
    FLAG_WAS_ON_COMMAND_LINE = 1 << 17,

    /* The bits of a generational ZGC pointer. */
    Z_REMEMBERED_BITS = 0x30,
    Z_REMAPPED_SHIFT = 12,
    Z_REMAPPED_BITS = 0xf000,
    Z_METADATA_BITS = 0xffff,

    /* StackWatermark is not exported. Its state is the color last applied, above a bit that says it reached every
     * frame. */
    WATERMARK_STATE = 8,
    WATERMARK_THREAD = 32,

    /* ZGeneration is not exported. It is found inside ZHeap by its id and its two pointers back into the heap. */
    Z_GENERATION_ID = 8,
    Z_GENERATION_PAGE_ALLOCATOR = 16,
    Z_GENERATION_PAGE_TABLE = 24,
    Z_GENERATION_FORWARDING_TABLE = 32,
};

/* The tags of values in a compiled frame's debug data. */
enum scope_tag {
    TAG_LOCATION,
    TAG_INT,
    TAG_OOP,
    TAG_LONG,
    TAG_DOUBLE,
    TAG_OBJECT,
    TAG_OBJECT_ID,
    TAG_BOX,
    TAG_MARKER,
    TAG_MERGE,
};

struct unexported {
    uint8_t stream_bias;      /* Added to each byte of a compressed integer. */
    uint64_t os_thread_state; /* An offset in OSThread. */
};

void unexported_resolve(struct vm *vm, struct unexported *out);
/* Where an upcall stub's frame keeps the anchor of the Java frames below it, from its sp. */
uint64_t unexported_upcall_anchor_offset(struct vm *vm, uint64_t stub);
/* Where allocation in a thread's buffer ends, and how many bytes it keeps free after that, before alignment. */
uint64_t unexported_tlab_end(struct vm *vm, uint64_t tlab);
uint64_t unexported_tlab_reserve(struct vm *vm);
/* Of a ClassLoaderData's first block of handles. */
uint64_t unexported_loader_handles_offset(struct vm *vm);
/* Of the link from a JNIHandleBlock to the one that PushLocalFrame has set aside. */
uint64_t unexported_pushed_handles_offset(struct vm *vm);
/* Early updates of 8 number their private opcodes differently. */
bool unexported_knows_opcodes(const struct vm *vm);
/* Gives a private opcode the number that it has in classes/unexported.h. */
uint8_t unexported_renumber_opcode(const struct vm *vm, uint8_t opcode);
/* What the interpreter's private opcodes stand for. Any other is returned as it is. */
uint8_t unexported_standard_opcode(uint8_t opcode);
/* From 17 on, a flag's type is a number in a private enumeration. */
const char *unexported_flag_type(uint64_t number);
/* The tables of 8 and 11 lack the origins. Their numbers have never changed. */
const char *unexported_flag_origin(uint64_t number);
