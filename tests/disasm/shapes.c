/* Native code to disassemble. */
#include <stdio.h>

struct point {
    int x, y;
};

struct shape {
    struct shape *next;
    struct point origin;
    struct point corners[4];
    double scale;
};

struct shape unit;

__attribute__((noinline)) struct shape *last_shape(struct shape *shape) {
    while (shape->next)
        shape = shape->next;
    return shape;
}

__attribute__((noinline)) double measure(struct shape *shape) {
    unit.origin.y = shape->next->corners[2].x; // @chain
    last_shape(shape)->origin.x = 7;
    puts("measured\n");
    return shape->scale * 2.5;
}

__attribute__((noinline)) int choose(int which, int value) {
    switch (which) {
    case 0:
        return value + 11; // @first
    case 1:
        return value * 13;
    case 2:
        return value ^ 17;
    case 4:
        return value - 19;
    case 5:
        return value << 3;
    default:
        return 0;
    }
}

__attribute__((noinline)) int either(struct shape *shape, struct point *point, int which) {
    void *volatile chosen = which ? (void *)shape : (void *)point;
    return ((int *)chosen)[1];
}

/* Its bytes would decode as instructions if they were swept. */
__asm__(".text\n.globl skips_data\n.type skips_data, @function\n"
        "skips_data: jmp 1f\n"
        ".byte 0x48, 0xb8, 0x01, 0x02\n"
        "1: mov $42, %eax\n"
        "ret\n"
        ".size skips_data, . - skips_data");

int main(int count, char **arguments) {
    (void)arguments;
    struct shape first = {.next = &unit, .scale = 1};
    return choose(count, (int)measure(&first)) < 0;
}
