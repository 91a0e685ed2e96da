#include "catalog/file_changes.h"

#include <glog/logging.h>

#include <ranges>

#include "catalog/schema.h"
#include "storage/advisory_locks.h"

namespace statstore::catalog {

Reach ReachOf(const wire::Table& table) {
  return IsManaged(table) ? Reach::kRequired : Reach::kOptional;
}

void FileChanges::LockScope(storage::Connection& db, const TableName& scope) {
  constexpr auto kSpace = storage::LockSpace::kDirectories;
  const std::string database = scope.catalog + "." + scope.database;
  if (!scope.table.empty()) storage::LockShared(db, kSpace, database);
  storage::LockExclusive(db, kSpace, scope.table.empty() ? database : database + "." + scope.table);
}

void FileChanges::Transact(Metastore& metastore, const TableName& scope,
                           const std::function<void(storage::Connection&, FileChanges&)>& body) {
  FileChanges files(metastore.warehouse);
  try {
    metastore.pool.Write([&](storage::Connection& db) {
      files.Undo();
      LockScope(db, scope);
      try {
        body(db, files);
      } catch (...) {
        files.Undo();  // While the locks are still held.
        throw;
      }
    });
  } catch (const storage::UncertainCommit&) {
    throw;
  } catch (...) {
    files.Undo();
    throw;
  }
  if (files.deletions_.empty()) return;
  try {
    metastore.pool.Write([&](storage::Connection& db) {
      LockScope(db, scope);
      files.DeleteNow(db);
    });
  } catch (const Error& error) {
    LOG(WARNING) << "Left the files of " << scope.ToString() << ": " << error.what();
  }
}

bool FileChanges::EnsureDirectory(const Location& directory, Reach reach) {
  const std::string file_system = directory.scheme() + "://" + directory.authority();
  if (unreachable_.contains(file_system)) return false;
  try {
    if (!warehouse_.MakeDirectory(directory)) return true;
  } catch (const Error& error) {
    const bool local_failure = directory.is_local() && error.code() != ErrorCode::kAccessDenied;
    if (reach == Reach::kRequired || local_failure) throw;
    LOG(WARNING) << "Leaving a directory to the client: " << error.what();
    if (!directory.is_local()) unreachable_.insert(file_system);
    return false;
  }
  undo_.emplace_back([this, directory] { warehouse_.DeleteIfEmpty(directory); });
  return false;
}

bool FileChanges::IsKnownEmpty(const Location& directory) {
  try {
    return warehouse_.Measure(directory).files == 0;
  } catch (const Error&) {
    return false;
  }
}

void FileChanges::Move(storage::Connection& db, const Location& from, const Location& to,
                       const storage::OwnObjects& own) {
  if (warehouse_.Exists(to)) {
    throw Error(ErrorCode::kInvalidOperation, "New location already exists : {}", to.ToString());
  }
  if (!storage::FindOccupiedDirectories(db, {from.Key()}, own).empty()) {
    throw Error(ErrorCode::kInvalidOperation,
                "cannot move {}: it holds the location of another table, partition or database",
                from.ToString());
  }
  if (!warehouse_.Exists(from)) {
    EnsureDirectory(to, Reach::kRequired);
    return;
  }
  warehouse_.Move(from, to);
  undo_.emplace_back([this, from, to] { warehouse_.Move(to, from); });
}

void FileChanges::DeleteLater(const Location& directory) {
  deletions_.insert_or_assign(directory.Key(), Deletion{directory, false});
}

void FileChanges::DeleteLaterIfEmpty(const Location& directory) {
  deletions_.try_emplace(directory.Key(), Deletion{directory, true});
}

void FileChanges::PruneParentsLater(const Location& directory, const Location& top) {
  const std::string below_top = top.ToString() + "/";
  for (Location parent = directory.Parent(); parent.ToString().starts_with(below_top);
       parent = parent.Parent()) {
    DeleteLaterIfEmpty(parent);
  }
}

void FileChanges::Spare(const Location& directory) { spared_keys_.insert(directory.Key()); }

void FileChanges::Undo() {
  for (const auto& step : std::views::reverse(undo_)) {
    try {
      step();
    } catch (const Error& error) {
      LOG(ERROR) << "Could not take back a directory change: " << error.what();
    }
  }
  undo_.clear();
  deletions_.clear();
  spared_keys_.clear();
}

void FileChanges::DeleteNow(storage::Connection& db) {
  std::vector<std::string> keys;
  keys.reserve(deletions_.size());
  for (const auto& [key, deletion] : deletions_) keys.push_back(key);
  for (std::string& key : storage::FindOccupiedDirectories(db, keys)) {
    spared_keys_.insert(std::move(key));
  }
  for (const auto& [key, deletion] : deletions_) {
    const auto spared = spared_keys_.lower_bound(key);
    if (spared != spared_keys_.end() && spared->starts_with(key)) {
      LOG_IF(WARNING, !deletion.only_if_empty)
          << "Left " << deletion.directory.ToString() << ": it holds another object's location";
      continue;
    }
    try {
      if (deletion.only_if_empty) {
        warehouse_.DeleteIfEmpty(deletion.directory);
      } else {
        warehouse_.Delete(deletion.directory);
      }
    } catch (const Error& error) {
      LOG(WARNING) << "Left a directory: " << error.what();
    }
  }
}

}  // namespace statstore::catalog
