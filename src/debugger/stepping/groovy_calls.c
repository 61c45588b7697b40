#include "debugger/stepping/groovy_calls.h"

#include "base/cstring.h"
#include "classfile/opcodes.h"

enum {
    LENGTH_OF_JUMP = 3,
};

typedef VECTOR(struct constant_text) site_names;

/* The index in the pool of what the instruction loads, or 0. */
static size_t loaded_constant(struct bytecode code, size_t index) {
    return code.bytes[index] == OPCODE_LDC     ? code.bytes[index + 1]
           : code.bytes[index] == OPCODE_LDC_W ? bytecode_pool_index(code, index)
                                               : 0;
}

static struct error *read_names(struct debugger *debugger, const struct class *class, const struct constant_pool *pool,
                                site_names *names) {
    for (size_t i = 0; i < class->base.method_count; i++) {
        struct bytecode code;
        if (!string_starts_with(class->base.methods[i].name, "$createCallSiteArray_"))
            continue;
        TRY(method_code(debugger, &class->base.methods[i], &code));
        int32_t site = -1;
        BYTECODE_EACH(index, code) {
            struct constant_text name;
            size_t constant = loaded_constant(code, index);
            if (constant_pool_integer(pool, constant, &site) || !constant_pool_string(pool, constant, &name) ||
                site < 0 || site > UINT16_MAX)
                continue;
            while (names->count <= (size_t)site)
                VECTOR_PUSH(names, (struct constant_text){0});
            names->items[site] = name;
        }
    }
    return NULL;
}

/* The test ends with this call, a jump to the first copy, and a jump to the second. */
static void note_test(struct bytecode code, size_t call, size_t from, struct groovy_calls *calls) {
    size_t jump = call + bytecode_length(code, call) + LENGTH_OF_JUMP;
    if (calls->second_copy || jump + LENGTH_OF_JUMP > code.size || code.bytes[jump] != OPCODE_GOTO)
        return;
    size_t target = jump + bytecode_pool_index(code, jump);
    if (target > from) {
        calls->test = jump;
        calls->second_copy = target;
    }
}

static void name_calls(const site_names *names, const struct constant_pool *pool, struct bytecode code, size_t from,
                       struct groovy_calls *calls) {
    word_list taken = {0}; /* The sites that are on the operand stack. */
    int array_slot = -1;
    size_t previous = 0;
    BYTECODE_EACH(index, code) {
        struct constant_member callee;
        int32_t site;
        size_t next = index + bytecode_length(code, index);
        if (array_slot >= 0 && bytecode_loaded_object(code, previous) == array_slot &&
            constant_pool_integer(pool, loaded_constant(code, index), &site))
            VECTOR_PUSH(&taken, (uint32_t)site);
        previous = index;
        if ((code.bytes[index] != OPCODE_INVOKESTATIC && code.bytes[index] != OPCODE_INVOKEINTERFACE) ||
            !constant_pool_member(pool, bytecode_pool_index(code, index), &callee))
            continue;
        if (constant_text_is(callee.name, "$getCallSiteArray") && bytecode_length(code, next)) {
            array_slot = bytecode_stored_object(code, next);
        } else if (constant_text_is(callee.name, "disabledStandardMetaClass")) {
            note_test(code, index, from, calls);
        } else if (constant_text_is(callee.owner, "org/codehaus/groovy/runtime/callsite/CallSite") && taken.count) {
            uint64_t called = taken.items[--taken.count];
            if (names->items && called < names->count)
                calls->names[index] = names->items[called];
        }
    }
    VECTOR_FREE(&taken);
}

struct error *groovy_read_calls(struct debugger *debugger, const struct class *class, const struct constant_pool *pool,
                                struct bytecode code, size_t from, struct arena *arena, struct groovy_calls *calls) {
    *calls = (struct groovy_calls){.names = arena_allocate(arena, code.size, sizeof *calls->names)};
    site_names names = {0};
    struct error *error = read_names(debugger, class, pool, &names);
    if (!error)
        name_calls(&names, pool, code, from, calls);
    VECTOR_FREE(&names);
    return error;
}
