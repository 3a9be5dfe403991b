// The variables that the manual's C++ takes for granted.
#ifndef FERRULE_TESTS_DOCS_CONTEXT_H_
#define FERRULE_TESTS_DOCS_CONTEXT_H_

#include <cstdio>
#include <fstream>
#include <sstream>

#include "ferrule/ferrule.h"
#include "ferrule/module/binary_io.h"

// tests/fixtures/glow_bundle.c
extern "C" int affine(uint8_t* constants, uint8_t* placeholders, uint8_t* activations);
extern "C" const uint64_t affine_config[];

inline std::string Slurp(const char* path) {
  std::ostringstream text;
  text << std::ifstream(path).rdbuf();
  return text.str();
}

inline ferrule::NDArray Six() { return ferrule::NDArray::Zeros({6}, ferrule::DataType::Float(32)); }

const ferrule::NDArray image = ferrule::NDArray::Zeros({8, 8}, ferrule::DataType::UInt(8));
const ferrule::NDArray x = Six();
const ferrule::NDArray y = Six();
const ferrule::NDArray result = Six();
const ferrule::PackedFunc hook = [] {};
const ferrule::Model model = ferrule::Model::Load("model.so");
const std::string content = Slurp("model.so");
const ferrule::Bytes weight_bytes(std::string(16, '\0'));
const std::string header_text = Slurp("affine.txt");
const std::vector<uint8_t> weights(64);

#endif  // FERRULE_TESTS_DOCS_CONTEXT_H_
