/* The jars inside a Spring Boot jar or war, and where their sources are likely to be. */
#pragma once

/* Calls `found` with the path that each has in a local repository, in a sibling module or beside the outer jar. */
void nested_jars_locate(const char *outer, void (*found)(void *context, const char *jar), void *context);
