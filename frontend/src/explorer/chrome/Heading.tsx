import type { ComponentChildren } from "preact";
import { catalogLabel, shortName } from "../../api/sources";
import { LongName } from "../../pages/parts/LongName";
import { catalogPath, processPath, schemaPath, workspacePath } from "../../paths";
import { PlatformIcon } from "../../ui/SourceName";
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
    const { source, catalog, schema } = anchor;
    return [
      { name: catalogLabel(catalog, source), href: catalogPath(catalog.id) },
      { name: schema.name, href: schemaPath(schema.id) },
    ].filter(({ name }) => name && name !== "/");
  }
  const { workspace, parent } = anchor;
  const job = parent ? [{ name: parent.name, href: processPath(parent.id) }] : [];
  return [{ name: shortName(workspace.name), href: workspacePath(workspace.id) }, ...job];
}

export function Heading({ anchor, graph, children }: HeadingProps) {
  const nodes = [...graph.nodes.values()];
  const shown = new Set(nodes.flatMap((node) => artifactOf(node)?.id ?? [])).size;
  const grouped = nodes.reduce((sum, node) => sum + (node.shape === "fold" ? node.count : 0), 0);
  return (
    <div class="explorer-heading">
      <div class="explorer-title">
        <nav aria-label="Breadcrumb">
          {anchor.kind !== "process" && <PlatformIcon source={anchor.source.name} size={12} />}
          {crumbsOf(anchor).map(({ name, href }, index) => (
            <>
              {index > 0 && <span aria-hidden="true">/</span>}
              <a href={href}>
                <LongName name={name} />
              </a>
            </>
          ))}
        </nav>
        <h1 title={anchor.name}>
          <LongName name={anchor.label} />
        </h1>
      </div>
      <span class="explorer-counts" role="status">
        {formatCount(shown)} shown{grouped > 0 && ` · ${formatCount(grouped)} grouped`}
      </span>
      {children}
    </div>
  );
}
