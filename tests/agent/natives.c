/* The native methods of the debugged test programs. */
#include <dlfcn.h>
#include <jvmti.h>
#include <stdint.h>
#include <string.h>
#include <unistd.h>

JNIEXPORT jint JNICALL Java_Natives_bump(JNIEnv *env, jclass natives, jobject shape) {
    (void)natives;
    if (!shape)
        return 0;
    jclass type = (*env)->GetObjectClass(env, shape);
    jfieldID size = (*env)->GetFieldID(env, type, "size", "I");
    jfieldID total = (*env)->GetStaticFieldID(env, type, "total", "J");
    jint bumped = (*env)->GetIntField(env, shape, size) + 1;
    (*env)->SetIntField(env, shape, size, bumped);
    (*env)->SetStaticLongField(env, type, total, (*env)->GetStaticLongField(env, type, total) + bumped);
    return bumped;
}

JNIEXPORT void JNICALL Java_Natives_call(JNIEnv *env, jclass natives, jobject task) {
    (void)natives;
    if (task)
        (*env)->CallVoidMethod(env, task, (*env)->GetMethodID(env, (*env)->GetObjectClass(env, task), "run", "()V"));
    (*env)->ExceptionCheck(env);
}

/* As a mocking or monitoring agent does. */
static jvmtiEnv *become_agent(JNIEnv *env) {
    JavaVM *vm;
    jvmtiEnv *jvmti;
    if ((*env)->GetJavaVM(env, &vm) || (*vm)->GetEnv(vm, (void **)&jvmti, JVMTI_VERSION_1_2))
        return NULL;
    (*jvmti)->AddCapabilities(jvmti, &(jvmtiCapabilities){.can_retransform_classes = 1, .can_redefine_classes = 1});
    return jvmti;
}

JNIEXPORT jint JNICALL Java_Natives_retransform(JNIEnv *env, jclass natives, jclass type) {
    (void)natives;
    jvmtiEnv *jvmti = become_agent(env);
    return jvmti ? (jint)(*jvmti)->RetransformClasses(jvmti, 1, &type) : -1;
}

JNIEXPORT jint JNICALL Java_Natives_redefine(JNIEnv *env, jclass natives, jclass type, jbyteArray array) {
    (void)natives;
    jvmtiEnv *jvmti = become_agent(env);
    jbyte *bytes = (*env)->GetByteArrayElements(env, array, NULL);
    jvmtiClassDefinition definition = {type, (*env)->GetArrayLength(env, array), (const unsigned char *)bytes};
    jint error = jvmti ? (jint)(*jvmti)->RedefineClasses(jvmti, 1, &definition) : -1;
    (*env)->ReleaseByteArrayElements(env, array, bytes, JNI_ABORT);
    return error;
}

JNIEXPORT void JNICALL Java_Natives_linger(JNIEnv *env, jclass natives) {
    (void)env;
    (void)natives;
    for (;;)
        pause();
}

static uint64_t exported(const char *name) {
    return *(const uint64_t *)dlsym(RTLD_DEFAULT, name);
}

/* Loaded as an agent, it makes the JVM's table of layouts lie, as that of an unknown release might. */
JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *vm, char *options, void *reserved) {
    (void)vm, (void)options, (void)reserved;
    for (uint64_t entry = exported("gHotSpotVMStructs");; entry += exported("gHotSpotVMStructEntryArrayStride")) {
        const char *field = *(const char **)(entry + exported("gHotSpotVMStructEntryFieldNameOffset"));
        if (!field)
            return JNI_ERR;
        if (!strcmp(field, "_last_Java_fp")) {
            *(uint64_t *)(entry + exported("gHotSpotVMStructEntryOffsetOffset")) = 0;
            return JNI_OK;
        }
    }
}
