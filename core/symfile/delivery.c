#include "symfile/delivery.h"

#include "support/private_folder.h"
#include "support/text.h"

#include <fcntl.h>
#include <sys/mman.h>

/* A file for the debugger to open by `path`. */
typedef struct parcel {
    js_arena arena;
    const char *folder; /* NULL for one in memory */
    const char *path;
    int descriptor;
} parcel;

static void parcel_deinit(parcel *self) {
    js_close_descriptor(&self->descriptor);
    if (self->folder && self->path)
        unlink(self->path);
    if (self->folder)
        rmdir(self->folder);
    js_arena_deinit(&self->arena);
}

#define AUTO_PARCEL JS_CLEANUP(parcel_deinit) parcel

static bool check_created(const parcel *self, js_error *error) {
    return (self->path && self->descriptor >= 0) ||
           js_fail_errno(error, "cannot create a temporary file for symbols");
}

static bool create_named(parcel *self, const char *name, js_error *error) {
    if (!(self->folder = js_private_folder_create(&self->arena, error)))
        return false;
    if ((self->path = js_arena_format(&self->arena, "%s/%s", self->folder, name)))
        self->descriptor = open(self->path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    return check_created(self, error);
}

/* GDB reads a file again whenever it likes, so it gets one that lives in memory as long as we keep it. */
static bool create_in_memory(parcel *self, js_error *error) {
    self->descriptor = memfd_create("jitscope", MFD_CLOEXEC);
    if (self->descriptor >= 0)
        self->path = js_arena_format(&self->arena, "/proc/%ld/fd/%d", (long)getpid(), self->descriptor);
    return check_created(self, error);
}

bool js_deliver_functions(js_courier *courier, js_target *target, const js_symfile_function *functions,
                          size_t count, js_awaited *awaited, js_delivered *file, js_error *error) {
    const js_host *host = courier->host;
    AUTO_PARCEL made = {.descriptor = -1};
    if (!(host->symbol_file_name ? create_named(&made, host->symbol_file_name, error)
                                 : create_in_memory(&made, error)) ||
        !js_symfile_write(js_target_cpu(target), functions, count, made.descriptor, awaited, error))
        return false;
    JS_AUTO_BUFFER overlapping = {0};
    for (size_t i = 0; i < count; i++)
        if (js_module_at(target, functions[i].start))
            js_buffer_printf(&overlapping, "%s\n", functions[i].name);
    uint64_t id = ++courier->last_id;
    if (!host->load(host->context, id, made.path, js_buffer_text(&overlapping)))
        return js_fail(error, JS_SYSTEM, "the debugger did not accept the symbols of managed code");
    *file = (js_delivered){id, -1};
    if (!made.folder) {
        file->descriptor = made.descriptor;
        made.descriptor = -1;
    }
    return true;
}

/* All such steps are in the runtime's own module. */
bool js_deliver_stand_in(js_courier *courier, js_target *target, const js_true_steps *steps,
                         js_delivered *file, js_error *error) {
    const js_host *host = courier->host;
    const js_module *module = steps->count ? js_module_at(target, steps->items[0].place) : NULL;
    if (!module || !host->load_instead)
        return true;
    uint64_t bias, id = ++courier->last_id;
    if (js_module_was_replaced(module) && !js_module_file(target, module, &bias)) {
        js_target_note(target,
                       "only root can open %s, so the debugger may misname the frames of replaced files",
                       module->path);
        return true;
    }
    AUTO_PARCEL made = {.descriptor = -1};
    if (!create_named(&made, js_path_base(module->path), error) ||
        !js_stand_in_write(target, module, steps, made.descriptor, &bias, error))
        return false;
    if (host->load_instead(host->context, id, made.path, steps->items[0].place, bias))
        *file = (js_delivered){id, -1};
    return true;
}

void js_take_back(const js_courier *courier, js_delivered *file) {
    if (file->id) {
        courier->host->unload(courier->host->context, file->id);
        js_close_descriptor(&file->descriptor);
    }
    *file = (js_delivered){0};
}
