import { FONT_FAMILY, FONTS, type Font, type Measure } from "../scene/text";

export function cssFont({ size, weight }: Font): string {
  return `${weight} ${size}px ${FONT_FAMILY}`;
}

/** A canvas does not wait for fonts, and each script's letters are a file of their own. */
export async function loadFontsFor(texts: string[]): Promise<void> {
  const letters = [...new Set(`a${texts.join("")}`)].join("");
  // The fallback font does well enough when a file cannot be fetched.
  await document.fonts.load(cssFont(FONTS.title), letters).catch(() => undefined);
}

/** Measures text, and caches each width. */
export function makeMeasure(): Measure {
  const rulers = new Map<Font, (text: string) => number>();
  return (text, font) => {
    const ruler = rulers.get(font) ?? makeRuler(font);
    rulers.set(font, ruler);
    return ruler(text);
  };
}

function makeRuler(font: Font): (text: string) => number {
  const context = contextOf(document.createElement("canvas"));
  context.font = cssFont(font);
  context.textRendering = "geometricPrecision";
  const widths = new Map<string, number>();
  return (text) => {
    const width = widths.get(text) ?? context.measureText(text).width;
    widths.set(text, width);
    return width;
  };
}

export function contextOf(canvas: HTMLCanvasElement): CanvasRenderingContext2D {
  const context = canvas.getContext("2d");
  if (!context) throw new Error("The browser cannot draw on a canvas.");
  return context;
}

/** The font files in use, as CSS that needs no server. */
export async function embeddedFonts(): Promise<string> {
  const loaded = [...document.fonts].filter((face) => face.status === "loaded");
  const ranges = new Set(loaded.map((face) => face.unicodeRange));
  const rules = [...document.styleSheets]
    .filter((sheet) => !sheet.href || sheet.href.startsWith(location.origin))
    .flatMap((sheet) => [...sheet.cssRules])
    .filter((rule) => rule instanceof CSSFontFaceRule)
    .filter((rule) => ranges.has(rule.style.getPropertyValue("unicode-range")));
  return (await Promise.all(rules.map(embed))).join("\n");
}

async function embed({ cssText, parentStyleSheet }: CSSFontFaceRule): Promise<string> {
  const path = /url\("([^"]+)"\)/.exec(cssText)?.[1] ?? "";
  const response = await fetch(new URL(path, parentStyleSheet?.href ?? location.href));
  if (!response.ok) return "";
  const bytes = new Uint8Array(await response.arrayBuffer());
  const encoded = btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
  return cssText.replace(path, `data:font/woff2;base64,${encoded}`);
}
