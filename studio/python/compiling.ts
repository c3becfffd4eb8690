export const WASM_FILE = "pyodide.asm.wasm";

/** Compiles Python's WebAssembly, whatever type the server gives the file. */
export function compile(response: Response): Promise<WebAssembly.Module> {
  const headers = { "Content-Type": "application/wasm" };
  const isTyped = response.headers.get("Content-Type") === headers["Content-Type"];
  // The browser keeps the machine code for a later visit only from a response as it came.
  return WebAssembly.compileStreaming(
    isTyped ? response : new Response(response.body, { headers }),
  );
}
