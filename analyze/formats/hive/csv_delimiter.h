#pragma once

#include "analyze/formats/listing.h"
#include "analyze/readers/layout.h"

namespace statstore::analyze {

// Sets the layout's delimiter, and whether fields are padded, from the first lines of the files.
// `given` is the user's, or empty. Throws kInvalidInput if those lines leave it open.
void ChooseDelimiter(FileSystems& file_systems, const Listing& listing, const std::string& given,
                     Layout& layout);

}  // namespace statstore::analyze
