// The actions of a commit or a checkpoint, each as the JSON object that a commit would have for it.
#pragma once

#include <functional>

#include "analyze/formats/snapshots/metadata_store.h"
#include "analyze/readers/json.h"

namespace statstore::analyze {

// Other actions may be left out.
enum class Wanted {
  kHeader,  // The protocol and the metadata.
  kFiles,   // Those that add or remove a file, and sidecars.
  kFilesWithFigures,
};

// The action is valid during the call.
using VisitAction = std::function<void(const Json&)>;

// The file is Parquet if its name says so, and otherwise has an action on each line.
void ReadActions(const MetadataStore& store, const Location& file, std::optional<int64_t> size,
                 Wanted wanted, const VisitAction& visit);

}  // namespace statstore::analyze
