"""Runs the bare-metal example, built as the WebAssembly module that the argument names, with these standard streams."""

import sys

import wasmtime

I32 = wasmtime.ValType.i32()


def read(caller, buffer, size):
    data = sys.stdin.buffer.read(size)
    caller["memory"].write(caller, data, buffer)
    return len(data)


def show(caller, text):
    sys.stdout.buffer.write(caller["memory"].read(caller, text, text + 1024).partition(b"\0")[0])


def main(path):
    store = wasmtime.Store()
    linker = wasmtime.Linker(store.engine)
    linker.define_func("env", "hostRead", wasmtime.FuncType([I32, I32], [I32]), read, access_caller=True)
    linker.define_func("env", "hostPrint", wasmtime.FuncType([I32], []), show, access_caller=True)
    instance = linker.instantiate(store, wasmtime.Module.from_file(store.engine, path))
    return instance.exports(store)["main"](store, 0, 0)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
