/* The names of classes, as people and files write them. */
#pragma once

/* Takes "byte[]" and "java/lang/String" as well as the JVM's own "[B" and "java.lang.String". Free the result. */
char *class_name_from_source(const char *given);
