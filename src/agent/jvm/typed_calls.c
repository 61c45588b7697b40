#include "agent/jvm/typed_calls.h"

jvalue typed_get_field(JNIEnv *env, jobject object, struct field field, char letter) {
    jvalue value = {.j = 0};
    switch (typed_kind(letter)) {
#define X(letter, Type, c_type, member)                                                                                \
    case letter:                                                                                                       \
        value.member = field.is_static ? JNI(GetStatic##Type##Field, field.owner, field.id)                            \
                                       : JNI(Get##Type##Field, object, field.id);                                      \
        break;
        VALUE_TYPES(X)
#undef X
    }
    return value;
}

void typed_set_field(JNIEnv *env, jobject object, struct field field, char letter, jvalue value) {
    switch (typed_kind(letter)) {
#define X(letter, Type, c_type, member)                                                                                \
    case letter:                                                                                                       \
        if (field.is_static)                                                                                           \
            JNI(SetStatic##Type##Field, field.owner, field.id, value.member);                                          \
        else                                                                                                           \
            JNI(Set##Type##Field, object, field.id, value.member);                                                     \
        break;
        VALUE_TYPES(X)
#undef X
    }
}

void typed_get_elements(JNIEnv *env, jarray array, char letter, jint first, jint count, void *elements) {
    switch (letter) {
#define X(letter, Type, c_type, member)                                                                                \
    case letter:                                                                                                       \
        JNI(Get##Type##ArrayRegion, array, first, count, elements);                                                    \
        break;
        PRIMITIVE_TYPES(X)
#undef X
    }
}

void typed_set_elements(JNIEnv *env, jarray array, char letter, jint first, jint count, const void *elements) {
    switch (letter) {
#define X(letter, Type, c_type, member)                                                                                \
    case letter:                                                                                                       \
        JNI(Set##Type##ArrayRegion, array, first, count, elements);                                                    \
        break;
        PRIMITIVE_TYPES(X)
#undef X
    }
}

jarray typed_new_array(JNIEnv *env, jclass array_type, char letter, jint length) {
    jarray array = NULL;
    switch (letter) {
#define X(letter, Type, c_type, member)                                                                                \
    case letter:                                                                                                       \
        array = JNI(New##Type##Array, length);                                                                         \
        break;
        PRIMITIVE_TYPES(X)
#undef X
    default: {
        jclass element = members_component_type(env, array_type);
        array = element ? JNI(NewObjectArray, length, element, NULL) : NULL;
    }
    }
    return jvm_clear_exception(env) ? NULL : array;
}

char typed_slot_kind(int letter) {
    return (char)(letter && strchr("ZBCS", letter) ? 'I' : typed_kind(letter));
}

jvmtiError typed_get_local(jthread thread, jint depth, jint slot, char letter, jvalue *value) {
    switch (typed_slot_kind(letter)) {
    case 'L':
        return JVMTI(GetLocalObject, thread, depth, slot, &value->l);
    case 'I':
        return JVMTI(GetLocalInt, thread, depth, slot, &value->i);
    case 'J':
        return JVMTI(GetLocalLong, thread, depth, slot, &value->j);
    case 'F':
        return JVMTI(GetLocalFloat, thread, depth, slot, &value->f);
    case 'D':
        return JVMTI(GetLocalDouble, thread, depth, slot, &value->d);
    default:
        return JVMTI_ERROR_TYPE_MISMATCH;
    }
}

jvmtiError typed_set_local(jthread thread, jint depth, jint slot, char letter, jvalue value) {
    switch (typed_slot_kind(letter)) {
    case 'L':
        return JVMTI(SetLocalObject, thread, depth, slot, value.l);
    case 'I':
        return JVMTI(SetLocalInt, thread, depth, slot, value.i);
    case 'J':
        return JVMTI(SetLocalLong, thread, depth, slot, value.j);
    case 'F':
        return JVMTI(SetLocalFloat, thread, depth, slot, value.f);
    case 'D':
        return JVMTI(SetLocalDouble, thread, depth, slot, value.d);
    default:
        return JVMTI_ERROR_TYPE_MISMATCH;
    }
}

jvalue typed_call(JNIEnv *env, const struct java_call *call) {
    jvalue result = {.j = 0};
    if (call->constructs)
        return (jvalue){.l = JNI(NewObjectA, call->type, call->method, call->arguments)};
#define CALL(Type)                                                                                                     \
    (!call->receiver ? JNI(CallStatic##Type##MethodA, call->type, call->method, call->arguments)                       \
     : call->is_nonvirtual                                                                                             \
         ? JNI(CallNonvirtual##Type##MethodA, call->receiver, call->type, call->method, call->arguments)               \
         : JNI(Call##Type##MethodA, call->receiver, call->method, call->arguments))
    switch (typed_kind(call->result_letter)) {
#define X(letter, Type, c_type, member)                                                                                \
    case letter:                                                                                                       \
        result.member = CALL(Type);                                                                                    \
        break;
        VALUE_TYPES(X)
#undef X
    default:
        CALL(Void);
    }
#undef CALL
    return result;
}
