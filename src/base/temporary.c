#include "base/temporary.h"

#include "base/buffer.h"

#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

const char *temporary_folder(void) {
    const char *folder = getenv("TMPDIR");
    return folder && *folder ? folder : "/var/tmp";
}

struct error *temporary_file_create(const char *content, int *descriptor) {
    signal(SIGXFSZ, SIG_IGN); /* A write beyond `ulimit -f` then fails like any other. */
    struct buffer path = {0};
    struct error *error = NULL;
    buffer_printf(&path, "%s/jloupe-XXXXXX", temporary_folder());
    *descriptor = mkostemp(buffer_string(&path), O_CLOEXEC);
    if (*descriptor < 0)
        error = error_from_errno("set TMPDIR to a folder with room for %s; cannot create a file in %s", content,
                                 temporary_folder());
    else
        unlink(path.data);
    buffer_free(&path);
    return error;
}
