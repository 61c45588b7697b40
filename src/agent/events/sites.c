#include "agent/events/sites.h"

#include "agent/gate/gate.h"
#include "agent/state/event_switches.h"
#include "base/clock.h"
#include "base/map.h"

struct postponed {
    const struct class_info *class;
    jmethodID method;
    jlocation index;
};

static struct map by_key;
static VECTOR(struct postponed) postponed;
static uint64_t last_serial;
static double seconds_each;
/* It stays on for the rest of the connection, since a switch visits every virtual thread. */
static bool holds_breakpoints;

/* An index has 16 bits, and an address no more than 48. */
static uint64_t key_of(jmethodID method, jlocation index) {
    return (uint64_t)(uintptr_t)method << 16 | (uint16_t)index;
}

struct site *sites_by_key(uint64_t key) {
    return map_get(&by_key, key);
}

struct site *sites_find(jmethodID method, jlocation index) {
    return index < 0 ? NULL : sites_by_key(key_of(method, index));
}

/* HotSpot crashes if a redefinition frees a method while a change to its breakpoints waits for the safepoint. */
static bool postpone(const struct class_info *class, jmethodID method, jlocation index) {
    if (class->redefinitions_under_way)
        VECTOR_PUSH(&postponed, (struct postponed){class, method, index});
    return class->redefinitions_under_way;
}

static enum jdwp_error plant(jmethodID method, jlocation index) {
    double start = clock_seconds();
    jvmtiError error = JVMTI(SetBreakpoint, method, index);
    if (!error) {
        double seconds = clock_seconds() - start;
        /* One slow safepoint says little, so the estimate falls at once and rises slowly. */
        seconds_each = seconds < seconds_each ? seconds : seconds_each + (seconds - seconds_each) / 16;
    }
    return error == JVMTI_ERROR_DUPLICATE ? JDWP_ERROR_NONE : jvm_to_jdwp_error(error);
}

enum jdwp_error sites_add(JNIEnv *env, jmethodID method, jlocation index, struct site_use use) {
    GATE_ASSERT_LOCKED();
    event_switches_set(JVMTI_EVENT_BREAKPOINT, NULL, &holds_breakpoints, true);
    struct class_info *class = classes_of_method(env, method);
    enum jdwp_error error = class ? JDWP_ERROR_NONE : JDWP_ERROR_INVALID_METHODID;
    /* Also where we have a site, as a redefinition clears breakpoints. */
    if (class && !postpone(class, method, index))
        error = plant(method, index);
    struct site *site = sites_find(method, index);
    bool is_known = false;
    for (size_t i = 0; site && i < site->uses.count; i++)
        is_known |= site->uses.items[i].request == use.request && site->uses.items[i].role == use.role;
    if (error || is_known) {
        free(use.named_owner);
        return error;
    }
    if (!site) {
        site = memory_allocate(1, sizeof *site);
        *site = (struct site){.method = method, .index = index, .class = class, .serial = ++last_serial};
        map_put(&by_key, key_of(method, index), site);
    }
    site->roles |= use.role;
    VECTOR_PUSH(&site->uses, use);
    VECTOR_PUSH(&use.request->site_keys, key_of(method, index));
    return JDWP_ERROR_NONE;
}

static void remove_use(struct site *site, struct site_use *use) {
    free(use->named_owner);
    *use = site->uses.items[--site->uses.count];
    site->roles = 0;
    VECTOR_EACH (other, &site->uses)
        site->roles |= other->role;
    if (site->uses.count)
        return;
    if (!postpone(site->class, site->method, site->index))
        TOLERATE(JVMTI(ClearBreakpoint, site->method, site->index), "a redefinition may have cleared it");
    map_remove(&by_key, key_of(site->method, site->index));
    VECTOR_FREE(&site->uses);
    free(site);
}

bool sites_remove_if(struct request *request, bool (*test)(const struct site *, const struct site_use *, void *),
                     void *context) {
    GATE_ASSERT_LOCKED();
    size_t before = request->site_keys.count;
    for (size_t i = before; i--;) {
        struct site *site = sites_by_key(request->site_keys.items[i]);
        struct site_use *use = site->uses.items;
        while (use->request != request)
            use++;
        if (test && !test(site, use, context))
            continue;
        remove_use(site, use);
        request->site_keys.items[i] = request->site_keys.items[--request->site_keys.count];
    }
    return request->site_keys.count < before;
}

void sites_remove_all(struct request *request) {
    sites_remove_if(request, NULL, NULL);
    VECTOR_FREE(&request->site_keys);
}

static bool is_in_class(const struct site *site, const struct site_use *use UNUSED, void *class) {
    return site->class == class;
}

bool sites_remove_in_class(struct request *request, struct class_info *class) {
    return sites_remove_if(request, is_in_class, class);
}

void sites_catch_up(void) {
    GATE_ASSERT_LOCKED();
    size_t kept = 0;
    VECTOR_EACH (each, &postponed) {
        if (each->class->redefinitions_under_way)
            postponed.items[kept++] = *each;
        else if (!sites_find(each->method, each->index))
            TOLERATE(JVMTI(ClearBreakpoint, each->method, each->index), "a redefinition may have cleared it");
        else if (plant(each->method, each->index))
            jvm_warn("jloupe: a breakpoint in %s was lost in a redefinition; set it anew", each->class->name);
    }
    postponed.count = kept;
}

double sites_seconds_each(void) {
    return seconds_each;
}

void sites_switch_off(void) {
    GATE_ASSERT_LOCKED();
    event_switches_set(JVMTI_EVENT_BREAKPOINT, NULL, &holds_breakpoints, false);
    map_free(&by_key);
}
