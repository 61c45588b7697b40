#include "target/mapped_file.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

bool mapped_file_open(struct mapped_file *file, const char *path) {
    *file = (struct mapped_file){0};
    /* Paths come from cores too, so look before opening: opening a device can have effects. */
    struct stat status;
    if (stat(path, &status) != 0)
        return false;
    if (!S_ISREG(status.st_mode) || !status.st_size) {
        errno = S_ISDIR(status.st_mode) ? EISDIR : S_ISREG(status.st_mode) ? ENODATA : ESPIPE;
        return false;
    }
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0)
        return false;
    bool is_mapped = mapped_file_map(file, descriptor);
    int reason = errno;
    close(descriptor);
    errno = reason;
    return is_mapped;
}

bool mapped_file_map(struct mapped_file *file, int descriptor) {
    struct stat status;
    if (fstat(descriptor, &status) != 0)
        return false;
    void *bytes = mmap(NULL, status.st_size, PROT_READ, MAP_PRIVATE, descriptor, 0);
    if (bytes == MAP_FAILED)
        return false;
    *file = (struct mapped_file){bytes, status.st_size, status.st_mtime};
    return true;
}

void mapped_file_close(struct mapped_file *file) {
    if (file->bytes)
        munmap((void *)file->bytes, file->size);
    *file = (struct mapped_file){0};
}
