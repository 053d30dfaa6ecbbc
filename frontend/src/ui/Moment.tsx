import { formatAgo, formatTime } from "./time";

/** A time, with its exact value on hover. */
export function Moment({ at, ago = false }: { at: string; ago?: boolean }) {
  return (
    <time dateTime={at} title={at}>
      {ago ? formatAgo(at) : formatTime(at)}
    </time>
  );
}
