// The only way that anything gets onto the page. Strings become text nodes, never markup.

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} [properties]
 * @param {(Node | string)[]} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/**
 * @template {HTMLElement} Found
 * @param {string} id
 * @param {new () => Found} type
 */
export function byId(id, type) {
  const found = document.getElementById(id);
  if (found instanceof type) return found;
  throw new Error(`the page has no #${id}`);
}

const announcer = byId("announcer", HTMLElement);

/**
 * Has a screen reader say something. The log is not live itself, or it would read out history.
 * @param {string} text
 */
export function announce(text) {
  const line = element("p", {}, text);
  announcer.append(line);
  setTimeout(() => line.remove(), 10_000);
}
