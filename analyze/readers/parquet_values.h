// Parquet's stored values as cells of a table's type.
#pragma once

#include <parquet/schema.h>

#include <algorithm>
#include <list>

#include "analyze/readers/column_builder.h"
#include "analyze/readers/parquet_column.h"
#include "common/calendar.h"
#include "common/error.h"

namespace statstore::analyze {

inline constexpr int64_t kJulianDayOfEpoch = 2'440'588;

// What the file's schema says that a column's stored values mean.
struct ParquetMeaning {
  ParquetMeaning(const parquet::ColumnDescriptor& column, ParquetCalendar calendar)
      : fixed_length(column.type_length()),
        julian(column.physical_type() == parquet::Type::INT96 ? calendar.julian_int96
                                                              : calendar.julian) {
    const parquet::LogicalType& type = *column.logical_type();
    is_date = type.is_date();
    if (type.is_decimal()) scale = column.type_scale();
    if (type.is_int()) is_unsigned = !static_cast<const parquet::IntLogicalType&>(type).is_signed();
    if (type.is_timestamp()) {
      time_unit = static_cast<const parquet::TimestampLogicalType&>(type).time_unit();
    }
    if (type.is_float16()) throw Error(ErrorCode::kUnsupported, "half-precision numbers");
  }

  bool is_plain() const { return !is_date && !is_unsigned && !scale && !time_unit; }

  int fixed_length;
  bool julian;
  bool is_date = false;
  bool is_unsigned = false;
  std::optional<int> scale;
  std::optional<parquet::LogicalType::TimeUnit::unit> time_unit;
};

inline void AppendStoredBytes(std::string_view bytes, const ParquetMeaning& meaning,
                              ColumnBuilder& out) {
  return meaning.scale ? out.AppendUnscaled(bytes, *meaning.scale) : out.AppendBytes(bytes);
}

inline void AppendMicros(__int128 wide, const ParquetMeaning& meaning, ColumnBuilder& out,
                         int64_t nanos = 0) {
  if (wide < INT64_MIN / 2 || wide > INT64_MAX) {
    out.AppendMisfit();
    return;
  }
  constexpr int64_t kMicrosPerDay = kSecondsPerDay * kMicrosPerSecond;
  const auto micros = static_cast<int64_t>(wide);
  const int64_t days = FloorDivide(micros, kMicrosPerDay);
  out.AppendTimestamp(micros + (meaning.julian ? FromJulianDays(days) - days : 0) * kMicrosPerDay,
                      nanos);
}

inline std::string_view ViewOfStored(const uint8_t* bytes, size_t size) {
  return {reinterpret_cast<const char*>(bytes), size};
}

template <typename Value>
void AppendStored(const Value& value, const ParquetMeaning& meaning, ColumnBuilder& out) {
  using Unit = parquet::LogicalType::TimeUnit;
  if constexpr (std::is_same_v<Value, bool>) {
    out.AppendBoolean(value);
  } else if constexpr (std::is_floating_point_v<Value>) {
    out.AppendDouble(value);
  } else if constexpr (std::is_same_v<Value, parquet::ByteArray>) {
    AppendStoredBytes(ViewOfStored(value.ptr, value.len), meaning, out);
  } else if constexpr (std::is_same_v<Value, parquet::FixedLenByteArray>) {
    AppendStoredBytes(ViewOfStored(value.ptr, meaning.fixed_length), meaning, out);
  } else if constexpr (std::is_same_v<Value, parquet::Int96>) {
    const auto nanos = static_cast<int64_t>(uint64_t{value.value[1]} << 32 | value.value[0]);
    const __int128 days = static_cast<int32_t>(value.value[2]) - kJulianDayOfEpoch;
    AppendMicros(days * kSecondsPerDay * kMicrosPerSecond + FloorDivide(nanos, 1'000), meaning, out,
                 nanos % 1'000);
  } else if (meaning.is_date) {
    out.AppendDate(meaning.julian ? FromJulianDays(value) : value);
  } else if (meaning.scale) {
    out.AppendDecimal(value, *meaning.scale);
  } else if (meaning.time_unit == Unit::NANOS) {
    out.AppendTimestamp(FloorDivide(value, 1'000), value % 1'000);
  } else if (meaning.time_unit) {
    AppendMicros(__int128{value} * (meaning.time_unit == Unit::MILLIS ? 1'000 : 1), meaning, out);
  } else if (!meaning.is_unsigned || value >= 0) {
    out.AppendInteger(value);
  } else if constexpr (sizeof(Value) < sizeof(int64_t)) {
    out.AppendInteger(static_cast<uint32_t>(value));
  } else {
    out.AppendDecimal(static_cast<uint64_t>(value), 0);
  }
}

// Whether the stored values are the table's without any check, which spares the ColumnBuilder.
template <typename Value>
bool IsStoredAsIs(const parquet::ColumnDescriptor& column, const ParquetMeaning& meaning,
                  const ColumnType& type) {
  constexpr int kBits = 8 * sizeof(Value);
  if constexpr (std::is_same_v<Value, int32_t> || std::is_same_v<Value, int64_t>) {
    if (type.kind == ValueKind::kDate) return meaning.is_date && !meaning.julian;
    if (type.kind == ValueKind::kTimestamp) {
      return meaning.time_unit == parquet::LogicalType::TimeUnit::MICROS && !meaning.julian;
    }
    if (type.kind == ValueKind::kDecimal) {
      return !type.has_bytes() && meaning.scale == type.scale &&
             column.type_precision() <= type.precision;
    }
    return type.kind == ValueKind::kInteger && meaning.is_plain() && type.bits >= kBits;
  } else if constexpr (std::is_floating_point_v<Value>) {
    return type.kind == ValueKind::kFloating && type.bits >= kBits;
  } else if constexpr (std::is_same_v<Value, parquet::ByteArray>) {
    return meaning.is_plain() && !type.max_length &&
           (type.kind == ValueKind::kString || type.kind == ValueKind::kBinary);
  } else {
    return false;
  }
}

// Values for which IsStoredAsIs holds.
class AsIsCells {
 public:
  // Without `copy`, text is left where it is.
  template <typename Value>
  void Append(std::span<const Value> values, bool copy) {
    if constexpr (std::is_integral_v<Value>) {
      numbers_.insert(numbers_.end(), values.begin(), values.end());
    } else if constexpr (std::is_floating_point_v<Value>) {
      numbers_.resize(numbers_.size() + values.size());
      std::ranges::transform(values, numbers_.end() - std::ssize(values), EncodeDouble);
    } else if constexpr (std::is_same_v<Value, parquet::ByteArray>) {
      texts_.resize(texts_.size() + values.size());
      const std::span added = std::span(texts_).last(values.size());
      size_t bytes = 0;
      for (size_t i = 0; i < values.size(); ++i) {
        added[i] = ViewOfStored(values[i].ptr, values[i].len);
        bytes += values[i].len;
      }
      if (!copy) return;
      char* place = copies_.emplace_back(bytes, '\0').data();
      for (std::string_view& text : added) {
        text = {place, text.copy(place, text.size())};
        place += text.size();
      }
    }
  }

  CellSpan View() const { return {numbers_, texts_}; }

  void Clear() {
    numbers_.clear();
    texts_.clear();
    copies_.clear();
  }

 private:
  std::vector<int64_t> numbers_;
  std::vector<std::string_view> texts_;
  std::list<std::string> copies_;
};

}  // namespace statstore::analyze
