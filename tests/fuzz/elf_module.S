/* The sample for elf_module.c: a NativeAOT program of one method, and a native function with a jump table. */
#define RELATIVE(target) .long target - .
#define NUMBER(value) .byte 2 * (value)
#define SECTION(kind, name) .long kind, name##_end - name; .quad name
/* A hash table whose one entry follows. */
#define TABLE .byte 0, 2, 4, 0; NUMBER(1)
#define FUNCTION(name) .type name, %function; name: .cfi_startproc; .loc 1 __LINE__
#define END(name) .cfi_endproc; .size name, . - name

#ifdef __x86_64__
#define ENTER push %rbp; .cfi_def_cfa_offset 16; .cfi_offset 6, -16; mov %rsp, %rbp; .cfi_def_cfa_register 6
#define LEAVE pop %rbp; ret
#define TAKE(address) lea address(%rip), %rax
#define CALL(name) call name@plt
#define SWITCH cmp $1, %edi; ja 1f; TAKE(cases); movslq (%rax, %rdi, 4), %rdx; add %rdx, %rax; jmp *%rax
#else
#define ENTER stp x29, x30, [sp, -16]!; .cfi_def_cfa_offset 16; .cfi_offset 30, -8; mov x29, sp
#define LEAVE ldp x29, x30, [sp], 16; ret
#define TAKE(address) adrp x1, address; add x1, x1, :lo12:address
#define CALL(name) bl name
#define SWITCH cmp w0, 1; b.hi 1f; TAKE(cases); ldrsw x2, [x1, x0, lsl 2]; add x1, x1, x2; br x1
#endif

    .file 1 "/nowhere/Box.cs"
    .text
FUNCTION(S_P_CoreLib_Box_1__Open)
    .cfi_lsda 0x1b, body_data
    ENTER; TAKE(.Ltext); TAKE(.Linstance); TAKE(.Lvector); TAKE(__NONGCSTATICSApp_Box); TAKE(.Lunpacked)
    CALL(_Z6nativePKcS0_); LEAVE
END(S_P_CoreLib_Box_1__Open)
FUNCTION(handler)
    .cfi_lsda 0x1b, handler_data
    ENTER; LEAVE
END(handler)
FUNCTION(_Z6nativePKcS0_)
    ENTER; SWITCH
2:  CALL(imported)
1:  LEAVE
END(_Z6nativePKcS0_)

    .section .rodata
cases: .long 1b - cases, 2b - cases
body_data: .byte 4; RELATIVE(clauses); .quad 0
handler_data: .byte 1
clauses: NUMBER(1); NUMBER(4); NUMBER(4 << 2 | 1); NUMBER(12)
metadata: .incbin "metadata"
metadata_end:
names: .long 1; .byte 7; .long 0x3c << 25 | 20; NUMBER(58); NUMBER(28); RELATIVE(S_P_CoreLib_Box_1__Open)
names_end:
fixups: RELATIVE(S_P_CoreLib_Box_1__Open); RELATIVE(_ZTV7App_Box)
fixups_end:
types: TABLE; NUMBER(1); .byte 15; .long 0x3d << 25 | 16
types_end:
invokes: TABLE; NUMBER(0x24); NUMBER(0); NUMBER(1); NUMBER(0)
invokes_end:
lines: TABLE; NUMBER(0); NUMBER(1); NUMBER(0); NUMBER(0); NUMBER(7)
lines_end:
documents: .long 4; .asciz "Box.cs"
documents_end:
packed: RELATIVE(.Lunpacked); .long 10; .byte 8 << 3 | 1, 3; RELATIVE(.Lvector)
packed_end:

/* A MethodTable, up to its optional pointers. */
#define TYPE(flags, related) .balign 8; .long flags, 24; .quad related, 0; RELATIVE(manager); .long 0
    .data
    .balign 8
    .globl DotNetRuntimeDebugHeader
DotNetRuntimeDebugHeader:
    .ascii "RTR\0"; .short 26, 0; .long 0; .short 10; .byte 16, 1
    SECTION(204, manager); SECTION(206, frozen); SECTION(207, packed); SECTION(301, types)
    SECTION(306, invokes); SECTION(308, fixups); SECTION(313, metadata); SECTION(327, names)
    SECTION(328, lines); SECTION(329, documents)
manager: .quad 0
manager_end:
_ZTV7App_Box: TYPE(0x14 << 26, 0)
.Lstring: TYPE(1 << 31 | 2, 0)
.Lvector: TYPE(0x18 << 26 | 0x20000, _ZTV7App_Box)
.Linstance: TYPE(0x14 << 26 | 0x2000000, 0); RELATIVE(_ZTV7App_Box); RELATIVE(.Lvector)
frozen: .quad 0
.Ltext: .quad .Lstring; .long 1; .short 'a', 0; .quad 0
frozen_end: .quad handler
__NONGCSTATICSApp_Box: .quad 0

    .bss
.Lunpacked: .zero 16
