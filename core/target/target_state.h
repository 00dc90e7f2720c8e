/* The inside of a target, shared by the files of this folder. */
#ifndef JS_TARGET_TARGET_STATE_H
#define JS_TARGET_TARGET_STATE_H

#include "support/map.h"
#include "target/target.h"

struct js_target {
    const js_cpu *cpu;
    const js_target_ops *ops;
    void *source;
    uint64_t epoch;

    struct js_page_cache *pages;
    struct js_native *native;

    bool has_threads, has_mappings, has_noted_lacking;
    js_threads threads;
    js_mappings mappings;
    js_arena mapping_paths;

    unsigned refused_names; /* that were too costly to demangle */

    JS_VECTOR(char *) notes;
    uint64_t shortages;   /* their count when the target was created */
    size_t shortage_note; /* the index of the note about them, which takes no memory; or SIZE_MAX */
};

/* From permissions as /proc/PID/maps writes them. */
unsigned js_mapping_flags(const char *permissions);
/* "START-END rwxp OFFSET DEVICE INODE PATH"; the path stays in the line. */
js_mapping js_mapping_parse(char *line);
void js_mappings_sort(js_mappings *mappings);
const js_mapping *js_mappings_find(const js_mappings *mappings, uint64_t address);
/* The kernel marks the path of a file that was removed or replaced after it was mapped. */
size_t js_path_length_without_deleted(const char *path);

/* Leaves one note that names every file that the source lacks. False if the source cannot tell. */
bool js_target_note_lacking(js_target *target);

struct js_page_cache *js_page_cache_create(void);
void js_native_destroy(struct js_native *native);

#endif
