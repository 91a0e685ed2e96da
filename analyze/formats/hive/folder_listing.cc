#include "analyze/formats/hive/folder_listing.h"

#include <arrow/filesystem/filesystem.h>
#include <re2/re2.h>

#include <algorithm>
#include <filesystem>
#include <set>
#include <utility>

#include "analyze/readers/arrow_status.h"
#include "common/text.h"

namespace statstore::analyze {
namespace {

using arrow::fs::FileInfo;

// The table format whose layout has a directory of this name or a file below it, if any.
std::optional<std::string_view> FormatMarkedBy(std::string_view directory, std::string_view entry) {
  static const RE2 kAcidDirectory(R"((base_\d+|(delete_)?delta_\d+_\d+(_\d+)?)(_v\d+)?)");
  if (directory == "_delta_log") return "Delta";
  if (directory == ".hoodie" || directory == ".hoodie_partition_metadata") return "Hudi";
  if (directory == "metadata" && entry.ends_with(".metadata.json")) return "Iceberg";
  if (!entry.empty() && RE2::FullMatch(std::string(directory), kAcidDirectory)) return "Hive ACID";
  return std::nullopt;
}

// Throws for the markers of formats that keep dead files beside the live ones.
bool IsVisible(std::string_view below, const Location& location) {
  const std::vector<std::string_view> segments = Split(below, '/');
  for (size_t i = 0; i < segments.size(); ++i) {
    if (const auto format =
            FormatMarkedBy(segments[i], i + 1 < segments.size() ? segments[i + 1] : "")) {
      throw Error(ErrorCode::kUnsupported,
                  "{} holds a table in {} format, whose directories also hold dead files",
                  location.ToString(), *format);
    }
    // As in Spark, a partition key may start with an underscore.
    const bool is_partition = segments[i].find('=') != std::string::npos;
    if (segments[i].starts_with('.') || (segments[i].starts_with('_') && !is_partition)) {
      return false;
    }
  }
  return true;
}

DataFile DescribeFile(const FileInfo& info, std::string name) {
  return {std::move(name), info.size(), info.mtime().time_since_epoch().count()};
}

}  // namespace

std::optional<Listing> ListDataFiles(FileSystems& file_systems, const Location& location) {
  const auto [file_system, root] = file_systems.Resolve(location);
  Listing listing{location, {}};
  // An object store lists a whole tree at once. A local tree is walked, to stay out of hidden
  // directories and of loops of symbolic links.
  arrow::fs::FileSelector selector;
  selector.recursive = !location.is_local();
  selector.allow_not_found = !location.is_local();
  selector.base_dir = root;
  // Where a directory is only a prefix, listing it first usually saves asking what it is.
  arrow::fs::FileInfoVector entries;
  if (location.is_s3()) entries = OrThrow(file_system->GetFileInfo(selector));
  if (entries.empty()) {
    const FileInfo top = OrThrow(file_system->GetFileInfo(root));
    if (top.type() == arrow::fs::FileType::NotFound) return std::nullopt;
    // Some tools mark a directory of an object store by an empty object of its name.
    if (top.IsFile() && (location.is_local() || top.size() > 0)) {
      return Listing{location, {DescribeFile(top, "")}};
    }
  }

  std::set<std::filesystem::path> visited;
  for (std::vector<std::string> pending{root}; !pending.empty();) {
    selector.base_dir = std::move(pending.back());
    pending.pop_back();
    if (entries.empty()) entries = OrThrow(file_system->GetFileInfo(selector));
    for (const FileInfo& entry : std::exchange(entries, {})) {
      std::string name = entry.path().substr(root.size() + (root.ends_with('/') ? 0 : 1));
      if (!IsVisible(entry.IsDirectory() ? name + "/" : name, location)) continue;
      if (entry.IsFile() && !name.ends_with("_$folder$")) {
        listing.files.push_back(DescribeFile(entry, std::move(name)));
      } else if (entry.IsDirectory() && !selector.recursive) {
        if (visited.empty()) visited.insert(std::filesystem::canonical(root));
        if (visited.insert(std::filesystem::canonical(entry.path())).second) {
          pending.push_back(entry.path());
        }
      }
    }
  }
  std::ranges::sort(listing.files, {}, &DataFile::name);
  return listing;
}

Listing RequireDataFiles(FileSystems& file_systems, const Location& location) {
  auto listing = ListDataFiles(file_systems, location);
  if (!listing) throw Error(ErrorCode::kNotFound, "{} does not exist", location.ToString());
  return std::move(*listing);
}

std::vector<std::string> ListDirectories(FileSystems& file_systems, const Location& location) {
  const auto [file_system, root] = file_systems.Resolve(location);
  arrow::fs::FileSelector selector;
  selector.base_dir = root;
  selector.allow_not_found = true;
  std::vector<std::string> names;
  for (const FileInfo& entry : OrThrow(file_system->GetFileInfo(selector))) {
    if (entry.IsDirectory()) names.push_back(entry.base_name());
  }
  std::ranges::sort(names);
  return names;
}

void CheckTableRoot(FileSystems& file_systems, const Location& root) {
  for (const char* marker : {"_delta_log", ".hoodie"}) {
    if (Exists(file_systems, root.Child(marker))) IsVisible(marker, root);
  }
}

}  // namespace statstore::analyze
