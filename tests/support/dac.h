/* The runtime's own debugging library, libmscordaccore.so, as an oracle. The product never loads it. */
#ifndef TESTS_DAC_H
#define TESTS_DAC_H

#include "target/target.h"

/* A COM object. Its methods take the object first, and give a negative number for failure. */
typedef struct com_object {
    void (*const *methods)(void);
} com_object;

/* COM_METHOD(walk, 5, uint32_t)(walk, 0) calls the method in slot 5, which has one uint32_t parameter. */
#define COM_METHOD(object, slot, ...) ((int32_t(*)(com_object *, ##__VA_ARGS__))(object)->methods[slot])

void com_release(com_object *object);

typedef struct dac {
    com_object data_target; /* what the DAC reads the target through; must come first */
    com_object locator;
    js_target *target;
    uint64_t runtime_base;
    com_object *process; /* IXCLRDataProcess */
    com_object *sos;     /* ISOSDacInterface */
} dac;

extern const js_cpu *const dac_cpu;
/* DWARF's number for a general register that the DAC names. */
unsigned dac_register(unsigned number);

/* Loads the DAC that lies beside the target's libcoreclr.so. `self` must not move afterwards. */
bool dac_open(dac *self, js_target *target, js_error *error);
void dac_close(dac *self);

/* Visits the frames of managed code, innermost first, with pc, sp and the callee-saved registers. False if
 * the runtime does not know the thread. */
typedef void dac_frame_visitor(void *context, const js_registers *registers);
bool dac_walk(dac *self, int64_t tid, dac_frame_visitor *visit, void *context);

#endif
