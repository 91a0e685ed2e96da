#include "estimator/guarantees/keys.h"

#include <algorithm>
#include <map>
#include <ranges>
#include <tuple>

#include "estimator/expr/types.h"
#include "estimator/sql/query_limits.h"

namespace statstore::estimator {
namespace {

// Pairs are formed from this many of each side's keys.
constexpr size_t kMostPairedKeys = 16;

std::vector<ColumnId> Representatives(std::vector<ColumnId> ids, const ColumnTable& columns) {
  for (ColumnId& id : ids) id = columns.Representative(id);
  std::ranges::sort(ids);
  ids.erase(std::unique(ids.begin(), ids.end()), ids.end());
  return ids;
}

}  // namespace

void NormalizeKeys(std::vector<Key>& keys, const ColumnTable& columns) {
  for (Key& key : keys) key.columns = Representatives(std::move(key.columns), columns);
  std::ranges::stable_sort(
      keys, {}, [](const Key& key) { return std::tuple(key.columns.size(), key.evidence); });
  std::vector<Key> kept;
  for (Key& key : keys) {
    // "At most one row" implies every key, but a user still wants to see them.
    const auto implies = [&](const Key& shorter) {
      if (key.requested && shorter.columns != key.columns) return false;
      return shorter.columns.empty() == key.columns.empty() &&
             (shorter.evidence <= key.evidence || shorter.columns.size() == key.columns.size()) &&
             std::ranges::includes(key.columns, shorter.columns);
    };
    if (kept.size() < kMaxKeys && std::ranges::none_of(kept, implies)) {
      kept.push_back(std::move(key));
    }
  }
  keys = std::move(kept);
}

const Key* FindKeyWithin(const std::vector<Key>& keys, const std::vector<ColumnId>& within,
                         const ColumnTable& columns) {
  const auto available = Representatives(within, columns);
  const auto found = std::ranges::find_if(keys, [&](const Key& key) {
    return std::ranges::includes(available, Representatives(key.columns, columns));
  });
  return found != keys.end() ? &*found : nullptr;
}

std::vector<ColumnId> FixedColumns(const std::vector<Expr>& conjuncts, const ColumnTable& columns) {
  std::vector<ColumnId> fixed;
  for (const Expr& conjunct : conjuncts) {
    const auto& args = conjunct.args;
    const bool keeps_first =
        (conjunct.op == ExprOp::kLessOrEqual && args[1].value == Value::Integer(1)) ||
        (conjunct.op == ExprOp::kLess && args[1].value == Value::Integer(2));
    if (keeps_first && args[0].is_column() && columns[args[0].column].is_row_number)
      fixed.push_back(args[0].column);
    if ((conjunct.op != ExprOp::kEqual && conjunct.op != ExprOp::kIn) || args.size() != 2) continue;
    const Expr& column = args[args[0].is_literal() ? 1 : 0];
    const Expr& constant = args[args[0].is_literal() ? 0 : 1];
    if (!column.is_column() || !constant.is_literal()) continue;
    if (EqualsOneValue(columns.SureType(column.column), constant.value))
      fixed.push_back(column.column);
  }
  return fixed;
}

void ShortenKeys(Relation& relation, const std::vector<ColumnId>& fixed,
                 const ColumnTable& columns) {
  relation.fixed.insert(relation.fixed.end(), fixed.begin(), fixed.end());
  relation.fixed = Representatives(std::move(relation.fixed), columns);
  for (Key& key : relation.keys) {
    key.columns = Representatives(std::move(key.columns), columns);
    std::vector<ColumnId> rest;
    std::ranges::set_difference(key.columns, relation.fixed, std::back_inserter(rest));
    if (rest.empty() || rest.size() == key.columns.size()) continue;
    key.columns = std::move(rest);
    key.reason += "; a filter fixes its other columns";
  }
}

std::vector<Key> JoinKeys(JoinType type, const Relation& left, const std::vector<ColumnId>& left_on,
                          const Relation& right, const std::vector<ColumnId>& right_on, double rows,
                          const ColumnTable& columns) {
  if (ReturnsLeftOnly(type)) return left.keys;
  std::vector<Key> keys;
  // A side's rows are not repeated when each matches at most one row of the other side.
  const auto carry = [&](const Relation& side, const Key* other_is_unique) {
    if (other_is_unique == nullptr) return;
    for (Key key : side.keys) {
      key.evidence = std::max(key.evidence, other_is_unique->evidence);
      constexpr std::string_view kCarried = "; each row joins at most one other";
      if (!key.reason.ends_with(kCarried)) key.reason += kCarried;
      keys.push_back(std::move(key));
    }
  };
  if (!PadsLeft(type)) carry(left, FindKeyWithin(right.keys, right_on, columns));
  if (!PadsRight(type)) carry(right, FindKeyWithin(left.keys, left_on, columns));

  for (const Key& first : left.keys | std::views::take(kMostPairedKeys)) {
    for (const Key& second : right.keys | std::views::take(kMostPairedKeys)) {
      Key pair{first.columns, std::max(first.evidence, second.evidence),
               "a key of each side of a join", std::max(rows, 1.0)};
      pair.columns.insert(pair.columns.end(), second.columns.begin(), second.columns.end());
      // A full join of two single rows may return both.
      if (!pair.columns.empty() || type != JoinType::kFull) keys.push_back(std::move(pair));
    }
  }
  return keys;
}

std::vector<UniqueKey> OutputKeys(const std::vector<Key>& keys,
                                  const std::vector<OutputColumn>& outputs,
                                  const ColumnTable& columns) {
  std::map<ColumnId, std::vector<size_t>> positions;
  for (size_t i = 0; i < outputs.size(); ++i) {
    positions[columns.Representative(outputs[i].id)].push_back(i);
  }
  std::vector<UniqueKey> result;
  for (const Key& key : keys) {
    if (!std::ranges::all_of(key.columns, [&](ColumnId id) { return positions.contains(id); })) {
      continue;
    }
    // A column that is output twice, or is equal to another, spells the key in several ways.
    std::vector<std::vector<size_t>> spellings(1);
    for (const ColumnId column : key.columns) {
      const auto& choices = positions[column];
      for (size_t i = 0, count = spellings.size(); i < count; ++i) {
        for (size_t j = 1; j < choices.size() && spellings.size() < kMostPairedKeys; ++j) {
          spellings.push_back(spellings[i]);
          spellings.back().push_back(choices[j]);
        }
        spellings[i].push_back(choices[0]);
      }
    }
    for (auto& spelling : spellings) {
      std::ranges::sort(spelling);
      UniqueKey named{.evidence = key.evidence, .nullable = false, .reason = key.reason};
      for (const size_t position : spelling) {
        named.columns.push_back(outputs[position].name);
        const ColumnEstimate& column = columns[outputs[position].id];
        named.nullable |=
            key.evidence == Evidence::kProved ? !column.IsProvedNotNull() : column.nullable;
      }
      const auto repeats = [&](const UniqueKey& other) { return other.columns == named.columns; };
      if (result.size() < kMaxKeys && std::ranges::none_of(result, repeats)) {
        result.push_back(std::move(named));
      }
    }
  }
  return result;
}

}  // namespace statstore::estimator
