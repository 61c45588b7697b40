#include "agent/callbacks/callbacks.h"
#include "agent/early_classes.h"
#include "agent/life_cycle.h"
#include "agent/log_file.h"
#include "agent/options.h"
#include "agent/redefinitions.h"
#include "agent/state/event_switches.h"
#include "base/cstring.h"

#include <dlfcn.h>
#include <stdio.h>
#include <unistd.h>

enum {
    LAST_RELEASE_WITH_JCMD_START = 21,
    FIRST_RELEASE_WITH_AOT_CACHE = 24,
    FIRST_RELEASE_WITH_DEBUGGABLE_ESCAPE_ANALYSIS = 16,
};

/* Ending the process is not ours to decide, and what a peer can ask for is bounded: memory is short for everyone. */
static void wait_for_memory(size_t wanted) {
    static atomic_bool has_warned;
    if (!atomic_exchange(&has_warned, true))
        fprintf(stderr, "jloupe: the agent is out of native memory, and waits for %zu bytes\n", wanted);
    usleep(100000);
}

static struct error *check_jcmd_start(void) {
    Dl_info self;
    if (jvm.release > LAST_RELEASE_WITH_JCMD_START)
        return error_new(ERROR_UNSUPPORTED, "onjcmd is served up to JDK 21; use server=y,suspend=n");
    if (dladdr(&options, &self) && strcmp(basename(self.dli_fname), "libjdwp.so") != 0)
        return error_new(ERROR_UNSUPPORTED, "jcmd reaches only an agent named jdwp; for onjcmd, copy this library over "
                                            "the JDK's libjdwp.so and use -agentlib:jdwp");
    return NULL;
}

static atomic_bool has_started;

static void JNICALL on_init(jvmtiEnv *jvmti, JNIEnv *env, jthread thread) {
    has_started = true;
    life_cycle_on_init(jvmti, env, thread);
}

/* The JDK's agent, loaded after this one, ends the process with only a word about capabilities. */
__attribute__((destructor)) static void explain_early_exit(void) {
    if (!jvm.java || !options.transport || has_started)
        return;
    void *other = dlopen("libjdwp.so", RTLD_LAZY | RTLD_NOLOAD);
    if (other && dlsym(other, "Agent_OnLoad") != (void *)Agent_OnLoad)
        fputs("jloupe: this JVM was given -agentlib:jdwp as well as jloupe's agent, and can have only one debugging "
              "agent. Remove that option from the script or the build, or start the command without jloupe and use "
              "`jloupe debug --attach`.\n",
              stderr);
}

static struct error *open_debugging(void) {
    if (options.on_jcmd)
        TRY(check_jcmd_start());
    union event_callbacks callbacks = {.slots = {NULL}};
    callbacks.named.VMInit = on_init;
    callbacks.named.VMDeath = life_cycle_on_death;
    callbacks_add(&callbacks);
    if (!jvm_take_debugging_capabilities(options.standby) || !classes_open() ||
        JVMTI(SetEventCallbacks, &callbacks.named, sizeof callbacks) ||
        (options.include_virtual_threads && !threads_open_virtual_list()))
        return error_new(ERROR_UNSUPPORTED,
                         "Cannot load this JVM TI agent twice, or beside another debugging agent; check your java "
                         "command line and JAVA_TOOL_OPTIONS for duplicate jdwp options");
    if (!redefinitions_open()) {
        options.fast = false;
        jvm_warn("jloupe: in this JVM, breakpoints will end when another agent retransforms their class");
    }
    /* The VM drops an AOT cache's linked classes, which post no ClassPrepare, for an agent that is named jdwp or that
     * wants this. The environment is a spare one, so that our own start phase stays where it is. */
    if (jvm.release >= FIRST_RELEASE_WITH_AOT_CACHE && !options.standby)
        TOLERATE(jvm_new_environment((jvmtiCapabilities){.can_generate_early_vmstart = 1}),
                 "it fails only without memory, and the JVM will not start then");
    if (options.standby && jvm.release < FIRST_RELEASE_WITH_DEBUGGABLE_ESCAPE_ANALYSIS)
        jvm_warn("jloupe: standby=y is not free on JDK %d: being able to set breakpoints turns escape analysis off",
                 jvm.release);
    event_switches_hold(JVMTI_EVENT_VM_INIT, NULL);
    event_switches_hold(JVMTI_EVENT_VM_DEATH, NULL);
    return NULL;
}

/* A build that has been detached from still passes our option to the JVMs that it starts. */
static bool is_debugger_gone(void) {
    return options.optional && !options.server && options.address && string_starts_with(options.address, "unix:") &&
           access(options.address + strlen("unix:"), F_OK);
}

static struct error *load(JavaVM *java, const char *text) {
    if (jvm.java)
        return error_new(
            ERROR_USAGE,
            "Cannot load this JVM TI agent twice, check your java command line for duplicate jdwp options.");
    memory_on_exhaustion(wait_for_memory);
    TRY(options_parse(text));
    if (options.help) {
        options_print_help();
        fflush(stdout);
        _exit(0);
    }
    if (is_debugger_gone())
        return NULL;
    TRY(log_file_open());
    if (!jvm_open(java))
        return error_new(ERROR_UNSUPPORTED, "this JVM lacks JVMTI 1.2; use HotSpot from JDK 8 on");
    LOG("jloupe " JLOUPE_VERSION " in process %d, JDK %d: server=%d suspend=%d fast=%d standby=%d", getpid(),
        jvm.release, options.server, options.suspend, options.fast, options.standby);
    TRY(early_classes_open());
    return options.transport ? open_debugging() : NULL;
}

JNIEXPORT jint JNICALL Agent_OnLoad(
    JavaVM *java, char *text, void *reserved UNUSED) { // NOLINT(readability-inconsistent-declaration-parameter-name)
    struct error *error = load(java, text);
    if (!error)
        return JNI_OK;
    jvm_warn("ERROR: JDWP %s", error->message);
    error_free(error);
    return JNI_ERR;
}
