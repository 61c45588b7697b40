#include "agent/redefinitions.h"

#include "agent/activation/activation.h"
#include "agent/delivery/report.h"
#include "agent/fast/plans.h"
#include "agent/fast/standby.h"
#include "agent/fast/step_sites.h"
#include "agent/gate/gate.h"
#include "agent/state/parking.h"
#include "agent/tables/views.h"
#include "agent/wire/session.h"
#include "jdwp/extension.h"

#include <fcntl.h>
#include <unistd.h>

struct redefinition {
    JNIEnv *env;
    jthread thread; /* NULL on a thread of the agent. */
    bool is_debuggers;
    VECTOR(struct class_info *) classes;
};

static struct jvmtiInterface_1_ original;

/* Takes the types from an array whose items start with one. Returns false if there is nothing to follow. */
static bool begin(struct redefinition *redefinition, const void *items, size_t item_size, jint count) {
    /* Before the VM is initialized there is no debugger, and what is wrong with the arguments is for the VM to say. */
    if (!jvm.get_component_type || !items || gate_is_inside() ||
        (*jvm.java)->GetEnv(jvm.java, (void **)&redefinition->env, JNI_VERSION_1_6) != JNI_OK)
        return false;
    JNIEnv *env = redefinition->env;
    if (!gate_is_exempt() && JVMTI(GetCurrentThread, &redefinition->thread))
        return false;
    if (!parking_lock(env, redefinition->thread))
        return false;
    for (jint i = 0; i < count; i++) {
        struct class_info *class = classes_of(env, *(const jclass *)((const char *)items + i * item_size));
        if (!class)
            continue;
        VECTOR_PUSH(&redefinition->classes, class);
        /* Already, since a command may come between the change and our hearing of it. */
        if (class->is_code_known)
            views_outdate_class(class);
        plans_before_redefinition(env, class);
        step_sites_leave_class(class);
        class->redefinitions_under_way++;
    }
    gate_unlock(env);
    return true;
}

/* The protocol says that the debugger's own redefinition clears them. */
static void follow_with_breakpoints(const struct redefinition *redefinition, struct class_info *class) {
    JNIEnv *env = redefinition->env;
    request_list *breakpoints = requests_of_kind(JDWP_EVENT_BREAKPOINT);
    for (size_t i = breakpoints->count; i--;) {
        struct request *request = breakpoints->items[i];
        if (!JNI(IsSameObject, request_filter(request, JDWP_MODIFIER_LOCATION_ONLY)->object, class->type))
            continue;
        if (redefinition->is_debuggers) {
            requests_clear(env, request);
            continue;
        }
        jint line = request->landmark.line;
        enum jdwp_error error = activation_move_breakpoint(env, request);
        /* A debugger that watches looks for the line itself, and tells its user. */
        if (error && !session_watches_redefinitions())
            jvm_warn("jloupe: another agent has redefined %s, and the breakpoint at line %d has no place in the new "
                     "code (%s); attach the debugger again and set it anew",
                     class->name, (int)line, jdwp_error_name(error));
    }
}

static void follow(const struct redefinition *redefinition, struct class_info *class) {
    if (class->is_code_known)
        (redefinition->is_debuggers ? views_forget_class : views_outdate_class)(class);
    class->has_been_redefined = true;
    follow_with_breakpoints(redefinition, class);
    steps_after_redefinition(redefinition->env, class);
    standby_after_redefinition(redefinition->env, class);
}

/* Unlocks the gate. The VM stays suspended until the debugger has set its breakpoints in the new code. */
static void report(const struct redefinition *redefinition) {
    struct request automatic = {
        .id = JDWP_REDEFINITION_REQUEST, .kind = JDWP_EVENT_CLASS_PREPARE, .policy = JDWP_SUSPEND_ALL, .references = 1};
    struct event event = {.env = redefinition->env, .thread = redefinition->thread};
    VECTOR_EACH (class, &redefinition->classes) {
        if ((*class)->is_code_known) {
            automatic.references++;
            VECTOR_PUSH(&event.matches, (struct match){.request = &automatic, .class = *class});
        }
    }
    event_report_locked(&event);
}

static void end(struct redefinition *redefinition, jvmtiError error) {
    JNIEnv *env = redefinition->env;
    if (parking_lock(env, redefinition->thread)) {
        VECTOR_EACH (class, &redefinition->classes) {
            (*class)->redefinitions_under_way--;
            LOG("%s has redefined %s, with JVMTI error %d",
                redefinition->is_debuggers ? "the debugger" : "another agent", (*class)->name, error);
            if (!error)
                follow(redefinition, *class);
            plans_after_redefinition(env, *class, !error);
        }
        sites_catch_up();
        if (!error && session_watches_redefinitions() && !redefinition->is_debuggers)
            report(redefinition);
        else
            gate_unlock(env);
    }
    JNI(DeleteLocalRef, redefinition->thread);
    VECTOR_FREE(&redefinition->classes);
}

static jvmtiError redefine(struct redefinition redefinition, jvmtiEnv *jvmti, jint count,
                           const jvmtiClassDefinition *definitions) {
    bool is_followed = begin(&redefinition, definitions, sizeof *definitions, count);
    jvmtiError error = original.RedefineClasses(jvmti, count, definitions);
    if (is_followed)
        end(&redefinition, error);
    return error;
}

jvmtiError redefinitions_swap(JNIEnv *env, jint count, const jvmtiClassDefinition *definitions) {
    GATE_ASSERT_OUTSIDE();
    return redefine((struct redefinition){.env = env, .is_debuggers = true}, jvm.jvmti, count, definitions);
}

static jvmtiError JNICALL on_redefine(jvmtiEnv *jvmti, jint count, const jvmtiClassDefinition *definitions) {
    return redefine((struct redefinition){0}, jvmti, count, definitions);
}

static jvmtiError JNICALL on_retransform(jvmtiEnv *jvmti, jint count, const jclass *types) {
    struct redefinition redefinition = {0};
    bool is_followed = begin(&redefinition, types, sizeof *types, count);
    jvmtiError error = original.RetransformClasses(jvmti, count, types);
    if (is_followed)
        end(&redefinition, error);
    return error;
}

/* The kernel does the writing, so that a table in read-only memory gives an error and not a crash. */
static bool overwrite(const void *target, const void *bytes, ssize_t size) {
    int ends[2];
    if (pipe2(ends, O_CLOEXEC))
        return false;
    bool is_written = write(ends[1], bytes, size) == size && read(ends[0], (void *)target, size) == size;
    close(ends[0]);
    close(ends[1]);
    return is_written;
}

/* JVMTI has an event before a redefinition and none after it. But all environments share one table of functions. */
bool redefinitions_open(void) {
    const struct jvmtiInterface_1_ *table = *jvm.jvmti;
    original.RedefineClasses = table->RedefineClasses;
    original.RetransformClasses = table->RetransformClasses;
    struct jvmtiInterface_1_ ours = {.RedefineClasses = on_redefine, .RetransformClasses = on_retransform};
    return overwrite(&table->RedefineClasses, &ours.RedefineClasses, sizeof ours.RedefineClasses) &&
           overwrite(&table->RetransformClasses, &ours.RetransformClasses, sizeof ours.RetransformClasses);
}
