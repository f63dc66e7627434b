/** JSON records in localStorage, one key each, so that two tabs never overwrite each other's. */
export class StoredRecords<T> {
  private readonly prefix: string;

  constructor(
    name: string,
    private readonly storage: Storage = localStorage,
  ) {
    this.prefix = `tilewise:${name}:`;
  }

  all(): T[] {
    const keys = Array.from({ length: this.storage.length }, (_, index) => this.storage.key(index) ?? "");
    return keys.filter((key) => key.startsWith(this.prefix)).flatMap((key) => this.read(key));
  }

  get(id: string | number): T | undefined {
    return this.read(this.prefix + id)[0];
  }

  /** Throws when the browser's storage is full or forbidden. */
  put(id: string | number, record: T): void {
    this.storage.setItem(this.prefix + id, JSON.stringify(record));
  }

  remove(id: string | number): void {
    this.storage.removeItem(this.prefix + id);
  }

  private read(key: string): T[] {
    try {
      return [JSON.parse(this.storage.getItem(key) ?? "")];
    } catch {
      return []; // one damaged record must not hide the others
    }
  }
}
