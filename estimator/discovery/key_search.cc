#include "estimator/discovery/key_search.h"

#include <fmt/format.h>

#include <algorithm>
#include <boost/unordered/unordered_flat_set.hpp>
#include <numeric>

#include "common/call_context.h"
#include "stats/cell_hash.h"

namespace statstore::estimator {
namespace {

// Keys are mostly among a table's first columns, and there are 2,300 groups of so many.
constexpr size_t kMostMembers = 24;
// Of several columns. A small table has many more, by chance.
constexpr size_t kMostKeys = 8;
// For one scan.
constexpr size_t kMostCandidates = 16;

class KeySearch {
 public:
  KeySearch(const AnalyzedTable& table, const CheckedKeys& checked, Discovery& found)
      : table_(table), rows_(table.index->synopsis().rows), checked_(checked), found_(found) {}

  std::vector<Positions> Run() && {
    std::vector<size_t> members;
    for (size_t position = 0; position < table_.schema.columns.size(); ++position) {
      const ColumnSynopsis* stats = table_.StatsOf({position});
      if (stats == nullptr || stats->nulls == rows_ || Try({position})) continue;
      if (MayBeMember(position, *stats)) members.push_back(position);
    }
    // Partition keys stand last, but are often part of a key.
    const size_t last = std::min(table_.schema.partition_key_count, kMostMembers / 2);
    if (members.size() > kMostMembers) {
      members.erase(members.begin() + static_cast<std::ptrdiff_t>(kMostMembers - last),
                    members.end() - static_cast<std::ptrdiff_t>(last));
    }
    const size_t singles = keys_.size();
    for (const Positions& group : GroupsOf(members)) {
      if (keys_.size() == singles + kMostKeys || candidates_ == kMostCandidates) break;
      Try(group);
    }
    if (keys_.size() == singles + kMostKeys || (candidates_ > 0 && checked_.is_final)) {
      found_.notes.push_back(table_.schema.name + " may have more keys than are listed");
    }
    NoteBrokenConstraints();
    return std::move(keys_);
  }

 private:
  void NoteBrokenConstraints() {
    for (const TableSchema::UniqueKey& declared : table_.schema.declared_keys) {
      for (const ColumnSynopsis& counted : table_.index->synopsis().columns) {
        if (counted.uniqueness != Uniqueness::kRepeats ||
            !std::ranges::is_permutation(counted.fields, declared.columns, {},
                                         &SynopsisField::name))
          continue;
        found_.notes.push_back(fmt::format("{}({}) is declared unique, but has a duplicate",
                                           table_.schema.name, fmt::join(declared.columns, ", ")));
        break;
      }
    }
  }

  // Amounts are unique together only by chance.
  bool MayBeMember(size_t position, const ColumnSynopsis& stats) const {
    const ColumnType type = stats.type();
    return stats.nulls == 0 && type.kind != ValueKind::kFloating && type.scale == 0 &&
           stats.low != stats.high && table_.RowsWith({position}) != nullptr;
  }

  // Pairs and then triples, those further left first.
  static std::vector<Positions> GroupsOf(const std::vector<size_t>& members) {
    std::vector<std::pair<size_t, Positions>> ranked;
    for (size_t c = 0; c < members.size(); ++c) {
      for (size_t b = 0; b < c; ++b) {
        ranked.push_back({b + c, {members[b], members[c]}});
        for (size_t a = 0; a < b; ++a)
          ranked.push_back({2 * kMostMembers + a + b + c, {members[a], members[b], members[c]}});
      }
    }
    std::ranges::sort(ranked);
    std::vector<Positions> groups(ranked.size());
    std::ranges::transform(ranked, groups.begin(), [](auto& one) { return std::move(one.second); });
    return groups;
  }

  // Returns true if it is a key, or may be.
  bool Try(const Positions& group) {
    CallContext::Current().Check();
    const auto is_within = [&](const Positions& part) {
      return std::ranges::includes(group, part);
    };
    if (std::ranges::any_of(settled_, is_within)) return false;
    const TableColumns name = table_.Name(group);
    const ColumnSynopsis* stats = table_.StatsOf(group);
    const Uniqueness known = stats != nullptr ? stats->uniqueness : Uniqueness::kUnchecked;
    if (known == Uniqueness::kRepeats || checked_.repeating.contains(name)) return false;
    if (known != Uniqueness::kProved && !checked_.unique.contains(name)) {
      const SynopsisIndex* rows = table_.RowsWith(group);
      if (rows != nullptr && (!HasEnoughValues(group) || Repeats(*rows, group))) return false;
      if (rows == nullptr || !rows->synopsis().SamplesEveryRow()) {
        settled_.push_back(group);
        if (!checked_.is_final) found_.candidates.push_back(name);
        ++candidates_;
        return true;
      }
    }
    settled_.push_back(keys_.emplace_back(group));
    const int64_t nulls = group.size() == 1 ? stats->nulls : 0;
    found_.keys.push_back(
        {name, table_.is_exact ? Evidence::kProved : Evidence::kLikely, nulls > 0,
         fmt::format("no duplicate in {} rows{}", FormatFigure(static_cast<double>(rows_ - nulls)),
                     table_.is_exact ? "" : ", but an engine may read other rows")});
    return true;
  }

  bool HasEnoughValues(const Positions& group) const {
    // Distinct counts are inexact.
    constexpr double kMargin = 1.2;
    double combinations = kMargin;
    for (const size_t position : group) combinations *= table_.index->Key({position})->distinct();
    return group.size() == 1 || combinations >= static_cast<double>(rows_);
  }

  bool Repeats(const SynopsisIndex& rows, const Positions& group) const {
    boost::unordered_flat_set<uint64_t> seen;
    for (size_t row = 0; row < rows.synopsis().weights.size(); ++row) {
      uint64_t hash = 0;
      bool has_null = false;
      for (const size_t position : group) {
        const IndexedColumn& column = *rows.Column(position);
        hash = Scramble(hash + column.codes[row] + 1);
        has_null |= column.codes[row] == column.dictionary.size();
      }
      if (!has_null && !seen.insert(hash).second) return true;
    }
    return false;
  }

  const AnalyzedTable& table_;
  const int64_t rows_;
  const CheckedKeys& checked_;
  Discovery& found_;
  std::vector<Positions> keys_;
  // The keys and the candidates. Nothing that includes one is tried.
  std::vector<Positions> settled_;
  size_t candidates_ = 0;
};

}  // namespace

std::vector<Positions> SearchKeys(const AnalyzedTable& table, const CheckedKeys& checked,
                                  Discovery& found) {
  return KeySearch(table, checked, found).Run();
}

}  // namespace statstore::estimator
