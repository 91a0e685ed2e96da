// Shares a snapshot's files out among pieces, so that the stored ones need not be read again.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "analysis_types.h"
#include "analyze/formats/rewrite.h"

namespace statstore::analyze {

// What Piece.contents holds.
struct PieceContents {
  std::string Serialize() const;
  // Nothing for damaged bytes, and for a later format version.
  static std::optional<PieceContents> Parse(std::string_view bytes);

  // The digests of the layout, and then of the recipe.
  std::string reading;
  bool has_theta = false;
  // See KeysOfFiles.
  std::vector<uint64_t> keys;
};

struct PlannedPiece {
  wire::Piece piece;
  // To be read for it, unless it is kept. One that was compacted away may be among them.
  std::vector<DataFile> files;
};

struct PieceRequest {
  // Without keys. A stored piece serves if it was read so.
  PieceContents wanted;
  std::span<const wire::StoredPiece> stored;
  const std::vector<DataFile>& live;
  // Asked only if a stored piece has lost a file. As TableFormat::FindRewrites.
  std::function<std::vector<Rewrite>(int64_t since)> find_rewrites;
  std::function<bool(const DataFile&)> still_exists;
  // New files are cut into pieces of about this size, or into larger ones if there would be many.
  int64_t piece_bytes = int64_t{256} << 20;
};

// At least one, and at most 32. Together they describe the live files.
std::vector<PlannedPiece> PlanPieces(const PieceRequest& request);

}  // namespace statstore::analyze
