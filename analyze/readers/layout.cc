#include "analyze/readers/layout.h"

#include <fmt/format.h>

#include "common/text.h"

namespace statstore::analyze {

const FieldSource& Layout::SourceOf(const ScanColumn& column, size_t depth) const {
  const FieldSource* source = &sources.at(column.field);
  for (const Member& member : std::span(column.below).first(depth)) {
    source = &source->members.at(member.place);
  }
  return *source;
}

std::string Layout::Signature() const {
  std::string signature;
  const auto add = [&](const auto&... parts) {
    for (const std::string& part : {fmt::to_string(parts)...}) {
      signature += fmt::format("{}:{}", part.size(), part);
    }
  };
  const auto code = [](std::optional<char> c) { return c ? static_cast<uint8_t>(*c) : -1; };
  add(static_cast<int>(format), by_position, fields.size());
  for (const wire::FieldSchema& field : fields) add(Lower(field.name), Lower(field.type));
  add(static_cast<int>(text.dialect), text.encoding, text.header_lines, text.footer_lines,
      text.delimiter, code(text.quote), code(text.escape), text.null_text.has_value(),
      text.null_text.value_or(""), text.last_column_takes_rest, code(text.comment), text.multi_line,
      text.trim_leading, text.trim_trailing, text.malformed_is_null);
  for (const auto& [column, key] : text.json_keys) add(column, key);
  for (const auto& [place, value] : defaults) add("default", place, value.value_or(""));
  if (first_undeclared < fields.size()) add("undeclared", first_undeclared);
  if (has_snapshots()) add(static_cast<int>(matching));
  const auto add_sources = [&](const auto& self, const std::vector<FieldSource>& list) -> void {
    for (const FieldSource& source : list) {
      add(source.id, fmt::join(source.names, "\n"), source.has_default,
          static_cast<int>(source.form), source.members.size());
      if (source.initial) std::visit(add, *source.initial);
      self(self, source.members);
    }
  };
  add_sources(add_sources, sources);
  return signature;
}

}  // namespace statstore::analyze
