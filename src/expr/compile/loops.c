/* The loops of lambdas. Nothing can take back a call, so each loop watches the clock and gives up by itself. */
#include "expr/compile/compiler.h"
#include "expr/compile/instructions.h"

enum {
    JUMP_SIZE = 3,
    /* No real jump is so short. They stand for the distance until the loop around the jump is complete. */
    TO_END = 0,
    TO_NEXT_ROUND = 1,
    /* Nine tenths of the call timeout, so that the call has returned before its caller gives up. */
    NANOSECONDS_PER_TIMEOUT_MS = 900000,
};

struct loop {
    struct code start, condition, body, update;
};

struct error *compile_jump(struct compiler *compiler, const struct node *node, struct code *out) {
    bool breaks = node->kind == NODE_BREAK;
    *out = code_jump(compiler, JVM_GOTO, breaks ? TO_END : TO_NEXT_ROUND);
    return compiler->method->loop_depth
               ? NULL
               : error_new(ERROR_FAILED, "%s is outside a loop", breaks ? "break" : "continue");
}

/* `rest` is the size of what lies between the body and the end of the loop. */
static struct code aim_jumps(struct compiler *compiler, struct code body, size_t rest) {
    uint8_t *bytes = arena_copy(&compiler->host->arena, body.bytes, body.size);
    struct bytecode code = {bytes, body.size};
    BYTECODE_EACH(index, code) {
        if (bytes[index] != JVM_GOTO || bytes[index + 1] || bytes[index + 2] > TO_NEXT_ROUND)
            continue;
        size_t distance = body.size - index + (bytes[index + 2] == TO_END ? rest : 0);
        memcpy(bytes + index, code_jump(compiler, JVM_GOTO, (int64_t)distance).bytes, JUMP_SIZE);
    }
    return (struct code){(const char *)bytes, body.size};
}

static struct code read_clock(struct compiler *compiler) {
    return code_with_member(compiler, OPCODE_INVOKESTATIC, "Ljava/lang/System;", "nanoTime", "()J");
}

static struct code set_deadline(struct compiler *compiler) {
    int64_t limit = (int64_t)compiler->host->call_timeout_ms * NANOSECONDS_PER_TIMEOUT_MS;
    compiler->method->deadline_slot = method_add_slot(compiler, 'J');
    return JOIN(compiler, read_clock(compiler), code_literal(compiler, integer_value('J', limit)),
                OPS(compiler, JVM_IADD + code_offset_of_kind('J')),
                code_store(compiler, 'J', compiler->method->deadline_slot));
}

static struct code check_deadline(struct compiler *compiler) {
    const char *exception = "Ljava/lang/IllegalStateException;";
    struct expr_value message = {.kind = EXPR_TEXT, .text = "the loop has not ended within the call timeout"};
    struct code giving_up =
        JOIN(compiler, code_with_class(compiler, OPCODE_NEW, exception), OPS(compiler, OPCODE_DUP),
             code_literal(compiler, message),
             code_with_member(compiler, OPCODE_INVOKESPECIAL, exception, "<init>", "(Ljava/lang/String;)V"),
             OPS(compiler, JVM_ATHROW));
    return JOIN(compiler, read_clock(compiler), code_load(compiler, 'J', compiler->method->deadline_slot),
                OPS(compiler, JVM_LCMP), code_jump(compiler, JVM_IFLT, JUMP_SIZE + (int64_t)giving_up.size), giving_up);
}

/* Its name is none that an expression can have. */
static struct code keep_hidden(struct compiler *compiler, const char *name, struct term value) {
    size_t slot = method_declare(compiler, name, value.type)->slot;
    return JOIN(compiler, value.code, code_store(compiler, type_kind(value.type), slot));
}

/* In terms of the expressions that Java defines it by. Its body is left with only the assignment of the variable. */
static struct error *begin_for_each(struct compiler *compiler, const struct node *node, struct loop *loop) {
#define NODE(...) (&(struct node){.offset = node->condition->offset, __VA_ARGS__})
    struct node *all = NODE(.kind = NODE_NAME, .name = "the elements");
    struct node *index = NODE(.kind = NODE_NAME, .name = "the index");
    struct node *one = NODE(.kind = NODE_LITERAL, .value = integer_value('I', 1));
    struct node *step = NODE(.kind = NODE_POSTFIX, .operation = OP_PLUS, .name = "++", .left = index, .right = one);
    struct term source;
    TRY(compile_value(compiler, node->condition, NULL, &source));
    if (type_kind(source.type) != EXPR_OBJECT)
        return fail_at(compiler->evaluation, node->condition, error_new(ERROR_FAILED, "this is no array or Iterable"));
    if (!source.type->element)
        TRY(term_narrow(compiler, &source));
    bool is_array = source.type->element;
    if (!is_array)
        TRY(compile_value(compiler, NODE(.kind = NODE_CALL, .name = "iterator", .left = node->condition), NULL,
                          &source));
    struct term zero = {code_literal(compiler, integer_value('I', 0)), .type = type_of_kind(compiler->host, 'I')};
    loop->start = JOIN(compiler, keep_hidden(compiler, all->name, source), keep_hidden(compiler, index->name, zero));
    struct node *goes_on = is_array ? NODE(.kind = NODE_BINARY, .operation = OP_LESS, .name = "<", .left = index,
                                           .right = NODE(.kind = NODE_FIELD, .name = "length", .left = all))
                                    : NODE(.kind = NODE_CALL, .name = "hasNext", .left = all);
    TRY(compile_as(compiler, goes_on, type_of_kind(compiler->host, 'Z'), &loop->condition));
    struct node *element = is_array ? NODE(.kind = NODE_INDEX, .left = all, .right = step)
                                    : NODE(.kind = NODE_CALL, .name = "next", .left = all);
    return compile_statement(
        compiler,
        NODE(.kind = NODE_DECLARATION, .name = node->right->name, .right = node->right->right, .left = element),
        &loop->body);
#undef NODE
}

static struct error *compile_parts(struct compiler *compiler, const struct node *node, struct loop *loop) {
    struct code body;
    if (node->kind == NODE_FOR_EACH)
        TRY(begin_for_each(compiler, node, loop));
    else
        TRY(compile_as(compiler, node->condition, type_of_kind(compiler->host, 'Z'), &loop->condition));
    TRY(compile_statement(compiler, node->left, &body));
    loop->body = JOIN(compiler, loop->body, body);
    return node->kind == NODE_WHILE && node->right ? compile_statement(compiler, node->right, &loop->update) : NULL;
}

struct error *compile_loop(struct compiler *compiler, const struct node *node, struct code *out) {
    struct compiled_method *method = compiler->method;
    const struct compiled_variable *outer = method->variables;
    struct code deadline = method->loop_depth++ ? (struct code){0} : set_deadline(compiler);
    struct loop loop = {0};
    struct error *error = compile_parts(compiler, node, &loop);
    method->loop_depth--;
    method->variables = outer;
    TRY(error);
    struct code between = JOIN(compiler, loop.update, check_deadline(compiler));
    struct code body = aim_jumps(compiler, loop.body, between.size + loop.condition.size + JUMP_SIZE);
    int64_t to_condition = (int64_t)(body.size + between.size);
    *out =
        JOIN(compiler, deadline, loop.start,
             node->kind == NODE_DO ? (struct code){0} : code_jump(compiler, JVM_GOTO, JUMP_SIZE + to_condition), body,
             between, loop.condition, code_jump(compiler, JVM_IFNE, -to_condition - (int64_t)loop.condition.size));
    return NULL;
}

static bool has_break(const struct node *node) {
    if (!node || (node->kind != NODE_BLOCK && node->kind != NODE_IF))
        return node && node->kind == NODE_BREAK;
    for (size_t i = 0; i < node->argument_count; i++) {
        if (has_break(node->arguments[i]))
            return true;
    }
    return has_break(node->left) || has_break(node->right);
}

bool loop_is_endless(const struct node *node) {
    return (node->kind == NODE_WHILE || node->kind == NODE_DO) && node->condition->kind == NODE_LITERAL &&
           node->condition->value.integer && !has_break(node->left);
}
