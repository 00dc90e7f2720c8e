/* A libFuzzer entry point. The input is a snapshot's contents, without the container that would refuse nearly
 * every change to them. */
#include "snapshot_exercise.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    JS_AUTO_SNAPSHOT snapshot = {0};
    if (decode_snapshot_contents((js_bytes){data, size}, &snapshot, NULL) && snapshot.bodies.count >= 2) {
        js_snapshot first = snapshot, rest = snapshot;
        first.bodies.count = 1;
        rest.bodies.items++;
        rest.bodies.count--;
        exercise_reports(&first, &rest);
    }
    return 0;
}
