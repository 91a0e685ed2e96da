#include "analyze/formats/iceberg/iceberg_values.h"

#include <re2/re2.h>

#include <chrono>

#include "common/calendar.h"

namespace statstore::analyze {
namespace {

constexpr int64_t kMicrosInHour = 3'600 * kMicrosPerSecond;
constexpr int64_t kHoursInDay = 24;

std::optional<Cell> CellOfUnscaled(std::string_view bytes, const ColumnType& type) {
  const auto value = Decimal::FromWire(bytes, type.scale);
  return value ? ParseCell(value->ToString(), type) : std::nullopt;
}

Cell CellOfPartition(const AvroValue& value, const ColumnType& type, ValueForm form) {
  if (form == ValueForm::kTime) return SpellTime(value.Integer());
  if (type.kind == ValueKind::kFloating) return EncodeDouble(value.Real());
  if (type.kind == ValueKind::kDecimal) {
    if (auto cell = CellOfUnscaled(value.Bytes(), type)) return std::move(*cell);
    throw Error(ErrorCode::kInvalidInput, "a partition's value does not fit its decimal column");
  }
  if (!type.has_bytes()) return value.Integer();
  const bool is_packed = form == ValueForm::kUuid && value.type().kind != AvroType::Kind::kString;
  return is_packed ? SpellUuid(value.Bytes()) : std::string(value.Bytes());
}

// The first hour of the year, month, day or hour with this number.
int64_t FirstHourOf(std::string_view unit, int64_t number) {
  if (unit == "hour") return number;
  if (unit == "day") return number * kHoursInDay;
  const std::chrono::months months(unit == "year" ? 12 * number : number);
  const std::chrono::sys_days first((std::chrono::year(1970) / 1 + months) / 1);
  return first.time_since_epoch().count() * kHoursInDay;
}

void NarrowToPeriod(std::string_view unit, int64_t number, const ColumnType& type,
                    SourceValues& values) {
  // Within these, no year or microsecond overflows.
  const int64_t farthest = unit == "year" ? 9'000 : unit == "month" ? 100'000 : 30'000'000;
  if (number < -farthest || number > farthest) return;
  // Early writers put a value before 1970 one period too late.
  const int64_t first = FirstHourOf(unit, number <= 0 ? number - 1 : number);
  const int64_t next = FirstHourOf(unit, number + 1);
  const bool is_date = type.kind == ValueKind::kDate;
  const int64_t low = is_date ? FloorDivide(first, kHoursInDay) : first * kMicrosInHour;
  const int64_t high = is_date ? FloorDivide(next - 1, kHoursInDay) : next * kMicrosInHour - 1;
  values.low = std::max(values.low, std::optional<Cell>(low));
  values.high = std::min(values.high.value_or(high), Cell(high));
}

void NarrowToTruncated(const Cell& cut, int64_t width, const ColumnType& type,
                       SourceValues& values) {
  if (type.kind == ValueKind::kString) {
    // No UTF-8 text has that byte.
    values.low = cut;
    values.high = std::get<std::string>(cut) + '\xff';
    return;
  }
  if (type.has_bytes()) return;
  // The lowest numbers wrap around to the highest of their type, which may since have been widened.
  const int64_t low = std::get<int64_t>(cut);
  if (low > INT64_MAX - width || (low <= INT32_MAX && low > INT32_MAX - width)) return;
  values.low = low;
  values.high = low + width - 1;
}

// A transform that is not known tells nothing.
void Narrow(const std::string& transform, const AvroValue& value, const ColumnType& type,
            ValueForm form, SourceValues& values) {
  static const RE2 kWithNumber(R"((bucket|truncate)\[([1-9]\d{0,8})\])");
  std::string name = transform;
  int32_t number = 0;
  const bool is_period = name == "year" || name == "month" || name == "day" || name == "hour";
  if (!is_period && name != "identity" && !RE2::FullMatch(transform, kWithNumber, &name, &number))
    return;
  (value.is_null() ? values.may_have_value : values.may_be_null) = false;
  // Such a column's text, or its nanoseconds, are not what the transform was applied to.
  if (value.is_null() || (form != ValueForm::kPlain && !is_period)) return;
  if (is_period) {
    if (type.kind == ValueKind::kDate || type.kind == ValueKind::kTimestamp)
      NarrowToPeriod(name, value.Integer(), type, values);
  } else if (name == "bucket") {
    values.buckets = number;
    values.bucket = static_cast<int32_t>(value.Integer());
  } else if (name == "truncate") {
    NarrowToTruncated(CellOfPartition(value, type, form), number, type, values);
  } else {
    values.low = values.high = CellOfPartition(value, type, form);
  }
}

}  // namespace

std::string PartitionKeyOf(const std::vector<AvroValue>& tuple) {
  std::string key;
  for (const AvroValue& value : tuple) {
    std::string text;
    if (value.is_null()) {
      key += '-';
      continue;
    }
    if (value.type().kind <= AvroType::Kind::kLong) {
      text = std::to_string(value.Integer());
    } else if (value.type().kind <= AvroType::Kind::kDouble) {
      text = fmt::to_string(value.Real());
    } else if (value.type().logical == "decimal") {
      text = Decimal::FromWire(value.Bytes(), 0).value_or(Decimal()).ToString();
    } else {
      text = value.Bytes();
    }
    key += fmt::format("{}:{}", text.size(), text);
  }
  return key;
}

FilePartition ReadPartition(const Layout& layout, const std::vector<ScanColumn>& columns,
                            const PartitionSpec& spec, const std::vector<AvroValue>& tuple) {
  if (tuple.size() != spec.size()) {
    throw Error(ErrorCode::kInvalidInput, "a partition has {} values, and its spec {} fields",
                tuple.size(), spec.size());
  }
  FilePartition partition;
  for (const ScanColumn& column : columns) {
    const FieldSource& source = layout.SourceOf(column);
    for (size_t i = 0; i < spec.size(); ++i) {
      if (spec[i].source_id != source.id) continue;
      Narrow(spec[i].transform, tuple[i], column.type, source.form, partition.columns[column.name]);
      if (spec[i].transform != "identity" || source.form == ValueForm::kNanos) continue;
      auto& constant = partition.constants[source.id];
      if (!tuple[i].is_null()) constant = CellOfPartition(tuple[i], column.type, source.form);
    }
  }
  return partition;
}

std::optional<Cell> CellOfBound(std::string_view bytes, const ColumnType& type, ValueForm form) {
  if (!IsOrdered(type.kind)) return std::nullopt;
  if (type.kind == ValueKind::kDecimal) return CellOfUnscaled(bytes, type);
  // A promoted column's old bounds have four bytes.
  const bool is_narrow = bytes.size() == sizeof(int32_t);
  if (!is_narrow && bytes.size() != sizeof(int64_t)) return std::nullopt;
  ByteReader in(bytes);
  if (type.kind == ValueKind::kFloating)
    return EncodeDouble(is_narrow ? in.Little<float>() : in.Little<double>());
  const int64_t number = is_narrow ? in.Little<int32_t>() : in.Little<int64_t>();
  if (type.kind != ValueKind::kTimestamp) return number;
  if (!is_narrow) return form == ValueForm::kNanos ? FloorDivide(number, 1'000) : number;
  int64_t micros = 0;
  if (__builtin_mul_overflow(number, kHoursInDay * kMicrosInHour, &micros)) return std::nullopt;
  return micros;
}

}  // namespace statstore::analyze
