/* Replacing a file so that, whenever this process is killed, the file is whole and nothing lies beside it.
 *
 * The new contents have no name while they are written. Linux cannot rename such a file over another, so it
 * needs a temporary name for a moment. A child in a session of its own does all this, and so outlives a
 * signal to this process or its group. */
#include "support/buffer.h"
#include "support/file.h"
#include "support/text.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>

typedef struct replacement {
    const char *destination;
    js_buffer folder, temporary;
    const struct stat *former; /* NULL for a new file */
    js_bytes contents;
} replacement;

static void replacement_deinit(replacement *job) {
    js_buffer_deinit(&job->folder);
    js_buffer_deinit(&job->temporary);
}

static bool fill(const replacement *job, int descriptor) {
    const struct stat *former = job->former;
    /* Only root may give a file away. For anyone else it becomes their own, as with an editor. */
    if (former)
        (void)!fchown(descriptor, former->st_uid, former->st_gid);
    return (!former || fchmod(descriptor, former->st_mode) == 0) &&
           js_file_write_all(descriptor, job->contents) && fsync(descriptor) == 0;
}

/* Gives an errno, or 0. */
static int replace(const replacement *job) {
    const char *temporary = job->temporary.data;
    mode_t mode = job->former ? 0600 : 0666;
    JS_AUTO_CLOSE int descriptor = open(job->folder.data, O_TMPFILE | O_WRONLY, mode);
    char link[32];
    snprintf(link, sizeof link, "/proc/self/fd/%d", descriptor);
    if (descriptor >= 0 && !fill(job, descriptor))
        return errno;
    bool is_filled = descriptor >= 0 && linkat(AT_FDCWD, link, AT_FDCWD, temporary, AT_SYMLINK_FOLLOW) == 0;
    /* NFS and FAT have no files without a name. */
    JS_AUTO_CLOSE int named = is_filled ? -1 : open(temporary, O_WRONLY | O_CREAT | O_EXCL, mode);
    if (!is_filled && named < 0)
        return errno;
    if ((is_filled || fill(job, named)) && rename(temporary, job->destination) == 0)
        return 0;
    int cause = errno;
    unlink(temporary);
    return cause;
}

/* The answer comes through a pipe, since a debugger or SIG_IGN may take the child's status. */
static int replace_in_child(const replacement *job) {
    int ends[2], cause = EINTR;
    if (pipe2(ends, O_CLOEXEC) != 0)
        return errno;
    JS_AUTO_CLOSE int answer = ends[0];
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    pid_t child = fork();
    if (child == 0) {
        setsid();
        cause = replace(job);
        _exit(write(ends[1], &cause, sizeof cause) < 0);
    }
    /* A limit on processes should not cost the user the file. */
    if (child < 0)
        cause = replace(job);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    close(ends[1]);
    if (child > 0) {
        /* The child was killed instead. */
        if (TEMP_FAILURE_RETRY(read(answer, &cause, sizeof cause)) <= 0)
            unlink(job->temporary.data);
        TEMP_FAILURE_RETRY(waitpid(child, NULL, 0));
    }
    return cause;
}

bool js_file_replace(const char *path, js_bytes contents, js_error *error) {
    JS_AUTO_FREE char *resolved = realpath(path, NULL);
    /* A link would be replaced, instead of the file that it leads to. */
    if (!resolved && errno == ENOMEM)
        return js_fail_memory(error);
    JS_CLEANUP(replacement_deinit) replacement job = {resolved ? resolved : path, .contents = contents};
    struct stat status;
    job.former = stat(job.destination, &status) == 0 ? &status : NULL;
    if (job.former && !S_ISREG(status.st_mode))
        return js_fail(error, JS_USAGE, "%s is not a regular file", path);

    /* Processes in different containers can have one id. */
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    js_buffer_append(&job.folder, job.destination, js_path_base(job.destination) - job.destination);
    js_buffer_put(&job.folder, ".");
    js_buffer_printf(&job.temporary, "%s/.jitscope-%d-%ld", js_buffer_text(&job.folder), getpid(),
                     now.tv_nsec);
    if (!js_buffer_check(&job.folder, error) || !js_buffer_check(&job.temporary, error))
        return false;
    errno = replace_in_child(&job);
    return !errno || js_fail_errno(error, "cannot write %s", path);
}
