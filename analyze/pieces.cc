#include "analyze/pieces.h"

#include <algorithm>
#include <boost/unordered/unordered_flat_map.hpp>
#include <boost/unordered/unordered_flat_set.hpp>
#include <set>

#include "common/bytes.h"

namespace statstore::analyze {
namespace {

constexpr std::string_view kContentsHeader = "PCE\x01";
// An estimate merges all their synopses after each change.
constexpr size_t kMostKeptPieces = 32;
// The rest are for appends.
constexpr int64_t kMostNewPieces = 24;
constexpr size_t kFusedAtOnce = 8;

using KeySet = boost::unordered_flat_set<uint64_t>;

struct Draft {
  void TakeIn(Draft&& other) {
    Draft taken = std::move(other);
    stored.insert(stored.end(), taken.stored.begin(), taken.stored.end());
    std::ranges::move(taken.files, std::back_inserter(files));
    keys.insert(taken.keys.begin(), taken.keys.end());
    has_theta &= taken.has_theta;
    bytes += taken.bytes;
    has_other_keys = true;
  }

  // It stands for the rows of these pieces and of these files,
  std::vector<int64_t> stored;
  std::vector<DataFile> files;
  // which are those of the files with these keys.
  KeySet keys;
  bool has_theta = true;
  bool has_other_keys = false;
  // Of those, once they are known to be live.
  int64_t bytes = 0;
};

class PiecePlanner {
 public:
  explicit PiecePlanner(const PieceRequest& request)
      : request_(request), keys_(KeysOfFiles(request.live)) {
    for (size_t i = 0; i < keys_.size(); ++i) sizes_[keys_[i]] = request.live[i].size;
  }

  std::vector<PlannedPiece> Plan() && {
    ReadStored();
    if (!std::ranges::all_of(drafts_, std::bind_front(&PiecePlanner::IsLive, this))) {
      for (const Rewrite& rewrite : request_.find_rewrites(request_.stored[0].snapshot))
        Follow(rewrite);
    }
    std::erase_if(drafts_,
                  [&](const Draft& draft) { return draft.keys.empty() || !IsLive(draft); });
    AddNewFiles();
    while (drafts_.size() > kMostKeptPieces) FuseSmallest();
    std::vector<PlannedPiece> pieces;
    pieces.reserve(drafts_.size());
    for (Draft& draft : drafts_) pieces.push_back(Finish(std::move(draft)));
    return pieces;
  }

 private:
  bool IsLive(const Draft& draft) const {
    return std::ranges::all_of(draft.keys, [&](uint64_t key) { return sizes_.contains(key); });
  }

  // The number of drafts if none has it.
  size_t OwnerOf(uint64_t key) const {
    return std::ranges::find_if(drafts_, [&](const Draft& one) { return one.keys.contains(key); }) -
           drafts_.begin();
  }

  void ReadStored() {
    for (const wire::StoredPiece& piece : request_.stored) {
      const auto contents = PieceContents::Parse(piece.contents);
      if (!contents || contents->reading != request_.wanted.reading ||
          (request_.wanted.has_theta && !contents->has_theta)) {
        continue;
      }
      drafts_.push_back({.stored = {piece.id},
                         .keys = KeySet(contents->keys.begin(), contents->keys.end()),
                         .has_theta = contents->has_theta});
    }
  }

  // The pieces that had its old files become one that has the new. Old files that none had are
  // read.
  void Follow(const Rewrite& rewrite) {
    std::set<size_t, std::greater<>> owners;
    Draft fused;
    for (size_t i = 0; i < rewrite.removed.size(); ++i) {
      const size_t owner = OwnerOf(rewrite.removed_keys[i]);
      owner < drafts_.size() ? void(owners.insert(owner))
                             : fused.files.push_back(rewrite.removed[i]);
    }
    const auto is_owned = [&](uint64_t key) { return OwnerOf(key) < drafts_.size(); };
    if (owners.empty() || std::ranges::any_of(rewrite.added_keys, is_owned) ||
        !std::ranges::all_of(fused.files, request_.still_exists)) {
      return;
    }
    fused.has_theta = fused.files.empty() || request_.wanted.has_theta;
    for (const size_t owner : owners) {
      fused.TakeIn(std::move(drafts_[owner]));
      drafts_.erase(drafts_.begin() + static_cast<std::ptrdiff_t>(owner));
    }
    for (const uint64_t key : rewrite.removed_keys) fused.keys.erase(key);
    fused.keys.insert(rewrite.added_keys.begin(), rewrite.added_keys.end());
    drafts_.push_back(std::move(fused));
  }

  // Neighbours by name mostly share a partition, and so change together.
  void AddNewFiles() {
    std::vector<size_t> added;
    int64_t bytes = 0;
    for (size_t i = 0; i < keys_.size(); ++i) {
      const size_t owner = OwnerOf(keys_[i]);
      if (owner == drafts_.size()) added.push_back(i);
      (owner == drafts_.size() ? bytes : drafts_[owner].bytes) += request_.live[i].size;
    }
    if (added.empty() && !drafts_.empty()) return;
    const int64_t count =
        std::clamp<int64_t>((bytes - 1) / request_.piece_bytes + 1, 1, kMostNewPieces);
    drafts_.emplace_back();
    for (const size_t i : added) {
      if (drafts_.back().bytes > bytes / count) drafts_.emplace_back();
      Draft& draft = drafts_.back();
      draft.bytes += draft.files.emplace_back(request_.live[i]).size;
      draft.keys.insert(keys_[i]);
    }
  }

  void FuseSmallest() {
    std::ranges::stable_sort(drafts_, std::greater(), &Draft::bytes);
    for (size_t fused = 1; fused < kFusedAtOnce; ++fused) {
      drafts_[drafts_.size() - 2].TakeIn(std::move(drafts_.back()));
      drafts_.pop_back();
    }
  }

  PlannedPiece Finish(Draft draft) const {
    PlannedPiece planned{.files = std::move(draft.files)};
    wire::Piece& piece = planned.piece;
    const bool is_kept = draft.stored.size() == 1 && planned.files.empty();
    if (is_kept) {
      piece.__set_kept(draft.stored[0]);
    } else {
      piece.taken_in = draft.stored;
    }
    for (const DataFile& file : planned.files) piece.bytes += file.size;
    if (is_kept && !draft.has_other_keys) return planned;
    const bool has_theta = draft.has_theta && (is_kept || request_.wanted.has_theta);
    piece.contents =
        PieceContents{request_.wanted.reading, has_theta, {draft.keys.begin(), draft.keys.end()}}
            .Serialize();
    return planned;
  }

  const PieceRequest& request_;
  // Of the live files, in their order, and those files' sizes.
  const std::vector<uint64_t> keys_;
  boost::unordered_flat_map<uint64_t, int64_t> sizes_;
  std::vector<Draft> drafts_;
};

}  // namespace

std::string PieceContents::Serialize() const {
  std::string bytes(kContentsHeader);
  AppendVarint(bytes, reading.size());
  bytes += reading;
  AppendVarint(bytes, has_theta ? 1 : 0);
  for (const uint64_t key : keys) AppendLittle(bytes, key);
  return bytes;
}

std::optional<PieceContents> PieceContents::Parse(std::string_view bytes) {
  ByteReader in(bytes);
  if (in.Take(kContentsHeader.size()) != kContentsHeader) return std::nullopt;
  PieceContents contents{std::string(in.Take(in.Varint())), in.Varint() != 0};
  while (in.remaining() > 0) contents.keys.push_back(in.Little<uint64_t>());
  return in.ok() ? std::optional(std::move(contents)) : std::nullopt;
}

std::vector<PlannedPiece> PlanPieces(const PieceRequest& request) {
  return PiecePlanner(request).Plan();
}

}  // namespace statstore::analyze
