// A request as a curl command for a POSIX shell.

import { urlOf } from "./api.js";
import { button, element } from "./dom.js";
import { currentKey } from "./key.js";

const quoted = (text) => `'${text.replaceAll("'", "'\\''")}'`;

function curlCommand(request) {
  const parts = [`curl ${quoted(urlOf(request))}`];
  if (currentKey()) parts.push('-H "Authorization: Bearer $SYNTAGMA_API_KEY"');
  if (request.body) {
    parts.push("-H 'Content-Type: application/json'", `-d ${quoted(JSON.stringify(request.body))}`);
  }
  return parts.join(" \\\n  ");
}

async function copy(field) {
  try {
    await navigator.clipboard.writeText(field.value);
    return true;
  } catch {
    // Pages on plain http have no clipboard API.
    field.focus();
    field.select();
    return document.execCommand("copy");
  }
}

/** One button for each request, which copies its command and shows it. */
export function curlButtons(requests) {
  const status = element("span", { class: "hint", role: "status" });
  const field = element("textarea", { readonly: "", hidden: "", "aria-label": "curl command" });
  const buttons = requests.map((request) =>
    button(request.name ? `Copy ${request.name} as curl` : "Copy as curl", async () => {
      field.value = curlCommand(request);
      field.rows = field.value.split("\n").length;
      field.hidden = false;
      status.textContent = (await copy(field)) ? "Copied." : "Copy the selected command.";
    }),
  );
  return element("div", { class: "curl" }, status, buttons, field);
}
