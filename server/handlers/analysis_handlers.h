#pragma once

#include "catalog/analysis/analyses.h"
#include "catalog/analysis/analysis_writes.h"
#include "server/handlers/base.h"

namespace statstore::server {

class AnalysisHandlers : public virtual HandlerBase {
 public:
  void plan_analysis(wire::AnalysisPlan& out, const wire::AnalysisPlanRequest& request) override {
    out = catalog::PlanAnalysis(store(), Named(request), request);
  }

  void publish_analysis(wire::PublishResponse& out, const wire::PublishRequest& request) override {
    out = catalog::PublishAnalysis(store(), Named(request), request);
  }

  void get_table_totals(wire::TableTotals& out, const wire::TotalsRequest& request) override {
    out = catalog::GetTableTotals(store(), Named(request));
  }
};

}  // namespace statstore::server
