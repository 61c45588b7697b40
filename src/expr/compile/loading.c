/* From compiled code to classes in the JVM, and the call of it. */
#include "base/cstring.h"
#include "base/map.h"
#include "expr/compile/compiler.h"
#include "expr/compile/instructions.h"

#include <inttypes.h>

#define LOOKUP_SIGNATURE "Ljava/lang/invoke/MethodHandles$Lookup;"
#define TYPE_SIGNATURE "Ljava/lang/invoke/MethodType;"
#define LOADER_SIGNATURE "Ljava/lang/ClassLoader;"
#define DOMAIN_SIGNATURE "Ljava/security/ProtectionDomain;"

enum {
    /* The last that is verified without stack maps. */
    CLASS_VERSION = 49,
    MOST_CONSTANTS = 60000,
};

struct class_plan {
    struct expr_class *interface; /* NULL for the class of the whole expression. */
    struct buffer rest;           /* What follows the constants. */
    uint64_t hash;
};

static void add_member(struct compiler *compiler, struct buffer *out, uint16_t access, const char *name,
                       const char *signature, struct code body) {
    class_add_u2(out, access);
    class_add_u2(out, compiler_add_text(compiler, name));
    class_add_u2(out, compiler_add_text(compiler, signature));
    struct attribute_list attributes = attributes_begin(&compiler->pool, out);
    if (!body.size)
        return;
    attribute_begin(&attributes, "Code");
    buffer_append(out, body.bytes, body.size);
    attribute_end(&attributes);
}

static void add_header(struct compiler *compiler, struct class_plan *plan) {
    class_add_u2(&plan->rest, ACC_PUBLIC | ACC_FINAL | ACC_SUPER | ACC_SYNTHETIC);
    class_add_u2(&plan->rest, OWN_CLASS_INDEX);
    class_add_u2(&plan->rest, compiler_add_class(compiler, OBJECT_SIGNATURE));
    class_add_u2(&plan->rest, plan->interface != NULL);
    if (plan->interface)
        class_add_u2(&plan->rest, compiler_add_class(compiler, plan->interface->signature));
}

static struct error *add_lambda_members(struct compiler *compiler, const struct lambda_class *lambda,
                                        struct buffer *out) {
    static const char *const fields[][2] = {
        {"inputs", OBJECTS_SIGNATURE}, {"numbers", "[J"}, {"captured", OBJECTS_SIGNATURE}};
    struct code code = JOIN(compiler, OPS(compiler, OPCODE_ALOAD_0),
                            code_with_member(compiler, OPCODE_INVOKESPECIAL, OBJECT_SIGNATURE, "<init>", "()V"));
    class_add_u2(out, COUNT_OF(fields));
    for (size_t i = 0; i < COUNT_OF(fields); i++) {
        add_member(compiler, out, ACC_PRIVATE | ACC_FINAL, fields[i][0], fields[i][1], (struct code){0});
        code = JOIN(compiler, code, OPS(compiler, OPCODE_ALOAD_0, OPCODE_ALOAD_0 + 1 + i),
                    code_with_member(compiler, JVM_PUTFIELD, NULL, fields[i][0], fields[i][1]));
    }
    *compiler->method = (struct compiled_method){.slot_count = 1 + COUNT_OF(fields)};
    TRY(method_finish(compiler, JOIN(compiler, code, code_return(compiler, EXPR_VOID)), &code));
    class_add_u2(out, 2);
    add_member(compiler, out, ACC_PUBLIC, "<init>", LAMBDA_CONSTRUCTOR, code);
    add_member(compiler, out, ACC_PUBLIC, lambda->method->name, lambda->method->signature, lambda->body);
    return NULL;
}

static void write_class(struct compiler *compiler, const struct class_plan *plan, const char *name,
                        struct buffer *out) {
    struct pool_entry *entries = compiler->pool.entries.items;
    entries[OWN_NAME_INDEX] = (struct pool_entry){CONSTANT_UTF8, .text = {name, strlen(name)}};
    entries[OWN_CLASS_INDEX] = (struct pool_entry){CONSTANT_CLASS, .first = OWN_NAME_INDEX};
    class_add_u4(out, 0xcafebabe);
    class_add_u4(out, CLASS_VERSION);
    pool_builder_write(&compiler->pool, out);
    buffer_append(out, plan->rest.data, plan->rest.length);
    class_add_u2(out, 0);
}

static struct error *read_loader(struct expr_host *host, struct expr_class *class, struct expr_value *mirror,
                                 struct expr_value *loader) {
    *mirror = *loader = object_value(0);
    if (!class)
        return NULL;
    TRY(ASK(host, mirror_of, class, &mirror->object));
    return object_read(host, mirror->object, NULL, "classLoader", loader);
}

/* Unless it must be beside its interface, the class gets a loader of its own, so that it can be unloaded. */
static struct error *define(struct compiler *compiler, const struct class_plan *plan, const char *signature,
                            bool is_beside, struct expr_class **out) {
    struct expr_host *host = compiler->host;
    struct expr_value mirror, loader, domain = object_value(0), bytes;
    TRY(read_loader(host, plan->interface, &mirror, &loader));
    if (is_beside && !loader.object)
        return error_new(ERROR_UNSUPPORTED, "no lambda can implement %s, which is internal to the JDK",
                         class_name(host, plan->interface));
    if (is_beside)
        TRY(runtime_call(host, CLASS_SIGNATURE, "getProtectionDomain", "()" DOMAIN_SIGNATURE, mirror.object, NULL, 0,
                         &domain));
    else
        TRY(runtime_call(host, "Ljava/security/SecureClassLoader;", "<init>", "(" LOADER_SIGNATURE ")V", 0,
                         &(struct expr_value){.kind = EXPR_OBJECT, .object = loader.object}, 1, &loader));
    struct buffer file = {0};
    write_class(compiler, plan, arena_copy_text(&host->arena, signature + 1, strlen(signature) - 2), &file);
    int32_t size = (int32_t)file.length;
    struct expr_value *values = memory_allocate(size, sizeof *values);
    for (int32_t i = 0; i < size; i++)
        values[i] = integer_value('B', (int8_t)file.data[i]);
    struct error *error = runtime_new_array(host, "[B", NULL, values, size, &bytes);
    free(values);
    buffer_free(&file);
    TRY(error);
    struct expr_value arguments[] = {object_value(0), bytes, integer_value('I', 0), integer_value('I', size), domain};
    TRY(runtime_call(host, LOADER_SIGNATURE, "defineClass",
                     "(" STRING_SIGNATURE "[BII" DOMAIN_SIGNATURE ")" CLASS_SIGNATURE, loader.object, arguments,
                     COUNT_OF(arguments), &mirror));
    /* This links it, and tells if that fails. */
    struct expr_value fields;
    TRY(runtime_call(host, CLASS_SIGNATURE, "getDeclaredFields", "()[Ljava/lang/reflect/Field;", mirror.object, NULL, 0,
                     &fields));
    return ASK(host, mirrored_class, mirror.object, out);
}

static struct error *find_or_define(struct compiler *compiler, const struct class_plan *plan, bool is_beside,
                                    struct expr_class **out) {
    struct expr_host *host = compiler->host;
    const char *package = is_beside ? plan->interface->signature : "Ljloupe/";
    const char *signature = arena_printf(&host->arena, "%.*s" LAMBDA_CLASS_STEM "%016" PRIx64 ";",
                                         (int)MAX_OF(path_last_part(package) - package, 1), package, plan->hash);
    uint64_t mirror;
    struct error *error = ASK(host, find_class, signature, NULL, out);
    if (!error && *out)
        error = ASK(host, mirror_of, *out, &mirror); /* Which keeps it from being unloaded. */
    if (!error && *out)
        error = ASK(host, describe, *out, EXPR_SHAPE);
    bool is_found =
        !error && *out && (!plan->interface || ((*out)->interface_count && *(*out)->interfaces == plan->interface));
    error_free(error); /* The class of an earlier evaluation only saves work. */
    return is_found ? NULL : define(compiler, plan, signature, is_beside, out);
}

/* A class is named after its content, so a condition does not make a new one at each hit. This frees the plan. */
static struct error *load_class(struct compiler *compiler, struct class_plan *plan, struct expr_class **out) {
    struct expr_class *interface = plan->interface;
    struct buffer file = {0};
    write_class(compiler, plan, "", &file);
    plan->hash = hash_bytes(file.data, file.length) ^ (interface ? hash_word(interface->id) : 0);
    buffer_free(&file);
    bool is_open = !interface || interface->access & ACC_PUBLIC;
    struct error *error = find_or_define(compiler, plan, !is_open, out);
    /* A module may keep even a public interface to itself. */
    if (error && is_open && interface && strstr(error->message, "IllegalAccessError")) {
        error_free(error);
        error = find_or_define(compiler, plan, true, out);
    }
    buffer_free(&plan->rest);
    return error;
}

static struct error *make_method_type(struct expr_host *host, const char *signature, struct expr_value loader,
                                      struct expr_value *out) {
    struct expr_value arguments[] = {object_value(0), loader};
    TRY(ASK(host, new_string, signature, &arguments[0].object));
    return runtime_call(host, TYPE_SIGNATURE, "fromMethodDescriptorString",
                        "(" STRING_SIGNATURE LOADER_SIGNATURE ")" TYPE_SIGNATURE, 0, arguments, 2, out);
}

static struct error *make_handle(struct expr_host *host, uint64_t lookup, enum input_kind kind,
                                 const struct expr_member *member, struct expr_value *out) {
    bool is_field = kind == INPUT_GETTER || kind == INPUT_SETTER, is_static = member->access & ACC_STATIC;
    struct expr_value arguments[4] = {0}, loader;
    TRY(read_loader(host, member->holder, &arguments[0], &loader));
    const char *signature = is_field ? arena_printf(&host->arena, "()%s", member->signature) : member->signature;
    TRY(make_method_type(host, signature, loader, &arguments[2]));
    arguments[1] = arguments[2];
    if (*member->name != '<')
        TRY(ASK(host, new_string, member->name, &arguments[1].object));
    const char *finder = is_static ? "findStatic" : "findVirtual";
    const char *parameters = CLASS_SIGNATURE STRING_SIGNATURE TYPE_SIGNATURE;
    size_t count = 3;
    if (is_field) {
        TRY(object_read(host, arguments[2].object, NULL, "rtype", &arguments[2]));
        finder =
            arena_printf(&host->arena, "find%s%cetter", is_static ? "Static" : "", kind == INPUT_GETTER ? 'G' : 'S');
        parameters = CLASS_SIGNATURE STRING_SIGNATURE CLASS_SIGNATURE;
    } else if (*member->name == '<') {
        finder = "findConstructor";
        parameters = CLASS_SIGNATURE TYPE_SIGNATURE;
        count = 2;
    } else if (kind == INPUT_SUPER_CALLER) {
        finder = "findSpecial";
        parameters = CLASS_SIGNATURE STRING_SIGNATURE TYPE_SIGNATURE CLASS_SIGNATURE;
        TRY(read_loader(host, host->frame.class, &arguments[count++], &loader));
    }
    TRY(runtime_call(host, LOOKUP_SIGNATURE, finder, arena_printf(&host->arena, "(%s)" HANDLE_SIGNATURE, parameters),
                     lookup, arguments, count, out));
    if (is_field || !(member->access & ACC_VARARGS))
        return NULL;
    return runtime_call(host, HANDLE_SIGNATURE, "asFixedArity", "()" HANDLE_SIGNATURE, out->object, NULL, 0, out);
}

static struct error *make_input(struct compiler *compiler, uint64_t lookup, struct input input,
                                struct expr_value *out) {
    *out = object_value(input.object);
    if (input.kind != INPUT_LAMBDA_MAKER)
        return input.member ? make_handle(compiler->host, lookup, input.kind, input.member, out) : NULL;
    struct expr_member constructor = {.name = "<init>", .signature = LAMBDA_CONSTRUCTOR};
    struct class_plan plan = {.interface = input.lambda->interface};
    add_header(compiler, &plan);
    struct error *error = add_lambda_members(compiler, input.lambda, &plan.rest);
    if (error)
        buffer_free(&plan.rest);
    TRY(error ? error : load_class(compiler, &plan, &constructor.holder));
    return make_handle(compiler->host, lookup, INPUT_CALLER, &constructor, out);
}

static struct error *read_trusted_lookup(struct expr_host *host, struct expr_value *out) {
    struct expr_class *class;
    struct expr_place place = {.kind = EXPR_IN_FIELD};
    TRY(runtime_require_class(host, LOOKUP_SIGNATURE, NULL, &class));
    TRY(class_find_field(host, class, "IMPL_LOOKUP", &place.field));
    if (!place.field)
        return error_new(ERROR_UNSUPPORTED, "this JDK has no MethodHandles.Lookup.IMPL_LOOKUP, which lambdas need");
    return place_read(host, &place, out);
}

struct error *compiler_run(struct compiler *compiler, const char *name, char result_kind, struct code body,
                           struct expr_value *out) {
    struct expr_host *host = compiler->host;
    struct expr_value lookup = {0}, arguments[2];
    if (compiler->pool.entries.count > MOST_CONSTANTS)
        return error_new(ERROR_FAILED, "the expression is too long to be compiled; split it up");
    TRY(read_trusted_lookup(host, &lookup));
    struct expr_value *inputs = arena_allocate(&host->arena, compiler->inputs.count, sizeof *inputs);
    for (size_t i = 0; i < compiler->inputs.count; i++)
        TRY(make_input(compiler, lookup.object, compiler->inputs.items[i], &inputs[i]));
    TRY(runtime_new_array(host, OBJECTS_SIGNATURE, NULL, inputs, (int32_t)compiler->inputs.count, &arguments[0]));
    TRY(runtime_new_array(host, "[J", NULL, compiler->numbers.items, (int32_t)compiler->numbers.count, &arguments[1]));
    struct class_plan plan = {0};
    struct expr_class *class;
    const char *result = result_kind == EXPR_OBJECT ? OBJECT_SIGNATURE : primitive_of_kind(result_kind)->signature;
    add_header(compiler, &plan);
    class_add_u2(&plan.rest, 0);
    class_add_u2(&plan.rest, 1);
    add_member(compiler, &plan.rest, ACC_PUBLIC | ACC_STATIC, name,
               arena_printf(&host->arena, "(" INPUTS_SIGNATURE ")%s", result), body);
    TRY(load_class(compiler, &plan, &class));
    TRY(ASK(host, describe, class, EXPR_METHODS));
    /* Another agent may have added methods. */
    for (const struct expr_member *method = class->methods; method < class->methods + class->method_count; method++)
        if (string_equals(method->name, name))
            return runtime_invoke(host, &(struct expr_call){method, 0, false, arguments, COUNT_OF(arguments)}, out);
    return error_new(ERROR_FAILED, "the class of the expression has lost its method");
}
