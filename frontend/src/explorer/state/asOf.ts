import { createContext } from "preact";
import { useContext } from "preact/hooks";
import { hasServer } from "../../export/mode";
import type { Moments } from "../model/moments";

/** The moments that the diagram shows, which its panels must ask about too. */
export const ShownMoments = createContext<Moments>({ asOf: null, compare: null });

export const useAsOf = () => useContext(ShownMoments).asOf;

/** Editing is allowed only when the diagram shows the present, with no comparison. */
export const isEditable = ({ asOf, compare }: Moments) => hasServer() && !asOf && !compare;

export const useEditable = () => isEditable(useContext(ShownMoments));
