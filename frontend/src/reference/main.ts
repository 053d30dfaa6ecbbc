/** The API reference. Its template has loaded Swagger UI. */
import "./reference.css";
import { csrfToken } from "../api/client";

interface OutgoingRequest {
  headers: Record<string, string>;
}

declare function SwaggerUIBundle(options: object): unknown;

function matchTheme(): void {
  const root = document.documentElement;
  root.classList.toggle("dark-mode", root.dataset.theme === "dark");
}

matchTheme();
new MutationObserver(matchTheme).observe(document.documentElement, {
  attributeFilter: ["data-theme"],
});

SwaggerUIBundle({
  dom_id: "#reference",
  url: "/api/v1/openapi.json",
  // The default sends the document's address to swagger.io.
  validatorUrl: null,
  defaultModelsExpandDepth: 0,
  // "Try it out" acts as the signed-in user.
  requestInterceptor(request: OutgoingRequest) {
    request.headers["X-CSRFToken"] = csrfToken();
    return request;
  },
});
