// Quantifiers, folds and the lists of messages, on sets of states.
#include <algorithm>
#include <utility>

#include "eval/on_sets/evaluation.hpp"

namespace riffle::eval {
namespace {

using diagram::Set;
using lang::Op;

constexpr std::size_t few_branches = 32;
constexpr std::size_t most_branches = 4096;

bool lists_messages(const lang::Term& term) { return term.op == Op::inbox || term.op == Op::in_flight; }

// A fold's value for no element, and the operator that takes in one more.
std::pair<Value, Op> unit_of(Op fold) {
  switch (fold) {
    case Op::least:
      return {Value::none(), Op::lesser};
    case Op::greatest:
      return {Value::none(), Op::greater};
    case Op::unite:
      return {empty_set, Op::set_union};
    case Op::collect_set:
      return {empty_set, Op::insert};
    case Op::collect_list:
      return {Value::sequence({}), Op::append};
    default:
      return {Value::number(0), Op::add};
  }
}

}  // namespace

// A list of messages comes one channel at a time, since the whole has as many values as all channels together.
void Evaluation::each_piece(const Term& collection, const std::function<void(const Branches&)>& visit) {
  if (collection.op == Op::ordered) {
    each_piece(collection[0], visit);
    return;
  }
  if (!lists_messages(collection)) {
    visit(eval(collection));
    return;
  }
  Term plain{.op = collection.op, .type = collection.type, .index = collection.index};
  Value receiver = Value::number(nobody);
  if (collection.op == Op::inbox) {
    const Branches receivers = eval(collection[0]);
    if (receivers.size() > 1) throw NoSymbolicForm{"the state decides whose inbox a condition reads"};
    receiver = receivers.empty() ? receiver : receivers[0].value;
    plain.args.push_back({.op = Op::slot});
  }
  std::vector<Column*> channels = columns().channels;
  if (machine_.program().dependence.order) {
    const std::vector<int>& ids = machine_.instance().ids;
    std::ranges::stable_sort(channels, {}, [&](const Column* channel) {
      return std::pair(channel->from == nobody ? std::optional<int>() : ids[channel->from], ids[channel->to]);
    });
  }
  for (Column* channel : channels) {
    if (collection.op == Op::in_flight || channel->to == node_of(receiver)) {
      visit(tabulate(*channel, &collection, {}, [&](const Column::Entry& entry) {
        const Snapshot alone{{}, entry.parcels};
        return probe_.run(plain, {&receiver, 1}, {.situation = {&alone}});
      }));
    }
  }
}

// Calls visit(the states that have the binding), within that context. No state that is `settled` by then is in it.
void Evaluation::each_binding(std::span<const Term> clauses, const Set& bound, const Set& settled, const Visit& visit) {
  if (clauses.empty()) {
    visit(bound);
    return;
  }
  const Term& clause = clauses[0];
  const auto go_on = [&](const Set& where) {
    if (const Set narrower = bound & where; !narrower.empty() && !settled.is_everything()) {
      const Assumption within(*this, where);
      const Assumption unsettled(*this, settled, false);
      each_binding(clauses.subspan(1), narrower, settled, visit);
    }
  };
  if (clause.op == Op::require) {
    go_on(holds(clause[0]));
  } else if (clause.op == Op::bind) {
    frame_[clause.slot] = eval(clause[0]);
    go_on(everything_);
  } else if (clause.op == Op::each) {
    each_piece(clause[0], [&](const Branches& piece) {
      for (const auto& [collection, where] : piece) {
        for (const Value element : Elements(collection)) {
          frame_[clause.slot] = constant(element);
          go_on(where);
        }
      }
    });
  } else {
    throw NoSymbolicForm{"a condition has a clause of an unknown kind"};
  }
}

// Cuts a fold's result down to the context, once the work since the last time would have paid for that. Most
// combinations of values occur in no state, and so go.
void Evaluation::tidy(Branches& total, std::uint64_t& since) {
  if (total.size() > 1 && (total.size() > few_branches || forest_.work() - since > question_.size)) {
    for (const Set here = context(); Branch& branch : total) branch.where &= here;
    total = joined(std::move(total));
    if (total.size() > most_branches) throw NoSymbolicForm{"a condition over many nodes has too many cases"};
    total = total.size() == 1 ? constant(total[0].value) : total;
    since = forest_.work();
  }
}

// A list of messages, or the size of any collection.
Branches Evaluation::gather(const Term& term) {
  const bool sizes = term.op == Op::size;
  Branches total = constant(sizes ? Value::number(0) : Value::sequence({}));
  std::uint64_t since = forest_.work();
  each_piece(sizes ? term[0] : term, [&](const Branches& piece) {
    const Branches own = apply({&piece, 1}, [&](std::span<const Value> one) {
      return sizes ? Value::number(static_cast<std::int64_t>(size_of(one[0]))) : one[0];
    });
    total = apply(std::array{total, own}, [&](std::span<const Value> two) {
      return sizes ? Value::number(two[0].as_number() + two[1].as_number()) : two[0].extended(two[1].items());
    });
    tidy(total, since);
  });
  return total;
}

// The states in which some binding gives the body the wanted value.
Set Evaluation::search(const Term& term, bool wanted) {
  Set found;
  std::uint64_t since = forest_.work();
  const std::size_t outer = context_.size();
  const auto cut_down = [&] {
    const Set here = context(outer);
    found &= here;
    found = found == here ? everything_ : found;
    since = forest_.work();
  };
  each_binding(std::span(term.args).first(term.args.size() - 1), everything_, found, [&](const Set& bound) {
    note_premise(term.point);
    const Set body = holds(term.args.back());
    found |= wanted ? bound & body : bound - body;
    if (!found.empty() && forest_.work() - since > question_.size) cut_down();
  });
  return found;
}

Branches Evaluation::fold(const Term& term) {
  const auto [unit, op] = unit_of(term.op);
  const Term step{.op = op, .type = term.type, .args = {{.op = Op::slot, .slot = 0}, {.op = Op::slot, .slot = 1}}};
  // No value has these bits. The element of a binding that a state lacks is `absent`.
  const Value absent = Value::from_bits(Value::none().bits() | 4U);
  const bool extreme = unit == Value::none();
  std::vector<Branches> elements;
  each_binding(std::span(term.args).first(term.args.size() - 1), everything_, {}, [&](const Set& bound) {
    Branches element = eval(term.args.back());
    for (Branch& branch : element) branch.where &= bound;
    element = joined(std::move(element));
    if (!bound.is_everything()) element.push_back({absent, everything_ - bound});
    elements.push_back(std::move(element));
  });
  Branches total = constant(unit);
  for (std::uint64_t since = forest_.work(); const Branches& element : elements) {
    total = apply(std::array{total, element}, [&](std::span<const Value> two) -> std::optional<Value> {
      if (two[1] == absent) return two[0];
      return extreme && two[0] == Value::none() ? two[1] : probe_.run(step, two, {});
    });
    tidy(total, since);
  }
  return apply({&total, 1}, [&](std::span<const Value> one) {
    return extreme && one[0] == Value::none() ? std::nullopt : std::optional(one[0]);
  });
}

}  // namespace riffle::eval
