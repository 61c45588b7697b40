/* Pieces of bytecode. */
#include "base/cstring.h"
#include "base/text.h"
#include "classfile/descriptor.h"
#include "expr/compile/compiler.h"
#include "expr/compile/instructions.h"
#include "expr/types/value_text.h"

struct code code_of_bytes(struct compiler *compiler, const uint8_t *bytes, size_t size) {
    return (struct code){arena_copy(&compiler->host->arena, bytes, size), size};
}

struct code code_join(struct compiler *compiler, const struct code *parts, size_t count) {
    struct buffer all = {0};
    for (size_t i = 0; i < count; i++)
        buffer_append(&all, parts[i].bytes, parts[i].size);
    /* What is cut here is refused by method_finish(). */
    struct code code = code_of_bytes(compiler, (uint8_t *)all.data, MIN_OF(all.length, (size_t)INT16_MAX + 1));
    buffer_free(&all);
    return code;
}

static struct code with_u2(struct compiler *compiler, uint8_t opcode, size_t number) {
    return OPS(compiler, opcode, number >> 8, number);
}

int code_offset_of_kind(char kind) {
    return kind == 'J' ? 1 : kind == 'F' ? 2 : kind == 'D' ? 3 : kind == EXPR_OBJECT ? 4 : 0;
}

static uint16_t add_entry(struct compiler *compiler, struct pool_entry entry) {
    struct pool_builder *pool = &compiler->pool;
    VECTOR_EACH (each, &pool->entries)
        if (each->tag == entry.tag && each->first == entry.first && each->second == entry.second &&
            each->number == entry.number)
            return each - pool->entries.items;
    size_t index = pool->entries.count;
    VECTOR_PUSH(&pool->entries, entry);
    if (entry.tag == CONSTANT_LONG || entry.tag == CONSTANT_DOUBLE)
        VECTOR_PUSH(&pool->entries, {.tag = CONSTANT_NONE});
    return index;
}

uint16_t compiler_add_text(struct compiler *compiler, const char *text) {
    utf16_list units = {0};
    struct buffer bytes = {0};
    utf16_add_text(&units, text);
    /* Modified UTF-8 has each unit by itself, and no zero byte. */
    VECTOR_EACH (unit, &units) {
        if (*unit)
            text_add_code_point(&bytes, *unit);
        else
            buffer_add_string(&bytes, "\xc0\x80");
    }
    uint16_t index = pool_builder_text(&compiler->pool, (struct constant_text){bytes.data, bytes.length});
    VECTOR_FREE(&units);
    buffer_free(&bytes);
    return index;
}

uint16_t compiler_add_class(struct compiler *compiler, const char *signature) {
    const char *name = signature;
    if (*signature == 'L')
        name = arena_copy_text(&compiler->host->arena, signature + 1, strlen(signature) - 2);
    return add_entry(compiler, (struct pool_entry){CONSTANT_CLASS, .first = compiler_add_text(compiler, name)});
}

struct code code_with_class(struct compiler *compiler, uint8_t opcode, const char *signature) {
    return with_u2(compiler, opcode, compiler_add_class(compiler, signature));
}

struct code code_with_member(struct compiler *compiler, uint8_t opcode, const char *holder, const char *name,
                             const char *signature) {
    struct pool_entry member = {.tag = *signature == '(' ? CONSTANT_METHOD : CONSTANT_FIELD},
                      pair = {.tag = CONSTANT_NAME_AND_TYPE};
    member.first = holder ? compiler_add_class(compiler, holder) : OWN_CLASS_INDEX;
    pair.first = compiler_add_text(compiler, name);
    pair.second = compiler_add_text(compiler, signature);
    member.second = add_entry(compiler, pair);
    return with_u2(compiler, opcode, add_entry(compiler, member));
}

static int64_t bits_of(struct expr_value value) {
    int32_t bits;
    memcpy(&bits, &value.single, sizeof bits);
    return value.kind == 'F' ? bits : value.integer;
}

struct code code_literal(struct compiler *compiler, struct expr_value value) {
    static const enum constant_tag tags[] = {CONSTANT_INTEGER, CONSTANT_LONG, CONSTANT_FLOAT, CONSTANT_DOUBLE};
    if (value.kind == EXPR_OBJECT)
        return OPS(compiler, OPCODE_ACONST_NULL);
    struct pool_entry entry = {.tag = CONSTANT_STRING};
    if (value.kind == EXPR_TEXT)
        entry.first = compiler_add_text(compiler, value.text);
    else
        entry = (struct pool_entry){tags[code_offset_of_kind(value.kind)], .number = bits_of(value)};
    return with_u2(compiler, descriptor_slots(value.kind) == 2 ? OPCODE_LDC2_W : OPCODE_LDC_W,
                   add_entry(compiler, entry));
}

struct code code_load(struct compiler *compiler, char kind, size_t slot) {
    return OPS(compiler, JVM_WIDE, OPCODE_ILOAD + code_offset_of_kind(kind), slot >> 8, slot);
}

struct code code_store(struct compiler *compiler, char kind, size_t slot) {
    return OPS(compiler, JVM_WIDE, OPCODE_ISTORE + code_offset_of_kind(kind), slot >> 8, slot);
}

struct code code_drop(struct compiler *compiler, char kind) {
    return kind == EXPR_VOID ? (struct code){0} : OPS(compiler, descriptor_slots(kind) == 2 ? JVM_POP2 : JVM_POP);
}

struct code code_duplicate(struct compiler *compiler, char kind) {
    return OPS(compiler, descriptor_slots(kind) == 2 ? JVM_DUP2 : OPCODE_DUP);
}

struct code code_return(struct compiler *compiler, char kind) {
    return OPS(compiler, kind == EXPR_VOID ? JVM_RETURN : JVM_IRETURN + code_offset_of_kind(kind));
}

struct code code_jump(struct compiler *compiler, uint8_t opcode, int64_t distance) {
    return with_u2(compiler, opcode, (uint16_t)distance);
}

struct code code_branch(struct compiler *compiler, uint8_t opcode, struct code if_stays, struct code if_jumps) {
    return JOIN(compiler, with_u2(compiler, opcode, 3 + if_stays.size + 3), if_stays,
                with_u2(compiler, JVM_GOTO, 3 + if_jumps.size), if_jumps);
}

struct code code_convert(struct compiler *compiler, char from, char to) {
    struct arena *arena = &compiler->host->arena;
    if (from == to)
        return (struct code){0};
    if (to == EXPR_OBJECT) {
        const char *box = primitive_of_kind(from)->box;
        return code_with_member(compiler, OPCODE_INVOKESTATIC, box, "valueOf",
                                arena_printf(arena, "(%c)%s", from, box));
    }
    if (from == EXPR_OBJECT) {
        const struct primitive_type *type = primitive_of_kind(to);
        return JOIN(compiler, code_with_class(compiler, OPCODE_CHECKCAST, type->box),
                    code_with_member(compiler, OPCODE_INVOKEVIRTUAL, type->box,
                                     arena_printf(arena, "%sValue", type->name), arena_printf(arena, "()%c", to)));
    }
    static const char narrow_kinds[] = "BCS";
    int source = code_offset_of_kind(from), target = code_offset_of_kind(to);
    const char *narrow = strchr(narrow_kinds, to);
    return JOIN(compiler,
                source == target ? (struct code){0} : OPS(compiler, JVM_I2L + 3 * source + target - (target > source)),
                narrow ? OPS(compiler, JVM_I2B + (narrow - narrow_kinds)) : (struct code){0});
}

struct code code_input(struct compiler *compiler, struct input input) {
    size_t index = 0;
    /* Equal objects are not shared, or the code would depend on the values. */
    while (index < compiler->inputs.count && !(input.member && compiler->inputs.items[index].member == input.member &&
                                               compiler->inputs.items[index].kind == input.kind))
        index++;
    if (index == compiler->inputs.count)
        VECTOR_PUSH(&compiler->inputs, input);
    return JOIN(compiler, code_load(compiler, EXPR_OBJECT, compiler->method->inputs_slot),
                with_u2(compiler, JVM_SIPUSH, index), OPS(compiler, OPCODE_AALOAD));
}

struct code code_number(struct compiler *compiler, struct expr_value value) {
    VECTOR_PUSH(&compiler->numbers, integer_value('J', bits_of(value)));
    struct code code = JOIN(compiler, code_load(compiler, EXPR_OBJECT, compiler->method->inputs_slot + 1),
                            with_u2(compiler, JVM_SIPUSH, compiler->numbers.count - 1), OPS(compiler, JVM_LALOAD));
    if (descriptor_slots(value.kind) == 1)
        code = JOIN(compiler, code, code_convert(compiler, 'J', 'I'));
    if (value.kind != 'F' && value.kind != 'D')
        return code;
    bool is_float = value.kind == 'F';
    return JOIN(compiler, code,
                code_with_member(compiler, OPCODE_INVOKESTATIC, primitive_of_kind(value.kind)->box,
                                 is_float ? "intBitsToFloat" : "longBitsToDouble", is_float ? "(I)F" : "(J)D"));
}

static const char *erased(char kind) {
    return kind == EXPR_OBJECT ? OBJECT_SIGNATURE : primitive_of_kind(kind)->signature;
}

struct code code_invoke(struct compiler *compiler, struct input handle, struct code operands, const char *kinds,
                        char result) {
    struct buffer signature = {0};
    buffer_add_char(&signature, '(');
    for (; *kinds; kinds++)
        buffer_add_string(&signature, erased(*kinds));
    buffer_printf(&signature, ")%s", erased(result));
    struct code code = JOIN(
        compiler, code_input(compiler, handle), code_with_class(compiler, OPCODE_CHECKCAST, HANDLE_SIGNATURE), operands,
        code_with_member(compiler, OPCODE_INVOKEVIRTUAL, HANDLE_SIGNATURE, "invoke", buffer_string(&signature)));
    buffer_free(&signature);
    return code;
}

size_t method_add_slot(struct compiler *compiler, char kind) {
    struct compiled_method *method = compiler->method;
    size_t slot = method->slot_count;
    method->slot_count += descriptor_slots(kind);
    method->clearing = JOIN(compiler, method->clearing, code_literal(compiler, (struct expr_value){.kind = kind}),
                            code_store(compiler, kind, slot));
    return slot;
}

struct error *method_finish(struct compiler *compiler, struct code code, struct code *out) {
    enum {
        SLOTS_PER_STEP = 4,
        DEEPEST_STACK = 4096,
    };
    /* The last two are never reached. They give a jump past the last return somewhere to go. */
    code = JOIN(compiler, compiler->method->clearing, code, OPS(compiler, OPCODE_ACONST_NULL, JVM_ATHROW));
    if (code.size > INT16_MAX)
        return error_new(ERROR_FAILED, "the expression is too long to be compiled; split it up");
    struct buffer body = {0};
    class_add_u2(&body, MIN_OF(SLOTS_PER_STEP * (compiler->steps + 4), (size_t)DEEPEST_STACK));
    class_add_u2(&body, compiler->method->slot_count);
    class_add_u4(&body, code.size);
    buffer_append(&body, code.bytes, code.size);
    class_add_u4(&body, 0); /* No handlers, and no attributes. */
    *out = (struct code){arena_copy(&compiler->host->arena, body.data, body.length), body.length};
    buffer_free(&body);
    return NULL;
}
