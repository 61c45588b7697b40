#include "agent/conditions/scope.h"

#include "agent/jvm/members.h"
#include "classfile/descriptor.h"
#include "classfile/idioms.h"
#include "expr/eval/prepared_counts.h"
#include "expr/expr.h"

static struct expr_prepared_counts prepared_counts;
static bool is_counting;

static void JNICALL on_class_prepare(jvmtiEnv *jvmti UNUSED, JNIEnv *env UNUSED, jthread thread UNUSED, jclass type) {
    JVMTI_OWNED char *signature = NULL;
    struct arena scratch = {0};
    if (!JVMTI(GetClassSignature, type, &signature, NULL))
        expr_prepared_counts_note(&prepared_counts, types_copy_name(&scratch, signature));
    arena_free(&scratch);
}

/* A later environment hears of a class after the first, which has then put it into the index. */
static void count_prepared_classes(void) {
    static jvmtiEnv *listener;
    if (listener || !(listener = jvm_new_environment((jvmtiCapabilities){0})))
        return;
    jvmtiEventCallbacks callbacks = {.ClassPrepare = on_class_prepare};
    is_counting = !JVMTI_IN(listener, SetEventCallbacks, &callbacks, sizeof callbacks) &&
                  !JVMTI_IN(listener, SetEventNotificationMode, JVMTI_ENABLE, JVMTI_EVENT_CLASS_PREPARE, NULL);
}

struct expr_prepared_counts *scope_prepared_counts(void) {
    return is_counting ? &prepared_counts : NULL;
}

static bool add_variables(struct scope *scope, jmethodID method, jlocation index) {
    jint count;
    JVMTI_OWNED jvmtiLocalVariableEntry *variables = NULL;
    if (JVMTI(GetLocalVariableTable, method, &count, &variables))
        return false;
    struct expr_local *locals = arena_allocate(&scope->arena, count, sizeof *locals);
    scope->frame.locals = locals;
    for (jvmtiLocalVariableEntry *variable = variables; count--; variable++) {
        if (index >= variable->start_location && index < variable->start_location + variable->length &&
            strcmp(variable->name, "this") != 0)
            locals[scope->frame.local_count++] =
                (struct expr_local){.name = types_copy_name(&scope->arena, variable->name),
                                    .signature = types_copy_name(&scope->arena, variable->signature),
                                    .slot = variable->slot};
        members_release_variable(variable);
    }
    return true;
}

/* With no names to go by, they are arg0, arg1 and so on, as in the debugger. */
static void add_parameters(struct scope *scope, jmethodID method) {
    JVMTI_OWNED char *descriptor = NULL;
    if (JVMTI(GetMethodName, method, NULL, &descriptor, NULL))
        return;
    struct expr_local *locals = arena_allocate(&scope->arena, strlen(descriptor), sizeof *locals);
    size_t count = 0, slot = scope->frame.has_this;
    for (const char *next = types_copy_name(&scope->arena, descriptor) + 1; *next != ')';
         next += descriptor_length(next)) {
        locals[count] = (struct expr_local){.name = arena_printf(&scope->arena, "arg%zu", count),
                                            .signature = arena_copy_text(&scope->arena, next, descriptor_length(next)),
                                            .slot = slot};
        count++;
        slot += descriptor_slots(*next);
    }
    scope->frame.locals = locals;
    scope->frame.local_count = count;
}

static void study_code(JNIEnv *env, struct scope *scope, jmethodID method, jlocation index) {
    struct expr_frame *frame = &scope->frame;
    JVMTI_OWNED struct bytecode code = members_bytecode(method);
    JVMTI_OWNED char *name = NULL;
    frame->has_nameless_locals = frame->lacks_names && (frame->local_count || bytecode_stores_locals(code));
    if (!frame->class || JVMTI(GetMethodName, method, &name, NULL, NULL) || strcmp(name, "<init>") != 0)
        return;
    struct error *error = types_describe(env, scope->types, frame->class, EXPR_SHAPE);
    frame->lacks_captures =
        !error && (size_t)index < bytecode_capture_prologue(code, expr_count_captures(frame->class)).end;
    error_free(error); /* An expression that names a field gets it again. */
}

void scope_open(JNIEnv *env, struct scope *scope, jmethodID method, jlocation index) {
    jclass type;
    *scope = (struct scope){.types = types_new()};
    struct expr_frame *frame = &scope->frame;
    frame->class = JVMTI(GetMethodDeclaringClass, method, &type) ? NULL : types_of(env, scope->types, type);
    frame->has_this = !(members_method_modifiers(method) & ACC_STATIC);
    frame->lacks_names = !add_variables(scope, method, index);
    if (frame->lacks_names)
        add_parameters(scope, method);
    study_code(env, scope, method, index);
    count_prepared_classes();
    scope->is_known_reference =
        arena_allocate(&scope->arena, frame->local_count + 1, sizeof *scope->is_known_reference);
}

void scope_close(JNIEnv *env, struct scope *scope) {
    types_free(env, scope->types);
    arena_free(&scope->arena);
}
