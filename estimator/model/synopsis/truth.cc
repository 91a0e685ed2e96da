#include "estimator/model/synopsis/truth.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "common/call_context.h"
#include "estimator/expr/evaluate.h"
#include "estimator/model/synopsis/constants.h"
#include "stats/cell_hash.h"

namespace statstore::estimator {
namespace {

Truth TruthOf(bool holds) { return holds ? Truth::kTrue : Truth::kFalse; }

bool HoldsFor(ExprOp op, std::strong_ordering order) {
  if (op == ExprOp::kNotEqual) return order != 0;
  if (order < 0) return op == ExprOp::kLess || op == ExprOp::kLessOrEqual;
  if (order > 0) return op == ExprOp::kGreater || op == ExprOp::kGreaterOrEqual;
  return op != ExprOp::kLess && op != ExprOp::kGreater;
}

void FillTruth(Truths& truths, size_t begin, size_t end, Truth truth) {
  std::ranges::fill(std::span(truths).subspan(begin, end - begin), truth);
}

// Values that cannot be told, such as those that a function does not take, count as NULL. Nothing
// if most are so.
template <typename Read>
std::optional<Truths> EvaluateEach(const Expr& condition, size_t count, const Read& read) {
  if (count * CountTerms(condition) > kMostEvaluationSteps ||
      AnyPart(condition, [](const Expr& part) { return !IsEvaluableStep(part); })) {
    return std::nullopt;
  }
  Truths truths(count, Truth::kNull);
  size_t untold = 0;
  size_t index = 0;
  const ColumnReader reader = [&](ColumnId id) { return read(index, id); };
  for (; index < count; ++index) {
    const std::optional<Value> outcome = Evaluate(condition, reader);
    if (outcome && outcome->kind == ValueKind::kBoolean) {
      truths[index] = TruthOf(outcome->number != 0);
    } else if ((!outcome || !outcome->is_null()) && 2 * ++untold >= count) {
      return std::nullopt;
    }
  }
  return truths;
}

Value ValueOfCode(const CodedColumn& column, size_t code) {
  return code == column.dictionary.size() ? Value()
                                          : CellToValue(*column.dictionary[code], column.type);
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
  FillTruth(truths, 0, equal->first, TruthOf(HoldsFor(op, std::strong_ordering::less)));
  FillTruth(truths, equal->first, equal->second,
            TruthOf(HoldsFor(op, std::strong_ordering::equal)));
  FillTruth(truths, equal->second, size, TruthOf(HoldsFor(op, std::strong_ordering::greater)));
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
  if (pattern.find('\\') != std::string::npos || pattern.size() > kLongestWholeValue) {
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
        TruthOf(HoldsFor(op, *a.dictionary[a.codes[row]] <=> *b.dictionary[b.codes[row]]));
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
  return EvaluateEach(condition, column.dictionary.size() + 1,
                      [&](size_t code, ColumnId /*id*/) { return ValueOfCode(column, code); });
}

std::optional<Truths> TruthByRow(const Expr& condition, const ColumnFinder& find, size_t rows) {
  CallContext::Current().Check();
  std::map<ColumnId, CodedColumn> columns;
  for (const ColumnId id : ColumnsOf(condition)) {
    const auto column = find(id);
    if (!column) return std::nullopt;
    columns.emplace(id, *column);
  }
  if (columns.size() <= 1) {
    const CodedColumn column = columns.empty() ? CodedColumn() : columns.begin()->second;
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
    const CodedColumn& a = columns.at(condition.args[0].column);
    const CodedColumn& b = columns.at(condition.args[1].column);
    if (HaveSameCells(a.type, b.type)) return CompareColumns(condition.op, a, b);
  }
  return EvaluateEach(condition, rows, [&](size_t row, ColumnId id) {
    const CodedColumn& column = columns.at(id);
    return ValueOfCode(column, column.codes[row]);
  });
}

}  // namespace statstore::estimator
