// Gathers the declarations of a spec, its model and their imports, and runs the passes over them.
#include "lang/program.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <set>

#include "lang/passes.hpp"
#include "lang/typing/checker.hpp"

namespace riffle::lang {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t max_file_kilobytes = 1024;
constexpr std::size_t max_files = 200;

fs::path identity_of(const fs::path& path) {
  std::error_code error;
  return fs::weakly_canonical(fs::absolute(path, error), error);
}

// The file that a `model` or `import` line names.
fs::path target_of(const Syntax& line) {
  const fs::path path = line.where.source->path.parent_path() / line.text;
  const fs::path tidy = path.lexically_normal();
  return identity_of(tidy) == identity_of(path) ? tidy : path;  // they differ if ".." follows a symbolic link
}

class Loader {
 public:
  std::vector<Syntax> parse(const std::shared_ptr<const Source>& source) {
    if (source->text.size() > max_file_kilobytes * 1024) {
      throw Error(Location{source}, fmt::format("this file is larger than the limit of {} kB", max_file_kilobytes));
    }
    program_.sources.push_back(source);
    seen_.insert(identity_of(source->path));
    return parse_file(source);
  }

  void add_model(const std::shared_ptr<const Source>& source, std::vector<Syntax> lines) {
    program_.model_path = source->path;
    add(source, std::move(lines), false);
    if (std::ranges::count(declarations_, Form::process, &Syntax::form) == 0) {
      throw Error(Location{source}, "the model has no process", "declare one, as in 'process Node { ... }'");
    }
  }

  void add_spec(const std::shared_ptr<const Source>& source, std::vector<Syntax> lines) {
    program_.spec_path = source->path;
    add(source, std::move(lines), true);
  }

  Program finish(bool needs_claim) {
    auto code = std::make_shared<Code>(
        Code{std::make_shared<const std::vector<Syntax>>(std::move(declarations_)), std::make_shared<Types>()});
    check_types(program_, *code);
    if (needs_claim && program_.claims.empty()) {
      throw Error(Location{program_.sources[0]}, "the spec has no claim", "add one, such as 'no_deadlock'");
    }
    check_access(program_, *code);
    check_ghosts(program_, *code);
    check_primes(*code);
    find_waits(*code);
    describe_steps(program_, *code);
    find_vacuity(program_, *code);
    plan_observations(*code);
    std::vector<std::uint32_t> claims(program_.claims.size());
    std::iota(claims.begin(), claims.end(), 0);
    program_.dependence = find_instance_dependence(*code, claims);
    if (program_.dependence.ids) find_ids_as_numbers(program_, *code);
    program_.code = std::move(code);
    return std::move(program_);
  }

 private:
  void add(const std::shared_ptr<const Source>& source, std::vector<Syntax> lines, bool in_spec) {
    open_.push_back(identity_of(source->path));
    for (Syntax& line : lines) {
      const Form form = line.form;
      const bool for_specs = form == Form::claim || form == Form::fair || form == Form::check || form == Form::model;
      const bool for_models = form == Form::process || form == Form::part || form == Form::message ||
                              form == Form::needs || form == Form::setting;
      if (for_specs && !in_spec) throw Error(line.where, "this belongs in a spec, not in the model");
      if (for_models && in_spec) {
        throw Error(line.where, "this belongs in the model", form == Form::setting ? "or inside a check" : "");
      }
      if (form == Form::import) {
        import(line, in_spec);
      } else if (form == Form::model) {
        if (identity_of(target_of(line)) != identity_of(program_.model_path)) {
          throw Error(line.where, "a spec can have only one model");
        }
      } else {
        line.modifiers.in_spec = in_spec;
        declarations_.push_back(std::move(line));
      }
    }
    open_.pop_back();
  }

  void import(const Syntax& line, bool in_spec) {
    const fs::path path = target_of(line);
    if (std::ranges::find(open_, identity_of(path)) != open_.end()) {
      throw Error(line.where, fmt::format("the imports form a cycle through '{}'", path.string()));
    }
    if (seen_.contains(identity_of(path))) return;
    if (seen_.size() >= max_files) throw Error(line.where, fmt::format("more than {} files are imported", max_files));
    const std::shared_ptr<const Source> source = read_source(path, line.where);
    add(source, parse(source), in_spec);
  }

  Program program_;
  std::vector<Syntax> declarations_;
  std::set<fs::path> seen_;
  std::vector<fs::path> open_;
};

// Checking the declarations again gives the same indices, and so a checker that knows the program's names.
template <class Use>
auto with_checker(const Program& program, Use use) {
  Program scratch;
  Code code{program.code->declarations, std::make_shared<Types>()};
  Checker checker(scratch, code);
  checker.check_program();
  return use(checker);
}

}  // namespace

Program load(const fs::path& path) {
  Loader loader;
  const std::shared_ptr<const Source> source = read_source(path);
  std::vector<Syntax> lines = loader.parse(source);
  const auto named = std::ranges::find(lines, Form::model, &Syntax::form);
  if (named == lines.end()) {
    if (path.extension() == ".spec") {
      throw Error(Location{source}, "the spec names no model", "add a line such as: model \"echo.rfl\"");
    }
    loader.add_model(source, std::move(lines));
    return loader.finish(false);
  }
  const std::shared_ptr<const Source> model = read_source(target_of(*named), named->where);
  loader.add_model(model, loader.parse(model));
  loader.add_spec(source, std::move(lines));
  return loader.finish(true);
}

Program compile(const std::string& model, const std::string& spec) {
  Loader loader;
  const auto spec_source = std::make_shared<const Source>(Source{"memory.spec", spec});
  const auto model_source = std::make_shared<const Source>(Source{"memory.rfl", model});
  std::vector<Syntax> lines = loader.parse(spec_source);
  std::erase_if(lines, [](const Syntax& line) { return line.form == Form::model; });
  loader.add_model(model_source, loader.parse(model_source));
  loader.add_spec(spec_source, std::move(lines));
  return loader.finish(!spec.empty());
}

std::vector<Addition> check_settings(const Program& program, std::span<const Setting> settings) {
  if (settings.empty()) return {};
  return with_checker(program, [&](Checker& checker) {
    std::vector<Addition> values;
    for (const Setting& setting : settings) {
      for (const Syntax& assignment : parse_assignments(setting.value, setting.where)) {
        values.push_back(checker.setting(assignment));
        const Term& value = values.back().routine.body;
        require_constant(*program.code, value, "a parameter");
        if (stage_of(*program.code, value) != Constant::Stage::parameters) {
          throw Error(setting.where, "a parameter cannot depend on the instance");
        }
      }
    }
    return values;
  });
}

Addition check_query(const Program& program, const std::string& expression) {
  const Syntax syntax = parse_expression(std::make_shared<const Source>(Source{"expression", expression}));
  Addition query = with_checker(program, [&](Checker& checker) { return checker.query(syntax); });
  require_no_future(*program.code, query.routine.body, false, false);
  return query;
}

}  // namespace riffle::lang
