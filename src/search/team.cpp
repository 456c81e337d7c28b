#include "search/team.hpp"

#include <algorithm>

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

}  // namespace riffle::search
