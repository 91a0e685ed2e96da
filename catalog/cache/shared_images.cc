#include "catalog/cache/shared_images.h"

#include <atomic>
#include <chrono>
#include <mutex>

#include "catalog/core/records.h"
#include "common/call_context.h"
#include "common/lock_order.h"

namespace statstore::catalog {

struct SharedImage {
  std::timed_mutex mutex;
  // Grows each time that the mutex is taken.
  std::atomic<uint64_t> turns = 0;
  std::optional<TableImage> image;  // Guarded by mutex.
};

namespace {

using storage::Connection;
using storage::TableRecord;

constexpr std::chrono::milliseconds kShortWait{50};
// A table's spare bytes may fill this part of the cache.
constexpr size_t kSpareDivisor = 4;

class ImageLease {
 public:
  ImageLease(Metastore& metastore, int64_t table_id, IfBusy if_busy)
      : metastore_(metastore),
        table_id_(table_id),
        shared_(metastore.images.FindOrMake(table_id)),
        lock_(shared_->mutex, std::defer_lock) {
    // A queue that moves is worth staying in: reading alone costs far more, and would add to a
    // load.
    for (uint64_t turns = shared_->turns;
         !lock_.try_lock_until(std::chrono::system_clock::now() + kShortWait);) {
      CallContext::Current().Check();
      const uint64_t before = std::exchange(turns, shared_->turns);
      if (turns == before && if_busy == IfBusy::kReadAlone) return;
    }
    ++shared_->turns;
  }

  ImageLease(const ImageLease&) = delete;
  ImageLease& operator=(const ImageLease&) = delete;

  ~ImageLease() {
    if (!lock_ || !shared_->image) return;
    TableImage& image = *shared_->image;
    image.Attach(nullptr);
    image.ShedSpare();
    metastore_.images.Put(table_id_, shared_, image.ApproximateBytes());
  }

  std::optional<storage::TableVersion> version() const {
    return lock_ && shared_->image ? std::optional<storage::TableVersion>(shared_->image->table())
                                   : std::nullopt;
  }

  // Returns false if the image lacks something.
  bool TryWithoutDatabase(const ImageBody& body) {
    try {
      body(shared_->image.value());
      return true;
    } catch (const TableImage::NeedsDatabase&) {
      return false;
    }
  }

  void Run(Connection& db, const TableRecord& table, bool share, const ImageBody& body) {
    std::optional<TableImage> own;
    std::optional<TableImage>& image =
        share && lock_ && table.id == table_id_ ? shared_->image : own;
    if (image) image->Attach(&db);
    if (!image || !image->CatchUp(table)) {
      image.emplace(table, metastore_.options.partition_cache_bytes / kSpareDivisor).Attach(&db);
    }
    body(*image);
  }

 private:
  const RankedHold hold_{LockRank::kImage};
  Metastore& metastore_;
  const int64_t table_id_;
  const std::shared_ptr<SharedImage> shared_;
  std::unique_lock<std::timed_mutex> lock_;
};

}  // namespace

void ReadImage(Metastore& metastore, const TableName& name, IfBusy if_busy, const ImageBody& body) {
  metastore.pool.ReadOnce([&](Connection& db) {
    const auto read_version = [&] {
      const auto version = storage::FindTableVersion(db, name);
      if (!version) ThrowNoSuchTable(name);
      return *version;
    };
    storage::TableVersion version = read_version();
    ImageLease lease(metastore, version.id, if_busy);
    const auto held = lease.version();
    // Another call may have brought the image further meanwhile, or the database may be an older
    // copy.
    if (held && held->version > version.version) version = read_version();
    if (held == version && lease.TryWithoutDatabase(body)) return;
    storage::Pool::ReadOn(
        db, [&](Connection& /*db*/) { lease.Run(db, RequireTable(db, name), true, body); });
  });
}

void ReadImage(Metastore& metastore, Connection& db, const TableRecord& table,
               const ImageBody& body) {
  ImageLease lease(metastore, table.id, IfBusy::kWait);
  const auto held = lease.version();
  const bool is_ahead =
      held && held->incarnation == table.incarnation && held->version > table.version;
  lease.Run(db, table, !is_ahead, body);
}

}  // namespace statstore::catalog
