/* Private copies of the string functions that this library uses.
 *
 * libc's would pass through a sanitizer's interceptors, which take the shared log for a data race
 * and a buffer filled by a raw system call for uninitialised memory. */
#include <stddef.h>

#define LOCAL(type, name, parameters)                                                              \
    __attribute__((visibility("hidden"))) type local_##name parameters __asm__(#name);             \
    type local_##name parameters

LOCAL(void *, memcpy, (void *to, const void *from, size_t size)) {
    char *target = to;
    const char *source = from;
#if defined(__x86_64__)
    __asm__ volatile("rep movsb" : "+D"(target), "+S"(source), "+c"(size) : : "memory");
#else
    while (size-- > 0)
        *target++ = *source++;
#endif
    return to;
}

LOCAL(void *, memset, (void *to, int byte, size_t size)) {
    for (char *target = to; size > 0; size--)
        *target++ = (char)byte;
    return to;
}

LOCAL(int, memcmp, (const void *left, const void *right, size_t size)) {
    for (const unsigned char *a = left, *b = right; size > 0; a++, b++, size--)
        if (*a != *b)
            return *a - *b;
    return 0;
}

LOCAL(void *, memmem, (const void *bytes, size_t size, const void *part, size_t length)) {
    for (const char *at = bytes; size >= length; at++, size--)
        if (local_memcmp(at, part, length) == 0)
            return (void *)at;
    return NULL;
}

LOCAL(size_t, strlen, (const char *text)) {
    size_t length = 0;
    while (text[length])
        length++;
    return length;
}

LOCAL(int, strcmp, (const char *a, const char *b)) {
    for (; *a && *a == *b; a++)
        b++;
    return (unsigned char)*a - (unsigned char)*b;
}

LOCAL(char *, strchr, (const char *text, int byte)) {
    for (; *text != (char)byte; text++)
        if (!*text)
            return NULL;
    return (char *)text;
}

LOCAL(char *, strrchr, (const char *text, int byte)) {
    const char *last = NULL;
    for (; *text; text++)
        if (*text == (char)byte)
            last = text;
    return (char *)last;
}

LOCAL(char *, strstr, (const char *text, const char *part)) {
    for (; *text; text++) {
        size_t matched = 0;
        while (part[matched] && text[matched] == part[matched])
            matched++;
        if (!part[matched])
            return (char *)text;
    }
    return NULL;
}
