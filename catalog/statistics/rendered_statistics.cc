#include "catalog/statistics/rendered_statistics.h"

#include <algorithm>

#include "catalog/cache/shared_images.h"

namespace statstore::catalog {
namespace {

using Renderings = TableImage::Renderings;

// The statistics of more partitions than this pass through, and are not kept.
constexpr size_t kMostKeptStatistics = 10'000;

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
    std::string entry;
    if (slots.size() > kMostKeptStatistics) {
      std::vector<storage::PartitionSummary> owners;
      owners.reserve(slots.size());
      for (const Slot slot : slots) owners.push_back(image.summary(slot));
      const auto render = [&](size_t owner, std::vector<NamedStats> columns) {
        if (columns.empty()) return;
        entry.clear();
        begin(owners[owner].name, columns.size(), entry);
        for (NamedStats& column : columns) entry += renderer.render(column);
        list.Add(entry, owners.size());
      };
      return VisitServedStatistics(metastore, image.db(), image.table(), query, owners, render);
    }
    image.ShedSpare();
    const std::vector<Renderings*> columns =
        RenderColumns(metastore, image, query, slots, renderer);
    std::vector<const std::string*> pieces;
    for (const Slot slot : slots) {
      GatherColumns(columns, slot, pieces);
      if (pieces.empty()) continue;
      entry.clear();
      begin(image.summary(slot).name, pieces.size(), entry);
      for (const std::string* piece : pieces) entry += *piece;
      list.Add(entry, slots.size());
    }
  });
  return list;
}

}  // namespace statstore::catalog
