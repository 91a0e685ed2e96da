#include "catalog/filter/filter.h"

#include <re2/re2.h>

#include <array>
#include <optional>
#include <utility>

#include "common/error.h"
#include "common/text.h"

namespace statstore::catalog {
namespace {

constexpr size_t kMaxKeyLength = 1000;

// Reads by recursive descent; docs/catalog.md gives the grammar.
class FilterParser {
 public:
  explicit FilterParser(std::string_view text) : text_(text), rest_(Trim(text)) {}

  Filter Parse() {
    if (rest_.empty()) return {};
    Filter filter = Disjunction();
    if (!rest_.empty()) Fail("AND, OR or the end");
    return filter;
  }

 private:
  using Op = Filter::Op;

  Filter Disjunction() {
    if (++depth_ > kMaxFilterDepth) {
      throw Error(ErrorCode::kInvalidInput, "a filter may nest at most {} deep", kMaxFilterDepth);
    }
    Filter any{.op = Op::kOr};
    do {
      Filter all{.op = Op::kAnd};
      do {
        all.Add(Term());
      } while (Keyword("and"));
      any.Add(std::move(all));
    } while (Keyword("or"));
    --depth_;
    return any;
  }

  Filter Term() {
    if (!Symbol("(")) return Comparison();
    if (const auto keys = InKeys()) return InList(*keys);
    Filter inner = Disjunction();
    Expect(")");
    return inner;
  }

  Filter Comparison() {
    if (const auto literal = TryLiteral()) {
      const Op op = Operator();
      if (op == Op::kLike) Fail("the key before LIKE");
      return Compare(Key(), Mirror(op), *literal);
    }
    const std::string key = Key();
    const bool negated = Keyword("not");
    if (!Keyword("between")) {
      if (negated) Fail("BETWEEN");
      const Op op = Operator();
      return Compare(key, op, Literal());
    }
    Filter range{.op = negated ? Op::kOr : Op::kAnd};
    range.Add(Compare(key, negated ? Op::kLess : Op::kGreaterOrEqual, Literal()));
    if (!Keyword("and")) Fail("AND");
    range.Add(Compare(key, negated ? Op::kGreater : Op::kLessOrEqual, Literal()));
    return range;
  }

  struct InOperand {
    std::vector<std::string> keys;
    bool is_struct = false;
  };

  // After "(": reads "key)" or "struct(key, ...))" if that is what follows.
  std::optional<InOperand> InKeys() {
    const std::string_view start = rest_;
    if (Keyword("struct") && Symbol("(")) {
      InOperand operand{.is_struct = true};
      do {
        operand.keys.push_back(Key());
      } while (Symbol(","));
      Expect(")");
      Expect(")");
      return operand;
    }
    rest_ = start;
    if (const auto key = TryKey(); key && Symbol(")")) return InOperand{{*key}};
    rest_ = start;
    return std::nullopt;
  }

  Filter InList(const InOperand& operand) {
    const bool negated = Keyword("not");
    if (!Keyword("in")) Fail("IN");
    Expect("(");
    Filter rows{.op = negated ? Op::kAnd : Op::kOr};
    do {
      if (operand.is_struct) {
        Keyword("const");
        if (!Keyword("struct")) Fail("STRUCT");
        Expect("(");
      }
      Filter row{.op = negated ? Op::kOr : Op::kAnd};
      for (const std::string& key : operand.keys) {
        if (!row.operands.empty()) Expect(",");
        row.Add(Compare(key, negated ? Op::kNotEqual : Op::kEqual, Literal()));
      }
      if (operand.is_struct) Expect(")");
      rows.Add(std::move(row));
    } while (Symbol(","));
    Expect(")");
    return rows;
  }

  Filter Compare(const std::string& key, Op op, Filter::Literal literal) {
    if (++terms_ > kMaxFilterTerms) {
      throw Error(ErrorCode::kInvalidInput, "a filter may have at most {} comparisons",
                  kMaxFilterTerms);
    }
    return {.op = op, .key = key, .literal = std::move(literal)};
  }

  Op Operator() {
    static constexpr std::array<std::pair<std::string_view, Op>, 8> kOperators{{
        {"==", Op::kEqual},
        {"=", Op::kEqual},
        {"!=", Op::kNotEqual},
        {"<>", Op::kNotEqual},
        {"<=", Op::kLessOrEqual},
        {"<", Op::kLess},
        {">=", Op::kGreaterOrEqual},
        {">", Op::kGreater},
    }};
    for (const auto& [symbol, op] : kOperators) {
      if (Symbol(symbol)) return op;
    }
    if (!Keyword("like")) Fail("a comparison");
    return Op::kLike;
  }

  std::optional<Filter::Literal> TryLiteral() {
    using Type = Filter::LiteralType;
    static const RE2 kTimestamp(R"((\d{4}-\d\d?-\d\d?[ T]\d\d?:\d\d?:\d\d?(?:\.\d+)?))");
    static const RE2 kDate(R"((?i:date\s*)?(\d{4}-\d\d?-\d\d?))");
    static const RE2 kInteger(R"((-?\d+)\b)");
    if (auto text = Match(kTimestamp)) return Filter::Literal{Type::kTimestamp, *text};
    if (auto text = Match(kDate)) return Filter::Literal{Type::kDate, *text};
    if (auto text = Match(kInteger)) return Filter::Literal{Type::kInteger, *text};
    const std::string_view start = rest_;
    const Type type =
        Keyword("date") ? Type::kDate : (Keyword("timestamp") ? Type::kTimestamp : Type::kString);
    if (auto text = Quoted("'\"")) return Filter::Literal{type, *text};
    rest_ = start;
    return std::nullopt;
  }

  Filter::Literal Literal() {
    auto literal = TryLiteral();
    if (!literal) Fail("a string, integer or date");
    return std::move(*literal);
  }

  std::optional<std::string> TryKey() {
    // Dots and dashes occur in the parameter names of table filters.
    static const RE2 kKey(R"((\w[\w.-]*))");
    auto quoted = Quoted("`");
    auto key = quoted ? quoted : Match(kKey);
    // An IN list repeats its key for every value.
    if (key && key->size() > kMaxKeyLength) Fail("a shorter key");
    return key;
  }

  std::string Key() {
    auto key = TryKey();
    if (!key) Fail("a key");
    return std::move(*key);
  }

  // A backslash keeps the next character from ending the string, and stays in it.
  std::optional<std::string> Quoted(std::string_view quotes) {
    if (rest_.empty() || quotes.find(rest_[0]) == std::string_view::npos) return std::nullopt;
    size_t end = 1;
    while (end < rest_.size() && rest_[end] != rest_[0]) end += rest_[end] == '\\' ? 2 : 1;
    if (end >= rest_.size()) Fail("a closing quote");
    std::string text(rest_.substr(1, end - 1));
    Skip(end + 1);
    return text;
  }

  std::optional<std::string> Match(const RE2& pattern) {
    re2::StringPiece input(rest_.data(), rest_.size());
    std::string text;
    if (!RE2::Consume(&input, pattern, &text)) return std::nullopt;
    Skip(rest_.size() - input.size());
    return text;
  }

  bool Keyword(std::string_view word) {
    if (!EqualsIgnoreCase(rest_.substr(0, word.size()), word)) return false;
    const auto next =
        static_cast<unsigned char>(rest_.size() > word.size() ? rest_[word.size()] : 0);
    if (std::isalnum(next) != 0 || next == '_') return false;
    Skip(word.size());
    return true;
  }

  bool Symbol(std::string_view symbol) {
    if (!rest_.starts_with(symbol)) return false;
    Skip(symbol.size());
    return true;
  }

  void Expect(std::string_view symbol) {
    if (!Symbol(symbol)) Fail(fmt::format("'{}'", symbol));
  }

  void Skip(size_t size) { rest_ = Trim(rest_.substr(size)); }

  [[noreturn]] void Fail(std::string_view expected) const {
    throw Error(ErrorCode::kInvalidInput, "Error parsing partition filter: expected {} {} in: {}",
                expected,
                rest_.empty() ? "at the end" : fmt::format("at '{}'", rest_.substr(0, 20)),
                text_.substr(0, 200));
  }

  const std::string_view text_;
  std::string_view rest_;
  int depth_ = 0;
  int terms_ = 0;
};

}  // namespace

void Filter::Add(Filter operand) {
  if (operand.is_junction() && operand.operands.size() == 1) {
    Add(std::move(operand.operands.front()));
  } else if (operand.op != op) {
    operands.push_back(std::move(operand));
  } else if (operands.empty()) {
    operands = std::move(operand.operands);
  } else {
    std::ranges::move(operand.operands, std::back_inserter(operands));
  }
}

Filter::Op Mirror(Filter::Op op) {
  using enum Filter::Op;
  if (op == kLess) return kGreater;
  if (op == kGreater) return kLess;
  if (op == kLessOrEqual) return kGreaterOrEqual;
  return op == kGreaterOrEqual ? kLessOrEqual : op;
}

bool Satisfies(Filter::Op op, std::strong_ordering order) {
  using enum Filter::Op;
  if (order == 0) return op == kEqual || op == kLessOrEqual || op == kGreaterOrEqual;
  if (op == kNotEqual) return true;
  return order < 0 ? op == kLess || op == kLessOrEqual : op == kGreater || op == kGreaterOrEqual;
}

Filter ParseFilter(std::string_view text) { return FilterParser(text).Parse(); }

}  // namespace statstore::catalog
