#include "estimator/relation/join_condition.h"

#include <algorithm>
#include <set>
#include <utility>

namespace statstore::estimator {
namespace {

// The side that has all the columns of `expr`. Nothing when it reads both sides or neither.
std::optional<size_t> SideOf(const Expr& expr, const Relation& left) {
  const auto read = ColumnsOf(expr);
  const auto in_left = std::ranges::count_if(read, [&](ColumnId id) { return left.Has(id); });
  if (read.empty() || (in_left > 0 && in_left < std::ssize(read))) return std::nullopt;
  return in_left > 0 ? kLeftSide : kRightSide;
}

// Where both operands come from, if the equality is plain and they come straight from scans.
std::optional<BySide<ColumnEstimate::Origin>> OriginsOf(const JoinEquality& equality,
                                                        const ColumnTable& columns) {
  if (!equality.is_plain) return std::nullopt;
  const auto& left = columns[equality.operands[kLeftSide]->column].origin;
  const auto& right = columns[equality.operands[kRightSide]->column].origin;
  if (!left || !right) return std::nullopt;
  return {{*left, *right}};
}

// The equalities that pair the columns of `key` between the two scans, if all are there.
std::vector<size_t> PairsOf(const TableSchema::ForeignKey& key,
                            const BySide<ColumnEstimate::Origin>& scans, size_t parent,
                            const JoinCondition& condition, const ColumnTable& columns) {
  std::vector<size_t> pairs;
  for (size_t i = 0; i < std::min(key.columns.size(), key.parent_columns.size()); ++i) {
    const auto found =
        std::ranges::find_if(condition.equalities, [&](const JoinEquality& equality) {
          const auto origins = OriginsOf(equality, columns);
          const auto is = [&](size_t side, const std::string& name) {
            const ColumnEstimate::Origin& origin = (*origins)[side];
            return origin.scan == scans[side].scan &&
                   origin.table->columns[origin.position].name == name;
          };
          return origins && is(1 - parent, key.columns[i]) && is(parent, key.parent_columns[i]);
        });
    if (found == condition.equalities.end()) return {};
    pairs.push_back(found - condition.equalities.begin());
  }
  return pairs;
}

}  // namespace

JoinCondition JoinCondition::Sort(const std::vector<Expr>& conjuncts, const Relation& left,
                                  const ColumnTable& columns) {
  JoinCondition sorted;
  std::set<std::pair<ColumnId, ColumnId>> equated;
  for (const Expr& conjunct : conjuncts) {
    if (const auto side = SideOf(conjunct, left)) {
      sorted.one_sided[*side].push_back(conjunct);
      continue;
    }
    const bool is_equality = conjunct.op == ExprOp::kEqual || conjunct.op == ExprOp::kNullSafeEqual;
    const auto first = is_equality ? SideOf(conjunct.args[0], left) : std::nullopt;
    if (!first || !SideOf(conjunct.args[1], left)) {
      sorted.others.push_back(conjunct);
      continue;
    }
    const Expr& a = conjunct.args[*first];
    const Expr& b = conjunct.args[1 - *first];
    const bool is_plain = a.is_column() && b.is_column() && columns.AreAlike(a.column, b.column) &&
                          (conjunct.op == ExprOp::kEqual || columns[a.column].IsProvedNotNull() ||
                           columns[b.column].IsProvedNotNull());
    if (!is_plain ||
        equated.emplace(columns.Representative(a.column), columns.Representative(b.column))
            .second) {
      sorted.equalities.push_back({&conjunct, {&a, &b}, is_plain});
    }
  }
  return sorted;
}

std::vector<ColumnId> JoinCondition::PlainColumns(size_t side) const {
  std::vector<ColumnId> ids;
  for (const JoinEquality& equality : equalities) {
    if (equality.is_plain) ids.push_back(equality.operands[side]->column);
  }
  return ids;
}

std::optional<ForeignKeyMatch> MatchForeignKey(const JoinCondition& condition,
                                               const ColumnTable& columns) {
  for (const JoinEquality& equality : condition.equalities) {
    const auto scans = OriginsOf(equality, columns);
    if (!scans) continue;
    for (const size_t parent : {kRightSide, kLeftSide}) {
      const TableSchema& parent_table = *(*scans)[parent].table;
      for (const TableSchema::ForeignKey& key : (*scans)[1 - parent].table->foreign_keys) {
        if (key.parent_database != parent_table.database || key.parent_table != parent_table.name) {
          continue;
        }
        auto pairs = PairsOf(key, *scans, parent, condition, columns);
        if (!pairs.empty()) return ForeignKeyMatch{&key, parent, std::move(pairs)};
      }
    }
  }
  return std::nullopt;
}

}  // namespace statstore::estimator
