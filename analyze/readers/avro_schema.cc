#include "analyze/readers/avro_schema.h"

#include <algorithm>
#include <map>

#include "analyze/readers/json.h"

namespace statstore::analyze {

class AvroSchema::Parser {
 public:
  explicit Parser(std::list<AvroType>& types) : types_(types) {}

  const AvroType* Read(const Json& json, std::string_view space) {
    if (json.is_text()) return Named(json.Text(), space);
    if (!json.is_list()) return Defined(json, space);
    AvroType& type = types_.emplace_back(AvroType{.kind = Kind::kUnion});
    for (const Json& branch : json.Items()) {
      if (type.parts.emplace_back(Read(branch, space))->kind != Kind::kUnion) continue;
      throw Error(ErrorCode::kInvalidInput, "a union holds another");
    }
    return &type;
  }

 private:
  using Kind = AvroType::Kind;

  static std::optional<Kind> KindNamed(std::string_view name) {
    constexpr std::array<std::string_view, 14> kNames{
        "null",   "boolean", "int",  "long",  "float", "double", "bytes",
        "string", "fixed",   "enum", "array", "map",   "",       "record"};
    const auto place = std::ranges::find(kNames, name) - kNames.begin();
    if (name.empty() || place == std::ssize(kNames)) return std::nullopt;
    return static_cast<Kind>(place);
  }

  static std::string FullName(std::string_view name, std::string_view space) {
    const bool is_full = name.find('.') != std::string_view::npos || space.empty();
    return is_full ? std::string(name) : fmt::format("{}.{}", space, name);
  }

  const AvroType* Named(std::string_view name, std::string_view space) {
    if (const auto kind = KindNamed(name); kind && kind < Kind::kFixed) {
      return &types_.emplace_back(AvroType{.kind = *kind, .is_empty = kind == Kind::kNull});
    }
    for (const std::string& full : {FullName(name, space), std::string(name)}) {
      if (const auto found = named_.find(full); found != named_.end()) return found->second;
    }
    throw Error(ErrorCode::kInvalidInput, "the Avro type '{}' is unknown", name.substr(0, 100));
  }

  const AvroType* Defined(const Json& json, std::string_view space) {
    const std::optional<Kind> kind = KindNamed(json["type"].Text());
    if (!kind) return Named(json["type"].Text(), space);
    AvroType& type = types_.emplace_back(AvroType{.kind = *kind, .is_empty = kind == Kind::kNull});
    type.logical = json["logicalType"].TextOr("");
    if (type.logical == "decimal") {
      type.scale = static_cast<int>(std::clamp<int64_t>(json["scale"].IntegerOr(0), 0, 39));
    }
    if (kind == Kind::kArray || kind == Kind::kMap) {
      type.parts = {Read(json[kind == Kind::kArray ? "items" : "values"], space)};
    } else if (kind >= Kind::kFixed) {
      const std::string name = FullName(json["name"].Text(), json["namespace"].TextOr(space));
      named_[name] = &type;
      const size_t dot = name.rfind('.');
      DefineNamed(json, dot == std::string::npos ? "" : name.substr(0, dot), type);
    }
    return &type;
  }

  void DefineNamed(const Json& json, const std::string& space, AvroType& type) {
    if (type.kind == Kind::kFixed) type.size = json["size"].Integer();
    for (const Json& symbol : json["symbols"].Items()) type.symbols.emplace_back(symbol.Text());
    if (type.kind == Kind::kRecord) {
      for (const Json& field : json["fields"].Items()) {
        AvroType::Field read{.name = std::string(field["name"].Text()),
                             .type = Read(field["type"], space),
                             .has_aliases = !field["aliases"].Items().empty()};
        if (field["field-id"]) read.id = static_cast<int32_t>(field["field-id"].Integer());
        if (field["default"]) read.default_value = field["default"].Spelling();
        type.fields.push_back(std::move(read));
      }
    }
    type.is_empty = type.kind != Kind::kEnum && type.size == 0 &&
                    std::ranges::all_of(type.fields, [](auto& one) { return one.type->is_empty; });
  }

  std::list<AvroType>& types_;
  std::map<std::string, const AvroType*> named_;
};

const AvroType& AvroType::WithoutNull() const {
  const auto is_value = [](const AvroType* branch) { return branch->kind != Kind::kNull; };
  if (kind != Kind::kUnion || std::ranges::count_if(parts, is_value) != 1) return *this;
  return **std::ranges::find_if(parts, is_value);
}

AvroSchema::AvroSchema(std::string_view json) {
  JsonReader reader;
  Parser(types_).Read(reader.Parse(json), "");
  if (root().kind != AvroType::Kind::kRecord || root().is_empty) {
    throw Error(ErrorCode::kInvalidInput, "its Avro schema is not that of a record with values");
  }
}

}  // namespace statstore::analyze
