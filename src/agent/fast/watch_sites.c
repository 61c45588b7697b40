#include "agent/fast/watch_sites.h"

#include "agent/events/filters.h"
#include "agent/fast/jni_fields.h"
#include "agent/gate/pending_work.h"
#include "agent/jvm/members.h"
#include "base/buffer.h"
#include "classfile/constant_pool.h"
#include "classfile/descriptor.h"

static const struct filter *field_of(const struct plan *plan) {
    return request_filter(plan->request, JDWP_MODIFIER_FIELD_ONLY);
}

bool watch_sites_can_report(struct plan *plan) {
    const struct filter *field = field_of(plan);
    if (!plan->is_owner_initialized)
        plan->is_owner_initialized =
            !field->is_static || classes_status(field->object) & JVMTI_CLASS_STATUS_INITIALIZED;
    return plan->is_owner_initialized;
}

bool watch_sites_begin(JNIEnv *env, struct plan *plan) {
    const struct filter *field = field_of(plan);
    if (JVMTI(GetFieldName, field->object, field->field, &plan->field_name, &plan->field_descriptor, NULL) ||
        !jni_fields_watch(field->field))
        return false;
    if (!watch_sites_can_report(plan))
        plan_fall_back_briefly(env, plan);
    return true;
}

static bool has_signature(jclass type, const char *signature) {
    JVMTI_OWNED char *its = NULL;
    return !JVMTI(GetClassSignature, type, &its, NULL) && !strcmp(its, signature);
}

/* A class with that name which the loader has defined itself. */
static jclass find_defined(JNIEnv *env, jobject loader, const char *signature) {
    class_list candidates = classes_find(env, signature);
    jclass found = NULL;
    VECTOR_EACH (type, &candidates) {
        jobject its_loader;
        if (!JVMTI(GetClassLoader, *type, &its_loader) && JNI(IsSameObject, its_loader, loader))
            found = *type;
    }
    VECTOR_FREE(&candidates);
    return found;
}

static jclass find_visible(JNIEnv *env, jobject loader, const char *signature, jobject receiver) {
    for (jclass type = receiver ? JNI(GetObjectClass, receiver) : NULL; type; type = JNI(GetSuperclass, type))
        if (has_signature(type, signature))
            return type;
    jint count = 0;
    JVMTI_OWNED jclass *types = NULL;
    TOLERATE(JVMTI(GetClassLoaderClasses, loader, &count, &types), "the class is then not found");
    for (jint i = 0; i < count; i++)
        if (has_signature(types[i], signature))
            return types[i];
    return NULL;
}

/* What a reference to the field's name in the class `named` means. We load no class to find out. */
static enum site_verdict verdict_for(JNIEnv *env, const struct plan *plan, jclass named) {
    struct field found;
    if (!named || !(classes_status(named) & JVMTI_CLASS_STATUS_PREPARED))
        return SITE_UNDECIDED;
    return members_resolve_field(env, named, plan->field_name, plan->field_descriptor, &found) &&
                   JNI(IsSameObject, found.owner, field_of(plan)->object)
               ? SITE_CERTAIN
               : SITE_MISTAKEN;
}

static bool names_field(const struct plan *plan, const struct constant_pool *pool, size_t index,
                        struct constant_member *member) {
    return constant_pool_tag(pool, index) == CONSTANT_FIELD && constant_pool_member(pool, index, member) &&
           constant_text_is(member->name, plan->field_name) &&
           constant_text_is(member->descriptor, plan->field_descriptor);
}

/* A hidden class is listed under no name that its code could use. It calls itself by the name in its class file, which
 * some VMs give the suffix. */
static bool names_hidden_self(const struct class_info *class, struct constant_text name) {
    if (!class->is_hidden)
        return false;
    const char *own = class->signature + 1, *dot = strchr(own, '.');
    size_t length = (dot ? dot : strrchr(own, '/')) - own;
    return name.length >= length && !memcmp(name.bytes, own, length) &&
           (name.length == length || strchr("+./", name.bytes[length]));
}

static void collect_method(JNIEnv *env, struct plan *plan, const struct class_info *class, jobject loader,
                           const struct constant_pool *pool, jmethodID method, wanted_sites *wanted) {
    bool is_write = plan->request->kind == JDWP_EVENT_FIELD_MODIFICATION;
    int opcode = (field_of(plan)->is_static ? OPCODE_GETSTATIC : OPCODE_GETFIELD) + is_write;
    JVMTI_OWNED struct bytecode code = members_bytecode(method);
    BYTECODE_EACH(index, code) {
        struct constant_member member;
        if (code.bytes[index] != opcode || !names_field(plan, pool, bytecode_pool_index(code, index), &member))
            continue;
        struct buffer owner = {0};
        buffer_printf(&owner, "L%.*s;", (int)member.owner.length, member.owner.bytes);
        enum site_verdict verdict = SITE_MISTAKEN;
        if (names_hidden_self(class, member.owner))
            verdict = verdict_for(env, plan, class->type);
        else if (strncmp(buffer_string(&owner), "Ljava/", 6) != 0)
            verdict = verdict_for(env, plan, find_defined(env, loader, buffer_string(&owner)));
        if (verdict != SITE_MISTAKEN)
            VECTOR_PUSH(wanted, (struct wanted_site){method,
                                                     (jlocation)index,
                                                     {.request = plan->request,
                                                      .role = SITE_WATCH,
                                                      .verdict = verdict,
                                                      .named_owner = buffer_take_string(&owner)}});
        buffer_free(&owner);
    }
}

bool watch_sites_collect(JNIEnv *env, struct plan *plan, struct class_info *class, wanted_sites *wanted) {
    jint count, size;
    JVMTI_OWNED unsigned char *bytes = NULL;
    struct constant_pool pool;
    if (JVMTI(GetConstantPool, class->type, &count, &size, &bytes))
        return false;
    if (!memmem(bytes, size, plan->field_name, strlen(plan->field_name)))
        return true;
    if (!constant_pool_parse(&pool, bytes, size, count))
        return false;
    bool is_named = false;
    for (size_t index = 0; index < pool.count && !is_named; index++)
        is_named = names_field(plan, &pool, index, &(struct constant_member){0});
    jint method_count = 0;
    jobject loader = NULL;
    JVMTI_OWNED jmethodID *methods = NULL;
    bool is_exact = !is_named || (!class->may_run_old_code && !JVMTI(GetClassLoader, class->type, &loader) &&
                                  !JVMTI(GetClassMethods, class->type, &method_count, &methods));
    for (jint i = 0; i < method_count; i++)
        collect_method(env, plan, class, loader, &pool, methods[i], wanted);
    constant_pool_free(&pool);
    return is_exact;
}

static void read_operands(const struct plan *plan, struct top_frame frame, struct event *event) {
    bool is_write = plan->request->kind == JDWP_EVENT_FIELD_MODIFICATION;
    event->field_owner = field_of(plan)->object;
    event->field = field_of(plan)->field;
    event->letter = *plan->field_descriptor;
    if (is_write)
        event->value = frame_reader_operand(event->env, frame, 0, event->letter);
    if (!field_of(plan)->is_static)
        event->object = frame_reader_operand(event->env, frame, is_write ? descriptor_slots(event->letter) : 0, 'L').l;
}

static void decide(const struct site *site, struct site_use *use, jobject receiver, JNIEnv *env) {
    jobject loader;
    if (JVMTI(GetClassLoader, site->class->type, &loader) || JNI(PushLocalFrame, LOCAL_FRAME_CAPACITY))
        return;
    use->verdict = verdict_for(env, use->request->plan, find_visible(env, loader, use->named_owner, receiver));
    JNI(PopLocalFrame, NULL);
    if (use->verdict == SITE_MISTAKEN)
        pending_work_signal();
}

enum watch_outcome watch_sites_on_hit(struct site *site, struct event *event) {
    struct top_frame frame = frame_reader_top(event->env, event->method);
    VECTOR_EACH (use, &site->uses) {
        if (use->role != SITE_WATCH || use->verdict == SITE_MISTAKEN)
            continue;
        struct plan *plan = use->request->plan;
        if (!frame.operands || !watch_sites_can_report(plan))
            return WATCH_NEEDS_PLAIN_EVENT;
        read_operands(plan, frame, event);
        /* The instruction is about to throw, and touches no field. */
        if (!event->object && !field_of(plan)->is_static)
            return WATCH_OTHER_FIELD;
        if (use->verdict == SITE_UNDECIDED)
            decide(site, use, event->object, event->env);
        if (use->verdict == SITE_UNDECIDED)
            return WATCH_NEEDS_PLAIN_EVENT;
        if (use->verdict == SITE_CERTAIN) {
            event_match_kind(event, use->request->kind);
            return WATCH_MATCHED;
        }
    }
    return WATCH_OTHER_FIELD;
}
