#include "cli/statements.h"

#include "common/error.h"
#include "common/text.h"
#include "estimator/sql/lexer.h"

namespace statstore::cli {
namespace {

using Kind = estimator::SqlToken::Kind;

class StatementParser {
 public:
  explicit StatementParser(std::string_view sql) : sql_(sql), lexer_(sql), next_(lexer_.Next()) {}

  Statement Parse() {
    if (Accept("select") || Accept("with") || Accept("(")) return QueryStatement();
    Statement statement;
    if (Accept("analyze")) {
      statement = Analyze();
    } else if (Accept("describe") || Accept("desc")) {
      statement = Describe();
    } else {
      Fail("ANALYZE, DESCRIBE or SELECT");
    }
    Accept(";");
    if (next_) Fail("the end of the statement");
    return statement;
  }

 private:
  [[noreturn]] void Fail(std::string_view expected) const {
    constexpr size_t kShownBytes = 40;
    throw Error(
        ErrorCode::kInvalidInput, "expected {} {}", expected,
        next_ ? fmt::format("at '{}'", sql_.substr(next_->offset, kShownBytes)) : "at the end");
  }

  bool At(Kind kind) const { return next_ && next_->kind == kind; }
  std::string Take() { return std::exchange(next_, lexer_.Next()).value().text; }

  bool Accept(std::string_view spelling) {
    const bool found = next_ && next_->Is(Lower(spelling));
    if (found) Take();
    return found;
  }

  void Expect(std::string_view spelling) {
    if (!Accept(spelling)) Fail(spelling);
  }

  bool AtName() const { return At(Kind::kWord) || At(Kind::kBackticked); }

  std::string Name(std::string_view what) {
    if (!AtName()) Fail(what);
    return Lower(Take());
  }

  // A column's, or that of a struct's leaf.
  std::string LeafName() {
    std::string name = Name("a column");
    while (Accept(".")) name += '.' + Name("a member");
    return name;
  }

  std::string Value() {
    if (Accept("true")) return "true";
    if (Accept("false")) return "false";
    const bool typed = Accept("date") || Accept("timestamp");
    if (At(Kind::kString) || At(Kind::kDoubleQuoted)) return Take();
    const std::string sign = Accept("-") ? "-" : "";
    if (typed || !At(Kind::kNumber)) Fail("a number, or a value in quotes");
    return sign + Take();
  }

  void Target(StatementTarget& target) {
    target.table = Name("a table's name");
    while (Accept(".")) target.table += "." + Name("a table's name");
    if (!Accept("partition")) return;
    Expect("(");
    do {
      wire::PartitionTerm& term = target.partition.emplace_back();
      term.key = Name("a partition key");
      if (Accept("=")) term.__set_value(Value());
    } while (Accept(","));
    Expect(")");
  }

  AnalyzeStatement Analyze() {
    AnalyzeStatement statement;
    Expect("TABLE");
    Target(statement);
    Expect("COMPUTE");
    Expect("STATISTICS");
    if (Accept("noscan")) {
      statement.level = analyze::Level::kListing;
    } else if (Accept("for")) {
      statement.level = analyze::Level::kFull;
      const bool all = Accept("all");
      Expect("COLUMNS");
      if (all || !AtName()) return statement;
      do {
        statement.columns.push_back(LeafName());
      } while (Accept(","));
    }
    return statement;
  }

  DescribeStatement Describe() {
    DescribeStatement statement;
    Accept("table");
    if (Accept("extended")) {
      statement.style = DescribeStatement::Style::kExtended;
    } else if (Accept("formatted")) {
      statement.style = DescribeStatement::Style::kFormatted;
    }
    Target(statement);
    if (AtName()) statement.column = LeafName();
    return statement;
  }

  std::string_view sql_;
  estimator::SqlLexer lexer_;
  std::optional<estimator::SqlToken> next_;
};

}  // namespace

Statement ParseStatement(std::string_view sql) { return StatementParser(sql).Parse(); }

}  // namespace statstore::cli
