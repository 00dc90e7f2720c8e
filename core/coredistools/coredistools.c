/* The exports of libcoredistools.so. That interface asks for what the core never has: printing, and a global
 * buffer. */
#include "jitscope/coredistools.h"

#include "diff/near.h"

#include <pthread.h>
#include <stdio.h>

#define RULE "-----------------------------------------------"

/* A differ is a disassembler with two callbacks, and callers pass either as the other. */
struct CorDisasm {
    js_near_differ differ;
    PrintControl print;
    /* The decoder learns as it goes, and GC stress shares one handle among all threads. The lock is recursive
     * because a callback may use the handle. */
    pthread_mutex_t lock;
};

static js_buffer output;
static pthread_mutex_t output_lock = PTHREAD_MUTEX_INITIALIZER;

__attribute__((destructor)) static void free_output(void) {
    js_buffer_deinit(&output);
}

JS_PRINTF(1) static void print_to_stdout(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vprintf(format, arguments);
    va_end(arguments);
    putchar('\n');
}

JS_PRINTF(1) static void print_to_stderr(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    fputc('\n', stderr);
}

JS_PRINTF(1) static void print_to_buffer(const char *format, ...) {
    pthread_mutex_lock(&output_lock);
    va_list arguments;
    va_start(arguments, format);
    js_buffer_vprintf(&output, format, arguments);
    va_end(arguments);
    js_buffer_put(&output, "\n");
    pthread_mutex_unlock(&output_lock);
}

const char *GetOutputBuffer(void) {
    pthread_mutex_lock(&output_lock);
    const char *text = output.failed ? "out of memory\n" : js_buffer_text(&output);
    pthread_mutex_unlock(&output_lock);
    return text;
}

void ClearOutputBuffer(void) {
    pthread_mutex_lock(&output_lock);
    js_buffer_truncate(&output, 0);
    output.failed = false;
    pthread_mutex_unlock(&output_lock);
}

static bool isa_of(enum TargetArch target, js_isa *isa, js_error *error) {
    static const js_isa isas[] = {
#if defined(__aarch64__)
        [Target_Host] = JS_ISA_ARM64,
#elif defined(__arm__)
        [Target_Host] = JS_ISA_THUMB,
#elif defined(__i386__)
        [Target_Host] = JS_ISA_X86,
#elif defined(__x86_64__)
        [Target_Host] = JS_ISA_X64,
#else
        [Target_Host] = JS_ISA_COUNT,
#endif
        [Target_X86] = JS_ISA_X86,
        [Target_X64] = JS_ISA_X64,
        [Target_Thumb] = JS_ISA_THUMB,
        [Target_Arm64] = JS_ISA_ARM64,
    };
    *isa = (unsigned)target < JS_COUNT(isas) ? isas[target] : JS_ISA_COUNT;
    return *isa != JS_ISA_COUNT ||
           js_fail(error, JS_UNSUPPORTED,
                   "Unsupported Architecture: %d (this library has X86, X64, Thumb and Arm64)", (int)target);
}

static PrintControl with_defaults(const PrintControl *given) {
    PrintControl print = given ? *given : (PrintControl){0};
    return (PrintControl){
        .Error = print.Error ? print.Error : print_to_stderr,
        .Warning = print.Warning ? print.Warning : print_to_stderr,
        .Log = print.Log ? print.Log : print_to_stdout,
        .Dump = print.Dump ? print.Dump : print_to_stdout,
    };
}

CorAsmDiff *NewDiffer2(enum TargetArch target, const PrintControl *print, OffsetComparator comparator,
                       OffsetMunger munger) {
    js_error error = {.message = "out of memory"};
    js_isa isa;
    js_decoder *decoder = isa_of(target, &isa, &error) ? js_decoder_create(isa, &error) : NULL;
    CorDisasm *handle = decoder ? malloc(sizeof *handle) : NULL;
    if (!handle) {
        js_decoder_destroy(decoder);
        with_defaults(print).Error("%s", error.message);
        return NULL;
    }
    *handle = (CorDisasm){.differ = {.decoder = decoder, .comparator = comparator, .munger = munger},
                          .print = with_defaults(print),
                          .lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP};
    return (CorAsmDiff *)handle;
}

CorAsmDiff *NewDiffer(enum TargetArch target, const PrintControl *print, OffsetComparator comparator) {
    return NewDiffer2(target, print, comparator, NULL);
}

CorAsmDiff *InitBufferedDiffer(enum TargetArch target, OffsetComparator comparator) {
    return NewDiffer(target, &(PrintControl){.Dump = print_to_buffer}, comparator);
}

CorDisasm *NewDisasm(enum TargetArch target, const PrintControl *print) {
    return (CorDisasm *)NewDiffer(target, print, NULL);
}

CorDisasm *InitDisasm(enum TargetArch target) {
    return NewDisasm(target, NULL);
}

CorDisasm *InitBufferedDisasm(enum TargetArch target) {
    return (CorDisasm *)InitBufferedDiffer(target, NULL);
}

void FinishDisasm(const CorDisasm *disassembler) {
    if (disassembler)
        js_decoder_destroy(disassembler->differ.decoder);
    free((void *)disassembler);
}

void FinishDiff(const CorAsmDiff *differ) {
    FinishDisasm((const CorDisasm *)differ);
}

static CorDisasm *lock(const void *constant) {
    CorDisasm *handle = (CorDisasm *)constant;
    pthread_mutex_lock(&handle->lock);
    return handle;
}

static void unlock(CorDisasm **handle) {
    pthread_mutex_unlock(&(*handle)->lock);
}
#define LOCKED JS_CLEANUP(unlock) CorDisasm

static js_block block_of(const uint8_t *address, const uint8_t *bytes, size_t size) {
    return (js_block){{bytes, size}, (uintptr_t)address};
}

static void report_undecodable(const CorDisasm *handle, const char *name, js_block block) {
    handle->print.Error("Decode Failure %s@ offset %8" PRIx64, name, block.address);
}

static size_t measure(const CorDisasm *handle, js_block block) {
    size_t size = js_decode_size(handle->differ.decoder, block.bytes);
    if (!size)
        report_undecodable(handle, "", block);
    return size;
}

/* R2RDump takes this line apart: address and colon, bytes, a tab, the mnemonic, a tab, the operands. */
static size_t dump_instruction(const CorDisasm *handle, js_block block) {
    static const size_t column_bytes[JS_ISA_COUNT] = {[JS_ISA_X86] = 7, [JS_ISA_X64] = 7, [JS_ISA_THUMB] = 4};
    js_decoder *decoder = handle->differ.decoder;
    size_t size = measure(handle, block);
    js_instruction_text text;
    if (!size || !js_format(decoder, block.bytes, block.address, JS_SYNTAX_INTEL, &text))
        return 0;
    JS_AUTO_BUFFER line = {0};
    js_buffer_printf(&line, "%" PRIx64 ":", block.address);
    for (size_t i = 0; i < size; i++)
        js_buffer_printf(&line, " %02x", block.bytes.data[i]);
    for (size_t i = size; i < column_bytes[js_decoder_isa(decoder)]; i++)
        js_buffer_put(&line, "   ");
    if (text.text[text.mnemonic.end] == ' ')
        text.text[text.mnemonic.end] = '\t';
    if (line.failed) {
        handle->print.Error("out of memory");
        return 0;
    }
    handle->print.Dump("%s\t%s", js_buffer_text(&line), text.text);
    return size;
}

static void dump_block(const CorDisasm *handle, const char *name, js_block block) {
    handle->print.Dump(RULE);
    handle->print.Dump("Block:   %s\nSize:    %zu\nAddress: %" PRIx64 "\nCodePtr: %" PRIxPTR, name,
                       block.bytes.size, block.address, (uintptr_t)block.bytes.data);
    handle->print.Dump(RULE);
    for (size_t size; block.bytes.size && (size = dump_instruction(handle, block));)
        js_block_advance(&block, size);
    handle->print.Dump(RULE);
}

size_t DisasmInstruction(const CorDisasm *disassembler, const uint8_t *address, const uint8_t *bytes,
                         size_t size) {
    LOCKED *handle = lock(disassembler);
    return measure(handle, block_of(address, bytes, size));
}

size_t DumpInstruction(const CorDisasm *disassembler, const uint8_t *address, const uint8_t *bytes,
                       size_t size) {
    LOCKED *handle = lock(disassembler);
    return dump_instruction(handle, block_of(address, bytes, size));
}

void DumpCodeBlock(const CorDisasm *disassembler, const uint8_t *address, const uint8_t *bytes, size_t size) {
    LOCKED *handle = lock(disassembler);
    dump_block(handle, "", block_of(address, bytes, size));
}

void DumpDiffBlocks(const CorAsmDiff *differ, const uint8_t *left_address, const uint8_t *left,
                    size_t left_size, const uint8_t *right_address, const uint8_t *right, size_t right_size) {
    LOCKED *handle = lock(differ);
    dump_block(handle, "Left", block_of(left_address, left, left_size));
    dump_block(handle, "Right", block_of(right_address, right, right_size));
}

bool NearDiffCodeBlocks(const CorAsmDiff *differ, const void *user_data, const uint8_t *left_address,
                        const uint8_t *left, size_t left_size, const uint8_t *right_address,
                        const uint8_t *right, size_t right_size) {
    static const char *const mismatches[] = {
        [JS_NEAR_INSTRUCTION_SIZE] = "Instruction Size",
        [JS_NEAR_MUNGED_VALUE] = "Munged Immediate Operand Value",
        [JS_NEAR_OPCODE] = "OpCode",
        [JS_NEAR_OPERAND_COUNT] = "Operand Count",
        [JS_NEAR_OPERAND_KIND] = "Operand Kind",
        [JS_NEAR_REGISTER] = "Operand Register",
        [JS_NEAR_FLOAT] = "Operand FP Immediate",
        [JS_NEAR_VALUE] = "Immediate Operand Value",
    };
    LOCKED *handle = lock(differ);
    js_near_differ job = handle->differ;
    job.user_data = user_data;
    js_block a = block_of(left_address, left, left_size), b = block_of(right_address, right, right_size);
    js_near_result result = js_near_diff(&job, &a, &b);
    if (result == JS_NEAR_BLOCK_SIZE)
        handle->print.Log("Code Size mismatch: Left=%zu, Right=%zu", a.bytes.size, b.bytes.size);
    else if (result == JS_NEAR_LEFT_UNDECODABLE)
        report_undecodable(handle, "Left", a);
    else if (result == JS_NEAR_RIGHT_UNDECODABLE)
        report_undecodable(handle, "Right", b);
    else if (result != JS_NEAR_EQUAL)
        handle->print.Log("%s Mismatch @[%" PRIx64 " : %" PRIx64 "]", mismatches[result], a.address,
                          b.address);
    return result == JS_NEAR_EQUAL;
}
