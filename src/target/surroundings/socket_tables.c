/* Sockets from /proc/PID/net, which shows another network namespace to a reader who may not enter it. */
#include "base/cstring.h"
#include "target/procfs.h"
#include "target/surroundings/private.h"

#include <netinet/tcp.h>
#include <stdio.h>

enum {
    MOST_COLUMNS = 10,
    UNIX_LISTENS = 1 << 16,
    UNIX_CONNECTED = 3
};

/* An address is printed as 32-bit words in the host's order, then a colon and the port. */
static const char *address_of(struct arena *arena, const char *column) {
    uint32_t words[4] = {0};
    size_t digits = strcspn(column, ":");
    if ((digits != 8 && digits != 32) || !column[digits])
        return "";
    for (size_t i = 0; i < digits / 8; i++) {
        char word[9] = "";
        memcpy(word, column + 8 * i, 8);
        words[i] = (uint32_t)strtoul(word, NULL, 16);
    }
    return socket_address_text(arena, words, digits / 2, strtoul(column + digits + 1, NULL, 16));
}

/* "0: LOCAL REMOTE STATE UNSENT:UNREAD TIMER RETRANSMITS USER PROBES INODE" */
static struct socket_facts decode_inet(char **columns, const char *protocol, struct arena *arena) {
    struct socket_facts facts =
        socket_facts_new(strtoll(columns[9], NULL, 10), protocol, strtoul(columns[3], NULL, 16));
    char *rest;
    facts.local = address_of(arena, columns[1]);
    facts.remote = address_of(arena, columns[2]);
    facts.unsent = strtoll(columns[4], &rest, 16);
    facts.unread = *rest ? strtoll(rest + 1, NULL, 16) : NOT_TOLD;
    facts.retransmits = strtoll(columns[6], NULL, 16);
    if (string_equals(facts.state, "LISTEN"))
        facts.unsent = NOT_TOLD;
    return facts;
}

/* "ADDRESS: REFERENCES PROTOCOL FLAGS TYPE STATE INODE PATH" */
static struct socket_facts decode_unix(char **columns, struct arena *arena) {
    unsigned state = strtoul(columns[3], NULL, 16) & UNIX_LISTENS      ? TCP_LISTEN
                     : strtoul(columns[5], NULL, 16) == UNIX_CONNECTED ? TCP_ESTABLISHED
                                                                       : TCP_CLOSE;
    struct socket_facts facts = socket_facts_new(strtoll(columns[6], NULL, 10), "unix", state);
    facts.local = arena_copy_string(arena, columns[7] ? columns[7] : "");
    return facts;
}

static void read_table(pid_t process, const char *protocol, const char *suffix, struct arena *arena, socket_list *out) {
    char name[16];
    snprintf(name, sizeof name, "net/%s%s", protocol, suffix);
    struct buffer text = {0};
    char *rest = procfs_read(process, name, &text) ? buffer_string(&text) : NULL;
    strsep(&rest, "\n"); /* The heading. */
    for (char *line; (line = strsep(&rest, "\n"));) {
        char *columns[MOST_COLUMNS] = {0}, *place;
        size_t count = 0;
        while (count < MOST_COLUMNS && (columns[count] = strtok_r(count ? NULL : line, " ", &place)))
            count++;
        if (string_equals(protocol, "unix") && count >= 7)
            VECTOR_PUSH(out, decode_unix(columns, arena));
        else if (count == MOST_COLUMNS)
            VECTOR_PUSH(out, decode_inet(columns, protocol, arena));
    }
    buffer_free(&text);
}

void sockets_read_tables(pid_t process, const char *protocol, struct arena *arena, socket_list *out) {
    read_table(process, protocol, "", arena, out);
    if (!string_equals(protocol, "unix"))
        read_table(process, protocol, "6", arena, out);
}
