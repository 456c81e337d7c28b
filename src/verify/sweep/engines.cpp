#include "verify/sweep/engines.hpp"

#include "verify/explicit/explicit_engine.hpp"

namespace riffle::verify {

std::unique_ptr<Engine> make_engine(const Pass& pass, const eval::Instance& instance, search::ThreadPool& pool,
                                    const search::Limits& limits) {
  return std::make_unique<ExplicitEngine>(pass, instance, pool, limits);
}

}  // namespace riffle::verify
