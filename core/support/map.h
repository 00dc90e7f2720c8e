/* A hash map from 64-bit keys to non-null pointers. A zeroed map is empty. */
#ifndef JS_SUPPORT_MAP_H
#define JS_SUPPORT_MAP_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct js_map_slot {
    uint64_t key;
    void *value; /* NULL in a free slot, which is how to iterate over `slots` */
} js_map_slot;

typedef struct js_map {
    js_map_slot *slots;
    size_t count, capacity;
} js_map;

void js_map_deinit(js_map *map);
/* Also calls free() on each value. */
void js_map_deinit_owned(js_map *map);

static inline size_t js_map_probe(const js_map *map, uint64_t key) {
    size_t mask = map->capacity - 1;
    size_t index = (key * UINT64_C(0x9e3779b97f4a7c15)) >> 32 & mask;
    while (map->slots[index].value && map->slots[index].key != key)
        index = (index + 1) & mask;
    return index;
}

static inline void *js_map_get(const js_map *map, uint64_t key) {
    return map->count ? map->slots[js_map_probe(map, key)].value : NULL;
}

/* Adds or replaces. False when memory runs out. */
bool js_map_put(js_map *map, uint64_t key, void *value);
void js_map_remove(js_map *map, uint64_t key);

/* A key for data that is not a number. Chain calls through `seed`; equal keys still need comparing. */
uint64_t js_hash(const void *data, size_t size, uint64_t seed);

#endif
