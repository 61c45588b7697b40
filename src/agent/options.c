#include "agent/options.h"

#include "base/buffer.h"
#include "base/vector.h"
#include "jdwp/request.h"

#include <limits.h>
#include <stdio.h>

struct options options = {.suspend = true, .fast = true, .peers.remedy = "give the agent peer=any"};

static VECTOR(const char *) system_patterns;

/* An option with nowhere to go is obsolete, and accepted. */
static const struct option {
    const char *name;
    const char *help;
    const char **text;
    bool *flag;
    int *number;
} table[] = {
    {"transport", "dt_socket, or a jdwpTransport library", .text = &options.transport},
    {"address", "PORT (on loopback), HOST:PORT, *:PORT or unix:PATH", .text = &options.address},
    {"server", "listen for a debugger (n)", .flag = &options.server},
    {"suspend", "wait for the debugger at the start (y)", .flag = &options.suspend},
    {"timeout", "milliseconds to listen or attach for (0, no limit)", .number = &options.timeout_ms},
    {"allow", "addresses and subnets that may connect, joined by + (*)", .text = &options.allow},
    {"peer", "user admits only this user and root, or any (user on loopback, else any)", .text = &options.peer},
    {"quiet", "print no Listening line (n)", .flag = &options.quiet},
    {"optional", "do nothing if the unix:PATH to call does not exist (n)", .flag = &options.optional},
    {"launch", "command to run, with the transport and address appended", .text = &options.launch},
    {"onthrow", "start debugging when this class is thrown", .text = &options.on_throw},
    {"onuncaught", "start debugging at an uncaught exception (n)", .flag = &options.on_uncaught},
    {"onjcmd", "start debugging at jcmd VM.start_java_debugging (n)", .flag = &options.on_jcmd},
    {"includevirtualthreads", "list virtual threads among all threads (n)", .flag = &options.include_virtual_threads},
    {"standby", "cost nothing while idle, at the price of exact exception events (n)", .flag = &options.standby},
    {"fast", "serve requests with breakpoints where that is cheaper (y)", .flag = &options.fast},
    {"system", "more classes to keep off limits, as PATTERN:PATTERN", .text = &options.system},
    {"debugsystem", "debug system code too (n)", .flag = &options.debug_system},
    {"log", "file that gets what the agent does, for a bug report", .text = &options.log},
    {"classlog", "file that gets a JSON line for each class loaded", .text = &options.class_log},
    {"patch", "folder of class files to load in place of the originals", .text = &options.patch},
    {"early", "classlog and patch reach the first classes; turns class data sharing off (n)", .flag = &options.early},
    {.name = "strict"},
    {.name = "stdalloc"},
    {.name = "mutf8"},
    {.name = "coredump"},
    {.name = "errorexit"},
    {.name = "exitpause"},
    {.name = "precrash"},
    {.name = "pause"},
    {.name = "debug"},
    {.name = "debugflags"},
    {.name = "logfile"},
    {.name = "logflags"},
    {.name = "datadump"},
};

void options_print_help(void) {
    puts("jloupe's JDWP agent " JLOUPE_VERSION "\n\n"
         "usage: java -agentpath:libjloupe-agent.so=[help]|[OPTION=VALUE,...]\n");
    for (const struct option *option = table; option->help; option++)
        printf("  %s=%-*s %s\n", option->name, 25 - (int)strlen(option->name), option->flag ? "y|n" : "...",
               option->help);
    puts("\nexample: java -agentpath:libjloupe-agent.so=transport=dt_socket,server=y,address=5005 Main");
}

static struct error *set_value(const struct option *option, const char *value) {
    if (option->text) {
        *option->text = value;
    } else if (option->flag) {
        if (strcmp(value, "y") != 0 && strcmp(value, "n") != 0)
            return error_new(ERROR_USAGE, "option syntax error: %s takes y or n, not '%s'", option->name, value);
        *option->flag = *value == 'y';
    } else if (option->number) {
        if (value[strspn(value, "0123456789")])
            return error_new(ERROR_USAGE, "option syntax error: %s takes a number, not '%s'", option->name, value);
        unsigned long number = strtoul(value, NULL, 10);
        *option->number = (int)MIN_OF(number, INT_MAX);
    }
    return NULL;
}

static struct error *parse_one(char *item) {
    const char *name = strsep(&item, "=");
    if (!strcmp(name, "help")) {
        options.help = true;
        return NULL;
    }
    for (const struct option *option = table; option < table + COUNT_OF(table); option++) {
        if (strcmp(option->name, name) != 0)
            continue;
        if (!item || !*item)
            return error_new(ERROR_USAGE, "option syntax error: %s needs a value", name);
        return set_value(option, item);
    }
    return error_new(ERROR_USAGE, "option syntax error: unknown option '%s'; the option help lists them", name);
}

static struct error *check_combination(void) {
    bool on_exception = options.on_throw || options.on_uncaught;
    if (!options.transport && (options.address || options.server || !(options.class_log || options.patch)))
        return error_new(ERROR_USAGE, "no transport specified; add transport=dt_socket");
    if (options.transport && !options.server && !options.address)
        return error_new(ERROR_USAGE,
                         "Non-server transport %s must have a connection address specified through the "
                         "'address=' option",
                         options.transport);
    if (on_exception && !options.launch)
        return error_new(ERROR_USAGE, "Specify launch=<command line> when using onthrow or onuncaught suboption");
    if (on_exception && options.standby)
        return error_new(ERROR_USAGE, "onthrow and onuncaught need exception events; leave standby=y out");
    if (options.on_jcmd && (options.launch || !options.server))
        return error_new(ERROR_USAGE, "onjcmd needs server=y, and excludes launch");
    if ((options.allow || options.peer) && !options.server)
        return error_new(ERROR_USAGE, "allow and peer apply only to a listening agent; add server=y");
    return jdwp_peers_choose_users(&options.peers, "option syntax error: peer", options.peer);
}

struct error *options_parse(const char *text) {
    static struct buffer kept;
    const char *more = getenv("_JAVA_JDWP_OPTIONS");
    buffer_printf(&kept, "%s,%s", text ? text : "", more ? more : "");
    for (char *rest = buffer_string(&kept), *item; (item = strsep(&rest, ","));)
        if (*item)
            TRY(parse_one(item));
    if (options.help)
        return NULL;

    static struct buffer patterns;
    buffer_printf(&patterns, "jdk.vm.ci.*:jdk.graal.*:org.graalvm.compiler.*:%s", options.system ? options.system : "");
    for (char *rest = buffer_string(&patterns), *pattern; (pattern = strsep(&rest, ":"));)
        if (*pattern && !options.debug_system)
            VECTOR_PUSH(&system_patterns, pattern);
    return check_combination();
}

bool options_is_system_class(const char *class_name) {
    VECTOR_EACH (pattern, &system_patterns)
        if (jdwp_pattern_matches(*pattern, class_name))
            return true;
    return false;
}
