/* The interface of libcoredistools.so, which stands in for the library of that name that .NET's GC stress,
 * SuperPMI and R2RDump load. The names and the calling sequences are theirs. docs/coredistools.md lists where
 * the behaviour differs. A handle may be used from several threads at once. */
#ifndef JITSCOPE_COREDISTOOLS_H
#define JITSCOPE_COREDISTOOLS_H

#include "base.h"

enum TargetArch { Target_Host, Target_X86, Target_X64, Target_Thumb, Target_Arm64 };

typedef struct CorDisasm CorDisasm;
typedef struct CorAsmDiff CorAsmDiff;

/* Gets a printf format and its arguments: one message, without the final newline. */
typedef void (*Printer)(const char *format, ...);

typedef struct PrintControl {
    Printer Error, Warning, Log, Dump;
} PrintControl;

/* Whether two unequal numbers in otherwise equal instructions mean the same. */
typedef bool (*OffsetComparator)(const void *user_data, size_t block_offset, size_t instruction_length,
                                 uint64_t left, uint64_t right);
/* Asked first at each instruction. True means that this one and the next `skip` on each side together build
 * one constant, and that only the constants are to be compared. */
typedef bool (*OffsetMunger)(const void *user_data, size_t block_offset, size_t instruction_length,
                             uint64_t *left, uint64_t *right, uint32_t *skip_left, uint32_t *skip_right);

/* Each of these gives NULL, after an error message, for a target that is not known. Without print controls,
 * errors and warnings go to standard error and the rest to standard output. The buffered ones collect what
 * they dump for GetOutputBuffer. */
JS_API CorDisasm *InitDisasm(enum TargetArch target);
JS_API CorDisasm *InitBufferedDisasm(enum TargetArch target);
JS_API CorDisasm *NewDisasm(enum TargetArch target, const PrintControl *print);
JS_API void FinishDisasm(const CorDisasm *disassembler);

JS_API CorAsmDiff *InitBufferedDiffer(enum TargetArch target, OffsetComparator comparator);
JS_API CorAsmDiff *NewDiffer(enum TargetArch target, const PrintControl *print, OffsetComparator comparator);
JS_API CorAsmDiff *NewDiffer2(enum TargetArch target, const PrintControl *print, OffsetComparator comparator,
                              OffsetMunger munger);
JS_API void FinishDiff(const CorAsmDiff *differ);

/* `address` is where the bytes would run, and is never read. Both give the instruction's length, or 0. */
JS_API size_t DisasmInstruction(const CorDisasm *disassembler, const uint8_t *address, const uint8_t *bytes,
                                size_t size);
JS_API size_t DumpInstruction(const CorDisasm *disassembler, const uint8_t *address, const uint8_t *bytes,
                              size_t size);
JS_API void DumpCodeBlock(const CorDisasm *disassembler, const uint8_t *address, const uint8_t *bytes,
                          size_t size);

/* Whether the blocks have the same instructions, but for numbers that the comparator accepts. The first
 * difference is logged. */
JS_API bool NearDiffCodeBlocks(const CorAsmDiff *differ, const void *user_data, const uint8_t *left_address,
                               const uint8_t *left, size_t left_size, const uint8_t *right_address,
                               const uint8_t *right, size_t right_size);
JS_API void DumpDiffBlocks(const CorAsmDiff *differ, const uint8_t *left_address, const uint8_t *left,
                           size_t left_size, const uint8_t *right_address, const uint8_t *right,
                           size_t right_size);

/* One buffer serves the whole process. Its text is valid until the next dump or clear. */
JS_API const char *GetOutputBuffer(void);
JS_API void ClearOutputBuffer(void);

#endif
