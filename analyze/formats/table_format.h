#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "analysis_types.h"
#include "analyze/formats/discovered_table.h"
#include "analyze/formats/listing.h"
#include "analyze/formats/rewrite.h"
#include "analyze/readers/layout.h"
#include "common/text.h"

namespace statstore::analyze {

// The live files of a target, which is a partition or an unpartitioned table.
struct TargetFiles {
  // Why the files cannot be listed. If it is set, the rest are not.
  std::optional<std::string> failure;
  std::optional<Listing> listing;
  // Null if they cannot be read, for the reason given.
  std::shared_ptr<const Layout> layout;
  std::string unreadable_format;
  // The target's version, for AnalysisDigests.files: it differs once a scan might find other rows.
  std::string digest;
  // What the table's definition and the files' names leave in doubt.
  Doubt doubt;
  // Set for a table whose files never change, so that what was read of them can be kept in pieces.
  std::optional<wire::Snapshot> snapshot;
};

struct NewPartitions {
  // Their descriptors hold only a location.
  std::vector<wire::Partition> partitions;
  // Directories of the form key=value that have files, but the wrong key or no value of its type.
  std::vector<std::string> misfits;
};

// Says which files make up one table, and how to read them. Nothing outside formats/ knows more of
// a format than this. Thread-safe.
class TableFormat {
 public:
  virtual ~TableFormat() = default;

  // The data columns, nested ones included, in order.
  virtual const std::vector<wire::FieldSchema>& columns() const = 0;
  // Those of statstore's table parameters that the format has or implies, apart from the catalog's.
  virtual Parameters Settings() const = 0;
  // Without its pieces and hidden partitions. Nothing for a format that has none.
  virtual std::optional<wire::Snapshot> snapshot() const { return std::nullopt; }
  // Whether its commits reach no catalog, so that a watcher must look for them.
  virtual bool commits_unseen() const { return false; }

  // Call it once before listing targets. Throws kUnsupported if the table's own directory shows it
  // to be of another format than the catalog says, or to have a feature that is not known.
  virtual void CheckDirectory() const = 0;

  // For a target of the plan that the format was opened with. These open no data file.
  virtual TargetFiles List(const wire::AnalysisTarget& target) const = 0;
  // The same, but it may lack the listing and the hidden partitions, if that is quicker.
  virtual TargetFiles Glance(const wire::AnalysisTarget& target) const { return List(target); }

  // The partitions that have a directory with files, and that `is_known` does not accept by name or
  // location.
  using IsKnown = std::function<bool(const std::string& name, const Location& location)>;
  virtual NewPartitions FindNewPartitions(const IsKnown& /*is_known*/) const { return {}; }

  // These two are of the snapshot. The first has the rows and columns that its metadata tells.
  virtual std::optional<wire::AnalysisResult> ReadMetadataFigures() const { return std::nullopt; }
  // The compactions that lead to it from an earlier snapshot, oldest first, as far as they are
  // known.
  virtual std::vector<Rewrite> FindRewrites(int64_t /*since*/) const { return {}; }

  // These are for files that a job is writing, which belong to no target yet. The first throws
  // kNotFound, and both throw kUnsupported for files that cannot be read.
  virtual Listing ListWritten(const Location& location) const = 0;
  virtual Layout LayoutOf(const wire::StorageDescriptor& descriptor) const = 0;
};

}  // namespace statstore::analyze
