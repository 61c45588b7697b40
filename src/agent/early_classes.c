#include "agent/early_classes.h"

#include "agent/jvm/jvm.h"
#include "agent/options.h"
#include "base/map.h"
#include "base/text.h"
#include "base/vector.h"
#include "classfile/constant_pool.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdatomic.h>
#include <unistd.h>

struct patch {
    char *name; /* With slashes. */
    char *path;
    struct buffer bytes;
    atomic_bool is_settled; /* Applied, or warned about. */
    struct patch *next_by_name;
};

static jvmtiEnv *hook;
static int log_file = -1;
/* Read at the start and never changed, so the hook needs no lock. */
static struct map patches;
static struct error *patch_error;

static struct patch *find_patch(const char *name, size_t length) {
    struct patch *patch = map_get(&patches, hash_bytes(name, length));
    while (patch && !constant_text_is((struct constant_text){name, length}, patch->name))
        patch = patch->next_by_name;
    return patch;
}

static struct error *read_patch(const char *path) {
    struct patch *patch = memory_allocate(1, sizeof *patch);
    patch->path = memory_copy_string(path);
    const char *relative = path + strlen(options.patch);
    patch->name = memory_copy_string(relative + strspn(relative, "/"));
    size_t length = strlen(patch->name) - strlen(".class");
    patch->name[length] = '\0';
    patch->next_by_name = map_get(&patches, hash_bytes(patch->name, length));
    map_put(&patches, hash_bytes(patch->name, length), patch);

    struct constant_text declared;
    if (!buffer_add_file(&patch->bytes, path))
        return error_from_errno("cannot read the patch %s", path);
    if (patch->bytes.length > INT32_MAX ||
        !class_file_name((const uint8_t *)patch->bytes.data, patch->bytes.length, &declared))
        return error_new(ERROR_CORRUPT, "the patch %s is no class file; compile it again", path);
    if (!constant_text_is(declared, patch->name))
        return error_new(ERROR_USAGE, "the patch %s holds %.*s; move it to that path under %s", path,
                         (int)declared.length, declared.bytes, options.patch);
    return NULL;
}

static int visit_file(const char *path, const struct stat *status UNUSED, int kind, struct FTW *position) {
    size_t length = strlen(path), suffix = strlen(".class");
    if (!position->level && kind != FTW_D)
        patch_error = error_new(ERROR_USAGE, "patch=%s is no folder that can be read", path);
    else if (kind == FTW_F && length > suffix && !strcmp(path + length - suffix, ".class"))
        patch_error = read_patch(path);
    return patch_error != NULL;
}

static void add_dotted(struct buffer *out, const char *name, size_t length) {
    size_t start = out->length;
    text_add_modified_utf8(out, (const uint8_t *)name, length);
    for (size_t i = start; i < out->length; i++)
        if (out->data[i] == '/')
            out->data[i] = '.';
}

static void add_loader(JNIEnv *env, jobject loader, struct buffer *line) {
    JVMTI_OWNED char *signature = NULL;
    jint hash = 0;
    if (!loader || JVMTI_IN(hook, GetClassSignature, JNI(GetObjectClass, loader), &signature, NULL)) {
        buffer_add_string(line, loader ? "\"unknown\"" : "\"bootstrap\"");
        return;
    }
    TOLERATE(JVMTI_IN(hook, GetObjectHashCode, loader, &hash), "0 will do as a hash");
    struct buffer text = {0};
    add_dotted(&text, signature + 1, strlen(signature) - 2);
    buffer_printf(&text, "@%x", hash);
    text_add_json(line, buffer_string(&text));
    buffer_free(&text);
}

/* The one that a jar lists, so that `unzip -v` can tell where a class came from. */
static uint32_t crc32_of(const unsigned char *bytes, size_t size) {
    uint32_t crc = UINT32_MAX;
    for (size_t i = 0; i < size; i++) {
        crc ^= bytes[i];
        for (int bit = 0; bit < 8; bit++)
            crc = crc >> 1 ^ (0xedb88320 & -(crc & 1));
    }
    return ~crc;
}

static void log_class(JNIEnv *env, const char *name, jvmtiPhase phase, jobject loader, const unsigned char *bytes,
                      jint size, const char *notes) {
    struct buffer line = {0};
    buffer_add_string(&line, "{\"name\":");
    text_add_json(&line, name);
    buffer_printf(&line, ",\"phase\":\"%s\",\"loader\":",
                  phase == JVMTI_PHASE_LIVE    ? "live"
                  : phase == JVMTI_PHASE_START ? "start"
                                               : "primordial");
    add_loader(env, loader, &line);
    buffer_printf(&line, ",\"size\":%d,\"crc32\":\"%08x\"%s}\n", size, crc32_of(bytes, size), notes);
    /* One appending write keeps the lines of different threads apart. */
    static atomic_bool has_failed;
    if (write(log_file, line.data, line.length) != (ssize_t)line.length && !atomic_exchange(&has_failed, true))
        jvm_warn("jloupe: classlog=%s is incomplete: %s", options.class_log, strerror(errno ? errno : ENOSPC));
    buffer_free(&line);
}

static bool apply(struct patch *patch, const char *dotted, jint *size, unsigned char **bytes) {
    bool was_settled = atomic_exchange(&patch->is_settled, true);
    if (options_is_system_class(dotted)) {
        if (!was_settled)
            jvm_warn("jloupe: %s was not applied: %s is system code; add debugsystem=y to patch it", patch->path,
                     dotted);
        return false;
    }
    if (JVMTI_IN(hook, Allocate, (jlong)patch->bytes.length, bytes)) {
        jvm_warn("jloupe: %s was not applied: out of memory", patch->path);
        return false;
    }
    memcpy(*bytes, patch->bytes.data, patch->bytes.length);
    *size = (jint)patch->bytes.length;
    return true;
}

static void JNICALL on_class_file(jvmtiEnv *jvmti, JNIEnv *env, jclass redefined, jobject loader, const char *name,
                                  jobject domain UNUSED, jint size, const unsigned char *bytes, jint *new_size,
                                  unsigned char **new_bytes) {
    jvmtiPhase phase = JVMTI_PHASE_DEAD;
    TOLERATE(JVMTI_IN(jvmti, GetPhase, &phase), "it fails only for NULL");
    /* JDK 8 posts the primordial classes unasked. */
    if (phase == JVMTI_PHASE_DEAD || (phase == JVMTI_PHASE_PRIMORDIAL && !options.early))
        return;
    struct constant_text own = {name ? name : "", name ? strlen(name) : 0};
    if (!name)
        class_file_name(bytes, size, &own);
    struct buffer dotted = {0};
    add_dotted(&dotted, own.bytes, own.length);
    /* A hot swap is newer than any patch. */
    struct patch *patch = redefined ? NULL : find_patch(own.bytes, own.length);
    bool is_patched = patch && apply(patch, buffer_string(&dotted), new_size, new_bytes);
    if (log_file >= 0)
        log_class(env, buffer_string(&dotted), phase, loader, bytes, size,
                  is_patched  ? ",\"patched\":true"
                  : redefined ? ",\"redefined\":true"
                              : "");
    buffer_free(&dotted);
}

static void warn_if_missed(jclass type) {
    JVMTI_OWNED char *signature = NULL;
    if (JVMTI_IN(hook, GetClassSignature, type, &signature, NULL) || *signature != 'L')
        return;
    struct patch *patch = find_patch(signature + 1, strlen(signature) - 2);
    if (patch && !atomic_exchange(&patch->is_settled, true))
        jvm_warn("jloupe: %s was not applied: its class loaded without passing the hook%s", patch->path,
                 options.early ? "" : "; add early=y");
}

static void JNICALL on_class_load(jvmtiEnv *jvmti UNUSED, JNIEnv *env UNUSED, jthread thread UNUSED, jclass type) {
    warn_if_missed(type);
}

static void JNICALL on_init(jvmtiEnv *jvmti, JNIEnv *env, jthread thread UNUSED) {
    jint count = 0;
    JVMTI_OWNED jclass *types = NULL;
    if (JNI(PushLocalFrame, LOCAL_FRAME_CAPACITY))
        return;
    TOLERATE(JVMTI_IN(jvmti, SetEventNotificationMode, JVMTI_ENABLE, JVMTI_EVENT_CLASS_LOAD, NULL),
             "only a warning is lost");
    TOLERATE(JVMTI_IN(jvmti, GetLoadedClasses, &count, &types), "only a warning is lost");
    for (jint i = 0; i < count; i++)
        warn_if_missed(types[i]);
    JNI(PopLocalFrame, NULL);
}

struct error *early_classes_open(void) {
    if (!options.class_log && !options.patch)
        return NULL;
    if (options.class_log &&
        (log_file = open(options.class_log, O_WRONLY | O_CREAT | O_TRUNC | O_APPEND | O_CLOEXEC, 0666)) < 0)
        return error_from_errno("cannot write classlog=%s", options.class_log);
    if (options.patch && nftw(options.patch, visit_file, 16, 0))
        return patch_error ? patch_error : error_from_errno("cannot read patch=%s", options.patch);
    hook = jvm_new_environment((jvmtiCapabilities){.can_generate_all_class_hook_events = 1,
                                                   .can_generate_early_class_hook_events = options.early});
    jvmtiEventCallbacks callbacks = {.ClassFileLoadHook = on_class_file, .ClassLoad = on_class_load, .VMInit = on_init};
    if (!hook || JVMTI_IN(hook, SetEventCallbacks, &callbacks, sizeof callbacks) ||
        JVMTI_IN(hook, SetEventNotificationMode, JVMTI_ENABLE, JVMTI_EVENT_CLASS_FILE_LOAD_HOOK, NULL) ||
        (patches.count && JVMTI_IN(hook, SetEventNotificationMode, JVMTI_ENABLE, JVMTI_EVENT_VM_INIT, NULL)))
        return error_new(ERROR_UNSUPPORTED, "this JVM has no class file load hook; leave classlog and patch out");
    return NULL;
}
