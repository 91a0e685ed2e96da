#pragma once

#include <map>
#include <string>
#include <vector>

#include "analyze/formats/file_details.h"
#include "analyze/formats/snapshots/metadata_store.h"
#include "analyze/readers/json.h"

namespace statstore::analyze {

struct PartitionField {
  int32_t source_id = 0;
  // Such as "day" or "bucket[16]".
  std::string transform;
};
using PartitionSpec = std::vector<PartitionField>;

// A table's metadata file.
class TableMetadata {
 public:
  // Throws kUnsupported, naming it, for a feature that is not known.
  TableMetadata(const MetadataStore& store, const Location& file);

  // Uncompressed.
  const std::string& text() const { return text_; }
  const Json& json() const { return json_; }
  const Parameters& properties() const { return properties_; }
  // Of the current schema.
  const Layout& layout() const { return layout_; }
  std::optional<int64_t> current_snapshot() const { return current_snapshot_; }

  // Absent if it has expired.
  Json Snapshot(int64_t id) const;
  // These throw kInvalidInput for an unknown id.
  const PartitionSpec& Spec(int64_t id) const;
  // As the newest schema that has the field describes it.
  KeyColumn Key(int32_t field_id) const;

 private:
  void Read();

  std::string text_;
  JsonReader reader_;
  JsonReader mapping_reader_;
  Json json_;
  Json mapping_;
  Parameters properties_;
  Layout layout_;
  std::optional<int64_t> current_snapshot_;
  std::map<int64_t, Json> snapshots_;
  std::map<int64_t, PartitionSpec> specs_;
};

}  // namespace statstore::analyze
