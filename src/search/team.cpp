#include "search/team.hpp"

#include <atomic>

namespace riffle::search {

Team::~Team() {
  if (!threads_.empty()) {
    job_ = nullptr;
    gate_.arrive_and_wait();
  }
}

void Team::take_part(unsigned member) {
  try {
    errors_[member] = nullptr;
    (*job_)(member);
  } catch (...) {
    errors_[member] = std::current_exception();
  }
  gate_.arrive_and_wait();
}

void Team::run(const std::function<void(unsigned)>& job) {
  if (size_ == 1) {
    job(0);
    return;
  }
  for (auto member = static_cast<unsigned>(threads_.size()) + 1; member < size_; ++member) {
    threads_.emplace_back([this, member] {
      for (gate_.arrive_and_wait(); job_ != nullptr; gate_.arrive_and_wait()) {
        take_part(member);
      }
    });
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

void Team::share_out(std::size_t count, bool worth, const std::function<void(std::size_t, unsigned)>& job) {
  std::atomic<std::size_t> next = 0;
  const auto work = [&](unsigned member) {
    for (std::size_t index = next++; index < count; index = next++) {
      job(index, member);
    }
  };
  worth ? run(work) : work(0);
}

}  // namespace riffle::search
