/*
 * Values and objects as JDWP gives them. An object's id is safe from collection only while the JVM is held, or from
 * objects_pin() until session_drop_state(). Nothing here runs Java code.
 */
#pragma once

#include "debugger/program/classes.h"

/* Notes an object, so that it is kept from collection while the JVM does not run. */
struct expr_value value_from_jdwp(struct debugger *debugger, struct jdwp_value value);
struct jdwp_value value_to_jdwp(struct expr_value value);
/* Before anything that could start a collection. */
void objects_pin(struct debugger *debugger);
/* Pins an object until it is let go as often, however the JVM runs meanwhile. */
void object_keep(struct debugger *debugger, uint64_t object);
void object_let_go(struct debugger *debugger, uint64_t object);
/* For a reply that has a tag and an id. The class gets its signature. */
struct error *await_class(struct debugger *debugger, struct reply *reply, struct class **class) MUST_USE;
struct error *object_class(struct debugger *debugger, uint64_t object, struct class **class) MUST_USE;
/* As read_fields() of expr/host.h. */
struct error *object_read_fields(struct debugger *debugger, uint64_t object, const struct expr_member *const *fields,
                                 size_t count, struct expr_value *out) MUST_USE;
/* A field by its name. The value's kind is EXPR_VOID if the object is null or has no such field. */
struct error *object_field(struct debugger *debugger, uint64_t object, const char *name,
                           struct expr_value *value) MUST_USE;
