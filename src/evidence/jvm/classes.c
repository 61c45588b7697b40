#include "base/output/progress.h"
#include "evidence/private.h"
#include "hotspot/metadata/class_files/class_file.h"
#include "hotspot/metadata/class_list.h"

static const uint64_t MOST_EXTRACTED_BYTES = UINT64_C(2) << 30;

struct reading {
    const char *pattern;
    struct class_list *list;
    struct extracted_class **extracted; /* NULL if only the list is wanted. */
};

static struct error *rebuild_classes(struct vm *vm, const struct class_list *list, struct extracted_class *out) {
    uint64_t bytes = 0;
    struct hierarchy hierarchy = {0};
    class_list_read_hierarchy(vm, &hierarchy);
    progress_begin("Rebuilding classes", list->classes.count);
    for (size_t i = 0; i < list->classes.count && bytes <= MOST_EXTRACTED_BYTES; i++) {
        out[i].loaded = &list->classes.items[i];
        out[i].file = class_file_rebuild(vm, out[i].loaded->klass->address, &hierarchy);
        bytes += out[i].file.bytes.length;
        progress_advance(1);
    }
    progress_end();
    hierarchy_free(&hierarchy);
    return bytes > MOST_EXTRACTED_BYTES
               ? error_new(ERROR_FAILED, "the classes take more than 2 GiB; extract fewer at a time")
               : NULL;
}

static struct error *read_classes(void *context, struct vm *vm) {
    const struct reading *reading = context;
    const struct class_list *list = reading->list;
    class_list_read(vm, reading->pattern, reading->list);
    if (!reading->extracted)
        return NULL;
    if (!list->classes.count && list->is_partial)
        return error_new(ERROR_NOT_FOUND,
                         "no class that can be read matches \"%s\"; it may be among those that are missing",
                         reading->pattern);
    if (!list->classes.count)
        return error_new(ERROR_NOT_FOUND,
                         "no loaded class matches \"%s\"; give a whole name with dots, such as 'com.shop.Cart' or "
                         "'*.Cart*', and see `jloupe classes` for what is loaded",
                         reading->pattern);
    *reading->extracted = memory_allocate(list->classes.count, sizeof **reading->extracted);
    return rebuild_classes(vm, list, *reading->extracted);
}

static void discard(void *context) {
    const struct reading *reading = context;
    if (reading->extracted && *reading->extracted) {
        extracted_classes_free(*reading->extracted, reading->list->classes.count);
        *reading->extracted = NULL;
    }
    class_list_free(reading->list);
    *reading->list = (struct class_list){0};
}

static struct error *run(struct evidence *evidence, struct reading reading) {
    return evidence_read_unstopped(evidence,
                                   (struct reader){.read = read_classes, .discard = discard, .context = &reading});
}

struct error *jvm_list_classes(struct evidence *evidence, const char *pattern, struct class_list *out) {
    return run(evidence, (struct reading){pattern, out, NULL});
}

struct error *jvm_extract_classes(struct evidence *evidence, const char *pattern, struct class_list *list,
                                  struct extracted_class **out) {
    TRY(class_files_check(evidence->vm));
    return run(evidence, (struct reading){pattern, list, out});
}
