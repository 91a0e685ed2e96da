#include "analyze/formats/delta/delta_schema.h"

#include <fmt/format.h>

#include <set>

#include "analyze/readers/json.h"

namespace statstore::analyze {
namespace {

// Returns whether columns may be mapped.
bool CheckProtocol(const Json& protocol) {
  static const std::set<std::string_view> kKnown{
      "columnMapping",       "deletionVectors",      "timestampNtz",
      "typeWidening",        "typeWidening-preview", "v2Checkpoint",
      "vacuumProtocolCheck", "variantShredding",     "variantShredding-preview",
      "variantType",         "variantType-preview"};
  const int64_t version = protocol["minReaderVersion"].Integer();
  if (version < 1 || version > 3) RefuseFeature("Delta's reader version", std::to_string(version));
  bool maps_columns = version == 2;
  for (const Json& feature : protocol["readerFeatures"].Items()) {
    if (!kKnown.contains(feature.Text())) RefuseFeature("the Delta feature", feature.Text());
    maps_columns |= feature.Text() == "columnMapping";
  }
  return maps_columns;
}

class DeltaFields {
 public:
  DeltaFields(Layout& layout, bool is_mapped) : layout_(layout), is_mapped_(is_mapped) {}

  // Returns its type as Hive spells it.
  std::string Read(const Json& field, FieldSource& source) {
    const Json marks = field["metadata"];
    const std::string_view name = field["name"].Text();
    source.names = {
        std::string(is_mapped_ ? marks["delta.columnMapping.physicalName"].Text() : name)};
    source.id = layout_.matching == Layout::Matching::kId
                    ? static_cast<int32_t>(marks["delta.columnMapping.id"].Integer())
                    : ++fields_;
    if (!marks["__COLLATIONS"].Entries().empty()) {
      layout_.doubt.Add(
          Doubt::OfAnyEngine(fmt::format("the column {} has a collation", name.substr(0, 767))));
    }
    std::string type = TypeOf(field["type"], source);
    // Spark pads a char as it reads it.
    const std::string declared = Lower(marks["__CHAR_VARCHAR_TYPE_STRING"].TextOr(""));
    const bool has_length = type == "string" && KindOfType(declared) == ValueKind::kString &&
                            ColumnType::Parse(declared);
    return has_length ? declared : type;
  }

 private:
  std::string TypeOf(const Json& type, FieldSource& source) {
    static const Parameters kRenamed{
        {"byte", "tinyint"}, {"short", "smallint"}, {"integer", "int"}, {"long", "bigint"}};
    if (type.is_text()) {
      const std::string name(type.Text());
      std::string hive(FindParameter(kRenamed, name).value_or(name));
      const bool is_known = ColumnType::Parse(hive) || name == "variant" || name == "void" ||
                            name.starts_with("interval");
      if (!is_known) RefuseFeature("the Delta type", name);
      return hive;
    }
    const std::string_view kind = type["type"].Text();
    FieldSource unused;
    if (kind == "udt") return TypeOf(type["sqlType"], source);
    if (kind == "array") return fmt::format("array<{}>", TypeOf(type["elementType"], unused));
    if (kind == "map") {
      const std::string key = TypeOf(type["keyType"], unused);
      return fmt::format("map<{},{}>", key, TypeOf(type["valueType"], unused));
    }
    if (kind != "struct") RefuseFeature("the Delta type", kind);
    std::vector<std::string> members;
    for (const Json& field : type["fields"].Items()) {
      members.push_back(QuoteMember(field["name"].Text()) + ':' +
                        Read(field, source.members.emplace_back()));
    }
    return fmt::format("struct<{}>", fmt::join(members, ","));
  }

  Layout& layout_;
  const bool is_mapped_;
  int32_t fields_ = 0;
};

void ReadPartitionColumns(const Json& names, DeltaSchema& schema) {
  const std::vector<ScanColumn> columns =
      PrimitiveColumns(schema.layout.fields, /*with_leaves=*/false);
  for (const Json& name : names.Items()) {
    const auto column = std::ranges::find(columns, Lower(name.Text()), &ScanColumn::name);
    if (column == columns.end()) RefuseFeature("the partition column", name.Text());
    schema.partition_columns[Lower(schema.layout.SourceOf(*column).names[0])] = *column;
    if (column->type.kind != ValueKind::kBinary) continue;
    schema.layout.doubt.Add(Doubt::OfAnyEngine(
        fmt::format("writers spell the binary partition values of {} differently", column->name)));
  }
}

}  // namespace

DeltaSchema DeltaSchema::Read(std::string_view protocol, std::string_view metadata) {
  JsonReader reader;
  const bool may_map = CheckProtocol(reader.Parse(protocol));
  const Json table = reader.Parse(metadata);
  DeltaSchema schema{.table_id = std::string(table["id"].TextOr(""))};
  if (const auto format = table["format"]["provider"].TextOr("parquet"); format != "parquet") {
    RefuseFeature("a Delta table of the format", format);
  }
  for (const auto& [key, value] : table["configuration"].Entries()) {
    if (value) schema.properties.emplace(key, value.Spelling());
  }
  const std::string mode =
      Lower(FindParameter(schema.properties, "delta.columnMapping.mode").value_or("none"));
  if (mode != "none" && mode != "name" && mode != "id") RefuseFeature("the column mapping", mode);
  // Trino 434 can make such a table, and then reads and writes it without the mapping.
  if (mode != "none" && !may_map) {
    RefuseFeature("a table whose protocol does not allow its column mapping", mode);
  }
  Layout& layout = schema.layout;
  layout.format = Layout::Format::kParquet;
  layout.matching = mode == "id" ? Layout::Matching::kId : Layout::Matching::kStoredName;
  JsonReader schema_reader;
  DeltaFields fields(layout, mode != "none");
  for (const Json& field : schema_reader.Parse(table["schemaString"].Text())["fields"].Items()) {
    wire::FieldSchema& added = layout.fields.emplace_back();
    added.name = field["name"].Text();
    added.type = fields.Read(field, layout.sources.emplace_back());
  }
  ReadPartitionColumns(table["partitionColumns"], schema);
  return schema;
}

}  // namespace statstore::analyze
