#include "agent/log_file.h"

#include "agent/options.h"
#include "base/cstring.h"
#include "base/log.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

static struct error *refusal(void) {
    return error_new(ERROR_USAGE, "log=%s is not a plain file of this user; name a new file, or /dev/stderr",
                     options.log);
}

static struct error *make_private(int file) {
    struct stat status;
    if (fstat(file, &status) || !S_ISREG(status.st_mode) || status.st_uid != geteuid())
        return refusal();
    return fchmod(file, 0600) ? error_from_errno("cannot give log=%s mode 0600", options.log) : NULL;
}

struct error *log_file_open(void) {
    if (!options.log)
        return NULL;
    if (string_equals(options.log, "/dev/stderr")) {
        log_to_descriptor(STDERR_FILENO);
        return NULL;
    }
    /* It appends, since JAVA_TOOL_OPTIONS gives child JVMs the same name. O_NONBLOCK keeps a pipe from stalling the
     * start. */
    int file = open(options.log, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK, 0600);
    if (file < 0)
        return errno == ELOOP || errno == ENXIO ? refusal() : error_from_errno("cannot write log=%s", options.log);
    struct error *error = make_private(file);
    if (error)
        close(file);
    else
        log_to_descriptor(file);
    return error;
}
