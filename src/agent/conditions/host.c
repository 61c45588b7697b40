/* A handle is a JNI reference, valid until the host is closed. */
#include "agent/conditions/host.h"

#include "agent/conditions/calls.h"
#include "agent/conditions/hazards.h"
#include "agent/jvm/typed_calls.h"
#include "agent/tables/objects.h"
#include "agent/wire/values.h"
#include "base/text.h"
#include "classfile/descriptor.h"

#include <inttypes.h>

static struct hit_host *self(struct expr_host *host) {
    return (struct hit_host *)host;
}

/* Arithmetic on locals makes no references, and is spared the frame for them. */
static JNIEnv *env_for_references(struct expr_host *host) {
    JNIEnv *env = self(host)->event->env;
    if (!self(host)->has_local_frame)
        self(host)->has_local_frame = !JNI(PushLocalFrame, LOCAL_FRAME_CAPACITY);
    return env;
}

static struct error *check_is_inside(struct expr_host *host) {
    return self(host)->cannot_reenter ? error_new(ERROR_FAILED, "the JVM is ending") : NULL;
}

static jobject reference(uint64_t handle) {
    return (jobject)(uintptr_t)handle;
}

static struct expr_value from_java(char letter, jvalue value) {
    char kind = typed_kind(letter);
    struct expr_value converted = {kind, .integer = value.j};
    if (kind == 'Z' || kind == 'B' || kind == 'C' || kind == 'S' || kind == 'I')
        converted.integer = kind == 'Z'   ? value.z
                            : kind == 'B' ? value.b
                            : kind == 'C' ? value.c
                            : kind == 'S' ? value.s
                                          : value.i;
    return converted;
}

/* The members of both unions start at the lowest byte. */
static jvalue to_java(struct expr_value value) {
    return (jvalue){.j = value.integer};
}

static struct error *refusal(jvmtiError error) {
    return error ? error_new(ERROR_FAILED, "the JVM refuses: %s", jdwp_error_name(jvm_to_jdwp_error(error))) : NULL;
}

static struct error *read_local(struct expr_host *host, const struct expr_local *local, struct expr_value *out) {
    struct hit_host *hit = self(host);
    char kind = local ? typed_kind(*local->signature) : 'L';
    int slot = local ? (int)local->slot : 0;
    JNIEnv *env = kind == 'L' ? env_for_references(host) : hit->event->env;
    if (!hit->has_sought_frame && hit->event->is_at_breakpoint)
        hit->frame = frame_reader_top(env, hit->event->method);
    hit->has_sought_frame = true;
    /* Compilers other than javac name slots that hold no reference yet, and the collector does not update those. */
    atomic_bool *is_known_reference =
        &hit->scope->is_known_reference[local ? (size_t)(local - host->frame.locals) : host->frame.local_count];
    jvalue value = {.j = 0};
    if (hit->frame.operands && (kind != 'L' || *is_known_reference || frame_reader_is_null(hit->frame, slot))) {
        value = frame_reader_local(env, hit->frame, slot, kind);
    } else {
        TRY(refusal(typed_get_local(NULL, 0, slot, kind, &value)));
        /* JVMTI copies a value object that is under construction, which the frame reader cannot. */
        if (kind == 'L' && value.l && jvm_has_identity(env, value.l))
            *is_known_reference = true;
    }
    *out = from_java(kind, value);
    return NULL;
}

static struct error *write_local(struct expr_host *host UNUSED, const struct expr_local *local,
                                 struct expr_value value) {
    return refusal(typed_set_local(NULL, 0, (jint)local->slot, *local->signature, to_java(value)));
}

static struct error *find_class(struct expr_host *host, const char *signature, struct expr_class *from,
                                struct expr_class **out) {
    TRY(check_is_inside(host));
    return types_find(env_for_references(host), self(host)->scope->types, signature, from, host->is_passive, out);
}

static struct error *each_class(struct expr_host *host, void (*visit)(void *, const char *), void *context) {
    jint count;
    JVMTI_OWNED jclass *types = NULL;
    env_for_references(host);
    TRY(refusal(JVMTI(GetLoadedClasses, &count, &types)));
    for (jint i = 0; i < count; i++) {
        JVMTI_OWNED char *signature = NULL;
        if (!JVMTI(GetClassSignature, types[i], &signature, NULL))
            visit(context, types_copy_name(&host->arena, signature));
    }
    return NULL;
}

static struct error *describe(struct expr_host *host, struct expr_class *class, enum expr_part part) {
    return types_describe(env_for_references(host), self(host)->scope->types, class, part);
}

/* A breakpoint in a static initializer sees the fields as that does. */
static struct error *is_initialized(struct expr_host *host, struct expr_class *class, bool *out) {
    *out = class == host->frame.class || types_is_initialized(class);
    return NULL;
}

static struct error *mirrored_class(struct expr_host *host, uint64_t mirror, struct expr_class **out) {
    *out = types_of(self(host)->event->env, self(host)->scope->types, reference(mirror));
    return NULL;
}

static struct error *class_of(struct expr_host *host, uint64_t object, struct expr_class **out) {
    JNIEnv *env = env_for_references(host);
    return mirrored_class(host, (uintptr_t)JNI(GetObjectClass, reference(object)), out);
}

static struct error *mirror_of(struct expr_host *host UNUSED, struct expr_class *class, uint64_t *out) {
    *out = class->id;
    return NULL;
}

static struct field field_of(const struct expr_member *member) {
    return (struct field){(jfieldID)(uintptr_t)member->id, types_java_class(member->holder),
                          member->access & ACC_STATIC};
}

static struct error *read_fields(struct expr_host *host, uint64_t object, const struct expr_member *const *fields,
                                 size_t count, struct expr_value *out) {
    JNIEnv *env = env_for_references(host);
    for (size_t i = 0; i < count; i++) {
        char letter = *fields[i]->signature;
        out[i] = from_java(letter, typed_get_field(env, reference(object), field_of(fields[i]), letter));
        /* A flat field is copied to the heap. */
        if (letter == 'L' && jvm.knows_value_objects && jvm_clear_exception(env))
            return error_new(ERROR_FAILED, "the JVM's heap has no room for a copy of %s", fields[i]->name);
    }
    return NULL;
}

static struct error *write_field(struct expr_host *host, uint64_t object, const struct expr_member *field,
                                 struct expr_value value) {
    if (!(field->access & ACC_STATIC) && !jvm_has_identity(self(host)->event->env, reference(object)))
        return error_new(ERROR_FAILED, "a value object cannot change; assign a new one in its place");
    typed_set_field(self(host)->event->env, reference(object), field_of(field), *field->signature, to_java(value));
    return NULL;
}

static struct error *array_length(struct expr_host *host, uint64_t array, int32_t *out) {
    JNIEnv *env = self(host)->event->env;
    *out = JNI(GetArrayLength, reference(array));
    return NULL;
}

static struct error *check_element_access(JNIEnv *env) {
    return jvm_clear_exception(env) ? error_new(ERROR_FAILED, "the array refuses that element") : NULL;
}

static struct error *read_elements(struct expr_host *host, uint64_t array, char kind, int32_t first, int32_t count,
                                   struct expr_value *out) {
    JNIEnv *env = env_for_references(host);
    for (int32_t i = 0; i < count; i++) {
        jvalue value = {.j = 0};
        if (kind == 'L')
            value.l = JNI(GetObjectArrayElement, reference(array), first + i);
        else
            typed_get_elements(env, reference(array), kind, first + i, 1, &value);
        TRY(check_element_access(env));
        out[i] = from_java(kind, value);
    }
    return NULL;
}

static struct error *write_elements(struct expr_host *host, uint64_t array, int32_t first, int32_t count,
                                    const struct expr_value *values) {
    JNIEnv *env = self(host)->event->env;
    for (int32_t i = 0; i < count; i++) {
        jvalue value = to_java(values[i]);
        if (values[i].kind == 'L')
            JNI(SetObjectArrayElement, reference(array), first + i, value.l);
        else
            typed_set_elements(env, reference(array), values[i].kind, first + i, 1, &value);
        TRY(check_element_access(env));
    }
    return NULL;
}

static struct error *read_string(struct expr_host *host, uint64_t string, size_t enough, struct buffer *out) {
    JNIEnv *env = self(host)->event->env;
    jsize length = (jsize)MIN_OF((size_t)JNI(GetStringLength, reference(string)), enough);
    jchar *units = memory_allocate(length + 1, sizeof *units);
    JNI(GetStringRegion, reference(string), 0, length, units);
    JNI(ExceptionCheck); /* Only for -Xcheck:jni: the region is in bounds. */
    text_add_utf16(out, (const uint8_t *)units, length);
    free(units);
    return NULL;
}

static struct error *made(jobject object, uint64_t *out) {
    *out = (uintptr_t)object;
    return object ? NULL : error_new(ERROR_FAILED, "the JVM's heap has no room for that");
}

static struct error *new_string(struct expr_host *host, const char *text, uint64_t *out) {
    JNIEnv *env = env_for_references(host);
    jstring string = JNI(NewStringUTF, jdwp_modified_utf8(&host->arena, text, strlen(text)));
    return made(jvm_clear_exception(env) ? NULL : string, out);
}

static struct error *begin_java(struct expr_host *host, struct condition_call *call) {
    TRY(check_is_inside(host));
    env_for_references(host);
    struct scope *scope = self(host)->scope;
    calls_begin(call, self(host)->event, self(host)->request_id, &scope->is_disabled);
    return NULL;
}

static struct error *end_java(struct expr_host *host, struct condition_call *call) {
    const struct event *event = self(host)->event;
    self(host)->cannot_reenter = !calls_end(call, event);
    if (LIKELY(!call->rescue.has_thrown))
        return check_is_inside(host);
    struct condition_call cleaning;
    TRY(begin_java(host, &cleaning));
    rescue_clean_up(event->env, event->thread, &call->rescue);
    self(host)->cannot_reenter = !calls_end(&cleaning, event);
    return error_new(ERROR_FAILED, "a call has deadlocked, and was ended");
}

static struct error *find_hazard(struct expr_host *host, enum expr_hazard *out) {
    struct hit_host *hit = self(host);
    TRY(check_is_inside(host));
    if (!hit->has_sought_hazard)
        TRY(hazards_of_stack(env_for_references(host), &hit->hazard));
    hit->has_sought_hazard = true;
    *out = hit->scope->is_disabled ? EXPR_BLOCKED_BEFORE : hit->hazard;
    return NULL;
}

static struct expr_prepared_counts *prepared_counts(struct expr_host *host UNUSED) {
    return scope_prepared_counts();
}

static struct error *new_array(struct expr_host *host, struct expr_class *array_class, int32_t length, uint64_t *out) {
    struct condition_call running;
    TRY(begin_java(host, &running));
    jarray array =
        typed_new_array(self(host)->event->env, types_java_class(array_class), array_class->signature[1], length);
    TRY(end_java(host, &running));
    return made(array, out);
}

static struct error *invoke(struct expr_host *host, const struct expr_call *call, struct expr_value *result,
                            uint64_t *thrown) {
    struct condition_call running;
    TRY(check_is_inside(host));
    TRY(hazards_check_monitors(env_for_references(host), host, call));
    TRY(begin_java(host, &running));
    jvalue *arguments = memory_allocate(call->argument_count + 1, sizeof *arguments);
    for (size_t i = 0; i < call->argument_count; i++)
        arguments[i] = to_java(call->arguments[i]);
    struct java_call java = {.type = types_java_class(call->method->holder),
                             .method = (jmethodID)(uintptr_t)call->method->id,
                             .receiver = reference(call->receiver),
                             .constructs = !strcmp(call->method->name, "<init>"),
                             .is_nonvirtual = call->is_nonvirtual,
                             .arguments = arguments};
    java.result_letter = (char)(java.constructs ? 'L' : *descriptor_result(call->method->signature));
    JNIEnv *env = self(host)->event->env;
    *result = from_java(java.result_letter, typed_call(env, &java));
    *thrown = (uintptr_t)JNI(ExceptionOccurred);
    JNI(ExceptionClear);
    free(arguments);
    return end_java(host, &running);
}

static bool is_same_object(struct expr_host *host, uint64_t a, uint64_t b) {
    JNIEnv *env = self(host)->event->env;
    return JNI(IsSameObject, reference(a), reference(b));
}

static void add_identity(struct expr_host *host, uint64_t object, struct buffer *out) {
    buffer_printf(out, "@%" PRIu64, objects_id(self(host)->event->env, reference(object)));
}

static struct error *object_at(struct expr_host *host, uint64_t number, uint64_t *out) {
    *out = (uintptr_t)objects_get(env_for_references(host), number);
    return *out ? NULL
                : error_new(ERROR_NOT_FOUND, "there is no object @%" PRIu64 ", or it has been collected", number);
}

static const struct expr_host_ops ops = {
    .read_local = read_local,
    .find_class = find_class,
    .each_class = each_class,
    .describe = describe,
    .is_initialized = is_initialized,
    .class_of = class_of,
    .mirror_of = mirror_of,
    .mirrored_class = mirrored_class,
    .read_fields = read_fields,
    .array_length = array_length,
    .read_elements = read_elements,
    .read_string = read_string,
    .write_local = write_local,
    .write_field = write_field,
    .write_elements = write_elements,
    .new_string = new_string,
    .new_array = new_array,
    .invoke = invoke,
    .find_hazard = find_hazard,
    .prepared_counts = prepared_counts,
    .is_same_object = is_same_object,
    .add_identity = add_identity,
    .object_at = object_at,
};

void hit_host_open(struct hit_host *host, struct scope *scope, const struct event *event, int32_t request_id) {
    *host = (struct hit_host){.expr = {.ops = &ops, .frame = scope->frame, .is_at_hit = true, .is_passive = true},
                              .scope = scope,
                              .event = event,
                              .request_id = request_id};
}

void hit_host_close(struct hit_host *host) {
    JNIEnv *env = host->event->env;
    if (host->has_local_frame)
        JNI(PopLocalFrame, NULL);
    arena_free(&host->expr.arena);
}
