// Quantifiers, folds and comprehensions.
#include <fmt/core.h>

#include <algorithm>
#include <exception>
#include <utility>

#include "eval/interpreter.hpp"

namespace riffle::eval {
namespace {

using lang::Op;
using lang::Term;

std::span<const Term> clauses_of(const Term& fold) { return std::span(fold.args).first(fold.args.size() - 1); }

}  // namespace

// What follows from a guess proves nothing.
void Interpreter::note_premise(lang::PointId point) const {
  std::vector<lang::PointId>* const premises = point == lang::unset || guessed_ ? nullptr : situation_.premises;
  if (premises != nullptr && !std::ranges::contains(*premises, point)) premises->push_back(point);
}

// Whether some binding gives the body the wanted value. Among nodes or resources, an element that settles this wins
// over one that fails; otherwise the outcome would show their numbering.
bool Interpreter::search(std::span<const Term> clauses, const Term& fold, bool wanted) {
  for (; !clauses.empty() && clauses[0].op != Op::each; clauses = clauses.subspan(1)) {
    if (execute(clauses[0]) == Flow::blocked) return false;
  }
  if (clauses.empty()) {
    if (fold.point != lang::unset) note_premise(fold.point);
    return holds(fold.args.back()) == wanted;
  }

  const Term& each = clauses[0];
  const Value collection = eval(each[0]);
  const Context context = at_;
  const std::size_t height = stack_.size();
  const auto readings_so_far = [&] { return readings_ == nullptr ? 0 : std::ssize(*readings_); };
  const std::ptrdiff_t first_reading = readings_so_far();
  std::exception_ptr failure;
  for (const Value element : Elements(collection)) {
    burn(each);
    at_.frame[each.slot] = element;
    const std::ptrdiff_t own_reading = readings_so_far();
    try {
      if (!search(clauses.subspan(1), fold, wanted)) continue;
      if (readings_ != nullptr) readings_->erase(readings_->begin() + first_reading, readings_->begin() + own_reading);
      return true;
    } catch (const Failure&) {
      if (!each.arbitrary_order || fuel_ < 0) throw;
      constexpr std::size_t cost_of_throwing = 1000;
      burn(each, cost_of_throwing);
      if (!failure) failure = std::current_exception();
      at_ = context;
      stack_.resize(height);
    }
  }
  if (failure) std::rethrow_exception(failure);
  return false;
}

Value Interpreter::fold(const Term& term) {
  const Term& body = term.args.back();
  if (term.op == Op::count || term.op == Op::sum) {
    std::int64_t total = 0;
    each_binding(clauses_of(term), [&] { total += eval(body).as_number(); });
    if (!std::in_range<std::int32_t>(total)) fail(term, fmt::format("overflow: {} does not fit in 32 bits", total));
    return Value::number(total);
  }
  if (term.op == Op::unite) {
    Value all = empty_set;
    each_binding(clauses_of(term), [&] { all = stored(term, set_union(all, eval(body))); });
    return all;
  }
  Value best = Value::none();
  each_binding(clauses_of(term), [&] {
    const Value value = scanned(term, eval(body));
    if (best == Value::none() || (value < best) == (term.op == Op::least)) best = value;
  });
  if (best == Value::none()) fail(term, fmt::format("there is no {} of nothing", term.op == Op::least ? "min" : "max"));
  return best;
}

Value Interpreter::collect(const Term& term) {
  const Term& body = term.args.back();
  const std::size_t start = stack_.size();
  each_binding(clauses_of(term),
               [&] { push_all(term.op == Op::collect_map ? std::span(body.args) : std::span(&body, 1)); });
  if (term.op == Op::collect_map) return pop_map(term, start);
  return term.op == Op::collect_set ? pop_set(term, start) : pop_sequence(term, start);
}

}  // namespace riffle::eval
