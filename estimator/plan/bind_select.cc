#include <algorithm>

#include "common/error.h"
#include "estimator/expr/evaluate.h"
#include "estimator/expr/functions.h"
#include "estimator/plan/binder.h"

namespace statstore::estimator {
namespace {

bool HasAggregate(const Expr& expr) {
  return AnyPart(expr, [](const Expr& part) { return part.op == ExprOp::kAggregate; });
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

// Engines differ on whether HAVING means an output or a grouped column of the same name.
void DoubtShadowedGroups(const Expr& having, const std::vector<Expr>& groups, const Scope& input,
                         const Scope& outputs, std::string& doubt) {
  AnyPart(having, [&](const Expr& part) {
    if (!part.is_column() || part.path.size() > 1) return false;
    const std::string& name = part.path[0];
    const auto output = std::ranges::find(outputs.entries, name, &Scope::Entry::name);
    const auto column = std::ranges::find(input.entries, name, &Scope::Entry::name);
    const auto names_it = [&](const Expr& group) {
      return group.is_column() && group.path.back() == name;
    };
    if (output == outputs.entries.end() || column == input.entries.end() ||
        output->id == column->id || std::ranges::none_of(groups, names_it)) {
      return false;
    }
    doubt = fmt::format("in HAVING, {} may be the output or the grouped column", name);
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
    return column;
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

std::vector<ComputedColumn> Binder::BindGroups(const Plan::Select& select, const Scope& scope,
                                               const std::vector<Expr>& items, const Scope& names,
                                               ColumnId first_column) {
  std::vector<ComputedColumn> groups;
  for (const Expr& written : select.group_by) {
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
    if (std::ranges::any_of(groups, repeats)) continue;
    const bool keeps_id = expr.is_column() && expr.column >= first_column;
    groups.push_back({keeps_id ? expr.column : NewColumn(), std::move(expr)});
  }
  return groups;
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
  const bool aggregates =
      !select.group_by.empty() || select.having || std::ranges::any_of(items, HasAggregate);
  if (aggregates) {
    plan = BoundPlan::Over(BoundPlan::Op::kAggregate, std::move(plan));
    plan.groups = BindGroups(select, input.scope, items, outputs, first_column);
    for (Expr& item : items) ReadFromAggregate(item, plan, first_output);
  }

  std::vector<ComputedColumn> computed;
  for (size_t i = 0; i < items.size(); ++i) {
    DoubtUnknownFunctions(items[i], query_.doubt);
    const bool keeps_id = items[i].is_column() && items[i].column >= first_column;
    outputs.entries[i].id = keeps_id ? items[i].column : NewColumn();
    if (!keeps_id) computed.push_back({outputs.entries[i].id, std::move(items[i])});
  }
  for (const Expr& key : select.order_by) BindExpression(key, outputs);
  std::vector<Expr> having;
  if (select.having) {
    AppendConjuncts(BindExpression(*select.having, outputs), having);
    DoubtShadowedGroups(*select.having, select.group_by, input.scope, outputs, query_.doubt);
  }
  for (Expr& condition : having) ReadFromAggregate(condition, plan, first_output);

  if (!computed.empty()) {
    plan = BoundPlan::Over(BoundPlan::Op::kProject, std::move(plan));
    plan.computed = std::move(computed);
  }
  Bound bound{BoundPlan::Filter(std::move(plan), std::move(having)), {std::move(outputs.entries)}};
  if (select.distinct) RemoveDuplicates(bound);
  return bound;
}

}  // namespace statstore::estimator
