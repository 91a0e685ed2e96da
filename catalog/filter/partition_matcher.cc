#include "catalog/filter/partition_matcher.h"

#include <algorithm>
#include <numeric>

#include "common/bytes.h"
#include "common/error.h"
#include "common/text.h"
#include "stats/column_stats.h"

namespace statstore::catalog {
namespace {

using storage::KeyRange;
using storage::RangeUnion;

// More choices than this cost more to compare than they save.
constexpr size_t kMaxIndexChoices = 8;
constexpr size_t kMaxJoinedRanges = 1'024;

bool IsOrdinal(std::optional<ValueKind> kind) {
  return kind == ValueKind::kInteger || kind == ValueKind::kDate || kind == ValueKind::kTimestamp ||
         kind == ValueKind::kBoolean;
}

std::string SortKey(const wire::FieldSchema& key, const std::string& value) {
  const auto kind = KindOfType(key.type);
  if (kind == ValueKind::kDecimal) {
    const auto number = Decimal::Parse(value);
    return number ? number->SortKey() : "";
  }
  // Spaces at the end of a char value are padding.
  if (key.type.starts_with("char")) return value.substr(0, value.find_last_not_of(' ') + 1) + '\0';
  if (!IsOrdinal(kind)) return value;
  std::string sort_key;
  // At 64 bits, as a literal may lie beyond the key's own range.
  if (const auto cell = PartitionCell(value, {.kind = *kind})) {
    AppendBig(sort_key, static_cast<uint64_t>(std::get<int64_t>(*cell)) ^ uint64_t{1} << 63);
  }
  return sort_key;
}

std::vector<std::string> SortKeys(const PartitionKeys& keys,
                                  const std::vector<std::string>& values) {
  std::vector<std::string> sort_keys;
  sort_keys.reserve(keys.size());
  for (size_t i = 0; i < keys.size(); ++i) sort_keys.push_back(SortKey(keys[i], values.at(i)));
  return sort_keys;
}

bool LiteralSuits(Filter::LiteralType literal, std::optional<ValueKind> kind) {
  using enum Filter::LiteralType;
  if (kind == ValueKind::kInteger) return literal == kInteger;
  if (kind == ValueKind::kBoolean) return literal == kBoolean;
  if (kind == ValueKind::kDecimal) return literal == kDecimal || literal == kInteger;
  if (kind == ValueKind::kDate) return literal == kString || literal == kDate;
  const bool textual = literal == kString || literal == kDate || literal == kTimestamp;
  return textual && (kind == ValueKind::kString || kind == ValueKind::kTimestamp);
}

// Narrows `into` to `other`, when both are one range of the same key.
bool Intersect(RangeUnion& into, const RangeUnion& other) {
  if (into.size() != 1 || other.size() != 1 || into[0].key_position != other[0].key_position) {
    return false;
  }
  into[0].low = std::max(into[0].low, other[0].low);
  if (!into[0].high || (other[0].high && other[0].high < into[0].high)) {
    into[0].high = other[0].high;
  }
  return true;
}

bool HasOnlyPoints(const RangeUnion& ranges) {
  return std::ranges::all_of(ranges, [](const KeyRange& range) { return range.low == range.high; });
}

// A NUL is followed by 0x02, and the key ends in NUL and 0x01, so that order is kept.
std::string Joined(std::string prefix, std::string_view sort_key) {
  for (const char byte : sort_key) {
    prefix.append(byte == '\0' ? std::string_view("\0\2", 2) : std::string_view(&byte, 1));
  }
  return prefix.append("\0\1", 2);
}

// Above all the keys that start with `prefix`, which does not end in 0xff.
std::string PastPrefix(std::string prefix) {
  ++prefix.back();
  return prefix;
}

// Replaces the choices that fix the first keys, and one on the next key, by one on the joined key.
void JoinLeadingKeys(std::vector<RangeUnion>& choices, size_t keys) {
  const auto position = static_cast<int64_t>(keys);
  std::vector<std::string> prefixes{""};
  RangeUnion joined;
  std::vector<RangeUnion> others = choices;
  for (int64_t key = 0; key < position && !prefixes.empty(); ++key) {
    const auto choice = std::ranges::find_if(others, [&](const RangeUnion& ranges) {
      return ranges.size() * prefixes.size() <= kMaxJoinedRanges &&
             std::ranges::all_of(ranges,
                                 [&](const KeyRange& range) { return range.key_position == key; });
    });
    if (choice == others.end()) break;
    joined.clear();
    for (const std::string& prefix : std::exchange(prefixes, {})) {
      for (const KeyRange& range : *choice) {
        joined.push_back({position, Joined(prefix, range.low)});
        if (range.high || key > 0) {
          joined.back().high = PastPrefix(range.high ? Joined(prefix, *range.high) : prefix);
        }
        if (HasOnlyPoints(*choice)) prefixes.push_back(joined.back().low);
      }
    }
    others.erase(choice);
  }
  if (others.size() + 2 > choices.size()) return;
  choices = std::move(others);
  choices.insert(choices.begin(), std::move(joined));
}

// What the sort key of every match of a LIKE pattern starts with. A space may be a char's padding.
std::string LiteralPrefix(const std::string& pattern) {
  return pattern.substr(0, pattern.find_first_of(".%_\\ \xff"));
}

}  // namespace

std::vector<std::string> IndexKeysOf(const PartitionKeys& keys, std::string_view partition_name) {
  std::vector<std::string> sort_keys = SortKeysOf(keys, partition_name);
  if (keys.size() > 1) {
    sort_keys.push_back(std::accumulate(sort_keys.begin(), sort_keys.end(), std::string(), Joined));
  }
  return sort_keys;
}

std::vector<std::string> SortKeysOf(const PartitionKeys& keys, std::string_view partition_name) {
  return SortKeys(keys, PartitionValuesOf(partition_name));
}

PartitionMatcher::PartitionMatcher(const Filter& filter, const PartitionKeys& keys,
                                   StringDefault string_default)
    : keys_(keys), string_default_(string_default), root_(Bind(filter)) {
  for (const wire::FieldSchema& key : keys) types_.push_back(ColumnType::Parse(key.type));
}

PartitionMatcher::Node PartitionMatcher::Bind(const Filter& filter) const {
  using enum Filter::Op;
  Node node{.op = filter.op, .text = filter.literal.text};
  if (filter.is_junction()) {
    for (const Filter& operand : filter.operands) node.operands.push_back(Bind(operand));
    return node;
  }
  const auto key = std::ranges::find(keys_, Lower(filter.key), &wire::FieldSchema::name);
  if (key == keys_.end()) {
    throw Error(ErrorCode::kInvalidInput, "{} is not a partitioning key for the table", filter.key);
  }
  node.key = key - keys_.begin();
  const auto kind = KindOfType(key->type);
  if (kind != ValueKind::kString && node.text == kDefaultPartition) {
    if (node.op == kEqual) node.op = kIsNull;
    if (node.op == kNotEqual) node.op = kIsNotNull;
  }
  if (node.op == kIsNull) {
    node = {.op = kSameText, .key = node.key, .text = std::string(kDefaultPartition)};
  }
  node.sort_key = SortKey(*key, node.text);
  if (node.op == kSameText || node.op == kIsNotNull) return node;

  // Hive would convert the key to the constant's type, and not compare text.
  if (string_default_ == StringDefault::kNull && kind == ValueKind::kString &&
      filter.literal.type != Filter::LiteralType::kString) {
    throw Error(ErrorCode::kInvalidInput, "the string key {} is compared with another type",
                key->name);
  }
  if (node.op == kLike && filter.literal.type == Filter::LiteralType::kString &&
      (kind == ValueKind::kString || kind == ValueKind::kDate || kind == ValueKind::kTimestamp)) {
    node.pattern = PartitionLike(node.text);
  } else if (node.op == kLike || !LiteralSuits(filter.literal.type, kind) ||
             (kind != ValueKind::kString && node.sort_key.empty())) {
    throw Error(ErrorCode::kInvalidInput,
                "the partition key {} of type {} cannot be compared with '{}' in a filter",
                key->name, key->type, node.text);
  }
  return node;
}

bool PartitionMatcher::Matches(std::string_view partition_name) const {
  const std::vector<std::string> values = PartitionValuesOf(partition_name);
  std::vector<std::string> sort_keys = SortKeys(keys_, values);
  // From here on an empty sort key means NULL. Stored values are never empty.
  for (size_t i = 0; i < keys_.size(); ++i) {
    const auto kind = types_[i] ? std::optional(types_[i]->kind) : std::nullopt;
    const bool is_text = kind == ValueKind::kString && string_default_ == StringDefault::kText;
    const bool overflows = kind == ValueKind::kInteger && !PartitionCell(values[i], *types_[i]);
    if (overflows || (values[i] == kDefaultPartition && !is_text)) sort_keys[i].clear();
  }
  return Holds(root_, values, sort_keys);
}

bool PartitionMatcher::Holds(const Node& node, const std::vector<std::string>& values,
                             const std::vector<std::string>& sort_keys) const {
  using enum Filter::Op;
  const auto holds = [&](const Node& operand) { return Holds(operand, values, sort_keys); };
  if (node.op == kAnd) return std::ranges::all_of(node.operands, holds);
  if (node.op == kOr) return std::ranges::any_of(node.operands, holds);
  if (node.op == kSameText) return values[node.key] == node.text;
  const std::string& value = sort_keys[node.key];
  if (value.empty()) return false;
  if (node.op == kLike) return node.pattern->Matches(values[node.key]);
  return node.op == kIsNotNull || Satisfies(node.op, value <=> node.sort_key);
}

std::vector<RangeUnion> PartitionMatcher::RangesOf(const Node& node) const {
  using enum Filter::Op;
  const auto one_range = [&](std::string low, std::optional<std::string> high) {
    return std::vector<RangeUnion>{
        RangeUnion{{static_cast<int64_t>(node.key), std::move(low), std::move(high)}}};
  };
  switch (node.op) {
    case kEqual:
    case kSameText:
      return one_range(node.sort_key, node.sort_key);
    case kLess:
    case kLessOrEqual:
      return one_range("", node.sort_key);
    case kGreater:
    case kGreaterOrEqual:
      return one_range(node.sort_key, std::nullopt);
    case kLike: {
      const std::string prefix = LiteralPrefix(node.text);
      if (prefix.empty() || KindOfType(keys_[node.key].type) != ValueKind::kString) return {};
      return one_range(prefix, PastPrefix(prefix));
    }
    case kAnd: {
      std::vector<RangeUnion> choices;
      for (const Node& operand : node.operands) {
        for (RangeUnion& choice : RangesOf(operand)) {
          const auto absorbs = [&](RangeUnion& earlier) { return Intersect(earlier, choice); };
          if (std::ranges::none_of(choices, absorbs) && choices.size() < kMaxIndexChoices) {
            choices.push_back(std::move(choice));
          }
        }
      }
      std::ranges::stable_partition(choices, HasOnlyPoints);
      JoinLeadingKeys(choices, keys_.size());
      return choices;
    }
    case kOr: {
      RangeUnion all;
      for (const Node& operand : node.operands) {
        std::vector<RangeUnion> choices = RangesOf(operand);
        if (choices.empty()) return {};
        if (node.operands.size() == 1) return choices;
        std::ranges::move(choices.front(), std::back_inserter(all));
      }
      // Many wide ranges could read the same entries many times over.
      const auto is_narrow = [&](const KeyRange& range) {
        return range.low == range.high ||
               (!range.low.empty() && range.high == PastPrefix(range.low));
      };
      if (all.size() > kMaxIndexChoices && !std::ranges::all_of(all, is_narrow)) return {};
      std::ranges::sort(all);
      all.erase(std::ranges::unique(all).begin(), all.end());
      return {std::move(all)};
    }
    default:
      return {};
  }
}

}  // namespace statstore::catalog
