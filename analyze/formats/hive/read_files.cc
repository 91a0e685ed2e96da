#include "analyze/formats/hive/read_files.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include <boost/json.hpp>
#include <map>
#include <set>

#include "analyze/formats/hive/folder_listing.h"
#include "analyze/readers/line_reader.h"
#include "common/text.h"
#include "stats/partition_name.h"

namespace statstore::analyze {
namespace {

std::string_view BaseName(std::string_view path) { return path.substr(path.rfind('/') + 1); }

// A text file's suffix decides how it is decompressed, and not alike in all engines and versions.
bool HasUnderstoodSuffix(std::string_view name) {
  static const RE2 kUnderstood(
      R"([^.]*|.*\.(bz2|deflate|gz|zst|c?[\d_-]+|(?i:csv|dat|data|json|jsonl|log|ndjson|psv|tab|tbl|text|tsv|txt)))");
  return RE2::FullMatch({name.data(), name.size()}, kUnderstood);
}

// The locations of the files that the log lists.
std::set<std::string> ReadSinkLog(FileSystems& file_systems, const Location& directory) {
  const Listing log = RequireDataFiles(file_systems, directory.Child(kSinkLog));
  std::map<int64_t, const DataFile*, std::greater<>> batches;
  for (const DataFile& file : log.files) {
    const auto number = ParseNumber<int64_t>(file.name.substr(0, file.name.rfind(".compact")));
    if (number) batches[*number] = &file;
  }
  std::set<std::string> locations;
  for (const auto& [number, file] : batches) {
    LineReader lines(OpenDataFile(file_systems, log, *file), file->name, 0, file->size);
    if (lines.Next() != "v1") throw Error(ErrorCode::kUnsupported, "it is not of version 1");
    while (const auto line = lines.Next()) {
      const boost::json::value entry = boost::json::parse(*line);
      if (entry.at("action") != "add") throw Error(ErrorCode::kUnsupported, "it deletes a file");
      locations.insert(Location::Parse(UnescapePathName(entry.at("path").as_string())).ToString());
    }
    // It repeats all the batches before it.
    if (file->name.ends_with(".compact")) break;
  }
  return locations;
}

}  // namespace

Doubt KeepReadFiles(const Layout& layout, Listing& listing) {
  const bool is_spark = layout.is_spark_source();
  Doubt doubt;
  std::erase_if(listing.files, [&](const DataFile& file) {
    if (file.size == 0) return false;
    const std::string_view name = file.name.empty() ? BaseName(listing.location.path()) : file.name;
    if (name.starts_with('_') || name.find("/_") != std::string_view::npos) {
      doubt.Add(Doubt::OfAnyEngine(fmt::format("Hive takes {} for hidden, unlike Spark", name)));
    }
    if (name.find('/') != std::string_view::npos) {
      doubt.Add(
          {fmt::format("only Hive reads files in subdirectories, such as {}", name), is_spark});
      if (is_spark && !layout.reads_subdirectories) return true;
    }
    if (name.ends_with("._COPYING_")) {
      doubt.Add({fmt::format("Spark passes over {}, unlike Hive", name), is_spark});
      return is_spark;
    }
    if (layout.is_text() && !HasUnderstoodSuffix(BaseName(name))) {
      doubt.Add(
          Doubt::OfAnyEngine(fmt::format("engines may differ on how a file named {} is compressed; "
                                         "give it a usual suffix, such as .txt or .gz",
                                         name)));
    }
    return false;
  });
  return doubt;
}

Doubt KeepLoggedFiles(FileSystems& file_systems, const Layout& layout, Listing& listing) {
  std::set<std::string> logged;
  try {
    logged = ReadSinkLog(file_systems, listing.location);
  } catch (const std::exception& error) {
    return Doubt::OfAnyEngine(fmt::format("its {} cannot be read: {}", kSinkLog, error.what()));
  }
  std::set<std::string> listed;
  for (const DataFile& file : listing.files) listed.insert(listing.PathOf(file));
  if (listed == logged) return {};
  if (layout.is_spark_source()) {
    // By name alone, the figures are still good estimates after the directory was moved.
    std::set<std::string_view> names;
    for (const std::string& location : logged) names.insert(BaseName(location));
    std::erase_if(listing.files, [&](auto& file) { return !names.contains(BaseName(file.name)); });
  }
  return {fmt::format("its {} lists other files for Spark than the directory holds", kSinkLog),
          layout.is_spark_source()};
}

}  // namespace statstore::analyze
