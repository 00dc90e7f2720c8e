#include "support/map.h"

#include <stdlib.h>
#include <string.h>

void js_map_deinit(js_map *map) {
    free(map->slots);
    *map = (js_map){0};
}

void js_map_deinit_owned(js_map *map) {
    for (size_t i = 0; i < map->capacity; i++)
        free(map->slots[i].value);
    js_map_deinit(map);
}

static bool grow(js_map *map) {
    js_map grown = {.count = map->count, .capacity = map->capacity ? map->capacity * 2 : 16};
    grown.slots = calloc(grown.capacity, sizeof *grown.slots);
    if (!grown.slots)
        return false;
    for (size_t i = 0; i < map->capacity; i++)
        if (map->slots[i].value)
            grown.slots[js_map_probe(&grown, map->slots[i].key)] = map->slots[i];
    free(map->slots);
    *map = grown;
    return true;
}

bool js_map_put(js_map *map, uint64_t key, void *value) {
    if ((map->count + 1) * 2 > map->capacity && !grow(map))
        return false;
    js_map_slot *slot = &map->slots[js_map_probe(map, key)];
    map->count += !slot->value;
    *slot = (js_map_slot){key, value};
    return true;
}

void js_map_remove(js_map *map, uint64_t key) {
    if (!js_map_get(map, key))
        return;
    size_t mask = map->capacity - 1;
    size_t index = js_map_probe(map, key);
    map->slots[index].value = NULL;
    map->count--;
    /* Entries that probed past this slot must stay reachable. */
    for (index = (index + 1) & mask; map->slots[index].value; index = (index + 1) & mask) {
        js_map_slot moved = map->slots[index];
        map->slots[index].value = NULL;
        map->slots[js_map_probe(map, moved.key)] = moved;
    }
}

static uint64_t mix(uint64_t hash, uint64_t word) {
    hash = (hash ^ word) * UINT64_C(0xff51afd7ed558ccd);
    return hash ^ hash >> 32;
}

uint64_t js_hash(const void *data, size_t size, uint64_t seed) {
    const uint8_t *bytes = data;
    uint64_t hash = mix(mix(UINT64_C(0x9e3779b97f4a7c15), seed), size);
    uint64_t word;
    for (; size >= sizeof word; bytes += sizeof word, size -= sizeof word) {
        memcpy(&word, bytes, sizeof word);
        hash = mix(hash, word);
    }
    word = 0;
    if (size)
        memcpy(&word, bytes, size);
    return mix(hash, word);
}
