// The analysis of an Iceberg or Delta table is kept in pieces, each of some of its files. A commit
// merges only their column statistics. Their synopses are merged when they are first needed.
#pragma once

#include <functional>
#include <optional>

#include "analysis_types.h"
#include "catalog/core/table_transaction.h"

namespace statstore::catalog {

// Throws kInvalidInput unless the snapshot, and its pieces, are within their limits.
void CheckSnapshot(const wire::Snapshot& snapshot);

// Merges the stored pieces that `piece` takes in with what was read for it. Nothing if one is gone.
std::optional<wire::AnalysisResult> FusePiece(storage::Connection& db, int64_t table_id,
                                              const wire::Piece& piece,
                                              const wire::AnalysisResult& read);

// Makes the snapshot's pieces the table's, and returns their merged result. `read` gives the result
// of the piece at a place, unless that is kept. It changes nothing, and returns nothing, if a piece
// that is to be kept is gone.
std::optional<wire::AnalysisResult> ReplacePieces(
    TableTransaction& change, const wire::Snapshot& snapshot,
    const std::function<wire::AnalysisResult(size_t)>& read);

std::vector<wire::StoredPiece> DescribePieces(storage::Connection& db, int64_t table_id,
                                              bool with_theta);

}  // namespace statstore::catalog
