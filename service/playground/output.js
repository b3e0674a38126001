// A place on the page that shows the outcome of its newest requests, and never an older one.

import { send } from "./api.js";
import { curlButtons } from "./curl.js";
import { button, byId, element } from "./dom.js";

export class Output {
  #node;
  #running = new AbortController();

  constructor(id) {
    this.#node = byId(id);
    this.#node.classList.add("output");
  }

  clear() {
    this.#running.abort();
    this.#show();
  }

  /** Sends the requests in turn, and shows what `render` makes of their replies. */
  async run(requests, render) {
    this.#running.abort();
    const { signal } = (this.#running = new AbortController());
    this.#node.setAttribute("aria-busy", "true");
    let content;
    try {
      const replies = [];
      for (const request of requests) replies.push(await send(request, signal));
      if (signal.aborted) return;
      content = render(...replies);
    } catch (error) {
      if (signal.aborted) return;
      const retry = error.mayPass && button("Try again", () => this.run(requests, render));
      content = element("p", { class: "error", role: "alert" }, error.message, " ", retry);
    }
    this.#show(...(content ? [element("div", {}, content, curlButtons(requests))] : []));
  }

  #show(...nodes) {
    this.#node.removeAttribute("aria-busy");
    this.#node.replaceChildren(...nodes);
  }
}
