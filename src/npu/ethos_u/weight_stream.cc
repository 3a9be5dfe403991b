// A stream is a series of slices. Each holds indices, into a palette or beyond it, and optionally
// the length of the run of zeros after each. Both are Golomb-Rice coded in interleaved chunks:
// a chunk has the quotients of some values, and the remainders of the chunk before.
#include "npu/ethos_u/weight_stream.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>

#include "ferrule/core/error.h"

namespace ferrule::ethos_u {
namespace {

class BitReader {
 public:
  explicit BitReader(std::string_view bytes) : bytes_(bytes) {}

  // Up to 24 bits, the lowest first.
  uint32_t Take(uint32_t width) {
    if (position_ + width > 8 * bytes_.size())
      Throw(kValueError, "the weight stream ends too soon");
    uint32_t word = 0;
    const size_t at = position_ / 8;
    bytes_.size() - at >= 4 ? (void)std::memcpy(&word, bytes_.data() + at, 4)
                            : (void)bytes_.copy(reinterpret_cast<char*>(&word), 4, at);
    word >>= position_ % 8;
    position_ += width;
    return word & ((1U << width) - 1);
  }

  void SkipToByte() { position_ += -position_ % 8; }

 private:
  std::string_view bytes_;
  size_t position_ = 0;
};

// One of a slice's two sequences.
struct RiceSequence {
  void Start(size_t count, uint32_t bits) {
    values.clear();
    wanted = count;
    remainder_bits = bits;
    quotient = 0;
    complete = 0;
  }

  bool needs_quotients() const { return values.size() < wanted; }
  void EndQuotient() { values.push_back(std::exchange(quotient, 0)); }

  void ReadRemainders(BitReader& bits, size_t up_to) {
    for (; complete < std::min(up_to, wanted); ++complete)
      values[complete] = values[complete] << remainder_bits | bits.Take(remainder_bits);
  }

  std::vector<uint64_t> values;  // Those from `complete` on are still only quotients.
  size_t wanted = 0;
  uint32_t remainder_bits = 0;
  uint64_t quotient = 0;  // Under way; it may span chunks.
  size_t complete = 0;
};

class Decoder {
 public:
  Decoder(std::string_view stream, size_t count) : bits_(stream), count_(count) {}

  std::vector<int16_t> Decode() {
    constexpr uint32_t kPadding = 7;
    while (weights_.size() < count_) {
      const uint32_t run_code = bits_.Take(3);
      if (run_code == kPadding) {
        bits_.SkipToByte();
        continue;
      }
      ReadHeader(run_code);
      ReadChunks();
      Expand();
    }
    return std::move(weights_);
  }

 private:
  void ReadHeader(uint32_t run_code) {
    constexpr uint32_t kNoRuns = 6;
    constexpr uint32_t kUncompressed = 7;
    const size_t count = bits_.Take(15) + 1;
    const uint32_t index_code = bits_.Take(3);
    short_quotients_ = bits_.Take(1) != 0;
    const bool new_palette = bits_.Take(1) != 0;
    if (new_palette) {
      direct_offset_ = bits_.Take(5);
      const uint32_t size = bits_.Take(5);
      palette_bits_ = bits_.Take(3) + 2;
      palette_.resize(size > 0 ? size + 1 : 0);
      for (uint32_t& entry : palette_) entry = bits_.Take(palette_bits_);
    }
    uncompressed_ = index_code == kUncompressed;
    const uint32_t whole_index_bits =
        palette_.empty() ? palette_bits_ : std::bit_width(palette_.size() - 1);
    indices_.Start(count, uncompressed_ ? whole_index_bits : index_code);
    // After a new palette there is a run before the first index too.
    runs_.Start(run_code == kNoRuns ? 0 : count + (new_palette ? 1 : 0), run_code);
  }

  void ReadChunks() {
    while (indices_.complete < indices_.wanted || runs_.complete < runs_.wanted) {
      const size_t indices_before = indices_.values.size();
      const size_t runs_before = runs_.values.size();
      // Neither sequence may get far ahead of the other.
      const bool has_indices =
          indices_.needs_quotients() && (runs_.wanted == 0 || indices_before < runs_before + 8);
      const bool has_runs = runs_.needs_quotients() && runs_before <= indices_before;
      if (!has_indices && !has_runs &&
          indices_.complete == std::min(indices_before, indices_.wanted) &&
          runs_.complete == std::min(runs_before, runs_.wanted))
        return Finish();

      const uint32_t first_steps = has_indices && !uncompressed_ ? bits_.Take(12) : 0;
      if (has_runs) ReadRunQuotients();
      if (has_indices) ReadIndexQuotients(first_steps);
      indices_.ReadRemainders(bits_, indices_before);
      runs_.ReadRemainders(bits_, runs_before);
    }
  }

  // The last run can be left out, when the indices end on a chunk's edge.
  void Finish() {
    if (indices_.complete < indices_.wanted)
      Throw(kValueError, "the weight stream is corrupt: its runs and values are out of step");
    runs_.values.resize(runs_.wanted);
  }

  void ReadRunQuotients() {
    const uint32_t width = runs_.remainder_bits < 3 ? 12 : 8;
    const uint32_t unary = bits_.Take(width);
    for (uint32_t i = 0; i < width; ++i)
      (unary >> i & 1) != 0 ? (void)++runs_.quotient : runs_.EndQuotient();
  }

  // Each position adds 0, 1 or 2 to a quotient; 2 means that more follows, unless they are short.
  void ReadIndexQuotients(uint32_t first_steps) {
    const int positions = uncompressed_ && indices_.remainder_bits > 5 ? 8 : 12;
    uint32_t second_steps = bits_.Take(std::popcount(first_steps));
    for (int i = 0; i < positions; ++i) {
      const uint32_t first = first_steps >> i & 1;
      const uint32_t second = second_steps & first;
      second_steps >>= first;
      indices_.quotient += first + second;
      if (second == 0 || short_quotients_) indices_.EndQuotient();
    }
  }

  void Expand() {
    const auto add_zeros = [&](uint64_t run) {
      weights_.resize(std::min<uint64_t>(count_, weights_.size() + run));
    };
    const size_t leading = runs_.wanted > indices_.wanted ? 1 : 0;
    if (leading != 0) add_zeros(runs_.values[0]);
    for (size_t i = 0; i < indices_.wanted && weights_.size() < count_; ++i) {
      const uint64_t index = indices_.values[i];
      const uint64_t code =
          index < palette_.size() ? palette_[index] : index - palette_.size() + direct_offset_;
      if (code >= 512) Throw(kValueError, "the weight stream is corrupt: a weight is out of range");
      const auto magnitude = static_cast<int16_t>(code / 2);
      weights_.push_back(code % 2 != 0 ? -magnitude : magnitude);
      if (runs_.wanted != 0) add_zeros(runs_.values[i + leading]);
    }
  }

  BitReader bits_;
  size_t count_;
  std::vector<int16_t> weights_;

  std::vector<uint32_t> palette_;
  uint32_t palette_bits_ = 2;
  uint32_t direct_offset_ = 0;
  bool uncompressed_ = false;
  bool short_quotients_ = false;
  RiceSequence indices_;
  RiceSequence runs_;
};

}  // namespace

std::vector<int16_t> DecodeWeightStream(std::string_view stream, size_t count) {
  return Decoder(stream, count).Decode();
}

}  // namespace ferrule::ethos_u
