#include "analyze/formats/hive/avro_options.h"

#include <algorithm>
#include <set>

#include "analyze/readers/avro_schema.h"
#include "common/error.h"

namespace statstore::analyze {
namespace {

// Whether a member of the struct, at any depth, is read otherwise than by its name and as NULL.
bool HasRules(const AvroType& type, std::set<const AvroType*>& seen) {
  const auto has_rule = [&](const AvroType::Field& field) {
    return field.has_aliases || field.default_value || HasRules(field.type->WithoutNull(), seen);
  };
  return seen.insert(&type).second && std::ranges::any_of(type.fields, has_rule);
}

void FollowSchema(const AvroType& record, Layout& layout) {
  const auto is_same = [](const AvroType::Field& own, const wire::FieldSchema& field) {
    return EqualsIgnoreCase(own.name, field.name);
  };
  if (!std::ranges::equal(record.fields, layout.fields, is_same)) {
    layout.doubt.Add(Doubt::OfAnyEngine("its Avro schema has other columns than the catalog"));
    return;
  }
  std::set<const AvroType*> seen;
  for (size_t i = 0; i < record.fields.size(); ++i) {
    const AvroType::Field& field = record.fields[i];
    const AvroType& type = field.type->WithoutNull();
    layout.fields[i].name = field.name;
    const bool is_plain = type.logical.empty() && type.kind != AvroType::Kind::kBytes &&
                          type.kind < AvroType::Kind::kFixed;
    if (field.default_value) layout.defaults[i] = is_plain ? field.default_value : std::nullopt;
    if (!field.has_aliases && !HasRules(type, seen)) continue;
    layout.doubt.Add(Doubt::OfAnyEngine(fmt::format(
        "the column {} has an Avro alias, or a member with a default", Lower(field.name))));
  }
}

}  // namespace

void SetAvroOptions(const Parameters& options, Layout& layout) {
  layout.format = Layout::Format::kAvro;
  if (layout.fields.empty()) {
    throw Error(ErrorCode::kUnsupported,
                "the catalog has no columns of this Avro table; declare them");
  }
  const std::string_view literal = FindParameter(options, "avro.schema.literal").value_or("none");
  if (literal != "none") {
    try {
      FollowSchema(AvroSchema(literal).root(), layout);
    } catch (const Error& error) {
      throw Error(error.code(), "cannot read avro.schema.literal: {}", error.what());
    }
  } else if (FindParameter(options, "avro.schema.url").value_or("none") != "none") {
    layout.doubt.Add(Doubt::OfAnyEngine("engines read it by the schema at avro.schema.url"));
  }
}

}  // namespace statstore::analyze
