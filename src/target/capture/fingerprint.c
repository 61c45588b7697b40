#include "target/capture/fingerprint.h"

#include <fcntl.h>
#include <sys/random.h>
#include <unistd.h>

bool fingerprint_key_make(struct fingerprint_key *out) {
    if (getrandom(out, sizeof *out, GRND_NONBLOCK) == sizeof *out)
        return true;
    int device = open("/dev/urandom", O_RDONLY | O_CLOEXEC);
    bool is_read = device >= 0 && read(device, out, sizeof *out) == sizeof *out;
    if (device >= 0)
        close(device);
    return is_read;
}

/* NH, the universal hash inside UMAC, on words of 64 bits. */
fingerprint fingerprint_of(const struct fingerprint_key *key, const uint8_t *page) {
    fingerprint sum = 0;
    for (size_t i = 0; i < COUNT_OF(key->words); i += 2) {
        uint64_t pair[2];
        memcpy(pair, page + i * 8, sizeof pair);
        sum += (fingerprint)(pair[0] + key->words[i]) * (pair[1] + key->words[i + 1]);
    }
    return sum;
}
