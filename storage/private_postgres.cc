#include "storage/private_postgres.h"

#include <fcntl.h>
#include <glog/logging.h>
#include <grp.h>
#include <libpq-fe.h>
#include <pwd.h>
#include <sys/file.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include <array>
#include <chrono>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <fstream>

#include "common/error.h"
#include "common/text.h"

namespace statstore::storage {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;

constexpr const char* kLogName = "postgres.log";

// The directory by way of an open descriptor. PostgreSQL's unprivileged user can then reach it
// below a private parent such as root's home, and a socket's path stays within 108 bytes.
std::string PathThrough(const FileDescriptor& directory) {
  return fmt::format("/proc/self/fd/{}", directory.get());
}

FileDescriptor OpenOrThrow(const fs::path& path, int flags) {
  FileDescriptor fd(open(path.c_str(), flags | O_CLOEXEC | O_NOFOLLOW, 0600));
  if (fd.get() < 0) {
    throw Error(ErrorCode::kFailed, "cannot open {}: {}", path.string(), std::strerror(errno));
  }
  return fd;
}

// An existing cluster needs the major version that created it; a new one gets the newest.
fs::path FindPrograms(const fs::path& cluster) {
  int wanted = 0;
  std::ifstream(cluster / "PG_VERSION") >> wanted;
  for (int major = wanted > 0 ? wanted : 30; major >= std::max(wanted, 14); --major) {
    fs::path programs = fmt::format("/usr/lib/postgresql/{}/bin", major);
    if (fs::exists(programs / "postgres")) return programs;
  }
  const char* search_path = std::getenv("PATH");
  for (const fs::path programs : Split(search_path ? search_path : "", ':')) {
    std::error_code unreadable;
    if (fs::exists(programs / "postgres", unreadable)) return fs::absolute(programs);
  }
  throw Error(ErrorCode::kFailed,
              "PostgreSQL's server programs are not installed; install the package postgresql, or "
              "give --postgres_bin=DIR or --postgres=URL");
}

}  // namespace

PrivatePostgres::PrivatePostgres(const fs::path& directory, const fs::path& programs,
                                 size_t connections)
    : directory_(directory), connections_(connections) {
  ClaimDirectory();
  programs_ = programs.empty() ? FindPrograms(directory / "data") : fs::absolute(programs);
  if (!fs::exists(directory / "data")) CreateCluster();
  server_ = StartServer();
  AwaitReady();
  supervisor_ = std::thread(&PrivatePostgres::Supervise, this);
}

PrivatePostgres::~PrivatePostgres() {
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
    if (server_ > 0) kill(server_, SIGINT);  // A fast, clean shutdown.
  }
  stop_requested_.notify_one();
  supervisor_.join();
}

std::string PrivatePostgres::url() const {
  return fmt::format("host={} port=5432 user=statstore dbname=postgres",
                     PathThrough(directory_fd_));
}

void PrivatePostgres::ClaimDirectory() {
  fs::create_directories(directory_);
  directory_fd_ = OpenOrThrow(fs::canonical(directory_), O_RDONLY | O_DIRECTORY);
  owner_lock_ = OpenOrThrow(fs::canonical(directory_), O_RDONLY | O_DIRECTORY);
  if (flock(owner_lock_.get(), LOCK_EX | LOCK_NB) != 0) {
    throw Error(ErrorCode::kFailed,
                "another statstored is using {}; give a different --data_dir, or share one "
                "database through --postgres",
                directory_.string());
  }
  struct stat status{};
  fstat(directory_fd_.get(), &status);
  user_ = status.st_uid;
  group_ = status.st_gid;
  if (user_ == 0 && geteuid() == 0) {  // PostgreSQL refuses to run as root.
    const passwd* account = getpwnam("postgres");
    if (account == nullptr) account = getpwnam("nobody");
    if (account == nullptr) {
      throw Error(ErrorCode::kFailed, "there is no user postgres or nobody to run PostgreSQL as");
    }
    user_ = account->pw_uid;
    group_ = account->pw_gid;
  }
  // The socket needs no password, so these permissions are what protects the database.
  if (fchown(directory_fd_.get(), user_, group_) != 0 || fchmod(directory_fd_.get(), 0700) != 0) {
    throw Error(ErrorCode::kFailed, "cannot make {} private: {}", directory_.string(),
                std::strerror(errno));
  }
}

// Built aside and renamed, so that an interrupted first start leaves no half-made cluster.
void PrivatePostgres::CreateCluster() {
  LOG(INFO) << "Creating a PostgreSQL cluster in " << directory_.string();
  AwaitEarlierProcesses();
  fs::remove_all(directory_ / "new");
  const pid_t initdb =
      Spawn({programs_ / "initdb", "--pgdata=" + PathThrough(directory_fd_) + "/new",
             "--username=statstore", "--auth=trust", "--encoding=UTF8", "--locale=C",
             "--data-checksums"});
  int status = 0;
  waitpid(initdb, &status, 0);
  if (status != 0) Fail("initdb failed");
  fs::rename(directory_ / "new", directory_ / "data");
  fsync(directory_fd_.get());
}

// Every PostgreSQL process inherits the locked log, so getting the lock proves that none is left
// from before a kill. Process ids could not: they are reused, and zombies keep theirs.
FileDescriptor PrivatePostgres::AwaitEarlierProcesses() const {
  FileDescriptor log = OpenOrThrow(directory_ / kLogName, O_WRONLY | O_CREAT | O_APPEND);
  const auto deadline = std::chrono::steady_clock::now() + 60s;
  while (flock(log.get(), LOCK_EX | LOCK_NB) != 0) {
    if (std::chrono::steady_clock::now() > deadline) Fail("an earlier PostgreSQL is still running");
    std::this_thread::sleep_for(10ms);
  }
  if (fchown(log.get(), user_, group_) != 0) Fail("cannot hand the log to PostgreSQL's user");
  return log;
}

pid_t PrivatePostgres::Spawn(std::vector<std::string> command) const {
  const FileDescriptor log = AwaitEarlierProcesses();
  std::vector<char*> arguments;
  arguments.reserve(command.size() + 1);
  for (std::string& word : command) arguments.push_back(word.data());
  arguments.push_back(nullptr);
  std::string path = "PATH=/usr/bin:/bin";
  const std::array<char*, 2> environment{path.data(), nullptr};

  const pid_t parent = getpid();
  const pid_t child = fork();
  if (child < 0) Fail("cannot start a process");
  if (child > 0) return child;

  // A session of its own keeps Ctrl-C from reaching PostgreSQL before calls have drained.
  setsid();
  dup2(log.get(), STDOUT_FILENO);
  dup2(log.get(), STDERR_FILENO);
  close_range(STDERR_FILENO + 1, ~0U, CLOSE_RANGE_CLOEXEC);
  fcntl(directory_fd_.get(), F_SETFD, 0);
  const bool unprivileged =
      geteuid() != 0 || (setgroups(0, nullptr) == 0 && setgid(group_) == 0 && setuid(user_) == 0);
  // Changing user resets the parent-death signal, so it is set afterwards.
  if (unprivileged && prctl(PR_SET_PDEATHSIG, SIGINT) == 0 && getppid() == parent &&
      chdir("/") == 0) {
    execve(arguments[0], arguments.data(), environment.data());
  }
  perror(arguments[0]);
  _exit(127);
}

pid_t PrivatePostgres::StartServer() const {
  AwaitEarlierProcesses();
  fs::remove(directory_ / "data/postmaster.pid");
  fs::remove(directory_ / ".s.PGSQL.5432.lock");
  const std::string home = PathThrough(directory_fd_);
  return Spawn({programs_ / "postgres", "-D", home + "/data", "--listen_addresses=", "--port=5432",
                "--unix_socket_directories=" + home, "--fsync=on", "--synchronous_commit=on",
                "--full_page_writes=on", fmt::format("--max_connections={}", connections_ + 20)});
}

// Has no deadline, as recovery takes as long as it takes.
void PrivatePostgres::AwaitReady() {
  while (PQping(url().c_str()) != PQPING_OK) {
    if (waitpid(server_, nullptr, WNOHANG) != 0) Fail("PostgreSQL did not start");
    std::this_thread::sleep_for(5ms);
  }
}

void PrivatePostgres::Supervise() {
  std::unique_lock lock(mutex_);
  while (true) {
    if (const pid_t server = server_; server > 0) {
      lock.unlock();
      // Reaped only under the lock, so that the destructor never signals a reused id.
      siginfo_t exit_info{};
      while (waitid(P_PID, server, &exit_info, WEXITED | WNOWAIT) != 0 && errno == EINTR) {
      }
      lock.lock();
      waitpid(std::exchange(server_, 0), nullptr, 0);
    }
    if (stop_requested_.wait_for(lock, 500ms, [this] { return stopping_; })) return;
    LOG(ERROR) << "PostgreSQL stopped; restarting it. See " << (directory_ / kLogName).string();
    try {
      server_ = StartServer();
    } catch (const std::exception& error) {
      LOG(ERROR) << error.what();
    }
  }
}

void PrivatePostgres::Fail(std::string_view what) const {
  std::ifstream log(directory_ / kLogName);
  std::string cause;
  for (std::string line; std::getline(log, line);) {
    if (!line.empty() && line.find("LOG:") == std::string::npos) cause = line;
  }
  throw Error(ErrorCode::kFailed, "{}; see {}, which ends: {}", what,
              (directory_ / kLogName).string(), cause);
}

}  // namespace statstore::storage
