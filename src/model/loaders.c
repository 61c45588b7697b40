#include "model/loaders.h"

#include "base/cstring.h"

enum loader_state loader_read_state(struct objects *objects, uint64_t loader) {
    uint64_t tomcat = objects_get(objects, loader, "org.apache.catalina.loader.WebappClassLoaderBase.state");
    const char *name = objects_string(objects, objects_get(objects, tomcat, "java.lang.Enum.name"));
    if (name)
        return string_equals(name, "STOPPED") || string_equals(name, "DESTROYED") ? LOADER_UNDEPLOYED : LOADER_IN_USE;
    return objects_get(objects, objects_get(objects, loader, "java.net.URLClassLoader.ucp"), "closed")
               ? LOADER_CLOSED
               : LOADER_STATE_UNKNOWN;
}

const char *loader_state_name(enum loader_state state) {
    static const char *const names[] = {
        [LOADER_IN_USE] = "running", [LOADER_CLOSED] = "closed", [LOADER_UNDEPLOYED] = "stopped"};
    return names[state];
}

const char *loader_read_application(struct objects *objects, uint64_t loader) {
    uint64_t resources = objects_get(objects, loader, "org.apache.catalina.loader.WebappClassLoaderBase.resources");
    uint64_t tomcat = objects_get(objects, objects_get(objects, resources, "context"), "name");
    uint64_t context = objects_get(objects, loader, "org.eclipse.jetty.webapp.WebAppClassLoader._context");
    return objects_string(objects, tomcat ? tomcat : objects_get(objects, context, "_contextPath"));
}

bool loader_is_built_in(const struct klass *klass) {
    return string_starts_with(klass->name, "jdk.internal.loader.ClassLoaders$") ||
           string_starts_with(klass->name, "sun.misc.Launcher$");
}
