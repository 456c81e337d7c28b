// Evaluates a condition on a whole set of states at once.
#pragma once

#include <boost/container/small_vector.hpp>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "diagram/set.hpp"
#include "eval/claims.hpp"

namespace riffle::eval {

// Diagrams are no good for this. Listing the states may be.
struct NoSymbolicForm {
  std::string why;
};

// The values of a term, each with the states in which it has that one. A constant has one branch.
struct Branch {
  Value value;
  diagram::Set where;
};
using Branches = boost::container::small_vector<Branch, 1>;

// What the numbers at one level of a diagram stand for: a node's local states, or the contents of a channel.
struct Column {
  struct Entry {
    diagram::Number number = 0;
    Value local;
    std::vector<Parcel> parcels;
  };

  diagram::Level level = 0;
  NodeId from = nobody;  // of a channel
  NodeId to = nobody;
  std::vector<Entry> entries;
  std::map<std::pair<const void*, std::uint64_t>, Branches> known;  // by term and arguments
};

// A channel that has no column is always empty.
struct Columns {
  std::vector<Column*> nodes;
  std::vector<Column*> channels;  // in the order of Snapshot::in_flight
};

struct SetQuestion {
  const Condition& condition;
  diagram::Set among;                                   // finite
  std::uint64_t size = 0;                               // about what going through its diagram costs
  const Columns* now = nullptr;                         // they cover its values
  const Columns* next = nullptr;                        // for primes: what each of those becomes
  diagram::Set given;                                   // only the states of `among` that are in this count
  std::function<diagram::Set(std::size_t goal)> can;    // the states where one of goals() can come true
  std::function<bool(lang::PointId)> is_known_premise;  // found true already
  std::function<void(lang::PointId)> note_premise;
};

class SetEvaluator {
 public:
  SetEvaluator(const Machine& machine, diagram::Forest& forest);
  SetEvaluator(const SetEvaluator&) = delete;
  SetEvaluator& operator=(const SetEvaluator&) = delete;
  ~SetEvaluator();

  // The states that count and have the condition. Throws NoSymbolicForm, also if it fails to evaluate in one of them.
  diagram::Set where(const SetQuestion& question, bool truth = true);

  struct Terms;

 private:
  const Machine& machine_;
  diagram::Forest& forest_;
  std::unique_ptr<Terms> terms_;
};

}  // namespace riffle::eval
