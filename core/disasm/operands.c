#include "disasm/operands.h"

#include "disasm/built_address.h"
#include "disasm/jump_table.h"
#include "disasm/literal.h"

/* Linux maps nothing below the first, nor a program's memory above the second. */
#define LOWEST_ADDRESS INT64_C(0x10000)
#define HIGHEST_ADDRESS (INT64_C(1) << 48)

static const js_referent number = {JS_REFERENT_NUMBER, NULL};

void js_resolver_deinit(js_resolver *resolver) {
    free(resolver->referents.items);
    free(resolver->references.items);
}

static bool is_transfer(const js_instruction *instruction) {
    return instruction->flow != JS_FLOW_NEXT;
}

static bool is_read_only(js_target *target, uint64_t address) {
    const js_mapping *mapping = js_target_mapping_at(target, address);
    return mapping && *mapping->path && (mapping->flags & JS_MAP_READ) && !(mapping->flags & JS_MAP_WRITE);
}

static const js_referent_ops *ops_of(const js_resolver *resolver) {
    return resolver->method ? resolver->method->runtime->ops->referents : NULL;
}

static bool is_own_data(const js_resolver *resolver, uint64_t address) {
    const js_referent_ops *ops = ops_of(resolver);
    return js_flow_contains(resolver->walk, address) ||
           (ops && ops->owns_data && ops->owns_data(resolver->namer, resolver->method, address));
}

static js_referent name_memory(js_resolver *resolver, const js_instruction *instruction, unsigned size,
                               uint64_t address) {
    js_namer *namer = resolver->namer;
    if (is_own_data(resolver, address))
        return js_literal_number(namer, instruction, address, size);
    js_referent named =
        js_namer_name(namer, is_transfer(instruction) ? JS_USE_CALL_CELL : JS_USE_MEMORY, address);
    /* A compiler's pool of constants has no symbols. */
    bool is_numeric = size > sizeof(uint64_t) || (instruction->traits & (JS_IS_SINGLE | JS_IS_DOUBLE));
    if (named.kind == JS_REFERENT_UNKNOWN && is_numeric && is_read_only(namer->target, address))
        return js_literal_number(namer, instruction, address, size);
    return named;
}

/* How the next instruction uses the register that this one loads with an address. */
static js_use use_after(const js_resolver *resolver, size_t index) {
    const js_instruction *load = &resolver->walk->instructions.items[index];
    if (index + 1 == resolver->walk->instructions.count || load->operands[0].kind != JS_OPERAND_REGISTER)
        return JS_USE_VALUE;
    const js_decoder *decoder = resolver->walk->decoder;
    const js_operand *target =
        load[1].flow == JS_FLOW_CALL || load[1].flow == JS_FLOW_JUMP ? js_instruction_target(load + 1) : NULL;
    if (!target || !target->base || target->index || target->value ||
        js_decoder_register(decoder, target->base) != js_decoder_register(decoder, load->operands[0].base))
        return JS_USE_VALUE;
    return target->kind == JS_OPERAND_MEMORY ? JS_USE_CALL_CELL : JS_USE_CALL;
}

static js_referent name_value(js_resolver *resolver, size_t index, uint64_t address) {
    const js_flow_walk *walk = resolver->walk;
    if (js_jump_table_at(walk, address))
        return (js_referent){JS_REFERENT_TABLE, NULL};
    if (js_flow_contains(walk, address)) {
        bool is_code = walk->marks.items[address - walk->start] & JS_MARK_START;
        return (js_referent){is_code ? JS_REFERENT_LABEL : JS_REFERENT_UNKNOWN, NULL};
    }
    js_referent named = js_namer_name(resolver->namer, use_after(resolver, index), address);
    /* Where all of a switch's cases lead to one place, Mono drops the jump but still loads from the table. */
    uint64_t entry;
    if (named.kind == JS_REFERENT_UNKNOWN && resolver->method &&
        js_target_read_u64(walk->target, address, &entry, NULL) && js_flow_contains(walk, entry))
        return (js_referent){JS_REFERENT_HANDLE, "unused jump table"};
    if (named.kind == JS_REFERENT_UNKNOWN && !resolver->method &&
        is_read_only(resolver->namer->target, address)) {
        js_referent text = js_literal_text(resolver->namer, address);
        return text.name ? text : named;
    }
    return named;
}

static bool could_be_address(const js_resolver *resolver, int64_t value) {
    const js_referent_ops *ops = ops_of(resolver);
    return value >= LOWEST_ADDRESS && value < HIGHEST_ADDRESS && !(ops && ops->is_position_independent);
}

static js_referent name_operand(js_resolver *resolver, size_t index, const js_operand *operand) {
    const js_instruction *instruction = &resolver->walk->instructions.items[index];
    uint64_t address = operand->value;
    if (!operand->is_relative) {
        if (!could_be_address(resolver, operand->value) || operand->modifiers)
            return number;
        if (operand->kind == JS_OPERAND_MEMORY && !operand->base && !operand->index &&
            !(instruction->traits & JS_IS_ADDRESS_OF))
            return name_memory(resolver, instruction, operand->size, address);
        /* Arithmetic is done with numbers: addresses are moved, compared, pushed and indexed. */
        const js_operand *written = js_instruction_target(instruction);
        bool is_arithmetic =
            operand->kind == JS_OPERAND_IMMEDIATE && written && !(instruction->traits & JS_IS_MOVE);
        bool is_number = operand->kind == JS_OPERAND_FLOAT || operand->kind == JS_OPERAND_OTHER;
        return is_arithmetic || is_number ? number : name_value(resolver, index, address);
    }
    if (instruction->traits & JS_IS_ADDRESS_OF) {
        js_referent named = name_value(resolver, index, address);
        return named.kind == JS_REFERENT_NUMBER ? (js_referent){JS_REFERENT_UNKNOWN, NULL} : named;
    }
    if (operand->kind == JS_OPERAND_MEMORY)
        return name_memory(resolver, instruction, operand->size, address);
    bool is_recursion = instruction->flow == JS_FLOW_CALL && address == resolver->walk->start;
    if (js_flow_contains(resolver->walk, address) && !is_recursion)
        return number;
    return js_namer_name(resolver->namer, JS_USE_CALL, address);
}

static void name_built_addresses(js_resolver *resolver) {
    const js_flow_walk *walk = resolver->walk;
    js_instruction *instructions = walk->instructions.items;
    /* Thumb code comes only from images, which add the pc to all their addresses. */
    bool is_movable = js_decoder_isa(walk->decoder) == JS_ISA_THUMB;
    for (size_t i = 0; i < walk->instructions.count; i++) {
        js_built_address built;
        if (!js_built_address_at(walk->decoder, instructions, walk->instructions.count, i, &built))
            continue;
        size_t last = built.steps[built.step_count - 1];
        const js_operand *use = &instructions[last].operands[instructions[last].operand_count - 1];
        js_referent named = number;
        if (use->kind == JS_OPERAND_MEMORY)
            named = name_memory(resolver, &instructions[last], use->size, built.address);
        else if (built.is_relative || (could_be_address(resolver, built.address) && !is_movable))
            named = name_value(resolver, last, built.address);
        if (named.kind == JS_REFERENT_NUMBER && built.is_relative)
            named.kind = JS_REFERENT_UNKNOWN;
        /* From here on, each part stands for the whole. */
        for (unsigned step = 0; step < built.step_count; step++) {
            js_instruction *part = &instructions[built.steps[step]];
            resolver->referents.items[built.steps[step]][part->operand_count - 1] = named;
            part->operands[part->operand_count - 1].value = (int64_t)built.address;
        }
    }
}

static bool add_targets(const js_flow_walk *walk, uint64_t address, js_arena *arena,
                        js_reference *reference) {
    uint32_t label = address - walk->start;
    const js_jump_table *table =
        reference->kind == JS_REFERENT_TABLE ? js_jump_table_at(walk, address) : NULL;
    reference->target_count = table ? table->count : 1;
    reference->targets = js_arena_copy(arena, table ? walk->table_targets.items + table->first : &label,
                                       reference->target_count, sizeof label);
    return reference->targets != NULL;
}

static bool add_references(js_resolver *resolver, size_t index, js_arena *arena) {
    const js_instruction *instruction = &resolver->walk->instructions.items[index];
    size_t first = resolver->references.count;
    for (unsigned i = 0; i < instruction->operand_count; i++) {
        js_referent referent = resolver->referents.items[index][i];
        if (referent.kind == JS_REFERENT_NUMBER)
            continue;
        js_reference reference = {.offset = instruction->address - resolver->walk->start,
                                  .place = js_operand_place(&instruction->operands[i]),
                                  .kind = referent.kind,
                                  .name = referent.name};
        bool has_targets = referent.kind == JS_REFERENT_LABEL || referent.kind == JS_REFERENT_TABLE;
        if ((has_targets &&
             !add_targets(resolver->walk, instruction->operands[i].value, arena, &reference)) ||
            !js_vector_push(&resolver->references, reference))
            return false;
        js_reference *added = resolver->references.items + first;
        if (resolver->references.count == first + 2 && added[0].place > reference.place) {
            added[1] = added[0];
            added[0] = reference;
        }
    }
    return true;
}

bool js_resolve_operands(js_resolver *resolver, js_method *method, js_arena *arena, js_body *body,
                         js_error *error) {
    const js_flow_walk *walk = resolver->walk;
    size_t count = walk->instructions.count;
    if (!js_vector_reserve(&resolver->referents, count))
        return js_fail_memory(error);
    resolver->method = method;
    resolver->references.count = 0;
    for (size_t i = 0; i < count; i++) {
        const js_instruction *instruction = &walk->instructions.items[i];
        for (unsigned n = 0; n < instruction->operand_count; n++) {
            const js_operand *operand = &instruction->operands[n];
            bool is_plain = !operand->is_relative && operand->value < LOWEST_ADDRESS;
            resolver->referents.items[i][n] = is_plain ? number : name_operand(resolver, i, operand);
        }
    }
    if (js_decoder_unit(walk->decoder) > 1)
        name_built_addresses(resolver);

    const js_referent_ops *ops = ops_of(resolver);
    if (ops && ops->refine)
        ops->refine(resolver->namer, &(js_named_code){method, walk->decoder, walk->instructions.items,
                                                      resolver->referents.items, count});
    for (size_t i = 0; i < count; i++)
        if (!add_references(resolver, i, arena))
            return js_fail_memory(error);
    body->reference_count = resolver->references.count;
    body->references = js_arena_copy_vector(arena, &resolver->references);
    return (body->references && !resolver->namer->failed) || js_fail_memory(error);
}
