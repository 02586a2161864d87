/** JSON values under a prefix of one of the browser's stores. */
export class Shelf<T> {
  readonly #storage: Storage;
  readonly #prefix: string;

  constructor(storage: Storage, name: string) {
    this.#storage = storage;
    this.#prefix = `leafpost:${name}`;
  }

  get(key = ""): T | undefined {
    return JSON.parse(this.#storage.getItem(this.#prefix + key) ?? "null") ?? undefined;
  }

  /** False when the store is full. */
  set(value: T, key = ""): boolean {
    try {
      this.#storage.setItem(this.#prefix + key, JSON.stringify(value));
      return true;
    } catch {
      return false;
    }
  }

  remove(key = ""): void {
    this.#storage.removeItem(this.#prefix + key);
  }

  keys(): string[] {
    return Object.keys(this.#storage)
      .filter((key) => key.startsWith(this.#prefix))
      .map((key) => key.slice(this.#prefix.length))
      .sort();
  }

  clear(): void {
    for (const key of this.keys()) this.remove(key);
  }

  /** Calls back when another tab changes a value. */
  watch(listener: () => void): void {
    window.addEventListener("storage", (event) => event.key?.startsWith(this.#prefix) && listener());
  }
}
