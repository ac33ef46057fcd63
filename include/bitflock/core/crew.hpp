// Workers that take jobs as they come and reply as they finish, for a run with several batches under way.
#pragma once

#include <chrono>
#include <concepts>
#include <condition_variable>
#include <cstddef>
#include <deque>
#include <exception>
#include <functional>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <thread>
#include <utility>
#include <vector>

namespace bitflock::detail {

// Jobs and replies are bytes, so that the workers may be on other machines. One thread posts and takes.
class Crew {
 public:
  using Task = std::function<std::string(std::string_view job, std::size_t worker)>;

  struct Reply {
    std::string bytes{};
    std::exception_ptr failure{};  // set if the task threw
  };

  Crew() = default;
  Crew(const Crew&) = delete;
  Crew& operator=(const Crew&) = delete;
  virtual ~Crew() = default;

  virtual void post(std::string job) = 0;
  // Drops the jobs that have not started.
  virtual void cancel() = 0;
  // Waits for a reply. Nothing if every job has had one.
  virtual std::optional<Reply> take() = 0;
};

// The posting thread takes no job, since a slow one would keep it from posting more.
template <std::invocable<std::string_view, std::size_t> Work>
class ThreadCrew final : public Crew {
 public:
  ThreadCrew(std::size_t workers, Work task) : task_(std::move(task)), workers_(workers) {}
  ThreadCrew(const ThreadCrew&) = delete;
  ThreadCrew& operator=(const ThreadCrew&) = delete;
  ~ThreadCrew() override {
    std::unique_lock lock{mutex_};
    closing_ = true;
    lock.unlock();
    posted_.notify_all();
    for (std::thread& thread : threads_) thread.join();
  }

  void post(std::string job) override {
    if (threads_.size() < workers_) threads_.emplace_back([this, worker = threads_.size()] { work(worker); });
    const std::lock_guard lock{mutex_};
    jobs_.push_back(std::move(job));
    ++unanswered_;
    posted_.notify_one();
  }

  void cancel() override {
    const std::lock_guard lock{mutex_};
    unanswered_ -= jobs_.size();
    jobs_.clear();
  }

  std::optional<Reply> take() override {
    std::optional<Reply> reply;
    while (!reply && unanswered_ > 0) reply = take_within(std::chrono::hours{1});
    return reply;
  }

  std::optional<Reply> take_within(std::chrono::microseconds time) {
    std::unique_lock lock{mutex_};
    if (!replied_.wait_for(lock, time, [this] { return !replies_.empty(); })) return std::nullopt;
    Reply reply = std::move(replies_.front());
    replies_.pop_front();
    --unanswered_;
    return reply;
  }

 private:
  void work(std::size_t worker) {
    std::unique_lock lock{mutex_};
    while (true) {
      posted_.wait(lock, [this] { return closing_ || !jobs_.empty(); });
      if (closing_) return;
      const std::string job = std::move(jobs_.front());
      jobs_.pop_front();
      lock.unlock();
      Reply reply;
      try {
        reply.bytes = task_(job, worker);
      } catch (...) {
        reply.failure = std::current_exception();
      }
      lock.lock();
      replies_.push_back(std::move(reply));
      replied_.notify_one();
    }
  }

  Work task_;
  std::size_t workers_;
  std::size_t unanswered_ = 0;  // of the posting thread alone
  std::vector<std::thread> threads_;
  std::mutex mutex_;
  std::condition_variable posted_;
  std::condition_variable replied_;
  std::deque<std::string> jobs_;
  std::deque<Reply> replies_;
  bool closing_ = false;
};

}  // namespace bitflock::detail
