// Answering difftest's requests, which src/host/box.ts sends.
//
// A step and "clear" get no answer. The other requests are questions, which are answered with "ok" and
// their results. After a failure nothing is carried out until the next question, which gets "failed".
#pragma once

#include <cstring>
#include <optional>

#include "scan.hpp"
#include "supervise.hpp"

inline void send_failure(const Failure& failure) {
  Reply reply;
  reply.add(failure.operation);
  reply.add(failure.path);
  reply.add(std::strerror(failure.error));
  reply.send("failed");
}

// src/host/run-request.ts has the other side.
inline void answer_run(Disk& disk, Supervisor& supervisor, Fields& request, Reply& reply) {
  Limits limits;
  limits.milliseconds = request.integer();
  limits.output_bytes = request.integer();
  limits.disk_bytes = request.integer();
  limits.memory_bytes = request.integer();
  Command command;
  command.cwd = request.text();
  command.input = request.text();
  command.environment = request.list();
  command.argv = request.list();
  const bool is_traced = request.integer();
  std::optional<Interceptor> interceptor;
  if (is_traced) interceptor.emplace(disk, request);

  const Outcome outcome = supervisor.run(command, limits, interceptor ? &*interceptor : nullptr);
  reply.add(outcome.end);
  reply.add_integer(outcome.code);
  reply.add(outcome.out);
  reply.add(outcome.err);
  reply.add_integer(outcome.microseconds);
  reply.add_integer(outcome.cpu_microseconds);
  reply.add_integer(outcome.read_stdin);
  reply.add_integer(outcome.lingered);
  reply.add_integer(outcome.changed);
  reply.add_integer(quota::free_bytes(disk.folders()));
  if (interceptor) interceptor->add_to(reply);
  disk.tidy();
}

inline bool is_question(std::string_view op) { return op == "run" || op == "scan" || op == "unread" || op == "settle"; }

inline void carry_out(Disk& disk, Supervisor& supervisor, const Message& request, Reply& reply) {
  Fields fields(request);
  const std::string_view op = fields.text();
  try {
    if (op == "run") {
      answer_run(disk, supervisor, fields, reply);
    } else if (op == "scan") {
      Scan(disk.folders(), fields.text()).add_to(reply);
    } else if (op == "unread") {
      list_unread(disk.folders(), fields.text(), reply);
    } else if (op == "clear") {
      disk.clear(fields.list());
    } else if (op != "settle") {
      disk.step(request);
    }
  } catch (const TooDeep&) {
    fail(op, request[1], ELOOP);
  }
}

// Returns when difftest has closed its end.
inline void serve(Disk& disk, Supervisor& supervisor) {
  Inbox inbox;
  Message request;
  Failure failure{};
  bool failed = false;
  while (inbox.receive(request)) {
    Reply reply;
    try {
      if (!failed) carry_out(disk, supervisor, request, reply);
    } catch (const Failure& thrown) {
      failure = thrown;
      failed = true;
    }
    if (!is_question(request[0])) continue;
    if (failed) {
      send_failure(failure);
    } else {
      reply.send("ok");
    }
    failed = false;
  }
}
