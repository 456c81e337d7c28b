// What the evaluation on sets needs to know of terms, and the interpreter that it leaves all single values to.
#pragma once

#include <optional>
#include <span>
#include <unordered_map>
#include <vector>

#include "eval/interpreter.hpp"
#include "eval/on_sets/set_evaluator.hpp"

namespace riffle::eval {

struct SetEvaluator::Terms {
  // How much of the state a term reads, with all that it calls. A premise counts as reading anything.
  enum class Reads : std::uint8_t { nothing, own_node, anything };

  // A term with slots in place of its operands that read the state. The interpreter can run it.
  struct Shell {
    lang::Term term;
    std::vector<const lang::Term*> operands;  // their slots follow the frame's
    std::vector<std::uint32_t> slots;         // of the frame, that it reads
  };

  const lang::Code& code;
  std::unordered_map<const lang::Term*, Reads> known_reads;
  std::unordered_map<const lang::Term*, Shell> shells;

  Reads reads(const lang::Term& term);
  const Shell& shell(const lang::Term& term, std::uint32_t frame_size);
};

// Runs one term on single values.
class Probe : Interpreter {
 public:
  struct Setting {
    NodeId self = nobody;
    NodeId home = nobody;  // whose local state this is
    Value local;
    Situation situation;
    const lang::Predicate* predicate = nullptr;
  };

  using Interpreter::guessed;
  using Interpreter::Interpreter;

  // Nothing if it fails.
  std::optional<Value> run(const lang::Term& term, std::span<const Value> frame, const Setting& setting);
};

}  // namespace riffle::eval
