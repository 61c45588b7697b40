#include "agent/commands/dispatch.h"

#include "agent/commands/command.h"
#include "agent/gate/gate.h"
#include "agent/state/death.h"
#include "base/map.h"

static const struct command_entry *find_entry(enum jdwp_command command) {
    static const struct command_entry *const tables[] = {
        virtual_machine_commands, type_commands,       method_commands, field_commands, object_commands,
        array_commands,           thread_commands,     frame_commands,  heap_commands,  request_commands,
        hot_swap_commands,        stack_group_commands};
    static struct map by_command;
    if (!by_command.count)
        for (size_t i = 0; i < COUNT_OF(tables); i++)
            for (const struct command_entry *entry = tables[i]; entry->run; entry++)
                map_put(&by_command, entry->command, (void *)entry);
    return map_get(&by_command, command);
}

static enum jdwp_error run(const struct command_entry *entry, struct command *command) {
    if (entry->subject)
        CHECK(command_read(command, entry->subject, &command->subject));
    if (entry->place == OUTSIDE_GATE)
        return entry->run(command);
    gate_lock_exempt(command->env);
    enum jdwp_error error = entry->run(command);
    gate_unlock(command->env);
    return error;
}

static enum jdwp_error execute(JNIEnv *env, struct jdwp_call *call) {
    const struct command_entry *entry = find_entry(call->command);
    if (death_refuses_commands())
        return JDWP_ERROR_VM_DEAD;
    if (!entry)
        return JDWP_ERROR_NOT_IMPLEMENTED;
    if (JNI(PushLocalFrame, LOCAL_FRAME_CAPACITY)) {
        jvm_clear_exception(env);
        return JDWP_ERROR_OUT_OF_MEMORY;
    }
    enum jdwp_error error = run(entry, &(struct command){.env = env, .call = call, .in = &call->in, .out = call->out});
    if (jvm_clear_exception(env) && !error)
        error = JDWP_ERROR_INTERNAL;
    JNI(PopLocalFrame, NULL);
    return error;
}

static const char *name_of(enum jdwp_command command) {
    const char *name = jdwp_command_name(command);
    return name ? name : "unknown";
}

enum jdwp_error dispatch_command(void *context, struct jdwp_call *call) {
    LOG("command %u: %s (%d, %d)", call->id, name_of(call->command), call->command >> 8, call->command & 0xff);
    enum jdwp_error error = execute(context, call);
    if (error || call->in.failed)
        LOG("command %u failed: %s", call->id, call->in.failed ? "it is too short" : jdwp_error_name(error));
    return error;
}
