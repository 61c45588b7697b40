/* Threads and their groups. */
#include "hotspot/threads/virtual_threads.h"
#include "postmortem/serve/backend.h"

enum {
    DEEPEST_GROUP = 1000
};

static bool is_virtual(struct vm *vm, uint64_t thread) {
    return klass_is_a(object_klass(vm, thread), "java.lang.BaseVirtualThread");
}

static enum thread_status status_of(struct request *request) {
    struct vm *vm = request->vm;
    uint64_t thread = request->object.address;
    if (request->thread)
        return request->thread->status;
    if (klass_field(vm, request->object.klass, "java.lang.VirtualThread.cont"))
        return virtual_thread_status(vm, &(struct virtual_states){0}, thread, request->object.klass);
    return thread_field(vm, thread, "java.lang.Thread.threadStatus", "threadStatus");
}

enum jdwp_thread_status status_for_client(enum thread_status status) {
    return status == STATUS_NEW                                    ? JDWP_STATUS_NOT_STARTED
           : status == STATUS_TERMINATED                           ? JDWP_STATUS_ZOMBIE
           : status == STATUS_SLEEPING                             ? JDWP_STATUS_SLEEPING
           : status == STATUS_BLOCKED                              ? JDWP_STATUS_MONITOR
           : status == STATUS_RUNNABLE || status == STATUS_UNKNOWN ? JDWP_STATUS_RUNNING
                                                                   : JDWP_STATUS_WAIT;
}

static uint64_t group_of(struct postmortem *server, uint64_t thread) {
    struct vm *vm = server->vm;
    if (!is_virtual(vm, thread))
        return thread_field(vm, thread, "java.lang.Thread.group", "group");
    if (!server->virtual_group)
        server->virtual_group =
            klass_get_static(vm, klass_at(vm, klasses_find_boot(vm, "java/lang/Thread$Constants")), "VTHREAD_GROUP");
    return server->virtual_group;
}

static enum jdwp_error all_threads(struct request *request) {
    jdwp_write_int(request->out, (int32_t)request->server->thread_by_object.count);
    VECTOR_EACH (thread, &request->server->dump.threads) {
        if (map_get(&request->server->thread_by_object, thread->object) == thread)
            jdwp_write_id(request->out, thread->object);
    }
    return JDWP_ERROR_NONE;
}

static enum jdwp_error thread_name(struct request *request) {
    if (!request->thread)
        return write_java_string(request, object_get(request->vm, request->object.address, "java.lang.Thread.name"));
    /* The name is the one thing that every debugger shows. */
    const struct java_thread *thread = request->thread;
    jdwp_write_string(request->out, thread->problem ? arena_printf(request->call->arena, "%s (incomplete: %s)",
                                                                   thread->name, thread->problem)
                                                    : thread->name);
    return JDWP_ERROR_NONE;
}

static enum jdwp_error thread_status(struct request *request) {
    jdwp_write_int(request->out, status_for_client(status_of(request)));
    jdwp_write_int(request->out, request->thread != NULL);
    return JDWP_ERROR_NONE;
}

static enum jdwp_error thread_suspend_count(struct request *request) {
    jdwp_write_int(request->out, request->thread ? suspend_count(request->session, request->object.id) : 0);
    return JDWP_ERROR_NONE;
}

static enum jdwp_error thread_group(struct request *request) {
    uint64_t group = group_of(request->server, request->object.address);
    jdwp_write_id(request->out, status_of(request) == STATUS_TERMINATED ? 0 : group);
    return JDWP_ERROR_NONE;
}

static enum jdwp_error thread_is_virtual(struct request *request) {
    jdwp_write_byte(request->out, is_virtual(request->vm, request->object.address));
    return request->vm->runtime.has.virtual_threads ? JDWP_ERROR_NONE : JDWP_ERROR_NOT_IMPLEMENTED;
}

static uint64_t parent_of(struct vm *vm, uint64_t group) {
    return object_get(vm, group, "java.lang.ThreadGroup.parent");
}

/* Every group descends from the system's. */
static enum jdwp_error top_level_groups(struct request *request) {
    struct vm *vm = request->vm;
    uint64_t group = 0;
    for (size_t i = 0; i < request->server->dump.threads.count && !group; i++)
        group = group_of(request->server, request->server->dump.threads.items[i].object);
    for (int depth = 0; parent_of(vm, group) && depth < DEEPEST_GROUP; depth++)
        group = parent_of(vm, group);
    write_ids(request->out, &(word_list){&group, group != 0, 1});
    return JDWP_ERROR_NONE;
}

static enum jdwp_error group_name(struct request *request) {
    return write_java_string(request, object_get(request->vm, request->object.address, "java.lang.ThreadGroup.name"));
}

static enum jdwp_error group_parent(struct request *request) {
    jdwp_write_id(request->out, parent_of(request->vm, request->object.address));
    return JDWP_ERROR_NONE;
}

static void add_subgroups(struct vm *vm, uint64_t array, word_list *out) {
    struct java_array groups = object_as_array(vm, array);
    for (uint64_t i = 0; i < MIN_OF(groups.length, 1u << 20); i++) {
        uint64_t group = object_load(vm, groups.elements + i * groups.element_size);
        if (klass_is_a(object_klass(vm, group), "java.lang.ref.Reference"))
            group = object_get(vm, group, "java.lang.ref.Reference.referent");
        if (group)
            VECTOR_PUSH(out, group);
    }
}

/* As the specification has it, a group's threads are platform threads. */
static enum jdwp_error group_children(struct request *request) {
    struct vm *vm = request->vm;
    uint64_t group = request->object.address;
    word_list children = {0};
    VECTOR_EACH (thread, &request->server->dump.threads) {
        if (thread->kind == THREAD_PLATFORM && thread->object && group_of(request->server, thread->object) == group)
            VECTOR_PUSH(&children, thread->object);
    }
    write_ids(request->out, &children);
    children.count = 0;
    add_subgroups(vm, object_get(vm, group, "java.lang.ThreadGroup.groups"), &children);
    add_subgroups(vm, object_get(vm, group, "java.lang.ThreadGroup.weaks"), &children);
    write_ids(request->out, &children);
    VECTOR_FREE(&children);
    return JDWP_ERROR_NONE;
}

const struct handler_entry thread_handlers[] = {
    {JDWP_VM_ALL_THREADS, SUBJECT_NONE, all_threads},
    {JDWP_VM_TOP_LEVEL_THREAD_GROUPS, SUBJECT_NONE, top_level_groups},
    {JDWP_THREAD_NAME, SUBJECT_THREAD, thread_name},
    {JDWP_THREAD_STATUS, SUBJECT_THREAD, thread_status},
    {JDWP_THREAD_SUSPEND_COUNT, SUBJECT_THREAD, thread_suspend_count},
    {JDWP_THREAD_THREAD_GROUP, SUBJECT_THREAD, thread_group},
    {JDWP_THREAD_IS_VIRTUAL, SUBJECT_THREAD, thread_is_virtual},
    {JDWP_GROUP_NAME, SUBJECT_GROUP, group_name},
    {JDWP_GROUP_PARENT, SUBJECT_GROUP, group_parent},
    {JDWP_GROUP_CHILDREN, SUBJECT_GROUP, group_children},
    {0},
};
