/* Telling a core from the files that get passed in its place. */
#include "target/backend.h"

#include <elf.h>

static const struct {
    const char *mark;
    bool anywhere; /* In the first few kilobytes, rather than at the very start. */
    const char *description;
} other_kinds[] = {
    {"# A fatal error has been detected by the Java", true,
     "an hs_err crash log, not a core file; give the core that its \"Core dump\" line names"},
    {"# There is insufficient memory for the Java", true,
     "an hs_err crash log, not a core file; give a process id, a core or a dump"},
    {"FLR", false,
     "a flight recording, which jloupe does not read; open it with `jfr print`, or give a core or a dump"},
    {"\x1c", false, "most likely a part of a heap dump; give the file of the same name without an ending like .p0"},
    {"portable heap dump", true, "a heap dump of OpenJ9; only HotSpot's can be read"},
    {"ProblemType: Crash", false, "a crash report of apport; run `apport-unpack` on it, and give the file CoreDump"},
    {"BZh", false, "compressed with bzip2; unpack it first with `bunzip2`"},
    {"\x02\x21\x4c\x18", false, "in the legacy format of lz4; unpack it first with `unlz4`"},
    {"PK\3\4", false, "a zip or jar file; if a core or a dump is in it, take that out with `unzip`"},
    {"ustar", true, "a tar archive; take the core or the dump out with `tar -xf`"},
};

static struct error *check_elf(const char *path, const uint8_t *bytes, size_t size) {
    Elf64_Ehdr header;
    if (size < sizeof header)
        return error_new(ERROR_CORRUPT, "%s ends inside its ELF header; check `ulimit -c` and free disk space", path);
    memcpy(&header, bytes, sizeof header);
    if (header.e_ident[EI_CLASS] != ELFCLASS64 || header.e_ident[EI_DATA] != ELFDATA2LSB)
        return error_new(ERROR_UNSUPPORTED, "%s is from a 32-bit or big-endian system; jloupe reads " ARCH_NAMES, path);
    if (header.e_type != ET_CORE)
        return error_new(ERROR_FAILED,
                         "%s is a program or library, not a core file; give a process id, a core or a dump", path);
    if (!arch_for_machine(header.e_machine))
        return error_new(ERROR_UNSUPPORTED, "%s is from another CPU (ELF machine %u); jloupe reads " ARCH_NAMES, path,
                         header.e_machine);
    return NULL;
}

struct error *core_check_kind(const char *path, const uint8_t *bytes, size_t size) {
    if (size >= SELFMAG && memcmp(bytes, ELFMAG, SELFMAG) == 0)
        return check_elf(path, bytes, size);
    for (size_t i = 0; i < COUNT_OF(other_kinds); i++) {
        size_t length = strlen(other_kinds[i].mark);
        size_t searched = MIN_OF(size, other_kinds[i].anywhere ? PAGE_BYTES : length);
        if (memmem(bytes, searched, other_kinds[i].mark, length))
            return error_new(ERROR_FAILED, "%s is %s", path, other_kinds[i].description);
    }
    return error_new(ERROR_FAILED,
                     "%s is not an ELF core file, a heap dump or a thread dump; give one of those, or a process id",
                     path);
}
