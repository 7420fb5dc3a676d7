/* Fills HTML with the values of a JSON object. Each is escaped, and nothing can turn that off.
 *
 *   {{name}}               a string or a number; `.` is the current value, `a.b` a member of one
 *   {{name|format}}        the same as `url`, `count`, `size`, `date`, `span`, `plural` or `short`
 *   {{~name}}              a line of highlight.h, with each colour as the class of a span
 *   {{#name}}..{{/name}}   once for each element of an array, or once if the value is set
 *   {{?name}}..{{/name}}   once if it is set, also if it is an array
 *   {{^name}}..{{/name}}   once if it is not: absent, null, false, 0, or empty
 *   {{>body}}              in a frame: the page
 *
 * A name that the current value lacks is looked for in those around it. */
#pragma once

#include "util/fields.h"

typedef struct Template Template;

/* Both texts must be the program's own, and outlive the template. */
Template *template_new(const char *frame, const char *body);
void template_free(Template *template);

GString *template_fill(const Template *template, const json_t *values);
