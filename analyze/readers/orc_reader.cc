#include "analyze/readers/orc_reader.h"

#include <arrow/array.h>
#include <arrow/io/interfaces.h>
#include <arrow/record_batch.h>
#include <arrow/type_traits.h>
#include <arrow/util/config.h>
#include <arrow/util/key_value_metadata.h>

#include <algorithm>
#include <cstring>
#include <map>

#include "analyze/readers/arrow_status.h"
#include "analyze/readers/column_builder.h"
#include "analyze/readers/column_match.h"
#include "analyze/readers/orc_file.h"
#include "analyze/readers/orc_footer.h"
#include "analyze/readers/orc_timestamps.h"
#include "common/calendar.h"

namespace statstore::analyze {
namespace {

// Earlier versions may let a timestamp outside the years 1678 to 2261 wrap around.
constexpr int kFirstCheckingArrow = 25;
constexpr int64_t kOrcBatchBytes = int64_t{8} << 20;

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

void AppendOrcArray(const arrow::Array& array, bool julian, ColumnBuilder& builder) {
  const auto integer = [&](int64_t value) { builder.AppendInteger(value); };
  const auto real = [&](double value) { builder.AppendDouble(value); };
  const auto text = [&](std::string_view value) { builder.AppendBytes(value); };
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
      // ORC has no such type, so Spark stores its microseconds.
      if (builder.spelled_type() == "timestamp_ntz") {
        return ForEachOrcValue<arrow::Int64Array>(
            array, builder, [&](int64_t micros) { builder.AppendTimestamp(micros); });
      }
      return ForEachOrcValue<arrow::Int64Array>(array, builder, integer);
    case arrow::Type::FLOAT:
      // ORC's Java reader widens a float through its text.
      if (builder.type().bits != 32) builder.RaiseDoubt("has another type than in the table");
      return ForEachOrcValue<arrow::FloatArray>(array, builder, real);
    case arrow::Type::DOUBLE:
      return ForEachOrcValue<arrow::DoubleArray>(array, builder, real);
    case arrow::Type::BINARY:
      return ForEachOrcValue<arrow::BinaryArray>(array, builder, text);
    case arrow::Type::FIXED_SIZE_BINARY:
      return ForEachOrcValue<arrow::FixedSizeBinaryArray>(array, builder, text);
    case arrow::Type::DATE32:
      return ForEachOrcValue<arrow::Date32Array>(array, builder, [&](int64_t days) {
        builder.AppendDate(julian ? FromJulianDays(days) : days);
      });
    case arrow::Type::TIMESTAMP:
      return ForEachOrcValue<arrow::TimestampArray>(array, builder, [&](int64_t nanos) {
        builder.AppendTimestamp(FloorDivide(nanos, 1000), nanos % 1000);
      });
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

FileFields FieldsOfOrc(const arrow::FieldVector& columns) {
  FileFields fields;
  for (const auto& column : columns) {
    const auto& marks = column->metadata();
    FileField& field = fields.emplace_back(
        column->name(), ParseNumber<int32_t>(marks ? marks->Get("iceberg.id").ValueOr("") : ""),
        !arrow::is_nested(column->type()->id()));
    if (column->type()->id() != arrow::Type::STRUCT) continue;
    field.members = [column] { return FieldsOfOrc(column->type()->fields()); };
  }
  return fields;
}

class OrcStripeReader {
 public:
  OrcStripeReader(const SplitRead& read, OrcFile& file, const OrcFooter& footer)
      : read_(read), file_(file), footer_(footer) {
    const auto& schema = file.schema();
    if (schema->fields().size() != footer.columns.size()) {
      throw Error(ErrorCode::kInvalidInput, "the ORC file's rows are not structs");
    }
    places_ = MatchColumns(read, FieldsOfOrc(schema->fields()));
    for (const auto& place : places_) {
      if (!place) continue;
      const bool is_timestamp = footer.columns[place->front()].is_timestamp;
      if (is_timestamp && OrcTimestamps::CanRead(footer)) continue;
      if (is_timestamp && ARROW_VERSION_MAJOR < kFirstCheckingArrow) {
        throw Error(ErrorCode::kUnsupported, "ORC timestamps under LZO need Arrow {}",
                    kFirstCheckingArrow);
      }
      batched_.push_back(place->front());
    }
    std::ranges::sort(batched_);
    batched_.erase(std::ranges::unique(batched_).begin(), batched_.end());
    builders_.reserve(read.columns.size());
    for (const ScanColumn& column : read.columns) builders_.emplace_back(read, column);
    const OrcStripe& last = file.stripes().back();
    const int64_t row_bytes =
        footer.raw_bytes / (last.first_row + last.rows) + 16 * std::ssize(places_);
    batch_rows_ = std::clamp<int64_t>(kOrcBatchBytes / row_bytes, 1, kBatchRows);
  }

  void Read(const OrcStripe& stripe) {
    const bool ahead =
        2 * places_.size() >= footer_.columns.size() && ShouldFetchAhead(read_, stripe.length);
    // The stripe as stored, its dictionaries, and a batch in ORC's form, Arrow's and ours.
    const MemoryGate::Reservation reservation(read_.memory,
                                              (ahead ? 3 : 2) * stripe.length + 4 * kOrcBatchBytes);
    if (ahead) OrThrow(read_.file->WillNeed({{stripe.offset, stripe.length}}));
    if (!batched_.empty()) file_.Seek(stripe, batch_rows_, batched_);
    for (size_t column = 0; column < places_.size(); ++column) {
      const auto& place = places_[column];
      if (!place || std::ranges::binary_search(batched_, place->front())) continue;
      timestamps_.insert_or_assign(column, OrcTimestamps::Open(*read_.file, footer_, stripe.offset,
                                                               footer_.columns[place->front()]));
    }
    for (int64_t done = 0; done < stripe.rows;) {
      const auto values = batched_.empty() ? nullptr : file_.Next();
      if (!batched_.empty() &&
          (!values || values->num_rows() == 0 || values->num_rows() > batch_rows_)) {
        throw Error(ErrorCode::kInvalidInput, "an ORC stripe ends early");
      }
      const int64_t rows = values ? values->num_rows() : std::min(batch_rows_, stripe.rows - done);
      std::vector<ColumnVector> vectors;
      vectors.reserve(builders_.size());
      for (size_t i = 0; i < builders_.size(); ++i) {
        vectors.push_back(Convert(i, values.get(), rows));
      }
      read_.consume({.position = static_cast<uint64_t>(stripe.first_row + done),
                     .rows = static_cast<size_t>(rows),
                     .columns = vectors});
      done += rows;
    }
    if (ahead) OrThrow(read_.file->WillNeed({}));
  }

 private:
  ColumnVector Convert(size_t column, const arrow::RecordBatch* values, int64_t rows) {
    ColumnBuilder& builder = builders_[column];
    builder.Clear();
    const auto& place = places_[column];
    if (!place) {
      for (int64_t row = 0; row < rows; ++row) builder.AppendMissing();
      return builder.View();
    }
    try {
      if (const auto own = timestamps_.find(column); own != timestamps_.end()) {
        for (int64_t row = 0; row < rows; ++row) own->second.AppendNext(builder);
      } else {
        // The chosen columns come in the file's order.
        const auto index = std::ranges::lower_bound(batched_, place->front()) - batched_.begin();
        std::shared_ptr<arrow::Array> array = values->columns().at(index);
        for (const int member : std::span(*place).subspan(1)) {
          array = OrThrow(static_cast<const arrow::StructArray&>(*array).GetFlattenedField(member));
        }
        AppendOrcArray(*array, footer_.julian, builder);
      }
    } catch (const Error& error) {
      throw Error(error.code(), "column {}: {}", read_.columns[column].name, error.what());
    }
    return builder.View();
  }

  const SplitRead& read_;
  OrcFile& file_;
  const OrcFooter& footer_;
  std::vector<std::optional<FilePath>> places_;
  // The places of the columns that Arrow reads, and by scan column the others.
  std::vector<int> batched_;
  std::map<size_t, OrcTimestamps> timestamps_;
  std::vector<ColumnBuilder> builders_;
  int64_t batch_rows_ = 0;
};

}  // namespace

SplitTotals ReadOrc(const SplitRead& read) {
  OrcFile file(read.file);
  OrcFooter footer = OrcFooter::Parse(file.tail());
  footer.julian &= !read.layout.is_proleptic;
  SplitTotals totals{.raw_bytes = read.begin == 0 ? footer.raw_bytes : 0};
  std::optional<OrcStripeReader> reader;
  for (const OrcStripe& stripe : file.stripes()) {
    if (stripe.offset < read.begin || stripe.offset >= read.end || stripe.rows == 0) continue;
    if (!reader && !read.columns.empty()) reader.emplace(read, file, footer);
    if (reader) reader->Read(stripe);
    totals.rows += stripe.rows;
  }
  return totals;
}

}  // namespace statstore::analyze
