#include "debugger/launch/process.h"

#include "base/cstring.h"
#include "base/words.h"
#include "debugger/launch/command.h"

#include <arpa/inet.h>
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <linux/openat2.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    TCP_STATE_LISTEN = 10
};

struct listening {
    unsigned long port;
    char host[INET6_ADDRSTRLEN];
};

struct process {
    const char *pid;
    struct arena arena;
    const char *address; /* These two are the agent's options, or NULL. */
    const char *server;
    bool has_options;
    word_list inodes;
    VECTOR(struct listening) sockets;
};

/* A file under /proc/PID, or NULL with errno set. It has a further NUL at its end. */
static char *read_part(struct process *process, const char *name, size_t *size) {
    struct buffer bytes = {0};
    bool is_read = buffer_add_file(&bytes, arena_printf(&process->arena, "/proc/%s/%s", process->pid, name));
    int reason = errno;
    char *text = is_read ? arena_copy_text(&process->arena, buffer_string(&bytes), bytes.length) : NULL;
    if (size)
        *size = bytes.length;
    buffer_free(&bytes);
    errno = reason;
    return text;
}

int launch_locate_file(const char *pid, const char *path) {
    char start[64];
    snprintf(start, sizeof start, "/proc/%s/%s", pid, *path == '/' ? "root" : "cwd");
    int folder = open(start, O_PATH | O_CLOEXEC);
    if (folder < 0)
        return -1;
    /* Otherwise an absolute link, such as /var/run in a container, would lead into our own root. */
    struct open_how how = {.flags = O_PATH | O_CLOEXEC, .resolve = *path == '/' ? RESOLVE_IN_ROOT : 0};
    int file = (int)syscall(SYS_openat2, folder, path, &how, sizeof how);
    if (file < 0 && (errno == ENOSYS || errno == EPERM))
        file = openat(folder, path + strspn(path, "/"), O_PATH | O_CLOEXEC);
    int reason = errno;
    close(folder);
    errno = reason;
    return file;
}

static void take_options(struct process *process, const char *options) {
    if (!options)
        return;
    for (char *rest = arena_printf(&process->arena, "%s", options), *item; (item = strsep(&rest, ","));) {
        process->has_options |= string_starts_with(item, "transport=");
        if (string_starts_with(item, "address="))
            process->address = item + strlen("address=");
        else if (string_starts_with(item, "server="))
            process->server = item + strlen("server=");
    }
}

static void take_arguments(struct process *process, char *text) {
    for (char *argument; (argument = strsep(&text, " \t\r\n\"'"));)
        take_options(process, launch_agent_options(argument));
}

static void take_argument_file(struct process *process, const char *path) {
    int file = launch_locate_file(process->pid, path);
    if (file < 0)
        return;
    struct stat status;
    struct buffer text = {0};
    if (!fstat(file, &status) && S_ISREG(status.st_mode) &&
        buffer_add_file(&text, arena_printf(&process->arena, "/proc/self/fd/%d", file)))
        take_arguments(process, buffer_string(&text));
    buffer_free(&text);
    close(file);
}

static void read_options(struct process *process) {
    size_t size;
    char *environment = read_part(process, "environ", &size);
    const char *appended = NULL;
    for (char *next = environment, *value; next && next < environment + size;) {
        value = next;
        next += strlen(next) + 1;
        const char *name = strsep(&value, "=");
        if (string_equals(name, "JAVA_TOOL_OPTIONS") || string_equals(name, "JDK_JAVA_OPTIONS") ||
            string_equals(name, "_JAVA_OPTIONS"))
            take_arguments(process, value);
        else if (string_equals(name, "_JAVA_JDWP_OPTIONS"))
            appended = value;
    }
    const char *arguments = read_part(process, "cmdline", &size);
    /* A later one is an argument of the program's, as when Maven is told how to start its tests. */
    for (const char *argument = arguments; argument && argument < arguments + size && !process->has_options;
         argument += strlen(argument) + 1) {
        if (*argument == '@')
            take_argument_file(process, argument + 1);
        else
            take_options(process, launch_agent_options(argument));
    }
    take_options(process, appended);
}

static struct error *read_socket_inodes(struct process *process) {
    DIR *folder = opendir(arena_printf(&process->arena, "/proc/%s/fd", process->pid));
    if (!folder)
        return error_new(ERROR_PERMISSION, "cannot list the sockets of process %s: %s; attach to HOST:PORT instead",
                         process->pid, strerror(errno));
    for (const struct dirent *entry; (entry = readdir(folder));) {
        char link[64] = "";
        if (readlinkat(dirfd(folder), entry->d_name, link, sizeof link - 1) > 0 && string_starts_with(link, "socket:["))
            VECTOR_PUSH(&process->inodes, strtoull(link + strlen("socket:["), NULL, 10));
    }
    closedir(folder);
    words_make_set(&process->inodes);
    return NULL;
}

/* The kernel prints an address as 32-bit numbers in its own byte order. A wildcard is reached over loopback. */
static void decode_host(const char *digits, int family, char host[INET6_ADDRSTRLEN]) {
    uint32_t parts[4] = {0};
    sscanf(digits, "%8x%8x%8x%8x", &parts[0], &parts[1], &parts[2], &parts[3]); /* IPv4 has only the first. */
    if (parts[0] | parts[1] | parts[2] | parts[3])
        inet_ntop(family, parts, host, INET6_ADDRSTRLEN);
}

static void read_listening_sockets(struct process *process, const char *table, int family) {
    for (char *rest = read_part(process, table, NULL), *line; (line = strsep(&rest, "\n"));) {
        char host[33];
        unsigned long port;
        unsigned state;
        uint64_t inode;
        if (sscanf(line, "%*s %32[0-9A-F]:%lx %*s %x %*s %*s %*s %*s %*s %" SCNu64, host, &port, &state, &inode) != 4)
            continue;
        const uint64_t *owned = VECTOR_FLOOR(&process->inodes, inode);
        if (state != TCP_STATE_LISTEN || !owned || *owned != inode)
            continue;
        VECTOR_PUSH(&process->sockets, (struct listening){.port = port});
        decode_host(host, family, VECTOR_LAST(&process->sockets)->host);
    }
}

static struct error *check_for_agent(struct process *process) {
    const char *maps = read_part(process, "maps", NULL);
    if (!maps && errno == ENOENT)
        return error_new(ERROR_NOT_FOUND,
                         "there is no process %s; `jloupe ps` lists the JVMs, and a port is written :%s", process->pid,
                         process->pid);
    if (!maps)
        return error_new(ERROR_PERMISSION, "cannot look into process %s: %s; run as its user, or attach to HOST:PORT",
                         process->pid, strerror(errno));
    if (!strstr(maps, "/libjvm.so"))
        return error_new(ERROR_UNSUPPORTED, "process %s is no JVM; `jloupe ps` lists those, and a port is written :%s",
                         process->pid, process->pid);
    if (!strstr(maps, "/libjdwp.so") && !strstr(maps, "/libjloupe-agent.so"))
        return error_new(ERROR_UNSUPPORTED,
                         "JVM %s runs no debugging agent; start it with -agentlib:jdwp=transport=dt_socket,server=y,"
                         "suspend=n,address=5005, or browse the core that `jloupe capture` takes of it",
                         process->pid);
    return NULL;
}

static struct error *explain_many_ports(const struct process *process) {
    struct buffer ports = {0};
    VECTOR_EACH (socket, &process->sockets)
        buffer_printf(&ports, "%s:%lu", ports.length ? ", " : "", socket->port);
    struct error *error = error_new(ERROR_FAILED,
                                    "the agent of JVM %s took a free port, which is one of %s; attach to the one that "
                                    "its `Listening for transport` line gave",
                                    process->pid, buffer_string(&ports));
    buffer_free(&ports);
    return error;
}

static struct error *find(struct process *process, struct buffer *address) {
    TRY(check_for_agent(process));
    read_options(process);
    const char *wanted = process->address ? process->address : "0";
    if (process->has_options && !(process->server && string_equals(process->server, "y")))
        return error_new(
            ERROR_UNSUPPORTED,
            "the agent of JVM %s does not listen, but calls %s at its start; listen there before you start "
            "it, or give it server=y",
            process->pid, wanted);
    if (string_starts_with(wanted, "unix:")) {
        buffer_add_string(address, wanted);
        return NULL;
    }
    TRY(read_socket_inodes(process));
    read_listening_sockets(process, "net/tcp", AF_INET);
    read_listening_sockets(process, "net/tcp6", AF_INET6);
    const char *colon = strrchr(wanted, ':');
    unsigned long port = strtoul(colon ? colon + 1 : wanted, NULL, 10);
    /* Trying each would send a handshake to the program's own. */
    if (!port && process->sockets.count > 1)
        return explain_many_ports(process);
    VECTOR_EACH (socket, &process->sockets) {
        if (port && socket->port != port)
            continue;
        buffer_printf(address, strchr(socket->host, ':') ? "[%s]:%lu" : "%s:%lu", socket->host, socket->port);
        return NULL;
    }
    return error_new(
        ERROR_FAILED,
        "the agent of JVM %s is not listening; detach the debugger that has it, or wait until it has started",
        process->pid);
}

struct error *launch_find_address(const char *pid, struct buffer *address) {
    struct process process = {.pid = pid};
    struct error *error = find(&process, address);
    VECTOR_FREE(&process.inodes);
    VECTOR_FREE(&process.sockets);
    arena_free(&process.arena);
    return error;
}
