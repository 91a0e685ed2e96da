// What a table's parameters, and its format's own properties, ask of an analysis.
#pragma once

#include "analyze/collect/recipe.h"
#include "analyze/formats/table_format.h"

namespace statstore::analyze {

// The table's parameters, with those that its format adds. Either side can turn sampling off.
Parameters SettingsOf(const wire::AnalysisPlan& plan, const TableFormat& format);

// As Recipe::For, under those settings.
Recipe RecipeFor(const wire::AnalysisPlan& plan, const TableFormat& format, Level level,
                 const std::vector<std::string>& wanted = {},
                 const std::vector<ColumnGroup>& new_groups = {});

}  // namespace statstore::analyze
