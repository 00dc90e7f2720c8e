/* The text that a plugin gives to its debugger's own `help`. */
#ifndef JITSCOPE_HELP_H
#define JITSCOPE_HELP_H

#include "jitscope/base.h"

typedef struct js_help {
    const char *name;
    const char *summary; /* one line */
    const char *forms;   /* whole command lines, one a line */
    const char *details; /* paragraphs, then the options */
    bool is_top_level;   /* it is also a command without the word "jitscope" */
} js_help;

/* Visits each command that works in a debugger. The text lasts until the visitor returns. */
typedef void js_help_visitor(void *context, const js_help *help);
JS_API bool js_debugger_visit_help(js_help_visitor *visit, void *context, js_error *error);

#endif
