#include "analyze/watcher.h"

#include <random>
#include <thread>

#include "analyze/targets.h"
#include "common/text.h"

namespace statstore::analyze {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::chrono::milliseconds kPollInterval{500};
constexpr std::chrono::milliseconds kStopCheckInterval{50};

// Renews a claim on a thread and connection of its own, for as long as it lives.
class ClaimKeeper {
 public:
  ClaimKeeper(const Endpoint& server, const wire::ClaimUpdate& claim,
              const std::atomic<bool>& interrupted)
      : thread_([=, this, &interrupted](const std::stop_token& done) {
          const WatchOptions::Seconds interval(claim.lease_seconds / 3);
          for (auto renewed = Clock::now(); !done.stop_requested() && !give_up_;) {
            std::this_thread::sleep_for(std::chrono::milliseconds(5));
            give_up_ = interrupted.load();
            if (Clock::now() - renewed < interval) continue;
            renewed = Clock::now();
            if (!Renew(server, claim)) give_up_ = true;
          }
        }) {}

  // Set once the watcher is interrupted, or the table has passed to another.
  const std::atomic<bool>& give_up() const { return give_up_; }

 private:
  static bool Renew(const Endpoint& server, const wire::ClaimUpdate& claim) {
    try {
      return Client(server, std::chrono::seconds(10)).RenewClaim(claim);
    } catch (const Error&) {
      return true;  // The next try tells.
    }
  }

  std::atomic<bool> give_up_ = false;
  std::jthread thread_;
};

class Watcher {
 public:
  Watcher(const Endpoint& server, FileSystems& file_systems, const WatchOptions& options,
          const Settings& settings, WatchObserver& observer)
      : server_(server),
        file_systems_(file_systems),
        options_(options),
        settings_(settings),
        observer_(observer) {
    std::random_device random;
    request_.holder = fmt::format("{:08x}{:08x}", random(), random());
    request_.__set_catalog(options.catalog);
    request_.databases = options.databases;
    request_.settle_seconds = options.settle.count();
    request_.overdue_seconds = options.overdue.count();
    request_.listing_seconds = options.listing.count();
    request_.lease_seconds = options.lease.count();
  }

  std::optional<wire::Claim> Claim() {
    if (!client_ || !client_->connected()) client_.emplace(server_);
    return client_->ClaimTable(request_);
  }

  void Attend(const wire::Claim& claim) {
    wire::ClaimUpdate update;
    update.holder = request_.holder;
    update.claim = claim;
    update.lease_seconds = request_.lease_seconds;
    const Report report = Examine(update);
    // The watcher's own commits are no reason to come back.
    update.claim.table_version += report.commits;
    update.unfinished = report.interrupted || report.postponed > 0 || report.inaccurate > 0;
    update.claim.list_all &= !report.interrupted;
    update.awaits_files = report.needs_polling;
    client_.value().ReleaseClaim(update);
    observer_.Examined(claim.database + "." + claim.table, report);
  }

 private:
  Report Examine(const wire::ClaimUpdate& update) {
    const wire::Claim& claim = update.claim;
    TableRequest table{.level = options_.level,
                       .if_supported = true,
                       .only_written = !claim.list_all,
                       .await_first_file = true,
                       .settle = claim.overdue ? WatchOptions::Seconds(0) : options_.settle,
                       .puffin = options_.puffin,
                       .add_partitions = options_.add_partitions && claim.list_all};
    table.plan.database = claim.database;
    table.plan.table = claim.table;
    table.plan.__set_catalog(options_.catalog);
    if (IsLeftOut(table.plan)) return {};
    const ClaimKeeper keeper(server_, update, *settings_.interrupted);
    Settings settings = settings_;
    settings.with_totals = false;
    settings.interrupted = &keeper.give_up();
    return Analyze(client_.value(), file_systems_, {table}, settings, observer_);
  }

  bool IsLeftOut(const wire::AnalysisPlanRequest& table) {
    const auto says_so = [](const Parameters& settings) {
      return EqualsIgnoreCase(Trim(FindParameter(settings, kAutogatherParameter).value_or("")),
                              "false");
    };
    wire::AnalysisPlan plan;
    try {
      plan = PlanWithoutTargets(client_.value(), table);
    } catch (const Error& error) {
      if (error.code() != ErrorCode::kNotFound) throw;
      return true;
    }
    try {
      return says_so(plan.table.parameters) || says_so(OpenFormat(file_systems_, plan)->Settings());
    } catch (const Error&) {
      return false;  // The analysis meets the same error, and reports it.
    }
  }

  const Endpoint& server_;
  FileSystems& file_systems_;
  const WatchOptions& options_;
  const Settings& settings_;
  WatchObserver& observer_;
  wire::ClaimRequest request_;
  std::optional<Client> client_;
};

}  // namespace

void Watch(const Endpoint& server, FileSystems& file_systems, const WatchOptions& options,
           const Settings& settings, WatchObserver& observer) {
  Watcher watcher(server, file_systems, options, settings, observer);
  std::optional<wire::Claim> claim = watcher.Claim();
  observer.Started(options.databases);
  for (bool stalled = false; !*settings.interrupted;) {
    try {
      if (claim) {
        watcher.Attend(*std::exchange(claim, std::nullopt));
      } else {
        for (const auto until = Clock::now() + kPollInterval;
             Clock::now() < until && !*settings.interrupted;) {
          std::this_thread::sleep_for(kStopCheckInterval);
        }
      }
      if (!*settings.interrupted) claim = watcher.Claim();
      if (!*settings.interrupted && std::exchange(stalled, false)) observer.Resumed();
    } catch (const Error& error) {
      if (!std::exchange(stalled, true)) observer.Stalled(error.what());
    }
  }
}

}  // namespace statstore::analyze
