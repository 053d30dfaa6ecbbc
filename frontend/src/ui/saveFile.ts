const START_WITHIN_MS = 60_000;

export function download(href: string, name = ""): void {
  Object.assign(document.createElement("a"), { href, download: name }).click();
}

export function saveFile(content: Blob, name: string): void {
  const href = URL.createObjectURL(content);
  download(href, name);
  setTimeout(() => URL.revokeObjectURL(href), START_WITHIN_MS);
}
