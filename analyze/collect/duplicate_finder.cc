#include "analyze/collect/duplicate_finder.h"

#include <algorithm>
#include <boost/sort/pdqsort/pdqsort.hpp>
#include <queue>

namespace statstore::analyze {
namespace {

constexpr size_t kFewestHashesPerRead = 32;

std::span<char> BytesOfHashes(std::vector<uint64_t>& hashes) {
  return {reinterpret_cast<char*>(hashes.data()), hashes.size() * sizeof(uint64_t)};
}

}  // namespace

void DuplicateFinder::NoteDuplicate() {
  if (found_) return;
  *this = DuplicateFinder(capacity_);
  found_ = true;
}

void DuplicateFinder::SortAndCheck() {
  boost::sort::pdqsort_branchless(hashes_.begin(), hashes_.end());
  if (std::ranges::adjacent_find(hashes_) != hashes_.end()) NoteDuplicate();
}

void DuplicateFinder::Spill() {
  SortAndCheck();
  if (hashes_.empty()) return;
  if (!file_) file_ = std::make_shared<TempFile>();
  const int64_t begin = file_->size();
  file_->Append(BytesOfHashes(hashes_));
  runs_.push_back({file_, begin, file_->size()});
  hashes_.clear();
}

void DuplicateFinder::Merge(DuplicateFinder&& other) {
  const DuplicateFinder taken = std::move(other);
  if (taken.found_) NoteDuplicate();
  if (!found_) runs_.insert(runs_.end(), taken.runs_.begin(), taken.runs_.end());
  for (const uint64_t hash : taken.hashes_) Add(hash);
}

bool DuplicateFinder::RunsOverlap() {
  const size_t per_read = std::max(kFewestHashesPerRead, capacity_ / runs_.size());
  // The hashes read from each run and not yet merged, in descending order.
  std::vector<std::vector<uint64_t>> buffers(runs_.size());
  using Head = std::pair<uint64_t, size_t>;
  std::priority_queue<Head, std::vector<Head>, std::greater<>> heads;
  const auto advance = [&](size_t i) {
    std::vector<uint64_t>& buffer = buffers[i];
    if (Run& run = runs_[i]; buffer.empty()) {
      buffer.resize(std::min(per_read, (run.end - run.begin) / sizeof(uint64_t)));
      run.file->Read(run.begin, BytesOfHashes(buffer));
      run.begin += std::ssize(BytesOfHashes(buffer));
      std::ranges::reverse(buffer);
    }
    if (buffer.empty()) return;
    heads.emplace(buffer.back(), i);
    buffer.pop_back();
  };
  for (size_t i = 0; i < runs_.size(); ++i) advance(i);
  while (!heads.empty()) {
    const auto [hash, run] = heads.top();
    heads.pop();
    if (!heads.empty() && heads.top().first == hash) return true;
    advance(run);
  }
  return false;
}

bool DuplicateFinder::Search() {
  if (runs_.empty()) {
    SortAndCheck();
  } else {
    Spill();
    if (!found_ && RunsOverlap()) NoteDuplicate();
  }
  return found_;
}

}  // namespace statstore::analyze
