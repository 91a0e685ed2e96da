#include "estimator/plan/pushdown.h"

#include <algorithm>
#include <set>
#include <utility>

#include "estimator/sql/query_limits.h"

namespace statstore::estimator {
namespace {

using Conjuncts = std::vector<Expr>;

// Removes and returns the conjuncts that satisfy `test`.
template <typename Test>
Conjuncts TakeIf(Conjuncts& conjuncts, const Test& test) {
  const auto taken = std::ranges::stable_partition(conjuncts, std::not_fn(test));
  Conjuncts result(std::make_move_iterator(taken.begin()), std::make_move_iterator(taken.end()));
  conjuncts.erase(taken.begin(), taken.end());
  return result;
}

template <typename Test>
Conjuncts TakeIfAllColumns(Conjuncts& conjuncts, const Test& test) {
  return TakeIf(conjuncts, [&](const Expr& conjunct) {
    return !AnyPart(conjunct, [&](const Expr& e) { return e.is_column() && !test(e.column); });
  });
}

void MoveInto(Conjuncts& to, Conjuncts from) { std::ranges::move(from, std::back_inserter(to)); }

void Renumber(Expr& expr, const std::vector<ColumnId>& from, const std::vector<ColumnId>& to) {
  if (expr.is_column()) {
    expr.column = to[std::ranges::lower_bound(from, expr.column) - from.begin()];
  }
  for (Expr& arg : expr.args) Renumber(arg, from, to);
}

// (a AND b) OR (a AND c) becomes a AND (b OR c), so that a can be a join's key.
void FactorOut(Expr disjunction, Conjuncts& conjuncts) {
  constexpr size_t kMostTerms = 2'000;
  if (disjunction.op != ExprOp::kOr || CountTerms(disjunction) > kMostTerms) {
    return conjuncts.push_back(std::move(disjunction));
  }
  std::vector<Conjuncts> branches(disjunction.args.size());
  for (size_t i = 0; i < branches.size(); ++i) AppendConjuncts(disjunction.args[i], branches[i]);
  const auto is_in = [](const Conjuncts& list, const Expr& part) {
    return std::ranges::any_of(list, std::bind_front(SameExpression, std::cref(part)));
  };
  Conjuncts common;
  std::ranges::copy_if(branches[0], std::back_inserter(common), [&](const Expr& part) {
    return std::ranges::all_of(branches,
                               [&](const Conjuncts& branch) { return is_in(branch, part); });
  });
  for (size_t i = 0; i < branches.size() && !common.empty(); ++i) {
    std::erase_if(branches[i], std::bind_front(is_in, std::cref(common)));
    if (branches[i].empty()) return MoveInto(conjuncts, std::move(common));
    disjunction.args[i] =
        branches[i].size() == 1 ? branches[i][0] : Expr{.op = ExprOp::kAnd, .args = branches[i]};
  }
  MoveInto(conjuncts, std::move(common));
  conjuncts.push_back(std::move(disjunction));
}

void FactorConditions(BoundPlan& plan) {
  for (BoundPlan& input : plan.inputs) FactorConditions(input);
  for (Expr& condition : std::exchange(plan.conditions, {}))
    FactorOut(std::move(condition), plan.conditions);
}

// Takes a nest of inner joins and filters apart.
void FlattenJoins(BoundPlan plan, std::vector<BoundPlan>& tables, Conjuncts& conjuncts) {
  if (!plan.IsInnerJoin() && plan.op != BoundPlan::Op::kFilter) {
    return tables.push_back(std::move(plan));
  }
  for (BoundPlan& input : plan.inputs) FlattenJoins(std::move(input), tables, conjuncts);
  MoveInto(conjuncts, std::move(plan.conditions));
}

void NarrowOuterJoin(BoundPlan& join, const Conjuncts& above) {
  if (!PadsLeft(join.join_type) && !PadsRight(join.join_type)) return;
  bool pads_left = PadsLeft(join.join_type);
  bool pads_right = PadsRight(join.join_type);
  for (const Expr& conjunct : above) {
    const auto columns = ColumnsOf(conjunct);
    if (columns.size() > 8) continue;  // Each test walks the whole conjunct.
    for (const ColumnId column : columns) {
      if (!RejectsNull(conjunct, column)) continue;
      (column < join.inputs[1].first_column ? pads_left : pads_right) = false;
    }
  }
  join.join_type = pads_left ? (pads_right ? JoinType::kFull : JoinType::kRight)
                             : (pads_right ? JoinType::kLeft : JoinType::kInner);
}

// A conjunct that spans tables, waiting for the join that brings in the last of them.
struct JoinEdge {
  Expr condition;
  std::set<size_t> missing_tables;
};

// The first table that an equality connects, else that any condition does, else the first left.
size_t NextTable(const std::set<size_t>& waiting, const std::vector<JoinEdge>& edges) {
  std::pair best(2, *waiting.begin());
  for (const JoinEdge& edge : edges) {
    if (edge.missing_tables.size() != 1) continue;
    best =
        std::min(best, {edge.condition.op == ExprOp::kEqual ? 0 : 1, *edge.missing_tables.begin()});
  }
  return best.second;
}

class FilterPusher {
 public:
  // The result is `plan` filtered by `above`.
  BoundPlan Push(BoundPlan plan, Conjuncts above) {
    using Op = BoundPlan::Op;
    if (plan.op == Op::kJoin) NarrowOuterJoin(plan, above);
    if (plan.op == Op::kFilter || plan.IsInnerJoin()) {
      return PushIntoInnerJoins(std::move(plan), std::move(above));
    }
    if (plan.op == Op::kJoin) {
      PushIntoOtherJoin(plan, above);
    } else if (plan.op == Op::kUnion) {
      PushIntoUnion(plan, above);
    } else if (!plan.inputs.empty()) {
      plan.inputs[0] = Push(std::move(plan.inputs[0]), TakePassing(plan, above));
    }
    return BoundPlan::Filter(std::move(plan), std::move(above));
  }

 private:
  // The conjuncts that may run before a projection, an aggregate or a limit.
  static Conjuncts TakePassing(const BoundPlan& plan, Conjuncts& above) {
    const bool one_group = plan.op == BoundPlan::Op::kAggregate &&
                           (plan.groups.empty() || !plan.grouping_sets.empty());
    if (plan.op == BoundPlan::Op::kLimit || one_group || plan.HasWindow()) return {};
    std::set<ColumnId> defined;
    for (const ComputedColumn& column : plan.computed) defined.insert(column.id);
    for (const ComputedColumn& group : plan.groups) {
      if (!group.is_passed_on()) defined.insert(group.id);
    }
    return TakeIfAllColumns(above, [&](ColumnId column) { return !defined.contains(column); });
  }

  void PushIntoUnion(BoundPlan& plan, Conjuncts& above) {
    const Conjuncts copied = TakeIf(above, [&, this](const Expr& conjunct) {
      const auto is_converted = [&](const Expr& part) {
        return part.is_column() && std::ranges::binary_search(plan.converted, part.column);
      };
      if (AnyPart(conjunct, is_converted)) return false;
      size_t cost = 0;
      AnyPart(conjunct, [&](const Expr& part) {
        cost += plan.inputs.size() * (1 + (part.value.text.size() + part.name.size()) / 100);
        return false;
      });
      if (cost > terms_to_copy_) return false;
      terms_to_copy_ -= cost;
      return true;
    });
    for (size_t i = 0; i < plan.inputs.size(); ++i) {
      Conjuncts copy = copied;
      for (Expr& conjunct : copy) Renumber(conjunct, plan.outputs, plan.input_columns[i]);
      plan.inputs[i] = Push(std::move(plan.inputs[i]), std::move(copy));
    }
  }

  // A filter above may move to a side that is never padded. A part of the join's own condition
  // may move to a side whose unmatched rows are not returned.
  void PushIntoOtherJoin(BoundPlan& join, Conjuncts& above) {
    const ColumnId split = join.inputs[1].first_column;
    const auto in_left = [&](ColumnId column) { return column < split; };
    const auto in_right = [&](ColumnId column) { return column >= split; };
    const JoinType type = join.join_type;
    Conjuncts left;
    Conjuncts right;
    if (!PadsLeft(type)) left = TakeIfAllColumns(above, in_left);
    if (type == JoinType::kRight) right = TakeIfAllColumns(above, in_right);
    if (type == JoinType::kRight || type == JoinType::kSemi) {
      MoveInto(left, TakeIfAllColumns(join.conditions, in_left));
    }
    if (!PadsLeft(type) && !join.is_not_in) {
      MoveInto(right, TakeIfAllColumns(join.conditions, in_right));
    }
    join.inputs[0] = Push(std::move(join.inputs[0]), std::move(left));
    join.inputs[1] = Push(std::move(join.inputs[1]), std::move(right));
  }

  BoundPlan PushIntoInnerJoins(BoundPlan plan, Conjuncts above) {
    std::vector<BoundPlan> tables;
    Conjuncts conjuncts;
    FlattenJoins(std::move(plan), tables, conjuncts);
    MoveInto(conjuncts, std::move(above));

    std::vector<Conjuncts> filters(tables.size());
    std::vector<JoinEdge> edges;
    for (Expr& conjunct : conjuncts) {
      std::set<size_t> read;
      for (const ColumnId column : ColumnsOf(conjunct)) {
        const auto after = std::ranges::upper_bound(tables, column, {}, &BoundPlan::first_column);
        read.insert(after - tables.begin() - 1);
      }
      if (read.size() > 1) {
        edges.push_back({std::move(conjunct), std::move(read)});
      } else {
        filters[read.empty() ? 0 : *read.begin()].push_back(std::move(conjunct));
      }
    }

    std::set<size_t> waiting;
    for (size_t i = 0; i < tables.size(); ++i) waiting.insert(i);
    std::optional<BoundPlan> joined;
    while (!waiting.empty()) {
      const size_t next = NextTable(waiting, edges);
      waiting.erase(next);
      Conjuncts on;
      for (JoinEdge& edge : edges) {
        if (edge.missing_tables.erase(next) > 0 && edge.missing_tables.empty()) {
          on.push_back(std::move(edge.condition));
        }
      }
      BoundPlan table = Push(std::move(tables[next]), std::move(filters[next]));
      joined = joined ? BoundPlan::Join(JoinType::kInner, std::move(*joined), std::move(table),
                                        std::move(on))
                      : std::move(table);
    }
    return std::move(*joined);
  }

  // Each input of a union gets its own copy of a filter, until this runs out.
  size_t terms_to_copy_ = kMaxColumnsAndTerms;
};

}  // namespace

BoundPlan PushDownFilters(BoundPlan plan) {
  FactorConditions(plan);
  return FilterPusher().Push(std::move(plan), {});
}

}  // namespace statstore::estimator
