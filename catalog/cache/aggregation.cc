#include "catalog/cache/aggregation.h"

#include <set>
#include <span>
#include <unordered_map>

namespace statstore::catalog {
namespace {

// A walk holds the statistics of 1,024 partitions for each of its columns.
constexpr size_t kColumnsPerWalk = 12;
// Beyond this, the parts of a node that is kept are unlikely to be needed again.
constexpr size_t kMostBlocksWithAllParts = 64;

// Adds up the chosen partitions, taking the highest nodes whose partitions are all chosen.
class TreeWalk {
 public:
  struct Sum {
    ColumnTree* tree;
    ColumnTotals totals;
  };

  TreeWalk(TableImage& image, const SlotSet& chosen, const std::string& engine)
      : image_(image), chosen_(chosen), engine_(engine) {}

  void AddAll(std::span<Sum> sums) {
    size_t top = 1;
    while (top + 1 < ColumnTree::kLevels && BlocksUnder(top) < image_.known().blocks()) ++top;
    for (size_t index = 0; index * BlocksUnder(top) < chosen_.blocks(); ++index) {
      AddNode(top, index, sums);
    }
  }

 private:
  enum class Coverage { kNone, kSome, kAll };

  static size_t BlocksUnder(size_t level) {
    return level == 0 ? 1 : ColumnTree::kFanOut * BlocksUnder(level - 1);
  }

  Coverage CoverageOf(size_t level, size_t index) const {
    uint64_t chosen = 0;
    uint64_t others = 0;
    const size_t end = std::min((index + 1) * BlocksUnder(level), image_.known().blocks());
    for (size_t block = index * BlocksUnder(level); block < end; ++block) {
      chosen |= chosen_.Block(block);
      others |= image_.known().Block(block) & ~chosen_.Block(block);
    }
    return chosen == 0 ? Coverage::kNone : others == 0 ? Coverage::kAll : Coverage::kSome;
  }

  void AddNode(size_t level, size_t index, std::span<Sum> sums) {
    const Coverage coverage = CoverageOf(level, index);
    if (coverage == Coverage::kNone) return;
    if (coverage == Coverage::kSome) {
      AddChildren(level, index, sums);
      return;
    }
    std::vector<Sum> missing;
    for (const Sum& sum : sums) {
      if (sum.tree->Node(level, index) == nullptr) {
        missing.push_back({sum.tree, ColumnTotals(sum.tree->kind())});
      }
    }
    if (!missing.empty()) AddChildren(level, index, missing);
    for (Sum& made : missing) {
      made.tree->KeepNode(level, index, std::move(made.totals));
      if (level == 1 && image_.known().blocks() > kMostBlocksWithAllParts) made.tree->DropParts();
    }
    for (Sum& sum : sums) sum.totals.Merge(*sum.tree->Node(level, index));
  }

  void AddChildren(size_t level, size_t index, std::span<Sum> sums) {
    if (level == 0) {
      for (Sum& sum : sums) sum.tree->MergeParts(index, chosen_.Block(index), sum.totals);
      return;
    }
    if (level == 1) ReadParts(index, sums);
    for (size_t child = 0; child < ColumnTree::kFanOut; ++child) {
      AddNode(level - 1, index * ColumnTree::kFanOut + child, sums);
    }
  }

  // All that a node of level 1 needs.
  void ReadParts(size_t index, std::span<const Sum> sums) {
    image_.ShedSpare();
    storage::StatisticsSelection selection{.table_id = image_.table().id,
                                           .partition_ids = {},
                                           .engine = engine_,
                                           .with_fine_sketches = true};
    std::map<std::string, ColumnTree*> trees;
    std::unordered_map<int64_t, Slot> slots;
    for (size_t block = index * ColumnTree::kFanOut; block < (index + 1) * ColumnTree::kFanOut;
         ++block) {
      const bool whole = CoverageOf(0, block) == Coverage::kAll;
      uint64_t unread = 0;
      for (const Sum& sum : sums) {
        const uint64_t own = whole && sum.tree->Node(0, block) != nullptr
                                 ? 0
                                 : chosen_.Block(block) & ~sum.tree->KnownParts(block);
        if (own != 0) trees.emplace(sum.tree->column(), sum.tree);
        unread |= own;
      }
      SlotSet::ForEachIn(block, unread, [&](Slot slot) {
        slots[selection.partition_ids.emplace_back(image_.summary(slot).id)] = slot;
      });
    }
    if (slots.empty()) return;
    std::vector<std::string>& columns = selection.columns.emplace();
    for (const auto& [column, tree] : trees) columns.push_back(column);
    storage::Connection& db = image_.db();
    for (const auto& [column, tree] : trees) {
      for (const auto& [id, slot] : slots) tree->SetPart(slot, nullptr, std::nullopt);
    }
    try {
      storage::ScanStatistics(db, selection, [&](const storage::StatisticsRecord& record) {
        ColumnTree& tree = *trees.at(record.column);
        const Slot slot = slots.at(record.partition_id);
        if (record.stats.kind == tree.kind()) {
          tree.SetPart(slot, &record, image_.summary(slot).size.rows);
        }
      });
    } catch (...) {
      for (const auto& [column, tree] : trees) {
        for (const auto& [id, slot] : slots) tree->Forget(slot);
      }
      throw;
    }
  }

  TableImage& image_;
  const SlotSet& chosen_;
  const std::string& engine_;
};

}  // namespace

AggregateStats Aggregate(TableImage& image, const SlotSet& partitions,
                         const std::vector<SparkField>& columns, const std::string& engine) {
  std::set<std::string> names;
  std::vector<TreeWalk::Sum> sums;
  for (const SparkField& column : columns) {
    const auto kind = KindOfType(column.type);
    if (names.insert(Lower(column.name)).second && kind) {
      sums.push_back({&image.Tree(engine, Lower(column.name), *kind), ColumnTotals(*kind)});
    }
  }
  AggregateStats aggregate;
  const auto count = static_cast<int64_t>(partitions.Count());
  if (sums.empty() || count == 0) return aggregate;
  for (size_t first = 0; first < sums.size(); first += kColumnsPerWalk) {
    TreeWalk(image, partitions, engine)
        .AddAll(std::span(sums).subspan(first, std::min(kColumnsPerWalk, sums.size() - first)));
  }

  std::optional<int64_t> rows = 0;
  if (std::ranges::any_of(
          sums, [&](const TreeWalk::Sum& sum) { return sum.totals.merger.parts() % count != 0; })) {
    partitions.ForEach([&](Slot slot) { rows = AddCounts(rows, image.summary(slot).size.rows); });
  }
  SlotSet with_all = sums.size() == names.size() ? partitions : SlotSet();
  for (const auto& [tree, totals] : sums) {
    with_all.Intersect(tree->with_statistics());
    const int64_t parts = totals.merger.parts();
    if (parts == 0) continue;
    const double scale =
        parts < count && rows && totals.rows_covered > 0
            ? static_cast<double>(*rows) / static_cast<double>(*totals.rows_covered)
            : static_cast<double>(count) / static_cast<double>(parts);
    aggregate.columns[tree->column()] = {totals.merger.Finish(scale), *totals.type, parts == count,
                                         totals.largest_distinct, totals.oldest_version};
  }
  aggregate.complete_partitions = static_cast<int64_t>(with_all.Count());
  return aggregate;
}

SizeSummary TotalSize(const std::vector<storage::PartitionSummary>& partitions) {
  SizeTally tally;
  for (const storage::PartitionSummary& partition : partitions) tally.Count(partition, 1);
  return tally.Total();
}

}  // namespace statstore::catalog
