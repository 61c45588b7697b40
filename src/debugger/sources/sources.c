#include "debugger/sources/sources.h"

#include "base/cstring.h"
#include "base/intern.h"
#include "base/text_file.h"
#include "base/vector.h"
#include "debugger/sources/archive.h"
#include "debugger/sources/modules.h"
#include "debugger/sources/nested_jars.h"
#include "debugger/sources/text.h"

#include <glob.h>
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    SIZE_LIMIT = 64 << 20
};

/* In the order of search. */
enum rank {
    RANK_GIVEN,
    RANK_JDK,
    RANK_GUESSED,
    RANK_MODULE, /* Only for sources_find_in_build(). */
    RANK_COUNT
};

struct root {
    const char *path;
    bool is_folder;
    bool is_indexed;
    struct source_archive *archive;
};

struct file {
    struct source source;
    struct source_archive *archive;
    struct stat status_when_read;
    struct arena text;
};

/* What a name has led to. With no file, it is searched for again once there are more roots. */
struct lookup {
    struct file *file;
    size_t roots_searched, modules_searched;
};

struct sources {
    struct arena arena;
    VECTOR(struct root) roots[RANK_COUNT];
    size_t root_count;
    struct interner known_roots, lookups, files_by_path;
    VECTOR(struct file *) files;
    const char *first_jar; /* Of the class path. It may have others inside, which are looked for at the first miss. */
    bool has_looked_inside;
    VECTOR(const char *) copied_jars; /* Their originals are looked for at the next miss. */
    VECTOR(const char *) builds;      /* Folders whose modules have yet to be listed. */
};

static const char *const PROJECT_FOLDERS[] = {
    "src/main/java",  "src/test/java",   "src/main/kotlin", "src/test/kotlin", "src/main/scala",
    "src/test/scala", "src/main/groovy", "src/test/groovy", "src/main/webapp", "src"};

struct sources *sources_new(void) {
    return memory_allocate(1, sizeof(struct sources));
}

void sources_free(struct sources *sources) {
    if (!sources)
        return;
    for (int rank = 0; rank < RANK_COUNT; rank++) {
        VECTOR_EACH (root, &sources->roots[rank])
            source_archive_close(root->archive);
        VECTOR_FREE(&sources->roots[rank]);
    }
    VECTOR_EACH (file, &sources->files)
        arena_free(&(*file)->text);
    VECTOR_FREE(&sources->files);
    VECTOR_FREE(&sources->builds);
    VECTOR_FREE(&sources->copied_jars);
    interner_free(&sources->known_roots);
    interner_free(&sources->lookups);
    interner_free(&sources->files_by_path);
    arena_free(&sources->arena);
    free(sources);
}

/* Links are kept, as an editor knows a file by the path that it opened. */
static const char *make_absolute(struct sources *sources, const char *path) {
    char resolved[PATH_MAX];
    bool is_plain = *path == '/' && !strstr(path, "/.") && !strstr(path, "//") && !string_ends_with(path, "/");
    return arena_printf(&sources->arena, "%s", !is_plain && realpath(path, resolved) ? resolved : path);
}

/* False if it is neither a folder nor a file. */
static bool add_root(struct sources *sources, enum rank rank, const char *path) {
    struct stat status;
    if (stat(path, &status) || !(S_ISDIR(status.st_mode) || S_ISREG(status.st_mode)))
        return false;
    path = make_absolute(sources, path);
    const char *key = arena_printf(&sources->arena, "%d%s", rank, path);
    struct interned *known = intern(&sources->known_roots, &sources->arena, key, strlen(key));
    if (!known->value) {
        known->value = sources;
        VECTOR_PUSH(&sources->roots[rank], (struct root){.path = path, .is_folder = S_ISDIR(status.st_mode)});
        sources->root_count++;
    }
    return true;
}

static void add_project(struct sources *sources, enum rank rank, const char *folder) {
    for (size_t i = 0; i < COUNT_OF(PROJECT_FOLDERS); i++)
        add_root(sources, rank, arena_printf(&sources->arena, "%s/%s", folder, PROJECT_FOLDERS[i]));
}

struct error *sources_add_path(struct sources *sources, const char *list) {
    const char *missing = NULL;
    for (char *rest = arena_printf(&sources->arena, "%s", list), *path; (path = strsep(&rest, ":"));) {
        if (add_root(sources, RANK_GIVEN, path)) {
            add_project(sources, RANK_GIVEN, path);
            VECTOR_PUSH(&sources->builds, make_absolute(sources, path));
        } else if (*path && !missing) {
            missing = path;
        }
    }
    return missing ? error_new(ERROR_NOT_FOUND, "there is no folder or jar %s; check the source path", missing) : NULL;
}

/* Gradle keeps each file of a version in a folder of its own, which is named for the file's hash. */
static void add_from_gradle_cache(struct sources *sources, const char *sources_jar) {
    const char *name = path_last_part(sources_jar);
    if (!strstr(sources_jar, "/files-2.1/") || strpbrk(sources_jar, "*?[\\"))
        return;
    glob_t found;
    if (glob(arena_printf(&sources->arena, "%.*s../*/%s", (int)(name - sources_jar), sources_jar, name), 0, NULL,
             &found))
        return;
    add_root(sources, RANK_GUESSED, found.gl_pathv[0]);
    globfree(&found);
}

void sources_add_class_path(struct sources *sources, const char *base, const char *entry) {
    const char *path = *entry == '/' || !base ? entry : arena_printf(&sources->arena, "%s/%s", base, entry);
    path = make_absolute(sources, *path ? path : ".");
    if (string_ends_with(path, ".jar") || string_ends_with(path, ".war")) {
        sources->first_jar = sources->first_jar ? sources->first_jar : path;
        const char *beside = arena_printf(&sources->arena, "%.*s-sources.jar", (int)strlen(path) - 4, path);
        if (!add_root(sources, RANK_GUESSED, beside))
            add_from_gradle_cache(sources, beside);
        if (string_ends_with(arena_copy_text(&sources->arena, path, path_last_part(path) - path), "/lib/"))
            VECTOR_PUSH(&sources->copied_jars, path);
    } else {
        /* Not a jar too: few hold sources, and reading the contents of hundreds would delay the first stop. */
        add_root(sources, RANK_GUESSED, path);
    }
    static const char *const outputs[] = {"/target/", "/build/classes/", "/build/libs/"};
    for (size_t i = 0; i < COUNT_OF(outputs); i++)
        for (const char *at = path; (at = strstr(at, outputs[i])); at++)
            add_project(sources, RANK_GUESSED, arena_copy_text(&sources->arena, path, at - path));
}

void sources_add_module_path(struct sources *sources, const char *base, const char *list) {
    for (char *rest = arena_printf(&sources->arena, "%s", list), *entry; (entry = strtok_r(rest, ":", &rest));) {
        const char *path = *entry == '/' || !base ? entry : arena_printf(&sources->arena, "%s/%s", base, entry);
        sources_add_class_path(sources, NULL, path);
        /* An entry is a module, or a folder of them. */
        glob_t modules;
        if (glob(arena_printf(&sources->arena, "%s/*", path), 0, NULL, &modules))
            continue;
        for (size_t i = 0; i < modules.gl_pathc; i++) {
            const char *module = modules.gl_pathv[i];
            if (string_ends_with(module, ".jar"))
                sources_add_class_path(sources, NULL, module);
            else if (!access(arena_printf(&sources->arena, "%s/module-info.class", module), F_OK))
                add_root(sources, RANK_GUESSED, /* As javac's --module-source-path lays them out. */
                         arena_printf(&sources->arena, "%s/../src/%s", path, path_last_part(module)));
        }
        globfree(&modules);
    }
}

void sources_add_jdk(struct sources *sources, const char *java_home) {
    /* On JDK 8, java.home is the jre folder. */
    static const char *const places[] = {"lib/src.zip", "src.zip", "../src.zip"};
    for (size_t i = 0; i < COUNT_OF(places) - !string_ends_with(java_home, "/jre"); i++)
        if (add_root(sources, RANK_JDK, arena_printf(&sources->arena, "%s/%s", java_home, places[i])))
            return;
}

static struct file *new_file(struct sources *sources, const char *path) {
    struct file *file = ARENA_NEW(&sources->arena, struct file);
    file->source.path = path;
    VECTOR_PUSH(&sources->files, file);
    return file;
}

static struct file *plain_file(struct sources *sources, const char *path) {
    struct stat status;
    if (stat(path, &status) || !S_ISREG(status.st_mode))
        return NULL;
    struct interned *known = intern(&sources->files_by_path, &sources->arena, path, strlen(path));
    return known->value ? known->value : (known->value = new_file(sources, known->bytes));
}

static const char *declared_name(struct sources *sources, const struct source *source) {
    struct buffer name = {0};
    source_add_package_folders(source, &name);
    const char *whole = arena_printf(&sources->arena, "%s%s", buffer_string(&name), path_last_part(source->path));
    buffer_free(&name);
    return whole;
}

static struct file *find_in_folder(struct sources *sources, const char *folder, const char *name) {
    struct buffer path = {0};
    buffer_printf(&path, "%s/%s", folder, name);
    struct file *file = plain_file(sources, buffer_string(&path));
    if (!file && strchr(name, '/')) {
        /* javac takes a file from outside its package's folders too. */
        path.length = 0;
        buffer_printf(&path, "%s/%s", folder, path_last_part(name));
        file = plain_file(sources, buffer_string(&path));
        struct error *error = file ? source_read(sources, &file->source) : NULL;
        if (file && (error || !string_equals(declared_name(sources, &file->source), name)))
            file = NULL;
        error_free(error); /* A file that cannot be read is no match, and the search goes on. */
    }
    buffer_free(&path);
    return file;
}

static struct file *find_in_archive(struct sources *sources, struct root *root, const char *name) {
    if (!root->is_indexed)
        root->archive = source_archive_open(root->path);
    root->is_indexed = true;
    const char *entry = root->archive ? source_archive_find(root->archive, name) : NULL;
    if (!entry)
        return NULL;
    struct file *file = new_file(sources, entry);
    file->source.archive = root->path;
    file->archive = root->archive;
    return file;
}

static struct lookup *lookup_of(struct sources *sources, const char *name) {
    struct interned *known = intern(&sources->lookups, &sources->arena, name, strlen(name));
    return known->value ? known->value : (known->value = ARENA_NEW(&sources->arena, struct lookup));
}

static struct source *search_roots(struct sources *sources, const char *name) {
    struct lookup *lookup = lookup_of(sources, name);
    for (int rank = 0; rank < RANK_MODULE && lookup->roots_searched != sources->root_count; rank++)
        VECTOR_EACH (root, &sources->roots[rank])
            if (!lookup->file)
                lookup->file =
                    root->is_folder ? find_in_folder(sources, root->path, name) : find_in_archive(sources, root, name);
    lookup->roots_searched = sources->root_count;
    return lookup->file ? &lookup->file->source : NULL;
}

static void add_nested_jar(void *sources, const char *jar) {
    sources_add_class_path(sources, NULL, jar);
}

/* The name is the target's, whose classes can claim any. */
static bool leads_outside(const char *name) {
    return *name == '/' || string_starts_with(name, "../") || strstr(name, "/../");
}

/* Gradle names a build script by its whole path. That counts only if the same file lies where sources are looked for.
 */
static struct source *find_by_whole_path(struct sources *sources, const char *path) {
    for (const char *slash = path; slash; slash = strchr(slash + 1, '/')) {
        struct source *source = leads_outside(slash + 1) ? NULL : search_roots(sources, slash + 1);
        if (source && !source->archive && string_equals(source->path, path))
            return source;
    }
    return NULL;
}

struct source *sources_find(struct sources *sources, const char *name) {
    if (*name == '/' && string_ends_with(name, ".gradle"))
        return find_by_whole_path(sources, name);
    if (leads_outside(name))
        return NULL;
    if (!search_roots(sources, name) && sources->first_jar && !sources->has_looked_inside) {
        sources->has_looked_inside = true;
        nested_jars_locate(sources->first_jar, add_nested_jar, sources);
    }
    if (!search_roots(sources, name) && sources->copied_jars.count) {
        copied_jars_locate(sources->copied_jars.items, sources->copied_jars.count, add_nested_jar, sources);
        sources->copied_jars.count = 0;
    }
    return search_roots(sources, name);
}

static void add_module(void *sources, const char *module) {
    add_project(sources, RANK_MODULE, module);
}

struct source *sources_find_in_build(struct sources *sources, const char *name) {
    struct source *source = sources_find(sources, name);
    if (source || leads_outside(name))
        return source;
    VECTOR_EACH (folder, &sources->builds)
        modules_locate(*folder, add_module, sources);
    sources->builds.count = 0;
    struct lookup *lookup = lookup_of(sources, name);
    if (lookup->modules_searched == sources->roots[RANK_MODULE].count)
        return NULL;
    lookup->modules_searched = sources->roots[RANK_MODULE].count;
    struct file *only = NULL;
    VECTOR_EACH (root, &sources->roots[RANK_MODULE]) {
        struct file *file = find_in_folder(sources, root->path, name);
        if (file && only && file != only)
            return NULL;
        only = file ? file : only;
    }
    lookup->file = only;
    return only ? &only->source : NULL;
}

/* For a JSP page, its path from the root of its web application on, with the slash. NULL for any other file. */
static const char *path_in_application(struct sources *sources, const char *path) {
    if (!strstr(path_last_part(path), ".jsp"))
        return NULL;
    for (const char *slash = path + strlen(path); (slash = memrchr(path, '/', slash - path)) && slash > path;) {
        const char *root = arena_copy_text(&sources->arena, path, slash - path);
        struct stat status;
        if (string_ends_with(root, "/webapp") || !stat(arena_printf(&sources->arena, "%s/WEB-INF", root), &status))
            return slash;
    }
    return NULL;
}

struct error *sources_add_file(struct sources *sources, const char *path, const char **name) {
    path = make_absolute(sources, path);
    struct file *file = plain_file(sources, path);
    if (!file)
        return error_new(ERROR_NOT_FOUND, "there is no file %s; save it first", path);
    TRY(source_read(sources, &file->source));
    const char *page = path_in_application(sources, path);
    const char *own = page ? page + 1 : declared_name(sources, &file->source);
    *name = page ? page : own;
    lookup_of(sources, own)->file = file;
    const char *tail = string_ends_with(path, arena_printf(&sources->arena, "/%s", own)) ? own : path_last_part(path);
    add_root(sources, RANK_GIVEN, arena_copy_text(&sources->arena, path, MAX_OF(strlen(path) - strlen(tail) - 1, 1)));
    return NULL;
}

static bool is_unchanged(const struct stat *now, const struct stat *then) {
    return now->st_ino == then->st_ino && now->st_size == then->st_size &&
           !memcmp(&now->st_mtim, &then->st_mtim, sizeof now->st_mtim);
}

struct error *source_read(struct sources *sources UNUSED, struct source *source) {
    struct file *file = (struct file *)source;
    struct stat status = {0};
    if (source->lines &&
        (file->archive || stat(source->path, &status) || is_unchanged(&status, &file->status_when_read)))
        return NULL;
    struct buffer bytes = {0};
    struct error *error = NULL;
    if (file->archive)
        error = source_archive_read(file->archive, source->path, SIZE_LIMIT, &bytes);
    else if (stat(source->path, &status) || (status.st_size <= SIZE_LIMIT && !buffer_add_file(&bytes, source->path)))
        error = error_from_errno("cannot read %s", source->path);
    if (!error && (bytes.length > SIZE_LIMIT || status.st_size > SIZE_LIMIT))
        error =
            error_new(ERROR_UNSUPPORTED, "%s is larger than %d MiB, and is not shown", source->path, SIZE_LIMIT >> 20);
    if (!error)
        error = text_file_decode(source->path, &bytes);
    if (!error) {
        arena_free(&file->text);
        source_split_lines(source, &file->text, &bytes);
        file->status_when_read = status;
    }
    buffer_free(&bytes);
    return error;
}
