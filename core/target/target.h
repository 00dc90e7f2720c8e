/* A stopped program: its memory, threads and mapped files.
 *
 * A source (a live process, a core file, a debugger, a test) supplies them through js_target_ops. The
 * target caches what it was given until js_target_invalidate says that the program has run. */
#ifndef JS_TARGET_TARGET_H
#define JS_TARGET_TARGET_H

#include "isa/registers.h"
#include "support/arena.h"
#include "support/buffer.h"
#include "support/vector.h"

typedef struct js_target js_target;

typedef struct js_thread {
    int64_t tid;
    int signal; /* that stopped it, or 0 */
    js_registers registers;
    js_bytes kernel_registers, kernel_float_registers; /* a core's raw register sets, else empty */
} js_thread;

enum { JS_MAP_READ = 1, JS_MAP_WRITE = 2, JS_MAP_EXECUTE = 4, JS_MAP_SHARED = 8 };

typedef struct js_mapping {
    uint64_t start, end, file_offset;
    unsigned flags;   /* 0 where a core does not say */
    const char *path; /* as the target knows it; "" if anonymous, and "[vdso]" for the kernel's image */
} js_mapping;

typedef JS_VECTOR(js_thread) js_threads;
typedef JS_VECTOR(js_mapping) js_mappings;

typedef struct js_target_ops {
    /* Gives how many of the leading bytes it read. */
    size_t (*read)(void *source, uint64_t address, void *buffer, size_t size);
    /* The rest may be NULL. */
    bool (*threads)(void *source, js_threads *threads, js_error *error);
    bool (*mappings)(void *source, js_arena *paths, js_mappings *mappings, js_error *error);
    /* Where this machine has the file that the target calls `path`. */
    void (*locate)(void *source, const char *path, js_buffer *local_path);
    /* Why `address` could not be read, if the source can say more than that. */
    void (*explain)(void *source, uint64_t address, js_error *error);
    /* Appends the names of the files that it needs and lacks, and gives their count. */
    size_t (*list_lacking)(void *source, js_buffer *names);
    js_target *(*twin)(void *source);
    void (*close)(void *source);
    /* Nothing outside the mappings can be read, so a wild pointer need not be tried. */
    bool has_only_mappings;
} js_target_ops;

/* Takes over `source`, and closes it on failure too. */
js_target *js_target_create(const js_cpu *cpu, const js_target_ops *ops, void *source, js_error *error);
void js_target_destroy(js_target *target);
/* The same memory and files for another thread to read, without the threads' registers. NULL if the source
 * cannot give that. */
js_target *js_target_twin(js_target *target);

const js_cpu *js_target_cpu(const js_target *target);
void js_target_invalidate(js_target *target);
/* Changes with each js_target_invalidate, so that others can tell that their own caches are old. */
uint64_t js_target_epoch(const js_target *target);

size_t js_target_read_some(js_target *target, uint64_t address, void *buffer, size_t size);
/* Appends as many of the leading bytes as can be read, and gives their count. */
size_t js_target_append_some(js_target *target, uint64_t address, size_t size, js_buffer *out);
bool js_target_read(js_target *target, uint64_t address, void *buffer, size_t size, js_error *error);
bool js_target_read_u64(js_target *target, uint64_t address, uint64_t *value, js_error *error);
/* Appends a NUL-terminated string of at most `limit` bytes. */
bool js_target_read_string(js_target *target, uint64_t address, size_t limit, js_buffer *out,
                           js_error *error);

/* Following pointers without a test after each: the first failure sticks, and reads then give zero. */
typedef struct js_peek {
    js_target *target;
    uint64_t fault;
    bool failed;
} js_peek;

uint64_t js_peek_integer(js_peek *peek, uint64_t address, size_t size);
#define js_peek_u8(peek, address) ((uint8_t)js_peek_integer(peek, address, 1))
#define js_peek_u16(peek, address) ((uint16_t)js_peek_integer(peek, address, 2))
#define js_peek_u32(peek, address) ((uint32_t)js_peek_integer(peek, address, 4))
#define js_peek_u64(peek, address) js_peek_integer(peek, address, 8)
/* Fails with JS_UNREADABLE, naming `what` and the address, if any read did. */
bool js_peek_check(const js_peek *peek, const char *what, js_error *error);

/* These stay valid until js_target_invalidate. Mappings are ascending. */
const js_threads *js_target_threads(js_target *target, js_error *error);
const js_mappings *js_target_mappings(js_target *target, js_error *error);
const js_mapping *js_target_mapping_at(js_target *target, uint64_t address);

/* Appends where this machine has the target's file `path`. */
void js_target_locate(js_target *target, const char *path, js_buffer *local_path);

/* Records something missing or wrong that the user should hear of, once however often it is said. */
void js_target_note(js_target *target, const char *format, ...) JS_PRINTF(2);
/* NULL past the last. */
const char *js_target_note_at(js_target *target, size_t index);
/* Fails if memory has run out since the target was created, for its caches may then have gaps. */
bool js_target_check_shortage(const js_target *target, js_error *error);

#endif
