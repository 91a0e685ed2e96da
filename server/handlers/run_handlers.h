#pragma once

#include "catalog/analysis/claims.h"
#include "catalog/analysis/runs.h"
#include "server/handlers/base.h"

namespace statstore::server {

class RunHandlers : public virtual HandlerBase {
 public:
  int64_t open_run(const wire::OpenRunRequest& request) override {
    const int64_t run = catalog::OpenRun(store(), Named(request), request);
    NoteRun(run);
    return run;
  }

  void publish_task(const wire::PublishTaskRequest& request) override {
    NoteRun(request.run);
    catalog::PublishTask(store(), request);
  }

  void describe_run(wire::RunDescription& out, int64_t run) override {
    out = catalog::DescribeRun(store(), run);
  }

  void commit_runs(std::vector<wire::RunOutcome>& out,
                   const std::vector<wire::RunCommit>& commits) override {
    for (const wire::RunCommit& commit : commits) NoteRun(commit.run);
    out = catalog::CommitRuns(store(), commits,
                              [](const TableName& name) { NoteObject(name, name.table); });
  }

  void abort_run(int64_t run) override {
    NoteRun(run);
    catalog::AbortRun(store(), run);
  }

  void claim_table(wire::ClaimResponse& out, const wire::ClaimRequest& request) override {
    out = catalog::ClaimTable(store(), request);
  }

  bool renew_claim(const wire::ClaimUpdate& update) override {
    return catalog::RenewClaim(store(), update);
  }

  bool release_claim(const wire::ClaimUpdate& update) override {
    return catalog::ReleaseClaim(store(), update);
  }

 private:
  static void NoteRun(int64_t run) { NoteObject(fmt::format("run {}", run)); }
};

}  // namespace statstore::server
