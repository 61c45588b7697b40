/* The JVM's static strings and system properties, read without running any of its code. */
#pragma once

#include "debugger/session/state.h"

/* Each leaves the empty buffer empty if there is no such thing. Properties are found from JDK 9 on. */
struct error *read_static_text(struct debugger *debugger, const char *signature, const char *name,
                               struct buffer *text) MUST_USE;
struct error *read_property(struct debugger *debugger, const char *name, struct buffer *text) MUST_USE;
/* Under `java Main.java`, that file and the program's arguments, joined by blanks. */
struct error *read_source_launch(struct debugger *debugger, struct buffer *arguments) MUST_USE;
