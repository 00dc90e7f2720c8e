#include "symfile/known_stack.h"

#include "support/map.h"

/* A larger distance between two frames is not worth comparing, or is one between stacks. */
enum { FRAME_SIZE_LIMIT = 1 << 16 };

static bool digest_frame(const js_known_stack *stack, js_target *target, size_t index, uint64_t sp,
                         uint64_t *digest) {
    uint64_t end = index ? stack->items[index - 1].sp : sp;
    if (end - sp > FRAME_SIZE_LIMIT)
        return false;
    uint8_t bytes[1024];
    *digest = 0;
    for (size_t size; (size = JS_MIN(end - sp, sizeof bytes)); sp += size) {
        if (!js_target_read(target, sp, bytes, size, NULL))
            return false;
        *digest = js_hash(bytes, size, *digest);
    }
    return true;
}

void js_known_stack_check(js_known_stack *stack, js_target *target) {
    size_t same = 0;
    for (uint64_t digest; same < stack->count; same++)
        if (!digest_frame(stack, target, same, stack->items[same].sp, &digest) ||
            digest != stack->items[same].digest)
            break;
    stack->count = same;
}

size_t js_known_stack_find(const js_known_stack *stack, uint64_t pc, uint64_t sp) {
    size_t low = 0, high = stack->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (stack->items[middle].sp >= sp)
            low = middle + 1;
        else
            high = middle;
    }
    return low && stack->items[low - 1].sp == sp && stack->items[low - 1].pc == pc ? low : 0;
}

bool js_known_stack_push(js_known_stack *stack, js_target *target, uint64_t pc, uint64_t sp) {
    js_known_frame frame = {.pc = pc, .sp = sp};
    return digest_frame(stack, target, stack->count, sp, &frame.digest) && js_vector_push(stack, frame);
}
