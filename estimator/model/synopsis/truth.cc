#include "estimator/model/synopsis/truth.h"

#include <algorithm>
#include <cmath>

#include "common/call_context.h"
#include "estimator/expr/evaluate.h"
#include "estimator/model/synopsis/computing.h"
#include "estimator/model/synopsis/constants.h"
#include "stats/cell_hash.h"

namespace statstore::estimator {
namespace {

Truth TruthOf(bool holds) { return holds ? Truth::kTrue : Truth::kFalse; }

void FillTruth(Truths& truths, size_t begin, size_t end, Truth truth) {
  std::ranges::fill(std::span(truths).subspan(begin, end - begin), truth);
}

Truth TruthOf(const Datum& outcome) {
  return outcome.is_null() ? Truth::kNull : TruthOf(outcome.is_true());
}

// Of `columns` in each of `rows` rows, or of one column for each of its codes.
std::optional<Truths> EvaluateEach(const Expr& condition, std::span<const CodedColumn> columns,
                                   std::optional<size_t> rows) {
  Truths truths;
  const auto keep = [&](const Datum& outcome) { truths.push_back(TruthOf(outcome)); };
  return ComputeEach(condition, columns, rows, keep) ? std::optional(truths) : std::nullopt;
}

void Connect(ExprOp op, Truths& truths, const Truths& others) {
  if (op == ExprOp::kAnd) {
    std::ranges::transform(truths, others, truths.begin(),
                           [](Truth a, Truth b) { return std::min(a, b); });
  } else {
    std::ranges::transform(truths, others, truths.begin(),
                           [](Truth a, Truth b) { return std::max(a, b); });
  }
}

// For AND, OR and NOT.
template <typename Operand>
std::optional<Truths> ConnectAll(const Expr& condition, const Operand& truths_of) {
  if (condition.args.size() > kMostConnectedTerms) return std::nullopt;
  std::optional<Truths> truths = truths_of(condition.args.at(0));
  for (size_t i = 1; truths && i < condition.args.size(); ++i) {
    const std::optional<Truths> others = truths_of(condition.args[i]);
    if (!others) return std::nullopt;
    Connect(condition.op, *truths, *others);
  }
  if (truths && condition.op == ExprOp::kNot) {
    for (Truth& truth : *truths) truth = static_cast<Truth>(2 - static_cast<uint8_t>(truth));
  }
  return truths;
}

bool IsConnective(ExprOp op) {
  return op == ExprOp::kAnd || op == ExprOp::kOr || op == ExprOp::kNot;
}

std::optional<Truths> CompareCodes(ExprOp op, const CodedColumn& column, const Value& literal) {
  const size_t size = column.dictionary.size();
  const auto equal = FindEqual(column, literal);
  if (!equal) return std::nullopt;
  Truths truths(size + 1, op == ExprOp::kNullSafeEqual ? Truth::kFalse : Truth::kNull);
  FillTruth(truths, 0, equal->first, TruthOf(Satisfies(op, std::strong_ordering::less)));
  FillTruth(truths, equal->first, equal->second,
            TruthOf(Satisfies(op, std::strong_ordering::equal)));
  FillTruth(truths, equal->second, size, TruthOf(Satisfies(op, std::strong_ordering::greater)));
  return truths;
}

// For a column against literals, by searching the dictionary. Nothing for other conditions.
std::optional<Truths> SearchCodes(const Expr& condition, const CodedColumn& column) {
  const std::vector<Expr>& args = condition.args;
  if (IsComparison(condition.op) && args[0].is_literal() && args[1].is_column()) {
    return CompareCodes(Mirror(condition.op), column, args[0].value);
  }
  if (args.empty() || !args[0].is_column() ||
      !std::all_of(args.begin() + 1, args.end(), std::mem_fn(&Expr::is_literal))) {
    return std::nullopt;
  }
  if (IsComparison(condition.op)) return CompareCodes(condition.op, column, args[1].value);
  if (condition.op == ExprOp::kBetween) {
    auto truths = CompareCodes(ExprOp::kGreaterOrEqual, column, args[1].value);
    const auto below = CompareCodes(ExprOp::kLessOrEqual, column, args[2].value);
    if (!truths || !below) return std::nullopt;
    Connect(ExprOp::kAnd, *truths, *below);
    return truths;
  }
  Truths truths(column.dictionary.size() + 1, Truth::kFalse);
  truths.back() = condition.op == ExprOp::kIsNull ? Truth::kTrue : Truth::kNull;
  if (condition.op == ExprOp::kIsNull) return truths;
  if (condition.op == ExprOp::kIn) {
    for (const Expr& item : std::span(args).subspan(1)) {
      const auto equal = FindEqual(column, item.value);
      if (!equal) return std::nullopt;
      FillTruth(truths, equal->first, equal->second, Truth::kTrue);
    }
    return truths;
  }
  if (condition.op != ExprOp::kLike || column.type.kind != ValueKind::kString ||
      args[1].value.kind != ValueKind::kString) {
    return std::nullopt;
  }
  const std::string_view pattern = args[1].value.text;
  if (pattern.find('\\') != std::string::npos || pattern.size() > kLongestWholeValue ||
      (NeedsWholeText(condition) && HasAbbreviations(column))) {
    return std::nullopt;
  }
  const std::string_view prefix = pattern.substr(0, pattern.find_first_of("%_"));
  const auto text_of = [](const Cell* cell) -> std::string_view {
    return std::get<std::string>(*cell);
  };
  for (size_t code = std::ranges::lower_bound(column.dictionary, prefix, {}, text_of) -
                     column.dictionary.begin();
       code < column.dictionary.size() && text_of(column.dictionary[code]).starts_with(prefix);
       ++code) {
    truths[code] = TruthOf(MatchesLike(text_of(column.dictionary[code]), pattern));
  }
  return truths;
}

Truths CompareColumns(ExprOp op, const CodedColumn& a, const CodedColumn& b) {
  Truths truths(a.codes.size(), Truth::kNull);
  for (size_t row = 0; row < truths.size(); ++row) {
    if (a.codes[row] == a.dictionary.size() || b.codes[row] == b.dictionary.size()) continue;
    truths[row] =
        TruthOf(Satisfies(op, *a.dictionary[a.codes[row]] <=> *b.dictionary[b.codes[row]]));
  }
  return truths;
}

}  // namespace

Value CellToValue(const Cell& cell, const ColumnType& type) {
  if (type.kind == ValueKind::kDecimal) {
    return Value::Parse(FormatCell(cell, type), type.kind).value_or(Value());
  }
  if (type.has_bytes()) return Value::String(std::get<std::string>(cell));
  const int64_t number = std::get<int64_t>(cell);
  if (type.kind == ValueKind::kBoolean) return Value::Boolean(number != 0);
  if (type.kind == ValueKind::kInteger) return Value::Integer(number);
  auto position = static_cast<long double>(number);
  if (type.kind == ValueKind::kTimestamp) position /= kMicrosPerSecond;
  if (type.kind == ValueKind::kFloating) {
    position = number == kNanCell ? HUGE_VAL : DecodeDouble(number);
  }
  return {type.kind, FormatCell(cell, type), position};
}

std::optional<std::pair<size_t, size_t>> FindEqual(const CodedColumn& column,
                                                   const Value& literal) {
  const ColumnType& type = column.type;
  const std::optional<Value> value =
      Coerce(literal, type.kind == ValueKind::kBinary ? ValueKind::kString : type.kind);
  if (!value || value->is_null()) return std::nullopt;
  const auto& dictionary = column.dictionary;
  std::optional<Cell> cell = ParseCell(value->text, type);
  if (cell && type.has_bytes() && !type.is_wide_decimal()) {
    cell = Abbreviate(std::get<std::string>(*cell));
  }
  if (cell && (value->kind == type.kind || IsNumeric(type.kind) || type.has_bytes())) {
    const auto found = std::ranges::equal_range(
        dictionary, *cell, {}, [](const Cell* entry) -> const Cell& { return *entry; });
    return std::pair<size_t, size_t>(found.begin() - dictionary.begin(),
                                     found.end() - dictionary.begin());
  }
  const auto order = [&](const Cell* entry) { return Compare(CellToValue(*entry, type), *value); };
  const auto first =
      std::ranges::partition_point(dictionary, [&](auto* entry) { return order(entry) < 0; });
  const auto end =
      std::partition_point(first, dictionary.end(), [&](auto* entry) { return order(entry) <= 0; });
  return std::pair<size_t, size_t>(first - dictionary.begin(), end - dictionary.begin());
}

std::optional<Truths> TruthByCode(const Expr& condition, const CodedColumn& column) {
  CallContext::Current().Check();
  if (IsConnective(condition.op)) {
    return ConnectAll(condition, [&](const Expr& operand) { return TruthByCode(operand, column); });
  }
  if (auto truths = SearchCodes(condition, column)) return truths;
  return EvaluateEach(condition, {&column, 1}, std::nullopt);
}

std::optional<Truths> TruthByRow(const Expr& condition, const ColumnFinder& find, size_t rows) {
  CallContext::Current().Check();
  std::vector<CodedColumn> columns;
  for (const ColumnId id : ColumnsOf(condition)) {
    const auto column = find(id);
    if (!column) return std::nullopt;
    columns.push_back(*column);
  }
  if (columns.size() <= 1) {
    const CodedColumn column = columns.empty() ? CodedColumn() : columns[0];
    const auto by_code = TruthByCode(condition, column);
    if (!by_code) return std::nullopt;
    Truths truths(rows, by_code->back());
    std::ranges::transform(column.codes, truths.begin(),
                           [&](uint32_t code) { return (*by_code)[code]; });
    return truths;
  }
  if (IsConnective(condition.op)) {
    return ConnectAll(condition,
                      [&](const Expr& operand) { return TruthByRow(operand, find, rows); });
  }
  if (IsComparison(condition.op) && condition.op != ExprOp::kNullSafeEqual &&
      std::ranges::all_of(condition.args, &Expr::is_column)) {
    const bool in_order = condition.args[0].column < condition.args[1].column;
    const CodedColumn& a = columns[in_order ? 0 : 1];
    const CodedColumn& b = columns[in_order ? 1 : 0];
    if (HaveSameCells(a.type, b.type)) return CompareColumns(condition.op, a, b);
  }
  return EvaluateEach(condition, columns, rows);
}

}  // namespace statstore::estimator
