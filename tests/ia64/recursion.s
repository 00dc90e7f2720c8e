// What a compiler would make of a recursive function that has no memory frame and calls itself from an
// inlined helper, with the DWARF for its argument.
	.explicit
	.file 1 "recursion.c"
	.text
	.global _start
	.proc _start
_start:
	.loc 1 20
	.prologue
	.save rp, r0
	.body
	alloc r2=ar.pfs,0,3,1,0 ;;
	br.call.sptk b0=recurse ;;
_start_return:
	break.i 0 ;;
	.endp _start

	.proc recurse
recurse:
	.loc 1 10
	.prologue
	.save ar.pfs, r33
	alloc r33=ar.pfs,1,2,1,0 ;;
	.save rp, r34
	mov r34=b0 ;;
	.body
.Linlined:
	.loc 1 5
	adds r35=1,r32 ;;
	br.call.sptk b0=recurse ;;
recurse_return:
	.loc 1 13
	break.i 0 ;;
	.endp recurse
.Lend:

	.section .debug_abbrev
	.byte 1, 0x11, 1, 0x03, 0x08, 0x13, 0x0b, 0x10, 0x17, 0x11, 0x01, 0x12, 0x01, 0, 0 // unit
	.byte 2, 0x24, 0, 0x03, 0x08, 0x0b, 0x0b, 0x3e, 0x0b, 0, 0                         // base type
	.byte 3, 0x2e, 0, 0x03, 0x08, 0x20, 0x0b, 0, 0                                     // inline function
	.byte 4, 0x2e, 1, 0x03, 0x08, 0x11, 0x01, 0x12, 0x01, 0, 0                         // function
	.byte 5, 0x05, 0, 0x03, 0x08, 0x49, 0x13, 0x02, 0x18, 0, 0                         // parameter
	.byte 6, 0x1d, 0, 0x31, 0x13, 0x11, 0x01, 0x12, 0x01, 0x58, 0x0b, 0x59, 0x0b, 0, 0 // inlined call
	.byte 0

	.section .debug_info
.Lunit:
	data4.ua .Lunit_end - .Lunit - 4
	data2.ua 4
	data4.ua 0
	.byte 8, 1
	stringz "recursion.c"
	.byte 0x0c
	data4.ua 0
	data8.ua _start, .Lend
.Llong:
	.byte 2
	stringz "long"
	.byte 8, 5
.Lhelper:
	.byte 3
	stringz "helper"
	.byte 3, 4
	stringz "recurse"
	data8.ua recurse, .Lend
	.byte 5
	stringz "depth"
	data4.ua .Llong - .Lunit
	.byte 2, 0x90, 32 // in r32
	.byte 6
	data4.ua .Lhelper - .Lunit
	data8.ua .Linlined, recurse_return
	.byte 1, 12, 0, 0
.Lunit_end:
