#include "render/json/objects.h"

#include "base/output/json.h"

void json_object_facts(struct output *output, const struct object_facts *facts) {
    static const char *const kinds[] = {[EDGE_FIELD] = "field", [EDGE_STATIC] = "static", [EDGE_ELEMENT] = "element",
                                        [EDGE_CLASS] = "class", [EDGE_HELD] = "vm",       [EDGE_IN_FRAME] = "local"};
    json_address(output, "address", facts->address);
    json_string(output, "class", facts->shape ? facts->shape->klass->name : NULL);
    json_string(output, "mirror_of", facts->mirrored ? facts->mirrored->klass->name : NULL);
    json_unsigned(output, "own_bytes", facts->size);
    json_string(output, "via", facts->has_edge ? kinds[facts->edge.kind] : NULL);
    json_string(output, "field", facts->field);
    json_optional_integer(output, "index", facts->edge.place, facts->has_edge && facts->edge.kind == EDGE_ELEMENT);
}

void json_root(struct output *output, const struct roots *roots, const struct root *root) {
    static const char *const kinds[] = {[ROOT_STATIC] = "static",
                                        [ROOT_FRAME] = "frame",
                                        [ROOT_THREAD] = "thread",
                                        [ROOT_JNI_LOCAL] = "jni_local",
                                        [ROOT_JNI_GLOBAL] = "jni_global",
                                        [ROOT_CLASS] = "loader",
                                        [ROOT_LOADER] = "loader",
                                        [ROOT_VM] = "vm",
                                        [ROOT_LOST] = "lost"};
    if (!root) {
        json_raw(output, "root", "null");
        return;
    }
    bool has_thread = root->kind >= ROOT_THREAD && root->kind <= ROOT_JNI_LOCAL;
    struct buffer description = {0};
    add_root(&description, roots, root);
    json_begin_object(output, "root");
    json_string(output, "kind", kinds[root->kind]);
    json_string(output, "description", buffer_string(&description));
    json_optional_integer(output, "thread", has_thread ? roots->threads.threads.items[root->thread].id : 0, has_thread);
    json_end_object(output);
    buffer_free(&description);
}

void json_coverage(struct output *output, enum coverage coverage, uint64_t bytes_not_understood) {
    static const char *const names[] = {[COVERS_ALL] = "all", [COVERS_REACHABLE] = "reachable", [COVERS_LIVE] = "live"};
    json_string(output, "coverage", names[coverage]);
    json_unsigned(output, "bytes_not_understood", bytes_not_understood);
}
