/* VirtualMachine.RedefineClasses. */
#include "agent/commands/command.h"

#include "agent/fast/plans.h"
#include "agent/fast/step_sites.h"
#include "agent/gate.h"

/* The protocol says that a redefinition clears them. */
static void clear_breakpoints(JNIEnv *env, const struct class_info *class) {
    request_list *breakpoints = requests_of_kind(JDWP_EVENT_BREAKPOINT);
    for (size_t i = breakpoints->count; i--;)
        if (sites_by_key(breakpoints->items[i]->site_keys.items[0])->class == class)
            requests_clear(env, breakpoints->items[i]);
}

static enum jdwp_error read_definition(struct command *command, jvmtiClassDefinition *definition,
                                       struct class_info **class) {
    CHECK(command_read(command, SUBJECT_TYPE, &definition->klass));
    definition->class_byte_count = (jint)jdwp_read_count(command->in, 1);
    definition->class_bytes = jdwp_read_bytes(command->in, definition->class_byte_count);
    CHECK(command_check_read(command));
    *class = classes_of(command->env, definition->klass);
    if (*class && (*class)->is_system)
        vm_warn("jloupe: %s was not redefined: it is system code; add debugsystem=y to allow that", (*class)->name);
    return *class && !(*class)->is_system ? JDWP_ERROR_NONE : JDWP_ERROR_NOT_IMPLEMENTED;
}

static enum jdwp_error redefine_classes(struct command *command) {
    JNIEnv *env = command->env;
    size_t count = jdwp_read_count(command->in, JDWP_ID_SIZE + 4);
    jvmtiClassDefinition *definitions = arena_allocate(command->call->arena, count, sizeof *definitions);
    struct class_info **classes = arena_allocate(command->call->arena, count, sizeof *classes);
    for (size_t i = 0; i < count; i++)
        CHECK(read_definition(command, &definitions[i], &classes[i]));
    if (!count)
        return JDWP_ERROR_NONE;

    gate_take(env);
    for (size_t i = 0; i < count; i++) {
        plans_before_redefinition(env, classes[i], true);
        step_sites_leave_class(classes[i]);
    }
    gate_unlock(env);
    jvmtiError error = TI(RedefineClasses, (jint)count, definitions);
    gate_take(env);
    for (size_t i = 0; i < count; i++) {
        if (!error)
            clear_breakpoints(env, classes[i]);
        plans_after_redefinition(env, classes[i]);
    }
    gate_unlock(env);
    return vm_error(error);
}

const struct command_entry hot_swap_commands[] = {
    {JDWP_VM_REDEFINE_CLASSES, SUBJECT_NONE, OUTSIDE_GATE, redefine_classes},
    {0},
};
