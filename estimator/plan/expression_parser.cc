#include "estimator/plan/expression_parser.h"

#include <fmt/format.h>

#include <map>
#include <utility>

#include "common/error.h"
#include "common/text.h"
#include "estimator/expr/functions.h"
#include "estimator/plan/generators.h"
#include "estimator/sql/clauses.h"

namespace statstore::estimator {
namespace {

// A type as Hive spells it. PostgreSQL's grammar has renamed the types that it knows.
std::string HiveTypeName(SyntaxNode type) {
  static const std::map<std::string, std::string> kRenamed = {{"int2", "smallint"},
                                                              {"int4", "int"},
                                                              {"int8", "bigint"},
                                                              {"long", "bigint"},
                                                              {"float4", "float"},
                                                              {"float8", "double"},
                                                              {"numeric", "decimal"},
                                                              {"bool", "boolean"},
                                                              {"bpchar", "char"},
                                                              {"text", "string"},
                                                              {"timestamp_ntz", "timestamp"}};
  std::string name = type["names"].Names().back();
  if (const auto renamed = kRenamed.find(name); renamed != kRenamed.end()) name = renamed->second;
  if (name == "interval") return name;
  char separator = '(';
  for (const SyntaxNode& modifier : type["typmods"].Items()) {
    name += std::exchange(separator, ',') + std::to_string(modifier.Body().IntegerConstant());
  }
  return separator == ',' ? name + ')' : name;
}

Value ReadConstant(SyntaxNode constant) {
  if (constant["ival"]) return Value::Integer(constant.IntegerConstant());
  if (constant["sval"]) return Value::String(std::string(constant["sval"]["sval"].Text()));
  if (constant["boolval"]) return Value::Boolean(static_cast<bool>(constant["boolval"]["boolval"]));
  if (constant["isnull"]) return {};
  const std::string_view number = constant["fval"]["fval"].Text();
  const bool is_double = number.find_first_of("eE") != std::string_view::npos;
  for (const ValueKind kind : {ValueKind::kInteger, ValueKind::kDecimal, ValueKind::kFloating}) {
    if (is_double && kind != ValueKind::kFloating) continue;
    if (auto value = Value::Parse(number, kind)) return std::move(*value);
  }
  throw Error(ErrorCode::kInvalidInput, "The number {} is out of range", number);
}

// A database's own function is not the built-in one of the same name.
std::string FunctionName(const std::vector<std::string>& path) {
  return path.front() == "pg_catalog" ? path.back() : fmt::to_string(fmt::join(path, "."));
}

Expr NegateIf(bool negate, Expr expr) {
  return negate ? Expr::Unary(ExprOp::kNot, std::move(expr)) : std::move(expr);
}

// `time + INTERVAL '3 days'` becomes add_interval(time, 3, 'day').
void RecognizeIntervalSum(Expr& sum) {
  if ((sum.name != "+" && sum.name != "-") || sum.args.size() != 2) return;
  const Expr& interval = sum.args[1];
  if (interval.op != ExprOp::kCast || interval.name != "interval") return;
  const auto words = Split(interval.args[0].value.text, ' ');
  const auto count = words.size() == 2 ? ParseNumber<int>(words[0]) : std::nullopt;
  if (!count) return;
  std::string unit = Lower(words[1]);
  if (unit.ends_with('s')) unit.pop_back();
  sum.args[1] = Expr::Literal(Value::Integer(sum.name == "+" ? *count : -int64_t{*count}));
  sum.args.push_back(Expr::Literal(Value::String(std::move(unit))));
  sum.name = "add_interval";
}

// Gives the call the name under which it means the same in every dialect.
void NameByDialect(Dialect dialect, Expr& call) {
  constexpr std::string_view kOnlyInTrino =
      " bitwise_and date_parse day_of_month day_of_week day_of_year format_datetime "
      "from_iso8601_date "
      "last_day_of_month parse_datetime starts_with strpos to_unixtime truncate try week "
      "week_of_year ";
  if (dialect == Dialect::kTrino) {
    if (call.name == "/") call.name = "divide";
    if (call.name == "dow") call.name = "day_of_week";
    if (call.name == "regexp_extract" && call.args.size() == 2)
      call.args.push_back(Expr::Literal(Value::Integer(0)));
  } else if (dialect != Dialect::kDefault &&
             IsOneOf({SqlToken::Kind::kWord, call.name}, kOnlyInTrino)) {
    call.name = "default." + call.name;
  }
}

// Spark's dateadd(DAY, 1, a) names its unit by a bare word.
void ReadUnitAsText(Expr& call) {
  constexpr std::string_view kTakeUnit =
      " date_add dateadd timestampadd date_diff datediff timestampdiff ";
  if (call.args.size() == 3 && call.args[0].path.size() == 1 &&
      IsOneOf({SqlToken::Kind::kWord, call.name}, kTakeUnit)) {
    call.args[0] = Expr::Literal(Value::String(call.args[0].path[0]));
  }
}

class ExpressionReader {
 public:
  ExpressionReader(const SubqueryReader& read_subquery, Dialect dialect)
      : read_subquery_(read_subquery), dialect_(dialect) {}

  Expr Read(SyntaxNode node) const {
    using Method = Expr (ExpressionReader::*)(SyntaxNode) const;
    static const std::map<std::string_view, Method> kMethods = {
        {"ColumnRef", &ExpressionReader::Column},   {"A_Expr", &ExpressionReader::Operator},
        {"BoolExpr", &ExpressionReader::Logical},   {"NullTest", &ExpressionReader::NullTest},
        {"BooleanTest", &ExpressionReader::IsTrue}, {"TypeCast", &ExpressionReader::Cast},
        {"FuncCall", &ExpressionReader::Function},  {"SubLink", &ExpressionReader::Subquery}};
    // Forms of which only the operands matter.
    static const std::map<std::string_view, std::string> kOpaque = {
        {"CaseExpr", "case"}, {"CaseWhen", "when"},         {"CoalesceExpr", "coalesce"},
        {"RowExpr", "row"},   {"A_Indirection", "element"}, {"CollateClause", "collate"}};
    const std::string_view type = node.Type();
    const SyntaxNode body = node.Body();
    if (const auto method = kMethods.find(type); method != kMethods.end()) {
      return (this->*method->second)(body);
    }
    if (type == "A_Const") return Expr::Literal(ReadConstant(body));
    if (type == "SQLValueFunction") {
      return Expr::Call(Lower(body["op"].Text().substr(std::size("SVFOP"))), {});
    }
    if (type == "MinMaxExpr") {
      return Expr::Call(body["op"].Text() == "IS_LEAST" ? "least" : "greatest",
                        ReadAll(body, {"args"}));
    }
    if (type == "GroupingFunc")
      return {.op = ExprOp::kAggregate, .args = ReadAll(body, {"args"}), .name = "grouping"};
    const auto opaque = kOpaque.find(type);
    if (opaque == kOpaque.end()) ThrowUnsupportedSql(fmt::format("an expression of type {}", type));
    Expr call =
        Expr::Call(opaque->second, ReadAll(body, {"arg", "args", "expr", "result", "defresult"}));
    // Keeps a[1] apart from a[2].
    for (const SyntaxNode& step : body["indirection"].Items()) {
      const SyntaxNode index = step.Body()["uidx"];
      call.args.push_back(index ? Read(index)
                                : Expr::Literal(Value::String(step.Body()["sval"].Name())));
    }
    return call;
  }

 private:
  // Each field may be absent, an expression or a list of them.
  std::vector<Expr> ReadAll(SyntaxNode body, std::initializer_list<std::string_view> fields) const {
    std::vector<Expr> list;
    for (const std::string_view field : fields) {
      const SyntaxNode node =
          body[field].Type() == "List" ? body[field].Body()["items"] : body[field];
      if (!node.Type().empty()) list.push_back(Read(node));
      for (const SyntaxNode& item : node.Items()) {
        list.push_back(Read(item.Type() == "SortBy" ? item.Body()["node"] : item));
      }
    }
    return list;
  }

  Expr Column(SyntaxNode body) const {
    Expr column = Expr::Named(body["fields"].Names());
    if (body["fields"].Items().back().Type() == "A_Star") column.op = ExprOp::kStar;
    return column;
  }

  Expr Operator(SyntaxNode body) const {
    static const std::map<std::string_view, ExprOp> kComparisons = {
        {"=", ExprOp::kEqual},          {"<=>", ExprOp::kNullSafeEqual}, {"<>", ExprOp::kNotEqual},
        {"<", ExprOp::kLess},           {"<=", ExprOp::kLessOrEqual},    {">", ExprOp::kGreater},
        {">=", ExprOp::kGreaterOrEqual}};
    const std::string_view kind = body["kind"].Text();
    const std::string symbol = body["name"].Names().back();
    Expr expr = Expr::Call(symbol, ReadAll(body, {"lexpr", "rexpr"}));
    const auto as = [&](ExprOp op, bool negate) {
      expr.op = op;
      expr.name.clear();
      return NegateIf(negate, std::move(expr));
    };
    if (kind == "AEXPR_IN") return as(ExprOp::kIn, symbol == "<>");
    if (kind == "AEXPR_LIKE") return as(ExprOp::kLike, symbol == "!~~");
    if (kind.ends_with("_BETWEEN")) return as(ExprOp::kBetween, kind == "AEXPR_NOT_BETWEEN");
    if (kind.ends_with("_DISTINCT")) return as(ExprOp::kNullSafeEqual, kind == "AEXPR_DISTINCT");
    if (kind != "AEXPR_OP" || symbol.ends_with('~')) {
      expr.name = kind == "AEXPR_OP" ? "rlike" : Lower(kind.substr(std::size("AEXPR")));
      return NegateIf(symbol.starts_with('!'), std::move(expr));
    }
    const auto comparison = kComparisons.find(symbol);
    if (comparison != kComparisons.end() && expr.args.size() == 2) {
      return as(comparison->second, false);
    }
    RecognizeIntervalSum(expr);
    if (const Expr& left = expr.args[0];
        symbol == "/" && left.op == ExprOp::kCall && left.args.size() == 2 &&
        left.args[1].path == std::vector{std::string(kDivMarker)}) {
      return Expr::Call("div", {left.args[0], expr.args.at(1)});
    }
    NameByDialect(dialect_, expr);
    return expr;
  }

  Expr Logical(SyntaxNode body) const {
    const std::string_view op = body["boolop"].Text();
    return {.op = op == "AND_EXPR"  ? ExprOp::kAnd
                  : op == "OR_EXPR" ? ExprOp::kOr
                                    : ExprOp::kNot,
            .args = ReadAll(body, {"args"})};
  }

  Expr NullTest(SyntaxNode body) const {
    return NegateIf(body["nulltesttype"].Text() == "IS_NOT_NULL",
                    Expr::Unary(ExprOp::kIsNull, Read(body["arg"])));
  }

  Expr IsTrue(SyntaxNode body) const {
    const std::string_view test = body["booltesttype"].Text();
    const Value wanted =
        test.ends_with("UNKNOWN") ? Value{} : Value::Boolean(test.ends_with("TRUE"));
    return NegateIf(test.starts_with("IS_NOT"),
                    Expr::Binary(ExprOp::kNullSafeEqual, Read(body["arg"]), Expr::Literal(wanted)));
  }

  Expr Cast(SyntaxNode body) const {
    return {.op = ExprOp::kCast,
            .args = ReadAll(body, {"arg"}),
            .name = HiveTypeName(body["typeName"])};
  }

  Expr Function(SyntaxNode body) const {
    Expr call =
        Expr::Call(FunctionName(body["funcname"].Names()), ReadAll(body, {"args", "agg_filter"}));
    if (IsGenerator(call.name)) ThrowUnsupportedSql(call.name + " inside an expression");
    if (const SyntaxNode window = body["over"]) {
      call.op = ExprOp::kWindow;
      for (Expr& part : ReadAll(window, {"partitionClause", "orderClause"})) {
        call.args.push_back(std::move(part));
      }
      if (!window["name"] && !window["refname"]) {
        call.window_keys = {window["partitionClause"].Items().size(),
                            window["orderClause"].Items().size()};
      }
    } else if (body["agg_star"] || body["agg_distinct"] || FindAggregateFunction(call.name)) {
      call.op = ExprOp::kAggregate;
      call.is_plain_aggregate = !body["agg_distinct"] && !body["agg_filter"];
      call.is_distinct_aggregate = body["agg_distinct"] && !body["agg_filter"];
    } else if ((call.name == "extract" || call.name == "date_part" || call.name == "datepart") &&
               call.args.size() == 2 && !call.args[0].value.text.empty()) {
      call.name = Lower(call.args[0].value.text);
      call.args.erase(call.args.begin());
      // A field is no function of the user's.
      if (dialect_ == Dialect::kTrino) NameByDialect(dialect_, call);
    } else {
      ReadUnitAsText(call);
      NameByDialect(dialect_, call);
    }
    return call;
  }

  Expr Subquery(SyntaxNode body) const {
    const std::string_view kind = body["subLinkType"].Text();
    const SyntaxNode test = body["testexpr"];
    Expr expr{.op = kind == "EXISTS_SUBLINK" ? ExprOp::kExists : ExprOp::kScalarSubquery,
              .subquery = read_subquery_(body["subselect"].Body())};
    if (!test) return expr;
    const auto symbol = body["operName"].Names();
    const bool all = kind == "ALL_SUBLINK";
    if (!symbol.empty() && symbol.back() != (all ? "<>" : "=")) {
      return Expr::Call(all ? "all" : "any", {Read(test), std::move(expr)});
    }
    expr.op = ExprOp::kInSubquery;
    expr.args =
        test.Type() == "RowExpr" ? ReadAll(test.Body(), {"args"}) : ReadAll(body, {"testexpr"});
    return NegateIf(all, std::move(expr));
  }

  const SubqueryReader& read_subquery_;
  const Dialect dialect_;
};

}  // namespace

Expr ReadExpression(SyntaxNode node, const SubqueryReader& read_subquery, Dialect dialect) {
  return ExpressionReader(read_subquery, dialect).Read(node);
}

void ThrowUnsupportedSql(std::string_view what) {
  throw Error(ErrorCode::kUnsupported, "Unsupported SQL: {}", what);
}

}  // namespace statstore::estimator
