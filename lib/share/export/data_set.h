/* Writes a data set: a folder with bundles, each as UID.tar.zst, and instances.jsonl, which has a
 * line for each. See docs/data-sets.md.
 *
 * Write each bundle to `incoming`, and then call data_set_add. The folder is a whole data set after
 * each such call, so an export that is stopped keeps what it has done. */
#pragma once

#include "util/record.h"

typedef struct {
    const char *home_path;
    char *folder;
    char *index;    /* the path of instances.jsonl */
    char *incoming; /* a path in the folder */
    int fd;         /* of `index` */
} DataSet;

/* `folder` must be new or empty. `home_path` is AFID_HOME, and must outlive the result. */
DataSet *data_set_new(const char *home_path, const char *folder, GError **error);
void data_set_free(DataSet *set);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DataSet, data_set_free)

/* Takes in the bundle at `incoming`, and returns its line. */
json_t *data_set_add(const DataSet *set, GError **error);
