/** A dotted name or a path, which wraps between its parts before it wraps inside one. */
export function LongName({ name }: { name: string }) {
  return <>{name.split(/(?<=[./])/).flatMap((part) => [part, <wbr />])}</>;
}
