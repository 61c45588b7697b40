/*
 * Reading Java sources out of jars and zips. An archive is untrusted, and may change on the disk: a read then fails. No
 * descriptor stays open between calls.
 */
#pragma once

#include "base/buffer.h"
#include "base/error.h"

struct source_archive;

/* Indexes all but the class files. NULL if this is no zip. */
struct source_archive *source_archive_open(const char *path);
void source_archive_close(struct source_archive *archive);

/* The entry for a source's name, which may lie in a module's folder, as in src.zip. NULL if there is none. */
const char *source_archive_find(const struct source_archive *archive, const char *name);
struct error *source_archive_read(struct source_archive *archive, const char *entry, size_t limit, struct buffer *out);
