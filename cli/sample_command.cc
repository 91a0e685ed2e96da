#include <filesystem>

#include "analyze/known_formats.h"
#include "analyze/register/registration.h"
#include "analyze/register/sample_warehouse.h"
#include "cli/commands.h"
#include "cli/json_output.h"
#include "cli/output.h"

namespace statstore::cli {
namespace {

constexpr const char* kSampleDatabase = "sample";

constexpr std::string_view kSampleNextSteps = R"(Next:
  statstore analyze sample
  statstore describe sample.orders
  statstore estimate "SELECT * FROM sample.orders o JOIN sample.customers c ON o.customer_id = c.id WHERE o.month = '2024-12' AND c.joined >= DATE '2021-01-01'"
)";

// `root` is empty or missing, and is left so on failure.
std::vector<analyze::SampleTable> MakeSample(const Invocation& invocation,
                                             const std::filesystem::path& root) {
  const bool made_root = std::filesystem::create_directories(root);
  try {
    auto tables = analyze::WriteSampleWarehouse(root);
    std::vector<analyze::DiscoveredTable> registrations;
    registrations.reserve(tables.size());
    for (const analyze::SampleTable& table : tables) {
      registrations.push_back(analyze::DiscoverTable(
          invocation.file_systems, Location::Parse((root / table.name).string()),
          invocation.catalog, kSampleDatabase, table.name));
    }
    analyze::StoreRegistrations(invocation.client, registrations);
    return tables;
  } catch (const std::exception&) {
    std::error_code ignored;
    for (const std::string_view table : analyze::kSampleTables) {
      std::filesystem::remove_all(root / table, ignored);
    }
    if (made_root) std::filesystem::remove(root, ignored);
    throw;
  }
}

}  // namespace

void Sample(const Invocation& invocation, const std::string& directory) {
  if (directory.empty()) throw Error(ErrorCode::kInvalidInput, "the directory's name is empty");
  const std::filesystem::path root = std::filesystem::absolute(directory).lexically_normal();
  if (exists(root) && !(is_directory(root) && is_empty(root))) {
    throw Error(ErrorCode::kAlreadyExists,
                "{} already exists; give `statstore sample` a new or empty directory",
                root.string());
  }
  boost::json::array tables;
  std::vector<std::vector<std::string>> rows{{"table", "rows"}};
  for (const analyze::SampleTable& table : MakeSample(invocation, root)) {
    const std::string name = fmt::format("{}.{}", kSampleDatabase, table.name);
    tables.push_back({{"table", name}, {"rows", table.rows}});
    rows.push_back({name, WithSeparators(table.rows)});
  }
  if (invocation.json) return PrintJson({{"directory", root.string()}, {"tables", tables}});
  fmt::print("Wrote a sample warehouse to {} and registered it.\n\n{}\n{}",
             Printable(root.string()), FormatTable(rows), kSampleNextSteps);
}

}  // namespace statstore::cli
