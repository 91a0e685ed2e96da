#include <algorithm>
#include <bit>

#include "estimator/model/synopsis/constants.h"
#include "estimator/model/synopsis/folder.h"
#include "estimator/model/synopsis/residual_share.h"
#include "estimator/model/synopsis/sampled_pairs.h"
#include "estimator/model/synopsis/sampled_relation.h"
#include "estimator/sql/query_limits.h"

namespace statstore::estimator {
namespace {

// For the tables that could not be folded.
double SumOverKeys(KeyJoiner& joiner, const FoldedJoin& join, KeyJoiner::Effort effort) {
  for (const size_t table : Members(join.rest)) joiner.Keep(join.tables[table]);
  JoinTree tree(join.tables, join.equal.equalities(), join.rest);
  double rows = 1;
  for (TableSet rest = join.rest; rest != 0;) {
    const TableSet connected = tree.Reach(std::countr_zero(rest), join.rest);
    rows = std::min(rows * joiner.Rows(tree, connected, effort), kMaxRows);
    rest &= ~connected;
  }
  if (rows > 0) rows *= joiner.pairs().Correct(tree);
  if (rows <= 0 || tree.left_over.empty()) return rows;
  return rows * ResidualShare(joiner.folder(), BlockOf(tree, join.tables), join.rest,
                              joiner.shares(effort));
}

}  // namespace

size_t JoinBlock::OwnerOf(ColumnId id) const {
  return std::ranges::find_if(tables, [&](const auto& one) { return one->Has(id); }) -
         tables.begin();
}

std::optional<TableSet> JoinBlock::OwnersOf(const std::vector<ColumnId>& ids) const {
  TableSet owners = 0;
  for (const ColumnId id : ids) owners |= TableSet{1} << OwnerOf(id);
  return Holds(owners, tables.size()) ? std::nullopt : std::optional(owners);
}

const IndexedColumn* JoinBlock::Column(ColumnId id) const {
  const size_t owner = OwnerOf(id);
  return owner == tables.size() ? nullptr : tables[owner]->Column(id);
}

Expr JoinBlock::Resolve(const Expr& expr) const {
  Expr resolved = expr;
  size_t terms = 0;
  const auto replace = [&](const auto& self, Expr& part) -> void {
    for (Expr& arg : part.args) self(self, arg);
    if (!part.is_column()) return;
    const auto defined = definitions.find(part.column);
    if (std::ranges::binary_search(padded, part.column)) {
      part = Expr::Literal({});
    } else if (defined != definitions.end()) {
      terms += CountTerms(*defined->second) - 1;
      if (terms <= kMostInlinedTerms) part = *defined->second;
    }
  };
  replace(replace, resolved);
  return resolved;
}

double JoinBlock::Rows(KeyJoiner& joiner, TableSet within, KeyJoiner::Effort effort) const {
  if (std::has_single_bit(within)) return tables[std::countr_zero(within)]->rows;
  Folder& folder = joiner.folder();
  const FoldedJoin join = folder.Fold(folder.Start(*this, within));
  const double rows = std::has_single_bit(join.rest)
                          ? join.tables[std::countr_zero(join.rest)]->rows
                          : SumOverKeys(joiner, join, effort);
  return rows > 0 && !residuals.empty()
             ? rows * ResidualShare(folder, *this, within, joiner.shares(effort))
             : rows;
}

}  // namespace statstore::estimator
