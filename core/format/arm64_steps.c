#include "format/arm64_steps.h"

#include "isa/arm64_encoding.h"
#include "support/vector.h"

enum { WORD = 8, PAIR = 16 };
enum {
    ALLOCATE_LARGE = 0xe0,
    SET_FP,
    ADD_FP,
    NOP,
    END,
    END_OF_OWN,
    SAVE_NEXT,
    SAVE_ANY,
    SIGN_LINK = 0xfc,
};

typedef enum saved_kind { SINGLE, NEIGHBOURS, WITH_LINK, OTHER_KIND } saved_kind;

static js_arm64_step save(saved_kind kind, unsigned first, uint32_t offset, bool allocates) {
    unsigned second = kind == NEIGHBOURS ? first + 1 : kind == WITH_LINK ? JS_ARM64_LR : 0;
    return (js_arm64_step){.loaded = {kind == OTHER_KIND ? 0 : first, second},
                           .is_save = true,
                           .offset = allocates ? 0 : offset,
                           .released = allocates ? offset : 0};
}

/* The codes that hold a register and a count of words, in their lowest bits. One that allocates stores its
 * count less one. */
static const struct {
    uint16_t mask, pattern;
    uint8_t register_bits, register_stride, offset_bits, kind;
    bool allocates;
} saves[] = {
    {0xfc00, 0xc800, 4, 1, 6, NEIGHBOURS, false}, {0xfc00, 0xcc00, 4, 1, 6, NEIGHBOURS, true},
    {0xfc00, 0xd000, 4, 1, 6, SINGLE, false},     {0xfe00, 0xd400, 4, 1, 5, SINGLE, true},
    {0xfe00, 0xd600, 3, 2, 6, WITH_LINK, false},  {0xfe00, 0xd800, 3, 1, 6, OTHER_KIND, false},
    {0xfe00, 0xda00, 3, 1, 6, OTHER_KIND, true},  {0xfe00, 0xdc00, 3, 1, 6, OTHER_KIND, false},
    {0xff00, 0xde00, 3, 1, 5, OTHER_KIND, true},
};

static uint32_t read_big_endian(js_cursor *codes, uint32_t value, unsigned more_bytes) {
    while (more_bytes--)
        value = value << 8 | js_cursor_u8(codes);
    return value;
}

static bool decode_two_bytes(uint32_t code, js_arm64_step *step) {
    if ((code & 0xf800) == 0xc000) {
        step->released = js_arm64_field(code, 0, 11) * PAIR;
        return true;
    }
    for (size_t i = 0; i < JS_COUNT(saves); i++) {
        if ((code & saves[i].mask) != saves[i].pattern)
            continue;
        unsigned index = js_arm64_field(code, saves[i].offset_bits, saves[i].register_bits);
        uint32_t words = js_arm64_field(code, 0, saves[i].offset_bits) + saves[i].allocates;
        *step = save(saves[i].kind, JS_ARM64_X19 + index * saves[i].register_stride, words * WORD,
                     saves[i].allocates);
        return true;
    }
    return false;
}

static bool decode_any_register(uint32_t operands, js_arm64_step *step) {
    enum { GENERAL, VECTOR = 2 };
    unsigned bank = js_arm64_field(operands, 6, 2), number = js_arm64_field(operands, 8, 5);
    bool allocates = js_arm64_field(operands, 13, 1), is_pair = js_arm64_field(operands, 14, 1);
    uint32_t unit = allocates || is_pair || bank == VECTOR ? PAIR : WORD;
    saved_kind kind = bank != GENERAL ? OTHER_KIND : is_pair ? NEIGHBOURS : SINGLE;
    *step = save(kind, number, (js_arm64_field(operands, 0, 6) + allocates) * unit, allocates);
    return bank <= VECTOR;
}

static bool decode(uint8_t first, js_cursor *codes, js_arm64_step *step) {
    *step = (js_arm64_step){0};
    if (first < 0x20)
        step->released = first * PAIR;
    else if (first < 0x40)
        *step = save(NEIGHBOURS, JS_ARM64_X19, js_arm64_field(first, 0, 5) * WORD, true);
    else if (first < 0xc0)
        *step = save(NEIGHBOURS, JS_ARM64_FP, (js_arm64_field(first, 0, 6) + (first >= 0x80)) * WORD,
                     first >= 0x80);
    else if (first < ALLOCATE_LARGE)
        return decode_two_bytes(read_big_endian(codes, first, 1), step);
    else if (first == ALLOCATE_LARGE)
        step->released = read_big_endian(codes, 0, 3) * PAIR;
    else if (first == SET_FP || first == ADD_FP)
        *step =
            (js_arm64_step){.is_from_fp = true, .offset = first == ADD_FP ? js_cursor_u8(codes) * WORD : 0};
    else if (first == SAVE_ANY)
        return decode_any_register(read_big_endian(codes, 0, 2), step);
    else
        return first == NOP || first == SAVE_NEXT || first == SIGN_LINK;
    return true;
}

/* The pair after the one that the prolog saved just before. .NET goes on from x28 to fp and lr. */
static js_arm64_step next_pair(js_arm64_step before) {
    bool is_general = before.loaded[1] && before.loaded[1] + 2 <= JS_ARM64_LR;
    return save(is_general ? NEIGHBOURS : OTHER_KIND, before.loaded[1] + 1, before.offset + PAIR, false);
}

bool js_arm64_steps_read(js_bytes bytes, size_t index, js_arm64_steps *steps, js_error *error) {
    js_cursor codes = js_cursor_at(bytes, index);
    uint64_t nexts = 0;
    steps->count = 0;
    steps->own_count = SIZE_MAX;
    for (uint8_t first; (first = js_cursor_u8(&codes)) != END;) {
        if (!js_cursor_check(&codes, "an unwind record", error))
            return false;
        if (first == END_OF_OWN) {
            steps->own_count = JS_MIN(steps->own_count, steps->count);
            continue;
        }
        if (steps->count == JS_ARM64_STEP_LIMIT)
            return js_fail(error, JS_LIMIT, "a prolog or epilog has over %d instructions",
                           JS_ARM64_STEP_LIMIT);
        nexts |= (uint64_t)(first == SAVE_NEXT) << steps->count;
        js_arm64_step *step = &steps->items[steps->count++];
        if (!decode(first, &codes, step))
            return js_fail(error, JS_UNSUPPORTED, "unwind code %#x is not known", first);
        if (JS_MAX(step->loaded[0], step->loaded[1]) > JS_ARM64_LR)
            return js_fail(error, JS_CORRUPT, "unwind code %#x names a register that does not exist", first);
    }
    steps->own_count = JS_MIN(steps->own_count, steps->count);
    for (size_t i = steps->count; i--;) {
        if (!(nexts >> i & 1))
            continue;
        if (i + 1 == steps->count)
            return js_fail(error, JS_CORRUPT, "an unwind record saves the next pair before any first");
        steps->items[i] = next_pair(steps->items[i + 1]);
    }
    return true;
}

/* The standard prolog, in the order in which it runs. */
typedef struct packed_prolog {
    js_arm64_step items[JS_ARM64_STEP_LIMIT];
    uint64_t not_in_epilog;
    size_t count;
    uint32_t saves_size, saved; /* the room for registers, which the first save allocates; the part used */
} packed_prolog;

static void add_save(packed_prolog *prolog, saved_kind kind, unsigned first, uint32_t size) {
    bool allocates = prolog->saved == 0;
    prolog->items[prolog->count++] =
        save(kind, first, allocates ? prolog->saves_size : prolog->saved, allocates);
    prolog->saved += size;
}

static void add_allocation(packed_prolog *prolog, uint32_t size) {
    enum { LARGEST = 4080 };
    if (size > LARGEST)
        prolog->items[prolog->count++] = (js_arm64_step){.released = LARGEST};
    if (size)
        prolog->items[prolog->count++] = (js_arm64_step){.released = size > LARGEST ? size - LARGEST : size};
}

static void add_general_saves(packed_prolog *prolog, unsigned count, bool saves_link) {
    for (unsigned i = 0; i + 1 < count; i += 2)
        add_save(prolog, NEIGHBOURS, JS_ARM64_X19 + i, PAIR);
    unsigned last = JS_ARM64_X19 + count - 1;
    if (count == 1 && saves_link) { /* no code stands for this pair with an allocation */
        add_allocation(prolog, prolog->saves_size);
        prolog->items[prolog->count++] = save(WITH_LINK, last, 0, false);
        prolog->saved = PAIR;
    } else if (count % 2) {
        add_save(prolog, saves_link ? WITH_LINK : SINGLE, last, saves_link ? PAIR : WORD);
    } else if (saves_link) {
        add_save(prolog, SINGLE, JS_ARM64_LR, WORD);
    }
}

static void add_frame_record(packed_prolog *prolog, uint32_t locals_size) {
    enum { LARGEST_AT_ONCE = 512 };
    bool is_at_once = locals_size <= LARGEST_AT_ONCE;
    add_allocation(prolog, is_at_once ? 0 : locals_size);
    prolog->items[prolog->count++] = save(NEIGHBOURS, JS_ARM64_FP, is_at_once ? locals_size : 0, is_at_once);
    prolog->not_in_epilog |= UINT64_C(1) << prolog->count;
    prolog->items[prolog->count++] = (js_arm64_step){.is_from_fp = true};
}

bool js_arm64_steps_unpack(uint32_t entry, js_arm64_steps *prolog, js_arm64_steps *epilog, js_error *error) {
    enum { SAVES_LINK = 1, SIGNS_LINK = 2, HOMED_PAIRS = 4, MOST_GENERAL = 10 };
    unsigned floats = js_arm64_field(entry, 13, 3), generals = js_arm64_field(entry, 16, 4);
    unsigned homed = js_arm64_field(entry, 20, 1) * HOMED_PAIRS, chaining = js_arm64_field(entry, 21, 2);
    uint32_t frame_size = js_arm64_field(entry, 23, 9) * PAIR;
    floats += floats != 0;
    uint32_t words = generals + (chaining == SAVES_LINK) + floats;
    packed_prolog made = {.count = chaining == SIGNS_LINK, .saves_size = ((words + 1) / 2 + homed) * PAIR};
    if (generals > MOST_GENERAL || frame_size < made.saves_size + (chaining >= SIGNS_LINK ? PAIR : 0))
        return js_fail(error, JS_CORRUPT, "packed unwind data saves more than its frame holds");

    add_general_saves(&made, generals, chaining == SAVES_LINK);
    for (unsigned i = 0; i < floats; i += 2)
        add_save(&made, OTHER_KIND, 0, PAIR);
    for (unsigned i = 0; i < homed; i++) {
        made.not_in_epilog |= (uint64_t)(made.saved != 0) << made.count;
        add_save(&made, OTHER_KIND, 0, PAIR);
    }
    (chaining >= SIGNS_LINK ? add_frame_record : add_allocation)(&made, frame_size - made.saves_size);

    prolog->count = epilog->count = 0;
    for (size_t i = made.count; i--;) {
        prolog->items[prolog->count++] = made.items[i];
        if (!(made.not_in_epilog >> i & 1))
            epilog->items[epilog->count++] = made.items[i];
    }
    prolog->own_count = prolog->count;
    epilog->own_count = epilog->count;
    return true;
}
