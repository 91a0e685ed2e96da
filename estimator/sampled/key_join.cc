#include "estimator/sampled/key_join.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include "common/bytes.h"
#include "estimator/query_limits.h"
#include "estimator/sampled/shrink.h"

namespace statstore::estimator {
namespace {

// How strongly a band's pass rate leans on that of the band below, and a key's on its band's.
#define kBandPriorStrength TUNE("BA", 2.0)
#define kKeyPriorStrength TUNE("KA", 2.0)
// The sample's rates are scaled to a total that is known otherwise, by at most this factor.
#define kMostRescaling TUNE("RS", 8.0)
// Beyond this, starting from each variable would try too many subsets.
constexpr int kMostTablesForCare = 6;
// Keeps products of many counts within a float.
constexpr double kMostRowsPerKey = 1e30;

// Equal for two joins of one query only if they are the same.
std::string SignatureOf(const JoinTree& tree, TableSet tables) {
  std::vector<std::vector<const void*>> parts;
  for (size_t table = 0; table < tree.tables.size(); ++table) {
    if (Holds(tables, table)) parts.push_back({tree.tables[table]});
  }
  for (const JoinTree::Variable& variable : tree.variables) {
    std::vector<const void*> members;
    for (const JoinTree::Member& member : variable) {
      if (Holds(tables, member.table)) members.insert(members.end(), {tree.tables[member.table], member.key});
    }
    if (members.size() > 2) parts.push_back(std::move(members));
  }
  std::ranges::sort(parts);
  std::string signature;
  for (const auto& part : parts) {
    AppendVarint(signature, part.size());
    for (const void* address : part) AppendLittle(signature, address);
  }
  return signature;
}

size_t MemberOf(const std::vector<JoinTree::Member>& members, size_t table) {
  return std::ranges::find(members, table, &JoinTree::Member::table) - members.begin();
}

// The sums of the sampled rows' values at each place of an alignment.
struct SampledSums {
  SampledSums(const FilteredTable& table, const Alignment::Member& member, size_t places, const std::vector<float>& values)
      : all(places), uniform(places) {
    const size_t outliers = table.synopsis().outliers;
    double squares = 0;
    for (size_t i = 0; i < values.size(); ++i) {
      const uint32_t place = member.place_of_row[table.passing[i]];
      all[place] += values[i];
      total += values[i];
      if (table.passing[i] < outliers) continue;
      uniform[place] += values[i];
      uniform_total += values[i];
      squares += static_cast<double>(values[i]) * values[i];
    }
    if (squares > 0) unit = squares / uniform_total;
  }

  std::vector<float> all;
  std::vector<float> uniform;
  double total = 0;
  double uniform_total = 0;
  // A sum of uneven values tells as much as the passes of one row each of this value would.
  double unit = 1;
};

}  // namespace

// A table's conditions on the columns of a key. They apply to the keys directly.
struct KeyJoiner::KeyFilter {
  bool Passes(size_t key) const { return by_key.empty() || by_key[key] == Truth::kTrue; }

  // Empty without any.
  Truths by_key;
  size_t conjuncts = 0;
  // What passes them: the table's rows, all its sampled rows, and those that are not outliers.
  double rows = 0;
  double seen = 0;
  double uniform = 0;
  std::array<double, 3> uniform_elsewhere{};
};

FilteredTable::Ptr KeyJoiner::Keep(FilteredTable table) {
  return kept_.emplace_back(std::make_shared<const FilteredTable>(std::move(table)));
}

std::vector<KeyJoiner::Meeting> KeyJoiner::MeetingsOf(const JoinTree& tree, TableSet tables, std::optional<size_t> only_of) {
  std::vector<Meeting> meetings;
  for (const JoinTree::Variable& variable : tree.variables) {
    Meeting meeting{&variable};
    std::vector<AlignedTable> aligned;
    for (const JoinTree::Member& member : variable) {
      if (!Holds(tables, member.table)) continue;
      meeting.members.push_back(member);
      aligned.push_back({tree.tables[member.table]->index, member.key});
    }
    if (aligned.size() < 2 || (only_of && MemberOf(meeting.members, *only_of) == aligned.size())) continue;
    meeting.alignment = *alignments_.insert(Align(aligned, cache_)).first;
    meetings.push_back(std::move(meeting));
  }
  return meetings;
}

KeyJoiner::KeyFilter KeyJoiner::FilterKeys(const FilteredTable& table, const Meeting& meeting, size_t member) const {
  const Alignment& alignment = *meeting.alignment;
  const Synopsis& synopsis = table.synopsis();
  const std::vector<size_t>& positions = meeting.members[member].key->positions();
  const ColumnFinder find = [&](ColumnId id) -> std::optional<CodedColumn> {
    const auto found = std::ranges::find(positions, id - table.first_column);
    if (found == positions.end()) return std::nullopt;
    const Alignment::KeyColumn& column = alignment.columns[found - positions.begin()];
    return CodedColumn{column.type, column.dictionary, column.codes};
  };
  KeyFilter filter{.rows = static_cast<double>(synopsis.rows),
                   .seen = static_cast<double>(synopsis.weights.size()),
                   .uniform = static_cast<double>(synopsis.weights.size() - synopsis.outliers),
                   .uniform_elsewhere = alignment.members[member].uniform_elsewhere};
  std::vector<Expr> conjuncts;
  for (const Expr& conjunct : table.evaluated) {
    const auto truths = TruthByRow(conjunct, find, alignment.size());
    if (!truths) continue;
    conjuncts.push_back(conjunct);
    filter.by_key.resize(alignment.size(), Truth::kTrue);
    std::ranges::transform(filter.by_key, *truths, filter.by_key.begin(), [](Truth a, Truth b) { return std::min(a, b); });
  }
  if (conjuncts.empty()) return filter;
  FilteredTable narrowed(*table.index, *table.schema, table.first_column);
  Reasoning unused;
  narrowed.Filter(conjuncts, columns_, unused);
  filter = {std::move(filter.by_key), conjuncts.size(), narrowed.rows, static_cast<double>(narrowed.passing.size())};
  for (const uint32_t row : narrowed.passing) {
    if (row < synopsis.outliers) continue;
    ++filter.uniform;
    const uint32_t place = alignment.members[member].place_of_row[row];
    if (place >= alignment.size()) ++filter.uniform_elsewhere.at(place - alignment.size());
  }
  return filter;
}

void KeyJoiner::MultiplyRows(const FilteredTable& table, const Meeting& meeting, size_t member, ByKey by_key, std::vector<float>& values) const {
  const Alignment& alignment = *meeting.alignment;
  const Alignment::Member& own = alignment.members[member];
  // A row whose key is not in the sample of keys gets the mean over such rows.
  double unsampled = 0;
  if (alignment.heavy < alignment.size() && own.light_rows > 0) {
    const KeyFilter filter = FilterKeys(table, meeting, member);
    double all = 0;
    double passing = 0;
    for (size_t key = alignment.heavy; key < alignment.size(); ++key) {
      const double rows = alignment.weights[key] * own.counts[key];
      all += rows;
      if (!filter.Passes(key)) continue;
      passing += rows;
      unsampled += rows * by_key[key];
    }
    if (passing > 0) unsampled *= std::min(1.0, all / own.light_rows) / passing;
  }
  by_key.insert(by_key.end(), {static_cast<float>(unsampled), 0, 0});
  for (size_t i = 0; i < values.size(); ++i) {
    values[i] = std::min<float>(values[i] * by_key[own.place_of_row[table.passing[i]]], kMostRowsPerKey);
  }
}

KeyJoiner::ByKey KeyJoiner::ComputeMessage(const JoinTree& tree, TableSet beneath, const Meeting& meeting, size_t member) {
  const size_t table_index = meeting.members[member].table;
  const FilteredTable& table = *tree.tables[table_index];
  const Alignment& alignment = *meeting.alignment;
  const Alignment::Member& own = alignment.members[member];
  const KeyFilter filter = FilterKeys(table, meeting, member);
  const bool is_leaf = std::has_single_bit(beneath);
  ByKey message(alignment.size());
  if (is_leaf && table.chances.empty() && filter.conjuncts == table.evaluated.size()) {
    for (size_t key = 0; key < message.size(); ++key) {
      message[key] = filter.Passes(key) ? own.counts[key] * static_cast<float>(table.scale) : 0;
    }
    return message;
  }

  std::vector<float> values(table.passing.size());
  for (size_t i = 0; i < values.size(); ++i) values[i] = table.Chance(i) * static_cast<float>(table.scale);
  for (const Meeting& below : MeetingsOf(tree, beneath, table_index)) {
    const size_t self = MemberOf(below.members, table_index);
    ByKey fan_out(below.alignment->size(), 1);
    for (size_t other = 0; other < below.members.size(); ++other) {
      if (other == self) continue;
      std::ranges::transform(fan_out, Message(tree, beneath, below, other), fan_out.begin(),
                             [](float a, float b) { return std::min<float>(a * b, kMostRowsPerKey); });
    }
    MultiplyRows(table, below, self, std::move(fan_out), values);
  }
  const SampledSums sums(table, own, alignment.null_place() + 1, values);

  // The mean value of the rows that the sample has not seen, and the sample's own rate in units.
  const double total = Rows(tree, beneath);
  const double unseen_rows = std::max(1.0, filter.rows - filter.seen);
  double mean = std::max(total - sums.total, total * unseen_rows / std::max(1.0, filter.rows) / kMostRescaling) / unseen_rows;
  const double overall = sums.uniform_total > 0 ? sums.uniform_total / sums.unit / filter.uniform : 0;
  if (overall > 0 && !is_leaf) {
    mean = std::clamp(mean, overall * sums.unit / kMostRescaling, overall * sums.unit * kMostRescaling);
  }
  std::array<double, Alignment::kBands> passed{};
  std::array<double, Alignment::kBands> tried{};
  for (size_t key = 0; key < message.size(); ++key) {
    passed[alignment.bands[key]] += sums.uniform[key];
    tried[alignment.bands[key]] += filter.Passes(key) ? own.uniform[key] : 0;
  }
  double rate = Shrink((sums.uniform_total - sums.uniform[alignment.null_place()]) / sums.unit,
                       filter.uniform - filter.uniform_elsewhere[2], overall, kBandPriorStrength);
  rate = Shrink(sums.uniform[alignment.unsampled_place()] / sums.unit, filter.uniform_elsewhere[0], rate, kBandPriorStrength);
  std::array<double, Alignment::kBands> rates{};
  for (size_t band = 0; band < rates.size(); ++band) {
    rate = rates[band] = Shrink(passed[band] / sums.unit, tried[band], rate, kBandPriorStrength);
  }

  const double most = is_leaf ? std::max(1.0, table.scale) : kMostRowsPerKey;
  const double per_rate = overall > 0 ? mean / overall : 0;
  for (size_t key = 0; key < message.size(); ++key) {
    if (!filter.Passes(key)) continue;
    const double unseen = own.counts[key] - own.seen[key];
    double value = mean;
    if (overall > 0 && unseen > 0) {
      value = per_rate * Shrink(sums.uniform[key] / sums.unit, own.uniform[key], rates[alignment.bands[key]], kKeyPriorStrength);
    }
    message[key] = static_cast<float>(std::min(sums.all[key] + unseen * std::min(value, most), kMostRowsPerKey));
  }
  return message;
}

const KeyJoiner::ByKey& KeyJoiner::Message(const JoinTree& tree, TableSet tables, const Meeting& meeting, size_t member) {
  const TableSet beneath = tree.Reach(meeting.members[member].table, tables, meeting.variable);
  std::string name = SignatureOf(tree, beneath);
  AppendLittle(name, meeting.alignment.get());
  AppendLittle(name, tree.tables[meeting.members[member].table]);
  AppendVarint(name, member);
  auto found = messages_.find(name);
  if (found == messages_.end()) found = messages_.emplace(name, ComputeMessage(tree, beneath, meeting, member)).first;
  return found->second;
}

double KeyJoiner::Rows(const JoinTree& tree, TableSet tables, Effort effort) {
  if (std::has_single_bit(tables)) return tree.tables[std::countr_zero(tables)]->rows;
  const std::string name = SignatureOf(tree, tables);
  if (const auto found = rows_.find(name); found != rows_.end()) return found->second;
  std::vector<Meeting> roots = MeetingsOf(tree, tables);
  if (effort == Effort::kQuick || std::popcount(tables) > kMostTablesForCare) roots.resize(1);
  double log_sum = 0;
  int sums = 0;
  for (const Meeting& root : roots) {
    std::vector<double> products(root.alignment->weights.begin(), root.alignment->weights.end());
    for (size_t member = 0; member < root.members.size(); ++member) {
      std::ranges::transform(products, Message(tree, tables, root, member), products.begin(),
                             [](double a, float b) { return std::min(a * b, kMaxRows); });
    }
    const double sum = std::reduce(products.begin(), products.end());
    if (sum > 0) {
      log_sum += std::log(sum);
      ++sums;
    }
  }
  const double rows = sums > 0 ? std::min(std::exp(log_sum / sums), kMaxRows) : 0;
  if (effort == Effort::kCareful) rows_[name] = rows;
  return rows;
}

KeyJoiner::Matches KeyJoiner::FindMatches(const JoinTree& tree, size_t table_index, TableSet tables, double pair_chance) {
  const FilteredTable& table = *tree.tables[table_index];
  Matches matches{std::vector<float>(table.passing.size(), 1), 1};
  for (const Meeting& meeting : MeetingsOf(tree, tables, table_index)) {
    const Alignment& alignment = *meeting.alignment;
    const size_t self = MemberOf(meeting.members, table_index);
    ByKey found(alignment.size(), 1);
    for (size_t other = 0; other < meeting.members.size(); ++other) {
      if (other == self) continue;
      const Alignment::Member& partner = alignment.members[other];
      const ByKey& message = Message(tree, tables, meeting, other);
      const auto chance = static_cast<float>(std::exchange(pair_chance, 1));
      for (size_t key = 0; key < found.size(); ++key) {
        const float each = std::min(1.0F, message[key] * chance / partner.counts[key]);
        // Where the sample has seen every row of a key, a passing one is certain.
        const bool certain = chance == 1 && message[key] >= 1 && partner.seen[key] == partner.counts[key];
        found[key] *= partner.presence[key] * (certain ? 1 : 1 - std::pow(1 - each, partner.counts[key] / partner.presence[key]));
      }
    }
    const ByKey& own = Message(tree, TableSet{1} << table_index, meeting, self);
    double rows = 0;
    for (size_t key = 0; key < found.size(); ++key) rows += alignment.weights[key] * own[key] * found[key];
    matches.share *= table.rows > 0 ? std::min(1.0, rows / table.rows) : 0;
    MultiplyRows(table, meeting, self, std::move(found), matches.chances);
  }
  return matches;
}

}  // namespace statstore::estimator
