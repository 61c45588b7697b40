/* Variables and expressions. The objects behind what these return are kept alive until the JVM next runs. */
#pragma once

#include "debugger/debugger.h"

struct debugger_frame {
    uint64_t thread; /* 0 for no frame: then only literals and static fields can be used. */
    size_t depth;
};

/* It may be used until the JVM next runs, and for as long as its arena lives. */
struct debugger_variable {
    const char *name;     /* NULL for the result of an expression. */
    const char *type;     /* As in java.lang.String or int[]: the object's own class, else the declared one. */
    const char *text;     /* One line, bounded in size. No target code runs to make it. */
    const char *accessor; /* Of a child, or NULL. After an expression for the parent, it makes one for the child. */
    const char *remark;   /* Of a result, or NULL: what to know of it, as that a name was taken for a field. */
    bool is_argument;
    bool is_missing; /* `text` says why there is no value, as in "optimized out". */
    bool has_children;
    size_t added_fields;  /* Of a collection that is known: how many fields its class adds to the JDK's. */
    size_t element_count; /* Of an array or a collection, whose children should be paged. Otherwise 0. */
    uint64_t object;      /* Its id, or 0. */
    /* Where it is a field: Class.field and its object, 0 if static, for a watchpoint. Otherwise NULL. */
    const char *field;
    uint64_t field_object;
    const struct variable_origin *origin;
};

struct debugger_variables {
    struct debugger_variable *items;
    size_t count;
    const char *remark;    /* Or NULL: why some are missing, as in a class compiled without -g. */
    size_t total_elements; /* From debugger_children(): the parent's, or 0 if these are fields. */
};

/* `this`, the arguments, and the locals that are in scope. */
struct error *debugger_locals(struct debugger *debugger, struct debugger_frame frame, struct arena *arena,
                              struct debugger_variables *variables);
/* The static fields of the frame's class. */
struct error *debugger_statics(struct debugger *debugger, struct debugger_frame frame, struct arena *arena,
                               struct debugger_variables *variables);
/* At most `count` elements, entries or fields, from number `first` on. */
struct error *debugger_children(struct debugger *debugger, const struct debugger_variable *parent, size_t first,
                                size_t count, struct arena *arena, struct debugger_variables *variables);

/* The instance fields, even of a collection. */
struct error *debugger_fields(struct debugger *debugger, const struct debugger_variable *parent, struct arena *arena,
                              struct debugger_variables *variables);

/*
 * What the object's own methods tell: a library's collection gives size() and 100 elements from `first` on, and any
 * other toString(). That runs its code in the frame's thread. Unless it `is_asked` for, there are rows only where
 * fields tell less, a failure is a row too, and further elements come as one array.
 */
struct error *debugger_view(struct debugger *debugger, struct debugger_frame frame,
                            const struct debugger_variable *variable, size_t first, bool is_asked, struct arena *arena,
                            struct debugger_variables *variables);
/* Whether debugger_view() has rows for it without being asked. This runs no code. */
bool debugger_has_view(struct debugger *debugger, const struct debugger_variable *variable);
/* At most that many live objects of a class and its subclasses. `total_elements` has the number of all. */
struct error *debugger_instances(struct debugger *debugger, struct debugger_frame frame, const char *class_name,
                                 size_t most, struct arena *arena, struct debugger_variables *variables);

enum debugger_evaluation {
    DEBUGGER_READ_ONLY = 1, /* No calls, `new` or assignment, as for a hover. */
    DEBUGGER_AT_LENGTH = 2, /* Wider bounds on the text than a variable in a list has. */
    DEBUGGER_IN_LINES = 4,  /* A long text is broken into indented lines. */
    DEBUGGER_AS_RESULT = 8, /* The value becomes $. */
};

/* On failure `*column`, unless that is NULL, is the offset in bytes of the fault in the expression, or -1. */
struct error *debugger_evaluate(struct debugger *debugger, struct debugger_frame frame, const char *expression,
                                enum debugger_evaluation how, struct arena *arena, struct debugger_variable *result,
                                int *column);
/* Stores the expression's value in a local, a field or an array's element, as Java's assignment would. */
struct error *debugger_assign(struct debugger *debugger, struct debugger_frame frame,
                              const struct debugger_variable *variable, const char *expression, struct arena *arena,
                              struct debugger_variable *result);

/*
 * What a watchpoint on `field`, `EXPRESSION.field` or `Class.field` is to watch: Class.field, and the one object that
 * is meant, or 0. The class need not be loaded.
 */
struct error *debugger_find_field(struct debugger *debugger, struct debugger_frame frame, const char *text,
                                  struct arena *arena, const char **field, uint64_t *object);

/* What can stand for the end of `text` from offset `*start` on: variables, members and classes. Sorted. */
struct debugger_names debugger_complete(struct debugger *debugger, struct debugger_frame frame, const char *text,
                                        struct arena *arena, size_t *start);
