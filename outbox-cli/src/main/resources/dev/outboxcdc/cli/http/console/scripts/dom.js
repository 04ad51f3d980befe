// Builds the page from nodes. No string is ever parsed as markup, so users' text stays text.

/** Control characters, and those that reverse the direction of what follows. */
const INVISIBLE = /(?![\n\t])[\p{Cc}\p{Bidi_Control}]/gu;

const spellOut = (character) => `\\u${character.codePointAt(0).toString(16).padStart(4, "0")}`;

/** An HTML element. An attribute such as `onclick` is a listener; children may be nested lists, and false or null. */
export function h(tag, attributes, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

export function svg(tag, attributes, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/** Replaces a container's content, and keeps the selection if nothing changed and the keyboard's place if it did. */
export function show(container, ...children) {
  const nodes = toNodes(children);
  const shown = container.childNodes;
  if (nodes.length === shown.length && nodes.every((node, index) => node.isEqualNode(shown[index]))) {
    return;
  }
  const focused = container.contains(document.activeElement) && document.activeElement;
  container.replaceChildren(...nodes);
  if (focused) {
    const twin = [...container.querySelectorAll("a, button")].find((control) => control.isEqualNode(focused));
    twin?.focus({ preventScroll: true });
  }
}

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) {
      element.addEventListener(name.slice(2), value);
    } else if (isPresent(value)) {
      element.setAttribute(name, value === true ? "" : value);
    }
  }
  element.append(...toNodes(children));
  return element;
}

function toNodes(children) {
  return children
    .flat(Infinity)
    .filter(isPresent)
    .map((child) => (child instanceof Node ? child : new Text(String(child).replace(INVISIBLE, spellOut))));
}

function isPresent(value) {
  return value !== null && value !== undefined && value !== false;
}
