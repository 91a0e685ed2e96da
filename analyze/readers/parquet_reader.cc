#include "analyze/readers/parquet_reader.h"

#include <arrow/util/key_value_metadata.h>
#include <parquet/file_reader.h>
#include <parquet/metadata.h>

#include <algorithm>

#include "analyze/readers/arrow_status.h"
#include "analyze/readers/column_match.h"
#include "analyze/readers/parquet_column.h"

namespace statstore::analyze {
namespace {

constexpr int64_t kParquetReadBytes = 1 << 20;
// Writers' pages are about 1 MiB. A few make one of each column chunk.
constexpr int64_t kAssumedPageBytes = 8 << 20;
constexpr int64_t kParquetBatchBytes = 8 << 20;
constexpr int64_t kBufferBytesPerValue = 32;

FileFields FieldsOfParquet(const parquet::schema::GroupNode& group) {
  FileFields fields;
  for (int i = 0; i < group.field_count(); ++i) {
    const parquet::schema::Node& node = *group.field(i);
    FileField& field = fields.emplace_back(node.name());
    if (node.field_id() >= 0) field.id = node.field_id();
    if (node.is_repeated()) continue;
    field.is_primitive = node.is_primitive();
    if (!node.is_group() || node.logical_type()->is_nested()) continue;
    field.members = [&node] {
      return FieldsOfParquet(static_cast<const parquet::schema::GroupNode&>(node));
    };
  }
  return fields;
}

// The file's number for each of the scan's columns.
std::vector<std::optional<int>> FindLeaves(const SplitRead& read,
                                           const parquet::SchemaDescriptor& schema) {
  std::vector<std::optional<int>> leaves;
  for (const auto& path : MatchColumns(read, FieldsOfParquet(*schema.group_node()))) {
    const parquet::schema::Node* node = schema.group_node();
    for (const int place : path.value_or(FilePath())) {
      node = static_cast<const parquet::schema::GroupNode*>(node)->field(place).get();
    }
    leaves.push_back(path ? std::optional(schema.ColumnIndex(*node)) : std::nullopt);
  }
  return leaves;
}

// Spark and Hive say so in the footer, or did it always in the version that the footer names.
ParquetCalendar CalendarOf(const parquet::FileMetaData& file) {
  const auto& marks = file.key_value_metadata();
  if (!marks) return {};
  const std::string spark = marks->Get("org.apache.spark.version").ValueOr("");
  const bool julian = spark.starts_with("2.") || marks->Contains("org.apache.spark.legacyDateTime");
  const bool by_hive = marks->Get("writer.date.proleptic").ValueOr("") == "false";
  return {.julian = julian || by_hive,
          .julian_int96 = spark.starts_with("2.") || spark.starts_with("3.0.") || by_hive ||
                          marks->Contains("org.apache.spark.legacyINT96")};
}

// Hive turns a timestamp back to the zone that it was written in, and Spark does not.
Doubt DoubtOfWriterZone(const SplitRead& read, const parquet::FileMetaData& file) {
  const auto& marks = file.key_value_metadata();
  const std::string zone = marks ? marks->Get("writer.time.zone").ValueOr("UTC") : "UTC";
  const auto is_time = [](auto& column) { return column.type.kind == ValueKind::kTimestamp; };
  if (IsUtcZone(zone) || std::ranges::none_of(read.columns, is_time)) {
    return {};
  }
  return Doubt::OfOthersThanHive("Hive wrote the timestamps in another time zone than UTC");
}

int64_t StartOfRowGroup(const parquet::RowGroupMetaData& group) {
  return group.num_columns() == 0 ? 0 : group.ColumnChunk(0)->data_page_offset();
}

// Within the file, whatever a damaged footer says.
arrow::io::ReadRange RangeOfChunk(const SplitRead& read,
                                  const parquet::ColumnChunkMetaData& chunk) {
  const int64_t size = OrThrow(read.file->GetSize());
  const int64_t dictionary = chunk.has_dictionary_page() ? chunk.dictionary_page_offset() : 0;
  const int64_t start =
      std::clamp<int64_t>(dictionary > 0 ? dictionary : chunk.data_page_offset(), 0, size);
  return {start, std::clamp<int64_t>(chunk.total_compressed_size(), 0, size - start)};
}

void ReadBand(const SplitRead& read, parquet::RowGroupReader& group, ParquetCalendar calendar,
              uint64_t first_row, size_t first_column, std::span<const std::optional<int>> leaves) {
  const int64_t rows = group.metadata()->num_rows();
  int64_t memory = kParquetBatchBytes;
  int64_t first_byte = INT64_MAX;
  int64_t end_byte = 0;
  std::vector<arrow::io::ReadRange> chunks;
  for (const std::optional<int>& leaf : leaves) {
    if (!leaf) continue;
    const auto chunk = group.metadata()->ColumnChunk(*leaf);
    memory += std::min(chunk->total_compressed_size(), kParquetReadBytes) +
              std::min(chunk->total_uncompressed_size(), kAssumedPageBytes) +
              kBufferBytesPerValue * static_cast<int64_t>(kBatchRows);
    const auto [start, length] = chunks.emplace_back(RangeOfChunk(read, *chunk));
    first_byte = std::min(first_byte, start);
    end_byte = std::max(end_byte, start + length);
  }
  // The gaps between the chunks may be fetched too.
  const int64_t stored_bytes = std::max<int64_t>(0, end_byte - first_byte);
  const bool ahead = ShouldFetchAhead(read, stored_bytes);
  const MemoryGate::Reservation reservation(read.memory, memory + (ahead ? stored_bytes : 0));
  if (ahead) OrThrow(read.file->WillNeed(chunks));
  const int64_t row_bytes = std::max<int64_t>(1, group.metadata()->total_byte_size() / rows);
  const int64_t batch_rows = std::clamp<int64_t>(kParquetBatchBytes / row_bytes, 1, kBatchRows);

  std::vector<std::unique_ptr<ParquetColumn>> readers(leaves.size());
  std::vector<ColumnVector> vectors(leaves.size());
  for (int64_t row = 0; row < rows; row += batch_rows) {
    const auto size = static_cast<size_t>(std::min(batch_rows, rows - row));
    for (size_t i = 0; i < leaves.size(); ++i) {
      const ScanColumn& column = read.columns[first_column + i];
      try {
        if (!readers[i]) {
          readers[i] = ParquetColumn::Open(group, leaves[i], {read, column}, calendar);
        }
        vectors[i] = readers[i]->Read(size);
      } catch (const std::exception& error) {
        throw Error(ErrorCode::kFailed, "column {}: {}", column.name, error.what());
      }
    }
    read.consume({first_row + row, size, first_column, vectors});
  }
  if (ahead) OrThrow(read.file->WillNeed({}));
}

}  // namespace

SplitTotals ReadParquet(const SplitRead& read) {
  parquet::ReaderProperties properties;
  properties.enable_buffered_stream();
  properties.set_buffer_size(kParquetReadBytes);
  properties.set_page_checksum_verification(true);
  const auto file = parquet::ParquetFileReader::Open(read.file, properties);
  const auto metadata = file->metadata();
  const std::vector<std::optional<int>> leaves = FindLeaves(read, *metadata->schema());
  read.doubt.Add(DoubtOfWriterZone(read, *metadata));
  const ParquetCalendar calendar =
      read.layout.is_proleptic ? ParquetCalendar() : CalendarOf(*metadata);
  const int64_t last_byte = OrThrow(read.file->GetSize()) - 1;

  SplitTotals totals;
  uint64_t next_row = 0;
  for (int i = 0; i < metadata->num_row_groups(); ++i) {
    const auto group = metadata->RowGroup(i);
    const uint64_t first_row = std::exchange(next_row, next_row + group->num_rows());
    const int64_t start = std::clamp<int64_t>(StartOfRowGroup(*group), 0, last_byte);
    if (start < read.begin || start >= read.end || group->num_rows() <= 0) continue;
    totals.rows += group->num_rows();
    totals.raw_bytes += group->total_byte_size();
    for (size_t first = 0; first < leaves.size(); first += kLeadingColumns) {
      ReadBand(read, *file->RowGroup(i), calendar, first_row, first,
               std::span(leaves).subspan(first, std::min(kLeadingColumns, leaves.size() - first)));
    }
  }
  return totals;
}

}  // namespace statstore::analyze
