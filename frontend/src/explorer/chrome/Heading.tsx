import { Anchor } from "lucide";
import type { ComponentChildren } from "preact";
import { LongName } from "../../pages/parts/LongName";
import { catalogPath, processPath, schemaPath, workspacePath } from "../../paths";
import { Icon } from "../../ui/Icon";
import { formatCount } from "../../ui/text";
import { type Artifact, artifactOf } from "../details/selection";
import type { VisibleGraph } from "../model/visible";

interface HeadingProps {
  anchor: Artifact;
  graph: VisibleGraph;
  children: ComponentChildren;
}

function crumbsOf(anchor: Artifact): { name: string; href: string }[] {
  if (anchor.kind !== "process") {
    const { catalog, schema } = anchor;
    return [
      { name: catalog.name, href: catalogPath(catalog.id) },
      { name: schema.name, href: schemaPath(schema.id) },
    ].filter(({ name }) => name && name !== "/");
  }
  const { workspace, parent } = anchor;
  const job = parent ? [{ name: parent.name, href: processPath(parent.id) }] : [];
  return [{ name: workspace.name, href: workspacePath(workspace.id) }, ...job];
}

export function Heading({ anchor, graph, children }: HeadingProps) {
  const nodes = [...graph.nodes.values()];
  const shown = new Set(nodes.flatMap((node) => artifactOf(node)?.id ?? [])).size;
  const grouped = nodes.reduce((sum, node) => sum + (node.shape === "fold" ? node.count : 0), 0);
  return (
    <div class="explorer-heading">
      <nav aria-label="Breadcrumb">
        {crumbsOf(anchor).map(({ name, href }) => (
          <>
            <a class="truncate" href={href} title={name}>
              {name}
            </a>
            <span aria-hidden="true">/</span>
          </>
        ))}
      </nav>
      <h1 title={anchor.name}>
        <LongName name={anchor.label} />
      </h1>
      <span class="badge badge-accent">
        <Icon icon={Anchor} size={12} />
        Anchor
      </span>
      <span class="explorer-counts" role="status">
        {formatCount(shown)} shown{grouped > 0 && ` · ${formatCount(grouped)} grouped`}
      </span>
      {children}
    </div>
  );
}
