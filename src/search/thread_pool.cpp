#include "search/thread_pool.hpp"

#include <algorithm>
#include <atomic>
#include <optional>

#include "search/host.hpp"

namespace riffle::search {

ThreadPool::~ThreadPool() {
  if (!threads_.empty()) {
    job_ = nullptr;
    gate_.arrive_and_wait();
  }
}

void ThreadPool::start_threads() {
  const unsigned cores = default_threads();
  try {
    for (running_ = 1; running_ < size_; ++running_) {
      threads_.emplace_back([this, thread = running_] {
        counted_.wait();
        if (thread >= running_) {
          return;
        }
        for (gate_.arrive_and_wait(); job_ != nullptr; gate_.arrive_and_wait()) {
          take_part(thread);
        }
      });
    }
  } catch (const std::exception&) {
    // Their stacks may have taken all the address space that there is, so some are given back for the search.
    running_ = std::min((running_ + 1) / 2, cores);
  }
  counted_.count_down();
  threads_.resize(running_ - 1);
  for (unsigned absent = running_; absent < size_; ++absent) {
    gate_.arrive_and_drop();
  }
}

unsigned ThreadPool::threads_for(unsigned size) {
  ThreadPool trial(size);
  trial.start_threads();
  return trial.running_;
}

void ThreadPool::take_part(unsigned thread) {
  for (unsigned member = thread; member < size_; member += running_) {
    try {
      errors_[member] = nullptr;
      (*job_)(member);
    } catch (...) {
      errors_[member] = std::current_exception();
    }
  }
  gate_.arrive_and_wait();
}

void ThreadPool::run(const std::function<void(unsigned)>& job) {
  if (size_ == 1) {
    job(0);
    return;
  }
  if (running_ == 0) {
    start_threads();
  }
  job_ = &job;
  gate_.arrive_and_wait();
  take_part(0);
  for (const std::exception_ptr& error : errors_) {
    if (error) {
      std::rethrow_exception(error);
    }
  }
}

void ThreadPool::share_out(std::size_t count, bool worth, const std::function<void(std::size_t, unsigned)>& job) {
  std::atomic<std::size_t> next = 0;
  const auto work = [&](unsigned member) {
    for (std::size_t index = next++; index < count; index = next++) {
      job(index, member);
    }
  };
  worth ? run(work) : work(0);
}

void ThreadPool::run_each_alone(std::size_t count, const std::function<bool(std::size_t, ThreadPool&)>& job) {
  std::vector<std::optional<ThreadPool>> alone(size_);
  std::atomic<bool> ended = false;
  share_out(count, true, [&](std::size_t index, unsigned member) {
    if (!ended && !job(index, alone[member] ? *alone[member] : alone[member].emplace(1))) {
      ended = true;
    }
  });
}

}  // namespace riffle::search
