import {
  Archive,
  Cpu,
  Database,
  FileCode,
  FolderGit2,
  HardDrive,
  HeartPulse,
  type IconNode,
  Inbox,
  Link,
  ListChecks,
  ListTree,
  Merge,
  Network,
  Plug,
  Route,
  ShieldCheck,
  SquareTerminal,
  Tag,
  Trash2,
  Waypoints,
  Workflow,
} from "lucide";
import type { ComponentType } from "preact";
import { OverviewPage } from "../overview/OverviewPage";
import { AccessPage } from "../pages/access/AccessPage";
import { CatalogPage } from "../pages/catalog/CatalogPage";
import { DatasetPage } from "../pages/catalog/DatasetPage";
import { SchemaPage } from "../pages/catalog/SchemaPage";
import { SourcePage } from "../pages/catalog/SourcePage";
import { ComputePage } from "../pages/computes/ComputePage";
import { ComputesPage } from "../pages/computes/ComputesPage";
import { ConnectionsPage } from "../pages/connect/ConnectionsPage";
import { DuplicatesPage } from "../pages/connect/DuplicatesPage";
import { VolumesPage } from "../pages/connect/VolumesPage";
import { ConsolePage } from "../pages/console/ConsolePage";
import { EventsPage } from "../pages/events/EventsPage";
import { HomePage } from "../pages/home/HomePage";
import { ImportPage } from "../pages/imports/ImportPage";
import { ImportsPage } from "../pages/imports/ImportsPage";
import { LineagePage } from "../pages/LineagePage";
import { LinksPage } from "../pages/links/LinksPage";
import { ColumnLineagePage } from "../pages/pipelines/ColumnLineagePage";
import { PipelinePage } from "../pages/pipelines/PipelinePage";
import { PipelinesPage } from "../pages/pipelines/PipelinesPage";
import { PreflightPage } from "../pages/preflight/PreflightPage";
import { RemovedPage } from "../pages/removals/RemovedPage";
import { SqlPage } from "../pages/sql/SqlPage";
import { TagsPage } from "../pages/tags/TagsPage";
import { HealthPage } from "../pages/upkeep/HealthPage";
import { UnusedPage } from "../pages/upkeep/UnusedPage";
import { ProcessPage } from "../pages/workflows/ProcessPage";
import { RunPage } from "../pages/workflows/RunPage";
import { WorkflowsPage } from "../pages/workflows/WorkflowsPage";
import { WorkspacePage } from "../pages/workflows/WorkspacePage";

/** An entry of the top bar's menus, with the pages that belong to it. */
export interface Destination {
  label: string;
  icon: IconNode;
  hint?: string;
  href: string;
  adminOnly?: boolean;
  /** By path pattern. The server must answer each with the app's shell too. */
  pages: Record<string, ComponentType<{ id: string }>>;
}

/** Grouped by what people come to do. A section with one destination is a plain link. */
export const SECTIONS: { label: string; destinations: Destination[] }[] = [
  {
    label: "Catalog",
    destinations: [
      {
        label: "Catalog",
        icon: Database,
        href: "/",
        pages: {
          "/": HomePage,
          "/sources/:id": SourcePage,
          "/catalogs/:id": CatalogPage,
          "/schemas/:id": SchemaPage,
          "/datasets/:id": DatasetPage,
        },
      },
    ],
  },
  {
    label: "Explore",
    destinations: [
      {
        label: "Overview",
        icon: Network,
        hint: "All your lineage at a glance",
        href: "/overview",
        pages: { "/overview": OverviewPage },
      },
      {
        label: "Explorer",
        icon: Waypoints,
        hint: "What feeds a dataset, and what it feeds",
        href: "/lineage",
        pages: { "/lineage": LineagePage },
      },
      {
        label: "Column Lineage",
        icon: ListTree,
        hint: "The sources of one column, as a tree",
        href: "/column-lineage",
        pages: { "/column-lineage": ColumnLineagePage },
      },
      {
        label: "Console",
        icon: SquareTerminal,
        hint: "Ask about lineage in SQL",
        href: "/console",
        pages: { "/console": ConsolePage },
      },
    ],
  },
  {
    label: "Monitor",
    destinations: [
      {
        label: "Workflows",
        icon: Workflow,
        hint: "Jobs, notebooks and their runs",
        href: "/workflows",
        pages: {
          "/workflows": WorkflowsPage,
          "/workspaces/:id": WorkspacePage,
          "/processes/:id": ProcessPage,
          "/runs/:id": RunPage,
        },
      },
      {
        label: "Computes",
        icon: Cpu,
        hint: "Where lineage is captured",
        href: "/computes",
        pages: { "/computes": ComputesPage, "/computes/:id": ComputePage },
      },
      {
        label: "Events",
        icon: Inbox,
        hint: "What arrived, and what was not recorded",
        href: "/events",
        pages: { "/events": EventsPage },
      },
    ],
  },
  {
    label: "Check",
    destinations: [
      {
        label: "Health",
        icon: HeartPulse,
        hint: "What failed, and what is stale because of it",
        href: "/health",
        pages: { "/health": HealthPage },
      },
      {
        label: "Preflight",
        icon: ListChecks,
        hint: "What a change would break",
        href: "/preflight",
        pages: { "/preflight": PreflightPage },
      },
      {
        label: "Tags",
        icon: Tag,
        hint: "Where tagged data goes",
        href: "/tags",
        pages: { "/tags": TagsPage },
      },
      {
        label: "Unused",
        icon: Archive,
        hint: "What nothing reads",
        href: "/unused",
        pages: { "/unused": UnusedPage },
      },
    ],
  },
  {
    label: "Connect",
    destinations: [
      {
        label: "Sources",
        icon: FolderGit2,
        hint: "What each import found",
        href: "/imports",
        pages: { "/imports": ImportsPage, "/imports/:id": ImportPage },
      },
      {
        label: "SQL",
        icon: FileCode,
        hint: "Paste a script, and record its lineage",
        href: "/sql",
        pages: { "/sql": SqlPage },
      },
      {
        label: "Pipelines",
        icon: Route,
        hint: "Lineage from a pipeline's definition",
        href: "/pipelines",
        pages: { "/pipelines": PipelinesPage, "/pipelines/:id": PipelinePage },
      },
      {
        label: "Custom lineage",
        icon: Link,
        hint: "Links drawn by hand, or from a file",
        href: "/links",
        pages: { "/links": LinksPage },
      },
      {
        label: "Connection Assignment",
        icon: Plug,
        hint: "Say which system a connection means",
        href: "/connections",
        pages: { "/connections": ConnectionsPage },
      },
      {
        label: "Volumes",
        icon: HardDrive,
        hint: "Give a folder of files one name",
        href: "/volumes",
        pages: { "/volumes": VolumesPage },
      },
      {
        label: "Duplicate sources",
        icon: Merge,
        hint: "Merge two names for one system",
        href: "/duplicates",
        adminOnly: true,
        pages: { "/duplicates": DuplicatesPage },
      },
      {
        label: "Removed",
        icon: Trash2,
        hint: "Junk that was removed, and how to undo that",
        href: "/removed",
        pages: { "/removed": RemovedPage },
      },
    ],
  },
  {
    label: "Access",
    destinations: [
      {
        label: "Access",
        icon: ShieldCheck,
        href: "/access",
        adminOnly: true,
        pages: { "/access": AccessPage },
      },
    ],
  },
];

/** Links that the app follows itself. The server renders the rest. */
export const APP_LINKS = /^\/(?!api\/|account\/|sign-|static\/)/;

export function findPage(path: string) {
  const [, id = ""] = /^\/[^/]+\/([^/]+)$/.exec(path) ?? [];
  const pattern = id ? `${path.slice(0, -id.length)}:id` : path;
  const destination = SECTIONS.flatMap((section) => section.destinations).find(
    ({ pages }) => pattern in pages,
  );
  return { destination, Page: destination?.pages[pattern], id };
}
