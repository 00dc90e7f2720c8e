/* Putting snapshots that may be damaged through the reader and every report. */
#ifndef JS_TESTS_SNAPSHOT_EXERCISE_H
#define JS_TESTS_SNAPSHOT_EXERCISE_H

#include "runtime/snapshot.h"

/* Wraps the contents in a sound container first. */
bool decode_snapshot_contents(js_bytes contents, js_snapshot *snapshot, js_error *error);
/* False if they cannot be compared. */
bool exercise_reports(const js_snapshot *a, const js_snapshot *b);

#endif
