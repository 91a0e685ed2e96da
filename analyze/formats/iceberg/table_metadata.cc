#include "analyze/formats/iceberg/table_metadata.h"

#include <ranges>

#include "analyze/formats/iceberg/iceberg_schema.h"
#include "analyze/formats/snapshots/snapshot_log.h"
#include "analyze/readers/decompress.h"

namespace statstore::analyze {
namespace {

constexpr int64_t kMostMetadataBytes = 128 << 20;
constexpr std::string_view kGzipMagic = "\x1f\x8b";

PartitionSpec ReadSpec(const Json& fields) {
  PartitionSpec spec;
  for (const Json& field : fields.Items()) {
    // A transform of several columns has no single source.
    spec.push_back(
        {static_cast<int32_t>(field["source-id"].IntegerOr(-1)), Lower(field["transform"].Text())});
  }
  return spec;
}

std::optional<KeyColumn> FindKey(const Layout& layout, int32_t id) {
  for (const ScanColumn& column : PrimitiveColumns(layout.fields, /*with_leaves=*/true)) {
    if (layout.SourceOf(column).id != id) continue;
    KeyColumn key{column.spelled_type, layout.SourceOf(column)};
    for (size_t depth = column.below.size(); depth-- > 0;) {
      FieldSource outer = layout.SourceOf(column, depth);
      outer.members = {key.source};
      key.source = std::move(outer);
    }
    return key;
  }
  return std::nullopt;
}

}  // namespace

TableMetadata::TableMetadata(const MetadataStore& store, const Location& file) {
  WhileReading(file.ToString(), [&] {
    text_ = store.Read(file, kMostMetadataBytes);
    if (text_.starts_with(kGzipMagic)) text_ = Decompress("gzip", text_, kMostMetadataBytes);
    Read();
  });
}

void TableMetadata::Read() {
  json_ = reader_.Parse(text_);
  const int64_t version = json_["format-version"].Integer();
  if (version < 1 || version > 3)
    RefuseFeature("Iceberg's format version", std::to_string(version));
  for (const auto& [key, value] : json_["properties"].Entries()) {
    if (value) properties_.emplace(key, value.Spelling());
  }
  if (properties_.contains("encryption.key-id") || !json_["encryption-keys"].Items().empty()) {
    RefuseFeature("a table with the Iceberg feature", "encryption");
  }
  if (const auto mapping = FindParameter(properties_, "schema.name-mapping.default")) {
    mapping_ = mapping_reader_.Parse(*mapping);
  }
  Json schema = json_["schema"];
  for (const Json& one : json_["schemas"].Items()) {
    if (one["schema-id"].IntegerOr(0) == json_["current-schema-id"].Integer()) schema = one;
  }
  if (!schema) throw Error(ErrorCode::kInvalidInput, "it lacks its current schema");
  layout_ = ReadIcebergSchema(schema, mapping_);
  specs_[0] = ReadSpec(json_["partition-spec"]);
  for (const Json& spec : json_["partition-specs"].Items()) {
    specs_[spec["spec-id"].Integer()] = ReadSpec(spec["fields"]);
  }
  for (const Json& snapshot : json_["snapshots"].Items()) {
    snapshots_[snapshot["snapshot-id"].Integer()] = snapshot;
  }
  if (const int64_t id = json_["current-snapshot-id"].IntegerOr(-1); id != -1) {
    if (!Snapshot(id))
      throw Error(ErrorCode::kInvalidInput, "it lacks its current snapshot {}", id);
    current_snapshot_ = id;
  }
}

Json TableMetadata::Snapshot(int64_t id) const {
  const auto found = snapshots_.find(id);
  return found == snapshots_.end() ? Json() : found->second;
}

const PartitionSpec& TableMetadata::Spec(int64_t id) const {
  const auto found = specs_.find(id);
  if (found != specs_.end()) return found->second;
  throw Error(ErrorCode::kInvalidInput, "the table has no partition spec {}", id);
}

KeyColumn TableMetadata::Key(int32_t field_id) const {
  if (auto key = FindKey(layout_, field_id)) return std::move(*key);
  const std::vector<Json> schemas = json_["schemas"].Items();
  for (const Json& schema : std::views::reverse(schemas)) {
    if (auto key = FindKey(ReadIcebergSchema(schema, mapping_), field_id)) return std::move(*key);
  }
  throw Error(ErrorCode::kInvalidInput, "an equality delete compares the unknown field {}",
              field_id);
}

}  // namespace statstore::analyze
