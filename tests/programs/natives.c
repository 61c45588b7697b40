/* The native methods of Natives.java. */
#include <jni.h>
#include <pthread.h>

static pthread_mutex_t mutexes[8] = {[0 ... 3] = PTHREAD_MUTEX_INITIALIZER,
                                     [4 ... 7] = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP};

static __attribute__((noinline)) void call_run(JNIEnv *env, jobject task) {
    jmethodID run = (*env)->GetMethodID(env, (*env)->GetObjectClass(env, task), "run", "()V");
    (*env)->CallVoidMethod(env, task, run);
    (*env)->ExceptionCheck(env);
}

JNIEXPORT void JNICALL Java_Natives_callBack(JNIEnv *env, jclass type, jobject task) {
    (void)type;
    call_run(env, task);
    (*env)->ExceptionCheck(env);
}

JNIEXPORT void JNICALL Java_Natives_callBackSynchronized(JNIEnv *env, jobject self, jobject task) {
    (void)self;
    call_run(env, task);
}

JNIEXPORT void JNICALL Java_Natives_callBackHolding(JNIEnv *env, jclass type, jobject lock, jobject task) {
    (void)type;
    (*env)->MonitorEnter(env, lock);
    call_run(env, task);
    (*env)->MonitorExit(env, lock);
}

JNIEXPORT void JNICALL Java_Natives_lockMutex(JNIEnv *env, jclass type, jint index) {
    (void)env;
    (void)type;
    pthread_mutex_lock(&mutexes[index]);
}

JNIEXPORT void JNICALL Java_Natives_callBackInMutex(JNIEnv *env, jclass type, jint index, jobject task) {
    (void)type;
    pthread_mutex_lock(&mutexes[index]);
    call_run(env, task);
    pthread_mutex_unlock(&mutexes[index]);
}

JNIEXPORT jint JNICALL Java_Natives_twice(JNIEnv *env, jclass type, jint value) {
    (void)env;
    (void)type;
    return (jint)(2u * (unsigned)value);
}

JNIEXPORT void JNICALL Java_Natives_keepGlobally(JNIEnv *env, jclass type, jobject object) {
    (void)type;
    (*env)->NewGlobalRef(env, object);
}
