#include "analyze/formats/hive/csv_column.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>
#include <array>

#include "analyze/readers/text_values.h"

namespace statstore::analyze {
namespace {

enum CsvForm : unsigned {
  kBooleanForm = 1,
  kIntegerForm = 2,
  kLongIntegerForm = 4,  // Beyond 64 bits.
  kRealForm = 8,
  kDateForm = 16,
  kTimestampForm = 32,
  kTextForm = 64,
};

constexpr size_t kMaxExampleBytes = 60;

bool IsNullMarker(std::string_view text) {
  constexpr std::array<std::string_view, 10> kMarkers{"NA",   "N/A",  "n/a", "#N/A", "NULL",
                                                      "null", "None", "\\N", "nan",  "-"};
  return std::ranges::count(kMarkers, text) > 0;
}

CsvForm FormOf(std::string_view text) {
  static const RE2 kTimestamp(
      R"(\d{4}-\d\d-\d\d[ T]\d\d?:\d\d(:\d\d(\.\d+)?(Z| UTC| ?[-+][\d:]+)?)?)");
  if (BooleanFromText(text)) return kBooleanForm;
  const std::string_view digits = text.substr(text.starts_with('-') ? 1 : 0);
  if (text == "NaN" || digits == "Infinity" || digits == "Inf") return kRealForm;
  if (text.size() >= 10 && text[4] == '-' && text[7] == '-') {
    if (text.size() == 10) return DateFromText(text, TimeSyntax::kHive) ? kDateForm : kTextForm;
    return RE2::FullMatch({text.data(), text.size()}, kTimestamp) &&
                   TimestampFromText(text, TimeSyntax::kSpark)
               ? kTimestampForm
               : kTextForm;
  }
  const bool zero_padded =
      digits.size() > 1 && digits[0] == '0' && std::isdigit(digits[1] & 0x7F) != 0;
  if (digits.empty() || zero_padded || digits[0] == '+') return kTextForm;
  if (IntegerFromText(text)) return kIntegerForm;
  if (digits.find_first_not_of("0123456789") == std::string_view::npos) {
    return DecimalFromText(text, 0) ? kLongIntegerForm : kTextForm;
  }
  const bool is_real = digits.find_first_not_of("0123456789.eE+-") == std::string_view::npos &&
                       FloatingFromText(text, 64);
  return is_real ? kRealForm : kTextForm;
}

// Such as 1.234,5 or $12 or 01/02/2024 or 2 Jan 2024, whose meaning depends on the country.
bool LooksLikeFigure(std::string_view text) {
  static const RE2 kFigure(
      R"((?i)[\d\s\pZ\p{Sc}\p{Pd}−.,:/%()+'’]*\d[\d\s\pZ\p{Sc}\p{Pd}.,:/%()+'’]*([ap]m)?|)"
      R"([\d\s.-]*(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*[\d\s.,:-]+)");
  return RE2::FullMatch({text.data(), text.size()}, kFigure);
}

std::string TypeOfForms(unsigned forms) {
  const auto within = [&](unsigned allowed) { return forms != 0 && (forms & ~allowed) == 0; };
  if (within(kBooleanForm)) return "boolean";
  if (within(kIntegerForm)) return "bigint";
  if (within(kIntegerForm | kLongIntegerForm)) return "decimal(38,0)";
  if (within(kIntegerForm | kLongIntegerForm | kRealForm)) return "double";
  if (within(kDateForm)) return "date";
  return within(kDateForm | kTimestampForm) ? "timestamp" : "string";
}

}  // namespace

void CsvColumn::Observe(std::string_view value) {
  // So many words settle both the type and the note.
  constexpr int64_t kEnoughWords = 1000;
  if (word_values_ >= kEnoughWords) return;
  if (IsNullMarker(value)) {
    if (null_marker_.empty()) null_marker_ = value;
    return;
  }
  const CsvForm form = FormOf(value);
  forms_ |= form;
  if (form != kTextForm) {
    ++typed_values_;
    needs_spark_ |= value.ends_with("Inf") ||
                    (form == kTimestampForm && !TimestampFromText(value, TimeSyntax::kHive));
    return;
  }
  if (first_text_.empty()) first_text_ = value.substr(0, kMaxExampleBytes);
  ++(LooksLikeFigure(value) ? figure_values_ : word_values_);
}

std::string CsvColumn::type() const { return TypeOfForms(forms_); }

bool CsvColumn::Holds(std::string_view text) const {
  return type() != "string" && TypeOfForms(forms_ | FormOf(text)) != "string";
}

std::optional<std::string> CsvColumn::Note(std::string_view name) const {
  if (type() != "string") {
    if (null_marker_.empty()) return std::nullopt;
    return fmt::format("In column {}, '{}' is read as NULL.", name, null_marker_);
  }
  if (first_text_.empty() || word_values_ >= typed_values_ + figure_values_ ||
      word_values_ > typed_values_ / 2 + 1) {
    return std::nullopt;
  }
  return fmt::format(
      "Column {} is a string because of '{}'. Numbers are read as -1234.5 and dates as 2024-01-31.",
      name, first_text_);
}

}  // namespace statstore::analyze
