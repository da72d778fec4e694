// Web storage, which a browser may refuse or fill.

/** @typedef {{ get: () => string | null, set: (value: string | null) => void }} Slot */

const folder = new URL(".", import.meta.url).pathname;

/**
 * One stored string, apart from those of other chats on this origin.
 * @param {"localStorage" | "sessionStorage"} area
 * @param {string} name
 * @param {Slot} spare Where it goes if the browser will not store it.
 */
export function stored(area, name, spare = inMemory()) {
  const key = `botmesh:${folder}:${name}`;
  return {
    key,
    get() {
      try {
        return window[area].getItem(key) ?? spare.get();
      } catch {
        return spare.get();
      }
    },
    /** @param {string | null} value */
    set(value) {
      try {
        if (value === null) window[area].removeItem(key);
        else window[area].setItem(key, value);
        spare.set(null);
      } catch {
        spare.set(value);
      }
    },
  };
}

/** @returns {Slot} */
function inMemory() {
  /** @type {string | null} */
  let kept = null;
  return {
    get: () => kept,
    set(value) {
      kept = value;
    },
  };
}
