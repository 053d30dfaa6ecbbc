/** XML has no way at all to write most control characters, or half a surrogate pair. */
const UNWRITABLE = /[\p{Cc}\p{Cs}\uFFFE\uFFFF]/gu;

export function escapeXml(text: string): string {
  return text
    .replace(UNWRITABLE, "\uFFFD")
    .replace(/[&<>"']/g, (sign) => `&#${sign.charCodeAt(0)};`);
}

/** `content` is markup: pass text through `escapeXml` first. */
export function element(tag: string, attributes: object, content = ""): string {
  const written = Object.entries(attributes)
    .filter(([, value]) => value !== undefined)
    .map(([name, value]) => ` ${name}="${escapeXml(String(value))}"`);
  return `<${tag}${written.join("")}>${content}</${tag}>`;
}
