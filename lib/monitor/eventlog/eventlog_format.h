/* The event log: shared memory in which the processes of one command note what they do.
 *
 * It is a sparse memfd that begins with a LogHeader; events follow, each aligned to 8 bytes and
 * within one segment. A writer reserves room by adding to `end`, stores the event's size, fills
 * it in, and stores its type last. So a writer that dies leaves zeros or an event without a type,
 * and a reader skips both. No lock is ever held. A crashing program can scribble anywhere in the
 * log, so readers trust nothing in it.
 *
 * The log never outlives its command, and writers and readers come from one installation. */
#pragma once

#include "base/failure_words.h"
#include "base/stamp.h"
#include "monitor/eventlog/value_sources.h"

#include <limits.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/resource.h>
#include <sys/socket.h>

#define LOG_MAGIC UINT64_C(0x31676f6c64696661) /* "afidlog1" */

#define LOG_SIGNAL_BIT(signal) (UINT64_C(1) << ((signal)-1))
/* The signals by which a person or a time-out ends a command. */
#define LOG_INTERRUPTIONS                                                                          \
    (LOG_SIGNAL_BIT(SIGINT) | LOG_SIGNAL_BIT(SIGQUIT) | LOG_SIGNAL_BIT(SIGTERM) |                  \
     LOG_SIGNAL_BIT(SIGHUP) | LOG_SIGNAL_BIT(SIGKILL))

enum {
    LOG_SEGMENT_SIZE = 4 << 20,
    LOG_SEGMENTS = 256,
    LOG_TAIL_SIZE = 128 << 10,
    LOG_MAX_TAILS = 1024,             /* of each of stdout and stderr */
    LOG_MAX_TAILED_OUTPUT = 16 << 20, /* bytes of stdout, after which its tail is left as it is */
    LOG_FILE_SLOTS = 1 << 17,
    LOG_ALIGNMENT = 8,
    LOG_RUN_SIZE = 48,
    LOG_PROMPT_SIZE = 256,
    LOG_MAX_PIDS = 1024,
    LOG_MAX_SOCKETS = 4096,      /* connections and listeners in one command */
    LOG_MAX_RECEIVED = 16 << 20, /* bytes on them */
    LOG_MAX_RECEIVED_EVENTS = 1 << 16,
    LOG_MAX_LOOKUPS = 1024,
    LOG_MAX_HOSTS = 16, /* addresses of one name */
    LOG_NAME_SIZE = 256,
    LOG_MAX_EXPECTED = 64 << 20, /* bytes in the file of --expect */
};

/* Names an event: its offset in units of LOG_ALIGNMENT. A process is named by its EVENT_START. */
typedef uint32_t EventId;

typedef enum {
    EVENT_UNFINISHED,
    EVENT_START,  /* a program began; data: LogStart; stamp: of the executable */
    EVENT_EXIT,   /* data: LogExit */
    EVENT_REPORT, /* value: ReportKind; data: the text */
    EVENT_INPUT,  /* data: bytes read from the stdin that the stamp names; none if it is a file */
    /* Keys read from the stamp's terminal, at its mtime; data: `value` bytes of prompt, then the
     * keys. */
    EVENT_TYPED,
    EVENT_OUTPUT,         /* data: bytes written to the command's stdout, under --expect */
    EVENT_EXPECTED,       /* data: the next part of the file of --expect */
    EVENT_PARENT_MESSAGE, /* data: what a parent printed just after its child `value` had failed */
    EVENT_BUSY,           /* data: LogBusy */
    EVENT_STDERR_TAIL,    /* data: LogTail of what this process wrote to descriptor 2 */
    EVENT_STDOUT_TAIL,    /* the same for its stdout. The value of either: the previous tail */
    EVENT_SAVED,          /* `saved_file` holds the version of a file that the stamp names */
    EVENT_SOURCE_CHANGED, /* the source that the stamp names changed while a compiler had it open */
    EVENT_ENTRY,          /* readdir gave a name; value: the descriptor; stamp.mode: its type */
    EVENT_VALUES,         /* value: ValueSource; data: LogValues, and the values */
    /* value: SocketRole; data: LogSocket; stamp: of the socket, with the time as its mtime. */
    EVENT_SOCKET,
    /* data: bytes read from the stamp's socket. If there are none, `value` is errno, or 0 at end of
     * file. stamp.size: the bytes sent so far. */
    EVENT_RECEIVED,
    EVENT_LOOKUP, /* data: LogLookup */
    /* In the rest, data is an absolute path and the stamp tells what was there before the call. */
    EVENT_PROBE,  /* value: errno */
    EVENT_READ,   /* value: errno; `saved_file` holds the content if a build tool read it */
    EVENT_MAP,    /* loaded as code */
    EVENT_LIST,   /* value: the descriptor */
    EVENT_WRITE,  /* opened for writing, or truncated */
    EVENT_MAKE,   /* a folder, link or FIFO was made */
    EVENT_TARGET, /* a symlink is about to go; a second string is its target */
    EVENT_REMOVE,
    EVENT_RENAME, /* a second string is the new path */
    EVENT_TYPES,
} EventType;

enum {
    EVENT_NOFOLLOW = 1 << 0,  /* the call acts on a final symlink itself */
    EVENT_TRUNCATES = 1 << 1, /* the old content is gone */
    EVENT_APPENDS = 1 << 2,
    EVENT_READS_TOO = 1 << 3,
    EVENT_HARD_LINK = 1 << 4, /* EVENT_RENAME for link(): the old path stays */
    EVENT_RAW = 1 << 5,       /* EVENT_TYPED: the terminal was not in line mode */
    EVENT_HIDDEN = 1 << 6,    /* EVENT_TYPED: it was typed with echo off at a line prompt */
    EVENT_FILLED = 1 << 7,    /* EVENT_RECEIVED: the read filled its buffer */
    EVENT_PEEKED = 1 << 8,    /* EVENT_RECEIVED: the bytes were left to be read again */
};

typedef enum {
    REPORT_ASSERTION, /* the expression */
    REPORT_SANITIZER, /* as much of the report as the runtime hands over; may be empty */
} ReportKind;

typedef struct {
    _Atomic uint32_t size; /* of the whole event */
    _Atomic uint16_t type;
    uint16_t flags;
    EventId process;
    int32_t value;
    uint32_t saved_file;     /* number of a file in the run's folder, or 0 */
    _Atomic uint32_t used;   /* LogHeader.uses when the file was last read */
    _Atomic uint32_t length; /* of data */
    uint32_t unused;
    Stamp stamp;
    char data[];
} LogEvent;

enum {
    START_UNWATCHED = 1 << 0, /* noted by the parent, as no monitor watches it */
    START_IN_TOOL = 1 << 1,   /* started by a build tool, as a part of its work */
    START_DENIED = 1 << 2,    /* unwatched because no seccomp filter could be installed */
    START_FILTERED = 1 << 3,  /* watched by the seccomp monitor */
    START_WRAPPER = 1 << 4,   /* afid inside afid, which leaves its command to this log */
    START_DELEGATED = 1 << 5, /* afid inside afid, with a log of its own */
    /* The program has installed a seccomp filter. Together with START_UNWATCHED it has inherited
     * one, so its parent could neither stat the executable nor search PATH. */
    START_OWN_FILTER = 1 << 6,
};

/* What a program inherits, besides its arguments and variables. */
typedef struct {
    Stamp input; /* of stdin */
    int64_t input_offset;
    Stamp output;       /* of stdout */
    Stamp terminal;     /* the first of stdin, stdout and stderr that is one */
    uint32_t terminals; /* bit n: descriptor n is a terminal */
    uint32_t umask;
    struct rlimit limits[RLIM_NLIMITS];
} LogInherited;

/* Followed by strings: the executable, the path given to exec, the directory, the path of stdin
 * if that is a file, the arguments, and the variables. */
typedef struct {
    int32_t pid;
    EventId parent;
    uint32_t role; /* ToolRole */
    uint32_t argument_count;
    int64_t time; /* CLOCK_MONOTONIC */
    LogInherited inherited;
} LogStart;

static inline char *log_start_strings(const LogStart *start) {
    return (char *)(start + 1);
}

typedef struct {
    int32_t pid; /* 0: the shell that system() or popen() started */
    int32_t status;
    int64_t time;
} LogExit;

/* Says since when a process and its children have kept a processor busy. 0 means that they have
 * stopped. */
typedef struct {
    int32_t pid;
    int64_t since; /* CLOCK_MONOTONIC */
} LogBusy;

/* The values of one stream follow this (value_sources.h). */
typedef struct {
    uint64_t thread;
    uint64_t size; /* of each value */
} LogValues;

typedef enum {
    SOCKET_CONNECTED, /* or the connect failed */
    SOCKET_ACCEPTED,
    SOCKET_LISTENING, /* or the bind failed */
    SOCKET_UNSEEN,    /* used by a program that is under a seccomp filter, so not recorded */
} SocketRole;

/* Why the record of a connection is incomplete. */
typedef enum {
    LOSS_OVER_LIMIT = 1 << 0,
    LOSS_OF_BYTES = 1 << 1, /* some bytes did not pass through the program's memory */
    LOSS_OF_DESCRIPTORS = 1 << 2,
} SocketLoss;

typedef struct {
    struct sockaddr_storage raw;
    uint32_t size;
} LogSocketAddress;

typedef struct {
    LogSocketAddress local;
    LogSocketAddress peer;
    uint64_t listener; /* the inode of the socket that accepted it */
    int32_t pid;
    int32_t peer_pid;             /* of a Unix socket */
    uint32_t was_delayed;         /* connect returned before the outcome was known */
    _Atomic int32_t error;        /* of connect or bind */
    _Atomic uint32_t has_carried; /* bytes were sent or received */
    _Atomic uint32_t endings;     /* bit 0: end of file is noted; bit 1: an error is */
    _Atomic uint32_t losses;      /* SocketLoss */
    _Atomic int64_t sent;
} LogSocket;

typedef struct {
    int32_t family;
    unsigned char bytes[16];
} LogHost;

typedef struct {
    uint32_t is_reverse; /* the name of `hosts[0]` was asked for */
    int32_t family;      /* that was asked for */
    int32_t error;       /* as of getaddrinfo */
    uint32_t count;
    _Atomic uint32_t is_taken; /* in a replay */
    char name[LOG_NAME_SIZE];
    char canonical[LOG_NAME_SIZE];
    LogHost hosts[LOG_MAX_HOSTS];
} LogLookup;

/* The last bytes written to a stream, as a ring. */
typedef struct {
    _Atomic uint64_t written;
    char bytes[LOG_TAIL_SIZE];
} LogTail;

static inline bool log_tail_mentions_failure(const LogTail *tail) {
    uint64_t written = tail->written;
    return output_mentions_failure(tail->bytes, written < LOG_TAIL_SIZE ? written : LOG_TAIL_SIZE);
}

/* What the command has done to one file. The key is a hash of its device and inode. */
typedef struct {
    _Atomic uint64_t key;
    _Atomic EventId owner;    /* the process or build tool that last wrote it */
    _Atomic uint16_t by_tool; /* the owner is a build tool */
    _Atomic uint16_t needed;  /* its present content was read, so it is saved before a change */
} LogFileSlot;

enum {
    LOG_CLOSED = 1 << 0,         /* the command has ended; what still runs notes nothing */
    LOG_LOST_EVENTS = 1 << 1,    /* the log was full, or a process could not map it */
    LOG_SAW_TOOL = 1 << 2,       /* a build tool ran */
    LOG_SAW_REPORT = 1 << 3,     /* there is an EVENT_REPORT */
    LOG_HAS_RUN_FOLDER = 1 << 4, /* the run's folder exists */
    LOG_BROKEN_PIPE = 1 << 5,    /* the reader of stdout or stderr went away */
    LOG_INPUT_LOST = 1 << 6,     /* some of what was read from stdin could not be recorded */
    LOG_SAW_FAILURE = 1 << 7,    /* a child outside the build tools failed */
    LOG_REPLAY = 1 << 8,         /* note processes and reports only */
    LOG_NOTICES = 1 << 9,        /* stderr is a terminal, so notices can be shown */
    LOG_NO_FILTER = 1 << 10,     /* programs that would need a filter run unwatched */
    LOG_SAW_WRAPPER = 1 << 11,   /* there is a START_WRAPPER */
    LOG_EXPECTS = 1 << 12,       /* stdout is to be compared with a file */
    LOG_OUTPUT_UNSURE = 1 << 13, /* some of what was written to stdout may be missing */
    LOG_SAW_THREAD = 1 << 14,    /* a program of the replay made a thread */
    LOG_RANDOM_LOST = 1 << 15,   /* a process took more than SOURCE_MAX_RANDOM */
    LOG_SOCKETS_LOST = 1 << 16,  /* there were more than LOG_MAX_SOCKETS */
    LOG_SAW_VALGRIND = 1 << 20,  /* it may have found an error, and still exited 0 */
    LOG_WROTE_XML = 1 << 21,     /* which may be a report of failed tests */
};

typedef struct {
    _Atomic int32_t real; /* 0 until the process is there */
    int32_t seen;
} LogPid;

/* What a replay shares with the library inside its programs. */
typedef struct {
    int64_t schedule;        /* the seed for schedule.h */
    _Atomic int64_t delayed; /* nanoseconds of SCHEDULE_BUDGET that are spent */
    _Atomic uint32_t round;  /* counts how often a debugger has started the program */
    EventId lookups;         /* its data is an array of LogLookup */
    uint32_t lookup_count;
    _Atomic uint64_t awaited_socket; /* inode of the socket with the last network input */
    _Atomic uint32_t awaited_was_read;
    uint32_t has_values; /* if 0, the remaining members are unused */
    int64_t seed;
    EventId programs; /* its data is an array of RecordedProgram */
    uint32_t program_count;
    _Atomic uint32_t unknown_programs; /* how many started that are not in `programs` */
    EventId streams;                   /* its data is a table of RecordedStream */
    uint32_t stream_slots;
    int64_t clock_starts[SOURCE_CLOCKS];
    _Atomic int64_t clock_offsets[SOURCE_CLOCKS]; /* from the real clocks */
    _Atomic uint32_t made_up_time; /* the program got a wall-clock time that was not recorded */
    int64_t files_since;           /* file times from this one on were set during the replay */
    int64_t file_offset;           /* added to those times when a program reads them */
    char host[HOST_NAME_MAX + 1];
    int32_t pid; /* of the case's process in the failing run, or 0 */
    int32_t parent;
    _Atomic uint32_t has_begun; /* `first_process` and `real_parent` are set */
    int32_t first_process;
    int32_t real_parent;
    _Atomic uint32_t pid_count;
    LogPid pids[LOG_MAX_PIDS];
} LogPlayback;

typedef struct {
    uint64_t magic;
    uint64_t capacity;
    _Atomic uint64_t end;
    _Atomic uint32_t flags;
    _Atomic uint32_t uses;              /* counts reads of inputs, to order them */
    _Atomic uint32_t directory_changes; /* counts calls that may change a current directory */
    _Atomic EventId last_input;         /* the newest EVENT_INPUT, which may still grow */
    _Atomic uint32_t saved_file_count;  /* the highest number given out */
    _Atomic int32_t save_error;         /* errno of the first copy that failed */
    _Atomic int64_t saved_bytes[2];     /* of [0] older files, and [1] files made by the run */
    _Atomic int64_t input_bytes[2];     /* recorded: [0] the command's stdin, [1] pipes within it */
    _Atomic int64_t output_wanted;      /* how many more bytes of stdout are recorded */
    _Atomic int64_t value_bytes;        /* in EVENT_VALUES */
    _Atomic int64_t received_bytes;     /* in EVENT_RECEIVED */
    _Atomic uint32_t received_events;
    _Atomic EventId last_received; /* the newest EVENT_RECEIVED, which may still grow */
    _Atomic uint32_t sockets;      /* of EVENT_SOCKET */
    _Atomic uint32_t lookups;
    int32_t status;    /* of the command, as from wait */
    uint64_t received; /* bit n - 1: signal n reached the wrapper from outside */
    int64_t started;   /* CLOCK_REALTIME */
    int64_t max_size;
    int64_t max_input;
    _Atomic uint32_t tail_counts[2]; /* of [0] EVENT_STDOUT_TAIL, and [1] EVENT_STDERR_TAIL */
    _Atomic EventId last_tail;
    Stamp input; /* the command's stdin, stdout and stderr */
    Stamp output;
    Stamp errors;
    Stamp terminal;     /* the command's terminal, or else `any_terminal` */
    Stamp any_terminal; /* of /dev/tty */
    char home[PATH_MAX / 4];
    char run[LOG_RUN_SIZE]; /* names the run's folder, and later the spool entry */
    char library[PATH_MAX / 4];
    char trampoline[PATH_MAX / 4];
    char expected[PATH_MAX / 4];  /* the file of --expect, as it was named */
    LogTail error_tail;           /* of the command's stderr, from all processes */
    _Atomic uint64_t screen_seen; /* `screen.written` at the last read of a terminal */
    LogTail screen;               /* what was written to terminals */
    LogPlayback playback;
    LogFileSlot files[LOG_FILE_SLOTS];
} LogHeader;
