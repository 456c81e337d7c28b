#include "report/diagnosis.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/trim.hpp>
#include <set>
#include <span>
#include <sstream>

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
    // What can still happen, and that nothing more does, depend on all nodes, unless some wait for each other.
    const bool of_future = about(ClaimKind::recoverable) || about(ClaimKind::at_end) || about(ClaimKind::no_deadlock) ||
                           (story_.stated != nullptr && story_.stated->uses_can);
    if (story_.loop || about(ClaimKind::ltl) || !story_.confirmation.shows ||
        (story_.circle.empty() && (of_future || readings.empty())) ||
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
    // A crash acts through the messages that never come.
    if (!frames_[at] && !frame.event->crash && node != eval::nobody && !nodes_[node]) {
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

std::span<const Frame> loop_of(const Story& story) { return std::span(story.frames).subspan(*story.loop + 1); }

std::string circle_sentence(const Story& story) {
  const Words names = node_names(story, story.circle);
  std::string text = "A circle of waiting: " + names[0];
  for (std::size_t k = 1; k <= names.size(); ++k) {
    text += fmt::format("{} waits for {}", k == 1 ? "" : ", which", names[k % names.size()]);
  }
  return text + ".";
}

// The marks that a node passes in the loop; for nobody, those of all nodes.
std::set<std::string> marks_in_loop(const Story& story, NodeId node) {
  std::set<std::string> marks;
  for (const Frame& frame : loop_of(story)) {
    if (node == eval::nobody || frame.node == node) {
      marks.insert(frame.marks.begin(), frame.marks.end());
    }
  }
  return marks;
}

// What a node does in the loop, what only others do, and what its view says all the way round.
std::string loop_sentence(const Story& story, NodeId node) {
  Words parts;
  if (std::ranges::count(loop_of(story), node, &Frame::node) == 0) {
    parts.emplace_back("takes no step");
  }
  const std::set<std::string> own = marks_in_loop(story, node);
  for (const std::string& mark : marks_in_loop(story, eval::nobody)) {
    parts.push_back(own.contains(mark) ? "does " + mark + " again and again" : "never does " + mark);
  }
  Words lasting = situation(story, story.frames.back().nodes[node]);
  for (const Frame& frame : loop_of(story)) {
    const Words now = situation(story, frame.nodes[node]);
    std::erase_if(lasting, [&](const std::string& part) { return std::ranges::count(now, part) == 0; });
  }
  if (!lasting.empty()) {
    parts.push_back(joined(lasting) + " all the while");
  }
  return parts.empty() ? "" : fmt::format("In the loop, {} {}.", story.actors[node].name, joined(parts, ", and "));
}

}  // namespace

std::vector<bool> causal_frames(const Story& story) { return CausalPast(story).frames(); }

bool fails(const Story& story) { return story.confirmation.shows && !story.witness; }

bool has_cycle(const Story& story) { return story.loop && *story.loop + 1 < story.frames.size(); }

std::string headline(const Story& story) {
  const std::string binding = story.binding.empty() ? "" : " for " + story.binding;
  const std::string claim = story.claim + binding;
  if (story.confirmation.shows) {
    return story.witness ? "A witness of " + claim : story.claim + " is violated" + binding;
  }
  if (story.stated == nullptr) {
    return "A run of the model";
  }
  return fmt::format("This run {} {}", story.witness ? "is no witness of" : "does not violate", claim);
}

std::string claim_comment(const Story& story) {
  if (story.stated == nullptr) {
    return {};
  }
  Words comment;
  bool open = false;
  std::istringstream text(story.stated->where.source->text);
  std::string line;
  for (std::uint32_t number = 1; number < story.stated->where.line && std::getline(text, line); ++number) {
    boost::trim(line);
    const bool comments = line.starts_with('#');
    if (line.empty() || line.starts_with("model ") || (comments && !open)) {
      comment.clear();
    }
    if (comments) {
      comment.push_back(boost::trim_copy(line.substr(1)));
    }
    open = comments;
  }
  return joined(comment, " ");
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

Words setting_of(const Story& story) {
  Words parts{story.instance, system::describe_network(story.stage->world.environment())};
  const Words& in_instance = story.stage->machine.instance().assignments;
  for (const lang::Setting& one : story.stage->settings) {
    if ((one.key == "set" && std::ranges::count(in_instance, one.value) == 0) || one.key == "timing" ||
        one.key == "throttle" || (one.key == "timeouts" && story.stage->world.environment().perfect_timeouts)) {
      parts.push_back(one.key == "set" ? one.value : one.key + " " + one.value);
    }
  }
  return parts;
}

std::string highlight_key(const Story& story) {
  Words conditions;
  for (const lang::Role& role : story.stage->program->roles) {
    conditions.push_back(role.highlight);
  }
  std::erase(conditions, "");
  return conditions.empty() ? "" : "gold: " + joined(conditions, "; ");
}

}  // namespace riffle::report
