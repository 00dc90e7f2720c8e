/* usage: dac_stack PID
 *
 * Prints the DAC's managed frames as JSON: {"TID": [{"rip": "0x..", ...}]} */
#include "dac.h"
#include "target/process.h"

#include <err.h>
#include <jansson.h>

static void list_frame(void *frames, const js_registers *registers) {
    json_t *values = json_object();
    for (unsigned number = 0; number < dac_cpu->register_count; number++)
        if (js_register_known(registers, number))
            json_object_set_new(values, dac_cpu->register_names[number],
                                json_sprintf("%#" PRIx64, registers->values[number]));
    json_array_append_new(frames, values);
}

int main(int argc, char **argv) {
    if (argc != 2)
        errx(2, "usage: dac_stack PID");
    js_error error;
    dac oracle;
    js_target *target = js_process_attach(atoi(argv[1]), NULL, &error);
    const js_threads *threads = target ? js_target_threads(target, &error) : NULL;
    if (!threads || !dac_open(&oracle, target, &error))
        errx(2, "%s", error.message);

    json_auto_t *stacks = json_object();
    for (size_t i = 0; i < threads->count; i++) {
        json_auto_t *frames = json_array();
        json_auto_t *tid = json_sprintf("%" PRId64, threads->items[i].tid);
        if (dac_walk(&oracle, threads->items[i].tid, list_frame, frames))
            json_object_set(stacks, json_string_value(tid), frames);
    }
    json_dumpf(stacks, stdout, JSON_INDENT(1));
    dac_close(&oracle);
    js_target_destroy(target);
    return 0;
}
