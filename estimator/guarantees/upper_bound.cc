#include "estimator/guarantees/upper_bound.h"

#include <algorithm>
#include <cmath>

#include "estimator/expr/types.h"
#include "estimator/guarantees/keys.h"
#include "estimator/sql/query_limits.h"

namespace statstore::estimator {
namespace {

void Tighten(std::optional<double>& bound, double candidate) {
  // The margin covers the rounding of square roots and large products.
  candidate = std::floor(candidate * (1 + 1e-12));
  if (candidate < kMaxRows) bound = std::min(bound.value_or(candidate), candidate);
}

struct Repetition {
  double most = HUGE_VAL;
  double norm = HUGE_VAL;
};

// More columns can only make values repeat less.
Repetition RepetitionOf(const std::vector<KeyFrequency>& frequencies,
                        const std::vector<ColumnId>& columns, double rows) {
  Repetition bound{rows, rows};
  for (const KeyFrequency& known : frequencies) {
    if (std::ranges::all_of(known.columns,
                            [&](ColumnId id) { return std::ranges::count(columns, id) > 0; })) {
      bound = {std::min(bound.most, known.most), std::min(bound.norm, known.norm)};
    }
  }
  return bound;
}

Repetition RepetitionOf(const Relation& relation, const std::vector<ColumnId>& columns) {
  return RepetitionOf(relation.frequencies, columns, relation.upper_bound.value_or(HUGE_VAL));
}

// 0 times anything, even the unknown, is 0.
double Times(double a, double b) { return a == 0 || b == 0 ? 0 : a * b; }

const KeyFrequency* FrequencyOf(const Relation& relation, ColumnId id) {
  const auto found = std::ranges::find_if(relation.frequencies, [&](const KeyFrequency& known) {
    return known.columns.size() == 1 && known.columns[0] == id;
  });
  return found == relation.frequencies.end() ? nullptr : &*found;
}

}  // namespace

void BoundScan(const BoundPlan& scan, double rows, const SynopsisIndex* index, Relation& relation) {
  relation.upper_bound = rows;
  if (index == nullptr) return;
  for (const SynopsisIndex::Facts& facts : index->facts()) {
    if (!std::ranges::all_of(facts.positions, [&](size_t position) {
          return relation.Has(scan.first_column + position);
        })) {
      continue;
    }
    KeyFrequency& known = relation.frequencies.emplace_back();
    for (const size_t position : facts.positions) {
      known.columns.push_back(scan.first_column + position);
    }
    known.most = facts.most_frequent;
    known.norm = facts.norm;
    const ColumnSynopsis& stats = *facts.stats;
    if (stats.is_group()) continue;
    known.type = stats.type();
    if (stats.counts && stats.counts->complete()) {
      known.values = static_cast<double>(stats.counts->keys.size());
    }
  }
}

void BoundFixedColumns(const std::vector<Expr>& conjuncts, Relation& relation) {
  std::vector<ColumnId> fixed;
  for (const Expr& conjunct : conjuncts) {
    if (conjunct.is_literal() &&
        (conjunct.value.is_null() || conjunct.value == Value::Boolean(false))) {
      relation.upper_bound = 0;
    }
    if (conjunct.op != ExprOp::kEqual || !conjunct.args[0].is_column() ||
        !conjunct.args[1].is_literal()) {
      continue;
    }
    const KeyFrequency* known = FrequencyOf(relation, conjunct.args[0].column);
    if (known != nullptr && EqualsOneValue(known->type, conjunct.args[1].value)) {
      fixed.push_back(conjunct.args[0].column);
    }
  }
  if (!fixed.empty()) Tighten(relation.upper_bound, RepetitionOf(relation, fixed).most);
}

double MostRepeats(const std::vector<KeyFrequency>& frequencies,
                   const std::vector<ColumnId>& columns) {
  return RepetitionOf(frequencies, columns, HUGE_VAL).most;
}

void BoundJoin(JoinType type, const JoinCondition& condition, const BySide<Relation>& inputs,
               const ColumnTable& columns, Relation& relation) {
  const BySide<std::vector<ColumnId>> on = {condition.PlainColumns(kLeftSide),
                                            condition.PlainColumns(kRightSide)};
  BySide<double> rows{};
  BySide<Repetition> repeats;
  for (const size_t side : {kLeftSide, kRightSide}) {
    rows[side] = inputs[side].upper_bound.value_or(HUGE_VAL);
    repeats[side] = RepetitionOf(inputs[side], on[side]);
    for (const Key& key : inputs[side].keys) {
      if (key.evidence == Evidence::kProved && FindKeyWithin({key}, on[side], columns) != nullptr) {
        repeats[side].most = std::min(repeats[side].most, 1.0);
      }
    }
  }
  // The last is the Cauchy-Schwarz inequality over the keys' counts.
  const double pairs = std::min({Times(rows[kLeftSide], repeats[kRightSide].most),
                                 Times(rows[kRightSide], repeats[kLeftSide].most),
                                 Times(repeats[kLeftSide].norm, repeats[kRightSide].norm)});
  if (ReturnsLeftOnly(type)) {
    relation.frequencies = inputs[kLeftSide].frequencies;
    Tighten(relation.upper_bound,
            std::min(rows[kLeftSide], type == JoinType::kSemi ? pairs : HUGE_VAL));
    return;
  }
  const BySide<bool> preserved = {PadsRight(type), PadsLeft(type)};
  const BySide<double> unmatched = {preserved[kLeftSide] ? rows[kLeftSide] : 0,
                                    preserved[kRightSide] ? rows[kRightSide] : 0};
  Tighten(relation.upper_bound, pairs + unmatched[kLeftSide] + unmatched[kRightSide]);
  for (const size_t side : {kLeftSide, kRightSide}) {
    const double copies = std::max(repeats[1 - side].most, preserved[side] ? 1.0 : 0.0);
    Tighten(relation.upper_bound, Times(rows[side], copies) + unmatched[1 - side]);
    for (KeyFrequency known : inputs[side].frequencies) {
      known.most = Times(known.most, copies);
      known.norm = Times(known.norm, copies);
      relation.frequencies.push_back(std::move(known));
    }
  }
}

void BoundGroups(const std::vector<ColumnId>& groups, const Relation& input, Relation& relation) {
  relation.upper_bound = input.upper_bound;
  double combinations = 1;
  for (const ColumnId id : groups) {
    const KeyFrequency* known = FrequencyOf(input, id);
    // One more for NULL.
    combinations *= known != nullptr ? known->values + 1 : HUGE_VAL;
    if (known != nullptr) relation.frequencies.push_back(*known);
  }
  Tighten(relation.upper_bound, combinations);
}

}  // namespace statstore::estimator
