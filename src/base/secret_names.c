#include "base/secret_names.h"

#include "base/cstring.h"
#include "base/macros.h"

#include <ctype.h>
#include <strings.h>

enum {
    LONGEST_NAME = 200 /* Of a longer one, the end counts. */
};

/* Anywhere in the name, with or without breaks between words. */
static const char *const secret_parts[] = {
    "password",   "passwd",     "passphrase", "passcode",      "secret",   "credential", "apikey",      "accesskey",
    "privatekey", "licensekey", "storepass",  "authorization", "userinfo", "keypass",    "otlpheaders",
};
static const char secret_words[] = " pass pwd pw pswd psk token creds bearer ";
static const char secret_last_words[] = " auth pin salt pepper cookie sig signature jwt pat sas hmac ";
static const char *const secret_endings[] = {"token",         "pwd",        "dbpass",    "adminpass", "authkey",
                                             "encryptionkey", "signingkey", "masterkey", "accountkey"};

/* A name that ends in one of these tells about a secret, and is none. */
static const char harmless_last_words[] =
    " file files filename path dir directory folder location url uri endpoint host port region name type class"
    " provider factory handler encoder algorithm method mechanism mode policy format encoding enabled disabled required"
    " length size count limit rate capacity attempts timeout ttl interval expiry expiration lifetime validity duration"
    " age ms millis seconds minutes hours days issuer audience alias prefix env version ";
static const char harmless_before_key[] =
    " public partition routing primary foreign sort shard row cache group message record map hash idempotency project ";
static const char harmless_values[] = " true false yes no on off none null need want required optional basic ";

static bool is_among(const char *list, const char *word, size_t length) {
    for (const char *end; (end = strchr(list + 1, ' ')); list = end) {
        if ((size_t)(end - list - 1) == length && strncasecmp(list + 1, word, length) == 0)
            return true;
    }
    return false;
}

/* The letters in lower case, and where each word starts among them. */
struct name_parts {
    char letters[LONGEST_NAME + 1];
    size_t starts[LONGEST_NAME + 1];
    size_t count;
};

static void split(const unsigned char *name, size_t length, struct name_parts *out) {
    size_t used = out->count = 0;
    for (size_t i = 0; i < length; i++) {
        if (!isalpha(name[i]))
            continue;
        bool is_hump = i && isupper(name[i]) && (islower(name[i - 1]) || (i + 1 < length && islower(name[i + 1])));
        if (!i || !isalpha(name[i - 1]) || is_hump)
            out->starts[out->count++] = used;
        out->letters[used++] = (char)tolower(name[i]);
    }
    out->letters[out->starts[out->count] = used] = '\0';
}

static bool word_is_among(const char *list, const struct name_parts *parts, size_t index) {
    return is_among(list, parts->letters + parts->starts[index], parts->starts[index + 1] - parts->starts[index]);
}

static bool has_secret_word(const struct name_parts *parts) {
    bool is_found = word_is_among(secret_last_words, parts, parts->count - 1);
    for (size_t i = 0; i < parts->count; i++)
        is_found |= word_is_among(secret_words, parts, i);
    for (size_t i = 0; i < COUNT_OF(secret_parts); i++)
        is_found |= strstr(parts->letters, secret_parts[i]) != NULL;
    for (size_t i = 0; i < COUNT_OF(secret_endings); i++)
        is_found |= string_ends_with(parts->letters, secret_endings[i]);
    return is_found;
}

bool setting_is_secret(const char *name, size_t name_length, const char *value, size_t value_length) {
    size_t skipped = name_length > LONGEST_NAME                        ? name_length - LONGEST_NAME
                     : name_length > 2 && memcmp(name, "-D", 2) == 0   ? 2
                     : name_length > 4 && memcmp(name, "-J-D", 4) == 0 ? 4
                                                                       : 0;
    struct name_parts parts;
    split((const unsigned char *)name + skipped, name_length - skipped, &parts);
    if (!parts.count || !value_length || is_among(harmless_values, value, value_length))
        return false;
    size_t last = parts.count - 1;
    /* Whoever knows the address of a hook can use it. */
    if (strstr(parts.letters, "webhook") && memmem(value, value_length, "://", 3))
        return true;
    if (word_is_among(harmless_last_words, &parts, last))
        return false;
    if (has_secret_word(&parts))
        return true;
    bool is_file = *value == '/' && memchr(value, '.', value_length); /* Base64 has no dots. */
    return word_is_among(" key keys ", &parts, last) && !is_file &&
           !(last && word_is_among(harmless_before_key, &parts, last - 1));
}
