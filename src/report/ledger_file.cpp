#include "report/ledger_file.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "lang/digest.hpp"
#include "report/replay.hpp"
#include "report/trace_file.hpp"
#include "verify/migration.hpp"

namespace riffle::verify {

// The library finds these by their names.
void to_json(report::Json& json, const Place& place) {
  json = {place.group, place.with_clock, place.instance, place.covered};
}
void from_json(const report::Json& json, Place& place) {
  std::tie(place.group, place.with_clock, place.instance, place.covered) =
      json.get<std::tuple<std::uint64_t, bool, std::uint64_t, std::uint64_t>>();
}

}  // namespace riffle::verify

namespace riffle::report {
namespace {

namespace fs = std::filesystem;
using verify::Account;
using verify::Ledger;
using verify::Plan;

constexpr int ledger_format = 2;

// Each plain field is named once, for both directions.
template <class L, class Field>
void plain_fields(L& ledger, Field field) {
  field("family", ledger.family);
  field("family_size", ledger.family_size);
  field("inputs", ledger.inputs);
  field("set_aside", ledger.set_aside);
  field("states", ledger.survey.states);
  field("transitions", ledger.survey.transitions);
  field("cut", ledger.survey.cut);
  field("reduced", ledger.survey.reduced);
  field("reductions", ledger.survey.notes);
  field("unread", ledger.survey.unread);
  field("reached", ledger.survey.reached);
  field("position", ledger.bookmark.position);
  field("entered", ledger.bookmark.entered);
  field("done", ledger.bookmark.done);
  field("window", ledger.bookmark.window);
  field("left", ledger.bookmark.left);
  field("nodes", ledger.bookmark.nodes);
  field("reduce_at_once", ledger.bookmark.reduce_at_once);
  field("planned", ledger.bookmark.planned);
}

Json write_run(const std::optional<Account::Run>& run) {
  if (!run) {
    return {};
  }
  return {{"place", run->place}, {"trace", run->evidence ? write_recording(record(run->evidence->trace)) : Json()}};
}

// The run is played again, so what a file says of a violation is never taken on trust.
std::optional<Account::Run> read_run(const Json& json, const Plan& plan, const search::Limits& limits) {
  if (json.is_null()) {
    return {};
  }
  Account::Run run{json.at("place").get<verify::Place>()};
  if (!json.at("trace").is_null()) {
    Recording recording = read_recording(json.at("trace"), plan.where);
    recording.spec = plan.program->sources.front()->path;
    Replay played = replay(recording, search::Limits(limits, search::Limits::usual_grace));
    require(played.obstacle.empty() && played.evidence.confirmation.shows,
            "one of its runs does not show what it should");
    run.evidence = std::make_shared<verify::Evidence>(std::move(played.evidence));
  }
  return run;
}

Json write_halt(const std::optional<Account::Halt>& halt) {
  return halt ? Json{{"place", halt->place}, {"why", halt->why}, {"by_limit", halt->by_limit}} : Json();
}

std::optional<Account::Halt> read_halt(const Json& json) {
  if (json.is_null()) {
    return {};
  }
  return Account::Halt{json.at("place").get<verify::Place>(), json.at("why").get<std::string>(),
                       json.at("by_limit").get<bool>()};
}

Json write_account(const Account& account) {
  Json json{{"figures", Json::array()},
            {"failing", account.failing},
            {"violation", write_run(account.violation)},
            {"worst", write_run(account.worst)},
            {"halt", write_halt(account.halt)},
            {"doubt", write_halt(account.doubt)}};
  for (const auto& [place, row, span] : account.figures) {
    const auto finite = [](std::int64_t value) { return value == verify::unbounded ? Json() : Json(value); };
    json["figures"].push_back({place, row.key, row.limit, finite(span.min), finite(span.max)});
  }
  return json;
}

Account read_account(const Json& json, const Plan& plan, const search::Limits& limits) {
  Account account{.failing = json.at("failing").get<std::uint64_t>(),
                  .violation = read_run(json.at("violation"), plan, limits),
                  .worst = read_run(json.at("worst"), plan, limits)};
  require(!account.violation || account.violation->evidence, "a violation has no run");
  for (const Json& figure : json.at("figures")) {
    const auto value = [&](int at) {
      return figure.at(at).is_null() ? verify::unbounded : figure[at].get<std::int64_t>();
    };
    account.enter({figure.at(0).get<verify::Place>(), {figure.at(1).get<int>(), value(2)}, {value(3), value(4)}});
  }
  account.halt = read_halt(json.at("halt"));
  account.doubt = read_halt(json.value("doubt", Json()));
  return account;
}

// With sorted keys, so that a tool may lay the file out as it likes.
std::string checksum(Json record) {
  record.erase("sha256");
  return lang::digest(nlohmann::json::parse(compact(record)).dump());
}

}  // namespace

Json write_ledger(const Ledger& ledger) {
  Json json;
  plain_fields(ledger, [&](const char* key, const auto& value) { json[key] = value; });
  json["microseconds"] = static_cast<std::uint64_t>(ledger.seconds * 1e6);
  json["exercise"] = ledger.survey.exercise;
  json["precedents"] = Json::array();
  for (const auto& [with_clock, precedent] : ledger.bookmark.precedents) {
    json["precedents"].push_back({with_clock, precedent.shape, precedent.offset, precedent.failing});
  }
  for (const Account& account : ledger.accounts) {
    json["claims"].push_back(write_account(account));
  }
  json["runtime"] = write_account(ledger.runtime);
  return json;
}

Ledger read_ledger(const Json& json, const Plan& plan, const search::Limits& limits) {
  Ledger ledger;
  plain_fields(ledger, [&](const char* key, auto& value) { json.at(key).get_to(value); });
  ledger.seconds = json.at("microseconds").get<double>() / 1e6;
  for (const Json& entry : json.at("precedents")) {
    auto& precedent = ledger.bookmark.precedents[entry.at(0).get<bool>()];
    entry.at(1).get_to(precedent.shape);
    entry.at(2).get_to(precedent.offset);
    entry.at(3).get_to(precedent.failing);
  }
  for (const Json& account : json.at("claims")) {
    ledger.accounts.push_back(read_account(account, plan, limits));
  }
  ledger.runtime = read_account(json.at("runtime"), plan, limits);
  const auto is_claim = [&](std::uint32_t claim) {
    return std::ranges::count(plan.claims, claim, &verify::Expectation::claim) > 0;
  };
  const verify::Survey& survey = ledger.survey;
  require(ledger.accounts.size() == plan.claims.size() && std::ranges::all_of(ledger.bookmark.planned, is_claim) &&
              survey.reached.size() <= plan.program->points.size() &&
              (survey.unread.empty() || *survey.unread.rbegin() < plan.program->messages.size()),
          "it does not fit the spec");
  if (json.contains("exercise")) {
    json["exercise"].get_to(ledger.survey.exercise);
  } else {
    verify::migrate_from_format_1(plan, ledger, limits);
  }
  return ledger;
}

std::string sealed(const char* kind, const Job& job, const Json& rest) {
  Json record{{"format", ledger_format}, {"kind", kind}, {"job", write_job(job)}};
  record.update(rest);
  record["sha256"] = checksum(record);
  return compact(record);
}

Job unseal(const Json& record, const fs::path& file) {
  require_format(record, ledger_format, file);
  require(record.at("sha256") == checksum(record), "its checksum does not match");
  return read_job(record.at("job"));
}

}  // namespace riffle::report
