#include "analyze/formats/orc_reader.h"

#include <arrow/adapters/orc/adapter.h>
#include <arrow/array.h>

#include <algorithm>
#include <cstring>
#include <map>

#include "analyze/arrow_status.h"
#include "analyze/formats/column_builder.h"
#include "analyze/formats/orc_footer.h"
#include "common/calendar.h"
#include "common/text.h"

namespace statstore::analyze {
namespace {

constexpr int64_t kOrcBatchBytes = int64_t{8} << 20;
constexpr int64_t kMillisInDay = kSecondsPerDay * 1000;

// The day that has the same year, month and day in the proleptic Gregorian calendar.
int64_t FromJulianDays(int64_t days) {
  constexpr int64_t kFirstGregorianDay = -141'427;
  constexpr int64_t kJulianMarchOfYearZero = -719'470;
  if (days >= kFirstGregorianDay) return days;
  // Years that start in March differ only in the leap days that centuries leave out.
  const int64_t year = FloorDivide(4 * (days - kJulianMarchOfYearZero) + 3, 1461);
  return days + 2 - FloorDivide(year, 100) + FloorDivide(year, 400);
}

// Arrow gives nanoseconds in 64 bits, which wrap around outside the years 1678 to 2261. Where the
// footer shows that some did, only one number of turns within the footer's range leaves whole
// microseconds.
class OrcTimestamps {
 public:
  OrcTimestamps(const OrcFooter::Column& column, bool julian)
      : julian_(julian),
        low_(Nanos(column.low_millis.value_or(0)) - Nanos(kMillisInDay)),
        high_(Nanos(column.high_millis.value_or(0)) + Nanos(kMillisInDay)) {}

  int64_t Micros(int64_t nanos) const {
    if (low_ >= INT64_MIN && high_ <= INT64_MAX) return FloorDivide(nanos, 1000);
    const int64_t micros = Unwrap(nanos);
    if (!julian_) return micros;
    const int64_t days = FloorDivide(micros, kMillisInDay * 1000);
    return micros + (FromJulianDays(days) - days) * kMillisInDay * 1000;
  }

 private:
  static __int128 Nanos(int64_t millis) { return static_cast<__int128>(millis) * 1'000'000; }

  int64_t Unwrap(int64_t nanos) const {
    // From the year 0 to the year 10000.
    for (int turns = -4; turns <= 14; ++turns) {
      const __int128 whole = nanos + turns * (static_cast<__int128>(1) << 64);
      if (whole < low_ || whole > high_) continue;
      if (whole % 1000 == 0) return static_cast<int64_t>(whole / 1000);
      // The last instant of a second is a common "for ever".
      if ((whole + 1) % 1'000'000'000 == 0) return static_cast<int64_t>((whole + 1) / 1000 - 1);
    }
    throw Error(ErrorCode::kUnsupported,
                "it has both nanoseconds and timestamps outside the years 1678 to 2261");
  }

  const bool julian_;
  const __int128 low_;
  const __int128 high_;
};

template <typename Array, typename Append>
void ForEachOrcValue(const arrow::Array& array, ColumnBuilder& builder, const Append& append) {
  const auto& typed = static_cast<const Array&>(array);
  for (int64_t row = 0; row < typed.length(); ++row) {
    if (typed.IsNull(row)) {
      builder.AppendNull();
    } else {
      append(typed.GetView(row));
    }
  }
}

void AppendOrcArray(const arrow::Array& array, const OrcFooter& footer, size_t place,
                    ColumnBuilder& builder) {
  const auto integer = [&](int64_t value) { builder.AppendInteger(value); };
  const auto real = [&](double value) { builder.AppendDouble(value); };
  const auto text = [&](std::string_view value) { builder.AppendText(value); };
  switch (array.type_id()) {
    case arrow::Type::BOOL:
      return ForEachOrcValue<arrow::BooleanArray>(
          array, builder, [&](bool value) { builder.AppendBoolean(value); });
    case arrow::Type::INT8:
      return ForEachOrcValue<arrow::Int8Array>(array, builder, integer);
    case arrow::Type::INT16:
      return ForEachOrcValue<arrow::Int16Array>(array, builder, integer);
    case arrow::Type::INT32:
      return ForEachOrcValue<arrow::Int32Array>(array, builder, integer);
    case arrow::Type::INT64:
      return ForEachOrcValue<arrow::Int64Array>(array, builder, integer);
    case arrow::Type::FLOAT:
      return ForEachOrcValue<arrow::FloatArray>(array, builder, real);
    case arrow::Type::DOUBLE:
      return ForEachOrcValue<arrow::DoubleArray>(array, builder, real);
    case arrow::Type::STRING:
    case arrow::Type::BINARY:
      return ForEachOrcValue<arrow::BinaryArray>(array, builder, text);
    case arrow::Type::FIXED_SIZE_BINARY:
      return ForEachOrcValue<arrow::FixedSizeBinaryArray>(array, builder, text);
    case arrow::Type::DATE32:
      return ForEachOrcValue<arrow::Date32Array>(array, builder, [&](int64_t days) {
        builder.AppendDate(footer.julian ? FromJulianDays(days) : days);
      });
    case arrow::Type::TIMESTAMP: {
      const OrcTimestamps timestamps(footer.columns[place], footer.julian);
      return ForEachOrcValue<arrow::TimestampArray>(array, builder, [&](int64_t nanos) {
        builder.AppendTimestamp(timestamps.Micros(nanos));
      });
    }
    case arrow::Type::DECIMAL128: {
      const int scale = static_cast<const arrow::DecimalType&>(*array.type()).scale();
      return ForEachOrcValue<arrow::Decimal128Array>(array, builder, [&](std::string_view bytes) {
        __int128 digits = 0;
        std::memcpy(&digits, bytes.data(), sizeof(digits));
        builder.AppendDecimal(digits, scale);
      });
    }
    default:
      throw Error(ErrorCode::kInvalidInput, "the file has values of type {}",
                  array.type()->ToString());
  }
}

// Each scan column's place among the file's columns, if it has one.
std::vector<std::optional<size_t>> MatchOrcColumns(const SplitRead& read,
                                                   const arrow::Schema& schema) {
  std::map<std::string, size_t> by_name;
  for (int i = 0; i < schema.num_fields(); ++i) by_name.emplace(Lower(schema.field(i)->name()), i);
  // Hive before version 2 did not write the columns' names.
  const bool by_position =
      read.layout.by_position ||
      std::ranges::all_of(by_name, [](const auto& one) { return one.first.starts_with("_col"); });
  std::vector<std::optional<size_t>> places;
  for (const ScanColumn& column : read.columns) {
    auto& place = places.emplace_back();
    if (by_position) {
      if (column.field < schema.fields().size()) place = column.field;
    } else if (const auto found = by_name.find(column.name); found != by_name.end()) {
      place = found->second;
    }
  }
  return places;
}

class OrcStripeReader {
 public:
  OrcStripeReader(const SplitRead& read, arrow::adapters::orc::ORCFileReader& file,
                  const OrcFooter& footer)
      : read_(read), file_(file), footer_(footer) {
    const auto schema = OrThrow(file.ReadSchema());
    if (schema->fields().size() != footer.columns.size()) {
      throw Error(ErrorCode::kInvalidInput, "the ORC file's rows are not structs");
    }
    places_ = MatchOrcColumns(read, *schema);
    for (const auto& place : places_) {
      if (place) type_ids_.push_back(footer.columns[*place].type_id);
    }
    std::ranges::sort(type_ids_);
    builders_.reserve(read.columns.size());
    for (const ScanColumn& column : read.columns) builders_.emplace_back(column.type);
    const int64_t row_bytes =
        footer.raw_bytes / std::max<int64_t>(file.NumberOfRows(), 1) + 16 * std::ssize(places_);
    batch_rows_ = std::clamp<int64_t>(kOrcBatchBytes / row_bytes, 1, kBatchRows);
  }

  void Read(const arrow::adapters::orc::StripeInformation& stripe) {
    // The stripe as stored, its dictionaries, and a batch in ORC's form, Arrow's and ours.
    const MemoryGate::Reservation reservation(read_.memory, 2 * stripe.length + 4 * kOrcBatchBytes);
    std::shared_ptr<arrow::RecordBatchReader> batches;
    if (!type_ids_.empty()) {
      OrThrow(file_.Seek(stripe.first_row_id));
      batches = OrThrow(file_.NextStripeReader(batch_rows_, type_ids_));
    }
    for (int64_t done = 0; done < stripe.num_rows;) {
      const auto values = batches ? OrThrow(batches->Next()) : nullptr;
      if (batches && !values) throw Error(ErrorCode::kInvalidInput, "an ORC stripe ends early");
      const int64_t rows =
          values ? values->num_rows() : std::min(batch_rows_, stripe.num_rows - done);
      std::vector<ColumnVector> vectors;
      vectors.reserve(builders_.size());
      for (size_t i = 0; i < builders_.size(); ++i)
        vectors.push_back(Convert(i, values.get(), rows));
      read_.consume({.position = static_cast<uint64_t>(stripe.first_row_id + done),
                     .rows = static_cast<size_t>(rows),
                     .columns = vectors});
      done += rows;
    }
  }

 private:
  ColumnVector Convert(size_t column, const arrow::RecordBatch* values, int64_t rows) {
    ColumnBuilder& builder = builders_[column];
    builder.Clear();
    const auto place = places_[column];
    if (!place) {
      for (int64_t row = 0; row < rows; ++row) builder.AppendNull();
      return builder.View();
    }
    // The chosen columns come in the file's order.
    const auto chosen = std::ranges::lower_bound(type_ids_, footer_.columns[*place].type_id);
    try {
      AppendOrcArray(*values->columns().at(chosen - type_ids_.begin()), footer_, *place, builder);
    } catch (const Error& error) {
      throw Error(error.code(), "column {}: {}", read_.columns[column].name, error.what());
    }
    return builder.View();
  }

  const SplitRead& read_;
  arrow::adapters::orc::ORCFileReader& file_;
  const OrcFooter& footer_;
  std::vector<std::optional<size_t>> places_;
  std::vector<int> type_ids_;
  std::vector<ColumnBuilder> builders_;
  int64_t batch_rows_ = 0;
};

}  // namespace

SplitTotals ReadOrc(const SplitRead& read) {
  const auto file =
      OrThrow(arrow::adapters::orc::ORCFileReader::Open(read.file, arrow::default_memory_pool()));
  const OrcFooter footer = OrcFooter::Parse(file->GetSerializedFileTail());
  SplitTotals totals{.raw_bytes = read.begin == 0 ? footer.raw_bytes : 0};
  std::optional<OrcStripeReader> stripes;
  if (!read.columns.empty() && file->NumberOfRows() > 0) stripes.emplace(read, *file, footer);
  for (int64_t i = 0; i < file->NumberOfStripes(); ++i) {
    const auto stripe = file->GetStripeInformation(i);
    if (stripe.offset < read.begin || stripe.offset >= read.end || stripe.num_rows == 0) continue;
    if (stripes) stripes->Read(stripe);
    totals.rows += stripe.num_rows;
  }
  return totals;
}

}  // namespace statstore::analyze
