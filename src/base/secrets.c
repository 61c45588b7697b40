#include "base/secrets.h"

#include "base/buffer.h"
#include "base/cstring.h"
#include "base/secret_names.h"

#include <ctype.h>

#define BLANKS " \t\r\n"

enum {
    SHORTEST_TOKEN = 16 /* Of one that is known by its shape, and not by its name. */
};

/* Empty if `start` is NULL. */
struct span {
    const char *start, *end;
};

static bool is_in_name(char character) {
    return isalnum((unsigned char)character) || (character && strchr("_.-[]", character));
}

static const char *skip_name(const char *text) {
    while (is_in_name(*text))
        text++;
    return text;
}

static const char *skip_quote(const char *text) {
    const char *quote = text + (*text == '\\');
    return *quote == '"' || *quote == '\'' ? quote + 1 : text;
}

static bool starts_setting(const char *text) {
    const char *end = skip_name(text);
    /* The = of Base64 is followed by nothing. */
    return end > text && *end == '=' && end[1] && !strchr("=" BLANKS, end[1]);
}

static bool starts_option(const char *text) {
    return *text == '-' && isalpha((unsigned char)text[1 + (text[1] == '-')]);
}

/* A secret may hold a separator, so one counts only before the next setting or option. */
static const char *end_of_bare_value(const char *value, const char *separators) {
    for (const char *next = value;; next++) {
        next += strcspn(next, separators);
        if (!*next)
            return next;
        const char *after = next + 1 + (*next == ')' && next[1] == '(');
        after = skip_quote(after + (*next == ',' && *after == ' '));
        if (starts_setting(after) || (isspace((unsigned char)*next) && starts_option(after)))
            return next;
    }
}

/* What parts a setting from the next is what parted it from the one before. */
static const char *separators_after(char before, const char *name) {
    switch (before) {
    case '?':
    case '&':
        return "&" BLANKS;
    case ';':
        return ";" BLANKS;
    case ',':
        return "," BLANKS;
    case '(':
        return ",)" BLANKS;
    default:
        return *name == '-' ? BLANKS : ",;&" BLANKS;
    }
}

/* Without its quotes, which may be braces as in JDBC, or escaped as in JSON within JSON. */
static struct span value_at(const char *value, const char *separators) {
    const char *inside = *value == '{' ? value + 1 : skip_quote(value);
    size_t width = (size_t)(inside - value);
    const char *closing = *value == '{' ? "}" : value;
    for (const char *next = inside; width && *next; next++) {
        if (strncmp(next, closing, width) == 0 &&
            (!next[width] || strchr(",;&)]\"'\\" BLANKS, next[width]) || (*value != '{' && next[width] == '}')))
            return (struct span){inside, next};
        next += *value != '{' && width == 1 && *next == '\\' && next[1];
    }
    return (struct span){value, width ? value + strlen(value) : end_of_bare_value(value, separators)};
}

/* Where the value starts in `name=value`, `name = "value"`, `"name": value`, `name: value` and `--name value`. */
static const char *value_after(const char *name, const char *end) {
    const char *unquoted = skip_quote(end), *sign = unquoted + strspn(unquoted, " \t");
    if (*sign == '=' || *sign == ':') {
        const char *spaced = sign + 1 + strspn(sign + 1, " \t");
        if (*sign == '=')
            return sign > unquoted || skip_quote(spaced) > spaced ? spaced : sign + 1;
        /* Any other colon is that of a port or a class path. */
        return unquoted > end || spaced > sign + 1 || starts_option(name) ? spaced : NULL;
    }
    bool is_option = starts_option(name) && !string_starts_with(name, "-D");
    return is_option && unquoted == end && sign > end && !string_starts_with(sign, "--") ? sign : NULL;
}

static struct span secret_of_setting(char before, const char *name, const char *end) {
    const char *value = value_after(name, end);
    size_t length = (size_t)(end - name);
    /* Asking about the name first keeps the search for a value's end from making a long text quadratic. */
    if (!value || !*value || !setting_is_secret(name, length, "x://", 4))
        return (struct span){0};
    bool is_in_json = skip_quote(end) > end;
    struct span span = is_in_json && isalnum((unsigned char)*value) ? (struct span){value, value + strcspn(value, ",}")}
                                                                    : value_at(value, separators_after(before, name));
    return setting_is_secret(name, length, span.start, (size_t)(span.end - span.start)) ? span : (struct span){0};
}

/* People leave @ and / in passwords unescaped, so it is the last @ before the parameters or the next URL. */
static const char *end_of_credentials(const char *next) {
    const char *found = NULL;
    for (; *next && !isspace((unsigned char)*next) && !string_starts_with(next, "://"); next++) {
        if (found && strchr("?;&,", *next) && starts_setting(next + 1))
            break;
        found = *next == '@' ? next : found;
    }
    return found;
}

/* `user` is what follows the two slashes. In HTTP, one without a password is a token however short it is. */
static struct span secret_of_url(const char *user, bool is_http) {
    const char *end = user + strcspn(user, ":/?;[" BLANKS), *at = memchr(user, '@', (size_t)(end - user));
    size_t digits = *end == ':' ? strspn(end + 1, "0123456789") : 0;
    bool is_port = digits && digits <= 5 && strchr("/?;," BLANKS, end[1 + digits]);
    const char *password_end = *end == ':' && !is_port ? end_of_credentials(end) : NULL;
    if (password_end)
        return (struct span){end + 1, password_end};
    return at && (is_http || at - user >= SHORTEST_TOKEN) ? (struct span){user, at} : (struct span){0};
}

/* `driver` is the "thin" of jdbc:oracle:thin:user/password@database. */
static struct span secret_of_oracle_url(const char *driver) {
    const char *colon = skip_name(driver);
    const char *slash = *colon == ':' ? colon + 1 + strcspn(colon + 1, "/@:" BLANKS) : colon;
    if (*slash != '/')
        return (struct span){0};
    const char *quote = slash[1] == '"' ? strchr(slash + 2, '"') : NULL;
    const char *end = end_of_credentials(quote ? quote : slash);
    return end ? (struct span){slash + 1, end} : (struct span){0};
}

/* Those of GitHub, GitLab, SonarQube, Slack and Vault, and JSON web tokens, say what they are. */
static bool is_token(const char *word, const char *end) {
    static const char *const prefixes[] = {"ghp_", "gho_", "ghs_",  "github_pat_", "glpat-", "squ_",
                                           "sqa_", "sqp_", "xoxb-", "xoxp-",       "hvs.",   "eyJ"};
    for (size_t i = 0; i < COUNT_OF(prefixes) && end - word >= SHORTEST_TOKEN; i++) {
        if (string_starts_with(word, prefixes[i]))
            return true;
    }
    return false;
}

/* `user` follows curl's -u or --user. */
static struct span secret_of_user_option(const char *user) {
    const char *colon = user + strcspn(user, ":" BLANKS);
    bool has_password = *colon == ':' && colon[1] != '/';
    return has_password ? (struct span){colon + 1, colon + 1 + strcspn(colon + 1, "\"'" BLANKS)} : (struct span){0};
}

/* The secret that the word from `word` to `end` introduces. */
static struct span secret_after(char before, const char *word, const char *end) {
    if (string_starts_with(end, "://"))
        return secret_of_url(end + 3, string_starts_with(word, "http"));
    if (string_starts_with(word, "oracle:") && before == ':')
        return secret_of_oracle_url(end + 1);
    if (string_starts_with(word, "Bearer "))
        return (struct span){end + 1, end + 1 + strcspn(end + 1, "\"'," BLANKS)};
    if (string_starts_with(word, "PRIVATE KEY-----"))
        return (struct span){word + strlen("PRIVATE KEY-----"), word + strlen(word)};
    if (string_starts_with(word, "-u ") || string_starts_with(word, "--user "))
        return secret_of_user_option(end + 1);
    return is_token(word, end) ? (struct span){word, end} : secret_of_setting(before, word, end);
}

const char *secrets_mask_text(struct arena *arena, const char *text) {
    struct buffer masked = {0};
    const char *copied = text;
    for (const char *next = text; *next;) {
        const char *end = skip_name(next);
        struct span secret = end > next ? secret_after(next > text ? next[-1] : ' ', next, end) : (struct span){0};
        if (secret.start && secret.end > secret.start) {
            buffer_append(&masked, copied, (size_t)(secret.start - copied));
            buffer_add_string(&masked, SECRET_MASK);
            next = copied = secret.end;
        } else {
            next = end > next ? end : next + 1;
        }
    }
    const char *result = masked.length ? arena_printf(arena, "%s%s", buffer_string(&masked), copied) : text;
    buffer_free(&masked);
    return result;
}

const char *secrets_mask_value(struct arena *arena, const char *name, const char *value) {
    return setting_is_secret(name, strlen(name), value, strlen(value)) ? SECRET_MASK : secrets_mask_text(arena, value);
}

static const char *mask_argument(struct arena *arena, const char *argument) {
    const char *end = string_starts_with(argument, "-D") ? argument + strcspn(argument, "=") : skip_name(argument);
    if (*end == '=' && setting_is_secret(argument, (size_t)(end - argument), end + 1, strlen(end + 1)))
        return arena_printf(arena, "%.*s=" SECRET_MASK, (int)(end - argument), argument);
    return secrets_mask_text(arena, argument);
}

void secrets_mask_arguments(struct arena *arena, const char **arguments, size_t count) {
    const char *option = NULL;
    for (size_t i = 0; i < count; i++) {
        const char *argument = arguments[i];
        bool is_secret = option && !string_starts_with(argument, "--") &&
                         setting_is_secret(option, strlen(option), argument, strlen(argument));
        arguments[i] = is_secret ? SECRET_MASK : mask_argument(arena, argument);
        bool takes_value = starts_option(argument) && !*skip_name(argument) && !string_starts_with(argument, "-D");
        option = takes_value ? argument : NULL;
    }
}
