#include "agent/fast/jni_fields.h"

#include "agent/delivery/report.h"
#include "agent/events/filters.h"
#include "agent/gate/gate.h"
#include "agent/jvm/typed_calls.h"

static jniNativeInterface *original;
static _Atomic(uint64_t) watched;

/* The VM posts the plain event for JNI too, if any request has it on for this field. */
static bool is_left_to_hooks(JNIEnv *env, enum jdwp_event_kind kind, jclass type, jfieldID field) {
    bool is_planned = false;
    VECTOR_EACH (request, requests_of_kind(kind)) {
        const struct filter *filter = request_filter(*request, JDWP_MODIFIER_FIELD_ONLY);
        if (filter->field != field || !JNI(IsAssignableFrom, type, filter->object))
            continue;
        if ((*request)->is_plain)
            return false;
        is_planned = true;
    }
    return is_planned;
}

static void report(JNIEnv *env, enum jdwp_event_kind kind, jobject object, jclass type, jfieldID field, char letter,
                   jvalue value) {
    if (gate_is_inside() || gate_is_exempt() || (!object && !type) || !gate_enter(env))
        return;
    struct event event = {.env = env, .object = object, .field = field, .letter = letter, .value = value};
    bool has_frame = !JNI(PushLocalFrame, 64);
    event.field_owner = type ? type : JNI(GetObjectClass, object);
    bool is_wanted = is_left_to_hooks(env, kind, event.field_owner, field) && !JVMTI(GetCurrentThread, &event.thread) &&
                     !JVMTI(GetFrameLocation, NULL, 0, &event.method, &event.index);
    gate_leave();
    /* The VM's own event puts a native method at 0. */
    event.index = MAX_OF(event.index, 0);
    if (is_wanted && event_begin(&event, false)) {
        event_match_kind(&event, kind);
        if (event_report(&event))
            gate_leave();
    }
    if (has_frame)
        JNI(PopLocalFrame, NULL);
}

#define REPORT(kind, object, type, letter, member, stored)                                                             \
    if (UNLIKELY(watched & jni_fields_bit(field)))                                                                     \
    report(env, JDWP_EVENT_FIELD_##kind, object, type, field, letter, (jvalue){.member = (stored)})

#define X(letter, Type, c_type, member)                                                                                \
    static c_type JNICALL get_##member(JNIEnv *env, jobject object, jfieldID field) {                                  \
        REPORT(ACCESS, object, NULL, letter, j, 0);                                                                    \
        return original->Get##Type##Field(env, object, field);                                                         \
    }                                                                                                                  \
    static c_type JNICALL get_static_##member(JNIEnv *env, jclass type, jfieldID field) {                              \
        REPORT(ACCESS, NULL, type, letter, j, 0);                                                                      \
        return original->GetStatic##Type##Field(env, type, field);                                                     \
    }                                                                                                                  \
    static void JNICALL set_##member(JNIEnv *env, jobject object, jfieldID field, c_type value) {                      \
        REPORT(MODIFICATION, object, NULL, letter, member, value);                                                     \
        original->Set##Type##Field(env, object, field, value);                                                         \
    }                                                                                                                  \
    static void JNICALL set_static_##member(JNIEnv *env, jclass type, jfieldID field, c_type value) {                  \
        REPORT(MODIFICATION, NULL, type, letter, member, value);                                                       \
        original->SetStatic##Type##Field(env, type, field, value);                                                     \
    }
VALUE_TYPES(X)
#undef X

static bool install_hooks(void) {
    /* Both are copies that the VM allocated, at its own table's size. */
    JVMTI_OWNED jniNativeInterface *hooked = NULL;
    if ((!original && JVMTI(GetJNIFunctionTable, &original)) || JVMTI(GetJNIFunctionTable, &hooked))
        return false;
#define X(letter, Type, c_type, member)                                                                                \
    hooked->Get##Type##Field = get_##member;                                                                           \
    hooked->GetStatic##Type##Field = get_static_##member;                                                              \
    hooked->Set##Type##Field = set_##member;                                                                           \
    hooked->SetStatic##Type##Field = set_static_##member;
    VALUE_TYPES(X)
#undef X
    return !JVMTI(SetJNIFunctionTable, hooked);
}

bool jni_fields_watch(jfieldID field) {
    GATE_ASSERT_LOCKED();
    static bool is_installed;
    is_installed = is_installed || install_hooks();
    watched |= jni_fields_bit(field);
    return is_installed;
}

void jni_fields_keep_only(uint64_t bits) {
    watched &= bits;
}
