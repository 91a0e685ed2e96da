// The pieces of an Iceberg or Delta table's analysis. A piece's results never change.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "analysis_types.h"
#include "storage/connection.h"

namespace statstore::storage {

// Stands as the synopsis of an analysis that has its pieces' in place of one of its own.
inline constexpr std::string_view kSynopsisInPieces = "PCS\x01";

// All these go by ascending id.
std::vector<wire::StoredPiece> ListPieces(Connection& db, int64_t table_id);
std::vector<int64_t> ListPieceIds(Connection& db, int64_t table_id);
// Without their synopses.
std::vector<wire::AnalysisResult> ReadPieceResults(Connection& db, int64_t table_id);
// `visit` must not use the connection.
void ScanPieceSynopses(Connection& db, int64_t table_id,
                       const std::function<void(std::string_view)>& visit);

std::optional<wire::AnalysisResult> FindPiece(Connection& db, int64_t table_id, int64_t id);

// Deletes the table's other pieces.
void KeepPieces(Connection& db, int64_t table_id, const std::vector<int64_t>& ids,
                std::optional<int64_t> snapshot);
void RelistPiece(Connection& db, int64_t id, const std::string& contents);
void InsertPiece(Connection& db, int64_t table_id, std::optional<int64_t> snapshot,
                 const std::string& contents, wire::AnalysisResult result);

}  // namespace statstore::storage
