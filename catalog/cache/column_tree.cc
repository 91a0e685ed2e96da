#include "catalog/cache/column_tree.h"

#include <algorithm>
#include <boost/container/static_vector.hpp>
#include <utility>

namespace statstore::catalog {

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
  ForgetPart(slot);
  known_parts_.Add(slot);
  with_statistics_.Remove(slot);
  if (record == nullptr) return;
  with_statistics_.Add(slot);
  groups_.resize(std::max(groups_.size(), slot / kBundleSize + 1));
  std::vector<Group>& bundle = groups_[slot / kBundleSize];
  if (bundle.empty()) part_bytes_ += kBundleSize / kGroupSize * sizeof(Group);
  bundle.resize(kBundleSize / kGroupSize);
  auto& part = bundle[slot % kBundleSize / kGroupSize].at(size_t{1} << slot % kGroupSize);
  part = std::make_unique<const ColumnTotals>(*record, rows);
  part_bytes_ += part->ApproximateBytes();
}

void ColumnTree::ForgetPart(Slot slot) {
  known_parts_.Remove(slot);
  if (slot / kBundleSize >= groups_.size() || groups_[slot / kBundleSize].empty()) return;
  Group& group = groups_[slot / kBundleSize][slot % kBundleSize / kGroupSize];
  for (size_t choice = 0; choice < kChoices; ++choice) {
    if ((choice >> slot % kGroupSize & 1) == 0 || !group.at(choice)) continue;
    part_bytes_ -= group.at(choice)->ApproximateBytes();
    group.at(choice).reset();
  }
}

const ColumnTotals& ColumnTree::Choose(Group& group, size_t choice) {
  if (!group.at(choice)) {
    auto merged = std::make_unique<ColumnTotals>(kind_);
    for (size_t bit = 1; bit < kChoices; bit <<= 1) {
      if ((choice & bit) != 0) merged->Merge(*group.at(bit));
    }
    part_bytes_ += merged->ApproximateBytes();
    group.at(choice) = std::move(merged);
  }
  return *group.at(choice);
}

void ColumnTree::MergeParts(size_t bundle, uint64_t bits, ColumnTotals& totals) {
  constexpr size_t kCacheLine = 64;
  boost::container::static_vector<const ColumnTotals*, kBundleSize / kGroupSize> chosen;
  bits &= with_statistics_.Bundle(bundle);
  for (size_t group = 0; bits != 0; ++group, bits >>= kGroupSize) {
    if (bits % kChoices == 0) continue;
    chosen.push_back(&Choose(groups_[bundle][group], bits % kChoices));
    for (size_t byte = 0; byte < sizeof(ColumnTotals); byte += kCacheLine) {
      __builtin_prefetch(reinterpret_cast<const char*>(chosen.back()) + byte);
    }
  }
  for (const ColumnTotals* some : chosen) totals.Merge(*some);
}

void ColumnTree::DropPartsBefore(size_t bundle) {
  for (size_t index = 0; index < std::min(bundle, known_parts_.bundles()); ++index) {
    SlotSet::ForEachIn(index, known_parts_.Bundle(index), [&](Slot slot) { ForgetPart(slot); });
    if (index >= groups_.size()) continue;
    part_bytes_ -= std::exchange(groups_[index], {}).size() * sizeof(Group);
  }
}

void ColumnTree::DropLowestNodes() {
  nodes_[0].clear();
  node_bytes_[0] = 0;
}

void ColumnTree::Forget(Slot slot) {
  ForgetPart(slot);
  for (size_t level = 0, index = slot / kBundleSize; level < kLevels; ++level, index /= kFanOut) {
    if (const ColumnTotals* node = Node(level, index)) {
      node_bytes_.at(level) -= node->ApproximateBytes();
      nodes_.at(level)[index].reset();
    }
  }
}

}  // namespace statstore::catalog
