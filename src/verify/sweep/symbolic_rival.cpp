#include "verify/sweep/symbolic_rival.hpp"

#include <system_error>

namespace riffle::verify {
namespace {

struct Abandoned {};

}  // namespace

SymbolicRival::~SymbolicRival() {
  may_go_on_ = nullptr;
  resumed_.release();
}

void SymbolicRival::check(const std::function<void(const SymbolicEffort&)>& on_effort) try {
  result = SymbolicEngine(pass_, instance_, limits_, on_effort).check(initiator_sets_, options_);
} catch (const eval::NoSymbolicForm& obstacle) {
  why_not = obstacle.why;
}

void SymbolicRival::run_to_end() {
  check([](const SymbolicEffort&) {});
}

void SymbolicRival::work() {
  try {
    check([&](const SymbolicEffort& effort) {
      while (!may_go_on_(effort)) {
        paused_.release();
        resumed_.acquire();
        if (!may_go_on_) {
          throw Abandoned{};
        }
      }
    });
  } catch (...) {
    error_ = std::current_exception();
  }
  paused_.release();
}

void SymbolicRival::run_while(Test may_go_on) {
  if (is_over()) {
    return;
  }
  may_go_on_ = std::move(may_go_on);
  if (thread_.joinable()) {
    resumed_.release();
  } else {
    try {
      thread_ = std::jthread([this] { work(); });
    } catch (const std::system_error&) {
      why_not = "the system lets no thread start for it";
      return;
    }
  }
  paused_.acquire();
  if (is_over() || error_) {
    thread_.join();
  }
  if (error_) {
    std::rethrow_exception(std::exchange(error_, nullptr));
  }
}

void SymbolicRival::forget_limit() {
  if (result && result->stopped) {
    result.reset();
  }
}

}  // namespace riffle::verify
