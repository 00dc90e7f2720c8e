#include "command/asmdiff/report.h"
#include "command/asmdiff/sides.h"
#include "support/file.h"

#include <sys/ioctl.h>

enum {
    USUAL_TOP = 10,
    HTML_TOP = 100,
    USUAL_CONTEXT = 3,
    USUAL_WIDTH = 180,
    NARROWEST_SIDE_BY_SIDE = 120,
};

typedef struct options {
    js_option_list ignored, baselines;
    const char *tier, *html, *top, *context;
    int width;
    bool unified, side_by_side, att, markdown, strict, ignore_one_sided;
} options;

static bool parse_count(const char *option, const char *text, size_t *count, js_error *error) {
    if (!text)
        return true;
    char *end;
    unsigned long number = strtoul(text, &end, 10);
    if (strcmp(text, "all") != 0 && (end == text || *end || *text == '-'))
        return js_fail(error, JS_USAGE, "--%s needs a number or 'all', not '%s'", option, text);
    *count = *end ? JS_ALL_CONTEXT : JS_MIN(number, JS_ALL_CONTEXT);
    return true;
}

static size_t output_width(const js_invocation *invocation, const options *chosen) {
    struct winsize window;
    if (chosen->width)
        return chosen->width;
    if (invocation->out.is_terminal && ioctl(STDOUT_FILENO, TIOCGWINSZ, &window) == 0 && window.ws_col)
        return window.ws_col;
    return USUAL_WIDTH;
}

static bool choose_layout(const js_invocation *invocation, const options *chosen, bool is_html,
                          js_report *report, js_error *error) {
    size_t context = report->is_detailed && !chosen->markdown ? JS_ALL_CONTEXT : USUAL_CONTEXT;
    report->top = is_html ? HTML_TOP : USUAL_TOP;
    if (!parse_count("top", chosen->top, &report->top, error) ||
        !parse_count("context", chosen->context, &context, error))
        return false;
    report->style = (js_view_style){chosen->att ? JS_SYNTAX_ATT : JS_SYNTAX_INTEL, context};
    report->width = output_width(invocation, chosen);
    report->is_unified = chosen->unified || (!chosen->side_by_side && report->width < NARROWEST_SIDE_BY_SIDE);
    return true;
}

static bool save_html(js_invocation *invocation, js_report report, js_error *error) {
    const options *chosen = invocation->options;
    js_output page = {.held = true};
    bool done = choose_layout(invocation, chosen, true, &report, error) &&
                js_report_html(&report, &page, error) && js_buffer_check(&page.pending, error) &&
                js_file_replace(chosen->html, js_buffer_bytes(&page.pending), error);
    js_buffer_deinit(&page.pending);
    return done;
}

static bool run(js_invocation *invocation, js_error *error) {
    const options *chosen = invocation->options;
    if (chosen->markdown && invocation->json)
        return js_fail(error, JS_USAGE, "choose one of --markdown and --json");
    JS_CLEANUP(js_sides_deinit) js_sides sides = {0};
    JS_CLEANUP(js_diff_deinit) js_diff diff = {0};
    for (size_t i = 0; i < chosen->ignored.count; i++)
        if (!js_changes_parse(chosen->ignored.items[i], &diff.ignored, error))
            return false;
    if (!js_sides_open(&sides, invocation, chosen->tier, &diff, error) ||
        !js_sides_add_reruns(&sides, &chosen->baselines, &diff, error))
        return false;
    js_report report = {.diff = &diff, .is_detailed = sides.names_methods};
    if (!choose_layout(invocation, chosen, false, &report, error) || !js_diff_run(&diff, error) ||
        (chosen->html && !save_html(invocation, report, error)))
        return false;

    const size_t *verdicts = diff.totals.verdicts;
    size_t passed = verdicts[JS_VERDICT_SAME] + (chosen->strict ? 0 : verdicts[JS_VERDICT_UNRESOLVED]);
    if (chosen->ignore_one_sided)
        passed += verdicts[JS_VERDICT_ONLY_A] + verdicts[JS_VERDICT_ONLY_B];
    invocation->exit_status = passed == diff.entries.count ? JS_EXIT_DONE : JS_EXIT_DIFFERENT;
    if (invocation->json)
        return js_report_json(&report, &invocation->out, error);
    return (chosen->markdown ? js_report_markdown : js_report_text)(&report, &invocation->out, error);
}

const js_command js_command_asmdiff = {
    .name = "asmdiff",
    .summary = "Compare the code of two runs, images, tiers or methods.",
    .usage = "A B [METHOD]\nTARGET A [METHOD]\nTARGET [--tier TIER] METHOD\nTARGET METHOD METHOD",
    .debugger_usage = "[--tier TIER] [METHOD]\nA [METHOD]\nMETHOD METHOD\nA B [METHOD]",
    .details =
        "A and B are snapshots or ReadyToRun images; with only A, the other side is the target. One METHOD\n"
        "alone is compared with another of its tiers. In a debugger METHOD defaults to the selected "
        "frame's.\n"
        "The classes of change are registers, frame, padding, constant, callee and structure.\n"
        "The exit status is 0 without differences, 1 with some and 2 after an error.",
    .flags = JS_IN_SHELL | JS_IN_DEBUGGER | JS_TAKES_TARGET | JS_TAKES_JSON,
    .max_operands = 3,
    .options =
        (const js_option[]){
            {"ignore", 'i', JS_OPTION_LIST, offsetof(options, ignored), "CLASS,...",
             "do not count these classes of change"},
            {"baseline", 'b', JS_OPTION_LIST, offsetof(options, baselines), "FILE",
             "another run of A, which cancels what differs by run"},
            {"strict", 0, JS_OPTION_FLAG, offsetof(options, strict), NULL,
             "exit with 1 for unresolved methods too"},
            {"ignore-one-sided", 0, JS_OPTION_FLAG, offsetof(options, ignore_one_sided), NULL,
             "do not exit with 1 for methods that one side lacks"},
            {"tier", 't', JS_OPTION_STRING, offsetof(options, tier), "TIER",
             "the tier to compare a method with"},
            {"top", 'n', JS_OPTION_STRING, offsetof(options, top), "N|all", "methods to show in each list"},
            {"unified", 'u', JS_OPTION_FLAG, offsetof(options, unified), NULL, "show code in one column"},
            {"side-by-side", 'y', JS_OPTION_FLAG, offsetof(options, side_by_side), NULL,
             "show code in two, even on a narrow terminal"},
            {"context", 'C', JS_OPTION_STRING, offsetof(options, context), "N|all",
             "lines to show around each change"},
            {"width", 'W', JS_OPTION_INTEGER, offsetof(options, width), "N",
             "columns of the side-by-side view"},
            {"att", 0, JS_OPTION_FLAG, offsetof(options, att), NULL, "AT&T syntax"},
            {"html", 0, JS_OPTION_STRING, offsetof(options, html), "FILE",
             "also write a report for a browser"},
            {"markdown", 0, JS_OPTION_FLAG, offsetof(options, markdown), NULL,
             "print Markdown for a pull request"},
            {0},
        },
    .options_size = sizeof(options),
    .run = run,
};
