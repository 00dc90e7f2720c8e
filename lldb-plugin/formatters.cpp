#include "formatters.h"

#include "hooks.h"
#include "jitscope/values.h"

#include <algorithm>
#include <array>
#include <cinttypes>
#include <string_view>

namespace jitscope {
namespace {

constexpr uint64_t string_limit = 1024, uncapped_string_limit = 1 << 20;
constexpr unsigned item_limit = 200;
// Both runtimes keep an array's length this far before its first element.
constexpr uint64_t length_before_items = 8;

// An array's summary holds those of its elements. They share one allowance, which also ends any cycle.
thread_local unsigned items_left = 0, depth = 0;

struct Sequence {
    lldb::SBType item;
    uint64_t first = 0, length = 0;
};

bool readLength(lldb::SBValue &value, uint64_t address, Sequence &sequence) {
    lldb::SBError error;
    sequence.length = value.GetProcess().ReadUnsignedFromMemory(address, sizeof(int32_t), error);
    return error.Success() && sequence.length <= INT32_MAX;
}

// The object has its length, and then its items.
bool readSequence(lldb::SBValue pointer, Sequence &sequence) {
    lldb::SBType layout = pointer.GetType().GetPointeeType();
    uint64_t object = pointer.GetValueAsUnsigned();
    if (layout.GetNumberOfFields() != 2)
        return false;
    sequence.item = layout.GetFieldAtIndex(1).GetType().GetArrayElementType();
    sequence.first = object + layout.GetFieldAtIndex(1).GetOffsetInBytes();
    return readLength(pointer, object + layout.GetFieldAtIndex(0).GetOffsetInBytes(), sequence);
}

bool putIfNull(lldb::SBValue pointer, lldb::SBStream &out) {
    bool is_null = pointer.GetValueAsUnsigned(1) == 0;
    if (is_null)
        out.Printf("null");
    return is_null;
}

// NOLINTBEGIN(performance-unnecessary-value-param, misc-no-recursion): LLDB's signatures; structs nest
void putItem(lldb::SBValue item, lldb::SBStream &out) {
    items_left -= items_left > 0;
    const char *summary = item.GetSummary(), *plain = item.GetValue();
    if (summary || plain || !item.MightHaveChildren()) {
        out.Printf("%s", summary ? summary : plain ? plain : "?");
        return;
    }
    out.Printf("{");
    uint32_t index = 0, count = item.GetNumChildren();
    for (; index < count && items_left; index++) {
        lldb::SBValue field = item.GetChildAtIndex(index);
        out.Printf("%s%s = ", index ? ", " : "", field.GetName() ? field.GetName() : "?");
        putItem(field, out);
    }
    out.Printf("%s}", index < count ? "..." : "");
}

void putItems(lldb::SBValue &array, Sequence &items, lldb::SBStream &out) {
    if (depth++ == 0)
        items_left = item_limit;
    out.Printf("length=%" PRIu64 " {", items.length);
    uint64_t index = 0;
    for (; index < items.length && items_left; index++) {
        out.Printf("%s", index ? ", " : "");
        putItem(
            array.CreateValueFromAddress("item", items.first + index * items.item.GetByteSize(), items.item),
            out);
    }
    out.Printf("%s}", index < items.length ? "..." : "");
    depth--;
}

bool summarizeArray(lldb::SBValue value, lldb::SBTypeSummaryOptions /*options*/, lldb::SBStream &out) {
    bool is_variable = value.TypeIsPointerType();
    lldb::SBValue pointer = is_variable ? value : value.GetChildAtIndex(0);
    if (putIfNull(pointer, out))
        return true;
    Sequence items{pointer.GetType().GetPointeeType(), pointer.GetValueAsUnsigned()};
    if (is_variable ? readLength(value, items.first - length_before_items, items)
                    : readSequence(pointer, items))
        putItems(value, items, out);
    else
        out.Printf("%#" PRIx64, pointer.GetValueAsUnsigned());
    return true;
}

// LLDB looks through any number of pointers for a summary, so a string[] gets that of a string.
bool isArray(lldb::SBValue &value) {
    const char *mark = value.GetType().GetTypedefedType().GetName();
    return mark && std::string_view(mark).rfind("jitscope.", 0) == 0;
}

bool summarizeString(lldb::SBValue value, lldb::SBTypeSummaryOptions options, lldb::SBStream &out) {
    if (isArray(value))
        return summarizeArray(value, options, out);
    lldb::SBValue pointer = value.TypeIsPointerType() ? value : value.AddressOf();
    Sequence text;
    if (putIfNull(pointer, out))
        return true;
    if (!readSequence(pointer, text))
        return false;
    bool is_capped = options.GetCapping() == lldb::eTypeSummaryCapped;
    std::vector<char16_t> units(std::min(text.length, is_capped ? string_limit : uncapped_string_limit));
    lldb::SBError error;
    if (!units.empty())
        value.GetProcess().ReadMemory(text.first, units.data(), units.size() * sizeof(char16_t), error);
    std::vector<char> quoted((units.size() + 1) * JS_VALUE_BYTES_PER_UNIT);
    js_value_string(units.data(), units.size(), quoted.data(), quoted.size());
    if (!error.Fail())
        out.Printf("%s%s", quoted.data(), units.size() < text.length ? "..." : "");
    return !error.Fail();
}

bool summarizeObject(lldb::SBValue value, lldb::SBTypeSummaryOptions options, lldb::SBStream &out) {
    if (isArray(value))
        return summarizeArray(value, options, out);
    std::array<char, string_limit> text{};
    Process *process = processOf(value.GetTarget());
    return process && process->inferior() &&
           js_inferior_describe_object(process->inferior(), value.GetValueAsUnsigned(), text.data(),
                                       text.size()) &&
           (out.Printf("%s", text.data()), true);
}

bool summarizeDecimal(lldb::SBValue value, lldb::SBTypeSummaryOptions /*options*/, lldb::SBStream &out) {
    std::array<uint8_t, JS_DECIMAL_SIZE> bytes{};
    std::array<char, string_limit> text{};
    lldb::SBError error;
    return value.GetData().ReadRawData(error, 0, bytes.data(), bytes.size()) == bytes.size() &&
           js_value_decimal(bytes.data(), text.data(), text.size()) && (out.Printf("%s", text.data()), true);
}
// NOLINTEND(performance-unnecessary-value-param, misc-no-recursion)

} // namespace

void addFormatters(lldb::SBDebugger &debugger) {
    constexpr uint32_t whole = lldb::eTypeOptionCascade | lldb::eTypeOptionHideChildren;
    constexpr uint32_t direct = lldb::eTypeOptionCascade | lldb::eTypeOptionSkipPointers;
    lldb::SBTypeCategory category = debugger.CreateCategory("jitscope");
    auto add = [&](const char *name, bool is_pattern, lldb::SBTypeSummary::FormatCallback summarize,
                   uint32_t options) {
        category.AddTypeSummary(lldb::SBTypeNameSpecifier(name, is_pattern),
                                lldb::SBTypeSummary::CreateWithCallback(summarize, options, "jitscope"));
    };
    add("System.String", false, summarizeString, whole | lldb::eTypeOptionHideValue);
    add("System.Object", false, summarizeObject, whole);
    add("System.Decimal", false, summarizeDecimal, whole | direct);
    add(R"(^jitscope\.(array|items)\.)", true, summarizeArray, whole | direct | lldb::eTypeOptionHideValue);
    category.AddTypeFormat(lldb::SBTypeNameSpecifier("System.Byte"),
                           lldb::SBTypeFormat(lldb::eFormatUnsigned, direct));
    category.AddTypeFormat(lldb::SBTypeNameSpecifier("System.SByte"),
                           lldb::SBTypeFormat(lldb::eFormatDecimal, direct));
    category.SetEnabled(true);
}

} // namespace jitscope
