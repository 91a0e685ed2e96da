#include "stats/partition_name.h"

#include <charconv>

#include "common/text.h"

namespace statstore {
namespace {

std::string EscapePathName(std::string_view text) {
  constexpr std::string_view kSpecial = "\"#%'*/:=?[\\]^{\x7f";
  std::string escaped;
  for (const char c : text) {
    const auto byte = static_cast<unsigned char>(c);
    if (byte < 0x20 || kSpecial.find(c) != std::string_view::npos) {
      escaped += fmt::format("%{:02X}", byte);
    } else {
      escaped += c;
    }
  }
  return escaped;
}

}  // namespace

std::string UnescapePathName(std::string_view text) {
  std::string plain;
  for (size_t i = 0; i < text.size(); ++i) {
    unsigned char byte = 0;
    if (text[i] == '%' && i + 2 < text.size() &&
        std::from_chars(&text[i + 1], &text[i + 2] + 1, byte, 16).ptr == &text[i + 2] + 1) {
      plain += static_cast<char>(byte);
      i += 2;
    } else {
      plain += text[i];
    }
  }
  return plain;
}

std::string JoinPartitionName(const std::vector<std::string_view>& keys,
                              const std::vector<std::string>& values) {
  if (keys.empty() || keys.size() != values.size()) {
    throw Error(ErrorCode::kFailed,
                "Invalid partition key & values: the table has {} partition keys, and {} values "
                "were given",
                keys.size(), values.size());
  }
  std::string name;
  for (size_t i = 0; i < keys.size(); ++i) {
    if (i > 0) name += '/';
    name += EscapePathName(keys[i]) + '=';
    name += values[i].empty() ? std::string(kDefaultPartition) : EscapePathName(values[i]);
  }
  return name;
}

std::optional<std::pair<std::string, std::string>> ParsePartitionTerm(std::string_view directory) {
  const size_t mark = directory.find('=');
  if (mark == 0 || mark == std::string_view::npos) return std::nullopt;
  return std::pair(UnescapePathName(directory.substr(0, mark)),
                   UnescapePathName(directory.substr(mark + 1)));
}

std::vector<std::pair<std::string, std::string>> ParsePartitionName(std::string_view name) {
  std::vector<std::pair<std::string, std::string>> pairs;
  if (name.empty()) return pairs;
  for (const std::string_view segment : Split(name, '/')) {
    auto term = ParsePartitionTerm(segment);
    if (!term) throw Error(ErrorCode::kFailed, "Partition name is invalid. {}", name);
    pairs.push_back(std::move(*term));
  }
  return pairs;
}

std::vector<std::string> PartitionValuesOf(std::string_view name) {
  std::vector<std::string> values;
  for (auto& [key, value] : ParsePartitionName(name)) values.push_back(std::move(value));
  return values;
}

std::optional<Cell> PartitionCell(std::string_view value, const ColumnType& type) {
  if (value == kDefaultPartition) return std::nullopt;
  if (type.kind != ValueKind::kDecimal) return ParseCell(value, type);
  const auto number = Decimal::Parse(value);
  const auto digits = number ? number->RoundedTo(type.precision, type.scale) : std::nullopt;
  if (!digits) return std::nullopt;
  return type.is_wide_decimal() ? Cell(EncodeWideDecimal(*digits)) : static_cast<int64_t>(*digits);
}

bool IsUnderstoodPartitionValue(std::string_view value, const ColumnType& type) {
  if (value == kDefaultPartition) return true;
  switch (type.kind) {
    case ValueKind::kInteger:
      return ParseNumber<int64_t>(value).has_value();
    case ValueKind::kDecimal:
    case ValueKind::kFloating:
      return Decimal::Parse(value).has_value();
    case ValueKind::kString:
      return std::ssize(value) <= type.max_length.value_or(INT64_MAX);
    case ValueKind::kBinary:
      return false;
    case ValueKind::kTimestamp: {
      // Engines differ on a time without seconds.
      const auto cell = ParseCell(value, type);
      return cell && (value == FormatCell(*cell, type) || value == FormatCell(*cell, type) + ".0");
    }
    default:
      return ParseCell(value, type).has_value();
  }
}

std::string NormalizePartitionName(std::string_view name) {
  std::string normal;
  for (const std::string_view segment : Split(name, '/')) {
    const size_t mark = std::min(segment.find('='), segment.size());
    normal += EscapePathName(Lower(UnescapePathName(segment.substr(0, mark))));
    normal.append(segment.substr(mark)).append("/");
  }
  normal.pop_back();
  return normal;
}

}  // namespace statstore
