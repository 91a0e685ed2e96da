#include "analyze/readers/parquet_reader.h"

#include <arrow/util/key_value_metadata.h>
#include <parquet/file_reader.h>
#include <parquet/metadata.h>

#include <algorithm>
#include <map>

#include "analyze/readers/arrow_status.h"
#include "analyze/readers/parquet_column.h"
#include "common/text.h"

namespace statstore::analyze {
namespace {

constexpr int64_t kParquetReadBytes = 1 << 20;
// Writers' pages are about 1 MiB. A few make one of each column chunk.
constexpr int64_t kAssumedPageBytes = 8 << 20;
constexpr int64_t kParquetBatchBytes = 8 << 20;
constexpr int64_t kBufferBytesPerValue = 32;

// The file's number for each of the scan's columns.
std::vector<std::optional<int>> FindLeaves(const SplitRead& read,
                                           const parquet::SchemaDescriptor& schema) {
  const parquet::schema::GroupNode& root = *schema.group_node();
  std::multimap<std::string, int> places;
  for (int i = 0; i < root.field_count(); ++i) places.emplace(Lower(root.field(i)->name()), i);
  std::vector<std::optional<int>> leaves;
  for (const ScanColumn& column : read.columns) {
    auto place = static_cast<int>(column.field);
    if (!read.layout.by_position) {
      if (places.count(column.name) > 1) {
        throw Error(ErrorCode::kInvalidInput, "several of its columns are named {}", column.name);
      }
      place = places.contains(column.name) ? places.find(column.name)->second : root.field_count();
    }
    if (place >= root.field_count()) {
      leaves.emplace_back();
      continue;
    }
    const parquet::schema::Node& node = *root.field(place);
    if (!node.is_primitive() || node.is_repeated()) {
      throw Error(ErrorCode::kInvalidInput, "column {} is nested in the file, but not in the table",
                  column.name);
    }
    leaves.emplace_back(schema.ColumnIndex(node));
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

int64_t StartOfRowGroup(const parquet::RowGroupMetaData& group) {
  return group.num_columns() == 0 ? 0 : group.ColumnChunk(0)->data_page_offset();
}

void ReadBand(const SplitRead& read, parquet::RowGroupReader& group, ParquetCalendar calendar,
              uint64_t first_row, size_t first_column, std::span<const std::optional<int>> leaves) {
  const int64_t rows = group.metadata()->num_rows();
  int64_t memory = kParquetBatchBytes;
  for (const std::optional<int>& leaf : leaves) {
    if (!leaf) continue;
    const auto chunk = group.metadata()->ColumnChunk(*leaf);
    memory += std::min(chunk->total_compressed_size(), kParquetReadBytes) +
              std::min(chunk->total_uncompressed_size(), kAssumedPageBytes) +
              kBufferBytesPerValue * static_cast<int64_t>(kBatchRows);
  }
  const MemoryGate::Reservation reservation(read.memory, memory);
  const int64_t row_bytes = std::max<int64_t>(1, group.metadata()->total_byte_size() / rows);
  const int64_t batch_rows = std::clamp<int64_t>(kParquetBatchBytes / row_bytes, 1, kBatchRows);

  std::vector<std::unique_ptr<ParquetColumn>> readers(leaves.size());
  std::vector<ColumnVector> vectors(leaves.size());
  for (int64_t row = 0; row < rows; row += batch_rows) {
    const auto size = static_cast<size_t>(std::min(batch_rows, rows - row));
    for (size_t i = 0; i < leaves.size(); ++i) {
      const ScanColumn& column = read.columns[first_column + i];
      try {
        if (!readers[i]) readers[i] = ParquetColumn::Open(group, leaves[i], column.type, calendar);
        vectors[i] = readers[i]->Read(size);
      } catch (const std::exception& error) {
        throw Error(ErrorCode::kFailed, "column {}: {}", column.name, error.what());
      }
    }
    read.consume({first_row + row, size, first_column, vectors});
  }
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
      ReadBand(read, *file->RowGroup(i), CalendarOf(*metadata), first_row, first,
               std::span(leaves).subspan(first, std::min(kLeadingColumns, leaves.size() - first)));
    }
  }
  return totals;
}

}  // namespace statstore::analyze
