// What to do to a call of a run, and to which (`Injection` in src/host/calls.ts).
#pragma once

#include "../wire.hpp"
#include "call.hpp"

class Injection {
 public:
  // src/host/trace-request.ts has the other side. A run that is only traced has no fields left.
  Injection(Fields& request, const Folders& folders) {
    if (request.empty()) return;
    effect = request.text();
    kind_ = request.text();
    path_ = request.text();
    below_ = request.integer();
    occurrence_ = request.integer();
    lasting_ = request.integer();
    if (effect == "error") error = request.integer();
    if (effect == "peek") peek_at = request.text();
    while (!request.empty()) {
      steps.push_back(request.list());
    }

    if (folders.all().size() == 1 && path_[0] == '/') path_.erase(0, 1);
    if (path_ == "." || path_ == "/.") path_.pop_back();
  }

  // To be asked once for each call, in order.
  bool hits(const Call& call) {
    if (name_of(call.syscall->kind) != kind_ || !(covers(call.path) || covers(call.from))) return false;
    ++matched_;
    return matched_ == occurrence_ || (lasting_ && matched_ > occurrence_);
  }

  std::string_view effect;
  int error = 0;
  std::string peek_at;
  std::vector<Message> steps;

 private:
  bool covers(const std::string& path) const {
    if (path.empty()) return false;
    if (!below_) return path == path_;
    // All of one folder or the other.
    if (path_.empty()) return path[0] != '/';
    if (path_ == "/") return path[0] == '/';
    return is_within(path, path_);
  }

  std::string_view kind_;
  std::string path_;
  bool below_ = false;
  long long occurrence_ = 0;
  bool lasting_ = false;
  long long matched_ = 0;
};
