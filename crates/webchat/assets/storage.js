// Web storage, which a browser may refuse or fill. The chat then lasts as long as the page.

const folder = new URL(".", import.meta.url).pathname;

/**
 * One stored string, apart from those of other chats on this origin.
 * @param {"localStorage" | "sessionStorage"} area
 * @param {string} name
 */
export function stored(area, name) {
  const key = `botmesh:${folder}:${name}`;
  /** @type {string | null} */
  let inMemory = null;
  return {
    key,
    get() {
      try {
        return inMemory ?? window[area].getItem(key);
      } catch {
        return null;
      }
    },
    /** @param {string | null} value */
    set(value) {
      try {
        if (value === null) window[area].removeItem(key);
        else window[area].setItem(key, value);
        inMemory = null;
      } catch {
        inMemory = value;
      }
    },
  };
}
