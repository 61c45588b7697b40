#include "debugger/sources/nested_jars.h"

#include "base/arena.h"
#include "base/cstring.h"
#include "base/vector.h"

#include <fts.h>
#include <glob.h>
#include <limits.h>
#include <stdlib.h>
#include <unzip.h>

static const char *const REPOSITORIES[] = {".m2/repository", ".gradle/caches/modules-2/files-2.1"};
static const char *const FROM_OUTER_JAR[] = {"../../*/target", "../../../*/build/libs"};

struct search {
    struct arena arena;
    VECTOR(const char *) names;
    void (*found)(void *context, const char *jar);
    void *context;
};

static void list_nested(struct search *search, const char *outer) {
    unzFile zip = unzOpen64(outer);
    if (!zip)
        return;
    for (int status = unzGoToFirstFile(zip); status == UNZ_OK; status = unzGoToNextFile(zip)) {
        char name[PATH_MAX] = "";
        unzGetCurrentFileInfo64(zip, NULL, name, sizeof name - 1, NULL, 0, NULL, 0);
        if ((string_starts_with(name, "BOOT-INF/lib") || string_starts_with(name, "WEB-INF/lib")) &&
            string_ends_with(name, ".jar"))
            VECTOR_PUSH(&search->names, arena_printf(&search->arena, "%s", path_last_part(name)));
    }
    unzClose(zip);
}

static void offer(const struct search *search, const char *path) {
    VECTOR_EACH (name, &search->names) {
        if (string_equals(*name, path_last_part(path)))
            search->found(search->context, path);
    }
}

/* A nested jar's name does not tell its group. */
static void walk(const struct search *search, char *repository) {
    FTS *tree = fts_open((char *[]){repository, NULL}, FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR | FTS_NOSTAT, NULL);
    if (!tree)
        return;
    for (const FTSENT *entry; (entry = fts_read(tree));) {
        if (string_ends_with(entry->fts_name, ".jar"))
            offer(search, entry->fts_path);
    }
    fts_close(tree);
}

/* Frees the search. */
static void finish_in_repositories(struct search *search) {
    const char *home = getenv("HOME");
    for (size_t i = 0; i < COUNT_OF(REPOSITORIES) && search->names.count && home; i++)
        walk(search, arena_printf(&search->arena, "%s/%s", home, REPOSITORIES[i]));
    VECTOR_FREE(&search->names);
    arena_free(&search->arena);
}

void nested_jars_locate(const char *outer, void (*found)(void *context, const char *jar), void *context) {
    struct search search = {.found = found, .context = context};
    list_nested(&search, outer);
    const char *folder = arena_copy_text(&search.arena, outer, path_last_part(outer) - outer);
    VECTOR_EACH (name, &search.names)
        found(context, arena_printf(&search.arena, "%s%s", folder, *name));
    for (size_t i = 0; i < COUNT_OF(FROM_OUTER_JAR) && search.names.count; i++) {
        glob_t jars;
        if (glob(arena_printf(&search.arena, "%s%s/*.jar", folder, FROM_OUTER_JAR[i]), 0, NULL, &jars))
            continue;
        for (size_t j = 0; j < jars.gl_pathc; j++)
            offer(&search, jars.gl_pathv[j]);
        globfree(&jars);
    }
    finish_in_repositories(&search);
}

void copied_jars_locate(const char *const *jars, size_t count, void (*found)(void *context, const char *jar),
                        void *context) {
    struct search search = {.found = found, .context = context};
    for (size_t i = 0; i < count; i++)
        VECTOR_PUSH(&search.names, path_last_part(jars[i]));
    finish_in_repositories(&search);
}
