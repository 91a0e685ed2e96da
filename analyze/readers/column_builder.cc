#include "analyze/readers/column_builder.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "analyze/readers/text_values.h"
#include "common/calendar.h"
#include "common/error.h"

namespace statstore::analyze {
namespace {

constexpr int64_t kMicrosInDay = kSecondsPerDay * kMicrosPerSecond;

constexpr std::string_view kRoundedValue = "has more digits than in the table";
constexpr std::string_view kFinerThanMicros = "has times finer than the microseconds of Spark";

constexpr auto kPowersOfTen = [] {
  std::array<__int128, 39> powers{1};
  for (size_t i = 1; i < powers.size(); ++i) powers[i] = powers[i - 1] * 10;
  return powers;
}();

// Rounds half away from zero. Nothing on overflow.
std::optional<__int128> Rescale(__int128 digits, int shift) {
  if (shift == 0 || digits == 0) return digits;
  if (std::abs(shift) >= std::ssize(kPowersOfTen)) {
    return shift < 0 ? std::optional<__int128>(0) : std::nullopt;
  }
  const __int128 power = kPowersOfTen[std::abs(shift)];
  if (shift < 0) return digits / power + digits % power / (power / 2);
  if (__builtin_mul_overflow(digits, power, &digits)) return std::nullopt;
  return digits;
}

// Hive drops the fraction of "12.7" when it reads an integer.
std::optional<int64_t> WholePartFromText(std::string_view text) {
  if (const auto value = IntegerFromText(text)) return value;
  const size_t point = text.find('.');
  if (point == std::string_view::npos ||
      text.find_first_not_of("0123456789", point + 1) != std::string_view::npos) {
    return std::nullopt;
  }
  return IntegerFromText(text.substr(0, point));
}

std::string_view WithoutPadding(std::string_view text) {
  return text.substr(0, text.find_last_not_of(' ') + 1);
}

std::string_view FirstCharacters(std::string_view text, int64_t count) {
  if (std::ssize(text) <= count) return text;
  for (size_t i = 0; i < text.size(); ++i) {
    const bool starts_character = (text[i] & 0xC0) != 0x80;
    if (starts_character && count-- == 0) return text.substr(0, i);
  }
  return text;
}

}  // namespace

ColumnBuilder::ColumnBuilder(const SplitRead& read, const ScanColumn& column)
    : read_(read),
      column_(column),
      type_(column.type),
      source_(read.layout.has_snapshots() ? &read.layout.SourceOf(column) : nullptr),
      decimal_limit_(kPowersOfTen.at(type_.precision)) {}

void ColumnBuilder::RaiseDoubt(std::string_view what, bool hive_may_differ) {
  Doubt& doubt = read_.doubt;
  // This runs for each value, and must cost little from the second on.
  if (doubt && doubt.hive_may_differ >= hive_may_differ) return;
  doubt.Add({fmt::format("the column {} {}", column_.name, what), hive_may_differ});
}

bool ColumnBuilder::IsWidenedFrom(ValueKind kind) const {
  if (source_ == nullptr) return false;
  if (kind == ValueKind::kDate) return type_.kind == ValueKind::kTimestamp;
  return kind == ValueKind::kInteger &&
         (type_.kind == ValueKind::kDecimal || type_.kind == ValueKind::kFloating);
}

void ColumnBuilder::AppendMissing() {
  if (source_ != nullptr && source_->initial) {
    const auto* bytes = std::get_if<std::string>(&*source_->initial);
    return bytes != nullptr ? PushBytes(*bytes) : PushNumber(std::get<int64_t>(*source_->initial));
  }
  const auto found = layout().defaults.find(column_.field);
  if (found == layout().defaults.end()) return AppendNull();
  RaiseDoubt("is missing, and not every engine reads its default in its place");
  return found->second ? AppendText(*found->second) : AppendNull();
}

void ColumnBuilder::AppendMisfit() {
  const Layout::Format format = layout().format;
  const bool all_read_null = format == Layout::Format::kText || format == Layout::Format::kCsv;
  if (!all_read_null || layout().defaults.contains(column_.field)) {
    RaiseDoubt("has a value that does not fit its type");
  }
  AppendNull();
}

void ColumnBuilder::AppendMalformed(std::string_view text) {
  if (MightBeValue(text, type_.kind)) RaiseDoubt(kUnusualValue);
  AppendMisfit();
}

void ColumnBuilder::PushNumber(int64_t cell) {
  present_.push_back(1);
  numbers_.push_back(cell);
}

void ColumnBuilder::PushBytes(std::string_view cell) {
  present_.push_back(1);
  bytes_.append(cell);
  ends_.push_back(bytes_.size());
}

void ColumnBuilder::PushString(std::string_view text) {
  if (type_.padded) text = WithoutPadding(text);
  if (type_.max_length && std::ssize(text) > *type_.max_length) {
    const std::string_view kept = FirstCharacters(text, *type_.max_length);
    // Spark cuts them only where it reads through Hive's own SerDe.
    const bool all_cut = layout().format == Layout::Format::kText && !layout().is_spark_source();
    if (kept.size() < text.size() && !all_cut) {
      RaiseDoubt("has a value that is longer than its type", layout().is_spark_source());
    }
    text = type_.padded ? WithoutPadding(kept) : kept;
  }
  PushBytes(text);
}

void ColumnBuilder::PushDecimal(__int128 digits) {
  if (digits >= decimal_limit_ || digits <= -decimal_limit_) return AppendMisfit();
  if (type_.is_wide_decimal()) return PushBytes(EncodeWideDecimal(digits));
  PushNumber(static_cast<int64_t>(digits));
}

void ColumnBuilder::RefuseConversion(std::string_view from) const {
  throw Error(ErrorCode::kInvalidInput, "the file has {} values where the table has {}", from,
              KindName(type_.kind));
}

void ColumnBuilder::AppendBoolean(bool value) {
  if (type_.kind != ValueKind::kBoolean) RefuseConversion("boolean");
  PushNumber(value ? 1 : 0);
}

void ColumnBuilder::AppendInteger(int64_t value) {
  if (source_ != nullptr && source_->form == ValueForm::kTime) return PushBytes(SpellTime(value));
  Expect(ValueKind::kInteger);
  switch (type_.kind) {
    case ValueKind::kInteger: {
      const int64_t high_bits = value >> (type_.bits - 1);
      return high_bits == 0 || high_bits == -1 ? PushNumber(value) : AppendMisfit();
    }
    case ValueKind::kFloating:
      return AppendDouble(static_cast<double>(value));
    case ValueKind::kDecimal:
      return AppendDecimal(value, 0);
    case ValueKind::kString:
      return PushString(fmt::format_int(value).c_str());
    default:
      RefuseConversion("integer");
  }
}

void ColumnBuilder::AppendDouble(double value) {
  Expect(ValueKind::kFloating);
  switch (type_.kind) {
    case ValueKind::kFloating: {
      const int64_t cell = EncodeDouble(type_.bits == 32 ? static_cast<float>(value) : value);
      if (cell != EncodeDouble(value)) RaiseDoubt(kRoundedValue);
      return PushNumber(cell);
    }
    case ValueKind::kInteger:
      return std::abs(value) < 0x1p63 ? AppendInteger(static_cast<int64_t>(value)) : AppendNull();
    case ValueKind::kDecimal: {
      std::array<char, 32> shortest{};
      return AppendText({shortest.data(), fmt::format_to(shortest.data(), "{}", value)});
    }
    default:
      RefuseConversion("floating-point");
  }
}

void ColumnBuilder::AppendDecimal(__int128 digits, int scale) {
  Expect(ValueKind::kDecimal);
  switch (type_.kind) {
    case ValueKind::kDecimal: {
      if (scale > type_.scale) RaiseDoubt(kRoundedValue);
      const auto scaled = Rescale(digits, type_.scale - scale);
      return scaled ? PushDecimal(*scaled) : AppendMisfit();
    }
    case ValueKind::kFloating: {
      // Through text, which rounds only once.
      std::array<char, 64> text{};
      return AppendText({text.data(), fmt::format_to(text.data(), "{}e{}", digits, -scale)});
    }
    case ValueKind::kInteger: {
      const __int128 whole = digits / kPowersOfTen.at(scale);
      const auto narrow = static_cast<int64_t>(whole);
      return narrow == whole ? AppendInteger(narrow) : AppendNull();
    }
    default:
      RefuseConversion("decimal");
  }
}

void ColumnBuilder::AppendUnscaled(std::string_view digits, int scale) {
  const auto value = Decimal::FromWire(digits, scale);
  const auto exact = value ? value->DigitsAt(scale) : std::nullopt;
  return exact ? AppendDecimal(*exact, scale) : AppendMisfit();
}

void ColumnBuilder::AppendDate(int64_t days) {
  Expect(ValueKind::kDate);
  switch (type_.kind) {
    case ValueKind::kDate:
      return PushNumber(days);
    case ValueKind::kTimestamp: {
      int64_t micros = 0;
      if (__builtin_mul_overflow(days, kMicrosInDay, &micros)) return AppendNull();
      return PushNumber(micros);
    }
    case ValueKind::kString:
      return PushString(FormatDate(days));
    default:
      RefuseConversion("date");
  }
}

void ColumnBuilder::AppendTimestamp(int64_t micros, int64_t nanos) {
  Expect(ValueKind::kTimestamp);
  // Hive answers nothing about a timestamp from its statistics but the count of NULLs.
  if (nanos != 0) RaiseDoubt(kFinerThanMicros, /*hive_may_differ=*/false);
  switch (type_.kind) {
    case ValueKind::kTimestamp:
      return PushNumber(micros);
    case ValueKind::kDate:
      return PushNumber(FloorDivide(micros, kMicrosInDay));
    default:
      RefuseConversion("timestamp");
  }
}

void ColumnBuilder::AppendBytes(std::string_view bytes) {
  constexpr size_t kUuidBytes = 16;
  if (source_ != nullptr && source_->form == ValueForm::kUuid) {
    if (bytes.size() != kUuidBytes) return AppendMisfit();
    return PushBytes(SpellUuid(bytes));
  }
  if (type_.kind != ValueKind::kBinary) Expect(ValueKind::kString);
  AppendText(bytes);
}

void ColumnBuilder::AppendText(std::string_view text) {
  if (type_.kind == ValueKind::kString) return PushString(text);
  if (type_.kind == ValueKind::kBinary) return PushBytes(text);
  const auto check_form = [&] {
    if (!IsUsualForm(text, type_.kind, TimeSyntax::kHive)) RaiseDoubt(kUnusualValue);
  };
  if (type_.kind == ValueKind::kBoolean) {
    if (const auto value = BooleanFromText(text)) return AppendBoolean(*value);
  } else if (type_.kind == ValueKind::kInteger) {
    if (const auto value = WholePartFromText(text)) return AppendInteger(*value);
  } else if (type_.kind == ValueKind::kFloating) {
    if (const auto value = FloatingFromText(text, type_.bits)) {
      check_form();
      return AppendDouble(*value);
    }
  } else if (type_.kind == ValueKind::kDecimal) {
    if (const auto digits = DecimalFromText(TrimControls(text), type_.scale)) {
      check_form();
      return PushDecimal(*digits);
    }
  } else if (const auto cell = type_.kind == ValueKind::kDate
                                   ? DateFromText(text, TimeSyntax::kHive)
                                   : TimestampFromText(text, TimeSyntax::kHive)) {
    check_form();
    return PushNumber(*cell);
  }
  AppendMalformed(text);
}

ColumnVector ColumnBuilder::View() {
  views_.clear();
  size_t start = 0;
  for (const size_t end : ends_) {
    views_.emplace_back(bytes_.data() + start, end - start);
    start = end;
  }
  ColumnVector column{.cells = {numbers_, views_}};
  if (column.values() != present_.size()) column.present = present_;
  return column;
}

void ColumnBuilder::Clear() {
  // Many columns must not each keep the room that one long value took.
  constexpr size_t kKeptBytes = 1 << 16;
  if (bytes_.capacity() > std::max(kKeptBytes, 4 * bytes_.size())) std::string().swap(bytes_);
  present_.clear();
  numbers_.clear();
  bytes_.clear();
  ends_.clear();
}

}  // namespace statstore::analyze
