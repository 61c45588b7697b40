/*
 * For hosts: where Java code that an expression runs could hang its thread, or break what the thread is doing. Nothing
 * here runs any.
 */
#pragma once

#include "expr/host.h"

/* What a frame of this method says of its thread. The greatest over all frames counts. */
enum expr_hazard expr_hazard_of_method(const char *class_signature, const char *name, bool is_static);

/* The method that a call will run, which may override the one that it names. */
struct error *expr_find_callee(struct expr_host *host, const struct expr_call *call,
                               const struct expr_member **out) MUST_USE;

struct expr_monitors {
    uint64_t *objects; /* In the host's arena. */
    size_t count;
};

/*
 * For a callee that synchronizes, either on its own receiver or class or on something else, which is taken to be that
 * class or in one of its fields. Nothing can end a wait for a monitor, so this refuses the call if the thread holds
 * others. It gives those that the call may have to wait for.
 */
struct error *expr_check_monitors(struct expr_host *host, const struct expr_call *call,
                                  const struct expr_member *callee, bool is_its_own, struct expr_monitors held,
                                  struct expr_monitors *wanted) MUST_USE;
/* For a host that finds one of those held by a thread that stays suspended, or by any during an initializer. */
struct error *expr_refuse_held_monitor(const struct expr_call *call) MUST_USE;
