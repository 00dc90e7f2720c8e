#include "command/command.h"

#include "command/symbol_report.h"
#include "runtime/assembly.h"
#include "support/file.h"
#include "support/numbers.h"
#include "support/text.h"

typedef struct listing {
    js_invocation *invocation;
    js_assembly *assembly; /* NULL if there is none to take names from */
    js_symbols *symbols;
    const char *symbols_path;
    js_bytes file;
    js_symbols *own_symbols; /* if the user named the symbol file */

    const char *pattern; /* or NULL */
    uint32_t token;      /* if the pattern is one */
    size_t printed;
    js_symbol_report report;
    js_buffer name, signature;
} listing;

static void listing_deinit(listing *self) {
    free(self->report.points.items);
    js_method_details_deinit(&self->report.details);
    js_buffer_deinit(&self->name);
    js_buffer_deinit(&self->signature);
    js_assembly_close(self->assembly);
    js_symbols_close(self->own_symbols);
    js_file_unmap(&self->file);
}

/* App.dll.mdb belongs to App.dll, and App.pdb to App.dll or App.exe. */
static void seek_assembly(listing *self) {
    static const char *const endings[] = {"", ".dll", ".exe"};
    const char *path = self->symbols_path, *extension = strrchr(js_path_base(path), '.');
    js_error stale = {0};
    for (size_t i = 0; extension && i < JS_COUNT(endings) && !self->assembly; i++) {
        JS_AUTO_BUFFER candidate = {0};
        js_buffer_printf(&candidate, "%.*s%s", (int)(extension - path), path, endings[i]);
        js_assembly *assembly = js_assembly_open_file(NULL, js_buffer_text(&candidate), NULL);
        if (assembly && js_assembly_check_symbols(assembly, self->symbols, &stale))
            self->assembly = assembly;
        else
            js_assembly_close(assembly);
    }
    if (!self->assembly && stale.status != JS_OK)
        js_invocation_note(self->invocation, "no names for %s: %s", path, stale.message);
}

static bool open_input(listing *self, const char *path, js_error *error) {
    if (!js_file_map(path, &self->file, error))
        return false;
    if (js_pe_has_magic(self->file)) {
        self->assembly = js_assembly_open_bytes(NULL, self->file, path, error);
        self->symbols = self->assembly ? js_assembly_symbols(self->assembly, error) : NULL;
        self->symbols_path = self->symbols ? self->assembly->symbols_path : NULL;
        return self->symbols;
    }
    if (self->file.size && !js_symbols_have_magic(self->file))
        return js_fail(error, JS_USAGE, "%s is not an assembly, a portable PDB or an .mdb file", path);
    self->symbols = self->own_symbols = js_symbols_open(self->file, error);
    self->symbols_path = path;
    if (!self->symbols)
        return js_fail_within(error, "cannot use the symbols in %s", path);
    seek_assembly(self);
    return true;
}

/* Mono's formats can hold a name, with the parameters in it. */
static void name_from_symbols(listing *self) {
    js_symbol_report *report = &self->report;
    if (!js_symbols_details(self->symbols, report->token, &report->details, NULL) || !report->details.name)
        return;
    size_t length = strcspn(report->details.name, "(");
    js_buffer_append(&self->name, report->details.name, length);
    js_buffer_put(&self->signature, report->details.name + length);
}

static bool is_chosen(listing *self) {
    uint32_t token = self->report.token;
    if (self->token && self->token != token)
        return false;
    js_buffer_truncate(&self->name, 0);
    js_buffer_truncate(&self->signature, 0);
    if (!self->assembly || !js_name_member(&self->assembly->metadata, token, NULL, &self->name, NULL))
        name_from_symbols(self);
    return !self->pattern || self->token ||
           (self->name.size && js_method_name_matches(self->pattern, self->name.data));
}

static void print_heading(listing *self) {
    js_output *out = &self->invocation->out;
    if (!self->invocation->json) {
        js_output_line(out, JS_STYLE_HEADING, "%s: %s", self->symbols_path, self->symbols->format_name);
        return;
    }
    js_output_printf(out, "{\"format\": \"%s\", \"symbols\": ", self->symbols->format_name);
    js_output_json_part(out, js_json_text(self->symbols_path));
    js_output_json_text(out, ", \"assembly\": ", self->assembly ? self->assembly->path : NULL);
    js_output_printf(out, ",\n\"documents\": ");
    js_symbol_documents_json(out, self->symbols);
    js_output_printf(out, ",\n\"methods\": [");
}

static void print_method(listing *self) {
    js_symbol_report *report = &self->report;
    js_error failure = {0};
    js_symbols_details(self->symbols, report->token, &report->details, &failure);
    js_symbols_points(self->symbols, report->token, &report->points, &failure);
    report->failure = failure.status == JS_OK ? NULL : failure.message;
    if (!self->pattern && !report->failure && !report->points.count && !report->details.locals.count)
        return;
    if (self->assembly && !self->signature.size)
        js_name_parameters(&self->assembly->metadata, report->token, NULL, &self->signature, NULL);
    report->name = self->name.size ? self->name.data : NULL;
    report->signature = self->signature.size ? self->signature.data : NULL;

    js_output *out = &self->invocation->out;
    bool json = self->invocation->json;
    if (!self->printed)
        print_heading(self);
    js_output_printf(out, "%s\n", json && self->printed ? "," : "");
    (json ? js_symbol_report_json : js_symbol_report_text)(out, report);
    self->printed++;
}

static uint32_t parse_token(const char *text) {
    uint64_t value;
    return js_parse_hex(text, &value) && value <= UINT32_MAX ? value : 0;
}

static bool run(js_invocation *invocation, js_error *error) {
    JS_CLEANUP(listing_deinit) listing self = {.invocation = invocation};
    if (!open_input(&self, invocation->operands[0], error))
        return false;
    self.pattern = invocation->operand_count > 1 ? invocation->operands[1] : NULL;
    self.token = parse_token(self.pattern);
    for (uint32_t i = 0; i < self.symbols->method_count; i++) {
        self.report.token = js_symbols_token_at(self.symbols, i);
        if (is_chosen(&self))
            print_method(&self);
    }
    if (self.pattern && !self.printed)
        return js_fail(error, JS_NOT_FOUND, "no method in %s matches '%s'%s", self.symbols_path, self.pattern,
                       self.assembly || self.token ? "" : "; without its assembly beside it, give a token");
    if (!self.printed)
        print_heading(&self);
    if (invocation->json)
        js_output_printf(&invocation->out, "]}\n");
    return js_buffer_check(&self.name, error) && js_buffer_check(&self.signature, error);
}

const js_command js_command_lines = {
    .name = "lines",
    .summary = "Print the line tables and locals of an assembly, a portable PDB or an .mdb file.",
    .usage = "FILE [METHOD]",
    .details =
        "METHOD is a name (Shop.Ledger.Post), its ending (Ledger.Post), a glob or a token (0x06000001).\n"
        "Names come from the assembly, so a symbol file needs it in the same folder.",
    .flags = JS_IN_SHELL | JS_IN_DEBUGGER | JS_TAKES_JSON,
    .min_operands = 1,
    .max_operands = 2,
    .run = run,
};
