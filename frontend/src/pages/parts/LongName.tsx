/** A name or a path, which wraps between its words before it wraps inside one. */
export function LongName({ name }: { name: string }) {
  return <>{name.split(/(?<=[./_])/).flatMap((part) => [part, <wbr />])}</>;
}
