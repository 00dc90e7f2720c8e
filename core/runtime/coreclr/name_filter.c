#include "runtime/coreclr/name_filter.h"

#include "runtime/coreclr/code.h"

/* What begins a glob, type arguments or a signature. Up to there, a pattern holds only names from metadata.
 */
static const char not_plain[] = "*?[\\<(";

/* A whole word ends a name, or comes before a dot or a generic type's arity or arguments. */
static bool has_word(js_bytes names, const char *word, size_t length) {
    bool is_whole = word[length] == '.' || !word[length];
    for (size_t offset = 0; offset < names.size;) {
        const uint8_t *found = memmem(names.data + offset, names.size - offset, word, length);
        if (!found)
            break;
        offset = found + length - names.data;
        if (!is_whole || offset == names.size || strchr(".`<", names.data[offset]))
            return true;
    }
    return false;
}

bool js_coreclr_image_may_match(js_coreclr *clr, const js_coreclr_section *section, const char *pattern) {
    js_precompiled *image = pattern ? js_coreclr_image(clr, section, NULL) : NULL;
    js_assembly *assembly =
        image && !image->r2r.is_composite ? js_coreclr_assembly(clr, section->module, NULL) : NULL;
    if (!assembly || !js_lazy_fetch(assembly->metadata.lazy, assembly->metadata.strings, NULL))
        return true;
    js_bytes manifest = {0};
    js_pe_range range = js_r2r_section(&image->r2r, JS_R2R_MANIFEST);
    if (range.size && !js_pe_read(&image->pe, range, "the manifest", &manifest, NULL))
        return true;
    const char *end = pattern + strcspn(pattern, not_plain);
    for (const char *word = pattern; word < end;) {
        size_t length = JS_MIN(strcspn(word, "."), (size_t)(end - word));
        if (length && !has_word(assembly->metadata.strings, word, length) &&
            !has_word(manifest, word, length))
            return false;
        word += length + 1;
    }
    return true;
}

bool js_coreclr_method_may_match(js_coreclr *clr, uint64_t method_desc, const char *pattern) {
    js_coreclr_method_desc desc;
    if (!pattern || !js_coreclr_read_method_desc(clr, method_desc, &desc, NULL) ||
        desc.classification == JS_METHOD_DYNAMIC || desc.classification == JS_METHOD_ARRAY)
        return true;
    js_assembly *assembly = js_coreclr_assembly(clr, desc.module, NULL);
    if (!assembly)
        return true;
    const char *name = js_metadata_string(&assembly->metadata, desc.token, JS_METHOD_NAME);
    return !js_metadata_check(&assembly->metadata, NULL) || js_pattern_allows_name(pattern, name);
}
