//===- Source.cpp - Making a file safe for MLIR's parser ------------------===//

#include "Pipelines/Source.h"

#include "IR/Limits.h"
#include "Support/InputFiles.h"
#include "mlir/Bytecode/BytecodeReader.h"
#include "mlir/IR/Diagnostics.h"

using namespace mlir;
using namespace mlir::exg;

using Source = std::unique_ptr<llvm::MemoryBuffer>;

/// Bytecode is refused unless it is as aligned as the weights in it ask.
static Source alignToPage(Source bytecode) {
  constexpr llvm::Align kPage = llvm::Align::Constant<4096>();
  if (llvm::isAddrAligned(kPage, bytecode->getBufferStart()))
    return bytecode;
  auto aligned = llvm::WritableMemoryBuffer::getNewUninitMemBuffer(
      bytecode->getBufferSize(), bytecode->getBufferIdentifier(), kPage);
  if (!aligned)
    return bytecode;
  llvm::copy(bytecode->getBuffer(), aligned->getBufferStart());
  return aligned;
}

/// Returns the position of the quote that ends the string at `start`.
static size_t skipString(StringRef text, size_t start) {
  size_t end = start;
  auto isEscaped = [&] {
    return (end - text.find_last_not_of('\\', end)) % 2 == 0;
  };
  do
    end = text.find('"', end + 1);
  while (end != StringRef::npos && isEscaped());
  return std::min(end, text.size());
}

/// Returns the position of the first bracket past the limit.
static std::optional<size_t> findTooDeepBracket(StringRef text) {
  std::string open;
  for (size_t at = 0; at < text.size(); ++at) {
    StringRef pair = text.substr(at, 2);
    char letter = text[at];
    if (letter == '"') {
      at = skipString(text, at);
    } else if (pair == "//") {
      at = std::min(text.find_first_of("\r\n", at), text.size());
    } else if (pair == "->" || pair == "<=") {
      ++at;
    } else if (StringRef("([{<").contains(letter)) {
      open += letter;
      if (open.size() > kMaxBracketDepth)
        return at;
    } else if (!open.empty() && (StringRef(")]}").contains(letter) ||
                                 (letter == '>' && open.back() == '<'))) {
      open.pop_back();
    }
  }
  return std::nullopt;
}

Source exg::prepareSource(Source source, MLIRContext *context) {
  if (isBytecode(*source))
    return alignToPage(std::move(source));

  auto reportAt = [&](size_t position) {
    StringRef before = source->getBuffer().take_front(position);
    return emitError(FileLineColLoc::get(context, source->getBufferIdentifier(),
                                         before.count('\n') + 1,
                                         position - before.rfind('\n')));
  };
  if (hasByteOrderMark(source->getBuffer())) {
    llvm::Expected<std::string> text = decodeText(source->getBuffer());
    if (!text) {
      reportAt(0) << toString(text.takeError());
      return nullptr;
    }
    source = llvm::MemoryBuffer::getMemBufferCopy(
        *text, source->getBufferIdentifier());
  }
  if (std::optional<size_t> bracket = findTooDeepBracket(source->getBuffer())) {
    reportAt(*bracket) << "brackets nest more than " << kMaxBracketDepth
                       << " deep here; move inner regions to functions";
    return nullptr;
  }
  return source;
}
