/* Operands that only their use explains: the tokens and indexes that code passes to helpers, and what the JIT
 * emits around those calls. Such numbers shift whenever anything else in the program does. */
#include "runtime/coreclr/naming/naming.h"

#include "runtime/coreclr/cpu.h"
#include "support/text.h"

enum {
    NEARBY = 8 /* instructions */,
    TRACE_LIMIT = 4096,
    SMALL = 1 << 16,
    ARRAY_DATA = 16,
    DIRECT_INDEX = 2 << 24
};

typedef struct site {
    js_clr_naming *naming;
    js_named_code *code;
    size_t call;
    const char *helper; /* without its prefix */
} site;

/* An operand of the code, with what it stands for. */
typedef struct found {
    const js_operand *operand;
    js_referent *referent;
} found;

static found operand_at(const js_named_code *code, size_t index, unsigned number) {
    return (found){&code->instructions[index].operands[number], &code->referents[index][number]};
}

static bool writes(const js_named_code *code, const js_instruction *instruction, unsigned number) {
    const js_operand *first = instruction->operands;
    return instruction->operand_count && first->kind == JS_OPERAND_REGISTER &&
           (first->access & JS_OPERAND_WRITTEN) && js_decoder_register(code->decoder, first->base) == number;
}

static const js_cpu *cpu_of(const js_named_code *code) {
    return js_target_cpu(code->method->runtime->target);
}

/* The instruction before `index` that gave a register its value, or `index` if that cannot be told. */
static size_t writer_of(const js_named_code *code, size_t index, unsigned number) {
    for (size_t i = index; i-- > 0 && index - i < TRACE_LIMIT;) {
        if (code->instructions[i].flow == JS_FLOW_CALL && !(cpu_of(code)->preserved >> number & 1))
            break;
        if (writes(code, &code->instructions[i], number))
            return i;
    }
    return index;
}

/* The constant that is in a register before instruction `index`, through any copies. Of one that is built in
 * steps, this is the last. */
static found constant_in(const js_named_code *code, size_t index, unsigned number) {
    for (size_t i; (i = writer_of(code, index, number)) != index; index = i) {
        const js_instruction *instruction = &code->instructions[i];
        const js_operand *source = &instruction->operands[1];
        if (instruction->traits & JS_IS_ADDRESS_OF)
            return source->is_relative ? operand_at(code, i, 1) : (found){0};
        if (!(instruction->traits & (JS_IS_MOVE | JS_IS_UPPER_HALF)) || source->kind == JS_OPERAND_MEMORY)
            break;
        if (source->kind == JS_OPERAND_IMMEDIATE)
            return operand_at(code, i, 1);
        number = js_decoder_register(code->decoder, source->base);
    }
    return (found){0};
}

/* The constant that a memory operand of instruction `index` has as its whole address. */
static found address_of(const js_named_code *code, size_t index, unsigned operand) {
    found place = operand_at(code, index, operand);
    if (place.operand->is_relative || place.operand->value)
        return place;
    return constant_in(code, index, js_decoder_register(code->decoder, place.operand->base));
}

static found argument(const site *self, unsigned position) {
    return constant_in(self->code, self->call, cpu_of(self->code)->arguments[position]);
}

static void name_handle(found place, const char *name) {
    if (place.referent)
        *place.referent = (js_referent){JS_REFERENT_HANDLE, name};
}

static js_referent type_referent(const site *self, uint64_t type) {
    return type ? js_namer_name(self->naming->namer, JS_USE_VALUE, type)
                : (js_referent){JS_REFERENT_UNKNOWN, NULL};
}

static void name_lazy_string(const site *self) {
    found row = argument(self, 0), module = argument(self, 1);
    if (!row.operand)
        return;
    *row.referent = (js_referent){JS_REFERENT_UNKNOWN, NULL};
    js_assembly *assembly =
        module.operand ? js_coreclr_assembly(self->naming->clr, module.operand->value, NULL) : NULL;
    if (!assembly)
        return;
    js_bytes units =
        js_metadata_user_string(&assembly->metadata, js_token(JS_TABLE_USER_STRING, row.operand->value));
    JS_AUTO_BUFFER name = {0};
    js_referent_quote(&name, units.data, units.size / 2);
    if (js_metadata_check(&assembly->metadata, NULL))
        *row.referent = js_namer_keep(self->naming->namer, JS_REFERENT_STRING, "%s", js_buffer_text(&name));
}

/* Before a branch to the helper, code tests the slot of a dictionary, or that the dictionary is large enough
 * to have it. Slots are given out in the order in which the type's methods happen to be compiled. */
static void name_tested_slot(const js_named_code *code, size_t branch, js_referent slot) {
    bool tests_itself = code->instructions[branch].operands[0].kind == JS_OPERAND_REGISTER; /* cbz */
    size_t index = branch - !tests_itself;
    if (branch < 2 || code->instructions[index].operand_count != 2)
        return;
    const js_instruction *test = &code->instructions[index];
    found place = operand_at(code, index, !tests_itself && test->operands[1].value ? 1 : 0);
    if (place.operand->kind == JS_OPERAND_REGISTER) {
        if (!(test[-1].traits & JS_IS_MOVE) ||
            !writes(code, test - 1, js_decoder_register(code->decoder, place.operand->base)))
            return;
        place = operand_at(code, index - 1, 1);
    }
    if (place.operand->value > 0 && place.referent->kind == JS_REFERENT_NUMBER &&
        !js_decoder_is_frame_register(code->decoder, place.operand->base))
        *place.referent = slot;
}

static void name_lookup(const site *self) {
    const js_named_code *code = self->code;
    found signature = argument(self, 1);
    if (!signature.operand)
        return;
    *signature.referent =
        js_clr_name_lookup(self->naming, signature.operand->value, strstr(self->helper, "_CLASS"));
    if (!signature.referent->name || code->count > TRACE_LIMIT)
        return;
    js_referent slot = js_namer_keep(self->naming->namer, JS_REFERENT_HANDLE, "slotof%s",
                                     strchr(signature.referent->name, '('));
    size_t first = self->call;
    while (first > 0 && code->instructions[first - 1].flow == JS_FLOW_NEXT)
        first--;
    for (size_t i = 0; i < code->count; i++) {
        const js_instruction *branch = &code->instructions[i];
        if (branch->flow != JS_FLOW_BRANCH)
            continue;
        uint64_t target = branch->operands[branch->operand_count - 1].value;
        if (i + 1 == first ||
            (target >= code->instructions[first].address && target <= code->instructions[self->call].address))
            name_tested_slot(code, i, slot);
    }
}

/* .NET 8 names a class by its module's statics and a number. */
static void name_class_number(const site *self) {
    found block = argument(self, 0), number = argument(self, 1);
    uint64_t module = block.operand ? js_clr_module_of_statics(self->naming, block.operand->value) : 0;
    if (!module || !number.operand)
        return;
    uint32_t value = (uint32_t)number.operand->value;
    *number.referent =
        type_referent(self, strstr(self->helper, "DYNAMICCLASS")
                                ? js_clr_numbered_type(self->naming, block.operand->value, value)
                                : js_clr_type_of_row(self->naming, module, value + 1));
}

/* NULL for a computed target. */
static js_referent *target_of(const js_named_code *code, size_t call) {
    const js_operand *target = code->instructions[call].operands;
    if (!target->base || target->index || target->value)
        return target->base ? NULL : &code->referents[call][0];
    unsigned number = js_decoder_register(code->decoder, target->base);
    /* Arm code calls through a cell in two instructions. */
    const js_instruction *load = &code->instructions[call - (call > 0)];
    if (js_decoder_unit(code->decoder) > 1 && writes(code, load, number) && load->operand_count == 2 &&
        load->operands[1].kind == JS_OPERAND_MEMORY && !load->operands[1].index && !load->operands[1].value)
        return address_of(code, call - 1, 1).referent;
    return constant_in(code, call, number).referent;
}

static const char *callee_of(const js_named_code *code, size_t index) {
    const js_referent *callee =
        code->instructions[index].flow == JS_FLOW_CALL ? target_of(code, index) : NULL;
    return callee && callee->kind != JS_REFERENT_UNKNOWN ? callee->name : NULL;
}

static bool is_thread_lookup(const char *callee) {
    return callee && strcmp(callee, "__tls_get_addr") == 0;
}

/* The fast path compares the index with the count of the thread's blocks, and then loads that block. */
static void name_inline_index(const js_named_code *code, size_t lookup, int64_t index, js_referent type) {
    bool is_compared = false;
    for (size_t i = lookup + 1; i < code->count && i <= lookup + NEARBY; i++) {
        const js_instruction *instruction = &code->instructions[i];
        if (instruction->operand_count != 2)
            continue;
        const js_operand *source = &instruction->operands[1];
        int64_t offset = source->value - index * JS_CLR_WORD;
        if (!is_compared && source->kind == JS_OPERAND_IMMEDIATE && source->value == index) {
            is_compared = true;
            code->referents[i++][1] = type;
            i++; /* past the branch and the load of the array of blocks */
        } else if (is_compared && source->kind == JS_OPERAND_MEMORY &&
                   (offset == 0 || offset == ARRAY_DATA)) {
            code->referents[i][1] = type;
            return;
        }
    }
}

static bool name_thread_block(const site *self, uint64_t scope, uint32_t number, js_referent *referent) {
    js_referent owner = type_referent(self, js_clr_numbered_type(self->naming, scope, number));
    if (owner.name)
        *referent = js_namer_keep(self->naming->namer, JS_REFERENT_HANDLE, "threadstaticsof(%s)", owner.name);
    return owner.name != NULL;
}

/* From .NET 9, the first few types' numbers are kept in the thread-local data itself. */
static void name_thread_data(const site *self) {
    name_handle(argument(self, 0), "thread-local data");
    const js_instruction *next = &self->code->instructions[self->call + 1];
    if (self->call + 1 < self->code->count && next->operand_count == 2 &&
        (next->traits & (JS_IS_ADD | JS_IS_ADDRESS_OF)))
        name_thread_block(self, JS_CLR_THREAD_STATICS, DIRECT_INDEX | (uint32_t)next->operands[1].value,
                          &self->code->referents[self->call + 1][1]);
}

static void name_thread_index(const site *self) {
    found index = argument(self, 0);
    uint64_t scope = strstr(self->helper, "NONGC") ? JS_CLR_THREAD_STATICS : JS_CLR_GC_THREAD_STATICS;
    uint32_t kind = strstr(self->helper, "OPTIMIZED2") ? DIRECT_INDEX : 0;
    if (!index.operand ||
        !name_thread_block(self, scope, kind | (uint32_t)index.operand->value, index.referent))
        return;
    for (size_t i = 0; i < self->code->count; i++)
        if (is_thread_lookup(callee_of(self->code, i)))
            name_inline_index(self->code, i, index.operand->value, *index.referent);
}

/* The epilog compares a slot with the cookie, and fails fast unless they are equal. */
static void name_cookie(const site *self) {
    const js_named_code *code = self->code;
    if (self->call < 2 || code->instructions[self->call - 1].flow != JS_FLOW_BRANCH)
        return;
    const js_instruction *compare = &code->instructions[self->call - 2];
    if (compare->operand_count != 2)
        return;
    bool is_in_memory = compare->operands[0].kind == JS_OPERAND_MEMORY; /* or else both are in registers */
    found cookie = operand_at(code, self->call - 2, is_in_memory);
    if (cookie.operand->kind == JS_OPERAND_REGISTER)
        cookie = constant_in(code, self->call - 2, js_decoder_register(code->decoder, cookie.operand->base));
    name_handle(cookie, "GS cookie");
    for (size_t i = 0; cookie.operand && i < self->call; i++) {
        const js_instruction *store = &code->instructions[i];
        const js_operand *source = &store->operands[1];
        if (!(store->traits & (JS_IS_MOVE | JS_IS_UPPER_HALF)) || source->kind != JS_OPERAND_IMMEDIATE ||
            source->value != cookie.operand->value)
            continue;
        if (is_in_memory
                ? store->operands[0].value == compare->operands[0].value || source->field_size == JS_CLR_WORD
                : !(store[1].traits & JS_IS_UPPER_HALF)) {
            name_handle(operand_at(code, i, 1), "GS cookie");
            return;
        }
    }
}

/* The only variable of the runtime's that code tests is the one that asks it to stop for a collection. */
static void name_trap_flag(const site *self) {
    const js_named_code *code = self->code;
    for (size_t i = 0; i < code->count; i++) {
        const js_instruction *compare = &code->instructions[i];
        if (compare->operand_count != 2)
            continue;
        /* Arm code first loads it. */
        unsigned operand = js_decoder_unit(code->decoder) > 1;
        const js_operand *written = js_instruction_target(compare);
        if (compare->operands[operand].kind != JS_OPERAND_MEMORY ||
            written != (operand ? compare->operands : NULL) ||
            (operand && compare->operands[0].size != sizeof(uint32_t)))
            continue;
        found flag = address_of(code, i, operand);
        if (flag.operand && js_coreclr_in_library(self->naming->clr, flag.operand->value))
            name_handle(flag, "TrapReturningThreads");
    }
}

static void name_profile_data(const site *self) {
    name_handle(argument(self, strstr(self->helper, "COUNT")    ? 0
                               : strstr(self->helper, "VTABLE") ? 2
                                                                : 1),
                "profile data");
}

static void name_class_lock(const site *self) {
    found lock = argument(self, 0);
    if (lock.operand && lock.referent->kind == JS_REFERENT_UNKNOWN)
        name_handle(lock, "the class's lock");
}

/* An inlined P/Invoke records its MethodDesc and then its return address. The first says what was asked for,
 * where the address that is called may have another symbol, or none. */
static void name_native_call(const site *self, size_t label) {
    const js_named_code *code = self->code;
    JS_AUTO_BUFFER name = {0};
    size_t call = label;
    while (call < code->count && code->instructions[call].flow == JS_FLOW_NEXT)
        call++;
    js_referent *callee =
        call < code->count && code->instructions[call].flow == JS_FLOW_CALL ? target_of(code, call) : NULL;
    for (size_t i = label;
         callee && i-- > 0 && label - i <= NEARBY && code->instructions[i].flow == JS_FLOW_NEXT;)
        if (code->instructions[i].operand_count == 2 && code->referents[i][1].kind == JS_REFERENT_HANDLE &&
            js_clr_name_import(self->naming, code->instructions[i].operands[1].value, &name) ==
                JS_REFERENT_NATIVE) {
            *callee = js_namer_keep(self->naming->namer, JS_REFERENT_NATIVE, "%s", js_buffer_text(&name));
            return;
        }
}

static void refine_call(site *self, const char *callee, unsigned *done) {
    static const struct {
        const char *part; /* of the helper's name; the first that fits counts */
        void (*refine)(const site *self);
        bool is_once; /* it covers the whole method */
    } idioms[] = {
        {"STRCNS", name_lazy_string, false},      {"RUNTIMEHANDLE_", name_lookup, false},
        {"_OPTIMIZED", name_thread_index, false}, {"SHARED_", name_class_number, false},
        {"FAIL_FAST", name_cookie, false},        {"STOP_FOR_GC", name_trap_flag, true},
        {"POLL_GC", name_trap_flag, true},        {"PROFILE", name_profile_data, false},
        {"MON_", name_class_lock, false},
    };
    if (is_thread_lookup(callee))
        name_thread_data(self);
    if (!js_text_starts_with(callee, JS_HELPER_PREFIX))
        return;
    self->helper = callee + strlen(JS_HELPER_PREFIX);
    for (size_t i = 0; i < JS_COUNT(idioms); i++)
        if (strstr(self->helper, idioms[i].part)) {
            if (!(*done >> i & 1))
                idioms[i].refine(self);
            *done |= (unsigned)idioms[i].is_once << i;
            return;
        }
}

static void refine_numbers(js_clr_naming *naming, const js_instruction *instruction,
                           js_referent referents[JS_OPERAND_LIMIT]) {
    for (unsigned n = 0; n < instruction->operand_count; n++) {
        int64_t value = instruction->operands[n].value;
        if ((value < SMALL && value > -SMALL) || instruction->operands[n].is_relative ||
            referents[n].kind != JS_REFERENT_NUMBER)
            continue;
        const char *seed = js_clr_seed_name(naming, value);
        if (seed)
            referents[n] = (js_referent){JS_REFERENT_FOLDED, seed};
    }
}

/* The earlier steps that build a constant stand for what the last does. */
static void spread_over_steps(const js_named_code *code) {
    for (size_t i = code->count; i-- > 0;) {
        const js_instruction *step = &code->instructions[i];
        if (!(step->traits & JS_IS_UPPER_HALF) || step->operands[1].kind != JS_OPERAND_IMMEDIATE)
            continue;
        size_t before = writer_of(code, i, js_decoder_register(code->decoder, step->operands[0].base));
        if (code->instructions[before].operands[1].value == step->operands[1].value)
            code->referents[before][1] = code->referents[i][1];
    }
}

void js_clr_refine(js_namer *namer, js_named_code *code) {
    if (!code->referents)
        return;
    site self = {.naming = namer->state, .code = code};
    unsigned done = 0;
    for (size_t i = 0; i < code->count; i++) {
        const char *callee = callee_of(code, i);
        self.call = i;
        if (callee)
            refine_call(&self, callee, &done);
        else if (code->instructions[i].operand_count == 2 && code->referents[i][1].kind == JS_REFERENT_LABEL)
            name_native_call(&self, i);
        refine_numbers(self.naming, &code->instructions[i], code->referents[i]);
    }
    spread_over_steps(code);
}
