#include "estimator/advice/column_groups.h"

#include <algorithm>
#include <map>

#include "estimator/plan/bind.h"
#include "estimator/relation/relation.h"

namespace statstore::estimator {
namespace {

void GatherEqualities(const BoundPlan& plan, ColumnTable& equal,
                      std::vector<const BoundPlan*>& scans) {
  if (plan.op == BoundPlan::Op::kScan) scans.push_back(&plan);
  for (const Expr& condition : plan.conditions) {
    if (condition.op == ExprOp::kEqual && std::ranges::all_of(condition.args, &Expr::is_column)) {
      equal.Equate(condition.args[0].column, condition.args[1].column);
    }
  }
  for (const BoundPlan& input : plan.inputs) GatherEqualities(input, equal, scans);
}

}  // namespace

std::vector<TableGroup> FindColumnGroups(const Plan& plan, SchemaSource& source,
                                         const std::string& default_database) {
  const BoundQuery query = Bind(plan, default_database, source);
  ColumnTable equal(query.column_count);
  std::vector<const BoundPlan*> scans;
  GatherEqualities(query.root, equal, scans);
  // Each scan's column names, by the column that stands for those equal to them.
  std::vector<std::map<ColumnId, std::string>> names(scans.size());
  for (size_t i = 0; i < scans.size(); ++i) {
    for (ColumnId id = scans[i]->first_column; const auto& column : scans[i]->table->columns) {
      const ColumnId representative = equal.Representative(id++);
      if (KindOfType(column.type)) names[i].emplace(representative, column.name);
    }
  }
  std::vector<TableGroup> groups;
  for (size_t a = 0; a < scans.size(); ++a) {
    for (size_t b = 0; b < a; ++b) {
      std::vector<std::pair<std::string, std::string>> pairs;
      for (const auto& [id, name] : names[a]) {
        if (const auto other = names[b].find(id); other != names[b].end()) {
          pairs.emplace_back(name, other->second);
        }
      }
      if (pairs.size() < 2) continue;
      std::ranges::sort(pairs, {},
                        [](const auto& pair) { return std::minmax(pair.first, pair.second); });
      TableGroup first{scans[a]->table->database, scans[a]->table->name};
      TableGroup second{scans[b]->table->database, scans[b]->table->name};
      for (const auto& [own, other] : pairs) {
        first.columns.push_back(own);
        second.columns.push_back(other);
      }
      groups.insert(groups.end(), {first, second});
    }
  }
  return groups;
}

}  // namespace statstore::estimator
