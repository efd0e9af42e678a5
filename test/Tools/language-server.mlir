// RUN: exg-lsp-server --lit-test < %s | FileCheck %s
{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"processId":1,"rootPath":"exg","capabilities":{},"trace":"off"}}
// -----
{"jsonrpc":"2.0","method":"textDocument/didOpen","params":{"textDocument":{
  "uri":"test:///model.mlir", "languageId":"mlir", "version":1,
  "text":"exg.graph @main() {\n%x = exg.read @missing : tensor<4xf32>\nexg.return\n}"
}}}
// CHECK:      "method": "textDocument/publishDiagnostics"
// CHECK:      "message": "'exg.read' op {{.*}}missing
// CHECK:      "line": 1
// -----
{"jsonrpc":"2.0","method":"textDocument/didOpen","params":{"textDocument":{
  "uri":"test:///valid.mlir", "languageId":"mlir", "version":1,
  "text":"exg.graph @main() {\nexg.return\n}"
}}}
// -----
{"jsonrpc":"2.0","id":1,"method":"textDocument/hover","params":{
  "textDocument":{"uri":"test:///valid.mlir"}, "position":{"line":1,"character":5}
}}
// CHECK:      "value": "\"exg.return\"{{.*}}Generic Form
// -----
{"jsonrpc":"2.0","id":2,"method":"shutdown"}
// -----
{"jsonrpc":"2.0","method":"exit"}
