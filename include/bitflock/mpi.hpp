// An executor for many machines. It is opt-in: link MPI, and start the program with mpirun.
//
// Every rank runs the same program and makes the same calls. They share the tasks of each map and all get every result,
// so they stay in step, and the outcome is that of one process. With in_flight, rank 0 alone runs the search.
#pragma once

#include <mpi.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <climits>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <exception>
#include <iterator>
#include <mutex>
#include <optional>
#include <stdexcept>
#include <string>
#include <thread>
#include <type_traits>
#include <utility>
#include <vector>

#include "bitflock/core/archive.hpp"
#include "bitflock/core/error.hpp"
#include "bitflock/core/executor.hpp"
#include "bitflock/core/simd.hpp"
#include "bitflock/mpi/rank_crew.hpp"
#include "bitflock/mpi/task_failure.hpp"

namespace bitflock {
namespace detail {

inline bool mpi_has_ended() {
  int ended = 0;
  MPI_Finalized(&ended);
  return ended != 0;
}

// A process can start MPI only once, so it must stay up for any later Mpi.
inline void start_mpi() {
  if (mpi_has_ended()) throw std::logic_error("an Mpi cannot be made after MPI_Finalize");
  int started = 0;
  int level = 0;
  MPI_Initialized(&started);
  if (started == 0) {
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_SERIALIZED, &level);
    std::atexit([] {
      if (!mpi_has_ended()) MPI_Finalize();
    });
  }
  MPI_Query_thread(&level);
  if (level < MPI_THREAD_SERIALIZED) throw std::runtime_error("Mpi needs MPI started with MPI_THREAD_SERIALIZED");
}

// What one rank did for one map.
struct RankReport {
  bool leaving = false;
  std::size_t count = 0;
  std::uint64_t tickets = 0;  // how far it advanced the shared counter
  std::vector<std::pair<std::size_t, std::string>> results{};
  std::optional<TaskFailure> failure{};

  template <class Archive>
  void serialize(Archive& archive) {
    archive(leaving, count, tickets, results, failure);
  }
};

}  // namespace detail

// Every rank makes one, uses it from one thread, and destroys it. The first starts MPI, which then ends with the
// program, unless the program has started MPI itself, with at least MPI_THREAD_SERIALIZED.
class Mpi {
 public:
  // `threads` is for each rank; 0 means one for each core.
  explicit Mpi(std::size_t threads = 1, MPI_Comm communicator = MPI_COMM_WORLD) : threads_(threads) {
    detail::start_mpi();
    MPI_Comm_dup(communicator, &communicator_);
    MPI_Comm_set_errhandler(communicator_, MPI_ERRORS_ARE_FATAL);
    MPI_Comm_rank(communicator_, &rank_);
    MPI_Comm_size(communicator_, &ranks_);

    // Scores must not depend on which machine computed them.
    int path = static_cast<int>(vector_path());
    MPI_Allreduce(MPI_IN_PLACE, &path, 1, MPI_INT, MPI_MIN, communicator_);
    set_vector_path(static_cast<VectorPath>(path));

    std::uint64_t* counter = nullptr;
    MPI_Win_allocate(sizeof *counter, sizeof *counter, MPI_INFO_NULL, communicator_, static_cast<void*>(&counter),
                     &window_);
    *counter = 0;
    MPI_Win_lock_all(0, window_);
    MPI_Win_sync(window_);
    MPI_Barrier(communicator_);
    if (rank_ == 0 && ranks_ > 1) server_ = std::thread{[this] { serve(); }};
  }
  Mpi(const Mpi&) = delete;
  Mpi& operator=(const Mpi&) = delete;

  // A rank that leaves early, say by an exception of its own, makes the others' maps throw rather than wait for it.
  ~Mpi() {
    advance_counter(std::uint64_t{1} << 40);
    closing_ = true;
    if (server_.joinable()) server_.join();
    for (bool all_leaving = false; !all_leaving;) {
      const std::vector<detail::RankReport> reports = exchange({.leaving = true});
      all_leaving = std::all_of(reports.begin(), reports.end(), [](const auto& report) { return report.leaving; });
    }
    MPI_Win_unlock_all(window_);
    MPI_Win_free(&window_);
    MPI_Comm_free(&communicator_);
  }

  [[nodiscard]] std::size_t rank() const { return static_cast<std::size_t>(rank_); }
  [[nodiscard]] std::size_t ranks() const { return static_cast<std::size_t>(ranks_); }
  // In this rank.
  [[nodiscard]] std::size_t workers() const { return threads_.workers(); }

  // Hands out indices as threads come free; a single task runs on rank 0. The results' type must suit archive.hpp.
  // If a task throws, every rank throws its message as a std::invalid_argument, DataError or std::runtime_error.
  template <std::invocable<std::size_t, std::size_t> Task>
  std::vector<TaskResult<Task>> map(std::size_t count, Task&& task) const {
    std::vector<TaskResult<Task>> results(count);
    for_each_result(count, task,
                    [&](std::size_t index, TaskResult<Task> result) { results[index] = std::move(result); });
    return results;
  }

  // Like map, but every rank calls take(index, result) for each task that ended well, even if others threw.
  template <std::invocable<std::size_t, std::size_t> Task, std::invocable<std::size_t, TaskResult<Task>> Take>
  void for_each_result(std::size_t count, Task&& task, Take take) const {
    if (mapping_.exchange(true)) throw std::logic_error("Mpi::map cannot be called from one of its own tasks");
    detail::RankReport mine{.count = count};
    const auto attempt = [&](std::size_t index, std::size_t worker) {
      try {
        std::string result = to_bytes(task(index, worker));
        const std::lock_guard lock{mutex_};
        mine.results.emplace_back(index, std::move(result));
      } catch (...) {
        const std::lock_guard lock{mutex_};
        if (!mine.failure || index < mine.failure->index)
          mine.failure = detail::TaskFailure::of(std::current_exception(), index);
      }
    };
    if (count == 1 && rank_ == 0) attempt(0, 0);
    threads_.map(count > 1 ? workers() : 0, [&](std::size_t, std::size_t worker) {
      for (std::size_t index = 0; (index = next_index(mine)) < count;) attempt(index, worker);
      return true;
    });
    mapping_ = false;

    const detail::RankReport all = combine(exchange(mine), count);
    for (const auto& [index, bytes] : all.results) {
      TaskResult<Task> result{};
      from_bytes(bytes, result);
      take(index, std::move(result));
    }
    if (all.failure) std::rethrow_exception(all.failure->exception());
  }

  // For in_flight: rank 0 calls leader(crew) with a crew of all ranks' threads, and every rank gets its result.
  template <std::invocable<detail::Crew&> Leader>
  auto lead(const detail::Crew::Task& task, Leader leader) const {
    std::vector<std::size_t> threads(ranks());
    const detail::RankReport mine{.results = {{rank(), to_bytes(workers())}}};
    for (const auto& [other, bytes] : combine(exchange(mine), 0).results) from_bytes(bytes, threads[other]);
    std::invoke_result_t<Leader, detail::Crew&> result{};
    std::exception_ptr failure;
    if (rank_ != 0) {
      detail::RankCrew::serve(communicator_, workers(), task);
    } else {
      try {
        detail::RankCrew crew{communicator_, threads, task};
        result = leader(crew);
      } catch (...) {
        failure = std::current_exception();
      }
    }
    return map(1, [&](std::size_t, std::size_t) {
      if (failure) std::rethrow_exception(failure);
      return result;
    })[0];
  }

 private:
  std::uint64_t advance_counter(std::uint64_t step) const {
    const std::lock_guard lock{mpi_mutex_};
    std::uint64_t before = 0;
    MPI_Fetch_and_op(&step, &before, MPI_UINT64_T, 0, 0, MPI_SUM, window_);
    MPI_Win_flush(0, window_);
    return before;
  }

  // After a failure it takes all the remaining indices, so that no rank starts another task.
  std::size_t next_index(detail::RankReport& mine) const {
    const std::lock_guard lock{mutex_};
    const std::uint64_t step = mine.failure ? mine.count : 1;
    mine.tickets += step;
    const std::uint64_t index = advance_counter(step) - first_ticket_;
    return mine.failure || index >= mine.count ? mine.count : static_cast<std::size_t>(index);
  }

  // On some networks the counter answers only while rank 0 is inside MPI, and rank 0 has tasks of its own.
  void serve() const {
    for (; !closing_; std::this_thread::sleep_for(std::chrono::milliseconds{2})) {
      const std::unique_lock lock{mpi_mutex_, std::try_to_lock};
      int found = 0;
      if (lock && mapping_) MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, communicator_, &found, MPI_STATUS_IGNORE);
    }
  }

  std::vector<detail::RankReport> exchange(const detail::RankReport& mine) const {
    const std::lock_guard lock{mpi_mutex_};
    const std::string sent = to_bytes(mine);
    const int size = static_cast<int>(std::min<std::size_t>(sent.size(), INT_MAX));
    std::vector<int> sizes(ranks());
    MPI_Allgather(&size, 1, MPI_INT, sizes.data(), 1, MPI_INT, communicator_);
    std::vector<int> starts{0};
    for (const int part : sizes) {
      if (part >= INT_MAX - starts.back()) throw std::length_error("the results of one Mpi::map must be under 2 GB");
      starts.push_back(starts.back() + part);
    }
    std::string received(static_cast<std::size_t>(starts.back()), '\0');
    MPI_Allgatherv(sent.data(), size, MPI_BYTE, received.data(), sizes.data(), starts.data(), MPI_BYTE, communicator_);
    Archive reader{received};
    std::vector<detail::RankReport> reports(ranks());
    for (detail::RankReport& report : reports) reader(report);
    return reports;
  }

  detail::RankReport combine(std::vector<detail::RankReport> reports, std::size_t count) const {
    for (const detail::RankReport& report : reports) first_ticket_ += report.tickets;
    detail::RankReport all;
    for (std::size_t other = 0; other < reports.size(); ++other) {
      detail::RankReport& report = reports[other];
      if (report.leaving) throw std::runtime_error("rank " + std::to_string(other) + " has left the job");
      if (report.count != count) throw std::runtime_error("the ranks are out of step: all must make the same calls");
      std::move(report.results.begin(), report.results.end(), std::back_inserter(all.results));
      if (report.failure && (!all.failure || report.failure->index < all.failure->index)) all.failure = report.failure;
    }
    return all;
  }

  Threads threads_;
  MPI_Comm communicator_{};
  MPI_Win window_{};  // holds a counter on rank 0, which only ever grows
  int rank_ = 0;
  int ranks_ = 1;
  std::thread server_;
  std::atomic<bool> closing_ = false;
  mutable std::atomic<bool> mapping_ = false;
  mutable std::uint64_t first_ticket_ = 0;  // the counter's value when this map began
  mutable std::mutex mutex_;                // for the report of the running map
  mutable std::mutex mpi_mutex_;
};

}  // namespace bitflock
