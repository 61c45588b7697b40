#include "debugger/sources/archive.h"

#include "base/arena.h"
#include "base/cstring.h"
#include "base/map.h"
#include "base/memory.h"

#include <limits.h>
#include <stdlib.h>
#include <unzip.h>

struct entry {
    const char *path;
    const char *name; /* The end of the path. */
    unz64_file_pos position;
    struct entry *same_hash;
};

/* The file is opened for each read, as a class path can have more jars than we have descriptors. */
struct source_archive {
    const char *path;
    struct arena arena;
    struct map entries; /* By the hash of the name. */
};

static void add_entry(struct source_archive *archive, const char *path, const char *name, unz64_file_pos position) {
    uint64_t hash = hash_bytes(name, strlen(name));
    struct entry *entry = ARENA_NEW(&archive->arena, struct entry);
    *entry = (struct entry){path, name, position, map_get(&archive->entries, hash)};
    map_put(&archive->entries, hash, entry);
}

static const struct entry *find_entry(const struct source_archive *archive, const char *name) {
    const struct entry *entry = map_get(&archive->entries, hash_bytes(name, strlen(name)));
    while (entry && !string_equals(entry->name, name))
        entry = entry->same_hash;
    return entry;
}

struct source_archive *source_archive_open(const char *path) {
    unzFile zip = unzOpen64(path);
    if (!zip)
        return NULL;
    struct source_archive *archive = memory_allocate(1, sizeof *archive);
    archive->path = arena_printf(&archive->arena, "%s", path);
    for (int status = unzGoToFirstFile(zip); status == UNZ_OK; status = unzGoToNextFile(zip)) {
        char name[PATH_MAX] = "";
        unz64_file_pos position;
        if (unzGetCurrentFileInfo64(zip, NULL, name, sizeof name - 1, NULL, 0, NULL, 0) != UNZ_OK ||
            unzGetFilePos64(zip, &position) != UNZ_OK || string_ends_with(name, ".class") ||
            string_ends_with(name, "/"))
            continue;
        const char *kept = arena_printf(&archive->arena, "%s", name);
        add_entry(archive, kept, kept, position);
        /* A package's folder has no dot, so this one is a module's. */
        size_t first_part = strcspn(kept, "/");
        if (kept[first_part] && memchr(kept, '.', first_part))
            add_entry(archive, kept, kept + first_part + 1, position);
    }
    unzClose(zip);
    return archive;
}

void source_archive_close(struct source_archive *archive) {
    if (!archive)
        return;
    map_free(&archive->entries);
    arena_free(&archive->arena);
    free(archive);
}

const char *source_archive_find(const struct source_archive *archive, const char *name) {
    const struct entry *entry = find_entry(archive, name);
    return entry ? entry->path : NULL;
}

static bool inflate_entry(unzFile zip, const struct entry *entry, size_t limit, struct buffer *out) {
    char name[PATH_MAX] = "";
    if (unzGoToFilePos64(zip, &entry->position) != UNZ_OK ||
        unzGetCurrentFileInfo64(zip, NULL, name, sizeof name - 1, NULL, 0, NULL, 0) != UNZ_OK ||
        !string_equals(name, entry->path) || unzOpenCurrentFile(zip) != UNZ_OK)
        return false;
    char bytes[16384];
    int got;
    while ((got = unzReadCurrentFile(zip, bytes, sizeof bytes)) > 0 && out->length <= limit)
        buffer_append(out, bytes, got);
    /* Closing checks the CRC. */
    return unzCloseCurrentFile(zip) == UNZ_OK && !got;
}

struct error *source_archive_read(struct source_archive *archive, const char *entry, size_t limit, struct buffer *out) {
    unzFile zip = unzOpen64(archive->path);
    bool is_read = zip && inflate_entry(zip, find_entry(archive, entry), limit, out);
    if (zip)
        unzClose(zip);
    if (!is_read && out->length <= limit)
        return error_new(ERROR_CORRUPT, "cannot read %s, as %s is damaged or has changed; fetch it again", entry,
                         archive->path);
    return NULL;
}
