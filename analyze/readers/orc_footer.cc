#include "analyze/readers/orc_footer.h"

#include <algorithm>
#include <array>
#include <protozero/pbf_reader.hpp>

#include "common/error.h"

namespace statstore::analyze {
namespace {

constexpr uint64_t kDefaultChunkBytes = 256 << 10;

// Field numbers from the ORC specification.
enum TailField { kTailPostScript = 1, kTailFooter = 2 };
enum PostScriptField { kPostScriptCompression = 2, kPostScriptChunkSize = 3 };
enum FooterField {
  kFooterStripes = 3,
  kFooterTypes = 4,
  kFooterStatistics = 7,
  kFooterWriter = 9,
  kFooterCalendar = 11
};
enum StripeField {
  kStripeOffset = 1,
  kStripeIndexLength = 2,
  kStripeDataLength = 3,
  kStripeFooterLength = 4
};
enum TypeField { kTypeKind = 1, kTypeSubtypes = 2 };
enum StatisticsField { kStatisticsValues = 1, kStatisticsString = 4, kStatisticsBinary = 8 };
enum SumField { kBinarySum = 1, kStringSum = 3 };
enum StripeFooterField { kStripeStreams = 1, kStripeEncodings = 2, kStripeWriterZone = 3 };
enum StreamField { kStreamKind = 1, kStreamColumn = 2, kStreamLength = 3 };
constexpr int kEncodingKind = 1;

// Values of its enumerations.
enum StreamKind { kPresentStream = 0, kDataStream = 1, kSecondaryStream = 5 };
constexpr uint64_t kTimestampType = 9;
constexpr uint64_t kInstantType = 18;
constexpr uint64_t kDirectV2Encoding = 2;
constexpr uint64_t kJavaWriter = 0;
constexpr uint64_t kJulianGregorianCalendar = 1;

// By Type.Kind, from BOOLEAN to TIMESTAMP_INSTANT. 0 for strings and nested types.
constexpr std::array<int, 19> kOrcWidths{1, 1, 2, 4, 8,  4, 8, 0, 0, 12,
                                         0, 0, 0, 0, 16, 4, 0, 0, 12};

[[noreturn]] void RefuseFooter() {
  throw Error(ErrorCode::kInvalidInput, "the ORC footer is malformed");
}

// 0 if the field is absent.
uint64_t ProtoNumber(std::string_view message, int field) {
  protozero::pbf_reader reader(message.data(), message.size());
  return reader.next(field, protozero::pbf_wire_type::varint) ? reader.get_uint64() : 0;
}

std::vector<std::string_view> ProtoParts(std::string_view message, int field) {
  protozero::pbf_reader reader(message.data(), message.size());
  std::vector<std::string_view> parts;
  while (reader.next(field, protozero::pbf_wire_type::length_delimited)) {
    const protozero::data_view part = reader.get_view();
    parts.emplace_back(part.data(), part.size());
  }
  return parts;
}

// Empty if the field is absent.
std::string_view ProtoPart(std::string_view message, int field) {
  const std::vector<std::string_view> parts = ProtoParts(message, field);
  return parts.empty() ? "" : parts[0];
}

uint64_t RawBytesOf(std::string_view type, std::string_view statistics) {
  const uint64_t kind = ProtoNumber(type, kTypeKind);
  return ProtoNumber(statistics, kStatisticsValues) *
             (kind < kOrcWidths.size() ? kOrcWidths[kind] : 0) +
         protozero::decode_zigzag64(
             ProtoNumber(ProtoPart(statistics, kStatisticsString), kStringSum)) +
         protozero::decode_zigzag64(
             ProtoNumber(ProtoPart(statistics, kStatisticsBinary), kBinarySum));
}

}  // namespace

OrcFooter OrcFooter::Parse(std::string_view tail) try {
  const std::string_view post_script = ProtoPart(tail, kTailPostScript);
  const std::string_view message = ProtoPart(tail, kTailFooter);
  const auto types = ProtoParts(message, kFooterTypes);
  if (types.empty()) RefuseFooter();
  OrcFooter footer{
      .compression = static_cast<OrcCompression>(ProtoNumber(post_script, kPostScriptCompression)),
      .chunk_bytes = ProtoNumber(post_script, kPostScriptChunkSize)};
  if (footer.chunk_bytes == 0) footer.chunk_bytes = kDefaultChunkBytes;
  const uint64_t calendar = ProtoNumber(message, kFooterCalendar);
  footer.julian = calendar == 0 ? ProtoNumber(message, kFooterWriter) == kJavaWriter
                                : calendar == kJulianGregorianCalendar;
  const auto statistics = ProtoParts(message, kFooterStatistics);
  uint64_t raw_bytes = 0;
  for (size_t id = 0; id < std::min(types.size(), statistics.size()); ++id)
    raw_bytes += RawBytesOf(types[id], statistics[id]);
  footer.raw_bytes = std::max<int64_t>(static_cast<int64_t>(raw_bytes), 0);

  for (const std::string_view stripe : ProtoParts(message, kFooterStripes)) {
    const uint64_t offset = ProtoNumber(stripe, kStripeOffset);
    footer.stripe_footers[offset] = {
        offset + ProtoNumber(stripe, kStripeIndexLength) + ProtoNumber(stripe, kStripeDataLength),
        ProtoNumber(stripe, kStripeFooterLength)};
  }
  protozero::pbf_reader root(types[0].data(), types[0].size());
  while (root.next(kTypeSubtypes, protozero::pbf_wire_type::length_delimited)) {
    for (const uint64_t id : root.get_packed_uint64()) {
      if (id >= types.size()) RefuseFooter();
      const uint64_t kind = ProtoNumber(types[id], kTypeKind);
      footer.columns.push_back(
          {id, kind == kTimestampType || kind == kInstantType, kind == kInstantType});
    }
  }
  return footer;
} catch (const protozero::exception&) {
  RefuseFooter();
}

OrcColumnStreams OrcColumnStreams::Parse(std::string_view stripe_footer, uint64_t stripe_offset,
                                         uint64_t column_id) try {
  const auto encodings = ProtoParts(stripe_footer, kStripeEncodings);
  if (column_id >= encodings.size()) RefuseFooter();
  OrcColumnStreams streams{.is_version_2 = ProtoNumber(encodings[column_id], kEncodingKind) ==
                                           kDirectV2Encoding};
  for (const std::string_view zone : ProtoParts(stripe_footer, kStripeWriterZone))
    streams.writer_zone = zone;
  // The streams lie one after another.
  OrcExtent extent{stripe_offset, 0};
  for (const std::string_view stream : ProtoParts(stripe_footer, kStripeStreams)) {
    extent = {extent.offset + extent.length, ProtoNumber(stream, kStreamLength)};
    if (ProtoNumber(stream, kStreamColumn) != column_id) continue;
    const uint64_t kind = ProtoNumber(stream, kStreamKind);
    if (kind == kPresentStream) streams.present = extent;
    if (kind == kDataStream) streams.data = extent;
    if (kind == kSecondaryStream) streams.secondary = extent;
  }
  return streams;
} catch (const protozero::exception&) {
  RefuseFooter();
}

}  // namespace statstore::analyze
