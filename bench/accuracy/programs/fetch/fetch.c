/* Prints the size of the front page of a local web server. */
#include <arpa/inet.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static int dial(int port) {
    struct sockaddr_in address = {AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}, {0}};
    int fd = socket(AF_INET, SOCK_STREAM, 0);
    if (connect(fd, (struct sockaddr *)&address, sizeof address) < 0) {
        perror("connect");
        exit(1);
    }
    return fd;
}

static long body_size(const char *reply) {
    const char *header = strstr(reply, "Content-Length: ");
    if (!header)
        return strlen(strstr(reply, "\r\n\r\n") + 4);
    return atol(header + 16);
}

int main(int argc, char **argv) {
    static char reply[4096];
    const char request[] = "GET / HTTP/1.0\r\n\r\n";
    int fd = dial(argc > 1 ? atoi(argv[1]) : 8080);
    if (write(fd, request, sizeof request - 1) < 0)
        return 1;
    size_t size = 0;
    for (ssize_t got; (got = read(fd, reply + size, sizeof reply - 1 - size)) > 0;)
        size += got;
    printf("%ld bytes\n", body_size(reply));
    return 0;
}
