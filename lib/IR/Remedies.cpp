//===- Remedies.cpp - Naming an option as its user spells it --------------===//

#include "IR/Remedies.h"

#include "mlir/IR/BuiltinAttributes.h"

using namespace mlir;

void exg::nameOption(InFlightDiagnostic &diag, StringRef option,
                     const Twine &flag) {
  Diagnostic &message = *diag.getUnderlyingDiagnostic();
  size_t position = message.getArguments().size();
  message << "the option '" + option + "'";
  message.getMetadata().emplace_back(position);
  message.getMetadata().emplace_back(
      StringAttr::get(message.getLocation().getContext(), flag).getValue());
}

void exg::nameFlagInstead(Diagnostic &diag) {
  ArrayRef<DiagnosticArgument> named = diag.getMetadata();
  if (!named.empty())
    diag.getArguments()[named.front().getAsUnsigned()] = named.back();
}
