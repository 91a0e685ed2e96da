#pragma once

#include <map>

#include "analyze/formats/snapshots/snapshot_log.h"

namespace statstore::analyze {

struct DeltaSchema {
  // From the two actions, as JSON. Throws kUnsupported, naming it, for a feature that is not known.
  static DeltaSchema Read(std::string_view protocol, std::string_view metadata);

  std::string table_id;
  Parameters properties;
  // Each source has its name in the files, and an id that is its own.
  Layout layout;
  // By their names in the files, in lower case.
  std::map<std::string, ScanColumn> partition_columns;
};

}  // namespace statstore::analyze
