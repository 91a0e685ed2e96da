// Runs gather the partial statistics of many tasks, and store them merged, all at once. Claims
// share the work of keeping tables analyzed between watchers.

include "analysis.thrift"

namespace cpp statstore.wire
namespace go statstore.runs
namespace java io.statstore.runs
namespace py statstore_thrift.runs

struct OpenRunRequest {
  1: required string database
  2: required string table
  3: optional string catalog
  // Makes the commit fail if a task or any of a target's bytes is missing.
  4: bool reliable
  // Column groups, to be remembered for later runs.
  5: list<list<string>> groups
  // The run is dropped once no task has been published for this long. A day by default.
  6: optional i32 expiry_seconds
}

struct RunDescription {
  1: i64 run
  // The keys of the tasks that have been published, and the targets that they have parts of.
  2: list<string> tasks
  3: list<string> targets
  4: i64 staged_bytes
}

struct PublishTaskRequest {
  1: required i64 run
  // Up to 256 bytes. What was published under this key before is dropped.
  2: required string task
  // Each is SCANNED, and describes `bytes` of its target's files, which no other part covers.
  // `digests.files` is that of all the target's files, or empty if it is not known.
  3: list<analysis.AnalysisResult> parts
}

struct RunCommit {
  1: required i64 run
  // Of a plan that was made before the targets were listed. A target that was written to since is
  // not marked accurate.
  2: i64 table_id
  3: i64 table_version
  // The keys of the tasks that should have been published.
  4: list<string> tasks
  // Each target's name, outcome, `digests.files`, files, bytes and `unsettled`. The rest of a
  // SCANNED one is merged from its parts, whose bytes must add up to its own or its pieces'.
  5: list<analysis.AnalysisResult> targets
}

struct RunOutcome {
  1: list<string> missing_tasks
  // Targets that their parts do not cover, or that were not listed. They keep what they had.
  2: list<string> incomplete
  // As in PublishResponse.
  3: list<string> inaccurate
  // In the targets that were stored.
  4: i64 rows
}

struct ClaimRequest {
  1: optional string catalog
  // None for all.
  2: list<string> databases
  // Names the watcher, and differs from every other's.
  3: required string holder
  // A changed table is due once it has been left alone for the first time, or stale for the second.
  4: double settle_seconds
  5: double overdue_seconds
  // Any table is due this long after all its files were last listed.
  6: double listing_seconds
  // How long the claim lasts unless it is renewed.
  7: double lease_seconds
}

struct Claim {
  1: string database
  2: string table
  3: i64 table_id
  4: i64 table_version
  // Whether targets that are current in the catalog should be listed too.
  5: bool list_all
  // Whether the table has waited too long for its writes to settle.
  6: bool overdue
}

struct ClaimResponse {
  // Absent if no table is due.
  1: optional Claim claim
}

struct ClaimUpdate {
  1: required string holder
  // When it is released, with a `table_version` that counts the holder's own commits too.
  2: required Claim claim
  3: double lease_seconds
  // On release: makes the table due again as soon as it has settled.
  4: bool unfinished
  // On release: has the table listed again after a tenth of the time since it last changed.
  5: bool awaits_files
}
