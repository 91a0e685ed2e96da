#include "analyze/readers/avro_reader.h"

#include <simdjson.h>

#include "analyze/readers/avro_file.h"
#include "analyze/readers/avro_value.h"
#include "analyze/readers/column_builder.h"
#include "analyze/readers/column_match.h"
#include "common/calendar.h"
#include "common/error.h"

namespace statstore::analyze {
namespace {

constexpr int64_t kAvroBatchBytes = 4 << 20;
constexpr size_t kAvroBatchCells = size_t{1} << 19;
constexpr int64_t kAvroReaderBytes = 24 << 20;
// 1900-01-01. Before it, what is read depends on the writer's calendar and its zone's history.
constexpr int64_t kFirstPlainDay = -25'567;

FileFields FieldsOfAvro(const AvroType& record) {
  FileFields fields;
  for (const AvroType::Field& field : record.fields) {
    const AvroType& type = field.type->WithoutNull();
    FileField& added =
        fields.emplace_back(field.name, field.id, type.kind < AvroType::Kind::kArray);
    if (type.kind == AvroType::Kind::kRecord)
      added.members = [&type] { return FieldsOfAvro(type); };
  }
  return fields;
}

class AvroColumn {
 public:
  AvroColumn(const SplitRead& read, const ScanColumn& column, std::optional<FilePath> path,
             bool is_in_utc)
      : builder_(read, column), path_(std::move(path)), is_in_utc_(is_in_utc) {}

  ColumnBuilder& builder() { return builder_; }

  void Append(const std::vector<AvroValue>& row) {
    if (!path_) return builder_.AppendMissing();
    AvroValue value = row[path_->front()];
    for (size_t step = 1; step < path_->size() && !value.is_null(); ++step) {
      value.Fields(members_);
      value = members_[(*path_)[step]];
    }
    if (value.is_null()) return builder_.AppendNull();
    const AvroType& type = value.type();
    if (type.kind == AvroType::Kind::kBoolean) return builder_.AppendBoolean(value.Integer() != 0);
    if (type.kind <= AvroType::Kind::kLong) return AppendNumber(type.logical, value.Integer());
    if (type.kind <= AvroType::Kind::kDouble) return builder_.AppendDouble(value.Real());
    if (type.logical == "decimal") return builder_.AppendUnscaled(value.Bytes(), type.scale);
    if (type.kind == AvroType::Kind::kString && !simdjson::validate_utf8(value.Bytes())) {
      builder_.RaiseDoubt("has text that is not UTF-8");
    }
    builder_.AppendBytes(value.Bytes());
  }

 private:
  void AppendNumber(std::string_view logical, int64_t number) {
    const Layout& layout = builder_.layout();
    const bool is_hives = !layout.has_snapshots() && !layout.is_spark_source();
    int64_t day = number;
    if (logical == "date") {
      builder_.AppendDate(number);
    } else if (logical.find("timestamp") == std::string_view::npos) {
      return builder_.AppendInteger(number);
    } else {
      const bool is_nanos = logical.ends_with("nanos");
      const bool is_millis = logical.ends_with("millis");
      int64_t micros = is_nanos ? FloorDivide(number, 1'000) : number;
      if (is_millis && __builtin_mul_overflow(number, 1'000, &micros))
        return builder_.AppendMisfit();
      builder_.AppendTimestamp(micros, is_nanos ? number % 1'000 : 0);
      day = FloorDivide(micros, kSecondsPerDay * kMicrosPerSecond);
      if (!is_in_utc_) builder_.RaiseDoubt(kUnusualValue);
      if (is_hives && !is_millis)
        builder_.RaiseDoubt("is not of Avro's timestamp-millis, which Hive expects");
    }
    if (day < kFirstPlainDay && !layout.has_snapshots()) builder_.RaiseDoubt(kUnusualValue);
  }

  ColumnBuilder builder_;
  const std::optional<FilePath> path_;
  const bool is_in_utc_;
  std::vector<AvroValue> members_;
};

}  // namespace

SplitTotals ReadAvro(const SplitRead& read) {
  const MemoryGate::Reservation reservation(read.memory, kAvroReaderBytes);
  AvroFile file(read.file);
  file.Confine(read.begin, read.end);
  const bool is_in_utc =
      IsUtcZone(FindParameter(file.metadata(), "writer.time.zone").value_or("Z"));
  std::vector<AvroColumn> columns;
  for (std::optional<FilePath>& path : MatchColumns(read, FieldsOfAvro(file.record()))) {
    columns.emplace_back(read, read.columns[columns.size()], std::move(path), is_in_utc);
  }
  const size_t most_rows =
      std::clamp<size_t>(kAvroBatchCells / (columns.size() + 1), 1, kBatchRows);

  SplitTotals totals;
  std::vector<ColumnVector> vectors(columns.size());
  Batch batch{.position = static_cast<uint64_t>(read.begin), .columns = vectors};
  int64_t batch_start = 0;
  const auto pass_on = [&] {
    for (size_t i = 0; i < columns.size(); ++i) vectors[i] = columns[i].builder().View();
    read.consume(batch);
    for (AvroColumn& column : columns) column.builder().Clear();
    batch.position += std::exchange(batch.rows, 0);
    batch_start = totals.raw_bytes;
  };
  std::vector<AvroValue> row;
  while (const auto block = file.Next()) {
    ByteReader in(block->bytes);
    for (int64_t left = block->records; left > 0; --left) {
      const size_t before = in.remaining();
      AvroValue::TakeFields(file.record(), in, row);
      for (AvroColumn& column : columns) column.Append(row);
      totals.raw_bytes += static_cast<int64_t>(before - in.remaining());
      if (++batch.rows == most_rows || totals.raw_bytes - batch_start > kAvroBatchBytes) pass_on();
    }
    if (!in.Finished()) throw Error(ErrorCode::kInvalidInput, "an Avro block has bytes left over");
    totals.rows += block->records;
  }
  if (batch.rows > 0) pass_on();
  return totals;
}

}  // namespace statstore::analyze
