/*
 * What the parts of the evaluator share. For this folder alone. They call each other as the grammar nests, which
 * EXPR_NESTING_LIMIT bounds. Results are valid as long as the host's arena.
 */
#pragma once

#include "expr/parse/syntax.h"
#include "expr/types/conversions.h"

/* The name after an instanceof. */
struct binding {
    struct binding *previous;
    const char *name;
    struct operand operand;
};

struct evaluation {
    struct expr_host *host;
    bool is_pinned, is_condition;
    const struct node *only_value_counts; /* A node that is shown or compared, so that its type matters little. */
    const struct node *fault;             /* The innermost node that failed. */
    struct binding *bindings;
    const struct node *named_node; /* The last name that was found to be a class, and that class. */
    struct expr_class *named_class;
    /* Why the last failure may have come: the name of a class that is not loaded, or a static field with no object yet.
     */
    const struct node *missing_class, *unset_field;
    const struct node *ambiguous_class; /* Or a name that several loaded classes have. */
};

static inline struct error *fail_at(struct evaluation *evaluation, const struct node *node, struct error *error) {
    if (error && !evaluation->fault)
        evaluation->fault = node;
    return error;
}

/* Void and absent values are errors here. */
struct error *evaluate(struct evaluation *evaluation, const struct node *node, struct operand *out);
/* For a value that goes to that place, which tells a lambda its interface. */
struct error *evaluate_for(struct evaluation *evaluation, const struct node *node, const struct expr_place *place,
                           struct operand *out);
struct error *evaluate_int(struct evaluation *evaluation, const struct node *node, int32_t *out);
/* The error for a null `node` that had to be an object. */
struct error *refuse_null(struct evaluation *evaluation, const struct node *node) __attribute__((returns_nonnull));

/* compile/terms.c: for a node that has a lambda. `target` is the generic signature of what takes the value, or NULL. */
struct error *evaluate_compiled(struct evaluation *evaluation, const struct node *node, const char *target,
                                struct operand *out);

/* remarks.c */
/* True only the first time. */
bool node_takes_remark(const struct node *node);
void host_remark(struct expr_host *host, const char *format, ...) PRINTF_LIKE(2);

/* unloaded.c, for a passive host. */
/* resolve_type() for a cast or an instanceof of this value. It gives no signature for a type that the value cannot
 * have. */
struct error *resolve_tested_type(struct evaluation *evaluation, const struct node *type, struct expr_value value,
                                  const char **signature, struct expr_class **element);
/* Whether a node that has just failed stands for an object that does not exist yet, such as an enum's constant. */
bool is_uncreated(struct evaluation *evaluation, const struct node *node);
/* Not where that could turn out to be null, a number or an interned string. */
bool can_compare_with_uncreated(const struct node *node, const struct operand *operand);
/* `missing` is the class that it lacked, or NULL. */
struct error *compare_with_uncreated(struct evaluation *evaluation, const struct node *node, const struct node *missing,
                                     struct expr_value value, bool *is_same);

/* operators.c */
struct error *evaluate_unary(struct evaluation *evaluation, const struct node *node, struct operand *out);
struct error *evaluate_binary(struct evaluation *evaluation, const struct node *node, struct operand *out);
struct error *evaluate_conditional(struct evaluation *evaluation, const struct node *node, struct operand *out);
struct error *evaluate_assignment(struct evaluation *evaluation, const struct node *node, struct operand *out);
struct error *evaluate_boolean(struct evaluation *evaluation, const struct node *node, bool *out);

/* scope.c: what a simple name means. */
struct variable {
    const struct binding *binding;
    const struct expr_local *local;
    const struct expr_member *field;
    struct expr_class *scope; /* The frame's class or the enclosing one, that has the field. */
    bool is_of_session;       /* Then it has a binding, unless it is not set. */
};

static inline const struct expr_local *frame_find_local(const struct expr_frame *frame, const char *name) {
    for (size_t i = 0; i < frame->local_count; i++) {
        const char *each = frame->locals[i].name;
        if (each[0] == name[0] && each[1] == name[1] && (!name[1] || strcmp(each, name) == 0))
            return &frame->locals[i];
    }
    return NULL;
}

/* Leaves all of `out` NULL if there is none. */
struct error *scope_find_variable(struct evaluation *evaluation, const char *name, struct variable *out);
/* Says so if a local that cannot be seen may hide this field. */
struct error *scope_remark_on_field(struct expr_host *host, const char *name, const struct variable *variable);
/* Reads a field of the frame's `this` or of an outer one. It fails for what a constructor has yet to store. */
struct error *scope_read_field(struct expr_host *host, uint64_t object, const struct expr_member *field,
                               struct expr_value *out);
/* The class whose source text holds this one; or NULL. */
struct error *scope_find_enclosing(struct expr_host *host, struct expr_class *class, struct expr_class **out);
/* The field that has the value of a variable of this type, or NULL if the type is no box. See expr_open_box(). */
const char *box_name_of_contents(const char *signature);
struct error *box_find_contents(struct expr_host *host, const char *signature, const struct expr_member **out);
/* The object that is `this` to code in `scope`, which is the frame's class or one that encloses it. */
struct error *scope_read_instance(struct expr_host *host, struct expr_class *scope, struct expr_value *out);
/* The frame's class, or that of a receiver where the frame has no `this` of its own. */
struct error *scope_find_class_of_this(struct expr_host *host, struct expr_class **out);
struct error *refuse_unknown_name(struct expr_host *host, const char *name, const char *what)
    __attribute__((returns_nonnull));

/* receivers.c. The innermost receiver of exactly the `wanted` class, or of any if that is NULL. Else gives NULLs. */
struct error *receiver_find(struct expr_host *host, const struct expr_class *wanted, const struct expr_local **local,
                            struct expr_class **class);
const char *getter_name(struct expr_host *host, const char *property);
/* Leaves `out` alone if none has such a property. A private field without a getter is no property to the source. */
struct error *receiver_find_field(struct expr_host *host, const char *name, bool takes_private, struct variable *out);
/* The class of the innermost receiver that has such a method, or NULL. */
struct error *receiver_find_method(struct expr_host *host, const char *name, struct expr_class **out);

/* singletons.c. The static field whose object takes a call on the class, which has no such static method. Or NULL. */
struct error *singleton_find(struct expr_host *host, struct expr_class *class, const char *method,
                             const struct expr_member **out);

/* class_names.c */
const char *node_dotted_name(struct arena *arena, const struct node *node);
/* resolve_qualifier() for what stands before the name of this field. */
struct error *resolve_holder(struct evaluation *evaluation, const struct node *field, struct expr_class **out);
/* Gives NULL if what stands before a dot is a value, and no class. */
struct error *resolve_qualifier(struct evaluation *evaluation, const struct node *node, struct expr_class **out);
/* `element` is NULL for primitives and their arrays. */
struct error *resolve_type(struct evaluation *evaluation, const struct node *type, const char **signature,
                           struct expr_class **element);
/* A member class, which may be inherited; or NULL. */
struct error *find_member_class(struct expr_host *host, struct expr_class *outer, const char *name, bool loads,
                                struct expr_class **out);

/* imports.c: a class that only an import would explain; or NULL. */
enum import_kind {
    IMPORT_TOP_LEVEL,
    IMPORT_NESTED, /* Local classes too. */
    IMPORT_OF_JDK, /* The JDK's nested and internal classes. */
};

/* Unless `member` is NULL, only classes that have such a field or nested class count. At a hit, several are an
 * ERROR_USAGE. */
struct error *find_imported_class(struct expr_host *host, const char *name, const char *member, enum import_kind kind,
                                  struct expr_class **out);
/* An error if the value is of another class with that simple name, which an import may have meant. */
struct error *refuse_if_of_same_name(struct expr_host *host, struct expr_value value, const char *name,
                                     const struct expr_class *guess);

/* written_imports.c: what the imports of the frame's source give a name. Each gives NULL if they give it nothing. */
/* `is_named` tells that an import names it, though the class may not be at hand. */
struct error *find_class_by_named_import(struct expr_host *host, const char *name, bool *is_named,
                                         struct expr_class **out);
const struct expr_import *find_named_import(struct expr_host *host, const char *name);
struct error *find_class_by_open_import(struct expr_host *host, const char *name, struct expr_class **out);
struct error *find_imported_field(struct expr_host *host, const char *name, const struct expr_member **out);
struct error *find_imported_method(struct expr_host *host, const char *name, struct expr_class **holder);

/* places.c */
/* A name, a field or an element. Where that is no variable, `place` is EXPR_NOWHERE and `value` has the value. */
struct error *locate(struct evaluation *evaluation, const struct node *node, struct expr_place *place,
                     struct operand *value);
struct error *place_read(struct expr_host *host, const struct expr_place *place, struct expr_value *out);
/* Converts the operand, and leaves in it what was stored. */
struct error *place_write(struct expr_host *host, const struct expr_place *place, struct operand *operand);
/* Where the members of a value are looked for first: its static type if that is a class, else `own`. */
struct error *static_class_of(struct expr_host *host, const struct operand *operand, struct expr_class *own,
                              struct expr_class **out);

/* calls.c, creation.c */
struct error *evaluate_call(struct evaluation *evaluation, const struct node *node, struct operand *out);
struct error *evaluate_new(struct evaluation *evaluation, const struct node *node, struct operand *out);
struct error *evaluate_new_array(struct evaluation *evaluation, const struct node *node, struct operand *out);
struct error *class_check_constructible(struct expr_host *host, struct expr_class *class);
/* The nearest `this` whose class declares or inherits the inner class. */
struct error *read_outer_instance(struct expr_host *host, struct expr_class *inner, struct expr_value *out);
/* The frame's class or the nearest enclosing one that has such a method, or else an imported one; or NULL. */
struct error *find_method_scope(struct expr_host *host, const char *name, struct expr_class **out);

/* static_types.c: the type that javac would give, without evaluating. NULL for null, and where it cannot be told. */
const char *static_type_of(struct evaluation *evaluation, const struct node *node);
/* The primitive kind of `? :` with branches of these types, or 0 if it gives a reference. */
char conditional_result_kind(const struct node *node, const char *left, const char *right);
