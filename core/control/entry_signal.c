#include "control/entry_signal.h"

#include "isa/instruction.h"

#include <fcntl.h>
#include <gelf.h>
#include <stdio.h>

enum { JUMP_OPCODE = 0xe9, JUMP_SIZE = 5, PAGE = 4096, X64_GETTID = 186, X64_TKILL = 200 };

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

static bool write_code(int memory, uint64_t address, const js_buffer *code, js_error *error) {
    return js_buffer_check(code, error) &&
           (pwrite(memory, code->data, code->size, (off_t)address) == (ssize_t)code->size ||
            js_fail_errno(error, "cannot write to the process"));
}

bool js_entry_signal_install(js_target *target, int pid, const js_module *module, uint64_t function,
                             uint64_t *stop_pc, js_error *error) {
    if (js_target_cpu(target) != &js_cpu_x64)
        return js_fail(error, JS_UNSUPPORTED, "that works only on x86-64");
    uint64_t room = 0;
    if (!find_room(target, module, function, &room, error))
        return false;
    JS_AUTO_BUFFER stub = {0};
    JS_AUTO_BUFFER entry = {0};
    js_buffer_append(&stub, send_signal, sizeof send_signal);
    js_buffer_append(&stub, restore_arguments, sizeof restore_arguments);
    if (!put_displaced(target, function, &stub, room, error))
        return false;
    if (stub.size > -room % PAGE)
        return js_fail(error, JS_UNSUPPORTED, "%s has no %zu spare bytes after its code", module->path,
                       stub.size);
    put_jump(&entry, function, room);

    char path[32];
    snprintf(path, sizeof path, "/proc/%d/mem", pid);
    JS_AUTO_CLOSE int memory = open(path, O_WRONLY | O_CLOEXEC);
    if (memory < 0)
        return js_fail_errno(error, "cannot open %s", path);
    *stop_pc = room + sizeof send_signal;
    /* In this order the program is sound between the two writes too. */
    return write_code(memory, room, &stub, error) && write_code(memory, function, &entry, error);
}
