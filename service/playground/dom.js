// Building the page. Strings become text nodes, so nothing is ever read as markup.

export const byId = (id) => document.getElementById(id);

/** Children may be nested in arrays, and `false` or `undefined` ones are left out. */
export function element(tag, attributes = {}, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children.flat(Infinity).filter((child) => child !== false && child !== undefined));
  return node;
}

export function button(label, onClick, attributes = { class: "quiet" }) {
  const node = element("button", { type: "button", ...attributes }, label);
  node.addEventListener("click", onClick);
  return node;
}

/** Wide content scrolls inside this, by keyboard too, and never widens the page. */
export const scroller = (label, content) =>
  element("div", { class: "scroller", tabindex: 0, role: "group", "aria-label": label }, content);

export const tagLine = (tags) => element("p", { class: "tag-line" }, tags.join(" "));

export const warnings = (result) =>
  (result.warnings ?? []).map(({ message }) =>
    element("p", { class: "warning" }, element("strong", {}, "Warning: "), message),
  );

/** Enter submits from a text area as well; Shift+Enter breaks the line. */
export function onSubmit(form, action) {
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    action();
  });
  form.addEventListener("keydown", (event) => {
    const isEnter = event.key === "Enter" && !event.shiftKey && !event.isComposing;
    if (isEnter && event.target.matches("textarea")) {
      event.preventDefault();
      form.requestSubmit();
    }
  });
}
