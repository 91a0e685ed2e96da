#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "analyze/formats/snapshots/metadata_figures.h"
#include "analyze/formats/table_format.h"

namespace statstore::analyze {

// Each costs two listings. With more since the last analysis, their files are read as new ones.
inline constexpr size_t kMostRewrites = 16;

// A table's metadata, as it was when it was opened. Failures are Errors that name the file.
class SnapshotLog {
 public:
  struct Header {
    // An Iceberg table has none before its first commit.
    std::optional<int64_t> snapshot;
    // Tells this snapshot from one with the same id in another history.
    std::string identity;
    Layout layout;
    Parameters properties;
    // As in TableFormat.
    bool commits_unseen = false;
    // As in Snapshot.
    std::string stamp;
  };
  // The snapshots before and after a commit that changed files and no row.
  using Step = std::pair<int64_t, int64_t>;

  virtual ~SnapshotLog() = default;

  const Header& header() const { return header_; }

  // For the header's columns. `figures` may be null, or hears of each file.
  virtual std::vector<DataFile> ReadFiles(int64_t snapshot, MetadataFigures* figures) const = 0;
  // Those that lead from that snapshot to the header's, oldest first.
  virtual std::vector<Step> FindRewrites(int64_t since) const = 0;

 protected:
  Header header_;
};

// The log is opened when it is first needed. `plan` must outlive the result.
std::unique_ptr<TableFormat> OpenSnapshotTable(const wire::AnalysisPlan& plan,
                                               std::function<std::unique_ptr<SnapshotLog>()> open);

// Adds the columns, files and bytes of the header's snapshot.
void DescribeDiscovered(const SnapshotLog& log, DiscoveredTable& found);

// Throws kUnsupported.
[[noreturn]] void RefuseFeature(std::string_view kind, std::string_view name);

// Of a default, a partition's value or a bound. Nothing unless it is a value of the type.
std::optional<Cell> CellOfText(std::string_view text, const ColumnType& type);

}  // namespace statstore::analyze
