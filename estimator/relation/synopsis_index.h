// A table's synopsis, laid out for quick estimates. It is immutable, and shared between threads.
#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <span>
#include <vector>

#include "estimator/plan/stats_source.h"
#include "estimator/relation/distribution.h"

namespace statstore::estimator {

// Some rows of one column. The code that equals the dictionary's size is NULL.
struct CodedColumn {
  ColumnType type;
  // Ascending.
  std::span<const Cell* const> dictionary;
  std::span<const uint32_t> codes;
};

struct IndexedColumn {
  // Sums over the dictionary's entries before one.
  struct Mass {
    // Rows of the keys whose counts are taken as they are: the heavy ones, or all if all are known.
    double heavy = 0;
    // What the two samples have seen of the other keys, in independent observations.
    double evidence = 0;
    // Rows that are known for certain.
    double listed = 0;
  };

  CodedColumn Sample() const { return {type, dictionary, codes}; }

  const ColumnSynopsis* stats = nullptr;
  ColumnType type;
  // The sampled rows' values and the counted keys.
  std::vector<const Cell*> dictionary;
  std::vector<uint32_t> codes;
  // One longer than the dictionary.
  std::vector<Mass> before;
  double light_rows = 0;
  // The count of the key of a random light row.
  double typical_light_count = 1;
  bool has_abbreviations = false;
};

// A column or group on which the table can be joined key by key.
class KeyIndex {
 public:
  struct HashedRow {
    uint64_t hash;
    uint32_t row;
  };

  KeyIndex(const ColumnSynopsis& stats, std::vector<size_t> positions,
           std::vector<const IndexedColumn*> columns, int64_t table_rows);

  const ColumnSynopsis& stats() const { return stats_; }
  const KeyCounts& counts() const { return stats_.counts.value(); }
  // Of its columns in the table.
  const std::vector<size_t>& positions() const { return positions_; }
  const std::vector<const IndexedColumn*>& columns() const { return columns_; }
  // Without those where it is NULL.
  double rows() const { return rows_; }
  double distinct() const { return distinct_; }
  bool unique() const { return stats_.uniqueness >= Uniqueness::kWithinPartitions; }

  // The sampled rows where it is not NULL, by hash.
  const std::vector<HashedRow>& RowsByHash() const;
  // By sampled row. 0 where it is NULL.
  const std::vector<uint64_t>& RowHashes() const;

 private:
  void HashRows() const;

  const ColumnSynopsis& stats_;
  const std::vector<size_t> positions_;
  const std::vector<const IndexedColumn*> columns_;
  const double rows_;
  const double distinct_;
  mutable std::once_flag hashed_;
  mutable std::vector<HashedRow> rows_by_hash_;
  mutable std::vector<uint64_t> row_hashes_;
};

class SynopsisIndex {
 public:
  // What is exactly known of a column or group whose fields are still the table's.
  struct Facts {
    const ColumnSynopsis* stats;
    std::vector<size_t> positions;
    // Upper bounds on the highest count of a key, and on the root of the sum of their squares.
    double most_frequent;
    double norm;
    // Null without a repeated key.
    const KeyCount* heaviest;
  };

  SynopsisIndex(std::shared_ptr<const MergedSynopsis> merged, const TableSchema& table);

  // No other index of this process has had it.
  uint64_t id() const { return id_; }
  const MergedSynopsis& merged() const { return *merged_; }
  const Synopsis& synopsis() const { return merged_->synopsis; }
  size_t ApproximateBytes() const;

  const std::vector<Facts>& facts() const { return facts_; }
  // Null unless the column is sampled and its keys are counted.
  const IndexedColumn* Column(size_t position) const { return columns_[position].get(); }
  const std::deque<KeyIndex>& keys() const { return keys_; }
  // Keeps what `make` first gave for the column, which must follow from the statistics that were
  // read together with this synopsis.
  Distribution::Ptr DistributionOf(size_t position,
                                   const std::function<Distribution::Ptr()>& make) const;

 private:
  uint64_t id_;
  std::shared_ptr<const MergedSynopsis> merged_;
  std::vector<Facts> facts_;
  std::vector<std::unique_ptr<IndexedColumn>> columns_;
  std::deque<KeyIndex> keys_;
  mutable std::vector<std::pair<std::once_flag, Distribution::Ptr>> distributions_;
};

// Whether equal cells of the two types are equal values, and only those.
inline bool HaveSameCells(const ColumnType& a, const ColumnType& b) {
  return a.kind == b.kind && a.scale == b.scale && a.has_bytes() == b.has_bytes();
}

}  // namespace statstore::estimator
