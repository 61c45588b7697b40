/*
 * What the parts of the compiler share. For this folder alone. A lambda must be an object that the JVM can call, and
 * JDWP cannot call into a thread from within a call, so an expression that has one becomes bytecode.
 *
 * That code knows every reference as an Object, and reaches every member through a method handle of the JDK's own
 * trusted lookup. So it needs no access to anything, whatever is private or in a closed module. The handles and all
 * that the frame gives are its inputs, which come in two arrays. Its bytes do not depend on their values.
 */
#pragma once

#include "classfile/class_writer.h"
#include "expr/compile/generics.h"
#include "expr/eval/evaluation.h"

#define OBJECTS_SIGNATURE "[Ljava/lang/Object;"
#define HANDLE_SIGNATURE "Ljava/lang/invoke/MethodHandle;"
#define INPUTS_SIGNATURE OBJECTS_SIGNATURE "[J"
#define LAMBDA_CONSTRUCTOR "(" INPUTS_SIGNATURE OBJECTS_SIGNATURE ")V"

/* The first entries of the pool, which are set for each class when it is written. */
enum {
    OWN_NAME_INDEX = 1,
    OWN_CLASS_INDEX,
    FIRST_FREE_INDEX,
};

/* Bytecode that can be moved, since its jumps are relative and stay inside. In the host's arena. */
struct code {
    const char *bytes;
    size_t size;
};

/* Code that leaves one value on the stack, or none if its type is void. */
struct term {
    struct code code;
    const struct type *type;
    uint64_t object;        /* What it would give now, if that is known; else 0. */
    bool depends_on_target; /* A generic call or creation, which the expected type can tell more about. */
};

struct lambda_class {
    struct expr_class *interface;
    const struct expr_member *method;
    struct code body; /* The Code attribute's. */
};

struct input {
    enum input_kind {
        INPUT_OBJECT,
        INPUT_CALLER, /* Handles for `member`. */
        INPUT_SUPER_CALLER,
        INPUT_GETTER,
        INPUT_SETTER,
        INPUT_LAMBDA_MAKER, /* A handle for the constructor of `lambda`. */
    } kind;
    uint64_t object;
    const struct expr_member *member;
    const struct lambda_class *lambda;
};

struct compiled_variable {
    const struct compiled_variable *previous;
    const char *name;
    const struct type *type;
    size_t slot;
    bool is_captured;
};

/* The method that is being made. */
struct compiled_method {
    const struct compiled_variable *variables;
    size_t inputs_slot; /* The two arrays lie here. The slots before them are parameters. */
    size_t slot_count;
    struct code clearing; /* Of all further slots, so that the verifier need not follow where each is assigned. */
    char result_kind;
    const char *result_signature; /* Erased. */
    const struct type *expected_result, *result;
    size_t loop_depth;    /* How many loops are around what is being compiled. */
    size_t deadline_slot; /* Inside a loop: when the outermost must have ended, by System.nanoTime(). */
};

struct compiler {
    struct evaluation *evaluation;
    struct expr_host *host;
    struct pool_builder pool; /* All of the expression's classes share it. */
    VECTOR(struct input) inputs;
    VECTOR(struct expr_value) numbers;
    struct compiled_method *method;
    size_t steps;
    bool is_probing;     /* Only a type is wanted, so a lambda that does not compile yet is passed over. */
    size_t passed_count; /* How many have been. */
};

/* code.c */
struct code code_join(struct compiler *compiler, const struct code *parts, size_t count);
struct code code_of_bytes(struct compiler *compiler, const uint8_t *bytes, size_t size);
#define JOIN(compiler, ...)                                                                                            \
    code_join(compiler, (struct code[]){__VA_ARGS__}, sizeof((struct code[]){__VA_ARGS__}) / sizeof(struct code))
#define OPS(compiler, ...) code_of_bytes(compiler, (uint8_t[]){__VA_ARGS__}, sizeof((uint8_t[]){__VA_ARGS__}))

uint16_t compiler_add_text(struct compiler *compiler, const char *text);
uint16_t compiler_add_class(struct compiler *compiler, const char *signature);
/* How far an instruction for this kind lies from that for an int. */
int code_offset_of_kind(char kind);
struct code code_with_class(struct compiler *compiler, uint8_t opcode, const char *signature);
/* A NULL `holder` is the class that is being made. */
struct code code_with_member(struct compiler *compiler, uint8_t opcode, const char *holder, const char *name,
                             const char *signature);
struct code code_literal(struct compiler *compiler, struct expr_value value);
struct code code_load(struct compiler *compiler, char kind, size_t slot);
struct code code_store(struct compiler *compiler, char kind, size_t slot);
struct code code_drop(struct compiler *compiler, char kind);
struct code code_duplicate(struct compiler *compiler, char kind);
struct code code_return(struct compiler *compiler, char kind);
/* A jump, from its own start. */
struct code code_jump(struct compiler *compiler, uint8_t opcode, int64_t distance);
/* Takes the operands of the jump `opcode` from the stack. */
struct code code_branch(struct compiler *compiler, uint8_t opcode, struct code if_stays, struct code if_jumps);
/* Between primitive kinds, from one to its box, or from the box of `to`. */
struct code code_convert(struct compiler *compiler, char from, char to);
struct code code_input(struct compiler *compiler, struct input input);
struct code code_number(struct compiler *compiler, struct expr_value value);
/* `kinds` has a letter for each operand. */
struct code code_invoke(struct compiler *compiler, struct input handle, struct code operands, const char *kinds,
                        char result);
size_t method_add_slot(struct compiler *compiler, char kind);
/* The body of a Code attribute for the current method. */
struct error *method_finish(struct compiler *compiler, struct code code, struct code *out);

/* terms.c. `expected` may be NULL. */
struct error *compile(struct compiler *compiler, const struct node *node, const struct type *expected,
                      struct term *out);
/* The same, but void is an error. */
struct error *compile_value(struct compiler *compiler, const struct node *node, const struct type *expected,
                            struct term *out);
/* The same, but a constant narrows to the type if it fits. */
struct error *compile_assigned(struct compiler *compiler, const struct node *node, const struct type *type,
                               struct term *out);
/* With the conversion of an assignment. */
struct error *compile_as(struct compiler *compiler, const struct node *node, const struct type *type, struct code *out);
struct error *term_convert(struct compiler *compiler, const struct term *term, const struct type *type,
                           struct code *out);
struct error *compile_type(struct compiler *compiler, const struct node *node, const struct type **out);
/* The node is NULL for a wildcard. */
struct error *compile_type_argument(struct compiler *compiler, const struct node *node, const struct type **out);
struct error *compile_mirror(struct compiler *compiler, const struct type *type, struct code *out);
/* A value that is at hand now. */
struct error *compile_operand(struct compiler *compiler, struct operand operand, const char *generic, struct term *out);
/* What stands before a dot: a class, or else NULL. */
struct error *compile_qualifier(struct compiler *compiler, const struct node *node, struct expr_class **out);
struct compiled_variable *method_declare(struct compiler *compiler, const char *name, const struct type *type);
const struct compiled_variable *method_find_variable(const struct compiler *compiler, const char *name);

/* places.c */
struct error *compile_place(struct compiler *compiler, const struct node *node, struct term *out);
struct error *compile_assignment(struct compiler *compiler, const struct node *node, struct term *out);
struct error *compile_instance(struct compiler *compiler, struct expr_class *scope, struct term *out);
/* The type of the term's present object, where the declared one lacks a member. */
struct error *term_narrow(struct compiler *compiler, struct term *term);
/* Keeps the declared class, and fills in the type arguments that the present object tells. */
struct error *term_complete(struct compiler *compiler, struct term *term);
struct error *refuse_member(struct compiler *compiler, const struct type *type, const char *what, const char *name)
    __attribute__((returns_nonnull));

/* operators.c */
struct error *compile_operator(struct compiler *compiler, const struct node *node, const struct type *expected,
                               struct term *out);
struct error *term_apply(struct compiler *compiler, const struct node *node, struct term left, struct term right,
                         struct term *out);

/* calls.c */
struct error *compile_call(struct compiler *compiler, const struct node *node, const struct type *expected,
                           struct term *out);
struct error *compile_new(struct compiler *compiler, const struct node *node, const struct type *expected,
                          struct term *out);

/* arrays.c */
struct error *compile_new_array(struct compiler *compiler, const struct node *node, struct term *out);
struct error *compile_filled_array(struct compiler *compiler, const struct type *element, const struct code *values,
                                   size_t count, struct code *out);
/* Makes the array on the stack fit for the instructions on its elements. */
struct code code_check_array(struct compiler *compiler, char kind);
struct code code_element(struct compiler *compiler, char kind, bool stores);

/* lambdas.c */
static inline bool node_is_function(const struct node *node) {
    return node->kind == NODE_LAMBDA || node->kind == NODE_REFERENCE;
}

/* Whether the type is an interface with one abstract method, which has as many parameters as the lambda. */
struct error *function_fits(struct compiler *compiler, const struct node *node, const struct type *type,
                            const struct expr_member **method);
/* `formal` may have variables, which get what the lambda tells of them. `result` is the type of its body. */
struct error *compile_function(struct compiler *compiler, const struct node *node, const struct type *formal,
                               struct type_variable *variables, struct term *out, const struct type **result);

/* statements.c */
struct error *compile_statement(struct compiler *compiler, const struct node *node, struct code *out);
/* A lambda's body, which returns. */
struct error *compile_body(struct compiler *compiler, const struct node *body, struct code *out);

/* loops.c */
struct error *compile_loop(struct compiler *compiler, const struct node *node, struct code *out);
/* A break or a continue. */
struct error *compile_jump(struct compiler *compiler, const struct node *node, struct code *out);
/* Whether only a return or an exception can leave the loop. */
bool loop_is_endless(const struct node *node);

/* loading.c: defines the classes, makes the inputs, and runs a static method of that name and body. */
struct error *compiler_run(struct compiler *compiler, const char *name, char result_kind, struct code body,
                           struct expr_value *out);
