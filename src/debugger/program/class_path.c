#include "debugger/program/class_path.h"

#include "base/cstring.h"
#include "classfile/constant_pool.h"
#include "debugger/link/replies.h"
#include "debugger/session/ask.h"

#include <fts.h>
#include <limits.h>
#include <unzip.h>

enum {
    /* The class path is often just the working folder, whatever that holds. */
    MOST_FILES = 100000,
    LARGEST_CLASS = 4 << 20,
    POOL_COUNT_OFFSET = 8,
};

static const char ENDING[] = ".class";

void class_path_each(struct debugger *debugger, void (*visit)(void *context, const char *base, const char *entry),
                     void *context) {
    struct jdwp_reader in;
    /* Without it, the user names the sources, and only loaded classes are completed. */
    await_if_any(debugger, ASK(debugger, &debugger->state, JDWP_VM_CLASS_PATHS), &in);
    const char *base = read_text(&in, &debugger->state.arena);
    for (size_t left = jdwp_read_count(&in, 4); left; left--)
        visit(context, *base ? base : NULL, read_text(&in, &debugger->state.arena));
}

static void add_class(struct class_path *class_path, const char *entry, const char *jar, const char *path) {
    if (!string_ends_with(entry, ENDING) || strchr(entry, '-'))
        return;
    char *name = arena_copy_text(&class_path->arena, entry, strlen(entry) - strlen(ENDING));
    for (char *slash = name; (slash = strchr(slash, '/'));)
        *slash = '.';
    VECTOR_PUSH(&class_path->classes, (struct class_on_path){name, jar, arena_printf(&class_path->arena, "%s", path)});
}

static void add_folder(struct class_path *class_path, const char *folder) {
    FTS *tree =
        fts_open((char *[]){(char *)folder, NULL}, FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR | FTS_NOSTAT, NULL);
    FTSENT *entry;
    for (size_t count = 0; tree && count < MOST_FILES && (entry = fts_read(tree)); count++) {
        const char *below = entry->fts_path + strlen(folder);
        if (entry->fts_info == FTS_D && entry->fts_level && strpbrk(entry->fts_name, ".- "))
            fts_set(tree, entry, FTS_SKIP);
        else if (entry->fts_level)
            add_class(class_path, below + (*below == '/'), NULL, entry->fts_path);
    }
    if (tree)
        fts_close(tree);
}

static void add_entry(void *context, const char *base, const char *entry) {
    struct class_path *class_path = context;
    const char *path = *entry == '/' || !base ? arena_printf(&class_path->arena, "%s", entry)
                                              : arena_printf(&class_path->arena, "%s/%s", base, entry);
    unzFile zip = string_ends_with(path, ".jar") ? unzOpen64(path) : NULL;
    if (!zip) {
        add_folder(class_path, path);
        return;
    }
    for (int status = unzGoToFirstFile(zip); status == UNZ_OK; status = unzGoToNextFile(zip)) {
        char name[PATH_MAX] = "";
        unzGetCurrentFileInfo64(zip, NULL, name, sizeof name - 1, NULL, 0, NULL, 0);
        add_class(class_path, name, path, name);
    }
    unzClose(zip);
}

const struct class_path *class_path_of(struct debugger *debugger) {
    if (!debugger->class_path) {
        debugger->class_path = memory_allocate(1, sizeof *debugger->class_path);
        class_path_each(debugger, add_entry, debugger->class_path);
    }
    return debugger->class_path;
}

void class_path_free(struct class_path *class_path) {
    if (!class_path)
        return;
    VECTOR_FREE(&class_path->classes);
    arena_free(&class_path->arena);
    free(class_path);
}

static void read_from_jar(const struct class_on_path *class, struct buffer *bytes) {
    unzFile zip = unzOpen64(class->jar);
    if (zip && unzLocateFile(zip, class->path, 1) == UNZ_OK && unzOpenCurrentFile(zip) == UNZ_OK) {
        int size = unzReadCurrentFile(zip, buffer_extend(bytes, LARGEST_CLASS), LARGEST_CLASS);
        bytes->length = MAX_OF(size, 0);
    }
    if (zip)
        unzClose(zip);
}

/* Passes the fields or the methods. `names` may be NULL. */
static void read_members(struct jdwp_reader *in, const struct constant_pool *pool, struct arena *arena,
                         name_list *names) {
    for (size_t left = jdwp_read_number(in, 2); left && !in->failed; left--) {
        struct constant_text name;
        jdwp_read_bytes(in, 2);
        if (constant_pool_text(pool, jdwp_read_number(in, 2), &name) && names)
            VECTOR_PUSH(names, arena_copy_text(arena, name.bytes, name.length));
        jdwp_read_bytes(in, 2);
        for (size_t attributes = jdwp_read_number(in, 2); attributes && jdwp_read_bytes(in, 2); attributes--)
            jdwp_read_bytes(in, jdwp_read_number(in, 4));
    }
}

void class_path_members(const struct class_on_path *class, bool wants_fields, struct arena *arena, name_list *names) {
    struct buffer bytes = {0};
    if (class->jar)
        read_from_jar(class, &bytes);
    else
        buffer_add_file(&bytes, class->path);
    /* A class file is big-endian, as JDWP is. */
    struct jdwp_reader in = {(const uint8_t *)bytes.data, bytes.length, false};
    jdwp_read_bytes(&in, POOL_COUNT_OFFSET);
    size_t count = jdwp_read_number(&in, 2);
    struct constant_pool pool;
    if (!in.failed && constant_pool_parse(&pool, in.next, in.left, count)) {
        /* The access flags, the class and its superclass come before the interfaces. */
        jdwp_read_bytes(&in, pool.size + 6);
        jdwp_read_bytes(&in, 2 * jdwp_read_number(&in, 2));
        read_members(&in, &pool, arena, wants_fields ? names : NULL);
        read_members(&in, &pool, arena, wants_fields ? NULL : names);
        constant_pool_free(&pool);
    }
    buffer_free(&bytes);
}
