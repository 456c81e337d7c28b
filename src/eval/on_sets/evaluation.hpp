// One condition on one set of states.
//
// A term's result is its Branches. What reads one level is tabulated by the interpreter, once for each value there. An
// operator is applied by the interpreter too, once for each combination of its operands' branches. A fold takes one
// element at a time and joins the branches that agree, so `count` over n nodes has n + 1 of them and not 2^n.
//
// Branches are right only for the states that get to the term: the context. They are kept as small conditions on a few
// levels for as long as that is cheap, since anything that is cut down to the context is as large as the context.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "eval/on_sets/terms.hpp"

namespace riffle::eval {

class Evaluation {
 public:
  Evaluation(const Machine& machine, diagram::Forest& forest, SetEvaluator::Terms& terms, const SetQuestion& question);

  diagram::Set where(bool truth);

 private:
  using Set = diagram::Set;
  using Term = lang::Term;
  using Reads = SetEvaluator::Terms::Reads;
  using Function = std::function<std::optional<Value>(std::span<const Value>)>;
  using Visit = std::function<void(const Set& bound)>;

  // Narrows the context while it lives.
  class Assumption {
   public:
    Assumption(Evaluation& evaluation, Set states, bool truth = true) : evaluation_(evaluation) {
      evaluation.context_.push_back({std::move(states), truth});
    }
    Assumption(const Assumption&) = delete;
    Assumption& operator=(const Assumption&) = delete;
    ~Assumption() { evaluation_.context_.pop_back(); }

   private:
    Evaluation& evaluation_;
  };

  struct Narrowing {
    Set states;
    bool truth = true;
    std::optional<Set> result;
  };

  // evaluation.cpp
  [[nodiscard]] Branches constant(Value value) const { return {{value, everything_}}; }
  [[nodiscard]] Branches truth_of(const Set& states) const;
  Set context(std::size_t depth);
  Set context() { return context(context_.size()); }
  void fail(const Set& states);
  void note_premise(lang::PointId point);
  [[nodiscard]] static Branches joined(Branches branches);
  Branches apply(std::span<const Branches> operands, const Function& function);
  Branches by_cases(const Branches& subject, const std::function<Branches(Value)>& evaluate);
  Branches tabulate(Column& column, const void* what, Value arguments,
                    const std::function<std::optional<Value>(const Column::Entry&)>& evaluate);
  Branches eval(const Term& term);
  Set holds(const Term& term);
  Branches strict(const Term& term);
  Set connect(const Term& term, bool decisive);
  Branches call(const Term& term, NodeId self, std::vector<Branches> arguments);
  Branches on_node(const Term& own, NodeId node, std::vector<Branches> arguments);
  Branches can(const Term& term);
  [[nodiscard]] const Columns& columns() const { return *(primed_ ? question_.next : question_.now); }

  // folds.cpp
  void each_piece(const Term& collection, const std::function<void(const Branches&)>& visit);
  void each_binding(std::span<const Term> clauses, const Set& bound, const Set& settled, const Visit& visit);
  void tidy(Branches& total, std::uint64_t& since);
  Branches gather(const Term& term);
  Set search(const Term& term, bool wanted);
  Branches fold(const Term& term);

  const Machine& machine_;
  const lang::Code& code_;
  diagram::Forest& forest_;
  SetEvaluator::Terms& terms_;
  const SetQuestion& question_;
  const Set everything_;
  Probe probe_;

  std::vector<Narrowing> context_;
  std::vector<Branches> frame_;
  NodeId self_ = nobody;
  bool primed_ = false;
  unsigned depth_ = 0;
};

}  // namespace riffle::eval
