// What a scheduler passes between `statstore split`, `collect` and `commit`, in Thrift's binary
// protocol. The server sees none of it.

include "analysis.thrift"
include "runs.thrift"

namespace cpp statstore.wire
namespace go statstore.tasks
namespace java io.statstore.tasks
namespace py statstore_thrift.tasks

// What all of a run's tasks have in common.
struct ScanSetup {
  1: i64 run
  // Without targets.
  2: analysis.AnalysisPlan plan
  // Only nulls, bounds, lengths and distinct counts.
  3: bool basic
}

// The rows that start in some bytes of a file.
struct FileRange {
  // Below the target's location.
  1: string name
  2: i64 size
  3: i64 first
  4: i64 limit
  // For a file of an Iceberg or Delta table, whose name is then its whole location. Only the program
  // that wrote them reads them.
  5: binary details
}

struct TargetPart {
  // The partition, or empty for an unpartitioned table.
  1: string name
  2: string location
  // An index into the plan's descriptors.
  3: i32 descriptor
  // Without these, all the files at the location are read.
  4: optional list<FileRange> ranges
  5: binary files_digest
  // Its part of the table's bytes, which sets the size of its synopsis.
  6: double share = 1
  // As in AnalysisResult.
  7: i32 piece
}

struct ScanTask {
  1: string key
  2: list<TargetPart> parts
}

struct ScanJob {
  1: ScanSetup setup
  2: list<ScanTask> tasks
  3: runs.RunCommit commit
  // The targets that need no scan.
  4: i64 skipped
  // Why some targets cannot be read. They are in no task.
  5: list<string> failures
  6: list<string> notes
}
