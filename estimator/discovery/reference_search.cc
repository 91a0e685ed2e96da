// Small whole numbers lie within every numbered key, and dates within every calendar. So values
// alone are taken as evidence only where chance cannot explain them, and otherwise the names must
// agree too.
#include "estimator/discovery/reference_search.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "common/call_context.h"

namespace statstore::estimator {
namespace {

using Match = ColumnName::Match;

// The share of orphans that is tolerated, by the Match of the names.
constexpr std::array kMostOrphans = {0.05, 0.1, 0.1, 0.25};
// Without a name, numbers are evidence if there are so many, and they either reach over this share
// of the key's range or fill at most this share of it.
constexpr size_t kFewestNumbers = 20;
constexpr double kLeastReach = 0.8;
constexpr double kMostDensity = 0.1;
// Text is, if the key has so many values.
constexpr double kFewestTexts = 10;

double Span(const std::optional<Cell>& low, const std::optional<Cell>& high) {
  const auto* from = low ? std::get_if<int64_t>(&*low) : nullptr;
  return from != nullptr
             ? static_cast<double>(std::get<int64_t>(high.value())) - static_cast<double>(*from) + 1
             : 0;
}

struct Reference {
  const ParentKey* parent;
  Positions columns;
  Match match;
  ParentKey::Inclusion inclusion;
  // How much of the parent's range the values reach over.
  double reach = 1;

  double Score() const {
    return static_cast<double>(match) / 3 + reach - 4 * inclusion.orphan_share +
           (parent->is_first ? 0.01 : 0);
  }
};

class ReferenceSearch {
 public:
  explicit ReferenceSearch(const AnalyzedTable& child)
      : child_(child), names_(ColumnName::AllOf(child.schema)) {}

  void Try(const ParentKey& parent) {
    CallContext::Current().Check();
    if (parent.names.size() > 1) return TryGroup(parent);
    for (size_t position = 0; position < names_.size(); ++position) TryColumn(parent, position);
  }

  std::vector<Discovery::ForeignKey> Finish() && {
    std::vector<Discovery::ForeignKey> keys;
    for (auto& [columns, references] : found_) {
      std::ranges::stable_sort(references, std::greater(), &Reference::Score);
      const Reference& best = references[0];
      const bool is_ambiguous = best.match == Match::kNone &&
                                std::ranges::any_of(references, [&](const Reference& other) {
                                  return other.parent->name.table != best.parent->name.table &&
                                         other.reach >= kLeastReach;
                                });
      if (!is_ambiguous) keys.push_back(Describe(best));
    }
    return keys;
  }

 private:
  bool HasCellsOf(size_t position, const ColumnType& type) const {
    const ColumnSynopsis* stats = child_.StatsOf({position});
    return stats != nullptr && stats->low && HaveSameCells(stats->type(), type);
  }

  // Of two unique columns that match, the parent is the one that names its table. Failing that, it
  // is the text with more rows, as any two numberings match.
  bool IsOwnerOfBothKeys(const ParentKey& parent) const {
    const std::pair own(static_cast<double>(child_.index->synopsis().rows), parent.name.table);
    return parent.names[0].names_own_table() || (parent.types[0].kind == ValueKind::kString &&
                                                 std::pair(parent.rows, child_.schema.name) > own);
  }

  void TryColumn(const ParentKey& parent, size_t position) {
    if (!HasCellsOf(position, parent.types[0]) || child_.Name({position}) == parent.name) return;
    const ColumnSynopsis& stats = *child_.StatsOf({position});
    const ColumnName& name = names_[position];
    const ColumnName& key = parent.names[0];
    if (stats.high < parent.low || stats.low > parent.high ||
        (!parent.is_first && !key.is_identifier()))
      return;
    Reference reference{&parent, {position}, name.Refers(key)};
    const double span = Span(parent.low, parent.high);
    if (span > 0) reference.reach = std::min(1.0, Span(stats.low, stats.high) / span);
    const bool is_own = parent.name.table == child_.schema.name;
    const bool is_key =
        stats.uniqueness == Uniqueness::kProved && child_.index->synopsis().rows - stats.nulls > 1;
    if (name.names_own_table() || (is_key && (is_own || !IsOwnerOfBothKeys(parent)))) return;
    if (reference.match != Match::kNone) return Check(std::move(reference), 1);
    if (is_key || is_own || !parent.is_first) return;
    if (parent.types[0].kind == ValueKind::kString && parent.rows >= kFewestTexts)
      return Check(std::move(reference), 2);
    if (parent.types[0].kind == ValueKind::kInteger &&
        (parent.rows <= kMostDensity * span ||
         (name.is_identifier() && reference.reach >= kLeastReach))) {
      Check(std::move(reference), kFewestNumbers);
    }
  }

  // Each of the key's columns is taken to be referred to by the column whose name fits it best.
  void TryGroup(const ParentKey& parent) {
    if (parent.name.table == child_.schema.name) return;
    Reference reference{&parent, {}, Match::kSame};
    for (size_t member = 0; member < parent.names.size(); ++member) {
      std::pair best(Match::kNone, size_t{0});
      for (size_t position = 0; position < names_.size(); ++position) {
        const Match match = names_[position].Refers(parent.names[member]);
        if (match > best.first && HasCellsOf(position, parent.types[member]) &&
            std::ranges::count(reference.columns, position) == 0) {
          best = {match, position};
        }
      }
      if (best.first == Match::kNone) return;
      reference.match = std::min(reference.match, best.first);
      reference.columns.push_back(best.second);
    }
    Check(std::move(reference), 1);
  }

  void Check(Reference reference, size_t fewest_values) {
    reference.inclusion = reference.parent->Includes(child_, reference.columns);
    if (reference.inclusion.values < fewest_values ||
        reference.inclusion.orphan_share > kMostOrphans.at(static_cast<size_t>(reference.match))) {
      return;
    }
    Positions sorted = reference.columns;
    std::ranges::sort(sorted);
    found_[sorted].push_back(std::move(reference));
  }

  Discovery::ForeignKey Describe(const Reference& reference) const {
    constexpr std::array kNames = {"the names do not tell", "the names are alike", "the names fit",
                                   "the names agree"};
    const auto& [orphan_share, values, is_complete] = reference.inclusion;
    const bool is_proved =
        is_complete && orphan_share == 0 && child_.is_exact && reference.parent->is_exact;
    return {child_.Name(reference.columns), reference.parent->name,
            is_proved ? Evidence::kProved : Evidence::kLikely, orphan_share,
            fmt::format("{} {} {} looked up, and {}", is_complete ? "all" : "a sample of",
                        FormatFigure(static_cast<double>(values)),
                        is_complete && values > 1 ? "values were"
                        : values > 1              ? "values was"
                                                  : "value was",
                        kNames.at(static_cast<size_t>(reference.match)))};
  }

  const AnalyzedTable& child_;
  const std::vector<ColumnName> names_;
  // By the child's columns, ascending.
  std::map<Positions, std::vector<Reference>> found_;
};

}  // namespace

std::vector<Discovery::ForeignKey> SearchReferences(const AnalyzedTable& child,
                                                    const std::vector<ParentKey>& parents) {
  ReferenceSearch search(child);
  for (const ParentKey& parent : parents) search.Try(parent);
  return std::move(search).Finish();
}

}  // namespace statstore::estimator
