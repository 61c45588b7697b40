#include "debugger/program/source_maps.h"

#include "base/cstring.h"
#include "debugger/link/replies.h"
#include "debugger/session/ask.h"

struct reply *ask_source_map(struct debugger *debugger, const struct class *class) {
    return ASK(debugger, &debugger->lasting, JDWP_TYPE_SOURCE_DEBUG_EXTENSION, ID(class->base.id));
}

static const char *source_name_of(struct arena *arena, const struct source_file *file) {
    const char *path = file->path ? file->path + strspn(file->path, "/") : "";
    return arena_printf(arena, "%.*s%s", (int)(path_last_part(path) - path), path, path_last_part(file->name));
}

/* The copy's vectors are in the arena, and never grow. */
static struct stratum *keep_stratum(struct arena *arena, const struct stratum *stratum) {
    struct stratum *kept = ARENA_NEW(arena, struct stratum);
    kept->name = arena_printf(arena, "%s", stratum->name);
    kept->files.items = arena_allocate(arena, stratum->files.count, sizeof *kept->files.items);
    VECTOR_EACH (file, &stratum->files)
        kept->files.items[kept->files.count++] = (struct source_file){file->id, .path = source_name_of(arena, file)};
    kept->ranges.items = arena_allocate(arena, stratum->ranges.count, sizeof *kept->ranges.items);
    VECTOR_EACH (range, &stratum->ranges)
        kept->ranges.items[kept->ranges.count++] = *range;
    return kept;
}

struct error *class_load_source_map(struct debugger *debugger, struct class *class) {
    if (class->has_source_map)
        return NULL;
    struct reply *reply = ask_source_map(debugger, class);
    TRY(class_load_source_name(debugger, class));
    TRY(wire_wait(&debugger->wire, reply));
    class->has_source_map = true;
    class->source_map = NULL;
    if (reply->error)
        return NULL;
    struct jdwp_reader in = reply->body;
    struct source_map map;
    bool is_map = source_map_parse(&map, read_text(&in, &debugger->state.arena));
    const struct stratum *stratum = is_map ? source_map_stratum(&map, NULL) : NULL;
    if (stratum)
        class->source_map = keep_stratum(&debugger->lasting.arena, stratum);
    source_map_free(&map);
    return NULL;
}

void class_map_line(const struct class *class, int *line, const char **source_name) {
    int64_t id, mapped;
    if (!class->source_map || !stratum_line(class->source_map, *line, &id, &mapped) || mapped > INT32_MAX)
        return;
    VECTOR_EACH (file, &class->source_map->files) {
        if (file->id == id) {
            *line = (int)mapped;
            *source_name = file->path;
        }
    }
}

bool class_has_inlined_code(const struct class *class) {
    return class->source_map && string_equals(class->source_map->name, "Kotlin");
}

/* The compiler marks inlined code with variables that are in scope for just that. Without a table there are none. */
static struct jdwp_reader open_marks(struct debugger *debugger, uint64_t class, uint64_t method) {
    struct jdwp_reader in;
    await_if_any(debugger, ASK(debugger, &debugger->lasting, JDWP_METHOD_VARIABLE_TABLE, ID(class), ID(method)), &in);
    jdwp_read_bytes(&in, 8);
    return in;
}

static bool take_mark(struct debugger *debugger, struct jdwp_reader *in, struct inlined_range *mark) {
    while (in->left && !in->failed) {
        int64_t start = (uint32_t)jdwp_read_number(in, 8);
        const char *name = read_text(in, &debugger->state.arena);
        read_text(in, &debugger->state.arena);
        *mark = (struct inlined_range){start, start + jdwp_read_int(in), string_starts_with(name, "$i$a$"), name};
        jdwp_read_int(in);
        if (mark->is_lambda || string_starts_with(mark->name, "$i$f$"))
            return true;
    }
    return false;
}

struct inlined_range method_inlined_range(struct debugger *debugger, const struct class *class, uint64_t method,
                                          int64_t index) {
    struct inlined_range innermost = {0};
    if (!class_has_inlined_code(class))
        return innermost;
    struct jdwp_reader in = open_marks(debugger, class->base.id, method);
    for (struct inlined_range mark; take_mark(debugger, &in, &mark);) {
        if (inlined_range_has(mark, index) && mark.start >= innermost.start)
            innermost = mark;
    }
    return innermost;
}

void method_inlined_lambdas(struct debugger *debugger, const struct expr_member *method, inlined_range_list *lambdas) {
    if (!class_has_inlined_code((const struct class *)method->holder))
        return;
    struct jdwp_reader in = open_marks(debugger, method->holder->id, method->id);
    for (struct inlined_range mark; take_mark(debugger, &in, &mark);) {
        if (mark.is_lambda)
            VECTOR_PUSH(lambdas, mark);
    }
}

bool method_is_inline(struct debugger *debugger, const struct expr_member *method) {
    const char *own = arena_printf(&debugger->state.arena, "$i$f$%s", method->name);
    struct jdwp_reader in = open_marks(debugger, method->holder->id, method->id);
    for (struct inlined_range mark; take_mark(debugger, &in, &mark);) {
        if (string_equals(mark.name, own))
            return true;
    }
    return false;
}
