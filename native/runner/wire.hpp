// Messages between difftest and the runner. A message is "<fields>:" and then "<length>:<bytes>" for each field.
#pragma once

#include <cstdlib>
#include <vector>

#include "system.hpp"

using Message = std::vector<std::string>;

inline long long number(const std::string& field) { return std::strtoll(field.c_str(), nullptr, 10); }

// Takes a request's fields one after another.
class Fields {
 public:
  explicit Fields(const Message& message) : message_(message) {}

  bool empty() const { return next_ == message_.size(); }

  const std::string& text() {
    if (empty()) fail("read the request", "", EINVAL);
    return message_[next_++];
  }

  long long integer() { return number(text()); }

  // A count, and then that many fields.
  Message list() {
    Message items;
    for (long long left = integer(); left > 0; --left) {
      items.push_back(text());
    }
    return items;
  }

 private:
  const Message& message_;
  size_t next_ = 0;
};

class Reply {
 public:
  void add(std::string_view field) {
    bytes_.append(decimal(field.size())).append(":").append(field);
    ++count_;
  }

  void add_integer(long long value) { add(decimal(value)); }

  void add_all(const Reply& other) {
    bytes_.append(other.bytes_);
    count_ += other.count_;
  }

  // The status, "ok" or "failed", goes before the fields.
  void send(std::string_view status) const {
    std::string head = decimal(count_ + 1);
    head.append(":").append(decimal(status.size())).append(":").append(status);
    // A short reply goes in one piece, so that difftest wakes once. A long one is not copied for that.
    const bool is_short = bytes_.size() < (1 << 16);
    if (is_short) head.append(bytes_);
    write_all(STDOUT_FILENO, head, "the reply");
    if (!is_short) write_all(STDOUT_FILENO, bytes_, "the reply");
  }

 private:
  std::string bytes_;
  size_t count_ = 0;
};

class Inbox {
 public:
  // False once difftest has closed its end.
  bool receive(Message& message) {
    size_t size;
    if (!read_length(size)) return false;
    message.resize(size);
    for (std::string& field : message) {
      if (!read_length(size) || !fill(size)) return false;
      field.assign(buffer_, at_, size);
      at_ += size;
    }
    return true;
  }

 private:
  // Reads until `size` bytes are waiting.
  bool fill(size_t size) {
    if (buffer_.size() - at_ >= size) return true;
    buffer_.erase(0, at_);
    at_ = 0;
    while (buffer_.size() < size) {
      if (!read_some(STDIN_FILENO, buffer_)) return false;
    }
    return true;
  }

  bool read_length(size_t& length) {
    length = 0;
    while (fill(1)) {
      const char next = buffer_[at_++];
      if (next == ':') return true;
      length = length * 10 + (next - '0');
    }
    return false;
  }

  std::string buffer_;
  size_t at_ = 0;
};
