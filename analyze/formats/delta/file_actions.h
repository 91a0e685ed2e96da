// What the parts of an `add` or a `remove` mean.
#pragma once

#include <map>
#include <memory>

#include "analyze/formats/delta/delta_schema.h"
#include "analyze/readers/json.h"

namespace statstore::analyze {

// Two actions are about the same file if they have the same path and the same one of these.
std::string VectorId(const Json& vector);
DeleteFile ReadVectorAction(const Json& vector, const Location& root);

FilePartition ReadPartitionValues(const Json& values, const DeltaSchema& schema);

// Reads the statistics of one file after another. Any that are malformed are unknown.
class DeltaFigures {
 public:
  // As JSON text, in whichever form the action has them.
  static std::string TextOf(const Json& add);

  std::optional<int64_t> Rows(std::string_view text);
  void Load(std::string_view text);
  // Of the file that was last loaded.
  FileFigures Of(const ScanColumn& column, const Layout& layout) const;

 private:
  simdjson::simdjson_result<simdjson::ondemand::document> Start(std::string_view text);
  bool Flatten(simdjson::ondemand::object object, const std::string& prefix, int depth);

  simdjson::ondemand::parser parser_;
  std::string padded_;
  // By the keys that lead to each, in lower case and with a NUL after each.
  std::map<std::string, std::string_view> figures_;
};

}  // namespace statstore::analyze
