#include "report/diagnosis.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <span>

namespace riffle::report {
namespace {

using lang::ClaimKind;
using system::EventKind;

// Walks back through the run. Once a node matters, all its earlier steps do.
class CausalPast {
 public:
  explicit CausalPast(const Story& story) : story_(story), frames_(story.frames.size()), nodes_(story.actors.size()) {
    seed();
    for (std::size_t at = frames_.size() - 1; at > 0; --at) {
      visit(at);
    }
    frames_[0] = true;
  }

  [[nodiscard]] const std::vector<bool>& frames() const { return frames_; }

 private:
  void everyone() { nodes_.assign(nodes_.size(), true); }
  [[nodiscard]] bool about(ClaimKind kind) const { return story_.stated != nullptr && story_.stated->kind == kind; }

  void seed() {
    const std::vector<eval::Reading>& readings = story_.confirmation.readings;
    const bool timed = about(ClaimKind::time_bound) && story_.stated->relation == lang::Relation::at_most;
    if (story_.frames.back().failure || (timed && readings.empty() && !story_.loop && last_is_a_node())) {
      frames_.back() = true;
      return;
    }
    // What can still happen depends on all nodes, unless some of them wait for each other.
    const bool of_future = about(ClaimKind::recoverable) || (story_.stated != nullptr && story_.stated->uses_can);
    if (story_.loop || (story_.circle.empty() && (of_future || readings.empty())) ||
        std::ranges::count(readings, eval::nobody, &eval::Reading::node) > 0) {
      frames_.flip();
      return;
    }
    for (const eval::Reading& reading : readings) {
      nodes_[reading.node] = true;
    }
    for (const NodeId node : story_.circle) {
      nodes_[node] = true;
    }
  }

  [[nodiscard]] bool last_is_a_node() const { return story_.frames.back().node != eval::nobody; }

  void visit(std::size_t at) {
    const Frame& frame = story_.frames[at];
    const EventKind kind = frame.event->kind;
    const NodeId node = frame.message ? story_.messages[*frame.message].to : frame.node;
    if (!frames_[at] && node != eval::nobody && !nodes_[node]) {
      return;
    }
    frames_[at] = true;
    if (frame.message) {
      frames_[story_.messages[*frame.message].sent_in] = true;
    }
    if (kind == EventKind::timeout || kind == EventKind::round) {  // these wait until no node has a step
      everyone();
    }
    if (frame.node == eval::nobody) {
      return;
    }
    nodes_[node] = true;
    const lang::Role& role = story_.stage->machine.role(node);
    if (role.reads_others) {
      everyone();
    }
    for (const MessageId id : story_.frames[at - 1].in_flight) {
      if (role.reads_inbox && story_.messages[id].to == node) {
        frames_[story_.messages[id].sent_in] = true;
      }
    }
  }

  const Story& story_;
  std::vector<bool> frames_;
  std::vector<bool> nodes_;
};

std::string circle_sentence(const Story& story) {
  const Words names = node_names(story, story.circle);
  std::string text = "A circle of waiting: " + names[0];
  for (std::size_t k = 1; k <= names.size(); ++k) {
    text += fmt::format("{} waits for {}", k == 1 ? "" : ", which", names[k % names.size()]);
  }
  return text + ".";
}

// Which marks a node passes in the loop, and what its view says all the way round.
std::string loop_sentence(const Story& story, NodeId node) {
  Words lasting = situation(story, story.frames.back().nodes[node]);
  Words marks;
  bool acts = false;
  for (const Frame& frame : std::span(story.frames).subspan(*story.loop + 1)) {
    const Words now = situation(story, frame.nodes[node]);
    std::erase_if(lasting, [&](const std::string& part) { return std::ranges::count(now, part) == 0; });
    acts |= frame.node == node;
    for (const std::string& mark : frame.marks) {
      if (frame.node == node && std::ranges::count(marks, mark) == 0) {
        marks.push_back(mark);
      }
    }
  }
  Words parts;
  if (!acts || !marks.empty()) {
    parts.push_back(acts ? "does " + joined(marks) + " again and again" : "takes no step");
  }
  if (!lasting.empty()) {
    parts.push_back("never gets past this: " + joined(lasting, "; "));
  }
  return parts.empty() ? "" : fmt::format("In the loop, {} {}.", story.actors[node].name, joined(parts, ", and "));
}

}  // namespace

std::vector<bool> causal_frames(const Story& story) { return CausalPast(story).frames(); }

bool fails(const Story& story) { return story.confirmation.shows && !story.witness; }

bool has_cycle(const Story& story) { return story.loop && *story.loop + 1 < story.frames.size(); }

std::string headline(const Story& story) {
  const std::string claim = story.claim + (story.binding.empty() ? "" : " for " + story.binding);
  if (story.confirmation.shows) {
    return story.witness ? "A witness of " + claim : claim + " is violated";
  }
  if (story.stated == nullptr) {
    return "A run of the model";
  }
  return fmt::format("This run {} {}", story.witness ? "is no witness of" : "does not violate", claim);
}

Words explanation(const Story& story) {
  Words sentences;
  if (std::string reason = story.confirmation.reason; !reason.empty()) {
    if (!story.confirmation.failure) {  // whose message may begin with a name
      reason[0] = std::toupper(reason[0], std::locale::classic());
    }
    sentences.push_back(reason + ".");
  }
  if (!story.circle.empty()) {
    sentences.push_back(circle_sentence(story));
  }
  for (NodeId node = 0; has_cycle(story) && node < story.actors.size(); ++node) {
    sentences.push_back(loop_sentence(story, node));
  }
  std::erase(sentences, "");
  return sentences;
}

std::string equation(const eval::Reading& reading) { return reading.expression + " = " + reading.value; }

std::string event_of(const Frame& frame) {
  return frame.text + (frame.choices.empty() ? "" : ", choosing " + joined(frame.choices)) +
         (frame.failure ? "; fails: " + frame.failure->message : "");
}

std::string effects_of(const Story& story, const Frame& frame) {
  Words parts = frame.marks;
  for (const Change& change : frame.changes) {
    parts.push_back(assignment(story, frame, change));
  }
  return joined(parts);
}

std::string journey(const Story& story, MessageId id) {
  const Message& message = story.messages[id];
  return fmt::format("{} from {} to {}", message.text, story.actors[message.from].name, story.actors[message.to].name);
}

}  // namespace riffle::report
