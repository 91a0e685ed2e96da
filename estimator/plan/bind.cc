#include "estimator/plan/bind.h"

#include <algorithm>
#include <map>
#include <set>

#include "common/error.h"
#include "common/text.h"
#include "estimator/expr/types.h"
#include "estimator/plan/binder.h"
#include "estimator/plan/generators.h"
#include "estimator/plan/typing.h"
#include "estimator/plan/view.h"
#include "estimator/sql/query_limits.h"

namespace statstore::estimator {
namespace {

void EnforceExpandedLimit(size_t count, size_t limit, std::string_view what) {
  if (count > limit) {
    throw Error(ErrorCode::kInvalidInput,
                "With its views and CTEs expanded, the query has more than {} {}", limit, what);
  }
}

// Moves out the conjuncts that read columns below `first`, from wherever a filter could be
// applied later without changing the result.
void PullUpCorrelated(BoundPlan& plan, ColumnId first, std::vector<Expr>& pulled) {
  using Op = BoundPlan::Op;
  if (plan.op == Op::kFilter || plan.IsInnerJoin()) {
    const auto correlated = std::ranges::stable_partition(plan.conditions, [&](const Expr& test) {
      return !AnyPart(test, [&](const Expr& e) { return e.is_column() && e.column < first; });
    });
    std::ranges::move(correlated, std::back_inserter(pulled));
    plan.conditions.erase(correlated.begin(), correlated.end());
    for (BoundPlan& input : plan.inputs) PullUpCorrelated(input, first, pulled);
  } else if ((plan.op == Op::kProject && !plan.HasWindow()) ||
             (plan.op == Op::kJoin && !PadsLeft(plan.join_type))) {
    PullUpCorrelated(plan.inputs[0], first, pulled);
  }
}

// Drops the operators on top that do not change whether a match exists.
void StripForMatching(BoundPlan& plan, bool is_exists) {
  const auto irrelevant = [&] {
    if (plan.op == BoundPlan::Op::kLimit) return is_exists && plan.count != 0 && plan.offset == 0;
    if (plan.op == BoundPlan::Op::kProject) return is_exists;
    return plan.op == BoundPlan::Op::kAggregate && plan.computed.empty() && !plan.groups.empty() &&
           std::ranges::all_of(plan.groups, &ComputedColumn::is_passed_on);
  };
  while (irrelevant()) {
    BoundPlan input = std::move(plan.inputs[0]);
    plan = std::move(input);
  }
}

void AppendSourceConjuncts(const Expr& condition, std::vector<const Expr*>& conjuncts) {
  if (condition.op != ExprOp::kAnd) return conjuncts.push_back(&condition);
  for (const Expr& part : condition.args) AppendSourceConjuncts(part, conjuncts);
}

}  // namespace

ColumnId Binder::NewColumn() {
  Spend(1);
  return query_.column_count++;
}

void Binder::Spend(size_t columns_and_terms) {
  EnforceExpandedLimit(spent_ += columns_and_terms, kMaxColumnsAndTerms, "columns and terms");
}

void Binder::CountOperator() { EnforceExpandedLimit(++operators_, kMaxOperators, "operators"); }

void Binder::Descend() { EnforceExpandedLimit(++depth_, kMaxDepth, "levels of nesting"); }

BoundQuery Binder::BindQuery(const Plan& plan) && {
  Bound bound = BindPlan(plan, nullptr);
  query_.root = std::move(bound.plan);
  InferTypes(query_);
  for (const auto& [left, right] : compared_) {
    if (CommonType(query_.types[left], query_.types[right])) continue;
    query_.doubt = "INTERSECT or EXCEPT may convert a column to another type";
  }
  WarnOfQuotedNames(plan);
  const auto outputs = bound.scope.ExpandStar({});
  std::map<std::string_view, int> uses;
  for (const Scope::Entry& output : outputs) ++uses[output.name];
  for (const Scope::Entry& output : outputs) {
    const bool qualify = uses[output.name] > 1 && !output.qualifier.empty();
    query_.outputs.push_back({(qualify ? output.qualifier + '.' : "") + output.name, output.id});
  }
  return std::move(query_);
}

void Binder::WarnOfQuotedNames(const Plan& plan) {
  std::set<std::string_view> names;
  for (const auto& [name, table] : query_.tables) {
    if (plan.double_quoted.empty()) return;
    for (const TableSchema::Column& column : table.columns) names.insert(column.name);
  }
  for (const std::string& text : plan.double_quoted) {
    if (names.erase(Lower(text)) == 0) continue;
    query_.warnings.push_back(
        fmt::format("\"{0}\" is read as a string, as Hive and Spark read it; for the column, write "
                    "`{0}` or choose "
                    "the dialect trino",
                    text));
  }
}

Binder::Bound Binder::BindPlan(const Plan& plan, const Scope* outer) {
  if (!std::holds_alternative<Plan::Alias>(plan.op)) CountOperator();
  if (!plan.doubt.empty()) query_.doubt = plan.doubt;
  Descend();
  Bound bound = std::visit([&](const auto& op) { return BindOperator(op, outer); }, plan.op);
  bound.scope.outer = outer;
  --depth_;
  return bound;
}

const TableSchema& Binder::FindTable(const Plan::Scan& scan) {
  const std::pair name(scan.database.empty() ? database_ : scan.database, scan.table);
  if (const auto known = query_.tables.find(name); known != query_.tables.end()) {
    return known->second;
  }
  auto table = source_.FindTable(name.first, name.second);
  if (!table) throw Error(ErrorCode::kNotFound, "Unknown table {}.{}", name.first, name.second);
  return query_.tables[name] = std::move(*table);
}

Binder::Bound Binder::BindOperator(const Plan::Scan& scan, const Scope* /*outer*/) {
  const TableSchema& table = FindTable(scan);
  if (table.view_sql) return BindView(table);
  Bound bound{{.op = BoundPlan::Op::kScan, .first_column = query_.column_count, .table = &table}};
  for (const TableSchema::Column& column : table.columns) {
    if (column.leaf_of) {
      const std::string field =
          column.name.substr(table.columns.at(*column.leaf_of).name.size() + 1);
      leaves_[{bound.plan.first_column + *column.leaf_of, field}] = NewColumn();
      continue;
    }
    bound.scope.entries.push_back({table.database, table.name, column.name, NewColumn()});
    if (column.type.starts_with("map")) maps_.insert(bound.scope.entries.back().id);
  }
  return bound;
}

Binder::Bound Binder::BindView(const TableSchema& view) {
  if (++view_depth_ > kMaxViewDepth) {
    throw Error(ErrorCode::kInvalidInput,
                "View {}.{} refers to itself, or views are nested more than {} deep", view.database,
                view.name, kMaxViewDepth);
  }
  Spend(view.view_sql->size() / 16);  // Text that binds to nothing still takes time to parse.
  ViewDefinition definition;
  try {
    definition = ViewDefinition::Of(view);
  } catch (const Error& error) {
    throw Error(error.code(), "In view {}.{}: {}", view.database, view.name, error.what());
  }
  const std::string query_database = std::exchange(database_, definition.database);
  Bound bound = BindPlan(*definition.query, nullptr);
  database_ = query_database;
  --view_depth_;

  auto& entries = bound.scope.entries;
  for (size_t i = 0; i < entries.size(); ++i) {
    entries[i].database = view.database;
    entries[i].qualifier = view.name;
    if (definition.columns.size() == entries.size()) entries[i].name = definition.columns[i];
  }
  return bound;
}

Binder::Bound Binder::BindOperator(const Plan::Values& values, const Scope* outer) {
  Bound bound{{.first_column = query_.column_count, .count = static_cast<int64_t>(values.rows)}};
  std::vector<std::string> names;
  for (size_t i = 1; i <= values.columns; ++i) names.push_back(fmt::format("col{}", i));
  if (values.generator) {
    bound.plan.generator = BindExpression(*values.generator, Scope{.outer = outer});
    bound.plan.count = GeneratedRows(*bound.plan.generator);
    names = GeneratedColumns(*values.generator, values.columns);
    if (values.columns == 0 && !HasKnownWidth(*bound.plan.generator, maps_)) {
      query_.doubt = fmt::format("the columns of {} are not named", values.generator->name);
    }
  }
  for (const std::string& name : names) {
    bound.scope.entries.push_back({"", "", name, bound.plan.outputs.emplace_back(NewColumn())});
  }
  return bound;
}

Binder::Bound Binder::BindOperator(const Plan::Alias& alias, const Scope* outer) {
  Bound bound = BindPlan(*alias.input, outer);
  auto& entries = bound.scope.entries;
  std::erase_if(entries, [](const Scope::Entry& entry) { return entry.needs_qualifier; });
  if (alias.columns.size() > entries.size()) {
    throw Error(ErrorCode::kInvalidInput, "{} names {} columns but has only {}", alias.qualifier,
                alias.columns.size(), entries.size());
  }
  for (size_t i = 0; i < entries.size(); ++i) {
    entries[i].database.clear();
    entries[i].qualifier = alias.qualifier;
    if (i < alias.columns.size()) entries[i].name = alias.columns[i];
  }
  if (bound.plan.op == BoundPlan::Op::kScan) bound.plan.alias = alias.qualifier;
  BoundPlan* inner = &bound.plan;
  while (inner->op == BoundPlan::Op::kFilter || inner->op == BoundPlan::Op::kProject)
    inner = inner->inputs.data();
  inner->outer_alias = alias.qualifier;
  if (join_inputs_.contains(alias.qualifier)) {
    bound.plan = BoundPlan::Over(BoundPlan::Op::kProject, std::move(bound.plan));
    bound.plan.join_input = alias.qualifier;
  }
  return bound;
}

Binder::Bound Binder::BindOperator(const Plan::Limit& limit, const Scope* outer) {
  if (limit.count.value_or(0) < 0 || limit.offset < 0) {
    throw Error(ErrorCode::kInvalidInput, "LIMIT and OFFSET must not be negative");
  }
  Bound bound = BindPlan(*limit.input, outer);
  bound.plan = BoundPlan::Over(BoundPlan::Op::kLimit, std::move(bound.plan));
  bound.plan.count = limit.count;
  bound.plan.offset = limit.offset;
  return bound;
}

Binder::Bound Binder::BindOperator(const Plan::Union& all, const Scope* outer) {
  Bound bound{{.op = BoundPlan::Op::kUnion, .first_column = query_.column_count}};
  for (const PlanPtr& plan : all.inputs) {
    Bound input = BindPlan(*plan, outer);
    const auto entries = input.scope.ExpandStar({});
    if (bound.plan.inputs.empty()) bound.scope.entries = entries;
    if (entries.size() != bound.scope.entries.size()) {
      throw Error(ErrorCode::kInvalidInput, "The inputs of a UNION have {} and {} columns",
                  bound.scope.entries.size(), entries.size());
    }
    auto& columns = bound.plan.input_columns.emplace_back();
    for (const Scope::Entry& entry : entries) columns.push_back(entry.id);
    bound.plan.inputs.push_back(std::move(input.plan));
  }
  for (Scope::Entry& entry : bound.scope.entries) {
    entry = {"", "", entry.name, bound.plan.outputs.emplace_back(NewColumn())};
  }
  if (all.distinct) RemoveDuplicates(bound);
  return bound;
}

void Binder::HideLeaves(ColumnId id) {
  leaves_.erase(leaves_.lower_bound({id, ""}), leaves_.lower_bound({id + 1, ""}));
}

void Binder::RemoveDuplicates(Bound& bound) {
  bound.plan = BoundPlan::Over(BoundPlan::Op::kAggregate, std::move(bound.plan));
  std::set<ColumnId> seen;
  for (const Scope::Entry& entry : bound.scope.entries) {
    if (!seen.insert(entry.id).second) continue;
    HideLeaves(entry.id);
    bound.plan.groups.push_back({entry.id, Expr::Bound(entry.id, entry.name)});
  }
}

Binder::Bound Binder::BindOperator(const Plan::Join& join, const Scope* outer) {
  Bound left = BindPlan(*join.left, outer);
  Bound right = BindPlan(*join.right, ReadsItsLeft(*join.right) ? &left.scope : outer);
  left.scope.outer = right.scope.outer = nullptr;
  Bound joined{BoundPlan::Join(join.type, std::move(left.plan), std::move(right.plan), {}),
               {left.scope.entries, outer}};
  std::ranges::copy(right.scope.entries, std::back_inserter(joined.scope.entries));
  Spend(joined.scope.entries.size() / 100);
  if (join.condition) {
    AppendConjuncts(BindExpression(*join.condition, joined.scope), joined.plan.conditions);
  }
  if (join.compares_rows) CompareRows(left.scope, right.scope, joined.plan);
  joined.plan.compares_rows = join.compares_rows;
  joined.plan.counts_repeats = join.counts_repeats;

  std::vector<std::string> shared = join.using_columns;
  if (join.natural) {
    for (const Scope::Entry& entry : left.scope.ExpandStar({})) {
      Spend(right.scope.entries.size() / 100);
      if (right.scope.Find({&entry.name, 1})) shared.push_back(entry.name);
    }
  }
  if (!shared.empty()) MergeColumns(shared, left.scope, right.scope, joined);
  if (ReturnsLeftOnly(join.type)) joined.scope = std::move(left.scope);
  return joined;
}

void Binder::CompareRows(const Scope& left, const Scope& right, BoundPlan& join) {
  const auto own = left.ExpandStar({});
  const auto other = right.ExpandStar({});
  if (own.size() != other.size()) {
    throw Error(ErrorCode::kInvalidInput,
                "The inputs of an INTERSECT or EXCEPT have {} and {} columns", own.size(),
                other.size());
  }
  Spend(own.size());
  for (size_t i = 0; i < own.size(); ++i) {
    compared_.emplace_back(own[i].id, other[i].id);
    join.conditions.push_back(Expr::Binary(ExprOp::kNullSafeEqual,
                                           Expr::Bound(own[i].id, own[i].name),
                                           Expr::Bound(other[i].id, other[i].name)));
  }
}

// USING: each name is compared on both sides, and becomes one column that stands first.
void Binder::MergeColumns(const std::vector<std::string>& names, const Scope& left,
                          const Scope& right, Bound& joined) {
  const JoinType type = joined.plan.join_type;
  auto& entries = joined.scope.entries;
  std::vector<Scope::Entry> merged;
  std::vector<ComputedColumn> coalesced;
  for (const std::string& name : names) {
    const Expr in_left = BindExpression(Expr::Named({name}), left);
    const Expr in_right = BindExpression(Expr::Named({name}), right);
    joined.plan.conditions.push_back(Expr::Binary(ExprOp::kEqual, in_left, in_right));
    ColumnId id = type == JoinType::kRight ? in_right.column : in_left.column;
    if (type == JoinType::kFull) {
      id = NewColumn();
      coalesced.push_back({id, Expr::Call("coalesce", {in_left, in_right})});
    }
    for (Scope::Entry& entry : entries) entry.needs_qualifier |= entry.name == name;
    merged.push_back({"", "", name, id});
  }
  entries.insert(entries.begin(), merged.begin(), merged.end());
  if (coalesced.empty()) return;
  joined.plan = BoundPlan::Over(BoundPlan::Op::kProject, std::move(joined.plan));
  joined.plan.computed = std::move(coalesced);
}

Binder::Bound Binder::BindOperator(const Plan::Filter& filter, const Scope* outer) {
  Bound bound = BindPlan(*filter.input, outer);
  std::vector<const Expr*> conjuncts;
  AppendSourceConjuncts(filter.condition, conjuncts);
  std::vector<Expr> conditions;
  for (const Expr* conjunct : conjuncts) {
    const bool negated = conjunct->op == ExprOp::kNot;
    const Expr& test = negated ? conjunct->args[0] : *conjunct;
    if (test.op != ExprOp::kExists && test.op != ExprOp::kInSubquery) {
      AppendConjuncts(BindExpression(*conjunct, bound.scope), conditions);
      continue;
    }
    Expr operands{.op = test.op, .subquery = test.subquery};
    for (const Expr& arg : test.args) operands.args.push_back(BindExpression(arg, bound.scope));
    const JoinType type = negated ? JoinType::kAnti : JoinType::kSemi;
    if (JoinSubquery(operands, *test.subquery, type, bound)) continue;
    conditions.push_back(negated ? Expr::Unary(ExprOp::kNot, operands) : operands);
  }
  bound.plan = BoundPlan::Filter(std::move(bound.plan), std::move(conditions));
  return bound;
}

bool Binder::JoinSubquery(const Expr& test, const Plan& subquery, JoinType type, Bound& input) {
  CountOperator();
  Bound right = BindPlan(subquery, &input.scope);
  const auto& outputs = right.scope.entries;
  if (test.op == ExprOp::kInSubquery && outputs.size() != test.args.size()) {
    throw Error(ErrorCode::kInvalidInput, "IN compares {} columns with a subquery of {}",
                test.args.size(), outputs.size());
  }
  std::vector<Expr> on;
  on.reserve(test.args.size());
  for (size_t i = 0; i < test.args.size(); ++i) {
    on.push_back(
        Expr::Binary(ExprOp::kEqual, test.args[i], Expr::Bound(outputs[i].id, outputs[i].name)));
  }
  const ColumnId first = right.plan.first_column;
  StripForMatching(right.plan, test.op == ExprOp::kExists);
  PullUpCorrelated(right.plan, first, on);
  bool correlated = false;
  right.plan.ForEachColumnRead([&](ColumnId column) { correlated |= column < first; });
  if (correlated) return false;

  const bool is_not_in = type == JoinType::kAnti && test.args.size() == 1 && on.size() == 1;
  input.plan = BoundPlan::Join(type, std::move(input.plan), std::move(right.plan), std::move(on));
  input.plan.is_not_in = is_not_in;
  return true;
}

BoundQuery Bind(const Plan& plan, const std::string& default_database, SchemaSource& source,
                const std::set<std::string>& join_inputs) {
  return Binder(default_database, source, join_inputs).BindQuery(plan);
}

}  // namespace statstore::estimator
