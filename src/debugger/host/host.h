/* The expression language's view of a JVM over JDWP. */
#pragma once

#include "classfile/idioms.h"
#include "debugger/program/frames.h"
#include "expr/expr.h"

extern const struct expr_host_ops host_reading;

/*
 * Points the host at a frame. A thread that has no frames, or none that can be read, counts as no frame. `arguments`,
 * which may be NULL, gets how many of the locals are that.
 */
struct error *host_enter(struct debugger *debugger, struct debugger_frame key, bool may_change,
                         size_t *arguments) MUST_USE;
/* Points it at no frame, for reading only. */
void host_leave_frame(struct debugger *debugger);
struct error *scope_at(struct debugger *debugger, struct jdwp_location location, struct expr_frame *frame,
                       size_t *arguments) MUST_USE;
void ask_scope(struct debugger *debugger, struct jdwp_location location);
/* Of a method that has some. It lives as long as the session. */
struct error *method_code(struct debugger *debugger, const struct expr_member *method, struct bytecode *code) MUST_USE;
/* All zero, except for a constructor of a class that captures something. */
struct error *method_prologue(struct debugger *debugger, const struct expr_member *method,
                              struct capture_prologue *prologue) MUST_USE;
struct error *host_has_outer_local(struct expr_host *host, const char *name, bool *out);
/* Of the host's frame. NULL stands for `this`. */
struct error *ask_local(struct debugger *debugger, const struct expr_local *local, struct reply **reply) MUST_USE;

/* Notes an object, so that it is kept from collection while the JVM does not run. */
struct expr_value host_take_value(struct debugger *debugger, struct jdwp_value value);
/* Before anything that could start a collection. */
void host_pin_objects(struct debugger *debugger);
struct jdwp_value host_give_value(struct expr_value value);

struct error *host_class_of(struct debugger *debugger, uint64_t object, struct class **class) MUST_USE;
/* A field by its name. The value's kind is EXPR_VOID if the object is null or has no such field. */
struct error *host_field(struct debugger *debugger, uint64_t object, const char *name,
                         struct expr_value *value) MUST_USE;
/* As in a list of variables. In the host's arena. */
const char *host_brief(struct debugger *debugger, struct expr_value value);
/* Such as java.lang.Object@12, in the arena. */
struct error *host_identity(struct debugger *debugger, uint64_t object, struct arena *arena,
                            const char **text) MUST_USE;

/* The operations that change the JVM. */
void host_add_changes(struct expr_host_ops *ops);
struct error *host_invoke(struct expr_host *host, const struct expr_call *call, struct expr_value *result,
                          uint64_t *thrown);
struct error *host_find_hazard(struct expr_host *host, enum expr_hazard *out);
/* With the JVM held: refuses a call that would wait for a monitor whose owner may never let it go. */
struct error *host_check_monitors(struct debugger *debugger, const struct expr_call *call) MUST_USE;
