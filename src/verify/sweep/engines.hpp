// The choice of an engine.
#pragma once

#include <memory>

#include "search/limits.hpp"
#include "search/thread_pool.hpp"
#include "verify/engine/engine.hpp"

namespace riffle::verify {

std::unique_ptr<Engine> make_engine(const Pass& pass, const eval::Instance& instance, search::ThreadPool& pool,
                                    const search::Limits& limits);

}  // namespace riffle::verify
