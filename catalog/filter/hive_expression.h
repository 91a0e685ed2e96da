#pragma once

#include <string_view>

#include "catalog/filter/filter.h"

namespace statstore::catalog {

// The filter that means exactly what the `expr` of a Hive request means: a Kryo image of
// comparisons between keys and constants, joined by AND and OR, or the text that MSCK sends.
// Anything else throws kDeclined.
Filter DecodeHiveExpression(std::string_view expression);

}  // namespace statstore::catalog
