/**
 * A map that forgets its oldest entries.
 * @template T
 * @extends {Map<string, T>}
 */
export class Recent extends Map {
  #capacity;

  /** @param {number} capacity */
  constructor(capacity) {
    super();
    this.#capacity = capacity;
  }

  /** @param {string} key @param {T} value */
  set(key, value) {
    this.delete(key);
    const [oldest] = this.keys();
    if (oldest !== undefined && this.size >= this.#capacity) this.delete(oldest);
    return super.set(key, value);
  }
}
