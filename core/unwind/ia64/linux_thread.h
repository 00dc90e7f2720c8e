/* A thread's registers as a Linux/ia64 core records them. */
#ifndef JS_UNWIND_IA64_LINUX_THREAD_H
#define JS_UNWIND_IA64_LINUX_THREAD_H

#include "jitscope/ia64.h"
#include "target/target.h"

typedef enum js_ia64_thread_word {
    JS_IA64_WORD_GR = 0,
    JS_IA64_WORD_NAT = 32,
    JS_IA64_WORD_PR,
    JS_IA64_WORD_BR,
    JS_IA64_WORD_IP = 42,
    JS_IA64_WORD_CFM,
    JS_IA64_WORD_PSR,
    JS_IA64_WORD_RSC,
    JS_IA64_WORD_FRAME_END, /* the kernel calls it bsp */
    JS_IA64_WORD_BSPSTORE,
    JS_IA64_WORD_RNAT,
    JS_IA64_WORD_CCV,
    JS_IA64_WORD_UNAT,
    JS_IA64_WORD_FPSR,
    JS_IA64_WORD_PFS,
    JS_IA64_WORD_LC,
    JS_IA64_WORD_EC,
    JS_IA64_WORD_CSD,
    JS_IA64_WORD_SSD,
    JS_IA64_WORD_COUNT,
} js_ia64_thread_word;

/* Zero if the note is too short. */
uint64_t js_ia64_thread_value(const js_thread *thread, unsigned word);
bool js_ia64_start_thread(js_ia64_unwinder *unwinder, const js_thread *thread, js_error *error);

#endif
