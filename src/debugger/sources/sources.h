/* Finds source files in folders and archives, and keeps what it has read. Not thread safe. */
#pragma once

#include "base/error.h"
#include "debugger/sources/source.h"

struct sources;

struct sources *sources_new(void);
void sources_free(struct sources *sources);

/*
 * Folders, jars and zips, joined by colons, which are searched before all that is guessed. A folder's src/main/java,
 * src/test/java and src count too. Fails on one that does not exist, but adds the others.
 */
struct error *sources_add_path(struct sources *sources, const char *list);
/*
 * Guesses from an entry of the target's class path: NAME-sources.jar beside NAME.jar or in Gradle's cache, a
 * folder itself, and the source folders of a Maven or Gradle build. `base` is the target's working folder, or NULL.
 */
void sources_add_class_path(struct sources *sources, const char *base, const char *entry);
/* Likewise for each module of a module path. */
void sources_add_module_path(struct sources *sources, const char *base, const char *list);
/* Adds the src.zip of the JDK whose java.home this is. */
void sources_add_jdk(struct sources *sources, const char *java_home);

/*
 * `name` is the package's folders and the SourceFile attribute, as in java/util/Map.java. NULL if there is none, or if
 * the name leads out of the folders. Asking again is cheap, and gives the same pointer.
 */
struct source *sources_find(struct sources *sources, const char *name);
/*
 * The last resort: if sources_find() has none, the file of that name in the modules of the builds that
 * sources_add_path() has led into. NULL if several modules have one, since the wrong source is worse than none.
 */
struct source *sources_find_in_build(struct sources *sources, const char *name);
/*
 * Makes a file that the user named the one that sources_find() gives for it, and adds its source root. Gives its name
 * in that form, by its package declaration. A JSP page gets its path in its application, which starts with a slash.
 * The name is owned by `sources`.
 */
struct error *sources_add_file(struct sources *sources, const char *path, const char **name);

/* Sets the lines, once; a plain file is read again if it has changed, which ends the old lines. */
struct error *source_read(struct sources *sources, struct source *source);
