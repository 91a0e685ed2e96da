#include <algorithm>
#include <set>

#include "common/error.h"
#include "estimator/expr/evaluate.h"
#include "estimator/expr/functions.h"
#include "estimator/plan/binder.h"

namespace statstore::estimator {
namespace {

bool HasAggregate(const Expr& expr) {
  return AnyPart(expr, [](const Expr& part) { return part.op == ExprOp::kAggregate; });
}

bool HasWindow(const Expr& expr) {
  return AnyPart(expr, [](const Expr& part) { return part.op == ExprOp::kWindow; });
}

// The name under which a select list's item is known. Hive numbers the unnamed ones.
Scope::Entry NameItem(const SelectItem& item, size_t position) {
  const auto& path = item.expr.path;
  if (!item.name.empty()) return {.name = item.name};
  if (path.empty()) return {.name = fmt::format("_c{}", position)};
  return {.qualifier = path.size() > 1 ? path[path.size() - 2] : "", .name = path.back()};
}

// Elsewhere than in a select list, a function cannot change the number of rows.
void DoubtUnknownFunctions(const Expr& item, std::string& doubt) {
  AnyPart(item, [&](const Expr& part) {
    if (part.op != ExprOp::kCall || FindScalarFunction(part.name)) return false;
    doubt =
        fmt::format("the function {} is unknown, and might aggregate or generate rows", part.name);
    return true;
  });
}

// GROUP BY ALL.
std::vector<Expr> PositionsOfUnaggregated(const std::vector<Expr>& items, const Scope& scope,
                                          std::string& doubt) {
  if (std::ranges::count(scope.entries, "all", &Scope::Entry::name) > 0)
    doubt = "in GROUP BY ALL, Spark means the column of that name";
  std::vector<Expr> positions;
  for (size_t i = 0; i < items.size(); ++i) {
    if (items[i].is_literal() || HasAggregate(items[i]) || HasWindow(items[i])) continue;
    if (ColumnsOf(items[i]).empty()) {
      doubt = fmt::format("GROUP BY ALL may group by {}", FormatExpression(items[i]));
    } else {
      positions.push_back(Expr::Literal(Value::Integer(static_cast<int64_t>(i) + 1)));
    }
  }
  return positions;
}

// Engines differ on whether a name in HAVING or QUALIFY means an output or the column of the same
// name. With `groups`, only a grouped column can be meant.
void DoubtShadowedColumns(const Expr& condition, const Plan::Select& select, const Scope& input,
                          const Scope& outputs, std::string& doubt,
                          const std::vector<Expr>* groups = nullptr) {
  AnyPart(condition, [&](const Expr& part) {
    if (!part.is_column() || part.path.size() > 1) return false;
    const std::string& name = part.path[0];
    const auto output = std::ranges::find(outputs.entries, name, &Scope::Entry::name);
    const auto column = std::ranges::find(input.entries, name, &Scope::Entry::name);
    const auto names_it = [&](const Expr& group) {
      return group.is_column() && group.path.back() == name;
    };
    const auto selects_it = [&](const SelectItem& item) {
      return item.name.empty() && item.expr.is_column() && item.expr.path == part.path;
    };
    if (output == outputs.entries.end() || column == input.entries.end() ||
        output->id == column->id || std::ranges::any_of(select.items, selects_it) ||
        (groups != nullptr && std::ranges::none_of(*groups, names_it))) {
      return false;
    }
    doubt = fmt::format("in HAVING or QUALIFY, {} may be the output or the column", name);
    return true;
  });
}

}  // namespace

Expr Binder::BindExpression(const Expr& expr, const Scope& scope) {
  Spend(1 + (expr.value.text.size() + expr.name.size()) / 100);
  if (expr.is_literal()) return expr;
  if (expr.is_column()) {
    Expr column = scope.Resolve(expr.path);
    Spend((scope.TotalEntries() + column.name.size()) / 100);
    if (column.is_column()) return column;
    const auto leaf = leaves_.find({column.args[0].column, column.args[1].value.text});
    if (leaf == leaves_.end()) return column;
    return Expr::Bound(leaf->second, column.args[0].name + '.' + leaf->first.second);
  }
  Descend();
  Expr bound{.op = expr.op,
             .name = expr.name,
             .subquery = expr.subquery,
             .is_plain_aggregate = expr.is_plain_aggregate,
             .is_distinct_aggregate = expr.is_distinct_aggregate,
             .window_keys = expr.window_keys};
  for (const Expr& arg : expr.args) bound.args.push_back(BindExpression(arg, scope));
  if (expr.subquery) BindPlan(*expr.subquery, &scope);
  --depth_;
  if (!std::ranges::all_of(bound.args, &Expr::is_literal)) return bound;
  auto constant = Evaluate(bound, [](ColumnId) { return std::nullopt; });
  return constant ? Expr::Literal(std::move(*constant)) : bound;
}

void Binder::BindGroups(const Plan::Select& select, const Scope& scope,
                        const std::vector<Expr>& items, const Scope& names, BoundPlan& aggregate) {
  std::vector<ComputedColumn>& groups = aggregate.groups;
  std::vector<ColumnId> ids;
  for (const Expr& written : select.groups_by_all
                                 ? PositionsOfUnaggregated(items, scope, query_.doubt)
                                 : select.group_by) {
    std::optional<size_t> item;
    if (written.value.kind == ValueKind::kInteger) {
      if (written.value.number < 1 || written.value.number > items.size()) {
        throw Error(ErrorCode::kInvalidInput, "GROUP BY position {} is not in the select list",
                    written.value.text);
      }
      item = static_cast<size_t>(written.value.number) - 1;
    } else if (written.is_column() && written.path.size() == 1 &&
               std::ranges::count(scope.entries, written.path[0], &Scope::Entry::name) == 0) {
      // An output's name goes before a column of an enclosing query.
      const auto named = std::ranges::find(names.entries, written.path[0], &Scope::Entry::name);
      if (named != names.entries.end()) item = named - names.entries.begin();
    }
    Expr expr = item ? items[*item] : BindExpression(written, scope);
    Spend(CountTerms(expr) + groups.size() / 100);
    if (HasAggregate(expr)) {
      throw Error(ErrorCode::kInvalidInput, "Cannot group by the aggregate {}",
                  FormatExpression(expr));
    }
    const auto repeats = [&](const ComputedColumn& group) {
      return SameExpression(group.expr, expr);
    };
    if (const auto earlier = std::ranges::find_if(groups, repeats); earlier != groups.end()) {
      ids.push_back(earlier->id);
      continue;
    }
    const bool keeps_id =
        expr.is_column() && expr.column >= aggregate.first_column && select.grouping_sets.empty();
    groups.push_back({ids.emplace_back(keeps_id ? expr.column : NewColumn()), std::move(expr)});
  }
  for (const std::vector<size_t>& places : select.grouping_sets) {
    Spend(places.size());
    std::set<ColumnId> set;
    for (const size_t place : places) set.insert(ids.at(place));
    aggregate.grouping_sets.emplace_back(set.begin(), set.end());
  }
}

void Binder::ExtractWindows(Expr& expr, std::vector<ComputedColumn>& computed) {
  if (expr.op == ExprOp::kWindow) {
    computed.push_back({NewColumn(), expr});
    expr = Expr::Bound(computed.back().id, FormatExpression(expr));
  }
  for (Expr& arg : expr.args) ExtractWindows(arg, computed);
}

// What a window is partitioned by becomes a column first, so that its values can be counted.
BoundPlan Binder::Project(BoundPlan input, std::vector<ComputedColumn> computed) {
  if (computed.empty()) return input;
  std::vector<ComputedColumn> keys;
  for (auto& [id, expr] : computed) {
    if (!expr.window_keys) continue;
    const auto [partition, order] = *expr.window_keys;
    for (Expr& key : std::span(expr.args).last(partition + order).first(partition)) {
      if (key.is_column()) continue;
      keys.push_back({NewColumn(), key});
      key = Expr::Bound(keys.back().id, FormatExpression(key));
    }
  }
  BoundPlan plan =
      BoundPlan::Over(BoundPlan::Op::kProject, Project(std::move(input), std::move(keys)));
  plan.computed = std::move(computed);
  return plan;
}

void Binder::ReadFromAggregate(Expr& expr, BoundPlan& aggregate, ColumnId first_output) {
  const auto replace = [&](ColumnId id) { expr = Expr::Bound(id, FormatExpression(expr)); };
  const auto ungrouped = [&](const Expr& part) {
    return part.is_column() && part.column >= aggregate.first_column &&
           part.column < first_output &&
           std::ranges::find(aggregate.groups, part.column, &ComputedColumn::id) ==
               aggregate.groups.end();
  };
  if (expr.is_literal()) return;
  Spend(aggregate.groups.size() / 100);
  for (const ComputedColumn& group : aggregate.groups) {
    if (SameExpression(group.expr, expr)) return replace(group.id);
  }
  if (ungrouped(expr)) {
    for (const auto& [leaf, id] : leaves_) {
      if (id != expr.column) continue;
      expr = Expr::Call("element", {Expr::Bound(leaf.first, expr.name),
                                    Expr::Literal(Value::String(leaf.second))});
      return ReadFromAggregate(expr.args[0], aggregate, first_output);
    }
    throw Error(ErrorCode::kInvalidInput, "Column {} is neither grouped nor aggregated", expr.name);
  }
  // In a valid query, an unknown function of an ungrouped column is a user-defined aggregate.
  const bool user_defined = expr.op == ExprOp::kCall && !IsEvaluableStep(expr) &&
                            std::ranges::any_of(expr.args, ungrouped);
  if (expr.op == ExprOp::kAggregate || user_defined) {
    expr.op = ExprOp::kAggregate;
    aggregate.computed.push_back({NewColumn(), expr});
    return replace(aggregate.computed.back().id);
  }
  for (Expr& arg : expr.args) ReadFromAggregate(arg, aggregate, first_output);
}

Binder::Bound Binder::BindOperator(const Plan::Select& select, const Scope* outer) {
  Bound input = BindPlan(*select.input, outer);
  const ColumnId first_column = input.plan.first_column;
  const ColumnId first_output = query_.column_count;

  Scope outputs{.outer = &input.scope};
  std::vector<Expr> items;
  for (const SelectItem& item : select.items) {
    if (item.expr.op != ExprOp::kStar) {
      outputs.entries.push_back(NameItem(item, items.size()));
      items.push_back(BindExpression(item.expr, input.scope));
      continue;
    }
    Spend(input.scope.entries.size() / 100);
    for (Scope::Entry& entry : input.scope.ExpandStar(item.expr.path)) {
      Spend(1 + (entry.qualifier.size() + entry.name.size()) / 100);
      items.push_back(Expr::Bound(entry.id, entry.name));
      outputs.entries.push_back(std::move(entry));
    }
  }
  if (items.empty()) throw Error(ErrorCode::kInvalidInput, "The select list is empty");

  BoundPlan plan = std::move(input.plan);
  const bool aggregates = !select.group_by.empty() || !select.grouping_sets.empty() ||
                          select.groups_by_all || select.having ||
                          std::ranges::any_of(items, HasAggregate);
  if (aggregates) {
    plan = BoundPlan::Over(BoundPlan::Op::kAggregate, std::move(plan));
    BindGroups(select, input.scope, items, outputs, plan);
    for (Expr& item : items) ReadFromAggregate(item, plan, first_output);
    for (const ComputedColumn& group : plan.groups) HideLeaves(group.id);
  }

  std::vector<ComputedColumn> computed;
  // These see only the rows that pass HAVING.
  std::vector<ComputedColumn> over_windows;
  for (size_t i = 0; i < items.size(); ++i) {
    DoubtUnknownFunctions(items[i], query_.doubt);
    const bool keeps_id = items[i].is_column() && items[i].column >= first_column;
    outputs.entries[i].id = keeps_id ? items[i].column : NewColumn();
    auto& list = select.having && HasWindow(items[i]) ? over_windows : computed;
    if (!keeps_id) list.push_back({outputs.entries[i].id, std::move(items[i])});
  }
  for (const Expr& key : select.order_by) BindExpression(key, outputs);
  std::vector<Expr> having;
  if (select.having) {
    AppendConjuncts(BindExpression(*select.having, outputs), having);
    DoubtShadowedColumns(*select.having, select, input.scope, outputs, query_.doubt,
                         select.groups_by_all ? nullptr : &select.group_by);
  }
  for (Expr& condition : having) {
    ReadFromAggregate(condition, plan, first_output);
    for (const ColumnId id : ColumnsOf(condition)) {
      if (std::ranges::count(over_windows, id, &ComputedColumn::id) == 0) continue;
      throw Error(ErrorCode::kInvalidInput, "HAVING cannot read a window function; use QUALIFY");
    }
  }
  std::vector<ComputedColumn> windows;
  std::vector<Expr> qualify;
  if (select.qualify) {
    Expr condition = BindExpression(*select.qualify, outputs);
    DoubtShadowedColumns(*select.qualify, select, input.scope, outputs, query_.doubt);
    if (aggregates) ReadFromAggregate(condition, plan, first_output);
    ExtractWindows(condition, windows);
    AppendConjuncts(std::move(condition), qualify);
  }

  plan = BoundPlan::Filter(Project(std::move(plan), std::move(computed)), std::move(having));
  plan = Project(Project(std::move(plan), std::move(over_windows)), std::move(windows));
  Bound bound{BoundPlan::Filter(std::move(plan), std::move(qualify)), {std::move(outputs.entries)}};
  if (select.distinct) RemoveDuplicates(bound);
  return bound;
}

}  // namespace statstore::estimator
