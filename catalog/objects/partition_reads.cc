#include "catalog/objects/partition_reads.h"

#include <algorithm>

#include "catalog/cache/shared_images.h"
#include "catalog/statistics/served_table.h"

namespace statstore::catalog {
namespace {

using Renderings = TableImage::Renderings;

// Longer lists would push everything else out of the cache, and keep other calls from the image.
constexpr size_t kMostKeptPartitions = 20'000;
// What is decoded at a time. It should fit the processor's cache.
constexpr size_t kPartitionsPerPage = 256;
// The partitions whose statistics are kept before the image may shed any.
constexpr size_t kStatisticsPerPage = 2'000;
// A reply's length is a signed 32-bit number in a frame, and an array's in Java.
constexpr size_t kMostReplyBytes = size_t{1} << 30;

void CheckReplySize(const std::string& bytes) {
  if (bytes.size() <= kMostReplyBytes) return;
  throw Error(ErrorCode::kFailed,
              "the reply exceeds the limit of 1 GiB; ask for fewer partitions at a time");
}

template <typename T, typename Visit>
void ForEachPage(const std::vector<T>& items, size_t size, const Visit& visit) {
  for (size_t first = 0; first < items.size(); first += size) {
    visit(std::span(items).subspan(first, std::min(items.size() - first, size)));
  }
}

// By name. Nothing if there are too many to keep.
std::optional<std::vector<Slot>> ChooseSlots(TableImage& image, const PartitionQuery& query) {
  const size_t limit = query.limit.value_or(SIZE_MAX);
  if (query.ChoosesAll() && image.complete()) {
    const std::vector<Slot>& all = image.AllByName();
    const size_t count = std::min(limit, all.size());
    if (count > kMostKeptPartitions) return std::nullopt;
    return std::vector(all.begin(), all.begin() + static_cast<std::ptrdiff_t>(count));
  }
  const std::vector<std::string> names =
      query.ChoosesAll() ? storage::ListPartitionNames(image.db(), image.table().id,
                                                       std::min(limit, kMostKeptPartitions + 1))
                         : CandidateNames(std::bind_front(&TableImage::MatchingNames, &image),
                                          image.table().table.partitionKeys, query);
  if (names.size() > kMostKeptPartitions) return std::nullopt;
  if (query.ChoosesAll() && names.size() < limit) return image.AllByName();
  std::vector<Slot> slots = image.Find(names);
  for (size_t i = 0; query.must_exist && i < names.size(); ++i) {
    if (i == slots.size() || image.summary(slots[i]).name != names[i]) {
      ThrowNoSuchPartition(names[i]);
    }
  }
  slots.resize(std::min(slots.size(), limit));
  return slots;
}

RenderedList RenderInPages(Metastore& metastore, const TableName& name, const PartitionQuery& query,
                           const Renderer<wire::Partition>& renderer) {
  return metastore.pool.Read([&](storage::Connection& db) {
    const storage::TableRecord table = RequireTable(db, name);
    const std::vector<std::string> names = NamesWithinLimit(metastore, db, table, query);
    RenderedList list;
    ForEachPage(names, kPartitionsPerPage, [&](std::span<const std::string> page) {
      const PartitionQuery part{.names = std::vector(page.begin(), page.end()),
                                .must_exist = query.must_exist};
      for (wire::Partition& partition :
           ServePartitions(metastore, table, SelectPartitions(metastore, db, table, part))) {
        if (list.count == query.limit) return;
        list.bytes += renderer.render(partition);
        ++list.count;
      }
      CheckReplySize(list.bytes);
    });
    return list;
  });
}

// Each wanted column's renderings, which are empty strings where there are no statistics.
std::vector<Renderings*> RenderColumns(const Metastore& metastore, TableImage& image,
                                       const StatsQuery& query, std::span<const Slot> slots,
                                       const Renderer<NamedStats>& renderer) {
  std::vector<Renderings*> columns;
  StatsQuery unread{.engine = query.engine};
  std::vector<Renderings*> unread_columns;
  std::vector<bool> is_unread(slots.size());
  for (const std::string& column : WantedColumns(query)) {
    Renderings& kept = image.Rendered(fmt::format("statistics {} {} {} {}", renderer.form,
                                                  query.engine.size(), query.engine, column));
    columns.push_back(&kept);
    for (size_t i = 0; i < slots.size(); ++i) {
      if (kept.Find(slots[i]) != nullptr) continue;
      is_unread[i] = true;
      if (!unread_columns.empty() && unread_columns.back() == &kept) continue;
      unread.columns.push_back(column);
      unread_columns.push_back(&kept);
    }
  }
  std::vector<Slot> wanted;
  std::vector<storage::PartitionSummary> owners;
  for (size_t i = 0; i < slots.size(); ++i) {
    if (!is_unread[i]) continue;
    wanted.push_back(slots[i]);
    owners.push_back(slots[i] == kTableSlot ? storage::PartitionSummary{storage::kTableLevel}
                                            : image.summary(slots[i]));
  }
  if (wanted.empty()) return columns;
  const auto render = [&](size_t owner, std::vector<NamedStats> found) {
    auto next = found.begin();
    for (size_t i = 0; i < unread.columns.size(); ++i) {
      const bool has_statistics = next != found.end() && next->column == unread.columns[i];
      unread_columns[i]->Put(wanted[owner], has_statistics ? renderer.render(*next++) : "");
    }
  };
  VisitServedStatistics(metastore, image.db(), image.table(), unread, owners, render);
  return columns;
}

void GatherColumns(const std::vector<Renderings*>& columns, Slot slot,
                   std::vector<const std::string*>& pieces) {
  pieces.clear();
  for (const Renderings* column : columns) {
    if (const std::string* piece = column->Find(slot); !piece->empty()) pieces.push_back(piece);
  }
}

}  // namespace

RenderedList RenderPartitions(Metastore& metastore, const TableName& table,
                              const PartitionQuery& query,
                              const Renderer<wire::Partition>& renderer) {
  std::optional<RenderedList> list;
  ReadImage(metastore, table, IfBusy::kReadAlone, [&](TableImage& image) {
    list.reset();
    const auto slots = ChooseSlots(image, query);
    if (!slots) return;
    CheckPartitionLimit(metastore, image.table(), slots->size());
    Renderings& kept = image.Rendered("partitions " + renderer.form);
    std::vector<Slot> unread;
    std::ranges::copy_if(*slots, std::back_inserter(unread),
                         [&](Slot slot) { return kept.Find(slot) == nullptr; });
    ForEachPage(unread, kPartitionsPerPage, [&](std::span<const Slot> page) {
      PartitionQuery named{.names = std::vector<std::string>(), .must_exist = true};
      for (const Slot slot : page) named.names->push_back(image.summary(slot).name);
      auto served = ServePartitions(metastore, image.table(),
                                    SelectPartitions(metastore, image.db(), image.table(), named));
      for (size_t i = 0; i < page.size(); ++i) kept.Put(page[i], renderer.render(served[i]));
    });
    list = {.count = slots->size()};
    size_t size = 0;
    for (const Slot slot : *slots) size += kept.Find(slot)->size();
    list->bytes.reserve(size);
    for (const Slot slot : *slots) list->bytes += *kept.Find(slot);
  });
  return list ? std::move(*list) : RenderInPages(metastore, table, query, renderer);
}

RenderedList RenderTableStatistics(Metastore& metastore, const StatsQuery& query,
                                   const Renderer<NamedStats>& renderer) {
  RenderedList list;
  ReadImage(metastore, query.table, IfBusy::kReadAlone, [&](TableImage& image) {
    std::vector<const std::string*> pieces;
    GatherColumns(RenderColumns(metastore, image, query, {&kTableSlot, 1}, renderer), kTableSlot,
                  pieces);
    list = {.count = pieces.size()};
    for (const std::string* piece : pieces) list.bytes += *piece;
  });
  return list;
}

RenderedList RenderPartitionStatistics(Metastore& metastore, const StatsQuery& query,
                                       const std::vector<std::string>& partition_names,
                                       const Renderer<NamedStats>& renderer,
                                       const EntryStart& begin) {
  RenderedList list;
  ReadImage(metastore, query.table, IfBusy::kReadAlone, [&](TableImage& image) {
    list = {};
    std::vector<Slot> slots = image.Find(partition_names);
    std::ranges::sort(slots);
    slots.erase(std::ranges::unique(slots).begin(), slots.end());
    std::vector<const std::string*> pieces;
    ForEachPage(slots, kStatisticsPerPage, [&](std::span<const Slot> page) {
      image.ShedSpare();
      const std::vector<Renderings*> columns =
          RenderColumns(metastore, image, query, page, renderer);
      for (const Slot slot : page) {
        GatherColumns(columns, slot, pieces);
        if (pieces.empty()) continue;
        begin(image.summary(slot).name, pieces.size(), list.bytes);
        for (const std::string* piece : pieces) list.bytes += *piece;
        // Partitions are much alike.
        if (++list.count == 1) {
          list.bytes.reserve(std::min(kMostReplyBytes, list.bytes.size() * slots.size() * 9 / 8));
        }
      }
      CheckReplySize(list.bytes);
    });
  });
  return list;
}

}  // namespace statstore::catalog
