#include "evidence/private.h"
#include "hotspot/frames/frame_locals.h"
#include "hotspot/heap/vm_objects.h"

struct vm_reader {
    struct value_reader reader;
    struct vm_objects objects;
    struct locals_reader *locals;
};

static struct frame_locals read_locals(struct value_reader *reader, const struct java_thread *thread, size_t frame) {
    struct vm_reader *self = (struct vm_reader *)reader;
    if (!self->locals)
        self->locals = locals_reader_open(self->objects.vm);
    return locals_read(self->locals, thread, frame);
}

static bool has_nameless_locals(struct value_reader *reader, const struct method *method, bool has_this) {
    return method_has_nameless_locals(objects_vm(reader->objects), method, has_this);
}

static struct error *read_steadily(struct value_reader *reader, struct error *(*read)(void *context), void *context) {
    return evidence_read_steady_objects(objects_vm(reader->objects), read, context);
}

static void close_reader(struct value_reader *reader) {
    struct vm_reader *self = (struct vm_reader *)reader;
    if (self->locals)
        locals_reader_close(self->locals);
    free(self);
}

struct value_reader *jvm_open_values(struct evidence *evidence) {
    struct vm_reader *self = memory_allocate(1, sizeof *self);
    self->objects = vm_objects_of(evidence->vm);
    self->reader = (struct value_reader){.objects = &self->objects.objects,
                                         .is_collecting = evidence->vm->snapshot.is_collecting,
                                         .read_locals = read_locals,
                                         .has_nameless_locals = has_nameless_locals,
                                         .read_steadily = read_steadily,
                                         .close = close_reader};
    return &self->reader;
}

struct call {
    struct error *(*read)(void *context);
    void *context;
};

static struct error *make_call(void *context, UNUSED struct vm *vm) {
    const struct call *call = context;
    return call->read(call->context);
}

struct error *jvm_read_values(struct evidence *evidence, struct error *(*read)(void *context), void *context) {
    return evidence_read_unstopped(evidence,
                                   (struct reader){.read = make_call, .context = &(struct call){read, context}});
}
