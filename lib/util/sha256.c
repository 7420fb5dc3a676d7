#include "util/sha256.h"

#include <nettle/base16.h>
#include <nettle/sha2.h>

char *bytes_sha256(GBytes *bytes) {
    gsize size = 0;
    const uint8_t *data = g_bytes_get_data(bytes, &size);
    struct sha256_ctx sum;
    uint8_t digest[SHA256_DIGEST_SIZE];
    sha256_init(&sum);
    sha256_update(&sum, size, data ? data : digest);
    sha256_digest(&sum, sizeof digest, digest);
    char *text = g_malloc0(BASE16_ENCODE_LENGTH(sizeof digest) + 1);
    base16_encode_update(text, sizeof digest, digest);
    return text;
}
