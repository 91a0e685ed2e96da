#include "estimator/scanned_tables.h"

namespace statstore::estimator {

TableNames ScannedTables(const Plan& plan, const std::string& default_database) {
  TableNames names;
  std::set<const Plan*> seen;
  std::vector<const Plan*> pending{&plan};
  const auto visit = [&]<typename Op>(const Op& op) {
    if constexpr (std::is_same_v<Op, Plan::Scan>) {
      names.emplace(op.database.empty() ? default_database : op.database, op.table);
    } else if constexpr (std::is_same_v<Op, Plan::Join>) {
      pending.insert(pending.end(), {op.left.get(), op.right.get()});
    } else if constexpr (std::is_same_v<Op, Plan::Union>) {
      for (const PlanPtr& input : op.inputs) pending.push_back(input.get());
    } else if constexpr (!std::is_same_v<Op, Plan::Values>) {
      pending.push_back(op.input.get());
    }
  };
  while (!pending.empty()) {
    const Plan* next = pending.back();
    pending.pop_back();
    if (next != nullptr && seen.insert(next).second) std::visit(visit, next->op);
  }
  return names;
}

}  // namespace statstore::estimator
