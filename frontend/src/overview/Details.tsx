import { MoveRight, Network, Search, UnfoldVertical, Waypoints, X } from "lucide";
import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { lookUp } from "../explorer/collections";
import { AssetLink, Section } from "../explorer/details/parts";
import { includesText } from "../explorer/model/rows";
import { LongName } from "../pages/parts/LongName";
import { datasetPath, lineagePath, overviewPath, subjectPath, tracePath } from "../paths";
import { Button, IconButton, LinkButton } from "../ui/Button";
import { Icon } from "../ui/Icon";
import { KINDS } from "../ui/kinds";
import { noneFound } from "../ui/NoneFound";
import { SearchField } from "../ui/SearchField";
import { SourceName } from "../ui/SourceName";
import { counted, formatCount } from "../ui/text";
import { iconOfItem, kindOfItem, TYPE_NAMES } from "./captions";
import type { Item, Tree } from "./items";
import type { Link, Shown } from "./shown";

/** Rows that a list shows before it is searched or lengthened. */
const LISTED = 30;

/** Selects the whole overview, to search it. */
export const EVERYTHING = "everything";

interface DetailsProps {
  selected: string;
  column: string | null;
  shown: Shown;
  tree: Tree;
  complete: boolean;
  onSelect: (id: string) => void;
  onOpen: (path: Item[]) => void;
  onClose: () => void;
}

export function Details(props: DetailsProps) {
  const { selected, shown } = props;
  const item = shown.cards.get(selected)?.item;
  const link = shown.links.find(({ id }) => id === selected);
  return (
    <aside key={selected} class="drawer overview-details" aria-label="Details">
      {selected === EVERYTHING && (
        <>
          <Title
            title="Find"
            subtitle={
              props.tree.isWhole
                ? "Any group or dataset"
                : "Any group, and the datasets of open schemas"
            }
            onClose={props.onClose}
          >
            <Icon icon={Search} size={15} />
          </Title>
          <Contents item={props.tree.inside} onOpen={props.onOpen} />
        </>
      )}
      {item && <ItemDetails {...props} item={item} />}
      {link && <LinkDetails {...props} link={link} />}
    </aside>
  );
}

function ItemIcon({ item }: { item: Item }) {
  const { icon, tone } = KINDS[kindOfItem(item)];
  return <Icon icon={iconOfItem(item) ?? icon} size={15} class={`kind-icon kind-${tone}`} />;
}

function Title(props: {
  title: string;
  subtitle: string;
  onClose: () => void;
  children: ComponentChildren;
}) {
  return (
    <div class="drawer-title">
      <span class="kind-tile">{props.children}</span>
      <div>
        <h2>
          <LongName name={props.title} />
        </h2>
        <p>{props.subtitle}</p>
      </div>
      <IconButton small icon={X} label="Close details" onClick={props.onClose} />
    </div>
  );
}

function ItemDetails({
  item,
  column,
  shown,
  complete,
  onSelect,
  onOpen,
  onClose,
}: DetailsProps & { item: Item }) {
  const { dataset, group, type } = item;
  const subject = group &&
    (type === "catalog" || type === "schema") && { kind: type, id: group[type].id };
  const subtitle = dataset
    ? dataset.name
    : `${TYPE_NAMES[type]} · ${counted(item.count, "dataset")}`;
  const side = (
    title: string,
    near: "source" | "target",
    far: "source" | "target",
    whether: string,
  ) => {
    const links = shown.links
      .filter((link) => link[near] === item.id)
      .sort((a, b) => b.count - a.count);
    // Of a neighbour's links, only those that touch the subject are known.
    const none = item.outside
      ? "Nothing in this overview."
      : noneFound({ complete }, dataset ? "Nothing." : "Nothing outside it.", whether);
    return (
      <Section title={title} count={links.length || undefined}>
        {links.length === 0 && <p class="muted">{none}</p>}
        <Rows
          rows={links}
          render={(link) => {
            const other = lookUp(shown.cards, link[far]).item;
            return (
              <Row
                item={other}
                figure={counted(link.count, "edge")}
                onClick={() => onSelect(link.id)}
              />
            );
          }}
        />
      </Section>
    );
  };
  return (
    <>
      <Title title={item.title} subtitle={subtitle} onClose={onClose}>
        <ItemIcon item={item} />
      </Title>
      <div class="overview-actions">
        {dataset ? (
          <LinkButton
            small
            variant="accent"
            icon={Waypoints}
            href={column ? tracePath(item.id, column) : lineagePath(item.id)}
          >
            {column ? `Trace ${column}` : "Open in the explorer"}
          </LinkButton>
        ) : (
          <Button small variant="accent" icon={UnfoldVertical} onClick={() => onOpen([item])}>
            Open here
          </Button>
        )}
        {subject && (
          <LinkButton small icon={Network} href={overviewPath(subject)}>
            Its own overview
          </LinkButton>
        )}
        {group && (
          <p>
            <AssetLink href={subject ? subjectPath(subject) : datasetPath(item.id)}>
              Open in catalog
            </AssetLink>
            <SourceName name={group.source.name} />
          </p>
        )}
      </div>
      {side("Fed by", "target", "source", "anything feeds it")}
      {side("Feeds", "source", "target", "it feeds anything")}
      {item.children().length > 0 && <Contents item={item} onOpen={onOpen} />}
    </>
  );
}

/** A search looks at every level below the group, and gives the way down to each match. */
function pathsTo(text: string, item: Item, above: Item[]): Item[][] {
  return item.children().flatMap((child) => {
    const path = [...above, child];
    const below = text ? pathsTo(text, child, path) : [];
    return includesText(`${child.place ?? ""}.${child.title}`, text) ? [path, ...below] : below;
  });
}

function Contents({ item, onOpen }: { item: Item; onOpen: (path: Item[]) => void }) {
  const [text, setText] = useState("");
  const isRoot = item.type === "root";
  const section = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    if (isRoot) section.current?.querySelector("input")?.focus();
  }, []);
  // One member of a fold opens without the others.
  const paths = pathsTo(text, item, item.type === "rest" || isRoot ? [] : [item]);
  return (
    <Section title="Holds">
      {(isRoot || item.count > 8) && (
        <div ref={section}>
          <SearchField label="Find by name" value={text} onChange={setText} />
        </div>
      )}
      {paths.length === 0 && <p class="muted">No name listed here matches.</p>}
      <Rows
        rows={paths}
        render={(path) => {
          const member = path.at(-1) ?? item;
          return (
            <Row
              item={member}
              figure={member.dataset ? undefined : formatCount(member.count)}
              place={
                member.place ??
                (text ? path.findLast((x) => x !== member && x.group)?.title : undefined)
              }
              onClick={() => onOpen(path)}
            />
          );
        }}
      />
    </Section>
  );
}

function LinkDetails({ link, shown, tree, onOpen, onClose }: DetailsProps & { link: Link }) {
  const ends = [link.source, link.target].map((id) => lookUp(shown.cards, id).item);
  const groups = ends.filter(({ dataset }) => !dataset);
  const end = (id: string, lead: string) => {
    const item = lookUp(tree.leaves, id);
    const href = item.dataset
      ? lineagePath(id)
      : overviewPath({ kind: "schema", id: item.group?.schema.id ?? "" });
    return <Row item={item} href={href} figure={lead} />;
  };
  return (
    <>
      <Title
        title={ends.map(({ title }) => title).join(" → ")}
        subtitle={counted(link.count, "edge")}
        onClose={onClose}
      >
        <Icon icon={MoveRight} size={15} />
      </Title>
      {groups.length > 0 && (
        <div class="overview-actions">
          <Button small variant="accent" icon={UnfoldVertical} onClick={() => onOpen(groups)}>
            {groups.length > 1 ? "Open both ends" : "Open its group"}
          </Button>
        </div>
      )}
      <Section title="What feeds what">
        <Rows
          rows={link.parts.toSorted((a, b) => b.count - a.count)}
          render={({ source, target, count }) => (
            <div class="overview-pair">
              {end(source, count > 1 ? counted(count, "edge") : "feeds")}
              {end(target, "")}
            </div>
          )}
        />
      </Section>
    </>
  );
}

function Rows<T>({ rows, render }: { rows: T[]; render: (row: T) => ComponentChildren }) {
  const [limit, setLimit] = useState(LISTED);
  if (rows.length === 0) return null;
  return (
    <ul class="overview-rows">
      {rows.slice(0, limit).map((row) => (
        <li>{render(row)}</li>
      ))}
      {rows.length > limit && (
        <li>
          <Button small variant="ghost" onClick={() => setLimit(4 * limit)}>
            {formatCount(rows.length - limit)} more
          </Button>
        </li>
      )}
    </ul>
  );
}

function Row({
  item,
  figure,
  place,
  href,
  onClick,
}: {
  item: Item;
  figure?: string;
  place?: string;
  href?: string;
  onClick?: () => void;
}) {
  const content = (
    <>
      <ItemIcon item={item} />
      <span>
        <LongName name={item.title} />
        {place && (
          <small>
            <LongName name={place} />
          </small>
        )}
      </span>
      {figure && <small>{figure}</small>}
    </>
  );
  if (href)
    return (
      <a class="overview-row" href={href} title={item.dataset?.name}>
        {content}
      </a>
    );
  return (
    <button type="button" class="overview-row" onClick={onClick}>
      {content}
    </button>
  );
}
