// A fixed number of members that do one job at a time, together. Each has a thread, if the system allows that many.
#pragma once

#include <barrier>
#include <exception>
#include <functional>
#include <latch>
#include <thread>
#include <vector>

namespace riffle::search {

class ThreadPool {
 public:
  explicit ThreadPool(unsigned size) : size_(size), gate_(size), errors_(size) {}
  ThreadPool(const ThreadPool&) = delete;
  ThreadPool& operator=(const ThreadPool&) = delete;
  ~ThreadPool();

  [[nodiscard]] unsigned size() const { return size_; }

  // How many threads a pool of this size would get now.
  [[nodiscard]] static unsigned threads_for(unsigned size);

  // Calls job(0) here and job(1) and up on the other threads, waits for all, and rethrows the first exception. Members
  // may have to share a thread, so none may wait for another.
  void run(const std::function<void(unsigned)>& job);

  // Calls job(index, member) for each index below `count`: on all threads if that is `worth` waking them, or else here.
  void share_out(std::size_t count, bool worth, const std::function<void(std::size_t, unsigned)>& job);

  // Calls job(index, a pool of one) for the indices below `count` in turn, each on one thread, until one returns false.
  void run_each_alone(std::size_t count, const std::function<bool(std::size_t, ThreadPool&)>& job);

 private:
  void start_threads();
  void take_part(unsigned thread);

  unsigned size_;
  unsigned running_ = 0;  // threads, with the caller's
  std::latch counted_{1};
  std::barrier<> gate_;
  const std::function<void(unsigned)>* job_ = nullptr;
  std::vector<std::exception_ptr> errors_;
  std::vector<std::jthread> threads_;  // started by the first job
};

}  // namespace riffle::search
