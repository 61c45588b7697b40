/* The calls of a line, of which a step can enter one. */
#include "base/cstring.h"
#include "base/text.h"
#include "classfile/opcodes.h"
#include "debugger/program/code.h"
#include "debugger/program/frames.h"
#include "debugger/program/places.h"
#include "debugger/session/session.h"

/* What a compiler calls of its own accord. */
static bool is_unwritten(const struct constant_member *callee) {
    static const char *const owners[] = {"kotlin/jvm/internal/Intrinsics", "scala/runtime/BoxesRunTime",
                                         "groovy/lang/Reference"};
    for (size_t i = 0; i < COUNT_OF(owners); i++) {
        if (constant_text_is(callee->owner, owners[i]))
            return true;
    }
    return constant_text_is(callee->name, "$jacocoInit");
}

static const char *copy_name(struct arena *arena, struct constant_text name) {
    struct buffer text = {0};
    text_add_modified_utf8(&text, (const uint8_t *)name.bytes, name.length);
    char *copy = arena_printf(arena, "%s", buffer_string(&text));
    buffer_free(&text);
    for (char *slash = copy; (slash = strchr(slash, '/'));)
        *slash = '.';
    if (string_ends_with(copy, "$default"))
        *strrchr(copy, '$') = 0;
    return copy;
}

struct error *debugger_list_calls(struct debugger *debugger, uint64_t thread, struct arena *arena,
                                  struct debugger_calls *calls) {
    session_enter(debugger);
    *calls = (struct debugger_calls){0};
    struct frame top;
    struct debugger_place place;
    TRY(frame_at(debugger, (struct debugger_frame){thread, 0}, &top));
    TRY(place_of(debugger, top.location, &place));
    if (!place.line)
        return NULL;
    const struct class *class = class_of_id(debugger, top.location.tag, top.location.type);
    struct lines lines;
    struct bytecode code;
    struct constant_pool pool;
    TRY(method_lines(debugger, class, top.location.method, &lines));
    TRY(method_code(debugger, class_method(class, top.location.method), &code));
    if (!class_read_constants(debugger, class, &pool))
        return error_new(ERROR_UNSUPPORTED, "the JVM does not give the constants of %s", class->name);
    const struct line_start *here = line_start_at(lines, MAX_OF(top.location.index, lines.items[0].index));
    calls->items = arena_allocate(arena, code.size, sizeof *calls->items);
    BYTECODE_EACH(index, code) {
        struct constant_member callee;
        if ((int64_t)index < MAX_OF(top.location.index, here->index) || code.bytes[index] < OPCODE_INVOKEVIRTUAL ||
            code.bytes[index] > OPCODE_INVOKEINTERFACE ||
            line_start_at(lines, (int64_t)index)->java_line != here->java_line ||
            !constant_pool_member(&pool, bytecode_pool_index(code, index), &callee) || is_unwritten(&callee))
            continue;
        calls->items[calls->count++] =
            (struct debugger_call){(int)index + 1, copy_name(arena, callee.owner),
                                   constant_text_is(callee.name, "<init>") ? "new" : copy_name(arena, callee.name)};
    }
    constant_pool_free(&pool);
    return NULL;
}
