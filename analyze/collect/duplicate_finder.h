#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "analyze/collect/temp_file.h"

namespace statstore::analyze {

// Tells exactly whether any hash is added twice. Hashes beyond `capacity` wait on disk, and all are
// let go once a duplicate is known.
class DuplicateFinder {
 public:
  explicit DuplicateFinder(size_t capacity) : capacity_(capacity) {}

  // Whether a duplicate is known so far.
  bool found() const { return found_; }
  void NoteDuplicate();

  void Add(uint64_t hash) {
    if (found_) return;
    hashes_.push_back(hash);
    if (hashes_.size() >= capacity_) Spill();
  }
  void Merge(DuplicateFinder&& other);
  // The final answer.
  bool Search();

 private:
  // Sorted hashes, as a range of bytes.
  struct Run {
    std::shared_ptr<TempFile> file;
    int64_t begin;
    int64_t end;
  };

  void SortAndCheck();
  void Spill();
  bool RunsOverlap();

  size_t capacity_;
  bool found_ = false;
  std::vector<uint64_t> hashes_;
  std::shared_ptr<TempFile> file_;
  std::vector<Run> runs_;
};

}  // namespace statstore::analyze
