// A crew of the threads of all ranks. Rank 0 posts the jobs, and sends each to a rank that has a free thread.
#pragma once

#include <mpi.h>

#include <chrono>
#include <climits>
#include <cstddef>
#include <deque>
#include <list>
#include <optional>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "bitflock/core/archive.hpp"
#include "bitflock/core/crew.hpp"
#include "bitflock/mpi/task_failure.hpp"

namespace bitflock::detail {

// Messages of bytes. Sending never waits, since two ranks may be sending to each other.
class Mailbox {
 public:
  struct Letter {
    int sender = 0;
    std::string bytes{};
  };

  explicit Mailbox(MPI_Comm communicator) : communicator_(communicator) {}
  Mailbox(const Mailbox&) = delete;
  Mailbox& operator=(const Mailbox&) = delete;
  ~Mailbox() {
    for (Outgoing& letter : outgoing_) MPI_Wait(&letter.request, MPI_STATUS_IGNORE);
  }

  void send(int rank, std::string bytes) {
    if (bytes.size() > INT_MAX) throw std::length_error("a message between ranks must be under 2 GB");
    Outgoing& letter = outgoing_.emplace_back(Outgoing{std::move(bytes)});
    MPI_Isend(letter.bytes.data(), static_cast<int>(letter.bytes.size()), MPI_BYTE, rank, 0, communicator_,
              &letter.request);
  }

  std::optional<Letter> receive() {
    outgoing_.remove_if([](Outgoing& letter) {
      int sent = 0;
      MPI_Test(&letter.request, &sent, MPI_STATUS_IGNORE);
      return sent != 0;
    });
    int found = 0;
    MPI_Status status;
    MPI_Iprobe(MPI_ANY_SOURCE, 0, communicator_, &found, &status);
    if (found == 0) return std::nullopt;
    int size = 0;
    MPI_Get_count(&status, MPI_BYTE, &size);
    Letter letter{status.MPI_SOURCE, std::string(static_cast<std::size_t>(size), '\0')};
    MPI_Recv(letter.bytes.data(), size, MPI_BYTE, letter.sender, 0, communicator_, MPI_STATUS_IGNORE);
    return letter;
  }

 private:
  struct Outgoing {
    std::string bytes;
    MPI_Request request{};
  };

  MPI_Comm communicator_;
  std::list<Outgoing> outgoing_;
};

class RankCrew final : public Crew {
 public:
  // On rank 0. `workers` has the threads of each rank.
  RankCrew(MPI_Comm communicator, std::vector<std::size_t> workers, Task task)
      : mailbox_(communicator), own_(workers[0], std::move(task)), free_(std::move(workers)) {}
  RankCrew(const RankCrew&) = delete;
  RankCrew& operator=(const RankCrew&) = delete;
  ~RankCrew() override {
    cancel();
    while (take()) continue;
    for (std::size_t rank = 1; rank < free_.size(); ++rank) mailbox_.send(static_cast<int>(rank), {});
  }

  // On every other rank: does rank 0's jobs until it sends an empty one.
  static void serve(MPI_Comm communicator, std::size_t workers, Task task) {
    Mailbox mailbox{communicator};
    ThreadCrew threads{workers, std::move(task)};
    while (true) {
      if (std::optional<Mailbox::Letter> letter = mailbox.receive()) {
        if (letter->bytes.empty()) return;
        threads.post(std::move(letter->bytes));
      } else if (const std::optional<Reply> reply = threads.take_within(poll)) {
        const auto failure = reply->failure ? std::optional{TaskFailure::of(reply->failure)} : std::nullopt;
        mailbox.send(0, to_bytes(reply->bytes, failure));
      }
    }
  }

  void post(std::string job) override { jobs_.push_back(std::move(job)); }
  void cancel() override { jobs_.clear(); }

  std::optional<Reply> take() override {
    hand_out();
    while (busy_ > 0) {
      if (const std::optional<Mailbox::Letter> letter = mailbox_.receive()) {
        Reply reply;
        std::optional<TaskFailure> failure;
        from_bytes(letter->bytes, reply.bytes, failure);
        if (failure) reply.failure = failure->exception();
        release(static_cast<std::size_t>(letter->sender));
        return reply;
      }
      if (std::optional<Reply> reply = own_.take_within(poll)) {
        release(0);
        return reply;
      }
    }
    return std::nullopt;
  }

 private:
  // Waiting inside MPI would spin, and take a core from the calls.
  static constexpr std::chrono::microseconds poll{100};

  void hand_out() {
    for (std::size_t rank = 0; rank < free_.size(); ++rank) {
      for (; free_[rank] > 0 && !jobs_.empty(); --free_[rank], ++busy_, jobs_.pop_front()) {
        if (rank == 0) {
          own_.post(std::move(jobs_.front()));
        } else {
          mailbox_.send(static_cast<int>(rank), std::move(jobs_.front()));
        }
      }
    }
  }

  void release(std::size_t rank) {
    ++free_[rank];
    --busy_;
  }

  Mailbox mailbox_;
  ThreadCrew<Task> own_;
  std::vector<std::size_t> free_;  // threads, by rank
  std::size_t busy_ = 0;
  std::deque<std::string> jobs_;
};

}  // namespace bitflock::detail
