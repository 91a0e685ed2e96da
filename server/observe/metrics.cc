#include "server/observe/metrics.h"

#include <prometheus/counter.h>
#include <prometheus/gauge.h>
#include <prometheus/histogram.h>
#include <prometheus/registry.h>
#include <prometheus/text_serializer.h>

#include "server/transport/thrift_server.h"
#include "storage/pool.h"

namespace statstore::server {

struct Metrics::Impl {
  prometheus::Family<prometheus::Counter>& Counters(const std::string& name,
                                                    const std::string& help) {
    return prometheus::BuildCounter().Name("statstore_" + name).Help(help).Register(registry);
  }

  void Gauge(const std::string& name, const std::string& help, const prometheus::Labels& labels,
             std::function<size_t()> read) {
    prometheus::Gauge& gauge = prometheus::BuildGauge()
                                   .Name("statstore_" + name)
                                   .Help(help)
                                   .Register(registry)
                                   .Add(labels);
    updates.emplace_back(
        [&gauge, read = std::move(read)] { gauge.Set(static_cast<double>(read())); });
  }

  prometheus::Registry registry;
  prometheus::Family<prometheus::Counter>& calls =
      Counters("calls_total", "Calls that have ended.");
  prometheus::Family<prometheus::Counter>& errors =
      Counters("call_errors_total", "Calls that ended in an error.");
  prometheus::Family<prometheus::Counter>& refusals =
      Counters("refusals_total", "Connections, logins and calls that were turned away.");
  prometheus::Family<prometheus::Histogram>& seconds =
      prometheus::BuildHistogram()
          .Name("statstore_call_seconds")
          .Help("From a request's last byte to its reply's first, the queue included.")
          .Register(registry);
  const prometheus::Histogram::BucketBoundaries buckets{0.00025, 0.001, 0.0025, 0.01, 0.025, 0.1,
                                                        0.25,    1,     2.5,    10,   60};
  std::mutex updating;
  std::vector<std::function<void()>> updates;
};

Metrics::Metrics() : impl_(std::make_unique<Impl>()) {}
Metrics::~Metrics() = default;

void Metrics::CountCall(const std::string& method, std::chrono::duration<double> time,
                        std::string_view error) {
  const prometheus::Labels labels{{"method", method}};
  impl_->calls.Add(labels).Increment();
  impl_->seconds.Add(labels, impl_->buckets).Observe(time.count());
  if (error.empty()) return;
  impl_->errors.Add({{"method", method}, {"error", std::string(error)}}).Increment();
}

void Metrics::CountRefusal(const std::string& reason) {
  impl_->refusals.Add({{"reason", reason}}).Increment();
}

void Metrics::Watch(storage::Pool& pool) {
  const std::string help = "Open connections to PostgreSQL.";
  impl_->Gauge("pool_connections", help, {{"state", "busy"}},
               [&pool] { return pool.CurrentUsage().lent; });
  impl_->Gauge("pool_connections", help, {{"state", "idle"}},
               [&pool] { return pool.CurrentUsage().idle; });
  impl_->Gauge("pool_capacity", "The most connections to PostgreSQL.", {},
               [&pool] { return pool.CurrentUsage().capacity; });
}

void Metrics::Watch(const TransportUsage& transport) {
  const auto watch = [&](const std::string& name, const std::string& help, const auto& figure) {
    impl_->Gauge(name, help, {}, [&figure] { return figure.load(); });
  };
  watch("connections", "Open client connections.", transport.connections);
  watch("calls_queued", "Calls that wait for a worker.", transport.queued_calls);
  watch("calls_running", "Calls that have a worker.", transport.running_calls);
  watch("request_bytes", "Bytes of requests that are held.", transport.request_bytes);
  watch("reply_bytes", "Bytes of replies that wait for their clients.", transport.reply_bytes);
}

void Metrics::WatchCache(const std::string& name, std::function<CacheUsage()> read) {
  impl_->Gauge("cache_bytes", "Memory that a cache holds.", {{"cache", name}},
               [read] { return read().bytes; });
  impl_->Gauge("cache_capacity_bytes", "Memory that a cache may hold.", {{"cache", name}},
               [read] { return read().capacity_bytes; });
  auto& lookups = impl_->Counters("cache_lookups_total", "Look-ups in a cache.");
  prometheus::Counter& hits = lookups.Add({{"cache", name}, {"result", "hit"}});
  prometheus::Counter& misses = lookups.Add({{"cache", name}, {"result", "miss"}});
  impl_->updates.emplace_back([&hits, &misses, read = std::move(read)] {
    const CacheUsage usage = read();
    hits.Increment(static_cast<double>(usage.hits) - hits.Value());
    misses.Increment(static_cast<double>(usage.misses) - misses.Value());
  });
}

std::string Metrics::Render() {
  const std::lock_guard lock(impl_->updating);
  for (const auto& update : impl_->updates) update();
  return prometheus::TextSerializer().Serialize(impl_->registry.Collect());
}

}  // namespace statstore::server
