#include "analyze/readers/orc_footer.h"

#include <algorithm>
#include <array>

#include "common/error.h"

namespace statstore::analyze {
namespace {

// Field numbers from the ORC specification.
constexpr int kTailFooter = 2;
constexpr int kFooterTypes = 4;
constexpr int kFooterStatistics = 7;
constexpr int kFooterWriter = 9;
constexpr int kFooterCalendar = 11;
constexpr int kTypeKind = 1;
constexpr int kTypeSubtypes = 2;
constexpr int kStatisticsValues = 1;
constexpr int kStatisticsString = 4;
constexpr int kStatisticsBinary = 8;
constexpr int kStatisticsTimestamp = 9;
constexpr int kStringSum = 3;
constexpr int kBinarySum = 1;
constexpr int kTimestampMinimum = 1;
constexpr int kTimestampMaximum = 2;
constexpr int kTimestampMinimumUtc = 3;
constexpr int kTimestampMaximumUtc = 4;

constexpr uint64_t kJavaWriter = 0;
constexpr uint64_t kJulianGregorianCalendar = 1;

// By Type.Kind, from BOOLEAN to TIMESTAMP_INSTANT. 0 for strings and nested types.
constexpr std::array<int, 19> kOrcWidths{1, 1, 2, 4, 8,  4, 8, 0, 0, 12,
                                         0, 0, 0, 0, 16, 4, 0, 0, 12};

[[noreturn]] void RefuseFooter() {
  throw Error(ErrorCode::kInvalidInput, "the ORC footer is malformed");
}

uint64_t TakeVarint(std::string_view& bytes) {
  uint64_t value = 0;
  for (int shift = 0; shift < 64 && !bytes.empty(); shift += 7) {
    const auto byte = static_cast<uint8_t>(bytes[0]);
    bytes.remove_prefix(1);
    value |= uint64_t{byte & 0x7Fu} << shift;
    if (byte < 0x80) return value;
  }
  RefuseFooter();
}

// One Protocol Buffers message. The library itself is hidden inside Arrow.
class ProtoMessage {
 public:
  explicit ProtoMessage(std::string_view bytes) {
    enum WireType { kVarint = 0, kFixed64 = 1, kDelimited = 2 };
    while (!bytes.empty()) {
      const uint64_t tag = TakeVarint(bytes);
      Field& field = fields_.emplace_back(Field{.number = static_cast<int>(tag >> 3)});
      const uint64_t type = tag & 7;
      if (type == kVarint) {
        field.value = TakeVarint(bytes);
        continue;
      }
      const uint64_t fixed = type == kFixed64 ? 8 : 4;
      const uint64_t length = type == kDelimited ? TakeVarint(bytes) : fixed;
      if (length > bytes.size()) RefuseFooter();
      field.bytes = bytes.substr(0, length);
      bytes.remove_prefix(length);
    }
  }

  std::optional<uint64_t> Unsigned(int number) const {
    const auto field = std::ranges::find(fields_, number, &Field::number);
    return field == fields_.end() ? std::nullopt : std::optional(field->value);
  }

  std::optional<int64_t> Signed(int number) const {
    const auto zigzag = Unsigned(number);
    if (!zigzag) return std::nullopt;
    return static_cast<int64_t>(*zigzag >> 1 ^ -(*zigzag & 1));
  }

  std::vector<std::string_view> Repeated(int number) const {
    std::vector<std::string_view> all;
    for (const Field& field : fields_) {
      if (field.number == number) all.push_back(field.bytes);
    }
    return all;
  }

  // Empty if there is none.
  ProtoMessage Child(int number) const {
    const auto field = std::ranges::find(fields_, number, &Field::number);
    return ProtoMessage(field == fields_.end() ? "" : field->bytes);
  }

 private:
  struct Field {
    int number = 0;
    uint64_t value = 0;
    std::string_view bytes;
  };

  std::vector<Field> fields_;
};

}  // namespace

OrcFooter OrcFooter::Parse(std::string_view tail) {
  const ProtoMessage message = ProtoMessage(tail).Child(kTailFooter);
  const auto types = message.Repeated(kFooterTypes);
  auto statistics = message.Repeated(kFooterStatistics);
  if (types.empty()) RefuseFooter();
  statistics.resize(types.size());

  OrcFooter footer;
  const uint64_t calendar = message.Unsigned(kFooterCalendar).value_or(0);
  footer.julian = calendar == 0 ? message.Unsigned(kFooterWriter).value_or(0) == kJavaWriter
                                : calendar == kJulianGregorianCalendar;
  uint64_t raw_bytes = 0;
  for (size_t id = 0; id < types.size(); ++id) {
    const ProtoMessage column(statistics[id]);
    const uint64_t kind = ProtoMessage(types[id]).Unsigned(kTypeKind).value_or(0);
    const int width = kind < kOrcWidths.size() ? kOrcWidths[kind] : 0;
    raw_bytes += column.Unsigned(kStatisticsValues).value_or(0) * width +
                 column.Child(kStatisticsString).Signed(kStringSum).value_or(0) +
                 column.Child(kStatisticsBinary).Signed(kBinarySum).value_or(0);
  }
  footer.raw_bytes = std::max<int64_t>(static_cast<int64_t>(raw_bytes), 0);

  for (std::string_view packed : ProtoMessage(types[0]).Repeated(kTypeSubtypes)) {
    while (!packed.empty()) {
      const uint64_t id = TakeVarint(packed);
      if (id >= types.size()) RefuseFooter();
      const ProtoMessage times = ProtoMessage(statistics[id]).Child(kStatisticsTimestamp);
      const bool has_utc = times.Signed(kTimestampMinimumUtc).has_value();
      footer.columns.push_back({times.Signed(has_utc ? kTimestampMinimumUtc : kTimestampMinimum),
                                times.Signed(has_utc ? kTimestampMaximumUtc : kTimestampMaximum)});
    }
  }
  return footer;
}

}  // namespace statstore::analyze
