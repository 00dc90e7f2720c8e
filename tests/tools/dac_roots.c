/* usage: dac_roots PID
 *
 * Prints what the DAC's GetStackReferences reports for managed code, and the managed frames that it walks, a
 * line for each thread: {"tid":, "frames": [[pc, sp]], "roots": [{"sp":, "register":, "address":, ...}]} */
#include "dac.h"
#include "target/process.h"

#include <err.h>
#include <jansson.h>
#include <sys/resource.h>
#include <sys/wait.h>

enum { SOS_GET_STACK_REFERENCES = 79, ENUMERATOR_NEXT = 6, SOURCE_IS_CODE = 0 };

typedef struct stack_reference {
    int32_t has_register, number, offset;
    uint64_t address, object;
    uint32_t flags, source_kind;
    uint64_t pc, sp;
} stack_reference;

static json_t *list_roots(dac *oracle, int64_t tid) {
    com_object *list = NULL;
    if (COM_METHOD(oracle->sos, SOS_GET_STACK_REFERENCES, uint32_t, com_object **)(oracle->sos, tid, &list) <
        0)
        return NULL;
    json_t *roots = json_array();
    stack_reference root;
    uint32_t count;
    while (COM_METHOD(list, ENUMERATOR_NEXT, uint32_t, stack_reference *, uint32_t *)(list, 1, &root,
                                                                                      &count) >= 0 &&
           count == 1)
        if (root.source_kind == SOURCE_IS_CODE)
            json_array_append_new(roots, json_pack("{sI sI si sI sI si}", "pc", (json_int_t)root.pc, "sp",
                                                   (json_int_t)root.sp, "register", root.number, "address",
                                                   (json_int_t)root.address, "value", (json_int_t)root.object,
                                                   "flags", (int)root.flags));
    com_release(list);
    return roots;
}

static void list_frame(void *frames, const js_registers *registers) {
    json_array_append_new(frames, json_pack("[II]", (json_int_t)registers->values[dac_cpu->pc],
                                            (json_int_t)registers->values[dac_cpu->sp]));
}

static void print_thread(dac *oracle, int64_t tid) {
    json_auto_t *frames = json_array();
    json_t *roots = dac_walk(oracle, tid, list_frame, frames) ? list_roots(oracle, tid) : NULL;
    if (!roots)
        return;
    json_auto_t *line = json_pack("{sI sO so}", "tid", (json_int_t)tid, "frames", frames, "roots", roots);
    json_dumpf(line, stdout, 0);
    puts("");
}

int main(int argc, char **argv) {
    if (argc != 2)
        errx(2, "usage: dac_roots PID");
    js_error error;
    dac oracle;
    js_target *target = js_process_attach((int)strtol(argv[1], NULL, 10), NULL, &error);
    const js_threads *threads = target ? js_target_threads(target, &error) : NULL;
    if (!threads || !dac_open(&oracle, target, &error))
        errx(2, "%s", error.message);

    /* The DAC crashes on some threads, so each gets a process of its own. */
    setrlimit(RLIMIT_CORE, &(struct rlimit){0});
    for (size_t i = 0; i < threads->count; i++) {
        pid_t child = fork();
        if (child == 0) {
            print_thread(&oracle, threads->items[i].tid);
            _exit(fflush(stdout) != 0);
        }
        if (child < 0 || waitpid(child, NULL, 0) < 0)
            err(2, "cannot run the DAC");
    }
    dac_close(&oracle);
    js_target_destroy(target);
    return 0;
}
