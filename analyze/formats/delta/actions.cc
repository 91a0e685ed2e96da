#include "analyze/formats/delta/actions.h"

#include <arrow/array.h>
#include <arrow/io/interfaces.h>
#include <arrow/record_batch.h>
#include <arrow/scalar.h>
#include <arrow/type_traits.h>
#include <parquet/arrow/reader.h>
#include <parquet/file_reader.h>
#include <parquet/metadata.h>
#include <parquet/schema.h>

#include <boost/json/serialize.hpp>
#include <numeric>

#include "analyze/readers/arrow_status.h"
#include "analyze/readers/line_reader.h"
#include "common/text.h"

namespace statstore::analyze {
namespace {

constexpr int64_t kCheckpointBatchRows = 2'048;

void AppendJson(const arrow::Array& array, int64_t row, std::string& out);

// Leaves out the members that are NULL.
void AppendObject(const arrow::FieldVector& fields, const arrow::ArrayVector& members, int64_t row,
                  std::string& out) {
  out += '{';
  for (size_t i = 0; i < members.size(); ++i) {
    if (members[i]->IsNull(row)) continue;
    if (!out.ends_with('{')) out += ',';
    (out += boost::json::serialize(boost::json::string_view(fields[i]->name()))) += ':';
    AppendJson(*members[i], row, out);
  }
  out += '}';
}

template <typename List>
void AppendItems(const List& list, int64_t row, std::string& out) {
  const bool is_map = list.type_id() == arrow::Type::MAP;
  out += is_map ? '{' : '[';
  for (int64_t item = list.value_offset(row); item < list.value_offset(row + 1); ++item) {
    if (item > list.value_offset(row)) out += ',';
    if (is_map) {
      const auto& pairs = static_cast<const arrow::StructArray&>(*list.values());
      AppendJson(*pairs.field(0), item, out);
      out += ':';
      AppendJson(*pairs.field(1), item, out);
    } else {
      AppendJson(*list.values(), item, out);
    }
  }
  out += is_map ? '}' : ']';
}

void AppendJson(const arrow::Array& array, int64_t row, std::string& out) {
  const arrow::Type::type type = array.type_id();
  if (array.IsNull(row) || arrow::is_binary(type) || type == arrow::Type::FIXED_SIZE_BINARY) {
    out += "null";
  } else if (type == arrow::Type::STRUCT) {
    AppendObject(array.type()->fields(), static_cast<const arrow::StructArray&>(array).fields(),
                 row, out);
  } else if (type == arrow::Type::LIST || type == arrow::Type::MAP) {
    AppendItems(static_cast<const arrow::ListArray&>(array), row, out);
  } else if (type == arrow::Type::LARGE_LIST) {
    AppendItems(static_cast<const arrow::LargeListArray&>(array), row, out);
  } else if (type == arrow::Type::STRING) {
    out += boost::json::serialize(
        boost::json::string_view(static_cast<const arrow::StringArray&>(array).GetView(row)));
  } else if (type == arrow::Type::INT64) {
    out += std::to_string(static_cast<const arrow::Int64Array&>(array).Value(row));
  } else {
    const std::string text = OrThrow(array.GetScalar(row))->ToString();
    const bool is_bare = arrow::is_integer(type) || type == arrow::Type::BOOL;
    out += is_bare ? text : boost::json::serialize(boost::json::string_view(text));
  }
}

// A checkpoint's removes are of files that are no longer live.
bool IsWantedColumn(const std::vector<std::string>& path, Wanted wanted) {
  if (wanted == Wanted::kHeader) return path[0] == "protocol" || path[0] == "metaData";
  if (path[0] != "add" || path.size() < 2) return path[0] == "sidecar";
  if (path[1] == "stats_parsed")
    return wanted == Wanted::kFilesWithFigures || path.back() == "numRecords";
  return path[1] == "path" || path[1] == "size" || path[1] == "partitionValues" ||
         path[1] == "stats" || path[1] == "modificationTime" || path[1] == "deletionVector";
}

void ReadCheckpoint(const std::shared_ptr<arrow::io::RandomAccessFile>& file, Wanted wanted,
                    const VisitAction& visit) {
  parquet::ReaderProperties buffered;
  buffered.enable_buffered_stream();
  buffered.set_buffer_size(1 << 20);
  parquet::ArrowReaderProperties properties;
  properties.set_batch_size(kCheckpointBatchRows);
  properties.set_pre_buffer(false);
  parquet::arrow::FileReaderBuilder builder;
  OrThrow(builder.Open(file, buffered));
  const auto reader = OrThrow(builder.properties(properties)->Build());
  const parquet::SchemaDescriptor& schema = *reader->parquet_reader()->metadata()->schema();
  std::vector<int> columns;
  for (int i = 0; i < schema.num_columns(); ++i) {
    if (IsWantedColumn(schema.Column(i)->path()->ToDotVector(), wanted)) columns.push_back(i);
  }
  if (columns.empty()) return;
  std::vector<int> groups(reader->num_row_groups());
  std::iota(groups.begin(), groups.end(), 0);
  const auto batches = OrThrow(reader->GetRecordBatchReader(groups, columns));
  JsonReader json;
  std::string text;
  while (const auto batch = OrThrow(batches->Next())) {
    OrThrow(batch->ValidateFull());
    for (int64_t row = 0; row < batch->num_rows(); ++row) {
      text.clear();
      AppendObject(batch->schema()->fields(), batch->columns(), row, text);
      if (text != "{}") visit(json.Parse(text));
    }
  }
}

bool MayBeHeader(std::string_view line) {
  return line.find("\"metaData\"") != std::string_view::npos ||
         line.find("\"protocol\"") != std::string_view::npos;
}

}  // namespace

void ReadActions(const MetadataStore& store, const Location& file, std::optional<int64_t> size,
                 Wanted wanted, const VisitAction& visit) {
  WhileReading(file.ToString(), [&] {
    const auto opened = store.Open(file, size);
    if (file.path().ends_with(".parquet")) return ReadCheckpoint(opened, wanted, visit);
    const int64_t bytes = OrThrow(opened->GetSize());
    if (bytes == 0) throw Error(ErrorCode::kInvalidInput, "it is empty");
    LineReader lines(opened, "log.json", 0, bytes);
    JsonReader json;
    while (const auto line = lines.Next()) {
      if (Trim(*line).empty() || (wanted == Wanted::kHeader && !MayBeHeader(*line))) continue;
      visit(json.Parse(*line));
    }
  });
}

}  // namespace statstore::analyze
