/* Undoing the changes to a process of this machine after its debugger has let it go without notice, or with
 * no thread stopped. The process is stopped again for a moment. */
#ifndef JS_CONTROL_LATE_UNDO_H
#define JS_CONTROL_LATE_UNDO_H

#include "control/changes.h"

/* Does nothing while the process has a tracer. It calls nothing of the debugger's. */
bool js_changes_undo_late(js_changes *changes, int pid, js_error *error);

#endif
