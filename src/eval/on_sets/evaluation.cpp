#include "eval/on_sets/evaluation.hpp"

#include <algorithm>

#include "lang/analysis/reach.hpp"
#include "lang/op_traits.hpp"

namespace riffle::eval {
namespace {

using diagram::Set;
using lang::Op;

constexpr std::size_t most_combinations = std::size_t{1} << 20U;
constexpr unsigned deepest_call = 200;
constexpr std::uint64_t work_for_a_probe = 16;

}  // namespace

SetEvaluator::SetEvaluator(const Machine& machine, diagram::Forest& forest)
    : machine_(machine), forest_(forest), terms_(std::make_unique<Terms>(Terms{machine.bound().code})) {}

SetEvaluator::~SetEvaluator() = default;

Set SetEvaluator::where(const SetQuestion& question, bool truth) {
  return Evaluation(machine_, forest_, *terms_, question).where(truth);
}

Evaluation::Evaluation(const Machine& machine, diagram::Forest& forest, SetEvaluator::Terms& terms,
                       const SetQuestion& question)
    : machine_(machine),
      code_(machine.bound().code),
      forest_(forest),
      terms_(terms),
      question_(question),
      everything_(Set::everything(forest)),
      probe_(machine.bound()),
      context_{{question.given}},
      frame_(question.condition.predicate->frame_size, constant({})) {
  for (std::size_t i = 0; i < question.condition.bindings.size(); ++i) {
    frame_.at(question.condition.predicate->outer[i]) = constant(question.condition.bindings[i]);
  }
}

Set Evaluation::where(bool truth) {
  const Set found = holds(question_.condition.predicate->body);
  return question_.among & (truth ? question_.given & found : question_.given - found);
}

Branches Evaluation::truth_of(const Set& states) const {
  Branches both{{truth(true), states}, {truth(false), everything_ - states}};
  both.erase(std::ranges::remove_if(both, &Set::empty, &Branch::where).begin(), both.end());
  return both;
}

Set Evaluation::context(std::size_t depth) {
  Set states = question_.among;
  for (Narrowing& step : std::span(context_).first(depth)) {
    if (!step.result) step.result = step.truth ? states & step.states : states - step.states;
    states = *step.result;
  }
  return states;
}

// The plain interpreter says which error counts, and shows it.
void Evaluation::fail(const Set& states) {
  if (context().meets(states)) throw NoSymbolicForm{"a condition fails to evaluate in some state"};
}

void Evaluation::note_premise(lang::PointId point) {
  if (point != lang::unset && !question_.is_known_premise(point) && !context().empty()) question_.note_premise(point);
}

Branches Evaluation::joined(Branches branches) {
  std::ranges::stable_sort(branches, {}, &Branch::value);
  Branches result;
  for (auto next = branches.begin(); next != branches.end();) {
    const Value value = next->value;
    std::vector<Set> parts;
    for (; next != branches.end() && next->value == value; ++next) parts.push_back(std::move(next->where));
    if (Set where = Set::union_of(std::move(parts)); !where.empty()) result.push_back({value, std::move(where)});
  }
  return result;
}

// The values come first: if they all agree, as for two nodes that have nothing in common, no diagram is touched.
Branches Evaluation::apply(std::span<const Branches> operands, const Function& function) {
  std::size_t combinations = 1;
  for (const Branches& operand : operands) {
    combinations *= operand.size();
    if (combinations > most_combinations) throw NoSymbolicForm{"a condition has too many cases"};
  }
  const auto each_branch = [&](std::size_t combination, const auto& visit) {
    for (std::size_t i = 0; i < operands.size(); combination /= operands[i++].size()) {
      visit(i, operands[i][combination % operands[i].size()]);
    }
  };
  boost::container::small_vector<Value, 4> values(operands.size());
  boost::container::small_vector<std::optional<Value>, 32> results;
  for (std::size_t combination = 0; combination < combinations; ++combination) {
    forest_.charge(work_for_a_probe);
    each_branch(combination, [&](std::size_t i, const Branch& branch) { values[i] = branch.value; });
    results.push_back(function({values.data(), values.size()}));
  }
  if (!results.empty() && results[0] && std::ranges::count(results, results[0]) == std::ssize(results)) {
    return constant(*results[0]);
  }
  Branches branches;
  for (std::size_t combination = 0; combination < combinations; ++combination) {
    Set where = everything_;
    each_branch(combination, [&](std::size_t, const Branch& branch) { where &= branch.where; });
    if (!where.empty() && results[combination]) {
      branches.push_back({*results[combination], std::move(where)});
    } else if (!where.empty()) {
      fail(where);
    }
  }
  return joined(std::move(branches));
}

Branches Evaluation::by_cases(const Branches& subject, const std::function<Branches(Value)>& evaluate) {
  if (subject.size() == 1) return evaluate(subject[0].value);
  Branches branches;
  for (const Branch& one : subject) {
    const Assumption assumption(*this, one.where);
    for (const Branch& result : evaluate(one.value)) branches.push_back({result.value, result.where & one.where});
  }
  return joined(std::move(branches));
}

// The commonest value also gets all numbers that the column lacks, so that the branches add up to everything.
Branches Evaluation::tabulate(Column& column, const void* what, Value arguments,
                              const std::function<std::optional<Value>(const Column::Entry&)>& evaluate) {
  const std::pair key(what, arguments.bits());
  if (const auto known = column.known.find(key); known != column.known.end()) return known->second;
  std::map<Value, std::vector<diagram::Number>> numbers;
  std::vector<diagram::Number> failing;
  for (const Column::Entry& entry : column.entries) {
    forest_.charge(work_for_a_probe);
    const std::optional<Value> value = evaluate(entry);
    (value ? numbers[*value] : failing).push_back(entry.number);
  }
  const auto commonest = std::ranges::max_element(numbers, {}, [](const auto& one) { return one.second.size(); });
  std::vector<diagram::Number> others;
  Branches branches;
  for (const auto& [value, own] : numbers) {
    if (value != commonest->first) {
      others.append_range(own);
      branches.push_back({value, Set::where(forest_, column.level, own)});
    }
  }
  if (!numbers.empty()) branches.push_back({commonest->first, everything_ - Set::where(forest_, column.level, others)});
  if (failing.empty()) {
    column.known.emplace(key, branches);
  } else {
    fail(Set::where(forest_, column.level, failing));
  }
  return branches;
}

Set Evaluation::holds(const Term& term) {
  for (const Branch& branch : eval(term)) {
    if (branch.value == truth(true)) return branch.where;
  }
  return {};
}

Branches Evaluation::eval(const Term& term) {
  forest_.charge(work_for_a_probe);
  if (term.op == Op::slot) return frame_[term.slot];
  if (terms_.reads(term) == Reads::nothing) return strict(term);
  const auto values_of = [&](std::span<const Term> terms) {
    std::vector<Branches> values;
    for (const Term& one : terms) values.push_back(eval(one));
    return values;
  };
  switch (term.op) {
    case Op::variable:
    case Op::crashed:
    case Op::finished:
      return on_node(term, self_, {});
    case Op::call:
      return on_node(term, self_, values_of(term.args));
    case Op::member:
      return by_cases(eval(term[0]), [&](Value node) {
        return on_node(term.by_role()[machine_.bound().roles[node_of(node)]], node_of(node),
                       values_of(term.operands().subspan(1)));
      });
    case Op::primed: {
      const bool before = std::exchange(primed_, true);
      Branches after = eval(term[0]);
      primed_ = before;
      return after;
    }
    case Op::can:
      return can(term);
    case Op::conjunction:
      return truth_of(everything_ - connect(term, false));
    case Op::disjunction:
      return truth_of(connect(term, true));
    case Op::implication: {
      const Set premise = holds(term[0]);
      if (premise.empty()) return constant(truth(true));
      const Assumption assumption(*this, premise);
      note_premise(term.point);
      return truth_of(everything_ - (premise - holds(term[1])));
    }
    case Op::conditional:
      return by_cases(eval(term[0]), [&](Value test) { return eval(term[test == truth(true) ? 1 : 2]); });
    case Op::let_in:
      for (std::size_t i = 0; i + 1 < term.args.size(); ++i) frame_[term[i].slot] = eval(term[i][0]);
      return eval(term.args.back());
    case Op::all:
      return truth_of(everything_ - search(term, false));
    case Op::any:
      return truth_of(search(term, true));
    case Op::inbox:
    case Op::in_flight:
    case Op::size:
      return gather(term);
    case Op::count:
    case Op::sum:
    case Op::least:
    case Op::greatest:
    case Op::unite:
    case Op::collect_set:
    case Op::collect_list:
      return fold(term);
    default:
      break;
  }
  // An operation that is added later is taken for one that needs only its operands' values if those are all terms.
  const auto is_value = [](const Term& operand) { return lang::is_value(operand.op); };
  if (lang::is_state_read(term) || term.point != lang::unset || !std::ranges::all_of(term.args, is_value)) {
    throw NoSymbolicForm{"a condition builds a map from several nodes, or runs statements on them"};
  }
  return strict(term);
}

Branches Evaluation::strict(const Term& term) {
  const auto& [shell, operands, slots] = terms_.shell(term, static_cast<std::uint32_t>(frame_.size()));
  boost::container::small_vector<Branches, 3> inputs;
  for (const Term* operand : operands) inputs.push_back(eval(*operand));
  for (const std::uint32_t slot : slots) inputs.push_back(frame_[slot]);
  boost::container::small_vector<Value, 16> frame(frame_.size() + operands.size());
  return apply({inputs.data(), inputs.size()}, [&, &shell = shell, &slots = slots](std::span<const Value> values) {
    const std::size_t own = values.size() - slots.size();
    std::ranges::copy(values.first(own), frame.data() + frame_.size());
    for (std::size_t i = 0; i < slots.size(); ++i) frame[slots[i]] = values[own + i];
    return probe_.run(shell, {frame.data(), frame.size()}, {self_});
  });
}

// The states in which some operand has the decisive value. Later operands are not evaluated there.
Set Evaluation::connect(const Term& term, bool decisive) {
  Set decided;
  for (const Term& operand : term.args) {
    if (decided.is_everything()) break;
    const Assumption assumption(*this, decided, false);
    decided |= decisive ? holds(operand) : everything_ - holds(operand);
  }
  return decided;
}

Branches Evaluation::call(const Term& term, NodeId self, std::vector<Branches> arguments) {
  const lang::Routine& routine = code_.routines[term.index];
  if (routine.recursive && context().empty()) return {};
  if (++depth_ > deepest_call) throw NoSymbolicForm{"the calls of a condition nest too deeply"};
  arguments.resize(routine.frame_size, constant({}));
  std::swap(frame_, arguments);
  std::swap(self_, self);
  Branches result = eval(routine.body);
  std::swap(frame_, arguments);
  self_ = self;
  --depth_;
  return result;
}

// `own` is what the node evaluates. If it is a call, its arguments are these and not its own.
Branches Evaluation::on_node(const Term& own, NodeId node, std::vector<Branches> arguments) {
  if (own.op == Op::missing) {
    fail(everything_);
    return {};
  }
  const Reads reads = terms_.reads(own.op == Op::call ? code_.routines[own.index].body : own);
  if (reads == Reads::anything) return call(own, node, std::move(arguments));
  Term plain{.op = own.op, .type = own.type, .where = own.where, .index = own.index, .slot = own.slot};
  for (std::uint32_t slot = 0; slot < arguments.size(); ++slot) plain.args.push_back({.op = Op::slot, .slot = slot});
  if (reads == Reads::nothing) {
    return apply(arguments, [&](std::span<const Value> values) { return probe_.run(plain, values, {node}); });
  }
  const Branches tuples = apply(arguments, [](std::span<const Value> values) { return Value::sequence(values); });
  return by_cases(tuples, [&](Value tuple) {
    return tabulate(*columns().nodes[node], &own, tuple, [&](const Column::Entry& entry) {
      return probe_.run(plain, tuple.items(), {node, node, entry.local});
    });
  });
}

// The interpreter knows which goal is meant: it is the one whose answer it has to guess.
Branches Evaluation::can(const Term& term) {
  const std::uint32_t slot = code_.goals[term.index].slot;
  const lang::Predicate* predicate = question_.condition.predicate;
  const std::vector<Truth> unknown(predicate->goals.size() * machine_.instance().size(), Truth::unknown);
  return by_cases(slot == lang::unset ? constant({}) : Branches(frame_[slot]), [&](Value node) {
    const std::vector<Value> frame(frame_.size(), node);
    probe_.run(term, frame, {.situation = {.can = &unknown}, .predicate = predicate});
    const std::optional<std::size_t> goal = probe_.guessed();
    return truth_of(goal ? question_.can(*goal) : Set());
  });
}

}  // namespace riffle::eval
