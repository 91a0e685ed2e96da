#include "catalog/cache/aggregation.h"

#include <set>
#include <span>

namespace statstore::catalog {
namespace {

// A walk holds the statistics of 1,024 partitions at a time for each of its columns.
constexpr size_t kColumnsPerWalk = 12;
// A larger table keeps only the parts of the stretch that was read last.
constexpr size_t kMostBundlesWithAllParts = 64;

// Adds up the chosen partitions, taking the highest nodes whose partitions are all chosen. What is
// missing comes in one stream, and is merged a node of level 1 at a time: a stretch.
class TreeWalk {
 public:
  struct Sum {
    ColumnTree* tree;
    ColumnTotals totals;
  };

  TreeWalk(TableImage& image, const SlotSet& chosen, const std::string& engine, std::span<Sum> sums)
      : image_(image), chosen_(chosen), engine_(engine), sums_(sums) {}

  void AddAll() {
    image_.ShedSpare();
    ReadStretches();
    size_t top = 1;
    while (top + 1 < ColumnTree::kLevels && BundlesUnder(top) < image_.known().bundles()) ++top;
    for (size_t index = 0; index * BundlesUnder(top) < chosen_.bundles(); ++index) {
      for (Sum& sum : sums_) AddNode(top, index, *sum.tree, sum.totals);
    }
  }

 private:
  enum class Coverage { kNone, kSome, kAll };

  struct Stretch {
    size_t index = 0;
    // Those whose parts must be read.
    std::vector<Slot> slots;
  };

  static size_t BundlesUnder(size_t level) {
    return level == 0 ? 1 : ColumnTree::kFanOut * BundlesUnder(level - 1);
  }

  Coverage CoverageOf(size_t level, size_t index) const {
    uint64_t chosen = 0;
    uint64_t others = 0;
    const size_t end = std::min((index + 1) * BundlesUnder(level), image_.known().bundles());
    for (size_t bundle = index * BundlesUnder(level); bundle < end; ++bundle) {
      chosen |= chosen_.Bundle(bundle);
      others |= image_.known().Bundle(bundle) & ~chosen_.Bundle(bundle);
    }
    return chosen == 0 ? Coverage::kNone : others == 0 ? Coverage::kAll : Coverage::kSome;
  }

  void AddNode(size_t level, size_t index, ColumnTree& tree, ColumnTotals& totals) {
    const Coverage coverage = CoverageOf(level, index);
    if (coverage == Coverage::kAll) {
      totals.Merge(WholeNode(level, index, tree));
    } else if (coverage == Coverage::kSome && level == 1) {
      totals.Merge(partly_chosen_.at({&tree, index}));
    } else if (coverage == Coverage::kSome) {
      AddChildren(level, index, tree, totals);
    }
  }

  const ColumnTotals& WholeNode(size_t level, size_t index, ColumnTree& tree) {
    if (tree.Node(level, index) == nullptr) {
      ColumnTotals made(tree.kind());
      AddChildren(level, index, tree, made);
      tree.KeepNode(level, index, std::move(made));
    }
    return *tree.Node(level, index);
  }

  void AddChildren(size_t level, size_t index, ColumnTree& tree, ColumnTotals& totals) {
    if (level == 0) return tree.MergeParts(index, chosen_.Bundle(index), totals);
    for (size_t child = 0; child < ColumnTree::kFanOut; ++child) {
      AddNode(level - 1, index * ColumnTree::kFanOut + child, tree, totals);
    }
  }

  // Its parts must be known.
  void MergeStretch(size_t index) {
    const bool whole = CoverageOf(1, index) == Coverage::kAll;
    for (const Sum& sum : sums_) {
      ColumnTree& tree = *sum.tree;
      if (whole) {
        WholeNode(1, index, tree);
      } else {
        AddChildren(1, index, tree,
                    partly_chosen_.try_emplace({&tree, index}, tree.kind()).first->second);
      }
    }
  }

  // Adds the trees that lack something to `lacking`.
  Stretch PlanStretch(size_t index, std::map<std::string, ColumnTree*>& lacking) const {
    Stretch stretch{index};
    const bool whole = CoverageOf(1, index) == Coverage::kAll;
    for (size_t bundle = index * ColumnTree::kFanOut; bundle < (index + 1) * ColumnTree::kFanOut;
         ++bundle) {
      const bool whole_bundle = CoverageOf(0, bundle) == Coverage::kAll;
      uint64_t unread = 0;
      for (const Sum& sum : sums_) {
        const ColumnTree& tree = *sum.tree;
        if ((whole && tree.Node(1, index) != nullptr) ||
            (whole_bundle && tree.Node(0, bundle) != nullptr))
          continue;
        const uint64_t own = chosen_.Bundle(bundle) & ~tree.KnownParts(bundle);
        if (own != 0) lacking.emplace(tree.column(), sum.tree);
        unread |= own;
      }
      SlotSet::ForEachIn(bundle, unread, [&](Slot slot) { stretch.slots.push_back(slot); });
    }
    return stretch;
  }

  void ReadStretches() {
    std::map<std::string, ColumnTree*> trees;
    std::vector<Stretch> stretches;
    storage::StatisticsSelection selection{
        image_.table().id, {}, std::vector<std::string>(), engine_, true};
    for (size_t index = 0; index * ColumnTree::kFanOut < chosen_.bundles(); ++index) {
      if (CoverageOf(1, index) == Coverage::kNone) continue;
      Stretch stretch = PlanStretch(index, trees);
      if (stretch.slots.empty()) {
        MergeStretch(index);
        continue;
      }
      for (const Slot slot : stretch.slots)
        selection.partition_ids.push_back(image_.summary(slot).id);
      stretches.push_back(std::move(stretch));
    }
    if (stretches.empty()) return;
    for (const auto& [column, tree] : trees) selection.columns->push_back(column);

    // A slot's parts count as known only once all its records have come.
    auto stretch = stretches.begin();
    auto slot = stretch->slots.begin();
    std::map<std::string, storage::StatisticsRecord> records;
    const auto finish_slot = [&] {
      for (const auto& [column, tree] : trees) {
        const auto record = records.find(column);
        const bool fits = record != records.end() && record->second.stats.kind == tree->kind();
        tree->SetPart(*slot, fits ? &record->second : nullptr, image_.summary(*slot).size.rows);
      }
      records.clear();
      if (++slot != stretch->slots.end()) return;
      MergeStretch(stretch->index);
      if (++stretch == stretches.end()) return;
      slot = stretch->slots.begin();
      if (image_.known().bundles() <= kMostBundlesWithAllParts) return;
      for (const Sum& sum : sums_) sum.tree->DropPartsBefore(stretch->index * ColumnTree::kFanOut);
    };
    storage::ScanStatistics(image_.db(), selection, [&](storage::StatisticsRecord& record) {
      while (image_.summary(*slot).id != record.partition_id) finish_slot();
      records[record.column] = std::move(record);
    });
    while (stretch != stretches.end()) finish_slot();
  }

  TableImage& image_;
  const SlotSet& chosen_;
  const std::string& engine_;
  const std::span<Sum> sums_;
  // By tree and stretch.
  std::map<std::pair<const ColumnTree*, size_t>, ColumnTotals> partly_chosen_;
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
    TreeWalk(image, partitions, engine,
             std::span(sums).subspan(first, std::min(kColumnsPerWalk, sums.size() - first)))
        .AddAll();
  }

  std::optional<int64_t> rows = 0;
  if (std::ranges::any_of(
          sums, [&](const TreeWalk::Sum& sum) { return sum.totals.merger.parts() % count != 0; })) {
    partitions.ForEach([&](Slot slot) { rows = AddCounts(rows, image.summary(slot).size.rows); });
  }
  SlotSet with_all = sums.size() == names.size() ? partitions : SlotSet();
  for (const auto& [tree, totals] : sums) {
    with_all.Intersect(tree->with_statistics());
    if (totals.merger.parts() > 0) aggregate.columns[tree->column()] = totals.Finish(count, rows);
  }
  aggregate.complete_partitions = static_cast<int64_t>(with_all.Count());
  return aggregate;
}

}  // namespace statstore::catalog
