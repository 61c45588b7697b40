#include "debugger/sources/modules.h"

#include "base/arena.h"
#include "base/cstring.h"
#include "base/macros.h"

#include <fts.h>
#include <unistd.h>

enum {
    DEEPEST_MODULE = 5,
    MOST_FILES = 100000,
};

static const char *const BUILD_FILES[] = {
    "pom.xml", "settings.gradle", "settings.gradle.kts", "build.gradle", "build.gradle.kts", "build.sbt", "build.xml"};
static const char *const WITHOUT_MODULES[] = {"src", "target", "build", "node_modules"};

static bool has_build_file(struct arena *arena, const char *folder) {
    for (size_t i = 0; i < COUNT_OF(BUILD_FILES); i++)
        if (!access(arena_printf(arena, "%s/%s", folder, BUILD_FILES[i]), F_OK))
            return true;
    return false;
}

/* Or NULL. One folder without a build file may stand between two that have one, as `services` often does. */
static char *find_top(struct arena *arena, const char *start) {
    char *top = NULL, *folder = arena_printf(arena, "%s", start);
    for (int misses = 0; misses < 2 && strchr(folder, '/'); *strrchr(folder, '/') = '\0') {
        misses = has_build_file(arena, folder) ? 0 : misses + 1;
        top = misses ? top : arena_printf(arena, "%s", folder);
    }
    return top;
}

static bool may_hold_modules(const FTSENT *folder) {
    for (size_t i = 0; i < COUNT_OF(WITHOUT_MODULES); i++)
        if (string_equals(folder->fts_name, WITHOUT_MODULES[i]))
            return false;
    return *folder->fts_name != '.' && folder->fts_level <= DEEPEST_MODULE;
}

void modules_locate(const char *folder, void (*found)(void *context, const char *module), void *context) {
    struct arena arena = {0};
    char *top = find_top(&arena, folder);
    FTS *tree =
        top ? fts_open((char *[]){top, NULL}, FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR | FTS_NOSTAT, NULL) : NULL;
    FTSENT *entry;
    for (size_t count = 0; tree && count < MOST_FILES && (entry = fts_read(tree)); count++) {
        if (entry->fts_info != FTS_D || !entry->fts_level)
            continue;
        if (string_equals(entry->fts_name, "src"))
            found(context, arena_copy_text(&arena, entry->fts_path, entry->fts_pathlen - strlen("/src")));
        if (!may_hold_modules(entry))
            fts_set(tree, entry, FTS_SKIP);
    }
    if (tree)
        fts_close(tree);
    arena_free(&arena);
}
