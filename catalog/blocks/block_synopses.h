#pragma once

#include <functional>
#include <optional>

#include "catalog/blocks/block_tree.h"
#include "stats/synopsis_merge.h"

namespace statstore::catalog {

// Nothing if some analyzed partition has no synopsis that can be read.
using BlockSynopsis = std::optional<PartialSynopsis>;
using SynopsisSink = std::function<void(const BlockNode&, const BlockSynopsis&)>;

// Of the partitions under `root`, which is no leaf, that nobody has written to since `analyze` read
// them. A sink gets every block that has children and is not stored.
BlockSynopsis ReadBlockSynopsis(storage::Connection& db, const storage::TableRecord& table,
                                const BlockNode& root, const SynopsisSink& sink = nullptr);

// As `blocks.synopsis` has it.
std::optional<std::string> StoredForm(const BlockSynopsis& synopsis);

}  // namespace statstore::catalog
