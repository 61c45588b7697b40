/*
 * The view's inside: its state, and its operations on classes. They follow the contract of expr/host.h, in the
 * view's reading. Classes live as long as the view.
 */
#pragma once

#include "base/map.h"
#include "postmortem/expr_view.h"

struct view {
    struct expr_host host;
    struct objects *objects;
    struct arena arena; /* Unlike the host's, it lasts as long as the view. */
    struct map class_by_klass;
    VECTOR(const struct replaced_object *) replaced;
    struct map handle_by_replaced;
    const struct local *locals, *receiver;
    VECTOR(struct expr_local) named_locals;

    size_t searches;
    bool has_class_list;
    struct class_list class_list;
    struct map class_by_signature_hash;
};

struct view_class {
    struct expr_class class;
    struct klass *klass;
    bool is_described;
    const struct loaded_class *loaded; /* Set once the view has its class list, unless this is an array. */
    struct view_class *same_hash;
};

#define VIEW_ASK(view, operation, ...) (view)->objects->values->operation((view)->objects, __VA_ARGS__)

static inline struct view *view_of(struct expr_host *host) {
    return (struct view *)host;
}

static inline struct klass *klass_behind(const struct expr_class *class) {
    return ((const struct view_class *)class)->klass;
}

/* The id of each of its fields is the struct java_field. */
struct expr_class *view_class_of_klass(struct view *view, struct klass *klass);

struct error *view_find_class(struct expr_host *host, const char *signature, struct expr_class *from,
                              struct expr_class **out);
struct error *view_each_class(struct expr_host *host, void (*visit)(void *context, const char *signature),
                              void *context);
struct error *view_describe(struct expr_host *host, struct expr_class *class, enum expr_part part);
struct error *view_is_initialized(struct expr_host *host, struct expr_class *class, bool *out);
