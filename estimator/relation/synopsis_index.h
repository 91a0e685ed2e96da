// A table's synopsis, laid out for quick estimates. It is shared between threads. A column is laid
// out when it is first asked for.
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
  // By code, what follows the prefix of an abbreviated text. Empty if none is known.
  std::span<const std::string_view> rests;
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

  CodedColumn Sample() const { return {type, dictionary, codes, rests}; }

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
  std::vector<std::string_view> rests;
  // The abbreviations that were kept with their rests.
  std::deque<Cell> abbreviations;
};

// `rows` is the column's values in the kept rows of `synopsis`, and `whole` in all rows or null.
// All must outlive the result.
std::unique_ptr<IndexedColumn> IndexColumn(const Synopsis& synopsis, const ColumnSynopsis& stats,
                                           const SampleColumn& rows, const SampleColumn* whole);

class KeyNumbering;

// A column or group on which the table can be joined key by key.
class KeyIndex {
 public:
  struct HashedRow {
    uint64_t hash;
    uint32_t row;
  };

  // `weights` are those of the kept rows.
  KeyIndex(const ColumnSynopsis& stats, std::vector<size_t> positions,
           std::vector<const IndexedColumn*> columns, int64_t table_rows,
           std::span<const float> weights = {});

  // No other key of this process has had it.
  uint64_t id() const { return id_; }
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
  const KeyNumbering& Numbering() const;

 private:
  void HashRows() const;

  const uint64_t id_;
  const ColumnSynopsis& stats_;
  const std::vector<size_t> positions_;
  const std::vector<const IndexedColumn*> columns_;
  const double rows_;
  const double distinct_;
  const std::span<const float> weights_;
  mutable std::once_flag numbered_;
  mutable std::shared_ptr<const KeyNumbering> numbering_;
  mutable std::once_flag hashed_;
  mutable std::vector<HashedRow> rows_by_hash_;
  mutable std::vector<uint64_t> row_hashes_;
};

// A group that `analyze` has not counted, of which only the kept rows tell.
struct UncountedKey {
  UncountedKey(std::vector<size_t> positions, std::vector<const IndexedColumn*> columns,
               const Synopsis& synopsis);

  const ColumnSynopsis stats;
  const KeyIndex key;
};

class SynopsisIndex {
 public:
  // So many keys occur at most so often each.
  struct DegreeRun {
    double degree;
    double keys;
  };

  // What is exactly known of a column or group whose fields are still the table's.
  struct Facts {
    const ColumnSynopsis* stats;
    std::vector<size_t> positions;
    // Upper bounds on the highest count of a key, and on the root of the sum of their squares.
    double most_frequent;
    double norm;
    // Null without a repeated key.
    const KeyCount* heaviest;
    // Descending. No number of keys has more rows than as many of these.
    std::vector<DegreeRun> degrees;
  };

  SynopsisIndex(std::shared_ptr<const MergedSynopsis> merged, const TableSchema& table);

  // No other index of this process has had it.
  uint64_t id() const { return id_; }
  const MergedSynopsis& merged() const { return *merged_; }
  const Synopsis& synopsis() const { return merged_->synopsis; }
  size_t ApproximateBytes() const;

  const std::vector<Facts>& facts() const { return facts_; }
  // Null unless the column is sampled and its keys are counted.
  const IndexedColumn* Column(size_t position) const;
  bool Has(size_t position) const { return columns_[position].rows != nullptr; }
  // Whether the facts are those of a key that is counted, and all of whose columns it has.
  bool IsKey(const Facts& facts) const;
  // All those. It lays out every column.
  const std::deque<KeyIndex>& keys() const;
  // On these columns, which it has, in this order. Null if it is not counted, and too many others
  // that are not have been made.
  const KeyIndex* Key(const std::vector<size_t>& positions) const;
  // The columns that are kept whole, as a synopsis that samples every row. Null without any.
  const SynopsisIndex* Whole() const;
  // Keeps what `make` first gave for the column, which must follow from the statistics that were
  // read together with this synopsis.
  Distribution::Ptr DistributionOf(size_t position,
                                   const std::function<Distribution::Ptr()>& make) const;

 private:
  // Makes Whole() of `base`.
  explicit SynopsisIndex(const SynopsisIndex* base);
  void FindKeptColumns(const Synopsis& stored);
  std::vector<const IndexedColumn*> Columns(const std::vector<size_t>& positions) const;

  template <typename Made>
  struct Lazy {
    std::once_flag once;
    std::unique_ptr<const Made> made;
  };
  struct KeptColumn : Lazy<IndexedColumn> {
    const ColumnSynopsis* stats = nullptr;
    const SampleColumn* rows = nullptr;
    const SampleColumn* whole = nullptr;
  };

  uint64_t id_;
  std::shared_ptr<const MergedSynopsis> merged_;
  std::vector<Facts> facts_;
  mutable std::vector<KeptColumn> columns_;
  // In the order of the facts.
  mutable std::vector<Lazy<KeyIndex>> keys_;
  mutable Lazy<std::deque<KeyIndex>> all_keys_;
  mutable std::vector<std::pair<std::once_flag, Distribution::Ptr>> distributions_;
  mutable Lazy<SynopsisIndex> whole_;
  mutable std::mutex mutex_;
  mutable std::deque<UncountedKey> uncounted_;  // Guarded by mutex_.
};

// Whether equal cells of the two types are equal values, and only those.
inline bool HaveSameCells(const ColumnType& a, const ColumnType& b) {
  return a.kind == b.kind && a.scale == b.scale && a.has_bytes() == b.has_bytes();
}

}  // namespace statstore::estimator
