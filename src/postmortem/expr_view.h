/*
 * The objects of any evidence as a read-only host for expressions and for printing values. Use it in one reading. Its
 * values end with that reading, but it may be closed later. It fails as expr/host.h says.
 */
#pragma once

#include "expr/print/print.h"
#include "model/value_operations.h"

struct expr_host *expr_view_open(struct objects *objects);
/* Frees its arena too. */
void expr_view_close(struct expr_host *view);

/* For expr_print() and its kin. A scalar-replaced object must outlive the view. */
struct expr_value expr_view_value(struct expr_host *view, struct local_value value);
/* 0 for anything but an object that has one. */
uint64_t expr_view_address(struct expr_value value);

/*
 * Makes names mean what they do in code of that class, with those locals, which the view keeps pointing to. One of them
 * may be `this`. A local with no name is called slot0, slot1 and so on.
 */
void expr_view_enter_frame(struct expr_host *view, struct klass *holder, struct frame_locals locals);
/* How often it has gone through all classes for a name, which is slow. */
size_t expr_view_searches(struct expr_host *view);

/* All but its name, in the arena. A `text` that is there already stays. Returns whether it has fields to show. */
bool expr_view_show(struct expr_host *view, struct expr_value value, int characters, struct arena *arena,
                    struct shown_value *out);
