#include "runtime/mono/idioms.h"

#include "runtime/mono/assemblies.h"
#include "runtime/mono/cpu.h"
#include "runtime/mono/heap.h"
#include "runtime/mono/parts.h"
#include "support/text.h"

/* How many instructions apart the parts of an idiom may be. */
enum { REACH = 8 };

typedef struct site {
    js_namer *namer;
    js_mono *mono;
    js_named_code *code;
    size_t index;
} site;

/* An instruction's source: its last operand, and what that stands for. */
typedef struct source {
    const js_instruction *instruction;
    const js_operand *operand;
    js_referent *referent;
} source;

/* On arm64 a constant takes several instructions. In an idiom, the last stands for them all. */
static bool is_continued(const js_named_code *code, size_t index) {
    const js_instruction *next = index < code->count - 1 ? &code->instructions[index + 1] : NULL;
    return next && (next->traits & (JS_IS_UPPER_HALF | JS_IS_ADDRESS_OF)) == JS_IS_UPPER_HALF &&
           next[-1].operand_count == 2 && next[-1].operands[1].value == next->operands[1].value;
}

/* All NULL outside the method, or for an instruction without operands. */
static source source_at(const site *self, ptrdiff_t distance) {
    size_t index = self->index;
    for (int step = distance < 0 ? -1 : 1; distance && index < self->code->count;) {
        index += step;
        distance -= is_continued(self->code, index) ? 0 : step;
    }
    if (index >= self->code->count || !self->code->instructions[index].operand_count)
        return (source){0};
    const js_instruction *instruction = &self->code->instructions[index];
    unsigned last = instruction->operand_count - 1;
    return (source){instruction, &instruction->operands[last], &self->code->referents[index][last]};
}

/* The constant that an argument of the call at this site is loaded with. */
static source argument(const site *self, unsigned position) {
    unsigned wanted = self->mono->cpu->arguments[position];
    for (ptrdiff_t distance = -1; distance >= -REACH; distance--) {
        source load = source_at(self, distance);
        if (load.instruction && load.instruction->flow != JS_FLOW_NEXT)
            break;
        const js_operand *target = load.instruction ? js_instruction_target(load.instruction) : NULL;
        if (target && target->kind == JS_OPERAND_REGISTER &&
            js_decoder_register(self->code->decoder, target->base) == wanted)
            return (load.instruction->traits & (JS_IS_MOVE | JS_IS_UPPER_HALF)) &&
                           load.operand->kind == JS_OPERAND_IMMEDIATE
                       ? load
                       : (source){0};
    }
    return (source){0};
}

/* A literal on a path that throws is loaded by its offset in a heap, which any edit may shift. */
static void name_literal(const site *self, uint64_t image, source offset) {
    js_assembly *assembly = offset.instruction ? js_mono_assembly(self->mono, image, NULL) : NULL;
    if (!assembly)
        return;
    js_bytes units =
        js_metadata_user_string(&assembly->metadata, js_token(JS_TABLE_USER_STRING, offset.operand->value));
    JS_AUTO_BUFFER text = {0};
    js_referent_quote(&text, units.data, units.size / sizeof(uint16_t));
    if (js_metadata_check(&assembly->metadata, NULL))
        *offset.referent = js_namer_keep(self->namer, JS_REFERENT_STRING, "%s", js_buffer_text(&text));
}

static void name_handle(source unnamed, const char *name) {
    if (unnamed.instruction && unnamed.referent->kind == JS_REFERENT_UNKNOWN)
        *unnamed.referent = (js_referent){JS_REFERENT_HANDLE, name};
}

static void refine_call(const site *self) {
    source callee = source_at(self, 0);
    if (callee.operand->kind == JS_OPERAND_REGISTER)
        callee = source_at(self, -1);
    const char *name = callee.instruction ? callee.referent->name : NULL;
    if (!name)
        return;
    if (strstr(name, "helper_ldstr(")) {
        source image = argument(self, 0);
        if (image.instruction)
            name_literal(self, image.operand->value, argument(self, 1));
    } else if (strstr(name, "_with_cache(")) {
        name_handle(argument(self, 2), "cast cache");
    }
}

static bool pairs_memory_with_one(source other, unsigned size) {
    return other.instruction && other.instruction->operands[0].kind == JS_OPERAND_MEMORY &&
           other.instruction->operands[0].size == size && other.operand->kind == JS_OPERAND_IMMEDIATE &&
           other.operand->value == 1;
}

/* The initial value of an array is read from the assembly. */
static bool name_initial_data(const site *self, source unnamed) {
    uint64_t image = js_mono_image_of_method(self->mono, js_mono_method_handle(self->code->method));
    js_assembly *assembly = js_mono_assembly(self->mono, image, NULL);
    uint32_t rva = assembly ? js_assembly_rva(assembly, unnamed.operand->value) : 0;
    JS_AUTO_BUFFER name = {0};
    if (!rva || !js_assembly_name_data(assembly, rva, &name))
        return false;
    *unnamed.referent = js_namer_keep(self->namer, JS_REFERENT_STATIC, "%s", js_buffer_text(&name));
    return true;
}

/* A new delegate is given its method, and next the place where that method's code will be noted. */
static bool follows_method_handle(const site *self) {
    for (ptrdiff_t distance = -2; distance < 0; distance++) {
        source handle = source_at(self, distance);
        if (handle.instruction && handle.referent->kind == JS_REFERENT_HANDLE &&
            js_text_starts_with(handle.referent->name, "methodof("))
            return true;
    }
    return false;
}

/* An older write barrier shifts an address by the nursery's size, and compares what is left. */
static bool is_nursery_number(const site *self, source number) {
    source shift = source_at(self, -1);
    uint64_t start;
    unsigned bits;
    return number.operand->kind == JS_OPERAND_IMMEDIATE && shift.instruction &&
           shift.operand->kind == JS_OPERAND_IMMEDIATE && js_mono_nursery(self->mono, &start, &bits) &&
           shift.operand->value == bits && (uint64_t)number.operand->value == start >> bits;
}

/* The write barrier adds the table's address to the number of a card, and sets that byte to one. */
static bool is_card_table(const site *self, source table) {
    if (table.operand->is_relative)
        return (table.instruction->traits & JS_IS_ADD) &&
               pairs_memory_with_one(source_at(self, 1), sizeof(uint8_t));
    if (!(table.instruction->traits & JS_IS_UPPER_HALF) || table.referent->kind != JS_REFERENT_UNKNOWN)
        return false;
    source sum = source_at(self, 1), one = source_at(self, 2), mark = source_at(self, 3);
    return mark.instruction && mark.operand->kind == JS_OPERAND_MEMORY && one.instruction &&
           one.operand->kind == JS_OPERAND_IMMEDIATE && one.operand->value == 1 && sum.instruction &&
           (sum.instruction->traits & JS_IS_ADD) && sum.operand->base == table.instruction->operands[0].base;
}

static void refine_unnamed(const site *self, source unnamed) {
    const js_module *module = js_module_at(self->mono->target, unnamed.operand->value);
    if (module == self->mono->module && pairs_memory_with_one(source_at(self, 1), sizeof(uint32_t)))
        *unnamed.referent = (js_referent){JS_REFERENT_NATIVE, "mono_polling_required"};
    else if (module == self->mono->module)
        *unnamed.referent =
            js_namer_keep(self->namer, JS_REFERENT_HELPER, "%s+0x%" PRIx64, self->namer->runtime->description,
                          unnamed.operand->value - module->start);
    else if (!name_initial_data(self, unnamed) && unnamed.operand->kind == JS_OPERAND_IMMEDIATE &&
             follows_method_handle(self))
        name_handle(unnamed, "code slot");
}

void js_mono_refine(js_namer *namer, js_named_code *code) {
    for (site self = {namer, namer->runtime->state, code, 0}; self.index < code->count; self.index++) {
        source here = source_at(&self, 0);
        if (!here.instruction || is_continued(code, self.index))
            continue;
        if (is_nursery_number(&self, here))
            *here.referent = (js_referent){JS_REFERENT_HANDLE, "nursery"};
        else if (here.referent->kind == JS_REFERENT_UNKNOWN)
            refine_unnamed(&self, here);
        else if (here.instruction->flow == JS_FLOW_CALL)
            refine_call(&self);
        if (is_card_table(&self, here))
            *here.referent = (js_referent){JS_REFERENT_HANDLE, "card table"};
    }
    for (size_t index = code->count; index-- > 0;)
        if (is_continued(code, index))
            code->referents[index][1] = code->referents[index + 1][1];
}
