#include "analyze/scanner.h"

#include <algorithm>
#include <mutex>
#include <thread>

#include "analyze/formats/live_rows.h"
#include "common/error.h"
#include "stats/hive_hash.h"

namespace statstore::analyze {
namespace {

// The rest of the memory is for the program itself and for results on their way to the server.
constexpr double kShareForReaders = 0.3;
constexpr double kShareForCollectors = 0.4;
constexpr double kShareForDeletes = 0.1;
constexpr int64_t kLeastCollectorBytes = 12 << 20;
constexpr int64_t kSmallestSplit = 1 << 20;
constexpr int64_t kLargestSplit = 128 << 20;
constexpr int64_t kSplitsPerThread = 16;

int64_t ShareOfMemory(const Resources& resources, double share) {
  return static_cast<int64_t>(static_cast<double>(resources.memory_bytes) * share);
}

// A small partition in a store takes longer to ask for than to read, and little memory.
int64_t WantedThreads(const Resources& resources, std::span<const ScanJob> jobs) {
  constexpr int64_t kSmallJobBytes = 8 << 20;
  constexpr int64_t kThreadsPerWaitingCore = 8;
  const auto mostly_waits = [](const ScanJob& job) {
    return !job.listing.location.is_local() && job.Bytes() <= kSmallJobBytes;
  };
  const bool waits = resources.more_while_waiting && std::ranges::all_of(jobs, mostly_waits);
  return resources.threads * (waits ? kThreadsPerWaitingCore : 1);
}

// A store's times are whole seconds. A file that is read within the second of its writing could be
// replaced by one of the same size and time, and the analysis would pass for that one's.
void AwaitDistinctTimes(std::span<const ScanJob> jobs) {
  // A second, and some more for a store whose clock is behind ours.
  constexpr std::chrono::milliseconds kLongestWait{1'250};
  std::chrono::nanoseconds newest{0};
  for (const ScanJob& job : jobs) {
    if (job.listing.location.is_local()) continue;
    newest = std::max(newest, std::chrono::nanoseconds(job.listing.LastModified()));
  }
  const auto age = std::chrono::system_clock::now().time_since_epoch() - newest;
  std::this_thread::sleep_for(kLongestWait - std::max(age, decltype(age)::zero()));
}

// Threads take the splits in order. Each keeps one collector for as long as its splits are of one
// job, and then adds it to the job's. So only about two collectors per thread exist at once.
class ScanPool {
 public:
  ScanPool(FileSystems& file_systems, const Recipe& recipe, std::span<const ScanJob> jobs,
           const Resources& resources, ScanControl& control,
           const std::function<void(size_t, ScanResult)>& finished)
      : file_systems_(file_systems),
        recipe_(recipe),
        jobs_(jobs),
        control_(control),
        finished_(finished),
        threads_(std::clamp<int64_t>(
            ShareOfMemory(resources, kShareForCollectors) / kLeastCollectorBytes - 1, 1,
            WantedThreads(resources, jobs))),
        collector_bytes_(ShareOfMemory(resources, kShareForCollectors) / (threads_ + 1)),
        load_(resources.load),
        readers_memory_(ShareOfMemory(resources, kShareForReaders)),
        live_rows_(file_systems, ShareOfMemory(resources, kShareForDeletes)),
        states_(jobs.size()) {
    int64_t bytes = 0;
    for (const ScanJob& job : jobs) bytes += job.Bytes();
    // A footer is read once for each split, and may be all that is read.
    const int64_t wanted =
        recipe.columns.empty() ? kLargestSplit : bytes / threads_ / kSplitsPerThread;
    for (size_t job = 0; job < jobs.size(); ++job) {
      AddSplits(job, std::clamp(wanted, kSmallestSplit, kLargestSplit));
    }
  }

  void Run() {
    AwaitDistinctTimes(jobs_);
    RunOnThreads(std::min<size_t>(threads_, splits_.size()), [this] { Work(); });
  }

 private:
  struct FileSplit {
    size_t job;
    // Null for the one split of a job that has no data.
    const DataFile* file;
    int64_t begin;
    int64_t end;
  };

  // What one thread, or all that have left the job, found in its splits.
  struct Partial {
    size_t splits = 0;
    SplitTotals totals;
    std::unique_ptr<PartitionCollector> collector;
    std::optional<std::string> failure;
    Doubt doubt;
  };

  struct JobState {
    size_t splits = 0;
    std::atomic<bool> failed = false;
    std::mutex mutex;
    Partial done;  // Guarded by mutex.
  };

  void AddSplits(size_t job, int64_t size) {
    const size_t before = splits_.size();
    const ScanJob& scan = jobs_[job];
    for (size_t i = 0; i < scan.listing.files.size(); ++i) {
      const DataFile& file = scan.listing.files[i];
      const ByteRange range = scan.ranges.empty() ? ByteRange{0, file.size} : scan.ranges.at(i);
      const int64_t step = IsSplittable(*scan.layout, scan.listing, file) ? size : file.size;
      for (int64_t begin = range.begin; begin < range.end; begin += step) {
        splits_.push_back({job, &file, begin, std::min(begin + step, range.end)});
      }
    }
    if (splits_.size() == before) splits_.push_back({job, nullptr, 0, 0});
    states_[job].splits = splits_.size() - before;
  }

  void Work() {
    Partial partial;
    size_t job = 0;
    for (size_t next = next_split_++; next < splits_.size() && !control_.stop;
         next = next_split_++) {
      const FileSplit& split = splits_[next];
      if (split.job != job) Leave(job, std::exchange(partial, {}));
      job = split.job;
      const auto started = std::chrono::steady_clock::now();
      try {
        if (!states_[job].failed) Read(split, partial);
      } catch (const std::exception& error) {
        if (control_.stop) return;
        states_[job].failed = true;
        const Listing& listing = jobs_[job].listing;
        partial.failure =
            fmt::format("cannot read {}: {}", listing.PathOf(split.file ? *split.file : DataFile()),
                        error.what());
      }
      ++partial.splits;
      control_.bytes_done += split.end - split.begin;
      if (load_ < 1) Rest(started);
    }
    Leave(job, std::move(partial));
  }

  void Rest(std::chrono::steady_clock::time_point started) const {
    using Seconds = std::chrono::duration<double>;
    constexpr Seconds kNap{0.1};
    Seconds left = (std::chrono::steady_clock::now() - started) * (1 / load_ - 1);
    for (; left.count() > 0 && !control_.stop; left -= kNap) {
      std::this_thread::sleep_for(std::min(left, kNap));
    }
  }

  void Read(const FileSplit& split, Partial& partial) {
    const ScanJob& job = jobs_[split.job];
    if (!partial.collector) {
      partial.collector = std::make_unique<PartitionCollector>(recipe_, job.key_values, job.share,
                                                               job.Bytes(), collector_bytes_);
    }
    if (split.file == nullptr) return;
    // The last part of the location tells partitions apart, and stays when a table moves.
    const std::string& path = job.listing.location.path();
    const uint64_t seed = HiveHash(path.substr(path.rfind('/') + 1) + "/" + split.file->name);
    Doubt doubt;
    const SplitTotals totals =
        live_rows_.Read(job.listing, *split.file,
                        {.layout = *job.layout,
                         .columns = recipe_.columns,
                         .file = OpenDataFile(file_systems_, job.listing, *split.file),
                         .name = job.listing.PathOf(*split.file),
                         .is_remote = !job.listing.location.is_local(),
                         .begin = split.begin,
                         .end = split.end,
                         .memory = readers_memory_,
                         .doubt = doubt,
                         .consume = [&](const Batch& batch) {
                           if (control_.stop) throw Error(ErrorCode::kFailed, "stopped");
                           partial.collector->Add(batch, seed);
                           doubt.Add(DoubtOfUndeclared(batch, *job.layout));
                         }});
    if (doubt) {
      doubt.reason += fmt::format(" ({})", job.listing.PathOf(*split.file));
      partial.doubt.Add(doubt);
    }
    partial.totals.rows += totals.rows;
    partial.totals.raw_bytes += totals.raw_bytes;
  }

  // Hive reads NULL from a column that was added to the table without CASCADE.
  Doubt DoubtOfUndeclared(const Batch& batch, const Layout& layout) const {
    for (size_t i = 0; i < batch.columns.size(); ++i) {
      const ScanColumn& column = recipe_.columns[batch.first_column + i];
      if (column.field < layout.first_undeclared || batch.columns[i].values() == 0) continue;
      return Doubt::OfAnyEngine(
          fmt::format("the column {} has values in a partition that lacks it", column.name));
    }
    return {};
  }

  void Leave(size_t job, Partial partial) {
    if (partial.splits == 0) return;
    JobState& state = states_[job];
    const std::lock_guard lock(state.mutex);
    Partial& done = state.done;
    done.splits += partial.splits;
    done.totals.rows += partial.totals.rows;
    done.totals.raw_bytes += partial.totals.raw_bytes;
    if (!done.failure) done.failure = std::move(partial.failure);
    done.doubt.Add(partial.doubt);
    ScanResult result{.totals = done.totals, .doubt = done.doubt};
    try {
      if (!done.collector) {
        done.collector = std::move(partial.collector);
      } else if (!state.failed) {
        done.collector->Merge(std::move(*partial.collector));
      }
      const bool is_done = done.splits == state.splits && !state.failed;
      if (is_done && jobs_[job].stays_unfinished) {
        result.unfinished = std::move(done.collector);
      } else if (is_done) {
        result.collected = std::move(*done.collector).Finish(done.totals.rows);
      }
    } catch (const std::exception& error) {
      state.failed = true;
      done.failure = error.what();
    }
    if (done.splits < state.splits) return;
    result.failure = std::exchange(done, {}).failure;
    finished_(job, std::move(result));
  }

  FileSystems& file_systems_;
  const Recipe& recipe_;
  const std::span<const ScanJob> jobs_;
  ScanControl& control_;
  const std::function<void(size_t, ScanResult)>& finished_;
  const int64_t threads_;
  const int64_t collector_bytes_;
  const double load_;
  MemoryGate readers_memory_;
  LiveRows live_rows_;
  std::vector<JobState> states_;
  std::vector<FileSplit> splits_;
  std::atomic<size_t> next_split_ = 0;
};

}  // namespace

int64_t ScanJob::Bytes() const {
  int64_t bytes = 0;
  for (const ByteRange& range : ranges) bytes += range.end - range.begin;
  return ranges.empty() ? listing.TotalBytes() : bytes;
}

void RunOnThreads(size_t threads, const std::function<void()>& work) {
  std::vector<std::jthread> others;
  for (size_t i = 1; i < threads; ++i) others.emplace_back(work);
  work();
}

void ScanJobs(FileSystems& file_systems, const Recipe& recipe, std::span<const ScanJob> jobs,
              const Resources& resources, ScanControl& control,
              const std::function<void(size_t, ScanResult)>& finished) {
  ScanPool(file_systems, recipe, jobs, resources, control, finished).Run();
}

}  // namespace statstore::analyze
