//===- ThreadInstructions.cpp - What one thread computes alone ------------===//
//
// Most are instructions that libdevice uses. An approximate one is off by
// up to the error that PTX allows it, so that code which relies on more fails
// here too. It is not off in the same way as on a GPU.
//
//===----------------------------------------------------------------------===//

#include "Execution/GpuSimulator/Instructions.h"
#include "llvm/ADT/APFloat.h"
#include "llvm/ADT/APSInt.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/xxhash.h"

#include <cmath>

using namespace llvm;
using namespace mlir::exg;
using namespace mlir::exg::sim;

template <typename Result, typename... Operands, size_t... Positions>
static void apply(Result (*function)(Operands...), Thread &thread,
                  std::index_sequence<Positions...>) {
  thread.set(0, function(thread.get<Operands>(Positions)...));
}
template <typename Result, typename... Operands>
static void apply(Result (*function)(Operands...), Thread &thread) {
  apply(function, thread, std::index_sequence_for<Operands...>());
}
/// The instruction that computes `Function`.
template <auto Function>
static void call(Thread *thread) {
  apply(Function, *thread);
}

//===----------------------------------------------------------------------===//
// Floating point
//===----------------------------------------------------------------------===//

template <typename T>
static T flush(T x) {
  return std::fpclassify(x) == FP_SUBNORMAL ? std::copysign(T(0), x) : x;
}
template <typename T, T (*Function)(T)>
static T flushed(T x) {
  return flush(Function(flush(x)));
}

/// Moves `exact` by up to 2^-`bits` of itself, always the same way, and rounds
/// it. Powers of two and values that are not finite stay.
template <typename T>
static T perturb(double exact, int bits) {
  int exponent = 0;
  if (!std::isfinite(exact) || std::abs(std::frexp(exact, &exponent)) == 0.5)
    return exact;
  auto noise = static_cast<int64_t>(
      xxh3_64bits(bit_cast<std::array<uint8_t, sizeof exact>>(exact)));
  return exact * (1 + std::ldexp(noise, -63 - bits));
}

template <typename T>
static T unwrap(const APFloat &value) {
  if constexpr (std::is_same_v<T, float>)
    return value.convertToFloat();
  else
    return value.convertToDouble();
}
template <typename T>
static T addTowardZero(T a, T b) {
  APFloat sum(a);
  sum.add(APFloat(b), RoundingMode::TowardZero);
  return unwrap<T>(sum);
}
template <RoundingMode Mode>
static float multiplyAdd(float a, float b, float c) {
  APFloat result(a);
  result.fusedMultiplyAdd(APFloat(b), APFloat(c), Mode);
  return result.convertToFloat();
}
/// Saturates, and takes a NaN to zero.
template <typename T>
static int32_t roundToInteger(T x) {
  APSInt result(32, /*isUnsigned=*/false);
  bool isExact = false;
  APFloat(x).convertToInteger(result, RoundingMode::NearestTiesToEven,
                              &isExact);
  return result.getExtValue();
}

// clang-format off
template <typename T> static T add(T a, T b) { return a + b; }
template <typename T> static T multiply(T a, T b) { return a * b; }
template <typename T> static T absolute(T x) { return std::abs(x); }
template <typename T> static T roundToEven(T x) { return std::nearbyint(x); }
// clang-format on
static float subtract(float a, float b) { return a - b; }
static float divide(float a, float b) { return a / b; }
static float root(float x) { return std::sqrt(x); }
static double inverseRoot(double x) {
  return 1 / std::sqrt(static_cast<long double>(x));
}
static float saturate(float x) { return x > 0 ? std::min(x, 1.0F) : 0; }
static double selectIfEqual(double a, double b, double yes, double no) {
  return a < b || a > b ? no : yes;
}

// With the rounding, these stay within the errors in the PTX manual.
// clang-format off
static float roughQuotient(float a, float b) { return perturb<float>(double{a} / b, 24); }
static float roughReciprocal(float x) { return perturb<float>(1.0 / x, 25); }
static float roughRoot(float x) { return perturb<float>(std::sqrt(double{x}), 24); }
static float roughInverseRoot(float x) { return perturb<float>(inverseRoot(x), 24); }
static float roughPowerOfTwo(float x) { return perturb<float>(std::exp2(double{x}), 24); }
static float roughLogarithm(float x) { return perturb<float>(std::log2(double{x}), 23); }
// These only start an iteration, and have 20 bits.
static double seedReciprocal(double x) { return perturb<double>(1 / x, 20); }
static double seedInverseRoot(double x) { return perturb<double>(inverseRoot(x), 20); }
// clang-format on

//===----------------------------------------------------------------------===//
// Integers
//===----------------------------------------------------------------------===//

using Wide = unsigned __int128;

static uint32_t getLowHalf(uint64_t bits) { return bits; }
static uint32_t getHighHalf(uint64_t bits) { return bits >> 32; }
static uint64_t joinHalves(uint32_t low, uint32_t high) {
  return low | uint64_t{high} << 32;
}
/// A wide result fills two words, the low half first.
static Wide joinWords(uint64_t low, uint64_t high) {
  return low | Wide{high} << 64;
}
static Wide addWide(uint64_t a, uint64_t b, uint64_t c, uint64_t d) {
  return joinWords(a, b) + joinWords(c, d);
}
static Wide subtractWide(uint64_t a, uint64_t b, uint64_t c, uint64_t d) {
  return joinWords(a, b) - joinWords(c, d);
}
static Wide multiplyWide(uint64_t a, uint64_t b) { return Wide{a} * b; }
static Wide multiplyAddWide(uint64_t a, uint64_t b, uint64_t c) {
  return Wide{a} * b + c;
}
static Wide multiplyAddHalves(uint32_t a, uint32_t b, uint32_t c) {
  uint64_t result = uint64_t{a} * b + c;
  return joinWords(getLowHalf(result), getHighHalf(result));
}

/// Knows libdevice's assembly by an instruction that only one sequence has.
static Instruction findAssembly(StringRef text) {
  static constexpr std::pair<StringLiteral, Instruction> kSequences[] = {
      {"rcp.approx.ftz.f32", call<flushed<float, roughReciprocal>>},
      {"rsqrt.approx.ftz.f64", call<flushed<double, seedInverseRoot>>},
      {"sub.rn.f32", call<subtract>},
      {"setp.equ.f64", call<selectIfEqual>},
      {"addc.cc.u32", call<addWide>},
      {"subc.cc.u32", call<subtractWide>},
      {"mad.lo.cc.u32   r0, alo, blo, clo", call<multiplyAddWide>},
      {"mul.lo.u32      r0, alo, blo", call<multiplyWide>},
      {"mad.lo.cc.u32   $0, $2, $3, $4", call<multiplyAddHalves>}};
  for (auto [mark, instruction] : kSequences)
    if (text.contains(mark))
      return instruction;
  return nullptr;
}

//===----------------------------------------------------------------------===//
// Asynchronous copies
//===----------------------------------------------------------------------===//

/// The operands are the target, the source and perhaps how many bytes to read.
/// The target is garbage until the copy is waited for.
template <uint32_t Bytes, bool ReadsPart>
static void startCopy(Thread *thread) {
  char *target =
      thread->access(thread->get<uint64_t>(0), Bytes, Bytes, /*isWrite=*/true);
  std::fill_n(target, Bytes, thread->block->garbage);
  SmallVector<char, 16> bytes(Bytes);
  if (uint32_t read = ReadsPart ? thread->get<uint32_t>(2) : Bytes)
    std::copy_n(thread->access(thread->get<uint64_t>(1), Bytes, Bytes,
                               /*isWrite=*/false),
                std::min(read, Bytes), bytes.begin());
  if (thread->block->fault.empty())
    thread->pendingCopies.push_back({target, bytes, thread->committedGroups});
}

/// The operand is the number of the latest groups that stay pending.
static void awaitCopies(Thread *thread) {
  auto pending = thread->get<uint32_t>(0);
  erase_if(thread->pendingCopies, [&](const PendingCopy &started) {
    bool isDue = started.group + pending < thread->committedGroups;
    if (isDue)
      copy(started.bytes, started.target);
    return isDue;
  });
}

Instruction sim::findThreadInstruction(StringRef name) {
  return StringSwitch<Instruction>(name)
      .Cases({"read.ptx.sreg.tid.x", "mov.u32 $0, %tid.x;"},
             [](Thread *t) { t->set(0, t->number); })
      .Case("read.ptx.sreg.ctaid.x",
            [](Thread *t) { t->set(0, t->block->number); })
      .Case("cp.async.ca.shared.global.8", startCopy<8, false>)
      .Case("cp.async.ca.shared.global.8.s", startCopy<8, true>)
      .Case("cp.async.cg.shared.global.16", startCopy<16, false>)
      .Case("cp.async.cg.shared.global.16.s", startCopy<16, true>)
      .Case("cp.async.commit.group", [](Thread *t) { ++t->committedGroups; })
      .Case("cp.async.wait.group", awaitCopies)
      .Case("add.rn.d", call<add<double>>)
      .Case("add.rn.f", call<add<float>>)
      .Case("add.rz.d", call<addTowardZero<double>>)
      .Case("add.rz.f", call<addTowardZero<float>>)
      .Case("d2i.hi", call<getHighHalf>)
      .Case("d2i.lo", call<getLowHalf>)
      .Case("d2i.rn", call<roundToInteger<double>>)
      .Cases({"div.approx.f", "div.approx.ftz.f"}, call<roughQuotient>)
      .Case("div.rn.f", call<divide>)
      .Case("ex2.approx.f32", call<roughPowerOfTwo>)
      .Case("ex2.approx.ftz.f32", call<flushed<float, roughPowerOfTwo>>)
      .Case("f2i.rn", call<roundToInteger<float>>)
      .Case("fabs.f32", call<absolute<float>>)
      .Case("fabs.f64", call<absolute<double>>)
      .Case("fma.rm.f", call<multiplyAdd<RoundingMode::TowardNegative>>)
      .Case("fma.rz.f", call<multiplyAdd<RoundingMode::TowardZero>>)
      .Case("lg2.approx.f", call<roughLogarithm>)
      .Case("lg2.approx.ftz.f", call<flushed<float, roughLogarithm>>)
      .Case("lohi.i2d", call<joinHalves>)
      .Case("mul.rn.d", call<multiply<double>>)
      .Case("mul.rn.f", call<multiply<float>>)
      .Case("rcp.approx.ftz.d", call<flushed<double, seedReciprocal>>)
      .Case("round.d", call<roundToEven<double>>)
      .Case("round.f", call<roundToEven<float>>)
      .Case("rsqrt.approx.d", call<inverseRoot>)
      .Case("rsqrt.approx.f", call<roughInverseRoot>)
      .Case("rsqrt.approx.ftz.f", call<flushed<float, roughInverseRoot>>)
      .Case("saturate.f", call<saturate>)
      .Case("sqrt.approx.f", call<roughRoot>)
      .Case("sqrt.rn.f", call<root>)
      .Default(findAssembly(name));
}
