#include "formats/class_folder.h"

#include "base/cstring.h"
#include "base/intern.h"
#include "base/output/output_file.h"
#include "base/output/progress.h"
#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

/* With a suffix, these stay within what file systems take. */
enum {
    LONGEST_PART = 220,
    LONGEST_PATH = 1000
};

/*
 * Each dot starts a new part, so that none can be "." or "..", and none is left empty. Returns false if the path does
 * not hold the whole name.
 */
static bool add_name_as_path(struct buffer *path, const char *class_name) {
    struct buffer name = {0};
    text_add_escaped(&name, class_name);
    size_t start = path->length, part = 0;
    bool is_whole = true;
    for (size_t i = 0; i < name.length; i++) {
        char character = name.data[i];
        bool starts_character = (character & 0xc0) != 0x80;
        if (starts_character && ((part >= LONGEST_PART && character != '.') || path->length - start >= LONGEST_PATH)) {
            is_whole = false;
            break;
        }
        bool ends_part = character == '.' && part;
        buffer_add_char(path, ends_part ? '/' : character == '.' || character == '/' ? '+' : character);
        part = ends_part ? 0 : part + 1;
    }
    buffer_free(&name);
    return is_whole;
}

static struct interned *intern_string(struct interner *table, struct arena *arena, const char *text) {
    return intern(table, arena, text, strlen(text));
}

/* A name that several loaders define goes into a folder for each, and one that still repeats gets its address. */
static void choose_paths(const char *folder, struct extracted_class *classes, size_t count, struct arena *arena) {
    static char several_loaders;
    struct interner loader_by_name = {0}, taken = {0};
    for (size_t i = 0; i < count; i++) {
        struct interned *name = intern_string(&loader_by_name, arena, classes[i].loaded->klass->name);
        void *loader = classes[i].loaded->loader;
        name->value = !name->value || name->value == loader ? loader : &several_loaders;
    }
    struct buffer path = {0};
    for (size_t i = 0; i < count; i++) {
        const struct klass *klass = classes[i].loaded->klass;
        if (classes[i].file.failure)
            continue;
        path.length = 0;
        buffer_printf(&path, "%s/", folder);
        if (intern_string(&loader_by_name, arena, klass->name)->value == &several_loaders)
            buffer_printf(&path, "loader-%u/", classes[i].loaded->loader->number);
        bool needs_address = !add_name_as_path(&path, klass->name);
        while (needs_address || intern_string(&taken, arena, buffer_string(&path))->value) {
            buffer_printf(&path, "+0x%" PRIx64, klass->address);
            needs_address = false;
        }
        intern_string(&taken, arena, buffer_string(&path))->value = &classes[i];
        classes[i].path = arena_printf(arena, "%s.class", buffer_string(&path));
    }
    buffer_free(&path);
    interner_free(&loader_by_name);
    interner_free(&taken);
}

/* Opens the folder of a path, from `position` on, making what is missing and following no symbolic link. */
static struct error *open_parent(int root, const char *path, size_t position, int *out) {
    char *copy = memory_copy_string(path);
    struct error *error = NULL;
    *out = dup(root);
    for (char *part = copy + position, *slash; !error && (slash = strchr(part, '/')); part = slash + 1) {
        *slash = '\0';
        int child = mkdirat(*out, part, 0700) == 0 || errno == EEXIST
                        ? openat(*out, part, O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC)
                        : -1;
        if (child < 0)
            error = errno == ENOTDIR
                        ? error_new(ERROR_FAILED, "%s is a file or a symbolic link; extract into another folder", copy)
                        : error_from_errno("cannot make the folder %s", copy);
        close(*out);
        *out = child;
        *slash = '/';
    }
    free(copy);
    return error;
}

static struct error *write_class(int root, size_t position, const struct extracted_class *class, bool force) {
    int parent;
    TRY(open_parent(root, class->path, position, &parent));
    struct output_file file;
    struct error *error = output_file_open_in(&file, parent, class->path, force);
    close(parent);
    if (!error)
        error = output_file_write(&file, class->file.bytes.data, class->file.bytes.length);
    if (!error)
        error = output_file_commit(&file);
    output_file_discard(&file);
    return error;
}

struct error *class_folder_write(const char *folder, bool force, struct extracted_class *classes, size_t count,
                                 struct arena *arena) {
    size_t length = strlen(folder);
    while (length && folder[length - 1] == '/')
        length--;
    choose_paths(arena_copy_text(arena, folder, length), classes, count, arena);
    for (size_t i = 0; i < count && !force; i++) {
        if (classes[i].path && access(classes[i].path, F_OK) == 0)
            return error_new(ERROR_FAILED, "%s exists already; choose another folder, or replace it with --force",
                             classes[i].path);
    }
    int root = mkdir(folder, 0700) == 0 || errno == EEXIST ? open(folder, O_PATH | O_DIRECTORY | O_CLOEXEC) : -1;
    if (root < 0)
        return error_from_errno("cannot make the folder %s", folder);
    struct error *error = NULL;
    progress_begin("Writing class files", count);
    for (size_t i = 0; i < count && !error; i++) {
        error = classes[i].path ? write_class(root, length + 1, &classes[i], force) : NULL;
        progress_advance(1);
    }
    progress_end();
    close(root);
    return error;
}
