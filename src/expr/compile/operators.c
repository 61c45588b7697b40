#include "expr/compile/compiler.h"
#include "expr/compile/instructions.h"

#define BUILDER_SIGNATURE "Ljava/lang/StringBuilder;"

static const uint8_t opcodes[] = {
    [OP_OR] = JVM_IOR,         [OP_XOR] = JVM_IXOR,        [OP_AND] = JVM_IAND,         [OP_EQUAL] = JVM_IFEQ,
    [OP_UNEQUAL] = JVM_IFNE,   [OP_LESS] = JVM_IFLT,       [OP_GREATER] = JVM_IFGT,     [OP_AT_MOST] = JVM_IFLE,
    [OP_AT_LEAST] = JVM_IFGE,  [OP_SHIFT_LEFT] = JVM_ISHL, [OP_SHIFT_RIGHT] = JVM_ISHR, [OP_SHIFT_UNSIGNED] = JVM_IUSHR,
    [OP_PLUS] = JVM_IADD,      [OP_MINUS] = JVM_ISUB,      [OP_TIMES] = JVM_IMUL,       [OP_DIVIDE] = JVM_IDIV,
    [OP_REMAINDER] = JVM_IREM,
};

static char kind_of(const struct term *term) {
    return unboxed_kind(term->type->signature);
}

static struct code as_kind(struct compiler *compiler, const struct term *term, char kind) {
    return JOIN(compiler, term->code, code_convert(compiler, type_kind(term->type), kind_of(term)),
                code_convert(compiler, kind_of(term), kind));
}

static const char *name_of(struct compiler *compiler, const struct term *term) {
    if (term->type->is_unknown)
        return "an object whose type nothing tells";
    return term->type->signature ? signature_name(&compiler->host->arena, term->type->signature) : "null";
}

static struct code append(struct compiler *compiler, const struct term *term) {
    char kind = type_kind(term->type);
    const char *type = kind == EXPR_OBJECT          ? OBJECT_SIGNATURE
                       : kind == 'B' || kind == 'S' ? "I"
                                                    : term->type->signature;
    return JOIN(compiler, term->code,
                code_with_member(compiler, OPCODE_INVOKEVIRTUAL, BUILDER_SIGNATURE, "append",
                                 arena_printf(&compiler->host->arena, "(%s)" BUILDER_SIGNATURE, type)));
}

static struct code concatenate(struct compiler *compiler, const struct term *left, const struct term *right) {
    return JOIN(compiler, code_with_class(compiler, OPCODE_NEW, BUILDER_SIGNATURE), OPS(compiler, OPCODE_DUP),
                code_with_member(compiler, OPCODE_INVOKESPECIAL, BUILDER_SIGNATURE, "<init>", "()V"),
                append(compiler, left), append(compiler, right),
                code_with_member(compiler, OPCODE_INVOKEVIRTUAL, OBJECT_SIGNATURE, "toString", "()" STRING_SIGNATURE));
}

static struct code whether_jumps(struct compiler *compiler, uint8_t opcode) {
    return code_branch(compiler, opcode, OPS(compiler, JVM_ICONST_0), OPS(compiler, JVM_ICONST_1));
}

static struct code compare(struct compiler *compiler, enum operation operation, char kind) {
    if (!code_offset_of_kind(kind))
        return whether_jumps(compiler, opcodes[operation] + JVM_IF_ICMPEQ - JVM_IFEQ);
    /* A NaN must make each of these false. */
    bool takes_nan_as_greater = operation == OP_LESS || operation == OP_AT_MOST;
    uint8_t opcode = kind == 'J' ? JVM_LCMP : (kind == 'F' ? JVM_FCMPL : JVM_DCMPL) + takes_nan_as_greater;
    return JOIN(compiler, OPS(compiler, opcode), whether_jumps(compiler, opcodes[operation]));
}

struct error *term_apply(struct compiler *compiler, const struct node *node, struct term left, struct term right,
                         struct term *out) {
    enum operation operation = node->operation;
    bool are_objects = type_kind(left.type) == EXPR_OBJECT && type_kind(right.type) == EXPR_OBJECT;
    char result = binary_kind(operation, kind_of(&left), kind_of(&right));
    *out = (struct term){.type = type_of_kind(compiler->host, (char)(result ? result : 'Z'))};
    if (operation == OP_PLUS && (type_is(left.type, STRING_SIGNATURE) || type_is(right.type, STRING_SIGNATURE))) {
        *out = (struct term){concatenate(compiler, &left, &right), .type = type_of(compiler->host, STRING_SIGNATURE)};
    } else if (are_objects && (operation == OP_EQUAL || operation == OP_UNEQUAL)) {
        out->code =
            JOIN(compiler, left.code, right.code, whether_jumps(compiler, JVM_IF_ACMPEQ + operation - OP_EQUAL));
    } else if (!result) {
        return error_new(ERROR_FAILED, "%s does not take %s and %s", node->name, name_of(compiler, &left),
                         name_of(compiler, &right));
    } else if (operation >= OP_EQUAL && operation <= OP_AT_LEAST) {
        char kind = (char)(kind_of(&left) == 'Z' ? 'Z' : binary_kind(OP_PLUS, kind_of(&left), kind_of(&right)));
        out->code = JOIN(compiler, as_kind(compiler, &left, kind), as_kind(compiler, &right, kind),
                         compare(compiler, operation, kind));
    } else {
        bool is_shift = operation >= OP_SHIFT_LEFT && operation <= OP_SHIFT_UNSIGNED;
        out->code =
            JOIN(compiler, as_kind(compiler, &left, result), as_kind(compiler, &right, (char)(is_shift ? 'I' : result)),
                 OPS(compiler, opcodes[operation] + code_offset_of_kind(result)));
    }
    return NULL;
}

static struct error *compile_unary(struct compiler *compiler, const struct node *node, struct term *out) {
    struct term operand;
    TRY(compile_value(compiler, node->left, NULL, &operand));
    char kind = unary_kind(node->operation, kind_of(&operand));
    if (!kind)
        return error_new(ERROR_FAILED, "%s does not take %s", node->name, name_of(compiler, &operand));
    out->type = type_of_kind(compiler->host, kind);
    out->code = as_kind(compiler, &operand, kind);
    if (node->operation == OP_MINUS)
        out->code = JOIN(compiler, out->code, OPS(compiler, JVM_INEG + code_offset_of_kind(kind)));
    else if (node->operation != OP_PLUS)
        out->code = JOIN(compiler, out->code, code_literal(compiler, integer_value(kind, kind == 'Z' ? 1 : -1)),
                         OPS(compiler, JVM_IXOR + code_offset_of_kind(kind)));
    return NULL;
}

static struct error *compile_conditional(struct compiler *compiler, const struct node *node,
                                         const struct type *expected, struct term *out) {
    struct expr_host *host = compiler->host;
    struct code condition;
    struct term left, right;
    TRY(compile_as(compiler, node->condition, type_of_kind(host, 'Z'), &condition));
    TRY(compile_value(compiler, node->left, expected, &left));
    TRY(compile_value(compiler, node->right, expected, &right));
    char kind = conditional_result_kind(node, left.type->signature, right.type->signature);
    if (kind) {
        out->type = type_of_kind(host, kind);
        left.code = as_kind(compiler, &left, kind);
        right.code = as_kind(compiler, &right, kind);
    } else {
        TRY(type_join(host, type_boxed(host, left.type), type_boxed(host, right.type), &out->type));
        TRY(term_convert(compiler, &left, out->type, &left.code));
        TRY(term_convert(compiler, &right, out->type, &right.code));
    }
    out->code = JOIN(compiler, condition, code_branch(compiler, JVM_IFEQ, left.code, right.code));
    out->depends_on_target = left.depends_on_target || right.depends_on_target;
    return NULL;
}

struct error *compile_operator(struct compiler *compiler, const struct node *node, const struct type *expected,
                               struct term *out) {
    if (node->kind == NODE_UNARY)
        return compile_unary(compiler, node, out);
    if (node->kind == NODE_CONDITIONAL)
        return compile_conditional(compiler, node, expected, out);
    struct term left, right;
    if (node->operation > OP_AND_ALSO) {
        TRY(compile_value(compiler, node->left, NULL, &left));
        TRY(compile_value(compiler, node->right, NULL, &right));
        return term_apply(compiler, node, left, right, out);
    }
    bool is_or = node->operation == OP_OR_ELSE;
    out->type = type_of_kind(compiler->host, 'Z');
    TRY(compile_as(compiler, node->left, out->type, &left.code));
    TRY(compile_as(compiler, node->right, out->type, &right.code));
    out->code = JOIN(compiler, left.code,
                     code_branch(compiler, JVM_IFEQ + is_or, right.code, OPS(compiler, JVM_ICONST_0 + is_or)));
    return NULL;
}
