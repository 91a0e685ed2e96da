#include "catalog/analysis/pieces.h"

#include <set>

#include "catalog/analysis/part_merge.h"
#include "stats/hidden_partitions.h"
#include "storage/piece_rows.h"

namespace statstore::catalog {
namespace {

constexpr size_t kMostPieces = 64;

wire::AnalysisResult MergeResults(std::vector<wire::AnalysisResult> results) {
  int64_t rows = 0;
  for (wire::AnalysisResult& result : results) {
    rows = AddCounts(rows, result.rows).value();
    // They were read from different snapshots.
    result.digests.files.clear();
    result.unsettled = false;
  }
  if (results.size() == 1) return std::move(results[0]);
  PartMerger merger(rows);
  for (const wire::AnalysisResult& result : results) merger.Add(result);
  return std::move(merger).Finish();
}

}  // namespace

void CheckSnapshot(const wire::Snapshot& snapshot) {
  std::set<int64_t> seen;
  bool repeats = false;
  for (const wire::Piece& piece : snapshot.pieces) {
    if (piece.__isset.kept) repeats |= !seen.insert(piece.kept).second;
    for (const int64_t id : piece.taken_in) repeats |= !seen.insert(id).second;
  }
  if (repeats || snapshot.pieces.size() > kMostPieces || seen.size() > kMostPieces ||
      snapshot.hidden_partitions.size() > kMostHiddenPartitionBytes) {
    throw Error(ErrorCode::kInvalidInput,
                "a snapshot has at most {} pieces, each named once, and {} bytes of partitions",
                kMostPieces, kMostHiddenPartitionBytes);
  }
}

std::optional<wire::AnalysisResult> FusePiece(storage::Connection& db, int64_t table_id,
                                              const wire::Piece& piece,
                                              const wire::AnalysisResult& read) {
  std::vector<wire::AnalysisResult> results;
  for (const int64_t id : piece.taken_in) {
    auto stored = storage::FindPiece(db, table_id, id);
    if (!stored) return std::nullopt;
    results.push_back(std::move(*stored));
  }
  results.push_back(read);
  return MergeResults(std::move(results));
}

std::optional<wire::AnalysisResult> ReplacePieces(
    TableTransaction& change, const wire::Snapshot& snapshot,
    const std::function<wire::AnalysisResult(size_t)>& read) {
  const std::vector<int64_t> stored = storage::ListPieceIds(change.db(), change.table().id);
  for (const wire::Piece& piece : snapshot.pieces) {
    if (piece.__isset.kept && !std::ranges::binary_search(stored, piece.kept)) return std::nullopt;
  }
  change.PutPieces(snapshot, read);
  wire::AnalysisResult merged =
      MergeResults(storage::ReadPieceResults(change.db(), change.table().id));
  merged.synopsis = storage::kSynopsisInPieces;
  return merged;
}

std::vector<wire::StoredPiece> DescribePieces(storage::Connection& db, int64_t table_id,
                                              bool with_theta) {
  std::vector<wire::StoredPiece> pieces = storage::ListPieces(db, table_id);
  if (!with_theta) return pieces;
  auto piece = pieces.begin();
  for (wire::AnalysisResult& result : storage::ReadPieceResults(db, table_id)) {
    for (wire::AnalyzedColumn& column : result.columns) {
      if (!column.theta_sketch.empty()) {
        piece->theta_sketches[column.name] = std::move(column.theta_sketch);
      }
    }
    ++piece;
  }
  return pieces;
}

}  // namespace statstore::catalog
