#include "analyze/readers/reader.h"

#include "analyze/readers/avro_reader.h"
#include "analyze/readers/line_reader.h"
#include "analyze/readers/orc_reader.h"
#include "analyze/readers/parquet_reader.h"
#include "analyze/readers/text_reader.h"

namespace statstore::analyze {

bool IsSplittable(const Layout& layout, const std::string& name) {
  if (!layout.is_text()) return true;
  // Only a header's first line is sure to start in the first split.
  const TextOptions& text = layout.text;
  return !IsCompressedName(name) && !text.multi_line && text.header_lines <= 1 &&
         text.footer_lines == 0;
}

SplitTotals ReadSplit(const SplitRead& read) {
  if (read.layout.format == Layout::Format::kParquet) return ReadParquet(read);
  if (read.layout.format == Layout::Format::kOrc) return ReadOrc(read);
  if (read.layout.format == Layout::Format::kAvro) return ReadAvro(read);
  return ReadText(read);
}

}  // namespace statstore::analyze
