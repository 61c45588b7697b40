/*
 * What the commands share. Private to this folder. The id of an object is its address, that of a type its Klass, and
 * that of a method its Method. What is kept of types, threads and frames lives until the server is closed.
 */
#pragma once

#include "base/intern.h"
#include "hotspot/frames/frame_locals.h"
#include "hotspot/heap/heap.h"
#include "jdwp/absent.h"
#include "jdwp/server.h"
#include "model/marks.h"
#include "postmortem/server.h"

#include <pthread.h>

struct served_type {
    uint64_t id;
    struct klass *klass; /* NULL for a primitive type, whose id is its mirror. */
    enum jdwp_type_tag tag;
    enum jdwp_tag value_tag; /* Of its instances. */
    const char *signature;
    int32_t status;
    uint64_t mirror, loader;
    struct rebuilt_class *rebuilt; /* Once it has been asked for. */
};

struct postmortem {
    struct vm *vm;
    struct heap *heap;
    struct postmortem_options options;
    pthread_mutex_t mutex; /* Held for each command. */
    struct map handler_by_command;

    VECTOR(struct served_type *) types; /* The loaded ones. */
    struct map type_by_id;
    struct klass *string_klass;

    struct thread_dump dump;
    struct map thread_by_object;
    struct locals_reader *locals;
    struct map locals_by_thread; /* To an array, in step with the stack. */
    VECTOR(const struct replaced_object *) replaced;
    struct map id_by_replaced, id_by_method;
    struct interner value_by_key; /* To the id that equal value objects share. */
    struct map shared_id_by_own;
    uint64_t virtual_group; /* Once it has been asked for. */

    struct marks reachable;    /* Traced when instances or referrers are first asked for. */
    uint64_t *instance_counts; /* By shape; the same. */
};

/* What one debugger has changed. Everything is suspended once before it comes. */
struct session {
    struct postmortem *server;
    int32_t last_request;
    int32_t vm_suspensions;
    struct map thread_suspensions; /* To an int32_t, which is added. */
    struct arena arena;
};

/* An object as its id names it: real, scalar-replaced, or the string that stands for an absent value. */
struct served_object {
    uint64_t id;
    uint64_t address; /* Of a real one; else 0. */
    const struct replaced_object *replaced;
    struct klass *klass;
};

struct request {
    struct postmortem *server;
    struct session *session;
    struct vm *vm;
    struct jdwp_call *call;
    struct jdwp_reader *in;
    struct buffer *out;

    /* What the command starts with, by its handler's subject. */
    struct served_object object;
    struct served_type *type;
    const struct method *method;
    const struct java_thread *thread; /* NULL for one that has not started or has ended. */
};

enum subject {
    SUBJECT_NONE,
    SUBJECT_TYPE,
    SUBJECT_METHOD,
    SUBJECT_OBJECT,
    SUBJECT_STRING,
    SUBJECT_ARRAY,
    SUBJECT_THREAD,
    SUBJECT_LIVE_THREAD,
    SUBJECT_GROUP,
    SUBJECT_LOADER,
    SUBJECT_MIRROR,
    SUBJECT_MODULE,
};

struct handler_entry {
    enum jdwp_command command;
    enum subject subject;
    enum jdwp_error (*run)(struct request *request);
};

/* Each ends with a zeroed entry. */
extern const struct handler_entry vm_handlers[], control_handlers[], type_handlers[], member_handlers[],
    object_handlers[], thread_handlers[], monitor_handlers[], frame_handlers[], heap_handlers[];

void types_read(struct postmortem *server);
void types_free(struct postmortem *server);
struct served_type *type_of_klass(struct postmortem *server, struct klass *klass);
/* What a java.lang.Class stands for; NULL if that cannot be read. */
struct served_type *type_of_mirror(struct postmortem *server, uint64_t mirror);
/* Its tag and its id. */
void write_type(struct buffer *out, const struct served_type *type);
void write_signature(struct request *request, const struct served_type *type, bool with_generic);

static inline bool type_has_members(const struct served_type *type) {
    return type->klass && type->tag != JDWP_TYPE_TAG_ARRAY;
}

static inline bool type_is_prepared(const struct served_type *type) {
    return !type_has_members(type) || type->status & JDWP_CLASS_PREPARED;
}

/* Its class is NULL if the id names nothing. */
struct served_object object_by_id(struct postmortem *server, uint64_t id);
/* An object's address, or the id of a replaced one. For any other value, its bits. */
uint64_t own_id(struct postmortem *server, struct local_value value);
/* The id to send, which is its own unless it is a value object and an equal one came first. */
uint64_t shared_id(struct postmortem *server, struct local_value object);
struct jdwp_value value_for_client(struct postmortem *server, struct local_value value);
void write_tagged_object(struct request *request, uint64_t object);
void write_tagged_objects(struct request *request, const word_list *objects);
void write_ids(struct buffer *out, const word_list *ids);
/* Of a java.lang.String or a char[]; null is the empty string. */
enum jdwp_error write_java_string(struct request *request, uint64_t string);
/* Of the field at an index of its class's fields. */
uint64_t field_id(const struct klass *holder, size_t index);

/* How often a thread is suspended: at least once. */
int32_t suspend_count(const struct session *session, uint64_t thread);
enum jdwp_thread_status status_for_client(enum thread_status status);
void write_location(struct postmortem *server, struct buffer *out, const struct location *location);
enum jdwp_error write_stack_groups(struct request *request);
