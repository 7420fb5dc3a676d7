/* The keys for a bucket, kept fresh for any number of threads.
 *
 * They come from the first of these that has any, as for the AWS tools: the variables, the profile
 * in the credentials file, and the profile's `credential_process`. Nothing here uses the network,
 * so a cloud's metadata service is asked only if the operator's own process does that. */
#pragma once

#include "util/fields.h"

/* Keys are a JSON object as a `credential_process` prints it. Nobody may change it. */
#define KEY_ID "AccessKeyId"
#define KEY_SECRET "SecretAccessKey"
#define KEY_SESSION "SessionToken" /* only temporary keys have it */

typedef struct S3Credentials S3Credentials;

S3Credentials *s3_credentials_new(GError **error);
void s3_credentials_free(S3Credentials *credentials);

/* Returns the keys to sign with, after renewing them if that is due. If renewing fails, these are
 * the old keys, which may still be valid. */
json_t *s3_credentials_keys(S3Credentials *credentials);

/* Call this when the bucket has refused those keys. Fails unless there are other keys now. */
bool s3_credentials_replace(S3Credentials *credentials, const json_t *refused, GError **error);

/* s3_keys.c: reads the keys from their source. `source` gets a phrase that names it. */
json_t *s3_keys_load(char **source, GError **error);
/* Returns the value of an environment variable, or `otherwise` if it is unset or empty. */
const char *s3_variable(const char *name, const char *otherwise);
