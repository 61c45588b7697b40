#include "agent/conditions/host.h"

#include "agent/members.h"
#include "classfile/descriptor.h"

static bool add_variables(struct scope *scope, jmethodID method, jlocation index) {
    jint count;
    VM_OWNED jvmtiLocalVariableEntry *variables = NULL;
    if (TI(GetLocalVariableTable, method, &count, &variables))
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
    VM_OWNED char *descriptor = NULL;
    if (TI(GetMethodName, method, NULL, &descriptor, NULL))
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

void scope_open(JNIEnv *env, struct scope *scope, jmethodID method, jlocation index) {
    jclass type;
    *scope = (struct scope){.types = types_new()};
    struct expr_frame *frame = &scope->frame;
    frame->class = TI(GetMethodDeclaringClass, method, &type) ? NULL : types_of(env, scope->types, type);
    frame->has_this = !(members_method_modifiers(method) & ACCESS_STATIC);
    frame->lacks_names = !add_variables(scope, method, index);
    if (frame->lacks_names)
        add_parameters(scope, method);
    scope->is_vouched = arena_allocate(&scope->arena, frame->local_count + 1, sizeof *scope->is_vouched);
}

void scope_close(JNIEnv *env, struct scope *scope) {
    types_free(env, scope->types);
    arena_free(&scope->arena);
}
