#include "warehouse/warehouse.h"

#include <arrow/filesystem/filesystem.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <set>

#include "common/error.h"

namespace statstore {
namespace {

using arrow::fs::FileInfo;
using arrow::fs::FileType;

void Require(const arrow::Status& status, std::string_view action, const Location& location) {
  if (status.ok()) return;
  throw Error(ErrorCode::kUnavailable, "cannot {} {}: {}", action, location.ToString(),
              status.message());
}

template <typename T>
T Require(arrow::Result<T> result, std::string_view action, const Location& location) {
  Require(result.status(), action, location);
  return std::move(result).ValueUnsafe();
}

FileType TypeOf(const FileSystems::Path& target, const Location& location) {
  return Require(target.file_system->GetFileInfo(target.path), "read", location).type();
}

std::vector<FileInfo> ListTree(const FileSystems::Path& target, const Location& directory) {
  arrow::fs::FileSelector selector;
  selector.base_dir = target.path;
  selector.allow_not_found = true;
  selector.recursive = !directory.is_local();
  std::vector<FileInfo> entries =
      Require(target.file_system->GetFileInfo(selector), "list", directory);
  if (selector.recursive) return entries;

  // Symbolic links can lead to one directory by many ways, or in a loop.
  std::error_code vanished;
  std::set visited{std::filesystem::canonical(target.path, vanished)};
  for (size_t i = 0; i < entries.size(); ++i) {
    if (!entries[i].IsDirectory() ||
        !visited.insert(std::filesystem::canonical(entries[i].path(), vanished)).second) {
      continue;
    }
    selector.base_dir = entries[i].path();
    std::ranges::move(Require(target.file_system->GetFileInfo(selector), "list", directory),
                      std::back_inserter(entries));
  }
  return entries;
}

bool IsObjectStore(const FileSystems::Path& path) {
  const std::string type = path.file_system->type_name();
  return type == "s3" || type == "gcs";
}

void CopyTree(const FileSystems::Path& source, const FileSystems::Path& target,
              const Location& from) {
  arrow::fs::FileSystem& files = *source.file_system;
  for (const FileInfo& entry : ListTree(source, from)) {
    const std::string copy = target.path + entry.path().substr(source.path.size());
    Require(entry.IsFile() ? files.CopyFile(entry.path(), copy) : files.CreateDir(copy), "copy",
            from);
  }
}

Location MarkerIn(const Location& directory, const DirectoryMove& move) {
  return directory.Entry(".statstore-move-" + move.token);
}

}  // namespace

Warehouse::Warehouse(const Options& options)
    : root_(options.root), root_key_(root_.Key()), file_systems_(options.s3_endpoint) {
  if (options.data_directory) data_directory_key_ = options.data_directory->Key();
  for (const Location& allowed : options.allowed_roots) allowed_keys_.push_back(allowed.Key());
  if (!allowed_keys_.empty()) allowed_keys_.push_back(root_key_);
}

void Warehouse::CheckAllowed(const Location& location) const {
  if (allowed_keys_.empty()) return;
  const std::string key = location.Key();
  if (std::ranges::none_of(allowed_keys_, [&](auto& root) { return key.starts_with(root); })) {
    throw Error(ErrorCode::kAccessDenied, "{} is outside the server's --allowed_roots",
                location.ToString());
  }
}

FileSystems::Path Warehouse::Open(const Location& location) {
  CheckAllowed(location);
  return file_systems_.Resolve(location);
}

void Warehouse::CheckRemovable(const Location& directory) const {
  CheckAllowed(directory);
  const std::string key = directory.Key();
  const auto refuse = [&](std::string_view what) {
    throw Error(ErrorCode::kAccessDenied, "{} is never moved or deleted: it {}",
                directory.ToString(), what);
  };
  if (directory.is_root() || key == "file:///") refuse("is the root of a file system");
  if (root_key_.starts_with(key)) refuse("is or holds the warehouse root");
  if (!data_directory_key_) return;
  if (data_directory_key_->starts_with(key)) refuse("is or holds the server's data directory");
  const bool in_inner_warehouse = key.starts_with(root_key_) &&
                                  root_key_.starts_with(*data_directory_key_) &&
                                  !key.starts_with(*data_directory_key_ + "postgres/");
  if (key.starts_with(*data_directory_key_) && !in_inner_warehouse) {
    refuse("is in the server's data directory");
  }
}

bool Warehouse::Exists(const Location& location) {
  return TypeOf(Open(location), location) != FileType::NotFound;
}

bool Warehouse::MakeDirectory(const Location& directory) {
  const FileSystems::Path target = Open(directory);
  const FileType type = TypeOf(target, directory);
  if (type == FileType::Directory) return false;
  if (type != FileType::NotFound) {
    throw Error(ErrorCode::kUnavailable, "{} is not a directory", directory.ToString());
  }
  Require(target.file_system->CreateDir(target.path), "create", directory);
  return true;
}

DirectoryUsage Warehouse::Measure(const Location& directory) {
  const FileSystems::Path target = Open(directory);
  DirectoryUsage usage;
  for (const FileInfo& entry : ListTree(target, directory)) {
    const std::string_view below = std::string_view(entry.path()).substr(target.path.size());
    if (entry.IsFile() && below.find("/_") == std::string_view::npos &&
        below.find("/.") == std::string_view::npos) {
      ++usage.files;
      usage.bytes += entry.size();
    }
  }
  return usage;
}

Warehouse::Moved Warehouse::Move(const DirectoryMove& move) {
  const auto& [from, to, token] = move;
  CheckRemovable(from);
  const FileSystems::Path source = Open(from);
  const FileSystems::Path target = Open(to);
  if (!source.file_system->Equals(*target.file_system)) {
    throw Error(ErrorCode::kInvalidOperation, "cannot move {} to another file system, {}",
                from.ToString(), to.ToString());
  }
  if (IsObjectStore(source)) {
    MakeDirectory(MarkerIn(to, move));
    CopyTree(source, target, from);
    return Moved::kByCopy;
  }
  MakeDirectory(MarkerIn(from, move));
  Rename(from, to);
  // A server that took this one for dead has removed the marker, and nobody else could undo this.
  // Or the directory is a relative link, which now leads elsewhere.
  if (!Exists(MarkerIn(to, move))) {
    Require(source.file_system->Move(target.path, source.path), "move", to);
    throw Error(ErrorCode::kUnavailable, "{} did not arrive whole at {}, and was moved back",
                from.ToString(), to.ToString());
  }
  return Moved::kByRename;
}

void Warehouse::Rename(const Location& from, const Location& to) {
  CheckRemovable(from);
  const FileSystems::Path source = Open(from);
  if (!to.Parent().is_root()) MakeDirectory(to.Parent());
  Require(source.file_system->Move(source.path, Open(to).path), "move", from);
}

bool Warehouse::TakeBack(const DirectoryMove& move) {
  const auto& [from, to, token] = move;
  // First, so that a mover who is only slow finds its marker gone.
  Delete(MarkerIn(from, move));
  if (!Exists(MarkerIn(to, move))) return false;
  if (IsObjectStore(Open(from))) {
    DeleteCopies(move);
    RemoveMarker(move);
    DeleteIfEmpty(to);
    return true;
  }
  // An engine may have made the directory again, on finding it gone.
  if (Exists(from) && !DeleteIfEmpty(from)) {
    throw Error(
        ErrorCode::kInvalidOperation,
        "{0} was moved to {1} for a rename that failed, and has new files since. Move those "
        "into {1}, which will then be moved back",
        from.ToString(), to.ToString());
  }
  Rename(to, from);
  Delete(MarkerIn(from, move));
  return true;
}

void Warehouse::RemoveMarker(const DirectoryMove& move) { Delete(MarkerIn(move.to, move)); }

void Warehouse::DeleteCopies(const DirectoryMove& move) {
  const FileSystems::Path source = Open(move.from);
  const FileSystems::Path target = Open(move.to);
  std::map<std::string, int64_t> originals;
  for (const FileInfo& entry : ListTree(source, move.from)) {
    if (entry.IsFile()) originals[entry.path().substr(source.path.size())] = entry.size();
  }
  for (const FileInfo& entry : ListTree(target, move.to)) {
    const auto original = originals.find(entry.path().substr(target.path.size()));
    if (entry.IsFile() && original != originals.end() && original->second == entry.size()) {
      Require(target.file_system->DeleteFile(entry.path()), "delete a copy in", move.to);
    }
  }
}

void Warehouse::Delete(const Location& directory) {
  CheckRemovable(directory);
  const FileSystems::Path target = Open(directory);
  if (TypeOf(target, directory) == FileType::NotFound) return;
  Require(target.file_system->DeleteDir(target.path), "delete", directory);
}

void Warehouse::DeleteContents(const Location& directory) {
  CheckRemovable(directory);
  FileSystems::Path target = Open(directory);
  // Arrow does not look behind a symbolic link, and would delete nothing.
  if (directory.is_local()) target.path = std::filesystem::weakly_canonical(target.path);
  Require(target.file_system->DeleteDirContents(target.path, /*missing_dir_ok=*/true), "empty",
          directory);
}

bool Warehouse::DeleteIfEmpty(const Location& directory) {
  CheckRemovable(directory);
  const FileSystems::Path target = Open(directory);
  std::vector<FileInfo> entries = ListTree(target, directory);
  if (!std::ranges::all_of(entries, &FileInfo::IsDirectory)) return false;
  if (!directory.is_local()) {
    Delete(directory);
    return true;
  }
  // One by one from the leaves, so that a file written meanwhile stops the deletion.
  const auto is_link = [](const FileInfo& entry) {
    return std::filesystem::is_symlink(entry.path());
  };
  if (std::ranges::any_of(entries, is_link)) return false;
  std::ranges::sort(entries, std::greater(), &FileInfo::path);
  for (const FileInfo& entry : entries) rmdir(entry.path().c_str());
  return rmdir(target.path.c_str()) == 0 || errno == ENOENT;
}

}  // namespace statstore
