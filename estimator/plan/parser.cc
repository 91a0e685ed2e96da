#include "estimator/plan/parser.h"

#include <algorithm>
#include <map>
#include <ranges>
#include <utility>

#include "common/error.h"
#include "estimator/plan/expression_parser.h"
#include "estimator/plan/generators.h"
#include "estimator/plan/grouping_parser.h"
#include "estimator/sql/clauses.h"
#include "estimator/sql/query_limits.h"
#include "estimator/sql/syntax_tree.h"

namespace statstore::estimator {
namespace {

bool PadsItsFirstTable(const Plan& plan) {
  const auto* join = std::get_if<Plan::Join>(&plan.op);
  return join != nullptr && (PadsLeft(join->type) || PadsItsFirstTable(*join->left));
}

// Two items of FROM. A LATERAL VIEW comes after the last, but may read any.
PlanPtr JoinItems(PlanPtr left, const PlanPtr& right) {
  const auto* join = std::get_if<Plan::Join>(&right->op);
  if (join == nullptr || !ReadsItsLeft(*join->right)) {
    return MakePlan(Plan::Join{.left = std::move(left), .right = right});
  }
  Plan::Join lateral = *join;
  lateral.left = JoinItems(std::move(left), join->left);
  return MakePlan(std::move(lateral));
}

PlanPtr SelectAll(PlanPtr input, bool distinct, std::vector<Expr> order_by = {}) {
  return MakePlan(Plan::Select{.input = std::move(input),
                               .items = {{Expr{.op = ExprOp::kStar}}},
                               .order_by = std::move(order_by),
                               .distinct = distinct});
}

class QueryReader {
 public:
  explicit QueryReader(Dialect dialect) : dialect_(dialect) {}

  // `select` is the body of a SelectStmt.
  PlanPtr Query(SyntaxNode select) {
    if (select["intoClause"]) ThrowUnsupportedSql("SELECT INTO");
    const size_t outer_ctes = ctes_.size();
    DefineCtes(select["withClause"]);
    PlanPtr plan = select["larg"]          ? SetOperation(select)
                   : select["valuesLists"] ? ConstantRows(select["valuesLists"])
                                           : SelectBlock(select);
    if (select["limitOption"].Text() == "LIMIT_OPTION_WITH_TIES") ThrowUnsupportedSql("WITH TIES");
    const auto count = RowCount(select["limitCount"]);
    const auto offset = RowCount(select["limitOffset"]);
    if (count || offset) plan = MakePlan(Plan::Limit{plan, count, offset.value_or(0)});
    ctes_.resize(outer_ctes);
    return plan;
  }

  const std::string& doubt() const { return doubt_; }

 private:
  Expr Scalar(SyntaxNode node) {
    return ReadExpression(node, [this](SyntaxNode select) { return Query(select); }, dialect_);
  }

  std::optional<Expr> OptionalScalar(SyntaxNode node) {
    return node ? std::optional(Scalar(node)) : std::nullopt;
  }

  std::optional<int64_t> RowCount(SyntaxNode node) {
    const auto count = OptionalScalar(node);
    if (!count || (count->is_literal() && count->value.is_null())) return std::nullopt;
    if (count->value.kind != ValueKind::kInteger) {
      ThrowUnsupportedSql("a LIMIT or OFFSET that is not a whole number");
    }
    return static_cast<int64_t>(count->value.number);
  }

  void DefineCtes(SyntaxNode with) {
    if (with["recursive"]) ThrowUnsupportedSql("WITH RECURSIVE");
    for (const SyntaxNode& item : with["ctes"].Items()) {
      const SyntaxNode cte = item.Body();
      const SyntaxNode select = cte["ctequery"]["SelectStmt"];
      if (!select) ThrowUnsupportedSql("a WITH clause that is not a query");
      const std::string name = cte["ctename"].Name();
      PlanPtr plan = MakePlan(Plan::Alias{Query(select), name, cte["aliascolnames"].Names()});
      ctes_.emplace_back(name, std::move(plan));
      CountRelation();
    }
  }

  // Lists in the syntax tree become chains of operators, whose depth must be bounded too.
  void CountRelation() {
    if (++relations_ > kMaxOperators) {
      throw Error(ErrorCode::kInvalidInput, "The query has more than {} tables and CTEs",
                  kMaxOperators);
    }
  }

  std::vector<Expr> SortKeys(SyntaxNode select) {
    std::vector<Expr> keys;
    for (const SyntaxNode& key : select["sortClause"].Items()) {
      keys.push_back(Scalar(key.Body()["node"]));
    }
    return keys;
  }

  PlanPtr SetOperation(SyntaxNode select) {
    const PlanPtr plan = select["op"].Text() == "SETOP_UNION" ? Union(select) : CompareRows(select);
    return select["sortClause"] ? SelectAll(plan, false, SortKeys(select)) : plan;
  }

  PlanPtr CompareRows(SyntaxNode select) {
    PlanPtr left = Query(select["larg"]);
    return MakePlan(Plan::Join{
        .type = select["op"].Text() == "SETOP_EXCEPT" ? JoinType::kAnti : JoinType::kSemi,
        .left = select["all"] ? left : SelectAll(left, true),
        .right = Query(select["rarg"]),
        .compares_rows = true,
        .counts_repeats = static_cast<bool>(select["all"])});
  }

  PlanPtr Union(SyntaxNode select) {
    Plan::Union all{.distinct = !select["all"]};
    for (const std::string_view side : {"larg", "rarg"}) {
      PlanPtr input = Query(select[side]);
      const auto* nested = std::get_if<Plan::Union>(&input->op);
      if (nested != nullptr && (all.distinct || !nested->distinct)) {
        all.inputs.insert(all.inputs.end(), nested->inputs.begin(), nested->inputs.end());
      } else {
        all.inputs.push_back(std::move(input));
      }
    }
    return MakePlan(std::move(all));
  }

  static PlanPtr ConstantRows(SyntaxNode lists) {
    const auto rows = lists.Items();
    return MakePlan(Plan::Values{rows.size(), rows.front().Body()["items"].Items().size()});
  }

  PlanPtr SelectBlock(SyntaxNode select) {
    Plan::Select block;
    for (const SyntaxNode& item : select["fromClause"].Items()) {
      PlanPtr table = Table(item);
      if (block.input && PadsItsFirstTable(*table)) {
        doubt_ = "Spark applies a RIGHT or FULL JOIN to the tables before a comma too";
      }
      block.input = block.input ? JoinItems(block.input, table) : table;
    }
    if (!block.input) block.input = MakePlan(Plan::Values{});
    if (const SyntaxNode where = select["whereClause"]) {
      block.input = MakePlan(Plan::Filter{block.input, Scalar(where)});
    }
    for (const SyntaxNode& target : select["targetList"].Items()) {
      const SyntaxNode value = target.Body()["val"];
      const auto call = Generator(value);
      block.items.push_back({call ? *call : Scalar(value), target.Body()["name"].Name()});
    }
    if (!select["groupClause"] && !select["havingClause"]) JoinGenerators(block);
    ReadGroups(select["groupClause"], std::bind_front(&QueryReader::Scalar, this), block);
    for (const SyntaxNode& window : select["windowClause"].Items()) {
      if (window.Body()["name"].Text() != kQualifyMarker) continue;
      block.qualify = Scalar(window.Body()["partitionClause"].Items().at(0));
    }
    for (const SyntaxNode& on : select["distinctClause"].Items()) {
      if (!on.Type().empty()) ThrowUnsupportedSql("DISTINCT ON");
      block.distinct = true;
    }
    block.having = OptionalScalar(select["havingClause"]);
    block.order_by = SortKeys(select);
    return MakePlan(std::move(block));
  }

  // Beside an aggregate, a generator runs on the groups. It then stays an unknown function.
  void JoinGenerators(Plan::Select& block) {
    const auto aggregates = [](const SelectItem& item) {
      return AnyPart(item.expr, [](const Expr& part) { return part.op == ExprOp::kAggregate; });
    };
    if (std::ranges::any_of(block.items, aggregates)) return;
    for (SelectItem& item : std::exchange(block.items, {})) {
      if (item.expr.op != ExprOp::kCall || !IsGenerator(item.expr.name)) {
        block.items.push_back(std::move(item));
        continue;
      }
      CountRelation();
      const std::string qualifier = fmt::format("GENERATED{}", block.items.size());
      std::vector<std::string> columns = GeneratedColumns(item.expr, 0);
      if (!item.name.empty()) columns.back() = item.name;
      const PlanPtr rows =
          MakePlan(Plan::Alias{MakePlan(Plan::Values{1, 0, item.expr}), qualifier, columns});
      block.input = MakePlan(Plan::Join{.left = block.input, .right = rows});
      for (const std::string& column : columns)
        block.items.push_back({Expr::Named({qualifier, column}), column});
    }
  }

  // Nothing unless the node calls one.
  std::optional<Expr> Generator(SyntaxNode node) {
    const std::vector<std::string> path = node["FuncCall"]["funcname"].Names();
    if (path.size() != 1 || !IsGenerator(path[0])) return std::nullopt;
    Expr call = Expr::Call(path[0], {});
    for (const SyntaxNode& arg : node.Body()["args"].Items()) call.args.push_back(Scalar(arg));
    return call;
  }

  PlanPtr GeneratedTable(SyntaxNode function) {
    CountRelation();
    auto call = Generator(function["functions"].Items().at(0).Body()["items"].Items().at(0));
    if (!call) ThrowUnsupportedSql("a function in FROM other than explode, unnest and their like");
    return MakePlan(Plan::Values{1, function["alias"]["colnames"].Items().size(), std::move(call)});
  }

  PlanPtr Table(SyntaxNode node) {
    const std::string_view type = node.Type();
    const SyntaxNode body = node.Body();
    PlanPtr plan;
    if (type == "RangeVar") {
      plan = NamedTable(body);
    } else if (type == "JoinExpr") {
      plan = JoinedTables(body);
    } else if (type == "RangeFunction") {
      plan = GeneratedTable(body);
    } else if (type != "RangeSubselect") {
      ThrowUnsupportedSql(type == "RangeTableSample" ? "TABLESAMPLE" : type);
    } else if (body["lateral"]) {
      ThrowUnsupportedSql("LATERAL");
    } else {
      CountRelation();
      plan = Query(body["subquery"].Body());
    }
    const SyntaxNode alias = body["alias"];
    if (!alias) return plan;
    return MakePlan(Plan::Alias{plan, alias["aliasname"].Name(), alias["colnames"].Names()});
  }

  // A catalog in front of the database, such as spark_catalog, is ignored.
  PlanPtr NamedTable(SyntaxNode table) {
    CountRelation();
    Plan::Scan scan{table["schemaname"].Name(), table["relname"].Name()};
    for (const auto& [name, plan] : std::views::reverse(ctes_)) {
      if (scan.database.empty() && name == scan.table) return plan;
    }
    return MakePlan(std::move(scan));
  }

  PlanPtr JoinedTables(SyntaxNode node) {
    static const std::map<std::string_view, JoinType> kTypes = {{"JOIN_INNER", JoinType::kInner},
                                                                {"JOIN_LEFT", JoinType::kLeft},
                                                                {"JOIN_RIGHT", JoinType::kRight},
                                                                {"JOIN_FULL", JoinType::kFull}};
    Plan::Join join{.type = kTypes.at(node["jointype"].Text()), .left = Table(node["larg"])};
    SyntaxNode right = node["rarg"];
    const std::string_view marker = right["JoinExpr"]["larg"]["RangeVar"]["relname"].Text();
    if (marker == kSemiJoinMarker || marker == kAntiJoinMarker) {
      join.type = marker == kSemiJoinMarker ? JoinType::kSemi : JoinType::kAnti;
      right = right.Body()["rarg"];
    }
    join.right = Table(right);
    join.condition = OptionalScalar(node["quals"]);
    join.using_columns = node["usingClause"].Names();
    join.natural = static_cast<bool>(node["isNatural"]);
    return MakePlan(std::move(join));
  }

  const Dialect dialect_;
  // The CTEs in scope, innermost last.
  std::vector<std::pair<std::string, PlanPtr>> ctes_;
  size_t relations_ = 0;
  std::string doubt_;
};

}  // namespace

PlanPtr ParseQuery(std::string_view sql, Dialect dialect) {
  const SyntaxTree tree(sql, dialect);
  const SyntaxNode select = tree.Statement()["SelectStmt"];
  if (!select) {
    std::string_view kind = tree.Statement().Type();
    if (kind.ends_with("Stmt")) kind.remove_suffix(4);
    ThrowUnsupportedSql(fmt::format("{} statement; only a query can be estimated", kind));
  }
  QueryReader reader(dialect);
  const PlanPtr plan = reader.Query(select);
  return std::make_shared<const Plan>(plan->op,
                                      tree.doubt().empty() ? reader.doubt() : tree.doubt(),
                                      tree.sql().writes, tree.sql().double_quoted);
}

SelectItem ParseSelectItem(std::string_view sql, Dialect dialect) {
  const PlanPtr plan = ParseQuery("SELECT " + std::string(sql), dialect);
  const auto* select = std::get_if<Plan::Select>(&plan->op);
  if (select == nullptr || select->items.size() != 1 || select->distinct || select->having ||
      select->qualify || select->groups_by_all || !select->grouping_sets.empty() ||
      !select->group_by.empty() || !std::holds_alternative<Plan::Values>(select->input->op)) {
    throw Error(ErrorCode::kInvalidInput, "Expected one expression");
  }
  SelectItem item = select->items.front();
  item.doubt = plan->doubt;
  return item;
}

}  // namespace statstore::estimator
