/* Jars that a build has copied into a Spring Boot jar, a war or a lib folder, and where their sources are likely to be.
 */
#pragma once

#include <stddef.h>

/* Calls `found` with the path that each has in a local repository, in a sibling module or beside the outer jar. */
void nested_jars_locate(const char *outer, void (*found)(void *context, const char *jar), void *context);
/* Calls `found` with the path that each has in a local repository. */
void copied_jars_locate(const char *const *jars, size_t count, void (*found)(void *context, const char *jar),
                        void *context);
