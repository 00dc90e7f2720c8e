#include "control/entry_signal.h"

#include "isa/arm64_encoding.h"
#include "isa/instruction.h"

#include <fcntl.h>
#include <gelf.h>
#include <stdio.h>

enum { JUMP_OPCODE = 0xe9, JUMP_SIZE = 5, PAGE = 4096 };
enum { X64_GETTID = 186, X64_TKILL = 200, ARM64_GETTID = 178, ARM64_TKILL = 130 };

/* The jump that goes at `place`, and the stub in `room` that it leads to. */
typedef struct patch {
    uint64_t place, room, stop_pc;
    js_buffer jump, stub;
} patch;

static void patch_deinit(patch *self) {
    js_buffer_deinit(&self->jump);
    js_buffer_deinit(&self->stub);
}

/* clang-format off */
static const uint8_t send_signal[] = {
    0x57, 0x56, 0x51,               /* push rdi; push rsi; push rcx */
    0xb8, X64_GETTID, 0, 0, 0,      /* mov eax, gettid */
    0x0f, 0x05,                     /* syscall */
    0x89, 0xc7,                     /* mov edi, eax */
    0xbe, JS_ENTRY_SIGNAL, 0, 0, 0, /* mov esi, signal */
    0xb8, X64_TKILL, 0, 0, 0,       /* mov eax, tkill */
    0x0f, 0x05,                     /* syscall */
};
/* clang-format on */
static const uint8_t restore_arguments[] = {0x59, 0x5e, 0x5f};

/* The unused end of the last page of the segment that holds the function. */
static bool find_room(js_target *target, const js_module *module, uint64_t function, uint64_t *start,
                      js_error *error) {
    uint64_t bias;
    Elf *elf = js_module_elf(target, module, &bias, error);
    if (!elf)
        return false;
    GElf_Phdr segment;
    for (int i = 0; gelf_getphdr(elf, i, &segment); i++) {
        if (segment.p_type == PT_LOAD && function - bias - segment.p_vaddr < segment.p_memsz) {
            *start = bias + segment.p_vaddr + segment.p_memsz;
            return true;
        }
    }
    return js_fail(error, JS_CORRUPT, "no segment of %s holds it", module->path);
}

/* `base` is the address that the buffer will have. */
static void put_jump(js_buffer *code, uint64_t base, uint64_t destination) {
    uint64_t next = base + code->size + JUMP_SIZE;
    js_buffer_byte(code, JUMP_OPCODE);
    js_buffer_integer(code, destination - next, sizeof(uint32_t));
}

/* Appends the instructions that a jump at the function's start overwrites, and a jump to the rest. */
static bool put_displaced(js_target *target, uint64_t function, js_buffer *code, uint64_t base,
                          js_error *error) {
    uint8_t bytes[JUMP_SIZE + JS_INSTRUCTION_LIMIT];
    JS_AUTO_DECODER *decoder = js_decoder_create(JS_ISA_X64, error);
    if (!decoder || !js_target_read(target, function, bytes, sizeof bytes, error))
        return false;
    size_t offset = 0;
    for (js_instruction moved; offset < JUMP_SIZE; offset += moved.size) {
        if (!js_decode(decoder, (js_bytes){bytes + offset, sizeof bytes - offset}, function + offset,
                       &moved) ||
            (moved.flow != JS_FLOW_NEXT && moved.flow != JS_FLOW_CALL && offset + moved.size < JUMP_SIZE))
            return js_fail(error, JS_UNSUPPORTED, "its first instructions cannot be moved");
        size_t start = code->size;
        js_buffer_append(code, bytes + offset, moved.size);
        for (const js_operand *operand = moved.operands; operand < moved.operands + moved.operand_count;
             operand++) {
            if (!operand->is_relative)
                continue;
            if (operand->field_size != sizeof(uint32_t))
                return js_fail(error, JS_UNSUPPORTED, "it begins with a short branch");
            js_buffer_patch(code, start + operand->field_offset, operand->value - (base + code->size),
                            operand->field_size);
        }
    }
    put_jump(code, base, function + offset);
    return true;
}

static bool make_x64_patch(js_target *target, patch *change, js_error *error) {
    put_jump(&change->jump, change->place, change->room);
    js_buffer_append(&change->stub, send_signal, sizeof send_signal);
    change->stop_pc = change->room + change->stub.size;
    js_buffer_append(&change->stub, restore_arguments, sizeof restore_arguments);
    return put_displaced(target, change->place, &change->stub, change->room, error);
}

/* x9 to x11 hold nothing on entry to a function. */
static const uint32_t arm64_send_signal[] = {
    0xaa0003e9,                        /* mov x9, x0 */
    0xaa0103ea,                        /* mov x10, x1 */
    0xaa0803eb,                        /* mov x11, x8 */
    0xd2800008 | ARM64_GETTID << 5,    /* mov x8, gettid */
    0xd4000001,                        /* svc 0 */
    0xd2800001 | JS_ENTRY_SIGNAL << 5, /* mov x1, signal */
    0xd2800008 | ARM64_TKILL << 5,     /* mov x8, tkill */
    0xd4000001,                        /* svc 0 */
};
static const uint32_t arm64_restore_arguments[] = {0xaa0903e0, 0xaa0a03e1, 0xaa0b03e8};

static void put_arm64_jump(js_buffer *code, uint64_t base, uint64_t destination) {
    enum { BRANCH = 0x14000000, DISTANCE_BITS = 26 };
    uint32_t distance = (destination - (base + code->size)) / JS_ARM64_INSTRUCTION_SIZE;
    js_buffer_integer(code, BRANCH | js_arm64_field(distance, 0, DISTANCE_BITS), JS_ARM64_INSTRUCTION_SIZE);
}

/* A first bti or paciasp has to stay where indirect calls land. */
static bool is_arm64_hint(uint32_t word) {
    return (word & 0xfffff01f) == 0xd503201f;
}

static bool make_arm64_patch(js_target *target, patch *change, js_error *error) {
    enum { STEP = JS_ARM64_INSTRUCTION_SIZE, REACH = 1 << 26 };
    uint8_t bytes[2 * STEP];
    JS_AUTO_DECODER *decoder = js_decoder_create(JS_ISA_ARM64, error);
    if (!decoder || !js_target_read(target, change->place, bytes, sizeof bytes, error))
        return false;
    size_t offset = is_arm64_hint(js_le32(bytes)) ? STEP : 0;
    change->place += offset;
    change->room += -change->room % STEP;
    js_instruction moved;
    if (!js_decode(decoder, (js_bytes){bytes + offset, STEP}, change->place, &moved) ||
        moved.flow != JS_FLOW_NEXT || change->room - change->place > REACH ||
        (moved.operand_count && moved.operands[moved.operand_count - 1].is_relative))
        return js_fail(error, JS_UNSUPPORTED, "its first instruction cannot be moved");

    put_arm64_jump(&change->jump, change->place, change->room);
    js_buffer_append(&change->stub, arm64_send_signal, sizeof arm64_send_signal);
    change->stop_pc = change->room + change->stub.size;
    js_buffer_append(&change->stub, arm64_restore_arguments, sizeof arm64_restore_arguments);
    js_buffer_append(&change->stub, bytes + offset, STEP);
    put_arm64_jump(&change->stub, change->room, change->place + STEP);
    return true;
}

static bool write_code(int memory, uint64_t address, const js_buffer *code, js_error *error) {
    return js_buffer_check(code, error) &&
           (pwrite(memory, code->data, code->size, (off_t)address) == (ssize_t)code->size ||
            js_fail_errno(error, "cannot write to the process"));
}

bool js_entry_signal_install(js_target *target, int pid, const js_module *module, uint64_t function,
                             uint64_t *stop_pc, js_error *error) {
    JS_CLEANUP(patch_deinit) patch change = {.place = function};
    if (!find_room(target, module, function, &change.room, error) ||
        !(js_target_cpu(target) == &js_cpu_arm64 ? make_arm64_patch : make_x64_patch)(target, &change, error))
        return false;
    if (change.stub.size > -change.room % PAGE)
        return js_fail(error, JS_UNSUPPORTED, "%s has no %zu spare bytes after its code", module->path,
                       change.stub.size);

    char path[32];
    snprintf(path, sizeof path, "/proc/%d/mem", pid);
    JS_AUTO_CLOSE int memory = open(path, O_WRONLY | O_CLOEXEC);
    if (memory < 0)
        return js_fail_errno(error, "cannot open %s", path);
    *stop_pc = change.stop_pc;
    /* In this order the program is sound between the two writes too. */
    return write_code(memory, change.room, &change.stub, error) &&
           write_code(memory, change.place, &change.jump, error);
}
