#include "stats/leaves.h"

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <map>

#include "stats/cell.h"

namespace statstore {
namespace {

constexpr std::string_view kStructStart = "struct<";
constexpr size_t kDeepestLeaf = 8;

// Where `wanted` first stands outside all brackets and backticks, or the end.
size_t FindOutsideBrackets(std::string_view text, char wanted) {
  int depth = 0;
  bool is_quoted = false;
  for (size_t at = 0; at < text.size(); ++at) {
    is_quoted ^= text[at] == '`';
    if (is_quoted) continue;
    if (depth == 0 && text[at] == wanted) return at;
    if (text[at] == '<' || text[at] == '(') ++depth;
    if (text[at] == '>' || text[at] == ')') --depth;
  }
  return text.size();
}

std::string UnquoteMember(std::string_view name) {
  if (name.size() < 2 || !name.starts_with('`')) return std::string(name);
  return boost::replace_all_copy(std::string(name.substr(1, name.size() - 2)), "``", "`");
}

// Each one's name and type. A malformed one has no name.
std::vector<std::pair<std::string, std::string_view>> SplitMembers(std::string_view type) {
  std::vector<std::pair<std::string, std::string_view>> members;
  std::string_view rest = type.substr(kStructStart.size(), type.size() - kStructStart.size() - 1);
  while (!rest.empty()) {
    const std::string_view member = rest.substr(0, FindOutsideBrackets(rest, ','));
    rest.remove_prefix(std::min(member.size() + 1, rest.size()));
    const size_t colon = FindOutsideBrackets(member, ':');
    members.emplace_back();
    if (colon == member.size()) continue;
    members.back() = {UnquoteMember(Trim(member.substr(0, colon))), Trim(member.substr(colon + 1))};
  }
  return members;
}

void AppendBelow(const Leaf& parent, std::string_view type, std::set<std::string>& taken,
                 std::vector<Leaf>& leaves) {
  if (!EqualsIgnoreCase(type.substr(0, kStructStart.size()), kStructStart) ||
      parent.path.size() == kDeepestLeaf) {
    return;
  }
  const auto members = SplitMembers(type);
  std::map<std::string, int> uses;
  for (const auto& [name, own_type] : members) ++uses[Lower(name)];
  for (size_t place = 0; place < members.size() && leaves.size() < kMostLeaves; ++place) {
    const auto& [name, own_type] = members[place];
    if (name.empty() || name.find('.') != std::string::npos || uses[Lower(name)] > 1) continue;
    Leaf leaf{parent.name + '.' + Lower(name), "", parent.column, parent.path};
    leaf.path.push_back({name, place});
    if (!ColumnType::Parse(own_type)) {
      AppendBelow(leaf, own_type, taken, leaves);
    } else if (taken.insert(leaf.name).second) {
      leaf.type = Lower(own_type);
      leaves.push_back(std::move(leaf));
    }
  }
}

}  // namespace

std::string QuoteMember(std::string_view name) {
  const bool is_plain = name.find_first_of("`<>(),: ") == std::string_view::npos;
  return is_plain ? std::string(name)
                  : '`' + boost::replace_all_copy(std::string(name), "`", "``") + '`';
}

void AppendLeaves(std::string_view name, std::string_view type, size_t column,
                  std::set<std::string>& taken, std::vector<Leaf>& leaves) {
  if (type.ends_with('>'))
    AppendBelow({.name = Lower(name), .column = column}, type, taken, leaves);
}

}  // namespace statstore
