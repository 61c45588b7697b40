/*
 * Where an expression's values live: a JVM over JDWP, the JVM that the agent is in, or a core. A host only fetches and
 * stores. It is never asked for anything ill-typed: names, overloads, conversions, null and bounds are checked before.
 * Names, signatures and text are in the encoding of base/text.h.
 */
#pragma once

#include "base/access_flags.h"
#include "base/arena.h"
#include "base/buffer.h"
#include "base/error.h"

/* The kinds of value, beside the descriptor letters Z, B, C, S, I, J, F and D. */
enum {
    EXPR_OBJECT = 'L', /* Any reference: strings, arrays and null too. */
    EXPR_VOID = 'V',
    EXPR_TEXT = 't',   /* A string that the expression made, and the JVM does not have. Never passed to a host. */
    EXPR_ABSENT = '?', /* A read may give this; `text` says why, as in "optimized out". Never passed to a host. */
};

struct expr_value {
    char kind;
    union {
        int64_t integer; /* Z and C are zero-extended; B, S, I and J sign-extended. */
        float single;
        double real;
        uint64_t object; /* The host's handle; 0 is null. */
        const char *text;
    };
};

/* A field or a method. Constructors are named <init>. */
struct expr_member {
    const char *name, *signature;
    uint32_t access; /* Of base/access_flags.h. Other bits are ignored. */
    struct expr_class *holder;
    uint64_t id;         /* The host's. */
    const char *generic; /* Its generic signature; NULL or empty if it has none. */
};

/* The host makes one for each class, so that classes compare as pointers, and only the host writes to it. */
struct expr_class {
    const char *signature; /* "Ljava/lang/String;" or "[I". */
    uint64_t id;           /* The host's. */

    /* Set by describe(EXPR_SHAPE), which is not asked of an array class. */
    uint32_t access;
    struct expr_class *super; /* NULL for Object. For an interface, NULL or Object. */
    struct expr_class **interfaces;
    size_t interface_count;
    struct expr_member *fields; /* Those it declares, static ones too. */
    size_t field_count;

    /* Set by describe(EXPR_METHODS). A host that cannot invoke may leave them out. */
    struct expr_member *methods;
    size_t method_count;
};

enum expr_part {
    EXPR_SHAPE = 1,
    EXPR_METHODS = 2,
};

struct expr_local {
    const char *name, *signature;
    uint64_t slot;       /* The host's. */
    const char *generic; /* As of a member. */
    bool is_renamed;     /* It has its name in the source, and the class file has another. */
    bool is_receiver;    /* The source names its members as it does those of `this`. */
    bool may_be_dropped; /* If it is null, that may be the doing of a coroutine's suspension. */
};

/* One name that the frame's source file imports, or all that a package or a class has. */
struct expr_import {
    const char *holder; /* The package or the class, with dots. */
    const char *member; /* NULL for all. */
    const char *name;   /* What the source calls it, which differs from `member` in other languages. */
    bool is_static;     /* It may mean fields and methods too. */
};

struct expr_imports {
    const struct expr_import *items;
    size_t count;
};

/* All zero where there is no frame. */
struct expr_frame {
    struct expr_class *class;
    const struct expr_local *locals; /* Those in scope, without `this`. */
    size_t local_count;
    bool has_this, is_lambda;
    const char *why_only_captured; /* Or NULL. Of a lambda: why the other variables around it cannot be seen. */
    bool lacks_names;              /* The class was compiled without -g, which errors then mention. */
    bool has_nameless_locals;      /* So any name that is taken for a field may be one of those in the source. */
    bool lacks_captures; /* It is a constructor that has yet to store the outer instance and the captured variables. */
};

/* Why a thread had better run no Java code for an expression, from the least reason to the greatest. */
enum expr_hazard {
    EXPR_NO_HAZARD,
    EXPR_INITIALIZING_CLASS, /* It only keeps other classes from being initialized. */
    EXPR_BLOCKED_BEFORE,     /* A call of this log point has not returned in time. */
    EXPR_INSIDE_LOCK,
    EXPR_LOADING_CLASS,
    EXPR_DEFINING_CLASS,
};

struct expr_call {
    const struct expr_member *method; /* For a constructor, the host makes the object and returns it. */
    uint64_t receiver;                /* 0 for a static method or a constructor. */
    bool is_nonvirtual;
    const struct expr_value *arguments; /* Each of its parameter's kind. */
    size_t argument_count;
};

struct expr_prepared_counts;

/* One thread uses a host at a time. Put it first in a struct of your own, which the operations cast back to. */
struct expr_host {
    const struct expr_host_ops *ops;
    struct expr_frame frame;
    struct arena arena;    /* Holds the text of results. Free it when they are done with; arithmetic leaves it empty. */
    bool may_defer;        /* Set by the printer: see await_deferred(). */
    bool lacks_interfaces; /* Classes list none, and one that is marked as an interface only may be one. */
    bool lacks_classes;    /* Set by the host: a class that it does not find may yet be loaded. */
    bool is_at_hit;        /* Set by the host for a condition or a log message, which nobody is there to watch. */
    bool is_passive;       /* Set with that: no Java code runs. The evaluator clears it inside a call or a `new`. */
    bool compares_texts;   /* Set by the host: == takes a string that the expression made by its text. */
    int call_timeout_ms;   /* Set by a host that runs lambdas, whose loops give up within it. */
    const char *remark;    /* Or NULL: what the user should know of the results. In the arena. The host clears it. */
};

/* Ends a sentence that starts "no class X". */
static inline const char *host_phrase_for_loaded(const struct expr_host *host) {
    return host->lacks_classes ? "can be read; it may be among those that are missing" : "is loaded";
}

/* Objects that are passed in are never null. Handles must stay valid until the results are done with. */
struct expr_host_ops {
    /* `local` is one of the frame's, or NULL for `this`. */
    struct error *(*read_local)(struct expr_host *host, const struct expr_local *local, struct expr_value *out);

    /* The loaded class that code in `from` would get; `from` may be NULL. Gives NULL, and no error, if none is. */
    struct error *(*find_class)(struct expr_host *host, const char *signature, struct expr_class *from,
                                struct expr_class **out);
    /* The signature of every loaded class. For completion, and for names that only an import would explain. */
    struct error *(*each_class)(struct expr_host *host, void (*visit)(void *context, const char *signature),
                                void *context);
    /* Called before each use of that part, so it must be quick once it has been done. */
    struct error *(*describe)(struct expr_host *host, struct expr_class *class, enum expr_part part);
    /* Asked before a static field is read. A class whose initializer is running may count as either. */
    struct error *(*is_initialized)(struct expr_host *host, struct expr_class *class, bool *out);
    struct error *(*class_of)(struct expr_host *host, uint64_t object, struct expr_class **out);
    /* From a class to its java.lang.Class, and back. The way back gives NULL, or fails, for a primitive type. */
    struct error *(*mirror_of)(struct expr_host *host, struct expr_class *class, uint64_t *out);
    struct error *(*mirrored_class)(struct expr_host *host, uint64_t mirror, struct expr_class **out);

    /* Instance fields of `object`; or, if that is 0, static fields that have one holder. */
    struct error *(*read_fields)(struct expr_host *host, uint64_t object, const struct expr_member *const *fields,
                                 size_t count, struct expr_value *out);
    struct error *(*array_length)(struct expr_host *host, uint64_t array, int32_t *out);
    /* `kind` is that of the elements. At least one is asked for. */
    struct error *(*read_elements)(struct expr_host *host, uint64_t array, char kind, int32_t first, int32_t count,
                                   struct expr_value *out);
    /* Appends a java.lang.String. It may stop once it has given `enough` UTF-16 units, which can be SIZE_MAX. */
    struct error *(*read_string)(struct expr_host *host, uint64_t string, size_t enough, struct buffer *out);

    /* A read-only host leaves these six NULL. */
    struct error *(*write_local)(struct expr_host *host, const struct expr_local *local, struct expr_value value);
    /* `object` is 0 for a static field. */
    struct error *(*write_field)(struct expr_host *host, uint64_t object, const struct expr_member *field,
                                 struct expr_value value);
    struct error *(*write_elements)(struct expr_host *host, uint64_t array, int32_t first, int32_t count,
                                    const struct expr_value *values);
    struct error *(*new_string)(struct expr_host *host, const char *text, uint64_t *out);
    struct error *(*new_array)(struct expr_host *host, struct expr_class *array_class, int32_t length, uint64_t *out);
    /* An exception is no error: it goes into `thrown`, which is 0 before. A call that times out is an error. One
     * that is not begun, because it could hang, is an ERROR_PERMISSION. */
    struct error *(*invoke)(struct expr_host *host, const struct expr_call *call, struct expr_value *result,
                            uint64_t *thrown);

    /* The rest is optional. */

    /* Asked before Java code runs, so it must be quick the second time. See eval/hazards.h. */
    struct error *(*find_hazard)(struct expr_host *host, enum expr_hazard *out);
    /* Asked at hits. It may give NULL. See eval/prepared_counts.h. */
    struct expr_prepared_counts *(*prepared_counts)(struct expr_host *host);
    /* Whether the source has such a local around the frame's lambda or local class, which has not captured it. */
    struct error *(*has_outer_local)(struct expr_host *host, const char *name, bool *out);
    /* The generic signature, or "". A host with this, and with the six above, can run lambdas. */
    struct error *(*generic_of_class)(struct expr_host *host, struct expr_class *class, const char **out);
    /* None where the source is not at hand. */
    struct expr_imports (*list_imports)(struct expr_host *host);
    /* The session's own variables, whose names start with $. One that is not set is an ERROR_NOT_FOUND. */
    struct error *(*read_variable)(struct expr_host *host, const char *name, struct expr_value *out);
    /* The value may be an EXPR_TEXT. */
    struct error *(*write_variable)(struct expr_host *host, const char *name, struct expr_value value);
    /* For a host that has several handles for one object. */
    bool (*is_same_object)(struct expr_host *host, uint64_t a, uint64_t b);
    /* Appends what tells objects apart in print, such as "@0x7ff0c8" or "@412". */
    void (*add_identity)(struct expr_host *host, uint64_t object, struct buffer *out);
    /* The object that the literal @NUMBER stands for: the way back from add_identity(). */
    struct error *(*object_at)(struct expr_host *host, uint64_t number, uint64_t *out);
    /*
     * For a host whose reads are round trips. While `may_defer` is set, an operation whose answer is not at hand may
     * send its request and fail with any error. The printer goes on with whatever does not depend on that answer, calls
     * await_deferred(), and starts over. So printing any number of values costs one round trip for each level of
     * references. This waits for the answers, keeps them for the next pass, and tells whether there were any. A printer
     * that has reached its limit of round trips leaves the last requests unanswered.
     */
    bool (*await_deferred)(struct expr_host *host);
};
