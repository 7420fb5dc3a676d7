/* What afid's commands share. Each command is one file, which defines its Command. */
#pragma once

#include "history.h"
#include "home.h"
#include "store.h"

typedef enum {
    EXIT_DONE,
    EXIT_NO,
    EXIT_TROUBLE, /* with the error set */
} Exit;

typedef struct {
    const char *name;
    const char *usage;
    const char *summary;
    Exit (*run)(char **arguments, GError **error); /* arguments[0] is the command's name */
} Command;

extern const Command checkout_command, daemon_command, doctor_command, history_command,
    list_command, patch_command, replay_command, show_command, status_command, wait_command;

/* Takes the options out of `arguments`, and refuses more than `most` other words. */
bool cli_parse(const Command *command, char **arguments, const GOptionEntry *options, guint most,
               GError **error);
#define CLI_FLAG(name, variable, help)                                                             \
    { name, 0, 0, G_OPTION_ARG_NONE, variable, help, NULL }
#define CLI_JSON(variable) CLI_FLAG("json", variable, "Print one JSON value")

/* AFID_HOME, and the project of the current directory. */
typedef struct {
    char *home_path;
    int home; /* -1 if it does not exist yet */
    Store *store;
    Project *project; /* NULL outside one */
} Context;

typedef enum {
    OPEN_HOME, /* made if need be; without store or project */
    OPEN_PROJECT,
} Opening;

bool context_open(Context *context, Opening opening, GError **error);
void context_clear(Context *context);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Context, context_clear)

/* The project's id, or 0. */
int64_t context_project(const Context *context);
History *context_history(const Context *context, GError **error);

/* What was typed in each turn of the case's dialogue. */
GPtrArray *context_answers(const Context *context, const Case *test);

/* `id` is what the user typed, or NULL for the newest. */
Fault *context_fault(const Context *context, const char *id, GError **error);

/* NULL for build 0. */
char *context_revision(const Context *context, int64_t build);

/* The last build that is known to fail before the fix, or so far. */
int64_t fault_buggy_build(const Context *context, const Fault *fault);

/* output.c: `text` may be NULL, and need not be UTF-8. */
json_t *output_text(const char *text);
json_t *output_words(const GPtrArray *words);
json_t *output_time(int64_t time);
json_t *output_revision(const Context *context, int64_t build);
/* Takes `value`. */
void output_json(json_t *value);
/* Prints one line, in which the arguments are made printable. */
void output_line(const char *format, ...) G_GNUC_PRINTF(1, 2);
/* A blank line, and the text. */
void output_heading(const char *text);
/* Any bytes as lines to show, without tabs. */
GStrv output_lines(const char *bytes, size_t size);
enum {
    OUTPUT_MAX_LINES = 12, /* of one part of a report */
    OUTPUT_MAX_WIDTH = 160,
};
/* "fixed", or "fixed (handled)" and the like. */
char *output_state(const Fault *fault);

/* case_json.c and case_report.c */
json_t *case_to_json(const Context *context, const Case *test);
void case_print_report(const Context *context, const Case *test, guint number, guint count);

/* fault_json.c */
json_t *fault_to_json(const Context *context, const Fault *fault);
json_t *fault_to_detailed_json(const Context *context, const Fault *fault);
/* One verdict for each build on which the fault was judged: the one that decides. */
GPtrArray *fault_timeline(const Context *context, const Fault *fault);

/* fault_report.c */
void fault_print_report(const Context *context, const Fault *fault);
