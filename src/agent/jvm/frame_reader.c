#include "agent/jvm/frame_reader.h"

#include "agent/jvm/typed_calls.h"
#include "classfile/descriptor.h"

#include <dlfcn.h>
#include <stdatomic.h>
#include <stdio.h>

enum {
    /* In words from the frame pointer, on x86-64. JDK 8 has no slot for the mirror, so its later slots lie one nearer.
     */
    RETURN_ADDRESS_SLOT = 1,
    METHOD_SLOT = -3,
    LOCALS_SLOT = -7,
    MONITOR_TOP_SLOT = -9,
    /* Newer VMs store word offsets from the frame pointer where older ones store addresses, and no frame is larger. */
    FRAME_WORD_LIMIT = 1 << 18,
};

static atomic_bool is_trusted;
static ptrdiff_t sp_from_env, fp_from_env;
/* A bit for each letter whose values have been compared with JVMTI's. */
static atomic_uint compared_letters;

static uint64_t exported_word(void *library, const char *suffix) {
    char name[64];
    snprintf(name, sizeof name, "gHotSpotVMStruct%s", suffix);
    const uint64_t *word = dlsym(library, name);
    return word ? *word : UINT64_MAX;
}

/* From the table that HotSpot exports for tools; -1 if it is not there. */
static ptrdiff_t field_offset(void *library, const char *type, const char *field) {
    uint64_t entry = exported_word(library, "s"), stride = exported_word(library, "EntryArrayStride");
    uint64_t type_at = exported_word(library, "EntryTypeNameOffset");
    uint64_t field_at = exported_word(library, "EntryFieldNameOffset");
    uint64_t offset_at = exported_word(library, "EntryOffsetOffset");
    if (!entry || (int64_t)(entry | stride | type_at | field_at | offset_at) < 0)
        return -1;
    for (const char *name; (name = *(const char **)(entry + type_at)); entry += stride)
        if (!strcmp(name, type) && !strcmp(*(const char **)(entry + field_at), field))
            return *(const ptrdiff_t *)(entry + offset_at);
    return -1;
}

void frame_reader_open(JNIEnv *env, jthread thread) {
#ifdef __x86_64__
    bool knows_frames = true;
#else
    bool knows_frames = false;
#endif
    Dl_info where;
    void *library = dladdr(*jvm.jvmti, &where) ? dlopen(where.dli_fname, RTLD_LAZY | RTLD_NOLOAD) : NULL;
    if (!library)
        return;
    ptrdiff_t anchor = field_offset(library, "JavaThread", "_anchor");
    ptrdiff_t sp = field_offset(library, "JavaFrameAnchor", "_last_Java_sp");
    ptrdiff_t fp = field_offset(library, "JavaFrameAnchor", "_last_Java_fp");
    dlclose(library);
    /* Thread.eetop is the JavaThread, and the JNIEnv lies inside that. */
    jfieldID eetop = JNI(GetFieldID, jvm.thread_class, "eetop", "J");
    if (jvm_clear_exception(env) || !knows_frames || (anchor | sp | fp) < 0)
        return;
    ptrdiff_t env_offset = (intptr_t)env - JNI(GetLongField, thread, eetop);
    sp_from_env = anchor + sp - env_offset;
    fp_from_env = anchor + fp - env_offset;
    is_trusted = env_offset > 0 && env_offset < 1 << 16;
    LOG("frames are read %s", is_trusted ? "directly" : "through JVMTI");
}

bool frame_reader_is_trusted(void) {
    return is_trusted;
}

static jvalue read_slot(JNIEnv *env, const intptr_t *slot, char letter) {
    if (typed_kind(letter) != 'L')
        return (jvalue){.j = descriptor_slots(letter) == 2 ? *slot : (uint32_t)*slot};
    /* The collector keeps the slot up to date, so its address is as good as a handle. */
    return (jvalue){.l = *slot ? JNI(NewLocalRef, (jobject)slot) : NULL};
}

jvalue frame_reader_operand(JNIEnv *env, struct top_frame frame, int above, char letter) {
    return read_slot(env, frame.operands + above, letter);
}

jvalue frame_reader_local(JNIEnv *env, struct top_frame frame, int slot, char letter) {
    return read_slot(env, frame.locals - slot - (descriptor_slots(letter) - 1), letter);
}

bool frame_reader_is_null(struct top_frame frame, int slot) {
    return !frame.locals[-slot];
}

static bool local_agrees(JNIEnv *env, struct top_frame frame, int slot, char letter) {
    letter = typed_slot_kind(letter);
    unsigned bit = 1U << (letter - 'A');
    if (compared_letters & bit)
        return true;
    compared_letters |= bit;
    jvalue told = {.j = 0};
    jvmtiError error = typed_get_local(NULL, 0, slot, letter, &told);
    /* JVMTI gives null for a reference that is dead. */
    if (error || (letter == 'L' && !told.l))
        return true;
    jvalue read = frame_reader_local(env, frame, slot, letter);
    return letter == 'L' ? JNI(IsSameObject, read.l, told.l) : read.j == told.j;
}

/* The first parameter of each type that comes by is compared with what JVMTI says. */
static bool parameters_agree(JNIEnv *env, struct top_frame frame, jmethodID method) {
    static _Atomic(jmethodID) last_method;
    JVMTI_OWNED char *descriptor = NULL;
    if (last_method == method || JVMTI(GetMethodName, method, NULL, &descriptor, NULL))
        return true;
    last_method = method;
    int slot = !(members_method_modifiers(method) & ACC_STATIC);
    bool agree = true;
    for (const char *next = descriptor + 1; *next != ')'; next += descriptor_length(next)) {
        agree = agree && local_agrees(env, frame, slot, *next);
        slot += descriptor_slots(*next);
    }
    return agree && (members_method_modifiers(method) & ACC_STATIC || local_agrees(env, frame, 0, 'L'));
}

static const intptr_t *address_in(const intptr_t *fp, int slot) {
    intptr_t word = fp[slot + (jvm.release < 9)];
    return word > -FRAME_WORD_LIMIT && word < FRAME_WORD_LIMIT ? fp + word : (const intptr_t *)word;
}

/* A frame that was running then keeps the old Method, while the id of one that has not changed moves to the new. */
static bool has_been_redefined(JNIEnv *env, jmethodID method) {
    jclass class;
    jfieldID count = JNI(GetFieldID, jvm.class_class, "classRedefinedCount", "I");
    return !jvm_clear_exception(env) && !JVMTI(GetMethodDeclaringClass, method, &class) &&
           JNI(GetIntField, class, count);
}

/* Each value is bounded by those before it, so nothing off the stack is read. */
static bool find_frame(JNIEnv *env, jmethodID method, struct top_frame *frame) {
    const intptr_t *sp = *(const intptr_t **)((char *)env + sp_from_env);
    const intptr_t *fp = *(const intptr_t **)((char *)env + fp_from_env);
    const intptr_t *here = __builtin_frame_address(0);
    if (sp <= here || sp - here > FRAME_WORD_LIMIT || fp + MONITOR_TOP_SLOT + 1 < sp || fp - sp > FRAME_WORD_LIMIT)
        return false;
    /* Up to JDK 25 a method id points at the Method's address. */
    if (jvm.release <= 25 && fp[METHOD_SLOT] != *(const intptr_t *)method && !has_been_redefined(env, method))
        return false;
    const intptr_t *operands_end = address_in(fp, MONITOR_TOP_SLOT);
    *frame = (struct top_frame){sp, address_in(fp, LOCALS_SLOT)};
    return operands_end >= sp && operands_end < fp && frame->locals > fp && frame->locals - fp < FRAME_WORD_LIMIT;
}

struct top_frame frame_reader_top(JNIEnv *env, jmethodID method) {
    struct top_frame frame;
    if (is_trusted && find_frame(env, method, &frame) && parameters_agree(env, frame, method))
        return frame;
    if (atomic_exchange(&is_trusted, false))
        jvm_warn("jloupe: this JVM's frames are not laid out as expected; some requests will run slower");
    return (struct top_frame){0};
}

uintptr_t frame_reader_return_address(JNIEnv *its_env, struct code_bounds interpreter, size_t count) {
    if (!is_trusted)
        return 0;
    const uintptr_t *sp = *(const uintptr_t **)((char *)its_env + sp_from_env);
    const uintptr_t *fp = *(const uintptr_t **)((char *)its_env + fp_from_env);
    uintptr_t pc = sp ? sp[-1] : 0;
    while (count--) {
        /* Only the interpreter keeps a frame pointer. */
        if (pc < interpreter.start || pc >= interpreter.end || fp < sp || fp - sp > FRAME_WORD_LIMIT)
            return 0;
        pc = fp[RETURN_ADDRESS_SLOT];
        sp = fp + RETURN_ADDRESS_SLOT + 1;
        fp = (const uintptr_t *)*fp;
    }
    return pc;
}
