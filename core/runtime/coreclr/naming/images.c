/* Addresses within the assemblies themselves. */
#include "runtime/coreclr/code.h"
#include "runtime/coreclr/naming/naming.h"

js_precompiled *js_clr_image_at(js_clr_naming *self, uint64_t address) {
    js_coreclr_section section;
    bool is_image = js_coreclr_section_at(self->clr, address, &section, NULL) &&
                    !(section.flags & (JS_SECTION_CODE_HEAP | JS_SECTION_STUBS));
    return is_image ? js_coreclr_image(self->clr, &section, NULL) : NULL;
}

js_referent_kind js_clr_name_image_data(js_clr_naming *self, uint64_t address, js_buffer *name) {
    js_precompiled *image = js_clr_image_at(self, address);
    if (image)
        return js_precompiled_name(image, address, name);
    js_clr_read_modules(self);
    for (size_t i = 0; i < self->modules.count; i++) {
        js_assembly *assembly = js_coreclr_assembly(self->clr, self->modules.items[i], NULL);
        uint32_t rva = assembly ? js_assembly_rva(assembly, address) : 0;
        if (rva && js_assembly_name_data(assembly, rva, name))
            return JS_REFERENT_STATIC;
    }
    return JS_REFERENT_UNKNOWN;
}
