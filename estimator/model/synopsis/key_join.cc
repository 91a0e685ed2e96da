#include "estimator/model/synopsis/key_join.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include "common/bytes.h"
#include "estimator/model/synopsis/constants.h"
#include "estimator/model/synopsis/folder.h"
#include "estimator/model/synopsis/sampled_pairs.h"
#include "estimator/sql/query_limits.h"

namespace statstore::estimator {
namespace {

void AppendAddress(std::string& name, const void* address) {
  AppendLittle(name, reinterpret_cast<uintptr_t>(address));
}

// Equal for two joins of one query only if they are the same.
std::string SignatureOf(const JoinTree& tree, TableSet tables) {
  std::vector<std::vector<const void*>> parts;
  for (size_t table = 0; table < tree.tables.size(); ++table) {
    if (Holds(tables, table)) parts.push_back({tree.tables[table]});
  }
  for (const JoinTree::Variable& variable : tree.variables) {
    std::vector<const void*> members;
    for (const JoinTree::Member& member : variable) {
      if (Holds(tables, member.table)) {
        members.insert(members.end(), {tree.tables[member.table], member.key});
      }
    }
    if (members.size() > 2) parts.push_back(std::move(members));
  }
  std::ranges::sort(parts);
  std::string signature;
  for (const auto& part : parts) {
    AppendVarint(signature, part.size());
    for (const void* address : part) AppendAddress(signature, address);
  }
  return signature;
}

size_t MemberOf(const std::vector<JoinTree::Member>& members, size_t table) {
  return std::ranges::find(members, table, &JoinTree::Member::table) - members.begin();
}

// Two classes for each power of two, from the float's bits. Below 512.
size_t SizeClass(float size) { return size > 0 ? std::bit_cast<uint32_t>(size) >> 22 : 0; }

}  // namespace

KeyJoiner::KeyJoiner(const ColumnTable& columns, AlignmentCache* cache)
    : columns_(columns), cache_(cache), folder_(std::make_shared<Folder>(columns)) {}

SampledPairs& KeyJoiner::pairs() {
  if (!pairs_) pairs_ = std::make_shared<SampledPairs>(*this);
  return *pairs_;
}

FilteredTable::Ptr KeyJoiner::Keep(FilteredTable table) {
  return *kept_.insert(std::make_shared<const FilteredTable>(std::move(table))).first;
}

std::vector<KeyJoiner::Meeting> KeyJoiner::MeetingsOf(const JoinTree& tree, TableSet tables,
                                                      std::optional<size_t> only_of) {
  std::vector<Meeting> meetings;
  for (const JoinTree::Variable& variable : tree.variables) {
    Meeting meeting{&variable};
    std::vector<AlignedTable> aligned;
    for (const JoinTree::Member& member : variable) {
      if (!Holds(tables, member.table)) continue;
      meeting.members.push_back(member);
      aligned.push_back({tree.tables[member.table]->index, member.key});
    }
    if (aligned.size() < 2 || (only_of && MemberOf(meeting.members, *only_of) == aligned.size())) {
      continue;
    }
    meeting.alignment = *alignments_.insert(Align(aligned, cache_)).first;
    meetings.push_back(std::move(meeting));
  }
  return meetings;
}

const KeyRates& KeyJoiner::RatesOf(const JoinTree& tree, const Meeting& meeting, size_t member) {
  const FilteredTable* table = tree.tables[meeting.members[member].table];
  return rates_
      .try_emplace({table, meeting.alignment.get(), member}, *table,
                   meeting.members[member].key->positions(), *meeting.alignment, member, columns_)
      .first->second;
}

KeyRows KeyJoiner::ComputeMessage(const JoinTree& tree, TableSet beneath, const Meeting& meeting,
                                  size_t member, Effort effort) {
  const KeyRates& rates = RatesOf(tree, meeting, member);
  if (std::has_single_bit(beneath)) return rates.OwnRows();
  const size_t table = meeting.members[member].table;
  std::vector<float> values = rates.RowValues();
  for (const Meeting& below : MeetingsOf(tree, beneath, table)) {
    const size_t self = MemberOf(below.members, table);
    std::vector<float> fan_out(below.alignment->size(), 1);
    if (std::cmp_less_equal(std::popcount(beneath), kMostTablesForCare)) {
      for (const auto& [key, factor] : SumAt(tree, beneath, below, effort).discounts) {
        fan_out[key] = factor;
      }
    }
    for (size_t other = 0; other < below.members.size(); ++other) {
      if (other == self) continue;
      std::ranges::transform(fan_out, Message(tree, beneath, below, other, effort).rows,
                             fan_out.begin(),
                             [](float a, float b) { return std::min(a * b, kMostRowsPerKey); });
    }
    RatesOf(tree, below, self).MultiplyRows(std::move(fan_out), values);
  }
  return rates.JoinedRows(values, Rows(tree, beneath, effort));
}

const KeyRows& KeyJoiner::Message(const JoinTree& tree, TableSet tables, const Meeting& meeting,
                                  size_t member, Effort effort) {
  const TableSet beneath = tree.Reach(meeting.members[member].table, tables, meeting.variable);
  std::string name = SignatureOf(tree, beneath);
  AppendAddress(name, &RatesOf(tree, meeting, member));
  auto found = messages_.find(name);
  if (found == messages_.end()) {
    found = messages_.emplace(name, ComputeMessage(tree, beneath, meeting, member, effort)).first;
  }
  return found->second;
}

const KeyJoiner::KeySum& KeyJoiner::SumAt(const JoinTree& tree, TableSet tables,
                                          const Meeting& root, Effort effort) {
  std::string name = SignatureOf(tree, tables);
  AppendAddress(name, &RatesOf(tree, root, 0));
  if (const auto found = sums_.find(name); found != sums_.end()) return found->second;
  const std::vector<float>& weights = root.alignment->weights;
  // For each key: the chance that it joins at all, and its rows if it does.
  std::vector<float> chances(weights.size(), 1);
  std::vector<float> sizes(weights.size(), 1);
  for (size_t member = 0; member < root.members.size(); ++member) {
    const KeyRows& message = Message(tree, tables, root, member, effort);
    for (size_t key = 0; key < sizes.size(); ++key) {
      chances[key] *= message.chances[key];
      sizes[key] =
          std::min(sizes[key] * (message.rows[key] / std::max(message.chances[key], 1e-20F)),
                   kMostRowsPerKey);
    }
  }
  std::array<float, 512> occurrences{};
  for (size_t key = 0; key < sizes.size(); ++key) {
    occurrences[SizeClass(sizes[key])] += chances[key] *= weights[key];
  }
  const double expected = std::reduce(occurrences.begin(), occurrences.end(), 0.0);
  KeySum& sum = sums_[name];
  if (expected <= 0) return sum;
  size_t top = occurrences.size();
  for (double above = 0; above < std::min(kLikelyOccurrences, expected / 2);) {
    above += occurrences.at(--top);
  }
  const auto largest = std::bit_cast<float>(static_cast<uint32_t>(top + 1) << 22);
  for (size_t key = 0; key < sizes.size(); ++key) {
    if (sizes[key] > largest) {
      sum.discounts.emplace_back(key, largest / std::exchange(sizes[key], largest));
    }
  }
  sum.rows = std::transform_reduce(sizes.begin(), sizes.end(), chances.begin(), 0.0);
  if (expected < 1) sum.rows /= std::pow(expected, kNonEmptyExponent);
  return sum;
}

double KeyJoiner::Rows(const JoinTree& tree, TableSet tables, Effort effort) {
  if (std::has_single_bit(tables)) return tree.tables[std::countr_zero(tables)]->rows;
  std::vector<Meeting> roots = MeetingsOf(tree, tables);
  if (std::cmp_greater(std::popcount(tables), kMostTablesForCare)) effort = Effort::kQuick;
  if (effort == Effort::kQuick) roots.resize(1);
  double log_sum = 0;
  int sums = 0;
  for (const Meeting& root : roots) {
    if (const double rows = SumAt(tree, tables, root, effort).rows; rows > 0) {
      log_sum += std::log(rows);
      ++sums;
    }
  }
  return sums > 0 ? std::min(std::exp(log_sum / sums), kMaxRows) : 0;
}

KeyJoiner::Matches KeyJoiner::FindMatches(const JoinTree& tree, size_t table_index, TableSet tables,
                                          double pair_chance) {
  const FilteredTable& table = *tree.tables[table_index];
  Matches matches{std::vector<float>(table.passing.size(), 1), 1};
  for (const Meeting& meeting : MeetingsOf(tree, tables, table_index)) {
    const Alignment& alignment = *meeting.alignment;
    const size_t self = MemberOf(meeting.members, table_index);
    std::vector<float> found(alignment.size(), 1);
    for (size_t other = 0; other < meeting.members.size(); ++other) {
      if (other == self) continue;
      const Alignment::Member& partner = alignment.members[other];
      const std::vector<float>& message =
          Message(tree, tables, meeting, other, Effort::kCareful).rows;
      const auto chance = static_cast<float>(std::exchange(pair_chance, 1));
      for (size_t key = 0; key < found.size(); ++key) {
        const float each = std::min(1.0F, message[key] * chance / partner.counts[key]);
        // Where the sample has seen every row of a key, a passing one is certain.
        const bool certain =
            chance == 1 && message[key] >= 1 && partner.seen[key] == partner.counts[key];
        found[key] *=
            partner.presence[key] *
            (certain ? 1 : 1 - std::pow(1 - each, partner.counts[key] / partner.presence[key]));
      }
    }
    const std::vector<float>& own =
        Message(tree, TableSet{1} << table_index, meeting, self, Effort::kCareful).rows;
    double rows = 0;
    for (size_t key = 0; key < found.size(); ++key) {
      rows += alignment.weights[key] * own[key] * found[key];
    }
    matches.share *= table.rows > 0 ? std::min(1.0, rows / table.rows) : 0;
    RatesOf(tree, meeting, self).MultiplyRows(std::move(found), matches.chances);
  }
  return matches;
}

}  // namespace statstore::estimator
