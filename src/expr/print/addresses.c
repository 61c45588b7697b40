/* Paths, URIs and network addresses, as their toString() gives them. */
#include "base/cstring.h"
#include "expr/print/printer.h"

enum {
    LONGEST_TEXT = 16384,
    IPV6_BYTES = 16,
};

static struct error *add_string(struct expr_host *host, const char *before, struct expr_value string,
                                struct buffer *out) {
    buffer_add_string(out, string.object ? before : "");
    return string.object ? ASK(host, read_string, string.object, LONGEST_TEXT, out) : NULL;
}

struct error *add_string_field(struct expr_host *host, uint64_t object, const char *name, struct buffer *out) {
    struct expr_value string;
    TRY(object_read(host, object, NULL, name, &string));
    return add_string(host, "", string, out);
}

static struct error *read_bytes(struct expr_host *host, uint64_t array, struct expr_value **bytes, int32_t *count) {
    if (!array)
        return error_new(ERROR_FAILED, "it is not constructed yet");
    TRY(ASK(host, array_length, array, count));
    *count = MAX_OF(MIN_OF(*count, LONGEST_TEXT), 0);
    *bytes = arena_allocate(&host->arena, *count, sizeof **bytes);
    return *count ? ASK(host, read_elements, array, 'B', 0, *count, *bytes) : NULL;
}

static struct error *add_path(struct expr_host *host, uint64_t object, struct buffer *out) {
    struct expr_value array, *bytes = NULL;
    int32_t count = 0;
    TRY(object_read(host, object, NULL, "path", &array));
    TRY(read_bytes(host, array.object, &bytes, &count));
    buffer_add_string(out, "Path[");
    for (int32_t i = 0; i < count; i++)
        buffer_add_char(out, (char)(bytes[i].integer ? bytes[i].integer : '?'));
    buffer_add_char(out, ']');
    return NULL;
}

/* The parts that a URI and a URL have alike. */
static struct error *add_hierarchy(struct expr_host *host, uint64_t object, struct buffer *out) {
    struct expr_value parts[3];
    TRY(object_read(host, object, NULL, "authority path query", parts));
    size_t start = out->length;
    struct error *error = add_string(host, "//", parts[0], out);
    out->length = out->length == start + 2 ? start : out->length;
    error = error_first(error, add_string(host, "", parts[1], out));
    return error_first(error, add_string(host, "?", parts[2], out));
}

/* One that was resolved or normalized has no text until that is asked for. */
static struct error *add_uri_text(struct expr_host *host, uint64_t object, struct buffer *out) {
    struct expr_value parts[4];
    TRY(object_read(host, object, NULL, "string scheme fragment path", parts));
    if (parts[0].object)
        return add_string(host, "", parts[0], out);
    TRY(add_string(host, "", parts[1], out));
    buffer_add_string(out, parts[1].object ? ":" : "");
    TRY(parts[3].object ? add_hierarchy(host, object, out) : add_string_field(host, object, "schemeSpecificPart", out));
    return add_string(host, "#", parts[2], out);
}

static struct error *add_uri(struct expr_host *host, uint64_t object, struct buffer *out) {
    struct expr_value path;
    TRY(add_uri_text(host, object, out));
    TRY(object_read(host, object, NULL, "path", &path));
    /* Without a path either, it is not constructed yet. */
    buffer_add_string(out, !out->length && path.object ? "URI \"\"" : "");
    return NULL;
}

static struct error *add_url(struct expr_host *host, uint64_t object, struct buffer *out) {
    struct expr_value parts[2];
    TRY(object_read(host, object, NULL, "protocol ref", parts));
    TRY(add_string(host, "", parts[0], out));
    buffer_add_char(out, ':');
    TRY(add_hierarchy(host, object, out));
    return add_string(host, "#", parts[1], out);
}

static struct error *add_ipv6(struct expr_host *host, uint64_t object, struct buffer *out) {
    struct expr_value holder, parts[4], *bytes = NULL;
    int32_t count = 0;
    TRY(object_read(host, object, NULL, "holder6", &holder));
    TRY(object_read(host, holder.object, NULL, "ipaddress scope_id scope_id_set scope_ifname", parts));
    TRY(read_bytes(host, parts[0].object, &bytes, &count));
    for (int32_t i = 0; i + 1 < MIN_OF(count, IPV6_BYTES); i += 2)
        buffer_printf(out, "%s%x", i ? ":" : "", (uint8_t)bytes[i].integer << 8 | (uint8_t)bytes[i + 1].integer);
    if (parts[3].object || parts[2].integer)
        buffer_add_char(out, '%');
    if (parts[3].object)
        return add_string_field(host, parts[3].object, "name", out);
    if (parts[2].integer)
        buffer_add_decimal(out, parts[1].integer);
    return NULL;
}

static struct error *add_host(struct expr_host *host, uint64_t object, bool is_before_port, struct buffer *out) {
    struct expr_value holder, parts[2];
    struct expr_class *class;
    TRY(ASK(host, class_of, object, &class));
    TRY(object_read(host, object, class, "holder", &holder));
    TRY(object_read(host, holder.object, NULL, "hostName address", parts));
    TRY(add_string(host, "", parts[0], out));
    uint32_t number = (uint32_t)parts[1].integer;
    if (string_equals(class->signature, "Ljava/net/Inet4Address;")) {
        buffer_printf(out, "/%u.%u.%u.%u", number >> 24, number >> 16 & 0xff, number >> 8 & 0xff, number & 0xff);
        return NULL;
    }
    buffer_add_string(out, is_before_port ? "/[" : "/");
    TRY(add_ipv6(host, object, out));
    buffer_add_string(out, is_before_port ? "]" : "");
    return NULL;
}

static struct error *add_address(struct expr_host *host, uint64_t object, struct buffer *out) {
    return add_host(host, object, false, out);
}

static struct error *add_socket_address(struct expr_host *host, uint64_t object, struct buffer *out) {
    struct expr_value holder, parts[3];
    TRY(object_read(host, object, NULL, "holder", &holder));
    TRY(object_read(host, holder.object, NULL, "hostname addr port", parts));
    TRY(parts[1].object ? add_host(host, parts[1].object, true, out) : add_string(host, "", parts[0], out));
    buffer_printf(out, "%s:%d", parts[1].object ? "" : "/<unresolved>", (int)parts[2].integer);
    return NULL;
}

static const struct {
    const char *signature;
    struct error *(*add)(struct expr_host *host, uint64_t object, struct buffer *out);
} address_classes[] = {
    {"Lsun/nio/fs/UnixPath;", add_path},
    {"Ljdk/nio/zipfs/ZipPath;", add_path},
    {"Lcom/sun/nio/zipfs/ZipPath;", add_path},
    {"Ljava/net/URI;", add_uri},
    {"Ljava/net/URL;", add_url},
    {"Ljava/net/Inet4Address;", add_address},
    {"Ljava/net/Inet6Address;", add_address},
    {"Ljava/net/InetSocketAddress;", add_socket_address},
};

struct error *add_address_text(struct expr_host *host, uint64_t object, struct expr_class *class, struct buffer *out) {
    for (size_t i = 0; i < COUNT_OF(address_classes); i++)
        if (string_equals(class->signature, address_classes[i].signature))
            return address_classes[i].add(host, object, out);
    return NULL;
}
