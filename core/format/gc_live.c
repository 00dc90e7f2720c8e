/* The live sets of a method's GC info.
 *
 * A safepoint's set is a bit for each tracked slot, or a pointer to a packed set that others may share.
 * The interruptible ranges are laid end to end and cut into chunks of 64 units. A chunk has a packed set
 * of the slots that are ever live in it, the state of each at its end, and then each one's transitions. A
 * chunk in which nothing changes is left out. */
#include "format/gc_encoding.h"

#include "support/vector.h"

enum { CHUNK_UNITS = 64, TRANSITION_BITS = 6, POINTER_WIDTH_LIMIT = 32, PLAIN_STEP = 32 };

static void clear_set(const js_gc_info *info, uint64_t *set) {
    set[0] = 0;
    if (info->set_words > 1)
        memset(set, 0, info->set_words * sizeof *set);
}

static inline void add_run(uint64_t *set, uint64_t start, uint64_t end) {
    uint64_t *word = &set[start / 64], *last = &set[(end - 1) / 64], bits = UINT64_MAX << start % 64;
    for (; word < last; bits = UINT64_MAX)
        *word++ |= bits;
    *word |= bits & UINT64_MAX >> -end % 64;
}

/* The next three add to a cleared `set`. Given NULL they only count the members, in time that does not
 * depend on the number of slots unless the number of bits does. */

static inline uint32_t read_plain_set(js_gc_reader *reader, uint32_t slots, uint64_t *set) {
    uint32_t members = 0;
    for (uint32_t slot = 0; slot < slots && !reader->bits.failed; slot += PLAIN_STEP) {
        uint64_t bits = js_gc_read(reader, JS_MIN(slots - slot, PLAIN_STEP));
        if (set)
            set[slot / 64] |= bits << slot % 64;
        else
            members += __builtin_popcountll(bits);
    }
    return members;
}

/* Runs of absent and present slots alternate. Only the first may be empty, so the rest are stored less one.
 */
static inline uint32_t read_runs(js_gc_reader *reader, uint32_t slots, unsigned absent_base,
                                 unsigned present_base, uint64_t *set) {
    uint32_t members = 0;
    uint64_t slot = js_gc_read_unsigned(reader, absent_base);
    while (slot < slots && !reader->bits.failed) {
        uint64_t length = (uint64_t)js_gc_read_unsigned(reader, present_base) + 1;
        if (set && slot + length <= slots)
            add_run(set, slot, slot + length);
        members += length;
        slot += length;
        if (slot < slots)
            slot += (uint64_t)js_gc_read_unsigned(reader, absent_base) + 1;
    }
    if (slot > slots)
        js_gc_reject(reader, "a live set has more slots than the table");
    return members;
}

static uint32_t read_packed_set(js_gc_reader *reader, uint32_t slots, uint64_t *set) {
    if (!js_gc_read(reader, 1))
        return read_plain_set(reader, slots, set);
    bool swapped = js_gc_read(reader, 1);
    return swapped ? read_runs(reader, slots, JS_GC_BASE_RUN, JS_GC_BASE_SKIP, set)
                   : read_runs(reader, slots, JS_GC_BASE_SKIP, JS_GC_BASE_RUN, set);
}

/* One slot's transitions, as the units of the chunk at which its state is not the final one. */
static uint64_t read_transitions(js_gc_reader *reader) {
    uint64_t differs = 0;
    while (js_gc_read(reader, 1))
        differs ^= (UINT64_C(1) << js_gc_read(reader, TRANSITION_BITS)) - 1;
    return differs;
}

static js_gc_pointers read_pointers(js_gc_reader *reader, uint64_t width, uint64_t count) {
    if (width > POINTER_WIDTH_LIMIT)
        js_gc_reject(reader, "the pointers to live sets are too wide");
    uint64_t table = js_gc_tell(reader);
    if (reader->bits.failed || !js_gc_skip(reader, width * count))
        return (js_gc_pointers){0};
    return (js_gc_pointers){table, (js_gc_tell(reader) + 7) / 8 * 8, width};
}

static inline uint64_t pointer_at(const js_gc_decoded *decoded, const js_gc_pointers *pointers,
                                  uint32_t index) {
    return js_gc_field_at(decoded, pointers->table, pointers->width, index);
}

static void seek(js_gc_reader *reader, uint64_t position) {
    if (position < js_gc_tell(reader))
        js_gc_reject(reader, "live sets overlap");
    else
        js_gc_skip(reader, position - js_gc_tell(reader));
}

/* Each distinct set is read once and in order of position, which keeps the time linear. */
static bool check_shared_sets(js_gc_reader *reader, const js_gc_decoded *decoded) {
    const js_gc_pointers *pointers = &decoded->shared_sets;
    uint64_t last = 0;
    for (uint32_t i = 0; i < decoded->info.safepoint_count; i++) {
        uint64_t pointer = pointer_at(decoded, pointers, i);
        last = JS_MAX(last, pointer);
    }
    if (!js_gc_expect(reader, last))
        return true;
    JS_AUTO_FREE uint64_t *starts = calloc(last / 64 + 1, sizeof *starts);
    if (!starts)
        return false;
    for (uint32_t i = 0; i < decoded->info.safepoint_count; i++) {
        uint64_t pointer = pointer_at(decoded, pointers, i);
        starts[pointer / 64] |= UINT64_C(1) << pointer % 64;
    }
    for (uint64_t word = 0; word <= last / 64; word++)
        for (uint64_t rest = starts[word]; rest; rest &= rest - 1) {
            seek(reader, pointers->targets + word * 64 + __builtin_ctzll(rest));
            read_packed_set(reader, decoded->info.tracked_count, NULL);
        }
    return true;
}

static uint32_t chunk_count(const js_gc_decoded *decoded) {
    return (decoded->range_origins[decoded->info.range_count] + CHUNK_UNITS - 1) / CHUNK_UNITS;
}

/* 0 for a chunk that is left out. */
static uint64_t chunk_position(const js_gc_decoded *decoded, uint32_t chunk) {
    uint64_t pointer = pointer_at(decoded, &decoded->chunks, chunk);
    return pointer ? decoded->chunks.targets + pointer - 1 : 0;
}

/* Steps over the transitions of `slots` slots, a window at a time. A clear bit ends each slot's. */
static void skip_transitions(js_gc_reader *reader, uint32_t slots) {
    while (slots && js_gc_refill(reader, 1)) {
        uint64_t window = reader->window;
        unsigned used = 0, available = reader->available;
        for (; slots && used < available; used++)
            if (window >> used & 1)
                used += TRANSITION_BITS;
            else
                slots--;
        js_gc_skip(reader, used);
    }
}

/* The position of the last chunk below `end` that is not left out, or 0. */
static uint64_t last_chunk_position(const js_gc_decoded *decoded, uint32_t end) {
    uint64_t position = 0;
    while (decoded->chunks.width && end > 0 && !position)
        position = chunk_position(decoded, --end);
    return position;
}

static void skip_chunk(js_gc_reader *reader, const js_gc_decoded *decoded, uint64_t position) {
    if (!position)
        return;
    seek(reader, position);
    uint32_t members = read_packed_set(reader, decoded->info.tracked_count, NULL);
    js_gc_skip(reader, members);
    skip_transitions(reader, members);
}

/* Chunks that follow one another without overlap also keep the time to read them all linear. */
static bool check_chunks(const js_gc_decoded *decoded, js_error *error) {
    js_gc_reader reader = js_gc_reader_at(decoded->bytes, 0);
    uint32_t count = decoded->chunks.width ? chunk_count(decoded) : 0;
    for (uint32_t chunk = 0; chunk < count && !reader.bits.failed; chunk++)
        skip_chunk(&reader, decoded, chunk_position(decoded, chunk));
    return js_gc_check(&reader, "live sets", error);
}

bool js_gc_index_live_sets(js_gc_reader *reader, js_gc_decoded *decoded) {
    js_gc_info *info = &decoded->info;
    if (!info->tracked_count)
        return true;
    info->indirect_live_table = info->safepoint_count && js_gc_read(reader, 1);
    if (info->indirect_live_table) {
        /* The runtime looks for the chunks after plain sets, so it cannot read this either. */
        if (info->range_count)
            js_gc_reject(reader, "shared live sets cannot be combined with interruptible ranges");
        uint64_t width = (uint64_t)js_gc_read_unsigned(reader, JS_GC_BASE_POINTER_WIDTH) + 1;
        decoded->shared_sets = read_pointers(reader, width, info->safepoint_count);
        return reader->bits.failed || check_shared_sets(reader, decoded);
    }
    decoded->plain_sets = js_gc_tell(reader);
    js_gc_skip(reader, (uint64_t)info->safepoint_count * info->tracked_count);
    if (info->range_count) {
        uint32_t width = js_gc_read_unsigned(reader, JS_GC_BASE_POINTER_WIDTH);
        decoded->chunks = read_pointers(reader, width, chunk_count(decoded));
        skip_chunk(reader, decoded, last_chunk_position(decoded, chunk_count(decoded)));
    }
    return true;
}

void js_gc_safepoint_live(const js_gc_info *info, uint32_t index, uint64_t *live) {
    const js_gc_decoded *decoded = (const js_gc_decoded *)info;
    clear_set(info, live);
    if (!info->indirect_live_table && info->tracked_count <= JS_GC_WINDOW) {
        live[0] = js_gc_field_at(decoded, decoded->plain_sets, info->tracked_count, index);
    } else if (info->indirect_live_table) {
        const js_gc_pointers *pointers = &decoded->shared_sets;
        js_gc_reader reader =
            js_gc_reader_at(decoded->bytes, pointers->targets + pointer_at(decoded, pointers, index));
        read_packed_set(&reader, info->tracked_count, live);
    } else {
        js_gc_reader reader =
            js_gc_reader_at(decoded->bytes, decoded->plain_sets + (uint64_t)index * info->tracked_count);
        read_plain_set(&reader, info->tracked_count, live);
    }
}

/* The set at one unit of the chunk at `position`. Gives the next unit at which it differs, or CHUNK_UNITS. */
static unsigned read_chunk(const js_gc_decoded *decoded, uint64_t position, unsigned unit, uint64_t *live) {
    const js_gc_info *info = &decoded->info;
    clear_set(info, live);
    js_gc_reader finals = js_gc_reader_at(decoded->bytes, position);
    read_packed_set(&finals, info->tracked_count, live);
    js_gc_reader transitions = finals;
    for (uint32_t word = 0; word < info->set_words; word++)
        js_gc_skip(&transitions, __builtin_popcountll(live[word]));

    uint64_t changes = 0;
    for (uint32_t word = 0; word < info->set_words; word++)
        for (uint64_t rest = live[word]; rest; rest &= rest - 1) {
            uint64_t states = read_transitions(&transitions) ^ (js_gc_read(&finals, 1) ? UINT64_MAX : 0);
            if (!(states >> unit & 1))
                live[word] ^= rest & -rest;
            changes |= states ^ states << 1;
        }
    changes &= UINT64_MAX << unit << 1;
    return changes ? __builtin_ctzll(changes) : CHUNK_UNITS;
}

bool js_gc_range_live(const js_gc_decoded *decoded, uint32_t index, uint32_t offset, uint64_t *live,
                      js_error *error) {
    uint32_t unit = decoded->range_origins[index] +
                    ((offset - decoded->info.ranges[index].start) >> decoded->offset_unit);
    uint32_t chunk = unit / CHUNK_UNITS;
    uint64_t position = last_chunk_position(decoded, chunk + 1);
    clear_set(&decoded->info, live);
    if (!position)
        return true;
    js_gc_reader reader = js_gc_reader_at(decoded->bytes, 0);
    skip_chunk(&reader, decoded, position);
    if (!js_gc_check(&reader, "live sets", error))
        return false;
    read_chunk(decoded, position, chunk_position(decoded, chunk) ? unit % CHUNK_UNITS : CHUNK_UNITS - 1,
               live);
    return true;
}

/* Brings `live` from the unit before up to `unit`, and gives the next unit at which it may change. */
static uint32_t advance(const js_gc_decoded *decoded, uint32_t unit, uint64_t *live) {
    if (!decoded->chunks.width)
        return UINT32_MAX;
    uint32_t chunk = unit / CHUNK_UNITS, count = chunk_count(decoded);
    uint64_t position = chunk_position(decoded, chunk);
    if (position)
        return chunk * CHUNK_UNITS + read_chunk(decoded, position, unit % CHUNK_UNITS, live);
    while (chunk < count && !chunk_position(decoded, chunk))
        chunk++;
    return chunk * CHUNK_UNITS;
}

bool js_gc_visit_spans(const js_gc_info *info, js_gc_span_visitor *visit, void *context, js_error *error) {
    const js_gc_decoded *decoded = (const js_gc_decoded *)info;
    if (!check_chunks(decoded, error))
        return false;
    size_t set_size = info->set_words * sizeof(uint64_t);
    JS_AUTO_FREE uint64_t *live = calloc(2, set_size);
    if (!live)
        return js_fail_memory(error);
    uint64_t *pending = live + info->set_words;

    uint32_t next_change = 0;
    for (uint32_t i = 0; i < info->range_count; i++) {
        js_gc_range span = {info->ranges[i].start, info->ranges[i].start};
        uint32_t unit = decoded->range_origins[i], end = decoded->range_origins[i + 1];
        while (unit < end) {
            if (unit == next_change)
                next_change = advance(decoded, unit, live);
            if (span.end > span.start && memcmp(live, pending, set_size) != 0) {
                if (!visit(context, span, pending, error))
                    return false;
                span.start = span.end;
            }
            memcpy(pending, live, set_size);
            uint32_t length = JS_MIN(next_change, end) - unit;
            span.end += length << decoded->offset_unit;
            unit += length;
        }
        if (!visit(context, span, pending, error))
            return false;
    }
    return true;
}
