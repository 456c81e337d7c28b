// Conditions on packed states, remembered by the little that they can see of a state. One thread owns each Conditions.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "eval/claims.hpp"
#include "search/layout.hpp"
#include "system/coverage.hpp"
#include "system/fields.hpp"

namespace riffle::verify {

enum class Truth : std::uint8_t { no, yes, failed };

struct Question {
  const eval::Condition* condition = nullptr;
  std::vector<std::uint32_t> goals;             // for each of eval::goals(), its bit in Asked::can
  std::shared_ptr<const eval::Condition> copy;  // what `condition` points to, if it must outlive the original
};

// All that the conditions see of one node, as one value.
eval::Value observe_all(const eval::Machine& machine, std::span<const Question> questions, eval::NodeId node,
                        eval::Value local);

class Conditions {
 public:
  struct Asked {
    search::Packed state;
    search::Packed next;                // for conditions on steps
    std::span<const search::Word> can;  // for conditions with can(...)
  };

  // Premises found true are added to the coverage.
  Conditions(const system::Fields& fields, std::vector<Question> questions, system::Coverage& coverage);

  [[nodiscard]] bool empty() const { return questions_.empty(); }

  // One answer for each question, good until the next call.
  std::span<const Truth> operator()(const Asked& asked);

 private:
  void add_to_key(search::Packed state);
  const eval::Snapshot* read(search::Packed state, eval::Snapshot& snapshot) const;
  void evaluate(const Asked& asked, Truth* answers);

  const system::Fields* fields_;
  std::vector<Question> questions_;
  system::Coverage* coverage_;
  bool reads_channels_ = false;
  std::vector<std::vector<search::Word>> observations_;  // for each node and number of its field

  // A direct-mapped cache, which grows while it misses. A key starts with 1, so that an unused line matches none.
  std::vector<search::Word> key_;
  std::vector<search::Word> keys_;
  std::vector<Truth> answers_;
  std::size_t lines_ = 0;
  std::size_t misses_ = 0;

  // Conditions that see nearly everything hardly ever hit. Once the credit of hits runs out, they go without for a
  // while.
  int credit_ = 0;
  int bypass_ = 0;
  std::vector<Truth> fresh_;

  eval::Snapshot now_;  // both kept for their memory
  eval::Snapshot next_;
};

}  // namespace riffle::verify
