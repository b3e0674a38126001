// Starts Swagger UI.

const reference = document.getElementById("reference");
const root = new URL(".", location.origin + location.pathname);
const response = await fetch(new URL("openapi.json", root));
if (response.ok) {
  // Only the browser knows the prefix of a proxy that the server was not told of.
  const servers = [{ url: root.href.slice(0, -1) }];
  const spec = { ...(await response.json()), servers };
  SwaggerUIBundle({ domNode: reference, spec, validatorUrl: null });
} else {
  reference.textContent = `openapi.json answered with status ${response.status}.`;
}
