#include "analyze/formats/hive/csv_delimiter.h"

#include <algorithm>

#include "analyze/formats/hive/csv_records.h"
#include "common/text.h"

namespace statstore::analyze {
namespace {

constexpr size_t kProbedRecords = 50;

// The first records of the first file that has any, split at one delimiter.
struct DelimiterProbe {
  std::string delimiter;
  std::string header_place;
  std::string first_name;
  size_t header_fields = 0;
  bool padded_header = false;
  size_t rows = 0;
  size_t rows_like_header = 0;
  size_t rows_with_delimiter = 0;
};

DelimiterProbe ProbeDelimiter(FileSystems& file_systems, const Listing& listing,
                              const Layout& layout) {
  DelimiterProbe probe{.delimiter = layout.text.delimiter};
  for (const DataFile& file : listing.files) {
    CsvRecords records(file_systems, listing, file, layout);
    const auto header = records.Next();
    if (!header) continue;
    probe.header_place = records.Where();
    probe.first_name = header->front().value_or("");
    probe.header_fields = header->size();
    probe.padded_header =
        header->size() > 1 && std::ranges::all_of(header->subspan(1), [](const auto& name) {
          return name && name->starts_with(' ');
        });
    for (; probe.rows < kProbedRecords; ++probe.rows) {
      const auto record = records.Next();
      if (!record) break;
      if (record->size() == probe.header_fields && !records.misquoted()) ++probe.rows_like_header;
      if (record->size() > 1) ++probe.rows_with_delimiter;
    }
    return probe;
  }
  throw Error(ErrorCode::kInvalidInput, "{} has only blank lines", listing.location.ToString());
}

}  // namespace

void ChooseDelimiter(FileSystems& file_systems, const Listing& listing, const std::string& given,
                     Layout& layout) {
  if (given.find_first_of("\"\\\r\n") != std::string::npos) {
    throw Error(ErrorCode::kInvalidInput,
                "--delimiter cannot hold a quote, a backslash or a line end");
  }
  std::vector<DelimiterProbe> probes;
  for (const std::string& delimiter :
       given.empty() ? std::vector<std::string>{",", ";", "\t", "|"} : std::vector{given}) {
    layout.text.delimiter = delimiter;
    probes.push_back(ProbeDelimiter(file_systems, listing, layout));
  }
  const auto merit = [](const DelimiterProbe& probe) {
    return probe.header_fields > 1 ? std::pair(probe.rows_like_header, probe.header_fields)
                                   : std::pair<size_t, size_t>();
  };
  std::ranges::stable_sort(probes, std::greater(), merit);
  const DelimiterProbe& best = probes[0];
  const auto refuse = [&](std::string_view why) {
    throw Error(ErrorCode::kInvalidInput, "{}: {}", best.header_place, why);
  };
  if (best.first_name.starts_with('{') || best.first_name.starts_with("[{") ||
      best.first_name == "[") {
    refuse("this is JSON, and register reads Parquet, ORC and CSV");
  }
  if (Lower(best.first_name).starts_with("sep=")) {
    refuse("the header must come first; remove the sep= line");
  }
  if (given.empty() && best.header_fields > 1 && merit(best) == merit(probes[1])) {
    refuse(fmt::format("the delimiter could be '{}' or '{}'; choose with --delimiter",
                       best.delimiter, probes[1].delimiter));
  }
  if (!given.empty() && best.header_fields == 1 && best.rows_with_delimiter == 0 &&
      best.first_name.find_first_of(",;\t|") != std::string::npos) {
    refuse(fmt::format("the delimiter '{}' does not occur; a tab is written \\t", given));
  }
  if (best.header_fields == 1 && std::ranges::any_of(probes, [](const DelimiterProbe& probe) {
        return probe.rows_with_delimiter > probe.rows / 2;
      })) {
    refuse("this line has one field and later ones have more; remove any lines above the header");
  }
  layout.text.delimiter = best.delimiter;
  layout.text.trim_leading = layout.text.trim_trailing = best.padded_header;
}

}  // namespace statstore::analyze
