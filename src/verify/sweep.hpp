// Runs one check over its whole family.
#pragma once

#include <atomic>
#include <cstdint>
#include <functional>

#include "search/limits.hpp"
#include "verify/result.hpp"

namespace riffle::verify {

// For another thread to show while a check runs.
struct Progress {
  std::atomic<std::uint64_t> family_size = 0;
  std::atomic<std::uint64_t> instances = 0;
  std::atomic<std::uint64_t> states = 0;
};

struct Options {
  unsigned threads = 1;
  bool keep_going = false;
  bool witnesses = false;
  Shard shard;
};

// Sets the check up on its first instance, if that is quick, to throw the lang::Error that its sweep would begin with.
void rehearse(const Plan& plan, const search::Limits& limits);

struct Ledger;

// The ledger of a check that a limit ended before anything was known.
Ledger halted(const Plan& plan, const std::string& why);

// Called whenever the sweep could go on from the ledger as it is; `last` if there may be no further call.
using Keeper = std::function<void(bool last)>;

// Goes on from where the ledger stands; ledger.hpp makes the result of it. A limit that is met leaves claims
// incomplete. Throws lang::Error for bad input that shows only on an instance.
void sweep(const Plan& plan, const Options& options, const search::Limits& limits, Progress& progress, Ledger& ledger,
           const Keeper& keeper = {});

}  // namespace riffle::verify
