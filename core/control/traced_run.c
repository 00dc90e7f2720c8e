#include "control/traced_run.h"

#include "support/cleanup.h"
#include "target/refusal.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <time.h>

enum {
    TRACE_OPTIONS = PTRACE_O_TRACECLONE | PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK | PTRACE_O_TRACEEXEC |
                    PTRACE_O_TRACEEXIT,
    NOT_STARTED = 127,
    SAME_SIGNAL_MILLISECONDS = 100,
};

static const int forwarded_signals[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGALRM};

typedef struct tracer {
    const js_trace_hooks *ops;
    void *context;
    pid_t root;
    bool has_ended;
    int status;

    sigset_t awaited, old_mask;
    struct sigaction old_child_action;

    /* The last of the forwarded signals to reach the command. */
    siginfo_t delivered;
    int64_t delivered_at;
} tracer;

static int64_t milliseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

static void take_signals(tracer *trace) {
    sigemptyset(&trace->awaited);
    sigaddset(&trace->awaited, SIGCHLD);
    for (size_t i = 0; i < JS_COUNT(forwarded_signals); i++)
        sigaddset(&trace->awaited, forwarded_signals[i]);
    sigprocmask(SIG_BLOCK, &trace->awaited, &trace->old_mask);
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, &trace->old_child_action);
}

static void restore_signals(const tracer *trace) {
    sigaction(SIGCHLD, &trace->old_child_action, NULL);
    sigprocmask(SIG_SETMASK, &trace->old_mask, NULL);
}

/* Waits to be traced, and says why if the command does not start. */
_Noreturn static void become_command(const tracer *trace, const char *const *command,
                                     const char *const *defaults, int channel) {
    restore_signals(trace);
    for (; *defaults; defaults++) {
        size_t length = strcspn(*defaults, "=");
        JS_AUTO_FREE char *name = strndup(*defaults, length);
        if (name)
            setenv(name, *defaults + length + 1, false);
    }
    char go;
    if (read(channel, &go, 1) == 1) {
        execvp(command[0], (char *const *)command);
        int cause = errno;
        send(channel, &cause, sizeof cause, MSG_NOSIGNAL);
    }
    _exit(NOT_STARTED);
}

static void resume_from_signal(tracer *trace, pid_t tid, int signal) {
    if (signal != SIGCHLD && sigismember(&trace->awaited, signal) &&
        ptrace(PTRACE_GETSIGINFO, tid, NULL, &trace->delivered) == 0)
        trace->delivered_at = milliseconds();
    ptrace(PTRACE_CONT, tid, NULL,
           (void *)(intptr_t)(trace->ops->signalled(trace->context, tid, signal) ? 0 : signal));
}

static void resume(tracer *trace, pid_t tid, int stop) {
    int signal = stop & 0xff;
    enum __ptrace_request request = PTRACE_CONT;
    switch (stop >> 8) {
    case 0:
        resume_from_signal(trace, tid, signal);
        return;
    case PTRACE_EVENT_CLONE:
        trace->ops->made_thread(trace->context, tid);
        break;
    case PTRACE_EVENT_EXEC:
        trace->ops->replaced_program(trace->context, tid);
        break;
    case PTRACE_EVENT_EXIT:
        trace->ops->exiting(trace->context, tid);
        break;
    case PTRACE_EVENT_STOP:
        /* Job control has stopped it, and it must stay so until it is continued. */
        if (signal != SIGTRAP)
            request = PTRACE_LISTEN;
        break;
    default:
        break;
    }
    ptrace(request, tid, NULL, NULL);
}

static bool handle_events(tracer *trace, js_error *error) {
    while (!trace->has_ended) {
        /* A stop is left unreaped, so that the kernel still delivers its signal if this process dies now. */
        siginfo_t event = {0};
        if (waitid(P_ALL, 0, &event, WEXITED | WNOHANG | WNOWAIT | __WALL) != 0)
            return js_fail_errno(error, "cannot wait for the command");
        if (!event.si_pid)
            break;
        if (event.si_code == CLD_TRAPPED) {
            resume(trace, event.si_pid, event.si_status);
            continue;
        }
        waitpid(event.si_pid, &trace->status, __WALL);
        trace->has_ended = event.si_pid == trace->root;
    }
    return true;
}

/* A terminal signals the whole process group, and so may a sender such as timeout(1). */
static bool reached_command_too(const tracer *trace, const siginfo_t *signal) {
    if (signal->si_code == SI_KERNEL)
        return signal->si_signo != SIGALRM && !(signal->si_signo == SIGHUP && getsid(0) == getpid());
    return signal->si_signo == trace->delivered.si_signo && signal->si_pid == trace->delivered.si_pid &&
           milliseconds() - trace->delivered_at < SAME_SIGNAL_MILLISECONDS;
}

static bool follow(tracer *trace, js_error *error) {
    while (!trace->has_ended) {
        siginfo_t signal;
        if (sigwaitinfo(&trace->awaited, &signal) < 0)
            continue;
        if (!handle_events(trace, error))
            return false;
        if (signal.si_signo != SIGCHLD && !trace->has_ended && !reached_command_too(trace, &signal))
            kill(trace->root, signal.si_signo);
    }
    return true;
}

static bool start_and_follow(tracer *trace, const char *const *command, const char *const *defaults,
                             js_error *error) {
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return js_fail_errno(error, "cannot run %s", command[0]);
    JS_AUTO_CLOSE int channel = ends[0];
    trace->root = fork();
    if (trace->root == 0) {
        close(channel);
        become_command(trace, command, defaults, ends[1]);
    }
    close(ends[1]);
    if (trace->root < 0)
        return js_fail_errno(error, "cannot run %s", command[0]);
    if (ptrace(PTRACE_SEIZE, trace->root, NULL, (void *)TRACE_OPTIONS) != 0) {
        js_fail_refused(trace->root, trace->root, error);
        js_error_prefix(error, "cannot trace %s", command[0]);
        shutdown(channel, SHUT_RDWR);
        waitpid(trace->root, NULL, 0);
        return false;
    }
    send(channel, "", 1, MSG_NOSIGNAL);
    if (!follow(trace, error))
        return false;
    int cause;
    if (recv(channel, &cause, sizeof cause, MSG_DONTWAIT) != sizeof cause)
        return true;
    errno = cause;
    return js_fail_errno(error, "cannot run %s", command[0]);
}

bool js_traced_run(const char *const *command, const char *const *defaults, const js_trace_hooks *ops,
                   void *context, int *status, js_error *error) {
    tracer trace = {.ops = ops, .context = context};
    take_signals(&trace);
    bool done = start_and_follow(&trace, command, defaults, error);
    /* What is still pending was meant for the command, and must not end this process before it has saved. */
    while (sigtimedwait(&trace.awaited, NULL, &(struct timespec){0}) > 0)
        continue;
    restore_signals(&trace);
    *status = trace.status;
    return done;
}
