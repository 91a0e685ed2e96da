#include "analyze/formats/iceberg/iceberg_schema.h"

#include <fmt/format.h>

#include <boost/algorithm/hex.hpp>
#include <map>

#include "analyze/formats/snapshots/snapshot_log.h"
#include "common/calendar.h"

namespace statstore::analyze {
namespace {

std::string PrimitiveTypeOf(std::string_view spelled, ValueForm& form) {
  static const Parameters kHiveTypes{{"binary", "binary"},
                                     {"boolean", "boolean"},
                                     {"date", "date"},
                                     {"double", "double"},
                                     {"fixed", "binary"},
                                     {"float", "float"},
                                     {"geography", "binary"},
                                     {"geometry", "binary"},
                                     {"int", "int"},
                                     {"long", "bigint"},
                                     {"string", "string"},
                                     {"time", "string"},
                                     {"timestamp", "timestamp"},
                                     {"timestamp_ns", "timestamp"},
                                     {"timestamptz", "timestamp"},
                                     {"timestamptz_ns", "timestamp"},
                                     {"unknown", "void"},
                                     {"uuid", "string"},
                                     {"variant", "variant"}};
  std::string type = Lower(spelled);
  std::erase(type, ' ');
  if (type.starts_with("decimal(") && ColumnType::Parse(type)) return type;
  if (type == "uuid") form = ValueForm::kUuid;
  if (type == "time") form = ValueForm::kTime;
  if (type.ends_with("_ns")) form = ValueForm::kNanos;
  const auto hive = FindParameter(kHiveTypes, type.substr(0, type.find_first_of("([")));
  if (!hive) RefuseFeature("the Iceberg type", spelled);
  return std::string(*hive);
}

std::optional<Cell> CellOfDefault(const std::string& text, const ColumnType& type, ValueForm form) {
  if (type.kind == ValueKind::kBinary) return boost::algorithm::unhex(text);
  if (form == ValueForm::kUuid) return SpellUuid(BytesOfSpelled(text, form));
  if (form != ValueForm::kTime) return CellOfText(text, type);
  const auto micros = ParseTimestampMicros("1970-01-01 " + text);
  return micros ? std::optional(SpellTime(*micros)) : std::nullopt;
}

// The name mappings of one struct's fields, by id.
using Mappings = std::map<int64_t, Json>;

Mappings ByFieldId(const Json& mappings) {
  Mappings by_id;
  for (const Json& mapping : mappings.Items()) by_id[mapping["field-id"].IntegerOr(-1)] = mapping;
  return by_id;
}

std::string ReadField(const Json& field, const Mappings& mappings, FieldSource& source);

// `mappings` are those of its members.
std::string TypeOf(const Json& type, const Json& mappings, FieldSource& source) {
  if (type.is_text()) return PrimitiveTypeOf(type.Text(), source.form);
  const std::string_view kind = type["type"].Text();
  FieldSource unused;
  if (kind == "list") return fmt::format("array<{}>", TypeOf(type["element"], {}, unused));
  if (kind == "map") {
    return fmt::format("map<{},{}>", TypeOf(type["key"], {}, unused),
                       TypeOf(type["value"], {}, unused));
  }
  if (kind != "struct") RefuseFeature("the Iceberg type", kind);
  std::vector<std::string> members;
  const Mappings by_id = ByFieldId(mappings);
  for (const Json& field : type["fields"].Items()) {
    members.push_back(QuoteMember(field["name"].Text()) + ':' +
                      ReadField(field, by_id, source.members.emplace_back()));
  }
  return fmt::format("struct<{}>", fmt::join(members, ","));
}

// Returns its type as Hive spells it.
std::string ReadField(const Json& field, const Mappings& mappings, FieldSource& source) {
  source.id = static_cast<int32_t>(field["id"].Integer());
  Json below;
  if (const auto found = mappings.find(source.id); found != mappings.end()) {
    const Json& mapping = found->second;
    for (const Json& name : mapping["names"].Items()) source.names.emplace_back(name.Text());
    below = mapping["fields"];
  }
  std::string spelled = TypeOf(field["type"], below, source);
  const Json initial = field["initial-default"];
  source.has_default = static_cast<bool>(initial);
  if (const auto type = ColumnType::Parse(spelled); type && initial) {
    source.initial = CellOfDefault(initial.Spelling(), *type, source.form);
    if (!source.initial) RefuseFeature("the default", initial.Spelling());
  }
  return spelled;
}

}  // namespace

Layout ReadIcebergSchema(const Json& schema, const Json& mapping) {
  Layout layout{.format = Layout::Format::kParquet,
                .matching = mapping ? Layout::Matching::kIdOrMappedName : Layout::Matching::kId,
                .is_proleptic = true};
  const Mappings by_id = ByFieldId(mapping);
  for (const Json& field : schema["fields"].Items()) {
    wire::FieldSchema& added = layout.fields.emplace_back();
    added.name = field["name"].Text();
    FieldSource& source = layout.sources.emplace_back();
    added.type = ReadField(field, by_id, source);
    if (source.form != ValueForm::kNanos || !source.initial) continue;
    layout.doubt = Doubt::OfAnyEngine("a default in nanoseconds is read in microseconds");
  }
  return layout;
}

}  // namespace statstore::analyze
