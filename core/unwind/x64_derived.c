#include "unwind/x64_derived.h"

#include "isa/x64_zydis.h"

#include <gelf.h>

enum { WORD = 8, CODE_LIMIT = 2 << 20, HEIGHT_LIMIT = 1 << 24, UNKNOWN = INT32_MIN };

/* Heights are distances below the CFA. */
typedef struct frame_shape {
    int32_t sp, rbp;           /* the heights that they point to, or UNKNOWN */
    int32_t saved[JS_X64_RIP]; /* 0 while a register has the caller's value */
} frame_shape;

typedef struct derived_rules {
    uint64_t start;
    uint32_t size;
    const frame_shape *shapes;
    uint32_t *shape_at; /* for each byte of code; 0 where nothing leads */
} derived_rules;

typedef struct lead {
    uint32_t offset, shape;
} lead;

typedef JS_VECTOR(lead) leads;

typedef struct analysis {
    derived_rules *rules;
    const uint8_t *code;
    ZydisDecoder decoder;
    JS_VECTOR(frame_shape) shapes;
    /* A call may never return, so what follows one waits until the branches have claimed their targets. */
    leads certain, after_calls;
    uint8_t *marks; /* for each byte of code */
    bool failed;
} analysis;

enum { ENTRY_SHAPE = 1 };
enum { IS_ENTRY = 1, NEVER_RETURNS = 2 };

typedef struct call {
    uint64_t callee, next; /* `next` is past any padding */
} call;

static int32_t lowered(int32_t height, int64_t bytes) {
    return height == UNKNOWN || llabs(height + bytes) > HEIGHT_LIMIT ? UNKNOWN : (int32_t)(height + bytes);
}

static int32_t height_of(const frame_shape *shape, ZydisRegister name) {
    return name == ZYDIS_REGISTER_RSP ? shape->sp : name == ZYDIS_REGISTER_RBP ? shape->rbp : UNKNOWN;
}

static void push(frame_shape *shape, int number) {
    shape->sp = lowered(shape->sp, WORD);
    if (number >= 0 && (js_cpu_x64.preserved >> number & 1) && !shape->saved[number] && shape->sp != UNKNOWN)
        shape->saved[number] = shape->sp;
}

static void pop(frame_shape *shape, int number) {
    if (number >= 0 && shape->saved[number] == shape->sp)
        shape->saved[number] = 0;
    if (number == JS_X64_RBP)
        shape->rbp = UNKNOWN;
    shape->sp = lowered(shape->sp, -WORD);
}

/* Where the first operand points once the instruction has written it. */
static int32_t result_height(const frame_shape *shape, ZydisMnemonic mnemonic,
                             const ZydisDecodedOperand *operands) {
    const ZydisDecodedOperand *source = &operands[1];
    bool is_immediate = source->type == ZYDIS_OPERAND_TYPE_IMMEDIATE;
    if (mnemonic == ZYDIS_MNEMONIC_SUB && is_immediate)
        return lowered(height_of(shape, operands[0].reg.value), source->imm.value.s);
    if (mnemonic == ZYDIS_MNEMONIC_ADD && is_immediate)
        return lowered(height_of(shape, operands[0].reg.value), -source->imm.value.s);
    if (mnemonic == ZYDIS_MNEMONIC_LEA && source->mem.index == ZYDIS_REGISTER_NONE)
        return lowered(height_of(shape, source->mem.base), -source->mem.disp.value);
    if (mnemonic == ZYDIS_MNEMONIC_MOV && source->type == ZYDIS_OPERAND_TYPE_REGISTER)
        return height_of(shape, source->reg.value);
    return UNKNOWN;
}

static void execute(frame_shape *shape, ZydisMnemonic mnemonic, const ZydisDecodedOperand *operands) {
    int number = js_x64_operand_register(&operands[0]);
    bool is_written = operands[0].actions & ZYDIS_OPERAND_ACTION_MASK_WRITE;
    if (mnemonic == ZYDIS_MNEMONIC_PUSH) {
        push(shape, number);
    } else if (mnemonic == ZYDIS_MNEMONIC_POP) {
        pop(shape, number);
    } else if (mnemonic == ZYDIS_MNEMONIC_LEAVE) {
        shape->sp = shape->rbp;
        pop(shape, JS_X64_RBP);
    } else if (is_written && number == JS_X64_RSP) {
        shape->sp = result_height(shape, mnemonic, operands);
    } else if (is_written && number == JS_X64_RBP) {
        shape->rbp = result_height(shape, mnemonic, operands);
    }
}

static uint32_t shape_after(analysis *self, uint32_t before, ZydisMnemonic mnemonic,
                            const ZydisDecodedOperand *operands) {
    frame_shape shape = self->shapes.items[before];
    execute(&shape, mnemonic, operands);
    if (memcmp(&shape, &self->shapes.items[before], sizeof shape) == 0)
        return before;
    self->failed |= !js_vector_push(&self->shapes, shape);
    return self->shapes.count - 1;
}

static void add_lead(analysis *self, leads *queue, uint64_t offset, uint32_t shape) {
    if (offset < self->rules->size && !self->rules->shape_at[offset])
        self->failed |= !js_vector_push(queue, ((lead){offset, shape}));
}

static void add_entry(analysis *self, uint64_t offset) {
    if (offset < self->rules->size && !self->marks[offset]) {
        self->marks[offset] = IS_ENTRY;
        add_lead(self, &self->certain, offset, ENTRY_SHAPE);
    }
}

static void follow(analysis *self, lead at) {
    derived_rules *rules = self->rules;
    ZydisDecodedInstruction instruction;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
    while (at.offset < rules->size && !rules->shape_at[at.offset] &&
           (!self->marks[at.offset] || at.shape == ENTRY_SHAPE) &&
           ZYAN_SUCCESS(ZydisDecoderDecodeFull(&self->decoder, self->code + at.offset,
                                               rules->size - at.offset, &instruction, operands))) {
        for (unsigned i = 0; i < instruction.length; i++)
            rules->shape_at[at.offset++] = at.shape;
        ZydisInstructionCategory category = instruction.meta.category;
        if (category == ZYDIS_CATEGORY_CALL) {
            uint64_t callee = at.offset + instruction.raw.imm[0].value.s;
            if (callee >= rules->size || !(self->marks[callee] & NEVER_RETURNS))
                add_lead(self, &self->after_calls, at.offset, at.shape);
            return;
        }
        if (instruction.raw.imm[0].is_relative)
            add_lead(self, &self->certain, at.offset + instruction.raw.imm[0].value.s, at.shape);
        if (category == ZYDIS_CATEGORY_UNCOND_BR || category == ZYDIS_CATEGORY_RET ||
            instruction.mnemonic == ZYDIS_MNEMONIC_HLT || instruction.mnemonic == ZYDIS_MNEMONIC_UD2)
            return;
        if (instruction.operand_count)
            at.shape = shape_after(self, at.shape, instruction.mnemonic, operands);
    }
}

/* The entries are what the code calls or takes the address of, and what the module exports. */
static void find_entries(analysis *self, Dwfl_Module *module) {
    const derived_rules *rules = self->rules;
    JS_AUTO_FREE JS_VECTOR(call) calls = {0};
    ZydisDecodedInstruction instruction;
    for (uint64_t offset = 0; offset < rules->size;) {
        if (ZYAN_FAILED(ZydisDecoderDecodeInstruction(&self->decoder, NULL, self->code + offset,
                                                      rules->size - offset, &instruction))) {
            offset++;
            continue;
        }
        if (instruction.mnemonic == ZYDIS_MNEMONIC_NOP && calls.count &&
            calls.items[calls.count - 1].next == offset)
            calls.items[calls.count - 1].next += instruction.length;
        offset += instruction.length;
        if (instruction.mnemonic == ZYDIS_MNEMONIC_CALL && instruction.raw.imm[0].is_relative)
            self->failed |=
                !js_vector_push(&calls, ((call){offset + instruction.raw.imm[0].value.s, offset}));
        else if (instruction.mnemonic == ZYDIS_MNEMONIC_LEA &&
                 (instruction.attributes & ZYDIS_ATTRIB_IS_RELATIVE))
            add_entry(self, offset + instruction.raw.disp.value);
    }
    GElf_Sym symbol;
    GElf_Addr address;
    for (int i = 0, count = dwfl_module_getsymtab(module); i < count; i++)
        if (dwfl_module_getsym_info(module, i, &symbol, &address, NULL, NULL, NULL) &&
            GELF_ST_TYPE(symbol.st_info) == STT_FUNC && GELF_ST_BIND(symbol.st_info) != STB_LOCAL)
            add_entry(self, address - rules->start);
    for (size_t i = 0; i < calls.count; i++)
        add_entry(self, calls.items[i].callee);
    /* A compiler ends a function with a call only if that never returns. */
    for (size_t i = 0; i < calls.count; i++)
        if (self->marks[calls.items[i].next] && calls.items[i].callee < rules->size)
            self->marks[calls.items[i].callee] |= NEVER_RETURNS;
}

static void follow_all(analysis *self) {
    for (size_t resumed = 0; !self->failed;) {
        if (self->certain.count)
            follow(self, self->certain.items[--self->certain.count]);
        else if (resumed < self->after_calls.count)
            follow(self, self->after_calls.items[resumed++]);
        else
            break;
    }
}

static bool find_code(js_target *target, const js_module *module, derived_rules *rules) {
    uint64_t bias;
    Elf *elf = js_module_elf(target, module, &bias, NULL);
    GElf_Phdr segment;
    for (int i = 0; elf && gelf_getphdr(elf, i, &segment); i++)
        if (segment.p_type == PT_LOAD && (segment.p_flags & PF_X) && segment.p_filesz <= CODE_LIMIT) {
            *rules = (derived_rules){.start = segment.p_vaddr + bias, .size = segment.p_filesz};
            return true;
        }
    return false;
}

static bool analyse(js_target *target, const js_module *module, js_arena *arena, derived_rules *rules) {
    JS_AUTO_FREE uint8_t *code = find_code(target, module, rules) ? malloc(rules->size + 1) : NULL;
    JS_AUTO_FREE uint8_t *marks = calloc(rules->size + 1, 1);
    if (!code || !marks || !js_target_read(target, rules->start, code, rules->size, NULL) ||
        !(rules->shape_at = js_arena_alloc(arena, rules->size, sizeof *rules->shape_at)))
        return false;
    analysis self = {.rules = rules, .code = code, .marks = marks};
    ZydisDecoderInit(&self.decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    while (!self.failed && self.shapes.count <= ENTRY_SHAPE)
        self.failed = !js_vector_push(&self.shapes, ((frame_shape){.sp = WORD, .rbp = UNKNOWN}));
    if (!self.failed)
        find_entries(&self, js_module_dwfl(target, module, NULL));
    follow_all(&self);
    rules->shapes = js_arena_copy(arena, self.shapes.items, self.shapes.count, sizeof *rules->shapes);
    free(self.shapes.items);
    free(self.certain.items);
    free(self.after_calls.items);
    return rules->shapes && !self.failed;
}

static const derived_rules *rules_of(js_target *target, const js_module *module) {
    js_module_memo *memo = js_module_memo_of(module);
    if (!memo->derived_rules) {
        derived_rules *rules = js_arena_alloc(&memo->arena, 1, sizeof *rules);
        if (rules && !analyse(target, module, &memo->arena, rules))
            rules->size = 0;
        memo->derived_rules = rules;
    }
    return memo->derived_rules;
}

bool js_x64_derive_rule(js_target *target, const js_module *module, uint64_t address, js_rule *rule) {
    const derived_rules *rules = rules_of(target, module);
    if (!rules || address - rules->start >= rules->size || !rules->shape_at[address - rules->start])
        return false;
    const frame_shape *shape = &rules->shapes[rules->shape_at[address - rules->start]];
    *rule = js_rule_at_entry(&js_cpu_x64);
    rule->cfa =
        shape->sp != UNKNOWN ? js_cfa_from(JS_X64_RSP, shape->sp) : js_cfa_from(JS_X64_RBP, shape->rbp);
    for (unsigned number = 0; number < JS_COUNT(shape->saved); number++)
        if (shape->saved[number])
            js_rule_save(rule, js_saved_at_cfa(number, -shape->saved[number]));
    /* Only a new thread, on a stack of its own, pops more than it pushed. */
    if (shape->sp != UNKNOWN && shape->sp < WORD)
        js_rule_save(rule, (js_place){.number = JS_X64_RIP});
    return rule->cfa.offset != UNKNOWN;
}
