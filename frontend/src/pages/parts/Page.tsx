import type { ComponentChildren } from "preact";
import { shortName } from "../../api/sources";
import type { Resource } from "../../api/useResource";
import { KindTile } from "../../ui/KindIcon";
import type { Kind } from "../../ui/kinds";
import { Loaded } from "../../ui/States";
import { useTitle } from "../../ui/useTitle";
import { LongName } from "./LongName";

export interface Crumb {
  label: string;
  href: string;
}

interface PageProps {
  title: string;
  kind?: Kind;
  crumbs?: Crumb[];
  badges?: ComponentChildren;
  subtitle?: ComponentChildren;
  actions?: ComponentChildren;
  /** A `PageBody`, or `PageTabs`. */
  children: ComponentChildren;
}

export function Page({ title, kind, crumbs = [], badges, subtitle, actions, children }: PageProps) {
  useTitle(title);
  return (
    <div class="page">
      <div class="page-header">
        {kind && <KindTile kind={kind} large />}
        <div class="page-heading">
          <div class="page-title">
            {crumbs.length > 0 && (
              <nav aria-label="Breadcrumbs" class="crumbs">
                {crumbs.map(({ label, href }) => (
                  <a key={href} href={href} class="truncate" title={label}>
                    {shortName(label)}
                  </a>
                ))}
              </nav>
            )}
            <h1>
              <LongName name={title} />
            </h1>
            {badges}
          </div>
          {subtitle && <p class="page-subtitle">{subtitle}</p>}
        </div>
        {actions}
      </div>
      {children}
    </div>
  );
}

/** Cards, with an optional narrow column of them at the side. */
export function PageBody(props: { aside?: ComponentChildren; children: ComponentChildren }) {
  return (
    <div class={props.aside ? "page-body page-body-split" : "page-body"}>
      <div class="stack">{props.children}</div>
      {props.aside && <div class="stack">{props.aside}</div>}
    </div>
  );
}

interface LoadedPageProps<T> {
  resource: Resource<T>;
  children: (data: T) => ComponentChildren;
}

/** A page whose title depends on its resource, so all of it waits for that to load. */
export function LoadedPage<T>({ resource, children }: LoadedPageProps<T>) {
  if (resource.data !== undefined) return children(resource.data);
  return (
    <Centred title={resource.error && "Not loaded"}>
      <Loaded resource={resource}>{children}</Loaded>
    </Centred>
  );
}

export function Centred({ title, children }: { title?: string; children: ComponentChildren }) {
  useTitle(title);
  return <div class="page page-centred">{children}</div>;
}
