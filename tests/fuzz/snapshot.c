/* A libFuzzer entry point. The input is a snapshot's contents, without the container that would refuse nearly
 * every change to them. An input that begins as a whole file does is read as one. */
#include "disasm/listing.h"
#include "snapshot_exercise.h"

static void list_first_body(const js_snapshot *snapshot) {
    const js_cpu *cpu = js_cpu_of_elf_machine(snapshot->elf_machine);
    js_error error;
    JS_AUTO_DECODER *decoder = cpu ? js_decoder_for_cpu(cpu, &error) : NULL;
    JS_AUTO_LISTING listing = {0};
    if (!decoder || !js_listing_build(&listing, snapshot->bodies.items, decoder, JS_SYNTAX_INTEL, &error))
        return;
    js_listing_add_arrows(&listing);
    js_listing_add_liveness(&listing, &error);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    JS_AUTO_SNAPSHOT snapshot = {0};
    js_bytes input = {data, size};
    bool is_sound = js_snapshot_has_magic(input) ? js_snapshot_decode(input, &snapshot, NULL)
                                                 : decode_snapshot_contents(input, &snapshot, NULL);
    if (is_sound && snapshot.bodies.count)
        list_first_body(&snapshot);
    if (is_sound && snapshot.bodies.count >= 2) {
        js_snapshot first = snapshot, rest = snapshot;
        first.bodies.count = 1;
        rest.bodies.items++;
        rest.bodies.count--;
        exercise_reports(&first, &rest);
    }
    return 0;
}
