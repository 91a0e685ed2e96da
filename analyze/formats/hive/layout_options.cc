#include "analyze/formats/hive/layout_options.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>
#include <set>

#include "analyze/formats/hive/avro_options.h"
#include "analyze/formats/hive/definition_doubts.h"
#include "common/error.h"
#include "common/text.h"
#include "stats/spark_stats.h"

namespace statstore::analyze {
namespace {

// Hive's hive.file.max.footer.
constexpr int64_t kMaxFooterLines = 100;

[[noreturn]] void RefuseOption(std::string_view key, std::string_view value) {
  throw Error(ErrorCode::kUnsupported, "statstore cannot read files with the option {}='{}'", key,
              value);
}

// Refuses the option unless it is absent or has one of the values, in any case.
void AllowOnly(const Parameters& options, const std::string& key,
               const std::set<std::string>& values) {
  const auto value = FindParameter(options, key);
  if (value && !values.contains(Lower(*value))) RefuseOption(key, *value);
}

bool HasColumnOfKind(const Layout& layout, ValueKind kind) {
  return std::ranges::any_of(layout.fields, [&](const wire::FieldSchema& field) {
    return KindOfType(field.type) == kind;
  });
}

// Empty for UTF-8. Lines are found before they are decoded, which wide encodings do not allow.
std::string EncodingOption(const Parameters& options, const std::string& key) {
  std::string name = Lower(FindParameter(options, key).value_or(""));
  if (name == "utf-8" || name == "utf8") return "";
  if (name.starts_with("utf") || name.starts_with("ucs") || name.starts_with("unicode")) {
    RefuseOption(key, name);
  }
  return name;
}

int64_t LineCountOption(const Parameters& options, const std::string& key, int64_t max) {
  const std::string_view text = FindParameter(options, key).value_or("0");
  const auto count = ParseNumber<int64_t>(text);
  if (!count || *count < 0 || *count > max) RefuseOption(key, text);
  return *count;
}

// An empty value turns the character off.
std::optional<char> CharacterOption(const Parameters& options, const std::string& key,
                                    std::optional<char> fallback) {
  const auto text = FindParameter(options, key);
  if (!text) return fallback;
  if (text->size() > 1) RefuseOption(key, *text);
  if (text->empty() || text->front() == '\0') return std::nullopt;
  return text->front();
}

// Hive takes a number as the byte's value, and otherwise the low byte of the first character.
char HiveByte(std::string_view text, char fallback) {
  if (text.empty()) return fallback;
  if (const auto number = ParseNumber<int8_t>(text)) return static_cast<char>(*number);
  const size_t length = std::countl_one(static_cast<uint8_t>(text[0]));
  if (length < 2 || length > text.size()) return text[0];
  return static_cast<char>(text[length - 2] << 6 | (text[length - 1] & 0x3F));
}

void SetLazySimpleOptions(const Parameters& options, TextOptions& text) {
  const auto format = FindParameter(options, "serialization.format").value_or("");
  text.delimiter = HiveByte(FindParameter(options, "field.delim").value_or(format), '\1');
  if (const auto escape = FindParameter(options, "escape.delim")) {
    text.escape = HiveByte(*escape, '\\');
  }
  text.null_text = FindParameter(options, "serialization.null.format").value_or("\\N");
  text.last_column_takes_rest = ParameterIsTrue(options, "serialization.last.column.takes.rest");
  AllowOnly(options, "hive.serialization.decode.binary.as.base64", {"true"});
}

void SetOpenCsvOptions(const Parameters& options, TextOptions& text) {
  const auto first = [&](const std::string& key, std::string_view fallback) {
    const std::string_view value = FindParameter(options, key).value_or(fallback);
    if (value.empty() || (value[0] & 0x80) != 0) RefuseOption(key, value);
    return value[0];
  };
  text.delimiter = first("separatorChar", ",");
  text.quote = first("quoteChar", "\"");
  // The SerDe takes a double quote to mean the parser's default.
  const char escape = first("escapeChar", "\"");
  text.escape = escape == '"' ? '\\' : escape;
}

void SetOpenXOptions(const Parameters& options, TextOptions& text) {
  constexpr std::string_view kMapping = "mapping.";
  text.dialect = TextOptions::Dialect::kOpenX;
  text.malformed_is_null = ParameterIsTrue(options, "ignore.malformed.json");
  AllowOnly(options, "dots.in.keys", {"false"});
  AllowOnly(options, "case.insensitive", {"true"});
  for (const auto& [key, value] : options) {
    if (key.starts_with(kMapping)) {
      text.json_keys[Lower(key.substr(kMapping.size()))] = Lower(value);
    }
  }
}

void SetHiveLineOptions(const std::string& serde, const Parameters& options, Layout& layout) {
  TextOptions& text = layout.text;
  if (serde == "org.apache.hadoop.hive.serde2.lazy.LazySimpleSerDe") {
    layout.format = Layout::Format::kText;
    SetLazySimpleOptions(options, text);
  } else if (serde == "org.apache.hadoop.hive.serde2.OpenCSVSerde") {
    layout.format = Layout::Format::kCsv;
    SetOpenCsvOptions(options, text);
  } else if (serde == "org.apache.hadoop.hive.serde2.JsonSerDe" ||
             serde == "org.apache.hive.hcatalog.data.JsonSerDe") {
    layout.format = Layout::Format::kJson;
    AllowOnly(options, "json.binary.format", {"base64"});
  } else if (serde == "org.openx.data.jsonserde.JsonSerDe") {
    layout.format = Layout::Format::kJson;
    SetOpenXOptions(options, text);
  } else {
    throw Error(ErrorCode::kUnsupported, "statstore cannot read files of the SerDe '{}'", serde);
  }
  text.encoding = EncodingOption(options, "serialization.encoding");
  text.header_lines = LineCountOption(options, "skip.header.line.count", INT32_MAX);
  text.footer_lines = LineCountOption(options, "skip.footer.line.count", kMaxFooterLines);
  AllowOnly(options, "line.delim", {"\n", "10", "\r\n"});
  AllowOnly(options, "textinputformat.record.delimiter", {});
  if (HasColumnOfKind(layout, ValueKind::kTimestamp)) AllowOnly(options, "timestamp.formats", {""});
}

void SetHiveFormat(const wire::Table& table, const wire::StorageDescriptor& descriptor,
                   Layout& layout) {
  // As in Hive, the table's properties override the SerDe's. `insert` keeps the first of a key.
  Parameters options = table.parameters;
  for (const auto* source : {&descriptor, &table.sd}) {
    options.insert(source->serdeInfo.parameters.begin(), source->serdeInfo.parameters.end());
  }
  const std::string& serde = descriptor.serdeInfo.serializationLib;
  const std::string& input = descriptor.inputFormat;
  if (serde.ends_with(".ParquetHiveSerDe") && input.ends_with("ParquetInputFormat")) {
    layout.format = Layout::Format::kParquet;
    layout.by_position = ParameterIsTrue(options, "parquet.column.index.access");
  } else if (serde.ends_with(".OrcSerde") && input.ends_with(".OrcInputFormat")) {
    layout.format = Layout::Format::kOrc;
    layout.by_position = ParameterIsTrue(options, "orc.force.positional.evolution");
  } else if (serde.ends_with(".AvroSerDe") && input.ends_with(".AvroContainerInputFormat")) {
    SetAvroOptions(options, layout);
  } else if (input == "org.apache.hadoop.mapred.TextInputFormat") {
    SetHiveLineOptions(serde, options, layout);
  } else {
    throw Error(ErrorCode::kUnsupported,
                "statstore cannot read files of the input format '{}' with the SerDe '{}'", input,
                serde);
  }
}

// Spark lets a delimiter be spelled with Java's escapes.
std::string SparkDelimiter(const Parameters& options) {
  const std::string_view text =
      FindParameter(options, "sep").value_or(FindParameter(options, "delimiter").value_or(","));
  if (text == "\\t") return "\t";
  if (text == "\\\\") return "\\";
  if (text.empty() || text.find('\\') != std::string_view::npos) RefuseOption("sep", text);
  return std::string(text);
}

void SetSparkCsvOptions(const Parameters& options, TextOptions& text) {
  text.delimiter = SparkDelimiter(options);
  text.quote = CharacterOption(options, "quote", '"');
  text.escape = CharacterOption(options, "escape", '\\');
  text.comment = CharacterOption(options, "comment", std::nullopt);
  text.null_text = FindParameter(options, "nullvalue").value_or("");
  text.header_lines = ParameterIsTrue(options, "header") ? 1 : 0;
  text.multi_line = ParameterIsTrue(options, "multiline");
  text.trim_leading = ParameterIsTrue(options, "ignoreleadingwhitespace");
  text.trim_trailing = ParameterIsTrue(options, "ignoretrailingwhitespace");
  AllowOnly(options, "emptyvalue", {""});
  AllowOnly(options, "nanvalue", {"nan"});
  AllowOnly(options, "positiveinf", {"inf"});
  AllowOnly(options, "negativeinf", {"-inf"});
  AllowOnly(options, "chartoescapequoteescaping", {});
  AllowOnly(options, "unescapedquotehandling", {"stop_at_delimiter"});
}

void SetSparkJsonOptions(const Parameters& options, TextOptions& text) {
  text.malformed_is_null = Lower(FindParameter(options, "mode").value_or("")) != "failfast";
  for (const char* key :
       {"multiline", "allowcomments", "allowunquotedfieldnames", "allownumericleadingzeros",
        "allowbackslashescapinganycharacter", "allowunquotedcontrolchars"}) {
    AllowOnly(options, key, {"false"});
  }
  AllowOnly(options, "allownonnumericnumbers", {"true"});
}

void SetSparkValueOptions(const Parameters& options, Layout& layout) {
  layout.text.encoding =
      EncodingOption(options, options.contains("encoding") ? "encoding" : "charset");
  AllowOnly(options, "mode", {"permissive", "failfast"});
  AllowOnly(options, "locale", {"en-us"});
  // In a pattern, case matters: mm is the minute.
  if (const auto pattern = FindParameter(options, "dateformat");
      pattern && pattern != "yyyy-MM-dd" && HasColumnOfKind(layout, ValueKind::kDate)) {
    RefuseOption("dateformat", *pattern);
  }
  if (HasColumnOfKind(layout, ValueKind::kTimestamp)) {
    AllowOnly(options, "timestampformat", {});
    AllowOnly(options, "timestampntzformat", {});
    AllowOnly(options, "timezone", {"utc", "gmt", "z"});
  }
  const std::string corrupt =
      Lower(FindParameter(options, "columnnameofcorruptrecord").value_or("_corrupt_record"));
  for (const wire::FieldSchema& field : layout.fields) {
    if (Lower(field.name) == corrupt) RefuseOption("columnNameOfCorruptRecord", corrupt);
  }
}

void SetSparkFormat(const std::string& provider, const wire::Table& table, Layout& layout) {
  Parameters options;
  for (const auto& [key, value] : table.sd.serdeInfo.parameters) options[Lower(key)] = value;
  for (const char* key : {"pathglobfilter", "modifiedbefore", "modifiedafter", "linesep"}) {
    AllowOnly(options, key, {});
  }
  const auto is = [&](std::string_view name) {
    return provider == name || (provider.starts_with("org.apache.spark.sql.") &&
                                (provider.ends_with(fmt::format(".{}", name)) ||
                                 provider.ends_with(fmt::format(".{}fileformat", name))));
  };
  layout.text.dialect = TextOptions::Dialect::kSpark;
  layout.reads_subdirectories = ParameterIsTrue(options, "recursivefilelookup");
  if (is("parquet")) {
    layout.format = Layout::Format::kParquet;
  } else if (is("orc")) {
    layout.format = Layout::Format::kOrc;
  } else if (is("avro")) {
    layout.format = Layout::Format::kAvro;
  } else if (is("csv")) {
    layout.format = Layout::Format::kCsv;
    layout.text.is_hive_text_too = table.sd.inputFormat.ends_with(".TextInputFormat");
    SetSparkCsvOptions(options, layout.text);
    SetSparkValueOptions(options, layout);
  } else if (is("json")) {
    layout.format = Layout::Format::kJson;
    SetSparkJsonOptions(options, layout.text);
    SetSparkValueOptions(options, layout);
  } else if (is("text")) {
    layout.format = Layout::Format::kText;
    layout.text.last_column_takes_rest = true;
    AllowOnly(options, "wholetext", {"false"});
  } else {
    throw Error(ErrorCode::kUnsupported, "statstore cannot read Spark's data source '{}'",
                provider);
  }
}

// Spark describes most of its tables so that Hive can read them, and either side can be altered.
Doubt DoubtOfHivesReading(const wire::Table& table, const wire::StorageDescriptor& descriptor,
                          const Layout& spark) {
  if (descriptor.inputFormat.ends_with(".SequenceFileInputFormat")) return {};
  Layout hive{.fields = spark.fields};
  bool is_alike = false;
  try {
    SetHiveFormat(table, descriptor, hive);
    const TextOptions& text = hive.text;
    is_alike =
        spark.text.is_hive_text_too
            ? hive.format == Layout::Format::kText && text.delimiter == spark.text.delimiter &&
                  text.header_lines == spark.text.header_lines && text.footer_lines == 0 &&
                  text.null_text == spark.text.null_text && text.encoding == spark.text.encoding &&
                  !text.escape && !text.last_column_takes_rest
            : hive.format == spark.format && !hive.by_position;
  } catch (const Error& error) {
    return Doubt::OfAnyEngine(fmt::format("for Hive's reading of it, {}", error.what()));
  }
  return is_alike ? Doubt() : Doubt::OfAnyEngine("it has other options for Hive than for Spark");
}

// Spark records a default as the SQL of a constant. Nothing unless that is a plain one.
std::optional<std::string> TextOfDefault(const std::string& sql) {
  static const RE2 kQuoted(R"((?:DATE |TIMESTAMP(?:_NTZ)? |CAST\()?'([^'\\]*)'(?: AS \w+\))?)");
  static const RE2 kBare(R"((true|false|-?[\d.]+(?:E-?\d+)?)(?:BD|[YSLFD])?)");
  std::string text;
  if (RE2::FullMatch(sql, kQuoted, &text) || RE2::FullMatch(sql, kBare, &text)) return text;
  return std::nullopt;
}

void SetDefaults(const wire::Table& table, Layout& layout) {
  static const RE2 kNull(R"((?i)NULL|CAST\(NULL AS .*\))");
  for (const SparkField& declared : ReadSparkSchema(table.parameters)) {
    const auto sql = declared.metadata.find("EXISTS_DEFAULT");
    if (sql == declared.metadata.end() || RE2::FullMatch(sql->second, kNull)) continue;
    const auto field = std::ranges::find(layout.fields, declared.name, &wire::FieldSchema::name);
    if (field == layout.fields.end()) continue;
    layout.defaults[field - layout.fields.begin()] = TextOfDefault(sql->second);
  }
}

}  // namespace

void CheckReadable(const wire::Table& table) {
  const auto parameter = [&](const std::string& key) {
    return FindParameter(table.parameters, key).value_or("");
  };
  const std::string name = table.dbName + "." + table.tableName;
  if (table.tableType.ends_with("_VIEW")) {
    throw Error(ErrorCode::kUnsupported, "{} is a view, which has no files", name);
  }
  const std::string marks =
      Lower(fmt::format("{} {} {} {}", parameter("table_type"), SparkProviderOf(table.parameters),
                        parameter("storage_handler"), table.sd.inputFormat));
  const auto refuse = [&](std::string_view kind) {
    throw Error(ErrorCode::kUnsupported,
                "{} is {} table, whose directory holds files that are no longer part of it", name,
                kind);
  };
  const auto marked = [&](std::string_view mark) { return marks.find(mark) != std::string::npos; };
  if (marked("iceberg")) refuse("another catalog's Iceberg");
  if (marked("delta")) refuse("another reader's Delta");
  if (marked("hudi") || marked("hoodie")) refuse("a Hudi");
  if (ParameterIsTrue(table.parameters, "transactional")) refuse("a Hive ACID");
  if (!parameter("storage_handler").empty()) {
    throw Error(ErrorCode::kUnsupported, "{} is read through the storage handler {}", name,
                parameter("storage_handler"));
  }
}

Layout LayoutOf(const wire::Table& table, const wire::StorageDescriptor& descriptor,
                const std::vector<wire::FieldSchema>& fields) {
  Layout layout{.fields = fields};
  const std::string provider = SparkProviderOf(table.parameters);
  if (provider.empty()) {
    SetHiveFormat(table, descriptor, layout);
    if (!descriptor.cols.empty()) layout.first_undeclared = descriptor.cols.size();
  } else {
    SetSparkFormat(provider, table, layout);
    layout.doubt = DoubtOfHivesReading(table, descriptor, layout);
  }
  SetDefaults(table, layout);
  layout.doubt.Add(DoubtOfDefinition(table, descriptor, layout));
  return layout;
}

}  // namespace statstore::analyze
