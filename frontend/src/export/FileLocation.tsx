/** Addresses in an exported file. Only its query can change, so that says which page is shown. */
import { type ComponentChildren, options, type VNode } from "preact";
import { useLayoutEffect, useMemo, useState } from "preact/hooks";
import { LocationProvider } from "preact-iso/router";
import { lineagePath } from "../paths";

const queryOf = (url: string) => new URL(url, "file:///").search || "?";
const isInFile = (url: string) =>
  /^\/lineage\?|^\/overview(\?|$)/.test(url) && !new URLSearchParams(queryOf(url)).has("of");

/** A link to a page that needs a server becomes its text. */
export function keepLinksInFile(): void {
  const next = options.vnode;
  options.vnode = (node: VNode) => {
    const props: { href?: unknown; children: ComponentChildren } = node.props;
    if (node.type === "a" && typeof props.href === "string" && props.href.startsWith("/")) {
      props.href = isInFile(props.href) ? queryOf(props.href) : undefined;
    }
    next?.(node);
  };
}

function currentUrl(anchor: string | null): string {
  const hasAnchor = new URLSearchParams(location.search).has("anchor");
  if (!hasAnchor && anchor) history.replaceState(null, "", queryOf(lineagePath(anchor)));
  return (hasAnchor || anchor ? "/lineage" : "/overview") + location.search;
}

export function FileLocation(props: { anchor: string | null; children: ComponentChildren }) {
  const [url, setUrl] = useState(() => currentUrl(props.anchor));
  const follow = () => setUrl(currentUrl(props.anchor));
  const route = (to: string, replace?: boolean) => {
    history[replace ? "replaceState" : "pushState"](null, "", queryOf(to));
    follow();
  };
  useLayoutEffect(() => {
    const onClick = (event: MouseEvent) => {
      const link = event.composedPath().find((node) => node instanceof HTMLAnchorElement);
      const href = link?.getAttribute("href");
      if (!href?.startsWith("?") || event.ctrlKey || event.metaKey || event.shiftKey) return;
      event.preventDefault();
      route(href);
    };
    addEventListener("click", onClick);
    addEventListener("popstate", follow);
    return () => {
      removeEventListener("click", onClick);
      removeEventListener("popstate", follow);
    };
  }, []);
  const value = useMemo(() => {
    const { pathname: path, searchParams } = new URL(url, "file:///");
    const [back, forward] = [() => history.back(), () => history.forward()];
    return { url, path, query: Object.fromEntries(searchParams), route, back, forward };
  }, [url]);
  return (
    <LocationProvider.ctx.Provider value={value}>{props.children}</LocationProvider.ctx.Provider>
  );
}
