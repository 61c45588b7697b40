#include "repl/commands.h"

#define FILTERS "[thread THREAD] [hits COUNT] [suspend thread] [if EXPR]"

const struct repl_command repl_commands[] = {
    {"break", "b stop", "[PLACE] " FILTERS, command_break, "Stop at a method or a line",
     "PLACE is Class.method, Class.method(int, String), Class.new, File.java:LINE or Class:LINE; in the selected\n"
     "frame's class, a method or a line will do. The class need not be loaded yet, nor have its package.\n"
     "COUNT is N for the Nth hit alone, >N or >=N, or %N for each Nth. Only hits that pass EXPR count.\n"
     "`suspend thread` lets the other threads run on. After a line, `lambda N` picks its Nth lambda, or with 0 none.\n"
     "  break Shop.total if cart.size > 3\n"
     "  break Shop.java:42 hits 100",
     COMPLETE_PLACE, false},
    {"tbreak", "tb", "[PLACE] " FILTERS, command_tbreak, "Stop there once", NULL, COMPLETE_PLACE, false},
    {"log", "dprintf", "PLACE \"MESSAGE\" " FILTERS, command_log, "Print a message there, and do not stop",
     "Expressions stand in braces.\n"
     "  log Shop.java:42 \"{order.id} costs {sum}\" if sum > 100",
     COMPLETE_PLACE, false},
    {"watch", "", "FIELD " FILTERS, command_watch, "Stop before a field is written",
     "FIELD is Class.field for every object, or an expression that ends in a field for one object.\n"
     "  watch Shop.open\n"
     "  watch cart.size",
     COMPLETE_FIELD, false},
    {"rwatch", "", "FIELD " FILTERS, command_rwatch, "Stop before a field is read", NULL, COMPLETE_FIELD, false},
    {"awatch", "", "FIELD " FILTERS, command_awatch, "Stop before a field is read or written", NULL, COMPLETE_FIELD,
     false},
    {"catch", "", "[caught|uncaught] [CLASS] " FILTERS, command_catch, "Stop where an exception is thrown",
     "Subclasses count. Without a class, what never leaves the skipped classes is passed over.\n"
     "A program that jloupe has launched stops at uncaught exceptions, until `catch off`.\n"
     "  catch IllegalStateException",
     COMPLETE_PLACE, false},
    {"breakpoints", "bp", "", command_breakpoints, "List breakpoints of all kinds", NULL, COMPLETE_NOTHING, false},
    {"delete", "d clear unwatch", "NUMBER...|PLACE|last|all", command_delete, "Remove breakpoints", NULL,
     COMPLETE_PLACE, false},
    {"enable", "", "NUMBER...|PLACE|last|all", command_enable, "Turn breakpoints on", NULL, COMPLETE_PLACE, false},
    {"disable", "", "NUMBER...|PLACE|last|all", command_disable, "Turn breakpoints off", NULL, COMPLETE_PLACE, false},
    {"condition", "cond", "NUMBER [EXPR]", command_condition, "Change or remove a breakpoint's condition", NULL,
     COMPLETE_EXPRESSION, false},
    {"hits", "", "NUMBER [COUNT]", command_hits, "Change or remove its hit count, and count from 0", NULL,
     COMPLETE_NOTHING, false},
    {"ignore", "", "NUMBER N", command_ignore, "Pass its next N hits", NULL, COMPLETE_NOTHING, false},
    {"save", "", "FILE", command_save, "Write the breakpoints to a file", NULL, COMPLETE_PATH, false},
    {"source", "", "FILE", command_source, "Run the commands in a file, such as one from `save`", NULL, COMPLETE_PATH,
     false},

    {"continue", "c cont run r", "", command_continue, "Run until the next stop; Ctrl-C interrupts", NULL,
     COMPLETE_NOTHING, true},
    {"step", "s", "[into [CALL]|up]", command_step, "Run to the next line, into calls",
     "`step into` lists the line's calls, and with a name or a number enters that one. `step up` is `finish`.\n"
     "  step into total",
     COMPLETE_NOTHING, true},
    {"next", "n", "", command_next, "Run to the selected frame's next line", NULL, COMPLETE_NOTHING, true},
    {"stepi", "si", "", command_stepi, "Run one bytecode instruction", NULL, COMPLETE_NOTHING, true},
    {"finish", "fin stepout", "", command_finish, "Run until the selected frame returns", NULL, COMPLETE_NOTHING, true},
    {"until", "u advance", "[LINE]", command_until, "Run to a later line of this method, or until it returns",
     "Without LINE it is like `next`, but leaves a loop instead of going round.", COMPLETE_NOTHING, true},
    {"skip", "exclude", "[add|remove] [PATTERN...|default|none]", command_skip,
     "Show or set the classes that steps pass through", "  skip add org.springframework.*", COMPLETE_PLACE, false},

    {"where", "bt backtrace w", "[COUNT|all]", command_where, "Show the selected thread's stack", NULL,
     COMPLETE_NOTHING, false},
    {"up", "", "[COUNT]", command_up, "Select the caller's frame", NULL, COMPLETE_NOTHING, true},
    {"down", "", "[COUNT]", command_down, "Select the frame that was called", NULL, COMPLETE_NOTHING, true},
    {"frame", "f", "[NUMBER]", command_frame, "Select or show a frame", NULL, COMPLETE_NOTHING, false},
    {"list", "l", "[LINE|File.java:LINE]", command_list, "Show source; again, what follows", NULL, COMPLETE_NOTHING,
     true},
    {"directory", "dir use sourcepath", "PATH", command_directory, "Look for sources in these folders and jars too",
     "Join several with colons.", COMPLETE_PATH, false},

    {"locals", "", "", command_locals, "Show the selected frame's variables", NULL, COMPLETE_NOTHING, false},
    {"print", "p eval call", "EXPR", command_print, "Evaluate a Java expression",
     "Printing runs no code in the program; only a call in EXPR does. @12 is the object that prints with that id.\n"
     "$ is the last result, $return what a method last returned to a step, and any other $name is yours to set.\n"
     "  print cart.items.get(0).price * 2\n"
     "  print $dear = cart.items.stream().filter(item -> item.price > limit).toList()",
     COMPLETE_EXPRESSION, false},
    {"dump", "", "EXPR [from NUMBER]", command_dump, "List an object's fields, or a page of its elements", NULL,
     COMPLETE_EXPRESSION, false},
    {"inspect", "", "EXPR [from NUMBER]", command_inspect,
     "Call an object's toString(), or go through a library's collection",
     "Unlike `print` and `dump`, this runs the object's code. It knows every Collection and Map, Guava's Multimap and\n"
     "Table, and Scala's collections.",
     COMPLETE_EXPRESSION, false},
    {"instances", "", "CLASS [COUNT]", command_instances, "List the live objects of a class and its subclasses",
     "It lists 100 unless COUNT is given, and leaves an array of them in $.\n"
     "  instances Order 5000\n"
     "  print Arrays.stream($).filter(o -> o.total > 100).toList()",
     COMPLETE_PLACE, false},
    {"set", "", "VARIABLE = EXPR", command_set, "Change a local, a field or an element", NULL, COMPLETE_EXPRESSION,
     false},
    {"display", "", "[EXPR]", command_display, "Print an expression at every stop", NULL, COMPLETE_EXPRESSION, false},
    {"undisplay", "", "NUMBER|all", command_undisplay, "Stop printing it", NULL, COMPLETE_NOTHING, false},

    {"threads", "", "[group NUMBER] [page NUMBER] [depth FRAMES]", command_threads,
     "List all threads, virtual ones too, grouped by stack",
     "A group's own pages have its whole stack and its threads. The top 64 frames are compared, or FRAMES.\n"
     "  threads\n"
     "  threads group 1 page 2",
     COMPLETE_NOTHING, false},
    {"thread", "t", "[THREAD]", command_thread, "Select or show a thread, by its number or its name", NULL,
     COMPLETE_NOTHING, false},
    {"suspend", "interrupt pause", "[THREAD]", command_suspend, "Stop the program, or keep one thread from running",
     NULL, COMPLETE_NOTHING, false},
    {"resume", "", "[THREAD]", command_resume, "Let the program run without waiting for it, or let that thread go",
     NULL, COMPLETE_NOTHING, false},
    {"locks", "threadlocks", "[THREAD]", command_locks, "Show what threads hold and wait for", NULL, COMPLETE_NOTHING,
     false},

    {"pop", "", "", command_pop, "Drop the frames down to the selected one, to make its call again", NULL,
     COMPLETE_NOTHING, false},
    {"return", "", "[EXPR]", command_return, "Return from the top frame at once", NULL, COMPLETE_EXPRESSION, false},
    {"redefine", "", "FILE|DIR...", command_redefine, "Hot swap classes from their class files", NULL, COMPLETE_PATH,
     false},

    {"info", "i", "breakpoints|locals|args|threads|display|frame", command_info, "As gdb spells those commands", NULL,
     COMPLETE_NOTHING, false},
    {"restart", "", "", command_restart, "Launch the program again, with the same breakpoints", NULL, COMPLETE_NOTHING,
     false},
    {"detach", "", "", command_detach, "Leave, and let the program run on", NULL, COMPLETE_NOTHING, false},
    {"kill", "", "", command_kill, "End the program, and leave", NULL, COMPLETE_NOTHING, false},
    {"quit", "q exit", "", command_quit, "Leave; this ends a program that jloupe has launched", NULL, COMPLETE_NOTHING,
     false},
    {"help", "h ?", "[COMMAND]", command_help, "List the commands, or explain one", NULL, COMPLETE_COMMAND, false},
    {0},
};
