#include "catalog/cache/column_tree.h"

#include <algorithm>

namespace statstore::catalog {

ColumnTotals::ColumnTotals(const storage::StatisticsRecord& record, const std::string* type,
                           std::optional<int64_t> rows)
    : rows_covered(rows),
      largest_distinct(record.stats.distinct),
      oldest_version(record.version),
      newest_version(record.version),
      type(type),
      merger(record.stats, rows) {}

void ColumnTotals::Merge(const ColumnTotals& other) {
  rows_covered = AddCounts(rows_covered, other.rows_covered);
  largest_distinct = std::max(largest_distinct, other.largest_distinct);
  oldest_version = std::min(oldest_version, other.oldest_version);
  if (other.newest_version > newest_version ||
      (other.newest_version == newest_version && other.type != type && *other.type > *type)) {
    newest_version = other.newest_version;
    type = other.type;
  }
  merger.Merge(other.merger);
}

const ColumnTotals* ColumnTree::Node(size_t level, size_t index) const {
  return index < nodes_.at(level).size() ? nodes_.at(level)[index].get() : nullptr;
}

void ColumnTree::KeepNode(size_t level, size_t index, ColumnTotals totals) {
  auto& nodes = nodes_.at(level);
  nodes.resize(std::max(nodes.size(), index + 1));
  node_bytes_.at(level) += totals.ApproximateBytes();
  nodes[index] = std::make_unique<const ColumnTotals>(std::move(totals));
}

void ColumnTree::SetPart(Slot slot, const storage::StatisticsRecord* record,
                         std::optional<int64_t> rows) {
  known_parts_.Add(slot);
  with_statistics_.Remove(slot);
  if (record == nullptr) return;
  with_statistics_.Add(slot);
  parts_.resize(std::max(parts_.size(), slot / kBlockSize + 1));
  std::vector<ColumnTotals>& block = parts_[slot / kBlockSize];
  if (block.empty()) part_bytes_ += kBlockSize * sizeof(ColumnTotals);
  block.resize(kBlockSize, ColumnTotals(kind_));
  ColumnTotals& part = block[slot % kBlockSize];
  part_bytes_ -= part.merger.HeapBytes();
  part = {*record, &*types_.insert(record->type).first, rows};
  part_bytes_ += part.merger.HeapBytes();
}

void ColumnTree::MergeParts(size_t block, uint64_t bits, ColumnTotals& totals) const {
  constexpr size_t kCacheLine = 64;
  constexpr size_t kPartsAhead = 4;
  SlotSet::ForEachIn(0, bits & with_statistics_.Block(block), [&](Slot place) {
    const auto* ahead =
        reinterpret_cast<const char*>(&parts_[block][(place + kPartsAhead) % kBlockSize]);
    for (size_t byte = 0; byte < sizeof(ColumnTotals); byte += kCacheLine) {
      __builtin_prefetch(ahead + byte);
    }
    totals.Merge(parts_[block][place]);
  });
}

void ColumnTree::DropParts() {
  parts_.clear();
  known_parts_ = {};
  part_bytes_ = 0;
}

void ColumnTree::DropLowestNodes() {
  nodes_[0].clear();
  node_bytes_[0] = 0;
}

void ColumnTree::Forget(Slot slot) {
  known_parts_.Remove(slot);
  for (size_t level = 0, index = slot / kBlockSize; level < kLevels; ++level, index /= kFanOut) {
    if (const ColumnTotals* node = Node(level, index)) {
      node_bytes_.at(level) -= node->ApproximateBytes();
      nodes_.at(level)[index].reset();
    }
  }
}

}  // namespace statstore::catalog
