#include "debugger/launch/source_programs.h"

#include "debugger/breakpoints.h"
#include "debugger/host/host.h"
#include "debugger/inspection/properties.h"
#include "debugger/program/objects.h"
#include "debugger/session/session.h"

static const char NO_LOCALS[] = "the program will have no locals";

/*
 * The source launcher passes no -g to javac, and has no way to be told to. This sets a field and calls nothing, since a
 * further file is compiled while its class is being loaded.
 */
static struct error *turn_on_locals(struct debugger *debugger, uint64_t thread) {
    struct expr_host *host = &debugger->host;
    struct expr_value generator;
    struct class *class;
    const struct expr_member *flag;
    TRY(host_enter(debugger, (struct debugger_frame){thread, 0}, true, NULL));
    TRY(host->ops->read_local(host, NULL, &generator));
    TRY(object_class(debugger, generator.object, &class));
    TRY(class_field(debugger, class, "varDebugInfo", &flag));
    return flag ? host->ops->write_field(host, generator.object, flag, (struct expr_value){'Z', .integer = true})
                : error_new(ERROR_UNSUPPORTED, "this JDK's compiler is of an unknown kind; compile with javac -g");
}

static void at_code_generation(struct debugger *debugger, uint64_t thread) {
    session_warn(debugger, NO_LOCALS, turn_on_locals(debugger, thread));
    host_leave_frame(debugger);
}

void source_program_prepare(struct debugger *debugger) {
    struct buffer arguments = {0};
    session_warn(debugger, "a source file would have no locals", read_source_launch(debugger, &arguments));
    debugger->facts.runs_source_file = arguments.length;
    buffer_free(&arguments);
    if (!debugger->facts.runs_source_file)
        return;
    const struct breakpoint *added;
    struct breakpoint_spec spec = {BREAKPOINT_METHOD, "com.sun.tools.javac.jvm.Gen.genClass", .is_hidden = true};
    debugger->at_hidden_breakpoint = at_code_generation;
    session_warn(debugger, NO_LOCALS, debugger_add_breakpoint(debugger, &spec, &added));
}
