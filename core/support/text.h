/* The beginnings and endings of strings. */
#ifndef JS_SUPPORT_TEXT_H
#define JS_SUPPORT_TEXT_H

#include <stdbool.h>

/* What follows the last slash. */
const char *js_path_base(const char *path);
/* The same for a path that may have been written on Windows. */
const char *js_any_path_base(const char *path);
/* What follows `prefix`, or NULL if the text does not begin with it. */
const char *js_text_after(const char *text, const char *prefix);
bool js_text_starts_with(const char *text, const char *prefix);
bool js_text_ends_with(const char *text, const char *ending);

#endif
