/*
 * A target as a read-only host for expressions and for printing values. Use it under one pause. Its values end with
 * that pause, but it may be closed later. It fails as expr/host.h says.
 */
#pragma once

#include "expr/print/print.h"
#include "hotspot/frames/frame_locals.h"

struct expr_host *expr_view_open(struct vm *vm);
/* Frees its arena too. */
void expr_view_close(struct expr_host *view);

/* For expr_print() and its kin. A scalar-replaced object must outlive the view. */
struct expr_value expr_view_value(struct expr_host *view, struct local_value value);
/* 0 for anything but an object that has one. */
uint64_t expr_view_address(struct expr_value value);

/* Makes names mean what they do in that frame. A local with no name is called slot0, slot1 and so on. */
void expr_view_enter_frame(struct expr_host *view, const struct method *method, struct frame_locals locals);
