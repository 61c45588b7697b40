/* A host with a tiny heap of its own. It aborts on a request that a real JVM could not be trusted with. */
#pragma once

#include "base/map.h"
#include "expr/print/print.h"

enum {
    MOCK_MOST_LOCALS = 32
};

struct mock_object {
    struct expr_class *class;
    struct expr_value *values; /* An array's elements, or the fields by their ids. */
    int32_t length;
};

struct mock {
    struct expr_host host;
    struct arena arena;
    VECTOR(struct expr_class *) classes;
    VECTOR(struct mock_object) objects; /* Handle 1 is the first. */
    struct expr_value statics[16];
    size_t static_count;
    struct map shared; /* Interned strings, small boxes and mirrors. */
    struct expr_local locals[MOCK_MOST_LOCALS];
    struct expr_value local_values[MOCK_MOST_LOCALS], receiver;

    bool is_damaged; /* So an ill-typed request is the heap's fault, and only an error. */
    size_t invocations, round_trips;
    struct map fetched;
    VECTOR(uint64_t) requested;
};

extern const struct expr_host_ops mock_ops;

/* In an instance method of shapes.Point, with no locals. */
void mock_open(struct mock *mock);
void mock_close(struct mock *mock);
/* The errors of these two are fatal. */
struct expr_value mock_run(struct mock *mock, const char *source);
void mock_declare(struct mock *mock, const char *signature, const char *name, const char *source);
/* Declares the locals i, text, point, numbers, list, map, tree and chain. */
void mock_declare_samples(struct mock *mock);
/* For mock_ops.await_deferred, to make each first read a round trip. */
bool mock_await_deferred(struct expr_host *host);

/* For the mock's own parts. */
void mock_define_classes(struct mock *mock);
struct expr_class *mock_class(struct mock *mock, const char *signature);
uint64_t mock_allocate(struct mock *mock, struct expr_class *class, int32_t length);
struct error *mock_invoke(struct expr_host *host, const struct expr_call *call, struct expr_value *result,
                          uint64_t *thrown);

static inline struct mock_object *mock_object(struct mock *mock, uint64_t handle) {
    if (handle - 1 >= mock->objects.count)
        abort();
    return &mock->objects.items[handle - 1];
}
