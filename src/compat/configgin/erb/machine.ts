import { ConsoleStdout, File, OpenFile, WASI } from '@bjorn3/browser_wasi_shim';
import { RubyVM } from '@ruby/wasm-wasi';
import { PAGE_BYTES } from './memory-limit.ts';

// Node has WebAssembly, but TypeScript declares it only for browsers.
declare const WebAssembly: {
  Module: new (bytes: Uint8Array) => object;
  Instance: new (module: object, imports: object) => { exports: { memory: Memory } };
};

interface Memory {
  buffer: ArrayBuffer;
  grow(pages: number): number;
}

interface Machine {
  vm: RubyVM;
  memory: Memory;
}

export interface Streams {
  stdin: Uint8Array;
  onOutput: (bytes: Uint8Array) => void;
}

/** A booted Ruby, frozen. Each evaluation runs in a copy, so none sees what another did. */
export class RubySnapshot {
  readonly #module: object;
  readonly #size: number;
  /** The pages that are not all zero, by offset. */
  readonly #pages = new Map<number, Uint8Array>();

  private constructor(module: object, memory: Memory) {
    this.#module = module;
    this.#size = memory.buffer.byteLength;
    const blank = Buffer.alloc(PAGE_BYTES);
    for (let offset = 0; offset < this.#size; offset += PAGE_BYTES) {
      const page = new Uint8Array(memory.buffer, offset, PAGE_BYTES);
      if (!blank.equals(page)) this.#pages.set(offset, page.slice());
    }
  }

  static async boot(wasm: Uint8Array, sources: string[]): Promise<RubySnapshot> {
    const module = new WebAssembly.Module(wasm);
    const { vm, memory, initialize } = await instantiate(module, { stdin: new Uint8Array(), onOutput: () => {} });
    initialize();
    for (const source of sources) vm.eval(source);
    return new RubySnapshot(module, memory);
  }

  async evaluate(code: string, streams: Streams): Promise<string> {
    const { vm, memory } = await instantiate(this.#module, streams);
    const initialSize = memory.buffer.byteLength;
    memory.grow((this.#size - initialSize) / PAGE_BYTES);
    const bytes = new Uint8Array(memory.buffer).fill(0, 0, initialSize);
    for (const [offset, page] of this.#pages) bytes.set(page, offset);
    return vm.eval(code).toString();
  }
}

/** The machine gets three streams in memory, a clock and randomness. It has no environment and no folder. */
async function instantiate(module: object, streams: Streams): Promise<Machine & { initialize: () => void }> {
  const stdin = new OpenFile(new File(streams.stdin, { readonly: true }));
  const files = [stdin, new ConsoleStdout(streams.onOutput), new ConsoleStdout(streams.onOutput)];
  const wasi = new WASI([], [], files, { debug: false });
  const vm = new RubyVM();
  const imports: Record<string, Record<string, unknown>> = { wasi_snapshot_preview1: wasi.wasiImport };
  vm.addToImports(imports);
  // Through this bridge Ruby could run any JavaScript, and so do all that Node can.
  imports['rb-js-abi-host'] = new Proxy({}, { get: () => refuseJavaScript });
  const instance = new WebAssembly.Instance(module, imports);
  await vm.setInstance(instance);
  wasi.inst = instance;
  const initialize = (): void => {
    wasi.initialize(instance);
    vm.guest.rubyInit(['ruby', '-EUTF-8', '--disable-gems', '-e_=0'].map((argument) => `${argument}\0`));
  };
  return { vm, memory: instance.exports.memory, initialize };
}

function refuseJavaScript(): never {
  throw new Error('templates cannot call JavaScript');
}
