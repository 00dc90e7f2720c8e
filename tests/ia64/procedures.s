// Procedures for the cores that the tests make. Labels mark return addresses and stops.
	.explicit
	.text

// Saves ar.pfs in r33 and rp in r34, makes a frame, and calls.
	.macro caller name
	.global \name, \name\()_return
	.proc \name
\name:
	.prologue
	.save ar.pfs, r33
	alloc r33=ar.pfs,1,9,2,0 ;;
	.save rp, r34
	mov r34=b0 ;;
	.fframe 48
	adds sp=-48,sp ;;
	.body
	br.call.sptk b0=b6 ;;
\name\()_return:
	break.i 0 ;;
	.endp \name
	.endm

// The bottom of a stack.
	.macro outermost name
	.global \name
	.proc \name
\name:
	.prologue
	.save rp, r0
	.body
	alloc r2=ar.pfs,0,3,1,0 ;;
	br.call.sptk b0=b6 ;;
\name\()_return:
	break.i 0 ;;
	.endp \name
	.endm

	outermost _start
	outermost thread_start
	caller outer
	caller handler

// Has no unwind entry.
	.global system_call
	.proc system_call
system_call:
	mov r15=1026 ;;
	break.i 0x100000 ;;
system_call_return:
	br.ret.sptk b0 ;;
	.endp system_call

	.proc parks
parks:
	.prologue
	.save ar.pfs, r33
	alloc r33=ar.pfs,1,3,1,0 ;;
	.save rp, r34
	mov r34=b0 ;;
	.spillreg f2, f3
	mov f3=f2 ;;
	.spillreg r4, f2
	setf.sig f2=r4 ;;
	.spillreg r5, b6
	mov b6=r5 ;;
	.spillreg r6, f40
	setf.sig f40=r6 ;;
	.spillreg r7, r9
	mov r9=r7 ;;
	.body
	{ .mii
parks_stop:
	break.m 0 ;;
	}
	.endp parks

	.proc spills_float
spills_float:
	.prologue
	.save.f 0x1
	stf.spill [sp]=f2 ;;
	.body
	{ .mii
spills_float_stop:
	break.m 0 ;;
	}
	.endp spills_float

	.proc switches
switches:
	.prologue
	.save ar.pfs, r33
	{ .mii
	alloc r33=ar.pfs,1,5,1,0 ;;
	.save rp, r34
	mov r34=b0 ;;
	}
	{ .mmi
	.save ar.bsp, r35
	mov r35=ar.bsp ;;
	.save ar.bspstore, r36
	mov r36=ar.bspstore ;;
	}
	{ .mii
	.save ar.rnat, r37
	mov r37=ar.rnat ;;
	}
	.body
	{ .mii
switches_before:
	mov ar.bspstore=r32 ;;
	}
	{ .mii
switches_after:
	break.m 0 ;;
	}
	.endp switches

// A test replaces these descriptors with ones that the assembler would not write.
	.proc custom
custom:
	.prologue
	.save.g 0xf, r40
	.rept 4
	nop.i 0
	.endr
	.body
	.rept 8
	.label_state 100
	.endr
	br.call.sptk b0=b6 ;;
custom_return:
	break.i 0 ;;
	.endp custom

// Its call is its last bundle, so the return address is outside it.
	.proc ends_in_call
ends_in_call:
	.prologue
	.save ar.pfs, r33
	alloc r33=ar.pfs,1,9,2,0 ;;
	.save rp, r34
	mov r34=b0 ;;
	.body
	br.call.sptk b0=b6 ;;
	.endp ends_in_call
ends_in_call_return:
	break.i 0 ;;

// Pushes the unwind table out of the first page, which is all that a core keeps of a file.
	.skip 4096
