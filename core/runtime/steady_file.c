#include "runtime/steady_file.h"

#include "support/file.h"

#include <errno.h>
#include <sys/stat.h>

bool js_steady_open(js_steady_file *file, js_target *target, const char *path, js_error *error) {
    JS_AUTO_BUFFER local = {0};
    if (target)
        js_target_locate(target, path, &local);
    const char *local_path = target ? js_buffer_text(&local) : path;
    *file =
        (js_steady_file){.descriptor = js_buffer_check(&local, error) ? js_file_open(local_path, error) : -1};
    if (file->descriptor < 0)
        return false;
    struct stat status;
    if (fstat(file->descriptor, &status) != 0)
        return js_fail_errno(error, "cannot read %s", local_path);
    file->size = status.st_size;
    file->modified = status.st_mtim;
    return true;
}

void js_steady_close(js_steady_file *file) {
    js_close_descriptor(&file->descriptor);
    file->descriptor = -1;
}

static bool is_unchanged(const js_steady_file *file) {
    struct stat status;
    return fstat(file->descriptor, &status) == 0 && (uint64_t)status.st_size == file->size &&
           status.st_mtim.tv_sec == file->modified.tv_sec && status.st_mtim.tv_nsec == file->modified.tv_nsec;
}

bool js_steady_read(void *file, uint64_t offset, void *buffer, size_t size, js_error *error) {
    const js_steady_file *self = file;
    size_t done = 0;
    for (ssize_t got = -1; got && done < size; done += JS_MAX(got, 0)) {
        got = pread(self->descriptor, (char *)buffer + done, size - done, (off_t)(offset + done));
        if (got < 0 && errno != EINTR)
            return js_fail_errno(error, "cannot read the file");
    }
    memset((char *)buffer + done, 0, size - done);
    return is_unchanged(self) || js_fail(error, JS_MISMATCH, "the file has changed since it was opened");
}
