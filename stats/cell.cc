#include "stats/cell.h"

#include <fmt/format.h>

#include "common/bytes.h"
#include "common/calendar.h"
#include "common/text.h"

namespace statstore {
namespace {

constexpr unsigned __int128 kWideSignBit = static_cast<unsigned __int128>(1) << 127;
constexpr int kWidestPrecision = 38;

// The numbers in "decimal(10,2)".
std::vector<int> TypeArguments(std::string_view type) {
  const size_t open = type.find('(');
  if (open == std::string_view::npos) return {};
  std::vector<int> arguments;
  for (const auto text : Split(type.substr(open + 1, type.find(')') - open - 1), ',')) {
    arguments.push_back(ParseNumber<int>(Trim(text)).value_or(-1));
  }
  return arguments;
}

std::optional<Decimal> CellToDecimal(const Cell& cell, const ColumnType& type) {
  const auto* narrow = std::get_if<int64_t>(&cell);
  return Decimal::Make(narrow != nullptr ? *narrow : DecodeWideDecimal(std::get<std::string>(cell)),
                       type.scale);
}

std::string FormatMicros(int64_t micros) {
  const int64_t fraction = (micros % kMicrosPerSecond + kMicrosPerSecond) % kMicrosPerSecond;
  std::string text = FormatTimestamp(FloorDivide(micros, kMicrosPerSecond));
  if (fraction == 0) return text;
  text += fmt::format(".{:06}", fraction);
  return text.erase(text.find_last_not_of('0') + 1);
}

}  // namespace

std::optional<ColumnType> ColumnType::Parse(std::string_view type) {
  const auto kind = KindOfType(type);
  if (!kind) return std::nullopt;
  const std::string base = Lower(Trim(type.substr(0, type.find('('))));
  const std::vector<int> arguments = TypeArguments(type);
  ColumnType parsed{.kind = *kind, .padded = base == "char"};
  if (base == "tinyint") parsed.bits = 8;
  if (base == "smallint") parsed.bits = 16;
  if (base == "int" || base == "integer" || base == "float") parsed.bits = 32;
  if (kind == ValueKind::kString && !arguments.empty()) {
    if (arguments[0] < 0) return std::nullopt;
    parsed.max_length = arguments[0];
  }
  if (kind == ValueKind::kDecimal) {
    parsed.precision = arguments.empty() ? 10 : arguments[0];
    parsed.scale = arguments.size() > 1 ? arguments[1] : 0;
    if (parsed.scale < 0 || parsed.scale > parsed.precision ||
        parsed.precision > kWidestPrecision) {
      return std::nullopt;
    }
  }
  return parsed;
}

std::string EncodeWideDecimal(__int128 digits) {
  std::string cell;
  AppendBig(cell, static_cast<unsigned __int128>(digits) ^ kWideSignBit);
  return cell;
}

__int128 DecodeWideDecimal(std::string_view cell) {
  return static_cast<__int128>(ByteReader(cell).Big<unsigned __int128>() ^ kWideSignBit);
}

std::optional<Bound> CellToBound(const Cell& cell, const ColumnType& type) {
  if (!IsOrdered(type.kind)) return std::nullopt;
  if (type.kind == ValueKind::kDecimal) return CellToDecimal(cell, type);
  const int64_t number = std::get<int64_t>(cell);
  if (type.kind == ValueKind::kTimestamp) return FloorDivide(number, kMicrosPerSecond);
  if (type.kind != ValueKind::kFloating) return number;
  return number == kNanCell ? std::nullopt : std::optional<Bound>(DecodeDouble(number));
}

std::string FormatCell(const Cell& cell, const ColumnType& type) {
  switch (type.kind) {
    case ValueKind::kBoolean:
      return std::get<int64_t>(cell) != 0 ? "true" : "false";
    case ValueKind::kString:
      return std::get<std::string>(cell);
    case ValueKind::kBinary: {
      std::string hexadecimal;
      for (const char byte : std::get<std::string>(cell)) {
        hexadecimal += fmt::format("{:02x}", static_cast<uint8_t>(byte));
      }
      return hexadecimal;
    }
    case ValueKind::kTimestamp:
      return FormatMicros(std::get<int64_t>(cell));
    case ValueKind::kFloating: {
      const double value = DecodeDouble(std::get<int64_t>(cell));
      if (std::isnan(value)) return "NaN";
      return type.bits == 32 ? fmt::format("{}", static_cast<float>(value))
                             : fmt::format("{}", value);
    }
    default: {
      const auto bound = CellToBound(cell, type);
      return bound ? FormatBound(*bound, type.kind) : "?";
    }
  }
}

std::optional<Cell> ParseCell(std::string_view text, const ColumnType& type) {
  switch (type.kind) {
    case ValueKind::kBoolean:
      if (!EqualsIgnoreCase(text, "true") && !EqualsIgnoreCase(text, "false")) return std::nullopt;
      return int64_t{EqualsIgnoreCase(text, "true") ? 1 : 0};
    case ValueKind::kInteger: {
      const auto value = ParseNumber<int64_t>(text.starts_with('+') ? text.substr(1) : text);
      const int64_t sign_bits = value.value_or(0) >> (type.bits - 1);
      return sign_bits == 0 || sign_bits == -1 ? value : std::nullopt;
    }
    case ValueKind::kFloating: {
      const auto value = ParseNumber<double>(text);
      if (!value) return std::nullopt;
      return EncodeDouble(type.bits == 32 ? static_cast<float>(*value) : *value);
    }
    case ValueKind::kDecimal: {
      const auto value = Decimal::Parse(text);
      const auto digits = value ? value->DigitsAt(type.scale) : std::nullopt;
      if (digits && type.is_wide_decimal()) return EncodeWideDecimal(*digits);
      if (!digits || *digits != static_cast<int64_t>(*digits)) return std::nullopt;
      return static_cast<int64_t>(*digits);
    }
    case ValueKind::kDate:
      return ParseDate(text);
    case ValueKind::kTimestamp:
      return ParseTimestampMicros(text);
    default:
      return std::string(type.padded ? text.substr(0, text.find_last_not_of(' ') + 1) : text);
  }
}

double DecimalToDouble(__int128 digits, int scale) {
  static constexpr auto kPowers = [] {
    std::array<double, 23> powers{1};
    for (size_t i = 1; i < powers.size(); ++i) powers[i] = powers[i - 1] * 10;
    return powers;
  }();
  // The quotient of two exact doubles is rounded correctly.
  constexpr int64_t kLargestExact = int64_t{1} << 53;
  if (digits > -kLargestExact && digits < kLargestExact && scale < std::ssize(kPowers)) {
    return static_cast<double>(static_cast<int64_t>(digits)) / kPowers[scale];
  }
  return Decimal::Make(digits, scale).value_or(Decimal()).ToDouble();
}

double CellToDouble(const Cell& cell, const ColumnType& type) {
  if (const auto* wide = std::get_if<std::string>(&cell)) {
    return DecimalToDouble(DecodeWideDecimal(*wide), type.scale);
  }
  const int64_t number = std::get<int64_t>(cell);
  if (type.kind == ValueKind::kFloating) return DecodeDouble(number);
  if (type.kind == ValueKind::kDecimal) return DecimalToDouble(number, type.scale);
  return static_cast<double>(number) / (type.kind == ValueKind::kTimestamp ? kMicrosPerSecond : 1);
}

}  // namespace statstore
