#include "base/cstring.h"
#include "base/text.h"
#include "classfile/constant_pool.h"
#include "debugger/program/class_search.h"
#include "debugger/program/objects.h"
#include "debugger/redefinition/detection.h"
#include "debugger/redefinition/follow.h"
#include "debugger/session/ask.h"
#include "debugger/session/session.h"
#include "debugger/threads.h"
#include "jdwp/link.h"

#include <errno.h>
#include <fts.h>

struct class_file {
    const char *signature;
    const char *path;
    struct buffer bytes;
};

typedef VECTOR(struct class_file) class_files;

static struct error *read_class_file(const char *path, struct arena *arena, class_files *files) {
    VECTOR_PUSH(files, (struct class_file){.path = arena_printf(arena, "%s", path)});
    struct class_file *file = VECTOR_LAST(files);
    if (!buffer_add_file(&file->bytes, path))
        return error_from_errno("cannot read %s", path);
    struct constant_text name;
    if (!class_file_name((const uint8_t *)file->bytes.data, file->bytes.length, &name))
        return error_new(ERROR_CORRUPT, "%s is not a class file%s", path,
                         string_ends_with(path, ".java") ? "; compile it, and name the result" : "");
    struct buffer text = {0};
    text_add_modified_utf8(&text, (const uint8_t *)name.bytes, name.length);
    file->signature = arena_printf(arena, "L%s;", buffer_string(&text));
    buffer_free(&text);
    return NULL;
}

static struct error *read_path(const char *path, struct arena *arena, class_files *files) {
    FTS *tree = fts_open((char *[]){(char *)path, NULL}, FTS_LOGICAL, NULL);
    if (!tree)
        return error_from_errno("cannot read %s", path);
    size_t before = files->count;
    struct error *error = NULL;
    for (const FTSENT *entry; !error && (entry = fts_read(tree));) {
        errno = entry->fts_errno;
        if (entry->fts_info == FTS_DNR || entry->fts_info == FTS_ERR || entry->fts_info == FTS_NS)
            error = error_from_errno("cannot read %s", entry->fts_path);
        else if (entry->fts_info == FTS_F && (!entry->fts_level || string_ends_with(entry->fts_name, ".class")))
            error = read_class_file(entry->fts_path, arena, files);
    }
    fts_close(tree);
    return error || files->count > before ? error : error_new(ERROR_NOT_FOUND, "%s has no class files", path);
}

static int compare_files(const void *a, const void *b) {
    return strcmp(((const struct class_file *)a)->signature, ((const struct class_file *)b)->signature);
}

/* Fills the body of the command, without its count. */
static struct error *match_classes(struct debugger *debugger, class_files *files, class_list *classes,
                                   struct buffer *body, struct debugger_swap *swap) {
    VECTOR_SORT(files, compare_files);
    VECTOR_EACH (file, files) {
        if (file > files->items && !compare_files(file - 1, file))
            return error_new(ERROR_FAILED, "%s and %s hold the same class; name one of them", file[-1].path,
                             file->path);
        ask_classes(debugger, file->signature);
    }
    VECTOR_EACH (file, files) {
        size_t before = classes->count;
        TRY(classes_named(debugger, file->signature, classes));
        swap->not_loaded += classes->count == before;
        for (size_t i = before; i < classes->count; i++) {
            jdwp_write_id(body, classes->items[i]->base.id);
            jdwp_write_int(body, (int32_t)file->bytes.length);
            buffer_append(body, file->bytes.data, file->bytes.length);
        }
    }
    if (!classes->count)
        return error_new(ERROR_NOT_FOUND, "the JVM has not loaded %s, so there is nothing to redefine",
                         files->count == 1 ? "that class" : "any of those classes");
    if (body->length > JDWP_COMMAND_LIMIT - 2 * JDWP_HEADER_SIZE)
        return error_new(ERROR_FAILED, "those classes come to over 64 MiB; name the ones that have changed");
    return NULL;
}

static struct error *swap_classes(struct debugger *debugger, const class_list *classes, const struct buffer *body) {
    /* No thread may pass the breakpoints while they are gone. */
    session_hold(debugger);
    objects_pin(debugger);
    struct error *error = await(
        debugger, SEND(debugger, &debugger->state, JDWP_VM_REDEFINE_CLASSES, INT(classes->count), BYTES(body)), NULL);
    if (!error) {
        redefinitions_follow(debugger, classes, REDEFINED_BY_US, 0);
        /* Their subclasses' counts have gone up too, which must not pass for another agent's work. */
        class_list subclasses = {0};
        redefinition_find_changed(debugger, &subclasses);
        if (subclasses.count)
            redefinitions_follow(debugger, &subclasses, REDEFINED_BY_US, 0);
        VECTOR_FREE(&subclasses);
    }
    session_release(debugger);
    wire_flush(&debugger->wire);
    return error;
}

/* None if the thread runs, or has ended. */
static struct debugger_frames frames_if_stopped(struct debugger *debugger, uint64_t thread, struct arena *arena) {
    struct debugger_frames frames = {0};
    if (thread && debugger_is_thread_stopped(debugger, thread))
        error_free(debugger_frames(debugger, thread, 0, INT32_MAX, arena, &frames)); /* They are only for a hint. */
    return frames;
}

/* A frame in old code has lost its method's name, so that is taken from before the swap. */
static void find_stale_frame(struct debugger_frames before, struct debugger_frames after, struct arena *arena,
                             struct debugger_swap *swap) {
    bool has_native = false;
    for (size_t i = 0; i < MIN_OF(before.count, after.count) && !swap->stale_method; i++) {
        has_native |= after.items[i].is_native;
        if (!after.items[i].is_obsolete || before.items[i].is_obsolete)
            continue;
        swap->stale_method = arena_printf(arena, "%s.%s", before.items[i].class_name, before.items[i].method_name);
        swap->stale_depth = i;
        swap->can_pop_stale = !has_native && i + 1 < after.count && !after.items[i + 1].is_native;
    }
}

struct error *debugger_redefine(struct debugger *debugger, struct debugger_names paths, uint64_t thread,
                                struct arena *arena, struct debugger_swap *swap) {
    TRY(session_check_writable(debugger));
    session_enter(debugger);
    *swap = (struct debugger_swap){0};
    struct debugger_frames before = frames_if_stopped(debugger, thread, arena);
    class_files files = {0};
    class_list classes = {0};
    struct buffer body = {0};
    struct error *error = NULL;
    for (size_t i = 0; i < paths.count && !error; i++)
        error = read_path(paths.items[i], arena, &files);
    if (!error)
        error = match_classes(debugger, &files, &classes, &body, swap);
    if (!error)
        error = swap_classes(debugger, &classes, &body);
    if (!error)
        find_stale_frame(before, frames_if_stopped(debugger, thread, arena), arena, swap);
    swap->redefined.items = arena_allocate(arena, classes.count, sizeof *swap->redefined.items);
    for (size_t i = 0; !error && i < classes.count; i++)
        swap->redefined.items[swap->redefined.count++] = classes.items[i]->name;
    VECTOR_EACH (file, &files)
        buffer_free(&file->bytes);
    VECTOR_FREE(&files);
    VECTOR_FREE(&classes);
    buffer_free(&body);
    return error;
}
