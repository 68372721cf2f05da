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
    if (last_piece_.size() >= kPieceSize) end_piece();
    last_piece_.append(decimal(field.size())).append(":").append(field);
    ++count_;
  }

  void add_integer(long long value) { add(decimal(value)); }

  // Moves the other's fields to the end of these.
  void take_from(Reply& other) {
    for (std::string& piece : other.pieces_) {
      end_piece();
      last_piece_ = std::move(piece);
    }
    last_piece_.append(other.last_piece_);
    count_ += other.count_;
    other = Reply();
  }

  // The status, "ok" or "failed", goes before the fields.
  void send(std::string_view status) {
    end_piece();
    std::string head = decimal(count_ + 1);
    head.append(":").append(decimal(status.size())).append(":").append(status);
    // It joins the first piece, so that difftest wakes only once for a short reply.
    pieces_.front().insert(0, head);
    for (const std::string& piece : pieces_) {
      write_all(STDOUT_FILENO, piece, "the reply");
    }
  }

 private:
  // A long reply is kept in pieces, so that it is not copied as it grows.
  static constexpr size_t kPieceSize = 1 << 20;

  void end_piece() { pieces_.push_back(std::exchange(last_piece_, {})); }

  std::vector<std::string> pieces_;
  std::string last_piece_;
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
