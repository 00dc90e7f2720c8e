#include "command/disasm/view.h"

#include "support/numbers.h"
#include "support/text.h"

#include <stdio.h>

enum { COMMENT_COLUMN = 44, BYTES_WIDTH = 22, INDENT = 4 };

typedef struct printer {
    js_listing_view *view;
    const js_listing *listing;
    js_output *out;
    int address_digits, offset_digits;
    const js_line_row *line; /* that was last shown */
    const char *live;        /* of the row before */
    js_buffer scratch;
} printer;

static void put_spaces(js_output *out, int count) {
    char *spaces = count > 0 ? js_buffer_extend(&out->pending, count) : NULL;
    if (spaces)
        memset(spaces, ' ', count);
}

/* For text that this file made, which needs no checking. */
static void put_own(js_output *out, js_style style, const char *text) {
    if (out->colour)
        js_output_safe(out, style, text);
    else
        js_buffer_put(&out->pending, text);
}

static void print_position(const printer *self, const js_row *row) {
    char text[sizeof "0x0123456789abcdef"] = "", *end = text + sizeof text - 1;
    char *address =
        js_digits_before(end, self->listing->body->address + row->offset, 16, self->address_digits);
    *--address = 'x';
    *--address = '0';
    js_buffer_put(&self->out->pending, js_row_is_current(self->view, self->listing, row) ? "=> " : "   ");
    put_own(self->out, JS_STYLE_ADDRESS, address);
    const char *offset = js_digits_before(end, row->offset, 10, 1);
    js_buffer_put(&self->out->pending, " <+");
    js_buffer_put(&self->out->pending, offset);
    js_buffer_put(&self->out->pending, "> ");
    put_spaces(self->out, self->offset_digits - (int)(end - offset));
}

static void print_lanes(const printer *self, js_lanes lanes) {
    char text[JS_LANE_LIMIT + sizeof "-> "] = "";
    char *next = text;
    bool leads_in = false;
    for (unsigned lane = self->listing->lane_count; lane-- > 0;) {
        bool above = lanes.above >> lane & 1, below = lanes.below >> lane & 1;
        if (lanes.joined >> lane & 1) {
            *next++ = (char)(above && below ? '+' : below ? '/' : '\\');
            leads_in = true;
        } else {
            *next++ = (char)(above ? '|' : leads_in ? '-' : ' ');
        }
    }
    if (self->listing->lane_count)
        memcpy(next, lanes.is_target ? "-> " : leads_in ? "-- " : "   ", sizeof "-> ");
    put_own(self->out, JS_STYLE_FAINT, text);
}

/* Begins a line that stands between two rows, with the arrows that pass it. */
static void print_margin(const printer *self, const js_row *next) {
    int width = (int)strlen("=> 0x <+> ") + self->address_digits + self->offset_digits;
    put_spaces(self->out, width + (self->view->shows_bytes ? BYTES_WIDTH + 1 : 0));
    print_lanes(self, (js_lanes){.above = next ? next->lanes.above : 0});
}

static void print_regions(const printer *self, const js_row *row, const char *regions) {
    for (int length; regions && *regions; regions += length + 1) {
        length = (int)strcspn(regions, "\n");
        print_margin(self, row);
        js_output_line(self->out, JS_STYLE_HEADING, "; %.*s", length, regions);
    }
}

static void print_source(printer *self, const js_row *row) {
    const js_line_row *line = row->line;
    if (!line || (self->line && line->line == self->line->line && strcmp(line->file, self->line->file) == 0))
        return;
    self->line = line;
    print_margin(self, row);
    js_output_styled(self->out, JS_STYLE_FILE, "; %s:%" PRIu32, js_any_path_base(line->file), line->line);
    js_buffer_truncate(&self->scratch, 0);
    js_sources_line(&self->view->sources, self->listing->body->identity.assembly, line, &self->scratch);
    if (self->scratch.size)
        js_output_styled(self->out, JS_STYLE_PLAIN, "  %s", self->scratch.data);
    js_output_printf(self->out, "\n");
}

static void print_comments(printer *self, const js_row *row) {
    js_buffer *text = &self->scratch;
    js_buffer_truncate(text, 0);
    if (row->comment)
        js_buffer_printf(text, "; %s", row->comment);
    /* Through interruptible code, only the changes are shown. */
    bool is_news = row->live && (row->live != self->live || row->label);
    if (is_news)
        js_buffer_printf(text, "; live: %s", *row->live ? row->live : "nothing");
    else if (self->live && !row->live && self->listing->is_interruptible)
        js_buffer_put(text, "; not interruptible");
    self->live = row->live;
    if (text->size) {
        put_spaces(self->out, JS_MAX(COMMENT_COLUMN - (int)strlen(row->text), 1));
        js_output_safe(self->out, JS_STYLE_FAINT, text->data);
    }
}

static void print_row(printer *self, const js_row *row) {
    js_output *out = self->out;
    print_regions(self, row, row->regions);
    if (row->label) {
        print_margin(self, row);
        js_output_line(out, JS_STYLE_HEADING, "L%u:", row->label);
    }
    if (self->view->shows_source)
        print_source(self, row);

    print_position(self, row);
    if (self->view->shows_bytes) {
        js_buffer_truncate(&self->scratch, 0);
        js_buffer_hex(&self->scratch, self->listing->body->code.data + row->offset, row->size);
        js_output_printf(out, "%-*s ", BYTES_WIDTH, js_buffer_text(&self->scratch));
    }
    print_lanes(self, row->lanes);
    put_spaces(out, INDENT);
    js_output_safe(out, row->reference_count ? JS_STYLE_FUNCTION : JS_STYLE_PLAIN, row->text);
    print_comments(self, row);
    js_buffer_put(&out->pending, "\n");
}

static void print_heading(js_output *out, const js_listing *listing) {
    const js_identity *identity = &listing->body->identity;
    js_output_styled(out, JS_STYLE_HEADING, "%s%s", identity->name,
                     identity->signature ? identity->signature : "");
    if (identity->tier)
        js_output_styled(out, JS_STYLE_FAINT, " [%s]", identity->tier);
    if (identity->assembly)
        js_output_styled(out, JS_STYLE_PLAIN, " in %s", identity->assembly);
    js_output_printf(out, ", %zu bytes\n", listing->body->code.size);
    if (listing->untracked)
        js_output_printf(out, "; live throughout: %s\n", listing->untracked);
}

void js_print_listing(js_listing_view *view, const js_listing *listing) {
    const js_body *body = listing->body;
    printer self = {
        .view = view,
        .listing = listing,
        .out = view->out,
        .address_digits = snprintf(NULL, 0, "%" PRIx64, body->address + body->code.size),
        .offset_digits = snprintf(NULL, 0, "%zu", body->code.size),
    };
    print_heading(view->out, listing);
    for (size_t i = 0; i < listing->rows.count; i++)
        print_row(&self, &listing->rows.items[i]);
    print_regions(&self, NULL, listing->last_regions);
    view->out->pending.failed |= self.scratch.failed;
    js_buffer_deinit(&self.scratch);
}
