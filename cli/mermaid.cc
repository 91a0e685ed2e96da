#include "cli/mermaid.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

namespace statstore::cli {
namespace {

// Mermaid has no way to quote an attribute's name, nor to escape a quote.
std::string PlainName(std::string name) {
  std::ranges::replace_if(name, [](unsigned char c) { return std::isalnum(c) == 0; }, '_');
  const bool is_misread =
      name.empty() || std::isdigit(name[0]) != 0 || name == "pk" || name == "fk" || name == "uk";
  return is_misread ? '_' + name : name;
}

}  // namespace

std::string DrawInMermaid(const wire::Discovery& found) {
  // By table and column: its marks.
  std::map<std::string, std::map<std::string, std::set<std::string_view, std::greater<>>>> tables;
  for (const wire::DiscoveredKey& key : found.keys) {
    if (tables.contains(key.table)) continue;
    for (const std::string& column : key.columns) tables[key.table][column].insert("PK");
  }
  std::string lines;
  for (const wire::DiscoveredForeignKey& key : found.foreign_keys) {
    std::vector<std::string> label;
    for (size_t i = 0; i < key.columns.size(); ++i) {
      tables[key.table][key.columns[i]].insert("FK");
      auto& marks = tables[key.referenced_table][key.referenced_columns[i]];
      if (!marks.contains("PK")) marks.insert("UK");
      label.push_back(PlainName(key.columns[i]));
    }
    const bool is_one_to_one = std::ranges::any_of(found.keys, [&](const wire::DiscoveredKey& own) {
      return own.table == key.table && std::ranges::is_permutation(own.columns, key.columns);
    });
    lines += fmt::format("    \"{}\" |o{}{} \"{}\" : \"{}\"\n", PlainName(key.referenced_table),
                         key.orphan_share > 0 ? ".." : "--", is_one_to_one ? "o|" : "o{",
                         PlainName(key.table), fmt::join(label, ", "));
  }
  std::string text = "erDiagram\n";
  for (const auto& [table, columns] : tables) {
    text += fmt::format("    \"{}\" {{\n", PlainName(table));
    for (const auto& [column, marks] : columns) {
      text += fmt::format("        column {} {}\n", PlainName(column), fmt::join(marks, ", "));
    }
    text += "    }\n";
  }
  return text + lines;
}

}  // namespace statstore::cli
