#include "analyze/formats/hive/csv_column.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <cfloat>
#include <cmath>
#include <map>

#include "analyze/readers/text_values.h"
#include "common/error.h"
#include "stats/cell.h"

namespace statstore::analyze {
namespace {

enum CsvForm : unsigned {
  kBooleanForm = 1,
  kIntegerForm = 2,
  kLongIntegerForm = 4,  // Beyond 64 bits.
  kRealForm = 8,         // With an exponent, or not finite.
  kDateForm = 16,
  kTimestampForm = 32,
  kValueForm = 64,
  kPointForm = 128,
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
    if (text.size() == 10) return DateFromText(text, TimeSyntax::kHive) ? kDateForm : kValueForm;
    return RE2::FullMatch({text.data(), text.size()}, kTimestamp) &&
                   TimestampFromText(text, TimeSyntax::kSpark)
               ? kTimestampForm
               : kValueForm;
  }
  const bool zero_padded =
      digits.size() > 1 && digits[0] == '0' && std::isdigit(digits[1] & 0x7F) != 0;
  if (digits.empty() || zero_padded || digits[0] == '+') return kValueForm;
  if (IntegerFromText(text)) return kIntegerForm;
  if (digits.find_first_not_of("0123456789") == std::string_view::npos) {
    return DecimalFromText(text, 0) ? kLongIntegerForm : kValueForm;
  }
  const auto real = digits.find_first_not_of("0123456789.eE+-") == std::string_view::npos
                        ? FloatingFromText(text, 64)
                        : std::nullopt;
  const size_t mark = digits.find_first_of("eE");
  if (!real || mark == std::string_view::npos) return real ? kPointForm : kValueForm;
  // A program writes a point, a sign or a small e. Without them, as in 48213E12, it is a code.
  const bool is_code = digits.find_first_of(".e+-") == std::string_view::npos;
  const bool is_zero = digits.substr(0, mark).find_first_not_of("0.") == std::string_view::npos;
  return is_code || std::isinf(*real) || (*real == 0 && !is_zero) ? kValueForm : kRealForm;
}

bool IsHiveTimestamp(std::string_view text) {
  return TimestampFromText(text, TimeSyntax::kHive) &&
         IsUsualForm(text, ValueKind::kTimestamp, TimeSyntax::kHive);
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
  if (within(kIntegerForm | kLongIntegerForm | kPointForm | kRealForm)) return "double";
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
  if (form != kValueForm) {
    ++typed_values_;
    if (form == kIntegerForm || form == kLongIntegerForm || form == kPointForm)
      ObserveDigits(value);
    needs_spark_ |= value.ends_with("Inf") || (form == kTimestampForm && !IsHiveTimestamp(value));
    return;
  }
  if (first_text_.empty()) first_text_ = value.substr(0, kMaxExampleBytes);
  ++(LooksLikeFigure(value) ? figure_values_ : word_values_);
}

void CsvColumn::ObserveDigits(std::string_view number) {
  if (number.starts_with('-')) number.remove_prefix(1);
  const size_t point = std::min(number.find('.'), number.size());
  const int fraction = std::max(static_cast<int>(number.size() - point) - 1, 0);
  whole_digits_ = std::max(whole_digits_, static_cast<int>(point));
  fraction_digits_ = std::max(fraction_digits_, fraction);
  points_may_group_ &= fraction == 0 || (fraction == 3 && point <= 3 && number[0] != '0');
  if (const size_t last = number.find_last_not_of("0."); last != std::string_view::npos) {
    const size_t first = number.find_first_not_of("0.");
    const int digits = static_cast<int>(last - first) + (first < point && point < last ? 0 : 1);
    significant_digits_ = std::max(significant_digits_, digits);
    if (last > point) needed_places_ = std::max(needed_places_, static_cast<int>(last - point));
  }
  has_fixed_point_ |= fraction > 1 && number.ends_with('0');
  largest_ = std::max(largest_, FloatingFromText(number, 64).value_or(0));
}

std::string CsvColumn::InferredType() const {
  std::string type = TypeOfForms(forms_);
  // Money has cents, or a fixed number of places. A double would also lose a long number's digits.
  constexpr int kDigitsOfDouble = 15;
  const bool is_decimal =
      fraction_digits_ == 2 || has_fixed_point_ || whole_digits_ > kDigitsOfDouble;
  const int digits = whole_digits_ + fraction_digits_;
  if (type != "double" || (forms_ & kRealForm) != 0 || !is_decimal || digits > 38) return type;
  // Later files may hold larger amounts.
  return fmt::format("decimal({},{})", digits <= kDigitsOfDouble ? 18 : 38, fraction_digits_);
}

std::string CsvColumn::type() const { return declared_.empty() ? InferredType() : declared_; }

void CsvColumn::Declare(std::string_view name, const std::string& type) {
  if (type.empty()) return;
  const ColumnType wanted = ColumnType::Parse(type).value();
  const auto within = [&](unsigned allowed) { return (forms_ & ~allowed) == 0; };
  constexpr unsigned kExactForms = kIntegerForm | kLongIntegerForm | kPointForm;
  const std::map<ValueKind, bool> holds{
      {ValueKind::kString, true},
      {ValueKind::kBoolean, within(kBooleanForm)},
      {ValueKind::kInteger,
       within(kIntegerForm) && (wanted.bits == 64 || largest_ < std::exp2(wanted.bits - 1))},
      {ValueKind::kFloating,
       within(kExactForms | kRealForm) &&
           (wanted.bits == 64 ? InferredType() == "double" || significant_digits_ <= DBL_DIG
                              : significant_digits_ <= FLT_DIG)},
      {ValueKind::kDecimal, within(kExactForms) && needed_places_ <= wanted.scale &&
                                (largest_ < 1 || whole_digits_ <= wanted.precision - wanted.scale)},
      {ValueKind::kDate, within(kDateForm)},
      {ValueKind::kTimestamp, within(kDateForm | kTimestampForm)}};
  if (!holds.at(wanted.kind)) {
    std::string held = "values of type " + InferredType();
    if (within(kExactForms)) {
      held = fmt::format("numbers with up to {} digits before the point and {} after it",
                         whole_digits_, needed_places_);
    }
    throw Error(ErrorCode::kInvalidInput, "column {} cannot be {}: it has {}", name, type,
                first_text_.empty() ? held : fmt::format("text such as '{}'", first_text_));
  }
  declared_ = type;
}

bool CsvColumn::needs_spark() const {
  const bool has_bare_dates = type() == "timestamp" && (forms_ & kDateForm) != 0;
  return has_bare_dates || (needs_spark_ && type() != "string");
}

bool CsvColumn::Holds(std::string_view text) const {
  return type() != "string" && TypeOfForms(forms_ | FormOf(text)) != "string";
}

std::optional<std::string> CsvColumn::Note(std::string_view name,
                                           bool may_have_decimal_commas) const {
  if (may_have_decimal_commas && points_may_group_ && fraction_digits_ > 0 && declared_.empty() &&
      type() != "string") {
    return fmt::format(
        "In column {}, a point is read as the decimal mark. If it parts thousands, as in 12.500 "
        "for 12500, make the column a string with --columns.",
        name);
  }
  if (type() != "string") {
    if (null_marker_.empty()) return std::nullopt;
    return fmt::format("In column {}, '{}' is read as NULL.", name, null_marker_);
  }
  if (!declared_.empty() || first_text_.empty() || word_values_ >= typed_values_ + figure_values_ ||
      word_values_ > typed_values_ / 2 + 1) {
    return std::nullopt;
  }
  return fmt::format(
      "Column {} is a string because of '{}'. Numbers must look like -1234.5, and dates like "
      "2024-01-31.",
      name, first_text_);
}

}  // namespace statstore::analyze
