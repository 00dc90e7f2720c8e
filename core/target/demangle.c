#include "target/demangle.h"

#include "support/text.h"
#include "target/target_state.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <signal.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

enum { LENGTH_LIMIT = 64 << 10, HARMLESS_WORK = 1 << 20, TRIAL_MICROSECONDS = 20000, REFUSAL_LIMIT = 32 };
enum { MANGLED_LIMIT = 1024 }; /* libstdc++ gives up there too */

// NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the C++ ABI's own name
char *__cxa_demangle(const char *mangled, char *buffer, size_t *size, int *status);

/* Whether the text starts with the letter, a number in those digits, and an underscore. */
static bool is_reference(const char *text, char letter, const char *digits) {
    return text[0] == letter && text[1 + strspn(text + 1, digits)] == '_';
}

/* A reference to an earlier part (S1_) or to a template's argument (T_) can at most double the work. The
 * expansion of a pack of arguments (Dp, sp) repeats it at most once for each byte. Those that only seem to be
 * there, inside identifiers, are counted too. */
static bool is_harmless(const char *symbol) {
    size_t length = strlen(symbol), parts = 0, arguments = 0, packs = 0;
    for (const char *next = symbol; *next; next++) {
        parts += is_reference(next, 'S', "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ");
        arguments += is_reference(next, 'T', "0123456789");
        packs += (*next == 'D' || *next == 's') && next[1] == 'p';
    }
    return ldexp(pow((double)length, 1.0 + (double)(arguments ? packs : 0)), (int)(parts + arguments)) <=
           HARMLESS_WORK;
}

static _Noreturn void try_in_child(const char *symbol, int answer) {
    sigset_t others;
    sigfillset(&others);
    sigdelset(&others, SIGVTALRM);
    signal(SIGVTALRM, SIG_DFL);
    sigprocmask(SIG_SETMASK, &others, NULL);
    if (setitimer(ITIMER_VIRTUAL, &(struct itimerval){.it_value.tv_usec = TRIAL_MICROSECONDS}, NULL) != 0)
        _exit(EXIT_FAILURE);
    free(__cxa_demangle(symbol, NULL, NULL, NULL));
    _exit(write(answer, "", 1) != 1);
}

/* The demangler cannot be interrupted, so a child process tries first. Real names take microseconds. It
 * answers through a pipe, since the program that we are in may reap its children by itself. */
static bool ends_in_time(const char *symbol) {
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return false;
    JS_AUTO_CLOSE int answer = ends[0];
    pid_t child = fork();
    if (child == 0)
        try_in_child(symbol, ends[1]);
    close(ends[1]);
    if (child < 0)
        return false;
    bool has_ended = TEMP_FAILURE_RETRY(read(answer, &(char){0}, 1)) == 1;
    TEMP_FAILURE_RETRY(waitpid(child, NULL, 0));
    return has_ended;
}

void js_put_symbol(js_target *target, js_buffer *name, const char *symbol) {
    if (!js_text_starts_with(symbol, "_Z") || strlen(symbol) > MANGLED_LIMIT ||
        target->refused_names == REFUSAL_LIMIT) {
        js_buffer_put(name, symbol);
        return;
    }
    bool is_safe = is_harmless(symbol) || ends_in_time(symbol);
    JS_AUTO_FREE char *demangled = is_safe ? __cxa_demangle(symbol, NULL, NULL, NULL) : NULL;
    bool is_refused = !is_safe || (demangled && strlen(demangled) > LENGTH_LIMIT);
    if (is_refused && !target->refused_names++)
        js_target_note(target,
                       "C++ names that take more than %d KiB or %d ms to demangle are left as they are",
                       LENGTH_LIMIT >> 10, TRIAL_MICROSECONDS / 1000);
    js_buffer_put(name, demangled && !is_refused ? demangled : symbol);
}
