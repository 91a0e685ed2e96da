#include "estimator/discovery/column_name.h"

#include <algorithm>
#include <array>
#include <span>

#include "common/text.h"

namespace statstore::estimator {
namespace {

// With fewer letters, a name ends in another, or abbreviates it, by chance.
constexpr size_t kShortestWord = 3;

std::string WithoutUnderscores(std::string_view name) {
  std::string joined(name);
  std::erase(joined, '_');
  return joined;
}

// "dim_categories" gives "category".
std::string ThingOf(std::string_view table) {
  for (const std::string_view layer : {"dim_", "fact_", "fct_", "stg_", "raw_", "tbl_"}) {
    if (table.starts_with(layer)) table.remove_prefix(layer.size());
  }
  if (table.ends_with("_dim")) table.remove_suffix(4);
  std::string thing = WithoutUnderscores(table);
  if (thing.ends_with("ies")) return thing.replace(thing.size() - 3, 3, "y");
  for (const std::string_view plural : {"sses", "xes", "ches"}) {
    if (thing.ends_with(plural)) return thing.substr(0, thing.size() - 2);
  }
  if (thing.ends_with('s') && !thing.ends_with("ss")) thing.pop_back();
  return thing;
}

// The length of a short first word, such as `ss_`, that all the data columns have.
size_t SharedPrefix(const TableSchema& table) {
  constexpr size_t kLongestPrefix = 5;
  const auto data =
      std::span(table.columns).first(table.columns.size() - table.partition_key_count);
  const size_t length = data.size() < 2 ? 0 : data[0].name.find('_') + 1;
  const bool is_shared =
      length <= kLongestPrefix && std::ranges::all_of(data, [&](const TableSchema::Column& column) {
        return column.name.size() > length &&
               column.name.compare(0, length, data[0].name, 0, length) == 0;
      });
  return is_shared ? length : 0;
}

}  // namespace

std::vector<ColumnName> ColumnName::AllOf(const TableSchema& table) {
  constexpr std::array<std::string_view, 9> kEndings = {"uuid", "id",  "key", "code", "number",
                                                        "_sk",  "_no", "_fk", "_ref"};
  const std::string_view prefix =
      std::string_view(table.columns.at(0).name).substr(0, SharedPrefix(table));
  std::vector<ColumnName> names;
  for (const TableSchema::Column& column : table.columns) {
    std::string_view text = column.name;
    if (text.starts_with(prefix)) text.remove_prefix(prefix.size());
    ColumnName& name = names.emplace_back();
    name.table_ = ThingOf(table.name);
    name.bare_ = WithoutUnderscores(text);
    const auto* const ending =
        std::ranges::find_if(kEndings, [&](std::string_view one) { return text.ends_with(one); });
    name.is_identifier_ = ending != kEndings.end();
    if (name.is_identifier_) text.remove_suffix(ending->size());
    if (text.ends_with('_')) text.remove_suffix(1);
    name.stem_ = WithoutUnderscores(text);
    name.last_word_ = Split(text, '_').back();
  }
  return names;
}

ColumnName::Match ColumnName::Refers(const ColumnName& key) const {
  if (stem_.empty()) return Match::kNone;
  if (bare_ == key.bare_) return Match::kSame;
  Match best = Match::kNone;
  // `customer` and `customer_id` both refer to `customers.id`, but only a word like `id` shows that
  // a longer name does.
  for (const std::string& thing : {key.stem_, key.table_}) {
    if (!key.is_identifier_ || thing.size() < kShortestWord) continue;
    if (stem_ == thing) return Match::kSame;
    if (!is_identifier_) continue;
    const bool is_own = table_ == key.table_;
    const bool abbreviates =
        !is_own && last_word_.size() >= kShortestWord && thing.starts_with(last_word_);
    const bool is_superior =
        is_own && (stem_ == "parent" || (stem_ == "manager" && table_.starts_with("emp")));
    best = std::max(best, stem_.ends_with(thing) || is_superior ? Match::kQualified
                          : abbreviates                         ? Match::kAbbreviated
                                                                : Match::kNone);
  }
  return best;
}

}  // namespace statstore::estimator
