"""Prints each student's mean, from a file or from the school's server."""

import socket
import sys
import time

import marks

TIPS = ["Sleep well.", "Ask questions.", "Start early."]


def download(port):
    with socket.create_connection(("127.0.0.1", port)) as server:
        server.sendall(b"marks\n")
        text = server.makefile().read()
    return [line for line in text.splitlines() if line]


def read(path):
    try:
        with open(path, encoding="utf-8") as file:
            return file.readlines()
    except UnicodeDecodeError:
        sys.exit(f"grades: {path} is not UTF-8")


def tip():
    return TIPS[int(time.time() * 1000) % len(TIPS)]


def report(book):
    for name, points in book.items():
        print(marks.describe(name, marks.mean(points)))
    print("best:", *marks.best(book))


def main(source):
    report(marks.parse(download(int(source)) if source.isdigit() else read(source)))
    print(tip())


if __name__ == "__main__":
    main(sys.argv[1])
