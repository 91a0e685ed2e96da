#include "cli/file_check.h"

#include "analyze/survey.h"
#include "cli/analyze_command.h"

namespace statstore::cli {

std::vector<wire::TableReference> FileCheck::Changed(
    const std::vector<wire::TableReference>& tables) {
  notes_.clear();
  std::vector<wire::TableReference> changed;
  if (!invocation_.check_files) return changed;
  for (const wire::TableReference& table : tables) {
    const std::pair name(table.database, table.table);
    if (!findings_.contains(name)) findings_[name] = Check(table);
    const Finding& finding = findings_[name];
    if (finding.changed) changed.push_back(table);
    if (!finding.note.empty()) notes_.push_back(finding.note);
  }
  return changed;
}

FileCheck::Finding FileCheck::Check(const wire::TableReference& table) const {
  try {
    const std::vector<std::string> changed = analyze::FindChangedTargets(
        invocation_.client, invocation_.file_systems,
        PlanRequestFor({invocation_.catalog, table.database, table.table}),
        [](const std::string& /*partition*/) { return true; });
    if (changed.empty()) return {};
    return {true, fmt::format("the files of {0}.{1} have changed, so its statistics guarantee "
                              "nothing; run: statstore analyze {0}.{1}",
                              table.database, table.table)};
  } catch (const Error& error) {
    return {false, fmt::format(
                       "the files of {}.{} are taken to be unchanged, as they cannot be listed: {}",
                       table.database, table.table, error.what())};
  }
}

}  // namespace statstore::cli
