#include "command/ia64/stub.h"

#include "support/file.h"
#include "support/numbers.h"
#include "support/text.h"

#include <errno.h>

enum { PACKET_LIMIT = 0x8000, READ_LIMIT = PACKET_LIMIT / 2 - 16 };

typedef struct stub {
    js_served_core *core;
    const js_stub_persona *persona;
    int input, output;
    size_t thread, threads_listed;
    bool acknowledges, is_finished;
    size_t next, available;
    char received[4096];
} stub;

/* "ADDRESS,LENGTH", in hex. */
static size_t parse_range(const char *text, uint64_t *start) {
    char *end;
    *start = strtoull(text, &end, 16);
    uint64_t length = *end == ',' ? strtoull(end + 1, NULL, 16) : 0;
    return JS_MIN(length, READ_LIMIT);
}

void js_stub_transfer(js_buffer *reply, const char *packet, const js_buffer *object) {
    uint64_t offset;
    size_t length = parse_range(strrchr(packet, ':') + 1, &offset);
    offset = JS_MIN(offset, object->size);
    length = JS_MIN(length, object->size - offset);
    js_buffer_put(reply, offset + length == object->size ? "l" : "m");
    for (size_t i = 0; i < length; i++) {
        char byte = object->data[offset + i];
        bool is_special = byte == '$' || byte == '#' || byte == '}' || byte == '*';
        if (is_special)
            js_buffer_put(reply, "}");
        js_buffer_byte(reply, is_special ? byte ^ 0x20 : byte);
    }
    reply->failed |= object->failed;
}

/* -1 once the debugger has gone. */
static int receive_byte(stub *self) {
    while (self->next == self->available) {
        ssize_t got = read(self->input, self->received, sizeof self->received);
        if (got == 0 || (got < 0 && errno != EINTR))
            return -1;
        self->next = 0;
        self->available = got < 0 ? 0 : got;
    }
    return (uint8_t)self->received[self->next++];
}

/* The link is a pipe, so the checksum cannot be wrong. */
static bool receive_packet(stub *self, js_buffer *packet) {
    int byte;
    while ((byte = receive_byte(self)) >= 0 && byte != '$')
        continue;
    js_buffer_truncate(packet, 0);
    while ((byte = receive_byte(self)) >= 0 && byte != '#')
        if (packet->size < PACKET_LIMIT)
            js_buffer_byte(packet, (uint8_t)byte);
    for (int digit = 0; digit < 2 && byte >= 0; digit++)
        byte = receive_byte(self);
    return byte >= 0;
}

static void frame_packet(js_buffer *out, const js_buffer *packet) {
    uint8_t sum = 0;
    for (size_t i = 0; i < packet->size; i++)
        sum += (uint8_t)packet->data[i];
    js_buffer_put(out, "$");
    js_buffer_append(out, packet->data, packet->size);
    js_buffer_printf(out, "#%02x", sum);
    out->failed |= packet->failed;
}

/* The protocol has its own numbers for signals. Only those that dump core matter here. */
static unsigned protocol_signal(int signal) {
    enum { LINUX_BUS = 7, LINUX_SYS = 31, PROTOCOL_BUS = 10, PROTOCOL_SYS = 12 };
    if (signal == LINUX_BUS || signal == LINUX_SYS)
        return signal == LINUX_BUS ? PROTOCOL_BUS : PROTOCOL_SYS;
    return (uint8_t)signal;
}

static void report_stop(const stub *self, int signal, js_buffer *reply) {
    js_buffer_printf(reply, "T%02xthread:%" PRIx64 ";", protocol_signal(signal),
                     self->core->threads->items[0].tid);
}

static void select_thread(stub *self, const char *text, js_buffer *reply) {
    int64_t tid = strtoll(text, NULL, 16);
    const js_threads *threads = self->core->threads;
    for (size_t i = 0; i < threads->count; i++)
        if (threads->items[i].tid == tid)
            self->thread = i;
    js_buffer_put(reply, "OK");
}

static void list_threads(stub *self, js_buffer *reply) {
    const js_threads *threads = self->core->threads;
    for (; self->threads_listed < threads->count && reply->size < READ_LIMIT; self->threads_listed++)
        js_buffer_printf(reply, "%s%" PRIx64, reply->size ? "," : "m",
                         threads->items[self->threads_listed].tid);
    if (!reply->size)
        js_buffer_put(reply, "l");
}

static void read_memory(const stub *self, const char *range, js_buffer *reply) {
    uint8_t bytes[READ_LIMIT];
    uint64_t address;
    size_t length = parse_range(range, &address);
    size_t got = self->persona->read(self->persona->context, address, bytes, length);
    js_buffer_hex(reply, bytes, got);
    if (!got)
        js_buffer_put(reply, "E0e");
}

static void refuse_to_run(const stub *self, js_buffer *out, js_buffer *reply) {
    static const char message[] = "This is a core file, so it cannot run.\n";
    JS_AUTO_BUFFER console = {0};
    js_buffer_put(&console, "O");
    js_buffer_hex(&console, message, strlen(message));
    frame_packet(out, &console);
    /* LLDB would resume again after a stop without a reason. */
    report_stop(self, 0, reply);
    js_buffer_put(reply, "reason:exception;description:");
    js_buffer_hex(reply, message, strlen(message) - 1);
    js_buffer_put(reply, ";");
}

static void answer_query(stub *self, const char *packet, js_buffer *reply) {
    if (js_text_after(packet, "qSupported")) {
        js_buffer_printf(reply, "PacketSize=%x;QStartNoAckMode+%s", PACKET_LIMIT, self->persona->features);
    } else if (strcmp(packet, "QStartNoAckMode") == 0) {
        self->acknowledges = false;
        js_buffer_put(reply, "OK");
    } else if (strcmp(packet, "qfThreadInfo") == 0 || strcmp(packet, "qsThreadInfo") == 0) {
        if (packet[1] == 'f')
            self->threads_listed = 0;
        list_threads(self, reply);
    } else if (strcmp(packet, "qC") == 0) {
        js_buffer_printf(reply, "QC%" PRIx64, self->core->threads->items[0].tid);
    } else if (js_text_after(packet, "qAttached")) {
        js_buffer_put(reply, "1");
    } else {
        self->persona->query(self->persona->context, packet, self->thread, reply);
    }
}

static void answer(stub *self, const char *packet, js_buffer *out) {
    JS_AUTO_BUFFER reply = {0};
    if (self->acknowledges)
        js_buffer_put(out, "+");
    switch (*packet) {
    case '?':
        report_stop(self, self->core->threads->items[0].signal, &reply);
        break;
    case 'H':
        select_thread(self, packet[1] == 'g' ? packet + 2 : "-1", &reply);
        break;
    case 'g':
        self->persona->registers(self->persona->context, self->thread, &reply);
        break;
    case 'm':
        read_memory(self, packet + 1, &reply);
        break;
    case 'G':
    case 'M':
    case 'P':
    case 'Z':
        js_buffer_put(&reply, "E1e"); /* EROFS */
        break;
    case 'c':
    case 'C':
    case 's':
    case 'S':
        refuse_to_run(self, out, &reply);
        break;
    case 'k':
    case 'D':
    case 'T':
        self->is_finished = *packet != 'T';
        js_buffer_put(&reply, *packet == 'k' ? "X09" : "OK");
        break;
    default:
        answer_query(self, packet, &reply);
        break;
    }
    frame_packet(out, &reply);
}

bool js_stub_serve(js_served_core *core, const js_stub_persona *persona, int input, int output,
                   js_error *error) {
    stub self = {.core = core, .persona = persona, .input = input, .output = output, .acknowledges = true};
    JS_AUTO_BUFFER packet = {0};
    JS_AUTO_BUFFER out = {0};
    while (!self.is_finished && receive_packet(&self, &packet)) {
        js_buffer_truncate(&out, 0);
        answer(&self, js_buffer_text(&packet), &out);
        if (!js_buffer_check(&packet, error) || !js_buffer_check(&out, error))
            return false;
        if (!js_file_write_all(output, js_buffer_bytes(&out)))
            break;
    }
    return true;
}
