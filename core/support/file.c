#include "support/file.h"

#include "support/cleanup.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>

int js_file_open(const char *path, js_error *error) {
    struct stat status;
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode)) {
        js_error_set(error, JS_USAGE, "%s is not a regular file", path);
        return -1;
    }
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0)
        js_error_set_errno(error, "cannot open %s", path);
    return descriptor;
}

bool js_file_map(const char *path, js_bytes *contents, js_error *error) {
    *contents = (js_bytes){0};
    JS_AUTO_CLOSE int descriptor = js_file_open(path, error);
    if (descriptor < 0)
        return false;
    struct stat status;
    if (fstat(descriptor, &status) != 0)
        return js_fail_errno(error, "cannot read %s", path);
    if (status.st_size == 0)
        return true;
    void *data = mmap(NULL, status.st_size, PROT_READ, MAP_PRIVATE, descriptor, 0);
    if (data == MAP_FAILED)
        return js_fail_errno(error, "cannot read %s", path);
    *contents = (js_bytes){data, status.st_size};
    return true;
}

void js_file_unmap(js_bytes *contents) {
    if (contents->size)
        munmap((void *)contents->data, contents->size);
    *contents = (js_bytes){0};
}

bool js_file_write_all(int descriptor, js_bytes contents) {
    for (size_t done = 0; done < contents.size;) {
        ssize_t written = write(descriptor, contents.data + done, contents.size - done);
        if (written < 0 && errno != EINTR)
            return false;
        done += written < 0 ? 0 : written;
    }
    return true;
}
