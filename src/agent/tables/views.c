#include "agent/tables/views.h"

#include "agent/jvm/members.h"
#include "base/map.h"

#include <pthread.h>
#include <stdatomic.h>
#include <string.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct map by_method;
static atomic_size_t outdated_count;

static void release_variables(jvmtiLocalVariableEntry *variables, jint count) {
    for (jint i = 0; i < count; i++)
        members_release_variable(&variables[i]);
    jvmti_free(&variables);
}

static void drop(uint64_t key) {
    struct view *view = map_remove(&by_method, key);
    if (!view)
        return;
    outdated_count -= view->is_outdated;
    method_code_free(&view->code);
    release_variables(view->variables, view->variable_count);
    free(view);
}

void views_renew(JNIEnv *env, jmethodID method) {
    struct view *view = memory_allocate(1, sizeof *view);
    view->class = classes_of_method(env, method);
    pthread_mutex_lock(&lock);
    view->code = method_code_read(method);
    view->variables_error = JVMTI(GetLocalVariableTable, method, &view->variable_count, &view->variables);
    drop((uintptr_t)method);
    map_put(&by_method, (uintptr_t)method, view);
    pthread_mutex_unlock(&lock);
}

void views_outdate_class(const struct class_info *class) {
    pthread_mutex_lock(&lock);
    MAP_EACH (entry, &by_method) {
        struct view *view = entry->value;
        if (view->class == class && !view->is_outdated) {
            view->is_outdated = true;
            outdated_count++;
        }
    }
    pthread_mutex_unlock(&lock);
}

void views_forget_class(const struct class_info *class) {
    VECTOR(uint64_t) keys = {0};
    pthread_mutex_lock(&lock);
    MAP_EACH (entry, &by_method)
        if (!class || ((struct view *)entry->value)->class == class)
            VECTOR_PUSH(&keys, entry->key);
    VECTOR_EACH (key, &keys)
        drop(*key);
    if (!by_method.count)
        map_free(&by_method);
    pthread_mutex_unlock(&lock);
    VECTOR_FREE(&keys);
}

static const struct view *find_outdated(jmethodID method) {
    const struct view *view = map_get(&by_method, (uintptr_t)method);
    return view && view->is_outdated ? view : NULL;
}

const struct view *views_find_outdated(jmethodID method) {
    pthread_mutex_lock(&lock);
    const struct view *view = find_outdated(method);
    pthread_mutex_unlock(&lock);
    return view;
}

jlocation views_index_to_wire(jmethodID method, jlocation index) {
    if (LIKELY(!outdated_count) || index < 0)
        return index;
    pthread_mutex_lock(&lock);
    const struct view *view = find_outdated(method);
    if (view) {
        struct method_code code = method_code_read(method);
        index = landmark_find_nearest(&view->code, landmark_at(&code, index));
        method_code_free(&code);
    }
    pthread_mutex_unlock(&lock);
    return index;
}

static bool is_in_scope(const jvmtiLocalVariableEntry *variable, jlocation index) {
    return index >= variable->start_location && index < variable->start_location + variable->length;
}

jint views_slot_from_wire(jmethodID method, jlocation index, jint slot) {
    const struct view *view = views_find_outdated(method);
    if (!view)
        return slot;
    jlocation seen_index = views_index_to_wire(method, index);
    const jvmtiLocalVariableEntry *meant = NULL;
    for (jint i = 0; i < view->variable_count; i++)
        if (view->variables[i].slot == slot && is_in_scope(&view->variables[i], seen_index))
            meant = &view->variables[i];
    jint count = 0;
    jvmtiLocalVariableEntry *variables = NULL;
    /* Without a name on both sides, the debugger means just that slot. */
    if (!meant || JVMTI(GetLocalVariableTable, method, &count, &variables))
        return slot;
    jint found = -1;
    for (jint i = 0; i < count; i++)
        if (!strcmp(variables[i].name, meant->name) && !strcmp(variables[i].signature, meant->signature) &&
            (found < 0 || is_in_scope(&variables[i], index)))
            found = variables[i].slot;
    release_variables(variables, count);
    return found;
}
