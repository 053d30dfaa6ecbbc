declare module "*.css";

/** Imported as text. */
declare module "simple-icons/icons/*" {
  const markup: string;
  export default markup;
}
