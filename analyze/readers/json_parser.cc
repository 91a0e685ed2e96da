#include <simdjson.h>

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "analyze/readers/row_parser.h"
#include "analyze/readers/text_values.h"
#include "common/base64.h"
#include "common/error.h"
#include "common/text.h"

namespace statstore::analyze {
namespace {

namespace ondemand = simdjson::ondemand;

struct JsonToken {
  enum class Kind { kAbsent, kNull, kString, kLiteral, kNested };

  Kind kind = Kind::kAbsent;
  // A string's characters, or else the value as it is written.
  std::string_view text;
};

// Spark reads NaN and Infinity without quotes too.
bool IsJsonLiteral(std::string_view text) {
  if (text == "true" || text == "false") return true;
  const std::string_view digits = text.substr(text.starts_with('-') ? 1 : 0);
  const bool leading_zero =
      digits.size() > 1 && digits[0] == '0' && digits[1] >= '0' && digits[1] <= '9';
  return !leading_zero && FloatingFromText(text, 64).has_value();
}

simdjson::error_code ReadToken(ondemand::value value, JsonToken& token) {
  const std::string_view raw = TrimControls(value.raw_json_token());
  if (raw.starts_with('"')) {
    token.kind = JsonToken::Kind::kString;
    return value.get_string().get(token.text);
  }
  if (raw.starts_with('{') || raw.starts_with('[')) {
    token.kind = JsonToken::Kind::kNested;
    return simdjson::to_json_string(value).get(token.text);
  }
  token = {raw == "null" ? JsonToken::Kind::kNull : JsonToken::Kind::kLiteral, raw};
  return raw == "null" || IsJsonLiteral(raw) ? simdjson::SUCCESS : simdjson::TAPE_ERROR;
}

class JsonParser : public RowParser {
 public:
  explicit JsonParser(const SplitRead& read)
      : options_(read.layout.text), is_spark_(read.layout.is_spark_source()), doubt_(read.doubt) {
    for (const ScanColumn& column : read.columns) {
      std::string key = KeyOf(read.layout.fields.at(column.field).name);
      for (const Member& member : column.below) {
        structs_.insert(key);
        key += '\0' + KeyOf(member.name);
      }
      column_slots_.push_back(slots_.try_emplace(key, slots_.size()).first->second);
    }
    tokens_.resize(slots_.size());
  }

  void Parse(std::string_view line, std::span<ColumnBuilder> builders) override {
    std::ranges::fill(tokens_, JsonToken{});
    line = TrimControls(line);
    const auto error = line.empty() ? simdjson::EMPTY : ReadObject(line);
    if (error != simdjson::SUCCESS) {
      if (!line.empty()) CheckMalformedIsNull(line, error);
      doubt_.Add(Doubt::OfAnyEngine("a line is not a JSON object"));
      std::ranges::fill(tokens_, JsonToken{});
    }
    for (size_t i = 0; i < builders.size(); ++i) Append(tokens_[column_slots_[i]], builders[i]);
  }

 private:
  std::string KeyOf(const std::string& name) const {
    const std::string lower = Lower(name);
    return is_spark_ ? name : std::string(FindParameter(options_.json_keys, lower).value_or(lower));
  }

  simdjson::error_code ReadObject(std::string_view line) {
    padded_.assign(line).append(simdjson::SIMDJSON_PADDING, ' ');
    ondemand::document document;
    ondemand::object object;
    if (auto error = parser_.iterate(padded_.data(), line.size(), padded_.size()).get(document)) {
      return error;
    }
    if (auto error = document.get_object().get(object)) return error;
    if (!line.ends_with('}')) return simdjson::INCOMPLETE_ARRAY_OR_OBJECT;
    key_.clear();
    return ReadMembers(object);
  }

  // `key_` holds the keys of the structs that the object is in.
  simdjson::error_code ReadMembers(ondemand::object& object) {
    const size_t outer = key_.size();
    for (auto field : object) {
      std::string_view key;
      ondemand::value value;
      JsonToken token;
      if (auto error = field.unescaped_key().get(key)) return error;
      if (auto error = field.value().get(value)) return error;
      key_.resize(outer);
      for (const char c : key)
        key_ += !is_spark_ && c >= 'A' && c <= 'Z' ? static_cast<char>(c | 0x20) : c;
      const bool is_struct = !structs_.empty() && structs_.contains(key_);
      if (ondemand::object members; is_struct && value.raw_json_token().starts_with('{')) {
        if (auto error = value.get_object().get(members)) return error;
        key_ += '\0';
        if (auto error = ReadMembers(members)) return error;
        continue;
      }
      if (auto error = ReadToken(value, token)) return error;
      if (is_struct && token.kind != JsonToken::Kind::kNull) {
        doubt_.Add(Doubt::OfAnyEngine("a struct is not written as a JSON object"));
      }
      if (const auto slot = slots_.find(key_); slot != slots_.end()) tokens_[slot->second] = token;
    }
    return simdjson::SUCCESS;
  }

  // A line that the table's own, more lenient, reader may take values from is never made NULL.
  void CheckMalformedIsNull(std::string_view line, simdjson::error_code error) const {
    const bool has_object = line.starts_with('{');
    const bool may_have_values =
        line.starts_with('[') || error == simdjson::UTF8_ERROR ||
        (has_object && line.ends_with('}') &&
         (options_.dialect == TextOptions::Dialect::kOpenX || error == simdjson::STRING_ERROR ||
          line.find('\'') != std::string_view::npos)) ||
        (has_object && error == simdjson::INCOMPLETE_ARRAY_OR_OBJECT &&
         std::ranges::count(line, '{') <= std::ranges::count(line, '}'));
    if (options_.malformed_is_null && !may_have_values) return;
    throw Error(ErrorCode::kInvalidInput, "expected one JSON object on each line: {}",
                simdjson::error_message(error));
  }

  // Whether the value is written as the table's engine writes one of this kind.
  bool IsUsualToken(const JsonToken& token, ValueKind kind) const {
    const bool quoted = token.kind == JsonToken::Kind::kString;
    if (kind == ValueKind::kBoolean) return !quoted && BooleanFromText(token.text);
    if (kind == ValueKind::kInteger) return !quoted && IntegerFromText(token.text);
    if (kind != ValueKind::kFloating && kind != ValueKind::kDecimal) return quoted;
    if (token.kind == JsonToken::Kind::kLiteral) return std::isdigit(token.text.back()) != 0;
    return is_spark_ && kind == ValueKind::kFloating &&
           (token.text == "NaN" || token.text == "Infinity" || token.text == "-Infinity");
  }

  void Append(const JsonToken& token, ColumnBuilder& builder) {
    const ValueKind kind = builder.type().kind;
    if (token.kind == JsonToken::Kind::kAbsent) return builder.AppendMissing();
    if (token.kind == JsonToken::Kind::kNull) return builder.AppendNull();
    if (!IsUsualToken(token, kind)) builder.RaiseDoubt(kUnusualValue);
    if (token.kind == JsonToken::Kind::kNested) {
      size_t length = 0;
      scratch_.resize(token.text.size() + simdjson::SIMDJSON_PADDING);
      if (kind != ValueKind::kString ||
          simdjson::minify(token.text.data(), token.text.size(), scratch_.data(), length)) {
        return builder.AppendNull();
      }
      return builder.AppendText({scratch_.data(), length});
    }
    const bool quoted = token.kind == JsonToken::Kind::kString;
    if (kind == ValueKind::kBinary) {
      const bool decoded = quoted && DecodeBase64(token.text, scratch_);
      return decoded ? builder.AppendText(scratch_) : builder.AppendMisfit();
    }
    if (is_spark_) return AppendAsSpark(token.text, quoted, builder);
    if (kind == ValueKind::kTimestamp && options_.dialect == TextOptions::Dialect::kOpenX) {
      return AppendOpenXTimestamp(token.text, builder);
    }
    builder.AppendText(token.text);
  }

  // Spark does not look for a number or a boolean inside a string.
  static void AppendAsSpark(std::string_view text, bool quoted, ColumnBuilder& builder) {
    switch (builder.type().kind) {
      case ValueKind::kBoolean:
      case ValueKind::kInteger:
        if (quoted) return builder.AppendNull();
        break;
      case ValueKind::kFloating:
        if (text == "+INF" || text == "-INF") text = text[0] == '+' ? "Infinity" : "-Infinity";
        if (quoted && text != "NaN" && !text.ends_with("Infinity")) return builder.AppendNull();
        break;
      case ValueKind::kDate:
        if (!quoted) return builder.AppendNull();
        break;
      case ValueKind::kTimestamp:
        if (quoted) break;
        return AppendEpochTime(IntegerFromText(text) ? text : "", 6, builder);
      default:
        break;
    }
    AppendSparkText(text, builder);
  }

  // A number is seconds since 1970, or milliseconds if it is whole and has 13 digits or more.
  static void AppendOpenXTimestamp(std::string_view text, ColumnBuilder& builder) {
    if (text.find(':') != std::string_view::npos) return AppendSparkText(text, builder);
    AppendEpochTime(text, text.size() >= 13 && IntegerFromText(text) ? 3 : 6, builder);
  }

  // `scale` is the power of ten that turns the number into microseconds.
  static void AppendEpochTime(std::string_view number, int scale, ColumnBuilder& builder) {
    const auto micros = DecimalFromText(number, scale);
    if (!micros || *micros != static_cast<int64_t>(*micros)) return builder.AppendNull();
    builder.AppendTimestamp(static_cast<int64_t>(*micros));
  }

  const TextOptions& options_;
  const bool is_spark_;
  Doubt& doubt_;
  // Each wanted key has a slot in tokens_. Spark matches its case, and the others take any.
  // That of a leaf has its structs' keys before it, each followed by a NUL.
  std::unordered_map<std::string, size_t> slots_;
  std::unordered_set<std::string> structs_;
  std::vector<size_t> column_slots_;
  std::vector<JsonToken> tokens_;
  ondemand::parser parser_;
  std::string padded_;
  std::string key_;
  std::string scratch_;
};

}  // namespace

std::unique_ptr<RowParser> MakeJsonParser(const SplitRead& read) {
  return std::make_unique<JsonParser>(read);
}

}  // namespace statstore::analyze
