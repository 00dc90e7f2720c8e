/* Compilers compute a switch's target in many ways, but each names the table, perhaps a base, and a limit in
 * the few instructions before the jump:
 *
 *     RyuJIT       32-bit offsets from a label
 *     GCC, Clang   32-bit offsets from the table, or addresses
 *     Mono         addresses
 *     Thumb        32-bit addresses
 *
 * Each reading is tried, and counts only if its entries lie in the function. */
#include "disasm/jump_table.h"

#include "disasm/built_address.h"

enum { WINDOW = 16, TABLE_LIMIT = 1 << 16, TABLE_COUNT_LIMIT = 4096, LOWEST_ADDRESS = 0x1000 };

typedef struct clues {
    uint64_t addresses[WINDOW]; /* nearest to the jump first */
    unsigned address_count;
    bool loads_offset;
    uint64_t count; /* that a comparison allows, or 0 */
} clues;

typedef struct reading {
    uint64_t table, base;
    unsigned entry_size;
} reading;

/* Fills the end of `window` with the jump and what precedes it, and gives the index of the first. */
static size_t look_back(const js_flow_walk *walk, const js_instruction *jump, js_instruction *window) {
    size_t first = WINDOW - 1;
    window[first] = *jump;
    for (uint32_t offset = jump->address - walk->start; first > 0 && offset > 0; first--) {
        do
            offset--;
        while (offset > 0 && (walk->marks.items[offset] & JS_MARK_INSIDE));
        if (!(walk->marks.items[offset] & JS_MARK_START) || !js_flow_decode(walk, offset, &window[first - 1]))
            break;
    }
    return first;
}

/* The limit that `compare` and `branch` put on the index. Whether the limit itself is included depends on the
 * condition, which every instruction set spells with the same few words. */
static uint64_t checked_count(const js_flow_walk *walk, const js_instruction *compare,
                              const js_instruction *branch) {
    static const char *const including[] = {"ja", "jbe", "b.hi", "b.ls", "bhi", "bls"};
    static const char *const excluding[] = {"jae", "jb", "b.hs", "b.lo", "bhs", "blo"};
    js_instruction_text text;
    uint32_t offset = branch->address - walk->start;
    if (compare->operand_count != 2 || compare->operands[1].kind != JS_OPERAND_IMMEDIATE ||
        (compare->operands[0].access & JS_OPERAND_WRITTEN) ||
        !js_format(walk->decoder, (js_bytes){walk->code.data + offset, branch->size}, 0, JS_SYNTAX_INTEL,
                   &text))
        return 0;
    text.text[text.mnemonic.end] = '\0';
    for (size_t i = 0; i < JS_COUNT(including); i++) {
        if (!strcmp(text.text, including[i]))
            return compare->operands[1].value + UINT64_C(1);
        if (!strcmp(text.text, excluding[i]))
            return compare->operands[1].value;
    }
    return 0;
}

/* One bit for each general register that the operand mentions. */
static uint64_t registers_of(const js_flow_walk *walk, const js_operand *operand) {
    uint64_t bits = UINT64_C(1) << js_decoder_register(walk->decoder, operand->base) |
                    UINT64_C(1) << js_decoder_register(walk->decoder, operand->index);
    return bits & ~(UINT64_C(1) << JS_REGISTER_LIMIT);
}

static void gather(const js_flow_walk *walk, const js_instruction *jump, clues *found) {
    js_instruction window[WINDOW];
    size_t first = look_back(walk, jump, window);
    bool in_block = true;
    uint64_t sources = registers_of(walk, js_instruction_target(jump)); /* what the target is computed from */
    for (size_t i = WINDOW; i-- > first;) {
        const js_instruction *instruction = &window[i];
        if (instruction->flow == JS_FLOW_BRANCH) {
            const js_instruction *compare = i > first ? instruction - 1 : NULL;
            if (compare && compare->operand_count && (registers_of(walk, compare->operands) & sources))
                found->count = checked_count(walk, compare, instruction);
            return;
        }
        in_block &= instruction->flow == JS_FLOW_NEXT || i == WINDOW - 1;
        if (!in_block || !instruction->operand_count)
            continue;
        const js_operand *source = &instruction->operands[instruction->operand_count - 1];
        if (registers_of(walk, instruction->operands) & sources)
            sources |= registers_of(walk, source);
        js_built_address built;
        if (js_built_address_at(walk->decoder, window, WINDOW, i, &built))
            found->addresses[found->address_count++] = built.address;
        else if (source->is_relative ? instruction->traits & JS_IS_ADDRESS_OF
                                     : source->value >= LOWEST_ADDRESS)
            found->addresses[found->address_count++] = source->value;
        found->loads_offset |= source->kind == JS_OPERAND_MEMORY && source->index && source->size == 4;
    }
}

static bool read_entry(const js_flow_walk *walk, reading way, uint64_t index, uint64_t *target) {
    js_peek peek = {.target = walk->target};
    uint64_t entry = js_peek_integer(&peek, way.table + index * way.entry_size, way.entry_size);
    *target = way.entry_size == 4 ? way.base + (int32_t)entry : entry;
    if (js_decoder_isa(walk->decoder) == JS_ISA_THUMB)
        *target = entry & ~UINT64_C(1);
    return !peek.failed;
}

const js_jump_table *js_jump_table_at(const js_flow_walk *walk, uint64_t address) {
    for (size_t i = 0; i < walk->tables.count; i++)
        if (walk->tables.items[i].address == address)
            return &walk->tables.items[i];
    return NULL;
}

static bool is_case(const js_flow_walk *walk, uint64_t target) {
    return js_flow_contains(walk, target) &&
           !(walk->marks.items[target - walk->start] & (JS_MARK_INSIDE | JS_MARK_DATA));
}

static bool take(js_flow_walk *walk, reading way, uint64_t checked) {
    js_jump_table table = {way.table, walk->table_targets.count, 0, way.entry_size};
    /* Without a limit, the table ends at the first entry that makes no sense. Zero is padding. */
    for (uint64_t target; table.count < (checked ? checked : TABLE_LIMIT); table.count++) {
        if (!read_entry(walk, way, table.count, &target) || !is_case(walk, target) ||
            (!checked && target == way.base))
            break;
        walk->failed |= !js_vector_push(&walk->table_targets, (uint32_t)(target - walk->start));
    }
    if (!table.count || walk->failed) {
        walk->table_targets.count = table.first;
        return false;
    }
    /* A native function's cold cases lie outside it. */
    walk->has_open_jump |= table.count < checked;
    for (uint32_t i = 0; i < table.count; i++)
        js_flow_enter(walk, walk->table_targets.items[table.first + i]);
    js_flow_mark_data(walk, way.table, (uint64_t)table.count * way.entry_size);
    walk->failed |= !js_vector_push(&walk->tables, table);
    return true;
}

bool js_find_jump_table(js_flow_walk *walk, const js_instruction *jump) {
    clues found = {0};
    gather(walk, jump, &found);
    if (walk->tables.count >= TABLE_COUNT_LIMIT || walk->table_targets.count > walk->code.size + TABLE_LIMIT)
        return false;
    uint64_t checked = found.count <= TABLE_LIMIT ? found.count : 0;
    uint64_t label = 0;
    for (unsigned i = 0; i < found.address_count; i++) {
        uint64_t address = found.addresses[i];
        if (js_flow_contains(walk, address) && address <= jump->address) {
            label = address;
            continue;
        }
        reading way = {address, label ? label : address, found.loads_offset ? 4 : 8};
        if (js_jump_table_at(walk, address) || take(walk, way, checked))
            return true;
    }
    return false;
}

static int compare_tables(const void *a, const void *b) {
    return JS_COMPARE(((const js_jump_table *)a)->address, ((const js_jump_table *)b)->address);
}

void js_separate_jump_tables(js_flow_walk *walk) {
    js_vector_sort(&walk->tables, compare_tables);
    for (size_t i = 1; i < walk->tables.count; i++) {
        js_jump_table *table = &walk->tables.items[i - 1];
        table->count = JS_MIN(table->count, (table[1].address - table->address) / table->entry_size);
    }
}
