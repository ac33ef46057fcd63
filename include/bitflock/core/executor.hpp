// Executors run independent tasks and give the results in order. Threads is the one for a single machine.
#pragma once

#include <algorithm>
#include <atomic>
#include <concepts>
#include <condition_variable>
#include <cstddef>
#include <exception>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <thread>
#include <type_traits>
#include <vector>

#include "bitflock/core/error.hpp"

namespace bitflock {

// map(count, task) gives task(index, worker) for each index below count, in index order. `worker` is below workers(),
// and no two running tasks of one map share it. If tasks throw, the lowest index's exception reaches the caller.
// A single task runs on the calling thread.
template <class E>
concept Executor = requires(const E& executor, int (*task)(std::size_t index, std::size_t worker)) {
  { executor.workers() } -> std::convertible_to<std::size_t>;
  { executor.map(std::size_t{}, task) } -> std::same_as<std::vector<int>>;
};

// An executor whose workers are in several processes, as Mpi's are.
template <class E>
concept ManyProcesses =
    Executor<E> && requires(const E& executor, int (*task)(std::size_t, std::size_t), void (*take)(std::size_t, int)) {
      executor.for_each_result(std::size_t{}, task, take);
    };

template <class Task>
using TaskResult = std::remove_cvref_t<std::invoke_result_t<Task&, std::size_t, std::size_t>>;

namespace detail {

// Threads that sleep between jobs. The caller of `run` is worker 0.
class ThreadPool {
 public:
  explicit ThreadPool(std::size_t workers) : threads_(workers - 1) {}
  ThreadPool(const ThreadPool&) = delete;
  ThreadPool& operator=(const ThreadPool&) = delete;
  ~ThreadPool() {
    std::unique_lock lock{mutex_};
    closing_ = true;
    lock.unlock();
    posted_.notify_all();
    for (std::size_t i = 0; i < started_; ++i) threads_[i].join();
  }

  using Task = std::function<void(std::size_t index, std::size_t worker)>;

  void run(std::size_t count, const Task& task) {
    Job job{count, task};
    // A nested or concurrent job finds the pool taken, and its caller works alone.
    const bool shared = post(job);
    work(job, 0);
    if (shared) {
      // The last tasks usually end within microseconds of each other, far sooner than a sleeping thread wakes.
      for (int spin = 0; spin < spins && job.helpers > 0; ++spin) std::this_thread::yield();
      std::unique_lock lock{mutex_};
      finished_.wait(lock, [&] { return job.helpers == 0; });
      job_ = nullptr;
    }
    if (job.failure) std::rethrow_exception(job.failure);
  }

 private:
  struct Job {
    std::size_t count;
    const Task& task;
    std::atomic<std::size_t> next = 0;
    std::atomic<std::size_t> helpers = 0;
    std::size_t failed_index = count;
    std::exception_ptr failure{};
  };

  bool post(Job& job) {
    const std::lock_guard lock{mutex_};
    if (job_ != nullptr) return false;
    for (; started_ < std::min(threads_.size(), job.count - 1); ++started_) {
      threads_[started_] = std::thread{[this, worker = started_ + 1] { help(worker); }};
    }
    job_ = &job;
    ++posts_;
    posted_.notify_all();
    return true;
  }

  // Indices are handed out in rising order, so every task below a failed one has started and will report.
  void work(Job& job, std::size_t worker) {
    for (std::size_t index = 0; (index = job.next++) < job.count;) {
      try {
        job.task(index, worker);
      } catch (...) {
        job.next = job.count;
        const std::lock_guard lock{mutex_};
        if (index < job.failed_index) job.failure = std::current_exception();
        job.failed_index = std::min(index, job.failed_index);
      }
    }
  }

  void help(std::size_t worker) {
    for (std::size_t seen = 0;;) {
      for (int spin = 0; spin < spins && posts_ == seen; ++spin) std::this_thread::yield();
      std::unique_lock lock{mutex_};
      posted_.wait(lock, [&] { return closing_ || posts_ != seen; });
      if (closing_) return;
      seen = posts_;
      if (job_ == nullptr) continue;
      Job& job = *job_;
      ++job.helpers;
      lock.unlock();
      work(job, worker);
      lock.lock();
      if (--job.helpers == 0) finished_.notify_one();
    }
  }

  static constexpr int spins = 400;  // yields before a thread sleeps: about as long as waking it would take

  std::vector<std::thread> threads_;
  std::size_t started_ = 0;
  std::mutex mutex_;
  std::condition_variable posted_;
  std::condition_variable finished_;
  Job* job_ = nullptr;
  std::atomic<std::size_t> posts_ = 0;
  bool closing_ = false;
};

}  // namespace detail

// Runs tasks on `count` threads, the caller's among them; 0 means one for each core. Threads start on first use, and
// copies share them.
class Threads {
 public:
  static constexpr std::size_t max_count = 4096;

  Threads() = default;
  explicit Threads(std::size_t count)
      : workers_(count != 0 ? count : std::max<std::size_t>(1, std::thread::hardware_concurrency())) {
    if (count > max_count) throw std::invalid_argument(detail::concatenate("threads must be at most ", max_count));
    if (workers_ > 1) pool_ = std::make_shared<detail::ThreadPool>(workers_);
  }

  [[nodiscard]] std::size_t workers() const { return workers_; }

  template <std::invocable<std::size_t, std::size_t> Task>
  std::vector<TaskResult<Task>> map(std::size_t count, Task&& task) const {
    using Value = TaskResult<Task>;
    if constexpr (std::is_trivially_copyable_v<Value> && std::semiregular<Value> && !std::same_as<Value, bool>) {
      std::vector<Value> results(count);
      for_each(count, [&](std::size_t index, std::size_t worker) { results[index] = task(index, worker); });
      return results;
    } else {
      std::vector<std::optional<Value>> slots(count);
      for_each(count, [&](std::size_t index, std::size_t worker) { slots[index].emplace(task(index, worker)); });
      std::vector<Value> results;
      results.reserve(count);
      for (std::optional<Value>& slot : slots) results.push_back(std::move(*slot));
      return results;
    }
  }

 private:
  template <class Task>
  void for_each(std::size_t count, Task task) const {
    if (pool_ && count > 1) return pool_->run(count, std::ref(task));
    for (std::size_t index = 0; index < count; ++index) task(index, std::size_t{0});
  }

  std::size_t workers_ = 1;
  std::shared_ptr<detail::ThreadPool> pool_;
};

}  // namespace bitflock
