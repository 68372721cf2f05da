// What was seen of one traced run (`Trace` in src/host/calls.ts).
#pragma once

#include "../namespaces.hpp"
#include "../wire.hpp"
#include "call.hpp"

class Record {
 public:
  // The index of a call for which there was no more room.
  static constexpr long kNotKept = -1;

  long add_call(const Call& call) {
    if (calls_.size() == kMostCalls) return kNotKept;
    calls_.push_back(call);
    return calls_.size() - 1;
  }

  // Only the first call that is hit counts. If it was not kept, it takes the place of the last.
  void mark_fired(const Call& call, long index) {
    if (has_fired()) return;
    if (index == kNotKept) calls_.back() = call;
    fired_ = index == kNotKept ? calls_.size() - 1 : index;
  }

  bool has_fired() const { return fired_ >= 0; }

  void add_loaded(std::string_view path, bool executed) {
    if (is_within(path, namespaces::kMirror)) path.remove_prefix(namespaces::kMirror.size());
    if (path.empty() || is_within(path, "/proc") || is_within(path, "/sys") || is_within(path, "/dev")) return;
    for (Loaded& known : loaded_) {
      if (known.path != path) continue;
      known.executed |= executed;
      return;
    }
    if (executed || loaded_.size() < kMostLoaded) loaded_.push_back({std::string(path), executed});
  }

  // src/host/trace-request.ts has the other side.
  void add_to(Reply& reply) const {
    reply.add_integer(fired_);
    reply.add_integer(calls_.size());
    for (const Call& call : calls_) {
      reply.add(name_of(call.syscall->kind));
      reply.add(call.syscall->name);
      reply.add(call.path);
      reply.add(call.from);
      reply.add(call.spelled);
      reply.add(call.type);
      reply.add_integer(call.writes);
    }
    reply.add_integer(loaded_.size());
    for (const Loaded& file : loaded_) {
      reply.add(file.path);
      reply.add_integer(file.executed);
    }
  }

 private:
  static constexpr size_t kMostCalls = 5000;
  static constexpr size_t kMostLoaded = 5000;

  struct Loaded {
    std::string path;
    bool executed;
  };

  std::vector<Call> calls_;
  long fired_ = -1;
  std::vector<Loaded> loaded_;
};
