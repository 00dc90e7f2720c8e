/* libdw, libelf, capstone and popt may answer wrongly, or crash, after an allocation has failed. A program,
 * unlike a debugger's plugin, can see its libraries' allocations, so it counts those failures too
 * (support/shortage.h). */
#ifndef JS_CLI_ALLOCATOR_H
#define JS_CLI_ALLOCATOR_H

/* From now on, a crash that follows a failed allocation ends the program with an error that says so. */
void js_allocator_catch_crashes(void);

#endif
